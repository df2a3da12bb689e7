#include "configs/site/options.h"

typedef struct {
    int min, max, unit;
} Bounds;

/* A scheduler option outside its bounds keeps its default. Slurm reads the digits that it starts
 * with, so bf_window=7-00:00:00 is seven minutes. */
static bool as_tunable(Reader *reader, const Field *field, const Key *key, void *target)
{
    const Bounds *bounds = key->detail;
    char *rest;
    int64_t number = g_ascii_strtoll(field->value, &rest, 10);
    bool whole = rest > field->value && (!*rest || field->place.line);
    if (!whole || number < bounds->min || number > bounds->max)
        return odd_value(reader, field,
                         reader_format(reader, "a number from %d to %d", bounds->min, bounds->max));
    if (*rest)
        reader_assume(reader, "%s=%.40s means %d, since Slurm reads only its first digits",
                      field->key, field->value, (int)number);
    *(int *)target = (int)number * (bounds->unit ? bounds->unit : 1);
    return true;
}
#define WITHIN(...) (&(const Bounds){__VA_ARGS__})

static const Key scheduler_options[] = {
    {"assoc_limit_stop", as_bool, SCHEDULER(assoc_limit_stop)},
    {"batch_sched_delay", as_tunable, SCHEDULER(batch_sched_delay_s), WITHIN(0, YEAR_S)},
    {"bf_busy_nodes", as_bool, BACKFILL(busy_nodes)},
    {"bf_continue", as_bool, BACKFILL(continues)},
    {"bf_interval", as_tunable, BACKFILL(interval_s), WITHIN(-1, 10800)},
    {"bf_job_part_count_reserve", as_tunable, BACKFILL(job_part_count_reserve), WITHIN(0, 100000)},
    {"bf_max_job_array_resv", as_tunable, BACKFILL(max_job_array_resv), WITHIN(0, 1000)},
    {"bf_max_job_assoc", as_tunable, BACKFILL(max_job_assoc), WITHIN(0, 1000000)},
    {"bf_max_job_part", as_tunable, BACKFILL(max_job_part), WITHIN(0, 1000000)},
    {"bf_max_job_start", as_tunable, BACKFILL(max_job_start), WITHIN(0, 10000)},
    {"bf_max_job_test", as_tunable, BACKFILL(max_job_test), WITHIN(1, 1000000)},
    {"max_job_bf", as_tunable, BACKFILL(max_job_test), WITHIN(1, 1000000)},
    {"bf_max_job_user", as_tunable, BACKFILL(max_job_user), WITHIN(0, 1000000)},
    {"bf_max_job_user_part", as_tunable, BACKFILL(max_job_user_part), WITHIN(0, 1000000)},
    {"bf_max_time", as_tunable, BACKFILL(max_time_s), WITHIN(1, 3600)},
    {"bf_min_age_reserve", as_tunable, BACKFILL(min_age_reserve_s), WITHIN(0, 30 * DAY_S)},
    {"bf_min_prio_reserve", as_int64, BACKFILL(min_prio_reserve)},
    {"bf_node_space_size", as_tunable, BACKFILL(node_space_size), WITHIN(2, 2000000)},
    {"bf_one_resv_per_job", as_bool, BACKFILL(one_resv_per_job)},
    {"bf_resolution", as_tunable, BACKFILL(resolution_s), WITHIN(1, 3600)},
    {"bf_running_job_reserve", as_bool, BACKFILL(running_job_reserve)},
    {"bf_window", as_tunable, BACKFILL(window_s), WITHIN(1, 43200, MINUTE_S)},
    {"bf_window_linear", as_tunable, BACKFILL(window_linear_s), WITHIN(0, YEAR_S)},
    {"default_queue_depth", as_tunable, SCHEDULER(default_queue_depth), WITHIN(0, UNLIMITED)},
    {"defer", as_bool, SCHEDULER(defer)},
    {"kill_invalid_depend", as_bool, SCHEDULER(kill_invalid_depend)},
    {"max_switch_wait", as_tunable, SCHEDULER(max_switch_wait_s), WITHIN(0, UNLIMITED)},
    {"pack_serial_at_end", as_bool, CLUSTER(pack_serial_at_end)},
    {"partition_job_depth", as_tunable, SCHEDULER(partition_job_depth), WITHIN(0, UNLIMITED)},
    {"preempt_reorder_count", as_int, PREEMPT(reorder_count)},
    {"preempt_strict_order", as_bool, PREEMPT(strict_order)},
    {"preempt_youngest_first", as_bool, PREEMPT(youngest_first)},
    {"requeue_delay", as_tunable, SCHEDULER(requeue_delay_s), WITHIN(0, YEAR_S)},
    {"sched_interval", as_tunable, SCHEDULER(interval_s), WITHIN(-1, YEAR_S)},
    {"sched_max_job_start", as_tunable, SCHEDULER(max_job_start), WITHIN(0, UNLIMITED)},
    {"spec_cores_first", as_bool, CLUSTER(spec_cores_first)},
    {0}};

const KeyTable scheduler_parameters = {
    "SchedulerParameters options", scheduler_options,
    "bf_allow_magnetic_slot bf_hetjob_immediate bf_hetjob_prio bf_licenses bf_topopt_enable "
    "defer_batch delay_boot extra_constraints ignore_constraint_validation "
    "ignore_prefer_validation max_array_tasks reduce_completing_frag time_min_as_soft_limit",
    "allow_zero_lic assoc_limit_continue bb_array_stage_cnt "
    "bf_topopt_iterations bf_yield_interval bf_yield_rpc_cnt bf_yield_sleep build_queue_timeout "
    "correspond_after_task_cnt disable_hetero_steps disable_hetjob_steps disable_job_shrink "
    "disable_user_top enable_hetero_steps enable_hetjob_steps enable_job_state_cache "
    "enable_user_top "
    "Ignore_NUMA "
    "inventory_interval max_depend_depth max_rpc_cnt max_sched_time max_script_size "
    "max_submit_line_size no_backup_scheduling no_env_cache nohold_on_prolog_fail "
    "permit_job_expansion requeue_on_resume_failure requeue_setup_env_fail salloc_wait_nodes "
    "sbatch_wait_nodes sched_min_interval step_retry_count step_retry_time whole_hetjob "
    "whole_pack"};

static bool as_unit(Reader *reader, const Field *field, const Key *key, void *target)
{
    Selection *selection = target;
    selection->tracks_memory = g_str_has_suffix(key->name, "_Memory");
    reader->unit_chosen = true;
    return as_constant(reader, field, key, &selection->unit);
}

static const Key select_options[] = {
    {"CR_CPU", as_unit, CLUSTER(selection), .value = UNIT_CPU},
    {"CR_Core", as_unit, CLUSTER(selection), .value = UNIT_CORE},
    {"CR_Socket", as_unit, CLUSTER(selection), .value = UNIT_SOCKET},
    {"CR_Memory", as_unit, CLUSTER(selection), .value = UNIT_CPU},
    {"CR_CPU_Memory", as_unit, CLUSTER(selection), .value = UNIT_CPU},
    {"CR_Core_Memory", as_unit, CLUSTER(selection), .value = UNIT_CORE},
    {"CR_Socket_Memory", as_unit, CLUSTER(selection), .value = UNIT_SOCKET},
    {"CR_ONE_TASK_PER_CORE", as_bool, SELECTION(one_task_per_core)},
    {"CR_CORE_DEFAULT_DIST_BLOCK", as_bool, SELECTION(default_dist_block)},
    {"CR_LLN", as_bool, SELECTION(least_loaded)},
    {"CR_Pack_Nodes", as_bool, SELECTION(pack_nodes)},
    {"ENFORCE_BINDING_GRES", as_bool, SELECTION(enforce_binding_gres)},
    {"LL_SHARED_GRES", as_bool, SELECTION(ll_shared_gres)},
    {"MULTIPLE_SHARING_GRES_PJ", as_bool, SELECTION(multiple_sharing_gres)},
    {"ONE_TASK_PER_SHARING_GRES", as_bool, SELECTION(one_task_per_sharing_gres)},
    {0}};

const KeyTable select_parameters = {
    "SelectTypeParameters options", select_options, "CR_NO_DIST_TOPO_BLOCK",
    "CR_ALLOCATE_FULL_SOCKET NHC_ABSOLUTELY_NO NHC_NO NHC_NO_STEPS NONE OTHER_CONS_RES "
    "OTHER_CONS_TRES"};

static const Key priority_options[] = {
    {"ACCRUE_ALWAYS", as_bool, PRIORITY(accrue_always)},
    {"DEPTH_OBLIVIOUS", as_bool, PRIORITY(depth_oblivious)},
    {"MAX_TRES", as_bool, PRIORITY(max_tres)},
    {"MAX_TRES_GRES", as_bool, PRIORITY(max_tres_gres)},
    {"NO_FAIR_TREE", as_bool, PRIORITY(no_fair_tree)},
    {"NO_NORMAL_ALL", as_bool, PRIORITY(no_normal_assoc)},
    {"NO_NORMAL_ALL", as_bool, PRIORITY(no_normal_part)},
    {"NO_NORMAL_ALL", as_bool, PRIORITY(no_normal_qos)},
    {"NO_NORMAL_ALL", as_bool, PRIORITY(no_normal_tres)},
    {"NO_NORMAL_ASSOC", as_bool, PRIORITY(no_normal_assoc)},
    {"NO_NORMAL_PART", as_bool, PRIORITY(no_normal_part)},
    {"NO_NORMAL_QOS", as_bool, PRIORITY(no_normal_qos)},
    {"NO_NORMAL_TRES", as_bool, PRIORITY(no_normal_tres)},
    {"SMALL_RELATIVE_TO_TIME", as_bool, PRIORITY(small_relative_to_time)},
    {0}};

const KeyTable priority_flags = {"PriorityFlags options", priority_options,
                                 "CALCULATE_RUNNING INCR_ONLY TICKET_BASED", "FAIR_TREE"};

static const Key preempt_mode_options[] = {
    {"OFF", as_constant, PREEMPT(mode), .value = PREEMPT_OFF},
    {"CANCEL", as_constant, PREEMPT(mode), .value = PREEMPT_CANCEL},
    {"REQUEUE", as_constant, PREEMPT(mode), .value = PREEMPT_REQUEUE},
    {"CHECKPOINT", as_constant, PREEMPT(mode), .value = PREEMPT_REQUEUE},
    {"SUSPEND", as_constant, PREEMPT(mode), .value = PREEMPT_SUSPEND},
    {"ON", as_constant, PREEMPT(mode), .value = PREEMPT_SUSPEND},
    {"GANG", as_bool, PREEMPT(gang)},
    {"PRIORITY", as_bool, PREEMPT(by_priority)},
    {"WITHIN", as_bool, PREEMPT(within)},
    {0}};

const KeyTable preempt_modes = {"PreemptMode options", preempt_mode_options, NULL, "CLUSTER"};

static const Key preempt_options[] = {{"reorder_count", as_int, PREEMPT(reorder_count)},
                                      {"strict_order", as_bool, PREEMPT(strict_order)},
                                      {"youngest_first", as_bool, PREEMPT(youngest_first)},
                                      {0}};

const KeyTable preempt_parameters = {"PreemptParameters options", preempt_options,
                                     "min_exempt_priority reclaim_licenses suspend_grace_time",
                                     "send_user_signal"};

static const Key enforce_options[] = {{"all", as_bool, ACCOUNTS(enforce_safe)},
                                      {"all", as_bool, ACCOUNTS(enforce_qos)},
                                      {"associations", as_bool, ACCOUNTS(enforce_associations)},
                                      {"1", as_bool, ACCOUNTS(enforce_associations)},
                                      {"wckeys", as_bool, ACCOUNTS(enforce_associations)},
                                      {"limits", as_bool, ACCOUNTS(enforce_limits)},
                                      {"2", as_bool, ACCOUNTS(enforce_limits)},
                                      {"qos", as_bool, ACCOUNTS(enforce_qos)},
                                      {"safe", as_bool, ACCOUNTS(enforce_safe)},
                                      {0}};

const KeyTable enforcement = {"AccountingStorageEnforce options", enforce_options, NULL,
                              "0 nojobs none nosteps"};

static const Key topology_options[] = {{"Dragonfly", as_bool, CLUSTER(topology.dragonfly)},
                                       {"TopoOptional", as_bool, CLUSTER(topology.optional)},
                                       {0}};

const KeyTable topology_parameters = {
    "TopologyParam options", topology_options, "BlockAsNodeRank SwitchAsNodeRank",
    "NoCtldInAddrAny NoInAddrAny RoutePart RouteTree TopoMaxSizeUnroll"};

static const Key dependency_options[] = {
    {"kill_invalid_depend", as_bool, SCHEDULER(kill_invalid_depend)}, {0}};

const KeyTable dependency_parameters = {"DependencyParameters options", dependency_options, NULL,
                                        "disable_remote_singleton max_depend_depth"};
