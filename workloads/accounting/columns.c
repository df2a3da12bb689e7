/* What the columns of a file allow. */
#include "workloads/accounting/ledger.h"

#include "text/units.h"

#include <string.h>

#define BIT(name) (UINT64_C(1) << FIELD_##name)

static const uint64_t allocated_cpus = BIT(ALLOC_CPUS) | BIT(ALLOC_TRES);
static const uint64_t requested_cpus = BIT(REQ_CPUS) | BIT(REQ_TRES) | BIT(MILLI_CPUS);
static const uint64_t gres_columns = BIT(ALLOC_GRES) | BIT(REQ_GRES);
static const uint64_t requested_gpus = BIT(REQ_TRES) | BIT(REQ_GPUS);

static bool has_elapsed(uint64_t columns)
{
    return columns & (BIT(ELAPSED) | BIT(ELAPSED_S)) ||
           (columns & BIT(START) && columns & BIT(END));
}

/* Requested counts stand in for allocated ones only in a file that has none of those. */
static void update_telling(ColumnsTell *tells, uint64_t columns)
{
    bool timed = has_elapsed(columns), allocated = columns & allocated_cpus;
    tells->starts |= (columns & (BIT(START) | BIT(WAIT_S))) != 0;
    tells->cpu_seconds |= (timed && columns & (allocated_cpus | requested_cpus)) ||
                          columns & (BIT(CPU_TIME) | BIT(CPU_TIME_S));
    tells->gpu_seconds |= timed && columns & (gres_columns | (allocated ? 0 : requested_gpus));
}

static void note_gaps(Notes *notes, uint64_t columns)
{
    const struct {
        uint64_t any_of;
        const char *otherwise;
    } gaps[] = {
        {BIT(USER) | BIT(UID), "without a User column, all jobs are one user's"},
        {BIT(PARTITION), "without a Partition column, jobs go to the default partition, unless "
                         "they ran on nodes that it lacks"},
        {BIT(LIMIT) | BIT(LIMIT_S), "without a Timelimit column, a job has its partition's default "
                                    "limit, or as long as it ran if that is more"},
        {BIT(REQ_MEM) | BIT(REQ_TRES) | BIT(ALLOC_TRES),
         "without a ReqMem or ReqTRES column, jobs get the default memory"},
        {BIT(ALLOC_TRES) | gres_columns | requested_gpus,
         "without a ReqTRES or AllocTRES column, no job asks for GPUs"},
        {allocated_cpus, "without an NCPUS or AllocTRES column, jobs held what they asked for"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++)
        if (!(columns & gaps[i].any_of))
            notes_add(notes, NOTE_ASSUMED, "%s", gaps[i].otherwise)->count = 1;
}

static bool check_needs(const Row *row, uint64_t columns, GError **error)
{
    const char *lacking[4] = {0};
    int count = 0;
    if (!(columns & BIT(SUBMIT)))
        lacking[count++] = "Submit";
    if (!has_elapsed(columns))
        lacking[count++] = "Elapsed";
    if (!(columns & (allocated_cpus | requested_cpus | BIT(REQ_GPUS))))
        lacking[count++] = "NCPUS";
    g_autofree char *names = g_strjoinv(", ", (char **)lacking);
    return !count ||
           fail(error, "a replay needs the column%s %s. %sExport the jobs with:\n  " SACCT_COMMAND,
                count > 1 ? "s" : "", names,
                row->foreign
                    ? "If it has another name here, say so, as in --columns Submit=queued_at. "
                    : "");
}

/* The first of these fields that sacct has cut short; or FIELD_UNUSED, with which they end. */
static JobField first_cut(const Row *row, const JobField *fields)
{
    while (*fields != FIELD_UNUSED &&
           !(row->fields[*fields] && g_str_has_suffix(row->fields[*fields], "+")))
        fields++;
    return *fields;
}

static bool refuse_cut(const Row *row, JobField field, GError **error)
{
    return fail(error, "sacct has cut %s short: \"%.60s\". Export the jobs with:\n  " SACCT_COMMAND,
                field_name(field), row->fields[field]);
}

/* The cut may have taken the job's GPUs, or left a name that the cluster does not know. */
static bool check_requests(const Row *row, GError **error)
{
    JobField cut =
        first_cut(row, (const JobField[]){FIELD_REQ_TRES, FIELD_ALLOC_TRES, FIELD_REQ_GRES,
                                          FIELD_PARTITION, FIELD_CONSTRAINTS, FIELD_UNUSED});
    return cut == FIELD_UNUSED || refuse_cut(row, cut, error);
}

/* A site that admits only its own users, accounts and QOS would reject the job. */
static bool check_names(Accounting *accounting, const Row *row, GError **error)
{
    JobField cut =
        first_cut(row, (const JobField[]){FIELD_USER, FIELD_ACCOUNT, FIELD_QOS, FIELD_UNUSED});
    const Site *site = accounting->reader->source->site;
    if (cut == FIELD_UNUSED)
        return true;
    if (site && site->accounts.enforce_associations && site->accounts.association_count)
        return refuse_cut(row, cut, error);
    reader_count(
        accounting->reader, &accounting->cut_names, NOTE_ASSUMED,
        "users, accounts and QOS that sacct has cut short are the same if they begin alike");
    return true;
}

/* A spreadsheet turns times into days since 1900, or drops their seconds. */
bool columns_check_time(Notes *notes, const Row *row, GError **error)
{
    const char *submit = row->fields[FIELD_SUBMIT];
    enum { SERIAL_OF_2000 = 36526, SERIAL_OF_2100 = 73051 };
    double serial;
    if ((!row->foreign || strchr(submit, '.')) &&
        parse_real(submit, SERIAL_OF_2000, SERIAL_OF_2100, &serial))
        return fail(error,
                    "Submit is %s, a spreadsheet's count of days. Format its times as 2026-01-05 "
                    "08:00:00%s",
                    submit,
                    strchr(submit, '.') ? ""
                                        : ". If they are seconds, say so: --columns Submit=Submit");
    if (strchr(submit, ':') && strchr(submit, ':') == strrchr(submit, ':'))
        notes_add(notes, NOTE_ASSUMED,
                  "times are whole minutes: a spreadsheet may have dropped their seconds");
    if (row->spells_dates && !is_unset(submit) && !strchr(submit, ':') &&
        strlen(submit) <= strlen("2026-01-05"))
        notes_add(notes, NOTE_ASSUMED, "Submit has no time of day, so jobs arrive at midnight");
    return true;
}

bool columns_check(Accounting *accounting, const Row *row, GError **error)
{
    uint64_t columns = 0;
    for (JobField field = 0; field < FIELD_COUNT; field++)
        columns |= (uint64_t)(row->fields[field] != NULL) << field;
    if (columns != accounting->columns) {
        accounting->columns = columns;
        update_telling(&accounting->tells, columns);
        if (!check_needs(row, columns, error))
            return false;
        note_gaps(accounting->reader->trace->notes, columns);
    }
    /* Records from before 15.08 have AllocTRES, but nothing in it. */
    if (!accounting->tells.gpu_seconds && !is_unset(row->fields[FIELD_ALLOC_TRES]))
        accounting->tells.gpu_seconds = has_elapsed(columns);
    bool whole = !row->fixed_width || check_requests(row, error);
    accounting->tells.doubts_gpus |= !whole;
    return whole && (!row->fixed_width || check_names(accounting, row, error));
}

void accounting_doubt_gpus(Accounting *accounting)
{
    accounting->tells.doubts_gpus = true;
}
