/* Priorities and usage against those of Slurm 26.05.3, as sprio and sshare showed them. */
#include "configs/config.h"
#include "sim/controller/share_tree.h"
#include "sim/controller/state.h"
#include "sim/policy/policies.h"
#include "tests/sim/controller/replay.h"
#include "workloads/sbatch.h"
#include "workloads/trace.h"

/* An engine that a test drives, and whose live jobs it looks at. */
typedef struct {
    Site *site;
    Trace *trace;
    Controller *ctld;
    GPtrArray *jobs;
    const JobRecord *newest;
} Bench;

static void note_job(void *self, G_GNUC_UNUSED Time now, const JobRun *run)
{
    ((Bench *)self)->newest = (const JobRecord *)run;
}

static Bench *bench_new(const char *conf, const char *more_conf, const char *accounts)
{
    g_autofree char *text = g_strconcat(conf, more_conf, NULL);
    ConfigFile files[] = {{"slurm.conf", text}, {"accounts.cfg", accounts}};
    Bench *self = g_new(Bench, 1);
    *self = (Bench){site_read(&(ConfigSource){.files = files, .file_count = 2}, NULL), trace_new(),
                    .jobs = g_ptr_array_new_with_free_func(g_free)};
    self->ctld = controller_new(self->site, &(ControllerOptions){policy_find("slurm", NULL)});
    controller_observe(self->ctld, &(Observer){self, .submitted = note_job});
    return self;
}

static void bench_free(Bench *self)
{
    controller_free(self->ctld);
    g_ptr_array_unref(self->jobs);
    trace_free(self->trace);
    site_free(self->site);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

static const JobRecord *submit(Bench *self, const char *options, int runtime_s)
{
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    Submission submission = {{NULL, self->jobs->len + 1, NOT_A_PART, NOT_A_PART},
                             controller_now(self->ctld),
                             runtime_s,
                             "u1"};
    CHECK(sbatch_submit(self->trace, &submission, (const char *const *)words, NULL, NULL));
    Job *job = g_new(Job, 1);
    *job = self->trace->jobs[self->trace->job_count - 1];
    g_ptr_array_add(self->jobs, job);
    controller_submit(self->ctld, job, 1, false);
    return self->newest;
}

static const char conf[] =
    "SelectType=select/cons_tres\n"
    "SelectTypeParameters=CR_Core_Memory\n"
    "DefMemPerCPU=1000\n"
    "GresTypes=gpu\n"
    "Licenses=solver:10\n"
    "AccountingStorageEnforce=associations,limits,qos\n"
    "AccountingStorageTRES=gres/gpu,gres/gpu:a100,license/solver\n"
    "PriorityType=priority/multifactor\n"
    "PriorityCalcPeriod=1\n"
    "PriorityWeightAssoc=1000\n"
    "PriorityWeightJobSize=100000\n"
    "PriorityWeightPartition=2000\n"
    "PriorityWeightQOS=3000\n"
    "PriorityWeightTRES=cpu=1000,mem=2000,node=300,billing=10000,gres/gpu=4000,gres/"
    "gpu:a100=500,license/solver=700\n"
    "NodeName=c[1-4] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=32000\n"
    "NodeName=g[1-2] Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=64000 CoreSpecCount=2 "
    "MemSpecLimit=4000 Gres=gpu:a100:4 Weight=5\n"
    "PartitionName=cpu Nodes=c[1-4] Default=YES MaxTime=600 PriorityJobFactor=4 "
    "TRESBillingWeights=CPU=1,Mem=0.3G,License/solver=2\n"
    "PartitionName=gpu Nodes=g[1-2] MaxTime=300 DefaultTime=60 PriorityJobFactor=10 "
    "TRESBillingWeights=CPU=0.5,Mem=0.1G,GRES/gpu=8\n"
    "PartitionName=all Nodes=ALL PriorityTier=2\n";

static const char accounts[] = "QOS - 'normal':Priority=10\n"
                               "QOS - 'high':Priority=40\n"
                               "Cluster - 'oracle':QOS='normal,high':DefaultQOS='normal'\n"
                               "Parent - 'root'\n"
                               "Account - 'bio':Priority=5\n"
                               "Account - 'ml'\n"
                               "Parent - 'bio'\n"
                               "User - 'u1':DefaultAccount='bio'\n"
                               "User - 'u2':DefaultAccount='bio':Priority=20\n"
                               "Parent - 'ml'\n"
                               "User - 'u3':DefaultAccount='ml'\n";

/* Each waited behind a job that held all nodes. A range of nodes is tried on more or fewer from one
 * cycle to the next, so it has no one priority after a tick. */
static const struct {
    const char *options, *partition;
    int at_first, after_a_tick, favouring_small, relative_to_time;
} recorded[] = {
    {"-t10", "cpu", 10865, 11409, 93148, 3691},
    {"--uid=u3 -t10 -c4 --nice=70", "cpu", 12600, 12600, 91648, 3822},
    {"-c4", "cpu", 12920, 12920, 91968, 2503},
    {"-t10 -n40", "cpu", 37412, 37412, 77814, 12234},
    {"-t10 -N2-4 -n8", "cpu", 24040, 0, 82137, 6485},
    {"-t10 -N2-4", "cpu", 19274, 0, 84890, 5433},
    {"-t10 -N2 --exclusive", "cpu", 19931, 36235, 84496, 5583},
    {"-t10 -n6 --hint=nomultithread", "cpu", 14235, 17496, 91182, 4443},
    {"-t10 -N2 --ntasks-per-node=4 --ntasks-per-core=1", "cpu", 24040, 28388, 82137, 6485},
    {"-t10 -n20 --ntasks-per-node=5", "cpu", 48994, 51167, 60903, 11772},
    {"-t10 -c2 --mem=0", "cpu", 12735, 12735, 94057, 5144},
    {"-t10 -c2 --mem=20G -L solver:3", "cpu", 13013, 13013, 94444, 5531},
    {"-t10 -w c[2-3]", "cpu", 19931, 21018, 84496, 5583},
    {"-t10 --mincpus=6", "cpu", 10865, 13583, 93148, 3691},
    {"-p gpu --gres=gpu:1", "gpu", 13467, 13467, 96074, 5004},
    {"-t10 -p gpu --gres=gpu:a100:2 -c4", "gpu", 16987, 16987, 96473, 8454},
    {"-t10 -p gpu --gpus=6", "gpu", 20411, 20954, 104824, 14021},
    {"-t10 -p gpu --gpus=2 --cpus-per-gpu=3 --mem-per-gpu=8G", "gpu", 18436, 18436, 95526, 8722},
    {"-t10 -p gpu --gres=gpu:1 --exclusive", "gpu", 13467, 20532, 96074, 6393},
    {"-t10 -p all -c4", "all", 12266, 12266, 91252, 3426},
    {"-t10 -p cpu,gpu -c4 --mem=16G", "cpu", 13361, 13361, 92162, 4336},
    {"-t10 -p cpu,gpu -c4 --mem=16G", "gpu", 14944, 14944, 93666, 5728},
    {"-t10 -p gpu,cpu -c4 --mem=16G", "gpu", 14389, 14389, 93354, 5471},
    {"-t10 -p gpu,cpu -c4 --mem=16G", "cpu", 12948, 12948, 91924, 4098},
    {"-t10 -p cpu,all -c4 --mem=16G", "all", 12798, 12798, 91349, 3522},
    {"-t10 -p cpu,all -c4 --mem=16G", "cpu", 13361, 13361, 92162, 4336},
    {"-t10 -p cpu,gpu --gres=gpu:2", "gpu", 13189, 13189, 95480, 5996},
};

/* sprio rounds a priority, and the controller cuts its fraction off. */
static void check_priority(const JobRecord *record, const char *partition, int real)
{
    const QueueEntry *entry = record->entries;
    while (entry && strcmp(entry->assoc->partition->name, partition) != 0)
        entry = entry->next;
    REQUIRE(entry);
    CHECK_INT(entry->priority + ((int)entry->priority == real - 1), real);
}

static Bench *full_cluster(const char *more_conf)
{
    Bench *bench = bench_new(conf, more_conf, accounts);
    submit(bench, "-p all -N6 --exclusive -t500", RUNS_UNTIL_STOPPED);
    controller_sleep(bench->ctld, 5);
    return bench;
}

TEST(priority, is_what_sprio_shows)
{
    for (size_t i = 0; i < G_N_ELEMENTS(recorded); i++) {
        g_autoptr(Bench) bench = full_cluster("");
        const JobRecord *record = submit(bench, recorded[i].options, 1);
        check_priority(record, recorded[i].partition, recorded[i].at_first);
        controller_sleep(bench->ctld, 65);
        if (recorded[i].after_a_tick)
            check_priority(record, recorded[i].partition, recorded[i].after_a_tick);
    }
}

TEST(priority, is_what_sprio_shows_under_flags)
{
    g_autoptr(Bench) small = full_cluster("PriorityFavorSmall=YES\nPriorityFlags=MAX_TRES\n");
    g_autoptr(Bench) relative =
        full_cluster("PriorityFlags=SMALL_RELATIVE_TO_TIME,MAX_TRES_GRES\n");
    for (size_t i = 0; i < G_N_ELEMENTS(recorded); i++) {
        check_priority(submit(small, recorded[i].options, 1), recorded[i].partition,
                       recorded[i].favouring_small);
        check_priority(submit(relative, recorded[i].options, 1), recorded[i].partition,
                       recorded[i].relative_to_time);
    }
}

TEST(priority, a_job_beyond_backfills_reach_is_sized_by_its_request)
{
    g_autoptr(Bench) bench = full_cluster("SchedulerParameters=bf_max_job_test=2\n");
    submit(bench, "-t10 -n40", 1);
    const JobRecord *second = submit(bench, "-t10 -N2 --exclusive", 1),
                    *third = submit(bench, "-t10 -N2 --exclusive", 1);
    controller_sleep(bench->ctld, 65);
    check_priority(second, "cpu", 36235);
    check_priority(third, "cpu", 19931);
}

#define MULTIFACTOR "PriorityType=priority/multifactor\nPriorityCalcPeriod=1\n"
#define USERS                                                                                      \
    "Cluster - 'c'\nParent - 'root'\nAccount - 'lab'\nParent - 'lab'\nUser - 'u1'\nUser - 'u2'\n"

/* One user's first ten minutes on a real cluster. */
TEST(priority, usage_is_what_sshare_shows)
{
    static const struct {
        int start, runtime_s;
        const char *options;
    } jobs[] = {{30, 161, "-c32 --mem=48000"},  {176, 105, "-c12 --gres=gpu:2 --mem=64G"},
                {225, 45, "-c32 --mem=48000"},  {240, 50, "-c8 --mem=32G"},
                {255, 162, "-c24 --mem=18000"}, {391, 19, "-c8 --mem=32G"},
                {391, 28, "-c24 --mem=18000"},  {511, 37, "-c12 --gres=gpu:1 --mem=96G"},
                {556, 73, "-c16 --mem=12000"}};
    g_autoptr(Bench) bench = bench_new(
        CORES_AND_MEMORY PROMPT MULTIFACTOR,
        "PriorityWeightFairshare=1\nPriorityDecayHalfLife=30\nGresTypes=gpu\n"
        "AccountingStorageTRES=gres/gpu\nNodeName=n CPUs=128 RealMemory=999999 Gres=gpu:2\n"
        "PartitionName=p Nodes=n Default=YES TRESBillingWeights=CPU=1,Mem=0.1G,GRES/gpu=16\n",
        USERS);
    Controller *ctld = bench->ctld;
    const ShareNode *user = first_assoc(submit(bench, "--hold", 1))->share;
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        controller_sleep(ctld, (int)(ctld->status.boot_time + jobs[i].start - ctld->clock.now));
        submit(bench, jobs[i].options, jobs[i].runtime_s);
    }
    controller_sleep(ctld, (int)(ctld->status.boot_time + 600 - ctld->clock.now));
    CHECK_INT((int)user->usage, 17893);
}

static const char *priorities(const char *database)
{
    return query(
        database,
        "SELECT group_concat(priority, ' ') FROM (SELECT priority FROM job ORDER BY sequence)");
}

TEST(priority, waiting_jobs_shrink_when_the_cluster_grows)
{
    scratch_file("changes.conf", "Time=2026-01-05T00:05:00 NodeName=n2 State=ARRIVE\n");
    CHECK_TEXT(priorities(replay(TWO_NODES MULTIFACTOR "PriorityWeightJobSize=1000\n",
                                 "0 600 u1 -c4\n10 1 u1 -c4 -w n1", "")),
               "1000 500\n");
}

/* A point of priority for each second of age. */
#define AGEING                                                                                     \
    ONE_NODE MULTIFACTOR                                                                           \
        "PriorityWeightAge=61440\nPriorityMaxAge=1024\nAccountingStorageEnforce=limits\n"

/* Job 3 takes job 2's place at 300 s, though job 4 is the next to start. Job 5 has waited less. */
TEST(priority, jobs_take_turns_to_accrue_in_the_order_of_submission)
{
    const char *jobs = "0 300 u2 -c4\n10 300 u1 -c4 --nice=-9000\n20 300 u1 -c4\n"
                       "30 300 u1 -c4 --nice=-5000\n310 300 u1 -c4";
    scratch_file("accounts.cfg", "QOS - 'normal':MaxJobsAccruePerUser=1\n" USERS);
    CHECK_TEXT(priorities(replay(AGEING, jobs, "")), "1 9290 600 5000 300\n");
}

TEST(priority, the_users_of_an_account_share_its_turns_to_accrue)
{
    const char *jobs = "0 300 u2 -c4\n10 300 u1 -c4\n20 300 u2 -c4\n30 300 u1 -c4\n40 300 u2 -c4";
    scratch_file("accounts.cfg", "QOS - 'normal':MaxJobsAccruePerAccount=2\n" USERS);
    CHECK_TEXT(priorities(replay(AGEING, jobs, "")), "1 290 580 600 600\n");
}

/* Tasks 0 and 1 take both places, and task 2 the first that comes free. That puts task 3 behind
 * job 3. */
TEST(priority, each_task_of_an_array_takes_a_turn_to_accrue)
{
    const char *jobs = "0 300 u2 -c4\n10 300 u1 -c4 --array=0-3\n20 300 u1 -c4";
    scratch_file("accounts.cfg", "QOS - 'normal':MaxJobsAccruePerUser=2\n" USERS);
    CHECK_TEXT(priorities(replay(AGEING, jobs, "")), "1 290 590 600 600 600\n");
    scratch_file("changes.conf", "Time=2026-01-05T00:07:00 PartitionName=main MaxTime=9999\n");
    CHECK_TEXT(priorities(replay(AGEING, jobs, "")), "1 290 590 600 600 600\n");
}

TEST(priority, a_requeued_job_ages_anew)
{
    const char *jobs = "0 900 u1 -c4\n300 600 u2 -c4 -p urgent";
#define REQUEUES                                                                                   \
    AGEING "PartitionName=urgent Nodes=ALL "                                                       \
           "PriorityTier=2\nPreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n"
    CHECK_TEXT(priorities(replay(REQUEUES, jobs, "")), "479 1\n");
    CHECK_TEXT(priorities(replay(REQUEUES "PriorityFlags=ACCRUE_ALWAYS\n", jobs, "")), "600 1\n");
}
