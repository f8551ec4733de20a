/* Random games from start to end, with nothing looked at on the way. */
#include "dice.h"

static uint64_t play_games(Walker *walker, Menu *menu, uint64_t games, uint64_t *steps) {
    Word position[walker->model->words];
    uint64_t wins = 0;
    Choice choice;
    for (uint64_t game = 0; game < games; game++) {
        uint64_t dice = dice_for(0, game);
        walk_start(walker);
        while (arrive(walker, &dice, position)) {
            menu_in(walker->model, position, menu);
            if (!menu->move_count) break;
            choose(menu, &dice, &choice);
            walk(walker, position, menu, &choice);
            ++*steps;
        }
        wins += walker->model->winners(position) & 1;
    }
    return wins;
}

/* Gives the first player's wins, and counts the steps. */
EXPORT uint64_t play(const Model *model, uint64_t games, uint64_t *steps) {
    static Walker walker = {.purse.left = SIZE_MAX};
    static Menu menu;
    if (setjmp(walker.purse.escape)) abort();
    walker_open(&walker, model, tell_nobody);
    menu_open(&walker.purse, model, &menu);
    uint64_t wins = play_games(&walker, &menu, games, steps);
    array_free(&walker.purse, &menu.room);
    walker_close(&walker);
    return wins;
}
