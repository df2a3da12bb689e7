#include "reports/analysis/waits.h"

Waits *waits_new(const StoredRun *run)
{
    Waits *waits = g_new(Waits, 1);
    *waits = (Waits){run, g_byte_array_new(), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return waits;
}

void waits_free(Waits *waits)
{
    g_byte_array_unref(waits->in_window);
    g_hash_table_unref(waits->totals);
    g_free(waits);
}

void waits_add_job(Waits *waits, const StoredJob *job)
{
    guint8 in_window = job->record.in_window;
    g_byte_array_append(waits->in_window, &in_window, 1);
    if (!in_window || job->record.start == TIME_NEVER)
        return;
    LongWait wait = {job->row, job->record.wait_s};
    int at = LONGEST_COUNT;
    for (; at > 0 && waits->longest[at - 1].wait_s < wait.wait_s; at--)
        waits->longest[at] = waits->longest[at - 1];
    waits->longest[at] = wait;
}

void waits_add_wait(Waits *waits, int64_t job, const ReasonTime *spent)
{
    if (job < 1 || job > waits->in_window->len || !waits->in_window->data[job - 1])
        return;
    const Reason *reason = spent->reason;
    const char *key = reason->cause == CAUSE_SCHEDULER ? reason->detail : reason->name;
    ReasonTotal *total = g_hash_table_lookup(waits->totals, key);
    if (!total) {
        total = g_memdup(&(ReasonTotal){reason}, sizeof *total);
        g_hash_table_insert(waits->totals, (char *)key, total);
    }
    total->jobs += total->last_job != job;
    total->last_job = job;
    total->seconds += spent->seconds;
}

static int longest_first(const void *a, const void *b)
{
    const ReasonTotal *first = a, *second = b;
    if (first->seconds == second->seconds)
        return first->reason < second->reason ? -1 : 1;
    return first->seconds > second->seconds ? -1 : 1;
}

GList *waits_reason_totals(const Waits *waits)
{
    return g_list_sort(g_hash_table_get_values(waits->totals), longest_first);
}
