/* Choosing with likes and dislikes. All of them follow from one random number, the `tastes`.
 *
 * Some steps are liked and some avoided, by all or by one player. So are things with some trait, and high or low
 * numbers. Chance has tastes too, so it deals freak hands and throws streaks. */
#ifndef TASTES_H
#define TASTES_H

#include "random.h"

enum { MOST_TRAITS = 32, MOST_COMPARED = 24 };
enum { OF_STEP = 1, OF_KIND, OF_AMOUNT, OF_CARE };

INLINE uint64_t mixed(uint64_t a, uint64_t b) { return stirred((a ^ b * 0xd6e8feb86659fd93u) + 0x632be59bd9b4e019u); }

/* From -128 to 127, and 0 for all but one in `rarity` things. */
INLINE int64_t liking(uint64_t bits, uint64_t rarity) { return (bits >> 8) % rarity ? 0 : (int8_t)bits; }

static int64_t appeal(Walker *walker, const Word *position, const Instance *move, uint64_t tastes) {
    Trait traits[MOST_TRAITS];
    int64_t actor = move->player, sum = 0;
    uint32_t count = walker->model->traits(HEAP, position, move->step, move->code, &actor, traits);
    uint64_t label = walker->model->steps[move->step].label, rarity = 2 + tastes % 7;
    uint64_t owners[] = {tastes, mixed(tastes, label + 1), mixed(tastes, (label + 1) << 8 | (uint64_t)actor)};
    for (uint32_t at = 0; at < count; at++) {
        for (int owner = 0; owner < 3; owner++) {
            uint64_t own = mixed(owners[owner], (uint64_t)traits[at].number);
            if (own % 2) sum += liking(mixed(own + OF_KIND, (uint64_t)traits[at].value), rarity);
            sum += liking(mixed(own, OF_AMOUNT), rarity) * traits[at].height / 128;
        }
    }
    HEAP->work += 40 * count;
    return sum;
}

/* Of the steps that a player has moves of, the most liked, with some luck. */
static uint32_t step_by_taste(const Model *model, const Menu *menu, uint32_t player, uint64_t tastes, uint64_t *random) {
    uint32_t best = NO_STEP, last = NO_STEP;
    int64_t highest = INT64_MIN, luck = 16 << mixed(tastes, OF_STEP) % 5;
    for (uint32_t at = 0; (at = move_by(menu, player, at)) < menu->move_count; at++) {
        if (menu->moves[at].step == last) continue;
        uint64_t own = mixed(tastes + OF_STEP, model->steps[last = menu->moves[at].step].label);
        int64_t score = liking(own, 2) + liking(mixed(own, player), 3) + (int64_t)below(random, (uint64_t)luck);
        if (score > highest) highest = score, best = last;
    }
    return best;
}

/* One of a player's instances of a step: the most liked of some that are drawn at random. */
static uint32_t instance_by_taste(Walker *walker, const Word *position, const Menu *menu, uint32_t step, uint32_t player,
                                  uint64_t tastes, uint64_t *random) {
    uint32_t first = 0, count = 0;
    while (menu->moves[first].step != step || menu->moves[first].player != player) first++;
    while (first + count < menu->move_count && menu->moves[first + count].step == step &&
           menu->moves[first + count].player == player)
        count++;
    static const uint8_t compared[] = {1, 1, 2, 3, 6, 12, MOST_COMPARED, MOST_COMPARED};
    uint32_t tries = compared[mixed(tastes + OF_CARE, player ? 1 : 0) % 8], best = first + (uint32_t)below(random, count);
    if (tries == 1 || count == 1) return best;
    int64_t highest = INT64_MIN;
    for (uint32_t tried = 0, start = best - first; tried < tries && tried < count; tried++) {
        uint32_t at = first + (tries >= count ? (start + tried) % count : (uint32_t)below(random, count));
        int64_t score = appeal(walker, position, &menu->moves[at], tastes) + (int64_t)below(random, 8);
        if (score > highest) highest = score, best = at;
    }
    return best;
}

#endif
