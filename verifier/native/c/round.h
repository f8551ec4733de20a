/* One round of random or guided play: it goes through the beginning of an earlier play, and plays on from there. */
#ifndef ROUND_H
#define ROUND_H

#include "archive.h"
#include "leaks.h"
#include "tastes.h"

/* A number in a position, and the value that a target has there. */
typedef struct {
    int64_t target, offset, mask, value;
} TargetPart;

/* For each note, the play that led to it; and for a leak, the play to which its other time belongs. */
typedef struct {
    Play *play, *other;
    uint64_t time, tries;
} Evidence;

/* What a round of guided play is for. */
enum { DESCRIBING, AIMING, RARE_CELL, NEW_GAME, TWINS, ENDING, PURPOSES };

typedef struct {
    uint64_t seed, longest, counting, wants_loops;
    uint64_t games, finished, cut_off, steps;
    uint64_t positions, once, twice; /* While `counting`: how many were met, and by just one or two games. */
    uint64_t rounds, work, last_news, halted;
    uint64_t longest_finished, doubts;
    const TargetPart *target_parts;
    uint64_t target_part_count, target_count;
    Array evidence;

    Recorder recorder;
    Menu menu;
    Views views;
    Archive archive;
    Set met; /* Rows: a position's hash, which is enough for an estimate; its last game; how many games. */
    Array moments, values, picks, script, farthest;
    uint64_t random, tastes;
    Play *base;
    uint64_t work_on[PURPOSES];
} Explorer;

/* How a round goes on. It first makes some `free_choices`, then follows the script as far as that can be done, and then
 * chooses freely again. */
typedef struct {
    uint64_t free_choices, cursor;
    uint64_t misses;      /* How often the script could not be followed. */
    uint64_t patience;    /* It ends after so many steps past the script with no new cell. */
    uint64_t most_picks;
    uint32_t favoured;    /* A cell. */
    int64_t only;         /* The one measure that it looks at, to be quicker, or -1. */
    int64_t direction;    /* If it pushes a frontier, which way. Then only a frontier that moves counts as new. */
    uint32_t greed;       /* How many moves it compares by that measure. */
    int only_chance;      /* Then chance follows the script, and players pick evenly. */
    int uniform, measures, leaks;
} Plan;

enum { MOST_MISSES = 24 };
enum { ENDED, STOPPED, LEFT_OFF, MEMORY_RAN_OUT };
enum { POSITION, MEASURED, LANDMARK, TRIED, MOMENTS };

#define WALKER (&explorer->recorder.walker)
#define MOMENT(which) moment_in(WALKER, &explorer->moments, which)

/* A note's time is twice the picks that led to it, plus 1 in a position. So the earliest is that of the shortest play. */
INLINE void set_time(Explorer *explorer, int in_position) {
    explorer->recorder.now = 2 * explorer->picks.count + (uint64_t)in_position;
}

/* Goes back to the first `length` picks of a play, which may be the present one. With no picks, it starts a game. */
static int go_back(Explorer *explorer, const Pick *picks, size_t length) {
    Walker *walker = WALKER;
    Pick start = {.settles = 1, .was_forced = 1};
    explorer->picks.count = 0;
    Pick *own = array_add(&walker->budget, &explorer->picks, length ? length : 1, sizeof(Pick));
    memmove(own, length ? picks : &start, explorer->picks.count * sizeof(Pick));
    set_time(explorer, 0);
    if (!length) {
        walker->after.count = 0;
        walk_start(walker);
        if (!walker->after.count) return 0;
        own->fork = (uint32_t)below(&explorer->random, walker->after.count);
    }
    explorer->recorder.now = NEVER;
    go_through(walker, own, explorer->picks.count, MOMENT(POSITION));
    return 1;
}

static void count_position(Explorer *explorer) {
    Word hash = hash_words(MOMENT(POSITION), WALKER->model->words);
    uint32_t number = set_add(&WALKER->budget, &explorer->met, &hash);
    Word *row = set_row(&explorer->met, number);
    WALKER->workspace.heap.work += 400;
    if (row[1] == explorer->games) return;
    row[1] = explorer->games;
    Word games = ++row[2];
    explorer->positions += games == 1;
    explorer->once += (uint64_t)((games == 1) - (games == 2));
    explorer->twice += (uint64_t)((games == 2) - (games == 3));
}

/* Works out all measures of a position, or `only` one. `menu` is the position's. Gives how many there are. */
static uint32_t measure(Explorer *explorer, const Word *position, const Word *before, int64_t only, const Menu *menu) {
    Walker *walker = WALKER;
    const Model *model = walker->model;
    int64_t *values = explorer->values.items, *distances = values + model->measure_count + 1;
    if (only < model->measure_count) model->measure(HEAP, position, before, only, values);
    values[model->measure_count] = menu && menu->offers.phase != OVER ? (int64_t)menu->move_count : NO_MEASURE;
    if (only < 0 || only > model->measure_count) {
        memset(distances, 0, explorer->target_count * sizeof(int64_t));
        for (const TargetPart *part = explorer->target_parts, *end = part + explorer->target_part_count; part < end; part++)
            distances[part->target] += llabs((int64_t)(position[part->offset / 64] >> part->offset % 64 & (Word)part->mask) - part->value);
        HEAP->work += 8 * explorer->target_part_count;
    }
    return model->measure_count + 1 + (uint32_t)explorer->target_count;
}

static void enter_position(Explorer *explorer, const Plan *plan, int is_first) {
    Walker *walker = WALKER;
    if (is_first) forget_values(&explorer->archive, plan->only), HEAP->work += plan->only < 0 ? explorer->archive.last.count : 0;
    uint32_t first = 0, end = measure(explorer, MOMENT(POSITION), is_first || plan->greed ? NULL : MOMENT(MEASURED), plan->only, &explorer->menu);
    if (plan->only >= 0) first = (uint32_t)plan->only, end = first + 1;
    copy_words(MOMENT(MEASURED), MOMENT(POSITION), walker->model->words);
    uint32_t changed = enter_values(&walker->budget, &explorer->archive, walker->model, explorer->menu.offers.phase,
                                    explorer->values.items, first, end, explorer->picks.count, plan->favoured);
    HEAP->work += 4 * (end - first) + 200 * changed;
}

/* Of a pick and some others of its player, the one that takes the plan's measure furthest in its direction. */
static uint32_t pick_greedily(Explorer *explorer, const Plan *plan, uint32_t best) {
    Walker *walker = WALKER;
    const Menu *menu = &explorer->menu;
    int64_t highest = INT64_MIN, *value = ITEMS(int64_t, explorer->values) + plan->only;
    uint32_t first = best;
    for (uint32_t tried = 0; tried < plan->greed && tried < menu->move_count; tried++) {
        uint32_t at = plan->greed >= menu->move_count || !tried ? (first + tried) % menu->move_count
                                                                : (uint32_t)below(&explorer->random, menu->move_count);
        const Instance *move = &menu->moves[at];
        if (move->player != menu->moves[first].player) continue;
        if (walker->model->advance(HEAP, MOMENT(POSITION), MOMENT(TRIED), move->step, move->code, NULL) < 0) return at;
        measure(explorer, MOMENT(TRIED), NULL, plan->only, NULL);
        if (*value > NO_MEASURE && *value * plan->direction > highest) highest = *value * plan->direction, best = at;
    }
    return best;
}

/* The script's next pick, if the player can make it; else its step with other arguments; else a pick a little later. */
static uint32_t from_script(Explorer *explorer, Plan *plan, uint32_t player, uint32_t *step) {
    const Menu *menu = &explorer->menu;
    for (uint64_t ahead = plan->cursor; ahead < explorer->script.count && ahead < plan->cursor + 8; ahead++) {
        const Pick *pick = ITEMS(Pick, explorer->script) + ahead;
        for (uint32_t at = 0; (at = move_by(menu, player, at)) < menu->move_count; at++) {
            if (menu->moves[at].step != pick->step) continue;
            *step = pick->step, plan->cursor = ahead + 1;
            if (menu->moves[at].code == pick->code) return at;
        }
        if (*step != NO_STEP) break;
    }
    if (*step == NO_STEP && plan->cursor < explorer->script.count) plan->cursor += !below(&explorer->random, 8);
    if (menu->move_count > 1 && ++plan->misses > MOST_MISSES) plan->cursor = explorer->script.count;
    return NO_STEP;
}

static void choose_by_plan(Explorer *explorer, Plan *plan, Choice *choice) {
    const Menu *menu = &explorer->menu;
    choose(menu, &explorer->random, choice);
    if (plan->uniform) return;
    int is_free = plan->free_choices && menu->move_count > 1;
    plan->free_choices -= (uint64_t)is_free;
    for (uint32_t *pick = choice->picks; pick < choice->picks + choice->count; pick++) {
        uint32_t player = menu->moves[*pick].player, step = NO_STEP;
        if (plan->only_chance && player) continue;
        uint32_t found = is_free ? NO_STEP : from_script(explorer, plan, player, &step);
        if (found != NO_STEP) *pick = found;
        if (found != NO_STEP || menu->move_count == 1 || (is_free && below(&explorer->random, 2))) continue;
        if (step == NO_STEP) step = step_by_taste(WALKER->model, menu, player, explorer->tastes, &explorer->random);
        *pick = instance_by_taste(WALKER, MOMENT(POSITION), menu, step, player, explorer->tastes, &explorer->random);
        if (plan->greed && below(&explorer->random, 8)) *pick = pick_greedily(explorer, plan, *pick);
    }
}

/* Makes a choice and keeps its picks. Gives 0 if play stops, and else leaves the next position with its menu. */
static int make_choice(Explorer *explorer, const Choice *choice) {
    Walker *walker = WALKER;
    Menu *menu = &explorer->menu;
    Pick pick = {.settles = !menu->simultaneous, .was_forced = menu->move_count == 1};
    for (uint32_t at = 0; at < choice->count; at++) {
        pick.code = menu->moves[choice->picks[at]].code, pick.step = (uint16_t)menu->moves[choice->picks[at]].step;
        *ADD(&walker->budget, Pick, explorer->picks) = pick;
    }
    if (menu->simultaneous) {
        uint16_t then = (uint16_t)walker->model->phases[menu->offers.phase].then;
        *ADD(&walker->budget, Pick, explorer->picks) = (Pick){.step = then, .settles = 1, .was_forced = 1};
    }
    set_time(explorer, 0);
    walker->after.count = 0;
    int has_menu = walk_on(walker, MOMENT(POSITION), menu, choice);
    if (!walker->after.count) return 0;
    uint32_t fork = walker->after.count > 1 ? (uint32_t)below(&explorer->random, walker->after.count) : 0;
    ITEMS(Pick, explorer->picks)[explorer->picks.count - 1].fork = fork;
    copy_words(MOMENT(POSITION), moment_in(walker, &walker->after, fork), walker->model->words);
    if (!has_menu) menu_in(walker->model, MOMENT(POSITION), menu);
    return 1;
}

/* Compares the position with one a while back, which moves on less and less often: Brent's way to notice a loop. */
static void look_for_loop(Explorer *explorer, uint64_t steps, uint64_t *landmark_time) {
    size_t words = WALKER->model->words;
    if (steps && same_words(MOMENT(POSITION), MOMENT(LANDMARK), words)) {
        int has_chance = 0;
        for (size_t at = *landmark_time / 2; at < explorer->picks.count; at++)
            has_chance |= WALKER->model->steps[ITEMS(Pick, explorer->picks)[at].step].kind == CHANCE;
        tell(WALKER, LOOP, explorer->menu.offers.phase, has_chance, (int64_t)(hash_words(MOMENT(POSITION), words) >> 61));
    }
    if (steps % 256 && steps % 8 && (steps & (steps - 1))) return;
    if (steps % 256 > 64) return;
    copy_words(MOMENT(LANDMARK), MOMENT(POSITION), words);
    *landmark_time = explorer->recorder.now;
}

/* Plays on from the position that the picks so far have led to. */
static int play_on(Explorer *explorer, Plan *plan) {
    Walker *walker = WALKER;
    const Model *model = walker->model;
    const Menu *menu = &explorer->menu;
    const uint64_t *all_news = &explorer->archive.news[plan->direction != 0];
    uint64_t news = *all_news, quiet = 0, landmark_time = 0;
    Choice choice;
    menu_in(model, MOMENT(POSITION), &explorer->menu);
    for (uint64_t steps = 0;; steps++) {
        set_time(explorer, 1);
        look(walker, MOMENT(POSITION), menu);
        if (plan->leaks && model->view) look_for_leaks(&explorer->recorder, &explorer->views, MOMENT(POSITION), menu);
        if (explorer->counting) count_position(explorer);
        if (explorer->wants_loops) look_for_loop(explorer, steps, &landmark_time);
        if (plan->measures) enter_position(explorer, plan, !steps);
        if (!menu->move_count) return menu->offers.phase == OVER ? ENDED : STOPPED;
        quiet = news < *all_news || plan->cursor < explorer->script.count ? 0 : quiet + 1;
        news = *all_news;
        if (quiet > plan->patience || explorer->picks.count >= plan->most_picks) return LEFT_OFF;
        spend(HEAP, STEP_WORK + 8 * model->words + 2 * menu->move_count, 0);
        choose_by_plan(explorer, plan, &choice);
        explorer->steps++;
        if (!make_choice(explorer, &choice)) return STOPPED;
    }
}

/* Gives the present play to the cells and notes for which it is the shortest. Gives 0 if memory ran out. */
static int keep_play(Explorer *explorer) {
    Archive *archive = &explorer->archive;
    Budget *budget = &WALKER->budget;
    Play *play = NULL;
    if (archive->claimed.count || explorer->recorder.changed)
        if (!(play = play_of(budget, explorer->picks.items, explorer->picks.count, explorer->tastes))) return 0;
    for (size_t at = 0; at < archive->claimed.count; at++) CELL(ITEMS(uint32_t, archive->claimed)[at])->play = use_play(play);
    archive->claimed.count = 0;
    for (size_t at = 0; explorer->recorder.changed && at < explorer->recorder.notes.rows.count; at++) {
        if (at == explorer->evidence.count) *ADD(budget, Evidence, explorer->evidence) = (Evidence){.time = NEVER};
        Evidence *evidence = ITEMS(Evidence, explorer->evidence) + at;
        const Word *note = set_row(&explorer->recorder.notes, at);
        if (evidence->time == note[NOTE_KEY]) continue;
        if (!evidence->play) explorer->last_news = explorer->work;
        drop_play(budget, evidence->play), drop_play(budget, evidence->other);
        Play *other = note[0] == LEAK && explorer->base ? explorer->base : play;
        *evidence = (Evidence){use_play(play), use_play(other), note[NOTE_KEY], 0};
    }
    explorer->recorder.changed = 0;
    drop_play(budget, play);
    return 1;
}

#endif
