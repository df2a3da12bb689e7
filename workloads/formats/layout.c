/* Finds a table's header and delimiter. */
#include "workloads/formats/layout.h"

#include "workloads/accounting/accounting.h"

#include <string.h>

/* A title, or a warning of sacct's, may stand above the header. */
enum { MAX_LINES_ABOVE = 30, SAMPLE_BYTES = 60 << 10 };

#define MAPPING_EXAMPLE "--columns Submit=queued_at,ElapsedRaw=seconds,ReqCPUS=cores"

/* --columns, which either lists the columns or maps a header's names to sacct's. */
typedef struct {
    char **items;
    bool maps;
} Naming;

const Heading *layout_heading(const Layout *layout, const char *name)
{
    return layout->is_job_table ? job_table_heading(name) : heading_find(name);
}

/* The heading of a header's cell, by the mapping first. */
static const Heading *resolve(const Layout *layout, const Naming *naming, const char *name,
                              bool *mapped)
{
    *mapped = false;
    for (char **item = naming->items; naming->maps && *item; item++) {
        const char *equals = strchr(*item, '=');
        if (equals && !g_ascii_strcasecmp(equals + 1, name)) {
            g_autofree char *field = g_strndup(*item, equals - *item);
            *mapped = true;
            return heading_find(field);
        }
    }
    return layout_heading(layout, name);
}

static void find_table_columns(Layout *layout, char *const *names)
{
    layout->is_job_table = false;
    memset(layout->table_columns, -1, sizeof layout->table_columns);
    for (int i = layout->count - 1; i >= 0; i--) {
        layout->is_job_table |= job_table_has_alone(names[i]);
        layout->table_columns[job_table_column(names[i])] = i;
    }
}

/* Gives the columns their names, and returns how many of them are known. */
static int name_columns(Layout *layout, const Naming *naming, char *const *names)
{
    int known = 0, owners[FIELD_COUNT + 1];
    bool timed_by_sacct = false;
    memset(owners, -1, sizeof owners);
    layout->foreign = false;
    find_table_columns(layout, names);
    for (int i = 0; i < layout->count; i++) {
        bool mapped;
        const Heading *heading = resolve(layout, naming, names[i], &mapped);
        layout->columns[i].printed = layout_heading(layout, names[i]);
        layout->columns[i].field = FIELD_UNUSED;
        layout->columns[i].look = heading ? heading->look : LOOK_WORD;
        if (!heading)
            continue;
        known++;
        layout->foreign |= mapped || (heading->foreign && heading->field != FIELD_NAME);
        timed_by_sacct |= heading->field == FIELD_SUBMIT && !heading->foreign && !mapped;
        if (owners[heading->field] < 0 || mapped)
            owners[heading->field] = i;
    }
    layout->foreign &= !timed_by_sacct;
    /* A pod's name is its id. */
    if (owners[FIELD_MILLI_CPUS] >= 0 && owners[FIELD_ID] < 0) {
        owners[FIELD_ID] = owners[FIELD_NAME];
        owners[FIELD_NAME] = -1;
    }
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (owners[field] >= 0)
            layout->columns[owners[field]].field = field;
    return known;
}

/* sacct underlines each column with dashes, unless it is asked for delimiters. */
static bool measure_rule(Layout *layout, const char *line)
{
    if (!line || !g_str_has_prefix(line + strspn(line, " "), "---") || line[strspn(line, "- \r")])
        return false;
    *layout->delimiter = '\0';
    layout->count = 0;
    for (const char *at = line; (at = strchr(at, '-')) && layout->count < MAX_COLUMNS;) {
        SheetColumn *column = &layout->columns[layout->count++];
        *column = (SheetColumn){.from = (int)(at - line)};
        at += strspn(at, "-");
        column->to = (int)(at - line);
    }
    return true;
}

/* What follows the line's first word, if that is neither a space nor a quote. */
static char *first_mark(const char *line)
{
    static const char word[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.+-[]%:/= \"";
    line += strspn(line, word);
    return g_strndup(line, strcspn(line, word));
}

static int split_by(Layout *layout, const char *delimiter, char *line, Span *cells)
{
    g_strlcpy(layout->delimiter, delimiter, sizeof layout->delimiter);
    layout->quoted = *line == '"' || (strchr(",;\t", *delimiter) && !delimiter[1]);
    return cells_split(layout, line, strlen(line), cells);
}

/* How many names the line has under this delimiter, or at a fixed width if that is NULL. */
static int try_header(Layout *layout, const Naming *naming, const char *delimiter, const char *line)
{
    Span cells[MAX_CELLS];
    char *names[MAX_COLUMNS];
    g_autofree char *copy = g_strdup(line);
    int count = delimiter ? split_by(layout, delimiter, copy, cells)
                          : cells_split(layout, copy, strlen(copy), cells);
    layout->count = CLAMP(count, 0, MAX_COLUMNS);
    for (int i = 0; i < layout->count; i++) {
        names[i] = cell_text(layout, cells[i]);
        /* A time shows a job's row, though its user be called "user" and its name "name". */
        if (g_ascii_isdigit(*names[i]) && strchr(names[i], ':'))
            return 0;
    }
    while (layout->count && !*names[layout->count - 1])
        layout->count--;
    layout->spare_cells = count - layout->count;
    return name_columns(layout, naming, names);
}

/* The delimiters worth trying on a line, NULL-terminated. */
static char **candidates_for(const char *given, const char *line)
{
    g_autofree char *mark = first_mark(line);
    if (given)
        return g_strdupv((char **)(const char *[]){g_str_equal(given, "\\t") ? "\t" : given, NULL});
    return g_strdupv((char **)(const char *[]){*mark ? mark : "|", "|", "\t", ";", ",", " ", NULL});
}

/* The line with the most known names. Returns how many lines to skip to the rows; 0 if none is. */
static int find_header(Layout *layout, const Naming *naming, const char *given, char *const *lines)
{
    g_autofree Layout *trial = g_new0(Layout, 1);
    int most = 1, skipped = 0;
    for (int i = 0; i < MAX_LINES_ABOVE && lines[i]; i++) {
        if (measure_rule(trial, lines[i + 1]) && try_header(trial, naming, NULL, lines[i])) {
            *layout = *trial;
            return i + 2;
        }
        g_auto(GStrv) candidates = candidates_for(given, lines[i]);
        for (char **delimiter = candidates; *delimiter; delimiter++) {
            int known = try_header(trial, naming, *delimiter, lines[i]);
            /* Words in a sentence, or in a job's name, are no header. */
            if (known > most && (**delimiter != ' ' || 2 * known > trial->count)) {
                most = known;
                skipped = i + 1;
                *layout = *trial;
            }
        }
    }
    return skipped;
}

static bool use_listed_columns(Layout *layout, const Naming *naming, const char *given,
                               const char *line, GError **error)
{
    g_autofree char *copy = g_strdup(line);
    g_auto(GStrv) candidates = candidates_for(given, line);
    Span cells[MAX_CELLS];
    layout->count = (int)MIN(g_strv_length(naming->items), MAX_COLUMNS);
    const char *names[MAX_COLUMNS];
    for (int i = 0; i < layout->count; i++)
        names[i] = heading_complete(g_strstrip(naming->items[i]));
    if (!name_columns(layout, naming, (char *const *)names))
        return fail(error, "--columns names no column that gresim knows; use sacct's, such as "
                           "JobID,Submit,Elapsed,NCPUS");
    for (int i = 0; i < layout->count; i++)
        layout->columns[i].printed = NULL;
    if (!given && widths_place(layout, naming->items, line))
        return true;
    const char *best = "|";
    int least_miss = INT_MAX;
    for (char **delimiter = candidates; *delimiter; delimiter++) {
        /* Too few cells are worse than too many, which a delimiter in a name can explain. */
        int count = split_by(layout, *delimiter, copy, cells);
        int miss = count >= layout->count ? count - layout->count : 2 * MAX_CELLS - count;
        if (miss < least_miss) {
            least_miss = miss;
            best = *delimiter;
        }
    }
    int count = split_by(layout, best, copy, cells);
    layout->spare_cells = count > layout->count && cells[count - 1].start == cells[count - 1].end;
    return true;
}

static bool check_mapping(const Layout *layout, const Naming *naming, const char *header,
                          GError **error)
{
    g_autofree char *lower_header = g_ascii_strdown(header, -1);
    for (char **item = naming->items; *item; item++) {
        g_auto(GStrv) sides = g_strsplit(*item, "=", 2);
        if (g_strv_length(sides) != 2 || !heading_find(sides[0]))
            return fail(error,
                        "--columns has \"%.60s\"; expected one of sacct's columns before each =, "
                        "as in " MAPPING_EXAMPLE,
                        *item);
        g_autofree char *lower_name = g_ascii_strdown(sides[1], -1);
        if (!layout->count || !strstr(lower_header, lower_name))
            return fail(error, "--columns has \"%.60s\", but the header has no column %.60s", *item,
                        sides[1]);
    }
    return true;
}

static char **first_lines(const char *text)
{
    g_autofree char *sample = g_strndup(text, SAMPLE_BYTES);
    char **lines = g_strsplit(sample, strchr(sample, '\n') ? "\n" : "\r", MAX_LINES_ABOVE + 2);
    for (char **line = lines; *line; line++)
        *strchrnul(*line, '\r') = '\0';
    return lines;
}

bool layout_read(Layout *layout, Reader *reader, Input *input, GError **error)
{
    const TraceSource *source = reader->source;
    if (source->delimiter &&
        (!*source->delimiter || strlen(source->delimiter) >= sizeof layout->delimiter))
        return fail(error, "--delimiter must have 1 to %zu bytes", sizeof layout->delimiter - 1);
    size_t length;
    const char *text = input_peek(input, SAMPLE_BYTES, &length, error);
    if (!text)
        return false;
    g_auto(GStrv) lines = first_lines(text);
    g_auto(GStrv) items = g_strsplit(source->columns ? source->columns : "", ",", -1);
    Naming naming = {items, source->columns && strchr(source->columns, '=')};
    int skipped = find_header(layout, &naming, source->delimiter, lines);

    /* A header that repeats --columns is passed over like any repeated header. */
    g_autofree char *first = first_line_of(text, '\n');
    if (*items && !naming.maps && (!skipped || *layout->delimiter))
        return use_listed_columns(layout, &naming, source->delimiter, first, error);
    if (naming.maps &&
        !check_mapping(layout, &naming, skipped ? lines[skipped - 1 - !*layout->delimiter] : "",
                       error))
        return blame_line(input, MAX(skipped, 1), error);
    if (!skipped)
        return fail(error,
                    "%s:1: found no header of sacct's, and no other format that gresim knows, "
                    "in \"%.60s\". Without a header, list the columns: --columns JobID,User,... "
                    "With other names, map them: " MAPPING_EXAMPLE
                    ". Or export the jobs with:\n  " SACCT_COMMAND,
                    input_name(input), first);
    for (int i = 0; i < skipped; i++)
        input_line(input, NULL, NULL);
    return true;
}
