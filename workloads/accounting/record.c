#include "workloads/accounting/record.h"

#include "text/dates.h"
#include "text/units.h"

#include <math.h>
#include <string.h>

enum { TERM_COUNT = 3 };

const char *row_id(const Row *row)
{
    return row->fields[row->fields[FIELD_ID] ? FIELD_ID : FIELD_ID_RAW];
}

bool has_exponent(const char *id)
{
    return g_ascii_isdigit(*id) &&
           !g_ascii_strncasecmp(id + strspn(id, G_CSET_DIGITS ".,"), "e+", 2);
}

/* The marks of an empty cell are matched with their case, since "nan" may be a user. */
const char *row_term(const Row *row, JobField field)
{
    static const char *const marks[] = {"NA", "NaN", "NULL", "None", "N/A", NULL};
    const char *text = row->fields[field];
    return !text || !*text || (*text == 'N' && g_strv_contains(marks, text)) ? NULL : text;
}

static bool is_job_of(const Job *job, const char *id)
{
    return job && g_ascii_isdigit(*id) && g_ascii_strtoll(id, NULL, 10) == job->id.number;
}

/* A program that takes ids for numbers may write job 17 as 17.0, but a step has no user. */
static bool is_id_with_point(const Row *row, const Job *last)
{
    const char *id = row_id(row), *user = row_term(row, FIELD_USER);
    return user && g_str_equal(id + strspn(id, G_CSET_DIGITS), ".0") && !is_job_of(last, id);
}

/* A step has none of a job's terms. */
static bool has_terms(const Row *row, int *blank)
{
    static const JobField terms[TERM_COUNT] = {FIELD_USER, FIELD_PARTITION, FIELD_LIMIT};
    *blank = 0;
    for (int i = 0; i < TERM_COUNT; i++) {
        if (row_term(row, terms[i]))
            return true;
        *blank += row->fields[terms[i]] != NULL;
    }
    return false;
}

/* A step follows its job, and its number has no leading 0. */
bool id_is_step(const Row *row, const char *id, const Job *last)
{
    int blank;
    return !strstr(id, ".0") && (is_job_of(last, id) || (!has_terms(row, &blank) && blank));
}

/* Where its id is absent or cut short, a step still shows by its lack of terms. So does step 17.0,
 * which a spreadsheet turns into 17. */
bool row_is_step(const Row *row, const Job *last)
{
    const char *id = row_id(row), *name = row->fields[FIELD_NAME];
    if (row->foreign)
        return false;
    if (id && strchr(id, '.') && !strstr(id, "...") && !has_exponent(id))
        return !is_id_with_point(row, last);
    bool id_tells = id && !(row->fixed_width && g_str_has_suffix(id, "+"));
    int blank;
    if (has_terms(row, &blank))
        return false;
    if (id_tells)
        return (blank == TERM_COUNT && g_ascii_isdigit(*id)) ||
               (blank && is_job_of(last, id) && !id[strspn(id, G_CSET_DIGITS)]);
    return blank || (name && (g_str_equal(name, "batch") || g_str_equal(name, "extern")));
}

static const char *expected_time(const char *text)
{
    YearLast date;
    if (year_last_parse(text, &date) && !date.order)
        return "a time as 2026-01-05T08:00:00: day and month could be either way round";
    if (g_regex_match_simple(":\\d\\d( ?[AP]M)? [A-Z]{2,4}T\\b", text, G_REGEX_RAW, 0))
        return "a time in UTC, or in the zone that --timezone names, such as Europe/Oslo";
    return "a time before the year 2200, as 2026-01-05T08:00:00, 5 Jan 2026 08:00 or Unix seconds";
}

static bool read_time(const Row *row, JobField field, GTimeZone *zone, Time *time, GError **error)
{
    const char *text = row->fields[field];
    *time = TIME_NEVER;
    if (!text || is_unset(text))
        return true;
    bool is_number = parse_integer(text, 0, MAX_TIME, time);
    if (is_number && row->spells_dates && strlen(text) == BARE_DATE_DIGITS && !is_bare_date(text))
        return field_fail(row, field, "a date, since the first row has one", error);
    if ((!is_number || row->spells_dates) && !parse_time(text, zone, time))
        return field_fail(row, field, expected_time(text), error);
    /* Slurm's "never" is the time 0. */
    if (!row->foreign && field != FIELD_SUBMIT && *time == 0)
        *time = TIME_NEVER;
    return true;
}

static bool parse_seconds(const char *text, double most, double *seconds)
{
    return parse_real(text, 0, most, seconds) ||
           (parse_timedelta(text, seconds) && *seconds <= most);
}

/* Leaves `seconds` alone if the column is unset. */
static bool read_seconds(const Row *row, JobField field, int *seconds, GError **error)
{
    double value;
    if (is_unset(row->fields[field]))
        return true;
    if (!parse_seconds(row->fields[field], UNLIMITED - 1, &value))
        return field_fail(
            row, field, "a number of seconds or a duration such as 1 days 02:03:04, under 68 years",
            error);
    *seconds = (int)lround(value);
    return true;
}

/* As Slurm writes it, or as pandas and Python do. */
static bool read_duration(const char *text, int *seconds)
{
    double value;
    if (parse_duration(text, seconds))
        return true;
    if (!parse_timedelta(text, &value) || value > UNLIMITED - 1)
        return false;
    *seconds = (int)lround(value);
    return true;
}

static bool read_elapsed(const Row *row, RowTimes *record, GError **error)
{
    const char *text = row->fields[FIELD_ELAPSED];
    int64_t seconds;
    record->elapsed_s = UNTOLD;
    if (!is_unset(row->fields[FIELD_ELAPSED_S]))
        return read_seconds(row, FIELD_ELAPSED_S, &record->elapsed_s, error);
    if (is_unset(text) || (row->fixed_width && g_str_has_suffix(text, "+"))) {
        if (record->start <= record->end && record->end - record->start < UNLIMITED &&
            record->end != TIME_NEVER)
            record->elapsed_s = (int)(record->end - record->start);
        return true;
    }
    if (!strchr(text, ':') && (row->foreign || parse_integer(text, 0, UNLIMITED, &seconds)))
        return read_seconds(row, FIELD_ELAPSED, &record->elapsed_s, error);
    return (read_duration(text, &record->elapsed_s) && record->elapsed_s != UNLIMITED) ||
           field_fail(row, FIELD_ELAPSED, "a duration such as 1-02:03:04, under 68 years", error);
}

static bool read_limit(const Row *row, RowTimes *record, GError **error)
{
    const char *text = row->fields[FIELD_LIMIT];
    double minutes;
    record->limit_s = 0;
    if (is_unset(text) || (row->fixed_width && g_str_has_suffix(text, "+")))
        return read_seconds(row, FIELD_LIMIT_S, &record->limit_s, error);
    if (read_duration(text, &record->limit_s))
        return true;
    /* As minutes, Slurm's own marks for "not set" and "no limit" are the two largest of 32 bits.
     * A fraction is a spreadsheet's part of a day. */
    if (!parse_real(text, 0, UINT32_MAX, &minutes) || (!row->foreign && minutes != floor(minutes)))
        return field_fail(row, FIELD_LIMIT, "minutes, a duration such as 1-02:03:04, or UNLIMITED",
                          error);
    record->limit_s = minutes == UINT32_MAX - 1 ? 0 : (int)MIN(minutes * MINUTE_S, UNLIMITED);
    return true;
}

/* Only inspect uses it, and only where the allocated CPUs or the elapsed time are missing. */
static double read_cpu_time(const Row *row)
{
    double seconds;
    int whole;
    if (row->fields[FIELD_CPU_TIME_S] &&
        parse_seconds(row->fields[FIELD_CPU_TIME_S], 1e15, &seconds))
        return seconds;
    return row->fields[FIELD_CPU_TIME] && read_duration(row->fields[FIELD_CPU_TIME], &whole)
               ? whole
               : UNTOLD;
}

static bool read_state(const Row *row, RowTimes *record, GError **error)
{
    const char *text = row->fields[FIELD_STATE];
    record->state = JOB_COMPLETED;
    return is_unset(text) || state_parse(text, &record->state) || row->foreign ||
           field_fail(row, FIELD_STATE, "a state such as COMPLETED or CANCELLED", error);
}

/* Before 22.05, a job that is cancelled while pending gets that moment as its Start. Under
 * --truncate, one that is still pending gets the end of the period. */
static void judge_start(const Row *row, RowTimes *record)
{
    const char *nodelist = row->fields[FIELD_NODELIST];
    const char *allocation = row->fields[FIELD_ALLOC_TRES];
    bool got_no_nodes = nodelist && *nodelist && is_unset(nodelist);
    bool waits = !row->foreign && record->state == JOB_PENDING && record->elapsed_s <= 0;
    record->has_start = record->start != TIME_NEVER && !got_no_nodes && !waits;

    bool tells_start = row->fields[FIELD_START] || row->fields[FIELD_WAIT_S];
    bool lacks_start = !record->has_start && (tells_start || record->state == JOB_PENDING ||
                                              (allocation && !*allocation));
    bool withdrawn =
        is_unset(nodelist) && (record->state == JOB_CANCELLED || record->state == JOB_DEADLINE);
    record->never_started = got_no_nodes || (record->elapsed_s <= 0 && (lacks_start || withdrawn));
}

bool record_from_row(const Row *row, GTimeZone *zone, RowTimes *record, GError **error)
{
    int wait_s = UNTOLD;
    if (row->fields[FIELD_SUBMIT] && !*row->fields[FIELD_SUBMIT])
        return field_fail(row, FIELD_SUBMIT, "the time of a job's submission", error);
    if (!read_time(row, FIELD_SUBMIT, zone, &record->submit, error) ||
        !read_time(row, FIELD_ELIGIBLE, zone, &record->eligible, error) ||
        !read_time(row, FIELD_START, zone, &record->start, error) ||
        !read_time(row, FIELD_END, zone, &record->end, error) ||
        !read_seconds(row, FIELD_WAIT_S, &wait_s, error))
        return false;
    if (record->start == TIME_NEVER && record->submit != TIME_NEVER && wait_s != UNTOLD)
        record->start = record->submit + wait_s;
    if (!read_elapsed(row, record, error) || !read_limit(row, record, error) ||
        !read_state(row, record, error))
        return false;
    record->resized = record->state == JOB_REQUEUED &&
                      !g_ascii_strncasecmp(row->fields[FIELD_STATE], "RESIZ", strlen("RESIZ"));
    record->cpu_time_s = read_cpu_time(row);
    judge_start(row, record);
    return true;
}
