/* Monte Carlo tree search over information sets, after Cowling, Powley and Whitehouse (2012).
 *
 * It is given positions that its player cannot tell apart, and begins each descent in the next of them. A node stands
 * for the steps that led to it, so what is learnt there is shared by all. If nothing is hidden, a node is one
 * position, and one whose every continuation is known gets its true worth. */
#include "random.h"

enum { MOST_PLAYERS = 64, DEEPEST = 256 };
#define PATIENCE 0.999 /* What is left of a gain or a loss that comes one step later. */

/* A number that is read off a position: some bits, or if `equals` is not negative, whether they are that. */
typedef struct {
    int64_t word, shift, mask, equals;
} Feature;

typedef struct {
    const Model *model;
    const Word *positions;
    const Feature *features;
    const double *weights;        /* For each player, one for each feature and then a constant. */
    const double *roots, *widths; /* For each n up to `work`: 1 / sqrt(n), and sqrt(log(n)). */
    int64_t position_count, feature_count, players, seat, open, horizon, work;
    uint64_t seed;
    int64_t step; /* These two are the answer. `step` stays -1 if there is none. */
    Word code;
} Question;

typedef struct {
    Word code;
    uint32_t step, player;
    uint32_t child, sibling, visits, offered;
    uint32_t known; /* Where its true worth stands in `worths`, or 0. */
    double total;   /* Of what its player gained. */
} TreeNode;

typedef struct {
    Walker walker;
    Menu menu;
    Array nodes, worths;
    const Question *question;
    uint64_t random;
    double boldness;
} Tree;

#define NODE(number) (ITEMS(TreeNode, tree->nodes) + (number))
#define WORTH(node) (ITEMS(double, tree->worths) + (node)->known)

static double logistic(double x) {
    double power = 1 - (x > 30 ? 30 : x < -30 ? -30 : x) / 256;
    for (int at = 0; at < 8; at++) power *= power;
    return 1 / (1 + power);
}

/* A win is shared out. With no winner, all get a little less than if all had won, so that a team tries to. */
static void reward(const Question *question, Word winners, double *worth) {
    double nothing = question->players > 1 ? 0.9 / (double)question->players : 0;
    for (int64_t seat = 0; seat < question->players; seat++)
        worth[seat] = !winners ? nothing : (double)(winners >> seat & 1) / __builtin_popcountll(winners);
}

static void guess(const Question *question, const Word *position, double *worth) {
    const double *weight = question->weights;
    for (int64_t seat = 0; seat < question->players; seat++) {
        double sum = 0;
        for (const Feature *f = question->features; f < question->features + question->feature_count; f++) {
            int64_t bits = (int64_t)(position[f->word] >> f->shift) & f->mask;
            sum += *weight++ * (double)(f->equals < 0 ? bits : bits == f->equals);
        }
        worth[seat] = logistic(sum + *weight++);
    }
}

/* Gives 0 if play stops there, as it may in a position that is only imagined. */
static int step_on(Tree *tree, Word *position, const Choice *choice) {
    int has_menu = walk_on(&tree->walker, position, &tree->menu, choice);
    if (!arrive(&tree->walker, &tree->random, position)) return 0;
    if (!has_menu) menu_in(tree->walker.model, position, &tree->menu);
    return 1;
}

static void roll_out(Tree *tree, Word *position, double *worth) {
    Choice choice;
    for (int64_t steps = 0; steps < tree->question->horizon && tree->menu.move_count; steps++) {
        choose(&tree->menu, &tree->random, &choice);
        if (!step_on(tree, position, &choice)) break;
    }
    if (tree->menu.offers.phase == OVER) reward(tree->question, tree->walker.model->winners(position), worth);
    else guess(tree->question, position, worth);
}

static uint32_t child_of(Tree *tree, uint32_t parent, uint32_t after, const Instance *move) {
    uint32_t next = after ? NODE(after)->sibling : NODE(parent)->child, last = 0;
    if (next && NODE(next)->step == move->step && NODE(next)->code == move->code) return next;
    for (next = NODE(parent)->child; next; last = next, next = NODE(next)->sibling)
        if (NODE(next)->step == move->step && NODE(next)->code == move->code) return next;
    next = (uint32_t)tree->nodes.count;
    *ADD(&tree->walker.budget, TreeNode, tree->nodes) =
        (TreeNode){.step = move->step, .code = move->code, .player = move->player};
    *(last ? &NODE(last)->sibling : &NODE(parent)->child) = next;
    return next;
}

/* The player's move whose worth could be highest, and its node. One that was never tried comes first. */
static uint32_t most_hopeful(Tree *tree, uint32_t parent, uint32_t player, uint32_t *pick) {
    const Question *question = tree->question;
    uint32_t best = 0, number = 0, untried = 0;
    double highest = -1;
    for (uint32_t at = 0; (at = move_by(&tree->menu, player, at)) < tree->menu.move_count; at++) {
        number = child_of(tree, parent, number, &tree->menu.moves[at]);
        TreeNode *node = NODE(number);
        node->offered++;
        double hope = !node->visits ? (below(&tree->random, ++untried) ? -1 : 1e9 + untried)
                      : node->known ? WORTH(node)[player - 1]
                                    : node->total / node->visits;
        if (node->visits) hope += tree->boldness * question->widths[node->offered] * question->roots[node->visits];
        if (hope > highest) highest = hope, best = number, *pick = at;
    }
    tree->walker.work += tree->menu.move_count / 8;
    return best;
}

static void wait_a_step(const Question *question, double *worth) {
    double even = 0.9 / (double)question->players * (question->players > 1);
    for (int64_t seat = 0; seat < question->players; seat++) worth[seat] = even + PATIENCE * (worth[seat] - even);
}

static void make_known(Tree *tree, uint32_t number, const double *worth) {
    size_t players = (size_t)tree->question->players;
    NODE(number)->known = (uint32_t)tree->worths.count;
    memcpy(array_add(&tree->walker.budget, &tree->worths, players, sizeof(double)), worth, players * sizeof(double));
}

/* Where one player chooses, the worth is known once that of every move is, or of one that is sure to win. */
static void try_to_know(Tree *tree, uint32_t number) {
    const TreeNode *best = NULL;
    int all = 1;
    for (uint32_t child = NODE(number)->child; child; child = NODE(child)->sibling) {
        const TreeNode *node = NODE(child);
        all &= node->known != 0;
        if (node->known && (!best || WORTH(node)[node->player - 1] > WORTH(best)[node->player - 1])) best = node;
    }
    if (!best || !(all || WORTH(best)[best->player - 1] > 0.75)) return;
    double worth[MOST_PLAYERS];
    memcpy(worth, WORTH(best), (size_t)tree->question->players * sizeof(double));
    wait_a_step(tree->question, worth);
    make_known(tree, number, worth);
}

/* Goes down the tree, adds to it, plays on at random, and gives the searching player's gain. */
static double descend(Tree *tree, const Word *from) {
    const Question *question = tree->question;
    const Model *model = question->model;
    Menu *menu = &tree->menu;
    Word position[model->words];
    uint32_t path[DEEPEST + MOST_PICKS] = {0}, depth = 0;
    uint8_t alone[DEEPEST + MOST_PICKS] = {0}; /* Whether one player, who sees all, chooses at that depth. */
    double worth[MOST_PLAYERS];
    Choice choice;
    copy_words(position, from, model->words);
    menu_in(model, position, menu);
    for (int going = 1; going && menu->move_count && depth < DEEPEST && !NODE(path[depth])->known;) {
        choose(menu, &tree->random, &choice);
        alone[depth] = question->open && choice.count == 1 && menu->moves[choice.picks[0]].player;
        /* Where all pick at once, the searching player does so first, and the others at random. */
        for (int own = 1; own >= 0; own--) {
            for (uint32_t *pick = choice.picks; pick < choice.picks + choice.count; pick++) {
                uint32_t player = menu->moves[*pick].player;
                if (own != (choice.count == 1 ? player > 0 : player == question->seat)) continue;
                path[depth + 1] = own ? most_hopeful(tree, path[depth], player, pick)
                                      : child_of(tree, path[depth], 0, &menu->moves[*pick]);
                depth++;
            }
        }
        going = step_on(tree, position, &choice) && NODE(path[depth])->visits;
    }

    if (NODE(path[depth])->known) {
        memcpy(worth, WORTH(NODE(path[depth])), (size_t)question->players * sizeof(double));
    } else {
        int over = menu->offers.phase == OVER;
        roll_out(tree, position, worth);
        if (over && question->open) make_known(tree, path[depth], worth);
    }
    for (; depth; depth--) {
        TreeNode *node = NODE(path[depth]);
        node->visits++;
        if (node->player) node->total += worth[node->player - 1];
        if (node->known && alone[depth - 1]) try_to_know(tree, path[depth - 1]);
        wait_a_step(question, worth);
    }
    return worth[question->seat - 1];
}

static double root_of(double x) {
    double root = 1;
    for (int at = 0; at < 40; at++) root = (root + x / root) / 2;
    return root;
}

/* The move that was tried most, unless another is known to be better. */
static const TreeNode *answer(const Tree *tree) {
    const TreeNode *tried = NULL, *known = NULL;
    size_t own = (size_t)tree->question->seat - 1;
    for (uint32_t number = NODE(0)->child; number; number = NODE(number)->sibling) {
        const TreeNode *node = NODE(number);
        if (node->known && (!known || WORTH(node)[own] > WORTH(known)[own])) known = node;
        if (!node->known && node->visits &&
            (!tried || node->visits + node->total / node->visits > tried->visits + tried->total / tried->visits))
            tried = node;
    }
    return known && (!tried || NODE(0)->known || WORTH(known)[own] >= tried->total / tried->visits) ? known : tried;
}

static void search(Tree *tree, Question *question) {
    if (setjmp(tree->walker.budget.escape)) return;
    tree->walker.budget.left = SIZE_MAX / 2;
    walker_open(&tree->walker, question->model, tell_nobody);
    menu_open(&tree->walker.workspace, question->model, &tree->menu);
    *ADD(&tree->walker.budget, TreeNode, tree->nodes) = (TreeNode){0};
    *ADD(&tree->walker.budget, double, tree->worths) = 0;
    double sum = 0, squares = 0;
    for (int64_t count = 1; count < question->work && tree->walker.work < (uint64_t)question->work && !NODE(0)->known;
         count++) {
        double gain = descend(tree, question->positions + count % question->position_count * question->model->words);
        sum += gain, squares += gain * gain;
        /* Gains may differ by a whole win or by a hair. How much is tried out goes by how much they do. */
        if (count < 16 || count % 16 == 0) {
            double spread = squares / (double)count - (sum / (double)count) * (sum / (double)count);
            tree->boldness = 2 * root_of(spread > 1e-14 ? spread : 1e-14);
        }
    }
}

EXPORT void think(Question *question) {
    Tree own = {.question = question, .random = random_for(question->seed, 0)}, *tree = &own;
    search(tree, question);
    const TreeNode *best = tree->nodes.count ? answer(tree) : NULL;
    question->step = best ? (int64_t)best->step : -1;
    question->code = best ? best->code : 0;
    Array *arrays[] = {&tree->nodes, &tree->worths};
    menu_close(&tree->menu);
    for (size_t at = 0; at < sizeof arrays / sizeof *arrays; at++) array_free(&tree->walker.budget, arrays[at]);
    walker_close(&tree->walker);
}
