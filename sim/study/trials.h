/* Many runs on all cores. */
#pragma once

#include "sim/study/replay.h"

typedef struct {
    const RunPlan *plan;
    int seed;
    void *owner;
    const Observer *watcher; /* or NULL */
} Trial;

/* Hears of one trial at a time, in any order and on any thread. It may take the summary. False ends
 * the batch once the trials under way are over. */
typedef bool (*TrialHandler)(void *self, const Trial *trial, Replay *replay, GError **error);

typedef struct {
    const Inputs *inputs;
    ReplayOptions options;
    int threads; /* 0 for as many as there are cores to run on */
    TrialHandler handler;
    void *self;
} TrialBatch;

bool trials_run(const TrialBatch *batch, const Trial *trials, int count, GError **error);
