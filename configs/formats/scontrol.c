/* What `scontrol show config|nodes|partitions|topology|reservations|licenses` print, one line an
 * item or several, and one command's output or all of them in one file. */
#include "configs/formats/formats.h"

typedef struct {
    bool only_dynamic; /* slurm.conf has told of the others */
    bool in_settings;
    size_t margin; /* the least indent so far: a dump that was pasted may have one throughout */
    GString *item; /* the lines of the one being read */
    Place start;
    GHashTable *alike; /* what a node's fields say -> Alike */
    Record *scratch;
} Dump;

/* Nodes that differ only in name, as if one line had defined them. */
typedef struct {
    Record *record;
    GString *names;
} Alike;

/* Unlike slurm.conf, a dump has free text in it, so the first field with a key counts. */
static void split_item(Reader *reader, const Dump *dump)
{
    g_auto(GStrv) words = g_strsplit_set(dump->item->str, " \t", -1);
    g_array_set_size(dump->scratch->fields, 0);
    for (char **word = words; *word && dump->scratch->fields->len < MAX_FIELDS; word++) {
        char *equals = strchr(*word, '=');
        if (!equals)
            continue;
        *equals = '\0';
        Field field = {reader_text(reader, *word), reader_text(reader, equals + 1), dump->start};
        if (!record_field(dump->scratch, field.key))
            g_array_append_val(dump->scratch->fields, field);
    }
}

/* JobDefaults=DefCpuPerGPU=2,DefMemPerGPU=100 holds two settings. */
static bool set_field(Reader *reader, Record *record, Field field)
{
    if (!same_word(field.key, "JobDefaults"))
        return reader_set(reader, record, field.key, field.value, field.place);
    g_autofree char *pairs = g_strdelimit(g_strdup(field.value), ",", ' ');
    return !is_given(pairs) || pairs_read(reader, pairs, field.place, record);
}

/* The last resort, for a dump that was cut down to CfgTRES=cpu=64,mem=500G,gres/gpu:a100=4. */
static void describe_by_tres(Reader *reader, const char *tres, Record *node)
{
    g_auto(GStrv) items = split_list(tres);
    g_autoptr(GString) gres = g_string_new(NULL);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) pair = g_strsplit(*item, "=", 2);
        if (pair[1] && word_among(pair[0], "cpu mem"))
            reader_set(reader, node, *pair[0] == 'c' ? "CPUs" : "RealMemory", pair[1], node->place);
        else if (pair[1] && g_str_has_prefix(pair[0], "gres/") &&
                 !strstr(tres, reader_format(reader, "%s:", pair[0])))
            g_string_append_printf(gres, "%s:%s,", pair[0], pair[1]);
    }
    if (!record_field(node, "Gres"))
        reader_set(reader, node, "Gres", gres->str, node->place);
    reader_assume(reader, "the dump gives only CfgTRES, so each CPU is taken to be a core");
}

/* Keeps what describes the node, under slurm.conf's keys. */
static Record *describe_node(Reader *reader, const Dump *dump, const char *name)
{
    static const char *const renamed[][2] = {{"CPUTot", "CPUs"}, {"AvailableFeatures", "Features"}};
    Record *node = reader_record(reader, name, dump->start);
    node->dumped = true;
    EACH_VALUE (Field, field, dump->scratch->fields) {
        const char *key = word_among(field->key, "Boards CoreSpecCount CoresPerSocket CPUSpecList "
                                                 "Features Gres MemSpecLimit Partitions RealMemory "
                                                 "Sockets ThreadsPerCore TmpDisk Weight")
                              ? field->key
                              : NULL;
        for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
            key = same_word(field->key, renamed[i][0]) ? renamed[i][1] : key;
        if (key)
            reader_set(reader, node, key, field->value, dump->start);
        else if (same_word(field->key, "RestrictedCoresPerGPU"))
            reader_set(reader, node, field->key,
                       reader_format(reader, "%.*s", (int)strcspn(field->value, "("), field->value),
                       dump->start);
    }
    return node;
}

static bool take_node(Reader *reader, Dump *dump, const char *name)
{
    const char *tres = record_value(dump->scratch, "CfgTRES");
    const char *state = record_value(dump->scratch, "State");
    if (dump->only_dynamic && !(state && strstr(state, "DYNAMIC_NORM")))
        return true;
    Record *node = describe_node(reader, dump, name);
    if (state && g_str_has_prefix(state, "FUTURE"))
        reader_set(reader, node, "State", "FUTURE", dump->start);
    if (!record_field(node, "CPUs") && !tres)
        return reader_fail(reader, dump->start, "node %s has neither CPUTot nor CfgTRES", name);
    if (!record_field(node, "CPUs"))
        describe_by_tres(reader, tres, node);
    if (state && (g_str_has_prefix(state, "DOWN") || strstr(state, "DRAIN")))
        reader_assume(reader, "nodes that were down or drained when the dump was made are up; "
                              "outages come from `sacctmgr show event`");

    g_autoptr(GString) says = g_string_new(NULL);
    EACH_VALUE (Field, field, node->fields)
        g_string_append_printf(says, "%s=%s ", field->key, field->value);
    Alike *alike = g_hash_table_lookup(dump->alike, says->str);
    if (!alike) {
        alike = reader_copy(reader, &(Alike){node, g_string_new(NULL)}, sizeof *alike);
        g_hash_table_insert(dump->alike, (char *)reader_text(reader, says->str), alike);
        g_ptr_array_add(reader->records[RECORD_NODE], node);
    }
    g_string_append_printf(alike->names, "%s,", name);
    return true;
}

static bool take_fields(Reader *reader, const Dump *dump, RecordKind kind, const char *left_out)
{
    const Field *name = &g_array_index(dump->scratch->fields, Field, 0);
    Record *record = reader_add(reader, kind, name->value, dump->start);
    record->dumped = true;
    EACH_VALUE (Field, field, dump->scratch->fields)
        if (field != name && !word_among(field->key, left_out) &&
            !set_field(reader, record, *field))
            return false;
    /* A partition shows the cluster's mode as if it were its own. */
    if (g_strcmp0(record_value(record, "PreemptMode"),
                  record_value(reader->settings, "PreemptMode")) == 0)
        record_remove(record, "PreemptMode");
    if (record_value(record, "Switches"))
        record_remove(record, "Nodes");
    return true;
}

/* Licences that the database holds are in no file, nor among the settings that scontrol shows. */
static bool take_license(Reader *reader, const Dump *dump, const char *name)
{
    const char *total = record_value(dump->scratch, "Total");
    const char *known = record_value(reader->settings, "Licenses");
    if (!total || !same_word(record_value(dump->scratch, "Remote"), "yes"))
        return true;
    g_autofree char *all = g_strdup_printf("%s,%s:%s", known ? known : "", name, total);
    return reader_spend(reader, (int64_t)strlen(all) / 16, dump->start) &&
           reader_set(reader, reader->settings, "Licenses", all, dump->start);
}

/* A reservation of cores has a line for each node. They become CoreIDs=n1:0-3;n2:0,4. */
static bool take_reservation(Reader *reader, const Dump *dump, const char *item)
{
    if (!take_fields(reader, dump, RECORD_RESERVATION, "NodeName CoreIDs"))
        return false;
    g_auto(GStrv) words = g_strsplit_set(item, " \t", -1);
    g_autoptr(GString) cores = g_string_new(NULL);
    const char *node = NULL;
    for (char **word = words; *word; word++)
        if (g_str_has_prefix(*word, "NodeName="))
            node = strchr(*word, '=') + 1;
        else if (node && g_str_has_prefix(*word, "CoreIDs="))
            g_string_append_printf(cores, "%s%s:%s", cores->len ? ";" : "", node,
                                   strchr(*word, '=') + 1);
    const GPtrArray *records = reader->records[RECORD_RESERVATION];
    return !cores->len ||
           reader_set(reader, records->pdata[records->len - 1], "CoreIDs", cores->str, dump->start);
}

static bool finish_item(Reader *reader, Dump *dump)
{
    split_item(reader, dump);
    g_autofree char *item = g_strdup(dump->item->str);
    g_string_truncate(dump->item, 0);
    if (!dump->scratch->fields->len)
        return true;
    const Field *first = &g_array_index(dump->scratch->fields, Field, 0);
    if (same_word(first->key, "NodeName"))
        return take_node(reader, dump, first->value);
    if (same_word(first->key, "PartitionName"))
        return take_fields(reader, dump, RECORD_PARTITION, "NodeSets TotalCPUs TotalNodes TRES");
    if (same_word(first->key, "SwitchName"))
        return take_fields(reader, dump, RECORD_SWITCH, "Level");
    if (same_word(first->key, "BlockName"))
        return take_fields(reader, dump, RECORD_BLOCK, "BlockIndex BlockSize");
    if (same_word(first->key, "ReservationName"))
        return take_reservation(reader, dump, item);
    return !same_word(first->key, "LicenseName") || take_license(reader, dump, first->value);
}

/* "KillWait = 30 sec". Keys with an underscore, such as BOOT_TIME, are facts and not settings. Two
 * ceilings that are not modelled are worth a note only if the site has changed them. */
static bool take_setting(Reader *reader, char *line, Place place)
{
    char *value = g_strchug(strchr(line, '=') + 1);
    value[strcspn(value, " \t")] = '\0';
    line[strcspn(line, " \t[=")] = '\0';
    bool is_default = word_among(reader_format(reader, "%s=%s", line, value),
                                 "MaxArraySize=1001 MaxJobCount=10000");
    return is_default || strchr(line, '_') ||
           set_field(reader, reader->settings, (Field){line, value, place});
}

static bool visit_line(Reader *reader, char *line, Place place, void *state)
{
    Dump *dump = state;
    size_t indent = strspn(line, " \t");
    if (!*g_strstrip(line))
        return true;
    g_autofree char *key = g_strndup(line, strcspn(line, "="));
    /* The plugins' own settings follow under headings of their own. */
    if (!strchr(line, '=')) {
        dump->in_settings = g_str_has_prefix(line, "Configuration data as of");
        reader->settings->dumped |= dump->in_settings;
        return true;
    }
    dump->margin = MIN(dump->margin, indent);
    bool indented = indent > dump->margin;
    if (!indented && word_among(key, "NodeName PartitionName SwitchName BlockName AggregatedBlock "
                                     "ReservationName LicenseName JobId")) {
        if (!finish_item(reader, dump))
            return false;
        dump->in_settings = false;
        dump->start = place;
    } else if (dump->in_settings) {
        return take_setting(reader, line, place);
    } else if (!dump->item->len || word_among(key, "Reason Comment Extra")) {
        return true;
    }
    g_string_append_printf(dump->item, "%s ", line);
    return true;
}

bool scontrol_read(Reader *reader, const ConfigFile *file)
{
    g_autoptr(GString) item = g_string_new(NULL);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    Dump dump = {.only_dynamic = reader->records[RECORD_NODE]->len,
                 .margin = SIZE_MAX,
                 .item = item,
                 .alike = groups,
                 .scratch = reader_record(reader, "", (Place){0})};
    if (!reader->settings->fields->len)
        reader->settings->place = file_start(file);
    bool valid = lines_visit(reader, file, visit_line, &dump) && finish_item(reader, &dump);
    g_autoptr(GList) all = g_hash_table_get_values(groups);
    for (const GList *at = all; at; at = at->next) {
        Alike *alike = at->data;
        alike->record->name = reader_keep(reader, g_string_free(alike->names, false));
    }
    return valid;
}

void scontrol_complete(Reader *reader)
{
    if (!reader->settings->dumped && !record_value(reader->settings, "ClusterName"))
        reader_assume(reader, "there is neither slurm.conf nor the output of `scontrol show "
                              "config`, so Slurm's default settings hold");
    if (reader->records[RECORD_PARTITION]->len)
        return;
    reader_assume(reader, "without the output of `scontrol show partitions`, partitions have no "
                          "limits, and the first is the default");
    EACH (Record, node, reader->records[RECORD_NODE]) {
        const char *listed = record_value(node, "Partitions");
        g_auto(GStrv) names = split_list(listed ? listed : "");
        for (char **name = names; *name && reader->records[RECORD_PARTITION]->len <= MAX_PARTITIONS;
             name++)
            if (!reader_find(reader, RECORD_PARTITION, *name))
                reader_add(reader, RECORD_PARTITION, *name, node->place);
    }
    Place place = reader->settings->place;
    if (!reader->records[RECORD_PARTITION]->len)
        reader_set(reader, reader_add(reader, RECORD_PARTITION, "all", place), "Nodes", "ALL",
                   place);
    reader_set(reader, reader->records[RECORD_PARTITION]->pdata[0], "Default", "YES", place);
}
