#include "text/dates.h"

#include "text/scan.h"

enum { MONTHS = 12, MOST_DAYS = 31, SHORTEST_NAME = 3, SHORT_YEAR_DIGITS = 2, YEAR_DIGITS = 4 };

typedef struct {
    int year, month, day;
} Date;

static size_t count_digits(const char *at)
{
    size_t count = 0;
    while (is_digit(at[count]))
        count++;
    return count;
}

static bool take_day(const char **at, int *day)
{
    int64_t value;
    if (count_digits(*at) > 2 || !take_digits(at, &value))
        return false;
    *day = (int)value;
    return value >= 1 && value <= MOST_DAYS;
}

/* As in POSIX, 69 is 1969 and 68 is 2068. The 08 of "5 Jan 08:00" is no year. */
static bool take_year(const char **at, int *year)
{
    size_t digits = count_digits(*at);
    int64_t value;
    if ((digits != YEAR_DIGITS && (digits != SHORT_YEAR_DIGITS || (*at)[digits] == ':')) ||
        !take_digits(at, &value))
        return false;
    *year = (int)(digits == YEAR_DIGITS ? value : value + (value < 69 ? 2000 : 1900));
    return true;
}

/* Points put the day first. Dashes need the whole year, since 26-01-05 may well begin with it. */
static bool take_year_last(const char **at, YearLast *date)
{
    if (!take_day(at, &date->first))
        return false;
    char separator = **at;
    if (!take_any(at, "/-.") || !take_day(at, &date->second) || !take(at, separator))
        return false;
    date->short_year = count_digits(*at) == SHORT_YEAR_DIGITS;
    date->order = separator == '.' || date->first > MONTHS ? DAY_FIRST
                  : date->second > MONTHS                  ? MONTH_FIRST
                                                           : ORDER_UNKNOWN;
    return take_year(at, &date->year) && !(date->short_year && separator == '-') &&
           (date->order != DAY_FIRST || date->second <= MONTHS);
}

bool year_last_parse(const char *text, YearLast *date)
{
    return take_year_last(&text, date);
}

/* Alone, 13/01/26 could also begin with its year. */
static bool take_numbers(const char **at, DateOrder order, Date *date)
{
    YearLast written;
    if (!take_year_last(at, &written))
        return false;
    if (!order && !written.short_year)
        order = written.order;
    *date = order == MONTH_FIRST ? (Date){written.year, written.first, written.second}
                                 : (Date){written.year, written.second, written.first};
    return order || written.first == written.second;
}

static void skip_gap(const char **at)
{
    *at += strspn(*at, " ,.-/");
}

static bool take_month(const char **at, int *month)
{
    static const char *const names[] = {"January",  "February", "March",  "April",     "May",
                                        "June",     "July",     "August", "September", "October",
                                        "November", "December", NULL};
    *month = take_name(at, names, SHORTEST_NAME) + 1;
    skip_gap(at);
    return *month;
}

static void skip_weekday(const char **at)
{
    static const char *const names[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                        "Friday", "Saturday", "Sunday",    NULL};
    if (take_name(at, names, SHORTEST_NAME) >= 0)
        skip_gap(at);
}

static bool take_ordinal_day(const char **at, int *day)
{
    static const char *const endings[] = {"st", "nd", "rd", "th", NULL};
    if (!take_day(at, day))
        return false;
    take_name(at, endings, 2);
    skip_gap(at);
    return true;
}

/* As `date` prints it, the year follows the time of day: "08:00:00 UTC 2026". This cuts it out. */
static bool cut_late_year(char *clock, int *year)
{
    for (char *space = clock; (space = strchr(space, ' ')); space++) {
        const char *after = space + 1;
        if (count_digits(after) == YEAR_DIGITS && take_year(&after, year)) {
            memmove(space, after, strlen(after) + 1);
            return true;
        }
    }
    return false;
}

/* "5 Jan 2026", "Jan 5th, 2026", "05-Jan-26", "2026-Jan-05" or "Jan 5 08:00:00 2026". */
static bool take_worded(const char **at, Date *date)
{
    if (count_digits(*at) == YEAR_DIGITS) {
        take_year(at, &date->year);
        skip_gap(at);
        return take_month(at, &date->month) && take_day(at, &date->day);
    }
    bool named = is_digit(**at) ? take_ordinal_day(at, &date->day) && take_month(at, &date->month)
                                : take_month(at, &date->month) && take_ordinal_day(at, &date->day);
    return named && (take_year(at, &date->year) || cut_late_year((char *)*at, &date->year));
}

/* Some programs put a no-break space before AM and PM. */
static bool copy_plainly(const char *text, char *copy, size_t size)
{
    const char *end = copy + size - 1;
    while (*text && copy < end)
        if (!g_ascii_isprint(*text) && (take_word(&text, "\u202f") || take_word(&text, "\u00a0")))
            *copy++ = ' ';
        else
            *copy++ = *text++;
    *copy = '\0';
    return !*text;
}

bool date_respell(const char *text, DateOrder order, char *iso)
{
    char copy[MAX_TIME_BYTES - sizeof "2026-01-05"] = "";
    if (!copy_plainly(text, copy, sizeof copy))
        return false;
    const char *start = copy;
    skip_weekday(&start);
    const char *at = start;
    Date date = {0};
    if (!take_numbers(&at, order, &date) && (at = start, !take_worded(&at, &date)))
        return false;
    at += strspn(at, " ,:T_-");
    take_word(&at, "at ");
    g_snprintf(iso, MAX_TIME_BYTES, "%04d-%02d-%02d%s%s", date.year, date.month, date.day,
               *at ? " " : "", at);
    return true;
}
