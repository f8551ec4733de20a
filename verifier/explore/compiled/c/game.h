/* What generated games are written with. */
#ifndef GAME_H
#define GAME_H

#include "model.h"

enum { AT_REST, IN_DOUBT, WENT_ON, SHORT_RUN = 50 };

INLINE int64_t at_least(int64_t value, int64_t least) { return value < least ? least : value; }
INLINE int64_t at_most(int64_t value, int64_t most) { return value > most ? most : value; }

/* Both round toward minus infinity. */
INLINE int64_t quotient(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }
INLINE int64_t remainder_of(int64_t a, int64_t b) { return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0); }

/* Of the faults in one step's head, the first true error counts, or else the first limit. */
static __attribute__((noinline, cold, unused)) void note_fault(Offers *offers, int bit, Fault fault) {
    if (!(offers->faulty >> bit & 1) || (IS_BEYOND(offers->faults[bit]) && !IS_BEYOND(fault)))
        offers->faults[bit] = fault;
    offers->faulty |= (Steps)1 << bit;
}

#endif
