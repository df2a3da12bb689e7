/* What the rows of tables mean, other than those of associations. */
#include "configs/formats/formats.h"

#include "model/hostlist.h"
#include "text/units.h"

bool row_enlist(Reader *reader, RecordKind kind, Record *row, const char *key)
{
    if (!(row->name = record_value(row, key)))
        return reader_fail(reader, row->place, "the row has no %s", key);
    record_remove(row, key);
    g_ptr_array_add(reader->records[kind], row);
    return true;
}

static bool visit_qos(Reader *reader, Record *row)
{
    record_rename(row, "GrpTRESRunMin", "GrpTRESRunMins");
    return row_enlist(reader, RECORD_QOS, row, "Name");
}

bool qos_table_read(Reader *reader, const ConfigFile *file)
{
    return table_visit(reader, file, "Name", visit_qos);
}

/* NULL for a state in which the node is there to be used, as when it is powered down. */
static const char *outage_of(const char *state)
{
    static const char *const unusable[] = {"DRAIN", "DRNG", "FAIL", "MAINT",
                                           "INVAL", "BOOT", "UNK"};
    if (strcasestr(state, "FUT"))
        return "FUTURE";
    if (strcasestr(state, "DOWN") == state || strcasestr(state, "+DOWN"))
        return "DOWN";
    for (size_t i = 0; i < G_N_ELEMENTS(unusable); i++)
        if (strcasestr(state, unusable[i]))
            return "DRAIN";
    return NULL;
}

/* Of the cluster's events, those with a list of nodes tell which it had from then on. */
static bool visit_cluster_event(Reader *reader, const Record *row)
{
    ClusterEvent event = {TIME_NEVER, TIME_NEVER, record_value(row, "ClusterNodes")};
    const Field *start = record_field(row, "TimeStart"), *end = record_field(row, "TimeEnd");
    const char *cluster = record_value(row, "Cluster");
    const char *own = record_value(reader->settings, "ClusterName");
    if (!event.nodes || !start || (cluster && own && !same_word(cluster, own)))
        return true;
    if (g_str_has_suffix(event.nodes, "+"))
        return reader_skip(reader, "events whose ClusterNodes is cut short; export with -P");
    g_autoptr(GError) error = NULL;
    g_autofree char *folded = hostlist_unsorted(event.nodes, &error);
    if (!folded)
        return reader_fail(reader, row->place, "%s", error->message);
    if (!as_moment(reader, start, NULL, &event.start) ||
        (end && !as_moment(reader, end, NULL, &event.end)))
        return false;
    if (event.start != TIME_NEVER)
        g_array_append_val(reader->cluster_events, event);
    return true;
}

static bool visit_event(Reader *reader, Record *row)
{
    const char *state = record_value(row, "State");
    const char *outage = state ? outage_of(state) : NULL;
    if (!record_value(row, "NodeName") || !state)
        return visit_cluster_event(reader, row);
    if (!outage)
        return reader_skip(reader, "events in the state %.40s, which leaves a node usable", state);
    if (!record_value(row, "TimeEnd") && !record_value(row, "Duration"))
        reader_assume(reader, "outages with neither TimeEnd nor Duration never end");
    record_rename(row, "TimeStart", "Time");
    record_rename(row, "TimeEnd", "Until");
    g_ptr_array_add(reader->records[RECORD_CHANGE], row);
    return reader_set(reader, row, "State", outage, row->place);
}

bool event_table_read(Reader *reader, const ConfigFile *file)
{
    return table_visit(reader, file, "TimeStart", visit_event);
}

static bool visit_reservation(Reader *reader, Record *row)
{
    record_rename(row, "TimeStart", "StartTime");
    record_rename(row, "TimeEnd", "EndTime");
    record_rename(row, "NodeName", "Nodes");
    return row_enlist(reader, RECORD_RESERVATION, row, "Name");
}

bool reservation_table_read(Reader *reader, const ConfigFile *file)
{
    return table_visit(reader, file, "TimeStart", visit_reservation);
}

/* A job of Alibaba's trace may ask for thousandths of a GPU, so each GPU has 1000 shards. */
static bool visit_alibaba_node(Reader *reader, Record *row)
{
    const char *name = record_value(row, "sn"), *model = record_value(row, "model");
    const char *keys[] = {"cpu_milli", "memory_mib", "gpu"};
    int64_t counts[G_N_ELEMENTS(keys)];
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (!name || !record_value(row, keys[i]) ||
            !parse_integer(record_value(row, keys[i]), 0, INT32_MAX, &counts[i]))
            return reader_fail(reader, row->place, "expected a name and a number for %s", keys[i]);
    g_autofree char *gres = counts[2]
                                ? g_strdup_printf("gpu:%s%s%d,shard:%d000", model ? model : "",
                                                  model ? ":" : "", (int)counts[2], (int)counts[2])
                                : g_strdup("");
    g_autofree char *pairs =
        g_strdup_printf("CoresPerSocket=%d RealMemory=%d Features=\"%s\" Gres=\"%s\"",
                        (int)(counts[0] / 1000), (int)counts[1], model ? model : "", gres);
    return pairs_read(reader, pairs, row->place, reader_add(reader, RECORD_NODE, name, row->place));
}

bool alibaba_nodes_read(Reader *reader, const ConfigFile *file)
{
    ConfigFile settings = *file;
    settings.text = "ClusterName=alibaba SelectTypeParameters=CR_CPU_Memory GresTypes=gpu,shard\n"
                    "PartitionName=all Nodes=ALL Default=YES\n";
    reader_assume(reader, "a list of nodes tells no policy, so Slurm's defaults hold; each GPU has "
                          "1000 shards");
    return slurm_conf_read(reader, &settings) &&
           table_visit(reader, file, "cpu_milli", visit_alibaba_node);
}
