#include "workloads/accounting/fields.h"

#include "text/units.h"

#include <math.h>
#include <string.h>

static const Heading headings[] = {
    {"JobID", FIELD_ID, LOOK_ID},
    {"JobIDRaw", FIELD_ID_RAW, LOOK_ID},
    {"JobName", FIELD_NAME, LOOK_TEXT},
    {"User", FIELD_USER},
    {"UID", FIELD_UID, LOOK_NUMBER},
    {"Account", FIELD_ACCOUNT},
    {"Partition", FIELD_PARTITION, LOOK_LIST},
    {"QOS", FIELD_QOS},
    {"Reservation", FIELD_RESERVATION},
    {"Licenses", FIELD_LICENSES, LOOK_LIST},
    {"Cluster", FIELD_CLUSTER},
    {"State", FIELD_STATE, LOOK_STATE},
    {"Submit", FIELD_SUBMIT, LOOK_TIME},
    {"Eligible", FIELD_ELIGIBLE, LOOK_TIME},
    {"Start", FIELD_START, LOOK_TIME},
    {"End", FIELD_END, LOOK_TIME},
    {"Elapsed", FIELD_ELAPSED, LOOK_DURATION},
    {"ElapsedRaw", FIELD_ELAPSED_S, LOOK_NUMBER},
    {"CPUTime", FIELD_CPU_TIME, LOOK_DURATION},
    {"CPUTimeRAW", FIELD_CPU_TIME_S, LOOK_NUMBER},
    {"Timelimit", FIELD_LIMIT, LOOK_DURATION},
    {"TimelimitRaw", FIELD_LIMIT, LOOK_DURATION},
    {"ReqNodes", FIELD_REQ_NODES, LOOK_NUMBER},
    {"ReqCPUS", FIELD_REQ_CPUS, LOOK_NUMBER},
    {"ReqMem", FIELD_REQ_MEM, LOOK_NUMBER},
    {"ReqTRES", FIELD_REQ_TRES, LOOK_TRES},
    {"ReqGRES", FIELD_REQ_GRES, LOOK_LIST},
    {"NNodes", FIELD_ALLOC_NODES, LOOK_NUMBER},
    {"AllocNodes", FIELD_ALLOC_NODES, LOOK_NUMBER},
    {"NCPUS", FIELD_ALLOC_CPUS, LOOK_NUMBER},
    {"AllocCPUS", FIELD_ALLOC_CPUS, LOOK_NUMBER},
    {"AllocTRES", FIELD_ALLOC_TRES, LOOK_TRES},
    {"AllocGRES", FIELD_ALLOC_GRES, LOOK_LIST},
    {"NodeList", FIELD_NODELIST, LOOK_LIST},
    {"Constraints", FIELD_CONSTRAINTS, LOOK_TEXT},
    {"Exclusive", FIELD_EXCLUSIVE},
    {"OverSubscribe", FIELD_OVERSUBSCRIBE},
    {"SegmentSize", FIELD_SEGMENT, LOOK_NUMBER},
    {"SubmitLine", FIELD_SUBMIT_LINE, LOOK_COMMAND},

    /* Not used, but they may hold a delimiter, or show where one is not. */
    {"AdminComment", FIELD_UNUSED, LOOK_TEXT},
    {"Comment", FIELD_UNUSED, LOOK_TEXT},
    {"Extra", FIELD_UNUSED, LOOK_TEXT},
    {"StdErr", FIELD_UNUSED, LOOK_TEXT},
    {"StdOut", FIELD_UNUSED, LOOK_TEXT},
    {"SystemComment", FIELD_UNUSED, LOOK_TEXT},
    {"WorkDir", FIELD_UNUSED, LOOK_TEXT},
    {"Flags", FIELD_UNUSED, LOOK_LIST},
    {"ReqCPUFreq", FIELD_UNUSED},
    {"AssocID", FIELD_UNUSED, LOOK_NUMBER},
    {"GID", FIELD_UNUSED, LOOK_NUMBER},
    {"MaxRSS", FIELD_UNUSED, LOOK_NUMBER},
    {"NTasks", FIELD_UNUSED, LOOK_NUMBER},
    {"Priority", FIELD_UNUSED, LOOK_NUMBER},
    {"ExitCode", FIELD_UNUSED, LOOK_DURATION},
    {"Suspended", FIELD_UNUSED, LOOK_DURATION},
    {"SystemCPU", FIELD_UNUSED, LOOK_DURATION},
    {"TotalCPU", FIELD_UNUSED, LOOK_DURATION},
    {"UserCPU", FIELD_UNUSED, LOOK_DURATION},

    /* For --columns, where sacct has no such column. */
    {"ReqGPUS", FIELD_REQ_GPUS, LOOK_NUMBER, true},
    {"TimelimitSeconds", FIELD_LIMIT_S, LOOK_NUMBER, true},
    {"WaitSeconds", FIELD_WAIT_S, LOOK_NUMBER, true},

    /* As published traces name them: Alibaba's, NREL's, Microsoft's Philly and SenseTime's. */
    {"name", FIELD_NAME, LOOK_TEXT, true},
    {"creation_time", FIELD_SUBMIT, LOOK_TIME, true},
    {"scheduled_time", FIELD_START, LOOK_TIME, true},
    {"deletion_time", FIELD_END, LOOK_TIME, true},
    {"pod_phase", FIELD_STATE, LOOK_WORD, true},
    {"cpu_milli", FIELD_MILLI_CPUS, LOOK_NUMBER, true},
    {"gpu_milli", FIELD_MILLI_GPU, LOOK_NUMBER, true},
    {"memory_mib", FIELD_REQ_MEM, LOOK_NUMBER, true},
    {"num_gpu", FIELD_REQ_GPUS, LOOK_NUMBER, true},
    {"gpu_spec", FIELD_CONSTRAINTS, LOOK_TEXT, true},
    {"submit_time", FIELD_SUBMIT, LOOK_TIME, true},
    {"start_time", FIELD_START, LOOK_TIME, true},
    {"end_time", FIELD_END, LOOK_TIME, true},
    {"run_time", FIELD_ELAPSED_S, LOOK_NUMBER, true},
    {"wait_time", FIELD_WAIT_S, LOOK_NUMBER, true},
    {"wallclock_req", FIELD_LIMIT_S, LOOK_NUMBER, true},
    {"nodes_req", FIELD_REQ_NODES, LOOK_NUMBER, true},
    {"processors_req", FIELD_REQ_CPUS, LOOK_NUMBER, true},
    {"gpus_req", FIELD_REQ_GPUS, LOOK_NUMBER, true},
    {"mem_req", FIELD_REQ_MEM, LOOK_NUMBER, true},
    {"node_num", FIELD_REQ_NODES, LOOK_NUMBER, true},
    {"cpu_num", FIELD_REQ_CPUS, LOOK_NUMBER, true},
    {"gpu_num", FIELD_REQ_GPUS, LOOK_NUMBER, true},
};

/* The 20 of "JobName%20" is a width, as in sacct's --format. */
static bool same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (*a && *a != '%' && !g_ascii_isalnum(*a))
            a++;
        while (*b && !g_ascii_isalnum(*b))
            b++;
        if (!*a || *a == '%')
            return !*b;
        if (g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return false;
    }
}

const Heading *heading_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        if (same_name(name, headings[i].name))
            return &headings[i];
    return NULL;
}

const char *heading_complete(const char *name)
{
    enum { SHORTEST = 3 };
    size_t length = strcspn(name, "%");
    if (length < SHORTEST || heading_find(name))
        return name;
    const char *first = NULL;
    for (const Heading *at = headings; at < headings + G_N_ELEMENTS(headings); at++)
        if (!at->foreign && !g_ascii_strncasecmp(at->name, name, length) &&
            (!first || g_ascii_strcasecmp(at->name, first) < 0))
            first = at->name;
    return first ? first : name;
}

const char *field_name(JobField field)
{
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        if (headings[i].field == field)
            return headings[i].name;
    return "a column";
}

bool amount_parse(const char *text, double max, double *amount)
{
    if (!g_ascii_isdigit(*text))
        return false;
    char *unit;
    int64_t scale = 1;
    *amount = g_ascii_strtod(text, &unit);
    if (*unit && (unit[1] || !parse_count((char[]){'1', *unit, '\0'}, &scale)))
        return false;
    *amount = *unit ? round(*amount * (double)scale) : *amount;
    return *amount <= max;
}

bool field_fail(const Row *row, JobField field, const char *expected, GError **error)
{
    return fail(error, "%s is \"%.80s\"; expected %s", field_name(field), row->fields[field],
                expected);
}
