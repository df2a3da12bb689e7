#include "text/moment.h"

#include "text/units.h"
#include "text/words.h"

#include <string.h>

/* "+90", "+2hours" or "-1day". */
static bool parse_delay(const char *text, int64_t *seconds)
{
    static const char *const units[] = {"seconds", "minutes", "hours", "days", "weeks"};
    static const int unit_s[] = {1, MINUTE_S, HOUR_S, DAY_S, 7 * DAY_S};
    char *unit;
    int64_t count = g_ascii_strtoll(text, &unit, 10);
    if (unit == text || count > UNLIMITED || count < -UNLIMITED)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (!g_ascii_strncasecmp(unit, units[i], strlen(unit))) {
            *seconds = count * unit_s[i];
            return true;
        }
    return false;
}

/* "16:00", "4:00:30PM" or a named hour. */
static bool parse_time_of_day(const char *text, int64_t *seconds)
{
    static const char *const names[] = {"midnight", "elevenses", "noon", "fika", "teatime", NULL};
    static const int hours[] = {0, 11, 12, 15, 16};
    int named = word_index(names, text);
    if (named >= 0) {
        *seconds = (int64_t)hours[named] * HOUR_S;
        return true;
    }
    size_t length = strspn(text, "0123456789:");
    g_autofree char *on_first_day = g_strdup_printf("1970-01-01T%.*s", (int)length, text);
    if (!parse_time(on_first_day, NULL, seconds))
        return false;
    static const char *const halves[] = {"AM", "PM", NULL};
    text += length + strspn(text + length, " ");
    int64_t half = word_index(halves, text);
    if (half >= 0)
        *seconds = *seconds % (DAY_S / 2) + half * (DAY_S / 2);
    return half >= 0 || !*text;
}

/* "MM/DD/YY", "MM.DD.YY" or "MMDDYY", with or without "-HH:MM". */
static bool parse_american_date(const char *text, GTimeZone *zone, Time *time)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(\\d\\d)[/.]?(\\d\\d)[/.]?(\\d\\d)(?:-(.*))?$", G_REGEX_RAW, 0, NULL);
    g_autofree char *iso = g_regex_replace(form, text, -1, 0, "20\\3-\\1-\\2 \\4", 0, NULL);
    return iso && strchr(iso, '-') && parse_time(g_strchomp(iso), zone, time);
}

bool moment_parse(const char *text, Time now, GTimeZone *zone, Time *time)
{
    static const char *const days[] = {"today", "tomorrow", NULL};
    int offset_s = zone ? g_time_zone_get_offset(
                              zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, now))
                        : 0;
    Time midnight = now - (now + offset_s) % DAY_S;
    int64_t seconds = 0, day = word_index(days, text);
    if (!g_ascii_strncasecmp(text, "now", strlen("now"))) {
        text += strlen("now");
        if (*text && !parse_delay(text, &seconds))
            return false;
        *time = now + seconds;
    } else if (day >= 0) {
        *time = midnight + day * DAY_S;
    } else if (parse_time_of_day(text, &seconds)) {
        *time = midnight + seconds + (midnight + seconds < now ? DAY_S : 0);
    } else {
        return (strchr(text, '-') && parse_time(text, zone, time)) ||
               parse_american_date(text, zone, time);
    }
    return *time <= MAX_TIME;
}
