#include "reports/figures/curve.h"

void curve_init(Curve *curve, Period period, int count)
{
    *curve = (Curve){(double)period.from, count / fmax((double)(period.to - period.from), 1), count,
                     g_new0(double, count + 2), g_new0(double, count + 2)};
}

void curve_clear(Curve *curve)
{
    g_free(curve->values);
    g_free(curve->steps);
}

static double position_of(const Curve *curve, Time time)
{
    double position = ((double)time - curve->from) * curve->slices_per_s;
    return CLAMP(position, 0, curve->count);
}

/* A rise counts for the rest of its own slice, and in full for all later ones. */
static void rise(Curve *curve, Time time, double amount)
{
    double position = position_of(curve, time);
    int slice = (int)position;
    curve->values[slice] += amount * (slice + 1 - position);
    curve->steps[slice + 1] += amount;
}

void curve_add(Curve *curve, Time start, Time end, double amount)
{
    if (start >= end || amount == 0)
        return;
    rise(curve, start, amount);
    rise(curve, end, -amount);
}

void curve_finish(Curve *curve)
{
    const double rounding_error = 1e-7;
    double level = 0;
    for (int i = 0; i < curve->count; i++) {
        level += curve->steps[i];
        double mean = curve->values[i] + level;
        curve->values[i] = mean > rounding_error ? mean : 0;
    }
}

double curve_time(const Curve *curve, int slice)
{
    return curve->from + (slice + 0.5) / curve->slices_per_s;
}

int curve_slice(const Curve *curve, Time time)
{
    return MIN((int)position_of(curve, time), curve->count - 1);
}
