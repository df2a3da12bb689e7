#include "workloads/formats/job_table.h"

#include "text/units.h"
#include "text/words.h"
#include "workloads/formats/id_parts.h"

#include <inttypes.h>
#include <string.h>

/* Other columns, such as job_name and timelimit, have sacct's names already. */
static const struct {
    const char *name;
    const char *sacct_name; /* or NULL */
    JobTableColumn column;  /* if that is NULL */
} names[] = {
    {"id_job", "JobID"},
    {"id_user", "UID"},
    {"time_submit", "Submit"},
    {"time_eligible", "Eligible"},
    {"time_start", "Start"},
    {"time_end", "End"},
    {"cpus_req", "ReqCPUS"},
    {"cpus_alloc", "AllocCPUS"},
    {"nodes_alloc", "AllocNodes"},
    {"tres_req", "ReqTRES"},
    {"tres_alloc", "AllocTRES"},
    {"gres_req", "ReqGRES"},
    {"gres_alloc", "AllocGRES"},
    {"id_array_job", .column = TABLE_ARRAY_JOB},
    {"id_array_task", .column = TABLE_ARRAY_TASK},
    {"array_task_str", .column = TABLE_PENDING_TASKS},
    {"array_max_tasks", .column = TABLE_THROTTLE},
    {"het_job_id", .column = TABLE_HET_JOB},
    {"het_job_offset", .column = TABLE_HET_OFFSET},
    {"pack_job_id", .column = TABLE_HET_JOB},
    {"pack_job_offset", .column = TABLE_HET_OFFSET},
    {"mem_req", .column = TABLE_MEMORY},
    {"time_suspended", .column = TABLE_SUSPENDED},
    {"id_qos", .column = TABLE_QOS_ID},
    {"id_resv", .column = TABLE_RESERVATION_ID},
};

/* A spreadsheet's user may have made time_submit into "Time Submit". */
static char *plain_name(const char *name)
{
    return g_strdelimit(g_ascii_strdown(name, -1), " -", '_');
}

bool job_table_has_alone(const char *name)
{
    g_autofree char *plain = plain_name(name);
    return word_among(plain, "id_job time_submit tres_req tres_alloc");
}

static int index_of(const char *name)
{
    g_autofree char *plain = plain_name(name);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(names[i].name, plain))
            return (int)i;
    return -1;
}

const Heading *job_table_heading(const char *name)
{
    int at = index_of(name);
    if (at < 0)
        return heading_find(name);
    return names[at].sacct_name ? heading_find(names[at].sacct_name) : NULL;
}

JobTableColumn job_table_column(const char *name)
{
    int at = index_of(name);
    return at < 0 || names[at].sacct_name ? TABLE_OTHER : names[at].column;
}

/* MySQL writes NULL, or \N into a file. */
static const char *without_null(const char *text)
{
    return text && (g_str_equal(text, "\\N") || g_str_equal(text, "NULL")) ? "" : text;
}

/* Negative if it is not set. */
static int64_t number_of(const char *text)
{
    double number;
    return text && parse_real(text, 0, 0x1p53, &number) ? (int64_t)number : -1;
}

/* The lowest byte is the state. Flags above it tell of an attempt that was not the job's last. */
static const char *state_name(int64_t number)
{
    static const char *const states[] = {"PENDING",   "RUNNING",   "SUSPENDED", "COMPLETED",
                                         "CANCELLED", "FAILED",    "TIMEOUT",   "NODE_FAIL",
                                         "PREEMPTED", "BOOT_FAIL", "DEADLINE",  "OUT_OF_MEMORY"};
    static const struct {
        int bit;
        const char *name;
    } flags[] = {{10, "REQUEUED"}, {11, "REQUEUED"}, {12, "SPECIAL_EXIT"},
                 {13, "RESIZING"}, {19, "REVOKED"},  {20, "REQUEUED"}};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (number >> flags[i].bit & 1)
            return flags[i].name;
    size_t state = number & UINT8_MAX;
    return state < G_N_ELEMENTS(states) ? states[state] : NULL;
}

/* Megabytes for a node or, with the highest bit set, for a CPU. */
static bool respell_memory(Row *row, const char *text, GStringChunk *texts, GError **error)
{
    const uint64_t per_cpu = UINT64_C(1) << 63;
    char *end, size[32];
    uint64_t number = g_ascii_strtoull(text, &end, 10);
    if (*end && !is_unset(text) && !g_str_equal(end, ".0"))
        return fail(
            error,
            "mem_req is \"%.80s\"; expected a whole number of up to 20 digits. If a program "
            "has rounded it, leave the column out: tres_req has the total",
            text);
    g_snprintf(size, sizeof size, "%" PRIu64 "M%c", number & ~per_cpu,
               number & per_cpu ? 'c' : 'n');
    bool is_set = number && number < UINT64_MAX - 1;
    row->fields[FIELD_REQ_MEM] = is_set ? g_string_chunk_insert(texts, size) : "";
    return true;
}

/* The time for which a job was suspended is no part of its Elapsed. */
static void deduct_suspension(Row *row, int64_t suspended_s, GStringChunk *texts)
{
    int64_t start = number_of(row->fields[FIELD_START]), end = number_of(row->fields[FIELD_END]);
    char elapsed[24];
    g_snprintf(elapsed, sizeof elapsed, "%" PRId64, end - start - suspended_s);
    if (start > 0 && end - start >= suspended_s && !row->fields[FIELD_ELAPSED_S])
        row->fields[FIELD_ELAPSED_S] = g_string_chunk_insert(texts, elapsed);
}

/* Published dumps have Python's "['n1', 'n2']". */
static const char *plain_nodelist(const char *text, GStringChunk *texts)
{
    char *list = g_string_chunk_insert(texts, text), *to = list;
    for (const char *from = text + 1; *from && from[1]; from++)
        if (!strchr("' ", *from))
            *to++ = *from;
    *to = '\0';
    return *list && !g_str_equal(list, "Noneassigned") ? list : "None assigned";
}

/* The job table has only the ids of a QOS and a reservation, and gresim needs their names. */
static void note_numbered_terms(const Row *row, const char *const *cells, Notes *notes)
{
    if (!row->fields[FIELD_QOS] && number_of(cells[TABLE_QOS_ID]) > 1)
        notes_add(notes, NOTE_ASSUMED,
                  "id_qos does not name a QOS, so a job has its default one; add a column qos");
    if (!row->fields[FIELD_RESERVATION] && number_of(cells[TABLE_RESERVATION_ID]) > 0)
        notes_add(notes, NOTE_ASSUMED,
                  "id_resv does not name a reservation, so a job runs outside it; add a column "
                  "reservation");
}

static void respell_id(Row *row, const char *const *cells, GStringChunk *texts)
{
    const char *pending = without_null(cells[TABLE_PENDING_TASKS]);
    IdParts parts = {number_of(cells[TABLE_ARRAY_JOB]), number_of(cells[TABLE_ARRAY_TASK]),
                     is_unset(pending) ? "" : pending, number_of(cells[TABLE_HET_JOB]),
                     number_of(cells[TABLE_HET_OFFSET])};
    const char *id = id_parts_spell(&parts, texts);
    if (id)
        row->fields[FIELD_ID] = id;
}

bool job_table_respell(Row *row, const char *const *cells, GStringChunk *texts, Notes *notes,
                       GError **error)
{
    for (JobField field = 0; field < FIELD_COUNT; field++)
        row->fields[field] = without_null(row->fields[field]);
    respell_id(row, cells, texts);
    row->fields[FIELD_THROTTLE] = cells[TABLE_THROTTLE];
    int64_t state = number_of(row->fields[FIELD_STATE]);
    if (state >= 0 && state_name(state))
        row->fields[FIELD_STATE] = state_name(state);
    if (row->fields[FIELD_NODELIST] && *row->fields[FIELD_NODELIST] == '[')
        row->fields[FIELD_NODELIST] = plain_nodelist(row->fields[FIELD_NODELIST], texts);
    if (number_of(cells[TABLE_SUSPENDED]) > 0)
        deduct_suspension(row, number_of(cells[TABLE_SUSPENDED]), texts);
    note_numbered_terms(row, cells, notes);
    return !cells[TABLE_MEMORY] ||
           respell_memory(row, without_null(cells[TABLE_MEMORY]), texts, error);
}
