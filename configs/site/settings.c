/* Every cluster-wide setting of slurm.conf: its meaning, its default, or why it is left out. */
#include "configs/site/options.h"
#include "configs/site/site.h"

#include "text/units.h"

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
        types[i] = intern(types[i]);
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
    {"ResvOverRun", as_minutes, SCHEDULER(reservation_overrun_s)},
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
    "PrologSlurmctld RequeueExit RequeueExitHold SuspendTime",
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
    site->cluster.gres_types = site->cluster.gres_types ? site->cluster.gres_types : no_names;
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
