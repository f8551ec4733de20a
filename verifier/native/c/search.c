/* Breadth-first search on any number of threads, with the result of one.
 *
 * Threads take batches of positions and work out their successors, which is most of the work. The batches are then
 * entered in the table strictly in order, by whichever thread is free. So positions get the same numbers, and a limit
 * strikes at the same place, however the threads are scheduled; and the table itself needs no lock. */
#include "notes.h"
#include "table.h"

enum { GOING, EXHAUSTED, AT_POSITIONS, AT_WORK, AT_MEMORY, HALTED };
enum { RING = 256, BATCH_WORK = 16384, BATCH_POSITIONS = 4096, PAGES_AHEAD = 4 << 20 };

typedef struct {
    uint64_t work;
    uint32_t successors, stops;
} Expansion;

typedef struct {
    uint64_t done;
    uint64_t first, count; /* The positions that it expands. */
    int ready, cut;        /* `cut` is why there are fewer expansions than positions. */
    Array expansions, successors, hashes;
} Batch;

typedef struct {
    Positions table;
    const Model *model;
    uint64_t keeps_graph, takes_notes, is_metered, max_positions, max_work, max_bytes, threads;
    uint64_t room, edge_room;
    uint64_t status, started, stops, work, looked_at;
    Array depths; /* How many positions lie within 0, 1, ... steps. */

    Budget budget;
    Lock guard;
    /* Behind the guard. Batch n lies at `ring[n % ring_size]`. */
    uint64_t offered, handed_out, taken, entered, entering, batch_size, ring_size;
    uint64_t bytes_taken; /* Of `table.positions`. */
    uint64_t reported[3];
    Batch ring[RING];
} Search;

typedef struct {
    Recorder recorder;
    Menu menu;
} Worker;

/* ---- The table */

static uint64_t bytes_for(const Search *search, uint64_t positions, uint64_t transitions) {
    return positions * search->table.words * sizeof(Word) + (search->keeps_graph ? positions * 9 + transitions * 4 : 0);
}

/* Makes sure that the successors of one more position fit, were they all new. Gives 0 if they do not. */
static int make_room(Search *search, uint64_t successors) {
    Positions *table = &search->table;
    uint64_t positions = table->count + successors, transitions = table->transitions + successors, bits = table->bits;
    while (positions > (uint64_t)5 << (bits - 3)) bits += bits < 24 ? 2 : 1;
    if (bits > 32 || positions > search->room || (search->keeps_graph && transitions > search->edge_room)) return 0;
    if (bytes_for(search, positions, transitions) + (sizeof(uint32_t) << bits) > search->max_bytes) return 0;
    return bits == table->bits || make_index(table, bits);
}

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* How many more successors are sure to meet no limit, once room has been made. */
static uint64_t room_left(const Search *search) {
    const Positions *table = &search->table;
    uint64_t used = bytes_for(search, table->count, table->transitions) + (sizeof(uint32_t) << table->bits);
    uint64_t positions = least(least(search->room, search->max_positions), (uint64_t)5 << (table->bits - 3));
    uint64_t room =
        least(positions - least(table->count, positions), (search->max_bytes - used) / bytes_for(search, 1, 1));
    return search->keeps_graph ? least(room, search->edge_room - table->transitions) : room;
}

/* Fetches the place of a successor well before its turn, and a little later the position that it is likely to be. */
INLINE void look_ahead(const Positions *table, const uint64_t *hash, size_t words) {
    __builtin_prefetch(&table->index[hash[LOOK_AHEAD] >> (64 - table->bits)]);
    uint64_t number =
        table->index[hash[LOOK_AHEAD / 2] >> (64 - table->bits)] ^ tag_of(hash[LOOK_AHEAD / 2], table->bits);
    __builtin_prefetch(table->positions + (number - 1 < table->count ? number - 1 : 0) * words);
}

INLINE uint64_t add_words(Positions *shared, const Word *successors, const uint64_t *hashes, uint64_t count, uint64_t most,
                          size_t words) {
    Positions table = *shared; /* So that it stays in registers, and off the cache lines that other threads read. */
    uint64_t at = 0;
    for (; at < count; at++) {
        look_ahead(&table, hashes + at, words);
        uint32_t *place = place_of(&table, successors + at * words, hashes[at], words);
        if (!*place) {
            if (SELDOM(table.count >= most)) break;
            copy_words(table.positions + table.count * words, successors + at * words, words);
            *place = tag_of(hashes[at], table.bits) | (uint32_t)++table.count;
        }
        if (table.edges) table.edges[table.transitions + at] = number_in(&table, *place);
    }
    shared->count = table.count;
    return at;
}

/* Looks up some successors of a batch and adds the new ones. Gives how many it did before the limit on positions. */
static __attribute__((noinline)) uint64_t add(Search *search, const Batch *batch, uint64_t from, uint64_t count) {
    size_t words = search->table.words;
    const Word *successors = ITEMS(Word, batch->successors) + from * words;
    const uint64_t *hashes = ITEMS(uint64_t, batch->hashes) + from;
    if (words == 1) return add_words(&search->table, successors, hashes, count, search->max_positions, 1);
    if (words == 2) return add_words(&search->table, successors, hashes, count, search->max_positions, 2);
    return add_words(&search->table, successors, hashes, count, search->max_positions, words);
}

/* Gives the positions from `fresh` on their parents, and the expanded ones their edges. */
static void link_up(Search *search, const Expansion *expansions, size_t count, uint64_t fresh, uint64_t added) {
    Positions *table = &search->table;
    uint64_t edge = table->transitions, end = edge, last = edge + added;
    for (uint64_t parent = table->expanded; parent < table->expanded + count; parent++, expansions++) {
        for (end += expansions->successors; edge < end && edge < last; edge++)
            if (table->edges[edge] == fresh) table->parents[fresh++] = search->started ? (uint32_t)parent : NO_POSITION;
        table->stops[parent] = (uint8_t)expansions->stops;
        table->first_edges[parent + 1] = (uint32_t)end;
    }
}

/* Enters expansions in runs, each as long as it is sure to meet no limit and to stay at one depth. */
static int enter_all(Search *search, const Batch *batch) {
    Positions *table = &search->table;
    const Expansion *first = batch->expansions.items, *end = first + batch->expansions.count;
    for (uint64_t done = 0; first < end;) {
        if (search->work + first->work > search->max_work) return AT_WORK;
        if (!make_room(search, first->successors)) return AT_MEMORY;
        uint64_t room = room_left(search), fresh = table->count, successors = 0, work = search->work, stops = 0;
        uint64_t alike =
            search->started ? ITEMS(uint64_t, search->depths)[search->depths.count - 1] - table->expanded : 1;
        size_t count = 0;
        do {
            successors += first[count].successors;
            work += first[count].work;
            stops |= first[count++].stops;
        } while (first + count < end && count < alike && successors + first[count].successors <= room &&
                 work + first[count].work <= search->max_work);

        uint64_t added = add(search, batch, done, successors);
        if (search->keeps_graph) link_up(search, first, count, fresh, added);
        if (added < successors) return AT_POSITIONS;
        if (count == alike) *ADD(&search->budget, uint64_t, search->depths) = table->count;
        search->work = work;
        search->stops |= stops;
        table->transitions += search->started * successors;
        table->expanded += search->started * count;
        search->started = 1;
        first += count;
        done += successors;
    }
    return batch->cut;
}

/* Only one thread at a time comes here. */
static int enter(Search *search, const Batch *batch) {
    if (setjmp(search->budget.escape)) return AT_MEMORY;
    return enter_all(search, batch);
}

/* ---- Successors */

/* A note's time is 0 for the start, and for position n it is 2n + 1 in it and 2n + 2 on the ways out of it. */
static __attribute__((noinline)) void look_at(Worker *worker, const Word *position, uint64_t number, uint64_t closely) {
    menu_in(worker->recorder.walker.model, position, &worker->menu);
    worker->recorder.now = 2 * number + 1;
    if (closely) look(&worker->recorder.walker, position, &worker->menu);
    worker->recorder.now++;
}

/* Gives GOING, or why a position with very much to follow is given up. */
static int has_to_stop(const Search *search, uint64_t work) {
    return __atomic_load_n(&search->status, __ATOMIC_RELAXED) ? HALTED : work > search->max_work ? AT_WORK : GOING;
}

/* It keeps off `search` and `batch` while it runs, as their cache lines are being written by other threads. */
static void expand_all(const Search *search, Worker *worker, Batch *batch) {
    Walker *walker = &worker->recorder.walker;
    const Menu *menu = &worker->menu;
    const uint64_t first = batch->first, count = batch->count, words = search->table.words,
                   closely = search->takes_notes, metered = search->is_metered;
    const Word *positions = search->table.positions;
    Expansion *expansions = array_add(&walker->budget, &batch->expansions, count, sizeof(Expansion));
    Choice choice;
    for (uint64_t at = 0; at < count; at++) {
        size_t before = walker->after.count;
        walker->work = walker->stops = 0;
        batch->done = at;
        HEAP->work = 0, HEAP->next_checkpoint = CHECKPOINT_WORK;
        if (SELDOM(first == NO_POSITION)) {
            walk_start(walker);
        } else {
            const Word *position = positions + (first + at) * words;
            look_at(worker, position, first + at, closely);
            if (!menu->move_count && menu->offers.phase != OVER) walker->stops = STOPS;
            for (int more = first_choice(menu, &choice); more; more = next_choice(menu, &choice)) {
                walk(walker, position, menu, &choice);
                if (SELDOM(walker->work > BATCH_WORK) && (batch->cut = has_to_stop(search, walker->work))) {
                    batch->expansions.count = at;
                    return;
                }
            }
        }
        uint64_t lines = metered ? HEAP->work + walker->work * (STEP_WORK + 16 * words) : 0;
        expansions[at] = (Expansion){metered ? lines / WORK_UNIT + 1 : walker->work, (uint32_t)(walker->after.count - before), walker->stops};
    }
}

static void hash_all(Walker *walker, Batch *batch) {
    size_t count = walker->after.count, words = walker->model->words;
    uint64_t *hashes = array_add(&walker->budget, &batch->hashes, count + LOOK_AHEAD, sizeof(uint64_t));
    const Word *successors = walker->after.items;
    if (words == 1)
        for (size_t at = 0; at < count; at++) hashes[at] = hash_words(successors + at, 1);
    else if (words == 2)
        for (size_t at = 0; at < count; at++) hashes[at] = hash_words(successors + 2 * at, 2);
    else
        for (size_t at = 0; at < count; at++) hashes[at] = hash_words(successors + words * at, words);
    memset(hashes + count, 0, LOOK_AHEAD * sizeof(uint64_t));
}

static void expand(const Search *search, Worker *worker, Batch *batch) {
    Walker *walker = &worker->recorder.walker;
    batch->expansions.count = batch->successors.count = batch->hashes.count = 0;
    batch->cut = GOING;
    walker->after = batch->successors;
    walker->workspace.most_work = search->is_metered ? search->max_work * WORK_UNIT : NEVER;
    walker->workspace.halted = &search->status;
    switch (setjmp(walker->budget.escape)) {
    case 0:
        expand_all(search, worker, batch);
        hash_all(walker, batch);
        break;
    case OUT_OF_WORK:
        batch->cut = has_to_stop(search, NEVER);
        batch->expansions.count = batch->done;
        hash_all(walker, batch);
        break;
    default: batch->cut = AT_MEMORY, batch->expansions.count = 0;
    }
    batch->successors = walker->after;
    walker->after = (Array){0};
}

/* ---- Sharing out the work */

static void halt(Search *search, uint64_t status) {
    if (!search->status) __atomic_store_n(&search->status, status, __ATOMIC_RELAXED);
    wake(&search->guard);
}

static void enter_next(Search *search, Batch *batch) {
    uint64_t work = search->work;
    search->entering = 1;
    unlock(&search->guard);
    int status = enter(search, batch);
    lock(&search->guard);
    search->entering = batch->ready = 0;
    search->entered++;
    search->offered = search->reported[0] = search->table.count;
    search->reported[1] = search->depths.count;
    search->reported[2] =
        bytes_for(search, search->table.count, search->table.transitions) + (sizeof(uint32_t) << search->table.bits);
    uint64_t fitting = batch->count * BATCH_WORK / (search->work - work + 1) + 1;
    search->batch_size = least(fitting, least(2 * search->batch_size, BATCH_POSITIONS));
    halt(search, (uint64_t)(status ? status : search->table.expanded == search->table.count ? EXHAUSTED : GOING));
}

static void expand_next(Search *search, Worker *worker) {
    Batch *batch = &search->ring[search->taken++ % search->ring_size];
    uint64_t waiting = search->offered - search->handed_out;
    batch->first = search->offered ? search->handed_out : NO_POSITION;
    batch->count = search->offered ? least(waiting, search->batch_size) : 1;
    search->handed_out += search->offered ? batch->count : 0;
    unlock(&search->guard);
    expand(search, worker, batch);
    lock(&search->guard);
    batch->ready = 1;
}

/* Clearing new pages can take as long as entering positions, which only one thread can do. So another does it ahead. */
static int needs_pages(const Search *search) {
    uint64_t size = search->table.words * sizeof(Word), used = search->offered * size;
    return search->entering && used > PAGES_AHEAD && search->bytes_taken < used + PAGES_AHEAD &&
           used + 2 * PAGES_AHEAD + search->reported[2] < search->max_bytes &&
           search->bytes_taken + PAGES_AHEAD <= search->room * size;
}

static void take_next_pages(Search *search) {
    char *start = (char *)search->table.positions + search->bytes_taken;
    search->bytes_taken += PAGES_AHEAD;
    unlock(&search->guard);
    take_pages(start, PAGES_AHEAD);
    lock(&search->guard);
}

/* Each thread calls this with a worker of its own. It returns when the search is over or has met a limit. */
EXPORT void search_work(Search *search, Worker *worker) {
    lock(&search->guard);
    while (!search->status) {
        Batch *next = &search->ring[search->entered % search->ring_size];
        int has_work = search->handed_out < search->offered || (!search->offered && !search->taken);
        if (next->ready && !search->entering) enter_next(search, next);
        else if (needs_pages(search)) take_next_pages(search);
        else if (has_work && search->taken < search->entered + search->ring_size) expand_next(search, worker);
        else await(&search->guard);
    }
    unlock(&search->guard);
}

/* Looks at positions that were found but not expanded. Gives 0 if memory or the budget ran out. */
EXPORT int search_look(Search *search, Worker *worker, uint64_t from, uint64_t to) {
    if (setjmp(worker->recorder.walker.budget.escape)) return 0;
    Heap *heap = &worker->recorder.walker.workspace.heap;
    uint64_t most = worker->recorder.walker.workspace.most_work = search->is_metered ? search->max_work * WORK_UNIT : NEVER;
    for (uint64_t number = from; number < to && heap->work < most; search->looked_at = ++number)
        look_at(worker, position_at(&search->table, number), number, 1), heap->work += STEP_WORK;
    return heap->work < most;
}

EXPORT void search_halt(Search *search) {
    lock(&search->guard);
    halt(search, HALTED);
    unlock(&search->guard);
}

/* Positions, depth and bytes so far. */
EXPORT void search_progress(Search *search, uint64_t *figures) {
    lock(&search->guard);
    memcpy(figures, search->reported, sizeof search->reported);
    unlock(&search->guard);
}

/* ---- Setting up, and reading off */

/* Call this before the threads start, each time. A search goes on where it stopped. */
EXPORT void search_prepare(Search *search) {
    search->status = search->started && search->table.expanded == search->table.count ? EXHAUSTED : GOING;
    search->offered = search->started ? search->table.count : 0;
    search->handed_out = search->table.expanded;
    search->taken = search->entered = 0;
    search->batch_size = 1;
    search->ring_size = least(search->threads * 4, RING);
    for (size_t at = 0; at < RING; at++) search->ring[at].ready = 0;
}

static void release_table(Search *search) {
    Positions *table = &search->table;
    release(table->positions, search->room * table->words * sizeof(Word));
    release(table->parents, search->room * sizeof(uint32_t));
    release(table->stops, search->room);
    release(table->first_edges, (search->room + 1) * sizeof(uint32_t));
    release(table->edges, search->edge_room * sizeof(uint32_t));
}

EXPORT void search_close(Search *search) {
    release_table(search);
    release(search->table.index, sizeof(uint32_t) << search->table.bits);
    for (Batch *batch = search->ring; batch < search->ring + RING; batch++) {
        free(batch->expansions.items);
        free(batch->successors.items);
        free(batch->hashes.items);
    }
    free(search->depths.items);
    free(search);
}

/* Addresses for all that `bytes` could hold are set aside at once, so that nothing moves while threads read it. If
 * the system will not give that many, half will do. */
EXPORT Search *search_open(const Model *model, uint64_t keeps_graph, uint64_t bytes) {
    Search *search = calloc(1, sizeof(Search));
    if (!search) return NULL;
    Positions *table = &search->table;
    search->model = model;
    search->keeps_graph = keeps_graph;
    search->max_bytes = bytes;
    search->budget.left = SIZE_MAX;
    table->words = model->words;
    lock_open(&search->guard);
    for (int fits = make_index(table, 12); fits && bytes; bytes /= 2) {
        search->room = bytes / bytes_for(search, 1, 0) + 1;
        search->edge_room = bytes / sizeof(uint32_t) < UINT32_MAX ? bytes / sizeof(uint32_t) + 1 : UINT32_MAX;
        table->positions = reserve(search->room * table->words * sizeof(Word));
        if (keeps_graph) {
            table->parents = reserve(search->room * sizeof(uint32_t));
            table->stops = reserve(search->room);
            table->first_edges = reserve((search->room + 1) * sizeof(uint32_t));
            table->edges = reserve(search->edge_room * sizeof(uint32_t));
        }
        void *spare = reserve(bytes / 2 + 1); /* For the index, and for whatever else the process needs. */
        release(spare, bytes / 2 + 1);
        if (spare && table->positions &&
            (!keeps_graph || (table->parents && table->stops && table->first_edges && table->edges)))
            return search;
        release_table(search);
        *table = (Positions){.words = table->words, .bits = table->bits, .index = table->index};
    }
    search_close(search);
    return NULL;
}

EXPORT void worker_close(Worker *worker) {
    menu_close(&worker->menu);
    recorder_close(&worker->recorder);
    free(worker);
}

static int worker_fill(Worker *worker, const Search *search) {
    const Model *model = search->model;
    if (setjmp(worker->recorder.walker.budget.escape)) return 0;
    recorder_open(&worker->recorder, model);
    if (!search->takes_notes) worker->recorder.walker.monitor.tell = tell_nobody;
    menu_open(&worker->recorder.walker.workspace, model, &worker->menu);
    return 1;
}

EXPORT Worker *worker_open(const Search *search, uint64_t bytes) {
    Worker *worker = calloc(1, sizeof(Worker));
    if (worker) worker->recorder.walker.budget.left = bytes;
    if (!worker || worker_fill(worker, search)) return worker;
    worker_close(worker);
    return NULL;
}

EXPORT const Array *worker_notes(const Worker *worker) { return &worker->recorder.notes.rows; }

/* `counts` has a place for finished games, and then one for each phase. */
EXPORT void count_phases(const Search *search, uint64_t *counts) {
    for (uint64_t number = 0; number < search->table.count; number++)
        counts[search->model->phase(position_at(&search->table, number)) + 1]++;
}
