/* What generated games are written with. They define WORDS, the length of a moment.
 *
 * A value is an int64_t: a number of at most 2^62, NONE, or from TUPLE on the handle of a tuple on the heap. A set or
 * bag is a sorted tuple, so equal values have equal items. */
#ifndef VALUES_H
#define VALUES_H

#include "model.h"

#define NONE INT64_MIN
#define TUPLE (((int64_t)1 << 62) + 1)
#define HELPER static __attribute__((unused))

enum { AT_REST, IN_DOUBT, WENT_ON, SHORT_RUN = 50 }; /* What came of looking for a rule. */
enum { HOLDS = 1, OFFERS = 2, FAILS = -1 };          /* What came of a quick look at a step. */
enum { TOO_MANY = 254, IN_HEAD = 255 };              /* The stages of a step after its parameters. */
enum { LIST, BAG, SET };
enum { COMPARING_WORK = 32 }; /* For each pair of items of two tuples. Sorting subsets can outweigh all else. */

/* A short moment is copied word by word, so that the compiler can keep it in registers. */
INLINE void copy_moment(Word *to, const Word *from) {
#if WORDS > 4
    __builtin_memmove(to, from, WORDS * sizeof(Word));
#else
    to[0] = from[0];
    if (WORDS > 1) to[1] = from[1];
    if (WORDS > 2) to[2] = from[2];
    if (WORDS > 3) to[3] = from[3];
#endif
}

/* Both round toward minus infinity. */
INLINE int64_t quotient(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }
INLINE int64_t remainder_of(int64_t a, int64_t b) { return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0); }

INLINE int64_t count_bits(Word bits) { return __builtin_popcountll(bits); }
INLINE int64_t lowest_bit(Word bits) { return __builtin_ctzll(bits); }

INLINE Word bits_at(const Word *words, Word offset, int width) {
    Word shift = offset % 64, bits = words[offset / 64] >> shift;
    if (shift + (Word)width > 64) bits |= words[offset / 64 + 1] << (64 - shift);
    return width < 64 ? bits & (((Word)1 << width) - 1) : bits;
}

/* Of the faults in one step's head, the first true error counts, or else the first limit. "First" is as the interpreter
 * goes: through one parameter after the other, and then, unless there are too many, through the instances. */
RARELY_CALLED void note_fault(Offers *offers, int bit, Fault fault, int stage) {
    Fault *known = &offers->faults[bit];
    int known_stage = offers->fault_stages[bit];
    if (!(offers->faulty >> bit & 1) || (stage == TOO_MANY && known_stage == IN_HEAD) ||
        (IS_BEYOND(*known) == IS_BEYOND(fault) ? stage < known_stage : IS_BEYOND(*known)))
        *known = fault, offers->fault_stages[bit] = (uint8_t)stage;
    offers->faulty |= (Steps)1 << bit;
}

/* ---- Tuples. A pointer to their items is good only until the heap grows. */

INLINE int64_t *cells_of(const Heap *heap, int64_t tuple) { return (int64_t *)heap->cells.items + (tuple - TUPLE) + 1; }
INLINE int64_t length(const Heap *heap, int64_t tuple) { return cells_of(heap, tuple)[-1]; }
INLINE int64_t item_at(const Heap *heap, int64_t tuple, int64_t at) { return cells_of(heap, tuple)[at]; }

INLINE int64_t *more_cells(Heap *heap, Array *array, size_t count) {
    size_t bytes = (array->count + count) * sizeof(int64_t);
    if (SELDOM(bytes > array->bytes)) heap->grow(heap, array, bytes);
    return (int64_t *)array->items + (array->count += count) - count;
}

INLINE void push(Heap *heap, int64_t item) { *more_cells(heap, &heap->pending, 1) = item; }

/* Below 0, 0 or above 0, in the order of the language. */
HELPER int compare(Heap *heap, int64_t a, int64_t b) {
    if (a == b || a < TUPLE || b < TUPLE) return (a > b) - (a < b);
    int64_t ours = length(heap, a), theirs = length(heap, b);
    for (int64_t at = 0; at < ours && at < theirs; at++) {
        heap->work += COMPARING_WORK;
        int order = compare(heap, item_at(heap, a, at), item_at(heap, b, at));
        if (order) return order;
    }
    return (ours > theirs) - (ours < theirs);
}

/* Shell's sort: it needs no memory, and is quick on the short and nearly sorted runs that games have. */
HELPER void sort(Heap *heap, int64_t *items, size_t count) {
    for (size_t gap = count; gap > 1;) {
        gap = gap < 8 ? 1 : gap * 5 / 11;
        for (size_t next = gap; next < count; next++) {
            int64_t item = items[next];
            size_t at = next;
            for (; at >= gap && compare(heap, items[at - gap], item) > 0; at -= gap) items[at] = items[at - gap];
            items[at] = item;
        }
    }
}

/* Makes a tuple of the items that were pushed since there were `before`. */
HELPER int64_t finish(Heap *heap, size_t before, int kind) {
    size_t count = heap->pending.count - before, kept = 0;
    int64_t tuple = TUPLE + (int64_t)heap->cells.count, *cells = more_cells(heap, &heap->cells, count + 1) + 1;
    int64_t *items = (int64_t *)heap->pending.items + before;
    if (kind != LIST) sort(heap, items, count);
    for (size_t at = 0; at < count; at++)
        if (kind != SET || !kept || compare(heap, cells[kept - 1], items[at])) cells[kept++] = items[at];
    cells[-1] = (int64_t)kept;
    heap->pending.count = before;
    return tuple;
}

/* Takes the first copy of an item out of a tuple that nothing else refers to. Gives 0 if there is none. */
HELPER int take_out(Heap *heap, int64_t tuple, int64_t item) {
    int64_t *cells = cells_of(heap, tuple), at = 0;
    while (at < cells[-1] && compare(heap, cells[at], item)) at++;
    if (at == cells[-1]) return 0;
    for (cells[-1]--; at < cells[-1]; at++) cells[at] = cells[at + 1];
    return 1;
}

/* Of an item in a sorted tuple that has it. */
HELPER int64_t position_in(Heap *heap, int64_t tuple, int64_t item) {
    int64_t low = 0, high = length(heap, tuple) - 1;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (compare(heap, item_at(heap, tuple, middle), item) < 0) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* Each different item of a tuple, in order of appearance, followed by the number of its copies. */
HELPER int64_t tally(Heap *heap, int64_t tuple) {
    size_t before = heap->pending.count;
    int is_sorted = 1;
    for (int64_t at = 0; at < length(heap, tuple); at++) {
        int64_t item = item_at(heap, tuple, at), *seen = heap->pending.items;
        size_t end = heap->pending.count;
        is_sorted &= !at || compare(heap, item_at(heap, tuple, at - 1), item) <= 0;
        size_t match = is_sorted && at ? end - 2 : before;
        while (match < end && compare(heap, seen[match], item)) match += 2;
        if (match < end) seen[match + 1]++;
        else push(heap, item), push(heap, 1);
    }
    return finish(heap, before, LIST);
}

/* The bag of every way to pick `count` items of a sorted tuple. NONE past the limits that the interpreter has. */
HELPER int64_t subsets(Heap *heap, int64_t tuple, int64_t count, int64_t most) {
    int64_t size = length(heap, tuple), ways = 1;
    size_t before = heap->pending.count;
    if (count > size) return finish(heap, before, LIST);
    for (int64_t at = 0; at < count && at < size - count; at++)
        if ((ways = ways * (size - at) / (at + 1)) > most) return NONE;
    if (ways * count > 10 * most) return NONE;
    for (int64_t at = 0; at < count; at++) push(heap, at);
    int64_t picks = finish(heap, before, LIST);
    for (int64_t way = 0; way < ways; way++) {
        size_t start = heap->pending.count;
        for (int64_t at = 0; at < count; at++) push(heap, item_at(heap, tuple, item_at(heap, picks, at)));
        int64_t picked = finish(heap, start, LIST);
        push(heap, picked);
        int64_t *places = cells_of(heap, picks), last = count - 1;
        while (last >= 0 && places[last] == size - count + last) last--;
        for (int64_t at = last, next = last < 0 ? 0 : places[last]; at >= 0 && at < count; at++) places[at] = ++next;
    }
    return finish(heap, before, BAG);
}

#endif
