/* Partitions. Each starts from the cluster's selection and defaults. */
#include "configs/site/site.h"

#include "configs/formats/formats.h"
#include "text/units.h"

#define AT(member) offsetof(Partition, member)

static const Word states[] = {{"UP", PARTITION_UP},
                              {"DOWN", PARTITION_DOWN},
                              {"DRAIN", PARTITION_DRAIN},
                              {"INACTIVE", PARTITION_INACTIVE},
                              {0}};

static bool as_sharing(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key,
                       void *target)
{
    Partition *partition = target;
    g_auto(GStrv) parts = g_strsplit(field->value, ":", 2);
    bool forced = same_word(parts[0], "FORCE"), shared = forced || same_word(parts[0], "YES");
    int64_t jobs = shared ? 4 : 1;
    if (shared ? parts[1] && !parse_integer(parts[1], 1, INT16_MAX, &jobs)
               : !word_among(field->value, "NO EXCLUSIVE"))
        return odd_value(reader, field, "NO, YES[:COUNT], FORCE[:COUNT] or EXCLUSIVE");
    partition->max_share = (int)jobs;
    partition->over_subscribe = forced                             ? SHARE_FORCE
                                : jobs > 1                         ? SHARE_YES
                                : same_word(parts[0], "EXCLUSIVE") ? SHARE_EXCLUSIVE
                                                                   : SHARE_NO;
    return true;
}

static bool as_exclusive(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key,
                         void *target)
{
    Partition *partition = target;
    if (!word_among(field->value, "NO NONE NODE USER TOPO"))
        return bad_value(reader, field, "NO, NODE, USER or TOPO");
    partition->exclusive_user = same_word(field->value, "USER");
    partition->exclusive_topo = same_word(field->value, "TOPO");
    if (same_word(field->value, "NODE"))
        partition->over_subscribe = SHARE_EXCLUSIVE;
    else if (partition->over_subscribe == SHARE_EXCLUSIVE && !partition->exclusive_user)
        partition->over_subscribe = SHARE_NO;
    return true;
}

static bool as_selection(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key,
                         void *target)
{
    Selection *selection = target;
    if (same_word(field->value, "NONE"))
        return true;
    if (!word_among(field->value, "CR_Core CR_Core_Memory CR_Socket CR_Socket_Memory"))
        return odd_value(reader, field, "CR_Core, CR_Core_Memory, CR_Socket or CR_Socket_Memory");
    /* A partition can choose only where the cluster hands out cores or sockets. */
    if (selection->unit == UNIT_CORE || selection->unit == UNIT_SOCKET) {
        selection->unit = strcasestr(field->value, "Socket") ? UNIT_SOCKET : UNIT_CORE;
        selection->tracks_memory = strcasestr(field->value, "Memory") != NULL;
    }
    return true;
}

static bool as_least_loaded(Reader *reader, const Field *field, const Key *key, void *target)
{
    bool valid = as_bool(reader, field, key, target);
    *(bool *)target |= reader->site.cluster.selection.least_loaded;
    return valid;
}

static const Key partition_fields[] = {
    {"AllowAccounts", as_names, AT(allow_accounts)},
    {"AllowGroups"},
    {"AllowQos", as_names, AT(allow_qos)},
    {"Default"},
    {"DefaultTime", as_time_limit, AT(default_time_s)},
    {"DefCpuPerGPU", as_int, AT(defaults.default_cpus_per_gpu)},
    {"DefMemPerCPU", as_memory, AT(defaults.default_mem), .value = MEM_PER_CPU},
    {"DefMemPerGPU", as_megabytes, AT(defaults.default_mem_per_gpu_mb)},
    {"DefMemPerNode", as_memory, AT(defaults.default_mem), .value = MEM_PER_NODE},
    {"DenyAccounts", as_names, AT(deny_accounts)},
    {"DenyQos", as_names, AT(deny_qos)},
    {"ExclusiveTopo", as_bool, AT(exclusive_topo)},
    {"ExclusiveUser", as_bool, AT(exclusive_user)},
    {"Shared", as_sharing},
    {"OverSubscribe", as_sharing},
    {"Exclusive", as_exclusive},
    {"GraceTime", as_int, AT(grace_time_s)},
    {"LLN", as_least_loaded, AT(selection.least_loaded)},
    {"MaxCPUsPerNode", as_int, AT(max_cpus_per_node), .value = -1},
    {"MaxCPUsPerSocket", as_int, AT(max_cpus_per_socket), .value = -1},
    {"MaxMemPerCPU", as_memory, AT(defaults.max_mem), .value = MEM_PER_CPU},
    {"MaxMemPerNode", as_memory, AT(defaults.max_mem), .value = MEM_PER_NODE},
    {"MaxNodes", as_int, AT(max_nodes), .value = -1},
    {"MaxTime", as_time_limit, AT(max_time_s)},
    {"MinNodes", as_int, AT(min_nodes)},
    {"Nodes"},
    {"OverTimeLimit", as_minutes, AT(over_time_limit_s)},
    {"PreemptMode", as_preempt_mode, AT(preempt_mode)},
    {"PriorityJobFactor", as_int, AT(priority_job_factor)},
    {"PriorityTier", as_int, AT(priority_tier)},
    {"Priority", as_int, AT(priority_job_factor)},
    {"Priority", as_int, AT(priority_tier)},
    {"QOS", as_name, AT(qos)},
    {"ReqResv", as_bool, AT(requires_reservation)},
    {"SelectTypeParameters", as_selection, AT(selection)},
    {"State", as_word, AT(state), states},
    {"TRESBillingWeights"},
    {0}};

const KeyTable partition_keys = {
    "partition settings", partition_fields,
    "AllocNodes Alternate PowerDownOnIdle RootOnly SuspendTime Topology",
    "CpuBind DisableRootJobs Hidden ResumeTimeout SuspendTimeout"};

static bool is_relative(const Field *field)
{
    return same_word(field->key, "Nodes") && (*field->value == '+' || *field->value == '-');
}

void partition_set(Record *record, Field field)
{
    if (!is_relative(&field))
        record_remove(record, field.key);
    g_array_append_val(record->fields, field);
}

/* A node with Partitions= of its own is in those partitions, and not in its model's. */
static void add_members(Reader *reader, const Record *record, const char *listed, NodeSet *nodes)
{
    if (listed && (!reader->regrouped || same_word(listed, "ALL")))
        return;
    const char *parsed = NULL;
    bool member = false;
    for (int i = 0; i < reader->site.cluster.node_count; i++) {
        const NodeEntry *entry = reader->entries->pdata[i];
        const Field *own = record_field(entry->record, "Partitions");
        if (!own || (listed && own->place.line))
            continue;
        if (own->value != parsed) {
            g_auto(GStrv) names = split_list(parsed = own->value);
            member = g_strv_contains((const char *const *)names, record->name);
        }
        (member ? nodeset_add : nodeset_remove)(nodes, i);
    }
}

/* history.conf may name nodes that an edited copy of the configuration lacks. */
static bool apply_relative(Reader *reader, const Field *field, NodeSet *nodes)
{
    bool lenient = g_str_has_suffix(field->place.file, HISTORY_FILE_NAME);
    g_autoptr(NodeSet) named =
        nodes_resolve(reader, &(Field){field->key, field->value + 1, field->place},
                      NODES_AND_ADDED | (lenient ? NODES_OR_UNKNOWN : NODES_KNOWN));
    if (named)
        (*field->value == '+' ? nodeset_or : nodeset_subtract)(nodes, named);
    return named != NULL;
}

static NodeSet *find_members(Reader *reader, const Record *record)
{
    const Field *listed = NULL;
    EACH_VALUE (Field, field, record->fields)
        if (same_word(field->key, "Nodes") && !is_relative(field))
            listed = field;
    NodeChoice choice = NODES_AND_ADDED | (record->dumped ? NODES_OR_UNKNOWN : NODES_KNOWN);
    NodeSet *nodes = reader_keep(reader, nodes_resolve(reader, listed, choice));
    if (!nodes)
        return NULL;
    EACH_VALUE (Field, field, record->fields)
        if (is_relative(field) && !apply_relative(reader, field, nodes))
            return NULL;
    add_members(reader, record, listed && is_given(listed->value) ? listed->value : NULL, nodes);
    return nodes;
}

static bool says_yes(const Record *record, const char *key)
{
    const char *value = record_value(record, key);
    return value && word_among(value, "yes true up 1");
}

static bool read_audience(Reader *reader, const Record *record, Partition *partition)
{
    const char *groups = record_value(record, "AllowGroups");
    partition->root_only = says_yes(record, "RootOnly");
    partition->hidden = says_yes(record, "Hidden");
    if (!groups || same_word(groups, "ALL"))
        return true;
    Field field = *record_field(record, "AllowGroups");
    if (!as_list(reader, &field, NULL, &partition->allow_groups))
        return false;
    if (!(field.value = groups_members(reader, partition->allow_groups)))
        return reader_not_modelled(reader, "AllowGroups=%s, since no groups.txt lists the members",
                                   groups);
    return as_list(reader, &field, NULL, &partition->allow_users);
}

static void settle(Partition *partition)
{
    int *ceilings[] = {&partition->max_nodes, &partition->max_cpus_per_node,
                       &partition->max_cpus_per_socket};
    for (size_t i = 0; i < G_N_ELEMENTS(ceilings); i++)
        if (*ceilings[i] < 0)
            *ceilings[i] = UNLIMITED;
    if (partition->exclusive_topo)
        partition->over_subscribe = SHARE_EXCLUSIVE;
    if (partition->over_subscribe == SHARE_EXCLUSIVE)
        partition->max_share = 1;
    if (partition->default_time_s > partition->max_time_s)
        partition->default_time_s = 0;
    if (partition->allow_accounts)
        partition->deny_accounts = NULL;
    if (partition->allow_qos)
        partition->deny_qos = NULL;
}

bool partition_build(Reader *reader, const Record *record, Partition *partition)
{
    const Cluster *cluster = &reader->site.cluster;
    *partition = (Partition){.name = record->name,
                             .index = partition->index,
                             .nodes = find_members(reader, record),
                             .selection = cluster->selection,
                             .defaults = cluster->defaults,
                             .max_nodes = UNLIMITED,
                             .max_cpus_per_node = UNLIMITED,
                             .max_cpus_per_socket = UNLIMITED,
                             .max_time_s = UNLIMITED,
                             .over_time_limit_s = reader->over_time_limit_s,
                             .max_share = 1,
                             .priority_tier = 1,
                             .priority_job_factor = 1};
    if (!partition->nodes || !keys_apply(reader, &partition_keys, record, partition) ||
        !read_audience(reader, record, partition) ||
        !read_tres_weights(reader, record, "TRESBillingWeights", &partition->billing_weights,
                           &partition->billing_weight_count))
        return false;
    settle(partition);
    return true;
}

/* Whether the partition has this value already, in any spelling or by default. */
static bool has_already(Reader *reader, const Partition *partition, const Record *record,
                        const Field *field)
{
    const char *own = record_value(record, field->key);
    if (!is_given(field->value) || same_word(own, field->value))
        return !own || is_given(field->value);
    if (is_relative(field)) {
        g_autoptr(NodeSet) nodes = nodeset_dup(partition->nodes);
        return apply_relative(reader, field, nodes) && nodeset_equal(nodes, partition->nodes);
    }
    if (same_word(field->key, "Nodes")) {
        g_autoptr(NodeSet) nodes = nodes_resolve(reader, field, NODES_AND_ADDED | NODES_OR_UNKNOWN);
        return nodes && nodeset_equal(nodes, partition->nodes);
    }
    Partition changed;
    memcpy(&changed, partition, sizeof changed);
    bool parsed = false;
    for (const Key *key = partition_fields; key->name; key++)
        if (key->parse && same_word(key->name, field->key))
            parsed = key->parse(reader, field, key, (char *)&changed + key->offset);
    settle(&changed);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): a copy */
    return parsed && memcmp(&changed, partition, sizeof changed) == 0;
}

bool partition_drop_repeats(Reader *reader, Record *record, const Record *in_files)
{
    Partition original = {0};
    if (!partition_build(reader, in_files, &original))
        return false;
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(Field));
    g_array_append_vals(fields, record->fields->data, record->fields->len);
    g_array_set_size(record->fields, 0);
    EACH_VALUE (Field, field, fields) {
        if (field->place.line || !has_already(reader, &original, in_files, field))
            g_array_append_vals(record->fields, field, 1);
        else if (!is_relative(field))
            EACH_VALUE (Field, own, in_files->fields)
                g_array_append_vals(record->fields, own, same_word(own->key, field->key));
    }
    return !reader->error;
}

bool partitions_build(Reader *reader)
{
    Cluster *cluster = &reader->site.cluster;
    const GPtrArray *records = reader->records[RECORD_PARTITION];
    Partition *partitions = READER_NEW(reader, Partition, records->len);
    cluster->partitions = partitions;
    bool overridden = false;
    EACH (Record, record, records) {
        Partition *partition = &partitions[cluster->partition_count];
        if (cluster->partition_count == MAX_PARTITIONS)
            return reader_fail(reader, record->place, "more than %d partitions", MAX_PARTITIONS);
        partition->index = cluster->partition_count++;
        const Field *chosen = record_field(record, "Default");
        bool is_default = false;
        if (!partition_build(reader, record, partition) ||
            (chosen && is_given(chosen->value) && !as_bool(reader, chosen, NULL, &is_default)))
            return false;
        /* The last default in the file holds, unless an override names one. */
        if (is_default && !(overridden && chosen->place.line)) {
            cluster->default_partition = partition;
            overridden = !chosen->place.line;
        }
        if (reader->site.preempt.gang && partition->max_share > 1)
            reader_not_modelled(reader, "time slicing of jobs that share CPUs (PreemptMode=GANG)");
    }
    return true;
}
