/* Gives the transitions that search has found their chances and tallies. graph.py says what the parts mean. */
#ifndef LABELS_H
#define LABELS_H

#include "table.h"

#include "follow.h"

enum { ROOT, BEYOND, FIRST_POSITION };
enum { SEVERAL = -1, NOBODY = -2 };

/* The words of a label. The tallies of the game's own quantities follow. */
enum { NUMERATOR, DENOMINATOR, IS_OVER, WINNERS, IS_STEP, TALLIES };

typedef struct {
    Array first, to, label, mover;
    Set labels;
    uint64_t done; /* The positions whose edges have their labels. */

    Follower follower;
    Menu menu;
    Array row; /* The label that is being made. */
    uint32_t last_label;
    int last_is_plain;
} Labeller;

#define BUDGET (&labeller->follower.walker.budget)

/* Multiplies a fraction by the chance that random play makes this move. Gives 1 if it does not fit. */
INLINE int times_chance(const Menu *menu, const Instance *move, Word *numerator, Word *denominator) {
    Word total = 0, steps = 0;
    int overflow = 0;
    uint32_t last = NO_STEP;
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

/* Adds the edge that `follow` has just made, to the position with that number. Most have the label of the one before. */
INLINE void add_edge(Labeller *labeller, const Word *to, uint32_t number, Word numerator, Word denominator, Word is_step) {
    const Model *model = labeller->follower.walker.model;
    Word *row = labeller->row.items;
    int over = to && model->phase(to) == OVER, plain = !over && !labeller->follower.hit && is_step;
    if (!plain || !labeller->last_is_plain || row[NUMERATOR] != numerator || row[DENOMINATOR] != denominator) {
        row[NUMERATOR] = numerator, row[DENOMINATOR] = denominator, row[IS_STEP] = is_step;
        row[IS_OVER] = (Word)over, row[WINNERS] = over ? model->winners(to) : 0;
        labeller->last_label = set_add(BUDGET, &labeller->labels, row);
        labeller->last_is_plain = plain;
        if (labeller->follower.hit) memset(row + TALLIES, 0, (size_t)labeller->follower.columns.count * sizeof(Word));
    }
    *ADD(BUDGET, uint32_t, labeller->label) = labeller->last_label;
    *ADD(BUDGET, uint32_t, labeller->to) = to ? FIRST_POSITION + number : BEYOND;
}

static inline void end_node(Labeller *labeller, int mover) {
    *ADD(BUDGET, int8_t, labeller->mover) = (int8_t)mover;
    *ADD(BUDGET, uint32_t, labeller->first) = (uint32_t)labeller->to.count;
}

/* The labeller starts as zeros. It gets the nodes ROOT and BEYOND. */
static inline int label_start(Labeller *labeller, const Columns *columns) {
    size_t label_words = TALLIES + (size_t)columns->count;
    Word start[columns->model->words];
    follower_open(&labeller->follower, columns);
    menu_open(&labeller->follower.walker.workspace, columns->model, &labeller->menu);
    labeller->labels = (Set){.key_words = label_words, .row_words = label_words};
    memset(array_add(BUDGET, &labeller->row, label_words, sizeof(Word)), 0, label_words * sizeof(Word));
    labeller->follower.tallies = ITEMS(int64_t, labeller->row) + TALLIES;
    int status = follow(&labeller->follower, NULL, NULL, NULL, start, NULL);
    if (status > WENT_BEYOND) return status;
    *ADD(BUDGET, uint32_t, labeller->first) = 0;
    add_edge(labeller, status ? NULL : start, 0, 1, 1, 0);
    end_node(labeller, 0);
    end_node(labeller, NOBODY);
    return 0;
}

/* Search has an edge for each position that a choice can lead to. If there are several, they are alike for the odds. */
INLINE int label_position(Labeller *labeller, const Word *position, const uint32_t *edges) {
    const Model *model = labeller->follower.walker.model;
    Menu *menu = &labeller->menu;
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
        int status = follow(&labeller->follower, position, menu, &choice, to, NULL);
        if (SELDOM(status > WENT_BEYOND)) return status;
        if (SELDOM(labeller->to.count >= INT32_MAX)) return NO_MEMORY;
        add_edge(labeller, status ? NULL : to, status ? 0 : *edges, numerator, denominator, 1);
        edges += labeller->follower.walker.after.count;
    }
    end_node(labeller, !last ? NOBODY : choice.count > 1 ? SEVERAL : (int)last->player);
    return 0;
}

#endif
