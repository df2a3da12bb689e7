/* What the record shows of each node: those of today, and those that only the record names. */
#pragma once

#include "configs/evidence.h"
#include "model/job.h"

/* Some attempts that ran, in short. */
typedef struct {
    int64_t count;
    Time first_submit, first_start, last_end;
    int64_t longest_s; /* from submission to end */
    int most_nodes;
} PastWork;

void past_work_add(PastWork *all, const PastWork *more);

typedef struct {
    const char *partition; /* or several with commas, where the record does not tell which */
    PastWork attempts;
} PartitionUse;

typedef struct {
    int64_t cpus, mem_mb, gpus;
} NodeSize;

typedef struct {
    char *name;
    const Node *today; /* or NULL */
    int successors;    /* today's nodes that follow it and count on from its name */
    bool is_retired;   /* the replay brings it back */
    const Node *model; /* of a retired node: today's nearest with such a name; or NULL */
    bool is_unlike;    /* its jobs needed what the model lacks */
    NodeSize needed;   /* of today's node, by jobs that their nodes could not hold today; else 0 */
    PastWork attempts;
    GArray *uses;                 /* of PartitionUse */
    Time first_event, last_event; /* TIME_NEVER and 0 without any */
    const char *tres;             /* as an event gives them; or NULL */
    bool is_scheduled;            /* changes.conf says when it arrives or leaves */
    GArray *moves; /* of Time: by the cluster's events it comes, goes, comes and so on */
    bool is_listed_now;
} PastNode;

typedef struct {
    GPtrArray *nodes; /* of PastNode; today's come first, by index */
    GHashTable *by_name;
    GArray *unplaced; /* of PartitionUse: attempts whose nodes are not told, or not the site's */
    PastWork all;
    Time last_submit;
    bool is_foreign; /* nothing ties the recorded nodes to this site */
} PastNodes;

PastNodes *past_nodes_new(const Site *site, const Trace *trace, const Dumps *dumps);
void past_nodes_free(PastNodes *past);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PastNodes, past_nodes_free)

/* The PastNodes that a host list names, passing over any other name. */
GPtrArray *past_nodes_named(const PastNodes *past, const char *hostlist);

/* Its attempts in this partition; or NULL. */
const PastWork *past_node_use(const PastNode *node, const char *partition);

/* The length of the name without the number at its end. */
size_t name_stem_length(const char *name);

/* Visits each attempt of a job that the record shows, from the first to the last. */
typedef struct {
    const History *history; /* NULL after the last */
    JobState outcome;
    const EarlierAttempt *earlier; /* NULL for the last */
} AttemptCursor;

static inline AttemptCursor attempt_at(const Job *job, const EarlierAttempt *earlier)
{
    return earlier ? (AttemptCursor){&earlier->history, earlier->outcome, earlier}
                   : (AttemptCursor){job->history, job->outcome};
}

#define EACH_ATTEMPT(at, job)                                                                      \
    for (AttemptCursor at = attempt_at(job, (job)->earlier); (at).history;                         \
         (at) = (at).earlier ? attempt_at(job, (at).earlier->next) : (AttemptCursor){0})
