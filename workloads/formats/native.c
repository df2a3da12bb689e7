/* gresim's own trace: JSON Lines, one submission a line. */
#include "text/units.h"
#include "workloads/formats/json.h"
#include "workloads/memo.h"
#include "workloads/reader.h"
#include "workloads/sbatch/options.h"

#include <string.h>

#define EXAMPLE                                                                                    \
    "{\"id\": \"17\", \"submit\": 1767600000, \"runtime\": 5400, \"user\": \"u3\", \"sbatch\": "   \
    "\"-c4 -t 120\"}"

typedef enum { KEY_ID, KEY_SUBMIT, KEY_RUNTIME, KEY_USER, KEY_SBATCH, KEY_COUNT } JsonKey;

static const char *const keys[KEY_COUNT] = {"id", "submit", "runtime", "user", "sbatch"};

/* A parsed command line, with the words that it points into. */
typedef struct {
    char **words;
    GArray *components;
} SbatchLine;

static void line_free(void *data)
{
    SbatchLine *line = data;
    g_strfreev(line->words);
    g_array_unref(line->components);
    g_free(line);
}

static bool recognise(const char *start)
{
    if (!json_begins(start))
        return false;
    if (*start == '[')
        return !strstr(start, "\"submission\":");
    return !g_regex_match_simple("^\\{\\s*\"(jobs|meta|errors|warnings)\"", start, G_REGEX_RAW, 0);
}

static const SbatchLine *parse_line(JobReader *reader, Memo *lines, const char *text,
                                    GError **error)
{
    const SbatchLine *known = memo_find(lines, text, strlen(text));
    if (known)
        return known;
    g_auto(GStrv) words = NULL;
    g_autofree char *plain = plain_spaces(g_strdup(text));
    if (!plain[strspn(plain, " \t")])
        words = g_new0(char *, 1);
    else if (!g_shell_parse_argv(plain, NULL, &words, error))
        return NULL;
    const char *const *rest;
    g_autoptr(GArray) components =
        sbatch_parse((const char *const *)words, &rest, reader->trace->notes, error);
    if (!components)
        return NULL;
    if (*rest) {
        fail(error, "expected an sbatch option, but found \"%.60s\"", *rest);
        return NULL;
    }
    SbatchLine *line = g_new(SbatchLine, 1);
    *line = (SbatchLine){g_steal_pointer(&words), g_steal_pointer(&components)};
    return memo_add(lines, text, strlen(text), line);
}

static bool read_number(const cJSON *value, double max, double *number)
{
    if (!value)
        return false;
    if (cJSON_IsString(value))
        return parse_real(value->valuestring, 0, max, number);
    *number = cJSON_IsNumber(value) ? value->valuedouble : -1;
    return *number >= 0 && *number <= max;
}

static bool read_submit(const cJSON *value, GTimeZone *zone, Time *time)
{
    double number;
    if (value && cJSON_IsString(value) && parse_time(value->valuestring, zone, time))
        return true;
    if (!read_number(value, MAX_TIME, &number))
        return false;
    *time = (Time)number;
    return true;
}

static bool read_runtime(const cJSON *value, double *seconds)
{
    return read_number(value, UNLIMITED - 1, seconds) ||
           (value && cJSON_IsString(value) && parse_timedelta(value->valuestring, seconds) &&
            *seconds <= UNLIMITED - 1);
}

static bool read_id(JobReader *reader, const cJSON *value, JobId *id)
{
    const double largest_exact = 0x1p53;
    double number;
    *id = reader_next_id(reader);
    if (!value)
        return true;
    if (cJSON_IsString(value) && *value->valuestring)
        *id = trace_job_id(reader->trace, value->valuestring);
    else if (read_number(value, largest_exact, &number))
        id->number = (int64_t)number;
    else
        return false;
    return true;
}

static bool refuse(JsonKey key, const char *expected, GError **error)
{
    return fail(error, "\"%s\" must be %s, as in " EXAMPLE, keys[key], expected);
}

static bool add_submission(JobReader *reader, Memo *lines, const cJSON *object, GError **error)
{
    if (!cJSON_IsObject(object))
        return fail(error, "expected an object such as " EXAMPLE);
    const cJSON *values[KEY_COUNT] = {0};
    for (const cJSON *member = object->child; member; member = member->next) {
        JsonKey key = 0;
        while (key < KEY_COUNT && g_ascii_strcasecmp(keys[key], member->string))
            key++;
        if (key < KEY_COUNT)
            values[key] = cJSON_IsNull(member) ? NULL : member;
        else
            notes_add(reader->trace->notes, NOTE_SKIPPED, "the unknown key \"%.40s\"",
                      member->string);
    }

    Submission submission = {.zone = reader->source->zone};
    double runtime_s;
    if (!read_id(reader, values[KEY_ID], &submission.id))
        return refuse(KEY_ID, "a text or a number", error);
    if (!read_submit(values[KEY_SUBMIT], submission.zone, &submission.submit))
        return refuse(KEY_SUBMIT, "a time between 1970 and 2200", error);
    if (!read_runtime(values[KEY_RUNTIME], &runtime_s))
        return refuse(KEY_RUNTIME, "a number of seconds, under 68 years", error);
    if (values[KEY_USER] && !(submission.user = cJSON_GetStringValue((cJSON *)values[KEY_USER])))
        return refuse(KEY_USER, "a text", error);
    if (!values[KEY_SBATCH] || !cJSON_IsString(values[KEY_SBATCH]))
        return refuse(KEY_SBATCH, "a text of options", error);
    submission.runtime_s = (int)runtime_s;
    const SbatchLine *line = parse_line(reader, lines, values[KEY_SBATCH]->valuestring, error);
    if (line && !submission.user && !g_array_index(line->components, JobOptions, 0).terms.user)
        submission.user = reader_user(reader, NO_USER);
    return line && sbatch_append(reader->trace, &submission, line->components, error);
}

/* The submissions may also be one JSON array. */
static bool read_native(JobReader *reader, Input *input, GError **error)
{
    g_autoptr(Memo) lines = memo_new(line_free);
    int next = json_peek(input, "", error);
    bool in_array = next == '[';
    input_skip(input, in_array);
    while (next > 0 && (next = json_peek(input, ",", error)) > 0 && !(in_array && next == ']')) {
        int line = input_line_number(input);
        g_autoptr(cJSON) object = json_take(input, NULL, error);
        if (!object)
            return false;
        if (!add_submission(reader, lines, object, error))
            return blame_line(input, line, error);
    }
    if (next < 0 || (in_array && !json_expect(input, ']', error)))
        return false;
    next = json_peek(input, "", error);
    return next > 0 ? input_fail(input, error, "expected nothing after the array") : next == 0;
}

const TraceFormat format_native = {"JSON Lines", recognise, read_native};
