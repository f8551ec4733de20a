/* Whole games of random play, with their tallies. simulate.py does the same in the interpreter. */
#ifndef GAMES_H
#define GAMES_H

#include "follow.h"

/* The words of a game's result. The tallies of the game's own quantities follow. */
enum { OUTCOME, STEPS, WON_BY, COUNTED };
enum { ENDED, STUCK, CUT_OFF };
enum { GROWS = 1, SHRINKS = 2 };
enum { FIRST_LOOK = 256 };

typedef struct {
    uint64_t seed, game, count; /* It plays `count` games from number `game` on, and keeps these two up to date. */
    uint64_t max_steps;
    int64_t work;     /* It begins no further game after this many steps. */
    int64_t *results; /* A row for each game. */
    int64_t *endless; /* For each column, GROWS and SHRINKS if it did so for ever in a game. */
    Word *kept;       /* For each game, `keep` of its unfinished positions: all in order if they fit, else any. */
    uint64_t keep;
} Games;

typedef struct {
    Follower follower;
    Menu menu, ahead;
    Set region;  /* Rows: a position that can follow, and whether it leads back. */
    Array edges; /* Pairs of their numbers. */
} Player;

/* Fills `region` with all that can follow a position, and `met` with GROWS and SHRINKS for what is counted on the way.
 * Gives 0 if that has an end or an obstacle, or more than `most` edges. */
static int explore_region(Player *player, const Word *position, size_t most, int64_t *met) {
    Follower *follower = &player->follower;
    const Model *model = follower->walker.model;
    Word from[model->words], to[model->words];
    int64_t tallies[follower->columns.count + 1];
    Choice choice;
    set_clear(&player->region);
    player->edges.count = 0;
    follower->tallies = tallies;
    set_add(&follower->walker.budget, &player->region, position);
    for (uint32_t number = 0; number < player->region.rows.count; number++) {
        copy_words(from, set_row(&player->region, number), model->words);
        menu_in(model, from, &player->ahead);
        if (!player->ahead.move_count || is_obstacle(model, &player->ahead) || player->edges.count >= 2 * most) return 0;
        for (int more = first_choice(&player->ahead, &choice); more; more = next_choice(&player->ahead, &choice)) {
            memset(tallies, 0, sizeof tallies);
            if (follow(follower, from, &player->ahead, &choice, to, NULL)) return 0;
            for (int64_t at = 0; at < follower->columns.count; at++)
                met[at] |= tallies[at] > 0 ? GROWS : tallies[at] < 0 ? SHRINKS : 0;
            *ADD(&follower->walker.budget, uint32_t, player->edges) = number;
            uint32_t target = set_add(&follower->walker.budget, &player->region, to);
            *ADD(&follower->walker.budget, uint32_t, player->edges) = target;
        }
    }
    return 1;
}

static int all_lead_back(Player *player) {
    const uint32_t *edges = player->edges.items;
    size_t found = 1, flag = player->region.key_words;
    set_row(&player->region, 0)[flag] = 1;
    for (size_t before = 0; before != found;) {
        before = found;
        for (size_t at = player->edges.count; at; at -= 2) {
            Word *returns = set_row(&player->region, edges[at - 2]) + flag;
            if (!*returns && set_row(&player->region, edges[at - 1])[flag]) *returns = 1, found++;
        }
    }
    return found == player->region.rows.count;
}

/* Whether all that can follow leads back here, and never to an end. Then each edge is taken again and again, which
 * this counts. */
static int is_stuck(Player *player, Games *games, const Word *position, size_t most) {
    Follower *follower = &player->follower;
    int64_t met[follower->columns.count + 1], *tallies = follower->tallies;
    memset(met, 0, sizeof met);
    int stuck = explore_region(player, position, most, met) && all_lead_back(player);
    follower->tallies = tallies;
    for (int64_t at = 0; stuck && at < follower->columns.count; at++) {
        if (follower->columns.adds[at]) games->endless[at] |= met[at];
        else tallies[at] |= met[at] != 0;
    }
    return stuck;
}

static int play(Player *player, Games *games, int64_t *result, Word *kept) {
    Follower *follower = &player->follower;
    const Model *model = follower->walker.model;
    uint64_t random = random_for(games->seed, games->game), picker = random_for(~games->seed, games->game), look = FIRST_LOOK;
    Word position[model->words];
    Choice choice;
    memset(result, 0, (COUNTED + (size_t)follower->columns.count) * sizeof(int64_t));
    follower->tallies = result + COUNTED;
    result[OUTCOME] = CUT_OFF;
    int has_menu = 0, status = follow(follower, NULL, NULL, NULL, position, NULL);
    for (uint64_t steps = 0; !status; result[STEPS] = (int64_t)++steps) {
        if (!has_menu) menu_in(model, position, &player->menu);
        if (player->menu.offers.phase == OVER) {
            result[OUTCOME] = ENDED, result[WON_BY] = (int64_t)model->winners(position);
            break;
        }
        if (SELDOM(games->keep)) {
            uint64_t place = steps < games->keep ? steps : below(&picker, steps + 1);
            if (place < games->keep) copy_words(kept + place * model->words, position, model->words);
        }
        if (is_obstacle(model, &player->menu)) {
            result[STEPS]++; /* So that it counts the positions that were kept. */
            return OBSTACLE;
        }
        if (SELDOM(steps == look) && (look *= 2, is_stuck(player, games, position, steps / 4))) {
            result[OUTCOME] = STUCK;
            break;
        }
        if (steps == games->max_steps) break;
        choose(&player->menu, &random, &choice);
        status = follow(follower, position, &player->menu, &choice, position, &has_menu);
    }
    return status == WENT_BEYOND ? 0 : status;
}

static int play_all(Player *player, const Columns *columns, Games *games) {
    if (setjmp(player->follower.walker.budget.escape)) return NO_MEMORY;
    follower_open(&player->follower, columns);
    player->region = (Set){.key_words = columns->model->words, .row_words = columns->model->words + 1};
    menu_open(&player->follower.walker.workspace, columns->model, &player->ahead);
    menu_open(&player->follower.walker.workspace, columns->model, &player->menu);
    for (; games->count && games->work > 0; games->game++, games->count--) {
        int status = play(player, games, games->results, games->kept);
        if (status) return status;
        games->work -= games->results[STEPS] + 1;
        games->results += COUNTED + columns->count;
        if (games->keep) games->kept += games->keep * columns->model->words;
    }
    return 0;
}

#endif
