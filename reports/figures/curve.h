/* The mean of a quantity in each of the equal slices of a period. */
#pragma once

#include "reports/figures/summary.h"

enum { CHART_SLICES = 240 };

typedef struct {
    double from, slices_per_s;
    int count;
    double *values; /* the means, after curve_finish */
    double *steps;
} Curve;

void curve_init(Curve *curve, Period period, int count);
void curve_clear(Curve *curve);

/* The quantity was higher by `amount` from `start` until `end`. */
void curve_add(Curve *curve, Time start, Time end, double amount);
void curve_finish(Curve *curve);

double curve_time(const Curve *curve, int slice); /* of its middle */
int curve_slice(const Curve *curve, Time time);   /* the nearest */
