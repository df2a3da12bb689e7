/* What `scontrol update` changed, and when. A partition's nodes and state are in partitions.c. */
#include "sim/history/node_lines.h"

#include "configs/record.h"
#include "text/units.h"

const Update *update_find(const Amendments *amendments, const char *partition, const char *key)
{
    EACH_VALUE (Update, update, amendments->dumps->updates)
        if (!g_strcmp0(update->partition, partition) && g_str_equal(update->key, key))
            return update;
    return NULL;
}

/* A raised ceiling was in place for the first job that needed it, and a lowered one came after the
 * last job that it would have stopped. 0 if no job tells. */
static Time date_by_jobs(const Trace *trace, const Update *update, const Partition *partition)
{
    bool of_time = g_str_equal(update->key, "MaxTime");
    if (!of_time && !g_str_equal(update->key, "MaxNodes"))
        return 0;
    int before = of_time ? partition->max_time_s : partition->max_nodes;
    Time after_last = 0;
    EACH_JOB (job, trace) {
        int asked = of_time ? job->limit_s : job->request->min_nodes;
        if (asked <= MIN(before, update->number) || asked > MAX(before, update->number) ||
            !(job->directives & EXEMPT_FROM_REFUSAL) ||
            g_strcmp0(job->terms->partition, partition->name))
            continue;
        if (update->number > before)
            return job->submit;
        after_last = MAX(after_last, job->history->start + 1);
    }
    return after_last;
}

static void write_partition_update(Amendments *amendments, const Update *update)
{
    const Partition *partition =
        cluster_find_partition(&amendments->site->cluster, update->partition);
    const PastWork *all = &amendments->past->all;
    if (partition_has_changes(amendments->site, partition))
        return;
    Time shown = date_by_jobs(amendments->trace, update, partition), boot = amendments->dumps->boot;
    Time time = shown ? shown : boot;
    if (time > all->last_end) {
        amend_note(amendments, NOTE_SKIPPED, 1,
                   "%s=%.80s in the dump of partition %.80s, which was set after the recorded jobs",
                   update->key, update->in_dump, partition->name);
        return;
    }
    bool dated = time > all->first_submit;
    g_autofree char *when = format_time(time);
    amend_note(amendments, NOTE_DOUBT, 1,
               "partition %.80s has %s=%.80s in the dump but not in slurm.conf, which is taken to "
               "hold %s%s%s" HOW_TO_PROPOSE,
               partition->name, update->key, update->in_dump, dated ? "from " : "throughout",
               dated ? when : "", shown ? ", as its jobs show" : "");
    amend_line(amendments, "PartitionName=%s%s%s %s=%s Replaces=%s",
               amend_name(amendments, partition->name), dated ? " Time=" : "",
               dated ? amend_time(amendments, time) : "", update->key,
               amend_name(amendments, update->in_dump), amend_name(amendments, update->in_file));
}

static void write_node_updates(Amendments *amendments, const char *key)
{
    NodeLines *lines = node_lines_new(amendments);
    EACH_VALUE (Update, update, amendments->dumps->updates)
        if (update->node && g_str_equal(update->key, key)) {
            g_autofree char *after =
                g_strdup_printf(" %s=%s Replaces=%s", key, amend_name(amendments, update->in_dump),
                                amend_name(amendments, update->in_file));
            node_lines_add(lines, "NodeName=", update->node, after);
        }
    g_autofree char *text = g_strdup_printf(
        "%s in the dump is not that of slurm.conf, and is taken to hold throughout" HOW_TO_PROPOSE,
        key);
    node_lines_finish(lines, NOTE_DOUBT, text);
}

void amend_updates(Amendments *amendments)
{
    if (amendments->dumps->fault)
        amend_note(amendments, NOTE_SKIPPED, 1, "what `scontrol update` may have changed: %s",
                   amendments->dumps->fault);
    EACH_VALUE (Update, update, amendments->dumps->updates) {
        if (g_str_equal(update->key, "PartitionName")) {
            amend_note(
                amendments, NOTE_DOUBT, 1,
                "partition %.80s is only in the dump, and is taken from there" HOW_TO_PROPOSE,
                update->partition);
            amend_line(amendments, "AddPartition=%s%s", amend_name(amendments, update->partition),
                       update->in_dump);
        } else if (update->partition && !word_among(update->key, "Nodes State")) {
            write_partition_update(amendments, update);
        } else if (!update->partition && !update->node) {
            amend_note(amendments, NOTE_DOUBT, 1,
                       "%s=%.80s is in the dump but not in slurm.conf, and is taken to hold "
                       "throughout" HOW_TO_PROPOSE,
                       update->key, update->in_dump);
            amend_line(amendments, "%s=%s Replaces=%s", update->key,
                       amend_name(amendments, update->in_dump),
                       amend_name(amendments, update->in_file));
        }
    }
    static const char *const node_keys[] = {"Weight", "Features", "Feature", "Gres"};
    for (size_t i = 0; i < G_N_ELEMENTS(node_keys); i++)
        write_node_updates(amendments, node_keys[i]);
}
