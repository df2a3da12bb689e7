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
    CHECK_CONTAINS(output_of("compare b.db a.db"), "1 of 3 accounts waits longer in B; ml most");
    CHECK_CONTAINS(output_of("compare a.db b.db --replicates 0"), "Without replicates");
}

TEST(compare, losing_work_is_no_improvement)
{
    write_site_of_one_node("");
    write_jobs("0 7000 ann -c8 -t 120\n10 100 bob -c8 -t 10\n");
    run_into("a.db", "");
    run_into("b.db", "--set partition.main.MaxTime=60");
    const char *text = output_of("compare a.db b.db");
    CHECK_CONTAINS(text, "(B)\n\n! B loses work in 1 job: 1 rejected");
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
    CHECK_TEXT(columns_of("compare light.db heavy.db", "by_partition", "verdict"), "worse\n");
    CHECK_TEXT(columns_of("compare heavy.db light.db", "by_partition", "verdict"),
               "work was lost\n");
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
    g_autoptr(GPtrArray) runs = replicate_stored_run(database, 1, RUNS, BY_PARTITION, NULL);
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
    g_autoptr(GPtrArray) runs = replicate_stored_run(database, 0, 1, BY_PARTITION, NULL);
    REQUIRE(runs);
    g_autofree char *total =
        g_strdup_printf("%.0f\n", 150 * summary_figures(runs->pdata[0])[FIGURE_MEAN_WAIT]);
    CHECK_TEXT(query(path, "SELECT sum(wait) FROM jobs"), total);
}
