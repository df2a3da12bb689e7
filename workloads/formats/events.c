/* The events of the University at Buffalo's Slurm simulator:
 *     -dt 49 -e submit_batch_job | -jid 1002 -sim-walltime 1201 --uid=user1 -t 30 pseudo.job */
#include "text/units.h"
#include "workloads/reader.h"
#include "workloads/sbatch/options.h"

#include <math.h>
#include <string.h>

static bool recognise(const char *start)
{
    g_autofree char *line = first_line_of(start, '#');
    return g_str_has_prefix(line, "-dt") || g_str_has_prefix(line, "-e ");
}

/* Takes the simulator's own option out of `words`, and returns its value or NULL. */
static const char *take_option(GPtrArray *words, const char *name)
{
    for (guint i = 0; i + 1 < words->len; i++)
        if (g_str_equal(words->pdata[i], name)) {
            const char *value = words->pdata[i + 1];
            g_ptr_array_remove_range(words, i, 2);
            return value;
        }
    return NULL;
}

/* Leaves `seconds` alone if the option is absent or negative. */
static bool take_seconds(GPtrArray *words, const char *name, Time *seconds, GError **error)
{
    const char *value = take_option(words, name);
    double number = -1;
    if (value && !parse_real(value, -UNLIMITED, UNLIMITED, &number))
        return fail(error, "%s is \"%.40s\"; expected seconds, under 68 years", name, value);
    if (number >= 0)
        *seconds = (Time)floor(number);
    return true;
}

/* Without -jid, a job named jobid_17 is job 17. */
static JobId choose_id(JobReader *reader, const char *given, const char *name)
{
    JobId id = reader_next_id(reader);
    if (given)
        return trace_job_id(reader->trace, given);
    if (name && g_str_has_prefix(name, "jobid_"))
        parse_integer(name + strlen("jobid_"), 0, UINT32_MAX, &id.number);
    return id;
}

static bool submit(JobReader *reader, GPtrArray *words, Time now, GError **error)
{
    Time runtime_s = RUNS_UNTIL_STOPPED;
    if (!take_seconds(words, "-sim-walltime", &runtime_s, error))
        return false;
    const char *id = take_option(words, "-jid");
    g_ptr_array_add(words, NULL);
    g_autoptr(GArray) components =
        sbatch_parse((const char *const *)words->pdata, NULL, reader->trace->notes, error);
    if (!components)
        return false;
    const JobOptions *first = &g_array_index(components, JobOptions, 0);
    Submission submission = {
        .id = choose_id(reader, id, first->name),
        .submit = now,
        .runtime_s = (int)runtime_s,
        .user = first->terms.user ? NULL : reader_user(reader, NO_USER),
    };
    return sbatch_append(reader->trace, &submission, components, error);
}

static bool read_event(JobReader *reader, char *line, GError **error)
{
    char *bar = strchr(line, '|');
    if (bar)
        *bar = ' ';
    g_auto(GStrv) all = NULL;
    if (!g_shell_parse_argv(line, NULL, &all, error))
        return false;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (char **word = all; *word; word++)
        g_ptr_array_add(words, *word);

    Time now = TIME_NEVER;
    if (!take_seconds(words, "-dt", &now, error))
        return false;
    const char *event = take_option(words, "-e");
    if (now == TIME_NEVER || !event)
        return fail(error, "expected -dt SECONDS -e submit_batch_job | OPTIONS");
    if (g_str_equal(event, "submit_batch_job"))
        return submit(reader, words, now, error);
    notes_add(reader->trace->notes, NOTE_SKIPPED, "events of the kind %.40s", event);
    return true;
}

static bool read_events(JobReader *reader, Input *input, GError **error)
{
    GError *fault = NULL;
    for (char *line; (line = input_line(input, NULL, &fault));)
        if (*g_strchug(line) && *line != '#' && !read_event(reader, line, error))
            return blame_line(input, input_line_number(input), error);
    return input_ended(fault, error);
}

const TraceFormat format_events = {"UB simulator events", recognise, read_events};
