#include "configs/config.h"
#include "tests/workloads/listing.h"
#include "workloads/generate/generate.h"

#include <math.h>

#define EXAMPLE "--config configs/examples/gpu"

TEST(generate, offers_the_load_that_was_asked_for)
{
    g_autoptr(Site) pool = site_new_pool(256, NULL, NULL);
    g_autoptr(Trace) trace =
        generate_synthetic(pool, &(Recipe){.jobs = 5000, .seed = 1, .load = 0.6}, NULL);
    REQUIRE(trace && trace->job_count == 5000);
    double work = 0;
    for (int i = 0; i < trace->job_count; i++)
        work += (double)trace->jobs[i].request->tasks * trace->jobs[i].runtime_s;
    CHECK(fabs(work / 256 / (double)(trace->jobs[4999].submit - trace->jobs[0].submit) - 0.6) <
          0.01);
}

TEST(generate, keeps_within_partitions_and_limits)
{
    scratch_file(
        "slurm.conf",
        "SelectTypeParameters=CR_Core_Memory\nGresTypes=gpu\nEnforcePartLimits=ALL\n"
        "AccountingStorageEnforce=associations,limits,qos\nAccountingStorageTRES=gres/gpu\n"
        "NodeName=c[1-9] Sockets=2 CoresPerSocket=5 ThreadsPerCore=2 RealMemory=9000 "
        "CoreSpecCount=1\n"
        "NodeName=g[1-4] Sockets=1 CoresPerSocket=7 RealMemory=64000 Gres=gpu:a:1,gpu:b:2\n"
        "PartitionName=wide Nodes=c[1-9] MinNodes=2 MaxTime=20 MaxMemPerCPU=100 AllowQos=big\n"
        "PartitionName=gpu Nodes=g[1-4] MaxCPUsPerNode=5 DenyAccounts=chem\n"
        "PartitionName=shut Nodes=ALL State=DOWN\n");
    scratch_file(
        "accounts.cfg",
        "QOS - 'normal':MaxTRESPerJob=gres/gpu=1:MaxWallDurationPerJob=45\nQOS - 'big'\n"
        "Cluster - 'c':QOS='big,normal'\nParent - 'root'\nAccount - 'bio'\nAccount - 'chem'\n"
        "Parent - 'bio'\nUser - 'ada':DefaultAccount='bio'\nParent - 'chem'\nUser - "
        "'bob':DefaultAccount='chem'\n");
    shell("gresim generate --config $SCRATCH --jobs 300 | gresim run - --config $SCRATCH --out "
          "$SCRATCH/run.db");
    CHECK_TEXT(
        query(
            scratch_path("run.db"),
            "SELECT count(start_time), count(DISTINCT partition), count(DISTINCT user) FROM jobs"),
        "300|2|2\n");
}

TEST(generate, is_a_function_of_its_seed)
{
    const char *first = shell("gresim generate " EXAMPLE " --jobs 50").out;
    CHECK_TEXT(shell("gresim generate " EXAMPLE " --jobs 50 --seed 1").out, first);
    CHECK(!g_str_equal(shell("gresim generate " EXAMPLE " --jobs 50 --seed 2").out, first));
}

TEST(generate, every_format_reads_back)
{
    const char *native = shell("gresim generate " EXAMPLE " --jobs 99").out;
    g_autofree char *times = g_strdup(listing(native, NULL, SHOW_TERMS));
    CHECK_TEXT(listing(shell("gresim generate " EXAMPLE " --jobs 99 --format sacct").out, NULL,
                       SHOW_TERMS),
               times);
    CHECK_CONTAINS(
        shell("gresim generate --processors 64 --jobs 99 | gresim run - --policy easy").out,
        "99 of 99 jobs ran");
}

TEST(generate, resamples_a_trace_at_another_rate)
{
    const char *paths[] = {"workloads/examples/gpu-cluster.txt", NULL};
    g_autoptr(Trace) source = trace_read(&(TraceSource){.paths = paths}, NULL);
    REQUIRE(source);
    g_autoptr(Trace) trace = generate_resampled(
        source, &(Recipe){.jobs = 10 * source->job_count, .seed = 1, .load = 2}, NULL);
    REQUIRE(trace && trace->job_count == 10 * source->job_count);
    double ratio = (double)(trace->jobs[trace->job_count - 1].submit - trace->jobs[0].submit) /
                   (double)(source->jobs[source->job_count - 1].submit - source->jobs[0].submit);
    CHECK(ratio > 4 && ratio < 6);
    for (int i = 1; i < trace->job_count; i++)
        REQUIRE(trace->jobs[i].submit >= trace->jobs[i - 1].submit &&
                trace->jobs[i].id.number >= trace->jobs[i - 1].id.number);
}
