#include "reports/figures/interval.h"

#include <math.h>

/* The 97.5th percentile of Student's t. Beyond the table, two terms of its series are enough. */
static double t_quantile(int freedom)
{
    static const double table[] = {12.706, 4.303, 3.182, 2.776, 2.571,
                                   2.447,  2.365, 2.306, 2.262, 2.228};
    if (freedom <= (int)G_N_ELEMENTS(table))
        return table[freedom - 1];
    return 1.96 + 2.373 / freedom + 3.05 / freedom / freedom;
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
    double margin = t_quantile(pairs - 1) * sqrt(squares / (pairs - 1) / pairs);
    return (Interval){mean, mean - margin, mean + margin};
}

bool interval_is_noise(Interval interval)
{
    return !(interval.low > 0 || interval.high < 0);
}
