/* Two positions that look alike to the player to move, yet offer that player different moves. */
#ifndef LEAKS_H
#define LEAKS_H

#include "notes.h"

/* A row of `views` is a player and a view, then the time and the words of the first position that looked so. */
typedef struct {
    Set views;
    Menu earlier;
} Eyes;

static inline void eyes_open(Walker *walker, Eyes *eyes) {
    size_t key_words = walker->model->view_words + 1;
    eyes->views = (Set){.key_words = key_words, .row_words = key_words + 1 + walker->model->words};
    menu_open(&walker->purse, walker->model, &eyes->earlier);
}

static inline void eyes_close(Walker *walker, Eyes *eyes) {
    set_free(&walker->purse, &eyes->views);
    array_free(&walker->purse, &eyes->earlier.room);
}

static inline uint64_t rank_of(const Menu *menu, uint32_t at) {
    return at < menu->move_count ? (uint64_t)menu->moves[at].step << 32 | menu->moves[at].code : UINT64_MAX;
}

/* Moves come in the order of their steps and codes, so two menus can be gone through side by side. */
static void compare_moves(Walker *walker, const Menu *ours, const Menu *theirs, uint32_t player) {
    uint32_t one = move_by(ours, player, 0), other = move_by(theirs, player, 0);
    while (one < ours->move_count || other < theirs->move_count) {
        uint64_t a = rank_of(ours, one), b = rank_of(theirs, other);
        if (a != b) tell(walker, LEAK, (int32_t)((a < b ? a : b) >> 32), 0, 0);
        if (a <= b) one = move_by(ours, player, one + 1);
        if (b <= a) other = move_by(theirs, player, other + 1);
    }
}

static void look_for_leaks(Noter *noter, Eyes *eyes, const Word *position, const Menu *menu) {
    Walker *walker = &noter->walker;
    const Model *model = walker->model;
    Word key[model->view_words + 1];
    for (uint32_t at = 0; at < menu->move_count; at++) {
        uint32_t player = menu->moves[at].player;
        if (!player || move_by(menu, player, 0) < at) continue;
        key[0] = player;
        Fault fault = model->view(position, player, key + 1);
        if (fault) tell(walker, BLIND, (int32_t)fault, 0, 0);
        if (fault || !model->leaky[menu->offers.phase]) continue;

        size_t known = eyes->views.rows.count, number = set_add(&walker->purse, &eyes->views, key);
        Word *first = set_row(&eyes->views, number) + eyes->views.key_words;
        if (number == known) {
            first[0] = noter->now;
            copy_words(first + 1, position, model->words);
        } else {
            menu_in(model, first + 1, &eyes->earlier);
            noter->other = first[0];
            compare_moves(walker, menu, &eyes->earlier, player);
        }
    }
}

#endif
