/* What a generated game offers to the search and to random play.
 *
 * A moment of play is `words` machine words in which the game's slots are packed. Unused bits are 0, so two moments
 * are equal exactly if their words are. Nothing here has any state, so any number of threads can share a model. */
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
#define SELDOM(condition) __builtin_expect(!!(condition), 0)

typedef uint64_t Word;
typedef uint64_t Steps; /* Some steps of one phase: bit i stands for step `first + i`. */

enum { OVER = -1, PHASE_STEPS = 64 };
enum { MOVE, MUST_MOVE, CHANCE, RULE };

/* A step with its arguments, which `code` numbers. `player` is 0 for a rule or chance, `weight` 1 but for chance. */
typedef struct {
    uint32_t code;
    uint16_t step, player;
    int64_t weight;
} Instance;

/* A step in one phase. A `by each` is one step for each seat. Steps with one `label` number their arguments alike. */
typedef struct {
    uint16_t kind, seat, label;
    Steps overrides; /* Dropped wherever this one holds. */
    Steps silences;  /* Marked `otherwise`, and dropped wherever this one is left. */
} Step;

typedef struct {
    int32_t first, then; /* `then` is the step by which a phase of simultaneous picks goes on, or -1. */
    Steps overriding, silencing, duties, rules;
    Steps even; /* All instances of such a step have one player and one weight. */
} Phase;

/* A fault is 0 for none. Equal numbers are the same place in the file. An odd one only says that a limit was met. */
typedef uint32_t Fault;
#define IS_BEYOND(fault) ((fault) & 1)

/* What each step of a phase would offer, were it alone. */
typedef struct {
    Instance *instances; /* In the order of the steps. Has room for `most_instances + 1`. */
    uint32_t count;
    int32_t phase;
    Steps holding, offering, faulty;
    Fault faults[PHASE_STEPS]; /* Valid for the steps in `faulty`. */
} Offers;

/* What a watcher is told, and what `a`, `b` and `value` then are. A watch is a property or a quantity. */
enum {
    MET_STEP,  /* step: it applies. Told only while `met[step]` is 0. */
    MET_PHASE, /* phase: a position stands in it. */
    HIT,       /* watch, case, value: an `always` is false, another condition true, or an amount not 0. */
    FAILS,     /* watch, case, fault. */
    SOURCE,    /* watch: `moment` is in the scope of an `always possible`, with `seen` in sight. */
    GAP,       /* phase. */
    CLASH,     /* step, step, whether the players differ: a `contested`, or a `conflict` with a duty. */
    BAD_HEAD,  /* step, fault: its `when`, weight or player cannot be worked out. */
    BAD_BODY,  /* step (or -1 for the start), fault. */
    ENDLESS,   /* a digest of the labels in the cycle, as `value`. */
    FORK,      /* step, step: the order of these rules matters. */
    TOO_LONG,  /* rules follow each other for longer than can be checked. */
    LEAK,      /* step. */
    BLIND,     /* fault: a `seen by` cannot be worked out. */
};

typedef struct Watcher Watcher;
struct Watcher {
    void (*tell)(Watcher *, int what, int32_t a, int32_t b, int64_t value);
    uint8_t *met;
    const Word *moment;
    const int64_t *seen;
};

typedef struct {
    uint32_t words, view_words, most_instances, step_count, phase_count, rules_in_a_row;
    const Step *steps;
    const Phase *phases;
    const Word *ending;   /* The bits that hold the phase and the winners. */
    const uint8_t *leaky; /* For each phase, whether its moves depend on anything that a player may not see. */
    int32_t (*phase)(const Word *);
    uint64_t (*winners)(const Word *); /* Bit 0 is the first player. */
    Fault (*start)(Word *to);
    /* At a moment that is known to be a position, it may leave out steps and faults that cannot matter there. */
    void (*offers)(const Word *, Offers *, int is_position);
    /* `to` may be `from`. It is of no use after a fault. */
    Fault (*apply)(const Word *from, Word *to, uint32_t step, uint32_t code);
    /* Lets rules happen in place while there is no doubt which, and for a short while only. Gives twice the number
     * of them, plus 1 if it left off at a moment with a rule or a fault. */
    uint32_t (*hasten)(Word *, Watcher *);
    /* These two tell of the watches that apply in a position, and just before an instance. NULL if there are none. */
    void (*watch_position)(const Word *, Watcher *);
    void (*watch_instance)(const Word *, uint32_t step, uint32_t code, Watcher *);
    /* For an `always possible`: 0 or 1, or minus the fault. */
    int32_t (*holds)(const Word *, uint32_t watch, uint32_t number, const int64_t *seen);
    /* Equal for two positions exactly if they look alike to the player. NULL if no leak can be. */
    Fault (*view)(const Word *, int64_t player, Word *view);
} Model;

#endif
