/* Shortcuts change no decision: random sites and workloads give the same run without them. */
#include "tests/sim/controller/replay.h"

#define PICK(dice, ...) pick(dice, (const char *const[]){__VA_ARGS__, NULL})

static const char *pick(GRand *dice, const char *const *choices)
{
    return choices[g_rand_int_range(dice, 0, (int)g_strv_length((char **)choices))];
}

static char *random_site(GRand *dice)
{
    GString *conf = g_string_new(
        CORES_AND_MEMORY
        "GresTypes=gpu\nLicenses=solver:3\nAccountingStorageTRES=gres/gpu\n"
        "AccountingStorageEnforce=limits,qos\nPriorityCalcPeriod=1\n"
        "NodeName=a[1-3] Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:a:4\n"
        "NodeName=b[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=16000 Gres=gpu:b:2 "
        "Weight=5\n"
        "NodeName=c[1-5] Sockets=2 CoresPerSocket=4 RealMemory=8000\n"
        "PartitionName=cpu Nodes=c[1-5] Default=YES\nPartitionName=gpu Nodes=a[1-3],b[1-2]\n"
        "PartitionName=urgent Nodes=a1,c[1-2] PriorityTier=5 PreemptMode=OFF\n");
    g_string_append_printf(conf, "SchedulerParameters=bf_interval=60%s",
                           PICK(dice, "", ",bf_window=60", ",bf_window=120,bf_resolution=300"));
    g_string_append(conf,
                    PICK(dice, "", ",bf_max_job_user=3",
                         ",bf_max_job_user=6,bf_max_job_array_resv=3", ",bf_max_job_user_part=4",
                         ",bf_max_job_part=9", ",bf_max_job_user=7,bf_max_job_part=11"));
    g_string_append(conf,
                    PICK(dice, "", "", ",bf_max_job_test=12",
                         ",bf_max_job_test=12,bf_node_space_size=500", ",bf_node_space_size=14"));
    g_string_append(conf,
                    PICK(dice, "\n", "\n", "\n", ",bf_window_linear=300,default_queue_depth=4\n",
                         ",bf_busy_nodes\n", ",bf_job_part_count_reserve=4\n",
                         ",bf_one_resv_per_job\n", ",assoc_limit_stop\n"));
    g_string_append_printf(conf, "PartitionName=side Nodes=c[4-5] %s\n",
                           PICK(dice, "", "MaxCPUsPerNode=6", "OverSubscribe=FORCE:2"));
    g_string_append(conf, PICK(dice, "",
                               "PriorityType=priority/"
                               "multifactor\nPriorityWeightAge=100\nPriorityWeightFairshare="
                               "1000\nPriorityWeightJobSize=500\n"));
    g_string_append(conf, PICK(dice, "", "", "",
                               "PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n",
                               "PreemptType=preempt/qos\nPreemptMode=CANCEL\n"));
    g_string_append(conf, PICK(dice, "", "TopologyPlugin=topology/tree\n"));
    scratch_file("topology.conf", "SwitchName=s0 Nodes=a[1-3],c[1-2]\nSwitchName=s1 "
                                  "Nodes=b[1-2],c[3-5]\nSwitchName=top Switches=s[0-1]\n");
    g_autofree char *accounts = g_strdup_printf(
        "QOS - 'normal'\nQOS - 'high':Priority=9:Preempt=+normal:MaxJobsPerUser=2\nCluster - "
        "'c':QOS='normal,high'\nParent - 'root'\n"
        "Account - 'lab':Fairshare=1%s\nParent - 'lab'\nUser - 'ann'\nUser - 'bob'\nUser - 'eve'\n",
        PICK(dice, "", ":GrpTRES=gres/gpu=9", ":GrpTRES=node=7", ":MaxJobs=5",
             ":GrpTRESRunMins=cpu=2000"));
    scratch_file("accounts.cfg", accounts);
    return g_string_free(conf, FALSE);
}

static char *random_jobs(GRand *dice)
{
    GString *jobs = g_string_new(NULL);
    for (int job = 1, now = 0; job <= 120; job++) {
        int minutes = g_rand_int_range(dice, 1, 60);
        now += g_rand_int_range(dice, 0, 90);
        g_string_append_printf(jobs, "%d %d", now, g_rand_int_range(dice, 1, 60 * minutes + 30));
        g_string_append_printf(jobs, " %s -t%d ", PICK(dice, "ann", "bob", "eve"), minutes);
        g_string_append(jobs, PICK(dice, "-c1", "-c2 --mem=5000", "-c6", "-n12", "-N3 --exclusive",
                                   "-p gpu --gres=gpu:a:1", "-p gpu --gres=gpu:a:3 -c4",
                                   "-p gpu --gres=gpu:b:1 -c2", "-p gpu -N2 --gres=gpu:b:2",
                                   "-p gpu --gpus=a:6", "-p urgent -c4", "-p side -c3",
                                   "-p cpu,gpu -c5", "-w c2 -c2"));
        g_string_append(jobs, PICK(dice, "", "", "", "", "", " --array=1-6", " --array=1-5%2",
                                   " --qos=high", " -L solver:2", " --time-min=1"));
        g_string_append_c(jobs, '\n');
        if (g_rand_int_range(dice, 0, 40) == 0)
            g_string_append_printf(jobs, "%d 300 ann -t9 -c4 : -t9 -p gpu --gres=gpu:b:1\n", now);
    }
    return g_string_free(jobs, FALSE);
}

static const char *whole_run(const char *trace, const char *options, const char *more)
{
    CHECK_TEXT(shell("gresim run %s --config $SCRATCH --force --out $SCRATCH/run.db %s %s", trace,
                     options, more)
                   .err,
               "");
    return query(scratch_path("run.db"), "SELECT * FROM jobs; SELECT * FROM placements; SELECT * "
                                         "FROM anomalies; SELECT * FROM pending_reasons");
}

static void check_both_ways(int seed, const char *trace, const char *options)
{
    const char *quick = whole_run(trace, options, "");
    CHECK_CONTAINS(quick, "|COMPLETED|");
    int differing_seed = strcmp(quick, whole_run(trace, options, "--no-shortcuts")) != 0 ? seed : 0;
    CHECK_INT(differing_seed, 0);
}

static int seed_count(int usual)
{
    const char *wanted = g_getenv("SEEDS");
    return wanted ? (int)g_ascii_strtoll(wanted, NULL, 10) : usual;
}

TEST(shortcuts, change_nothing_under_any_rules)
{
    for (int seed = 1; seed <= seed_count(24); seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autofree char *conf = random_site(dice), *jobs = random_jobs(dice);
        scratch_file("slurm.conf", conf);
        check_both_ways(seed, trace_of(jobs),
                        PICK(dice, "", "", "", "--set release_delay=20", "--policy easy",
                             "--policy conservative", "--policy fcfs"));
    }
}

TEST(shortcuts, change_nothing_where_running_jobs_are_reserved)
{
    for (int seed = 1; seed <= seed_count(12); seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autofree char *conf = random_site(dice), *jobs = random_jobs(dice);
        g_auto(GStrv) parts = g_strsplit(jobs, " -c", 0);
        g_autofree char *exclusive_jobs = g_strjoinv(" --exclusive -c", parts);
        scratch_file("slurm.conf", conf);
        check_both_ways(seed, trace_of(exclusive_jobs), "--set bf_running_job_reserve=yes");
    }
}

TEST(shortcuts, change_nothing_among_reservations)
{
    scratch_file("ids", "ID|Account|User|ParentName|Share\n1|lab||root|1\n2|lab|ann||1\n");
    scratch_file("res", "Name|ID|TimeStart|TimeEnd|NodeName|Flags|TRES|Assocs\n"
                        "few|1|2026-01-05T00:10:00|2026-01-05T00:50:00|a1,c[1-3]||cpu=9|2\n"
                        "few|1|2026-01-05T00:50:00|2026-01-05T03:00:00|c[2-4]||cpu=12|2\n"
                        "mag|2|2026-01-05T00:20:00|2026-01-05T01:10:00|a2,c5|MAGNETIC,HOURLY||2\n"
                        "mag|3|2026-01-05T01:20:00|2026-01-05T02:10:00|a2,c5|MAGNETIC,HOURLY||2\n"
                        "pull|4|2026-01-05T00:30:07|2026-01-05T04:00:00|b1,c2|MAGNETIC|cpu=9|1\n");
    for (int seed = 1; seed <= seed_count(12); seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autofree char *conf = random_site(dice), *jobs = random_jobs(dice);
        g_auto(GStrv) parts = g_strsplit(jobs, " -c1", 0);
        g_autofree char *some_reserved = g_strjoinv(" --reservation=few -c1", parts);
        scratch_file("slurm.conf", conf);
        check_both_ways(seed, trace_of(some_reserved),
                        PICK(dice, "", "", "", "--set release_delay=20", "--policy easy",
                             "--policy conservative", "--policy fcfs"));
        CHECK_TEXT(query(scratch_path("run.db"),
                         "SELECT detail FROM anomalies WHERE kind = 'ineligible-resource'"),
                   "");
    }
}

/* Partitions and kinds of node begin and end anywhere within the words of a node set. */
static char *random_wide_site(GRand *dice, int nodes)
{
    int gpus = g_rand_int_range(dice, 8, nodes / 3),
        middle = g_rand_int_range(dice, gpus + 8, nodes - 8);
    return g_strdup_printf(
        CORES_AND_MEMORY
        "GresTypes=gpu\n"
        "NodeName=n[1-%d] Sockets=2 CoresPerSocket=2 RealMemory=8000 Gres=gpu:2\n"
        "NodeName=n[%d-%d] Sockets=2 CoresPerSocket=2 RealMemory=8000 Weight=2\n"
        "PartitionName=all Nodes=ALL Default=YES\nPartitionName=low Nodes=n[1-%d]\n"
        "PartitionName=high Nodes=n[%d-%d] PriorityTier=2\n"
        "SchedulerParameters=bf_interval=120%s\n%s",
        gpus, gpus + 1, nodes, middle, middle + 1, nodes,
        PICK(dice, "", ",bf_resolution=300", ",bf_window=45", ",bf_max_job_user=5",
             ",bf_max_job_test=15", ",bf_window_linear=200", ",bf_running_job_reserve",
             ",bf_node_space_size=16"),
        PICK(dice, "", "", "", "PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n"));
}

static char *random_wide_jobs(GRand *dice, int nodes)
{
    GString *jobs = g_string_new(NULL);
    for (int job = 1, now = 0; job <= 70; job++) {
        int minutes = g_rand_int_range(dice, 2, 40), most = nodes >> g_rand_int_range(dice, 0, 5);
        int runtime_s = g_rand_int_range(dice, 1, 60 * minutes + 30);
        now += g_rand_int_range(dice, 0, 60);
        g_string_append_printf(jobs, "%d %d %s", now, runtime_s, PICK(dice, "ann", "bob", "eve"));
        g_string_append_printf(jobs, " -t%d -N%d", minutes, g_rand_int_range(dice, 1, most));
        g_string_append(jobs, PICK(dice, " --exclusive", " -c4", " -c3", " -c2", " --mem=5000"));
        g_string_append(jobs, PICK(dice, "\n", "\n", " -p low\n", " -p high\n", " -p low,high\n",
                                   " --gres=gpu:1\n", " --array=1-3\n", " --time-min=1\n"));
    }
    return g_string_free(jobs, FALSE);
}

TEST(shortcuts, change_nothing_on_hundreds_of_nodes)
{
    for (int seed = 1; seed <= seed_count(8); seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        int nodes = seed == 1 ? 300 : g_rand_int_range(dice, 65, 301);
        g_autofree char *conf = random_wide_site(dice, nodes),
                        *jobs = random_wide_jobs(dice, nodes);
        scratch_file("slurm.conf", conf);
        const char *policy = PICK(dice, "slurm", "slurm", "slurm", "slurm", "easy", "conservative");
        g_autofree char *options = g_strconcat("--policy ", policy, NULL);
        check_both_ways(seed, trace_of(jobs), options);
        if (g_str_equal(policy, "slurm"))
            CHECK_TEXT(query(scratch_path("run.db"),
                             "SELECT count(*) > 0 FROM ending WHERE starter = 'backfill'"),
                       "1\n");
    }
}

/* Here little happens from one cycle to the next, so most slots are recalled. */
TEST(shortcuts, change_nothing_over_long_waits)
{
    scratch_file("slurm.conf", CORES_AND_MEMORY
                 "GresTypes=gpu\n"
                 "SchedulerParameters=bf_interval=60,bf_resolution=300,bf_max_job_user=10,"
                 "bf_max_job_test=40,bf_node_space_size=500\n"
                 "NodeName=a[1-8] Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:a:4\n"
                 "NodeName=b[1-6] Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:b:2\n"
                 "NodeName=c[1-12] Sockets=2 CoresPerSocket=4 RealMemory=8000\n"
                 "PartitionName=cpu Nodes=c[1-12] Default=YES MaxTime=600\n"
                 "PartitionName=gpu Nodes=a[1-8],b[1-6] MaxTime=600\n");
    for (int seed = 1; seed <= seed_count(2); seed++) {
        shell("gresim generate --config $SCRATCH --jobs 2000 --load 1.1 --seed %d >$SCRATCH/trace",
              seed);
        check_both_ways(seed, "$SCRATCH/trace", "");
    }
}

/* Where memory is not tracked, the job's placement holds less than it asks for. */
TEST(shortcuts, a_job_over_its_limit_holds_no_nodes)
{
    scratch_file(
        "slurm.conf",
        "SelectTypeParameters=CR_Core\nAccountingStorageEnforce=limits\n"
        "NodeName=c[1-2] CPUs=8 RealMemory=8000\nPartitionName=cpu Nodes=ALL Default=YES\n");
    scratch_file("accounts.cfg", "Cluster - 'c'\nParent - 'root'\nAccount - 'lab'\nParent - 'lab'\n"
                                 "User - 'ann':GrpTRES=mem=1000\nUser - 'bob'\n");
    check_both_ways(1,
                    trace_of("0 3600 bob -t60 -c8 -w c1\n10 600 ann -t10 -N2 -c8 --mem=2000\n"
                             "20 600 bob -t10 -c8 -x c2\n30 600 bob -t120 -c8"),
                    "");
    CHECK_TEXT(starts(scratch_path("run.db")), "1@0 2@- 3@3600 4@30");
}

TEST(shortcuts, a_closed_partition_does_not_hide_jobs_in_a_reservation)
{
    scratch_file("slurm.conf", TWO_NODES);
    scratch_file("changes.conf",
                 "Time=2026-01-04T23:00:00 Until=2026-01-05T01:00:00 NodeName=n1 State=DOWN\n");
    scratch_file(
        "res.txt",
        "Name|TimeStart|TimeEnd|NodeName\nr|2026-01-05T00:00:00|2026-01-05T04:00:00|n[1-2]\n");
    check_both_ways(
        1, trace_of("0 600 ann -t10 -N2 --reservation=r\n0 600 ann -t10 -N2 --reservation=r"), "");
}

TEST(shortcuts, change_nothing_on_a_pool)
{
    for (int seed = 1; seed <= seed_count(4); seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autoptr(GString) jobs = g_string_new("; MaxProcs: 32\n");
        for (int job = 1; job <= 100; job++) {
            int runtime_s = g_rand_int_range(dice, 1, 600), cpus = g_rand_int_range(dice, 1, 33);
            g_string_append_printf(jobs, "%d %d 0 %d %d -1 -1 %d %d -1 1 1 1 -1 -1 -1 -1 -1\n", job,
                                   20 * job, runtime_s, cpus, cpus,
                                   g_rand_int_range(dice, 600, 3600));
        }
        const char *trace = scratch_file("trace.swf", jobs->str), *runs[2];
        for (int i = 0; i < 2; i++) {
            CHECK_TEXT(shell("gresim run %s --policy slurm --force --out $SCRATCH/run.db %s", trace,
                             i ? "--no-shortcuts" : "")
                           .err,
                       "");
            runs[i] = query(scratch_path("run.db"), "SELECT * FROM jobs");
        }
        CHECK_CONTAINS(runs[0], "|COMPLETED|");
        CHECK_TEXT(runs[0], runs[1]);
    }
}
