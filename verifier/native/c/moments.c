/* Short random plays that keep their moments, between rules too, for guessing invariants from.
 *
 * Each play likes some steps and some arguments and dislikes others, so that it gets where even play seldom does. */
#include "random.h"

typedef struct {
    Walker walker;
    Array moments;
} Stroller;

EXPORT void stroller_close(Stroller *stroller) {
    array_free(&stroller->walker.budget, &stroller->moments);
    walker_close(&stroller->walker);
    free(stroller);
}

static int stroller_fill(Stroller *stroller, const Model *model) {
    if (setjmp(stroller->walker.budget.escape)) return 0;
    walker_open(&stroller->walker, model, tell_nobody);
    return 1;
}

EXPORT Stroller *stroller_open(const Model *model, uint64_t bytes) {
    Stroller *stroller = calloc(1, sizeof(Stroller));
    if (stroller) stroller->walker.budget.left = bytes;
    if (!stroller || stroller_fill(stroller, model)) return stroller;
    stroller_close(stroller);
    return NULL;
}

/* From 1 to 64. The lowest bits of a taste say whether it cares about steps, and about arguments. */
static uint64_t liking(uint64_t taste, const Instance *instance) {
    uint64_t of_step = taste & 3 ? random_for(taste, instance->step) % 3 : 0;
    uint64_t of_arguments = taste & 4 ? random_for(taste + instance->step, instance->code) % 4 == 0 : 0;
    return (uint64_t)1 << (3 * of_step + 4 * of_arguments);
}

/* One of the instances, or of those of a seat. */
static uint32_t pick(const Instance *instances, uint32_t count, uint32_t seat, uint64_t taste, uint64_t *random) {
    uint32_t picked = 0;
    uint64_t total = 0;
    for (uint32_t at = 0; at < count; at++) {
        if (seat && instances[at].player != seat) continue;
        uint64_t weight = liking(taste, &instances[at]);
        if (taste & 8) weight *= (uint64_t)(instances[at].weight < 1000 ? instances[at].weight : 1000);
        if (below(random, total += weight) < weight) picked = at;
    }
    return picked;
}

/* Gives 0 where play stops. */
static int step_on(Walker *walker, Word *moment, uint64_t taste, uint64_t *random) {
    Menu *menu = &walker->between;
    Choice choice;
    menu_at(walker->model, moment, menu);
    walker->work += 1 + menu->offers.count / 16;
    if (menu->rule_count && (!menu->move_count || below(random, 2))) {
        const Instance *rule = &menu->rules[pick(menu->rules, menu->rule_count, 0, taste, random)];
        return walker->model->advance(HEAP, moment, moment, rule->step, rule->code, NULL) >= 0;
    }
    if (!first_choice(menu, &choice)) return 0;
    for (uint32_t at = 0; at < choice.count; at++) {
        uint32_t seat = menu->simultaneous ? menu->moves[choice.picks[at]].player : 0;
        choice.picks[at] = pick(menu->moves, menu->move_count, seat, taste, random);
    }
    return advance_by(walker, moment, moment, menu, &choice, NULL) >= 0;
}

/* Plays of at most `length` steps from the origins in turn, until that much work is done. NULL if memory ran out.
 * Of each play, about `one_in` so many moments is kept, and the last. */
EXPORT const Array *stroller_run(Stroller *stroller, const Word *origins, uint64_t count, uint64_t length,
                                 uint64_t one_in, uint64_t work, uint64_t seed) {
    Walker *walker = &stroller->walker;
    if (setjmp(walker->budget.escape)) return NULL;
    uint32_t words = walker->model->words;
    Array *moments = &stroller->moments;
    moments->count = walker->work = 0;
    for (uint64_t play = 0; walker->work < work; play++) {
        uint64_t random = random_for(seed, play), taste = random_bits(&random);
        copy_words(add_moment(walker, moments), origins + play % count * words, words);
        for (uint64_t steps = 0; steps < length && walker->work < work; steps++) {
            Word *next = add_moment(walker, moments);
            copy_words(next, next - words, words);
            int goes_on = step_on(walker, next, taste, &random), is_skipped = goes_on && below(&random, one_in);
            if (is_skipped) copy_words(next - words, next, words);
            if (is_skipped || !goes_on) moments->count--;
            if (!goes_on) break;
        }
    }
    return moments;
}
