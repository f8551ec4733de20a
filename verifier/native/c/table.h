/* The positions that search has found, numbered as they were found, and the transitions between them. */
#ifndef TABLE_H
#define TABLE_H

#include "memory.h"
#include "system.h"

#define NO_POSITION UINT32_MAX
enum { LOOK_AHEAD = 64 };

/* `index` has 2^bits places, found by the top bits of a hash. A place is 0, or holds a position's number plus 1 in
 * its low `bits` bits and more of the hash above them, which spares nearly every needless look at a position. */
typedef struct {
    uint64_t words, bits;
    uint64_t count, expanded; /* The first `expanded` positions have all their successors. */
    uint64_t transitions;
    uint32_t *index;
    Word *positions;
    /* The rest is NULL if search only counts. */
    uint32_t *parents;     /* The position from which each was first reached. */
    uint8_t *stops;        /* Whether a play stops at or right after each. */
    uint32_t *first_edges; /* Position n leads to `edges[first_edges[n]]` and on, up to `first_edges[n + 1]`. */
    uint32_t *edges;
} Positions;

INLINE const Word *position_at(const Positions *table, size_t number) { return table->positions + number * table->words; }

INLINE uint32_t tag_of(uint64_t hash, uint64_t bits) { return (uint32_t)(hash >> 32 << bits); }

/* The place that holds the position, or the empty one where it belongs. */
INLINE uint32_t *place_of(const Positions *table, const Word *position, uint64_t hash, size_t words) {
    uint64_t mask = ((uint64_t)1 << table->bits) - 1;
    uint32_t tag = tag_of(hash, table->bits);
    for (uint64_t at = hash >> (64 - table->bits);; at = (at + 1) & mask) {
        uint32_t entry = table->index[at];
        if (!entry ||
            ((entry ^ tag) <= mask && same_words(table->positions + ((entry ^ tag) - 1) * words, position, words)))
            return &table->index[at];
    }
}

INLINE uint32_t number_in(const Positions *table, uint32_t entry) {
    return (uint32_t)(entry & (((uint64_t)1 << table->bits) - 1)) - 1;
}

/* NO_POSITION if it has not been found. */
static inline uint32_t number_of(const Positions *table, const Word *position) {
    return number_in(table, *place_of(table, position, hash_words(position, table->words), table->words));
}

/* The old index is released before the new one is written, so that the two never need memory together. */
static inline int make_index(Positions *table, uint64_t bits) {
    uint32_t *index = reserve(sizeof(uint32_t) << bits);
    if (!index) return 0;
    release(table->index, sizeof(uint32_t) << table->bits);
    table->index = index;
    table->bits = bits;
    uint64_t hashes[LOOK_AHEAD], mask = ((uint64_t)1 << bits) - 1;
    for (uint64_t number = 0; number < table->count + LOOK_AHEAD; number++) {
        uint64_t *hash = &hashes[number % LOOK_AHEAD];
        if (number >= LOOK_AHEAD) {
            uint64_t at = *hash >> (64 - bits);
            while (index[at]) at = (at + 1) & mask;
            index[at] = tag_of(*hash, bits) | (uint32_t)(number - LOOK_AHEAD + 1);
        }
        if (number < table->count) {
            *hash = hash_words(position_at(table, number), table->words);
            __builtin_prefetch(&index[*hash >> (64 - bits)], 1);
        }
    }
    return 1;
}

#endif
