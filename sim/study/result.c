#include "sim/study/result.h"

#include <string.h>

static void clear_row(void *row)
{
    g_free((char *)((ResultRow *)row)->group.name);
}

Result *result_new(int64_t errors)
{
    Result *result = g_new(Result, 1);
    *result = (Result){g_array_new(FALSE, FALSE, sizeof(ResultRow)), errors};
    g_array_set_clear_func(result->rows, clear_row);
    return result;
}

void result_free(void *result)
{
    if (result)
        g_array_unref(((Result *)result)->rows);
    g_free(result);
}

Group *result_add_row(Result *result, Grouping grouping, const char *name)
{
    ResultRow row = {grouping, {g_strdup(name)}};
    for (int i = 0; i < FIGURE_COUNT; i++)
        row.group.figures[i] = NAN;
    g_array_append_val(result->rows, row);
    return &g_array_index(result->rows, ResultRow, result->rows->len - 1).group;
}

Result *result_of(const Replay *replay, Grouping finest)
{
    Result *result = result_new(anomaly_total(&replay->anomalies, SEVERITY_ERROR));
    for (Grouping grouping = BY_ALL; grouping <= finest; grouping++) {
        int count = 0;
        const Group *groups = summary_groups(replay->summary, grouping, &count);
        for (const Group *group = groups; group < groups + count; group++)
            memcpy(result_add_row(result, grouping, group->name)->figures, group->figures,
                   sizeof group->figures);
    }
    return result;
}

double result_value(const Result *result, const Measure *measure)
{
    Grouping grouping = measure->partition  ? BY_PARTITION
                        : measure->gpu_type ? BY_GPU_TYPE
                                            : BY_ALL;
    const char *name = measure->partition ? measure->partition : measure->gpu_type;
    EACH_VALUE (const ResultRow, row, result->rows)
        if (row->grouping == grouping && (!name || g_strcmp0(row->group.name, name) == 0))
            return row->group.figures[measure->figure];
    return NAN;
}

static double *values_of(Result *const *results, int count, const Measure *measure)
{
    double *values = g_new(double, count);
    for (int i = 0; i < count; i++)
        values[i] = result_value(results[i], measure);
    return values;
}

Interval results_interval(Result *const *reference, Result *const *results, int count,
                          const Measure *measure)
{
    g_autofree double *before = reference ? values_of(reference, count, measure) : NULL;
    g_autofree double *after = values_of(results, count, measure);
    return paired_interval(before, after, count);
}

double results_mean(Result *const *results, int count, Figure figure)
{
    return results_interval(NULL, results, count, &(Measure){figure}).mean;
}

void results_figures(Result *const *results, int count, double *figures)
{
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        double mean = results_mean(results, count, figure);
        figures[figure] = figure_columns[figure].kind == CELL_COUNT ? ceil(mean) : mean;
    }
}
