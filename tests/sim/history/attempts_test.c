/* Requeued jobs, jobs that never ran and runaway records, from an export to the stored run. */
#include "tests/sim/history/past.h"

static const char SITE[] = "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core\n"
                           "NodeName=big CPUs=8\nNodeName=small CPUs=4\n"
                           "PartitionName=p Nodes=ALL Default=YES\n";

/* Rows of "JobID|State|Submit|Eligible|Start|End|Elapsed|Timelimit|NCPUS", with @ for the day. */
static const char *replay(const char *rows, const char *options)
{
    g_auto(GStrv) parts = g_strsplit(rows, "@", -1);
    g_autofree char *body = g_strjoinv(PAST_DAY "T", parts);
    g_autofree char *text =
        g_strconcat("JobID|State|Submit|Eligible|Start|End|Elapsed|Timelimit|NCPUS\n", body, NULL);
    past_site(SITE);
    scratch_file("jobs.txt", text);
    return past_replay(options);
}

/* The start and length of each attempt, in minutes. */
static const char *attempts(void)
{
    return query(scratch_path("run.db"),
                 "SELECT DISTINCT start_time % 86400 / 60, (end_time - start_time) / 60 "
                 "FROM placements WHERE job_id = '1' ORDER BY 1");
}

TEST(attempts, those_that_a_job_requeued_itself_are_work)
{
    const char *rows = "1|REQUEUED|@00:00:00|@00:00:00|@00:00:00|@01:00:00|01:00:00|90|8\n"
                       "1|REQUEUED|@01:00:00|@01:02:01|@01:30:00|@02:00:00|00:30:00|90|8\n"
                       "1|COMPLETED|@02:00:00|@02:02:01|@02:02:01|@02:12:01|00:10:00|90|8\n";
    replay(rows, "");
    CHECK_TEXT(attempts(), "0|60\n62|30\n94|10\n");
    replay(rows, "--policy recorded");
    CHECK_TEXT(query(scratch_path("run.db"), "SELECT attempts, wait_s, work_s FROM job"),
               "3|1679|6000\n");
}

TEST(attempts, a_scrontab_entry_runs_at_each_of_its_times)
{
    replay("1|COMPLETED|@00:00:00|@01:00:00|@01:00:00|@01:05:00|00:05:00|10|8\n"
           "1|FAILED|@01:05:00|@02:00:00|@02:20:00|@02:21:00|00:01:00|10|8\n"
           "1|COMPLETED|@02:21:00|@03:00:00|@03:00:00|@03:07:00|00:07:00|10|8\n"
           "1|PENDING|@03:07:00|@04:00:00|Unknown|Unknown|00:00:00|10|8\n",
           "");
    CHECK_TEXT(attempts(), "60|5\n120|1\n180|7\n");
}

TEST(attempts, those_that_preemption_ended_are_the_replays_to_decide)
{
    replay("1|PREEMPTED|@00:00:00|@00:00:00|@00:00:00|@00:20:00|00:20:00|90|8\n"
           "1|COMPLETED|@00:20:00|@00:22:01|@01:00:00|@02:00:00|01:00:00|90|8\n",
           "");
    CHECK_TEXT(attempts(), "0|60\n");
}

TEST(attempts, a_runaway_record_ends_at_its_limit)
{
    CHECK_TEXT(replay("1|RUNNING|@00:00:00|@00:00:00|@00:00:00|Unknown|200-00:00:00|60|8\n"
                      "2|COMPLETED|@09:00:00|@09:00:00|@09:00:00|@09:01:00|00:01:00|60|8\n",
                      ""),
               "1 TIMEOUT\n2 32400 big\n");
    CHECK_TEXT(attempts(), "0|60\n");
}

TEST(attempts, a_job_that_never_ran_keeps_nobody_off_nodes_where_it_could_start)
{
    CHECK_CONTAINS(replay("1|COMPLETED|@00:00:00|@00:00:00|@00:00:00|@12:00:00|12:00:00|780|8\n"
                          "2|COMPLETED|@00:30:00|@00:30:00|@12:00:00|@13:00:00|01:00:00|780|12\n"
                          "3|CANCELLED|@01:00:00|@01:00:00|None|@11:00:00|00:00:00|600|4\n"
                          "4|COMPLETED|@02:00:00|@02:00:00|@02:00:20|@02:30:20|00:30:00|60|4\n",
                          ""),
                   "3 CANCELLED\n4 72");
}
