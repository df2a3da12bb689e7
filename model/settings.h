/* How the controller orders and schedules its queue. Names follow slurm.conf, and what a file
 * leaves out holds Slurm's default. */
#pragma once

#include "model/cluster.h"

typedef struct {
    bool enabled; /* sched/backfill, and bf_interval is not -1 */
    int interval_s, window_s, resolution_s, window_linear_s, max_time_s;
    int max_job_test, node_space_size, max_job_array_resv;
    int max_job_user, max_job_assoc, max_job_part, max_job_user_part, max_job_start; /* 0: any */
    int min_age_reserve_s;
    int64_t min_prio_reserve;
    int job_part_count_reserve;
    bool continues, one_resv_per_job, busy_nodes, running_job_reserve;
} BackfillSettings;

typedef struct {
    int interval_s; /* sched_interval; -1 turns the main scheduler off */
    int default_queue_depth, partition_job_depth, max_job_start;
    int batch_sched_delay_s;
    int max_switch_wait_s, requeue_delay_s;
    bool has_epilog, defer, assoc_limit_stop, kill_invalid_depend, job_requeue;
    int complete_wait_s;
    int reservation_overrun_s; /* ResvOverRun; or UNLIMITED */

    /* Not Slurm's settings but its speed: from `sdiag` or --set. */
    int release_delay_s;         /* from a job's end until its nodes are free */
    int backfill_jobs_per_cycle; /* as many as a cycle gets through; 0: all */
} SchedulerSettings;

typedef struct {
    bool multifactor;
    uint32_t weight_age, weight_assoc, weight_fairshare, weight_job_size, weight_partition,
        weight_qos;
    const TresWeight *tres_weights;
    int tres_weight_count;
    int calc_period_s, decay_half_life_s, max_age_s, dampening_factor;
    enum {
        RESET_NONE,
        RESET_DAILY,
        RESET_WEEKLY,
        RESET_MONTHLY,
        RESET_QUARTERLY,
        RESET_YEARLY
    } usage_reset;
    bool favor_small, accrue_always, small_relative_to_time, no_fair_tree, depth_oblivious;
    bool max_tres, max_tres_gres;
    bool no_normal_assoc, no_normal_part, no_normal_qos, no_normal_tres;
} PrioritySettings;

typedef struct {
    enum { PREEMPT_TYPE_NONE, PREEMPT_TYPE_PARTITION, PREEMPT_TYPE_QOS } type;
    PreemptMode mode; /* never PREEMPT_INHERIT */
    bool gang, within, by_priority, youngest_first, strict_order;
    int reorder_count, exempt_time_s;
} PreemptSettings;
