#include "tests/sim/controller/replay.h"

/* "ID SUBMIT RUN PROCESSORS ESTIMATE" a line, on 10 processors. */
static const char *pool_starts(const char *policy, const char *jobs)
{
    scratch_file("jobs", jobs);
    Outcome outcome = shell("cd $SCRATCH && awk '{print $1, $2, -1, $3, $4, -1, -1, $4, $5, -1, 1, "
                            "1, 1, 1, 1, 1, -1, -1}' jobs >t.swf && "
                            "gresim run t.swf --processors 10 --policy %s --force --out run.db",
                            policy);
    CHECK_TEXT(outcome.err, "");
    return query(scratch_path("run.db"),
                 "SELECT group_concat(start_time, ' ') FROM (SELECT * FROM jobs ORDER BY job_id)");
}

/* Job 4 fits beside job 2, but not beside job 3. */
static const char contested[] =
    "1 0 100 6 100\n2 1 100 6 100\n3 2 100 10 100\n4 3 500 4 500\n5 4 50 4 50\n";

TEST(textbook, the_policies_differ_in_whom_they_protect)
{
    CHECK_TEXT(pool_starts("fcfs", contested), "0 100 200 300 300\n");
    CHECK_TEXT(pool_starts("easy", contested), "0 100 503 3 200\n");
    CHECK_TEXT(pool_starts("conservative", contested), "0 100 200 300 4\n");
}

TEST(textbook, conservative_moves_promises_up_after_an_early_end)
{
    CHECK_TEXT(pool_starts("conservative", "1 0 10 10 100\n2 1 10 10 100\n3 2 10 10 100\n"),
               "0 10 20\n");
}

TEST(textbook, a_job_at_its_limit_is_gone_before_its_end_is_handled)
{
    CHECK_TEXT(pool_starts("easy", "1 0 100 5 100\n2 0 100 5 200\n3 50 10 10 10\n4 100 10 5 10\n"),
               "0 0 110 100\n");
}

TEST(textbook, slurm_runs_on_a_pool)
{
    CHECK_TEXT(pool_starts("slurm", contested), "0 101 202 303 30\n");
}

TEST(textbook, they_run_on_a_cluster)
{
    const char *jobs =
        "0 120 ann -c4 -t2\n1 120 bob -N2 -n8 -t2\n2 600 eve -c4 -t10\n3 60 eve -c4 -t1";
    CHECK_TEXT(starts(replay(TWO_NODES, jobs, "--policy fcfs")), "1@0 2@120 3@240 4@240");
    CHECK_TEXT(starts(replay(TWO_NODES, jobs, "--policy easy")), "1@0 2@120 3@240 4@3");
    CHECK_TEXT(starts(replay(TWO_NODES, jobs, "--policy conservative")), "1@0 2@120 3@240 4@3");
}

TEST(textbook, partitions_without_common_nodes_do_not_block_each_other)
{
    const char *conf = CORES_AND_MEMORY "NodeName=n[1-2] CPUs=4 RealMemory=1000\nPartitionName=a "
                                        "Nodes=n1\nPartitionName=b Nodes=n2\n";
    CHECK_TEXT(
        starts(replay(conf, "0 100 ann -p a -c4\n1 9 ann -p a -c4\n2 9 bob -p b", "--policy fcfs")),
        "1@0 2@100 3@2");
}

TEST(textbook, easy_finds_small_jobs_far_down_a_long_line)
{
    g_autoptr(GString) jobs = g_string_new("1000 0 5000 9 5000\n");
    for (int id = 1001; id < 1400; id++)
        g_string_append_printf(jobs, id % 7 ? "%d 1 10 10 10\n" : "%d 1 10 1 10\n", id);
    g_autoptr(GString) expected = g_string_new("0");
    for (int id = 1001, small = 0, large = 0; id < 1400; id++)
        g_string_append_printf(expected, " %d", id % 7 ? 5000 + 10 * large++ : 1 + 10 * small++);
    CHECK_TEXT(pool_starts("easy", jobs->str), g_string_append_c(expected, '\n')->str);
}

TEST(textbook, a_job_outlasts_a_spent_budget_on_an_idle_cluster)
{
    scratch_file("accounts.cfg",
                 "Cluster - 'c'\nParent - 'root'\n"
                 "Account - 'lab':GrpTRESMins=cpu=5\nParent - 'lab'\nUser - 'ann'\n");
    const char *options[] = {"--policy fcfs", "--policy easy", "--policy conservative"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        CHECK_TEXT(
            starts(replay(ONE_NODE "AccountingStorageEnforce=limits\n"
                                   "PriorityType=priority/multifactor\nPriorityDecayHalfLife=30\n",
                          "0 240 ann -c4 -t4\n1 10 ann -c1 -t1", options[i])),
            "1@0 2@3840");
}
