/* The state graph with its chances and tallies, nearest positions first. graph.py says what its parts mean. */
#ifndef GRAPH_H
#define GRAPH_H

#include "table.h"

#include "follow.h"

enum { ROOT, BEYOND, FIRST_POSITION };
enum { SEVERAL = -1, NOBODY = -2 };
enum { BATCH = 64, FEWEST_BITS = 8 };

/* The words of a label. The tallies of the game's own quantities follow. */
enum { NUMERATOR, DENOMINATOR, IS_OVER, WINNERS, IS_STEP, TALLIES };

/* native.py mirrors the fields up to `expanded`. */
typedef struct {
    Array first, to, label, mover, positions;
    Set labels;
    uint64_t expanded;

    Table table; /* Only its index, over `positions`. */
    Follower follower;
    Menu menu;
    Array waiting, hashes; /* The targets of the last edges, which have no number yet. */
    Array row;             /* The label that is being made. */
    uint32_t last_label;
    int has_end, last_is_plain;
} Builder;

#define PURSE (&builder->follower.walker.purse)

static inline void builder_open(Builder *builder, const Columns *columns) {
    size_t words = columns->model->words, label_words = TALLIES + (size_t)columns->count;
    follower_open(&builder->follower, columns);
    menu_open(PURSE, columns->model, &builder->menu);
    builder->table.words = words;
    if (!make_index(&builder->table, FEWEST_BITS)) longjmp(PURSE->escape, 1);
    builder->labels = (Set){.key_words = label_words, .row_words = label_words};
    array_add(PURSE, &builder->row, label_words, sizeof(Word));
    builder->follower.tallies = ITEMS(int64_t, builder->row) + TALLIES;
}

static inline void builder_close(Builder *builder) {
    Array *arrays[] = {&builder->first,   &builder->to,     &builder->label, &builder->mover,    &builder->positions,
                       &builder->waiting, &builder->hashes, &builder->row,   &builder->menu.room};
    for (size_t at = 0; at < sizeof arrays / sizeof *arrays; at++) array_free(PURSE, arrays[at]);
    release(builder->table.index, sizeof(uint32_t) << builder->table.bits);
    set_free(PURSE, &builder->labels);
    follower_close(&builder->follower);
}

/* Multiplies a fraction by the chance that random play makes this move. Gives 1 if it does not fit. */
INLINE int times_chance(const Menu *menu, const Instance *move, Word *numerator, Word *denominator) {
    Word total = 0, steps = 0;
    int overflow = 0, last = -1;
    for (const Instance *other = menu->moves; other < menu->moves + menu->move_count; other++) {
        if (other->player != move->player) continue;
        steps += other->step != last;
        last = other->step;
        if (!move->player || other->step == move->step)
            overflow |= __builtin_add_overflow(total, (Word)other->weight, &total);
    }
    *numerator *= (Word)move->weight;
    return overflow | __builtin_mul_overflow(*denominator, move->player ? total * steps : total, denominator);
}

/* Adds the edge that `follow` has just made. Most have the label of the one before. */
INLINE void add_edge(Builder *builder, const Word *to, Word numerator, Word denominator, Word is_step) {
    const Model *model = builder->follower.walker.model;
    Word *row = builder->row.items;
    int over = to && model->phase(to) == OVER, plain = !over && !builder->follower.hit && is_step;
    if (!plain || !builder->last_is_plain || row[NUMERATOR] != numerator || row[DENOMINATOR] != denominator) {
        row[NUMERATOR] = numerator, row[DENOMINATOR] = denominator, row[IS_STEP] = is_step;
        row[IS_OVER] = (Word)over, row[WINNERS] = over ? model->winners(to) : 0;
        builder->last_label = set_add(PURSE, &builder->labels, row);
        builder->last_is_plain = plain;
        builder->has_end |= over || !to;
        if (builder->follower.hit) memset(row + TALLIES, 0, (size_t)builder->follower.columns.count * sizeof(Word));
    }
    *ADD(PURSE, uint32_t, builder->label) = builder->last_label;
    *ADD(PURSE, uint32_t, builder->to) = to ? FIRST_POSITION : BEYOND;
    if (!to) return;
    copy_words(add_moment(&builder->follower.walker, &builder->waiting), to, model->words);
    uint64_t hash = *ADD(PURSE, uint64_t, builder->hashes) = hash_words(to, model->words);
    __builtin_prefetch(&builder->table.index[hash >> (64 - builder->table.bits)]);
}

/* Numbers the waiting positions, which are the targets of the edges from `edge` on. They have waited so that their
 * places in the index could be fetched meanwhile. */
static inline void number_waiting(Builder *builder, size_t edge) {
    Table *table = &builder->table;
    size_t words = table->words, count = builder->waiting.count, bits = table->bits;
    array_add(PURSE, &builder->positions, count, words * sizeof(Word));
    table->positions = builder->positions.items;
    while (builder->positions.count > (size_t)5 << (bits - 3)) bits += bits < 22 ? 2 : 1;
    if (bits > table->bits && (bits > 32 || !make_index(table, bits))) longjmp(PURSE->escape, 1);
    const Word *waiting = builder->waiting.items;
    const uint64_t *hash = builder->hashes.items;
    for (uint32_t *to = ITEMS(uint32_t, builder->to) + edge; count; to++) {
        if (*to == BEYOND) continue;
        uint32_t *place = place_of(table, waiting, *hash, words);
        if (!*place) {
            copy_words(table->positions + table->count * words, waiting, words);
            *place = tag_of(*hash, bits) | (uint32_t)++table->count;
        }
        *to += number_in(table, *place);
        waiting += words, hash++, count--;
    }
    builder->positions.count = table->count;
    builder->waiting.count = builder->hashes.count = 0;
}

/* Begins a graph anew, at a position or with none at the start of the game. */
static inline int begin(Builder *builder, const Word *position) {
    Word start[builder->table.words];
    builder->first.count = builder->to.count = builder->label.count = builder->mover.count = builder->positions.count =
        0;
    builder->waiting.count = builder->hashes.count = builder->table.count = 0;
    builder->expanded = builder->has_end = builder->last_is_plain = builder->follower.hit = 0;
    memset(builder->table.index, 0, sizeof(uint32_t) << builder->table.bits);
    set_clear(&builder->labels);
    memset(builder->row.items, 0, builder->row.count * sizeof(Word));
    int status = position ? ARRIVED : follow(&builder->follower, NULL, NULL, NULL, start);
    if (status > WENT_BEYOND) return status;
    add_edge(builder, position ? position : status ? NULL : start, 1, 1, 0);
    number_waiting(builder, 0);
    memcpy(array_add(PURSE, &builder->first, 3, sizeof(uint32_t)), (uint32_t[]){0, 1, 1}, 3 * sizeof(uint32_t));
    memcpy(array_add(PURSE, &builder->mover, 2, 1), (int8_t[]){0, NOBODY}, 2);
    return 0;
}

INLINE int expand(Builder *builder, const Word *position) {
    const Model *model = builder->follower.walker.model;
    Menu *menu = &builder->menu;
    Word to[model->words], numerator = 1, denominator = 1;
    Choice choice;
    menu_in(model, position, menu);
    if (is_obstacle(model, menu)) return OBSTACLE;
    const Instance *last = NULL;
    for (int more = first_choice(menu, &choice); more; more = next_choice(menu, &choice)) {
        const Instance *move = &menu->moves[choice.picks[0]];
        if (!last || menu->simultaneous || move->step != last->step || move->weight != last->weight) {
            numerator = denominator = 1;
            for (uint32_t at = 0; at < choice.count; at++)
                if (times_chance(menu, &menu->moves[choice.picks[at]], &numerator, &denominator)) return TOO_LARGE;
        }
        last = move;
        int status = follow(&builder->follower, position, menu, &choice, to);
        if (SELDOM(status > WENT_BEYOND)) return status;
        if (SELDOM(builder->to.count >= INT32_MAX)) return NO_MEMORY;
        add_edge(builder, status ? NULL : to, numerator, denominator, 1);
    }
    *ADD(PURSE, int8_t, builder->mover) = !last ? NOBODY : choice.count > 1 ? SEVERAL : (int8_t)last->player;
    *ADD(PURSE, uint32_t, builder->first) = (uint32_t)builder->to.count;
    return 0;
}

/* Expands positions until there are `edges` edges or none is left. An obstacle is at position `expanded`. */
static inline int grow(Builder *builder, size_t edges) {
    while (builder->expanded < builder->positions.count && builder->to.count < edges) {
        size_t edge = builder->to.count;
        for (; builder->expanded < builder->positions.count && builder->waiting.count < BATCH; builder->expanded++) {
            int status = expand(builder, position_at(&builder->table, builder->expanded));
            if (status) return status;
        }
        number_waiting(builder, edge);
    }
    return 0;
}

#endif
