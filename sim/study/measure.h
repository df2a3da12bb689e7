/* The figure that a study is about, in a planner's words. */
#pragma once

#include "reports/figures/figures.h"

typedef struct {
    Figure figure;
    char *partition, *gpu_type; /* at most one; neither for all jobs */
    char *text;                 /* "p95 wait in gpu" */
} Measure;

/* "mean wait", "p95 wait in gpu", "mean wait on a100", or a figure's key such as "gpu_utilisation".
 */
bool measure_parse(Measure *measure, const char *text, GError **error);

/* "p95 wait in gpu under 2 hours". */
bool measure_parse_target(Measure *measure, double *limit, const char *text, GError **error);

void measure_clear(Measure *measure);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measure, measure_clear)

CellKind measure_kind(const Measure *measure);

/* Another figure of the same jobs. It owns nothing. */
static inline Measure measure_of_same_jobs(const Measure *measure, Figure figure)
{
    return (Measure){figure, measure->partition, measure->gpu_type};
}
