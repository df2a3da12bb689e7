/* What a command has to say: findings, then sections of prose, tables and charts. It is built once
 * and rendered as text, JSON, CSV or HTML. Any text may be a user's; the renderers keep it text. */
#pragma once

#include "reports/document/amount.h"

typedef struct {
    const char *key;     /* in JSON and CSV: "mean_wait_s" */
    const char *heading; /* for people: "Mean wait". NULL hides the column from them */
    CellKind kind;
    bool is_change; /* people see a sign even if it is + */
} Column;

/* A NULL text or a NAN number is unknown. People are not shown a column that is all unknown. */
typedef struct {
    const char *text;
    double number;
    CellKind kind; /* its column's, unless table_amount gave another */
} Cell;

typedef enum {
    LAYOUT_ROWS,
    LAYOUT_FACTS, /* one row: a list for people, an object in JSON (the root, if its key is "") */
    LAYOUT_DATA,  /* only for charts, JSON and CSV */
} TableLayout;

typedef struct {
    const char *key;
    TableLayout layout;
    int shown_rows;        /* people see no more than these; 0 for all */
    double longest_s;      /* of the durations that people see; it sets the unit of all */
    GArray *columns;       /* of Column */
    GArray *cells;         /* of Cell, row by row */
    GStringChunk *strings; /* the document's */
} Table;

/* What each kind takes the chart's `columns` for. */
typedef enum {
    CHART_LINES,     /* x, then the series */
    CHART_AREAS,     /* x, then the series, stacked */
    CHART_BARS,      /* a label, then the series */
    CHART_INTERVALS, /* a label, a value, and its low and high ends */
    CHART_CURVE,     /* x, y, and y's low and high ends; points joined by a line */
    CHART_SCATTER,   /* x and y of the same kind, with the diagonal */
    CHART_MAP,       /* a time, a label and a share, for every time of each label in turn */
    CHART_LANES,     /* likewise, but a count that picks a colour, or 0 for none */
} ChartKind;

enum { MAX_CHART_COLUMNS = 9 };

typedef struct {
    const char *key; /* its file's name, without .svg */
    const char *title;
    ChartKind kind;
    const Table *table;
    const char *columns[MAX_CHART_COLUMNS + 1]; /* keys; all strings but `title` must be static */
} Chart;

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_WARNING } Tone;

typedef struct {
    enum { PART_FINDING, PART_HEADING, PART_PROSE, PART_DRAWING, PART_TABLE, PART_CHART } kind;
    const char *text;
    Tone tone;
    Table *table;
    Chart chart;
} Part;

typedef struct {
    const char *title, *subtitle; /* the second may be NULL */
    GArray *parts;                /* of Part. Findings are shown first, wherever they stand */
    GStringChunk *strings;
} Document;

#define DOCUMENT_EACH(part, document)                                                              \
    for (guint part##_at = 0; part##_at < (document)->parts->len; part##_at++)                     \
        for (const Part *(part) = &g_array_index((document)->parts, Part, part##_at); (part);      \
             (part) = NULL)

Document *document_new(const char *title_format, ...) G_GNUC_PRINTF(1, 2);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

void document_subtitle(Document *document, const char *text);
void document_finding(Document *document, Tone tone, const char *format, ...) G_GNUC_PRINTF(3, 4);
void document_heading(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
void document_prose(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
void document_drawing(Document *document, const char *lines); /* in a font of fixed width */
void document_chart(Document *document, const Chart *chart);

/* `columns` ends with an empty one, or is NULL. */
Table *document_table(Document *document, const char *key, TableLayout layout,
                      const Column *columns);

/* The parts that people see below the findings. A heading with nothing under it is left out. */
GPtrArray *document_body(const Document *document, bool with_charts);

const Table *document_find_table(const Document *document, const char *key); /* or NULL */

/* For sentences; these strings last as long as the document. "2.08 h", "37.5%", "1,204". */
const char *spell(Document *document, CellKind kind, double number);
const char *spell_count(Document *document, double count, const char *noun); /* "1 job", "2 jobs" */
const char *spell_word(Document *document, const char *word); /* quoted if a shell needs that */
const char *spell_format(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);

void table_add_column(Table *table, Column column); /* before the second row */

/* Each adds the next cell, from left to right and row after row. */
void table_text(Table *table, const char *text);
void table_number(Table *table, double number);
void table_amount(Table *table, CellKind kind, double number);
void table_printf(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

int table_row_count(const Table *table);
int table_find_column(const Table *table, const char *key); /* or -1 */
const Column *table_column(const Table *table, int column);
const Cell *table_cell(const Table *table, int row, int column);
bool table_shows_column(const Table *table, int column);
int table_shown_row_count(const Table *table);

/* As people see it; for g_free. The durations in a table of rows all have one unit. */
char *table_spell(const Table *table, int row, int column);
