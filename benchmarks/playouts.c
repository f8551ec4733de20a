/* Random games of two players from start to end, with nothing looked at on the way. */
#include "random.h"

static int64_t play_games(Walker *walker, Menu *menu, int64_t games) {
    Word position[walker->model->words];
    int64_t lead = 0;
    Choice choice;
    for (int64_t game = 0; game < games; game++) {
        uint64_t random = random_for(0, (uint64_t)game);
        walk_start(walker);
        for (int has_menu = 0; arrive(walker, &random, position);) {
            if (!has_menu) menu_in(walker->model, position, menu);
            if (!menu->move_count) break;
            choose(menu, &random, &choice);
            has_menu = walk_on(walker, position, menu, &choice);
        }
        uint64_t winners = walker->model->winners(position);
        lead += (winners == 1) - (winners == 2);
    }
    return lead;
}

/* Gives the first player's wins less the second's. */
EXPORT int64_t play(const Model *model, int64_t games) {
    Walker walker = {.budget.left = SIZE_MAX};
    Menu menu = {0};
    if (setjmp(walker.budget.escape)) abort();
    walker_open(&walker, model, tell_nobody);
    menu_open(&walker.workspace, model, &menu);
    int64_t lead = play_games(&walker, &menu, games);
    menu_close(&menu);
    walker_close(&walker);
    return lead;
}
