/* What happens next: from the steps whose conditions hold to those that really apply, and the choices among them. */
#ifndef MENU_H
#define MENU_H

#include "memory.h"

/* The steps that apply at one moment. There are both rules and moves only where a `must move` stands beside a rule.
 * If any step is `faulty`, nothing can be said to apply. */
typedef struct {
    Offers offers;
    Instance *rules, *moves; /* Moves include the outcomes of chance. */
    uint32_t rule_count, move_count;
    Steps selected, faulty;
    int simultaneous, even; /* If `even`, all moves are of one step, player and weight. */
    Array room, rule_room;
    Workspace *workspace;
} Menu;

#define EACH_BIT(bit, bits) \
    for (Steps rest_ = (bits), bit; rest_ && (bit = (Steps)__builtin_ctzll(rest_), 1); rest_ &= rest_ - 1)

static Instance *widen_menu(Menu *menu, size_t count) {
    array_add(menu->workspace->budget, &menu->room, count, sizeof(Instance));
    menu->offers.room = menu->room.count - 1;
    return menu->offers.instances = menu->room.items;
}

static Instance *grow_menu(Heap *heap, Offers *offers) { return (void)heap, widen_menu((Menu *)offers, offers->room); }

/* The menu starts as zeros. */
static inline void menu_open(Workspace *workspace, const Model *model, Menu *menu) {
    menu->workspace = workspace;
    widen_menu(menu, model->menu_room + 1);
}

static inline void menu_close(Menu *menu) {
    if (!menu->workspace) return;
    array_free(menu->workspace->budget, &menu->room);
    array_free(menu->workspace->budget, &menu->rule_room);
}

INLINE int is_position(const Menu *menu) { return !menu->faulty && (menu->move_count || !menu->rule_count); }

/* An error matters if, had the `when` held, its step would apply or another would not. */
RARELY_CALLED Steps faults_that_matter(const Model *model, const Offers *offers) {
    Steps faulty = 0, beyond = 0;
    EACH_BIT(bit, offers->faulty) {
        Steps own = (Steps)1 << bit;
        Steps selected = model->select(offers->phase, offers->holding | own, offers->offering | own);
        if (!(selected & own) && selected == offers->selected) continue;
        faulty |= own;
        if (IS_BEYOND(offers->faults[bit])) beyond |= own;
    }
    return beyond ? beyond : faulty;
}

/* Leaves the instances of the selected steps, and parts the rules from the moves. */
static __attribute__((noinline)) void sift(const Phase *phase, Menu *menu) {
    Instance *moves = menu->moves;
    menu->rule_room.count = 0;
    for (Instance *instance = moves, *end = moves + menu->offers.count; instance < end; instance++) {
        Steps own = menu->selected & (Steps)1 << (instance->step - (uint32_t)phase->first);
        if (own & phase->rules) *ADD(menu->workspace->budget, Instance, menu->rule_room) = *instance;
        else if (own) *moves++ = *instance;
    }
    if ((menu->rule_count = (uint32_t)menu->rule_room.count)) menu->rules = menu->rule_room.items;
    menu->move_count = (uint32_t)(moves - menu->moves);
}

INLINE void fill_menu(const Model *model, const Word *moment, Menu *menu, int is_position) {
    Offers *offers = &menu->offers;
    model->offers(&menu->workspace->heap, moment, offers, is_position);
    menu->rules = menu->moves = offers->instances;
    menu->rule_count = menu->move_count = 0;
    menu->selected = menu->faulty = 0;
    menu->simultaneous = menu->even = 0;
    if (offers->phase == OVER) return;
    if (!is_position && SELDOM(offers->faulty) && (menu->faulty = faults_that_matter(model, offers))) return;

    const Phase *phase = &model->phases[offers->phase];
    Steps selected = menu->selected = offers->selected;
    if (selected != offers->offering || (selected & phase->rules && selected & ~phase->rules)) sift(phase, menu);
    else if (selected & phase->rules) menu->rule_count = (uint32_t)offers->count;
    else menu->move_count = (uint32_t)offers->count;
    menu->even = !(selected & (selected - 1)) & !(selected & ~phase->even);
    if (SELDOM(phase->then >= 0)) {
        if (!selected) {
            menu->selected = (Steps)1 << (phase->then - phase->first);
            menu->rules[menu->rule_count++] = (Instance){0, 1, (uint32_t)phase->then, 0};
        }
        menu->simultaneous = menu->move_count && model->steps[menu->moves[0].step].seat;
    }
}

static __attribute__((unused)) void menu_at(const Model *model, const Word *moment, Menu *menu) {
    fill_menu(model, moment, menu, 0);
}

/* The same for a position, and faster. */
INLINE void menu_in(const Model *model, const Word *position, Menu *menu) { fill_menu(model, position, menu, 1); }

/* What is done in one go: one move, or the picks of all who move at the same time, by seat. They count in `moves`. */
enum { MOST_PICKS = PHASE_STEPS };
typedef struct {
    uint32_t count, picks[MOST_PICKS];
} Choice;

/* The first move from `at` on that this player can make, or `move_count`. */
static inline uint32_t move_by(const Menu *menu, uint32_t player, uint32_t at) {
    while (at < menu->move_count && menu->moves[at].player != player) at++;
    return at;
}

/* for (int more = first_choice(menu, &choice); more; more = next_choice(menu, &choice)) */
INLINE int first_choice(const Menu *menu, Choice *choice) {
    choice->count = 1;
    choice->picks[0] = 0;
    if (SELDOM(menu->simultaneous)) {
        choice->count = 0;
        for (uint32_t player = 1, at; player <= MOST_PICKS; player++)
            if ((at = move_by(menu, player, 0)) < menu->move_count) choice->picks[choice->count++] = at;
    }
    return menu->move_count > 0;
}

INLINE int next_choice(const Menu *menu, Choice *choice) {
    if (!SELDOM(menu->simultaneous)) return ++choice->picks[0] < menu->move_count;
    for (uint32_t seat = choice->count; seat--;) {
        uint32_t *pick = &choice->picks[seat], player = menu->moves[*pick].player;
        if ((*pick = move_by(menu, player, *pick + 1)) < menu->move_count) return 1;
        *pick = move_by(menu, player, 0);
    }
    return 0;
}

#endif
