/* What a generated game offers to the search and to random play.
 *
 * A moment of play is `words` machine words in which the game's state is packed. Unused bits are 0, so two moments
 * are equal exactly if their words are. A model has no state, so any number of threads can share it. */
#ifndef MODEL_H
#define MODEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif
#define INLINE static inline __attribute__((always_inline))
#define RARELY_CALLED static __attribute__((noinline, cold, unused))
#define SELDOM(condition) __builtin_expect(!!(condition), 0)

typedef uint64_t Word;
typedef uint64_t Steps; /* Some steps of one phase: bit i stands for step `first + i`. */

enum { OVER = -1, PHASE_STEPS = 64, MOST_MARGINS = 128 };
#define NO_STEP UINT32_MAX
enum { MOVE, MUST_MOVE, CHANCE, RULE };

/* A step with its arguments, which `code` holds. `player` is 0 for a rule or chance, `weight` 1 but for chance. */
typedef struct {
    Word code;
    int64_t weight;
    uint32_t step, player;
} Instance;

/* A step in one phase. A `by each` is one step for each seat. Steps with one `label` write their arguments alike. */
typedef struct {
    uint16_t kind, seat, label;
    uint16_t hidden; /* Whether not all may see its arguments. */
} Step;

typedef struct {
    int32_t first, then; /* `then` is the step by which a phase of simultaneous picks goes on, or -1. */
    Steps duties, rules;
    Steps even;             /* All instances of such a step have one player and one weight. */
    /* Whether following rules in a phase that can come next means looking at its moves. One who needs the next menu
     * anyway had then better begin with that. */
    int32_t menu_first;
} Phase;

/* A fault is 0 for none. Equal numbers are the same place in the file. An odd one only says that a limit was met. */
typedef uint32_t Fault;
#define IS_BEYOND(fault) ((fault) & 1)

/* What each step of a phase would offer, were it alone; and the steps that are `selected` by the phase's exclusions. */
typedef struct {
    Instance *instances; /* In the order of the steps. */
    size_t count, room;
    int32_t phase;
    Steps holding, offering, selected, faulty;
    Fault faults[PHASE_STEPS]; /* These two are valid for the steps in `faulty`. */
    uint8_t fault_stages[PHASE_STEPS];
} Offers;

/* A growing array. All zeros is an empty one. `count` is in items, whose size the caller knows. */
typedef struct {
    void *items;
    size_t count, bytes;
} Array;

/* Room for the collections that generated code makes as it works. Each call into a model begins with an empty heap.
 * If there is no memory to grow, these two functions jump out of the generated code. */
typedef struct Heap Heap;
struct Heap {
    Array cells;   /* The model's constants, and then tuples: each a length and its items. */
    Array pending; /* The items of tuples that are being made. */
    void (*grow)(Heap *, Array *, size_t bytes);
    Instance *(*grow_menu)(Heap *, Offers *);
    /* A metered model counts its work here, in lines of its source. Now and then it tells where it is. */
    uint64_t work, next_checkpoint;
    void (*checkpoint)(Heap *, uint32_t place);
    /* For each check of a number that a step stores, 1 + how far it last was from failing; or 0. */
    int64_t margins[MOST_MARGINS];
};

INLINE void note_margin(Heap *heap, int number, int64_t margin) {
    if (!heap->margins[number] || margin < heap->margins[number]) heap->margins[number] = margin + 1;
}

INLINE void spend(Heap *heap, uint64_t work, uint32_t place) {
    if (SELDOM((heap->work += work) > heap->next_checkpoint)) heap->checkpoint(heap, place);
}

/* What guided play is told of a measure, and of a trait of an instance's arguments. */
enum { AIMS_LOW = 1, AIMS_HIGH = 2, ORDERED = 4, IS_DISTANCE = 8, IS_MARGIN = 16 };
#define NO_MEASURE (INT64_MIN + 1)
typedef struct {
    int64_t flags, lowest, highest;
    uint64_t cases; /* How many measures are alike but for a player or another index, this one included. */
} Measure;
typedef struct {
    int64_t number, value;
    int64_t height; /* If it is an amount, from 0 for its lowest value to 128 for its highest. */
} Trait;

/* What a monitor is told, and what `a`, `b` and `value` then are. A claim is a property or a quantity. */
enum {
    MET_STEP,    /* step: it applies. Told only while `met[step]` is 0. */
    MET_PHASE,   /* phase: a position stands in it. */
    HIT,         /* claim, case, value: an `always` is false, another condition true, or an amount not 0. */
    CLAIM_FAILS, /* claim, case, fault. */
    SOURCE,      /* claim: `moment` is in the scope of an `always possible`, with `seen` in sight. */
    GAP,         /* phase. */
    CLASH,       /* step, step, whether the players differ: a `contested`, or a `conflict` with a duty. */
    BAD_HEAD,    /* step, fault: its `when`, weight or player cannot be worked out. */
    BAD_BODY,    /* step (or -1 for the start), fault, and whether many rules came before it. */
    ENDLESS,     /* a digest of the steps in the cycle, as `value`. */
    FORK,        /* step, step: the order of these rules matters. */
    TOO_LONG,    /* rules follow each other for longer than can be checked. */
    LEAK,        /* step. */
    BAD_VIEW,    /* fault: a `seen by` cannot be worked out. */
    LOOP,        /* phase, whether chance had a part: a play has come back to a position. */
    NO_END,     /* random play from this position does not come to an end. */
};

typedef struct Monitor Monitor;
struct Monitor {
    void (*tell)(Monitor *, int what, int32_t a, int32_t b, int64_t value);
    uint8_t *met;
    const Word *moment, *seen;
};

typedef struct {
    uint32_t words, view_words, menu_room, step_count, phase_count, rules_in_a_row, constant_count;
    uint32_t measure_count, place_count;
    const Measure *measures;
    const int64_t *constants;
    const Step *steps;
    const Phase *phases;
    const Word *ending;   /* The bits that hold the phase and the winners. */
    const uint8_t *leaky; /* For each phase, whether its moves depend on anything that a player may not see. */
    int32_t (*phase)(const Word *);
    uint64_t (*winners)(const Word *); /* Bit 0 is the first player. */
    Fault (*start)(Heap *, Word *to);
    /* At a moment that is known to be a position, it may leave out steps that cannot matter there. */
    void (*offers)(Heap *, const Word *, Offers *, int is_position);
    Steps (*select)(int32_t phase, Steps holding, Steps offering);
    /* Carries out a step, unless that is NO_STEP, or gives minus its fault. `to` may be `from`, and is of no use after
     * a fault. With a monitor, it then lets rules happen while there is no doubt which, and for a short while only. It
     * gives twice the number of them, plus 1 if it left off at a moment with a rule or a fault. */
    int64_t (*advance)(Heap *, const Word *from, Word *to, uint32_t step, Word code, Monitor *);
    /* These two tell of the claims that apply in a position, and just before an instance. NULL if there are none. */
    void (*watch_position)(Heap *, const Word *, Monitor *);
    void (*watch_instance)(Heap *, const Word *, uint32_t step, Word code, Monitor *);
    /* For an `always possible`: 0 or 1, or minus the fault. */
    int32_t (*holds)(Heap *, const Word *, uint32_t claim, uint32_t number, const Word *seen);
    /* Equal for two positions exactly if they look alike to the player. NULL if no leak can be. */
    Fault (*view)(Heap *, const Word *, int64_t player, Word *view);
    /* These two are for guided play. `values` are those of the position `before`, if there is one. All are
     * worked out if `only` is negative. */
    void (*measure)(Heap *, const Word *, const Word *before, int64_t only, int64_t *values);
    /* Gives how many there are. It sets `actor` to the player whom the phase is about, if it names one. */
    uint32_t (*traits)(Heap *, const Word *, uint32_t step, Word code, int64_t *actor, Trait *);
} Model;

#endif
