/* Job scripts, by their #SBATCH lines. Each is submitted at time 0 and runs to its time limit. */
#include "workloads/reader.h"
#include "workloads/sbatch/directive.h"
#include "workloads/sbatch/options.h"

#include <string.h>

typedef struct {
    GPtrArray *words;
    GArray *lines; /* of int: where each word stands */
} Directives;

static bool recognise(const char *start)
{
    return g_str_has_prefix(start, "#!") || g_str_has_prefix(start, "#SBATCH");
}

static bool add_words(Directives *directives, const char *text, int line, GError **error)
{
    bool valid = directive_add_words(directives->words, text, error);
    while (directives->lines->len < directives->words->len)
        g_array_append_val(directives->lines, line);
    return valid;
}

/* Directives end at the first command. */
static bool read_directives(JobReader *reader, Input *input, Directives *directives, GError **error)
{
    GError *fault = NULL;
    char *line = input_line(input, NULL, &fault);
    if (!fault && (!line || !g_str_has_prefix(line, "#!")))
        return fail(error,
                    "%s:1: this does not look like a batch script: the first line must start "
                    "with #! and the path of an interpreter",
                    input_name(input));
    while (!fault && (line = input_line(input, NULL, &fault))) {
        int number = input_line_number(input);
        if (g_str_has_prefix(line, "#SBATCH")) {
            if (!add_words(directives, line + strlen("#SBATCH"), number, error))
                return blame_line(input, number, error);
        } else if (g_str_has_prefix(line, "#PBS") || g_str_has_prefix(line, "#BSUB")) {
            notes_add(reader->trace->notes, NOTE_NOT_MODELLED, "#PBS and #BSUB lines");
        } else if (*g_strchug(line) && *line != '#') {
            break;
        }
    }
    return input_ended(fault, error);
}

static GArray *parse_directives(const char *const *words, Notes *notes, GError **error)
{
    const char *const *rest;
    g_autoptr(GArray) components = sbatch_parse(words, &rest, notes, error);
    if (components && *rest) {
        fail(error, "invalid directive found in batch script: %.60s", *rest);
        return NULL;
    }
    return g_steal_pointer(&components);
}

/* The first line by whose end the directives are refused. */
static int find_faulty_line(const Directives *directives)
{
    const int *lines = &g_array_index(directives->lines, int, 0);
    const char **words = (const char **)directives->words->pdata;
    for (guint end = 1; end < directives->lines->len; end++) {
        if (lines[end] == lines[end - 1])
            continue;
        const char *next = g_steal_pointer(&words[end]);
        g_autoptr(GArray) components = parse_directives(words, NULL, NULL);
        words[end] = next;
        if (!components)
            return lines[end - 1];
    }
    return lines[directives->lines->len - 1];
}

static bool read_script(JobReader *reader, Input *input, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(int));
    Directives directives = {words, lines};
    if (!read_directives(reader, input, &directives, error))
        return false;
    g_ptr_array_add(words, NULL);
    g_autoptr(GArray) components =
        parse_directives((const char *const *)words->pdata, reader->trace->notes, error);
    if (!components)
        return blame_line(input, find_faulty_line(&directives), error);

    g_autofree char *file_name = g_path_get_basename(input_name(input));
    JobOptions *first = &g_array_index(components, JobOptions, 0);
    if (!first->name)
        first->name = file_name;
    bool limited = first->limit_s && first->limit_s != UNLIMITED;
    Submission submission = {.id = reader_next_id(reader),
                             .runtime_s = limited ? first->limit_s : HOUR_S,
                             .user = first->terms.user ? NULL : reader_user(reader, NO_USER),
                             .zone = reader->source->zone};
    if (!sbatch_append(reader->trace, &submission, components, error)) {
        g_prefix_error(error, "%s: ", input_name(input));
        return false;
    }
    notes_add(
        reader->trace->notes, NOTE_ASSUMED,
        "a script is submitted at time 0 and runs to its time limit, or for an hour without one");
    return true;
}

void scripts_read(JobReader *reader, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) refusal = NULL;
        g_autoptr(Input) input = input_open(paths->pdata[i], &refusal);
        if (!input || !read_script(reader, input, &refusal))
            notes_add(reader->trace->notes, NOTE_SKIPPED, "%s", refusal->message);
    }
}

const TraceFormat format_script = {"sbatch scripts", recognise, read_script};
