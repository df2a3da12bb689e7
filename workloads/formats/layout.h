/* How the lines of a table divide into columns: sacct's text in any form, or a CSV file. */
#pragma once

#include "workloads/formats/job_table.h"

enum { MAX_COLUMNS = 1000, MAX_STRAY_DELIMITERS = 1000 };

typedef struct {
    char *start, *end;
} Span;

typedef struct {
    Field field; /* FIELD_UNUSED for all but the first column of a field */
    Look look;
    const Heading *printed; /* in the header, before any mapping; or NULL */
    int from, to;           /* bytes of the line, at a fixed width */
} SheetColumn;

typedef struct {
    SheetColumn columns[MAX_COLUMNS];
    int count;
    char delimiter[16]; /* " " stands for any run of spaces; empty at a fixed width */
    bool quoted;        /* as in CSV */
    int spare_cells;    /* empty ones at each line's end: sacct -p leaves one */
    bool foreign;
    bool is_job_table;
    int table_columns[TABLE_COLUMN_COUNT + 1]; /* where each is among `columns`, or -1 */
} Layout;

/* What a name means in a header of this layout; or NULL. */
const Heading *layout_heading(const Layout *layout, const char *name);

/* Reads up to the header's end, or nothing if --columns stands in for one. */
bool layout_read(Layout *layout, Reader *reader, Input *input, GError **error);

/* Gives the layout the fixed widths of these items of --format, if they fit the line. */
bool widths_place(Layout *layout, char *const *items, const char *line);

enum { OPEN_QUOTE = -1, MAX_CELLS = MAX_COLUMNS + MAX_STRAY_DELIMITERS };

/* Finds a line's cells without changing it, and returns their number: MAX_CELLS at most, or
 * OPEN_QUOTE if the line ends within quotes. */
int cells_split(const Layout *layout, char *line, size_t length, Span *cells);

/* Joins cells that a delimiter within a value has parted, until there is one for each column.
 * False if no way of doing so makes the values look right. */
bool cells_realign(const Layout *layout, Span *cells, int count);

bool cell_fits(Span cell, Look look);

/* The cell's value, without padding or quotes. This changes the line. */
char *cell_text(const Layout *layout, Span cell);
