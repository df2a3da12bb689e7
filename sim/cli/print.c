#include "sim/cli/print.h"

#include "reports/document/render.h"
#include "reports/output.h"
#include "sim/cli/options.h"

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

/* An earlier page or chart can be made again, and an empty file holds nothing to lose. */
static bool is_expendable(const char *path)
{
    char start[512] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    return length == 0 || is_rendered(start);
}

static bool save(const char *path, const char *text, GError **error)
{
    return output_save(path, text, shared_options.force || is_expendable(path), error);
}

bool print_check(const char *const *inputs, GError **error)
{
    if (shared_options.json && (csv || table_key))
        return fail(error, "choose between --json and %s", csv ? "--csv" : "--table");
    return !html_path || is_expendable(html_path) || options_may_write(html_path, inputs, error);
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
    const Table *table = document_find_table(document, table_key);
    if (table)
        return render_csv_table(table);
    g_autoptr(GString) keys = g_string_new(NULL);
    DOCUMENT_EACH (part, document)
        if (part->table)
            g_string_append_printf(keys, "%s%s", keys->len ? ", " : "", part->table->key);
    fail(error, "there is no table \"%s\"; try one of %s", table_key, keys->str);
    return NULL;
}

static char *render_for_stdout(const Document *document, GError **error)
{
    if (table_key)
        return render_named_table(document, error);
    if (shared_options.json)
        return render_json(document);
    if (csv)
        return render_csv(document);
    return render_text(document, isatty(STDOUT_FILENO) && !g_getenv("NO_COLOR"));
}

bool print_document(const Document *document, GError **error)
{
    g_autofree char *text = render_for_stdout(document, error);
    g_autofree char *html = text && html_path ? render_html(document) : NULL;
    if (!text || (html && !save(html_path, html, error)) ||
        (chart_folder && !save_charts(document, error)))
        return false;
    fputs(text, stdout);
    return true;
}
