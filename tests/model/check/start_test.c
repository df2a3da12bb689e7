/* Each rule about a start, with a case that raises it and a near miss. */
#include "tests/model/check/stage.h"
#include "tests/test.h"

#define START(options, rows, raised) CHECK_TEXT(stage_start(stage, options, rows), raised)

TEST(check, core_double_booked)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    START("-n2", "n1 CPU_IDs=0-1", "");
    START("-n2", "n1 CPU_IDs=2-3", "");
    START("-n2", "n1 CPU_IDs=3-4", "core-double-booked");
    CHECK_TEXT(stage->detail, "job 2 holds CPU 3 of n1 too");
}

TEST(check, cores_shared_as_far_as_oversubscribe_allows)
{
    g_autoptr(Stage) stage = stage_new("OverSubscribe=FORCE:2", NULL);
    START("-n1", "n1 CPU_IDs=0", "");
    START("-n1", "n1 CPU_IDs=0", "");
    START("-n1", "n1 CPU_IDs=0", "core-double-booked");
}

TEST(check, a_stopped_or_suspended_job_frees_its_cores)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    JobRun *first = stage_place(stage, stage_job(stage, "-n1"), "n1 CPU_IDs=0");
    JobRun *second = stage_place(stage, stage_job(stage, "-n1"), "n1 CPU_IDs=0");
    stage_begin(stage, first);
    stage->observer.suspended(stage->checker, 0, first, false);
    CHECK_TEXT(stage_begin(stage, second), "");
    stage->observer.stopped(stage->checker, 0, first);
    JobRun *third = stage_place(stage, stage_job(stage, "-n1"), "n1 CPU_IDs=0");
    CHECK_TEXT(stage_begin(stage, third), "core-double-booked");
    stage->observer.stopped(stage->checker, 0, second);
    stage->observer.stopped(stage->checker, 0, third);
    START("-n1", "n1 CPU_IDs=0", "");
}

TEST(check, gpu_double_booked)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    START("--gres=gpu:1", "n1 CPU_IDs=0 GRES=gpu(IDX:0)", "");
    START("--gres=gpu:1", "n2 CPU_IDs=0 GRES=gpu(IDX:0)", "");
    START("--gres=gpu:1", "n1 CPU_IDs=1 GRES=gpu(IDX:0)", "gpu-double-booked");
    START("--gres=shard:1", "n2 CPU_IDs=1 GRES=shard:1(0/4,1/4)", "");
    START("--gres=shard:1", "n2 CPU_IDs=2 GRES=shard:1(1/4,0/4)", "gpu-double-booked");
    START("--gres=gpu:1", "n2 CPU_IDs=3 GRES=gpu(IDX:1)", "gpu-double-booked");
}

TEST(check, gres_overcommit)
{
    g_autoptr(Stage) stage = stage_new("\nLicenses=solver:3", NULL);
    START("--gres=shard:3", "n1 CPU_IDs=0 GRES=shard:3(3/4)", "");
    START("--gres=shard:1", "n1 CPU_IDs=1 GRES=shard:1(1/4)", "");
    START("--gres=shard:1", "n1 CPU_IDs=2 GRES=shard:1(1/4)", "gres-overcommit");
    START("--gres=scratch:10", "n1 CPU_IDs=3 GRES=scratch(CNT:10)", "");
    START("--gres=scratch:1", "n1 CPU_IDs=4 GRES=scratch(CNT:1)", "gres-overcommit");
    START("-L solver:2", "n2 CPU_IDs=0", "");
    START("-L solver", "n2 CPU_IDs=1", "");
    START("-L solver", "n2 CPU_IDs=2", "gres-overcommit");
}

TEST(check, memory_overcommit)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    START("--mem=15000", "n1 CPU_IDs=0 Mem=15000", "");
    START("--mem=1000", "n1 CPU_IDs=1 Mem=1000", "");
    START("--mem=1", "n1 CPU_IDs=2 Mem=1", "memory-overcommit");
}

static void check_alone(const char *options, const char *rows, const char *raised, int line)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    check_text(stage_start(stage, options, rows), raised, true, __FILE__, line);
}

#define ALONE(options, rows, raised) check_alone(options, rows, raised, __LINE__)

TEST(check, short_allocation)
{
    ALONE("-N2", "n[1-2] CPU_IDs=0", "");
    ALONE("-N2", "n1 CPU_IDs=0", "short-allocation");
    ALONE("-n2 -c2", "n1 CPU_IDs=0-3", "");
    ALONE("-n2 -c2", "n1 CPU_IDs=0-2", "short-allocation");
    ALONE("-n4 -O", "n1 CPU_IDs=0", "");
    ALONE("--mincpus=2", "n1 CPU_IDs=0", "short-allocation");
    ALONE("--mem=100", "n1 CPU_IDs=0 Mem=99", "short-allocation");
    ALONE("-n2 --mem-per-cpu=100", "n1 CPU_IDs=0-1 Mem=199", "short-allocation");
    ALONE("--gpus=2 --mem-per-gpu=100", "n1 CPU_IDs=0 Mem=100 GRES=gpu(IDX:0-1)",
          "short-allocation");
    ALONE("--gpus=2 --cpus-per-gpu=1", "n1 CPU_IDs=0 GRES=gpu(IDX:0-1)", "short-allocation");
    ALONE("-n2 --gpus-per-task=1", "n1 CPU_IDs=0-1 GRES=gpu(IDX:0-1)", "");
    ALONE("-n2 --gpus-per-task=1", "n1 CPU_IDs=0-1 GRES=gpu(IDX:0)", "short-allocation");
    ALONE("-w n2", "n1 CPU_IDs=0", "short-allocation");
}

TEST(check, excess_allocation)
{
    ALONE("-n2", "n1 CPU_IDs=0-2", "excess-allocation");
    ALONE("-n2 --exclusive", "n1 CPU_IDs=0-7", "");
    ALONE("--mem=100", "n1 CPU_IDs=0 Mem=101", "excess-allocation");
    ALONE("--gpus=1", "n1 CPU_IDs=0 GRES=gpu(IDX:0-1)", "excess-allocation");
    ALONE("--gpus=3 --gres-flags=enforce-binding", "n1 CPU_IDs=0,4 GRES=gpu(IDX:0-2)", "");
}

TEST(check, binding_violation)
{
    ALONE("--gpus=1 --gres-flags=enforce-binding", "n1 CPU_IDs=4 GRES=gpu(IDX:2)", "");
    ALONE("--gpus=3 --gres-flags=enforce-binding", "n1 CPU_IDs=0 GRES=gpu(IDX:0-2)",
          "binding-violation");
    ALONE("-c2 --gpus=1 --gres-flags=enforce-binding", "n1 CPU_IDs=0,4 GRES=gpu(IDX:0)",
          "binding-violation");
    ALONE("-c2 --gpus=1", "n1 CPU_IDs=0,4 GRES=gpu(IDX:0)", "");
}

TEST(check, affinity_miss)
{
    ALONE("--gpus=1", "n1 CPU_IDs=0 GRES=gpu(IDX:2)", "affinity-miss");
    ALONE("--gpus=3", "n1 CPU_IDs=0 GRES=gpu(IDX:0-2)", "");
}

TEST(check, gpus_span_sockets)
{
    ALONE("-c2 --gpus=2", "n1 CPU_IDs=0,4 GRES=gpu(IDX:0,2)", "gpus-span-sockets");
    ALONE("-c2 --gpus=2", "n1 CPU_IDs=0,4 GRES=gpu(IDX:2-3)", "");
}

TEST(check, ineligible_resource)
{
    g_autoptr(Stage) stage =
        stage_new("\nNodeName=n3 CoreSpecCount=1 Gres=\"\"\nPartitionName=other Nodes=n3", NULL);
    START("-C fast", "n1 CPU_IDs=0", "");
    START("-C (slow|fast)&fast", "n1 CPU_IDs=1", "");
    START("-C fast", "n2 CPU_IDs=0", "ineligible-resource");
    START("-x n2", "n2 CPU_IDs=1", "ineligible-resource");
    START("-n1", "n3 CPU_IDs=0", "ineligible-resource");
    START("-p other", "n3 CPU_IDs=1", "");
    START("-p other", "n3 CPU_IDs=7", "ineligible-resource");
    START("-n1", "n1 CPU_IDs=8", "ineligible-resource");
    g_autoptr(NodeSet) nodes = cluster_parse_nodes(&stage->site->cluster, "n2", NULL);
    stage->observer.changed(stage->checker, 0,
                            &(SiteChange){.nodes = nodes, .state = NODE_DRAINED});
    START("-n1", "n2 CPU_IDs=2", "ineligible-resource");
}

TEST(check, exclusivity_violation)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    START("--exclusive=user", "n1 CPU_IDs=0", "");
    START("-n1", "n1 CPU_IDs=1", "");
    START("--uid=u2", "n1 CPU_IDs=2", "exclusivity-violation");
    START("-n1", "n2 CPU_IDs=0", "");
    START("--exclusive", "n2 CPU_IDs=1-7", "exclusivity-violation");
}

TEST(check, request_arithmetic)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    START("-N2 --mem=100", "n[1-2] CPU_IDs=0 Mem=100", "");
    JobRun *run = stage_place(stage, stage_job(stage, "-N2 --mem=100"), "n[1-2] CPU_IDs=1 Mem=100");
    run->totals.mem_mb = 100;
    CHECK_TEXT(stage_begin(stage, run), "request-arithmetic");
}

static const char accounts[] =
    "QOS - 'normal':MaxJobsPerUser=2\nQOS - 'roomy':GrpTRES=cpu=99\n"
    "QOS - 'narrow':GrpTRES=node=1\n"
    "Cluster - 'c':QOS='normal,roomy,narrow'\nParent - 'root'\n"
    "Account - 'bio':GrpTRES=cpu=4\nParent - 'bio'\n"
    "User - 'u1':DefaultAccount='bio'\nUser - 'u2':DefaultAccount='bio'\n";
static const char enforcing[] = "MaxTime=60\nAccountingStorageEnforce=limits";

TEST(check, limit_exceeded)
{
    g_autoptr(Stage) stage = stage_new(enforcing, accounts);
    START("-q normal -t 60", "n1 CPU_IDs=0", "");
    START("-q normal", "n1 CPU_IDs=1", "");
    START("-q normal", "n1 CPU_IDs=2", "limit-exceeded");
    START("-q normal --uid=u2", "n1 CPU_IDs=3", "");
    START("-q normal --uid=u2", "n1 CPU_IDs=4", "limit-exceeded");
    CHECK_TEXT(stage->detail, "cpu comes to 5, and bio allows 4 in all");
    START("-q roomy", "n1 CPU_IDs=5", "");
    START("-q roomy -t 61", "n1 CPU_IDs=6", "limit-exceeded");
}

TEST(check, a_limit_on_nodes_counts_a_shared_node_once)
{
    g_autoptr(Stage) stage = stage_new(enforcing, accounts);
    START("-q narrow", "n1 CPU_IDs=0", "");
    START("-q narrow", "n1 CPU_IDs=1", "");
    START("-q narrow", "n2 CPU_IDs=0", "limit-exceeded");
}

static const char *backfill(Time reserved, const char *options, const char *rows)
{
    static char raised[64];
    g_autoptr(Stage) stage = stage_new("\nSchedulerParameters=bf_resolution=60", NULL);
    g_autoptr(NodeSet) held = cluster_parse_nodes(&stage->site->cluster, "n1", NULL);
    stage->observer.planned(stage->checker, 0, stage_job(stage, "-N1 -n6"), reserved, held);
    JobRun *run = stage_place(stage, stage_job(stage, options), rows);
    run->starter = STARTED_BY_BACKFILL;
    g_strlcpy(raised, stage_begin(stage, run), sizeof raised);
    return raised;
}

TEST(check, backfill_delay)
{
    CHECK_TEXT(backfill(600, "-n3 -t 12", "n1 CPU_IDs=0-2"), "backfill-delay");
    CHECK_TEXT(backfill(600, "-n3 -t 11", "n1 CPU_IDs=0-2"), "");
    CHECK_TEXT(backfill(600, "-n3 -t 12", "n2 CPU_IDs=0-2"), "");
    CHECK_TEXT(backfill(DAY_S, "-n3 -t 2-0", "n1 CPU_IDs=0-2"), "");
    CHECK_TEXT(backfill(600, "-n2 -t 12", "n1 CPU_IDs=0-1"), "");
}

TEST(check, a_note_that_recurs_is_counted)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    JobRun *run =
        stage_place(stage, stage_job(stage, "-c2 --gpus=2"), "n1 CPU_IDs=0,4 GRES=gpu(IDX:0,2)");
    int described = 0;
    for (int i = 0; i < 500; i++) {
        described += *stage_begin(stage, run) != '\0';
        stage->observer.stopped(stage->checker, 0, run);
    }
    CHECK_INT(described, anomaly_quota(ANOMALY_GPUS_SPAN_SOCKETS));
    CHECK_INT(checker_counts(stage->checker)->found[ANOMALY_GPUS_SPAN_SOCKETS], 500);
}

static int64_t overfill_pool(Time first_stops)
{
    g_autoptr(Site) pool = site_new_pool(4, NULL, NULL);
    g_autoptr(Checker) checker = checker_new(pool, NULL, NULL);
    Observer observer = checker_observer(checker);
    const JobRun run = {.job = &(Job){.limit_s = 10}, .totals.cpus = 3};
    observer.started(checker, 0, &run);
    observer.started(checker, 10, &run);
    observer.stopped(checker, first_stops, &run);
    observer.stopped(checker, 20, &run);
    return checker_counts(checker)->found[ANOMALY_CORE_DOUBLE_BOOKED];
}

TEST(check, a_pool_may_be_overfull_only_within_a_second)
{
    CHECK_INT(overfill_pool(10), 0);
    CHECK_INT(overfill_pool(11), 1);
}

static const Reservation *reserve(Stage *stage, const char *pairs)
{
    const Reservation *reservation = site_parse_reservation(stage->site, pairs, 0, NULL);
    stage->observer.reserved(stage->checker, 0, reservation);
    return reservation;
}

static const char *start_in(Stage *stage, const Reservation *reservation, const char *options,
                            const char *rows)
{
    JobRun *run = stage_place(stage, stage_job(stage, options), rows);
    run->reservation = reservation;
    return stage_begin(stage, run);
}

TEST(check, other_jobs_stay_out_of_a_reservation)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    reserve(stage, "ReservationName=a StartTime=now+10min Duration=60 Nodes=n1 Users=u2");
    reserve(stage, "ReservationName=b StartTime=now Duration=60 Nodes=n2 CoreCnt=2 Users=u2");
    START("-n1 -t10", "n1 CPU_IDs=0", "");
    START("-n1 -t11", "n1 CPU_IDs=1", "ineligible-resource");
    CHECK_TEXT(stage->detail, "reservation a holds n1 within the job's time limit");
    START("-n1 -t10", "n2 CPU_IDs=2", "");
    START("-n1 -t10", "n2 CPU_IDs=1", "ineligible-resource");
}

TEST(check, a_job_stays_within_its_reservation)
{
    g_autoptr(Stage) stage = stage_new("", NULL);
    const Reservation *own = reserve(
        stage,
        "ReservationName=a StartTime=now Duration=60 Nodes=n1 CoreCnt=4 Users=u1 Flags=MAGNETIC");
    CHECK_TEXT(start_in(stage, own, "-n1 -t90 --reservation=a", "n1 CPU_IDs=0"), "");
    CHECK_TEXT(start_in(stage, own, "-n1 -t60", "n1 CPU_IDs=1"), "");
    CHECK_TEXT(start_in(stage, own, "-n1 -t61", "n1 CPU_IDs=2"), "ineligible-resource");
    CHECK_TEXT(start_in(stage, own, "-n1 -t9", "n1 CPU_IDs=4"), "ineligible-resource");
    own = reserve(stage, "ReservationName=b StartTime=now Duration=60 Nodes=n2 Users=u2");
    start_in(stage, own, "-n1 -t9 --reservation=b", "n2 CPU_IDs=0");
    CHECK_TEXT(stage->detail, "reservation b is not for the job's user or account");
}
