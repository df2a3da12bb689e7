#include "text/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Sizes and counts stay far enough below INT64_MAX to be multiplied by a number of nodes. */
#define MAX_AMOUNT (INT64_C(1) << 50)

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The take_ functions consume what they recognise at *at. */

static bool take(const char **at, char c)
{
    return **at == c && ++*at;
}

static bool take_any(const char **at, const char *set)
{
    return **at && strchr(set, **at) && ++*at;
}

static bool take_digits(const char **at, int64_t *value)
{
    const char *next = *at;
    int64_t sum = 0;
    for (; is_digit(*next); next++)
        if (__builtin_mul_overflow(sum, 10, &sum) || __builtin_add_overflow(sum, *next - '0', &sum))
            return false;
    if (next == *at)
        return false;
    *at = next;
    *value = sum;
    return true;
}

static double take_fraction(const char **at)
{
    double fraction = 0, place = 1;
    if (**at == '.' && is_digit((*at)[1]))
        for (++*at; is_digit(**at); ++*at)
            fraction += (**at - '0') * (place /= 10);
    return fraction;
}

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

/* Year first, with dashes, slashes or dots; or day first, with dots. The order of 01/02/2026
 * cannot be known. */
static bool take_date(const char **at, Time *midnight)
{
    int64_t year, month, day;
    if (!take_digits(at, &year))
        return false;
    char separator = **at;
    if (!take_any(at, "-/.") || !take_digits(at, &month) || !take(at, separator) ||
        !take_digits(at, &day))
        return false;
    if (separator == '.' && day > year) {
        int64_t last = day;
        day = year;
        year = last;
    }
    if (year < 1969 || year > 9999 || month > 12 || day > 31 || !g_date_valid_dmy(day, month, year))
        return false;
    enum { JULIAN_DAY_OF_1970 = 719163 };
    GDate date = {0};
    g_date_set_dmy(&date, day, month, year);
    *midnight = ((Time)g_date_get_julian(&date) - JULIAN_DAY_OF_1970) * DAY_S;
    return true;
}

static bool take_clock(const char **at, Time *seconds)
{
    int64_t hour, minute, second = 0;
    if (!take_digits(at, &hour) || !take(at, ':') || !take_digits(at, &minute) ||
        (take(at, ':') && !take_digits(at, &second)) || hour > 23 || minute > 59 || second > 60)
        return false;
    take_fraction(at);
    *seconds = hour * HOUR_S + minute * MINUTE_S + second;
    return true;
}

/* "Z", "UTC", "+01", "+0100" or "-05:00". */
static bool parse_offset(const char *text, Time *offset_s)
{
    take(&text, ' ');
    *offset_s = 0;
    if (g_str_equal(text, "Z") || g_str_equal(text, "UTC"))
        return true;
    int sign = take(&text, '+') ? 1 : take(&text, '-') ? -1 : 0;
    const char *digits = text;
    int64_t hours, minutes = 0;
    if (!sign || !take_digits(&text, &hours))
        return false;
    if (text - digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (take(&text, ':') && !take_digits(&text, &minutes)) {
        return false;
    }
    if (*text || hours > 14 || minutes > 59)
        return false;
    *offset_s = sign * (hours * HOUR_S + minutes * MINUTE_S);
    return true;
}

static bool parse_calendar_time(const char *text, GTimeZone *zone, Time *time)
{
    Time midnight, clock_s = 0, offset_s = 0;
    if (!take_date(&text, &midnight) || (take_any(&text, "T _-") && !take_clock(&text, &clock_s)) ||
        (*text && !parse_offset(text, &offset_s)))
        return false;
    gint64 local = midnight + clock_s;
    if (zone && !*text) {
        int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_STANDARD, &local);
        offset_s = g_time_zone_get_offset(zone, interval);
    }
    *time = local - offset_s;
    return true;
}

/* "20260105", "202601050800", "20260105080000" or "20260105T080000Z". None is the Unix time of a
 * job: the first would be in 1970, and the others after the year 8000. */
static bool parse_compact_time(const char *text, GTimeZone *zone, Time *time)
{
    enum { MINUTE_DIGITS = 4, SECOND_DIGITS = 6 };
    if (strspn(text, G_CSET_DIGITS) < BARE_DATE_DIGITS)
        return false;
    const char *clock = text + BARE_DATE_DIGITS;
    take_any(&clock, "T _-");
    size_t digits = strspn(clock, G_CSET_DIGITS);
    g_autofree char *respelt = NULL;
    if (digits == MINUTE_DIGITS || digits == SECOND_DIGITS)
        respelt = g_strdup_printf("%.4s-%.2s-%.2sT%.2s:%.2s%s%s", text, text + 4, text + 6, clock,
                                  clock + 2, digits == SECOND_DIGITS ? ":" : "", clock + 4);
    else if (!is_digit(text[BARE_DATE_DIGITS]))
        respelt = g_strdup_printf("%.4s-%.2s-%s", text, text + 4, text + 6);
    return respelt && parse_calendar_time(respelt, zone, time) && *time <= MAX_TIME;
}

bool is_bare_date(const char *text)
{
    Time time;
    return strlen(text) == BARE_DATE_DIGITS && parse_compact_time(text, NULL, &time);
}

static bool parse_unix_time(const char *text, Time *time)
{
    if (!take_digits(&text, time))
        return false;
    take_fraction(&text);
    return !*text;
}

bool parse_time(const char *text, GTimeZone *zone, Time *time)
{
    Time parsed;
    if (!(parse_calendar_time(text, zone, &parsed) || parse_compact_time(text, zone, &parsed) ||
          parse_unix_time(text, &parsed)) ||
        parsed > MAX_TIME)
        return false;
    *time = parsed;
    return true;
}

char *format_time(Time time)
{
    g_autoptr(GDateTime) date =
        time > -MAX_TIME && time < 10 * MAX_TIME ? g_date_time_new_from_unix_utc(time) : NULL;
    return date ? g_date_time_format(date, "%Y-%m-%dT%H:%M:%S") : g_strdup("Unknown");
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
