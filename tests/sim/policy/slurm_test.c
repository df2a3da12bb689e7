#include "sim/controller/share_tree.h"
#include "tests/sim/controller/replay.h"

#define SLOW_NODE                                                                                  \
    CORES_AND_MEMORY                                                                               \
    "NodeName=n1 CPUs=4 RealMemory=1000\nPartitionName=main Nodes=ALL Default=YES\n"

static const char blocked[] =
    "0 600 ann -c2 -t10\n10 60 bob -c4 -t10\n11 20 eve -c1 -t1\n11 20 eve -c1 -t1";

TEST(slurm, batch_submissions_are_gathered)
{
    CHECK_TEXT(starts(replay(SLOW_NODE, "0 5 ann -c1\n10 9 ann -c1\n11 9 ann -c1", "")),
               "1@0 2@11 3@14");
}

TEST(slurm, backfill_runs_on_its_own_beat)
{
    CHECK_TEXT(starts(replay(SLOW_NODE "SchedulerParameters=bf_interval=45\n", blocked, "")),
               "1@0 2@603 3@45 4@45");
    CHECK_TEXT(starts(replay(SLOW_NODE "SchedulerType=sched/builtin\n", blocked, "")),
               "1@1 2@603 3@664 4@664");
}

TEST(slurm, backfill_has_quotas)
{
    CHECK_TEXT(starts(replay(SLOW_NODE "SchedulerParameters=bf_max_job_user=1\n", blocked, "")),
               "1@0 2@600 3@30 4@60");
    CHECK_TEXT(starts(replay(SLOW_NODE "SchedulerParameters=bf_max_job_start=1\n", blocked, "")),
               "1@0 2@600 3@30 4@60");
    CHECK_TEXT(starts(replay(SLOW_NODE, blocked, "--set backfill_jobs_per_cycle=1")),
               "1@0 2@600 3@660 4@663");
}

TEST(slurm, nothing_is_promised_beyond_the_window)
{
    const char *jobs = "0 600 ann -c2 -t10\n10 60 bob -c4 -t10\n11 900 eve -c1 -t20";
    CHECK_TEXT(starts(replay(SLOW_NODE, jobs, "")), "1@0 2@600 3@660");
    CHECK_TEXT(starts(replay(SLOW_NODE "SchedulerParameters=bf_window=5\n", jobs, "")),
               "1@0 2@930 3@30");
}

#define MULTIFACTOR ONE_NODE "PriorityType=priority/multifactor\nPriorityCalcPeriod=1\n"

TEST(priority, age_overtakes_size)
{
    const char *conf =
        MULTIFACTOR "PriorityWeightAge=1000\nPriorityMaxAge=10\nPriorityWeightJobSize=1000\n";
    CHECK_TEXT(starts(replay(conf, "0 500 ann -c4\n400 10 bob -c1\n410 10 eve -c4", "")),
               "1@0 2@510 3@500");
    CHECK_TEXT(starts(replay(conf, "0 500 ann -c4\n10 10 bob -c1\n410 10 eve -c4", "")),
               "1@0 2@500 3@510");
}

TEST(priority, whoever_used_less_goes_first)
{
    const char *jobs = "0 500 ann -c4\n10 10 ann -c4\n20 10 bob -c4";
    CHECK_TEXT(starts(replay(MULTIFACTOR, jobs, "")), "1@0 2@500 3@510");
    CHECK_TEXT(starts(replay(MULTIFACTOR "PriorityWeightFairshare=1000\n", jobs, "")),
               "1@0 2@510 3@500");
    CHECK_TEXT(
        starts(replay(MULTIFACTOR "PriorityWeightFairshare=1000\nPriorityFlags=NO_FAIR_TREE\n",
                      jobs, "")),
        "1@0 2@510 3@500");
}

TEST(priority, usage_is_forgotten)
{
    const char *jobs = "0 5000 ann -c4\n90000 500 bob -c4\n90010 10 bob -c4\n90020 10 ann -c4";
    CHECK_TEXT(starts(replay(MULTIFACTOR "PriorityWeightFairshare=1000\n", jobs, "")),
               "1@0 2@90000 3@90500 4@90510");
    CHECK_TEXT(starts(replay(MULTIFACTOR "PriorityWeightFairshare=1000\nPriorityDecayHalfLife=60\n",
                             jobs, "")),
               "1@0 2@90000 3@90510 4@90500");
    CHECK_TEXT(
        starts(replay(MULTIFACTOR "PriorityWeightFairshare=1000\nPriorityUsageResetPeriod=DAILY\n",
                      jobs, "")),
        "1@0 2@90000 3@90510 4@90500");
}

TEST(priority, fair_tree_puts_a_whole_account_behind_another)
{
    ShareNode root = {.siblings = g_ptr_array_new(), .sibling_shares = 4, .usage = 100};
    ShareNode rich = {.share_parent = &root,
                      .siblings = g_ptr_array_new(),
                      .shares = 3,
                      .sibling_shares = 2,
                      .usage = 60};
    ShareNode poor = {.share_parent = &root,
                      .siblings = g_ptr_array_new(),
                      .shares = 1,
                      .sibling_shares = 2,
                      .usage = 40};
    ShareNode users[] = {{.share_parent = &rich, .shares = 1, .usage = 50},
                         {.share_parent = &rich, .shares = 1, .usage = 10},
                         {.share_parent = &poor, .shares = 1, .usage = 40},
                         {.share_parent = &poor, .shares = 1}};
    g_ptr_array_add(root.siblings, &poor);
    g_ptr_array_add(root.siblings, &rich);
    for (int i = 0; i < 4; i++)
        g_ptr_array_add(users[i].share_parent->siblings, &users[i]);
    rank_by_fair_tree(&root, 4);
    CHECK(users[1].factor == 1 && users[0].factor == 0.75 && users[3].factor == 0.5 &&
          users[2].factor == 0.25);
    g_ptr_array_unref(root.siblings);
    g_ptr_array_unref(rich.siblings);
    g_ptr_array_unref(poor.siblings);
}

static const char *replay_under(const char *limits, const char *jobs, const char *options)
{
    g_autofree char *accounts =
        g_strdup_printf("QOS - 'normal'\nCluster - 'c':QOS='normal'\nParent - 'root'\nAccount - "
                        "'lab':%s\nParent - 'lab'\nUser - 'ann'\nUser - 'bob'\n",
                        limits);
    scratch_file("accounts.cfg", accounts);
    return replay(TWO_NODES "AccountingStorageEnforce=limits\nPriorityType=priority/"
                            "multifactor\nPriorityDecayHalfLife=60\n",
                  jobs, options);
}

TEST(limits, a_held_job_blocks_nobody_and_says_why)
{
    const char *db = replay_under("MaxJobs=1", "0 100 ann -c1\n0 100 ann -c1\n0 100 bob -c1", "");
    CHECK_TEXT(starts(db), "1@0 2@100 3@0");
    CHECK_CONTAINS(shell("gresim explain %s 2", db).out, "AssocMaxJobsLimit");
}

TEST(limits, components_count_together)
{
    CHECK_TEXT(starts(replay_under("GrpTRES=cpu=5", "0 100 ann -c2\n1 9 bob -c2 : -c2", "")),
               "1@0 2+0@100 2+1@100");
}

TEST(limits, a_shared_node_counts_once)
{
    CHECK_TEXT(
        starts(replay_under("GrpTRES=node=1", "0 100 ann -c2\n0 100 bob -c2\n0 100 bob -c2", "")),
        "1@0 2@0 3@100");
}

TEST(limits, a_submit_limit_rejects_a_new_job_and_delays_one_that_was_really_taken)
{
    const char *jobs = "0 100 ann -c1\n10 100 ann -c1";
    CHECK_TEXT(states(replay_under("MaxSubmitJobs=1", jobs, "")), "COMPLETED REJECTED");
    const char *db = replay_file(ONE_NODE "AccountingStorageEnforce=limits\n",
                                 "JobID|User|Submit|Elapsed|NCPUS\n"
                                 "1|ann|2026-01-05T00:00:00|100|1\n"
                                 "2|ann|2026-01-05T00:00:10|100|1\n",
                                 "");
    CHECK_TEXT(query(db, "SELECT start_time - " EPOCH ", wait FROM jobs WHERE job_id = '2'"),
               "100|90\n");
}

TEST(limits, a_spent_budget_comes_back_as_usage_decays)
{
    const char *db = replay_under("GrpTRESMins=cpu=10", "0 600 ann -c2\n700 10 bob -c1", "");
    CHECK_TEXT(query(db, "SELECT wait BETWEEN 3000 AND 7200 FROM jobs WHERE job_id = '2'"), "1\n");
}

#define TIERS(mode)                                                                                \
    ONE_NODE "PreemptType=preempt/partition_prio\nPreemptMode=" mode                               \
             "\nPartitionName=urgent Nodes=ALL PriorityTier=9 PreemptMode=OFF\n"

static const char interrupted[] = "0 1000 ann -c4\n100 50 bob -c4 -p urgent";

static const char *attempts(const char *database)
{
    return query(database, "SELECT job_id, start_time - " EPOCH ", end_time - " EPOCH
                           " FROM placements ORDER BY 1, 2");
}

TEST(preemption, each_mode_has_its_cost)
{
    const char *db = replay(TIERS("CANCEL"), interrupted, "");
    CHECK_TEXT(attempts(db), "1|0|100\n2|100|150\n");
    CHECK_TEXT(states(db), "PREEMPTED COMPLETED");
    CHECK_TEXT(attempts(replay(TIERS("REQUEUE"), interrupted, "")),
               "1|0|100\n1|221|1221\n2|100|150\n");
    CHECK_TEXT(query(replay(TIERS("SUSPEND,GANG"), interrupted, ""),
                     "SELECT end_time - " EPOCH " FROM jobs ORDER BY job_id"),
               "1050\n150\n");
}

TEST(preemption, victims_get_their_grace_and_exempt_time)
{
    CHECK_TEXT(starts(replay(TIERS("CANCEL"), interrupted, "--set partition.main.GraceTime=30")),
               "1@0 2@130");
    CHECK_TEXT(starts(replay(TIERS("CANCEL") "PreemptExemptTime=5\n", interrupted, "")),
               "1@0 2@300");
}

/* The cycle that docs/architecture.md works through. */
TEST(slurm, backfill_starts_the_job_that_ends_before_the_reservation)
{
    const char *database =
        replay(CORES_AND_MEMORY PROMPT
               "NodeName=n[1-3] CPUs=4 RealMemory=1000\nPartitionName=main Nodes=ALL Default=YES\n",
               "0 3600 a -c4 -t60 -w n1\n0 1800 b -c4 -t30 -w n2\n0 7200 c -N2 -c4 -t120\n0 2700 d "
               "-c4 -t45\n0 1200 e -c4 -t20",
               "");
    CHECK_TEXT(starts(database), "1@0 2@0 3@1800 4@3600 5@0");
    CHECK_TEXT(query(database, "SELECT nodelist FROM jobs ORDER BY job_id"),
               "n1\nn2\nn[2-3]\nn1\nn3\n");
}
