/* Limits that were not then what they are today. Backfill runs each second, so starts are exact. */
#include "tests/sim/history/past.h"

#define AT(clock) "Time=" PAST_DAY "T" clock

/* One node of 8 CPUs. ann and bob are in bio, under science, and use the QOS q. */
static void site(const char *qos, const char *science, const char *more)
{
    g_autofree char *files = g_strdup_printf(
        "AccountingStorageEnforce=limits,qos PriorityDecayHalfLife=0 DefMemPerCPU=5\n"
        "SchedulerParameters=batch_sched_delay=0,bf_interval=1\n"
        "NodeName=n1 CPUs=8 RealMemory=8000\nPartitionName=p Nodes=n1 Default=YES\n%s\n"
        "-- accounts.cfg\nQOS - 'q':%s\nCluster - 'c':QOS='q'\nAccount - 'science':%s\n"
        "Parent - 'science'\nAccount - 'bio'\nParent - 'bio'\nUser - 'ann'\nUser - 'bob'\n%s",
        *more == '-' ? "" : more, qos, science, *more == '-' ? more : "");
    past_site(files);
}

/* Submitted together, and run one after the other. */
static const char in_turn[] = "1 ann bio q p n1 1 0 0 600\n"
                              "2 ann bio q p n1 1 0 600 1200\n"
                              "3 ann bio q p n1 1 0 1200 1800\n";

static void check_starts(const char *options, const char *starts)
{
    g_autofree char *plain = g_strconcat(options, " --no-shortcuts", NULL);
    g_autofree char *lines = g_strconcat(starts, "\n", NULL);
    CHECK_TEXT(past_replay(plain), lines);
    CHECK_TEXT(past_replay(options), lines);
    CHECK_TEXT(query(scratch_path("run.db"), "SELECT count(*) FROM anomalies"), "0\n");
}

TEST(dated_limits, a_raised_limit_wakes_the_jobs_that_it_held)
{
    past_jobs(in_turn);
    site("MaxJobsPU=1", "", "-- changes.conf\n" AT("00:05:00") " QOS=q MaxJobsPU=2");
    check_starts("", "1 0 n1\n2 300 n1\n3 600 n1");
    site("", "GrpTRES=cpu=1", "-- changes.conf\n" AT("00:05:00") " Account=science GrpTRES=-1");
    check_starts("", "1 0 n1\n2 300 n1\n3 300 n1");
    site("MaxSubmitJobsPU=1", "", "-- changes.conf\n" AT("00:05:00") " QOS=q MaxSubmitPU=2");
    check_starts("", "1 0 n1\n2 300 n1\n3 600 n1");
}

TEST(dated_limits, a_new_limit_counts_the_jobs_that_run_already)
{
    past_jobs("1 ann bio q p n1 2 0 0 600\n2 bob bio q p n1 2 400 600 900\n");
    site("", "", "-- changes.conf\n" AT("00:05:00") " Account=bio GrpTRES=cpu=3");
    check_starts("", "1 0 n1\n2 600 n1");
    site("", "", "-- changes.conf\n" AT("00:05:00") " Duration=3 Account=bio GrpTRES=cpu=3");
    check_starts("", "1 0 n1\n2 480 n1");
}

TEST(dated_limits, users_inherit_a_change_unless_they_or_a_qos_have_their_own)
{
    past_jobs(in_turn);
    site("", "MaxJobs=1", "-- changes.conf\n" AT("00:05:00") " Account=science MaxJobs=3");
    check_starts("", "1 0 n1\n2 300 n1\n3 300 n1");
    site("", "MaxJobs=1",
         "-- changes.conf\n" AT("00:05:00") " Account=science MaxJobs=3\n" AT(
             "00:01:00") " Until=" PAST_DAY "T00:08:00 User=ann Account=bio MaxJobs=2");
    check_starts("", "1 0 n1\n2 60 n1\n3 480 n1");
    site("MaxJobsPU=1", "MaxJobs=2", "-- changes.conf\n" AT("00:05:00") " QOS=q MaxJobsPU=-1");
    check_starts("", "1 0 n1\n2 300 n1\n3 600 n1");
}

TEST(dated_limits, priorities_and_shares_change_the_order_of_waiting_jobs)
{
    past_jobs("1 ann bio q p n1 8 0 0 900\n2 ann bio q p n1 8 1 900 1000\n3 bob bio q p n1 8 2 "
              "1000 1100\n");
    site("", "", "-- changes.conf\n" AT("00:05:00") " User=bob Priority=5");
    check_starts("", "1 0 n1\n2 900 n1\n3 1000 n1");
    check_starts("--set PriorityWeightAssoc=100", "1 0 n1\n2 1000 n1\n3 900 n1");
    site("", "", "-- changes.conf\n" AT("00:05:00") " User=bob Fairshare=0");
    check_starts("--set PriorityWeightFairshare=100", "1 0 n1\n2 900 n1\n3 1000 n1");
    site("", "", "-- changes.conf\n" AT("01:00:00") " User=bob Fairshare=0");
    check_starts("--set PriorityWeightFairshare=100", "1 0 n1\n2 1000 n1\n3 900 n1");
}

TEST(dated_limits, a_bad_line_names_its_fault)
{
    static const char *const lines[][2] = {
        {AT("00:05:00") " QOS=r MaxJobs=2", "changes.conf:1: the site has no such QOS as r"},
        {AT("00:05:00") " User=ann Account=science MaxJobs=2", "no such association as ann"},
        {AT("00:05:00") " QOS=q Flags=NoDecay", "Flags=NoDecay cannot be dated"},
        {AT("00:05:00") " QOS=q MaxJobs=few", "MaxJobs=few: expected a count"},
        {AT("00:05:00") " QOS=q", "the line changes nothing"},
        {"QOS=q MaxJobs=2", "a change needs Time="},
    };
    past_jobs(in_turn);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autofree char *changes = g_strconcat("-- changes.conf\n", lines[i][0], NULL);
        site("", "", changes);
        CHECK_CONTAINS(past_replay(""), lines[i][1]);
    }
}

TEST(dated_limits, a_set_holds_throughout_unless_it_repeats_the_files)
{
    past_jobs(in_turn);
    site("MaxJobsPU=1", "", "-- changes.conf\n" AT("00:05:00") " QOS=q MaxJobsPU=3");
    check_starts("--set qos.q.MaxJobsPerUser=1", "1 0 n1\n2 300 n1\n3 300 n1");
    check_starts("--set qos.q.MaxJobsPerUser=2", "1 0 n1\n2 0 n1\n3 600 n1");
    CHECK_CONTAINS(past_notes(), "a --set holds for the whole run");
    check_starts("--set qos.q.MaxJobsPerUser=", "1 0 n1\n2 0 n1\n3 0 n1");
    site("", "", "-- changes.conf\n" AT("00:00:00") " PartitionName=p MaxCPUsPerNode=2");
    past_jobs("1 ann bio q p n1 2 5 5 605\n2 ann bio q p n1 2 5 605 700\n");
    check_starts("--set partition.p.MaxCPUsPerNode=UNLIMITED", "1 5 n1\n2 605 n1");
    check_starts("--set partition.p.MaxCPUsPerNode=4", "1 5 n1\n2 5 n1");
}

TEST(dated_limits, a_job_that_waited_for_a_limit_to_be_raised_waits_again)
{
    site("MaxTRES=cpu=2", "", "-- changes.conf\n" AT("00:05:00") " QOS=q MaxTRES=cpu=4");
    past_jobs("1 ann bio q p n1 4 0 310 600\n2 ann bio q p n1 4 0 10 60\n");
    check_starts("", "1 300 n1\n2 0 n1");
}

TEST(lowered_limits, jobs_that_really_ran_still_run_whatever_the_kind)
{
    static const char *const of_both[] = {
        "GrpTRES=cpu=1",     "GrpTRES=node=0",      "GrpTRES=mem=1",
        "GrpTRESMins=cpu=1", "GrpTRESMins=cpu=0",   "GrpTRESRunMins=cpu=1",
        "GrpJobs=0",         "GrpSubmitJobs=0",     "GrpJobsAccrue=0",
        "GrpWall=1",         "GrpWall=0",           "MaxTRES=cpu=1",
        "MaxTRES=node=0",    "MaxTRES=billing=1",   "MaxTRESPerNode=cpu=1",
        "MaxTRESMins=cpu=1", "MaxWall=1",           "MaxJobs=0",
        "MaxSubmitJobs=0",   "MaxTRESRunMins=cpu=1"};
    static const char *const of_qos[] = {"MaxTRESPU=cpu=1",
                                         "MaxTRESPA=cpu=1",
                                         "MaxJobsPA=0",
                                         "MaxSubmitPA=0",
                                         "MaxTRESRunMinsPA=cpu=1",
                                         "MinTRES=cpu=3",
                                         "MaxWall=1:Flags=DenyOnLimit",
                                         "GrpTRES=cpu=1:Flags=DenyOnLimit"};
    past_jobs("1 ann bio q p n1 2 0 0 600 COMPLETED mem=10M\n2 ann bio q p n1 2 900 900 1500 "
              "COMPLETED mem=10M\n");
    size_t both = G_N_ELEMENTS(of_both);
    for (size_t i = 0; i < 2 * both + G_N_ELEMENTS(of_qos); i++) {
        const char *limit = i < 2 * both ? of_both[i / 2] : of_qos[i - 2 * both];
        bool in_account = i < 2 * both && i % 2;
        site(in_account ? "" : limit, in_account ? limit : "",
             i % 4 < 2 ? "" : "AccountingStorageEnforce=safe,qos");
        g_autofree char *got = g_strconcat(limit, ": ", past_replay("--set node.n1.add=1"), NULL);
        g_autofree char *wanted = g_strconcat(limit, ": 1 0 n1\n2 900 n1\n", NULL);
        CHECK_TEXT(got, wanted);
    }
}

TEST(lowered_limits, a_what_if_refuses_only_what_its_own_change_refuses)
{
    past_jobs("1 ann bio q p n1 4 0 0 600\n2 bob bio q p n1 2 0 0 600\n");
    site("MaxTRES=cpu=2:Flags=DenyOnLimit", "", "");
    check_starts("--set qos.q.MaxTRES=cpu=3", "1 0 n1\n2 0 n1");
    check_starts("--set qos.q.MaxTRES=mem=1T", "1 0 n1\n2 0 n1");
    check_starts("--set qos.q.MaxTRES=cpu=1", "1 REJECTED\n2 REJECTED");

    /* 3 is lower than the limit of the first five minutes only. */
    past_jobs("1 ann bio q p n1 4 5 5 200\n2 ann bio q p n1 4 400 400 600\n");
    site("MaxTRES=cpu=2:Flags=DenyOnLimit", "",
         "-- changes.conf\n" AT("00:00:00") " Duration=5 QOS=q MaxTRES=cpu=4");
    check_starts("--set qos.q.MaxTRES=cpu=3", "1 REJECTED\n2 400 n1");

    site("", "", "PartitionName=x Nodes=n1 DenyAccounts=bio");
    past_jobs("1 ann bio q x n1 1 0 0 600\n2 bob bio q p n1 1 0 0 600\n");
    check_starts("--set partition.x.DenyAccounts=bio,chem --set partition.p.DenyAccounts=bio",
                 "1 0 n1\n2 REJECTED");
}
