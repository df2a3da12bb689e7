#include "workloads/formats/tres_ids.h"

#include "text/units.h"
#include "text/words.h"

#include <string.h>

enum { FIRST_SITE_ID = 1001 };

static const char *const fixed_names[] = {NULL,      "cpu",     "mem",  "energy", "node",
                                          "billing", "fs/disk", "vmem", "pages"};

static const JobField tres_fields[] = {FIELD_REQ_TRES, FIELD_ALLOC_TRES};

struct TresIds {
    JobReader *reader;
    const Input *jobs;
    GHashTable *names; /* id -> name; NULL until a job has one of the site's own */
    char *table;       /* the file that they come from; or NULL */
    GString *texts[G_N_ELEMENTS(tres_fields)];
};

TresIds *tres_ids_new(JobReader *reader, const Input *jobs)
{
    TresIds *ids = g_new(TresIds, 1);
    *ids = (TresIds){reader, jobs, .texts = {g_string_new(NULL), g_string_new(NULL)}};
    return ids;
}

void tres_ids_free(TresIds *ids)
{
    g_clear_pointer(&ids->names, g_hash_table_unref);
    g_free(ids->table);
    for (size_t i = 0; i < G_N_ELEMENTS(ids->texts); i++)
        g_string_free(ids->texts[i], true);
    g_free(ids);
}

bool is_tres_table(const char *start)
{
    return g_regex_match_simple(
        "^\\W*(type\\W+name\\W+id\\W*\\R|tres_id\\W+\\w+\\W*\\R|cpu\\W+1\\W*\\R)", start,
        G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* "gres|gpu:a100|1002", at a fixed width or not, or "1002,gpu:a100". */
static void learn_name(TresIds *ids, const char *line)
{
    g_auto(GStrv) cells = g_strsplit_set(line, "|,;\t\" ", -1);
    g_autoptr(GString) name = g_string_new(NULL);
    int64_t id = 0;
    for (char **cell = cells; *cell; cell++)
        if (**cell && !parse_integer(*cell, 0, INT_MAX, &id))
            g_string_append_printf(name, "%s%s", name->len ? "/" : "", *cell);
    if (g_str_has_prefix(name->str, "gpu"))
        g_string_prepend(name, "gres/");
    if (id >= FIRST_SITE_ID && strchr(name->str, '/') && !g_str_has_suffix(name->str, "+"))
        g_hash_table_insert(ids->names, GINT_TO_POINTER(id), g_strdup(name->str));
}

/* A pipe would lose what is read of it here. */
static bool holds_tres_table(const char *path)
{
    size_t length;
    g_autoptr(Input) input =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? input_open(path, NULL) : NULL;
    const char *start = input ? input_peek(input, 1, &length, NULL) : NULL;
    return start && is_tres_table(start);
}

/* One that is given among the traces, or else the one beside the jobs. NULL if there is none. */
static char *find_table(const TresIds *ids)
{
    for (const char *const *path = ids->reader->source->paths; *path; path++)
        if (holds_tres_table(*path))
            return g_strdup(*path);
    if (!g_file_test(input_name(ids->jobs), G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(input_name(ids->jobs));
    g_autofree char *beside = g_build_filename(folder, TRES_FILE_NAME, NULL);
    return g_file_test(beside, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&beside) : NULL;
}

static bool read_table(TresIds *ids, GError **error)
{
    g_autoptr(Input) input = input_open(ids->table, error);
    GError *fault = NULL;
    for (const char *line; input && (line = input_line(input, NULL, &fault));)
        learn_name(ids, line);
    return input && input_ended(fault, error);
}

static bool has_one_type_of_gpu(const Cluster *cluster)
{
    const GresUnit *first = NULL;
    for (const NodeKind *kind = cluster->kinds; kind < cluster->kinds + cluster->kind_count; kind++)
        for (const GresUnit *unit = kind->units; unit < kind->units + kind->unit_count; unit++) {
            if (!is_gpu(unit->name))
                continue;
            if (first && first->type != unit->type)
                return false;
            first = unit;
        }
    return true;
}

/* Slurm adds gpumem and gpuutil by itself, and no job asks for them. */
static bool is_sites_own(const char *tres)
{
    return word_index((const char *const[]){"gres/gpumem", "gres/gpuutil", NULL}, tres) < 0 &&
           !word_among(tres, "cpu mem energy node billing fs/disk vmem pages");
}

/* slurmdbd numbers TRES in the order in which it first met them, which today's list need not show.
 * So the list tells only if it has one, or if all of them count the same GPUs. */
static void infer_names(TresIds *ids, const Site *site)
{
    const char *name = NULL;
    int count = 0, gpu_count = 0;
    for (const char *const *tres = site->accounts.tracked_tres; tres && *tres; tres++) {
        if (!is_sites_own(*tres))
            continue;
        name = *tres;
        count++;
        gpu_count += g_str_equal(name, "gres/gpu") || g_str_has_prefix(name, "gres/gpu:");
    }
    if (count > 1 && (gpu_count < count || !has_one_type_of_gpu(&site->cluster)))
        return;
    for (int i = 0; i < count; i++)
        g_hash_table_insert(ids->names, GINT_TO_POINTER(FIRST_SITE_ID + i),
                            g_strdup(count > 1 ? "gres/gpu" : name));
}

static bool find_names(TresIds *ids, GError **error)
{
    ids->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if ((ids->table = find_table(ids)))
        return read_table(ids, error);
    if (ids->reader->source->site)
        infer_names(ids, ids->reader->source->site);
    const char *name = g_hash_table_lookup(ids->names, GINT_TO_POINTER(FIRST_SITE_ID));
    if (name)
        notes_add(ids->reader->trace->notes, NOTE_ASSUMED,
                  "without " TRES_FILE_NAME ", TRES %d is %s: AccountingStorageTRES has no other",
                  FIRST_SITE_ID, name);
    return true;
}

/* NULL on an error. */
static const char *name_of(TresIds *ids, int64_t id, const Row *row, JobField field, GError **error)
{
    if (id < (int64_t)G_N_ELEMENTS(fixed_names))
        return fixed_names[id];
    if (!ids->names && !find_names(ids, error))
        return NULL;
    const char *name = g_hash_table_lookup(ids->names, GINT_TO_POINTER(id));
    if (!name)
        fail(
            error,
            "%s is \"%.80s\", and %s what TRES %d is at this site. Save the output of `sacctmgr -P "
            "show tres` as " TRES_FILE_NAME " beside the jobs, or give it as one more trace",
            field_name(field), row->fields[field],
            ids->table ? "the table of TRES does not say" : "nothing says", (int)id);
    return name;
}

static bool respell(TresIds *ids, Row *row, JobField field, GString *text, GError **error)
{
    g_autofree char *copy = g_strdup(row->fields[field]);
    g_string_truncate(text, 0);
    for (char *rest = copy, *count; (count = strsep(&rest, ","));) {
        const char *name = g_strstrip(strsep(&count, "="));
        int64_t id;
        if (!*name)
            continue;
        if (!count)
            return field_fail(row, field, "counts such as 1=8,2=48000,4=1", error);
        if (parse_integer(name, 1, INT_MAX, &id) && !(name = name_of(ids, id, row, field, error)))
            return false;
        /* Energy differs from job to job. Without it, more rows are alike and are parsed once. */
        if (!g_str_equal(name, "energy"))
            g_string_append_printf(text, "%s%s=%s", text->len ? "," : "", name, count);
    }
    row->fields[field] = text->str;
    return true;
}

bool tres_ids_respell(TresIds *ids, Row *row, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tres_fields); i++) {
        const char *text = row->fields[tres_fields[i]];
        if (text && g_ascii_isdigit(text[*text == ',']) &&
            !respell(ids, row, tres_fields[i], ids->texts[i], error))
            return false;
    }
    return true;
}
