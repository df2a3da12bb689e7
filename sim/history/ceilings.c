/* Limits of a partition that have been lowered since, and that no job can be let past: they change
 * what it is given. */
#include "sim/history/amend.h"

#include <inttypes.h>

typedef enum { CEILING_MEMORY, CEILING_CPUS, CEILINGS } Ceiling;

/* Of the jobs that held more than a ceiling allows today. */
typedef struct {
    PastWork attempts;
    int64_t most;
} Excess;

static int64_t value_today(const Partition *partition, Ceiling ceiling)
{
    int64_t mb = partition->selection.tracks_memory ? partition->defaults.max_mem.mb : 0;
    return ceiling == CEILING_CPUS ? partition->max_cpus_per_node : mb ? mb : INT64_MAX;
}

static const char *key_of(const Partition *partition, Ceiling ceiling)
{
    return ceiling == CEILING_CPUS                            ? "MaxCPUsPerNode"
           : partition->defaults.max_mem.basis == MEM_PER_CPU ? "MaxMemPerCPU"
                                                              : "MaxMemPerNode";
}

static int64_t share(int64_t total, int64_t parts)
{
    return parts ? (total + parts - 1) / parts : 0;
}

/* Slurm does not hold --mem-per-gpu or --mem=0 to the ceiling, nor all that an exclusive job gets.
 */
static int64_t value_held(const Job *job, const Partition *partition, Ceiling ceiling)
{
    const History *held = job->history;
    MemAmount mem = job->request->mem;
    if (ceiling == CEILING_CPUS)
        return job->request->sharing == SHARING_EXCLUSIVE ? 0 : share(held->cpus, held->nodes);
    if (mem.basis == MEM_PER_GPU || !mem.mb)
        return 0;
    return share(held->mem_mb,
                 partition->defaults.max_mem.basis == MEM_PER_CPU ? held->cpus : held->nodes);
}

static void add_job(const Cluster *cluster, const Job *job, Excess (*excesses)[CEILINGS])
{
    const History *held = job->history;
    const char *name = held->partition ? held->partition : job->terms->partition;
    const Partition *partition =
        name ? cluster_find_partition(cluster, name) : cluster->default_partition;
    for (Ceiling ceiling = 0; partition && ceiling < CEILINGS; ceiling++) {
        int64_t value = value_held(job, partition, ceiling);
        if (value <= value_today(partition, ceiling))
            continue;
        Excess *excess = &excesses[partition->index][ceiling];
        Time end = held->end == TIME_NEVER ? held->start : held->end;
        past_work_add(&excess->attempts,
                      &(PastWork){1, job->submit, held->start, end, end - job->submit});
        excess->most = MAX(excess->most, value);
    }
}

/* It outlasts the last such job, in case the replay is late with that. Jobs share MaxCPUsPerNode,
 * so one alone does not show what it was. */
static void write_excess(Amendments *amendments, const Partition *partition, Ceiling ceiling,
                         const Excess *excess)
{
    const char *key = key_of(partition, ceiling);
    int64_t today = value_today(partition, ceiling);
    g_autofree char *then =
        ceiling == CEILING_CPUS ? g_strdup("UNLIMITED") : g_strdup_printf("%" PRId64, excess->most);
    amend_note(amendments, NOTE_DOUBT, excess->attempts.count,
               "recorded jobs of partition %.80s held more than %s=%" PRId64
               " allows, so it is taken to be %s until after the last of them" HOW_TO_PROPOSE,
               partition->name, key, today, then);
    amend_line(amendments, "PartitionName=%s %s=%s", amend_name(amendments, partition->name), key,
               then);
    Time until = excess->attempts.last_end + excess->attempts.longest_s;
    if (until <= amendments->past->last_submit)
        amend_line(amendments, "PartitionName=%s Time=%s %s=%" PRId64,
                   amend_name(amendments, partition->name), amend_time(amendments, until), key,
                   today);
}

static bool has_ceiling(const Cluster *cluster)
{
    for (int i = 0; i < cluster->partition_count; i++)
        if (cluster->partitions[i].defaults.max_mem.mb ||
            cluster->partitions[i].max_cpus_per_node != UNLIMITED)
            return true;
    return false;
}

void amend_ceilings(Amendments *amendments)
{
    const Cluster *cluster = &amendments->site->cluster;
    if (!has_ceiling(cluster))
        return;
    g_autofree void *all = g_malloc0_n(cluster->partition_count, sizeof(Excess[CEILINGS]));
    Excess(*excesses)[CEILINGS] = all;
    EACH_JOB (job, amendments->trace)
        if (job->directives & EXEMPT_FROM_REFUSAL)
            add_job(cluster, job, excesses);
    for (int i = 0; i < cluster->partition_count; i++) {
        const Partition *partition = &cluster->partitions[i];
        for (Ceiling ceiling = 0; ceiling < CEILINGS; ceiling++)
            if (excesses[i][ceiling].most && !partition_has_changes(amendments->site, partition))
                write_excess(amendments, partition, ceiling, &excesses[i][ceiling]);
    }
}
