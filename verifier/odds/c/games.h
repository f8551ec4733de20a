/* Whole games of random play, with their tallies. It mirrors `Table` in simulate.py. */
#ifndef GAMES_H
#define GAMES_H

#include "graph.h"

/* The words of a game's result. The tallies of the game's own quantities follow. */
enum { OUTCOME, STEPS, WON_BY, COUNTED };
enum { ENDED, STUCK, CUT_OFF };
enum { GROWS = 1, SHRINKS = 2 };
enum { FIRST_LOOK = 256 };

/* native.py mirrors this. */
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
    Builder builder;
    Menu menu;
    Array returns;
} Room;

/* Whether all that can follow leads back here, and never to an end. Then each edge is taken again and again. */
static int is_stuck(Room *room, const Word *position, size_t edges) {
    Builder *builder = &room->builder;
    begin(builder, position);
    while (builder->expanded < builder->positions.count)
        if (builder->to.count >= edges || grow(builder, builder->to.count + 1) || builder->has_end) return 0;
    size_t nodes = builder->mover.count, found = 1;
    const uint32_t *first = builder->first.items, *to = builder->to.items;
    room->returns.count = 0;
    uint8_t *returns = memset(array_add(PURSE, &room->returns, nodes, 1), 0, nodes);
    returns[FIRST_POSITION] = 1;
    for (size_t before = 0; before != found;) {
        before = found;
        for (size_t node = nodes - 1; node > FIRST_POSITION; node--)
            for (uint32_t edge = first[node]; edge < first[node + 1] && !returns[node]; edge++)
                if (returns[to[edge]]) returns[node] = 1, found++;
    }
    return found == nodes - FIRST_POSITION;
}

static void count_for_ever(Room *room, Games *games) {
    Follower *follower = &room->follower;
    for (size_t label = 0; label < room->builder.labels.rows.count; label++) {
        const int64_t *tallies = (int64_t *)set_row(&room->builder.labels, label) + TALLIES;
        for (int64_t column = 0; column < follower->columns.count; column++) {
            if (!follower->columns.adds[column]) follower->tallies[column] |= tallies[column];
            else if (tallies[column]) games->endless[column] |= tallies[column] > 0 ? GROWS : SHRINKS;
        }
    }
}

static int play(Room *room, Games *games, int64_t *result, Word *kept) {
    Follower *follower = &room->follower;
    const Model *model = follower->walker.model;
    uint64_t dice = dice_for(games->seed, games->game), picker = dice_for(~games->seed, games->game), look = FIRST_LOOK;
    Word position[model->words];
    Choice choice;
    memset(result, 0, (COUNTED + (size_t)follower->columns.count) * sizeof(int64_t));
    follower->tallies = result + COUNTED;
    result[OUTCOME] = CUT_OFF;
    int status = follow(follower, NULL, NULL, NULL, position);
    for (uint64_t steps = 0; !status; result[STEPS] = (int64_t)++steps) {
        menu_in(model, position, &room->menu);
        if (room->menu.offers.phase == OVER) {
            result[OUTCOME] = ENDED, result[WON_BY] = (int64_t)model->winners(position);
            break;
        }
        if (SELDOM(games->keep)) {
            uint64_t place = steps < games->keep ? steps : below(&picker, steps + 1);
            if (place < games->keep) copy_words(kept + place * model->words, position, model->words);
        }
        if (is_obstacle(model, &room->menu)) {
            result[STEPS]++; /* So that it counts the positions that were kept. */
            return OBSTACLE;
        }
        if (SELDOM(steps == look) && (look *= 2, is_stuck(room, position, steps / 4))) {
            result[OUTCOME] = STUCK;
            count_for_ever(room, games);
            break;
        }
        if (steps == games->max_steps) break;
        choose(&room->menu, &dice, &choice);
        status = follow(follower, position, &room->menu, &choice, position);
    }
    return status == WENT_BEYOND ? 0 : status;
}

static int play_all(Room *room, const Columns *columns, Games *games) {
    if (setjmp(room->follower.walker.purse.escape)) return NO_MEMORY;
    if (setjmp(room->builder.follower.walker.purse.escape)) return NO_MEMORY;
    follower_open(&room->follower, columns);
    builder_open(&room->builder, columns);
    menu_open(&room->follower.walker.purse, columns->model, &room->menu);
    for (; games->count && games->work > 0; games->game++, games->count--) {
        int status = play(room, games, games->results, games->kept);
        if (status) return status;
        games->work -= games->results[STEPS] + 1;
        games->results += COUNTED + columns->count;
        if (games->keep) games->kept += games->keep * columns->model->words;
    }
    return 0;
}

#endif
