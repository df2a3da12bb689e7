/* A table as sacct, sacctmgr or sshare print it, parsable or at a fixed width, or as a spreadsheet
 * saves it. Titles, prompts, rules, repeated headers and a row of totals are passed over.
 *
 * To read one: fill in the first part of an InputTable, call input_table_find_header(), give each
 * column its `look`, and call input_table_read(). */
#pragma once

#include "text/input.h"

enum { MAX_COLUMNS = 1000, TABLE_SAMPLE_BYTES = 60 << 10 };

/* What a column's values look like, which tells where a stray delimiter belongs. */
typedef enum {
    LOOK_WORD,
    LOOK_TEXT,    /* anything a user typed */
    LOOK_COMMAND, /* the same, but with a line break only in an option's value */
    LOOK_LIST,
    LOOK_TRES,
    LOOK_STATE,
    /* These begin with a digit, if they are set. */
    LOOK_ID,
    LOOK_NUMBER,
    LOOK_DURATION,
    LOOK_TIME,
} Look;

typedef struct {
    const char *heading; /* as the file has it */
    const char *name;    /* what column_name() made of that */
    Look look;
    int from, to; /* bytes of the line, at a fixed width */
} InputColumn;

/* A part of a line, with any padding and quotes. */
typedef struct {
    char *start, *end;
} InputCell;

typedef struct {
    /* The one name for all spellings of a heading, in any letter case; NULL for unknown text. */
    const char *(*column_name)(void *data, const char *heading);
    /* Gets a cell for each column. Dates such as 1/13/2026 have become 2026-01-13. */
    bool (*take_row)(void *data, InputCell *cells, int line, GError **error);
    void *data;
    GTimeZone *zone; /* or NULL */
    /* A row may end early, or in empty cells, and any cell may be in quotes. An export of jobs is
     * strict, since there a short row means that the file is damaged. */
    bool lenient;
    void (*edit_line)(char *line);     /* or NULL. It must keep the line's length */
    bool (*goes_on)(const char *line); /* or NULL: whether the next line has more of this row */
    int key;                           /* the column that names a row, or says Total */

    InputColumn columns[MAX_COLUMNS];
    int count;
    char delimiter[16]; /* " " stands for any run of spaces; empty at a fixed width */
    bool quoted;        /* as in CSV */
    int spare_cells;    /* empty ones at each line's end: sacct -p leaves one */
    int header_line;    /* counted from 1; 0 without a header */
    bool has_no_break_spaces;
    char headings[TABLE_SAMPLE_BYTES + 1];

    int skipped_lines; /* that continue the text in a row's last column */
} InputTable;

/* Takes for the header the line near the start that has the most known names, under the `delimiter`
 * or, if that is NULL, under any. Consumes no input. Leaves `header_line` 0 if there is none. */
bool input_table_find_header(InputTable *table, Input *input, const char *delimiter,
                             GError **error);

/* For a table without a header: takes the delimiter that best divides `line` into its columns. */
void input_table_guess_delimiter(InputTable *table, const char *line, const char *delimiter);

bool input_table_read(InputTable *table, Input *input, GError **error);

/* The cell's value, without padding or quotes. This changes the line, so call it once a cell. */
char *cell_text(const InputTable *table, InputCell cell);
