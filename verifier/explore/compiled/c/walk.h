/* From a position to the next ones, telling a watcher of all that is met on the way. */
#ifndef WALK_H
#define WALK_H

#include "rules.h"

static inline void tell_nobody(Watcher *watcher, int what, int32_t a, int32_t b, int64_t value) {
    (void)b, (void)value;
    if (what == MET_STEP) watcher->met[a] = 1;
}

/* The walker starts as zeros, and the caller has set `purse.left` and `purse.escape`. */
static inline void walker_open(Walker *walker, const Model *model,
                               void (*tell)(Watcher *, int, int32_t, int32_t, int64_t)) {
    walker->model = model;
    walker->watcher.tell = tell;
    walker->moments = (Set){.key_words = model->words, .row_words = model->words};
    walker->ends = (Set){.key_words = model->words + 1, .row_words = model->words + 2};
    walker->watcher.met = memset(array_add(&walker->purse, &walker->met, model->step_count, 1), 0, model->step_count);
    menu_open(&walker->purse, model, &walker->between);
}

static inline void walker_close(Walker *walker) {
    Array *arrays[] = {&walker->after, &walker->met,     &walker->nodes,       &walker->links,
                       &walker->stack, &walker->results, &walker->between.room};
    for (size_t at = 0; at < sizeof arrays / sizeof *arrays; at++) array_free(&walker->purse, arrays[at]);
    set_free(&walker->purse, &walker->moments);
    set_free(&walker->purse, &walker->ends);
}

/* Replaces the last moment in `after` by the positions to which rules lead from it: nearly always one. */
INLINE void settle(Walker *walker, Word *last) {
    uint32_t run = walker->model->hasten(last, &walker->watcher);
    walker->work += 1 + (run >> 1);
    if (SELDOM(run & 1)) settle_in_every_order(walker, run >> 1);
}

static inline void give_up(Walker *walker, int32_t step, Fault fault) {
    walker->after.count--;
    walker->work++;
    stop_at(walker, BAD_BODY, step, fault);
}

/* Adds the first positions of the game to `after`. */
static inline void walk_start(Walker *walker) {
    Word *to = add_moment(walker, &walker->after);
    Fault fault = walker->model->start(to);
    if (fault) give_up(walker, -1, fault);
    else settle(walker, to);
}

/* The moment right after a choice, before any rule. */
INLINE Fault apply_choice(const Model *model, const Word *from, Word *to, const Menu *menu, const Choice *choice) {
    Fault fault = model->apply(from, to, menu->moves[choice->picks[0]].step, menu->moves[choice->picks[0]].code);
    if (SELDOM(menu->simultaneous)) {
        for (uint32_t at = 1; at < choice->count && !fault; at++)
            fault = model->apply(to, to, menu->moves[choice->picks[at]].step, menu->moves[choice->picks[at]].code);
        if (!fault) fault = model->apply(to, to, (uint32_t)model->phases[menu->offers.phase].then, 0);
    }
    return fault;
}

/* Adds the positions that follow a choice to `after`, in which `from` must not lie. */
INLINE void walk(Walker *walker, const Word *from, const Menu *menu, const Choice *choice) {
    Word *to = add_moment(walker, &walker->after);
    Fault fault = apply_choice(walker->model, from, to, menu, choice);
    if (SELDOM(fault)) give_up(walker, menu->moves[choice->picks[0]].step, fault);
    else settle(walker, to);
}

/* Tells of each two steps that could both be taken, where one is a duty or their players differ. */
static inline void find_clashes(Walker *walker, const Menu *menu) {
    const Step *steps = walker->model->steps;
    uint32_t count = menu->move_count + menu->rule_count;
    const Instance *last = NULL;
    for (uint32_t one = 0; one < count; one++) {
        const Instance *a = one < menu->move_count ? &menu->moves[one] : &menu->rules[one - menu->move_count];
        if (last && last->step == a->step && last->player == a->player) continue;
        last = a;
        for (uint32_t other = one + 1; other < count; other++) {
            const Instance *b = other < menu->move_count ? &menu->moves[other] : &menu->rules[other - menu->move_count];
            int duty = a->step != b->step && (steps[a->step].kind == MUST_MOVE || steps[b->step].kind == MUST_MOVE);
            if (duty || a->player != b->player) tell(walker, CLASH, a->step, b->step, !duty);
        }
    }
}

/* Tells of what shows in a position itself. */
static inline void look(Walker *walker, const Word *position, const Menu *menu) {
    const Model *model = walker->model;
    if (model->watch_position) model->watch_position(position, &walker->watcher);
    if (menu->offers.phase == OVER) return;
    tell(walker, MET_PHASE, menu->offers.phase, 0, 0);
    meet_steps(walker, menu);
    watch_instances(walker, position, menu->moves, menu->move_count);
    if (!menu->move_count) tell(walker, GAP, menu->offers.phase, 0, 0);
    int doubt = menu->selected & (menu->selected - 1) && menu->selected & model->phases[menu->offers.phase].duties;
    for (uint32_t at = 1; !menu->even && at < menu->move_count; at++)
        doubt |= menu->moves[at].player != menu->moves[0].player;
    if (doubt && !menu->simultaneous) find_clashes(walker, menu);
}

#endif
