#include "workloads/formats/table_dates.h"

#include "text/dates.h"
#include "text/times.h"
#include "workloads/reader.h"

#include <string.h>

#define FIX "Save the file with the year first, as in 2026-01-05 08:00:00"

static const Field time_fields[] = {FIELD_SUBMIT, FIELD_ELIGIBLE, FIELD_START, FIELD_END};
enum { TIME_FIELD_COUNT = G_N_ELEMENTS(time_fields) };

/* A date to name in a message. Its `line` is 0 until there is one. */
typedef struct {
    int line;
    Field field;
    char text[MAX_TIME_BYTES];
} Example;

typedef struct {
    int least, most;
} Range;

typedef struct {
    Row row;
    int line;
} WaitingRow;

struct TableDates {
    const Input *input;
    GTimeZone *zone;
    RowTaker *take;
    void *data;
    DateOrder order;
    Example deciding,
        doubtful;            /* the first date that told the order, and the first that needs it */
    Range days, short_years; /* of dates such as 13/01/26 */
    GArray *waiting;         /* of WaitingRow */
    GStringChunk *texts;     /* of those */
};

TableDates *table_dates_new(const Input *input, GTimeZone *zone, RowTaker *take, void *data)
{
    TableDates *dates = g_new(TableDates, 1);
    *dates = (TableDates){.input = input,
                          .zone = zone,
                          .take = take,
                          .data = data,
                          .days = {INT_MAX, 0},
                          .short_years = {INT_MAX, 0},
                          .waiting = g_array_new(false, false, sizeof(WaitingRow)),
                          .texts = g_string_chunk_new(64 << 10)};
    return dates;
}

void table_dates_free(TableDates *dates)
{
    g_array_unref(dates->waiting);
    g_string_chunk_free(dates->texts);
    g_free(dates);
}

static void keep_first(Example *example, const Row *row, Field field, int line)
{
    if (example->line)
        return;
    *example = (Example){line, field};
    g_strlcpy(example->text, row->fields[field], sizeof example->text);
}

static void widen(Range *range, int value)
{
    *range = (Range){MIN(range->least, value), MAX(range->most, value)};
}

static bool learn(TableDates *dates, const Row *row, Field field, int line, GError **error)
{
    static const char *const firsts[] = {[MONTH_FIRST] = "month", [DAY_FIRST] = "day"};
    YearLast date;
    if (!row->fields[field] || !year_last_parse(row->fields[field], &date))
        return true;
    if (date.short_year) {
        widen(&dates->days, date.first);
        widen(&dates->short_years, date.year);
    }
    if (date.order && dates->order && date.order != dates->order) {
        fail(error,
             "%s is \"%.80s\", with the %s first, but line %d has \"%s\", with the %s first. " FIX,
             field_name(field), row->fields[field], firsts[date.order], dates->deciding.line,
             dates->deciding.text, firsts[dates->order]);
        return blame_line(dates->input, line, error);
    }
    if (date.order) {
        dates->order = date.order;
        keep_first(&dates->deciding, row, field, line);
    } else if (date.first != date.second) {
        keep_first(&dates->doubtful, row, field, line);
    }
    return true;
}

/* What is no time stays as it is, for the message about it. */
static bool pass_on(const TableDates *dates, Row row, int line, GError **error)
{
    char iso[TIME_FIELD_COUNT][MAX_TIME_BYTES];
    for (int i = 0; i < TIME_FIELD_COUNT; i++) {
        const char **text = &row.fields[time_fields[i]];
        Time time;
        if (*text && date_respell(*text, dates->order, iso[i]) &&
            parse_time(iso[i], dates->zone, &time))
            *text = iso[i];
    }
    return dates->take(dates->data, &row, line, error);
}

static void keep_waiting(TableDates *dates, const Row *row, int line)
{
    WaitingRow copy = {*row, line};
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (row->fields[field])
            copy.row.fields[field] = g_string_chunk_insert(dates->texts, row->fields[field]);
    g_array_append_val(dates->waiting, copy);
}

static bool release_waiting(TableDates *dates, GError **error)
{
    for (guint i = 0; i < dates->waiting->len; i++) {
        const WaitingRow *waiting = &g_array_index(dates->waiting, WaitingRow, i);
        if (!pass_on(dates, waiting->row, waiting->line, error))
            return false;
    }
    g_array_set_size(dates->waiting, 0);
    return true;
}

/* True, and quickly, for all that sacct prints unless it is told otherwise. */
static bool has_plain_times(const Row *row)
{
    for (int i = 0; i < TIME_FIELD_COUNT; i++) {
        const char *text = row->fields[time_fields[i]];
        bool begins_with_digits = text && g_ascii_isdigit(text[0]) && g_ascii_isdigit(text[1]) &&
                                  g_ascii_isdigit(text[2]);
        if (text && !begins_with_digits && !is_unset(text))
            return false;
    }
    return true;
}

bool table_dates_add(TableDates *dates, Row *row, int line, GError **error)
{
    if (!dates->waiting->len && has_plain_times(row))
        return dates->take(dates->data, row, line, error);
    for (int i = 0; i < TIME_FIELD_COUNT; i++)
        if (!learn(dates, row, time_fields[i], line, error))
            return false;
    if (dates->order || !dates->doubtful.line)
        return release_waiting(dates, error) && pass_on(dates, *row, line, error);
    keep_waiting(dates, row, line);
    return true;
}

/* From 26/01/05 to 26/01/09 is four days, not four years. */
static bool may_begin_with_year(const TableDates *dates)
{
    return dates->order == DAY_FIRST && dates->days.most &&
           dates->short_years.most - dates->short_years.least >
               dates->days.most - dates->days.least;
}

bool table_dates_finish(const TableDates *dates, GError **error)
{
    if (!dates->waiting->len && !may_begin_with_year(dates))
        return true;
    const Example *example = dates->waiting->len ? &dates->doubtful : &dates->deciding;
    fail(error,
         "%s is \"%s\", and no date in the file shows whether the day or the %s comes first. " FIX,
         field_name(example->field), example->text, dates->waiting->len ? "month" : "year");
    return blame_line(dates->input, example->line, error);
}
