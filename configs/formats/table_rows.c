/* The tables of sacctmgr and sshare. Each row becomes a record with a field for each cell that is
 * not empty. */
#include "configs/formats/formats.h"

#include "text/numerals.h"
#include "text/table/table.h"
#include "text/units.h"

enum { SERIAL_DATE_DIGITS = 5 };

typedef struct {
    Reader *reader;
    const char *file;
    InputTable table;
    const char *keys[MAX_COLUMNS];
    GPtrArray *rows;
    Numerals numerals;
    bool aligns_left; /* the Account column, whose indents mean nothing otherwise */
} SiteTable;

static const char count_columns[] =
    "ID Share Fairshare RawShares RawUsage Priority cpu_milli memory_mib gpu";
static const char time_columns[] = "TimeStart TimeEnd";
static const char text_columns[] = "Reason Descr Comment";
static const char word_columns[] =
    "Account User Name NodeName ClusterNodes State Type sn Cluster Partition QOS";

static const char may_be_cut[] = "Reason State Cluster ClusterNodes Admin Descr Org CoordAccounts "
                                 "DefWCKey WCKeys Comment Lineage";

/* Old versions write "Node Name" and "Raw Usage". */
static const char *key_of(Reader *reader, const char *heading)
{
    g_auto(GStrv) words = g_strsplit(heading, " ", -1);
    g_autofree char *joined = g_strjoinv("", words);
    return accounts_long_key(reader, reader_text(reader, joined));
}

static bool is_limit(const char *key)
{
    return !g_ascii_strncasecmp(key, "Grp", 3) || !g_ascii_strncasecmp(key, "Max", 3) ||
           !g_ascii_strncasecmp(key, "Min", 3);
}

static const char *column_name(void *data, const char *heading)
{
    const char *key = key_of(((SiteTable *)data)->reader, heading);
    return is_limit(key) || word_among(key, count_columns) || word_among(key, time_columns) ||
                   word_among(key, text_columns) || word_among(key, word_columns)
               ? key
               : NULL;
}

/* Lists hold commas too, so a stray comma belongs to a text only near the row's end. */
static Look look_of(const InputTable *table, int column, const char *key)
{
    if (word_among(key, text_columns) && (*table->delimiter != ',' || column >= table->count - 2))
        return LOOK_TEXT;
    return word_among(key, time_columns)    ? LOOK_TIME
           : word_among(key, count_columns) ? LOOK_NUMBER
                                            : LOOK_WORD;
}

static bool read_cell(SiteTable *site, Record *row, const char *key, char *text)
{
    Reader *reader = site->reader;
    Place place = row->place;
    bool parsable = *site->table.delimiter && *site->table.delimiter != ' ';
    if (!parsable && g_str_has_suffix(text, "+") && !word_among(key, may_be_cut))
        return reader_fail(reader, place, "%s is cut short (%s); export with -P", key, text);
    if (word_among(key, time_columns) && strspn(text, G_CSET_DIGITS) == SERIAL_DATE_DIGITS)
        return reader_fail(reader, place,
                           "%s=%s is a spreadsheet's day number; export the table again", key,
                           text);
    /* Assocs is a list, so a comma there is no mark. */
    bool is_count = is_limit(key) || word_among(key, count_columns) ||
                    (same_word(key, "Assocs") && !strchr(text, ','));
    double number;
    if (is_count && strcasestr(text, "E+") && parse_real(text, 0, 0x1p63, &number))
        return reader_set(reader, row, key, reader_format(reader, "%.0f", number), place);
    if (is_count && !numerals_respell(&site->numerals, text, true))
        return bad_value(reader, &(Field){key, text, place}, NUMERALS_EXPECTED);
    if (same_word(key, "UsageFactor"))
        g_strdelimit(text, ",", '.');
    return reader_set(reader, row, key, text, place);
}

/* As R, pandas and MySQL write an empty cell. A user may be called nan, in lower case. */
static bool is_empty(const char *text)
{
    return g_strv_contains((const char *[]){"", "NA", "NaN", "NULL", NULL}, text);
}

static bool take_row(void *data, InputCell *cells, int line, G_GNUC_UNUSED GError **error)
{
    SiteTable *site = data;
    const InputTable *table = &site->table;
    Record *row = reader_record(site->reader, "", (Place){site->file, line});
    row->dumped = true;
    for (int i = 0; i < table->count; i++) {
        char *text = cell_text(table, cells[i]);
        if (is_empty(text) || !*site->keys[i])
            continue;
        if (same_word(site->keys[i], "Account") && *table->delimiter != ' ') {
            row->indent = (int)(text - cells[i].start);
            site->aligns_left |=
                *table->delimiter ||
                table->columns[i].from + row->indent + (int)strlen(text) < table->columns[i].to;
        }
        if (!read_cell(site, row, site->keys[i], text))
            return false;
    }
    if (row->fields->len)
        g_ptr_array_add(site->rows, row);
    return reader_spend(site->reader, ITEMS_PER_LINE, row->place);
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

bool table_visit(Reader *reader, const ConfigFile *file, const char *needed, RowVisitor *visit)
{
    g_autoptr(Input) input = file_open(reader, file);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autofree SiteTable *site = g_new(SiteTable, 1);
    *site = (SiteTable){reader,
                        file_start(file).file,
                        {column_name, take_row, site, .lenient = true},
                        .rows = rows};
    InputTable *table = &site->table;
    if (!input || !input_table_find_header(table, input, NULL, &reader->error))
        return false;
    bool has_needed = false;
    for (int i = 0; i < table->count; i++) {
        site->keys[i] = key_of(reader, table->columns[i].heading);
        table->columns[i].look = look_of(table, i, site->keys[i]);
        has_needed |= same_word(site->keys[i], needed);
    }
    if (!has_needed)
        return reader_skip(reader, "%s, in which no header has the column %s", file->name, needed);
    site->numerals = numerals_begin(*table->delimiter, true);
    if (!input_table_read(table, input, &reader->error))
        return false;
    EACH (Record, row, rows)
        row->indent = site->aligns_left ? row->indent : 0;
    g_autoptr(GPtrArray) ours = rows_of_cluster(reader, rows);
    EACH (Record, row, ours)
        if (!visit(reader, row))
            return false;
    return true;
}
