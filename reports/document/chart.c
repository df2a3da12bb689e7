/* Hands a chart's data to chart.gp. */
#include "reports/document/render.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

extern const char reports_document_chart_gp[];

enum { MAX_LABEL_LENGTH = 32 };

static const char *const kind_names[] = {"lines", "areas",   "bars", "intervals",
                                         "curve", "scatter", "map",  "lanes"};

/* One of the chart's columns, and the unit that its axis is in. */
typedef struct {
    int column;
    const char *unit;
    double divisor;
} ChartSeries;

typedef struct {
    const Table *table;
    ChartSeries series[MAX_CHART_COLUMNS];
    int series_count, row_count;
} Plot;

static CellKind kind_of(const Plot *plot, const ChartSeries *series)
{
    return table_column(plot->table, series->column)->kind;
}

/* Over all columns of that kind, since they share an axis. */
static double largest_of_kind(const Plot *plot, CellKind kind)
{
    double largest = 0;
    for (const ChartSeries *series = plot->series; series < plot->series + plot->series_count;
         series++)
        for (int row = 0; kind_of(plot, series) == kind && row < plot->row_count; row++)
            largest = fmax(largest, fabs(table_cell(plot->table, row, series->column)->number));
    return largest;
}

static void choose_unit(const Plot *plot, ChartSeries *series)
{
    CellKind kind = kind_of(plot, series);
    double largest = largest_of_kind(plot, kind);
    TimeUnit unit = time_unit_for(largest);
    if (kind == CELL_SHARE)
        *series = (ChartSeries){series->column, "%", 0.01};
    else if (kind == CELL_TIME && is_calendar_time(largest))
        series->unit = "date";
    else if (kind == CELL_TIME || kind == CELL_SECONDS)
        *series = (ChartSeries){series->column, unit.symbol, unit.seconds};
}

/* Lines, areas and bars do without a series that nothing is known of. */
static Plot plot_of(const Chart *chart)
{
    const Table *table = chart->table;
    Plot plot = {.table = table, .row_count = table_row_count(table)};
    if (table->shown_rows)
        plot.row_count = MIN(plot.row_count, table->shown_rows);
    for (const char *const *key = chart->columns; *key; key++) {
        int column = table_find_column(table, *key);
        g_assert(column >= 0);
        bool needed = key == chart->columns || chart->kind > CHART_BARS;
        for (int row = 0; row < plot.row_count && !needed; row++)
            needed = !isnan(table_cell(table, row, column)->number);
        if (needed)
            plot.series[plot.series_count++] = (ChartSeries){column, "", 1};
    }
    for (int i = 0; i < plot.series_count; i++)
        choose_unit(&plot, &plot.series[i]);
    return plot;
}

bool chart_has_data(const Chart *chart)
{
    Plot plot = plot_of(chart);
    for (int row = 0; row < plot.row_count && plot.series_count > 1; row++)
        if (!isnan(
                table_cell(plot.table, row, plot.series[plot.series_count - 1].column)->number) ||
            !isnan(table_cell(plot.table, row, plot.series[1].column)->number))
            return true;
    return false;
}

/* gnuplot runs what stands between backticks, even in a string, so it gets text only as octal
 * escapes. Digits too, since before version 6 it would read one as part of the escape before it.
 * It also takes a tic's label for a format. */
static void append_quoted(GString *script, const char *text, bool is_tic)
{
    g_string_append_c(script, '"');
    for (; *text; text++) {
        if (g_ascii_isalpha(*text) || *text == ' ')
            g_string_append_c(script, *text);
        else if (*text == '%' && is_tic)
            g_string_append(script, "%%");
        else
            g_string_append_printf(script, "\\%03o", (unsigned char)*text);
    }
    g_string_append_c(script, '"');
}

static void append_array(GString *script, const char *name, const GPtrArray *texts, bool are_tics)
{
    g_string_append_printf(script, "array %s[%u]\n", name, MAX(texts->len, 1));
    for (guint i = 0; i < texts->len; i++) {
        const char *text = texts->pdata[i] ? texts->pdata[i] : "";
        bool is_long = are_tics && g_utf8_strlen(text, -1) > MAX_LABEL_LENGTH;
        g_autofree char *cut = is_long ? g_utf8_substring(text, 0, MAX_LABEL_LENGTH) : NULL;
        g_string_append_printf(script, "%s[%u] = ", name, i + 1);
        append_quoted(script, cut ? cut : text, are_tics);
        g_string_append_c(script, '\n');
    }
}

/* Labels are compared as pointers: equal ones are adjacent, and the document keeps one copy. */
static void append_data(GString *script, const Plot *plot)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    g_string_append(script, "$data << END\n");
    for (int row = 0; row < plot->row_count; row++) {
        for (int i = 0; i < plot->series_count; i++) {
            const Cell *cell = table_cell(plot->table, row, plot->series[i].column);
            bool is_label = is_text(cell->kind);
            if (is_label && (!labels->len || labels->pdata[labels->len - 1] != cell->text))
                g_ptr_array_add(labels, (char *)cell->text);
            double value = is_label ? labels->len : cell->number / plot->series[i].divisor;
            g_string_append_printf(script, isnan(value) ? "NaN " : "%.13g ", value);
        }
        g_string_append_c(script, '\n');
    }
    g_string_append(script, "END\n");
    append_array(script, "labels", labels, true);
}

static char *script_of(const Chart *chart)
{
    Plot plot = plot_of(chart);
    g_autoptr(GPtrArray) names = g_ptr_array_new(), units = g_ptr_array_new();
    for (int i = 0; i < plot.series_count; i++) {
        g_ptr_array_add(names, (char *)table_column(plot.table, plot.series[i].column)->heading);
        g_ptr_array_add(units, (char *)plot.series[i].unit);
    }
    GString *script = g_string_new(NULL);
    g_string_append_printf(script, "kind = \"%s\"\n", kind_names[chart->kind]);
    append_array(script, "names", names, false);
    append_array(script, "units", units, false);
    append_data(script, &plot);
    g_string_append(script, reports_document_chart_gp);
    return g_string_free(script, FALSE);
}

static void read_from(void *descriptor)
{
    dup2(*(int *)descriptor, STDIN_FILENO);
}

static char *run_gnuplot(int script, GError **error)
{
    /* Without a file's name, gnuplot would read a byte at a time. */
    const char *words[] = {"gnuplot", "--default-settings", "/dev/stdin", NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *out = NULL, *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)words, environment, G_SPAWN_SEARCH_PATH, read_from, &script,
                      &out, &complaint, &status, NULL)) {
        fail(error, GNUPLOT_IS_MISSING);
        return NULL;
    }
    const char *svg = strstr(out, "<svg");
    if (status != 0 || !svg) {
        fail(error, "gnuplot could not draw a chart (it must be 5.2 or later): %s",
             g_strstrip(complaint));
        return NULL;
    }
    /* A browser would show gnuplot's titles as tooltips. */
    g_autoptr(GRegex) title = g_regex_new("<title>[^<]*</title>", G_REGEX_RAW, 0, NULL);
    g_autofree char *untitled = g_regex_replace_literal(title, svg, -1, 0, "", 0, error);
    g_auto(GStrv) halves = untitled ? g_strsplit(untitled, "<desc>", 2) : NULL;
    return halves ? g_strjoinv(CHART_SIGNATURE, halves) : NULL;
}

char *render_svg(const Chart *chart, GError **error)
{
    g_autofree char *script = script_of(chart), *path = NULL;
    int descriptor = g_file_open_tmp("gresim-XXXXXX.gp", &path, error);
    if (descriptor < 0)
        return NULL;
    g_unlink(path); /* at once, so that no signal leaves it behind */
    char *svg = NULL;
    if (dprintf(descriptor, "%s", script) < 0 || lseek(descriptor, 0, SEEK_SET) != 0)
        fail(error, "cannot write %s", path);
    else
        svg = run_gnuplot(descriptor, error);
    g_close(descriptor, NULL);
    return svg;
}
