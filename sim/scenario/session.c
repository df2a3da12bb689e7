/* Follows the jobs of a scenario, and prints them as the recordings do. */
#include "sim/scenario/session.h"

#include <inttypes.h>

void session_say(Session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(session->answer, g_strchomp(g_strdup_vprintf(format, arguments)));
    va_end(arguments);
}

void *session_keep(Session *session, void *block)
{
    g_ptr_array_add(session->kept, block);
    return block;
}

static void on_submitted(void *self, G_GNUC_UNUSED Time now, const JobRun *run)
{
    Session *session = self;
    Watched *watched = g_new(Watched, 1);
    *watched = (Watched){.job = run->job, .run = run, .printed_state = -1};
    g_ptr_array_add(session->watched, watched);
}

static void on_finished(void *self, G_GNUC_UNUSED Time now, const JobRun *run)
{
    Session *session = self;
    Watched *watched = session->watched->pdata[run->sequence];
    watched->run = NULL;
    watched->last_state = run->state;
    watched->refusal = refusal_text(run->refusal);
}

Observer session_watcher(Session *session)
{
    return (Observer){.self = session, .submitted = on_submitted, .finished = on_finished};
}

static void say_placement(Session *session, const Placement *placement)
{
    const Cluster *cluster = &session->site->cluster;
    /* scontrol stops at the last node that has a core. */
    int count = placement->share_count;
    while (count > 1 && coreset_is_empty(&placement->shares[count - 1].cores))
        count--;
    for (int i = 0; i < count; i++) {
        const NodeShare *share = &placement->shares[i];
        g_autoptr(GString) cpus = g_string_new(NULL), gres = g_string_new(NULL);
        placement_append_cpu_ids(cpus, cluster, share);
        placement_append_gres(gres, cluster, placement, share);
        if (placement->grant_count && !share->grant_count)
            g_string_assign(gres, "(null)");
        session_say(session, "  %s CPU_IDs=%s Mem=%" PRId64 "%s%s",
                    cluster->nodes[share->reader].name, cpus->str, share->mem_mb,
                    gres->len ? " GRES=" : "", gres->str);
    }
}

static void say_job(Session *session, const Watched *watched, JobState state)
{
    g_autoptr(GString) id = g_string_new(NULL);
    g_autofree char *word = g_ascii_strdown(job_state_name(state), -1);
    const JobRun *run = watched->run;
    job_id_append(id, &watched->job->id);
    if (state == JOB_PENDING)
        session_say(session, "job %s pending: %s", id->str,
                    run && run->reason ? run->reason->name : "None");
    else
        session_say(session, "job %s %s", id->str, word);
    if (state == JOB_RUNNING && run)
        say_placement(session, run->placement);
}

static int compare_jobs(const void *a, const void *b)
{
    const JobId *first = &(*(Watched *const *)a)->job->id;
    const JobId *second = &(*(Watched *const *)b)->job->id;
    if (first->number != second->number)
        return first->number < second->number ? -1 : 1;
    return first->task - second->task;
}

static JobState state_of(const Watched *watched)
{
    return watched->run ? watched->run->state : watched->last_state;
}

void session_settle(Session *session)
{
    controller_settle(session->ctld);
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (guint i = 0; i < session->watched->len; i++) {
        Watched *watched = session->watched->pdata[i];
        if (watched->printed_state != (int)state_of(watched))
            g_ptr_array_add(changed, watched);
    }
    g_ptr_array_sort(changed, compare_jobs);
    for (guint i = 0; i < changed->len; i++) {
        Watched *watched = changed->pdata[i];
        watched->printed_state = (int)state_of(watched);
        say_job(session, watched, state_of(watched));
    }
}
