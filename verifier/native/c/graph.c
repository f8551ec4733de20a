/* Questions to a state graph that search has built: what leads where, what looks alike, and where a scope applies.
 * A set of positions is an array with a byte for each. */
#include "leaks.h"
#include "table.h"

/* The transitions turned round, in the same form. `first` has `count + 2` zeros. */
EXPORT void turn_round(const Positions *table, uint32_t *first, uint32_t *edges) {
    for (uint64_t edge = 0; edge < table->transitions; edge++) first[table->edges[edge] + 2]++;
    for (uint64_t number = 0; number < table->count; number++) first[number + 2] += first[number + 1];
    for (uint32_t number = 0; number < table->expanded; number++)
        for (uint32_t edge = table->first_edges[number]; edge < table->first_edges[number + 1]; edge++)
            edges[first[table->edges[edge] + 1]++] = number;
}

/* Adds to a set of `count` positions all that they lead to. Only the first `sources` positions have edges. */
EXPORT void spread(const uint32_t *first, const uint32_t *edges, uint64_t sources, uint64_t count, uint8_t *set,
                   uint32_t *queue) {
    uint64_t end = 0;
    for (uint32_t number = 0; number < count; number++)
        if (set[number]) queue[end++] = number;
    for (uint64_t at = 0; at < end; at++) {
        if (queue[at] >= sources) continue;
        for (uint32_t edge = first[queue[at]]; edge < first[queue[at] + 1]; edge++) {
            if (set[edges[edge]]) continue;
            set[edges[edge]] = 1;
            queue[end++] = edges[edge];
        }
    }
}

EXPORT void read_phases(const Model *model, const Positions *table, int16_t *phases) {
    for (uint64_t number = 0; number < table->count; number++)
        phases[number] = (int16_t)model->phase(position_at(table, number));
}

/* One pass over the table. Times are those of search.c. Each gives 0 if memory ran out. */
typedef struct {
    Recorder recorder;
    Menu menu;
    Views views;
    int32_t watch;
    Set sources; /* Rows: what is in sight and the moment; then its time, its end in `starts`, and whether that is not
                    all. */
    Array starts;
} Pass;

EXPORT void pass_close(Pass *pass) {
    Walker *walker = &pass->recorder.walker;
    views_close(walker, &pass->views);
    set_free(&walker->budget, &pass->sources);
    array_free(&walker->budget, &pass->starts);
    menu_close(&pass->menu);
    recorder_close(&pass->recorder);
    free(pass);
}

static int pass_fill(Pass *pass, const Model *model) {
    if (setjmp(pass->recorder.walker.budget.escape)) return 0;
    recorder_open(&pass->recorder, model);
    views_open(&pass->recorder.walker, &pass->views);
    menu_open(&pass->recorder.walker.workspace, model, &pass->menu);
    return 1;
}

EXPORT Pass *pass_open(const Model *model, uint64_t bytes) {
    Pass *pass = calloc(1, sizeof(Pass));
    if (pass) pass->recorder.walker.budget.left = bytes;
    if (!pass || pass_fill(pass, model)) return pass;
    pass_close(pass);
    return NULL;
}

EXPORT const Array *pass_notes(const Pass *pass) { return &pass->recorder.notes.rows; }
EXPORT const Array *pass_sources(const Pass *pass) { return &pass->sources.rows; }
EXPORT const Array *pass_starts(const Pass *pass) { return &pass->starts; }

/* Keeps of a set those where a case holds. `errors` gets the first with an error, and the first with a limit. */
EXPORT int keep_holding(Pass *pass, const Positions *table, uint64_t claim, uint64_t case_, const Word *seen, uint8_t *set,
                        uint32_t *errors) {
    Walker *walker = &pass->recorder.walker;
    if (setjmp(walker->budget.escape)) return 0;
    errors[0] = errors[1] = NO_POSITION;
    for (uint32_t number = 0; number < table->count; number++) {
        if (!set[number]) continue;
        int32_t holds = walker->model->holds(HEAP, position_at(table, number), (uint32_t)claim, (uint32_t)case_, seen);
        if (holds < 0 && errors[IS_BEYOND(-holds)] == NO_POSITION) errors[IS_BEYOND(-holds)] = number;
        set[number] = holds > 0;
    }
    return 1;
}

/* Leaves `ways` above 0 just where the players can keep the game going. It takes the transitions turned round. */
EXPORT int find_stalling(Pass *pass, const Positions *table, const uint32_t *first, const uint32_t *edges,
                         uint32_t *ways, uint32_t *lost) {
    if (setjmp(pass->recorder.walker.budget.escape)) return 0;
    uint64_t end = 0;
    for (uint32_t number = 0; number < table->count; number++) {
        ways[number] = number < table->expanded ? table->first_edges[number + 1] - table->first_edges[number] : 0;
        if (ways[number]) menu_in(pass->recorder.walker.model, position_at(table, number), &pass->menu);
        if (ways[number] && move_by(&pass->menu, 0, 0) < pass->menu.move_count) ways[number] = !table->stops[number];
        if (!ways[number]) lost[end++] = number;
    }
    for (uint64_t at = 0; at < end; at++)
        for (uint32_t edge = first[lost[at]]; edge < first[lost[at] + 1]; edge++)
            if (ways[edges[edge]] && !--ways[edges[edge]]) lost[end++] = edges[edge];
    return 1;
}

/* Notes each step that is a move somewhere in a set. */
EXPORT int find_moves(Pass *pass, const Positions *table, const uint8_t *set) {
    Walker *walker = &pass->recorder.walker;
    if (setjmp(walker->budget.escape)) return 0;
    for (uint64_t number = 0; number < table->count; number++) {
        if (!set[number]) continue;
        pass->recorder.now = 2 * number + 1;
        menu_in(walker->model, position_at(table, number), &pass->menu);
        if (pass->menu.selected) pass->menu.selected &= ~walker->model->phases[pass->menu.offers.phase].rules;
        meet_steps(walker, &pass->menu);
    }
    return 1;
}

EXPORT int find_leaks(Pass *pass, const Positions *table, uint64_t from, uint64_t to) {
    if (setjmp(pass->recorder.walker.budget.escape)) return 0;
    for (uint64_t number = from; number < to; number++) {
        pass->recorder.now = 2 * number + 1;
        menu_in(pass->recorder.walker.model, position_at(table, number), &pass->menu);
        look_for_leaks(&pass->recorder, &pass->views, position_at(table, number), &pass->menu);
    }
    return 1;
}

static void note_source(Monitor *monitor, int what, int32_t a, int32_t b, int64_t value) {
    Pass *pass = (Pass *)monitor;
    tell_nobody(monitor, what, a, b, value);
    if (what != SOURCE || a != pass->watch) return;
    size_t width = pass->sources.key_words, seen = width - pass->recorder.walker.model->words,
           known = pass->sources.rows.count;
    Word key[width];
    for (size_t at = 0; at < width; at++) key[at] = at < seen ? monitor->seen[at] : monitor->moment[at - seen];
    if (set_add(&pass->recorder.walker.budget, &pass->sources, key) == known)
        set_row(&pass->sources, known)[width] = pass->recorder.now;
}

static void collect_sources(Pass *pass, const Positions *table) {
    Walker *walker = &pass->recorder.walker;
    Choice choice;
    walk_start(walker);
    for (uint64_t number = 0; number < table->count; number++) {
        const Word *position = position_at(table, number);
        menu_in(walker->model, position, &pass->menu);
        pass->recorder.now = 2 * number + 1;
        look(walker, position, &pass->menu);
        pass->recorder.now++;
        for (int more = number < table->expanded && first_choice(&pass->menu, &choice); more;
             more = next_choice(&pass->menu, &choice)) {
            walker->after.count = 0;
            walk(walker, position, &pass->menu, &choice);
        }
    }
}

/* The moments in the scope of an `always possible`, and the positions to which each leads. */
EXPORT int find_sources(Pass *pass, const Positions *table, uint64_t watch, uint64_t seen) {
    Walker *walker = &pass->recorder.walker;
    if (setjmp(walker->budget.escape)) return 0;
    pass->watch = (int32_t)watch;
    pass->sources = (Set){.key_words = seen + table->words, .row_words = seen + table->words + 3};
    walker->monitor.tell = note_source;
    collect_sources(pass, table);
    walker->monitor.tell = tell_nobody;
    for (size_t at = 0; at < pass->sources.rows.count; at++) {
        Word *row = set_row(&pass->sources, at), *facts = row + pass->sources.key_words;
        walker->after.count = walker->stops = 0;
        copy_words(add_moment(walker, &walker->after), row + seen, table->words);
        settle(walker, walker->after.items);
        for (size_t each = 0; each < walker->after.count; each++) {
            uint32_t number = number_of(table, moment_in(walker, &walker->after, each));
            if (number == NO_POSITION) walker->stops = STOPS;
            else *ADD(&walker->budget, uint32_t, pass->starts) = number;
        }
        facts[1] = pass->starts.count;
        facts[2] = walker->stops != 0;
    }
    return 1;
}
