#include "tests/sim/controller/replay.h"

TEST(lifecycle, a_time_limit_ends_the_job)
{
    const char *db = replay(ONE_NODE, "0 500 ann -c4 -t1\n0 10 bob -c4 -t1", "");
    CHECK_TEXT(starts(db), "1@0 2@60");
    CHECK_TEXT(states(db), "TIMEOUT COMPLETED");
    CHECK_TEXT(
        starts(replay(ONE_NODE "OverTimeLimit=2\n", "0 500 ann -c4 -t1\n0 10 bob -c4 -t1", "")),
        "1@0 2@180");
}

TEST(lifecycle, nodes_come_free_after_the_release_delay)
{
    CHECK_TEXT(starts(replay(ONE_NODE, "0 50 ann -c1\n0 90 ann -c2\n1 10 bob -c2",
                             "--set release_delay=7")),
               "1@0 2@0 3@57");
}

TEST(lifecycle, refused_jobs_are_kept_with_their_reason)
{
    const char *db = replay(ONE_NODE, "0 9 ann -c5\n0 9 ann -p gone\n0 9 ann -N2\n0 9 ann -c1", "");
    CHECK_TEXT(states(db), "REJECTED REJECTED REJECTED COMPLETED");
    CHECK_CONTAINS(shell("gresim explain %s 2", db).out, "Invalid partition name");
}

TEST(lifecycle, a_job_that_can_never_start_does_not_hang_the_run)
{
    const char *db = replay(ONE_NODE, "0 9 ann --hold\n5 9 ann --dependency=afterok:1", "");
    CHECK_TEXT(states(db), "PENDING PENDING");
}

/* Behind a job that never fits, the second preempts the third but never gets its nodes. */
TEST(lifecycle, endless_preemption_does_not_hang_the_run)
{
    const char *db =
        replay(CORES_AND_MEMORY "PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n"
                                "NodeName=n[1-4] CPUs=4 RealMemory=1000\n"
                                "PartitionName=main Nodes=ALL Default=YES MaxTime=100\n"
                                "PartitionName=side Nodes=n[2-4] PriorityTier=2\n",
               "0 1000 ann -N2 -c4 -p main,side : -N3 -c4\n"
               "120 100 ann -N3 -c4 -p side -t30\n240 100 ann -N2 -c4",
               "");
    CHECK_TEXT(query(db, "SELECT max(attempt) FROM placements"), "1000\n");
}

TEST(lifecycle, singleton_waits_for_namesakes_whatever_follows_the_word)
{
    const char *db = replay(ONE_NODE, "0 9 ann -J twin\n0 9 ann -J twin -d singleton:1", "");
    CHECK_TEXT(states(db), "COMPLETED COMPLETED");
    CHECK_TEXT(starts(db), "1@0 2@9");
}

TEST(lifecycle, the_size_of_a_refused_job_does_not_overflow)
{
    const char *db = replay(ONE_NODE, "0 9 ann -N65536 --ntasks-per-node=65536 -C none", "");
    CHECK_TEXT(query(db, "SELECT cpus FROM jobs"), "2147483647\n");
}

TEST(lifecycle, a_deadline_drops_a_job_that_cannot_meet_it)
{
    const char *db =
        replay(ONE_NODE, "0 900 ann -c4 -t20\n0 9 bob -t5 --deadline=2026-01-05T00:10:00", "");
    CHECK_TEXT(states(db), "COMPLETED DEADLINE");
}

TEST(lifecycle, a_restart_while_a_job_is_completing_is_no_drift)
{
    const char *db =
        replay(ONE_NODE, "0 50 ann -c1\n0 200 ann -c1", "--set release_delay=30 --restart-every 1");
    CHECK_TEXT(query(db, "SELECT count(*) FROM anomalies"), "0\n");
}

#define SACCT "JobID|User|State|Submit|Eligible|Start|End|Elapsed|Timelimit|ReqCPUS|NodeList\n"
#define AT(minute) "2026-01-05T00:" #minute ":00|"

TEST(history, cannot_be_loaded_from_submissions_alone)
{
    scratch_file("slurm.conf", ONE_NODE);
    Outcome outcome =
        shell("gresim run %s --config $SCRATCH --policy recorded", trace_of("0 9 ann -c1"));
    CHECK_INT(outcome.status, 2);
    CHECK_CONTAINS(outcome.err, "Start column");
}

TEST(history, a_job_is_held_until_it_was_eligible)
{
    const char *db = replay_file(
        ONE_NODE, SACCT "1|ann|COMPLETED|" AT(00) AT(10) AT(20) AT(21) "00:01:00|00:05:00|1|n1\n",
        "");
    CHECK_TEXT(starts(db), "1@600");
    CHECK_TEXT(starts(replay_file(ONE_NODE,
                                  SACCT "1|ann|COMPLETED|" AT(00) AT(10) AT(20)
                                      AT(21) "00:01:00|00:05:00|1|n1\n",
                                  "--policy recorded")),
               "1@1200");
}

TEST(history, a_limit_that_was_raised_above_the_partition_s_stands)
{
    const char *site = ONE_NODE "PartitionName=short Nodes=ALL MaxTime=5\n";
    const char *trace = "JobID|User|Partition|State|Submit|Start|End|Timelimit|ReqCPUS\n"
                        "1|ann|short|COMPLETED|" AT(00) AT(00) AT(20) "00:30:00|1\n";
    const char *db = replay_file(site, trace, "");
    CHECK_TEXT(query(db, "SELECT state, end_time - start_time FROM jobs"), "COMPLETED|1200\n");
    CHECK_TEXT(states(replay_file(site, trace, "--policy easy")), "COMPLETED");
    CHECK_TEXT(states(replay_file(site, trace, "--set partition.short.MaxTime=5")), "COMPLETED");
    CHECK_TEXT(states(replay_file(site, trace, "--set partition.short.MaxTime=6")), "COMPLETED");
    CHECK_TEXT(states(replay_file(site, trace, "--set partition.short.MaxTime=4")), "REJECTED");
}

TEST(history, a_job_cancelled_in_the_queue_blocks_until_then)
{
    const char *db =
        replay_file(ONE_NODE,
                    SACCT "1|ann|COMPLETED|" AT(00) AT(00) AT(00)
                        AT(30) "00:30:00|00:40:00|2|n1\n"
                               "2|bob|CANCELLED|" AT(01)
                                   AT(01) "None|" AT(10) "00:00:00|00:40:00|4|None assigned\n"
                                                         "3|eve|COMPLETED|" AT(02) AT(02) AT(10)
                                                             AT(11) "00:01:00|00:50:00|1|n1\n",
                    "");
    CHECK_TEXT(starts(db), "1@0 2@- 3@600");
    CHECK_TEXT(states(db), "COMPLETED CANCELLED COMPLETED");
}

TEST(history, the_window_opens_on_the_jobs_that_were_running)
{
    const char *trace = SACCT "1|ann|COMPLETED|" AT(00) AT(00) AT(08)
        AT(18) "00:10:00|00:40:00|4|n2\n"
               "2|bob|COMPLETED|" AT(12) AT(12) AT(18) AT(19) "00:01:00|00:40:00|8|n[1-2]\n";
    CHECK_TEXT(starts(replay_file(TWO_NODES, trace, "")), "1@0 2@720");
    const char *db = replay_file(TWO_NODES, trace, "--from 2026-01-05T00:10:00");
    CHECK_TEXT(starts(db), "1@480 2@1080");
    CHECK_TEXT(query(db, "SELECT nodelist FROM jobs WHERE job_id = '1'"), "n2\n");
}

TEST(lifecycle, a_rule_that_shortens_the_limit_cuts_a_recorded_job_off)
{
    scratch_file("rules", "time>1:00:00 -> --time=60\n");
    const char *db = replay_file(
        ONE_NODE,
        "JobID|User|State|Submit|Start|End|Timelimit|ReqCPUS\n"
        "1|ann|COMPLETED|2026-01-05T00:00:00|2026-01-05T00:00:00|2026-01-05T03:00:00|04:00:00|1\n"
        "2|ann|COMPLETED|2026-01-05T00:00:00|2026-01-05T00:00:00|2026-01-05T00:40:00|00:30:00|1\n",
        "--rewrite $SCRATCH/rules");
    CHECK_TEXT(query(db, "SELECT state, end_time - start_time FROM jobs ORDER BY job_id"),
               "TIMEOUT|3600\nCOMPLETED|2400\n");
}
