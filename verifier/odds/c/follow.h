/* One transition in compiled code, with its tallies. It mirrors steps.py, which tells what any obstacle is. */
#ifndef FOLLOW_H
#define FOLLOW_H

#include "random.h"

enum { ARRIVED, WENT_BEYOND, OBSTACLE, TOO_LARGE, NO_MEMORY };

/* The columns of the game's own quantities. */
typedef struct {
    const Model *model;
    const int64_t *offsets; /* The first column of each quantity. */
    const int64_t *adds;    /* For each column, whether it is an amount. */
    int64_t count;
} Columns;

typedef struct {
    Walker walker;
    Columns columns;
    int64_t *tallies; /* Where what happens is counted. */
    int hit, hit_in_fork, in_walk, trouble;
    Array ahead, by_group;
} Follower;

static inline void count_in(Follower *follower, int64_t *tallies, size_t column, int64_t value) {
    if (!follower->columns.adds[column]) tallies[column] |= value != 0;
    else if (__builtin_add_overflow(tallies[column], value, &tallies[column])) follower->trouble = TOO_LARGE;
}

static void hear(Monitor *monitor, int what, int32_t a, int32_t b, int64_t value) {
    Follower *follower = (Follower *)monitor;
    if (what == MET_STEP) {
        monitor->met[a] = 1;
    } else if (what == HIT) {
        follower->hit = 1;
        if (follower->in_walk && follower->walker.moments.rows.count) follower->hit_in_fork = 1;
        else count_in(follower, follower->tallies, (size_t)(follower->columns.offsets[a] + b), value);
    } else if (what == CLAIM_FAILS || what == ENDLESS || what == FORK ||
               ((what == BAD_HEAD || what == BAD_BODY) && !IS_BEYOND(b))) {
        follower->trouble = OBSTACLE;
    }
}

/* The follower starts as zeros, and the caller has set `budget.escape`. */
static inline void follower_open(Follower *follower, const Columns *columns) {
    follower->columns = *columns;
    follower->walker.budget.left = SIZE_MAX / 2;
    walker_open(&follower->walker, columns->model, hear);
}

static inline void follower_close(Follower *follower) {
    array_free(&follower->walker.budget, &follower->ahead);
    array_free(&follower->walker.budget, &follower->by_group);
    walker_close(&follower->walker);
}

/* Whether nothing applies in an unfinished position, or it is not clear who chooses. */
INLINE int is_obstacle(const Model *model, const Menu *menu) {
    if (menu->offers.phase == OVER || menu->simultaneous) return 0;
    int doubt = !menu->move_count ||
                (menu->selected & (menu->selected - 1) && menu->selected & model->phases[menu->offers.phase].duties);
    for (uint32_t at = 1; !menu->even && at < menu->move_count; at++) doubt |= menu->moves[at].player != menu->moves[0].player;
    return doubt;
}

/* Every order of the rules has led to the same game. It must come to the same tallies, too. */
static __attribute__((noinline)) void count_fork(Follower *follower) {
    Walker *walker = &follower->walker;
    const Model *model = walker->model;
    size_t count = walker->nodes.count, columns = (size_t)follower->columns.count, bytes = columns * sizeof(int64_t);
    int64_t *tallies = follower->tallies;
    follower->ahead.count = follower->by_group.count = 0;
    int64_t *ahead = array_add(&walker->budget, &follower->ahead, count + 1, bytes), *trial = ahead + count * columns;
    uint32_t *by_group = array_add(&walker->budget, &follower->by_group, count, sizeof(uint32_t));
    for (uint32_t number = 0; number < count; number++) by_group[ITEMS(Node, walker->nodes)[number].group - 1] = number;
    for (size_t at = 0; at < count; at++) {
        const Node *node = ITEMS(Node, walker->nodes) + by_group[at];
        const Word *moment = set_row(&walker->moments, by_group[at]);
        int64_t *own = follower->tallies = memset(ahead + by_group[at] * columns, 0, bytes);
        if (!node->link_count && model->watch_position) model->watch_position(HEAP, moment, &walker->monitor);
        for (uint32_t way = 0; way < node->link_count; way++) {
            const Link *link = ITEMS(Link, walker->links) + node->links + way;
            follower->tallies = memcpy(way ? trial : own, ahead + link->to * columns, bytes);
            if (model->watch_instance) model->watch_instance(HEAP, moment, link->step, link->code, &walker->monitor);
            if (way && memcmp(trial, own, bytes)) follower->trouble = OBSTACLE;
        }
    }
    follower->tallies = tallies;
    for (size_t column = 0; column < columns; column++) count_in(follower, tallies, column, ahead[column]);
}

/* Makes a choice, or with no `from` starts the game, and counts what happens in `tallies`. `to` may be `from`.
 * With `has_menu`, it may turn `menu` into that of the next position, and says so there. */
INLINE int follow(Follower *follower, const Word *from, Menu *menu, const Choice *choice, Word *to, int *has_menu) {
    Walker *walker = &follower->walker;
    const Model *model = walker->model;
    walker->after.count = walker->stops = 0;
    follower->hit = follower->hit_in_fork = follower->trouble = 0;
    set_clear(&walker->moments);
    for (uint32_t at = 0; from && model->watch_instance && at < choice->count; at++)
        watch_instances(walker, from, &menu->moves[choice->picks[at]], 1);
    follower->in_walk = 1;
    if (has_menu) *has_menu = walk_on(walker, from, menu, choice);
    else if (from) walk(walker, from, menu, choice);
    else walk_start(walker);
    follower->in_walk = 0;

    /* A `must move` beside a rule is a position from which the rule has been followed, too. */
    for (size_t at = 0; SELDOM(walker->moments.rows.count) && at < walker->nodes.count; at++)
        if (ITEMS(Node, walker->nodes)[at].is_position && ITEMS(Node, walker->nodes)[at].link_count) return OBSTACLE;
    if (SELDOM(follower->trouble || walker->stops)) return follower->trouble ? follower->trouble : WENT_BEYOND;
    copy_words(to, walker->after.items, model->words);
    if (SELDOM(follower->hit_in_fork || (walker->after.count > 1 && follower->columns.count))) count_fork(follower);
    else if (model->watch_position) model->watch_position(HEAP, to, &walker->monitor);
    return follower->trouble;
}

#endif
