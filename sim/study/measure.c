#include "sim/study/measure.h"

#include "text/units.h"

#include <string.h>

/* "p95_wait_s" gives "p95 wait". */
static char *in_words(const char *key)
{
    char *words = g_strdelimit(g_ascii_strdown(key, -1), "_-", ' ');
    if (g_str_has_suffix(words, " s"))
        words[strlen(words) - 2] = '\0';
    return words;
}

static bool find_figure(Measure *measure, const char *name, GError **error)
{
    g_autofree char *wanted = in_words(name);
    g_autoptr(GString) known = g_string_new(NULL);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        g_autofree char *words = in_words(figure_columns[figure].key);
        if (strcmp(words, wanted) == 0) {
            measure->figure = figure;
            measure->text = measure->gpu_type
                                ? g_strconcat(words, " on ", measure->gpu_type, NULL)
                                : g_strconcat(words, measure->partition ? " in " : NULL,
                                              measure->partition, NULL);
            return true;
        }
        g_string_append_printf(known, "%s%s", figure ? ", " : "", words);
    }
    return fail(error, "unknown figure \"%s\"; choose one of: %s", name, known->str);
}

bool measure_parse(Measure *measure, const char *text, GError **error)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("\\s+(in|on)\\s+(?:partition\\s+)?", text, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) > 3)
        return fail(error, "\"%s\": name one partition with \"in\", or one GPU type with \"on\"",
                    text);
    if (g_strv_length(parts) == 3)
        *(g_ascii_tolower(*parts[1]) == 'i' ? &measure->partition : &measure->gpu_type) =
            g_strdup(g_strstrip(parts[2]));
    return find_figure(measure, parts[0] ? g_strstrip(parts[0]) : "", error);
}

/* A bare number is refused: Slurm would read minutes, and the figures are in seconds. */
static bool parse_wait(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        int seconds;
    } units[] = {{"seconds", 1},    {"secs", 1},     {"minutes", MINUTE_S}, {"mins", MINUTE_S},
                 {"hours", HOUR_S}, {"hrs", HOUR_S}, {"days", DAY_S}};
    char *unit = NULL;
    double count = g_ascii_strtod(text, &unit);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(units) && *unit && unit != text; i++) {
        if (g_ascii_strncasecmp(unit, units[i].name, strlen(unit)) == 0) {
            *seconds = count * units[i].seconds;
            return *seconds >= 0 && *seconds < UNLIMITED;
        }
    }
    int duration_s = 0;
    if (!strchr(text, ':') || !parse_duration(text, &duration_s))
        return false;
    *seconds = duration_s;
    return true;
}

bool measure_parse_target(Measure *measure, double *limit, const char *text, GError **error)
{
    g_auto(GStrv) sides =
        g_regex_split_simple("\\s(?:under|below|at most)\\s|<=?", text, G_REGEX_CASELESS, 0);
    if (g_strv_length(sides) != 2)
        return fail(error, "--target %s: expected one like \"p95 wait in gpu under 2 hours\"",
                    text);
    if (!measure_parse(measure, sides[0], error))
        return false;
    const char *amount = g_strstrip(sides[1]);
    if (measure_kind(measure) == CELL_SECONDS)
        return parse_wait(amount, limit) ||
               fail(error, "--target %s: expected a wait such as 2 hours, 30 min or 1:30:00", text);
    return parse_real(amount, 0, UNLIMITED, limit) ||
           fail(error, "--target %s: expected a number in place of \"%s\"", text, amount);
}

void measure_clear(Measure *measure)
{
    g_free(measure->partition);
    g_free(measure->gpu_type);
    g_free(measure->text);
}

CellKind measure_kind(const Measure *measure)
{
    return figure_columns[measure->figure].kind;
}
