#include "reports/analysis/timeline.h"

#include "reports/figures/capacity.h"
#include "reports/figures/curve.h"

enum { CPUS, MEMORY, GPUS, RESOURCE_COUNT };

struct Timeline {
    Curve held[RESOURCE_COUNT], capacity[RESOURCE_COUNT];
    Curve queue[2]; /* jobs without GPUs, and with */
    bool has_gpus, tracks_memory;
};

static void add_resources(Curve *curves, Time start, Time end, const Resources *resources)
{
    curve_add(&curves[CPUS], start, end, resources->cpus);
    curve_add(&curves[MEMORY], start, end, resources->mem_mb);
    curve_add(&curves[GPUS], start, end, resources->gpus);
}

Timeline *timeline_new(const StoredRun *run)
{
    Timeline *timeline = g_new0(Timeline, 1);
    for (int i = 0; i < RESOURCE_COUNT; i++) {
        curve_init(&timeline->held[i], run->period, CHART_SLICES);
        curve_init(&timeline->capacity[i], run->period, CHART_SLICES);
    }
    curve_init(&timeline->queue[0], run->period, CHART_SLICES);
    curve_init(&timeline->queue[1], run->period, CHART_SLICES);
    Time end = TIME_NEVER;
    for (guint i = run->capacity->len; i-- > 0;) {
        const CapacityStep *step = &g_array_index(run->capacity, CapacityStep, i);
        if (step->partition)
            continue;
        add_resources(timeline->capacity, step->time, end, &step->resources);
        timeline->has_gpus |= step->resources.gpus > 0;
        end = step->time;
    }
    return timeline;
}

void timeline_free(Timeline *timeline)
{
    for (int i = 0; i < RESOURCE_COUNT; i++) {
        curve_clear(&timeline->held[i]);
        curve_clear(&timeline->capacity[i]);
    }
    curve_clear(&timeline->queue[0]);
    curve_clear(&timeline->queue[1]);
    g_free(timeline);
}

void timeline_add_job(Timeline *timeline, const StoredJob *job)
{
    const JobOutcome *record = &job->record;
    for (const Use *use = job->uses; use < job->uses + job->use_count; use++) {
        add_resources(timeline->held, use->start, use->end, &use->held);
        timeline->tracks_memory |= use->held.mem_mb > 0;
    }
    Curve *queue = &timeline->queue[record->held.gpus > 0];
    for (int i = 0; i < job->queued_count; i++)
        curve_add(queue, job->queued[i].from, job->queued[i].to, 1);
    if (!record->refusal && record->start == TIME_NEVER)
        curve_add(queue, record->eligible, record->end, 1);
}

void timeline_describe(Timeline *timeline, Document *document)
{
    const Column columns[] = {
        {"time", "Time", CELL_TIME},
        {"cpu_utilisation", "CPUs", CELL_SHARE},
        {"memory_utilisation", "Memory", CELL_SHARE},
        {"gpu_utilisation", "GPUs", CELL_SHARE},
        {"waiting_cpu_jobs", timeline->has_gpus ? "Jobs without GPUs" : "Jobs", CELL_NUMBER},
        {"waiting_gpu_jobs", "GPU jobs", CELL_NUMBER},
        {0}};
    for (int i = 0; i < RESOURCE_COUNT; i++) {
        curve_finish(&timeline->held[i]);
        curve_finish(&timeline->capacity[i]);
    }
    curve_finish(&timeline->queue[0]);
    curve_finish(&timeline->queue[1]);

    document_heading(document, "Over time");
    Table *table = document_table(document, "over_time", LAYOUT_DATA, columns);
    for (int slice = 0; slice < CHART_SLICES; slice++) {
        table_number(table, curve_time(&timeline->queue[0], slice));
        for (int i = 0; i < RESOURCE_COUNT; i++)
            table_number(table, i == MEMORY && !timeline->tracks_memory
                                    ? NAN
                                    : ratio(timeline->held[i].values[slice],
                                            timeline->capacity[i].values[slice]));
        table_number(table, timeline->queue[0].values[slice]);
        table_number(table, timeline->has_gpus ? timeline->queue[1].values[slice] : NAN);
    }
    document_chart(document,
                   &(Chart){"utilisation",
                            "Utilisation: what jobs were allocated, however busy they kept it",
                            CHART_LINES,
                            table,
                            {"time", "cpu_utilisation", "memory_utilisation", "gpu_utilisation"}});
    document_chart(document, &(Chart){"queue",
                                      "Jobs waiting",
                                      CHART_AREAS,
                                      table,
                                      {"time", "waiting_cpu_jobs", "waiting_gpu_jobs"}});
}
