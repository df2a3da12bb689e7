/* A job that ran on one node does not show whether it would have taken several, nor one on a node
 * without threads whether it wants whole cores. Its peers may. */
#include "workloads/accounting/peers.h"

static void tally(Peers *peers, const Request *request, OptionSigns signs)
{
    peers->layout.jobs++;
    peers->layout.by_threads[signs.threads]++;
    if (signs.spread)
        peers->layout.spread[signs.threads] = request;
    else if (signs.threads == THREADS_ONE)
        peers->layout.one_thread = request;
}

/* 1 if most of them use one thread per core, -1 if most use all, and else 0. */
static int leaning(const Peers *peers)
{
    int one = peers->layout.by_threads[THREADS_ONE], all = peers->layout.by_threads[THREADS_ALL];
    return (one > all) - (one < all);
}

static const Request *spread_request(const Peers *peers, bool one_thread)
{
    const Request *const *spread = peers->layout.spread;
    if (one_thread)
        return spread[THREADS_ONE];
    return spread[THREADS_ALL] ? spread[THREADS_ALL] : spread[THREADS_UNTOLD];
}

static bool spreads(const Peers *peers)
{
    return spread_request(peers, true) || spread_request(peers, false);
}

/* The user's own jobs decide. Else everyone's do, if most are those of users who show the same. */
static const Request *likely_request(const Peers *all, const Peers *own, OptionSigns signs)
{
    bool one_thread = signs.threads == THREADS_UNTOLD
                          ? (leaning(own) ? leaning(own) : leaning(all)) > 0
                          : signs.threads == THREADS_ONE;
    const Request *request = spread_request(own, one_thread);
    if (!request && 2 * all->layout.jobs_of_spreaders > all->layout.jobs)
        request = spread_request(all, one_thread);
    if (!request && one_thread && signs.threads == THREADS_UNTOLD)
        request = own->layout.one_thread ? own->layout.one_thread : all->layout.one_thread;
    return request;
}

static bool takes_part(const Job *job, const RowFacts *entry)
{
    return entry->peers->layout.shown && !entry->signs.options_known &&
           job->request->sharing != SHARING_EXCLUSIVE;
}

void layouts_infer(Accounting *accounting)
{
    Trace *trace = accounting->reader->trace;
    const RowFacts *entries = accounting->entries;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(int));
    g_autoptr(GPtrArray) owns = g_ptr_array_new();
    for (int row = 0; row < trace->job_count; row++) {
        const Job *job = &trace->jobs[row];
        if (!takes_part(job, &entries[row]))
            continue;
        Peers *own = peers_of_user(entries[row].peers, job);
        if (job->outcome != JOB_PENDING) { /* only an allocation shows anything */
            tally(entries[row].peers, job->request, entries[row].signs);
            tally(own, job->request, entries[row].signs);
        }
        g_array_append_val(rows, row);
        g_ptr_array_add(owns, own);
    }
    for (guint i = 0; i < rows->len; i++) {
        int row = g_array_index(rows, int, i);
        entries[row].peers->layout.jobs_of_spreaders +=
            trace->jobs[row].outcome != JOB_PENDING && spreads(owns->pdata[i]);
    }

    Note *note = NULL;
    for (guint i = 0; i < rows->len; i++) {
        int row = g_array_index(rows, int, i);
        const RowFacts *entry = &entries[row];
        const Request *request =
            entry->signs.spread ? NULL : likely_request(entry->peers, owns->pdata[i], entry->signs);
        if (!request || request == trace->jobs[row].request)
            continue;
        trace->jobs[row].request = request;
        reader_count(
            accounting->reader, &note, NOTE_ASSUMED,
            "a job may span nodes, or takes whole cores, if others with the same request did");
    }
}
