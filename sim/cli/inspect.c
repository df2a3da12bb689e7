/* gresim inspect */
#include "reports/pages/overview.h"
#include "sim/cli/options.h"
#include "sim/cli/print.h"
#include "sim/history/amend.h"

static void add_fact(Table *facts, const char *key, const char *heading, CellKind kind,
                     double number)
{
    table_add_column(facts, (Column){key, heading, kind});
    table_number(facts, number < 0 ? NAN : round(number));
}

static void add_text(Table *facts, const char *key, const char *heading, const char *text)
{
    table_add_column(facts, (Column){key, heading, CELL_TEXT});
    table_text(facts, text);
}

static Totals count_hardware(const Cluster *cluster, const NodeSet *nodes)
{
    Totals totals = {0};
    for (int i = 0; i < cluster->node_count; i++) {
        const Node *node = &cluster->nodes[i];
        if (node->state == NODE_ABSENT || (nodes && !nodeset_has(nodes, i)))
            continue;
        totals.nodes++;
        totals.cpus += node->kind->cpus;
        totals.gpus += node->kind->gpus;
        totals.mem_mb += node->kind->mem_mb;
    }
    return totals;
}

static void describe_site(Document *document, const Site *site)
{
    const Cluster *cluster = &site->cluster;
    Totals totals = count_hardware(cluster, NULL);
    document_heading(document, "Cluster");
    Table *facts = document_table(document, "", LAYOUT_FACTS, NULL);
    add_text(facts, "cluster", "Name", cluster->name);
    add_fact(facts, "nodes", "Nodes", CELL_COUNT, totals.nodes);
    add_fact(facts, "cpus", "CPUs", CELL_COUNT, totals.cpus);
    add_fact(facts, "gpus", "GPUs", CELL_COUNT, totals.gpus);
    add_fact(facts, "mem_mb", "Memory, MB", CELL_COUNT, (double)totals.mem_mb);
    add_fact(facts, "partitions", "Partitions", CELL_COUNT, cluster->partition_count);
    add_fact(facts, "associations", "Associations", CELL_COUNT, site->accounts.association_count);
    add_fact(facts, "reservations", "Reservations", CELL_COUNT, site->reservation_count);
    add_fact(facts, "changes", "Dated changes", CELL_COUNT, site->change_count);

    static const Column columns[] = {{"partition", "Partition"},
                                     {"nodes", "Nodes", CELL_COUNT},
                                     {"cpus", "CPUs", CELL_COUNT},
                                     {"gpus", "GPUs", CELL_COUNT},
                                     {"max_time_s", "Longest job", CELL_SECONDS},
                                     {0}};
    Table *table = document_table(document, "partition_sizes", LAYOUT_ROWS, columns);
    for (int i = 0; i < cluster->partition_count; i++) {
        const Partition *partition = &cluster->partitions[i];
        totals = count_hardware(cluster, partition->nodes);
        table_text(table, partition->name);
        table_number(table, totals.nodes);
        table_number(table, totals.cpus);
        table_number(table, totals.gpus);
        table_number(table,
                     partition->max_time_s == UNLIMITED ? NAN : (double)partition->max_time_s);
    }
}

/* How many jobs name each partition, in the order first met; "" stands for none. */
static void describe_demand(Document *document, const Trace *trace, const Site *site)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int i = 0; i < trace->job_count; i++) {
        char *name = (char *)trace->jobs[i].terms->partition;
        if (!name)
            continue;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
        if (!count)
            g_ptr_array_add(names, name);
        g_hash_table_insert(counts, name, GUINT_TO_POINTER(count + 1));
    }
    static const Column columns[] = {{"partition", "Partition"}, {"jobs", "Jobs", CELL_COUNT}, {0}};
    Table *table = document_table(document, "jobs_by_partition",
                                  names->len ? LAYOUT_ROWS : LAYOUT_DATA, columns);
    table->shown_rows = 30;
    EACH (const char, name, names) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
        table_text(table, name);
        table_number(table, count);
        if (site && !strchr(name, ',') && !cluster_find_partition(&site->cluster, name))
            document_finding(
                document, TONE_WARNING,
                "The cluster has no partition %s, so a replay rejects %s. If it was renamed, "
                "say so in " REWRITES_FILE_NAME ": partition=%s -> --partition=NEW",
                name, spell_count(document, count, "job"), name);
    }
}

static void describe_trace(Document *document, const Trace *trace, const Census *census)
{
    int count = trace->job_count;
    if (census->missing)
        document_finding(document, TONE_WARNING, "This trace cannot be replayed: %s",
                         census->missing);
    document_heading(document, "Trace");
    Table *facts = document_table(document, "", LAYOUT_FACTS, NULL);
    add_text(facts, "format", "Format", census->format);
    add_fact(facts, "jobs", "Jobs", CELL_COUNT, (double)census->jobs);
    add_fact(facts, "ran", "Of which started", CELL_COUNT, (double)census->ran);
    add_fact(facts, "replayable", "Can be replayed", CELL_COUNT, count);
    add_fact(facts, "cpu_seconds", "CPU-seconds", CELL_COUNT, census->cpu_seconds);
    add_fact(facts, "gpu_seconds", "GPU-seconds", CELL_COUNT, census->gpu_seconds);
    add_fact(facts, "first_submit", "First submission", CELL_TIME,
             count ? (double)trace->jobs[0].submit : UNTOLD);
    add_fact(facts, "last_submit", "Last submission", CELL_TIME,
             count ? (double)trace->jobs[count - 1].submit : UNTOLD);
    add_fact(facts, "processors", "Processors", CELL_COUNT,
             trace->processors ? trace->processors : UNTOLD);
    add_text(facts, "missing", NULL, census->missing);
}

/* Unlike a report, inspect shows every note. */
static void describe_notes(Document *document, const Site *site, const Trace *trace)
{
    const Notes *notes[3] = {0}, **next = notes;
    if (site && site->notes->list->len)
        *next++ = site->notes;
    if (trace && trace->notes->list->len)
        *next++ = trace->notes;
    if (next == notes && !shared_options.json)
        return;
    overview_add_notes(document, notes)->shown_rows = 0;
}

static Status run(const char *const *paths, GError **error)
{
    if (!*paths && !shared_options.config)
        return status_of(fail(error, "name a trace, or --config PATH, or both"));
    g_autoptr(Site) site = shared_options.config ? options_read_site(error) : NULL;
    if (shared_options.config && !site)
        return STATUS_BAD_INPUT;
    Census census;
    TraceSource source = options_trace_source(paths, site);
    g_autoptr(Trace) trace = *paths ? trace_inspect(&source, &census, error) : NULL;
    if (*paths && (!trace || (site && !history_amend(&site, trace, error))))
        return STATUS_BAD_INPUT;

    g_autoptr(Document) document =
        document_new("What gresim reads in %s", *paths ? *paths : shared_options.config);
    if (site)
        describe_site(document, site);
    if (trace) {
        describe_trace(document, trace, &census);
        describe_demand(document, trace, site);
    }
    describe_notes(document, site, trace);
    return status_of(print_document(document, error));
}

const Command command_inspect = {
    .name = "inspect",
    .arguments = "[TRACE]...",
    .summary = "Show what was understood, skipped and assumed",
    .details = "Counts the jobs of a trace, the hardware of a cluster, or both, without running\n"
               "anything. If a trace cannot be replayed, it says which columns are missing and\n"
               "how to export them.\n\n"
               "Example:\n"
               "  gresim inspect sacct.txt --config /etc/slurm\n",
    .max_arguments = ANY_NUMBER,
    .groups = TAKES_CONFIG | TAKES_TRACE | TAKES_JSON,
    .run = run,
};
