#include "workloads/accounting/stored_scripts.h"

static const char *const file_names[] = {"job-scripts.txt", "job-scripts.txt.gz", NULL};
static const char HEADING[] = "Batch Script for ";

struct StoredScripts {
    GHashTable *by_number;
};

/* The script that is being read. */
typedef struct {
    int64_t number; /* 0 before the first */
    GString *directives;
    bool has_lines, past_directives;
} Script;

bool is_stored_scripts(const char *path)
{
    const char *slash = strrchr(path, '/');
    return g_strv_contains(file_names, slash ? slash + 1 : path);
}

/* sacct prints NONE for a script that it lacks, and slurmdbd keeps none for salloc or srun. */
static void keep_script(StoredScripts *scripts, Trace *trace, const Script *script)
{
    void *key = GSIZE_TO_POINTER(script->number);
    if (script->number && (script->has_lines || !script->past_directives) &&
        !g_hash_table_contains(scripts->by_number, key))
        g_hash_table_insert(scripts->by_number, key,
                            (void *)trace_string(trace, script->directives->str));
}

/* As for sbatch, directives end at the first command. */
static void take_line(Script *script, const char *line)
{
    if (script->past_directives || *line == '-')
        return;
    size_t mark = !strncmp(line, "#SBATCH", 7) ? 7 : !strncmp(line, "#SCRON", 6) ? 6 : 0;
    if (mark)
        g_string_append_c(g_string_append(script->directives, line + mark), '\n');
    while (g_ascii_isspace(*line))
        line++;
    script->past_directives = *line && *line != '#';
    script->has_lines |= *line == '#';
}

/* A heading follows on the last line of a script that does not end with a line break. */
static int64_t heading_number(const char *line, size_t length)
{
    const char *heading = length > strlen(HEADING) && *line != '-' ? strstr(line, HEADING) : NULL;
    return heading ? g_ascii_strtoll(heading + strlen(HEADING), NULL, 10) : 0;
}

static bool read_file(StoredScripts *scripts, Trace *trace, const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return false;
    g_autoptr(GString) directives = g_string_new(NULL);
    Script script = {.directives = directives};
    GError *fault = NULL;
    size_t length;
    for (char *line; (line = input_line(input, &length, &fault));) {
        int64_t number = heading_number(line, length);
        if (number) {
            keep_script(scripts, trace, &script);
            script = (Script){number, g_string_truncate(directives, 0)};
        } else if (script.number) {
            take_line(&script, line);
        }
    }
    keep_script(scripts, trace, &script);
    if (!script.number)
        notes_add(trace->notes, NOTE_SKIPPED, "%s, which has no line \"%sN\"", input_name(input),
                  HEADING);
    return input_ended(fault, error);
}

static bool read_folder(StoredScripts *scripts, Trace *trace, const char *folder, GError **error)
{
    for (const char *const *name = file_names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !read_file(scripts, trace, path, error))
            return false;
    }
    return true;
}

StoredScripts *stored_scripts_read(JobReader *reader, GError **error)
{
    StoredScripts *scripts = g_new(StoredScripts, 1);
    scripts->by_number = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *path = reader->source->paths; *path; path++) {
        if (g_str_equal(*path, "-"))
            continue;
        char *folder =
            g_file_test(*path, G_FILE_TEST_IS_DIR) ? g_strdup(*path) : g_path_get_dirname(*path);
        if (g_hash_table_add(seen, folder) && !read_folder(scripts, reader->trace, folder, error)) {
            stored_scripts_free(scripts);
            return NULL;
        }
    }
    return scripts;
}

void stored_scripts_free(StoredScripts *scripts)
{
    g_hash_table_unref(scripts->by_number);
    g_free(scripts);
}

const char *stored_scripts_find(const StoredScripts *scripts, int64_t job_number)
{
    return g_hash_table_lookup(scripts->by_number, GSIZE_TO_POINTER(job_number));
}
