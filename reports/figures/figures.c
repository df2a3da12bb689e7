#include "reports/figures/figures.h"

#include <string.h>

const Column figure_columns[FIGURE_COUNT] = {
    [FIGURE_JOBS] = {"jobs", "Jobs", CELL_COUNT},
    [FIGURE_STARTED] = {"started", "Started", CELL_COUNT},
    [FIGURE_LOST_JOBS] = {"lost_jobs", "Lost", CELL_COUNT},
    [FIGURE_REJECTED] = {"rejected", "Rejected", CELL_COUNT},
    [FIGURE_NEVER_STARTED] = {"never_started", "Never started", CELL_COUNT},
    [FIGURE_CUT_SHORT] = {"cut_short", "Cut short", CELL_COUNT},
    [FIGURE_LOST_CPU_HOURS] = {"lost_cpu_hours", "CPU-hours lost", CELL_NUMBER},
    [FIGURE_LOST_GPU_HOURS] = {"lost_gpu_hours", "GPU-hours lost", CELL_NUMBER},
    [FIGURE_WASTED_CPU_HOURS] = {"wasted_cpu_hours", "CPU-hours wasted", CELL_NUMBER},
    [FIGURE_WASTED_GPU_HOURS] = {"wasted_gpu_hours", "GPU-hours wasted", CELL_NUMBER},
    [FIGURE_REQUEUED] = {"requeued", "Requeued", CELL_COUNT},
    [FIGURE_EXEMPTED] = {"exempted", "Let past a limit", CELL_COUNT},
    [FIGURE_MEAN_WAIT] = {"mean_wait_s", "Mean wait", CELL_SECONDS},
    [FIGURE_MEDIAN_WAIT] = {"median_wait_s", "Median wait", CELL_SECONDS},
    [FIGURE_P95_WAIT] = {"p95_wait_s", "p95 wait", CELL_SECONDS},
    [FIGURE_MAX_WAIT] = {"max_wait_s", "Longest wait", CELL_SECONDS},
    [FIGURE_GPU_WEIGHTED_WAIT] = {"gpu_weighted_wait_s", "Wait by GPU-hours", CELL_SECONDS},
    [FIGURE_LIMIT_WAIT] = {"limit_wait_s", "Held by a limit", CELL_SECONDS},
    [FIGURE_QUEUE_WAIT] = {"queue_wait_s", "Wait apart from limits", CELL_SECONDS},
    [FIGURE_TURNAROUND] = {"mean_turnaround_s", "Mean turnaround", CELL_SECONDS},
    [FIGURE_SLOWDOWN] = {"bounded_slowdown", "Slowdown", CELL_NUMBER},
    [FIGURE_CPU_HOURS] = {"cpu_hours", "CPU-hours", CELL_NUMBER},
    [FIGURE_GPU_HOURS] = {"gpu_hours", "GPU-hours", CELL_NUMBER},
    [FIGURE_CPU_UTILISATION] = {"cpu_utilisation", "CPU use", CELL_SHARE},
    [FIGURE_MEMORY_UTILISATION] = {"memory_utilisation", "Memory use", CELL_SHARE},
    [FIGURE_GPU_UTILISATION] = {"gpu_utilisation", "GPU use", CELL_SHARE},
};

const Column grouping_columns[BY_COUNT] = {
    [BY_ALL] = {"all", "Jobs"},
    [BY_PARTITION] = {"partition", "Partition"},
    [BY_SIZE] = {"size", "Job size"},
    [BY_GPU_TYPE] = {"gpu_type", "GPU type"},
    [BY_ACCOUNT] = {"account", "Account"},
    [BY_USER] = {"user", "User"},
};

const char *figure_name(Figure figure)
{
    static const char *const names[FIGURE_COUNT] = {
        [FIGURE_LOST_JOBS] = "Jobs lost",
        [FIGURE_SLOWDOWN] = "Bounded slowdown",
        [FIGURE_CPU_UTILISATION] = "CPU utilisation",
        [FIGURE_MEMORY_UTILISATION] = "Memory utilisation",
        [FIGURE_GPU_UTILISATION] = "GPU utilisation",
    };
    return names[figure] ? names[figure] : figure_columns[figure].heading;
}

int figure_find(const char *key)
{
    for (int i = 0; i < FIGURE_COUNT; i++)
        if (strcmp(figure_columns[i].key, key) == 0)
            return i;
    return -1;
}
