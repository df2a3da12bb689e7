/* Tables as sacctmgr and sshare print them, parsable or at a fixed width, or as a spreadsheet saves
 * them. Each row becomes a record with a field for each cell that is not empty. */
#include "configs/formats/formats.h"

#include "text/numerals.h"

enum { SERIAL_DATE_DIGITS = 5 };

typedef struct {
    const char *needed; /* a word that marks the header */
    char *header;       /* until the line after it tells how it is divided */
    char delimiter;     /* 0 at a fixed width */
    char *ruler;        /* the dashes under a header of fixed width */
    GPtrArray *keys, *rows;
    Numerals numerals;
    GPtrArray *rules; /* the ruler's part for each column */
    bool aligns_left; /* the Account column, whose indents mean nothing otherwise */
} Sheet;

static const char may_be_cut[] = "Reason State Cluster ClusterNodes Admin Descr Org CoordAccounts "
                                 "DefWCKey WCKeys Comment Lineage";

static GPtrArray *cut_at_ruler(const char *line, const char *ruler)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    size_t length = strlen(line);
    for (size_t at = strspn(ruler, " "); ruler[at]; at += strspn(ruler + at, " ")) {
        size_t width = strcspn(ruler + at, " ");
        g_ptr_array_add(cells, g_strchomp(g_strndup(line + MIN(at, length), width)));
        at += width;
    }
    return cells;
}

/* Within quotes, a quote is doubled. NULL if none closes the cell. */
static const char *closing_quote(const char *opening)
{
    const char *at = opening;
    while ((at = strchr(at + 1, '"')) && at[1] == '"')
        at++;
    return at;
}

static GPtrArray *cut_at_delimiter(const char *line, char delimiter)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = line;; at++) {
        const char *opening = at + strspn(at, " ");
        const char *closing = *opening == '"' ? closing_quote(opening) : NULL;
        const char *end = strchrnul(closing ? closing : at, delimiter);
        char *cell =
            closing ? g_strndup(opening + 1, closing - opening - 1) : g_strndup(at, end - at);
        g_ptr_array_add(cells, g_strchomp(cell));
        if (!*(at = end))
            return cells;
    }
}

/* The cells keep the spaces at their left. */
static GPtrArray *cut(const Sheet *sheet, const char *line)
{
    return sheet->ruler ? cut_at_ruler(line, sheet->ruler)
                        : cut_at_delimiter(line, sheet->delimiter);
}

/* Old versions write "Node Name" and "Raw Usage". */
static char *without_spaces(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    return g_strjoinv("", words);
}

static bool read_header(Reader *reader, Sheet *sheet, const char *next, Place place)
{
    const char *delimiter = strpbrk(sheet->header, "|\t;,");
    if (delimiter)
        sheet->delimiter = *delimiter;
    else if (*next == '-')
        sheet->ruler = reader_keep(reader, g_strdup(next));
    else
        return reader_fail(reader, place, "cannot tell the columns apart; export with -P");
    sheet->numerals = numerals_begin(sheet->delimiter, true);
    sheet->rules = sheet->ruler ? cut(sheet, sheet->ruler) : NULL;
    g_autoptr(GPtrArray) cells = cut(sheet, sheet->header);
    EACH (char, cell, cells) {
        g_autofree char *key = without_spaces(cell);
        g_ptr_array_add(sheet->keys, (char *)accounts_long_key(reader, reader_text(reader, key)));
    }
    return true;
}

static void measure_indent(Sheet *sheet, Record *row, const char *padded, guint column)
{
    row->indent = (int)strspn(padded, " ");
    sheet->aligns_left |= !sheet->rules || strlen(padded) < strlen(sheet->rules->pdata[column]);
}

static bool holds_counts(const char *key)
{
    return word_among(key,
                      "Share Fairshare RawShares RawUsage Priority cpu_milli memory_mib gpu") ||
           !g_ascii_strncasecmp(key, "Grp", 3) || !g_ascii_strncasecmp(key, "Max", 3);
}

static bool read_cell(Reader *reader, Sheet *sheet, Record *row, const char *key, char *cell)
{
    Place place = row->place;
    if (sheet->ruler && g_str_has_suffix(cell, "+") && !word_among(key, may_be_cut))
        return reader_fail(reader, place, "%s is cut short (%s); export with -P", key, cell);
    if (word_among(key, "TimeStart TimeEnd") && strspn(cell, G_CSET_DIGITS) == SERIAL_DATE_DIGITS)
        return reader_fail(reader, place,
                           "%s=%s is a spreadsheet's day number; export the table again", key,
                           cell);
    if (holds_counts(key) && !numerals_respell(&sheet->numerals, cell, true))
        return bad_value(reader, &(Field){key, cell, place}, NUMERALS_EXPECTED);
    if (same_word(key, "UsageFactor"))
        g_strdelimit(cell, ",", '.');
    return reader_set(reader, row, key, cell, place);
}

/* sacctmgr does not quote, so a delimiter in a value moves the later ones to other columns. */
static bool has_stray_cells(const Sheet *sheet, const GPtrArray *cells)
{
    guint columns = sheet->keys->len;
    while (columns > 1 && !*(char *)sheet->keys->pdata[columns - 1])
        columns--;
    /* That does no harm at the row's end, or before the User who gave a Reason. */
    if (word_among(sheet->keys->pdata[columns - 1], "Reason Descr Comment") ||
        (columns > 1 && same_word(sheet->keys->pdata[columns - 2], "Reason") &&
         same_word(sheet->keys->pdata[columns - 1], "User")))
        return false;
    for (guint i = columns; i < cells->len; i++)
        if (*(char *)cells->pdata[i])
            return true;
    return false;
}

static bool read_row(Reader *reader, Sheet *sheet, const char *line, Place place)
{
    g_autoptr(GPtrArray) cells = cut(sheet, line);
    /* A spreadsheet may end in sums. Slurm's own names are in lower case. */
    if (cells->len < 2 || g_str_equal(cells->pdata[0], "Total"))
        return true;
    if (has_stray_cells(sheet, cells))
        return reader_fail(reader, place,
                           "the row has more values than the header has columns; put a value that "
                           "holds \"%c\" in quotes",
                           sheet->delimiter);
    Record *row = reader_record(reader, "", place);
    row->dumped = true;
    for (guint i = 0; i < MIN(cells->len, sheet->keys->len); i++) {
        const char *key = sheet->keys->pdata[i];
        char *padded = cells->pdata[i];
        if (*padded && same_word(key, "Account"))
            measure_indent(sheet, row, padded, i);
        if (*padded && *key && !read_cell(reader, sheet, row, key, g_strchug(padded)))
            return false;
    }
    if (row->fields->len)
        g_ptr_array_add(sheet->rows, row);
    return true;
}

/* A title, or the command as it was typed, may hold the column's name too. */
static bool is_header(const char *line, const char *needed)
{
    if (strpbrk(line, ".#:=") || strstr(line, "sacctmgr") || strstr(line, "sshare"))
        return false;
    g_autofree char *joined = without_spaces(line);
    if (!strpbrk(line, "|\t;,"))
        return strstr(line, "  ") && strcasestr(joined, needed);
    return word_among(needed, g_strdelimit(joined, "|\t;,\"", ' '));
}

/* "$ ", "[ada@login ~]$ " or "root@head:~# ", as copied from a terminal with the table. */
static bool is_prompt(const char *line)
{
    const char *sign = strpbrk(line, "$#"), *at = strchr(line, '@');
    return sign && (sign == line || (at && at < sign && at < line + strcspn(line, " |\t;,"))) &&
           (!sign[1] || sign[1] == ' ');
}

static bool visit_line(Reader *reader, char *line, Place place, void *state)
{
    Sheet *sheet = state;
    if (!sheet->header) {
        if (is_header(line, sheet->needed))
            sheet->header = reader_keep(reader, g_strdup(line));
        return true;
    }
    if (!*line || is_prompt(line) || g_str_equal(line, sheet->header) ||
        g_strcmp0(line, sheet->ruler) == 0)
        return true;
    if (!sheet->keys->len && !read_header(reader, sheet, line, place))
        return false;
    return g_strcmp0(line, sheet->ruler) == 0 || read_row(reader, sheet, line, place);
}

/* One database may serve several clusters. */
static GPtrArray *rows_of_cluster(const Reader *reader, GPtrArray *rows)
{
    const char *ours = record_value(reader->settings, "ClusterName");
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    EACH (Record, row, rows) {
        const char *cluster = record_value(row, "Cluster");
        if (ours && cluster && same_word(ours, cluster))
            g_ptr_array_add(chosen, row);
        record_remove(row, "Cluster");
    }
    return g_ptr_array_ref(chosen->len ? chosen : rows);
}

bool sheet_visit(Reader *reader, const ConfigFile *file, const char *needed, RowVisitor *visit)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    Sheet sheet = {needed, .keys = keys, .rows = rows};
    bool read = lines_visit(reader, file, visit_line, &sheet);
    g_clear_pointer(&sheet.rules, g_ptr_array_unref);
    if (!read)
        return false;
    if (!sheet.header)
        return reader_skip(reader, "%s, in which no header has the column %s", file->name, needed);
    EACH (Record, row, rows)
        row->indent = sheet.aligns_left ? row->indent : 0;
    g_autoptr(GPtrArray) ours = rows_of_cluster(reader, rows);
    EACH (Record, row, ours)
        if (!visit(reader, row))
            return false;
    return true;
}
