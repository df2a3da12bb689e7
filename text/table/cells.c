/* Divides a line into cells. Slurm does not quote, so its delimiter can turn up inside a value. */
#include "text/table/cells.h"

#include "text/units.h"

#include <string.h>

/* A line that ends within a text has a line break there; elsewhere its blank end was trimmed. */
static int split_fixed(const InputTable *table, char *line, size_t length, InputCell *cells)
{
    for (int i = 0; i < table->count; i++)
        cells[i] = (InputCell){line + MIN((size_t)table->columns[i].from, length),
                               line + MIN((size_t)table->columns[i].to, length)};
    for (int i = 0; i < table->count - 1; i++)
        if (is_free_text(table->columns[i].look) && length > (size_t)table->columns[i].from &&
            length < (size_t)table->columns[i].to)
            return i + 1;
    return table->count;
}

/* Just past the quote that closes the one at `at`, or NULL. */
static char *end_of_quotes(char *at)
{
    while ((at = strchr(at + 1, '"')) && at[1] == '"')
        at++;
    return at ? at + 1 : NULL;
}

int cells_split(const InputTable *table, char *line, size_t length, InputCell *cells)
{
    const char *delimiter = table->delimiter;
    if (!*delimiter)
        return split_fixed(table, line, length, cells);
    size_t width = strlen(delimiter);
    bool spaced = g_str_equal(delimiter, " ");
    char *at = line, *end = line + length;
    for (int count = 0;; at += width) {
        cells[count].start = at;
        while (*at == ' ' && (spaced || (table->quoted && *delimiter != ' ')))
            at++;
        if (spaced && at == end && count)
            return count;
        if (table->quoted && *at == '"' && !(at = end_of_quotes(at)))
            return OPEN_QUOTE;
        at = width == 1 ? memchr(at, *delimiter, end - at) : strstr(at, delimiter);
        cells[count++].end = at ? at : end;
        if (!at || count == MAX_CELLS)
            return count;
    }
}

static InputCell trim(InputCell cell)
{
    while (cell.start < cell.end && *cell.start == ' ')
        cell.start++;
    while (cell.start < cell.end && cell.end[-1] == ' ')
        cell.end--;
    return cell;
}

char *cell_text(const InputTable *table, InputCell cell)
{
    cell = trim(cell);
    if (table->quoted && cell.end - cell.start > 1 && *cell.start == '"' && cell.end[-1] == '"') {
        char *to = cell.start;
        for (const char *from = cell.start + 1; from < cell.end - 1; from += 1 + (*from == '"'))
            *to++ = *from;
        cell = trim((InputCell){cell.start, to});
    }
    *cell.end = '\0';
    return cell.start;
}

char *cell_copy(const InputTable *table, InputCell cell, char *text)
{
    cell = trim(cell);
    size_t length = MIN((size_t)(cell.end - cell.start), MAX_TIME_BYTES - 1);
    memcpy(text, cell.start, length);
    const char *value = cell_text(table, (InputCell){text, text + length});
    return memmove(text, value, strlen(value) + 1);
}

bool cells_have_number(const InputTable *table, const InputCell *cells)
{
    for (int i = 0; i < table->count; i++)
        if (table->columns[i].name && g_ascii_isdigit(*cell_beginning(cells[i])))
            return true;
    return false;
}

bool is_rule(const char *line)
{
    return (!line[strspn(line, "-+|,;\" \t")] && strstr(line, "---")) || g_str_equal(line, "```");
}

static bool begins(InputCell cell, const char *text)
{
    cell = trim(cell);
    return (size_t)(cell.end - cell.start) >= strlen(text) && g_str_has_prefix(cell.start, text);
}

static bool is_word(InputCell cell, const char *word)
{
    cell = trim(cell);
    return (size_t)(cell.end - cell.start) == strlen(word) && begins(cell, word);
}

bool cell_fits(const InputTable *table, InputCell cell, int column)
{
    char text[MAX_TIME_BYTES];
    Look look = table->columns[column].look;
    if (!*cell_copy(table, cell, text))
        return table->lenient || (look != LOOK_ID && look != LOOK_TIME && look != LOOK_STATE);
    if (*trim(cell).start == '"' || (look != LOOK_ID && is_unset(text)))
        return true;
    Time time;
    YearLast date;
    double seconds;
    JobState state;
    switch (look) {
    case LOOK_ID:
        return g_ascii_isdigit(*text) && !strpbrk(text, ": ");
    case LOOK_NUMBER:
        return (g_ascii_isdigit(*text) && !strpbrk(text, ": _")) || parse_timedelta(text, &seconds);
    case LOOK_DURATION:
        return !text[strspn(text, "0123456789:-.")] || g_str_equal(text, "UNLIMITED") ||
               parse_timedelta(text, &seconds);
    case LOOK_TIME:
        return parse_time(text, NULL, &time) || year_last_parse(text, &date);
    case LOOK_STATE:
        return state_parse(text, &state) || parse_integer(text, 0, UINT32_MAX, &time);
    case LOOK_TRES:
        return begins(cell, "billing=") || begins(cell, "cpu=") || begins(cell, "1=");
    default:
        return true;
    }
}

/* Whether the cell can be more of the value that the cell before it is part of. */
static bool continues(const InputTable *table, const InputCell *cell, Look look)
{
    bool by_comma = *table->delimiter == ',', by_space = *table->delimiter == ' ';
    switch (look) {
    case LOOK_TEXT:
    case LOOK_COMMAND:
        return true;
    case LOOK_LIST:
        return (by_comma && *cell_beginning(*cell)) || (by_space && begins(*cell, "assigned"));
    case LOOK_STATE:
        return by_space && (is_word(*cell, "by") || is_word(cell[-1], "by"));
    case LOOK_TRES:
        return by_comma && memchr(cell->start, '=', cell->end - cell->start) &&
               !begins(*cell, "billing=") && !begins(*cell, "1=") &&
               (!begins(*cell, "cpu=") || begins(cell[-1], "billing="));
    default:
        return false;
    }
}

bool cells_realign(const InputTable *table, InputCell *cells, int count)
{
    /* open[c][s]: the row works out if column c has come as far as cell c + s. */
    int strays = count - table->count, last = table->count - 1;
    size_t stride = strays + 1;
    g_autofree bool *open = g_new0(bool, stride * table->count);
    g_autofree bool *ends = g_new0(bool, stride * table->count); /* and it can end there */
    for (int column = last; column >= 0; column--)
        for (int used = strays; used >= 0; used--) {
            size_t at = column * stride + used;
            const InputCell *next = &cells[column + used + 1];
            ends[at] = column == last ? used == strays
                                      : open[at + stride] && cell_fits(table, *next, column + 1);
            open[at] = ends[at] || (used < strays && open[at + 1] &&
                                    continues(table, next, table->columns[column].look));
        }
    if (!open[0] || !cell_fits(table, cells[0], 0))
        return false;
    for (int column = 0, used = 0; column <= last; column++) {
        char *start = cells[column + used].start;
        while (!ends[column * stride + used])
            used++;
        cells[column] = (InputCell){start, cells[column + used].end};
    }
    return true;
}
