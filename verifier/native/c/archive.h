/* For each value that each measure has had in each phase, a short play that leads there: a cell.
 *
 * Play goes on from cells that are rare, and from the frontiers, which are the lowest and highest cells of a measure.
 * This is the archive of Go-Explore (Ecoffet and others, 2021). */
#ifndef ARCHIVE_H
#define ARCHIVE_H

#include "plays.h"

enum { MOST_CELLS = 100000, MOST_TARGETS = 16, WORK_ONCE_REACHED = 200000 };

typedef struct {
    Word owner; /* Its phase and its measure. */
    int64_t value;
    Play *play; /* NULL while it is the one that is being played. */
    uint64_t length, visits;
} Cell;

typedef struct {
    uint64_t work;   /* Spent on it since it last moved. */
    uint32_t values; /* How many its measure has had. One with many can be climbed step by step. */
    uint32_t gains;  /* How often play that went on from it has moved it. */
    uint32_t cell, measure;
    int32_t direction;
} Frontier;

typedef struct {
    Set cells;
    Array frontiers[2]; /* Those that only describe, and the aims. */
    Array places;       /* For each phase, measure and direction: 1 + the number of its frontier. */
    Array last;         /* For each phase and measure, its value when this play was last there. */
    Array claimed;      /* The cells for which the present play is the shortest. */
    uint32_t width;     /* The measures, then the number of moves, then the targets. */
    uint32_t latest[2]; /* The frontiers that were picked last. */
    uint64_t news[2];   /* How often a cell has been added, and a frontier has moved. */
} Archive;

#define CELL(number) ((Cell *)set_row(&archive->cells, number))

static void archive_open(Budget *budget, Archive *archive, const Model *model) {
    archive->width = model->measure_count + 1 + MOST_TARGETS;
    archive->cells = (Set){.key_words = 2, .row_words = sizeof(Cell) / sizeof(Word)};
    size_t count = (model->phase_count + 2) * (size_t)archive->width;
    memset(array_add(budget, &archive->places, 2 * count, sizeof(uint32_t)), 0, 2 * count * sizeof(uint32_t));
    array_add(budget, &archive->last, count, sizeof(int64_t));
}

static void archive_close(Budget *budget, Archive *archive) {
    for (size_t number = 0; number < archive->cells.rows.count; number++) drop_play(budget, CELL(number)->play);
    set_free(budget, &archive->cells);
    Array *arrays[] = {&archive->frontiers[0], &archive->frontiers[1], &archive->places, &archive->last, &archive->claimed};
    for (size_t at = 0; at < sizeof arrays / sizeof *arrays; at++) array_free(budget, arrays[at]);
}

static inline int flags_of(const Model *model, uint32_t measure) {
    if (measure < model->measure_count) return (int)model->measures[measure].flags;
    return measure == model->measure_count ? ORDERED | AIMS_LOW : ORDERED | AIMS_LOW | IS_DISTANCE;
}

/* Large numbers share a cell with their neighbours. */
INLINE int64_t rounded(int64_t value, int flags) {
    int excess = (flags & (AIMS_LOW | AIMS_HIGH) || !(flags & ORDERED) ? 54 : 58) - __builtin_clzll((Word)(value < 0 ? ~value : value) | 1);
    return excess > 0 ? value & -((int64_t)1 << excess) : value;
}

/* Row 0 of `places` stands for any phase, and holds the aims. The others begin with the finished game. */
static void move_frontiers(Budget *budget, Archive *archive, const Model *model, uint32_t row, uint32_t measure,
                           uint32_t cell) {
    int flags = flags_of(model, measure);
    for (int side = 0; flags & ORDERED && side < 4; side++) {
        int direction = side % 2 ? 1 : -1, is_aim = side / 2;
        if (is_aim && !(flags & (direction > 0 ? AIMS_HIGH : AIMS_LOW))) continue;
        if (flags & (IS_DISTANCE | IS_MARGIN) && direction > 0) continue;
        int by_phase = !is_aim || measure == model->measure_count;
        if (!is_aim && direction < 0 && measure == model->measure_count) continue;
        uint32_t *place = ITEMS(uint32_t, archive->places) + 2 * ((by_phase ? row : 0) * archive->width + measure) + side % 2;
        if (!*place) {
            *ADD(budget, Frontier, archive->frontiers[is_aim]) = (Frontier){.cell = cell, .measure = measure, .direction = direction};
            *place = (uint32_t)archive->frontiers[is_aim].count;
        }
        Frontier *frontier = ITEMS(Frontier, archive->frontiers[is_aim]) + *place - 1;
        int64_t ours = CELL(cell)->value, theirs = CELL(frontier->cell)->value;
        frontier->values++;
        if (direction > 0 ? ours > theirs : ours < theirs) frontier->cell = cell, frontier->work = 0, archive->news[1]++;
    }
}

static __attribute__((noinline)) void visit_cell(Budget *budget, Archive *archive, const Model *model, uint32_t row,
                                                 uint32_t measure, int64_t value, uint64_t length, uint32_t favoured) {
    Word key[2] = {(Word)row << 32 | measure, (Word)rounded(value, flags_of(model, measure))};
    size_t known = archive->cells.rows.count;
    if (known >= MOST_CELLS && !*set_place(&archive->cells, key)) return;
    uint32_t number = set_add(budget, &archive->cells, key);
    Cell *cell = CELL(number);
    cell->visits++;
    if (number == known) {
        archive->news[0]++;
        move_frontiers(budget, archive, model, row, measure, number);
    } else if (!cell->play || length >= cell->length + (number == favoured ? 2 + cell->length / 32 : 0)) {
        return; /* The cell that is being worked on also takes a play as good as its own, and so drifts out of dead ends. */
    }
    *ADD(budget, uint32_t, archive->claimed) = number;
    drop_play(budget, cell->play);
    cell->play = NULL;
    cell->length = length;
}

INLINE int has_value(const Model *model, uint32_t measure, int64_t value) {
    return value > NO_MEASURE || (value < NO_MEASURE && !(flags_of(model, measure) & ORDERED));
}

/* Enters some values of a position, to which a play of that length has led. Gives how many have changed. */
INLINE uint32_t enter_values(Budget *budget, Archive *archive, const Model *model, int32_t phase, const int64_t *values,
                             uint32_t first, uint32_t end, uint64_t length, uint32_t favoured) {
    uint32_t row = (uint32_t)(phase + 2), changed = 0;
    int64_t *last = ITEMS(int64_t, archive->last) + row * archive->width;
    for (uint32_t at = first; at < end; at++) {
        if (!SELDOM(values[at] != last[at])) continue;
        changed++;
        if (has_value(model, at, last[at] = values[at])) visit_cell(budget, archive, model, row, at, values[at], length, favoured);
    }
    return changed;
}

/* Those of all measures if `only` is negative. */
static inline void forget_values(Archive *archive, int64_t only) {
    for (size_t at = only < 0 ? 0 : (size_t)only; at < archive->last.count; at += only < 0 ? 1 : archive->width)
        ITEMS(int64_t, archive->last)[at] = NO_MEASURE;
}

/* The work spent on it, in proportion to its promise. It has little if the game starts there, or if it cannot move.
 * Measures that are alike split one share, and a short play has more promise, since more changes to it can be tried. */
static inline uint64_t had_share(const Archive *archive, const Model *model, const Frontier *frontier) {
    const Measure *own = frontier->measure < model->measure_count ? &model->measures[frontier->measure] : NULL;
    const Cell *cell = CELL(frontier->cell);
    int is_at_end = own && !(own->flags & (AIMS_LOW | AIMS_HIGH)) && cell->value == (frontier->direction > 0 ? own->highest : own->lowest);
    uint64_t values = frontier->values < 16 ? frontier->values : 16, gains = frontier->gains < 7 ? frontier->gains : 7;
    uint64_t alike = !own ? 3 : own->cases < 4 ? own->cases : 4, length = 128 + (cell->length < 1024 ? cell->length : 1024);
    return (frontier->work + 1000) * alike * length * (cell->length > 1 && !is_at_end ? 16 : 512) / ((values * values + 16) * (gains + 1));
}

/* Of the latest frontier and a few others, the one that has had least of its share. NULL if there is none. */
static Frontier *pick_frontier(Archive *archive, const Model *model, int aims, uint64_t *random) {
    const Array *frontiers = &archive->frontiers[aims];
    Frontier *best = NULL;
    for (uint64_t tries = frontiers->count ? (uint64_t)2 << below(random, 6) : 0; tries; tries--) {
        Frontier *frontier = ITEMS(Frontier, *frontiers) + (tries > 1 ? below(random, frontiers->count) : archive->latest[aims]);
        int is_reached = flags_of(model, frontier->measure) & IS_DISTANCE && !CELL(frontier->cell)->value;
        if (is_reached && frontier->work > WORK_ONCE_REACHED) continue;
        if (!best || had_share(archive, model, frontier) < had_share(archive, model, best)) best = frontier;
    }
    if (best) archive->latest[aims] = (uint32_t)(best - ITEMS(Frontier, *frontiers));
    return best;
}

/* The frontier's cell, or one a little behind it whose play is far shorter, and so quicker to improve. */
static uint32_t pick_cell_near(Archive *archive, const Model *model, const Frontier *frontier, uint64_t *random) {
    uint32_t best = frontier->cell;
    for (uint64_t tries = below(random, 2) ? 0 : 1 + below(random, 6); tries; tries--) {
        int64_t behind = 1 + (int64_t)below(random, (uint64_t)1 << below(random, 6));
        int64_t value = rounded(CELL(frontier->cell)->value - frontier->direction * behind, flags_of(model, frontier->measure));
        uint32_t place = *set_place(&archive->cells, (Word[]){CELL(frontier->cell)->owner, (Word)value});
        if (place && 3 * CELL(place - 1)->length < 2 * CELL(best)->length) best = place - 1;
    }
    return best;
}

static uint32_t pick_rare_cell(Archive *archive, uint64_t *random) {
    uint32_t best = (uint32_t)below(random, archive->cells.rows.count);
    for (uint64_t tries = (uint64_t)2 << below(random, 6); tries; tries--) {
        uint32_t other = (uint32_t)below(random, archive->cells.rows.count);
        if (CELL(other)->visits < CELL(best)->visits) best = other;
    }
    CELL(best)->visits++;
    return best;
}

#endif
