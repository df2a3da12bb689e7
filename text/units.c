#include "text/units.h"

#include "text/scan.h"

#include <inttypes.h>
#include <math.h>

/* Sizes and counts stay far enough below INT64_MAX to be multiplied by a number of nodes. */
#define MAX_AMOUNT (INT64_C(1) << 50)

/* The power of 1024 that K, M, G, T or P stands for. */
static int take_unit(const char **at, int otherwise)
{
    static const char units[] = "KMGTP";
    const char *unit = **at ? strchr(units, g_ascii_toupper(**at)) : NULL;
    if (!unit)
        return otherwise;
    ++*at;
    return (int)(unit - units) + 1;
}

bool parse_integer(const char *text, int64_t min, int64_t max, int64_t *value)
{
    bool negative = take(&text, '-');
    if (!negative)
        take(&text, '+');
    int64_t number;
    if (!take_digits(&text, &number) || *text)
        return false;
    if (negative)
        number = -number;
    if (number < min || number > max)
        return false;
    *value = number;
    return true;
}

bool parse_real(const char *text, double min, double max, double *value)
{
    if (!*text || text[strspn(text, "0123456789+-.eE")])
        return false;
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (*end || number < min || number > max)
        return false;
    *value = number;
    return true;
}

bool parse_count(const char *text, int64_t *count)
{
    int64_t number;
    if (!take_digits(&text, &number))
        return false;
    int shift = 10 * take_unit(&text, 0);
    if (*text || number > MAX_AMOUNT >> shift)
        return false;
    *count = number << shift;
    return true;
}

bool parse_megabytes(const char *text, int64_t *mb)
{
    enum { KILO = 1, MEGA };
    int64_t whole;
    if (!take_digits(&text, &whole))
        return false;
    double amount = (double)whole + take_fraction(&text);
    int unit = take_unit(&text, 0);
    if (*text && (!unit || (g_ascii_strcasecmp(text, "B") && g_ascii_strcasecmp(text, "iB"))))
        return false;
    amount = ldexp(amount, unit ? 10 * (unit - MEGA) : 0);
    if (amount > MAX_AMOUNT)
        return false;
    *mb = (int64_t)(unit == KILO ? ceil(amount) : round(amount));
    return true;
}

bool parse_duration(const char *text, int *seconds)
{
    if (!is_digit(*text)) {
        if (strcmp(text, "-1") != 0 && g_ascii_strcasecmp(text, "INFINITE") &&
            g_ascii_strcasecmp(text, "UNLIMITED"))
            return false;
        *seconds = UNLIMITED;
        return true;
    }
    int64_t parts[4] = {0};
    int count = 0;
    bool has_days = false;
    do {
        if (count == 3 + has_days || !take_digits(&text, &parts[count]) ||
            parts[count++] >= UNLIMITED)
            return false;
    } while (take(&text, ':') || (count == 1 && (has_days = take(&text, '-'))));

    static const int unit_s[] = {DAY_S, HOUR_S, MINUTE_S, 1};
    int first_unit = has_days ? 0 : count == 3 ? 1 : 2;
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += parts[i] * unit_s[first_unit + i];
    if (*text || sum >= UNLIMITED)
        return false;
    *seconds = (int)sum;
    return true;
}

/* "3 days, ", "2h" or "19.5S". In ISO 8601, an M before the T would be months. */
static bool take_quantity(const char **at, bool has_minutes, double *seconds)
{
    static const char *const units[] = {"weeks", "days",    "hours", "hrs", "minutes",
                                        "mins",  "seconds", "secs",  NULL};
    static const int unit_s[] = {7 * DAY_S, DAY_S, HOUR_S, HOUR_S, MINUTE_S, MINUTE_S, 1, 1};
    const char *next = *at;
    int64_t whole;
    if (!take_digits(&next, &whole))
        return false;
    double count = (double)whole + take_fraction(&next);
    take(&next, ' ');
    int unit = take_name(&next, units, 1);
    if (unit < 0 || (unit_s[unit] == MINUTE_S && !has_minutes))
        return false;
    *seconds += count * unit_s[unit];
    *at = next + strspn(next, ", ");
    return true;
}

/* "26:03:04.5", or "1-02:03:04". */
static bool take_hours(const char **at, double *seconds)
{
    int64_t days = 0, hours, minutes, whole;
    if (!take_digits(at, &hours))
        return false;
    if (take(at, '-') && (days = hours, !take_digits(at, &hours)))
        return false;
    if (!take(at, ':') || !take_digits(at, &minutes) || !take(at, ':') || !take_digits(at, &whole))
        return false;
    *seconds += (double)days * DAY_S + (double)hours * HOUR_S + (double)minutes * MINUTE_S +
                (double)whole + take_fraction(at);
    return true;
}

/* The T of "P1DT2H" would run into the unit before it. */
static bool parse_iso_timedelta(const char *text, double *seconds)
{
    g_auto(GStrv) parts = g_strsplit(text, "T", 2);
    bool found = false;
    for (int i = 0; parts[i]; i++)
        for (const char *at = parts[i]; *at; found = true)
            if (!take_quantity(&at, i > 0, seconds))
                return false;
    return found;
}

bool parse_timedelta(const char *text, double *seconds)
{
    *seconds = 0;
    if (take(&text, 'P'))
        return parse_iso_timedelta(text, seconds);
    const char *at = text;
    while (take_quantity(&at, true, seconds))
        ;
    return *at ? take_hours(&at, seconds) && !*at : at > text;
}

char *format_duration(int64_t seconds)
{
    const char *sign = seconds < 0 ? "-" : "";
    uint64_t left = seconds < 0 ? -(uint64_t)seconds : (uint64_t)seconds;
    int hour = (int)(left % DAY_S / HOUR_S), minute = (int)(left % HOUR_S / MINUTE_S);
    int second = (int)(left % MINUTE_S);
    if (left < DAY_S)
        return g_strdup_printf("%s%02d:%02d:%02d", sign, hour, minute, second);
    return g_strdup_printf("%s%" PRIu64 "-%02d:%02d:%02d", sign, left / DAY_S, hour, minute,
                           second);
}

bool is_unset(const char *text)
{
    static const char *const words[] = {
        "Unknown", "None", "None assigned", "None assig+", "(null)",          "NULL",      "N/A",
        "NA",      "NaT",  "NaN",           "INVALID",     "Partition_Limit", "Partition+"};
    if (!text || !*text)
        return true;
    /* Most cells are values, which their first two letters show. */
    if (!strchr("UNIP(unip", *text))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if ((text[1] | 0x20) == (words[i][1] | 0x20) && !g_ascii_strcasecmp(text, words[i]))
            return true;
    return false;
}

bool state_parse(const char *text, JobState *state)
{
    static const struct {
        const char *beginning, *code;
        JobState state;
    } states[] = {
        {"COMPLET", "CD", JOB_COMPLETED},
        {"CANCEL", "CA", JOB_CANCELLED},
        {"FAIL", "F", JOB_FAILED},
        {"TIMEOUT", "TO", JOB_TIMEOUT},
        {"RUNNING", "R", JOB_RUNNING},
        {"PENDING", "PD", JOB_PENDING},
        {"OUT_OF", "OOM", JOB_OUT_OF_MEMORY},
        {"NODE_FAIL", "NF", JOB_NODE_FAIL},
        {"BOOT_FAIL", "BF", JOB_NODE_FAIL},
        {"PREEMPT", "PR", JOB_PREEMPTED},
        {"REQUEUE", "RQ", JOB_REQUEUED},
        {"RESIZING", "RS", JOB_REQUEUED},
        {"DEADLINE", "DL", JOB_DEADLINE},
        {"SUSPENDED", "S", JOB_RUNNING},
        {"REVOKED", "RV", JOB_CANCELLED},
        {"SPECIAL_E", "SE", JOB_FAILED},
        {"CONFIGUR", "CF", JOB_RUNNING},
        {"KILLED", "K", JOB_CANCELLED},
        {"STOPPED", "ST", JOB_RUNNING},
        {"LAUNCH_F", "LF", JOB_FAILED},
    };
    size_t kept = text[0] && text[1] && g_str_has_suffix(text, "+") ? strlen(text) - 1 : SIZE_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        if (!g_ascii_strncasecmp(text, states[i].beginning,
                                 MIN(strlen(states[i].beginning), kept)) ||
            g_str_equal(text, states[i].code)) {
            *state = states[i].state;
            return true;
        }
    return false;
}
