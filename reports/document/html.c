/* A document for a browser. */
#include "model/version.h"
#include "reports/document/render.h"

#include <string.h>

extern const char reports_document_page_html[], reports_document_page_css[];

/* Escapes the arguments, and not the format. */
G_GNUC_PRINTF(2, 3) static void append_markup(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

static void append_cell(GString *out, const char *tag, const Table *table, int row, int column)
{
    g_autofree char *text = table_spell(table, row, column);
    CellKind kind = table_cell(table, row, column)->kind;
    if (kind == CELL_COMMAND)
        append_markup(out, "<%s><code>%s</code></%s>", tag, text, tag);
    else if (!is_amount(kind))
        append_markup(out, "<%s>%s</%s>", tag, text, tag);
    else
        append_markup(out, "<%s class=\"amount\">%s</%s>", tag, text, tag);
}

static void append_facts(GString *out, const Table *table)
{
    g_string_append(out, "<dl>\n");
    for (int column = 0; column < (int)table->columns->len; column++) {
        if (!table_shows_column(table, column))
            continue;
        append_markup(out, "<div><dt>%s</dt>", table_column(table, column)->heading);
        append_cell(out, "dd", table, 0, column);
        g_string_append(out, "</div>\n");
    }
    g_string_append(out, "</dl>\n");
}

static void append_rows(GString *out, const Table *table)
{
    int rows = table_shown_row_count(table), columns = (int)table->columns->len;
    g_string_append(out, "<div class=\"scroll\"><table>\n<thead><tr>");
    for (int i = 0; i < columns; i++)
        if (table_shows_column(table, i))
            append_markup(out, "<th class=\"%s\">%s</th>",
                          is_amount(table_column(table, i)->kind) ? "amount" : "text",
                          table_column(table, i)->heading);
    g_string_append(out, "</tr></thead>\n<tbody>\n");
    for (int row = 0; row < rows; row++) {
        g_string_append(out, "<tr>");
        for (int i = 0; i < columns; i++)
            if (table_shows_column(table, i))
                append_cell(out, "td", table, row, i);
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody></table></div>\n");
    if (rows < table_row_count(table))
        append_markup(out, "<p>And %d more, which --json and --csv list.</p>\n",
                      table_row_count(table) - rows);
}

typedef struct {
    GString *contents, *findings, *sections;
    int heading_count;
} HtmlPage;

static void append_chart(HtmlPage *page, const Chart *chart)
{
    if (!chart_has_data(chart))
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *svg = render_svg(chart, &error);
    if (!svg) {
        append_markup(page->sections, "<p>%s: %s</p>\n", chart->title, error->message);
        return;
    }
    append_markup(page->sections, "<figure><figcaption>%s</figcaption>\n", chart->title);
    g_string_append_printf(page->sections, "%s</figure>\n", svg);
}

static void append_part(HtmlPage *page, const Part *part)
{
    if (part->kind == PART_HEADING) {
        int id = ++page->heading_count;
        append_markup(page->contents, "<a href=\"#s%d\">%s</a>", id, part->text);
        append_markup(page->sections, "</section>\n<section id=\"s%d\">\n<h2>%s</h2>\n", id,
                      part->text);
    } else if (part->kind == PART_PROSE) {
        append_markup(page->sections, "<p>%s</p>\n", part->text);
    } else if (part->kind == PART_DRAWING) {
        append_markup(page->sections, "<pre>%s</pre>\n", part->text);
    } else if (part->kind == PART_CHART) {
        append_chart(page, &part->chart);
    } else {
        bool is_facts = part->table->layout == LAYOUT_FACTS;
        (is_facts ? append_facts : append_rows)(page->sections, part->table);
    }
}

/* page.html names each place to be filled between dollar signs. */
static char *fill_template(const HtmlPage *page, const Document *document)
{
    g_autofree char *title = g_markup_escape_text(document->title, -1),
                    *subtitle =
                        g_markup_escape_text(document->subtitle ? document->subtitle : "", -1);
    const char *const values[][2] = {{"title", title},
                                     {"subtitle", subtitle},
                                     {"style", reports_document_page_css},
                                     {"contents", page->contents->str},
                                     {"findings", page->findings->str},
                                     {"sections", page->sections->str},
                                     {"version", GRESIM_VERSION}};
    GString *out = g_string_new(NULL);
    g_auto(GStrv) pieces = g_strsplit(reports_document_page_html, "$", -1);
    for (char **piece = pieces; *piece; piece++) {
        const char *text = *piece;
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
            if (strcmp(*piece, values[i][0]) == 0)
                text = values[i][1];
        g_string_append(out, text);
    }
    return g_string_free(out, FALSE);
}

/* What stands between backticks is to be typed. */
static void append_finding(GString *out, Tone tone, const char *text)
{
    static const char *const classes[] = {"plain", "good", "warning"};
    g_autoptr(GRegex) typed = g_regex_new("`([^`]+)`", 0, 0, NULL);
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    g_autofree char *markup = g_regex_replace(typed, escaped, -1, 0, "<code>\\1</code>", 0, NULL);
    g_string_append_printf(out, "<li class=\"%s\">%s</li>\n", classes[tone], markup);
}

char *render_html(const Document *document)
{
    g_autoptr(GString) contents = g_string_new(NULL), findings = g_string_new(NULL),
                       sections = g_string_new(NULL);
    DOCUMENT_EACH (part, document)
        if (part->kind == PART_FINDING)
            append_finding(findings, part->tone, part->text);
    HtmlPage page = {contents, findings, sections};
    g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
    if (!gnuplot)
        append_finding(findings, TONE_WARNING, GNUPLOT_IS_MISSING ".");
    g_autoptr(GPtrArray) body = document_body(document, gnuplot != NULL);
    for (guint i = 0; i < body->len; i++)
        append_part(&page, body->pdata[i]);
    return fill_template(&page, document);
}

bool is_rendered(const char *start_of_file)
{
    return strstr(start_of_file, "<meta name=\"generator\" content=\"gresim\">") ||
           strstr(start_of_file, CHART_SIGNATURE);
}
