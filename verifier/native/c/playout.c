/* Seeded play, for games that are too large to search: at random, guided toward what is new, and for shorter plays. */
#include "round.h"

enum { AT_RANDOM, GUIDED, SHORTENING };
enum { GOES_ON, NO_MEMORY, NOTHING_LEFT };
enum { LONGEST_GUIDED = 4000, MOST_DOUBTS = 6, GAMES_TO_KNOW_LENGTHS = 5, TASTES_TO_TRY = 12 };
enum { SAME_LUCK_STEPS = 20, SAME_LUCK_PLAYS = 4 };

#define CHANCE_IN(count) (!below(&explorer->random, count))

/* ---- Games that do not end */

/* A game is cut off after many times the steps of the longest that did end. */
static uint64_t longest_game(const Explorer *explorer) {
    uint64_t usual = explorer->finished ? 1000 + (5 + 20 / explorer->finished) * explorer->longest_finished
                                        : (uint64_t)3000 << (explorer->games < 10 ? explorer->games : 10);
    return usual < explorer->longest ? usual : explorer->longest;
}

static int play_to_the_end(Explorer *explorer, uint64_t longest, int leaks) {
    explorer->script.count = 0;
    Plan plan = {.patience = NEVER, .most_picks = explorer->picks.count + longest, .uniform = 1, .leaks = leaks};
    return play_on(explorer, &plan);
}

/* Whether a player with likes and dislikes ends the game from the end of a play. Even play often just takes long. */
static int ends_with_some_tastes(Explorer *explorer, const Play *play, uint64_t longest) {
    uint64_t tastes = explorer->tastes;
    int ends = 0;
    for (int tries = 0; tries < TASTES_TO_TRY && !ends; tries++) {
        go_back(explorer, play->picks, play->length);
        explorer->script.count = 0, explorer->tastes = random_bits(&explorer->random);
        Plan plan = {.patience = NEVER, .most_picks = play->length + longest};
        ends = play_on(explorer, &plan) == ENDED;
        if (!keep_play(explorer)) break;
    }
    explorer->tastes = tastes;
    return ends;
}

/* The present play has not come to an end. Notes its shortest beginning from which random play does not either.
 * While no random game has ended, that would be the start. So it notes a short beginning, and next time a long one. */
static int note_cut_off(Explorer *explorer) {
    Walker *walker = WALKER;
    if (explorer->doubts >= (explorer->finished ? MOST_DOUBTS : 2) || !keep_play(explorer)) return 1;
    explorer->base = play_of(&walker->budget, explorer->picks.items, explorer->picks.count, 0);
    if (!explorer->base) return 0;
    const Pick *picks = explorer->base->picks;
    size_t can_end = 0, cannot = explorer->base->length, usual = 200 + 2 * explorer->longest_finished;
    if (ends_with_some_tastes(explorer, explorer->base, explorer->finished && usual < 1000 ? usual : 1000)) return 1;
    explorer->doubts++;
    if (!explorer->finished) can_end = cannot = explorer->doubts > 1 && cannot > 2000 ? 2000 : cannot > 300 ? 300 : cannot;
    while (cannot - can_end > 1 + cannot / 16) {
        size_t middle = cannot - can_end > 2 * usual ? can_end + usual : (can_end + cannot) / 2;
        int ends = 0;
        for (int tries = 0; tries < 2 && !ends; tries++) {
            go_back(explorer, picks, whole_choices(picks, middle));
            ends = play_to_the_end(explorer, usual, 0) != LEFT_OFF;
            if (!keep_play(explorer)) return 0;
        }
        *(ends ? &can_end : &cannot) = middle;
    }
    go_back(explorer, picks, whole_choices(picks, cannot));
    set_time(explorer, 1);
    tell(walker, NO_END, 0, 0, (int64_t)(explorer->doubts + (explorer->seed << 8)));
    return 1;
}

/* ---- The kinds of round */

static int random_game(Explorer *explorer) {
    explorer->random = random_for(explorer->seed, explorer->games++);
    set_clear(&explorer->views.seen);
    if (!go_back(explorer, NULL, 0)) return 1;
    int outcome = play_to_the_end(explorer, longest_game(explorer), 1);
    explorer->finished += outcome == ENDED;
    explorer->cut_off += outcome == LEFT_OFF && explorer->finished;
    if (outcome == ENDED && explorer->picks.count > explorer->longest_finished)
        explorer->longest_finished = explorer->picks.count;
    return outcome != LEFT_OFF || (!explorer->finished && explorer->games < 3) || note_cut_off(explorer);
}

static void write_script(Explorer *explorer, const Play *play, size_t from, size_t to) {
    explorer->script.count = 0;
    for (const Pick *pick = play->picks + from; pick < play->picks + to; pick++)
        if (WALKER->model->steps[pick->step].kind != RULE) *ADD(&WALKER->budget, Pick, explorer->script) = *pick;
}

/* A place in a play, at which there was a choice if possible. Late ones are likelier. */
static size_t pick_place(Explorer *explorer, const Play *play, size_t length, int hidden) {
    size_t place = 1;
    for (int tries = 0; length > 1 && tries < 12; tries++) {
        uint64_t reach = CHANCE_IN(2) ? length - 1 : (uint64_t)2 << below(&explorer->random, 7);
        place = whole_choices(play->picks, length - 1 - below(&explorer->random, reach < length ? reach : length - 1));
        if (!play->picks[place].was_forced && (!hidden || WALKER->model->steps[play->picks[place].step].hidden)) break;
    }
    return place;
}

/* Goes back to some place in a play, and plans to go through the rest of it with a small change. */
static void change_play(Explorer *explorer, Plan *plan, const Play *play, size_t length, int shorter) {
    size_t place = pick_place(explorer, play, length, 0);
    write_script(explorer, play, place, length);
    go_back(explorer, play->picks, place);
    uint64_t count = explorer->script.count, few = 1 + below(&explorer->random, (uint64_t)1 << below(&explorer->random, 5));
    Pick *script = explorer->script.items;
    switch (count ? below(&explorer->random, shorter ? 5 : 6) : 5) {
    case 0: /* Two picks of one step change places. */
        for (int tries = 0; tries < 16; tries++) {
            Pick *other = script + below(&explorer->random, count), first = *script;
            if (other->step != first.step || other->code == first.code) continue;
            *script = *other, *other = first;
            return;
        }
        __attribute__((fallthrough));
    case 1: plan->free_choices = plan->cursor = 1; break;
    case 2: plan->free_choices = plan->cursor = few; break;
    case 3: plan->cursor = few; break;
    case 4: plan->cursor = shorter ? below(&explorer->random, count) : 0, plan->free_choices = !shorter; break;
    default: plan->free_choices = few;
    }
}

/* Plays on, and keeps each view, to which later plays of this round are compared. Gives NULL if memory ran out. */
static const Play *play_first_twin(Explorer *explorer, Plan *plan) {
    set_clear(&explorer->views.seen);
    play_on(explorer, plan);
    Play *first = play_of(&WALKER->budget, explorer->picks.items, explorer->picks.count, 0);
    drop_play(&WALKER->budget, explorer->base), explorer->base = first;
    explorer->views.only_compares = 1;
    return first && keep_play(explorer) ? first : NULL;
}

/* Goes on from one place several times, with the same luck. Other moves may lead to the same view by another way. */
static int play_with_same_luck(Explorer *explorer, const Play *play, size_t length) {
    size_t place = pick_place(explorer, play, CHANCE_IN(2) && length > SAME_LUCK_STEPS ? SAME_LUCK_STEPS : length, 0);
    const Plan plan = {.only_chance = 1, .patience = NEVER, .most_picks = place + SAME_LUCK_STEPS, .leaks = 1};
    Plan own = plan;
    go_back(explorer, play->picks, place);
    const Play *first = play_first_twin(explorer, &own);
    if (!first) return MEMORY_RAN_OUT;
    for (const Pick *pick = first->picks + place; pick < first->picks + first->length; pick++)
        if (WALKER->model->steps[pick->step].kind == CHANCE) *ADD(&WALKER->budget, Pick, explorer->script) = *pick;
    for (int count = 0; count < SAME_LUCK_PLAYS; count++) {
        go_back(explorer, first->picks, place);
        own = plan;
        play_on(explorer, &own);
        if (!keep_play(explorer)) return MEMORY_RAN_OUT;
    }
    return STOPPED;
}

/* Goes through a play twice, the second time with one hidden pick changed. What looks alike must offer the same. */
static int play_twins(Explorer *explorer, const Play *play, size_t length) {
    size_t place = pick_place(explorer, play, length, !CHANCE_IN(4));
    Plan plan = {.patience = 30, .most_picks = place + 300, .leaks = 1};
    write_script(explorer, play, place, length);
    go_back(explorer, play->picks, place);
    const Play *first = play_first_twin(explorer, &plan);
    if (!first) return MEMORY_RAN_OUT;
    write_script(explorer, first, place, first->length);
    go_back(explorer, first->picks, place);
    plan = (Plan){.free_choices = 1, .cursor = 1, .most_picks = first->length, .leaks = 1};
    play_on(explorer, &plan);
    return STOPPED;
}

/* The one that has had least of its share of the work. */
static int next_purpose(const Explorer *explorer) {
    const uint64_t shares[] = {30, 45, 12, 5, WALKER->model->view ? 8 : 0};
    int best = NEW_GAME;
    for (int purpose = 0; purpose < ENDING && explorer->archive.cells.rows.count; purpose++)
        if (explorer->work_on[purpose] * shares[best] < explorer->work_on[best] * shares[purpose]) best = purpose;
    return best;
}

static int play_from_archive(Explorer *explorer, int purpose) {
    Archive *archive = &explorer->archive;
    uint64_t *random = &explorer->random, began = WALKER->workspace.heap.work;
    Plan plan = {.patience = (uint64_t)4 << below(random, 6), .most_picks = LONGEST_GUIDED, .favoured = NO_STEP, .only = -1, .measures = 1};
    if (purpose == NEW_GAME) {
        plan.patience *= 4;
        return go_back(explorer, NULL, 0) ? play_on(explorer, &plan) : STOPPED;
    }
    Frontier *frontier = purpose <= AIMING ? pick_frontier(archive, WALKER->model, purpose, random) : NULL;
    uint32_t old_cell = frontier ? frontier->cell : 0;
    const Cell *cell = CELL(plan.favoured = frontier ? pick_cell_near(archive, WALKER->model, frontier, random) : pick_rare_cell(archive, random));
    const Play *play = explorer->base = use_play(cell->play);
    if (purpose == TWINS) return (CHANCE_IN(2) ? play_twins : play_with_same_luck)(explorer, play, cell->length);
    if (frontier) plan.direction = frontier->direction;
    if (frontier && !CHANCE_IN(8)) plan.only = frontier->measure, plan.greed = CHANCE_IN(2) ? 0 : 4u << below(random, 4);
    if (CHANCE_IN(2)) explorer->tastes = play->tastes;
    uint64_t way = below(random, 8);
    if (way < 4) change_play(explorer, &plan, play, cell->length, 0);
    else go_back(explorer, play->picks, way < 6 ? pick_place(explorer, play, cell->length, 0) : cell->length);
    int outcome = play_on(explorer, &plan);
    if (plan.direction) {
        frontier = ITEMS(Frontier, archive->frontiers[purpose]) + archive->latest[purpose];
        frontier->gains += frontier->cell != old_cell;
        frontier->work += (WALKER->workspace.heap.work - began) / WORK_UNIT;
    }
    return outcome;
}

static int guided_round(Explorer *explorer) {
    const uint64_t *work = &WALKER->workspace.heap.work;
    uint64_t began = *work, news = explorer->archive.news[0];
    int purpose = next_purpose(explorer);
    explorer->tastes = random_bits(&explorer->random);
    explorer->script.count = 0;
    int outcome = play_from_archive(explorer, purpose);
    explorer->work_on[purpose] += 1 + *work - began;
    if (outcome == MEMORY_RAN_OUT || news == explorer->archive.news[0]) return outcome != MEMORY_RAN_OUT;
    explorer->last_news = explorer->work;

    /* A position that has shown something new may be one from which the game cannot end. */
    int may_ask = explorer->finished >= GAMES_TO_KNOW_LENGTHS && explorer->work_on[ENDING] < explorer->work_on[AIMING] / 3;
    if (outcome != LEFT_OFF || !may_ask || explorer->doubts >= MOST_DOUBTS) return 1;
    if (!keep_play(explorer)) return 0;
    drop_play(&WALKER->budget, explorer->base), explorer->base = NULL;
    began = *work;
    int has_memory = play_to_the_end(explorer, longest_game(explorer), 0) != LEFT_OFF || note_cut_off(explorer);
    explorer->work_on[ENDING] += *work - began;
    return has_memory;
}

/* Tries a change to the play of the note that has been tried least, for its length. Gives 0 if all have been enough. */
static int shortening_round(Explorer *explorer) {
    Evidence *next = NULL;
    for (size_t at = 0; at < explorer->evidence.count; at++) {
        Evidence *evidence = ITEMS(Evidence, explorer->evidence) + at;
        Word what = set_row(&explorer->recorder.notes, at)[0];
        if (what == MET_STEP || what == MET_PHASE || what == LEAK || what == NO_END || evidence->time < 6) continue;
        if (evidence->tries < 500 + 30 * evidence->time && (!next || evidence->tries < next->tries)) next = evidence;
    }
    if (!next) return 0;
    next->tries++;
    const Play *play = explorer->base = use_play(next->play);
    Plan plan = {.patience = 3, .most_picks = next->time / 2};
    explorer->tastes = random_bits(&explorer->random);
    change_play(explorer, &plan, play, next->time / 2, 1);
    play_on(explorer, &plan);
    return 1;
}

/* ---- For Python */

static int one_round(Explorer *explorer, uint64_t kind) {
    Walker *walker = WALKER;
    switch (setjmp(walker->budget.escape)) {
    case 0: break;
    case OUT_OF_WORK: return NOTHING_LEFT;
    default: return NO_MEMORY;
    }
    explorer->rounds += kind == GUIDED;
    spend(HEAP, STEP_WORK, 0);
    if (kind == SHORTENING) return shortening_round(explorer) ? GOES_ON : NOTHING_LEFT;
    return (kind == GUIDED ? guided_round(explorer) : random_game(explorer)) ? GOES_ON : NO_MEMORY;
}

static int end_round(Explorer *explorer) {
    Walker *walker = WALKER;
    if (setjmp(walker->budget.escape)) return 0;
    int has_memory = keep_play(explorer);
    drop_play(&walker->budget, explorer->base), explorer->base = NULL;
    explorer->views.only_compares = 0;
    explorer->work = HEAP->work / WORK_UNIT;
    return has_memory;
}

/* Plays rounds of one kind until that much work is done in all. Gives 0 if memory ran out. */
EXPORT int explorer_run(Explorer *explorer, uint64_t kind, uint64_t work) {
    Walker *walker = WALKER;
    walker->workspace.most_work = work * WORK_UNIT;
    walker->workspace.halted = &explorer->halted;
    int outcome = GOES_ON;
    while (outcome == GOES_ON && explorer->work < work) {
        outcome = one_round(explorer, kind);
        if (!end_round(explorer)) outcome = NO_MEMORY;
    }
    return outcome != NO_MEMORY;
}

EXPORT void explorer_close(Explorer *explorer) {
    Walker *walker = WALKER;
    for (Evidence *each = explorer->evidence.items, *end = each + explorer->evidence.count; each < end; each++)
        drop_play(&walker->budget, each->play), drop_play(&walker->budget, each->other);
    archive_close(&walker->budget, &explorer->archive);
    views_close(walker, &explorer->views);
    set_free(&walker->budget, &explorer->met);
    Array *arrays[] = {&explorer->evidence, &explorer->moments, &explorer->values, &explorer->picks, &explorer->script,
                       &explorer->farthest};
    for (size_t at = 0; at < sizeof arrays / sizeof *arrays; at++) array_free(&walker->budget, arrays[at]);
    menu_close(&explorer->menu);
    recorder_close(&explorer->recorder);
    free(explorer);
}

static int explorer_fill(Explorer *explorer, const Model *model) {
    Walker *walker = WALKER;
    if (setjmp(walker->budget.escape)) return 0;
    recorder_open(&explorer->recorder, model);
    views_open(walker, &explorer->views);
    menu_open(&walker->workspace, model, &explorer->menu);
    archive_open(&walker->budget, &explorer->archive, model);
    array_add(&walker->budget, &explorer->moments, MOMENTS, model->words * sizeof(Word));
    array_add(&walker->budget, &explorer->values, explorer->archive.width, sizeof(int64_t));
    explorer->met = (Set){.key_words = 1, .row_words = 3};
    return 1;
}

EXPORT Explorer *explorer_open(const Model *model, uint64_t bytes, uint64_t seed) {
    Explorer *explorer = calloc(1, sizeof(Explorer));
    if (!explorer) return NULL;
    WALKER->budget.left = bytes;
    explorer->seed = seed, explorer->random = random_for(~seed, 0);
    if (explorer_fill(explorer, model)) return explorer;
    explorer_close(explorer);
    return NULL;
}

EXPORT const Array *explorer_notes(const Explorer *explorer) { return &explorer->recorder.notes.rows; }
EXPORT const Array *explorer_profile(const Explorer *explorer) { return &WALKER->workspace.profile; }

/* The cell that is nearest to a target, or NULL. */
EXPORT const Cell *explorer_nearest(const Explorer *explorer, uint64_t target) {
    const Archive *archive = &explorer->archive;
    uint32_t place = ITEMS(uint32_t, archive->places)[2 * (WALKER->model->measure_count + 1 + target)];
    return place ? CELL(ITEMS(Frontier, archive->frontiers[1])[place - 1].cell) : NULL;
}

enum { MOST_PICKS_TO_FRONTIERS = 400000, MOST_WORK_TO_FRONTIERS = 10000000 };

/* The positions at which measures have been lowest and highest, each also as it was one choice earlier. Those of the
 * aims come first. NULL if memory ran out. */
EXPORT const Array *explorer_frontiers(Explorer *explorer) {
    Walker *walker = WALKER;
    const Archive *archive = &explorer->archive;
    if (setjmp(walker->budget.escape)) return NULL;
    uint64_t work = HEAP->work, picks = 0;
    walker->workspace.most_work = NEVER;
    explorer->farthest.count = 0;
    for (int aims = 1; aims >= 0; aims--)
        for (size_t at = 0; at < archive->frontiers[aims].count && picks < MOST_PICKS_TO_FRONTIERS; at++) {
            const Cell *cell = CELL(ITEMS(Frontier, archive->frontiers[aims])[at].cell);
            if ((HEAP->work - work) / WORK_UNIT > MOST_WORK_TO_FRONTIERS) break;
            for (size_t back = 0; back < 2 && cell->play && cell->length > 2; back++, picks += cell->length) {
                go_back(explorer, cell->play->picks, whole_choices(cell->play->picks, cell->length - back));
                copy_words(add_moment(walker, &explorer->farthest), MOMENT(POSITION), walker->model->words);
            }
        }
    HEAP->work = work;
    return &explorer->farthest;
}
