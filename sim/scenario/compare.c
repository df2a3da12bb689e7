/* Sets gresim's answers against the expected ones, and writes them out. */
#include "sim/scenario/scenario.h"

static const char no_anomaly[] = "anomaly none";

/* In a job or anomaly line, what follows ": " is for people. */
static size_t compared_length(const char *line)
{
    bool explains = g_str_has_prefix(line, "job ") || g_str_has_prefix(line, "anomaly ");
    const char *end = explains ? strstr(line, ": ") : NULL;
    return end ? (size_t)(end - line) : strlen(line);
}

static gboolean lines_agree(const void *a, const void *b)
{
    size_t length = compared_length(a);
    return length == compared_length(b) && memcmp(a, b, length) == 0;
}

static GPtrArray *compared_lines(const Scenario *scenario, const GPtrArray *lines)
{
    GPtrArray *kept = g_ptr_array_new();
    for (guint i = 0; i < lines->len; i++) {
        char *line = lines->pdata[i];
        if (scenario->names_anomalies ? !lines_agree(line, no_anomaly)
                                      : !g_str_has_prefix(line, "anomaly "))
            g_ptr_array_add(kept, line);
    }
    return kept;
}

static void append_lines(GString *out, const char *mark, const GPtrArray *lines, guint from,
                         guint to)
{
    for (guint i = from; i < to; i++)
        g_string_append_printf(out, "%s%s\n", mark, (char *)lines->pdata[i]);
}

/* Leaves out what agrees at either end, but for one line of context. */
static char *exchange_difference(const Scenario *scenario, const Exchange *exchange)
{
    g_autoptr(GPtrArray) expected = compared_lines(scenario, exchange->expected);
    g_autoptr(GPtrArray) answer = compared_lines(scenario, exchange->answer);
    guint first = 0, expected_end = expected->len, answer_end = answer->len;
    while (first < MIN(expected_end, answer_end) &&
           lines_agree(expected->pdata[first], answer->pdata[first]))
        first++;
    while (first < MIN(expected_end, answer_end) &&
           lines_agree(expected->pdata[expected_end - 1], answer->pdata[answer_end - 1])) {
        expected_end--;
        answer_end--;
    }
    if (first == expected_end && first == answer_end)
        return NULL;

    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s:%d: $ %s\n", scenario->name, exchange->line, exchange->command);
    append_lines(out, "  ", expected, first ? first - 1 : 0, first);
    append_lines(out, "- ", expected, first, expected_end);
    append_lines(out, "+ ", answer, first, answer_end);
    return g_string_free(out, FALSE);
}

char *scenario_difference(const Scenario *scenario)
{
    char *difference = NULL;
    for (guint i = 0; i < scenario->exchanges->len && !difference; i++)
        difference =
            exchange_difference(scenario, &g_array_index(scenario->exchanges, Exchange, i));
    return difference;
}

static bool has_line(const GPtrArray *lines, const char *prefix)
{
    for (guint i = 0; i < lines->len; i++)
        if (g_str_has_prefix(lines->pdata[i], prefix))
            return true;
    return false;
}

char *scenario_format(const Scenario *scenario)
{
    GString *out = g_string_new(scenario->head->str);
    g_string_append(out, "-- commands --\n");
    for (guint i = 0; i < scenario->exchanges->len; i++) {
        const Exchange *exchange = &g_array_index(scenario->exchanges, Exchange, i);
        g_string_append_printf(out, "%s$ %s\n", exchange->comments, exchange->command);
        append_lines(out, "", exchange->answer, 0, exchange->answer->len);
        /* A file that watched a command for anomalies goes on watching once they are gone. */
        if (has_line(exchange->expected, "anomaly ") && !has_line(exchange->answer, "anomaly "))
            g_string_append_printf(out, "%s\n", no_anomaly);
    }
    g_string_append(out, scenario->tail->str);
    return g_string_free(out, FALSE);
}
