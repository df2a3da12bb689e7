/* gresim audit: the checker, on what a real cluster's jobs hold. */
#include "model/check/checker.h"
#include "sim/cli/options.h"
#include "sim/cli/print.h"
#include "workloads/snapshot/snapshot.h"

typedef struct {
    const Cluster *cluster;
    Table *table;
} Findings;

static const Column columns[] = {
    {"id", NULL, CELL_COUNT},        {"time", NULL, CELL_TIME},
    {"job_id", "Job", CELL_TEXT},    {"node", "Node", CELL_TEXT},
    {"kind", "Kind", CELL_TEXT},     {"severity", "Severity", CELL_TEXT},
    {"detail", "Detail", CELL_TEXT}, {NULL},
};

/* A dump lacks the options that could explain an excess allocation, so that is not reported. */
static bool can_be_told(AnomalyKind kind)
{
    return kind != ANOMALY_EXCESS_ALLOCATION;
}

static void add_anomaly(void *self, const Anomaly *anomaly)
{
    const Findings *findings = self;
    const AnomalyType *type = &anomaly_types[anomaly->kind];
    Table *table = findings->table;
    if (!can_be_told(anomaly->kind))
        return;
    g_autoptr(GString) id = g_string_new(NULL);
    job_id_append(id, &anomaly->job->id);
    table_number(table, table_row_count(table) + 1);
    table_number(table, time_amount(anomaly->time));
    table_text(table, id->str);
    table_text(table,
               anomaly->node == NO_NODE ? NULL : findings->cluster->nodes[anomaly->node].name);
    table_text(table, type->name);
    table_text(table, severity_name(type->severity));
    table_text(table, anomaly->detail);
}

/* Jobs that have ended come first, each alone; then the others in the order of their starts. */
static int compare_jobs(const void *a, const void *b)
{
    const JobRun *first = &(*(HeldJob *const *)a)->run, *second = &(*(HeldJob *const *)b)->run;
    if (first->state != second->state) {
        static const int ranks[] = {[JOB_COMPLETED] = 0, [JOB_SUSPENDED] = 1, [JOB_RUNNING] = 2};
        return ranks[first->state] - ranks[second->state];
    }
    return (first->start > second->start) - (first->start < second->start);
}

static void show_jobs(const Observer *observer, const Cluster *cluster, GPtrArray *jobs)
{
    /* A node that is drained now was in service when its jobs started. */
    g_autoptr(NodeSet) all = nodeset_new(cluster->node_count);
    for (int node = 0; node < cluster->node_count; node++)
        nodeset_add(all, node);
    observer->changed(observer->self, 0, &(SiteChange){.nodes = all, .state = NODE_UP});

    g_ptr_array_sort(jobs, compare_jobs);
    for (guint i = 0; i < jobs->len; i++) {
        const JobRun *run = &((HeldJob *)jobs->pdata[i])->run;
        observer->started(observer->self, run->start, run);
        if (run->state == JOB_SUSPENDED)
            observer->suspended(observer->self, run->start, run, false);
        if (run->state == JOB_COMPLETED)
            observer->stopped(observer->self, run->start, run);
    }
}

static bool states_affinity(const Site *site)
{
    int count;
    const ConfigFile *files = site_files(site, &count);
    for (int i = 0; i < count; i++)
        if (g_regex_match_simple("^[^#\n]*\\bFile\\s*=[^#\n]*\\b(Cores|CPUs)\\s*=|"
                                 "^[^#\n]*\\b(Cores|CPUs)\\s*=[^#\n]*\\bFile\\s*=",
                                 files[i].text, G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW,
                                 0))
            return true;
    return false;
}

static void conclude(Document *document, const Snapshot *snapshot, const AnomalyCounts *counts)
{
    double errors = (double)anomaly_total(counts, SEVERITY_ERROR);
    document_finding(document, errors > 0 ? TONE_WARNING : TONE_GOOD, "%s in %s with nodes.",
                     errors > 0 ? spell_count(document, errors, "error") : "No error",
                     spell_count(document, snapshot->jobs->len, "job"));
    if (snapshot->vague_count)
        document_finding(
            document, TONE_PLAIN,
            "For %s the file does not name every core and GPU, so amounts stand in for "
            "them. `scontrol -d show job` tells more.",
            spell_count(document, snapshot->vague_count, "job"));
    for (int kind = 0; kind < ANOMALY_KIND_COUNT; kind++)
        if (counts->found[kind] > anomaly_quota(kind) && can_be_told(kind))
            document_finding(document, TONE_PLAIN, "%s was found %s; the first %d are listed.",
                             anomaly_types[kind].name,
                             spell_count(document, (double)counts->found[kind], "time"),
                             anomaly_quota(kind));
}

static Status run(const char *const *arguments, GError **error)
{
    g_autoptr(Site) site = options_read_site(error);
    g_autoptr(Snapshot) snapshot =
        site ? snapshot_read(arguments[0], &site->cluster, states_affinity(site), error) : NULL;
    if (!snapshot)
        return STATUS_BAD_INPUT;
    g_autoptr(Document) document = document_new("Audit of %s", arguments[0]);
    Findings findings = {&site->cluster,
                         document_table(document, "anomalies", LAYOUT_ROWS, columns)};
    g_autoptr(Checker) checker = checker_new(site, add_anomaly, &findings);
    Observer observer = checker_observer(checker);
    show_jobs(&observer, &site->cluster, snapshot->jobs);
    conclude(document, snapshot, checker_counts(checker));
    if (!print_document(document, error))
        return STATUS_BAD_INPUT;
    return anomaly_total(checker_counts(checker), SEVERITY_ERROR) ? STATUS_FOUND_FAULT
                                                                  : STATUS_DONE;
}

const Command command_audit = {
    .name = "audit",
    .arguments = "JOBS.txt",
    .summary = "Check what a real cluster's jobs hold",
    .details =
        "Runs the checker on the output of `scontrol -d show job`, from Slurm 18.08 or later.\n"
        "It finds cores, GPUs and memory that are booked twice, and jobs that lack what\n"
        "they asked for. The exit status is 1 if it finds an error.\n\n"
        "Example:\n  scontrol -d show job | gresim audit - --config /etc/slurm\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .groups = TAKES_CONFIG | TAKES_JSON,
    .run = run,
};
