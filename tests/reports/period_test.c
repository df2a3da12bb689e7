/* The node has 8 CPUs and 4 GPUs. */
#include "tests/reports/runs.h"

#include "reports/figures/period.h"

static void check_period(const char *options, const char *from_and_to, const char *gpu_use)
{
    run_into("run.db", options);
    CHECK_TEXT(output_of("report run.db --table about | awk -F, 'NR > 1 { print $2 - 1767600000, "
                         "$3 - 1767600000 }'"),
               from_and_to);
    CHECK_TEXT(columns_of("report run.db", "summary", "gpu_utilisation"), gpu_use);
}

/* Three GPUs are held for the four hours of submissions; the last job then keeps one for nine. */
#define HOURLY_JOBS                                                                                \
    "0 3600 ann --gres=gpu:3\n3600 3600 ann --gres=gpu:3\n7200 3600 ann --gres=gpu:3\n"            \
    "10800 3600 ann --gres=gpu:3\n14400 32400 bob --gres=gpu:1\n"

TEST(period, leaves_out_the_drain)
{
    write_site_of_one_node("");
    write_jobs(HOURLY_JOBS);
    check_period("--policy fcfs", "0 14400\n", "0.75\n");
    CHECK_TEXT(columns_of("report run.db", "gpu_hours", "capacity,allocated,idle"), "16|12|4\n");
    CHECK_CONTAINS(output_of("run jobs.jsonl --config site --policy fcfs"),
                   "Over the 4 h from 2026-01-05T08:00:00 to 2026-01-05T12:00:00");
}

TEST(period, a_job_that_starts_after_it_counts_in_the_waits)
{
    write_site_of_one_node("");
    write_jobs(HOURLY_JOBS "14400 60 cy --gres=gpu:4\n");
    check_period("--policy fcfs", "0 14400\n", "0.75\n");
    CHECK_TEXT(columns_of("report run.db", "summary", "started,mean_wait_s"), "6|5400\n");
}

TEST(period, is_the_same_in_a_what_if)
{
    write_site_of_one_node("");
    write_jobs(HOURLY_JOBS);
    check_period("--policy fcfs --set 'node.n1.Gres=gpu:a100:6'", "0 14400\n", "0.5\n");
}

TEST(period, follows_a_window)
{
    write_site_of_one_node("");
    write_jobs(HOURLY_JOBS);
    check_period("--policy fcfs --from 2026-01-05T09:00", "3600 14400\n", "0.75\n");
    check_period("--policy fcfs --to 2026-01-05T16:00", "0 28800\n", "0.5\n");
    check_period("--policy fcfs --from 2026-01-05T12:00", "14400 46800\n", "0.25\n");
}

TEST(period, leaves_out_a_straggler)
{
    write_site_of_one_node("");
    write_jobs("-5000000 60 cy -c1\n" HOURLY_JOBS);
    check_period("--policy fcfs", "0 14400\n", "0.75\n");
}

TEST(period, of_a_batch_lasts_until_it_is_done)
{
    write_site_of_one_node("");
    write_jobs("0 3600 ann --gres=gpu:3\n0 3600 ann --gres=gpu:3\n1 3600 ann --gres=gpu:3\n");
    check_period("--policy fcfs", "0 10800\n", "0.75\n");
}

/* Of the days before an export, it holds only the jobs that ran on into it: here one in five. */
TEST(period, begins_where_an_export_is_complete)
{
    enum { EARLY = 10, COUNT = 50, EXPORTED = 10 * DAY_S };
    Job jobs[COUNT];
    History histories[COUNT];
    for (int i = 0; i < COUNT; i++) {
        Time start = i < EARLY ? i * DAY_S : EXPORTED + (i - EARLY) * HOUR_S;
        histories[i] = (History){start, start, i < EARLY ? EXPORTED + 2 * HOUR_S : start + 60};
        jobs[i] = (Job){.history = &histories[i],
                        .submit = start,
                        .runtime_s = (int)(histories[i].end - start)};
    }
    Period period = period_of_load(jobs, COUNT, (Period){0});
    CHECK_INT(period.from, EXPORTED);
    CHECK_INT(period.to, EXPORTED + 39 * HOUR_S);
}

TEST(period, keeps_all_of_a_steady_load_and_drops_a_late_straggler)
{
    enum { COUNT = 300 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Job jobs[COUNT];
    for (int i = 0; i < COUNT; i++)
        jobs[i] = (Job){.submit = (i ? jobs[i - 1].submit : 0) + g_rand_int_range(random, 1, 600),
                        .runtime_s = HOUR_S};
    CHECK_INT(period_of_load(jobs, COUNT, (Period){0}).from, jobs[0].submit);
    CHECK_INT(period_of_load(jobs, COUNT, (Period){0}).to, jobs[COUNT - 1].submit);
    jobs[COUNT - 1].submit += YEAR_S;
    CHECK_INT(period_of_load(jobs, COUNT, (Period){0}).to, jobs[COUNT - 2].submit);
}

static Period period_of_submissions(int count, int gap_s, Time first, Time last)
{
    g_autofree Job *jobs = g_new(Job, count);
    for (int i = 0; i < count; i++)
        jobs[i] = (Job){.submit = MORNING + (Time)i * gap_s, .runtime_s = HOUR_S};
    jobs[0].submit += first;
    jobs[count - 1].submit += last;
    return period_of_load(jobs, count, (Period){0});
}

TEST(period, drops_the_stragglers_of_a_short_trace_and_of_a_burst)
{
    CHECK_INT(period_of_submissions(30, HOUR_S, 0, YEAR_S).to, MORNING + 28 * HOUR_S);
    CHECK_INT(period_of_submissions(30, 0, -YEAR_S, 0).from, MORNING);
}

/* Two spells of 100 hourly jobs, the second from day 30. */
TEST(period, a_long_pause_leads_the_findings_unless_the_window_leaves_it_out)
{
    g_autoptr(GString) jobs = g_string_new(NULL);
    for (int i = 0; i < 200; i++)
        g_string_append_printf(jobs, "%d 60 ann -c1\n", i / 100 * 30 * DAY_S + i % 100 * HOUR_S);
    write_site_of_one_node("");
    write_jobs(jobs->str);
    CHECK_CONTAINS(output_of("run jobs.jsonl --config site"),
                   "no job was submitted from 2026-01-09T11:00:00 to 2026-02-04T08:00:00");
    CHECK(!strstr(output_of("run jobs.jsonl --config site --from 2026-02-04"), "In doubt"));
}
