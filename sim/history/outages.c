/* Which recorded outages requeued jobs. Most nodes go DOWN when they are idle or drained, so a job
 * that the replay happens to have there must not pay for it. */
#include "sim/history/node_lines.h"

#include "configs/record.h"

/* The database may date a node's failure and its jobs' ends this far apart. */
enum { SLACK_S = 10 * MINUTE_S };

typedef struct {
    Time end;
    bool is_final; /* the job was not requeued */
} Failure;

/* PastNode -> GArray of Failure */
static GHashTable *find_failures(const Amendments *amendments)
{
    GHashTable *failures = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    EACH_JOB (job, amendments->trace)
        EACH_ATTEMPT (at, job) {
            if (at.outcome != JOB_NODE_FAIL || !at.history->nodelist ||
                at.history->end == TIME_NEVER)
                continue;
            g_autoptr(GPtrArray) nodes = past_nodes_named(amendments->past, at.history->nodelist);
            EACH (PastNode, node, nodes) {
                GArray *own = g_hash_table_lookup(failures, node);
                if (!own)
                    g_hash_table_insert(failures, node,
                                        own = g_array_new(false, false, sizeof(Failure)));
                g_array_append_vals(own, &(Failure){at.history->end, !at.earlier}, 1);
            }
        }
    return failures;
}

/* When the event requeued jobs on a node with these failures; or TIME_NEVER. A job that was not
 * requeued fails by itself, and is given its last second to do so. */
static Time time_of_failure(const NodeEvent *event, const GArray *failures)
{
    Time time = event->start;
    bool requeued = false;
    for (guint i = 0; failures && i < failures->len; i++) {
        const Failure *failure = &g_array_index(failures, Failure, i);
        if (ABS(failure->end - event->start) > SLACK_S || failure->end > event->end)
            continue;
        time = MAX(time, failure->end + failure->is_final);
        requeued |= !failure->is_final;
    }
    return requeued ? time : TIME_NEVER;
}

static void write_failure(NodeLines *lines, Amendments *amendments, const NodeEvent *event,
                          const PastNode *node, Time time)
{
    g_autofree char *state =
        event->end == TIME_NEVER
            ? g_strdup("DOWN")
            : g_strdup_printf("DOWN Until=%s", amend_time(amendments, MAX(event->end, time + 1)));
    node_lines_add_change(lines, time, state, node->name);
}

static bool is_recorded_down(const NodeEvent *event)
{
    return event->is_recorded && event->state == NODE_DOWN;
}

void amend_outages(Amendments *amendments)
{
    const GArray *events = site_node_events(amendments->site);
    int64_t harmless = 0;
    EACH_VALUE (NodeEvent, event, events)
        harmless += is_recorded_down(event);
    if (!harmless || !amendments->past->all.count)
        return;
    g_autoptr(GHashTable) failures = find_failures(amendments);
    NodeLines *lines = node_lines_new(amendments);
    EACH_VALUE (NodeEvent, event, events) {
        if (!is_recorded_down(event))
            continue;
        g_autoptr(GPtrArray) nodes = past_nodes_named(amendments->past, event->nodes);
        bool ended_jobs = false;
        EACH (const PastNode, node, nodes) {
            Time time = time_of_failure(event, g_hash_table_lookup(failures, node));
            if (time != TIME_NEVER)
                write_failure(lines, amendments, event, node, time);
            ended_jobs |= time != TIME_NEVER;
        }
        harmless -= ended_jobs;
    }
    if (harmless)
        amend_note(amendments, NOTE_ASSUMED, harmless,
                   "a node that went DOWN without requeueing a job only takes no new ones");
    amend_line(amendments, "RecordedDown=DRAIN");
    node_lines_finish(lines, NOTE_ASSUMED,
                      "a failure that requeued recorded jobs ends those that the replay has there");
}
