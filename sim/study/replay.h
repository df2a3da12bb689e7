/* One run: the engine with the checker, the summary and the store as its observers. */
#pragma once

#include "model/check/checker.h"
#include "reports/figures/summary.h"
#include "reports/store/store.h"
#include "sim/study/setup.h"

typedef struct {
    Grouping finest;
    const Observer *watcher; /* or NULL */
    StoreOptions store;      /* nothing is stored without a `path`; the setup gives the rest */
    /* What runs that are compared share, in place of their own; zeroed, nothing. */
    Period period;
    PartitionOf *partition_of;
    const void *partition_self;
} ReplayOptions;

typedef struct {
    const Setup *setup;
    Summary *summary; /* finished */
    AnomalyCounts anomalies;
    const Notes *notes[5]; /* NULL-terminated; some are the setup's */
    Controller *ctld;
} Replay;

/* Fails only in storing. */
bool replay_run(Replay *replay, const Setup *setup, const ReplayOptions *options, GError **error);
void replay_clear(Replay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)
