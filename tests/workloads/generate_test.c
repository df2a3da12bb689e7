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

static const char *generate_and_run(const char *conf)
{
    scratch_file("slurm.conf", conf);
    shell("gresim generate --config $SCRATCH --jobs 2000 --load 0.5 | gresim run - --config "
          "$SCRATCH --policy fcfs --force --out $SCRATCH/run.db");
    return scratch_path("run.db");
}

/* By partition, to one decimal: what the jobs held, over 64 CPUs or 16 GPUs while they arrived. */
static const char *loads(const char *conf)
{
    return query(generate_and_run(conf),
                 "SELECT partition, round(sum(CASE WHEN gpus THEN gpus / 16.0 ELSE cpus / 64.0 END "
                 "* (end_time - start_time)) / (SELECT max(submit_time) - min(submit_time) FROM "
                 "jobs), 1) FROM jobs GROUP BY 1");
}

#define NODES                                                                                      \
    "GresTypes=gpu\nNodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 "                 \
    "RealMemory=9000\n"                                                                            \
    "NodeName=a[1-4],b[1-4]\nNodeName=g[1-4] Gres=gpu:4\n"

TEST(generate, counts_what_jobs_will_hold)
{
    CHECK_TEXT(loads(NODES "PartitionName=alone Nodes=a[1-4] OverSubscribe=EXCLUSIVE\n"
                           "PartitionName=gpu Nodes=g[1-4] OverSubscribe=EXCLUSIVE\n"
                           "PartitionName=shared Nodes=b[1-4]\n"),
               "alone|0.5\ngpu|0.5\nshared|0.5\n");
    CHECK_TEXT(loads(NODES "SelectType=select/linear\nPartitionName=p Nodes=a[1-4]\n"), "p|0.5\n");
    CHECK_TEXT(loads(NODES "SelectTypeParameters=CR_Socket\nPartitionName=p Nodes=a[1-4]\n"),
               "p|0.5\n");
}

TEST(generate, partitions_share_the_load_of_their_common_nodes)
{
    CHECK_TEXT(loads(NODES "PartitionName=DEFAULT Nodes=a[1-4]\nPartitionName=p\nPartitionName=q\n"
                           "PartitionName=r\nPartitionName=s\nPartitionName=t\n"
                           "PartitionName=z Nodes=b[1-4]\n"),
               "p|0.1\nq|0.1\nr|0.1\ns|0.1\nt|0.1\nz|0.5\n");
}

TEST(generate, keeps_out_of_the_administrators_partitions)
{
    const char *database =
        generate_and_run(NODES "PartitionName=main Nodes=a[1-4] AllowQos=sysadm,standard\n"
                               "PartitionName=lab Nodes=b[1-4] AllowGroups=badminton\n"
                               "PartitionName=staff Nodes=ALL AllowGroups=ops\n"
                               "PartitionName=DEFAULT Nodes=g[1-4]\n"
                               "PartitionName=root RootOnly=YES\nPartitionName=hidden Hidden=YES\n"
                               "PartitionName=group AllowGroups=wheel,hpc-admins\n"
                               "PartitionName=account AllowAccounts=admin\n"
                               "PartitionName=qos AllowQos=sysadm\n");
    CHECK_TEXT(query(database, "SELECT DISTINCT partition FROM jobs ORDER BY 1"), "lab\nmain\n");
    CHECK_TEXT(query(database, "SELECT DISTINCT qos FROM jobs WHERE partition = 'main'"),
               "standard\n");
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
        "PartitionName=wide Nodes=c[1-9] MinNodes=2 MaxTime=20 MaxMemPerCPU=100 AllowQos=Big\n"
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
