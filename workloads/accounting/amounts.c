#include "workloads/accounting/amounts.h"

#include "text/units.h"
#include "workloads/sbatch/values.h"

#include <string.h>

enum { MAX_COUNT = 1 << 24 };
#define MAX_GRES_COUNT 0x1p50

/* Leaves `count` alone if the column is unset or 0, or if sacct has rounded it and TRES has not. */
static bool read_count(const Row *row, JobField field, double *count, GError **error)
{
    if (is_unset(row->fields[field]))
        return true;
    /* A pending job may have a range of nodes. */
    g_autofree char *text = g_strdup(row->fields[field]);
    if (field == FIELD_REQ_NODES || field == FIELD_ALLOC_NODES)
        *strchrnul(text, '-') = '\0';
    double value;
    if (!amount_parse(text, MAX_COUNT, &value))
        return field_fail(row, field, "a number up to 16777216", error);
    if (value > 0 && (*count == 0 || !strpbrk(text, "KM")))
        *count = value;
    return true;
}

static bool read_whole_count(const Row *row, JobField field, int *count, GError **error)
{
    double value = *count;
    bool valid = read_count(row, field, &value, error);
    *count = (int)value;
    return valid;
}

/* Under --units=G, sacct rounds 4000M to 3.91G, which is 4004M and may no longer fit. This takes
 * the round number that would print so, or else the least. */
static bool parse_size(const char *text, int64_t *mb)
{
    static const int round_mb[] = {256, 100};
    if (!parse_megabytes(text, mb))
        return false;
    const char *point = strchr(text, '.');
    if (!point || strlen(point) != strlen(".91G") || point[3] != 'G')
        return true;
    enum { ROUNDING_MB = 5 };
    for (size_t i = 0; i < G_N_ELEMENTS(round_mb); i++) {
        int64_t nearest = (*mb + round_mb[i] / 2) / round_mb[i] * round_mb[i];
        if (ABS(nearest - *mb) <= ROUNDING_MB) {
            *mb = nearest;
            return true;
        }
    }
    *mb -= ROUNDING_MB;
    return true;
}

static bool add_gres(Amounts *amounts, char *name, int64_t count)
{
    char *type = name;
    strsep(&type, ":");
    /* These two are measurements, not resources. */
    if (!count || g_str_equal(name, "gpumem") || g_str_equal(name, "gpuutil"))
        return true;
    GresRequest *entry = gres_entry(&amounts->with_gres, name, type);
    if (entry)
        entry->per_job = count;
    return entry;
}

static bool add_tres(Amounts *amounts, char *name, const char *value, GString *licenses)
{
    double count = 0;
    bool valid = true;
    if (g_str_equal(name, "mem")) {
        valid = parse_size(value, &amounts->mem_mb);
    } else if (g_str_equal(name, "cpu")) {
        valid = amount_parse(value, MAX_COUNT, &amounts->cpus);
    } else if (g_str_equal(name, "node")) {
        valid = amount_parse(value, MAX_COUNT, &count);
        amounts->nodes = valid ? (int)count : 0;
    } else if (g_str_has_prefix(name, "gres/")) {
        valid = amount_parse(value, MAX_GRES_COUNT, &count) &&
                add_gres(amounts, name + strlen("gres/"), (int64_t)count);
    } else if (g_str_has_prefix(name, "license/") && licenses) {
        g_string_append_printf(licenses, "%s%s:%s", licenses->len ? "," : "",
                               name + strlen("license/"), value);
    } else {
        /* The database's own "1=8,1001=2" does not say which number stands for GPUs. */
        valid = !g_ascii_isdigit(*name);
    }
    return valid;
}

static bool read_tres(const Row *row, JobField field, Amounts *amounts, GString *licenses,
                      GError **error)
{
    if (is_unset(row->fields[field]))
        return true;
    g_autofree char *copy = g_strdup(row->fields[field]);
    for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
        char *name = g_strstrip(strsep(&value, "="));
        if (*name && !g_str_has_suffix(value ? value : name, "+") &&
            !(value && add_tres(amounts, name, value, licenses)))
            return field_fail(row, field, "counts such as cpu=8,gres/gpu=1,mem=48G,node=1", error);
    }
    return true;
}

/* Before 20.11: "gpu:v100:2" on each of `nodes`, "PER_JOB:gpu:4", or the GPU plugin's id. */
static bool read_gres(const Row *row, JobField field, Amounts *amounts, int nodes, GError **error)
{
    if (is_unset(row->fields[field]) || amounts->with_gres.gres_count ||
        g_str_has_suffix(row->fields[field], "+"))
        return true;
    g_auto(GStrv) items = g_strsplit(row->fields[field], ",", -1);
    for (char **item = items; *item; item++) {
        *strchrnul(*item, '(') = '\0';
        const char *colon = strchr(*item, ':');
        bool by_id = colon && g_str_has_prefix(*item, "7696487:");
        const char *text = colon && (by_id || g_str_has_prefix(*item, "PER_")) ? colon + 1 : *item;
        size_t basis = g_str_has_prefix(*item, "PER_JOB") ? offsetof(GresRequest, per_job)
                                                          : offsetof(GresRequest, per_node);
        if (!gres_parse(&amounts->with_gres, text, by_id ? "gpu" : NULL, basis))
            return field_fail(row, field, "counts such as gpu:2", error);
    }
    for (int i = 0; i < amounts->with_gres.gres_count; i++) {
        GresRequest *gres = &amounts->with_gres.gres[i];
        gres->per_job += (int64_t)MIN((double)gres->per_node * MAX(nodes, 1), MAX_GRES_COUNT);
        gres->per_node = 0;
    }
    return true;
}

/* TRES count a typed GPU twice: under its type, and in the total. */
static int64_t count_gpus(const Request *request)
{
    int64_t typed = 0, total = 0;
    for (const GresRequest *gres = request->gres; gres < request->gres + request->gres_count;
         gres++)
        if (is_gpu(gres->name))
            *(gres->type ? &typed : &total) += gres->per_job;
    return MIN(total ? total : typed, MAX_COUNT);
}

/* "3000Mc", "62.50Gn", or since 21.08 the job's total. Some versions print "?" for lost values. */
static bool read_memory(const Row *row, RowAmounts *resources, GError **error)
{
    const char *text = row->fields[FIELD_REQ_MEM];
    if (is_unset(text) || strchr(text, '?'))
        return true;
    size_t length = strlen(text);
    MemBasis basis = text[length - 1] == 'c'   ? MEM_PER_CPU
                     : text[length - 1] == 'n' ? MEM_PER_NODE
                                               : MEM_UNSET;
    g_autofree char *size = g_strndup(text, length - (basis != MEM_UNSET));
    int64_t mb;
    if (!parse_size(size, &mb))
        return field_fail(row, FIELD_REQ_MEM, "a size such as 48G, 3000Mc or 62.50Gn", error);
    /* Records from before 17.02 can show their flag for "a CPU" as part of the size. */
    const int64_t old_cpu_flag = INT64_C(1) << 31;
    if (basis == MEM_PER_NODE && mb >= old_cpu_flag && mb < 2 * old_cpu_flag) {
        basis = MEM_PER_CPU;
        mb -= old_cpu_flag;
    }
    if (basis != MEM_UNSET && mb)
        resources->typed_mem = (MemAmount){basis, mb};
    else if (!resources->asked.mem_mb)
        resources->asked.mem_mb = mb;
    return true;
}

static bool read_foreign_counts(const Row *row, RowAmounts *resources, GError **error)
{
    int milli_cpus = 0, gpus = 0;
    if (!read_whole_count(row, FIELD_MILLI_CPUS, &milli_cpus, error) ||
        !read_whole_count(row, FIELD_MILLI_GPU, &resources->milli_gpu, error) ||
        !read_whole_count(row, FIELD_REQ_GPUS, &gpus, error))
        return false;
    if (milli_cpus) {
        resources->asked.cpus = milli_cpus / 1000.0;
        resources->asked.nodes = 1;
    }
    if (gpus != 1 || resources->milli_gpu >= 1000)
        resources->milli_gpu = 0;
    add_gres(&resources->asked, (char[]){"gpu"}, gpus);
    return true;
}

bool resources_parse(const Row *row, RowAmounts *resources, GError **error)
{
    *resources = (RowAmounts){0};
    Amounts *asked = &resources->asked, *got = &resources->got;
    g_autoptr(GString) licenses = g_string_new(NULL);
    if (!read_tres(row, FIELD_REQ_TRES, asked, licenses, error) ||
        !read_tres(row, FIELD_ALLOC_TRES, got, licenses->len ? NULL : licenses, error) ||
        !read_count(row, FIELD_REQ_CPUS, &asked->cpus, error) ||
        !read_count(row, FIELD_ALLOC_CPUS, &got->cpus, error) ||
        !read_whole_count(row, FIELD_REQ_NODES, &asked->nodes, error) ||
        !read_whole_count(row, FIELD_ALLOC_NODES, &got->nodes, error) ||
        !read_whole_count(row, FIELD_SEGMENT, &resources->segment, error) ||
        !read_memory(row, resources, error) || !read_foreign_counts(row, resources, error))
        return false;
    int nodes = got->nodes ? got->nodes : asked->nodes;
    if (!read_gres(row, FIELD_REQ_GRES, asked, nodes, error) ||
        !read_gres(row, FIELD_ALLOC_GRES, got, 1, error))
        return false;
    /* PER_TASK and PER_SOCKET give no total, so the allocated GRES are used. */
    const char *gres = row->fields[FIELD_REQ_GRES];
    if (gres && got->with_gres.gres_count &&
        (strstr(gres, "PER_TASK") || strstr(gres, "PER_SOCKET")))
        asked->with_gres = got->with_gres;
    asked->gpus = count_gpus(&asked->with_gres);
    got->gpus = count_gpus(&got->with_gres);
    /* A site that does not account for GPUs shows them only in ReqGRES. */
    if (!got->gpus && !is_unset(row->fields[FIELD_REQ_GRES]))
        got->gpus = asked->gpus;
    resources->licenses = licenses->len ? g_strdup(licenses->str) : NULL;
    return true;
}
