/* The Standard Workload Format of the Parallel Workloads Archive: 18 numbers a job. */
#include "text/numerals.h"
#include "text/units.h"
#include "workloads/formats/numbers.h"
#include "workloads/reader.h"

#include <string.h>

enum { ID, SUBMIT, WAIT, RUN, ALLOCATED, REQUESTED = 7, ESTIMATE, USER = 11, COLUMN_COUNT = 18 };

static const int used[] = {ID, SUBMIT, WAIT, RUN, ALLOCATED, REQUESTED, ESTIMATE, USER};

/* Some files add a few columns. Joining two lines may also join two numbers. */
enum { TWO_ROWS = 2 * COLUMN_COUNT - 1 };

typedef enum { NO_SUBMIT, NO_RUN, NO_ESTIMATE, NO_PROCESSORS, FAULT_COUNT } SkipCause;

/* A prime, since numbers of processors favour powers of two. */
enum { RECENT_COUNT = 2039 };

/* What was last made of a number that falls into this slot. */
typedef struct {
    int number;
    const void *made;
} SwfCacheEntry;

typedef struct {
    JobReader *reader;
    SwfCacheEntry requests[RECENT_COUNT], terms[RECENT_COUNT]; /* by processors, and by user */
    Note *dropped[FAULT_COUNT], *cut;
    bool has_fractions; /* a number has shown that points are not between thousands */
    int doubtful_line;  /* of the first number such as 1.234; or 0 */
    char doubtful[sizeof "123.456"];
} Swf;

static bool recognise(const char *start)
{
    Numbers numbers;
    g_autofree char *line = first_line_of(start, ';');
    /* Marks between thousands are refused later, with the cause. */
    for (char *mark = line; (mark = strpbrk(mark, ".,")) && *line != ';'; mark++)
        if (mark > line && g_ascii_isdigit(mark[-1]))
            *mark = '0';
    numbers_split(&numbers, line, strlen(line));
    return numbers.count > ESTIMATE || (*start == ';' && !strchr(line, ';'));
}

static void read_comment(Trace *trace, char *text)
{
    const char *key = g_strstrip(strsep(&text, ":"));
    int64_t size = text ? g_ascii_strtoll(text, NULL, 10) : 0;
    if (size > 0 && size < UNLIMITED &&
        (g_str_equal(key, "MaxProcs") || (g_str_equal(key, "MaxNodes") && !trace->processors)))
        trace->processors = (int)size;
}

static const Request *request_for(Swf *swf, int processors)
{
    SwfCacheEntry *recent = &swf->requests[(unsigned)processors % RECENT_COUNT];
    if (!recent->made || recent->number != processors)
        *recent = (SwfCacheEntry){
            processors, trace_request(swf->reader->trace, &(Request){.tasks = processors})};
    return recent->made;
}

static const Terms *terms_for(Swf *swf, int user)
{
    SwfCacheEntry *recent = &swf->terms[(unsigned)user % RECENT_COUNT];
    if (!recent->made || recent->number != user)
        *recent =
            (SwfCacheEntry){user, trace_terms(swf->reader->trace,
                                              &(Terms){.user = reader_user(swf->reader, user)})};
    return recent->made;
}

static bool is_dropped(Swf *swf, const int64_t *row, int64_t processors)
{
    static const char *const causes[FAULT_COUNT] = {
        "jobs without a submit time", "jobs without a run time", "jobs without a time estimate",
        "jobs without a number of processors"};
    const bool found[FAULT_COUNT] = {row[SUBMIT] < 0, row[RUN] <= 0, row[ESTIMATE] <= 0,
                                     processors <= 0};
    for (SkipCause fault = 0; fault < FAULT_COUNT; fault++)
        if (found[fault]) {
            reader_count(swf->reader, &swf->dropped[fault], NOTE_SKIPPED, causes[fault]);
            return true;
        }
    return false;
}

/* A file with points between thousands has no four digits in a row, and three after each point. */
static void judge_points(Swf *swf, const Numbers *numbers, int line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++) {
        const char *start = numbers->text + numbers->starts[used[i]];
        g_autofree char *number = g_strndup(start, strcspn(start, " \t"));
        if (!has_thousands(number)) {
            swf->has_fractions |= strchr(number, '.') || numbers_get(numbers, used[i]) >= 1000;
        } else if (!swf->doubtful_line) {
            swf->doubtful_line = line;
            g_strlcpy(swf->doubtful, number, sizeof swf->doubtful);
        }
    }
}

static bool check_points(const Swf *swf, const Input *input, GError **error)
{
    if (swf->has_fractions || !swf->doubtful_line)
        return true;
    fail(error, "found %s; expected " NUMERALS_EXPECTED, swf->doubtful);
    return blame_line(input, swf->doubtful_line, error);
}

static bool add_row(Swf *swf, const Numbers *numbers, GError **error)
{
    int64_t row[COLUMN_COUNT];
#pragma GCC unroll 8
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++)
        row[used[i]] = numbers_get(numbers, used[i]);
    Trace *trace = swf->reader->trace;
    Census *census = swf->reader->census;
    int64_t processors = row[REQUESTED] > 0 ? row[REQUESTED] : row[ALLOCATED];
    int64_t allocated = MAX(row[ALLOCATED] > 0 ? row[ALLOCATED] : processors, 0);
    if (row[SUBMIT] > MAX_TIME || MAX(MAX(row[WAIT], row[RUN]), row[ESTIMATE]) > UNLIMITED ||
        MAX(processors, allocated) >= UNLIMITED || ABS(row[ID]) == INT64_MAX)
        return fail(error, "an id, a time or a number of processors is out of range");
    census->jobs++;
    CENSUS_ADD(census->ran, row[RUN] > 0);
    CENSUS_ADD(census->cpu_seconds, (double)(allocated * MAX(row[RUN], 0)));
    if (is_dropped(swf, row, processors))
        return true;
    if (row[RUN] > row[ESTIMATE])
        reader_count(swf->reader, &swf->cut, NOTE_ASSUMED,
                     "a job that ran past its estimate ends at it");

    Job *job = trace_extend(trace, 1, error);
    if (!job)
        return false;
    Time start = row[SUBMIT] + row[WAIT];
    History history = {
        .eligible = TIME_NEVER, .start = start, .end = start + row[RUN], .cpus = (int)allocated};
    *job = (Job){
        .id = {.number = row[ID], .task = NOT_A_PART, .component = NOT_A_PART},
        .request = request_for(swf, (int)processors),
        .terms = terms_for(swf, (int)CLAMP(row[USER], NO_USER, INT_MAX)),
        .history = row[WAIT] < 0 ? NULL : trace_keep(trace, &history, sizeof history),
        .submit = row[SUBMIT],
        .cancel = TIME_NEVER,
        .runtime_s = (int)MIN(MIN(row[RUN], row[ESTIMATE]), UNLIMITED - 1),
        .limit_s = (int)row[ESTIMATE],
    };
    return true;
}

/* The line's word with this index, for g_free; empty if it has too few. */
static char *word_of(const char *line, int index)
{
    for (line += strspn(line, " \t"); index > 0; index--) {
        line += strcspn(line, " \t");
        line += strspn(line, " \t");
    }
    return g_strndup(line, strcspn(line, " \t"));
}

static bool refuse_line(const Input *input, const char *line, int count, size_t length,
                        GError **error)
{
    if (count > COLUMN_COUNT)
        return input_fail(
            input, error,
            "the line has %d numbers, as if two jobs had run together; an SWF line has %d", count,
            COLUMN_COUNT);
    if (length > MAX_NUMBERS_BYTES)
        return input_fail(input, error,
                          "expected %d numbers within the line's first %d bytes, but found %d",
                          COLUMN_COUNT, MAX_NUMBERS_BYTES, count);
    g_autofree char *word = word_of(line, count);
    if (has_thousands(word))
        return input_fail(input, error,
                          "column %d is %.40s; expected a number without thousands marks",
                          count + 1, word);
    return input_fail(input, error,
                      "column %d is missing or not a number; an SWF line has %d numbers", count + 1,
                      COLUMN_COUNT);
}

static bool read_swf(JobReader *reader, Input *input, GError **error)
{
    Swf swf = {reader};
    reader->trace->is_swf = true;
    GError *fault = NULL;
    Numbers numbers;
    size_t length;
    for (char *line; (line = input_line(input, &length, &fault));) {
        numbers_split(&numbers, line, length);
        if (numbers.count >= COLUMN_COUNT && numbers.count < TWO_ROWS) {
            if (numbers.has_point && !swf.has_fractions)
                judge_points(&swf, &numbers, input_line_number(input));
            if (!add_row(&swf, &numbers, error))
                return blame_line(input, input_line_number(input), error);
        } else if (*g_strchug(line) == ';') {
            read_comment(reader->trace, line + 1);
        } else if (*line) {
            return refuse_line(input, line, numbers.count, length, error);
        }
    }
    return input_ended(fault, error) && check_points(&swf, input, error);
}

const TraceFormat format_swf = {"SWF", recognise, read_swf};
