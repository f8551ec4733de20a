/* Growing arrays and sets, paid for from a budget of bytes. When that or the machine's memory runs out, control jumps to the
 * budget's `escape`, and all that was allocated can still be freed. */
#ifndef MEMORY_H
#define MEMORY_H

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

typedef struct {
    size_t left;
    jmp_buf escape;
} Budget;

static __attribute__((noinline, unused)) void array_grow(Budget *budget, Array *array, size_t bytes) {
    bytes += bytes / 2 + 256;
    void *items = bytes - array->bytes > budget->left ? NULL : realloc(array->items, bytes);
    if (!items) longjmp(budget->escape, 1);
    budget->left -= bytes - array->bytes;
    array->items = items;
    array->bytes = bytes;
}

/* Adds `count` items of no particular content, and gives the first. Earlier pointers into the array go stale. */
INLINE void *array_add(Budget *budget, Array *array, size_t count, size_t size) {
    size_t used = array->count * size, needed = used + count * size;
    if (SELDOM(needed >= array->bytes)) array_grow(budget, array, needed);
    array->count += count;
    return (char *)array->items + used;
}

#define ITEMS(type, array) ((type *)(array).items)
#define ADD(budget, type, array) ((type *)array_add(budget, &(array), 1, sizeof(type)))

static inline void array_free(Budget *budget, Array *array) {
    free(array->items);
    budget->left += array->bytes;
    *array = (Array){0};
}

/* The heap of one thread's generated code, and the limit on its work. */
typedef struct {
    Heap heap;
    Budget *budget;
    uint64_t most_work;
    const uint64_t *halted; /* Another thread may set this to end the work early. */
    Array profile;          /* For each place in the rules, how many checkpoints it has met. */
} Workspace;

enum { OUT_OF_MEMORY = 1, OUT_OF_WORK };
/* Budgets count in units of so many lines. Each step of a play costs some lines outside the generated code. */
enum { WORK_UNIT = 128, STEP_WORK = 200, CHECKPOINT_WORK = 100003 };
#define NEVER UINT64_MAX

static void checkpoint(Heap *heap, uint32_t place) {
    Workspace *workspace = (Workspace *)heap;
    ITEMS(uint64_t, workspace->profile)[place]++;
    if (heap->work > workspace->most_work || (workspace->halted && __atomic_load_n(workspace->halted, __ATOMIC_RELAXED)))
        longjmp(workspace->budget->escape, OUT_OF_WORK);
    heap->next_checkpoint = heap->work + CHECKPOINT_WORK;
}

static void grow_in_workspace(Heap *heap, Array *array, size_t bytes) {
    array_grow(((Workspace *)heap)->budget, array, bytes);
}

/* Most moments have one word or two, and a call to the library would cost more than the work. */
INLINE void copy_words(Word *to, const Word *from, size_t count) {
    to[0] = from[0];
    if (count > 1) to[1] = from[1];
    for (size_t at = 2; at < count; at++) to[at] = from[at];
}

INLINE int same_words(const Word *a, const Word *b, size_t count) {
    Word difference = a[0] ^ b[0];
    if (count > 1) difference |= a[1] ^ b[1];
    for (size_t at = 2; at < count; at++) difference |= a[at] ^ b[at];
    return !difference;
}

INLINE uint64_t stirred(uint64_t bits) {
    unsigned __int128 product = (unsigned __int128)bits * 0x9e3779b97f4a7c15u;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Its high bits are the best. */
INLINE uint64_t hash_words(const Word *words, size_t count) {
    uint64_t hash = stirred(words[0]);
    if (count > 1) hash = stirred(hash ^ words[1]);
    for (size_t at = 2; at < count; at++) hash = stirred(hash ^ words[at]);
    return hash * 0xd6e8feb86659fd93u;
}

/* Keys of `key_words` words, numbered as they come. Each stands in a row of `row_words`, the rest of which is the
 * caller's and starts as zeros. Set those two, and all else to zero. */
typedef struct {
    size_t key_words, row_words;
    Array rows, places;
} Set;

INLINE Word *set_row(const Set *set, size_t number) { return ITEMS(Word, set->rows) + number * set->row_words; }

static inline uint32_t *set_place(const Set *set, const Word *key) {
    uint32_t *places = set->places.items;
    size_t mask = set->places.count - 1, at = hash_words(key, set->key_words) >> 32 & mask;
    while (places[at] && !same_words(set_row(set, places[at] - 1), key, set->key_words)) at = (at + 1) & mask;
    return &places[at];
}

/* Gives the key's number, which is the old `rows.count` if it is new. The key must not lie inside the set. */
static __attribute__((unused)) uint32_t set_add(Budget *budget, Set *set, const Word *key) {
    if (set->rows.count * 2 >= set->places.count) {
        size_t size = set->places.count ? set->places.count * 2 : 16;
        array_add(budget, &set->places, size - set->places.count, sizeof(uint32_t));
        memset(set->places.items, 0, size * sizeof(uint32_t));
        for (size_t at = 0; at < set->rows.count; at++) *set_place(set, set_row(set, at)) = (uint32_t)at + 1;
    }
    uint32_t *place = set_place(set, key);
    if (!*place) {
        Word *row = array_add(budget, &set->rows, 1, set->row_words * sizeof(Word));
        for (size_t at = 0; at < set->row_words; at++) row[at] = at < set->key_words ? key[at] : 0;
        *place = (uint32_t)set->rows.count;
    }
    return *place - 1;
}

static inline void set_clear(Set *set) { set->rows.count = set->places.count = 0; }

static inline void set_free(Budget *budget, Set *set) {
    array_free(budget, &set->rows);
    array_free(budget, &set->places);
}

#endif
