/* One thread's means of getting from a position to the next ones. walk.h uses it, and rules.h where rules fork. */
#ifndef WALKER_H
#define WALKER_H

#include "menu.h"

enum { STOPS = 1, GOES_BEYOND = 2 };

/* To have context in `tell`, make a walker the first member of a struct, and cast the monitor to that. */
typedef struct {
    Monitor monitor;
    const Model *model;
    Budget budget;
    Workspace workspace;
    Array after;    /* Positions that were arrived at. The caller empties it by setting `count` to 0. */
    uint32_t stops; /* Gains STOPS, and maybe GOES_BEYOND, when a play stops on the way. The caller clears it. */
    uint64_t work;  /* Choices and rules followed. */
    int32_t blamed; /* Where all have picked at once, the step that was done last. */

    Menu between;
    Set moments, ends;
    Array met, nodes, links, stack, results;
} Walker;

#define HEAP (&walker->workspace.heap)

INLINE void tell(Walker *walker, int what, int32_t a, int32_t b, int64_t value) {
    walker->monitor.tell(&walker->monitor, what, a, b, value);
}

static inline void stop_at(Walker *walker, int what, int32_t step, Fault fault, int is_late) {
    walker->stops |= STOPS | (IS_BEYOND(fault) ? GOES_BEYOND : 0);
    tell(walker, what, step, (int32_t)fault, is_late && IS_BEYOND(fault));
}

INLINE Word *add_moment(Walker *walker, Array *array) {
    return array_add(&walker->budget, array, 1, walker->model->words * sizeof(Word));
}

INLINE Word *moment_in(const Walker *walker, const Array *array, size_t at) {
    return (Word *)array->items + at * walker->model->words;
}

INLINE void meet_steps(Walker *walker, const Menu *menu) {
    EACH_BIT(bit, menu->selected) {
        int32_t step = walker->model->phases[menu->offers.phase].first + (int32_t)bit;
        if (SELDOM(!walker->monitor.met[step])) tell(walker, MET_STEP, step, 0, 0);
    }
}

INLINE void watch_instances(Walker *walker, const Word *moment, const Instance *instances, uint32_t count) {
    for (uint32_t at = 0; walker->model->watch_instance && at < count; at++)
        walker->model->watch_instance(HEAP, moment, instances[at].step, instances[at].code, &walker->monitor);
}

#endif
