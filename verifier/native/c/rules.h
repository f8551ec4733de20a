/* Following rules in every order in which they could happen. It mirrors `RuleGraph` of the interpreter. */
#ifndef RULES_H
#define RULES_H

#include "walker.h"

#define NOWHERE UINT32_MAX
enum { MANY_RULES = 12 };
enum { END_UNKNOWN, END_ENDLESS, END_FAULT, END_POSITION };

/* All that can come of a moment: a sorted run in `results` of numbers from `ends`. */
typedef struct {
    uint32_t from, count;
} Results;

typedef struct {
    uint32_t links, link_count; /* The rules that can happen here. */
    uint32_t is_position, followed;
    uint32_t order, low, group, next, parent; /* For Tarjan's algorithm. */
    Results own, all;
} Node;

typedef struct {
    uint32_t step;
    Word code;
    uint32_t to; /* `to` is NOWHERE if the body cannot be done. */
    Results fault;
} Link;

#define NODE(number) (ITEMS(Node, walker->nodes) + (number))
#define LINK(node, at) (ITEMS(Link, walker->links) + (node)->links + (at))

/* Adds to a run that is the last in `results`. Finished games are told apart by their winners alone. */
static void add_end(Walker *walker, Results *results, Word kind, Word detail, const Word *position) {
    const Model *model = walker->model;
    Word key[model->words + 1];
    int over = position && model->phase(position) == OVER;
    key[0] = kind | detail << 2;
    for (size_t at = 0; at < model->words; at++)
        key[at + 1] = position ? position[at] & (over ? model->ending[at] : ~(Word)0) : 0;
    uint32_t end = set_add(&walker->budget, &walker->ends, key);
    if (!results->count++) results->from = (uint32_t)walker->results.count;
    *ADD(&walker->budget, uint32_t, walker->results) = end;
}

static void add_fault(Walker *walker, Results *results, int what, int32_t step, Fault fault, uint32_t followed) {
    stop_at(walker, what, step, fault, followed >= MANY_RULES);
    add_end(walker, results, IS_BEYOND(fault) ? END_UNKNOWN : END_FAULT, IS_BEYOND(fault) ? 0 : fault, NULL);
}

/* Looks at every moment that rules alone can reach, nearest first. */
static void explore_rules(Walker *walker, uint32_t followed) {
    const Model *model = walker->model;
    Menu *menu = &walker->between;
    Word here[model->words], there[model->words];
    int too_long = 0;
    for (size_t number = 0; number < walker->moments.rows.count; number++) {
        copy_words(here, set_row(&walker->moments, number), model->words);
        spend(HEAP, 4 * STEP_WORK + 16 * model->words, 0);
        menu_at(model, here, menu);
        Node node = {.links = (uint32_t)walker->links.count, .is_position = (uint32_t)is_position(menu)};
        node.followed = followed <= model->rules_in_a_row || !menu->rule_count;
        if (node.is_position) {
            copy_words(add_moment(walker, &walker->after), here, model->words);
            add_end(walker, &node.own, END_POSITION, 0, here);
        } else {
            meet_steps(walker, menu);
        }
        walker->work += menu->rule_count || menu->faulty;
        EACH_BIT(bit, menu->faulty) {
            add_fault(walker, &node.own, BAD_HEAD, model->phases[menu->offers.phase].first + (int32_t)bit,
                      menu->offers.faults[bit], followed);
        }
        if (!node.followed) add_end(walker, &node.own, END_UNKNOWN, 0, NULL);
        too_long |= !node.followed;
        watch_instances(walker, here, menu->rules, menu->rule_count);
        for (; node.followed && node.link_count < menu->rule_count; node.link_count++, followed++) {
            Link link = {menu->rules[node.link_count].step, menu->rules[node.link_count].code, NOWHERE, {0, 0}};
            Fault fault = (Fault)-model->advance(HEAP, here, there, link.step, link.code, NULL);
            if (fault) add_fault(walker, &link.fault, BAD_BODY, (int32_t)link.step, fault, followed);
            else link.to = set_add(&walker->budget, &walker->moments, there);
            *ADD(&walker->budget, Link, walker->links) = link;
        }
        *ADD(&walker->budget, Node, walker->nodes) = node;
    }
    if (too_long) stop_at(walker, TOO_LONG, 0, 1, 0);
}

static Results results_of(const Walker *walker, const Link *link) {
    return link->to == NOWHERE ? link->fault : NODE(link->to)->all;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Appends the ends that the group has not met yet. Each end's row remembers the last group that did. */
static void gather(Walker *walker, Results results, uint32_t group) {
    for (uint32_t at = 0; at < results.count; at++) {
        uint32_t end = ITEMS(uint32_t, walker->results)[results.from + at];
        Word *met_by = set_row(&walker->ends, end) + walker->ends.key_words;
        if (*met_by != group) *ADD(&walker->budget, uint32_t, walker->results) = end;
        *met_by = group;
    }
}

/* Works out the results of moments that all lead to each other, given those of all else that they lead to. */
static void close_group(Walker *walker, const uint32_t *members, size_t count, uint32_t group) {
    Word in_cycle[walker->model->step_count / 64 + 1];
    memset(in_cycle, 0, sizeof in_cycle);
    for (size_t at = 0; at < count; at++) NODE(members[at])->group = group;
    Results all = {(uint32_t)walker->results.count, 0}, widest = {0, 0};
    int cycle = 0;
    for (size_t at = 0; at < count; at++) {
        const Node *node = NODE(members[at]);
        gather(walker, node->own, group);
        for (const Link *link = LINK(node, 0); link < LINK(node, node->link_count); link++) {
            if (link->to != NOWHERE && NODE(link->to)->group == group) {
                in_cycle[link->step / 64] |= (Word)1 << link->step % 64;
                cycle = 1;
                continue;
            }
            Results later = results_of(walker, link);
            gather(walker, later, group);
            if (later.count > widest.count) widest = later;
        }
    }
    all.count = (uint32_t)walker->results.count - all.from;
    if (cycle) {
        Results endless = {0, 0};
        add_end(walker, &endless, END_ENDLESS, 0, NULL);
        walker->results.count--;
        gather(walker, endless, group);
        all.count = (uint32_t)walker->results.count - all.from;
        walker->stops |= STOPS;
        tell(walker, ENDLESS, 0, 0, (int64_t)hash_words(in_cycle, sizeof in_cycle / sizeof(Word)));
    }
    if (all.count == widest.count) {
        walker->results.count = all.from;
        all = widest;
    } else {
        qsort(ITEMS(uint32_t, walker->results) + all.from, all.count, sizeof(uint32_t), compare_numbers);
    }
    for (size_t at = 0; at < count; at++) NODE(members[at])->all = all;
}

/* Tarjan's algorithm, with parents in place of recursion. */
static void find_results(Walker *walker) {
    uint32_t visited = 0, groups = 0;
    NODE(0)->parent = NOWHERE;
    for (uint32_t number = 0; number != NOWHERE;) {
        Node *node = NODE(number);
        if (!node->order) {
            node->order = node->low = ++visited;
            *ADD(&walker->budget, uint32_t, walker->stack) = number;
        }
        if (node->next < node->link_count) {
            uint32_t to = LINK(node, node->next)->to;
            if (to != NOWHERE && !NODE(to)->order) {
                NODE(to)->parent = number;
                number = to;
                continue;
            }
            if (to != NOWHERE && !NODE(to)->group && NODE(to)->low < node->low) node->low = NODE(to)->low;
            node->next++;
            continue;
        }
        if (node->low == node->order) {
            size_t top = walker->stack.count, bottom = top - 1;
            while (ITEMS(uint32_t, walker->stack)[bottom] != number) bottom--;
            close_group(walker, ITEMS(uint32_t, walker->stack) + bottom, top - bottom, ++groups);
            walker->stack.count = bottom;
        }
        number = node->parent;
    }
}

/* This one, then the other if it still applies. */
static Results in_turn(const Walker *walker, const Link *first, const Link *second) {
    const Step *steps = walker->model->steps;
    for (uint32_t at = 0; first->to != NOWHERE && at < NODE(first->to)->link_count; at++) {
        const Link *link = LINK(NODE(first->to), at);
        if (steps[link->step].label == steps[second->step].label && link->code == second->code)
            return results_of(walker, link);
    }
    return results_of(walker, first);
}

static int differ(const Walker *walker, Results a, Results b) {
    const uint32_t *ours = ITEMS(uint32_t, walker->results) + a.from,
                   *theirs = ITEMS(uint32_t, walker->results) + b.from;
    if (ours[0] == END_UNKNOWN || theirs[0] == END_UNKNOWN) return 0;
    return a.count != b.count || (ours != theirs && memcmp(ours, theirs, a.count * sizeof(uint32_t)));
}

static void find_forks(Walker *walker, const Node *node) {
    Steps told[PHASE_STEPS] = {0};
    const Link *links = LINK(node, 0), *end = links + node->link_count;
    for (const Link *a = links; a < end; a++) {
        spend(&walker->workspace.heap, 16 * (uint64_t)node->link_count * node->link_count, 0);
        for (const Link *b = a + 1; b < end; b++) {
            Steps *ours = &told[a->step - links->step], theirs = (Steps)1 << (b->step - links->step);
            if (*ours & theirs || !differ(walker, in_turn(walker, a, b), in_turn(walker, b, a))) continue;
            *ours |= theirs;
            tell(walker, FORK, (int32_t)a->step, (int32_t)b->step, 0);
        }
    }
}

/* Replaces the last moment in `after`, to which `followed` rules have led, by the positions that it leads to. */
static __attribute__((noinline)) void settle_in_every_order(Walker *walker, uint32_t followed) {
    Results unknown = {0, 0};
    set_clear(&walker->moments);
    set_clear(&walker->ends);
    walker->nodes.count = walker->links.count = walker->results.count = walker->stack.count = 0;
    array_add(&walker->budget, &walker->links, 0, sizeof(Link));
    add_end(walker, &unknown, END_UNKNOWN, 0, NULL); /* So it has the lowest number, and comes first in a run. */
    set_add(&walker->budget, &walker->moments, moment_in(walker, &walker->after, --walker->after.count));
    explore_rules(walker, followed);
    find_results(walker);
    for (size_t number = 0; number < walker->nodes.count; number++)
        if (NODE(number)->link_count > 1 && NODE(number)->all.count > 1) find_forks(walker, NODE(number));
}

#undef NODE
#undef LINK
#endif
