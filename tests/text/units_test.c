#include "tests/test.h"
#include "text/units.h"

enum { REFUSED = -1 };

static int64_t duration(const char *text)
{
    int seconds;
    return parse_duration(text, &seconds) ? seconds : REFUSED;
}

static int64_t megabytes(const char *text)
{
    int64_t mb;
    return parse_megabytes(text, &mb) ? mb : REFUSED;
}

static Time time_in(const char *text, GTimeZone *zone)
{
    Time time;
    return parse_time(text, zone, &time) ? time : REFUSED;
}

TEST(units, numbers)
{
    int64_t value = 0;
    double real = 0;
    CHECK(parse_integer("-12", -20, 20, &value) && value == -12);
    CHECK(!parse_integer("21", -20, 20, &value) && !parse_integer("", 0, 9, &value));
    CHECK(!parse_integer("99999999999999999999", 0, INT64_MAX, &value));
    CHECK(parse_count("2k", &value) && value == 2048);
    CHECK(!parse_count("99999999999T", &value) && !parse_count("1.5", &value));
    CHECK(parse_real("1.5e+01", 0, 20, &real) && real == 15);
    CHECK(!parse_real("nan", 0, 20, &real) && !parse_real("1e999", 0, 20, &real));
}

TEST(units, megabytes)
{
    CHECK_INT(megabytes("4000"), 4000);
    CHECK_INT(megabytes("62.50G"), 64000);
    CHECK_INT(megabytes("1025k"), 2);
    CHECK_INT(megabytes("2GB"), 2048);
    CHECK_INT(megabytes("2X"), REFUSED);
    CHECK_INT(megabytes("999999999999999T"), REFUSED);
}

TEST(units, durations)
{
    CHECK_INT(duration("90"), 5400);
    CHECK_INT(duration("5:30"), 330);
    CHECK_INT(duration("100:00:01"), 360001);
    CHECK_INT(duration("2-12"), 216000);
    CHECK_INT(duration("1-00:01"), 86460);
    CHECK_INT(duration("1-02:03:04"), 93784);
    CHECK_INT(duration("infinite"), UNLIMITED);
    const char *const bad[] = {"", "1:", "1:2:3:4", "1:2-3", "1-2-3", "1h", "99999-0"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        CHECK_INT(duration(bad[i]), REFUSED);
    g_autofree char *text = format_duration(93784);
    CHECK_TEXT(text, "1-02:03:04");
}

TEST(units, times)
{
    const char *const same[] = {"2026-01-05T08:00:00",  "2026-01-05 08:00",
                                "1767600000",           "2026/01/05 8:00:00.5",
                                "05.01.2026 08:00:00",  "1767600000.0",
                                "2026-01-05T08:00:00Z", "2026-01-05T03:00:00-05:00",
                                "2026/01/05-08:00:00",  "202601050800",
                                "20260105080000",       "20260105T090000+0100"};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        CHECK_INT(time_in(same[i], NULL), 1767600000);
    const char *const bad[] = {"01/05/2026", "2026-02-30",  "2026-01-05T25:00",
                               "9999-01-01", "99999999999", "Unknown"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        CHECK_INT(time_in(bad[i], NULL), REFUSED);

    CHECK_INT(time_in("20260105", NULL), 1767600000 - 8 * HOUR_S);
    CHECK_INT(time_in("20000000", NULL), 20000000);

    g_autoptr(GTimeZone) zone = g_time_zone_new("+02:00");
    CHECK_INT(time_in("2026-01-05T10:00:00", zone), 1767600000);
    CHECK_INT(time_in("2026-01-05T08:00:00Z", zone), 1767600000);
    g_autofree char *text = format_time(1767600000);
    CHECK_TEXT(text, "2026-01-05T08:00:00");
}

TEST(units, times_with_a_months_name)
{
    const char *const same[] = {"5 Jan 2026 08:00",
                                "Jan 5, 2026 8:00:00 AM",
                                "05-Jan-26 08:00",
                                "Mon Jan  5 08:00:00 2026",
                                "Mon Jan  5 08:00:00 AM UTC 2026",
                                "Mon Jan 5 09:00:00 2026 +0100",
                                "Mon, 05 Jan 2026 08:00:00 GMT",
                                "Monday, January 5th, 2026 at 8:00\u202fam",
                                "05/Jan/2026:03:00:00 -0500",
                                "05JAN2026:08:00:00",
                                "5. Jan. 2026, 08:00",
                                "2026-Jan-05 08:00:00",
                                "2026-01-05 8:00 a.m."};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        CHECK_INT(time_in(same[i], NULL), 1767600000);
    CHECK_INT(time_in("Jan 5 2026 12:00 AM", NULL), time_in("2026-01-05", NULL));
    CHECK_INT(time_in("Sept 30, 99 12:01 PM", NULL), time_in("1999-09-30T12:01", NULL));
    CHECK_INT(time_in("1/13/2026 8:00 PM", NULL), time_in("2026-01-13T20:00", NULL));
    CHECK_INT(time_in("13-01-2026", NULL), time_in("2026-01-13", NULL));
    const char *const bad[] = {"5 Jan 08:00:00",       "Jan 2026",   "30 Feb 2026", "5 Ju 2026",
                               "5 Jan 2026 13:00 AM",  "5 Okt 2026", "13/01/26",    "13/13/2026",
                               "5 Jan 2026 08:00 CET", "26-01-05"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        CHECK_INT(time_in(bad[i], NULL), REFUSED);

    g_autoptr(GTimeZone) zone = g_time_zone_new("CET-1CEST,M3.5.0,M10.5.0/3");
    CHECK_INT(time_in("Mon Jan  5 09:00:00 CET 2026", zone), 1767600000);
    CHECK_INT(time_in("25 Oct 2026 02:30 CET", zone) - time_in("25 Oct 2026 02:30 CEST", zone),
              HOUR_S);
    CHECK_INT(time_in("5 Jan 2026 08:00 EST", zone), REFUSED);
}

static int64_t timedelta_ms(const char *text)
{
    double seconds;
    return parse_timedelta(text, &seconds) ? (int64_t)(seconds * 1000) : REFUSED;
}

TEST(units, timedeltas)
{
    const char *const same[] = {"0 days 00:22:19", "0:22:19",   "P0DT0H22M19S", "PT1339S",
                                "22m 19s",         "1339 secs", "0-00:22:19"};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        CHECK_INT(timedelta_ms(same[i]), 1339000);
    CHECK_INT(timedelta_ms("1 days 02:03:04.500000"), 93784500);
    CHECK_INT(timedelta_ms("1 day, 2:03:04"), 93784000);
    CHECK_INT(timedelta_ms("P1DT2H3M4.5S"), 93784500);
    CHECK_INT(timedelta_ms("2 days"), 172800000);
    const char *const bad[] = {"",    "90",  "22:19", "P",     "PT",
                               "P1M", "P1Y", "5 ms",  "1 mon", "-1 days +23:59:59"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        CHECK_INT(timedelta_ms(bad[i]), REFUSED);
}
