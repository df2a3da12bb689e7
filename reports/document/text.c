/* A document for a terminal. */
#include "reports/document/render.h"

enum { PAGE_WIDTH = 100, GAP = 2 };

typedef struct {
    GString *out;
    bool colour;
} TextPage;

static const char *const BOLD = "1", *const FAINT = "2";
static const char *const tone_styles[] = {[TONE_GOOD] = "32", [TONE_WARNING] = "1;33"};

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += 1 + g_unichar_iswide(character) - g_unichar_iszerowidth(character);
    }
    return width;
}

static void append_styled(TextPage *page, const char *style, const char *text)
{
    if (page->colour && style)
        g_string_append_printf(page->out, "\033[%sm%s\033[0m", style, text);
    else
        g_string_append(page->out, text);
}

static void append_spaces(GString *out, int count)
{
    g_string_append_printf(out, "%*s", MAX(count, 0), "");
}

/* The line so far is `indent` wide. */
static void append_wrapped(GString *out, const char *text, int indent)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int column = indent;
    for (char **word = words; *word; word++) {
        int width = width_of(*word);
        if (word > words && column + 1 + width > MAX(PAGE_WIDTH, indent + PAGE_WIDTH / 3)) {
            g_string_append_c(out, '\n');
            append_spaces(out, column = indent);
        } else if (word > words) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, *word);
        column += width;
    }
}

static void append_facts(TextPage *page, const Table *table)
{
    int width = 0;
    for (int column = 0; column < (int)table->columns->len; column++)
        if (table_shows_column(table, column))
            width = MAX(width, width_of(table_column(table, column)->heading));
    for (int column = 0; column < (int)table->columns->len; column++) {
        if (!table_shows_column(table, column))
            continue;
        const char *heading = table_column(table, column)->heading;
        g_autofree char *value = table_spell(table, 0, column);
        append_spaces(page->out, GAP);
        append_styled(page, FAINT, heading);
        append_spaces(page->out, width - width_of(heading) + GAP);
        g_string_append_printf(page->out, "%s\n", value);
    }
}

enum { HEADING_ROW = -1 };

static char *spell_or_head(const Table *table, int row, int column)
{
    return row == HEADING_ROW ? g_strdup(table_column(table, column)->heading)
                              : table_spell(table, row, column);
}

/* A column that is not shown has the width 0. Only prose in the last column is wrapped. */
static void append_row(TextPage *page, const Table *table, int row, const int *widths, int last)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (int column = 0; column <= last; column++) {
        if (!widths[column])
            continue;
        g_autofree char *text = spell_or_head(table, row, column);
        CellKind kind = table_column(table, column)->kind;
        int padding = widths[column] - width_of(text);
        append_spaces(line, GAP + (is_amount(kind) ? padding : 0));
        if (column == last && kind == CELL_TEXT)
            append_wrapped(line, text, width_of(line->str));
        else
            g_string_append(line, text);
        append_spaces(line, is_amount(kind) ? 0 : padding);
    }
    append_styled(page, row == HEADING_ROW ? FAINT : NULL, g_strchomp(line->str));
    g_string_append_c(page->out, '\n');
}

static void append_rows(TextPage *page, const Table *table)
{
    int rows = table_shown_row_count(table), last = 0;
    g_autofree int *widths = g_new0(int, table->columns->len);
    for (int column = 0; column < (int)table->columns->len; column++) {
        if (!table_shows_column(table, column))
            continue;
        for (int row = HEADING_ROW; row < rows; row++) {
            g_autofree char *text = spell_or_head(table, row, column);
            widths[column] = MAX(widths[column], width_of(text));
        }
        last = column;
    }
    for (int row = HEADING_ROW; row < rows; row++)
        append_row(page, table, row, widths, last);
    if (rows < table_row_count(table))
        g_string_append_printf(page->out, "  and %d more, which --json lists\n",
                               table_row_count(table) - rows);
}

static void append_part(TextPage *page, const Part *part)
{
    if (part->kind == PART_HEADING) {
        append_styled(page, BOLD, part->text);
        g_string_append_c(page->out, '\n');
    } else if (part->kind == PART_PROSE) {
        append_spaces(page->out, GAP);
        append_wrapped(page->out, part->text, GAP);
        g_string_append_c(page->out, '\n');
    } else if (part->kind == PART_DRAWING) {
        g_auto(GStrv) lines = g_strsplit(part->text, "\n", -1);
        for (char **line = lines; line[0] && line[1]; line++)
            g_string_append_printf(page->out, "%s%s\n", **line ? "  " : "", *line);
    } else {
        (part->table->layout == LAYOUT_FACTS ? append_facts : append_rows)(page, part->table);
    }
}

static void append_findings(TextPage *page, const Document *document)
{
    const char *separator = "\n";
    DOCUMENT_EACH (part, document) {
        if (part->kind != PART_FINDING)
            continue;
        g_autoptr(GString) finding = g_string_new(part->tone == TONE_WARNING ? "! " : "- ");
        append_wrapped(finding, part->text, GAP);
        g_string_append(page->out, separator);
        append_styled(page, tone_styles[part->tone], finding->str);
        g_string_append_c(page->out, '\n');
        separator = "";
    }
}

char *render_text(const Document *document, bool colour)
{
    TextPage page = {g_string_new(NULL), colour};
    append_styled(&page, BOLD, document->title);
    g_string_append_c(page.out, '\n');
    if (document->subtitle) {
        append_wrapped(page.out, document->subtitle, 0);
        g_string_append_c(page.out, '\n');
    }
    append_findings(&page, document);

    g_autoptr(GPtrArray) body = document_body(document, false);
    for (guint i = 0; i < body->len; i++) {
        if (i == 0 || ((const Part *)body->pdata[i - 1])->kind != PART_HEADING)
            g_string_append_c(page.out, '\n');
        append_part(&page, body->pdata[i]);
    }
    return g_string_free(page.out, FALSE);
}
