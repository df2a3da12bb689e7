/* sacct --json and slurmrestd's /slurmdb/jobs, from 21.08 on. */
#include "text/units.h"
#include "workloads/accounting/accounting.h"
#include "workloads/formats/id_parts.h"
#include "workloads/formats/json.h"

#include <inttypes.h>

enum { MAX_PATH_DEPTH = 5 };

typedef const char *const Path[MAX_PATH_DEPTH + 1];

static const struct {
    JobField field;
    Path path;
} members[] = {
    {FIELD_NAME, {"name"}},
    {FIELD_USER, {"user"}},
    {FIELD_ACCOUNT, {"account"}},
    {FIELD_PARTITION, {"partition"}},
    {FIELD_QOS, {"qos"}},
    {FIELD_RESERVATION, {"reservation", "name"}},
    {FIELD_LICENSES, {"licenses"}},
    {FIELD_CLUSTER, {"cluster"}},
    {FIELD_STATE, {"state", "current"}},
    {FIELD_SUBMIT, {"time", "submission"}},
    {FIELD_ELIGIBLE, {"time", "eligible"}},
    {FIELD_START, {"time", "start"}},
    {FIELD_END, {"time", "end"}},
    {FIELD_ELAPSED_S, {"time", "elapsed"}},
    {FIELD_LIMIT, {"time", "limit"}},
    {FIELD_REQ_CPUS, {"required", "CPUs"}},
    {FIELD_ALLOC_NODES, {"allocation_nodes"}},
    {FIELD_NODELIST, {"nodes"}},
    {FIELD_CONSTRAINTS, {"constraints"}},
    {FIELD_EXCLUSIVE, {"exclusive"}},
    {FIELD_OVERSUBSCRIBE, {"oversubscribe"}},
    {FIELD_SEGMENT, {"segment_size"}},
    {FIELD_SUBMIT_LINE, {"submit_line"}},
    {FIELD_THROTTLE, {"array", "limits", "max", "running", "tasks"}},
};

typedef struct {
    JobReader *reader;
    GStringChunk *texts; /* of the current row */
    bool has_gres;       /* in any job so far */
} Export;

static const cJSON *find(const cJSON *value, const char *const *path)
{
    while (*path)
        value = cJSON_GetObjectItemCaseSensitive(value, *path++);
    return value;
}

/* Since 23.02 a number may be {"set": true, "infinite": false, "number": 3}, and a tool may have
 * quoted it. Negative if unset. */
static int64_t number_of(const cJSON *value)
{
    if (cJSON_IsTrue(find(value, (Path){"infinite"})))
        return UINT32_MAX;
    if (cJSON_IsTrue(find(value, (Path){"set"})))
        value = find(value, (Path){"number"});
    int64_t number;
    if (value && cJSON_IsString(value) && parse_integer(value->valuestring, 0, INT64_MAX, &number))
        return number;
    return value && cJSON_IsNumber(value) ? (int64_t)CLAMP(value->valuedouble, -1, 0x1p62) : -1;
}

static const char *string_of(const cJSON *value)
{
    return value && cJSON_IsString(value) ? value->valuestring : "";
}

static const char *text_of(Export *export, const cJSON *value, JobField field)
{
    if (!value)
        return NULL;
    if (cJSON_IsArray(value) || cJSON_IsString(value))
        return string_of(cJSON_IsArray(value) ? value->child : value);
    int64_t number = number_of(value);
    if (number < 0 || (is_mark(number) && field != FIELD_LIMIT))
        return "";
    char text[24];
    g_snprintf(text, sizeof text, "%" PRId64, number);
    return g_string_chunk_insert(export->texts, text);
}

static const char *tres_of(Export *export, const cJSON *list)
{
    if (!list || !cJSON_IsArray(list))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    for (const cJSON *tres = list->child; tres; tres = tres->next) {
        const char *type = string_of(find(tres, (Path){"type"})),
                   *name = string_of(find(tres, (Path){"name"}));
        int64_t count = number_of(find(tres, (Path){"count"}));
        export->has_gres |= g_str_equal(type, "gres");
        if (count >= 0 && *type)
            g_string_append_printf(text, "%s%s%s=%" PRId64 ",", type, *name ? "/" : "", name,
                                   count);
    }
    return g_string_chunk_insert(export->texts, text->str);
}

static const char *id_of(Export *export, const cJSON *job)
{
    IdParts parts = {
        .array = number_of(find(job, (Path){"array", "job_id"})),
        .task = number_of(find(job, (Path){"array", "task_id"})),
        .pending_tasks = string_of(find(job, (Path){"array", "task"})),
        .leader = number_of(find(job, (Path){"het", "job_id"})),
        .offset = number_of(find(job, (Path){"het", "job_offset"})),
    };
    const char *id = id_parts_spell(&parts, export->texts);
    return id ? id : text_of(export, find(job, (Path){"job_id"}), FIELD_ID);
}

static bool read_job(Export *export, Input *input, GError **error)
{
    int line = input_line_number(input);
    g_autoptr(cJSON) job = json_take(input, "steps", error);
    if (!job)
        return false;
    g_string_chunk_clear(export->texts);
    Row row = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        row.fields[members[i].field] =
            text_of(export, find(job, members[i].path), members[i].field);
    row.fields[FIELD_ID] = id_of(export, job);
    row.fields[FIELD_REQ_TRES] = tres_of(export, find(job, (Path){"tres", "requested"}));
    row.fields[FIELD_ALLOC_TRES] = tres_of(export, find(job, (Path){"tres", "allocated"}));
    return accounting_add(export->reader->accounting, &row, input, line, error);
}

/* An array or an object. `marks` has what opens it, what begins an item, and what closes it. */
static bool read_items(Export *export, Input *input, const char *marks,
                       bool (*read_item)(Export *, Input *, GError **), GError **error)
{
    if (!json_expect(input, marks[0], error))
        return false;
    int next;
    while ((next = json_peek(input, ",", error)) == marks[1])
        if (!read_item(export, input, error))
            return false;
    return next >= 0 && json_expect(input, marks[2], error);
}

static bool read_jobs(Export *export, Input *input, GError **error)
{
    return read_items(export, input, "[{]", read_job, error);
}

static bool read_member(Export *export, Input *input, GError **error)
{
    g_autoptr(cJSON) key = json_take(input, NULL, error);
    if (!key || json_peek(input, ":", error) < 0)
        return false;
    if (g_str_equal(string_of(key), "jobs"))
        return read_jobs(export, input, error);
    g_autoptr(cJSON) value = json_take(input, NULL, error);
    return value;
}

static bool read_reply(Export *export, Input *input, GError **error)
{
    return read_items(export, input, "{\"}", read_member, error);
}

/* Several exports may follow each other in one file, each whole or just its array of jobs. */
static bool read_sacct_json(JobReader *reader, Input *input, GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    Export export = {reader, texts};
    int next;
    while ((next = json_peek(input, "", error)) > 0)
        if (!(next == '[' ? read_jobs : read_reply)(&export, input, error))
            return false;
    if (!export.has_gres)
        accounting_doubt_gpus(reader->accounting);
    return next == 0;
}

const TraceFormat format_sacct_json = {"sacct JSON", json_begins, read_sacct_json, true};
