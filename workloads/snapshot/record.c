#include "workloads/snapshot/record.h"

#include "text/units.h"

static const char blanks[] = " \t\n";

/* A job's name may hold anything, and runs up to the user. */
static char *skip_name(char *text)
{
    char *name = strstr(text, "JobName=");
    char *end = name ? strstr(name, "GroupId=") : NULL;
    char *user = end ? g_strrstr_len(name, end - name, "UserId=") : NULL;
    if (user)
        memset(name, ' ', user - name);
    return text;
}

static void add_field(ShownJob *record, char *key, char *value, const char *previous_nodes)
{
    GArray *rows = record->rows;
    /* The rows end before this field; after it come the user's own words. */
    bool in_rows = !g_hash_table_contains(record->fields, "MinCPUsNode");
    DetailLine *row = in_rows && rows->len ? &g_array_index(rows, DetailLine, rows->len - 1) : NULL;
    if (in_rows && previous_nodes && g_str_equal(key, "CPU_IDs"))
        g_array_append_vals(rows, &(DetailLine){previous_nodes, value, "0", ""}, 1);
    else if (row && g_str_equal(key, "Mem"))
        row->mem = value;
    else if (row && (g_str_equal(key, "GRES") || g_str_equal(key, "GRES_IDX")))
        row->gres = value;
    else if (!g_hash_table_contains(record->fields, key))
        g_hash_table_insert(record->fields, key, value);
}

ShownJob record_parse(char *text)
{
    ShownJob record = {g_hash_table_new(g_str_hash, g_str_equal),
                       g_array_new(FALSE, FALSE, sizeof(DetailLine))};
    const char *nodes = NULL;
    char *rest;
    for (char *word = strtok_r(skip_name(text), blanks, &rest); word;
         word = strtok_r(NULL, blanks, &rest)) {
        char *value = strchr(word, '=');
        if (!value)
            continue;
        *value++ = '\0';
        add_field(&record, word, value, nodes);
        nodes = g_str_equal(word, "Nodes") ? value : NULL;
    }
    return record;
}

void record_clear(ShownJob *record)
{
    g_hash_table_unref(record->fields);
    g_array_unref(record->rows);
}

const char *record_text(const ShownJob *record, const char *key)
{
    const char *value = g_hash_table_lookup(record->fields, key);
    return !value || g_str_equal(value, "(null)") || g_str_equal(value, "N/A") ? "" : value;
}

int record_number(const ShownJob *record, const char *key)
{
    return (int)CLAMP(g_ascii_strtoll(record_text(record, key), NULL, 10), 0, UNLIMITED);
}

static int64_t find_tres(const char *list, const char *name)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    size_t length = strlen(name);
    int64_t amount;
    for (char **item = items; *item; item++)
        if (strncmp(*item, name, length) == 0 && (*item)[length] == '=' &&
            (g_str_equal(name, "mem") ? parse_megabytes : parse_count)(*item + length + 1, &amount))
            return amount;
    return -1;
}

int64_t record_tres(const ShownJob *record, const char *name)
{
    return find_tres(record_text(record, *record_text(record, "AllocTRES") ? "AllocTRES" : "TRES"),
                     name);
}

/* No field names --overcommit. It shows as a request for fewer CPUs than the tasks need; in a dump
 * without ReqTRES it cannot be ruled out. */
static bool may_overcommit(const ShownJob *record)
{
    return find_tres(record_text(record, "ReqTRES"), "cpu") <
           (int64_t)record_number(record, "NumTasks") * record_number(record, "CPUs/Task");
}

/* The GPUs in "gpu:2", "gres:gpu:a100:2" or "cpu=2,gres/gpu=1", whatever their types. */
static int64_t gpus_in(const ShownJob *record, const char *key)
{
    g_auto(GStrv) items = g_strsplit(record_text(record, key), ",", -1);
    int64_t gpus = 0;
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit_set(*item, ":/=", -1);
        char **name = parts + (g_strcmp0(parts[0], "gres") == 0);
        int64_t count = 1;
        if (g_strcmp0(*name, "gpu") != 0)
            continue;
        parse_integer(parts[g_strv_length(parts) - 1], 0, UNLIMITED, &count);
        gpus += count;
    }
    return gpus;
}

static void read_memory(const ShownJob *record, MemAmount *mem)
{
    int64_t mb;
    if (parse_megabytes(record_text(record, "MinMemoryCPU"), &mb))
        *mem = (MemAmount){MEM_PER_CPU, mb};
    /* Under --mem-per-gpu this field holds a default that was not used. */
    if (parse_megabytes(record_text(record, "MinMemoryNode"), &mb))
        *mem = (MemAmount){MEM_PER_NODE, mb};
    if (*record_text(record, "MemPerTres"))
        *mem = (MemAmount){MEM_UNSET};
}

/* Before the field Exclusive was added, OverSubscribe told both. */
static Sharing read_sharing(const ShownJob *record)
{
    const char *exclusive = record_text(record, "Exclusive");
    const char *shared = record_text(record, "OverSubscribe");
    if (g_str_equal(*exclusive ? exclusive : shared, "USER"))
        return SHARING_EXCLUSIVE_USER;
    if (*exclusive ? g_str_equal(exclusive, "NODE") : g_str_equal(shared, "NO"))
        return SHARING_EXCLUSIVE;
    return g_str_equal(shared, "YES") || g_str_equal(shared, "OK") ? SHARING_OVERSUBSCRIBE
                                                                   : SHARING_DEFAULT;
}

void record_read_request(const ShownJob *record, Request *request)
{
    GresRequest gpus = {intern("gpu"), .per_job = gpus_in(record, "TresPerJob"),
                        .per_node = gpus_in(record, "TresPerNode"),
                        .per_task = gpus_in(record, "TresPerTask")};
    *request = (Request){
        .tasks = record_number(record, "NumTasks"),
        .cpus_per_task = record_number(record, "CPUs/Task"),
        .core_spec = record_number(record, "CoreSpec"),
        .thread_spec = record_number(record, "ThreadSpec"),
        .sharing = read_sharing(record),
        .overcommit = may_overcommit(record),
        .gres_count = gpus.per_job || gpus.per_node || gpus.per_task,
        .gres = {gpus},
    };
    if (g_str_equal(record_text(record, "GresEnforceBind"), "Yes"))
        request->binding = BINDING_ENFORCE;
    if (g_str_equal(record_text(record, "GresEnforceBind"), "No"))
        request->binding = BINDING_DISABLE;
    read_memory(record, &request->mem);
}
