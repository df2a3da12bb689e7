/* Tables as sacctmgr and sshare print them, parsable or at a fixed width, or as a spreadsheet saves
 * them. Each row becomes a record with a field for each cell that is not empty. */
#include "configs/formats/formats.h"

enum { SERIAL_DATE_DIGITS = 5 };

typedef struct {
    const char *needed; /* a word that marks the header */
    char *header;       /* until the line after it tells how it is divided */
    char delimiter;     /* 0 at a fixed width */
    char *ruler;        /* the dashes under a header of fixed width */
    GPtrArray *keys, *rows;
    GPtrArray *rules; /* the ruler's part for each column */
    bool aligns_left; /* the Account column, whose indents mean nothing otherwise */
} Sheet;

static const char may_be_cut[] =
    "Reason State Cluster Admin Descr Org CoordAccounts DefWCKey WCKeys Comment Lineage";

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

static GPtrArray *cut_at_delimiter(const char *line, char delimiter)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = line;; at++) {
        const char *closing = *at == '"' ? strchr(at + 1, '"') : NULL;
        const char *end = strchrnul(closing ? closing : at, delimiter);
        char *cell = closing ? g_strndup(at + 1, closing - at - 1) : g_strndup(at, end - at);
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

static bool read_row(Reader *reader, Sheet *sheet, const char *line, Place place)
{
    g_autoptr(GPtrArray) cells = cut(sheet, line);
    Record *row = reader_record(reader, "", place);
    row->dumped = true;
    for (guint i = 0; i < MIN(cells->len, sheet->keys->len); i++) {
        const char *key = sheet->keys->pdata[i], *padded = cells->pdata[i];
        const char *cell = padded + strspn(padded, " \t");
        if (*cell && same_word(key, "Account"))
            measure_indent(sheet, row, padded, i);
        if (sheet->ruler && g_str_has_suffix(cell, "+") && !word_among(key, may_be_cut))
            return reader_fail(reader, place, "%s is cut short (%s); export with -P", key, cell);
        if (word_among(key, "TimeStart TimeEnd") &&
            strspn(cell, "0123456789") == SERIAL_DATE_DIGITS)
            return reader_fail(reader, place,
                               "%s=%s is a spreadsheet's day number; export the table again", key,
                               cell);
        if (*cell && *key && !reader_set(reader, row, key, cell, place))
            return false;
    }
    if (row->fields->len && cells->len > 1)
        g_ptr_array_add(sheet->rows, row);
    return true;
}

static bool visit_line(Reader *reader, char *line, Place place, void *state)
{
    Sheet *sheet = state;
    if (!sheet->header) {
        g_autofree char *joined = without_spaces(line);
        if (strcasestr(joined, sheet->needed) && (strpbrk(line, "|\t;,") || strstr(line, "  ")))
            sheet->header = reader_keep(reader, g_strdup(line));
        return true;
    }
    if (!*line || g_str_equal(line, sheet->header) || g_strcmp0(line, sheet->ruler) == 0)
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
    EACH (Record, row, rows)
        row->indent = sheet.aligns_left ? row->indent : 0;
    g_autoptr(GPtrArray) ours = rows_of_cluster(reader, rows);
    EACH (Record, row, ours)
        if (!visit(reader, row))
            return false;
    return true;
}
