/* Finds each file's format by its content, and puts the jobs of all files in order. */
#include "workloads/accounting/accounting.h"
#include "workloads/accounting/stored_scripts.h"
#include "workloads/directives.h"
#include "workloads/rewrite.h"
#include "workloads/stand_ins.h"

#include <string.h>

/* The first to recognise a file reads it. */
static const TraceFormat *const formats[] = {
    &format_script, &format_native, &format_sacct_json, &format_jobcomp,
    &format_events, &format_swf,    &format_table,
};

static const TraceFormat *find_format(const JobReader *reader, const char *start)
{
    if (!reader->source->columns)
        for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
            if (formats[i]->recognise(start))
                return formats[i];
    return &format_table;
}

static bool adopt_format(JobReader *reader, const TraceFormat *format, const char *path,
                         GError **error)
{
    Census *census = reader->census;
    if (!census->format) {
        census->format = format->name;
        if (format->records_history && !(reader->accounting = accounting_new(reader, error)))
            return false;
    }
    bool alike =
        format->records_history ? reader->accounting != NULL : census->format == format->name;
    return alike || fail(error, "%s: %s cannot be read together with %s", path, format->name,
                         census->format);
}

static bool read_file(JobReader *reader, const char *path, GError **error)
{
    enum { SAMPLE_BYTES = 60 << 10 };
    if (is_stored_scripts(path))
        return true;
    size_t length;
    g_autoptr(Input) input = input_open(path, error);
    const char *start = input ? input_peek(input, SAMPLE_BYTES, &length, error) : NULL;
    if (!start)
        return false;
    start += strspn(start, " \t\r\n");
    if (!*start && length < SAMPLE_BYTES) {
        notes_add(reader->trace->notes, NOTE_SKIPPED, "%s, which is empty", input_name(input));
        return true;
    }
    const TraceFormat *format = find_format(reader, start);
    return adopt_format(reader, format, input_name(input), error) &&
           format->read(reader, input, error);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *list_folder(GDir *folder, const char *path, const char *pattern)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_dir_rewind(folder);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (*name != '.' && g_pattern_match_simple(pattern, name) &&
            g_file_test(file, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&file));
    }
    g_ptr_array_sort(paths, by_name);
    return paths;
}

static bool has_script(const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        size_t length;
        g_autoptr(Input) input = input_open(paths->pdata[i], NULL);
        const char *start = input ? input_peek(input, 1, &length, NULL) : NULL;
        if (start && format_script.recognise(start + strspn(start, " \t\r\n")))
            return true;
    }
    return false;
}

static bool read_files(JobReader *reader, const GPtrArray *paths, GError **error)
{
    for (guint i = 0; i < paths->len; i++)
        if (!read_file(reader, paths->pdata[i], error))
            return false;
    return true;
}

/* The months that the collection script exported, or else job scripts, or else traces. */
static bool read_folder(JobReader *reader, const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) months = list_folder(folder, path, "jobs-*.txt.gz");
    if (months->len)
        return read_files(reader, months, error);
    g_autoptr(GPtrArray) files = list_folder(folder, path, "*");
    if (!has_script(files))
        return read_files(reader, files, error);
    if (!adopt_format(reader, &format_script, path, error))
        return false;
    scripts_read(reader, files);
    return true;
}

static bool read_paths(JobReader *reader, GError **error)
{
    for (const char *const *path = reader->source->paths; *path; path++)
        if (!(g_file_test(*path, G_FILE_TEST_IS_DIR) ? read_folder : read_file)(reader, *path,
                                                                                error))
            return false;
    if (reader->accounting)
        accounting_finish(reader->accounting);
    else if (!reader->trace->is_swf)
        reader->census->jobs = reader->trace->job_count;
    return true;
}

static const char *explain_emptiness(Trace *trace, const char *path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s: found no job to replay", path);
    EACH (const Note, note, trace->notes->list)
        if (note->kind == NOTE_SKIPPED)
            g_string_append_printf(text, "; skipped %s", note->text);
    return trace_string(trace, text->str);
}

static Trace *read_source(const TraceSource *source, Census *census, bool inspecting,
                          GError **error)
{
    *census = (Census){.ran = UNTOLD, .cpu_seconds = UNTOLD, .gpu_seconds = UNTOLD};
    g_autoptr(Trace) trace = trace_new();
    JobReader reader = {
        .source = source, .trace = trace, .census = census, .inspecting = inspecting};
    bool done = read_paths(&reader, error);
    g_clear_pointer(&reader.accounting, accounting_free);
    if (!done)
        return NULL;
    if (census->missing)
        trace->job_count = 0;
    else if (!trace->job_count)
        census->missing = explain_emptiness(trace, source->paths[0]);
    trace_sort(trace);
    directives_settle(trace);
    if (source->rewrites && !rewrite_trace(trace, source, error))
        return NULL;
    stand_ins_assign(&reader);
    return g_steal_pointer(&trace);
}

Trace *trace_inspect(const TraceSource *source, Census *census, GError **error)
{
    return read_source(source, census, true, error);
}

Trace *trace_read(const TraceSource *source, GError **error)
{
    Census census;
    g_autoptr(Trace) trace = read_source(source, &census, false, error);
    if (trace && census.missing) {
        fail(error, "%s", census.missing);
        return NULL;
    }
    return g_steal_pointer(&trace);
}
