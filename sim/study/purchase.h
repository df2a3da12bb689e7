/* The cheapest mix of new nodes that meets a target and loses no work. */
#pragma once

#include "sim/study/result.h"

enum { MAX_OFFERS = 8, MAX_MIXES = 1000000 };

typedef struct {
    char *name;
    char *like;       /* an existing node */
    char *attributes; /* in which the new ones differ; may be empty */
    double price;
    int most;
} Offer;

typedef enum { MIX_UNTRIED, MIX_MEETS, MIX_MISSES, MIX_LOSES_WORK } MixState;

typedef struct {
    int counts[MAX_OFFERS];
    double cost;
    MixState state;
    Interval value;   /* of the measure, over the replicates */
    double lost_jobs; /* in the worst replicate */
} Mix;

typedef struct {
    Offer offers[MAX_OFFERS];
    int offer_count;
    Measure measure;
    double limit;
    int replicates, threads;
    bool exhaustive;
    void (*tried)(void *self, int done, int expected); /* or NULL */
    void *self;

    /* What the search found. */
    GArray *mixes;      /* of Mix, the cheapest first */
    const Mix *best;    /* or NULL */
    double lost_anyway; /* jobs that are lost today and with the largest mix */
    Notes *notes;
} Purchase;

/* "gpu05 price=30000 max=8", and optionally name= and attributes as on a NodeName line. */
bool purchase_add_offer(Purchase *purchase, const char *text, GError **error);

bool purchase_search(Purchase *purchase, const Inputs *inputs, const Plan *base, GError **error);

/* The override that adds this many nodes of an offer. */
char *offer_override(const Offer *offer, int count);

void purchase_clear(Purchase *purchase);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Purchase, purchase_clear)
