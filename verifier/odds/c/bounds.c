/* Guaranteed bounds on what a play is worth; problem.py says what that means.
 *
 * The strongly connected components are solved one by one, the last in play first. In each, a lower and an upper
 * bound close in on the worth from both sides, and every operation rounds outward. So the bounds hold after any
 * number of sweeps, and stopping early can only leave them wide. */
#include "model.h"

#define INFINITE __builtin_inf()
#define SLACK 0x1p-51  /* Four times the error of one operation. */
#define TINY 0x1p-1000 /* More than can be lost to underflow. */
#define CLOSE 0x1p-45
#define SOLVED UINT32_MAX

enum { WEIGHTED, EVEN, MOST, LEAST };
enum { LOW, HIGH };
enum { BEYOND = 1 };

typedef struct {
    double end[2];
} Range;

/* bounds.py mirrors this. `order` starts as zeros; `stack`, `path`, `next`, `flags` and `widest` are room to work. */
typedef struct {
    const uint32_t *first, *to, *label;
    const uint8_t *picks, *stops;
    const double *chances, *amounts;
    Range *worth;
    uint32_t *order, *stack, *path, *next;
    uint8_t *flags;
    double *widest;
    double forever, beyond;
    int64_t minimising;
    volatile int64_t budget, halt; /* How many edges sweeps may still look at. */
} Problem;

typedef struct {
    uint32_t *nodes;
    size_t count, edges;
} Component;

#define EACH_NODE(node)                                                                                                \
    for (uint32_t *at_ = part->nodes, node; at_ < part->nodes + part->count && (node = *at_, 1); at_++)
#define EACH_EDGE(edge, node) for (uint32_t edge = p->first[node]; edge < p->first[node + 1]; edge++)

INLINE double least(double a, double b) { return a < b ? a : b; }
INLINE double most(double a, double b) { return a > b ? a : b; }
INLINE double size(double a) { return __builtin_fabs(a); }
INLINE int by_chance(const Problem *p, uint32_t node) { return p->picks[node] < MOST; }
INLINE int pays(const Problem *p, uint32_t edge) { return p->amounts[p->label[edge]] != 0; }
INLINE int stays(const Problem *p, uint32_t edge) {
    return !p->stops[p->label[edge]] && p->order[p->to[edge]] != SOLVED;
}

/* An infinite lower bound is exact, and an infinite error would spoil it. */
INLINE Range widened(double low, double high, double low_error, double high_error) {
    return (Range){{low == INFINITE ? low : low - low_error, high + high_error}};
}

INLINE Range by_edge(const Problem *p, uint32_t edge) {
    double amount = p->amounts[p->label[edge]];
    if (p->stops[p->label[edge]]) return (Range){{amount, amount}};
    Range then = p->worth[p->to[edge]];
    if (amount == 0) return then;
    return widened(amount + then.end[LOW], amount + then.end[HIGH], (size(amount) + size(then.end[LOW])) * SLACK,
                   (size(amount) + size(then.end[HIGH])) * SLACK);
}

/* What a node is worth, given its successors. An average stays between its extremes, so one of equals is exact. */
INLINE Range by_node(const Problem *p, uint32_t node) {
    uint32_t count = p->first[node + 1] - p->first[node];
    double sum[2] = {0, 0}, bulk[2] = {0, 0}, lowest[2] = {INFINITE, INFINITE}, highest[2] = {-INFINITE, -INFINITE};
    EACH_EDGE(edge, node) {
        Range range = by_edge(p, edge);
        double chance = p->picks[node] == EVEN ? 1.0 / count : p->chances[p->label[edge]];
        sum[LOW] += chance * range.end[LOW], bulk[LOW] += chance * size(range.end[LOW]);
        sum[HIGH] += chance * range.end[HIGH], bulk[HIGH] += chance * size(range.end[HIGH]);
        lowest[LOW] = least(lowest[LOW], range.end[LOW]), highest[LOW] = most(highest[LOW], range.end[LOW]);
        lowest[HIGH] = least(lowest[HIGH], range.end[HIGH]), highest[HIGH] = most(highest[HIGH], range.end[HIGH]);
    }
    if (p->picks[node] == MOST) return (Range){{highest[LOW], highest[HIGH]}};
    if (p->picks[node] == LEAST) return (Range){{lowest[LOW], lowest[HIGH]}};
    double error = (count / 2 + 2) * SLACK;
    Range mean = widened(sum[LOW], sum[HIGH], bulk[LOW] * error + TINY, bulk[HIGH] * error + TINY);
    return (Range){{most(mean.end[LOW], lowest[LOW]), least(mean.end[HIGH], highest[HIGH])}};
}

/* ---- Where play can stay for ever */

enum { KEPT = 1, REACHES = 2, FREE = 4, NOT_ROOT = 8 };
enum { ANY_EDGE, FREE_EDGES, FINITE_EXITS };

INLINE int keeps(const Problem *p, uint32_t edge, int way) {
    if (stays(p, edge)) return p->flags[p->to[edge]] & KEPT && !(way == FREE_EDGES && pays(p, edge));
    return way == FINITE_EXITS && by_edge(p, edge).end[LOW] < INFINITE;
}

static void keep_all(Problem *p, const Component *part) {
    EACH_NODE(node) p->flags[node] |= KEPT;
}

/* Lets go of the nodes from which the players cannot be sure to take only edges that `keeps`. Counts the rest. */
static size_t keep_closed(Problem *p, const Component *part, int way) {
    for (size_t kept = SIZE_MAX, before = 0;; before = kept) {
        kept = 0;
        EACH_NODE(node) {
            if (!(p->flags[node] & KEPT)) continue;
            int all = 1, any = 0;
            EACH_EDGE(edge, node) all &= keeps(p, edge, way), any |= keeps(p, edge, way);
            if (by_chance(p, node) ? all : any) kept++;
            else p->flags[node] &= ~KEPT;
        }
        if (kept == before || !kept || p->halt) return kept;
    }
}

/* Keeps the nodes from which the players can be sure of a goal. That is an amount, again and again; or with
 * FINITE_EXITS, to leave by one or to get to a FREE node. Counts them. */
static size_t keep_sure(Problem *p, const Component *part, int way) {
    keep_all(p, part);
    for (;;) {
        size_t kept = keep_closed(p, part, way), reaching = 0;
        for (size_t before = SIZE_MAX; before != reaching && !p->halt;) {
            before = reaching;
            EACH_NODE(node) {
                if ((p->flags[node] & (KEPT | REACHES)) != KEPT) continue;
                int good = p->flags[node] & FREE;
                EACH_EDGE(edge, node) {
                    if (!keeps(p, edge, way)) continue;
                    good |= !stays(p, edge) || p->flags[p->to[edge]] & REACHES || (way == ANY_EDGE && pays(p, edge));
                }
                if (good) p->flags[node] |= REACHES, reaching++;
            }
        }
        EACH_NODE(node) p->flags[node] &= p->flags[node] & REACHES ? ~REACHES : ~KEPT;
        if (reaching == kept || p->halt) return kept;
    }
}

/* Settles the nodes that are worth infinitely much, and takes them out of the component. */
static void drop_infinite(Problem *p, Component *part, int infinite_exit) {
    if (p->minimising) {
        keep_all(p, part);
        keep_closed(p, part, FREE_EDGES);
        EACH_NODE(node) p->flags[node] |= p->flags[node] & KEPT ? FREE : 0;
        keep_sure(p, part, FINITE_EXITS);
    } else if (infinite_exit || keep_sure(p, part, ANY_EDGE)) {
        EACH_NODE(node) p->flags[node] &= ~KEPT; /* Each of them can get there. */
    } else {
        return;
    }
    size_t left = 0;
    EACH_NODE(node) {
        if (p->flags[node] & KEPT) part->nodes[left++] = node;
        else p->worth[node] = (Range){{INFINITE, INFINITE}}, p->order[node] = SOLVED;
    }
    part->count = left;
}

/* In a circle of play, bounds can hold each other up. A node is worth no more than the best way out to which it can
 * be led against the will of the opponent, or else `forever`; and the same from below. These are the widest paths
 * of Phalakarn, Takisaka, Haas and Hasuo (2020). Gives the number of sweeps that it took. */
static size_t let_down(Problem *p, const Component *part, int end, int *changed) {
    double sign = end == HIGH ? 1 : -1;
    size_t sweeps = 0;
    EACH_NODE(node) p->widest[node] = least(sign * p->worth[node].end[end], sign * p->forever);
    for (int rising = 1; rising; sweeps++) {
        if ((p->budget -= (int64_t)part->edges) < 0 || p->halt) return sweeps;
        rising = 0;
        EACH_NODE(node) {
            int opposed = p->picks[node] == (end == HIGH ? LEAST : MOST);
            double way = opposed ? INFINITE : -INFINITE;
            EACH_EDGE(edge, node) {
                double width =
                    stays(p, edge) && !pays(p, edge) ? p->widest[p->to[edge]] : sign * by_edge(p, edge).end[end];
                way = opposed ? least(way, width) : most(way, width);
            }
            way = least(way, sign * p->worth[node].end[end]);
            if (way > p->widest[node]) p->widest[node] = way, rising = 1;
        }
    }
    EACH_NODE(node) {
        *changed |= p->worth[node].end[end] != sign * p->widest[node];
        p->worth[node].end[end] = sign * p->widest[node];
    }
    return sweeps;
}

/* ---- One component */

typedef struct {
    Range exits; /* Of the finite ones. */
    double gap, largest_amount;
    int infinite_exit, negative;
} Outlook;

static Outlook outlook_of(const Problem *p, Component *part) {
    Outlook outlook = {{{INFINITE, -INFINITE}}, 0, 0, 0, 0};
    part->edges = 0;
    EACH_NODE(node)
        EACH_EDGE(edge, node) {
            part->edges++;
            if (stays(p, edge)) {
                outlook.largest_amount = most(outlook.largest_amount, size(p->amounts[p->label[edge]]));
                outlook.negative |= p->amounts[p->label[edge]] < 0;
                continue;
            }
            Range exit = by_edge(p, edge);
            outlook.infinite_exit |= exit.end[LOW] == INFINITE;
            if (exit.end[LOW] == INFINITE) continue;
            outlook.exits =
                (Range){{least(outlook.exits.end[LOW], exit.end[LOW]), most(outlook.exits.end[HIGH], exit.end[HIGH])}};
            outlook.gap = most(outlook.gap, exit.end[HIGH] - exit.end[LOW]);
        }
    return outlook;
}

/* Closes in from `start` until the bounds are `gap` apart, or the budget is spent.
 *
 * An end that is only `guessed` is proved once every node has moved strictly inside it: sweeps keep order and
 * stretch no distance, so the node at which a guess is most wrong could not have moved. An end that stays a guess
 * becomes infinite. Gives 1 if a wider guess is worth a try. */
static int close_in(Problem *p, const Component *part, Range start, Range guessed, double gap, int can_stay) {
    int too_narrow = 0;
    EACH_NODE(node) p->worth[node] = start;
    for (size_t pause = 0; !too_narrow;) {
        int changed = 0, has_let_down = !can_stay;
        if (can_stay && !pause--)
            pause = let_down(p, part, HIGH, &changed) + let_down(p, part, LOW, &changed), has_let_down = 1;
        Range outer = {{INFINITE, -INFINITE}}, inner = {{-INFINITE, INFINITE}};
        double widest = 0;
        EACH_NODE(node) {
            Range old = p->worth[node], new = by_node(p, node);
            double low = most(old.end[LOW], new.end[LOW]), high = least(old.end[HIGH], new.end[HIGH]);
            changed |= low != old.end[LOW] || high != old.end[HIGH];
            p->worth[node] = (Range){{low, high}};
            outer = (Range){{least(outer.end[LOW], low), most(outer.end[HIGH], high)}};
            inner = (Range){{most(inner.end[LOW], low), least(inner.end[HIGH], high)}};
            widest = most(widest, high - low);
        }
        if (outer.end[LOW] > start.end[LOW]) guessed.end[LOW] = 0;
        if (outer.end[HIGH] < start.end[HIGH]) guessed.end[HIGH] = 0;
        if ((p->budget -= (int64_t)part->edges) < 0 || p->halt) break;
        if (guessed.end[LOW] || guessed.end[HIGH])
            too_narrow = (!changed && has_let_down) || inner.end[LOW] > start.end[HIGH] / 4 ||
                         (guessed.end[LOW] && inner.end[HIGH] < start.end[LOW] / 4);
        else if (widest <= gap + CLOSE * most(size(outer.end[LOW]), size(outer.end[HIGH])) ||
                 (!changed && has_let_down))
            break;
    }
    EACH_NODE(node) {
        if (guessed.end[LOW]) p->worth[node].end[LOW] = -INFINITE;
        if (guessed.end[HIGH]) p->worth[node].end[HIGH] = INFINITE;
    }
    return too_narrow;
}

static void solve_cycles(Problem *p, Component *part) {
    Outlook outlook = outlook_of(p, part);
    keep_all(p, part);
    int can_stay = keep_closed(p, part, ANY_EDGE) > 0;
    if (outlook.infinite_exit || (can_stay && outlook.largest_amount)) {
        drop_infinite(p, part, outlook.infinite_exit);
        if (!part->count) return;
        outlook = outlook_of(p, part);
    }
    Range start = outlook.exits;
    if (can_stay) start = (Range){{least(start.end[LOW], p->forever), most(start.end[HIGH], p->forever)}};
    if (!outlook.largest_amount) {
        close_in(p, part, start, (Range){{0, 0}}, outlook.gap, can_stay);
        return;
    }
    double guess = 8 * most(size(start.end[LOW]), size(start.end[HIGH])) + 1024 * outlook.largest_amount;
    for (int again = 1; again; guess *= 1024) {
        Range guessed = {{outlook.negative, 1}}, from = {{outlook.negative ? -guess : start.end[LOW], guess}};
        again = close_in(p, part, from, guessed, outlook.gap, can_stay) && guess < 0x1p900;
    }
}

static void solve_component(Problem *p, Component *part) {
    uint32_t last = part->nodes[0];
    int cycles = part->count > 1;
    EACH_EDGE(edge, last) cycles |= p->to[edge] == last;
    double end = last == BEYOND ? p->beyond : 0;
    if (cycles) solve_cycles(p, part);
    else p->worth[last] = p->first[last] == p->first[last + 1] ? (Range){{end, end}} : by_node(p, last);
    EACH_NODE(node) p->order[node] = SOLVED;
}

/* Gives a worth to every node that play can get to from node 0. The components come by Pearce's algorithm, which
 * leaves the nodes of each so that most edges point backward, as sweeps want them. */
EXPORT void solve(Problem *p) {
    uint32_t visited = 1, depth = 0, waiting = 0;
    p->path[0] = 0, p->next[0] = p->first[0], p->order[0] = 1;
    while (!p->halt) {
        uint32_t node = p->path[depth], edge = p->next[depth];
        for (; edge < p->first[node + 1]; edge++) {
            if (p->stops[p->label[edge]]) continue;
            uint32_t order = p->order[p->to[edge]];
            if (!order) break;
            if (order < p->order[node]) p->order[node] = order, p->flags[node] |= NOT_ROOT;
        }
        if (edge < p->first[node + 1]) {
            uint32_t to = p->to[edge];
            p->next[depth++] = edge;
            p->path[depth] = to, p->next[depth] = p->first[to], p->order[to] = ++visited;
            continue;
        }
        p->stack[waiting++] = node;
        if (!(p->flags[node] & NOT_ROOT)) {
            uint32_t top = waiting, order = p->order[node];
            while (waiting && p->order[p->stack[waiting - 1]] >= order) waiting--;
            solve_component(p, &(Component){p->stack + waiting, top - waiting, 0});
        }
        if (!depth--) return;
    }
}
