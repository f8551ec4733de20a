/* What happens next: from the steps whose conditions hold to those that really apply, and the choices among them. */
#ifndef MENU_H
#define MENU_H

#include "store.h"

/* The steps that apply at one moment. There are both rules and moves only where a `must move` stands beside a rule.
 * If any step is `faulty`, nothing can be said to apply. */
typedef struct {
    Offers offers;
    Instance *rules, *moves; /* Moves include the outcomes of chance. */
    uint32_t rule_count, move_count;
    Steps selected, faulty;
    int simultaneous, even; /* If `even`, all moves are of one step, player and weight. */
    Array room;
} Menu;

#define EACH_BIT(bit, bits) \
    for (Steps rest_ = (bits), bit; rest_ && (bit = (Steps)__builtin_ctzll(rest_), 1); rest_ &= rest_ - 1)

static inline void menu_open(Purse *purse, const Model *model, Menu *menu) {
    menu->offers.instances = array_add(purse, &menu->room, 2 * (size_t)model->most_instances + 2, sizeof(Instance));
}

INLINE int is_position(const Menu *menu) { return !menu->faulty && (menu->move_count || !menu->rule_count); }

/* Drops what is overridden, then what is `otherwise`, then what a duty sets aside. */
INLINE Steps select_steps(const Model *model, const Phase *phase, Steps holding, Steps left) {
    const Step *steps = model->steps + phase->first;
    EACH_BIT(bit, holding & phase->overriding) left &= ~steps[bit].overrides;
    EACH_BIT(bit, left & phase->silencing) left &= ~steps[bit].silences;
    return left & phase->duties ? left & phase->duties : left;
}

/* An error matters if, had the `when` held, its step would apply or another would not. */
static __attribute__((noinline)) Steps faults_that_matter(const Model *model, const Menu *menu) {
    const Offers *offers = &menu->offers;
    Steps faulty = 0, beyond = 0;
    EACH_BIT(bit, offers->faulty) {
        Steps own = (Steps)1 << bit;
        Steps selected =
            select_steps(model, &model->phases[offers->phase], offers->holding | own, offers->offering | own);
        if (!(selected & own) && selected == menu->selected) continue;
        faulty |= own;
        if (IS_BEYOND(offers->faults[bit])) beyond |= own;
    }
    return beyond ? beyond : faulty;
}

/* Leaves the instances of the selected steps, and parts the rules from the moves. */
static __attribute__((noinline)) void sift(const Model *model, const Phase *phase, Menu *menu) {
    Instance *rules = menu->rules += model->most_instances + 1, *moves = menu->moves;
    for (Instance *instance = moves, *end = moves + menu->offers.count; instance < end; instance++) {
        Steps own = menu->selected & (Steps)1 << (instance->step - phase->first);
        if (own & phase->rules) *rules++ = *instance;
        else if (own && moves++ != instance) moves[-1] = *instance;
    }
    menu->rule_count = (uint32_t)(rules - menu->rules);
    menu->move_count = (uint32_t)(moves - menu->moves);
}

INLINE void fill_menu(const Model *model, const Word *moment, Menu *menu, int is_position) {
    Offers *offers = &menu->offers;
    model->offers(moment, offers, is_position);
    menu->rules = menu->moves = offers->instances;
    menu->rule_count = menu->move_count = 0;
    menu->selected = menu->faulty = 0;
    menu->simultaneous = menu->even = 0;
    if (offers->phase == OVER) return;

    const Phase *phase = &model->phases[offers->phase];
    Steps selected = menu->selected = select_steps(model, phase, offers->holding, offers->offering);
    if (SELDOM(offers->faulty) && (menu->faulty = faults_that_matter(model, menu))) {
        menu->selected = 0;
        return;
    }
    if (selected != offers->offering || (selected & phase->rules && selected & ~phase->rules)) sift(model, phase, menu);
    else if (selected & phase->rules) menu->rule_count = offers->count;
    else menu->move_count = offers->count;
    menu->even = !(selected & (selected - 1)) & !(selected & ~phase->even);
    if (SELDOM(phase->then >= 0)) {
        if (!selected) {
            menu->selected = (Steps)1 << (phase->then - phase->first);
            menu->rules[menu->rule_count++] = (Instance){0, (uint16_t)phase->then, 0, 1};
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
