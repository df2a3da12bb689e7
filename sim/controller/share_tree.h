/* The tree of associations, and Slurm's ways of turning usage into a fair-share factor. */
#pragma once

#include "sim/controller/records.h"

struct ShareNode {
    ShareNode *parent;
    ShareNode *share_parent; /* the nearest account above with shares of its own */
    GPtrArray *siblings;     /* those that divide its shares; NULL for a user */
    int shares;
    bool uses_parent;      /* Fairshare=parent */
    double sibling_shares; /* the sum over `siblings` */
    double usage;          /* decayed, with all below it */
    double factor;
    /* Of a user, since the last calculation: */
    double fresh; /* usage that the next calculation adds */
    double ended; /* that of jobs which have ended, which the next calculation first decays */
    double rate,
        joining; /* the billing of jobs that ran at that calculation, and of those started since */
    int jobs;
    /* Working values. */
    double level, norm_shares, effective;
};

/* `nodes` has the root first, and parents before their children. */
void rank_by_fair_tree(ShareNode *root, int users);
void rank_classically(const GPtrArray *nodes, const PrioritySettings *settings);
