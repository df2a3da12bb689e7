#include "sim/cli/print.h"

#include "reports/document/render.h"
#include "reports/output.h"
#include "sim/cli/options.h"
#include "sim/cli/progress.h"

#include <errno.h>
#include <unistd.h>

static gboolean csv;
static char *table_key, *html_path, *chart_folder;

const GOptionEntry print_options[] = {
    {"csv", 0, 0, G_OPTION_ARG_NONE, &csv, "Print CSV, with a line for each value"},
    {"table", 0, 0, G_OPTION_ARG_FILENAME, &table_key, "Print one table as CSV", "NAME"},
    {"html", 0, 0, G_OPTION_ARG_FILENAME, &html_path, "Write a page with charts", "FILE"},
    {"charts", 0, 0, G_OPTION_ARG_FILENAME, &chart_folder, "Write each chart as SVG", "DIR"},
    {0},
};

/* How a regular file begins; else NULL. */
static char *start_of(const char *path)
{
    enum { LENGTH = 512 };
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : NULL;
    if (!file)
        return NULL;
    char start[LENGTH];
    size_t length = fread(start, 1, sizeof start, file);
    fclose(file);
    return g_utf8_make_valid(start, (gssize)length);
}

/* An earlier page or chart can be made again, and an empty file holds nothing to lose. */
static bool may_replace(const char *path)
{
    g_autofree char *start = start_of(path);
    return shared_options.force || (start && (!*start || is_rendered(start)));
}

static bool save(const char *path, const char *text, GError **error)
{
    return output_save(path, text, may_replace(path), error);
}

bool print_check(const char *const *inputs, GError **error)
{
    if (shared_options.json && (csv || table_key))
        return fail(error, "choose between --json and %s", csv ? "--csv" : "--table");
    if (!html_path)
        return true;
    /* A page that gresim wrote may be replaced, even in a folder that is given as a trace. */
    g_autofree char *start = start_of(html_path);
    return ((start && is_rendered(start)) || options_spare_inputs(html_path, inputs, error)) &&
           output_check(html_path, may_replace(html_path), error);
}

bool print_check_table(const char *const *keys, GError **error)
{
    if (!table_key || g_strv_contains(keys, table_key))
        return true;
    g_autofree char *list = g_strjoinv(", ", (char **)keys);
    return fail(error, "there is no table \"%s\"; try one of %s", table_key, list);
}

bool print_wants_charts(void)
{
    return html_path || chart_folder;
}

static bool save_charts(const Document *document, GError **error)
{
    if (g_mkdir_with_parents(chart_folder, 0777) != 0)
        return fail(error, "cannot make the folder %s: %s", chart_folder, g_strerror(errno));
    DOCUMENT_EACH (part, document) {
        if (part->kind != PART_CHART || !chart_has_data(&part->chart))
            continue;
        g_autofree char *path = g_strdup_printf("%s/%s.svg", chart_folder, part->chart.key);
        g_autofree char *svg = render_svg(&part->chart, error);
        if (!svg || !save(path, svg, error))
            return false;
    }
    return true;
}

static char *render_named_table(const Document *document, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    DOCUMENT_EACH (part, document)
        if (part->table)
            g_ptr_array_add(keys, (char *)part->table->key);
    g_ptr_array_add(keys, NULL);
    return print_check_table((const char *const *)keys->pdata, error)
               ? render_csv_table(document_find_table(document, table_key))
               : NULL;
}

static char *render_for_stdout(const Document *document, GError **error)
{
    if (table_key)
        return render_named_table(document, error);
    if (shared_options.json)
        return render_json(document);
    if (csv)
        return render_csv(document);
    return render_text(document, is_terminal(STDOUT_FILENO) && !g_getenv("NO_COLOR"));
}

bool print_document(const Document *document, GError **error)
{
    g_autofree char *text = render_for_stdout(document, error);
    if (!text)
        return false;
    g_autofree char *html = html_path ? render_html(document) : NULL;
    bool saved =
        (!html || save(html_path, html, error)) && (!chart_folder || save_charts(document, error));
    fputs(text, stdout);
    return saved;
}
