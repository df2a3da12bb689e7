/* Jobs that asked for the same totals most likely came from the same script, above all if they are
 * one user's. So what one of them shows of its options holds for the others too. */
#pragma once

#include "workloads/accounting/ledger.h"

struct Peers {
    GHashTable *by_user; /* name -> the Peers among these that are that user's; or NULL */
    struct {
        bool shown; /* one of them spread, or used one thread per core */
        int jobs, jobs_of_spreaders;
        int by_threads[THREADS_ONE + 1];
        const Request *one_thread, *spread[THREADS_ONE + 1];
    } layout;
    struct {
        const char *type; /* on which all of them ran, unless `mixed` */
        bool mixed;
        int passed_over; /* how often another type was to be had */
    } gpu;
    struct {
        const char *list;        /* that one of them shows */
        int votes;               /* for it, less those against */
        const Partition *ran_in; /* the first */
        bool ran_in_several;
    } partitions;
};

Peers *peers_of(Accounting *accounting, const Request *request);
Peers *peers_of_user(Peers *peers, const Job *job);
void peers_free(Peers *peers);
