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

#define TRANSACTIONS "-- transactions.txt\nTime|Action|Actor|Where|Info\n"
#define MODIFY_Q(day_and_time) day_and_time "|Modify QOS|root|(name='q')|"

/* Two at a time, then one at a time. */
static const char lowered_at_1200[] =
    "1 ann bio q p n1 1 0 0 300\n2 ann bio q p n1 1 0 0 1200\n3 ann bio q p n1 1 0 300 600\n"
    "4 ann bio q p n1 1 0 600 900\n5 ann bio q p n1 1 0 900 1200\n"
    "6 ann bio q p n1 1 1500 1500 1800\n7 ann bio q p n1 1 1500 1800 2100\n";
static const char as_it_was[] =
    "1 0 n1\n2 0 n1\n3 300 n1\n4 600 n1\n5 900 n1\n6 1500 n1\n7 1800 n1";

TEST(lowered_limits, transactions_give_the_earlier_value)
{
    past_jobs(lowered_at_1200);
    site("MaxJobsPU=1", "",
         TRANSACTIONS MODIFY_Q("2025-01-01T00:00:00") "max_jobs_per_user=7\n" MODIFY_Q(
             "2026-01-01T00:00:00") "max_jobs_per_user=2\n" MODIFY_Q(PAST_DAY
                                                                     "T00:20:00") "max_jobs_per_"
                                                                                  "user=1");
    check_starts("", as_it_was);
    check_starts("--set qos.q.MaxJobsPU=1", as_it_was);
    check_starts("--set node.n1.add=1", as_it_was);
    check_starts("--set qos.q.MaxJobsPU=5",
                 "1 0 n1\n2 0 n1\n3 0 n1\n4 0 n1\n5 0 n1\n6 1500 n1\n7 1500 n1");
    const char *by_set = past_replay("--set qos.q.MaxJobsPU=3");
    shell("cd $SCRATCH; cp -r site copy; sed -i s/PU=1/PU=3/ copy/accounts.cfg");
    CHECK_TEXT(past_replay("--proposal copy"), by_set);

    /* A line of changes.conf goes before them. */
    scratch_file("site/changes.conf", "Time=2026-01-01 QOS=q MaxJobsPU=1\n");
    CHECK_CONTAINS(past_replay(""), "1 0 n1\n2 300 n1\n3 1500 n1\n");
}

TEST(lowered_limits, jobs_that_were_made_up_meet_the_limits_of_today)
{
    site("MaxJobsPU=1", "", TRANSACTIONS MODIFY_Q("2027-01-01T00:00:00") "max_jobs_per_user=1");
    scratch_file("jobs.txt",
                 "JobID|User|Partition|ReqCPUS|Submit|ElapsedRaw\n"
                 "1|ann|p|1|" PAST_DAY "T00:00:00|600\n2|ann|p|1|" PAST_DAY "T00:00:00|600\n");
    check_starts("", "1 0 n1\n2 600 n1");
}

TEST(lowered_limits, the_record_gives_a_first_value_that_no_transaction_does)
{
    site("MaxJobsPU=1", "", TRANSACTIONS MODIFY_Q(PAST_DAY "T00:20:00") "max_jobs_per_user=1");
    past_jobs(lowered_at_1200);
    check_starts("", as_it_was);
    CHECK_CONTAINS(past_notes(), "the level at which recorded jobs kept queueing");
    past_jobs(
        "1 ann bio q p n1 1 0 0 300\n2 ann bio q p n1 1 0 100 300\n3 ann bio q p n1 1 0 300 400\n");
    check_starts("", "1 0 n1\n2 0 n1\n3 0 n1");
    CHECK_CONTAINS(past_notes(), "so there was no limit");
}

TEST(lowered_limits, a_limit_that_the_record_exceeds_was_higher_for_that_long)
{
    past_jobs(lowered_at_1200);
    static const char *const limits[][2] = {
        {"MaxJobsPU=1", ""}, {"GrpTRES=cpu=1", ""}, {"", "GrpJobs=1"}, {"", "MaxJobs=1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        site(limits[i][0], limits[i][1], "");
        check_starts("", as_it_was);
        CHECK_CONTAINS(past_notes(), "doubt 4: a recorded job went above a limit");
    }
    site("MaxSubmitPU=2", "", "");
    past_replay("");
    CHECK_CONTAINS(past_amendments(), "QOS=q MaxSubmitJobsPerUser=5\n");

    /* These transactions reach back far enough to show that it was never changed. */
    site("MaxJobsPU=1", "", TRANSACTIONS MODIFY_Q("2026-01-01T00:00:00") "priority=1");
    CHECK_CONTAINS(past_replay(""), "1 0 n1\n2 300 n1\n");
}

TEST(lowered_limits, a_set_that_describes_the_real_site_refuses_no_job_that_ran)
{
    past_jobs("1 ann bio q p n1 4 0 0 600\n");
    site("Flags=DenyOnLimit", "", "");
    check_starts("--set qos.q.MaxTRES=cpu=2", "1 REJECTED");
    check_starts("--set qos.q.MaxTRES=cpu=2 --no-what-if", "1 0 n1");
    site("MaxTRES=cpu=2:Flags=DenyOnLimit", "", "");
    check_starts("--what-if", "1 0 n1");
}

TEST(lowered_limits, of_several_partitions_the_one_in_which_a_job_ran_takes_it)
{
    site("MaxTRES=cpu=1", "", "PartitionName=x Nodes=n1 QOS=q\nPartitionName=y Nodes=n1 QOS=q");
    scratch_file("jobs.txt", "JobID|User|Partition|AllocCPUS|State|Submit|Start|End|SubmitLine\n"
                             "1|ann|y|2|COMPLETED|" PAST_DAY "T00:00:00|" PAST_DAY
                             "T00:00:00|" PAST_DAY "T00:10:00|sbatch -c2 -p x,y job.sh\n");
    check_starts("", "1 0 n1");
    CHECK_TEXT(query(scratch_path("run.db"), "SELECT partition FROM jobs"), "y\n");
}

TEST(lowered_limits, a_job_without_a_time_limit_of_its_own_runs_as_long_as_it_did)
{
    site("MaxWall=5", "", "");
    scratch_file("jobs.txt", "JobID|User|Partition|AllocCPUS|State|Timelimit|Submit|Start|End\n"
                             "1|ann|p|2|COMPLETED|Partition_Limit|" PAST_DAY "T00:00:00|" PAST_DAY
                             "T00:00:00|" PAST_DAY "T00:10:00\n");
    check_starts("", "1 0 n1");
    check_starts("--set qos.q.MaxWall=4", "1 TIMEOUT");
}

TEST(lowered_limits, those_on_nodes_and_types_of_gpu_were_higher_too)
{
    static const char *const limits[] = {"GrpTRES=node=1", "MaxTRESPerUser='gres/gpu:a100=1'"};
    past_jobs("1 ann bio q g g1 1 0 0 600 COMPLETED node=1\n"
              "2 ann bio q g g2 1 0 0 600 COMPLETED node=1\n");
    shell("cd $SCRATCH; sed -i '1s/$/|ReqTRES/; 2,$s,$,|gres/gpu:a100=1,' jobs.txt; "
          "sed -i 's,node=1,&\\,gres/gpu=1,' jobs.txt");
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        site(limits[i], "",
             "GresTypes=gpu AccountingStorageTRES=gres/gpu,gres/gpu:a100\n"
             "NodeName=g[1-2] CPUs=1 RealMemory=80 Gres=gpu:a100:1\nPartitionName=g Nodes=g[1-2]");
        check_starts("", "1 0 g1\n2 0 g2");
    }
}
