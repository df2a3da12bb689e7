#include "tests/reports/runs.h"

#include "reports/figures/interval.h"
#include "sim/study/replicate.h"

#include <string.h>

TEST(compare, names_winners_and_losers)
{
    write_site_of_one_node("");
    write_jobs(
        "0 1000 ann -c4 -t 17 -A bio\n10 1000 bob -c8 -t 17 -A chem\n20 500 cy -c4 -t 10 -A ml\n");
    run_into("a.db", "--policy fcfs");
    run_into("b.db", "--policy easy");
    CHECK_TEXT(columns_of("compare a.db b.db", "by_account", "account,a,b,verdict"),
               "ml|1980|0|better\nbio|0|0|same\nchem|990|990|same\n");
    CHECK_CONTAINS(output_of("compare b.db a.db"),
                   "1 of 3 accounts waits longer in \"a\"; ml most");
    CHECK_CONTAINS(output_of("compare a.db b.db --replicates 0"), "Without replicates");
}

TEST(compare, losing_work_is_no_improvement)
{
    write_site_of_one_node("");
    write_jobs("0 7000 ann -c8 -t 120\n10 100 bob -c8 -t 10\n");
    run_into("a.db", "");
    run_into("b.db", "--set partition.main.MaxTime=60");
    const char *text = output_of("compare a.db b.db");
    CHECK_CONTAINS(text, "\n\n! \"b\" loses work in 1 job: 1 rejected");
    CHECK(!strstr(text, "better"));
    CHECK_CONTAINS(columns_of("compare a.db b.db", "figures", "figure,verdict"),
                   "\nmean_wait_s|work was lost\n");
    CHECK_CONTAINS(columns_of("compare b.db a.db", "figures", "figure,verdict"),
                   "\nmean_wait_s|work was lost\n");
}

TEST(compare, more_load_is_worse_and_less_is_no_gain)
{
    write_site_of_one_node("");
    write_jobs("0 1000 ann -c8\n");
    run_into("light.db", "");
    write_jobs("0 1000 ann -c8\n0 1000 bob -c8\n");
    run_into("heavy.db", "");
    CHECK_CONTAINS(columns_of("compare light.db heavy.db", "figures", "figure,verdict"),
                   "\nmean_wait_s|worse\n");
    CHECK_CONTAINS(columns_of("compare heavy.db light.db", "figures", "figure,verdict"),
                   "\nmean_wait_s|work was lost\n");
    /* The one job that both runs have is not delayed. */
    CHECK_TEXT(columns_of("compare light.db heavy.db", "by_partition", "jobs,verdict"), "1|same\n");
}

TEST(compare, runs_of_different_jobs_are_not_paired)
{
    write_site_of_one_node("");
    write_jobs("0 1000 ann -c8\n100 1000 bob -c8\n");
    run_into("a.db", "--policy fcfs");
    write_jobs("9000 1000 ann -c8\n9600 1000 bob -c8\n");
    run_into("b.db", "--policy fcfs");
    CHECK_CONTAINS(output_of("compare a.db b.db"), "The runs replay different jobs");
    CHECK_TEXT(columns_of("compare a.db b.db", "by_partition", "a,b"), "450|200\n");
}

TEST(compare, a_row_has_the_same_jobs_when_they_move_or_partitions_merge)
{
    /* Apart, job 2 waits 900 s for n1 while n2 is idle. Merged, it takes n2 and job 3 waits 800 s.
     */
    write_site_of_one_node("NodeName=n2 CPUs=8 RealMemory=8000\nPartitionName=side Nodes=n2\n");
    write_jobs("0 1000 ann -c8\n100 1000 ann -c8\n200 1000 bob -c8 -p side\n");
    scratch_file("merge.rules", "partition=side -> --partition=main\n");
    run_into("apart.db", "--policy fcfs --set partition.main.Nodes=n1");
    run_into("merged.db", "--policy fcfs --rewrite merge.rules");
    const char *command = "compare apart.db merged.db";
    CHECK_TEXT(columns_of(command, "by_partition", "partition,jobs,a,b,verdict"),
               "main|2|450|0|better\nside|1|0|800|worse\n");
    CHECK_TEXT(columns_of(command, "by_move", "move,jobs,a,b"), "side to main|1|0|800\n");
}

TEST(compare, a_job_that_one_run_loses_is_in_neither_side_of_a_row)
{
    /* The waits are 0, 900 and 4,800 s; without job 2, they are 0 and 800 s. */
    write_site_of_one_node("EnforcePartLimits=ALL\n");
    write_jobs("0 1000 ann -c8 -t20\n100 4000 ann -c8 -t90\n200 100 ann -c8 -t20\n");
    run_into("a.db", "--policy fcfs");
    run_into("b.db", "--policy fcfs --set partition.main.MaxTime=60");
    CHECK_TEXT(columns_of("compare a.db b.db", "by_partition", "lost_jobs_change,a,b,verdict"),
               "1|2400|400|work was lost\n");
}

static void write_preemption(void)
{
    write_site_of_one_node("PreemptType=preempt/partition_prio\n"
                           "PartitionName=owner Nodes=n1 PriorityTier=2\n");
    write_jobs("0 7200 ann -c8 --gpus=4\n3600 900 bob -c8 -p owner\n");
}

TEST(compare, discarded_work_leads_and_is_not_work_done)
{
    /* Bob waits an hour for Ann. If he may preempt her, she loses an hour on 8 CPUs and 4 GPUs and
     * waits a quarter: the mean wait falls, but the mean turnaround rises from 97.5 minutes to 105.
     */
    write_preemption();
    run_into("a.db", "--set PreemptMode=OFF --set PreemptType=preempt/none");
    run_into("b.db", "--set PreemptMode=REQUEUE");
    const char *text = output_of("compare a.db b.db");
    CHECK_CONTAINS(text, "\n\n! Preemption or outages in \"b\" wasted 8");
    CHECK(!strstr(text, "is better") && !strstr(text, "Neither run"));
    const char *figures = columns_of("compare a.db b.db", "figures", "figure,verdict");
    CHECK_CONTAINS(figures, "\nwasted_gpu_hours|worse\n");
    CHECK_CONTAINS(figures, "\nmean_wait_s|jobs end later\n");
    CHECK_CONTAINS(figures, "\nmean_turnaround_s|worse\n");
}

TEST(compare, sweep_and_purchase_too_lead_with_discarded_work)
{
    write_preemption();
    const char *text = output_of("sweep jobs.jsonl --config site --vary PreemptMode=OFF,REQUEUE");
    CHECK_CONTAINS(text, "\n\n! Preemption or outages with PreemptMode=REQUEUE wasted 8");
    CHECK_CONTAINS(text, "jobs end later");
    CHECK_CONTAINS(output_of("purchase jobs.jsonl --config site --set PreemptMode=REQUEUE "
                             "--offer 'n1 price=1 max=1' --target 'mean wait under 1h'"),
                   "\n\n! Preemption or outages wasted 8");
}

TEST(compare, both_sides_have_one_period)
{
    /* A batch of two jobs takes 2,000 s on one node, and 1,000 s on two, which are then idle. */
    write_site_of_one_node("");
    write_jobs("0 1000 ann -c8\n0 1000 bob -c8\n");
    run_into("a.db", "--policy fcfs");
    run_into("b.db", "--policy fcfs --set node.n1.add=1");
    CHECK_CONTAINS(columns_of("compare a.db b.db", "figures", "figure,a,b"),
                   "\ncpu_utilisation|1|0.5\n");
    CHECK_TEXT(columns_of("sweep jobs.jsonl --config site --policy fcfs --replicates 1 "
                          "--vary node.n1.add=0,1",
                          "figures", "cpu_utilisation"),
               "1\n0.5\n");

    /* The first 500 s are all that the two have in common. */
    run_into("c.db", "--policy fcfs --to 2026-01-05T08:08:20 --set node.n1.add=3");
    CHECK_CONTAINS(columns_of("compare a.db c.db", "figures", "figure,a,b"),
                   "\ncpu_utilisation|1|0.5\n");
}

/* The two later jobs wait 0 and 100 s in both runs. */
TEST(compare, another_window_on_the_same_run_is_not_worse)
{
    write_site_of_one_node("");
    write_jobs("0 100 ann -c8\n3600 100 ann -c8\n3600 100 ann -c8\n");
    run_into("all.db", "--policy fcfs");
    run_into("late.db", "--policy fcfs --from 2026-01-05T09:00");
    CHECK_CONTAINS(columns_of("compare all.db late.db", "figures", "figure,b,verdict"),
                   "\nmean_wait_s|50|other window\n");
    CHECK_TEXT(columns_of("compare all.db late.db", "by_partition", "verdict"), "same\n");
}

TEST(compare, a_batch_that_ends_sooner_is_no_more_work)
{
    g_autoptr(GString) jobs = g_string_new(NULL);
    for (int i = 0; i < 200; i++)
        g_string_append(jobs, "0 3600 ann -c8 -t 120\n");
    write_site_of_one_node("");
    write_jobs(jobs->str);
    run_into("one.db", "--set node.n1.add=1");
    run_into("two.db", "--set node.n1.add=3");
    CHECK_CONTAINS(columns_of("compare one.db two.db", "figures", "figure,a,b,verdict"),
                   "\ncpu_hours|1600|1600|noise\n");
}

TEST(compare, limits_that_were_waived_are_no_gain)
{
    /* As a site of its own, the copy lets job 1 run past MaxTime, since it really did. */
    write_site_of_one_node("EnforcePartLimits=ALL\n");
    scratch_file("jobs.jsonl",
                 "JobID|Submit|Start|Elapsed|Timelimit|State|ReqTRES\n"
                 "1|2026-01-05T08:00:00|2026-01-05T08:00:00|50:00|01:00:00|COMPLETED|cpu=8\n"
                 "2|2026-01-05T08:00:00|2026-01-05T08:50:00|05:00|10:00|COMPLETED|cpu=8\n");
    shell("cd $SCRATCH; cp -r site copy; sed -i 's/MaxTime=600/MaxTime=30/' copy/slurm.conf");
    run_into("today.db", "");
    output_of("run jobs.jsonl --config copy --set node.n1.add=1 --out copy.db");
    const char *text = output_of("compare today.db copy.db");
    CHECK_CONTAINS(text, "would refuse 1 job");
    CHECK(!strstr(text, "better") && !strstr(text, "Neither run"));
    CHECK_CONTAINS(columns_of("compare today.db copy.db", "figures", "figure,verdict"),
                   "\nmean_wait_s|limits waived\n");

    /* As a proposal it refuses the job, in the replicates too. */
    run_into("proposed.db", "--proposal copy");
    CHECK_CONTAINS(columns_of("compare today.db proposed.db", "figures", "figure,b,mean_change"),
                   "\nrejected|1|1\n");
    CHECK_TEXT(columns_of("compare today.db proposed.db", "settings", "setting,a,b"),
               "partition.main.MaxTime|600|30\n");
}

TEST(compare, lists_the_settings_that_differ)
{
    write_site_of_one_node("SchedulerParameters=bf_continue,bf_window=60\n");
    write_jobs("0 10 ann -c1\n");
    run_into("a.db", "--set PriorityWeightAge=1");
    run_into("b.db", "--set bf_window=90 --set node.n1.add=2 --set node.n1.Weight=5");
    CHECK_TEXT(columns_of("compare a.db b.db", "settings", "setting,a,b"),
               "SchedulerParameters.bf_window|60|90\nPriorityWeightAge|1|(not set)\n"
               "node.n1.Weight|(not set)|5\nnode.n1-new[1-2]|(not set)|"
               "Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:a100:4\n");
    CHECK_TEXT(columns_of("compare a.db a.db", "settings", "setting"), "");
}

TEST(compare, runs_go_by_their_names)
{
    write_site_of_one_node("");
    write_jobs("0 10 ann -c1\n");
    shell("cd $SCRATCH; mkdir old new");
    run_into("today.db", "");
    run_into("b.db", "--name 'One more node'");
    run_into("old/run.db", "");
    run_into("new/run.db", "");
    const char *text = output_of("compare today.db b.db");
    CHECK(g_str_has_prefix(text, "\"One more node\" compared with \"today\"\n"));
    CHECK_CONTAINS(text, "\nCluster tiny. Period 2026-01-05T08:00:00 to ");
    CHECK(!strstr(text, ".db"));
    CHECK(g_str_has_prefix(output_of("report b.db"), "One more node\n"));
    CHECK_TEXT(columns_of("compare old/run.db new/run.db", "runs", "name"), "old run\nnew run\n");
}

static void write_busy_day(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GString) jobs = g_string_new(NULL);
    for (int i = 0; i < 150; i++)
        g_string_append_printf(jobs, "%d %d u%d -c%d -t 5\n", i * 25,
                               g_rand_int_range(random, 5, 90), i % 4,
                               g_rand_int_range(random, 1, 7));
    write_site_of_one_node("");
    write_jobs(jobs->str);
}

TEST(compare, a_run_differs_from_itself_under_other_seeds_as_rarely_as_the_interval_allows)
{
    /* At one in twenty, more than 18 alarms in 200 trials have a chance below 1%. */
    enum { TRIALS = 200, REPLICATES = 5, MOST_ALARMS = 18, RUNS = 2 * REPLICATES * TRIALS };
    write_busy_day();
    g_autoptr(Database) database = database_open(run_into("run.db", "--policy easy"), NULL);
    g_autoptr(GPtrArray) runs = replicate_stored_run(database, 1, RUNS, (Period){0}, NULL, NULL);
    REQUIRE(runs);
    int alarms = 0, varied = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double waits[2 * REPLICATES];
        for (int i = 0; i < 2 * REPLICATES; i++)
            waits[i] = summary_figures(runs->pdata[2 * REPLICATES * trial + i])[FIGURE_MEAN_WAIT];
        Interval interval = paired_interval(waits, waits + REPLICATES, REPLICATES);
        alarms += !interval_is_noise(interval);
        varied += interval.high > interval.low;
    }
    CHECK_INT(varied, TRIALS);
    CHECK(alarms <= MOST_ALARMS);
}

TEST(compare, an_unchanged_replicate_is_the_stored_run)
{
    write_busy_day();
    const char *path = run_into("run.db", "--set SchedulerParameters=bf_interval=7");
    g_autoptr(Database) database = database_open(path, NULL);
    g_autoptr(GPtrArray) runs = replicate_stored_run(database, 0, 1, (Period){0}, NULL, NULL);
    REQUIRE(runs);
    g_autofree char *total =
        g_strdup_printf("%.0f\n", 150 * summary_figures(runs->pdata[0])[FIGURE_MEAN_WAIT]);
    CHECK_TEXT(query(path, "SELECT sum(wait) FROM jobs"), total);
}

TEST(compare, many_intervals_share_one_chance_of_a_false_alarm)
{
    /* From tables of Student's t: 12.706 and 2.776 for 95%, and 4.604 for 99%. */
    Interval two = paired_interval(NULL, (double[]){-1, 1}, 2);
    CHECK(fabs(two.high - 12.706) < 0.001);
    CHECK(fabs(interval_widening(5, 5) - 4.604 / 2.776) < 0.001);
    CHECK(fabs(interval_widening(10, 5) - 3.250 / 2.262) < 0.001);
    CHECK(interval_widening(5, 1) == 1);
    Interval wide = interval_widen((Interval){3, 2, 4}, 4);
    CHECK(wide.low == -1 && wide.high == 7 && interval_is_noise(wide));
}

TEST(compare, splits_utilisation_by_gpu_type)
{
    /* One job holds one of four A100s, or of eight, and another both V100s. */
    write_site_of_one_node("NodeName=n2 CPUs=8 RealMemory=8000 Gres=gpu:v100:2\n");
    write_jobs("0 1000 ann --gres=gpu:a100:1\n0 1000 bob --gres=gpu:v100:2\n");
    run_into("a.db", "--policy fcfs");
    run_into("b.db", "--policy fcfs --set node.n1.add=1");
    CHECK_CONTAINS(columns_of("compare a.db b.db", "utilisation", "name,a,b"),
                   "\nGPU utilisation|0.5|0.3\nof type a100|0.25|0.125\nof type v100|1|1\n");
    CHECK_TEXT(
        columns_of(
            "sweep jobs.jsonl --config site --policy fcfs --replicates 1 --vary node.n1.add=0,1",
            "by_gpu_type", "gpu_type,gpu_utilisation"),
        "a100|0.25\nv100|1\na100|0.125\nv100|1\n");
}
