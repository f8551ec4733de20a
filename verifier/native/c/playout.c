/* Seeded random play, for games that are too large to search. Any game can be played again from its number. */
#include "random.h"
#include "leaks.h"

typedef struct {
    uint64_t seed, longest, counting;
    uint64_t games, finished, steps, work;
    uint64_t positions, once, twice; /* While `counting`: how many were met, and by just one or two games. */

    Recorder recorder;
    Menu menu;
    Views views;
    Set met; /* Rows: a position's hash, which is enough for an estimate; its last game; how many games. */
    Array position, route;
    uint64_t random, length, playing;
} Sampler;

EXPORT void sampler_close(Sampler *sampler) {
    Walker *walker = &sampler->recorder.walker;
    views_close(walker, &sampler->views);
    set_free(&walker->budget, &sampler->met);
    array_free(&walker->budget, &sampler->position);
    array_free(&walker->budget, &sampler->route);
    menu_close(&sampler->menu);
    recorder_close(&sampler->recorder);
    free(sampler);
}

static int sampler_fill(Sampler *sampler, const Model *model) {
    Walker *walker = &sampler->recorder.walker;
    if (setjmp(walker->budget.escape)) return 0;
    recorder_open(&sampler->recorder, model);
    views_open(walker, &sampler->views);
    menu_open(&walker->workspace, model, &sampler->menu);
    add_moment(walker, &sampler->position);
    sampler->met = (Set){.key_words = 1, .row_words = 3};
    return 1;
}

EXPORT Sampler *sampler_open(const Model *model, uint64_t bytes) {
    Sampler *sampler = calloc(1, sizeof(Sampler));
    if (sampler) sampler->recorder.walker.budget.left = bytes;
    if (!sampler || sampler_fill(sampler, model)) return sampler;
    sampler_close(sampler);
    return NULL;
}

EXPORT const Array *sampler_notes(const Sampler *sampler) { return &sampler->recorder.notes.rows; }

static void count_position(Sampler *sampler, const Word *position) {
    Word hash = hash_words(position, sampler->recorder.walker.model->words);
    uint32_t number = set_add(&sampler->recorder.walker.budget, &sampler->met, &hash);
    Word *row = set_row(&sampler->met, number);
    if (row[1] == sampler->games) return;
    row[1] = sampler->games;
    Word games = ++row[2];
    sampler->positions += games == 1;
    sampler->once += (uint64_t)((games == 1) - (games == 2));
    sampler->twice += (uint64_t)((games == 2) - (games == 3));
}

/* A note's time has the game in its low half. The high half is 0 for the start, and for the position after n steps
 * 2n + 1 in it and 2n + 2 on the way out. So the earliest time is that of the shortest play. */
static void play_on(Sampler *sampler) {
    Recorder *recorder = &sampler->recorder;
    Walker *walker = &recorder->walker;
    Word *position = sampler->position.items;
    Choice choice;
    int has_menu = 0;
    if (sampler->playing) {
        recorder->now += (uint64_t)1 << 32;
        choose(&sampler->menu, &sampler->random, &choice);
        has_menu = walk_on(walker, position, &sampler->menu, &choice);
        sampler->steps++;
        sampler->length++;
    } else {
        recorder->now = sampler->games;
        sampler->random = random_for(sampler->seed, sampler->games++);
        sampler->length = 0;
        walk_start(walker);
    }
    sampler->playing = 0;
    if (!arrive(walker, &sampler->random, position)) return;
    recorder->now += (uint64_t)1 << 32;
    if (!has_menu) menu_in(walker->model, position, &sampler->menu);
    look(walker, position, &sampler->menu);
    if (walker->model->view) look_for_leaks(recorder, &sampler->views, position, &sampler->menu);
    if (sampler->counting) count_position(sampler, position);
    sampler->finished += sampler->menu.offers.phase == OVER;
    sampler->playing = sampler->menu.move_count && sampler->length < sampler->longest;
}

/* Plays until that much work is done in all. Gives 0 if memory ran out. */
EXPORT int sampler_run(Sampler *sampler, uint64_t work) {
    if (setjmp(sampler->recorder.walker.budget.escape)) return 0;
    for (; sampler->work < work; sampler->work = sampler->recorder.walker.work) play_on(sampler);
    return 1;
}

/* On a fresh sampler, plays a game again for that many steps. Gives words: for the start and for each step, the
 * number of picks, then each pick's step and code, then the number of positions that could follow, and the one that
 * did. */
EXPORT const Array *sampler_retrace(Sampler *sampler, uint64_t game, uint64_t steps) {
    Walker *walker = &sampler->recorder.walker;
    if (setjmp(walker->budget.escape)) return NULL;
    Word *position = sampler->position.items;
    uint64_t random = random_for(sampler->seed, game);
    Choice choice = {0};
    walk_start(walker);
    for (uint64_t step = 0;; step++) {
        *ADD(&walker->budget, Word, sampler->route) = choice.count;
        for (uint32_t at = 0; at < choice.count; at++) {
            const Instance *pick = &sampler->menu.moves[choice.picks[at]];
            *ADD(&walker->budget, Word, sampler->route) = pick->step;
            *ADD(&walker->budget, Word, sampler->route) = pick->code;
        }
        *ADD(&walker->budget, Word, sampler->route) = walker->after.count;
        int arrived = arrive(walker, &random, position);
        copy_words(array_add(&walker->budget, &sampler->route, walker->model->words, sizeof(Word)), position,
                   walker->model->words);
        if (!arrived || step == steps) return &sampler->route;
        menu_in(walker->model, position, &sampler->menu);
        choose(&sampler->menu, &random, &choice);
        walk(walker, position, &sampler->menu, &choice);
    }
}
