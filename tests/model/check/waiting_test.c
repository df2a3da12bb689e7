/* Each rule about jobs that do not start, with a case that raises it and a near miss. */
#include "tests/model/check/stage.h"
#include "tests/test.h"

static const char *submit(Stage *stage, const char *options, Refusal refusal)
{
    JobRun *run = stage_job(stage, options);
    run->state = refusal ? JOB_REJECTED : JOB_PENDING;
    run->refusal = refusal;
    run->totals = (Totals){.cpus = 99, .mem_mb = 99000};
    stage->observer.submitted(stage->checker, 0, run);
    if (refusal)
        stage->observer.finished(stage->checker, 0, run);
    return stage_raised(stage);
}

TEST(check, false_rejection)
{
    Refusal no_room = REFUSED_NODE_CONFIG;
    g_autoptr(Stage) stage = stage_new("", NULL);
    stage_start(stage, "--exclusive -N2", "n[1-2] CPU_IDs=0-7");
    CHECK_TEXT(submit(stage, "-c4 --gpus=1 --gres-flags=enforce-binding", no_room),
               "false-rejection");
    CHECK_CONTAINS(stage->detail, "n1 CPU_IDs=0-3 Mem=4000 GRES=gpu:1(IDX:0)");
    CHECK_TEXT(submit(stage, "-c5 --gpus=1 --gres-flags=enforce-binding", no_room), "");
    CHECK_TEXT(submit(stage, "-n16", no_room), "false-rejection");
    CHECK_TEXT(submit(stage, "-n17", no_room), "");
    CHECK_TEXT(submit(stage, "-N1 -n5 --ntasks-per-socket=2", no_room), "");
    CHECK_TEXT(submit(stage, "-n1", REFUSED_QOS), "");
}

TEST(check, never_schedulable)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    CHECK_TEXT(submit(stage, "--gpus=8", NOT_REFUSED), "");
    CHECK_TEXT(submit(stage, "--gpus=9", NOT_REFUSED), "never-schedulable");
    CHECK_TEXT(submit(stage, "-N2 -C fast", NOT_REFUSED), "never-schedulable");
    CHECK_TEXT(submit(stage, "--mem=16001", NOT_REFUSED), "never-schedulable");
    CHECK_TEXT(submit(stage, "-N1 -n9", NOT_REFUSED), "never-schedulable");
}

TEST(check, request_arithmetic_at_submission)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    JobRun *run = stage_job(stage, "-N2 -n4 -c2 --mem=100");
    run->totals = (Totals){.cpus = 8, .mem_mb = 200};
    stage->observer.submitted(stage->checker, 0, run);
    CHECK_TEXT(stage_raised(stage), "");
    run->totals.mem_mb = 100;
    stage->observer.submitted(stage->checker, 0, run);
    CHECK_TEXT(stage_raised(stage), "request-arithmetic");
}

TEST(check, idle_pending)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    stage_start(stage, "-N2 -n12 --mem=12000", "n[1-2] CPU_IDs=0-5 Mem=12000");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "-c3")), "");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "--mem=4001")), "");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "--exclusive")), "");
    JobRun *run = stage_job(stage, "-N2 -c2 --mem=4000");
    CHECK_TEXT(stage_block(stage, run), "idle-pending");
    CHECK_CONTAINS(stage->detail, "n1 CPU_IDs=6-7 Mem=4000; n2 CPU_IDs=6-7 Mem=4000");
    CHECK_TEXT(stage_block(stage, run), "");
}

TEST(check, stranded_gpu)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    stage_start(stage, "-c8 --gpus=4", "n1 CPU_IDs=0-7 GRES=gpu(IDX:0-3)");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "--gpus=1 -C fast")), "");
    stage_start(stage, "-c8 --gpus=3", "n2 CPU_IDs=0-7 GRES=gpu(IDX:0-2)");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "-n1")), "");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "--gpus=1")), "stranded-gpu");
}

static const char preempting[] = "\nPartitionName=urgent Nodes=n1 PriorityTier=2\n"
                                 "PreemptType=preempt/partition_prio\nPreemptMode=CANCEL";

TEST(check, missed_preemption)
{
    g_autoptr(Stage) stage = stage_new(preempting, NULL);
    stage_start(stage, "-n4", "n1 CPU_IDs=0-3");
    stage_start(stage, "-n4 -p urgent", "n1 CPU_IDs=4-7");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "-n5 -p urgent")), "");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "-n4 -C fast")), "");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "-n4 -p urgent")), "missed-preemption");
}

TEST(check, needless_preemption)
{
    g_autoptr(Stage) stage = stage_new(preempting, NULL);
    JobRun *first = stage_place(stage, stage_job(stage, "-n4"), "n1 CPU_IDs=0-3");
    JobRun *second = stage_place(stage, stage_job(stage, "-n4"), "n1 CPU_IDs=4-7");
    const JobRun *victims[] = {first, second};
    stage_begin(stage, first);
    stage_begin(stage, second);
    JobRun *large = stage_job(stage, "-n5 -p urgent"), *small = stage_job(stage, "-n4 -p urgent");
    stage->observer.preempting(stage->checker, 0, large, large->partition->nodes, victims, 2);
    CHECK_TEXT(stage_raised(stage), "");
    stage->observer.preempting(stage->checker, 0, small, small->partition->nodes, victims, 2);
    CHECK_TEXT(stage_raised(stage), "needless-preemption");
}

TEST(check, the_manual_lists_every_kind)
{
    const char *manual = shell("cat docs/anomalies.md").out;
    for (int kind = 0; kind < ANOMALY_KIND_COUNT; kind++) {
        const AnomalyType *type = &anomaly_types[kind];
        g_autofree char *row =
            g_strdup_printf("| `%s` | %s |", type->name, severity_name(type->severity));
        CHECK_CONTAINS(manual, row);
    }
}

TEST(check, claims_no_placement_that_a_limit_forbids)
{
    g_autoptr(Stage) stage = stage_new(
        "\nAccountingStorageEnforce=limits",
        "QOS - 'free'\nQOS - 'narrow':MaxTRESPerJob=node=1\nQOS - 'small':GrpTRES=cpu=12\n"
        "Cluster - 'c':QOS='free,narrow,small'\nUser - 'u1':DefaultAccount='root'\n");
    stage_start(stage, "-q small -n4", "n[1-2] CPU_IDs=0-1");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "-q free -n10")), "idle-pending");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "-q narrow -n10")), "");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "-q narrow -n6")), "idle-pending");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "-q small -n9")), "");
    CHECK_TEXT(stage_block(stage, stage_job(stage, "-q small -n6")), "idle-pending");
}
