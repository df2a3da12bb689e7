#include "tests/sim/controller/replay.h"

TEST(waiting, dependencies_follow_their_parents)
{
    const char *db =
        replay(TWO_NODES,
               "0 100 ann -c1\n0 200 ann -t1\n0 5 ann -d afterok:1\n0 5 ann -d afterok:2\n0 5 ann "
               "-d afternotok:2\n0 5 ann -d after:1+2\n0 5 ann -d afterany:999",
               "");
    CHECK_TEXT(starts(db), "1@0 2@0 3@100 4@- 5@60 6@120 7@0");
    CHECK_TEXT(query(db, "SELECT wait FROM jobs WHERE job_id = '3'"), "0\n");
}

TEST(waiting, a_delay_does_not_hold_up_an_alternative)
{
    const char *db = replay(TWO_NODES,
                            "0 100 ann -c1\n0 5 ann -d after:1+10?afterany:1\n"
                            "0 5 ann -d after:1+10,afterany:1\n0 5 ann -d after:1+1?afterany:1",
                            "");
    CHECK_TEXT(starts(db), "1@0 2@100 3@600 4@60");
}

TEST(waiting, a_singleton_waits_for_a_younger_namesake_that_runs)
{
    const char *db =
        replay(TWO_NODES, "0 100 ann -Jx\n1 5 ann -Jx -d singleton\n2 198 ann -Jx", "");
    CHECK_TEXT(starts(db), "1@0 2@200 3@2");
}

TEST(waiting, aftercorr_pairs_tasks)
{
    const char *db =
        replay(TWO_NODES, "0 100 ann --array=1-2%1\n0 5 ann --array=1-2 -d aftercorr:1", "");
    CHECK_TEXT(starts(db), "1_1@0 1_2@100 2_1@100 2_2@200");
}

TEST(waiting, tasks_of_an_array_share_their_reasons)
{
    const char *db = replay(ONE_NODE, "0 100 ann -c4 --array=1-3", "");
    CHECK_TEXT(starts(db), "1_1@0 1_2@100 1_3@200");
    CHECK_CONTAINS(shell("gresim explain %s 1_3", db).out, "Resources");
}

TEST(waiting, components_start_together)
{
    const char *db =
        replay(TWO_NODES, "0 100 ann -c4 -t5\n1 10 bob -c4 -t5 : -c4 -t5\n2 500 eve -c1 -t20", "");
    CHECK_TEXT(starts(db), "1@0 2+0@100 2+1@100 3@110");
}

static void close_partition_for_ten_minutes(void)
{
    scratch_file("changes.conf", "Time=2026-01-05T00:00:00 PartitionName=main State=DOWN\n"
                                 "Time=2026-01-05T00:10:00 PartitionName=main State=UP\n");
}

TEST(waiting, the_time_that_a_partition_is_down_counts_as_waiting)
{
    close_partition_for_ten_minutes();
    const char *db = replay(ONE_NODE, "100 9 ann -c1", "");
    CHECK_TEXT(starts(db), "1@600");
    CHECK_TEXT(query(db, "SELECT wait FROM jobs"), "500\n");
}

TEST(waiting, components_see_their_partition_come_back)
{
    close_partition_for_ten_minutes();
    CHECK_TEXT(starts(replay(TWO_NODES, "100 9 ann -c4 : -c4", "")), "1+0@600 1+1@600");
    CHECK_TEXT(starts(replay(TWO_NODES, "100 9 ann -c4 : -c4", "--policy easy")),
               "1+0@600 1+1@600");
}

TEST(waiting, a_partition_keeps_its_rows_apart_when_its_tier_changes)
{
    scratch_file("changes.conf", "Time=2026-01-05T00:00:05 PartitionName=main PriorityTier=3\n");
    const char *db = replay(CORES_AND_MEMORY PROMPT
                            "NodeName=n1 CPUs=4 RealMemory=1000\n"
                            "PartitionName=main Nodes=ALL Default=YES OverSubscribe=FORCE:2\n",
                            "0 100 ann -c4\n10 100 ann -c4\n20 100 ann -c4", "");
    CHECK_TEXT(starts(db), "1@0 2@10 3@100");
}

TEST(waiting, a_later_component_holds_the_whole_job)
{
    CHECK_TEXT(starts(replay(TWO_NODES,
                             "0 100 ann -c1\n0 9 ann -c1 : -c1 -d afterok:1\n"
                             "0 9 bob -c1 : -c1 --begin=2026-01-05T00:05:00",
                             "")),
               "1@0 2+0@100 2+1@100 3+0@300 3+1@300");
}

TEST(waiting, a_later_component_takes_the_others_with_it)
{
    CHECK_TEXT(
        states(replay(ONE_NODE,
                      "0 900 ann -c4\n1 9 bob -c1 : -c1 -t5 --deadline=2026-01-05T00:10:00", "")),
        "COMPLETED DEADLINE DEADLINE");
}

TEST(waiting, components_count_together_against_a_licence)
{
    CHECK_TEXT(starts(replay(ONE_NODE "Licenses=solver:2\n",
                             "0 100 ann -L solver\n1 9 bob -L solver : -L solver", "")),
               "1@0 2+0@100 2+1@100");
}

TEST(waiting, a_job_does_not_wait_for_one_that_comes_after_it)
{
    CHECK_TEXT(
        starts(replay(ONE_NODE, "0 100 ann -c1\n0 9 ann -d afterany:1:3\n50 500 ann -c1", "")),
        "1@0 2@100 3@50");
}

TEST(waiting, a_submit_limit_lets_the_oldest_job_in_whose_own_limits_allow_it)
{
    scratch_file("accounts.cfg", "Cluster - 'c'\nParent - 'root'\nAccount - 'lab':GrpSubmitJobs=2\n"
                                 "Parent - 'lab'\nUser - 'ann':MaxSubmitJobs=1\n"
                                 "User - 'bob'\nUser - 'eve'\n");
    CHECK_TEXT(
        starts(replay_file(
            ONE_NODE "AccountingStorageEnforce=limits\n",
            "JobID|Submit|Elapsed|User|NCPUS\n1|1767571200|500|ann|1\n2|1767571200|100|bob|1\n"
            "3|1767571201|9|ann|1\n4|1767571202|100|eve|1\n5|1767571203|100|bob|1\n6|1767571204|"
            "100|eve|1\n",
            "--policy fcfs")),
        "1@0 2@0 3@500 4@100 5@200 6@300");
}

TEST(waiting, a_licence_that_is_named_twice_is_needed_twice)
{
    const char *db = replay(ONE_NODE "Licenses=solver:2\n",
                            "0 100 ann -L solver\n0 9 ann -L solver,solver\n"
                            "0 9 ann -L solver:2,solver",
                            "");
    CHECK_TEXT(starts(db), "1@0 2@100 3@-");
    CHECK_TEXT(states(db), "COMPLETED COMPLETED REJECTED");
}
