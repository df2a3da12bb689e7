/* How the figures of two runs differ, and what may be concluded from that. */
#pragma once

#include "reports/analysis/pairing.h"
#include "reports/figures/interval.h"

typedef struct {
    const StoredRun *run;
    Period period; /* the same on both sides, unless the runs have no time in common */
    Summary *summary;
    PairedWaits *waits;
    bool does_less; /* work than the other run */
    /* The caller may add replicates, under the same seeds on both sides. */
    GPtrArray *replicates;      /* a Summary for each; or NULL */
    GPtrArray *replicate_waits; /* the PairedWaits of each */
} Side;

typedef struct {
    Side sides[2];
    Pairing *pairing;
} Comparison;

Comparison *comparison_new(const StoredRun *a, const StoredRun *b, GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* An observer for each of a side's replicates, for g_free. */
Observer *comparison_watch(Comparison *comparison, int side, int count);

int comparison_replicate_count(const Comparison *comparison);

/* How the second run compares with the first. */
typedef enum {
    VERDICT_SAME,
    VERDICT_NOISE,
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_HIGHER,
    VERDICT_LOWER,
    VERDICT_UNTESTED,
    VERDICT_WORK_LOST,
    VERDICT_LIMITS_WAIVED,
    VERDICT_ENDS_LATER,   /* its jobs wait less, but their turnaround is longer */
    VERDICT_OTHER_WINDOW, /* --from or --to makes the runs count different jobs */
    VERDICT_COUNT
} Verdict;

typedef struct {
    double values[2];  /* in the stored runs */
    double size;       /* the mean change over the replicates, or else that of `values` */
    Interval interval; /* of the replicates' change */
    Verdict verdict;
} FigureChange;

/* A figure of each run as a whole, or of what ran on one type of GPU. */
FigureChange comparison_figure(const Comparison *comparison, Figure figure, const char *gpu_type);

/* The mean wait of one of the pairing's groups. `widening` is as interval_widening gives it. */
FigureChange comparison_group(const Comparison *comparison, int group, double widening);
