/* A walker that notes the earliest time at which it was told each thing. The interpreter then goes back there to see
 * for itself. */
#ifndef NOTES_H
#define NOTES_H

#include "walk.h"

enum { NOTE_KEY = 3, NOTE_WORDS = 5 };

/* A row of `notes` is `what`, `a` and `b` in halves of a word, the telling part of `value`, `now` and `other`. */
typedef struct {
    Walker walker;
    Set notes;
    Array phases_met;
    uint64_t now;   /* Its owner's name for the time. */
    uint64_t other; /* For a leak, the time of the position that looks alike. */
    int changed;    /* Whether a note has been added or given an earlier time. Its owner clears this. */
} Recorder;

static void note(Monitor *monitor, int what, int32_t a, int32_t b, int64_t value) {
    Recorder *recorder = (Recorder *)monitor;
    if (what == MET_PHASE && ITEMS(uint8_t, recorder->phases_met)[a]) return;
    if (what == MET_PHASE) ITEMS(uint8_t, recorder->phases_met)[a] = 1;
    if (what == MET_STEP) monitor->met[a] = 1;
    if (what == SOURCE) return;
    if (what == CLAIM_FAILS) value = IS_BEYOND(value);
    Word key[NOTE_KEY] = {(Word)what, (uint32_t)a | (Word)(uint32_t)b << 32, (Word)value};
    size_t known = recorder->notes.rows.count, number = set_add(&recorder->walker.budget, &recorder->notes, key);
    Word *times = set_row(&recorder->notes, number) + NOTE_KEY;
    if (number < known && times[0] <= recorder->now) return;
    recorder->changed = 1;
    times[0] = recorder->now;
    times[1] = recorder->other;
}

static inline void recorder_open(Recorder *recorder, const Model *model) {
    walker_open(&recorder->walker, model, note);
    recorder->notes = (Set){.key_words = NOTE_KEY, .row_words = NOTE_WORDS};
    memset(array_add(&recorder->walker.budget, &recorder->phases_met, model->phase_count, 1), 0, model->phase_count);
}

static inline void recorder_close(Recorder *recorder) {
    set_free(&recorder->walker.budget, &recorder->notes);
    array_free(&recorder->walker.budget, &recorder->phases_met);
    walker_close(&recorder->walker);
}

#endif
