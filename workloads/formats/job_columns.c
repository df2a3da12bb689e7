#include "workloads/formats/job_columns.h"

#include "workloads/accounting/accounting.h"

#include <string.h>

#define MAPPING_EXAMPLE "--columns Submit=queued_at,ElapsedRaw=seconds,ReqCPUS=cores"

/* The column of sacct's to which --columns maps this heading; or NULL. */
static const Heading *mapped_heading(const JobColumns *columns, const char *text)
{
    for (char **item = columns->mapping; item && *item; item++) {
        const char *equals = strchr(*item, '=');
        if (equals && !g_ascii_strcasecmp(equals + 1, text)) {
            g_autofree char *field = g_strndup(*item, equals - *item);
            return heading_find(field);
        }
    }
    return NULL;
}

static const char *column_name(void *columns, const char *text)
{
    const Heading *heading = mapped_heading(columns, text);
    if (!heading && !(heading = heading_find(text)) && !(heading = job_table_heading(text)))
        return NULL;
    return heading->field == FIELD_UNUSED ? heading->name : field_name(heading->field);
}

static void find_job_table_columns(JobColumns *columns)
{
    memset(columns->job_table_columns, -1, sizeof columns->job_table_columns);
    for (int i = columns->table.count - 1; i >= 0; i--) {
        const char *text = columns->table.columns[i].heading;
        columns->is_job_table |= job_table_has_alone(text);
        columns->job_table_columns[job_table_column(text)] = i;
    }
}

/* Gives each column its field and its look. False if none is known. */
static bool assign_fields(JobColumns *columns)
{
    InputTable *table = &columns->table;
    int owners[FIELD_COUNT + 1];
    bool any_known = false, timed_by_sacct = false;
    memset(owners, -1, sizeof owners);
    find_job_table_columns(columns);
    for (int i = 0; i < table->count; i++) {
        const char *text = table->columns[i].heading;
        const Heading *mapped = mapped_heading(columns, text);
        const Heading *heading = mapped                  ? mapped
                                 : columns->is_job_table ? job_table_heading(text)
                                                         : heading_find(text);
        columns->fields[i] = FIELD_UNUSED;
        table->columns[i].look = heading ? heading->look : LOOK_WORD;
        if (!heading)
            continue;
        any_known = true;
        columns->foreign |= mapped || (heading->foreign && heading->field != FIELD_NAME);
        timed_by_sacct |= heading->field == FIELD_SUBMIT && !heading->foreign && !mapped;
        if (owners[heading->field] < 0 || mapped)
            owners[heading->field] = i;
    }
    columns->foreign &= !timed_by_sacct;
    /* A pod's name is its id. */
    if (owners[FIELD_MILLI_CPUS] >= 0 && owners[FIELD_ID] < 0) {
        owners[FIELD_ID] = owners[FIELD_NAME];
        owners[FIELD_NAME] = -1;
    }
    for (JobField field = 0; field < FIELD_COUNT; field++)
        if (owners[field] >= 0)
            columns->fields[owners[field]] = field;
    table->key = owners[FIELD_ID] >= 0       ? owners[FIELD_ID]
                 : owners[FIELD_SUBMIT] >= 0 ? owners[FIELD_SUBMIT]
                                             : MAX(owners[FIELD_ELAPSED], 0);
    return any_known;
}

/* A header that repeats --columns is passed over like any repeated header. */
static bool use_listed_columns(JobColumns *columns, char **items, const char *delimiter,
                               const char *line, GError **error)
{
    InputTable *table = &columns->table;
    table->header_line = 0;
    table->count = (int)MIN(g_strv_length(items), MAX_COLUMNS);
    for (int i = 0; i < table->count; i++) {
        const char *text = heading_complete(g_strstrip(items[i]));
        table->columns[i] = (InputColumn){text, column_name(columns, text)};
    }
    if (!assign_fields(columns))
        return fail(error, "--columns names no column that gresim knows; use sacct's, such as "
                           "JobID,Submit,Elapsed,NCPUS");
    if (delimiter || !widths_place(table, items, line))
        input_table_guess_delimiter(table, line, delimiter);
    return true;
}

static bool check_mapping(const JobColumns *columns, GError **error)
{
    for (char **item = columns->mapping; item && *item; item++) {
        g_auto(GStrv) sides = g_strsplit(*item, "=", 2);
        if (g_strv_length(sides) != 2 || !heading_find(sides[0]))
            return fail(error,
                        "--columns has \"%.60s\"; expected one of sacct's columns before each =, "
                        "as in " MAPPING_EXAMPLE,
                        *item);
        bool found = false;
        for (int i = 0; i < columns->table.count; i++)
            found |= !g_ascii_strcasecmp(columns->table.columns[i].heading, sides[1]);
        if (!found)
            return fail(error, "--columns has \"%.60s\", but the header has no column %.60s", *item,
                        sides[1]);
    }
    return true;
}

bool job_columns_find(JobColumns *columns, char **items, const char *delimiter, Input *input,
                      GError **error)
{
    InputTable *table = &columns->table;
    if (delimiter && (!*delimiter || strlen(delimiter) >= sizeof table->delimiter))
        return fail(error, "--delimiter must have 1 to %zu bytes", sizeof table->delimiter - 1);
    for (char **item = items; *item; item++)
        if (strchr(*item, '='))
            columns->mapping = items;
    table->column_name = column_name;
    table->data = columns;
    if (!input_table_find_header(table, input, delimiter, error))
        return false;
    size_t length;
    g_autofree char *first = first_line_of(input_peek(input, 0, &length, NULL), '\n');
    if (*items && !columns->mapping && (!table->header_line || *table->delimiter))
        return use_listed_columns(columns, items, delimiter, first, error);
    if (!check_mapping(columns, error))
        return blame_line(input, MAX(table->header_line, 1), error);
    return (table->header_line && assign_fields(columns)) ||
           fail(error,
                "%s:1: found no header of sacct's, and no other format that gresim knows, "
                "in \"%.60s\". Without a header, list the columns: --columns JobID,User,... "
                "With other names, map them: " MAPPING_EXAMPLE
                ". Or export the jobs with:\n  " SACCT_COMMAND,
                input_name(input), first);
}
