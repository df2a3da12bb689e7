/* What the rows of each kind of table mean. */
#include "configs/formats/formats.h"

#include "text/units.h"

static void rename_field(Record *row, const char *from, const char *to)
{
    EACH_VALUE (Field, field, row->fields)
        if (same_word(field->key, from))
            field->key = to;
}

/* Makes the row a record that is named by one of its cells. */
static bool enlist(Reader *reader, RecordKind kind, Record *row, const char *key)
{
    if (!(row->name = record_value(row, key)))
        return reader_fail(reader, row->place, "the row has no %s", key);
    record_remove(row, key);
    g_ptr_array_add(reader->records[kind], row);
    return true;
}

static bool visit_qos(Reader *reader, Record *row)
{
    rename_field(row, "GrpTRESRunMin", "GrpTRESRunMins");
    return enlist(reader, RECORD_QOS, row, "Name");
}

bool qos_table_read(Reader *reader, const ConfigFile *file)
{
    return sheet_visit(reader, file, "Name", visit_qos);
}

static bool visit_association(Reader *reader, Record *row)
{
    rename_field(row, "DefQOS", "DefaultQOS");
    rename_field(row, "GrpTRESRunMin", "GrpTRESRunMins");
    rename_field(row, "ParName", "Parent");
    rename_field(row, "ParentName", "Parent");
    Record *root = accounts_root(reader, row->place);
    if (record_value(row, "User")) {
        record_remove(row, "Parent");
        rename_field(row, "Account", "Parent");
        return enlist(reader, RECORD_USER, row, "User");
    }
    if (g_strcmp0(record_value(row, "Account"), root->name) == 0) {
        record_remove(row, "Account");
        root->fields = row->fields;
        return true;
    }
    if (!record_value(row, "Parent")) {
        reader_assume(reader, "%s has no ParentName column, so every account is under root",
                      row->place.file);
        reader_set(reader, row, "Parent", root->name, row->place);
    }
    return enlist(reader, RECORD_ACCOUNT, row, "Account");
}

bool association_table_read(Reader *reader, const ConfigFile *file)
{
    return sheet_visit(reader, file, "User", visit_association);
}

static bool visit_usage(Reader *reader, Record *row)
{
    return enlist(reader, RECORD_USAGE, row, "Account");
}

/* sshare indents each account under its parent. It may list only some users, and tells neither
 * their QOS nor their limits. */
static bool derive_accounts(Reader *reader)
{
    g_autoptr(GPtrArray) above = g_ptr_array_new();
    EACH (Record, row, reader->records[RECORD_USAGE]) {
        const char *user = record_value(row, "User"), *shares = record_value(row, "RawShares");
        const char *partition = record_value(row, "Partition"), *parent = row->name;
        accounts_root(reader, row->place);
        if (!user && g_str_equal(row->name, "root"))
            continue;
        if (!user) {
            while (above->len && ((Record *)above->pdata[above->len - 1])->indent >= row->indent)
                g_ptr_array_remove_index(above, above->len - 1);
            parent = above->len ? ((Record *)above->pdata[above->len - 1])->name : "root";
            g_ptr_array_add(above, row);
        }
        Record *record = reader_add(reader, user ? RECORD_USER : RECORD_ACCOUNT,
                                    user ? user : row->name, row->place);
        record->dumped = true;
        record_set(record, (Field){"Parent", parent, row->place});
        record_set(record, (Field){"Fairshare", shares, row->place});
        record_set(record, (Field){"Partition", partition, row->place});
    }
    reader->accounts_partial = true;
    return reader_assume(reader, "there is no accounts.cfg, so accounts and shares are those that "
                                 "sshare shows, open to all and without limits");
}

bool sshare_read(Reader *reader, const ConfigFile *file)
{
    return sheet_visit(reader, file, "RawUsage", visit_usage) &&
           (reader->records[RECORD_ACCOUNT]->len || derive_accounts(reader));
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

static bool visit_event(Reader *reader, Record *row)
{
    const char *state = record_value(row, "State");
    const char *outage = state ? outage_of(state) : NULL;
    if (!record_value(row, "NodeName") || !state)
        return true; /* an event of the cluster as a whole */
    if (!outage)
        return reader_skip(reader, "events in the state %.40s, which leaves a node usable", state);
    if (!record_value(row, "TimeEnd") && !record_value(row, "Duration"))
        reader_assume(reader, "outages with neither TimeEnd nor Duration never end");
    rename_field(row, "TimeStart", "Time");
    rename_field(row, "TimeEnd", "Until");
    g_ptr_array_add(reader->records[RECORD_CHANGE], row);
    return reader_set(reader, row, "State", outage, row->place);
}

bool event_table_read(Reader *reader, const ConfigFile *file)
{
    return sheet_visit(reader, file, "TimeStart", visit_event);
}

static bool visit_reservation(Reader *reader, Record *row)
{
    rename_field(row, "TimeStart", "StartTime");
    rename_field(row, "TimeEnd", "EndTime");
    rename_field(row, "NodeName", "Nodes");
    return enlist(reader, RECORD_RESERVATION, row, "Name");
}

bool reservation_table_read(Reader *reader, const ConfigFile *file)
{
    return sheet_visit(reader, file, "TimeStart", visit_reservation);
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
           sheet_visit(reader, file, "cpu_milli", visit_alibaba_node);
}
