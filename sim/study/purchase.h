/* The cheapest mix of new nodes that meets all targets and loses no work. */
#pragma once

#include "sim/study/result.h"

enum { MAX_OFFERS = 8, MAX_TARGETS = 8, MAX_MIXES = 1000000 };

typedef struct {
    Measure measure;
    double limit;
} Target;

typedef struct {
    char *name;
    char *like;       /* an existing node */
    char *attributes; /* in which the new ones differ; may be empty */
    double price;
    int most;

    /* What the search saw of its nodes. */
    bool is_used;             /* they ran a job in some mix */
    bool serves[MAX_TARGETS]; /* one of this target's */
    bool is_filled;           /* in the largest mix, each of them ran a job */
    char *why_unused;         /* in the largest mix; or NULL */
} NodeForSale;

typedef enum { MIX_UNTRIED, MIX_MEETS, MIX_MISSES, MIX_LOSES_WORK } MixState;

/* Over a mix's replicates. */
typedef struct {
    Interval values[MAX_TARGETS];
    double limit_shares[MAX_TARGETS]; /* how much of those jobs' wait a limit caused */
    double figures[FIGURE_COUNT];     /* the means, for all jobs */
    double lost_jobs;                 /* in the worst replicate */
} MixResult;

typedef struct {
    int counts[MAX_OFFERS];
    double cost;
    MixState state;
    MixResult *result; /* NULL unless it was run */
} Mix;

typedef struct {
    NodeForSale offers[MAX_OFFERS];
    Target targets[MAX_TARGETS];
    int offer_count, target_count;
    int replicates, threads;
    bool exhaustive;
    const char *currency;                              /* of the prices; or NULL */
    void (*tried)(void *self, int done, int expected); /* or NULL */
    void *self;

    /* What the search found. */
    GArray *mixes;      /* of Mix, the cheapest first */
    const Mix *best;    /* or NULL */
    double lost_anyway; /* jobs that are lost today and with the largest mix */
    Period period;
    Notes *notes;
} Purchase;

/* "gpu05 price=30000 max=8", and optionally name= and attributes as on a NodeName line. */
bool purchase_add_offer(Purchase *purchase, const char *text, GError **error);

/* "p95 wait in gpu under 2 hours". */
bool purchase_add_target(Purchase *purchase, const char *text, GError **error);

/* The whole interval must lie below the limit, so that luck with a seed does not decide. */
bool mix_meets(const Purchase *purchase, const Mix *mix, int target);

bool purchase_search(Purchase *purchase, const Inputs *inputs, const RunPlan *base, GError **error);

/* The override that adds this many nodes of an offer. */
char *offer_override(const NodeForSale *offer, int count);

void purchase_clear(Purchase *purchase);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Purchase, purchase_clear)
