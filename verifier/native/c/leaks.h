/* Two positions that look alike to the player to move, yet offer that player different moves. */
#ifndef LEAKS_H
#define LEAKS_H

#include "notes.h"

/* A row of `seen` is a player and a view, then the time and the words of the first position that looked so. */
typedef struct {
    Set seen;
    Menu earlier;
    int only_compares; /* Then no view is added. */
} Views;

static inline void views_open(Walker *walker, Views *views) {
    size_t key_words = walker->model->view_words + 1;
    views->seen = (Set){.key_words = key_words, .row_words = key_words + 1 + walker->model->words};
    menu_open(&walker->workspace, walker->model, &views->earlier);
}

static inline void views_close(Walker *walker, Views *views) {
    set_free(&walker->budget, &views->seen);
    menu_close(&views->earlier);
}

static inline int has_move(const Menu *menu, const Instance *move, uint32_t likeliest) {
    for (uint32_t tried = 0; tried < menu->move_count; tried++) {
        const Instance *other = &menu->moves[(likeliest + tried) % menu->move_count];
        if (other->step == move->step && other->code == move->code && other->player == move->player) return 1;
    }
    return 0;
}

/* Tells of each step with a move that the player has in one menu and not in the other. */
static void tell_missing_moves(Walker *walker, const Menu *ours, const Menu *theirs, uint32_t player) {
    uint32_t told = UINT32_MAX;
    for (uint32_t at = 0; (at = move_by(ours, player, at)) < ours->move_count; at++)
        if (ours->moves[at].step != told && !has_move(theirs, &ours->moves[at], at))
            tell(walker, LEAK, (int32_t)(told = ours->moves[at].step), 0, 0);
}

static void look_for_leaks(Recorder *recorder, Views *views, const Word *position, const Menu *menu) {
    Walker *walker = &recorder->walker;
    const Model *model = walker->model;
    Word key[model->view_words + 1];
    for (uint32_t at = 0; at < menu->move_count; at++) {
        uint32_t player = menu->moves[at].player;
        if (!player || move_by(menu, player, 0) < at) continue;
        key[0] = player;
        Fault fault = model->view(HEAP, position, player, key + 1);
        if (fault) tell(walker, BAD_VIEW, (int32_t)fault, 0, 0);
        if (fault || !model->leaky[menu->offers.phase]) continue;

        if (views->only_compares && (!views->seen.rows.count || !*set_place(&views->seen, key))) continue;
        size_t known = views->seen.rows.count, number = set_add(&walker->budget, &views->seen, key);
        Word *first = set_row(&views->seen, number) + views->seen.key_words;
        if (number == known) {
            first[0] = recorder->now;
            copy_words(first + 1, position, model->words);
        } else {
            menu_in(model, first + 1, &views->earlier);
            recorder->other = first[0];
            tell_missing_moves(walker, menu, &views->earlier, player);
            tell_missing_moves(walker, &views->earlier, menu, player);
        }
    }
}

#endif
