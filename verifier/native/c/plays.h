/* Plays that are kept, so that they can be gone through again, changed, or shown. */
#ifndef PLAYS_H
#define PLAYS_H

#include "random.h"

/* One step of a play. The first is the start. Simultaneous picks are followed by their phase's `then`. */
typedef struct {
    Word code;
    uint32_t fork; /* Which of the positions that could follow did. */
    uint16_t step;
    uint8_t settles, was_forced; /* Whether rules follow it, and whether there was no other choice. */
} Pick;

typedef struct {
    uint64_t users, length;
    uint64_t tastes; /* With which it ended. */
    Pick picks[];
} Play;

static inline size_t bytes_of_play(size_t length) { return sizeof(Play) + length * sizeof(Pick); }

static Play *play_of(Budget *budget, const Pick *picks, size_t length, uint64_t tastes) {
    Play *play = bytes_of_play(length) > budget->left ? NULL : malloc(bytes_of_play(length));
    if (!play) return NULL;
    budget->left -= bytes_of_play(length);
    *play = (Play){1, length, tastes};
    memcpy(play->picks, picks, length * sizeof(Pick));
    return play;
}

static inline Play *use_play(Play *play) { return play->users++, play; }

static void drop_play(Budget *budget, Play *play) {
    if (!play || --play->users) return;
    budget->left += bytes_of_play(play->length);
    free(play);
}

/* Goes through the first picks of a play, without working out any menu. They end with one that settles. */
static void go_through(Walker *walker, const Pick *picks, size_t length, Word *position) {
    const Model *model = walker->model;
    for (size_t at = 0; at < length; at++) {
        const Pick *pick = &picks[at];
        walker->after.count = 0;
        if (!at) {
            walk_start(walker);
        } else if (pick->settles) {
            Word *to = add_moment(walker, &walker->after);
            conclude(walker, pick->step, model->advance(HEAP, position, to, pick->step, pick->code, &walker->monitor));
        } else {
            model->advance(HEAP, position, position, pick->step, pick->code, NULL);
        }
        if (walker->after.count) copy_words(position, moment_in(walker, &walker->after, pick->fork), model->words);
    }
    walker->after.count = 0;
}

/* The longest beginning of a play that has at most so many picks, and ends with one that settles. */
static inline size_t whole_choices(const Pick *picks, size_t length) {
    while (length > 1 && !picks[length - 1].settles) length--;
    return length;
}

#endif
