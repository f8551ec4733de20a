/* Labels and random games, for Python. They are called for a little at a time, so that Ctrl-C gets through. */
#include "games.h"
#include "labels.h"

EXPORT Labeller *labeller_open(void) { return calloc(1, sizeof(Labeller)); }

/* Labels the start, if it has not yet, and the positions up to `end`. An obstacle is at position `done`. */
EXPORT int label_up_to(Labeller *labeller, const Columns *columns, const Positions *table, uint64_t end) {
    if (setjmp(BUDGET->escape)) return NO_MEMORY;
    int status = labeller->first.count ? 0 : label_start(labeller, columns);
    for (; !status && labeller->done < end; labeller->done += !status)
        status = label_position(labeller, position_at(table, labeller->done), table->edges + table->first_edges[labeller->done]);
    return status;
}

EXPORT void labeller_close(Labeller *labeller) {
    Array *arrays[] = {&labeller->first, &labeller->to, &labeller->label, &labeller->mover, &labeller->row};
    for (size_t at = 0; at < sizeof arrays / sizeof *arrays; at++) array_free(BUDGET, arrays[at]);
    set_free(BUDGET, &labeller->labels);
    menu_close(&labeller->menu);
    follower_close(&labeller->follower);
    free(labeller);
}

/* Gives 0, or why game number `game` could not be played out. */
EXPORT int play_games(const Columns *columns, Games *games) {
    Player *player = calloc(1, sizeof(Player));
    if (!player) return NO_MEMORY;
    int status = play_all(player, columns, games);
    Budget *budget = &player->follower.walker.budget;
    menu_close(&player->menu);
    menu_close(&player->ahead);
    set_free(budget, &player->region);
    array_free(budget, &player->edges);
    follower_close(&player->follower);
    free(player);
    return status;
}
