/* Seeded random choices. Each game has a stream of its own, so no result depends on how games are shared out. */
#ifndef RANDOM_H
#define RANDOM_H

#include "walk.h"

/* Steele, Lea and Flood's SplitMix64. */
INLINE uint64_t random_bits(uint64_t *random) {
    uint64_t bits = *random += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

static inline uint64_t random_for(uint64_t seed, uint64_t game) {
    uint64_t random = random_bits(&seed) ^ game;
    return random_bits(&random);
}

/* One of 0 to `count - 1`, all exactly as likely, by Lemire's method. */
INLINE uint64_t below(uint64_t *random, uint64_t count) {
    for (;;) {
        unsigned __int128 product = (unsigned __int128)random_bits(random) * count;
        if (!SELDOM((uint64_t)product < count) || (uint64_t)product >= -count % count) return (uint64_t)(product >> 64);
    }
}

/* One of a player's moves. Chance, which is player 0, goes by its weights. A player picks a step and then its
 * arguments, so that none crowds out the rest. */
static inline uint32_t pick_among(const Menu *menu, uint32_t player, uint64_t *random) {
    uint32_t first = move_by(menu, player, 0), at, step = UINT32_MAX;
    uint64_t total = 0, ticket;
#define EACH_MOVE for (at = first; at < menu->move_count; at = move_by(menu, player, at + 1))
    if (!player) {
        EACH_MOVE total += (uint64_t)menu->moves[at].weight;
        ticket = below(random, total);
        EACH_MOVE if ((ticket -= (uint64_t)menu->moves[at].weight) >= total) break;
        return at;
    }
    Steps steps = 0;
    EACH_MOVE steps |= (Steps)1 << (menu->moves[at].step - menu->moves[0].step);
    for (ticket = below(random, (uint64_t)__builtin_popcountll(steps)); ticket; ticket--) steps &= steps - 1;
    step = menu->moves[0].step + (uint32_t)__builtin_ctzll(steps);
    EACH_MOVE total += menu->moves[at].step == step;
    ticket = below(random, total);
    EACH_MOVE if (menu->moves[at].step == step && !ticket--) break;
#undef EACH_MOVE
    return at;
}

/* A random choice from a menu that has moves. Of several players who could act, each is as likely. */
INLINE void choose(const Menu *menu, uint64_t *random, Choice *choice) {
    const Instance *moves = menu->moves;
    uint32_t count = menu->move_count;
    first_choice(menu, choice);
    if (count == 1) return;
    if (SELDOM(menu->simultaneous)) {
        for (uint32_t at = 0; at < choice->count; at++)
            choice->picks[at] = pick_among(menu, moves[choice->picks[at]].player, random);
        return;
    }
    uint64_t uneven = 0;
    for (uint32_t at = 1; !menu->even && at < count; at++)
        uneven |= (uint64_t)(moves[at].player ^ moves[0].player) | (uint64_t)(moves[at].weight ^ moves[0].weight);
    if (menu->even || (!uneven && (moves[0].step == moves[count - 1].step || !moves[0].player || count == 2))) {
        choice->picks[0] = (uint32_t)below(random, count);
        return;
    }
    uint32_t player = 0, players = 0;
    for (uint32_t at = 0; at < count; at++)
        if (move_by(menu, moves[at].player, 0) == at && (!players++ || !below(random, players)))
            player = moves[at].player;
    choice->picks[0] = pick_among(menu, player, random);
}

/* Takes one of the positions in `after` as the next, and empties it. Gives 0 if there is none. */
INLINE int arrive(Walker *walker, uint64_t *random, Word *position) {
    size_t count = walker->after.count;
    walker->after.count = 0;
    if (count)
        copy_words(position, moment_in(walker, &walker->after, count > 1 ? below(random, count) : 0),
                   walker->model->words);
    return count > 0;
}

#endif
