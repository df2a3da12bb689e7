/* Slurm's job completion log, jobcomp/filetxt: a line of Key=value for each job that has ended. */
#include "workloads/accounting/accounting.h"

#include <string.h>

/* Values may hold spaces, so only these keys end one. */
typedef enum { ARRAY_JOB = FIELD_COUNT + 1, ARRAY_TASK, HET_JOB, HET_OFFSET, SLOT_COUNT } IdPart;

static const struct {
    const char *key;
    int slot; /* a JobField or an IdPart */
} keys[] = {
    {"JobId=", FIELD_ID},
    {"UserId=", FIELD_USER},
    {"GroupId=", FIELD_UNUSED},
    {"Name=", FIELD_NAME},
    {"JobState=", FIELD_STATE},
    {"Partition=", FIELD_PARTITION},
    {"TimeLimit=", FIELD_LIMIT},
    {"StartTime=", FIELD_START},
    {"EndTime=", FIELD_END},
    {"NodeList=", FIELD_NODELIST},
    {"NodeCnt=", FIELD_ALLOC_NODES},
    {"ProcCnt=", FIELD_ALLOC_CPUS},
    {"WorkDir=", FIELD_UNUSED},
    {"ReservationName=", FIELD_RESERVATION},
    {"Gres=", FIELD_REQ_GRES},
    {"Tres=", FIELD_REQ_TRES},
    {"Account=", FIELD_ACCOUNT},
    {"QOS=", FIELD_QOS},
    {"WcKey=", FIELD_UNUSED},
    {"Cluster=", FIELD_CLUSTER},
    {"SubmitTime=", FIELD_SUBMIT},
    {"EligibleTime=", FIELD_ELIGIBLE},
    {"ArrayJobId=", ARRAY_JOB},
    {"ArrayTaskId=", ARRAY_TASK},
    {"HetJobId=", HET_JOB},
    {"HetJobOffset=", HET_OFFSET},
    {"PackJobId=", HET_JOB},
    {"PackJobOffset=", HET_OFFSET},
    {"DerivedExitCode=", FIELD_UNUSED},
    {"ExitCode=", FIELD_UNUSED},
};

static bool recognise(const char *start)
{
    const char *user = strstr(start, " UserId=");
    return g_str_has_prefix(start, "JobId=") && user && user == strchr(start, ' ');
}

/* The keys come in the table's order, so a name that holds an earlier key does no harm. */
static void split(char *line, char **slots)
{
    size_t next = 0;
    for (char *word = line; *word; word += strcspn(word, " "), word += *word != '\0')
        for (size_t i = next; i < G_N_ELEMENTS(keys); i++)
            if (*word == *keys[i].key && g_str_has_prefix(word, keys[i].key)) {
                if (word > line)
                    word[-1] = '\0';
                slots[keys[i].slot] = word + strlen(keys[i].key);
                next = i + 1;
                break;
            }
}

static char *make_id(char *const *slots)
{
    if (slots[ARRAY_JOB] && slots[ARRAY_TASK] && !g_str_equal(slots[ARRAY_TASK], "4294967294"))
        return g_strconcat(slots[ARRAY_JOB], "_", slots[ARRAY_TASK], NULL);
    if (slots[HET_JOB] && slots[HET_OFFSET])
        return g_strconcat(slots[HET_JOB], "+", slots[HET_OFFSET], NULL);
    return g_strdup(slots[FIELD_ID]);
}

static bool read_entry(JobReader *reader, const Input *input, int number, char *line,
                       GError **error)
{
    char *slots[SLOT_COUNT] = {0};
    split(line, slots);
    if (!slots[FIELD_ID] || !slots[FIELD_USER] || !slots[FIELD_ALLOC_CPUS]) {
        fail(error, "expected a line of the job completion log, from JobId= to ProcCnt= at least");
        return blame_line(input, number, error);
    }
    *strchrnul(slots[FIELD_USER], '(') = '\0';
    g_autofree char *id = make_id(slots);
    Row row = {0};
    for (JobField field = 0; field < FIELD_COUNT; field++) {
        bool unknown =
            slots[field] && field != FIELD_NODELIST && g_str_equal(slots[field], "(null)");
        row.fields[field] = unknown ? "" : slots[field];
    }
    row.fields[FIELD_ID] = id;
    /* The log has only the request, which must stand for the GPUs that were held too. */
    row.fields[FIELD_ALLOC_TRES] = row.fields[FIELD_REQ_TRES];
    return accounting_add(reader->accounting, &row, input, number, error);
}

/* An entry that stops before JobState= has a line break in its name. */
static bool read_jobcomp(JobReader *reader, Input *input, GError **error)
{
    enum { MAX_NAME_BYTES = 1024 };
    g_autoptr(GString) entry = g_string_new(NULL);
    GError *fault = NULL;
    int number = 0;
    for (char *line; (line = input_line(input, NULL, &fault));) {
        if (!entry->len)
            number = input_line_number(input);
        bool cut_short = entry->len && recognise(line);
        if (!cut_short)
            g_string_append(entry, entry->len ? line : g_strchug(line));
        if (!cut_short && entry->len < MAX_NAME_BYTES && strstr(entry->str, " Name=") &&
            !strstr(entry->str, " JobState=")) {
            g_string_append_c(entry, '\n');
            continue;
        }
        if (entry->len && !read_entry(reader, input, number, g_strchomp(entry->str), error))
            return false;
        g_string_truncate(entry, 0);
    }
    return input_ended(fault, error) &&
           (!entry->len || read_entry(reader, input, number, entry->str, error));
}

const TraceFormat format_jobcomp = {"job completion log", recognise, read_jobcomp, true};
