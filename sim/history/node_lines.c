#include "sim/history/node_lines.h"

#include "configs/record.h"
#include "model/hostlist.h"

enum { MOST_NOTE_CHARACTERS = 80 };

typedef struct {
    char *text; /* with a newline in place of the list */
    GPtrArray *names;
} SharedLine;

struct NodeLines {
    Amendments *amendments;
    GPtrArray *lines, *names;
    GHashTable *by_text, *named;
};

static void line_free(void *data)
{
    SharedLine *line = data;
    g_ptr_array_unref(line->names);
    g_free(line->text);
    g_free(line);
}

NodeLines *node_lines_new(Amendments *amendments)
{
    NodeLines *lines = g_new(NodeLines, 1);
    *lines = (NodeLines){amendments, g_ptr_array_new_with_free_func(line_free), g_ptr_array_new(),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new(g_str_hash, g_str_equal)};
    return lines;
}

void node_lines_add(NodeLines *lines, const char *before, const char *name, const char *after)
{
    g_autofree char *text = g_strjoin("\n", before, after, NULL);
    SharedLine *line = g_hash_table_lookup(lines->by_text, text);
    if (!line) {
        line = g_new(SharedLine, 1);
        *line = (SharedLine){g_steal_pointer(&text), g_ptr_array_new()};
        g_ptr_array_add(lines->lines, line);
        g_hash_table_insert(lines->by_text, line->text, line);
    }
    g_ptr_array_add(line->names, (char *)name);
    if (g_hash_table_add(lines->named, (char *)name))
        g_ptr_array_add(lines->names, (char *)name);
}

void node_lines_add_change(NodeLines *lines, Time time, const char *state, const char *name)
{
    g_autofree char *before =
        g_strdup_printf("Time=%s State=%s NodeName=", amend_time(lines->amendments, time), state);
    node_lines_add(lines, before, name, "");
}

static int in_table_order(const void *a, const void *b)
{
    return hostlist_table_order(*(char *const *)a, *(char *const *)b);
}

char *fold_names(GPtrArray *names)
{
    g_ptr_array_sort(names, in_table_order);
    return hostlist_fold((const char *const *)names->pdata, (int)names->len);
}

void node_lines_finish(NodeLines *lines, NoteKind kind, const char *text)
{
    if (lines->names->len) {
        g_autofree char *all = fold_names(lines->names);
        amend_note(lines->amendments, kind, lines->names->len, "%.*s%s: %s", MOST_NOTE_CHARACTERS,
                   all, strlen(all) > MOST_NOTE_CHARACTERS ? "..." : "", text);
    }
    EACH (SharedLine, line, lines->lines) {
        g_autofree char *names = fold_names(line->names);
        int before = (int)strcspn(line->text, "\n");
        if (before)
            amend_line(lines->amendments, "%.*s%s%s", before, line->text, names,
                       line->text + before + 1);
    }
    g_hash_table_unref(lines->named);
    g_hash_table_unref(lines->by_text);
    g_ptr_array_unref(lines->names);
    g_ptr_array_unref(lines->lines);
    g_free(lines);
}

void append_gres(GString *gres, const char *name, const char *type, int64_t count)
{
    g_string_append_printf(gres, "%s%s:%s%s%" G_GINT64_FORMAT, gres->len ? "," : "", name,
                           type ? type : "", type ? ":" : "", count);
}

void append_gres_of_kind(GString *gres, const NodeKind *kind, int64_t more_gpus)
{
    if (more_gpus && !kind->gpus)
        append_gres(gres, "gpu", NULL, more_gpus);
    int64_t count = 0;
    for (int i = 0; i < kind->unit_count; i++) {
        const GresUnit *unit = &kind->units[i];
        count += unit->count;
        if (is_gpu(unit->name)) {
            count += more_gpus;
            more_gpus = 0;
        }
        if (i + 1 == kind->unit_count || unit[1].name != unit->name || unit[1].type != unit->type) {
            append_gres(gres, unit->name, unit->type, count);
            count = 0;
        }
    }
}
