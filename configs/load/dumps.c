/* Where the dumps beside slurm.conf differ from it, in what `scontrol update` can change. The two
 * spell things differently, so both are built and the results compared. */
#include "configs/formats/formats.h"
#include "configs/site/site.h"
#include "text/units.h"

typedef enum { NUMBER, FLAG, NAME, NAMES, MEMORY } Type;

#define AT(member) offsetof(Partition, member)

/* The settings of a partition that are compared. The keys of one row set the same field. */
static const struct {
    const char *keys;
    Type type;
    size_t offset;
} settings[] = {
    {"AllowAccounts", NAMES, AT(allow_accounts)},
    {"AllowGroups", NAMES, AT(allow_groups)},
    {"AllowQos", NAMES, AT(allow_qos)},
    {"DefaultTime", NUMBER, AT(default_time_s)},
    {"DefCpuPerGPU", NUMBER, AT(defaults.default_cpus_per_gpu)},
    {"DefMemPerCPU DefMemPerNode", MEMORY, AT(defaults.default_mem)},
    {"DenyAccounts", NAMES, AT(deny_accounts)},
    {"DenyQos", NAMES, AT(deny_qos)},
    {"ExclusiveUser Exclusive", FLAG, AT(exclusive_user)},
    {"GraceTime", NUMBER, AT(grace_time_s)},
    {"LLN", FLAG, AT(selection.least_loaded)},
    {"MaxCPUsPerNode", NUMBER, AT(max_cpus_per_node)},
    {"MaxCPUsPerSocket", NUMBER, AT(max_cpus_per_socket)},
    {"MaxMemPerCPU MaxMemPerNode", MEMORY, AT(defaults.max_mem)},
    {"MaxNodes", NUMBER, AT(max_nodes)},
    {"MaxTime", NUMBER, AT(max_time_s)},
    {"MinNodes", NUMBER, AT(min_nodes)},
    {"OverSubscribe Exclusive", NUMBER, AT(over_subscribe)},
    {"OverTimeLimit", NUMBER, AT(over_time_limit_s)},
    {"PreemptMode", NUMBER, AT(preempt_mode)},
    {"PriorityJobFactor", NUMBER, AT(priority_job_factor)},
    {"PriorityTier", NUMBER, AT(priority_tier)},
    {"QOS", NAME, AT(qos)},
    {"ReqResv", FLAG, AT(requires_reservation)},
    {"State", NUMBER, AT(state)},
};

typedef struct {
    Reader *reader; /* of the site, which keeps what is found */
    Reader *copy;   /* of the same files, into which the dumps are read */
    Dumps dumps;
} DumpComparison;

static bool same_value(Type type, const void *a, const void *b)
{
    const MemAmount *first = a, *second = b;
    const char *const *const *names = a, *const *const *others = b;
    switch (type) {
    case NUMBER:
        return *(const int *)a == *(const int *)b;
    case FLAG:
        return *(const bool *)a == *(const bool *)b;
    case NAME:
        return !g_strcmp0(*(const char *const *)a, *(const char *const *)b);
    case NAMES:
        return words_include_all(*names, *others) && words_include_all(*others, *names);
    default:
        return first->basis == second->basis && first->mb == second->mb;
    }
}

static Update *add_update(DumpComparison *comparison, const Record *file, const char *key,
                          const char *in_dump)
{
    Reader *reader = comparison->reader;
    const char *in_file = file ? record_value(file, key) : NULL;
    GArray *updates = comparison->dumps.updates;
    g_array_append_vals(updates,
                        &(Update){.key = reader_text(reader, key),
                                  .in_file = reader_text(reader, in_file ? in_file : ""),
                                  .in_dump = reader_text(reader, in_dump)},
                        1);
    return &g_array_index(updates, Update, updates->len - 1);
}

/* Slurm takes MinNodes=0 as 1, and shows the cluster's PreemptMode as a partition's own. */
static Partition normalised(const Site *site, Partition partition)
{
    if (partition.preempt_mode == PREEMPT_INHERIT)
        partition.preempt_mode = site->preempt.mode;
    partition.min_nodes = MAX(partition.min_nodes, 1);
    return partition;
}

static bool is_listed(const DumpComparison *comparison, guint from, const char *key)
{
    const GArray *updates = comparison->dumps.updates;
    for (guint i = from; i < updates->len; i++)
        if (same_word(g_array_index(updates, Update, i).key, key))
            return true;
    return false;
}

static void compare_partition(DumpComparison *comparison, const Record *file, const Record *dump,
                              Partition in_file, Partition in_dump)
{
    GArray *updates = comparison->dumps.updates;
    guint first = updates->len;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        const void *value = (const char *)&in_dump + settings[i].offset;
        if (same_value(settings[i].type, (const char *)&in_file + settings[i].offset, value))
            continue;
        g_auto(GStrv) keys = g_strsplit(settings[i].keys, " ", -1);
        for (char **key = keys; *key; key++) {
            const Field *field = record_field(dump, *key);
            /* Memory by the CPU and by the node exclude each other, so the file's is cleared. */
            bool clears = settings[i].type == MEMORY && record_value(file, *key) &&
                          record_field(dump, keys[key == keys]);
            if ((field || clears) && !is_listed(comparison, first, *key))
                add_update(comparison, file, *key, field ? field->value : "")->number =
                    settings[i].type == NUMBER ? *(const int *)value : 0;
        }
    }
    if (record_field(dump, "Nodes") && !nodeset_equal(in_file.nodes, in_dump.nodes)) {
        g_autofree char *nodes =
            cluster_format_nodes(&comparison->copy->site.cluster, in_dump.nodes);
        add_update(comparison, file, "Nodes", nodes);
    }
    for (guint i = first; i < updates->len; i++)
        g_array_index(updates, Update, i).partition = reader_text(comparison->reader, file->name);
}

static void add_partition(DumpComparison *comparison, const Record *dump)
{
    g_autoptr(GString) line = g_string_new(NULL);
    EACH_VALUE (Field, field, dump->fields)
        if (is_given(field->value) && !word_among(field->key, "Default State") &&
            keys_know(&partition_keys, field->key) && !strpbrk(field->value, "\"#\\"))
            g_string_append_printf(line, " %s=%s", field->key, field->value);
    add_update(comparison, NULL, "PartitionName", line->str)->partition =
        reader_text(comparison->reader, dump->name);
}

static bool compare_partitions(DumpComparison *comparison)
{
    const Site *site = &comparison->copy->site;
    EACH (const Record, dump, comparison->copy->records[RECORD_PARTITION]) {
        const Partition *in_file = cluster_find_partition(&site->cluster, dump->name);
        const Record *file = reader_find(comparison->reader, RECORD_PARTITION, dump->name);
        Partition in_dump = {0};
        if (!partition_build(comparison->copy, dump, &in_dump))
            return false;
        if (in_file && file)
            compare_partition(comparison, file, dump, normalised(site, *in_file),
                              normalised(site, in_dump));
        else
            add_partition(comparison, dump);
    }
    return true;
}

static int64_t count_gres(const NodeKind *kind, const char *name)
{
    int64_t count = 0;
    for (int i = 0; i < kind->unit_count; i++)
        count += kind->units[i].name == name ? kind->units[i].count : 0;
    return count;
}

static bool has_more_gres(const NodeKind *kind, const NodeKind *other)
{
    for (int i = 0; i < kind->unit_count; i++)
        if (count_gres(kind, kind->units[i].name) > count_gres(other, kind->units[i].name))
            return true;
    return false;
}

/* A node cannot change during a run. So that every recorded job can still run, it only gains
 * features and resources. */
static void compare_node(DumpComparison *comparison, const NodeEntry *entry, const Record *dump,
                         const Node *in_file, const Node *in_dump)
{
    const Record *file = entry->record;
    if (record_value(dump, "Weight") && in_dump->weight != in_file->weight)
        add_update(comparison, file, "Weight", record_value(dump, "Weight"))->node = entry->name;
    if (!words_include_all(in_file->features, in_dump->features)) {
        g_autoptr(GString) all = g_string_new(record_value(dump, "Features"));
        for (const char *const *feature = in_file->features; *feature; feature++)
            if (word_index(in_dump->features, *feature) < 0)
                g_string_append_printf(all, ",%s", *feature);
        add_update(comparison, file, record_value(file, "Feature") ? "Feature" : "Features",
                   all->str)
            ->node = entry->name;
    }
    if (has_more_gres(in_dump->kind, in_file->kind) && !has_more_gres(in_file->kind, in_dump->kind))
        add_update(comparison, file, "Gres", record_value(dump, "Gres"))->node = entry->name;
}

static bool compare_nodes(DumpComparison *comparison)
{
    Reader *copy = comparison->copy;
    g_autoptr(GPtrArray) no_rows = g_ptr_array_new();
    EACH (Record, dump, copy->records[RECORD_NODE]) {
        g_autoptr(GPtrArray) names = reader_expand(copy, dump->name, dump->place);
        Node in_dump;
        NodeKind kind;
        if (!names ||
            !node_line_read(copy, &(NodeEntry){dump->name, dump}, no_rows, &in_dump, &kind))
            return false;
        in_dump.kind = &kind;
        EACH (char, name, names) {
            g_hash_table_add(comparison->dumps.node_names,
                             (char *)reader_text(comparison->reader, name));
            const NodeEntry *entry = g_hash_table_lookup(comparison->reader->entries_by_name, name);
            int index = cluster_find_node(&copy->site.cluster, name);
            if (entry && index >= 0)
                compare_node(comparison, entry, dump, &copy->site.cluster.nodes[index], &in_dump);
        }
    }
    return true;
}

/* scontrol can change no other setting that bears on scheduling. */
static void compare_settings(DumpComparison *comparison)
{
    static const char key[] = "FairShareDampeningFactor";
    const Record *file = comparison->reader->settings;
    const char *in_file = record_value(file, key),
               *in_dump = record_value(comparison->copy->settings, key);
    if (in_dump && !g_str_equal(in_dump, in_file ? in_file : "1"))
        add_update(comparison, file, key, in_dump);
}

/* A controller that starts reads its partitions from slurm.conf again. */
static void read_boot_time(DumpComparison *comparison, const char *text)
{
    const char *line = strstr(text, "BOOT_TIME");
    const char *flags = record_value(comparison->copy->settings, "ReconfigFlags");
    if (!line || (flags && strcasestr(flags, "KeepPartInfo")))
        return;
    line += strlen("BOOT_TIME");
    line += strspn(line, " \t=");
    g_autofree char *value = g_strndup(line, strcspn(line, " \r\n"));
    if (!parse_time(value, comparison->reader->zone, &comparison->dumps.boot))
        comparison->dumps.boot = 0;
}

static bool compare(DumpComparison *comparison)
{
    Reader *copy = comparison->copy;
    g_ptr_array_set_size(copy->records[RECORD_PARTITION], 0);
    EACH_VALUE (ConfigFile, offered, comparison->reader->dumps) {
        ConfigFile file = *offered;
        /* Forgets slurm.conf's nodes, or else only the dump's dynamic nodes would be read. */
        g_ptr_array_set_size(copy->records[RECORD_NODE], 0);
        if (!files_load(copy, &file) || !scontrol_read(copy, &file) || !compare_nodes(comparison))
            return false;
        read_boot_time(comparison, file.text);
    }
    compare_settings(comparison);
    return compare_partitions(comparison);
}

Dumps site_read_dumps(Site *site)
{
    Reader *reader = site->storage;
    DumpComparison comparison = {
        reader, NULL, {reader_array(reader, sizeof(Update)), 0, reader_table(reader, NULL)}};
    ConfigSource source = {.zone = reader->zone};
    source.files = site_files(site, &source.file_count);
    g_autoptr(Site) copy = reader->dumps->len ? site_read(&source, NULL) : NULL;
    if (!copy)
        return comparison.dumps;
    comparison.copy = copy->storage;
    if (!compare(&comparison)) {
        comparison.dumps.fault = reader_text(reader, comparison.copy->error->message);
        g_array_set_size(comparison.dumps.updates, 0);
        g_clear_error(&comparison.copy->error);
    }
    return comparison.dumps;
}
