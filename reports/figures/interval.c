#include "reports/figures/interval.h"

#include <math.h>

/* The chance that Student's t lies within `t` of zero: Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double t_within(double t, int freedom)
{
    double angle = atan(t / sqrt(freedom)), cosine = cos(angle);
    double sum = 0, term = freedom % 2 ? cosine : 1;
    for (int power = freedom % 2; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return freedom % 2 ? 2 / G_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

/* The t that is exceeded, either way, with this chance. */
static double t_exceeded(double chance, int freedom)
{
    double low = 1, high = 1e9;
    while (high > low * (1 + 1e-9)) {
        double middle = sqrt(low * high);
        *(1 - t_within(middle, freedom) > chance ? &low : &high) = middle;
    }
    return high;
}

static const double usual_chance = 0.05;

/* Bonferroni's rule: the chance of a false alarm is shared out among the intervals. */
double interval_widening(int replicates, int intervals)
{
    if (replicates < 2 || intervals < 2)
        return 1;
    return t_exceeded(usual_chance / intervals, replicates - 1) /
           t_exceeded(usual_chance, replicates - 1);
}

Interval interval_widen(Interval interval, double factor)
{
    double margin = factor * (interval.high - interval.mean);
    return (Interval){interval.mean, interval.mean - margin, interval.mean + margin};
}

Interval paired_interval(const double *a, const double *b, int count)
{
    int pairs = 0;
    double mean = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        double difference = b[i] - (a ? a[i] : 0), step = difference - mean;
        if (isnan(difference))
            continue;
        mean += step / ++pairs;
        squares += step * (difference - mean);
    }
    if (pairs < 2)
        return (Interval){pairs ? mean : NAN, NAN, NAN};
    double margin = t_exceeded(usual_chance, pairs - 1) * sqrt(squares / (pairs - 1) / pairs);
    return (Interval){mean, mean - margin, mean + margin};
}

bool interval_is_noise(Interval interval)
{
    return !(interval.low > 0 || interval.high < 0);
}
