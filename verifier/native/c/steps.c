/* The menu at one moment, and the moment that one step leads to. */
#include "walk.h"

EXPORT void stepper_close(Walker *walker) {
    walker_close(walker);
    free(walker);
}

static int stepper_fill(Walker *walker, const Model *model) {
    if (setjmp(walker->budget.escape)) return 0;
    walker_open(walker, model, tell_nobody);
    return 1;
}

EXPORT Walker *stepper_open(const Model *model, uint64_t bytes) {
    Walker *walker = calloc(1, sizeof(Walker));
    if (walker) walker->budget.left = bytes;
    if (!walker || stepper_fill(walker, model)) return walker;
    stepper_close(walker);
    return NULL;
}

/* The instances that apply, rules first. There are none after a fault, and NULL if memory ran out. */
EXPORT const Array *stepper_menu(Walker *walker, const Word *moment) {
    if (setjmp(walker->budget.escape)) return NULL;
    Menu *menu = &walker->between;
    menu_at(walker->model, moment, menu);
    walker->links.count = 0;
    Instance *all = array_add(&walker->budget, &walker->links, menu->rule_count + menu->move_count, sizeof(Instance));
    memcpy(all, menu->rules, menu->rule_count * sizeof(Instance));
    memcpy(all + menu->rule_count, menu->moves, menu->move_count * sizeof(Instance));
    return &walker->links;
}

/* Carries out a step in place. Gives 0 if it cannot be done, or memory ran out. */
EXPORT int stepper_apply(Walker *walker, Word *moment, uint64_t step, Word code) {
    if (setjmp(walker->budget.escape)) return 0;
    return walker->model->advance(HEAP, moment, moment, (uint32_t)step, code, NULL) >= 0;
}
