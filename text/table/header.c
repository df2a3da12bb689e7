/* Finds a table's header and delimiter. */
#include "text/table/cells.h"

#include <string.h>

/* A title, or a warning of the command's, may stand above the header of a strict table. */
enum { MAX_LINES_ABOVE = 30 };

/* Slurm underlines each column with dashes, unless it is asked for delimiters. */
static bool measure_rule(InputTable *table, const char *line)
{
    if (!line || !is_rule(line) || line[strspn(line, "- ")])
        return false;
    table->count = 0;
    for (const char *at = line; (at = strchr(at, '-')) && table->count < MAX_COLUMNS;) {
        InputColumn *column = &table->columns[table->count++];
        column->from = (int)(at - line);
        at += strspn(at, "-");
        column->to = (int)(at - line);
    }
    return true;
}

/* The delimiters worth trying on a line, NULL-terminated: first, what follows its first word. */
static char **delimiters_for(const char *line, const char *given)
{
    static const char word[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.+-[]%:/= \"";
    if (given)
        return g_strdupv((char **)(const char *[]){g_str_equal(given, "\\t") ? "\t" : given, NULL});
    line += strspn(line, word);
    g_autofree char *mark = g_strndup(line, strcspn(line, word));
    return g_strdupv((char **)(const char *[]){*mark ? mark : "|", "|", "\t", ";", ",", " ", NULL});
}

static int split_by(InputTable *table, const char *delimiter, const char *line, InputCell *cells)
{
    g_strlcpy(table->delimiter, delimiter, sizeof table->delimiter);
    g_strlcpy(table->headings, line, sizeof table->headings);
    table->quoted = *delimiter && (table->lenient || *line == '"' ||
                                   (strchr(",;\t", *delimiter) && !delimiter[1]));
    return cells_split(table, table->headings, strlen(table->headings), cells);
}

/* Makes the line the header, and returns how many of its names are known. */
static int use_header(InputTable *table, const char *delimiter, const char *line)
{
    InputCell cells[MAX_CELLS];
    int count = split_by(table, delimiter, line, cells), known = 0;
    table->count = 0;
    for (int i = 0; i < MIN(count, MAX_COLUMNS); i++) {
        InputColumn *column = &table->columns[i];
        column->heading = cell_text(table, cells[i]);
        /* A time shows a job's row, though its user be called "user" and its name "name". */
        if (g_ascii_isdigit(*column->heading) && strchr(column->heading, ':'))
            return 0;
        column->name = table->column_name(table->data, column->heading);
        known += column->name != NULL;
        if (*column->heading)
            table->count = i + 1;
    }
    table->spare_cells = count - table->count;
    /* Words in a sentence, or in a job's name, are no header. */
    return *delimiter != ' ' || 2 * known > table->count ? known : 0;
}

/* The command, as it was typed, names the columns too. */
static bool is_command(const char *line)
{
    return strstr(line, "sacct ") || strstr(line, "sacctmgr ") || strstr(line, "sshare ");
}

/* Once a row has followed a header, a later header belongs to another export. */
static bool is_first_row(const InputTable *table, char *line)
{
    InputCell cells[MAX_CELLS];
    return table->header_line &&
           cells_split(table, line, strlen(line), cells) == table->count + table->spare_cells &&
           cells_have_number(table, cells);
}

static void search_lines(InputTable *table, char **lines, const char *given)
{
    g_autofree InputTable *trial = g_memdup(table, sizeof *table);
    int most = 1;
    for (int i = 0; lines[i] && (table->lenient || i < MAX_LINES_ABOVE); i++) {
        if (is_first_row(table, lines[i]))
            return;
        if (is_command(lines[i]))
            continue;
        const char *below = lines[i + 1] && !*lines[i + 1] ? lines[i + 2] : lines[i + 1];
        if (measure_rule(trial, below) &&
            use_header(trial, "", lines[i]) > (table->lenient ? 1 : 0)) {
            measure_rule(table, below);
            use_header(table, "", lines[i]);
            table->header_line = i + 1;
            return;
        }
        g_auto(GStrv) delimiters = delimiters_for(lines[i], given);
        for (char **delimiter = delimiters; *delimiter; delimiter++)
            if (use_header(trial, *delimiter, lines[i]) > most) {
                most = use_header(table, *delimiter, lines[i]);
                table->header_line = i + 1;
            }
    }
}

bool input_table_find_header(InputTable *table, Input *input, const char *delimiter, GError **error)
{
    size_t length;
    const char *text = input_peek(input, TABLE_SAMPLE_BYTES, &length, error);
    if (!text)
        return false;
    g_autofree char *sample = g_strndup(text, TABLE_SAMPLE_BYTES);
    g_auto(GStrv) lines = g_strsplit(sample, strchr(sample, '\n') ? "\n" : "\r", -1);
    g_auto(GStrv) originals = g_strdupv(lines);
    for (char **line = lines; *line; line++)
        *strchrnul(plain_spaces(*line), '\r') = '\0';
    search_lines(table, lines, delimiter);
    table->has_no_break_spaces =
        table->header_line && strstr(originals[table->header_line - 1], "\u00A0");
    return true;
}

void input_table_guess_delimiter(InputTable *table, const char *line, const char *delimiter)
{
    InputCell cells[MAX_CELLS];
    g_auto(GStrv) delimiters = delimiters_for(line, delimiter);
    const char *best = "|";
    int least_miss = INT_MAX;
    for (char **tried = delimiters; *tried; tried++) {
        /* Too few cells are worse than too many, which a delimiter in a name can explain. */
        int count = split_by(table, *tried, line, cells);
        int miss = count >= table->count ? count - table->count : 2 * MAX_CELLS - count;
        if (miss < least_miss) {
            least_miss = miss;
            best = *tried;
        }
    }
    int count = split_by(table, best, line, cells);
    table->spare_cells = count > table->count && cells[count - 1].start == cells[count - 1].end;
}
