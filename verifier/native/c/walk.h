/* From a position to the next ones, telling a monitor of all that is met on the way. */
#ifndef WALK_H
#define WALK_H

#include "rules.h"

static inline void tell_nobody(Monitor *monitor, int what, int32_t a, int32_t b, int64_t value) {
    (void)b, (void)value;
    if (what == MET_STEP) monitor->met[a] = 1;
}

/* The walker starts as zeros, and the caller has set `budget.left` and `budget.escape`. */
static inline void walker_open(Walker *walker, const Model *model,
                               void (*tell)(Monitor *, int, int32_t, int32_t, int64_t)) {
    walker->model = model;
    walker->monitor.tell = tell;
    walker->moments = (Set){.key_words = model->words, .row_words = model->words};
    walker->ends = (Set){.key_words = model->words + 1, .row_words = model->words + 2};
    walker->monitor.met = memset(array_add(&walker->budget, &walker->met, model->step_count, 1), 0, model->step_count);
    walker->workspace = (Workspace){{.grow = grow_in_workspace, .grow_menu = grow_menu, .checkpoint = checkpoint}, &walker->budget, NEVER, NULL, {0}};
    size_t places = model->place_count + 1;
    memset(array_add(&walker->budget, &walker->workspace.profile, places, sizeof(uint64_t)), 0, places * sizeof(uint64_t));
    size_t bytes = model->constant_count * sizeof(int64_t);
    memcpy(array_add(&walker->budget, &HEAP->cells, model->constant_count, sizeof(int64_t)), model->constants, bytes);
    array_add(&walker->budget, &HEAP->pending, 0, sizeof(int64_t));
    menu_open(&walker->workspace, model, &walker->between);
}

static inline void walker_close(Walker *walker) {
    Array *arrays[] = {&walker->after, &walker->met,     &walker->nodes,       &walker->links,
                       &walker->stack, &walker->results, &HEAP->cells, &HEAP->pending, &walker->workspace.profile};
    menu_close(&walker->between);
    for (size_t at = 0; at < sizeof arrays / sizeof *arrays; at++) array_free(&walker->budget, arrays[at]);
    set_free(&walker->budget, &walker->moments);
    set_free(&walker->budget, &walker->ends);
}

/* The last moment in `after` was made by `advance`, which gave `outcome`. Replaces it by the positions to which rules
 * lead from it: nearly always just that one. */
INLINE void conclude(Walker *walker, int32_t step, int64_t outcome) {
    walker->work += outcome < 0 ? 1 : 1 + (uint64_t)(outcome >> 1);
    if (SELDOM(outcome < 0)) walker->after.count--, stop_at(walker, BAD_BODY, step, (Fault)-outcome, 0);
    else if (SELDOM(outcome & 1)) settle_in_every_order(walker, (uint32_t)(outcome >> 1));
}

/* The same for any last moment. */
INLINE void settle(Walker *walker, Word *last) {
    conclude(walker, -1, walker->model->advance(HEAP, last, last, NO_STEP, 0, &walker->monitor));
}

/* Adds the first positions of the game to `after`. */
static inline void walk_start(Walker *walker) {
    Word *to = add_moment(walker, &walker->after);
    Fault fault = walker->model->start(HEAP, to);
    if (fault) conclude(walker, -1, -(int64_t)fault);
    else settle(walker, to);
}

static __attribute__((noinline)) int64_t advance_by_all(Walker *walker, const Word *from, Word *to, const Menu *menu,
                                                        const Choice *choice, Monitor *monitor) {
    for (uint32_t at = 0; at < choice->count; at++) {
        const Instance *pick = &menu->moves[choice->picks[at]];
        int64_t outcome = walker->model->advance(HEAP, at ? to : from, to, pick->step, pick->code, NULL);
        if (outcome < 0) return walker->blamed = (int32_t)pick->step, outcome;
    }
    walker->blamed = walker->model->phases[menu->offers.phase].then;
    return walker->model->advance(HEAP, to, to, (uint32_t)walker->blamed, 0, monitor);
}

INLINE int64_t advance_by(Walker *walker, const Word *from, Word *to, const Menu *menu, const Choice *choice,
                          Monitor *monitor) {
    const Instance *pick = &menu->moves[choice->picks[0]];
    if (SELDOM(menu->simultaneous)) return advance_by_all(walker, from, to, menu, choice, monitor);
    return walker->model->advance(HEAP, from, to, pick->step, pick->code, monitor);
}

INLINE int32_t step_to_blame(const Walker *walker, const Menu *menu, const Choice *choice) {
    return SELDOM(menu->simultaneous) ? walker->blamed : (int32_t)menu->moves[choice->picks[0]].step;
}

/* Adds the positions that follow a choice to `after`, in which `from` must not lie. */
INLINE void walk(Walker *walker, const Word *from, const Menu *menu, const Choice *choice) {
    int64_t outcome = advance_by(walker, from, add_moment(walker, &walker->after), menu, choice, &walker->monitor);
    conclude(walker, step_to_blame(walker, menu, choice), outcome);
}

/* The same for one who goes on from there. Gives 1 if that is a single position, and `menu` has become its menu. */
INLINE int walk_on(Walker *walker, const Word *from, Menu *menu, const Choice *choice) {
    const Model *model = walker->model;
    if (!model->phases[menu->offers.phase].menu_first) return walk(walker, from, menu, choice), 0;
    Word *to = add_moment(walker, &walker->after);
    int64_t outcome = advance_by(walker, from, to, menu, choice, NULL);
    if (SELDOM(outcome < 0)) return conclude(walker, step_to_blame(walker, menu, choice), outcome), 0;
    menu_at(model, to, menu);
    if (!menu->rule_count && !menu->faulty) return walker->work++, 1;
    return settle(walker, to), 0;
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
    if (model->watch_position) model->watch_position(HEAP, position, &walker->monitor);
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
