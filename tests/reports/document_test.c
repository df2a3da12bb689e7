#include "reports/document/render.h"
#include "tests/test.h"

static Document *example(const char *name)
{
    static const Column columns[] = {{"name", "Name"},
                                     {"wait_s", "Wait", CELL_SECONDS},
                                     {"gpus", "GPUs", CELL_COUNT},
                                     {"secret", NULL, CELL_COUNT},
                                     {0}};
    Document *document = document_new("Title");
    document_heading(document, "Empty");
    document_heading(document, "Jobs");
    Table *table = document_table(document, "jobs", LAYOUT_ROWS, columns);
    for (int row = 0; row < 2; row++) {
        table_text(table, row ? name : "a");
        table_number(table, row ? 5400 : 7.5);
        table_number(table, NAN);
        table_number(table, -row);
    }
    document_chart(document, &(Chart){"bars", name, CHART_BARS, table, {"name", "wait_s", "gpus"}});
    document_finding(document, TONE_WARNING, "Mind %s.", name);
    return document;
}

TEST(document, text_puts_findings_first_and_leaves_out_what_is_empty)
{
    g_autoptr(Document) document = example("größer");
    g_autofree char *text = render_text(document, false);
    CHECK_TEXT(text, "Title\n\n! Mind größer.\n\nJobs\n"
                     "  Name        Wait\n"
                     "  a       0.12 min\n"
                     "  größer    90 min\n");
}

TEST(document, json_and_csv_hold_every_column)
{
    g_autoptr(Document) document = example("b");
    g_autofree char *json = render_json(document), *csv = render_csv(document),
                    *table = render_csv_table(document_find_table(document, "jobs"));
    CHECK_CONTAINS(json, "\"findings\":\t[\"Mind b.\"]");
    CHECK_CONTAINS(json, "\"gpus\":\tnull");
    CHECK_CONTAINS(csv, "findings,1,text,Mind b.\njobs,1,name,a\njobs,1,wait_s,7.5\n");
    CHECK_TEXT(table, "name,wait_s,gpus,secret\na,7.5,,0\nb,5400,,-1\n");
}

TEST(document, a_formula_stays_text_in_csv)
{
    static const char *const cases[][2] = {{"=1+1", "\n\"'=1+1\","},
                                           {"\t@SUM(1)", "\n\"' @SUM(1)\","},
                                           {"a,\"b\"\n=c", "\n\"a,\"\"b\"\" =c\","}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Document) document = example(cases[i][0]);
        g_autofree char *csv = render_csv_table(document_find_table(document, "jobs"));
        CHECK_CONTAINS(csv, cases[i][1]);
    }
}

TEST(document, control_characters_and_bad_bytes_do_not_get_through)
{
    g_autoptr(Document) document = example("a\033[2Jb\xff");
    g_autofree char *text = render_text(document, false);
    CHECK_CONTAINS(text, "a [2Jb\xef\xbf\xbd");
}

TEST(document, markup_and_commands_stay_text_in_page_and_chart)
{
    g_autoptr(Document) document = example("<script>`echo x`\"'\\%s$title$");
    g_autofree char *html = render_html(document);
    CHECK(is_rendered(html));
    CHECK(!strstr(html, "<script"));
    const char *svg = strstr(html, "<svg");
    REQUIRE(svg);
    CHECK_CONTAINS(svg, "&lt;script>`echo x`\"'\\%s$title$<");
}

TEST(document, without_gnuplot_the_page_keeps_its_tables)
{
    g_autoptr(Document) document = example("b");
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_setenv("PATH", scratch_path(""), TRUE);
    g_autofree char *html = render_html(document);
    g_setenv("PATH", path, TRUE);
    CHECK_CONTAINS(html, "install the package gnuplot-nox");
    CHECK_CONTAINS(html, "<td class=\"amount\">90 min</td>");
}

TEST(document, every_kind_of_chart_is_drawn_even_of_one_row)
{
    static const Column columns[] = {
        {"time", "Time", CELL_TIME}, {"label", "Label"}, {"value", "Value", CELL_SHARE}, {0}};
    for (int rows = 1; rows <= 4; rows += 3) {
        g_autoptr(Document) document = document_new("Charts");
        Table *table = document_table(document, "data", LAYOUT_DATA, columns);
        for (int row = 0; row < rows; row++) {
            table_number(table, 1767600000 + row % 2 * HOUR_S);
            table_text(table, row < 2 ? "first" : "second");
            table_number(table, row / 4.0);
        }
        const Chart charts[] = {
            {"", "", CHART_LINES, table, {"time", "value"}},
            {"", "", CHART_AREAS, table, {"time", "value", "value"}},
            {"", "", CHART_BARS, table, {"label", "value"}},
            {"", "", CHART_INTERVALS, table, {"label", "value", "value", "value"}},
            {"", "", CHART_CURVE, table, {"value", "value"}},
            {"", "", CHART_SCATTER, table, {"value", "value"}},
            {"", "", CHART_MAP, table, {"time", "label", "value"}},
            {"", "", CHART_LANES, table, {"time", "label", "value"}}};
        for (size_t i = 0; i < G_N_ELEMENTS(charts); i++) {
            g_autoptr(GError) error = NULL;
            g_autofree char *svg = render_svg(&charts[i], &error);
            CHECK_CONTAINS(svg ? svg : error->message, "</svg>");
        }
    }
}

TEST(document, amounts)
{
    static const struct {
        CellKind kind;
        double number;
        const char *text;
    } cases[] = {{CELL_COUNT, -1234567, "-1,234,567"},
                 {CELL_COUNT, 123, "123"},
                 {CELL_NUMBER, 12.345, "12.3"},
                 {CELL_SHARE, 0.375, "37.5%"},
                 {CELL_SECONDS, 237, "237 s"},
                 {CELL_SECONDS, -7500, "-2.08 h"},
                 {CELL_TIME, 86400, "86400"},
                 {CELL_TIME, 1767600000, "2026-01-05T08:00:00"},
                 {CELL_SECONDS, NAN, "-"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = amount_format(cases[i].kind, cases[i].number);
        CHECK_TEXT(text, cases[i].text);
    }
}

TEST(document, the_durations_of_a_table_have_one_unit)
{
    g_autoptr(Document) document = document_new("Title");
    Table *table = document_table(document, "waits", LAYOUT_ROWS,
                                  (Column[]){{"wait_s", "Wait", CELL_SECONDS}, {0}});
    table_number(table, 452);
    table_number(table, 4536);
    table_number(table, 5 * DAY_S);
    g_autofree char *text = render_text(document, false);
    CHECK_CONTAINS(text, "  0.13 h\n  1.26 h\n   120 h\n");

    Table *facts = document_table(
        document, "summary", LAYOUT_FACTS,
        (Column[]){{"mean_s", "Mean", CELL_SECONDS}, {"p95_s", "p95", CELL_SECONDS}, {0}});
    table_number(facts, 360);
    table_number(facts, 2 * HOUR_S);
    g_autofree char *longer = render_text(document, false);
    CHECK_CONTAINS(longer, "Mean  0.10 h\n");
}
