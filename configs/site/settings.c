/* Every cluster-wide setting of slurm.conf: its meaning, its default, or why it is left out. */
#include "configs/site/site.h"

#include "text/units.h"

#define AT(member) offsetof(Reader, member)
#define CLUSTER(member) AT(site.cluster.member)
#define SELECTION(member) AT(site.cluster.selection.member)
#define SCHEDULER(member) AT(site.scheduler.member)
#define BACKFILL(member) AT(site.backfill.member)
#define PRIORITY(member) AT(site.priority.member)
#define PREEMPT(member) AT(site.preempt.member)
#define ACCOUNTS(member) AT(site.accounts.member)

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

static const KeyTable scheduler_parameters = {
    "SchedulerParameters options", scheduler_options,
    "bf_allow_magnetic_slot bf_hetjob_immediate bf_hetjob_prio bf_licenses bf_topopt_enable "
    "defer_batch "
    "delay_boot "
    "extra_constraints ignore_constraint_validation ignore_prefer_validation max_array_tasks "
    "reduce_completing_frag time_min_as_soft_limit",
    "allow_zero_lic assoc_limit_continue bb_array_stage_cnt bf_running_job_reserve "
    "bf_topopt_iterations "
    "bf_yield_interval bf_yield_rpc_cnt bf_yield_sleep build_queue_timeout "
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

static const KeyTable select_parameters = {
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

static const KeyTable priority_flags = {"PriorityFlags options", priority_options,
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

static const KeyTable preempt_modes = {"PreemptMode options", preempt_mode_options, NULL,
                                       "CLUSTER"};

static const Key preempt_options[] = {{"reorder_count", as_int, PREEMPT(reorder_count)},
                                      {"strict_order", as_bool, PREEMPT(strict_order)},
                                      {"youngest_first", as_bool, PREEMPT(youngest_first)},
                                      {0}};

static const KeyTable preempt_parameters = {
    "PreemptParameters options", preempt_options,
    "min_exempt_priority reclaim_licenses suspend_grace_time", "send_user_signal"};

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

static const KeyTable enforcement = {"AccountingStorageEnforce options", enforce_options, NULL,
                                     "0 nojobs none nosteps"};

static const Key topology_options[] = {{"Dragonfly", as_bool, CLUSTER(topology.dragonfly)},
                                       {"TopoOptional", as_bool, CLUSTER(topology.optional)},
                                       {0}};

static const KeyTable topology_parameters = {
    "TopologyParam options", topology_options, "BlockAsNodeRank SwitchAsNodeRank",
    "NoCtldInAddrAny NoInAddrAny RoutePart RouteTree TopoMaxSizeUnroll"};

static const Key dependency_options[] = {
    {"kill_invalid_depend", as_bool, SCHEDULER(kill_invalid_depend)}, {0}};

static const KeyTable dependency_parameters = {"DependencyParameters options", dependency_options,
                                               NULL, "disable_remote_singleton max_depend_depth"};

static const Word select_types[] = {{"select/cons_tres", SELECT_CONSUMABLE},
                                    {"select/cons_res", SELECT_CONSUMABLE},
                                    {"select/serial", SELECT_CONSUMABLE},
                                    {"select/linear", SELECT_LINEAR},
                                    {0}};
static const Word scheduler_types[] = {{"sched/backfill", true}, {"sched/builtin", false}, {0}};
static const Word priority_types[] = {{"priority/multifactor", true}, {"priority/basic"}, {0}};
static const Word preempt_types[] = {{"preempt/none", PREEMPT_TYPE_NONE},
                                     {"preempt/partition_prio", PREEMPT_TYPE_PARTITION},
                                     {"preempt/qos", PREEMPT_TYPE_QOS},
                                     {0}};
static const Word resets[] = {{"NONE", RESET_NONE},       {"NOW", RESET_NONE},
                              {"DAILY", RESET_DAILY},     {"WEEKLY", RESET_WEEKLY},
                              {"MONTHLY", RESET_MONTHLY}, {"QUARTERLY", RESET_QUARTERLY},
                              {"YEARLY", RESET_YEARLY},   {0}};
static const Word part_limits[] = {
    {"NO", ENFORCE_NO},   {"ANY", ENFORCE_ANY},  {"ALL", ENFORCE_ALL},
    {"YES", ENFORCE_ANY}, {"TRUE", ENFORCE_ANY}, {"FALSE", ENFORCE_NO},
    {"1", ENFORCE_ANY},   {"0", ENFORCE_NO},     {0}};

/* A choice between two plugins. */
static bool as_either(Reader *reader, const Field *field, const Key *key, void *target)
{
    int chosen = *(bool *)target;
    bool valid = as_word(reader, field, key, &chosen);
    *(bool *)target = chosen;
    return valid;
}

static bool as_presence(G_GNUC_UNUSED Reader *reader, G_GNUC_UNUSED const Field *field,
                        G_GNUC_UNUSED const Key *key, void *target)
{
    *(bool *)target = true;
    return true;
}

/* "solver:4,viewer"; old files write "solver*4". */
static bool as_licenses(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key,
                        void *target)
{
    Site *site = target;
    g_autofree char *text = g_strdelimit(g_strdup(field->value), ";", ',');
    g_auto(GStrv) items = split_list(text);
    site->license_count = (int)g_strv_length(items);
    License *licenses = READER_NEW(reader, License, site->license_count);
    site->licenses = licenses;
    for (int i = 0; items[i]; i++) {
        g_auto(GStrv) parts = g_strsplit_set(items[i], ":*=", 2);
        licenses[i] = (License){reader_text(reader, parts[0]), 1};
        if (parts[1] && !parse_count(parts[1], &licenses[i].count))
            return bad_value(reader, field, "licences such as solver:4,viewer:10");
    }
    return true;
}

static bool as_gres_types(Reader *reader, const Field *field, const Key *key, void *target)
{
    as_names(reader, field, key, target);
    const char **types = *(const char ***)target;
    for (int i = 0; types && types[i]; i++) {
        if (i == MAX_GRES_UNITS)
            return bad_value(reader, field, "at most 256 names");
        types[i] = g_intern_string(types[i]);
    }
    return true;
}

static const Key settings[] = {
    {"AccountingStorageEnforce", as_options, 0, &enforcement},
    {"AccountingStorageTRES"},
    {"AllowSpecResourcesUsage", as_bool, CLUSTER(allow_spec_resources_usage)},
    {"ClusterName", as_name, CLUSTER(name)},
    {"CompleteWait", as_int, SCHEDULER(complete_wait_s)},
    {"DefCpuPerGPU", as_int, CLUSTER(defaults.default_cpus_per_gpu)},
    {"DefMemPerCPU", as_memory, CLUSTER(defaults.default_mem), .value = MEM_PER_CPU},
    {"DefMemPerGPU", as_megabytes, CLUSTER(defaults.default_mem_per_gpu_mb)},
    {"DefMemPerNode", as_memory, CLUSTER(defaults.default_mem), .value = MEM_PER_NODE},
    {"DependencyParameters", as_options, 0, &dependency_parameters},
    {"EnforcePartLimits", as_word, CLUSTER(enforce_part_limits), part_limits},
    {"Epilog", as_presence, SCHEDULER(has_epilog)},
    {"FairShareDampeningFactor", as_int, PRIORITY(dampening_factor)},
    {"GresTypes", as_gres_types, CLUSTER(gres_types)},
    {"JobRequeue", as_bool, SCHEDULER(job_requeue)},
    {"Licenses", as_licenses, AT(site)},

    {"MaxMemPerCPU", as_memory, CLUSTER(defaults.max_mem), .value = MEM_PER_CPU},
    {"MaxMemPerNode", as_memory, CLUSTER(defaults.max_mem), .value = MEM_PER_NODE},
    {"MaxTasksPerNode", as_int, CLUSTER(max_tasks_per_node), .value = 1},
    {"OverTimeLimit", as_minutes, AT(over_time_limit_s)},
    {"PreemptExemptTime", as_time, PREEMPT(exempt_time_s)},
    {"PreemptMode", as_options, 0, &preempt_modes},
    {"PreemptParameters", as_options, 0, &preempt_parameters},
    {"PreemptType", as_word, PREEMPT(type), preempt_types},
    {"PriorityCalcPeriod", as_time_limit, PRIORITY(calc_period_s)},
    {"PriorityDecayHalfLife", as_time_limit, PRIORITY(decay_half_life_s)},
    {"PriorityFavorSmall", as_bool, PRIORITY(favor_small)},
    {"PriorityFlags", as_options, 0, &priority_flags},
    {"PriorityMaxAge", as_time_limit, PRIORITY(max_age_s)},
    {"PriorityType", as_either, PRIORITY(multifactor), priority_types},
    {"PriorityUsageResetPeriod", as_word, PRIORITY(usage_reset), resets},
    {"PriorityWeightAge", as_uint32, PRIORITY(weight_age)},
    {"PriorityWeightAssoc", as_uint32, PRIORITY(weight_assoc)},
    {"PriorityWeightFairshare", as_uint32, PRIORITY(weight_fairshare)},
    {"PriorityWeightJobSize", as_uint32, PRIORITY(weight_job_size)},
    {"PriorityWeightPartition", as_uint32, PRIORITY(weight_partition)},
    {"PriorityWeightQOS", as_uint32, PRIORITY(weight_qos)},
    {"PriorityWeightTRES"},
    {"SchedulerParameters", as_options, 0, &scheduler_parameters},
    {"SchedulerType", as_either, AT(backfills), scheduler_types},
    {"SelectType", as_word, AT(select_type), select_types},
    {"SelectTypeParameters", as_options, 0, &select_parameters},
    {"TopologyParam", as_options, 0, &topology_parameters},
    {"TopologyPlugin"},
    {"backfill_jobs_per_cycle", as_int, SCHEDULER(backfill_jobs_per_cycle)},
    {"release_delay", as_int, SCHEDULER(release_delay_s)},
    {0}};

const KeyTable cluster_keys = {
    "slurm.conf settings", settings,
    "BurstBufferType CliFilterPlugins FederationParameters JobSubmitPlugins LicenseParameters "
    "MaxArraySize MaxJobCount MCSPlugin NodeFeaturesPlugins PowerPlugin PrioritySiteFactorPlugin "
    "PrologSlurmctld "
    "RequeueExit RequeueExitHold ResvOverRun SuspendTime",
    "AccountingStorageBackupHost AccountingStorageExternalHost AccountingStorageHost "
    "AccountingStorageLoc AccountingStorageParameters AccountingStoragePass AccountingStoragePort "
    "AccountingStorageType AccountingStorageUser AccountingStoreFlags AccountingStoreJobComment "
    "AcctGatherEnergyType AcctGatherFilesystemType AcctGatherInfinibandType "
    "AcctGatherInterconnectType AcctGatherNodeFreq AcctGatherProfileType AuthAltParameters "
    "AuthAltTypes AuthInfo AuthType BackupAddr BackupController BatchStartTimeout BcastExclude "
    "BcastParameters BurstBufferParameters CacheGroups CertgenParameters CertgenType "
    "CertmgrParameters CertmgrType CheckpointType ChosLoc CliFilterParameters "
    "CommunicationParameters ControlAddr ControlMachine CoreSpecPlugin CpuFreqDef CpuFreqGovernors "
    "CredType CryptoType DataParserParameters DebugFlags DefaultStorageHost DefaultStorageLoc "
    "DefaultStoragePass DefaultStoragePort DefaultStorageType DefaultStorageUser DisableRootJobs "
    "DynAllocPort EioTimeout EpilogMsgTime EpilogSlurmctld EpilogTimeout ExtSensorsFreq "
    "ExtSensorsType FastSchedule FirstJobId GetEnvTimeout GpuFreqDef GroupUpdateForce "
    "GroupUpdateTime HashPlugin HealthCheckInterval HealthCheckNodeState HealthCheckProgram "
    "HealthCheckTimeout HttpParserType InactiveLimit InteractiveStepOptions "
    "JobAcctGatherFrequency JobAcctGatherParams JobAcctGatherType JobCheckpointDir JobCompHost "
    "JobCompLoc JobCompParams JobCompPass JobCompPassScript JobCompPort JobCompType JobCompUser "
    "JobContainerType JobCredentialPrivateKey JobCredentialPublicCertificate JobFileAppend "
    "KeepAliveTime KillOnBadExit KillWait LaunchParameters LaunchType Layouts LicensesUsed "
    "LogTimeFormat MailDomain MailProg MaxBatchRequeue MaxDBDMsgs MaxJobId MaxNodeCount "
    "MaxStepCount MCSParameters MemLimitEnforce MessageTimeout MetricsAuthUsers MetricsParameters "
    "MetricsType MinJobAge MpiDefault MpiParams MsgAggregationParams NamespaceType PluginDir "
    "PlugStackConfig PowerParameters PrEpParameters PrEpPlugins PriorityParameters "
    "PrioritySiteFactorParameters PrivateData ProctrackType Prolog PrologEpilogTimeout PrologFlags "
    "PrologTimeout PropagatePrioProcess PropagateResourceLimits PropagateResourceLimitsExcept "
    "RebootProgram ReconfigFlags ResumeFailProgram ResumeProgram ResumeRate ResumeTimeout "
    "ResvEpilog ResvProlog ReturnToService RoutePlugin SallocDefaultCommand SbcastParameters "
    "SchedulerAuth SchedulerPort SchedulerRootFilter SchedulerTimeSlice ScronParameters "
    "SlurmctldAddr SlurmctldDebug SlurmctldHost SlurmctldHttpAuthParameters SlurmctldLogFile "
    "SlurmctldParameters SlurmctldPidFile SlurmctldPlugstack SlurmctldPort SlurmctldPrimaryOffProg "
    "SlurmctldPrimaryOnProg SlurmctldSyslogDebug SlurmctldTimeout SlurmdDebug "
    "SlurmdHttpAuthParameters SlurmdLogFile SlurmdParameters SlurmdPidFile SlurmdPlugstack "
    "SlurmdPort SlurmdSpoolDir SlurmdSyslogDebug SlurmdTimeout SlurmdUser SlurmSchedLogFile "
    "SlurmSchedLogLevel SlurmUser SrunEpilog SrunPortRange SrunProlog StateSaveLocation "
    "SuspendExcNodes SuspendExcParts SuspendExcStates SuspendProgram SuspendRate SuspendTimeout "
    "SwitchParameters SwitchType TaskEpilog TaskPlugin TaskPluginParam TaskProlog TCPTimeout "
    "TLSParameters TLSType TmpFS TrackWCKey TreeWidth UnkillableStepProgram UnkillableStepTimeout "
    "UrlParserType UsePAM VSizeFactor WaitTime X11Parameters"};

static void set_defaults(Reader *reader)
{
    Site *site = &reader->site;
    site->cluster.name = "cluster";

    site->cluster.max_tasks_per_node = 512;
    reader->backfills = true;
    site->scheduler = (SchedulerSettings){.interval_s = 60,
                                          .default_queue_depth = 100,
                                          .batch_sched_delay_s = 3,

                                          .max_switch_wait_s = 300,
                                          .requeue_delay_s = 120,
                                          .job_requeue = true};
    site->backfill = (BackfillSettings){.interval_s = 30,
                                        .window_s = DAY_S,
                                        .resolution_s = 60,
                                        .max_job_test = 500,
                                        .max_job_array_resv = 20};
    site->priority = (PrioritySettings){.multifactor = true,
                                        .calc_period_s = 5 * MINUTE_S,
                                        .decay_half_life_s = 7 * DAY_S,
                                        .max_age_s = 7 * DAY_S};
    site->preempt = (PreemptSettings){.mode = PREEMPT_OFF, .reorder_count = 1};
}

/* Memory is tracked by default only under cons_tres, and only if no unit is chosen. */
static void settle_selection(Reader *reader)
{
    Selection *selection = &reader->site.cluster.selection;
    const char *type = record_value(reader->settings, "SelectType");

    if (!reader->unit_chosen && (!type || strstr(type, "cons_tres")))
        selection->tracks_memory = true;
    if (reader->select_type == SELECT_LINEAR)
        selection->unit = UNIT_NODE;
}

/* Settings that imply others, or whose defaults follow from others. */
static void settle(Reader *reader)
{
    static const char *const none[] = {NULL};
    Site *site = &reader->site;
    BackfillSettings *backfill = &site->backfill;
    backfill->enabled = reader->backfills && backfill->interval_s != -1;
    if (backfill->interval_s < 1)
        backfill->interval_s = 30;
    if (!backfill->max_time_s)
        backfill->max_time_s = backfill->interval_s;
    if (!backfill->node_space_size)
        backfill->node_space_size = backfill->max_job_test;
    if (backfill->max_job_assoc)
        backfill->max_job_user = 0;

    site->scheduler.interval_s = site->scheduler.interval_s ? site->scheduler.interval_s : 1;

    site->priority.no_fair_tree |= site->priority.depth_oblivious;
    site->priority.max_tres &= !site->priority.max_tres_gres;
    site->priority.calc_period_s = MAX(site->priority.calc_period_s, MINUTE_S);
    site->priority.dampening_factor = MAX(site->priority.dampening_factor, 1);
    if (site->preempt.exempt_time_s == UNLIMITED)
        site->preempt.exempt_time_s = 0;

    Accounts *accounts = &site->accounts;
    accounts->enforce_limits |= accounts->enforce_safe;
    accounts->enforce_associations |= accounts->enforce_limits || accounts->enforce_qos;
    site->cluster.gres_types = site->cluster.gres_types ? site->cluster.gres_types : none;
    settle_selection(reader);
}

/* A node's or a partition's line that was broken in two would lose its second half. */
static bool check_strays(Reader *reader)
{
    EACH_VALUE (Field, field, reader->settings->fields)
        if (!reader->settings->dumped && !keys_know(&cluster_keys, field->key) &&
            (keys_know(&node_keys, field->key) || keys_know(&partition_keys, field->key)))
            return reader_fail(
                reader, field->place,
                "%s belongs on a NodeName or PartitionName line; to continue one, end it with \\",
                field->key);
    return true;
}

bool settings_build(Reader *reader)
{
    set_defaults(reader);
    PrioritySettings *priority = &reader->site.priority;
    if (!check_strays(reader) || !keys_apply(reader, &cluster_keys, reader->settings, reader) ||
        !read_tres_weights(reader, reader->settings, "PriorityWeightTRES", &priority->tres_weights,
                           &priority->tres_weight_count))
        return false;
    settle(reader);
    const char *tracked = record_value(reader->settings, "AccountingStorageTRES");
    Field tres = {.value =
                      reader_format(reader, "cpu,mem,node,billing,%s", tracked ? tracked : "")};
    return as_names(reader, &tres, NULL, &reader->site.accounts.tracked_tres);
}
