/* Whether a difference is more than noise. */
#pragma once

#include "model/base.h"

/* A 95% interval around a mean. Its ends are NAN if there were fewer than two values. */
typedef struct {
    double mean, low, high;
} Interval;

/* Student's interval for the mean of b[i] - a[i], where the two come from the same seed. With a
 * NULL `a`, for the mean of b. A pair with a NAN is left out. */
Interval paired_interval(const double *a, const double *b, int count);

/* Of twenty 95% intervals, one misses by chance. This factor widens each of several so that the
 * 95% holds for all together. */
double interval_widening(int replicates, int intervals);
Interval interval_widen(Interval interval, double factor);

/* True unless the interval is known and leaves out zero. */
bool interval_is_noise(Interval interval);
