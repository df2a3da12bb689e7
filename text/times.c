#include "text/times.h"

#include "text/dates.h"
#include "text/scan.h"

/* Year first, with dashes, slashes or dots; or day first, with dots. */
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
    if (year < 1969 || year > 9999 || month < 1 || month > 12 || day < 1 ||
        (day > 28 && day > g_date_get_days_in_month(month, year)))
        return false;
    /* GDate would take a tenth of the time to read a trace. Years that begin in March have their
     * leap day last. */
    enum { DAY_OF_1970 = 719469 };
    year -= month < 3;
    int64_t into_year = (153 * ((month + 9) % 12) + 2) / 5 + day;
    *midnight = (365 * year + year / 4 - year / 100 + year / 400 + into_year - DAY_OF_1970) * DAY_S;
    return true;
}

/* 12 AM is midnight. Some programs add PM to the hours of a 24-hour clock too. */
static bool take_half_of_day(const char **at, int64_t *hour)
{
    enum { NOON = 12 };
    const char *next = *at;
    take(&next, ' ');
    bool is_am = take_word(&next, "AM") || take_word(&next, "a.m.");
    if (!is_am && !take_word(&next, "PM") && !take_word(&next, "p.m."))
        return true;
    if (is_am && *hour > NOON)
        return false;
    *hour = *hour % NOON + (is_am ? 0 : NOON);
    *at = next;
    return true;
}

static bool take_clock(const char **at, Time *seconds)
{
    int64_t hour, minute, second = 0;
    if (!take_digits(at, &hour) || !take(at, ':') || !take_digits(at, &minute) ||
        (take(at, ':') && !take_digits(at, &second)) || hour > 23 || minute > 59 || second > 60)
        return false;
    take_fraction(at);
    if (**at && !take_half_of_day(at, &hour))
        return false;
    *seconds = hour * HOUR_S + minute * MINUTE_S + second;
    return true;
}

/* "Z", "UTC", "+01", "GMT+0100" or "-05:00". */
static bool parse_offset(const char *text, Time *offset_s)
{
    *offset_s = 0;
    if ((take(&text, 'Z') || take_word(&text, "UTC") || take_word(&text, "GMT")) && !*text)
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

/* A name such as CST means several things, so it must be one of `zone`'s at that time. */
static bool parse_zone(const char *text, GTimeZone *zone, Time local, Time *offset_s)
{
    take(&text, ' ');
    for (GTimeType type = G_TIME_TYPE_STANDARD; zone && type <= G_TIME_TYPE_DAYLIGHT; type++) {
        int interval = g_ascii_isalpha(*text) ? g_time_zone_find_interval(zone, type, local) : -1;
        if (interval >= 0 && g_str_equal(text, g_time_zone_get_abbreviation(zone, interval))) {
            *offset_s = g_time_zone_get_offset(zone, interval);
            return true;
        }
    }
    return parse_offset(text, offset_s);
}

static bool parse_calendar_time(const char *text, GTimeZone *zone, Time *time)
{
    Time midnight, clock_s = 0, offset_s = 0;
    if (!take_date(&text, &midnight) || (take_any(&text, "T _-") && !take_clock(&text, &clock_s)) ||
        (*text && !parse_zone(text, zone, midnight + clock_s, &offset_s)))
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

static bool parse_written_time(const char *text, GTimeZone *zone, Time *time)
{
    char iso[MAX_TIME_BYTES];
    return date_respell(text, ORDER_UNKNOWN, iso) && parse_calendar_time(iso, zone, time);
}

bool parse_time(const char *text, GTimeZone *zone, Time *time)
{
    Time parsed;
    if (!(parse_calendar_time(text, zone, &parsed) || parse_compact_time(text, zone, &parsed) ||
          parse_unix_time(text, &parsed) || parse_written_time(text, zone, &parsed)) ||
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
