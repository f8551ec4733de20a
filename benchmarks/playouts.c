/* Random games of two players from start to end, with nothing looked at on the way. */
#include "dice.h"

static int64_t play_games(Walker *walker, Menu *menu, int64_t games) {
    Word position[walker->model->words];
    int64_t lead = 0;
    Choice choice;
    for (int64_t game = 0; game < games; game++) {
        uint64_t dice = dice_for(0, (uint64_t)game);
        walk_start(walker);
        while (arrive(walker, &dice, position)) {
            menu_in(walker->model, position, menu);
            if (!menu->move_count) break;
            choose(menu, &dice, &choice);
            walk(walker, position, menu, &choice);
        }
        uint64_t winners = walker->model->winners(position);
        lead += (winners == 1) - (winners == 2);
    }
    return lead;
}

/* Gives the first player's wins less the second's. */
EXPORT int64_t play(const Model *model, int64_t games) {
    Walker walker = {.purse.left = SIZE_MAX};
    Menu menu = {0};
    if (setjmp(walker.purse.escape)) abort();
    walker_open(&walker, model, tell_nobody);
    menu_open(&walker.purse, model, &menu);
    int64_t lead = play_games(&walker, &menu, games);
    array_free(&walker.purse, &menu.room);
    walker_close(&walker);
    return lead;
}
