#include "reports/document/amount.h"

#include "text/units.h"

TimeUnit time_unit_for(double seconds)
{
    static const struct {
        double below_s;
        TimeUnit unit;
    } units[] = {{10 * MINUTE_S, {"s", 1}},
                 {100 * MINUTE_S, {"min", MINUTE_S}},
                 {100 * HOUR_S, {"h", HOUR_S}}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (fabs(seconds) < units[i].below_s)
            return units[i].unit;
    return (TimeUnit){"d", DAY_S};
}

static void append_count(GString *out, double count)
{
    gssize first_digit = (gssize)out->len + (count < 0);
    g_string_append_printf(out, "%.0f", count);
    for (gssize at = (gssize)out->len - 3; at > first_digit; at -= 3)
        g_string_insert_c(out, at, ',');
}

/* Three significant digits: a simulation is no more exact than that. */
static void append_number(GString *out, double number)
{
    if (fabs(number) >= 99.95 || number == floor(number))
        append_count(out, number);
    else
        g_string_append_printf(out, "%.*f",
                               fabs(number) >= 9.995    ? 1
                               : fabs(number) >= 0.0095 ? 2
                                                        : 3,
                               number);
}

char *duration_format(double seconds, TimeUnit unit)
{
    if (isnan(seconds))
        return g_strdup("-");
    GString *out = g_string_new(NULL);
    append_number(out, seconds / unit.seconds);
    g_string_append_printf(out, " %s", unit.symbol);
    return g_string_free(out, FALSE);
}

char *amount_format(CellKind kind, double number)
{
    if (kind == CELL_SECONDS)
        return duration_format(number, time_unit_for(number));
    if (isnan(number))
        return g_strdup("-");
    if (kind == CELL_TIME && is_calendar_time(number))
        return format_time((Time)number);

    GString *out = g_string_new(NULL);
    if (kind == CELL_TIME) {
        g_string_append_printf(out, "%.0f", number);
    } else if (kind == CELL_SHARE) {
        g_string_append_printf(out, "%.1f%%", 100 * number);
    } else {
        append_number(out, number);
    }
    return g_string_free(out, FALSE);
}
