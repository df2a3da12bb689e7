/* What limits are called. */
#include "sim/controller/applied_limits.h"

#include <inttypes.h>

/* '*' stands for the TRES. */
static const struct {
    LimitScope scope;
    LimitMeasure measure;
    const char *setting, *qos_reason, *association_reason;
} limit_names[] = {
    {SCOPE_GROUP, MEASURE_TRES, "GrpTRES", "QOSGrp*", "AssocGrp*"},
    {SCOPE_GROUP, MEASURE_TRES_MINUTES, "GrpTRESMins", "QOSGrp*Minutes", "AssocGrp*Minutes"},
    {SCOPE_GROUP, MEASURE_TRES_RUN_MINUTES, "GrpTRESRunMins", "QOSGrp*RunMinutes",
     "AssocGrp*RunMinutes"},
    {SCOPE_GROUP, MEASURE_JOBS, "GrpJobs", "QOSGrpJobsLimit", "AssocGrpJobsLimit"},
    {SCOPE_GROUP, MEASURE_SUBMITTED, "GrpSubmitJobs", "QOSGrpSubmitJobsLimit",
     "AssocGrpSubmitJobsLimit"},
    {SCOPE_GROUP, MEASURE_WALL_MINUTES, "GrpWall", "QOSGrpWallLimit", "AssocGrpWallLimit"},
    {SCOPE_USER, MEASURE_TRES, "MaxTRESPerUser", "QOSMax*PerUser"},
    {SCOPE_USER, MEASURE_TRES_RUN_MINUTES, "MaxTRESRunMinsPerUser", "Max*RunMinsPerUser"},
    {SCOPE_USER, MEASURE_JOBS, "MaxJobs", "QOSMaxJobsPerUserLimit", "AssocMaxJobsLimit"},
    {SCOPE_USER, MEASURE_SUBMITTED, "MaxSubmitJobs", "QOSMaxSubmitJobPerUserLimit",
     "AssocMaxSubmitJobLimit"},
    {SCOPE_ACCOUNT, MEASURE_TRES, "MaxTRESPerAccount", "Max*PerAccount"},
    {SCOPE_ACCOUNT, MEASURE_TRES_RUN_MINUTES, "MaxTRESRunMinsPerAccount", "Max*RunMinsPerAccount"},
    {SCOPE_ACCOUNT, MEASURE_JOBS, "MaxJobsPerAccount", "MaxJobsPerAccount"},
    {SCOPE_ACCOUNT, MEASURE_SUBMITTED, "MaxSubmitJobsPerAccount", "MaxSubmitJobsPerAccount"},
    {SCOPE_JOB, MEASURE_TRES, "MaxTRESPerJob", "QOSMax*PerJob", "AssocMax*PerJob"},
    {SCOPE_JOB, MEASURE_TRES_MINUTES, "MaxTRESMinsPerJob", "QOSMax*MinutesPerJob",
     "AssocMax*MinutesPerJob"},
    {SCOPE_JOB, MEASURE_WALL_MINUTES, "MaxWall", "QOSMaxWallDurationPerJobLimit",
     "AssocMaxWallDurationPerJobLimit"},
    {SCOPE_NODE, MEASURE_TRES, "MaxTRESPerNode", "QOSMax*PerNode", "AssocMax*PerNode"},
    {SCOPE_JOB_MINIMUM, MEASURE_TRES, "MinTRESPerJob", "QOSMin*"},
};

/* The oldest reasons do not follow the pattern. */
static const char *const irregular[][2] = {
    {"QOSGrpCpu", "QOSGrpCpuLimit"},
    {"QOSGrpMemory", "QOSGrpMemLimit"},
    {"QOSGrpNode", "QOSGrpNodeLimit"},
    {"QOSGrpCpuMinutes", "QOSGrpCPUMinutesLimit"},
    {"QOSGrpCpuRunMinutes", "QOSGrpCPURunMinutesLimit"},
    {"QOSMaxCpuPerJob", "QOSMaxCpuPerJobLimit"},
    {"QOSMaxNodePerJob", "QOSMaxNodePerJobLimit"},
    {"QOSMaxCpuMinutesPerJob", "QOSMaxCpuMinutesPerJobLimit"},
    {"QOSMaxCpuPerUser", "QOSMaxCpuPerUserLimit"},
    {"QOSMaxNodePerUser", "QOSMaxNodePerUserLimit"},
    {"QOSMinCpu", "QOSMinCpuNotSatisfied"},
    {"AssocGrpCpu", "AssocGrpCpuLimit"},
    {"AssocGrpMem", "AssocGrpMemLimit"},
    {"AssocGrpNode", "AssocGrpNodeLimit"},
    {"AssocGrpCpuMinutes", "AssocGrpCPUMinutesLimit"},
    {"AssocGrpCpuRunMinutes", "AssocGrpCPURunMinutesLimit"},
    {"AssocMaxCpuPerJob", "AssocMaxCpuPerJobLimit"},
    {"AssocMaxNodePerJob", "AssocMaxNodePerJobLimit"},
    {"AssocMaxCpuMinutesPerJob", "AssocMaxCpuMinutesPerJobLimit"},
};

static int find_row(const Limit *limit)
{
    for (size_t i = 0; i < G_N_ELEMENTS(limit_names); i++)
        if (limit_names[i].scope == limit->scope && limit_names[i].measure == limit->measure)
            return (int)i;
    return -1;
}

char *limit_reason_name(const Limit *limit, TresKind tres, bool of_qos)
{
    const char *const words[] = {
        "Cpu", of_qos ? "Memory" : "Mem", "Node", "Billing", "GRES", "License", "Unknown"};
    int row = find_row(limit);
    const char *pattern = row < 0  ? NULL
                          : of_qos ? limit_names[row].qos_reason
                                   : limit_names[row].association_reason;
    g_auto(GStrv) parts = g_strsplit(pattern ? pattern : "AccountingPolicy", "*", 2);
    g_autofree char *name = g_strjoinv(words[tres], parts);
    for (size_t i = 0; i < G_N_ELEMENTS(irregular); i++)
        if (!strcmp(name, irregular[i][0]))
            return g_strdup(irregular[i][1]);
    return g_steal_pointer(&name);
}

char *limit_describe(const Limit *limit)
{
    int row = find_row(limit);
    return g_strdup_printf("%s%s%s=%" PRId64, row < 0 ? "limit" : limit_names[row].setting,
                           limit->tres ? " " : "", limit->tres ? limit->tres : "", limit->value);
}
