#include "sim/study/jitter.h"
#include "tests/sim/small_site.h"

/* The rows of a query on a run with these options. */
static const char *run_and_ask(const char *options, const char *sql)
{
    CHECK_TEXT(shell(IN_SCRATCH "gresim run $on %s --out run.db --force", options).err, "");
    return query(scratch_path("run.db"), sql);
}

TEST(what_if, load_scales_the_jobs_within_the_same_dates)
{
    small_trace(400, 3000, "-n1");
    const char *sql =
        "SELECT round(count(DISTINCT job_id) / 10.0), count(*) = count(DISTINCT job_id),"
        " min(submit_time) >= 1767600000, max(submit_time) <= 1767600000 + 399 * 3000 "
        "FROM jobs";
    CHECK_TEXT(run_and_ask("--load 0.5", sql), "20.0|1|1|1\n");
    CHECK_TEXT(run_and_ask("--load 1.3", sql), "52.0|1|1|1\n");
    CHECK_TEXT(run_and_ask("--load 3", sql), "120.0|1|1|1\n");
    CHECK_TEXT(run_and_ask("--load old=2", sql), "40.0|1|1|1\n");
    CHECK_TEXT(run_and_ask("--load 0.5 --load cpu=2", sql), "80.0|1|1|1\n");
}

TEST(what_if, a_straggler_does_not_thin_out_the_added_load)
{
    small_trace(400, 3000, "-n1");
    shell(IN_SCRATCH "sed -i '1s/1767600000/1737600000/' jobs.jsonl");
    const char *sql = "SELECT count(*) FROM jobs WHERE submit_time > 1767600000";
    CHECK_TEXT(run_and_ask("--load 2", sql), "798\n");
    /* Over two weeks, this is under 3% more. */
    CHECK(strtol(run_and_ask("--grow 100%/year", sql), NULL, 10) < 399 * 1.03);
}

TEST(what_if, a_copy_keeps_its_time_of_day_and_its_tasks)
{
    small_trace(100, 9000, "-n1 --array=1-3");
    CHECK_TEXT(run_and_ask("--load 2",
                           "SELECT count(*), max((a.submit_time - b.submit_time) % 86400) "
                           "FROM jobs a JOIN jobs b ON a.job_id + 0 = b.job_id + 1000"),
               "900|0\n");
}

TEST(what_if, a_higher_load_holds_the_jobs_of_a_lower)
{
    small_trace(200, 3000, "-n1");
    shell(IN_SCRATCH "gresim run $on --load 1.2 --out lower.db");
    g_autofree char *sql =
        g_strdup_printf("ATTACH '%s' AS lower; SELECT job_id, submit_time FROM "
                        "lower.jobs EXCEPT SELECT job_id, submit_time FROM main.jobs",
                        scratch_path("lower.db"));
    CHECK_TEXT(run_and_ask("--load 1.6", sql), "");
}

TEST(what_if, growth_compounds_along_the_trace)
{
    /* 336 jobs a week, doubling weekly: 336 / ln 2 = 485 in the first, then 970. */
    small_trace(672, 1800, "-n1");
    CHECK_TEXT(run_and_ask("--grow 100%/week", "SELECT round(count(*) / 48.5) FROM jobs "
                                               "GROUP BY (submit_time - 1767600000) / 604800"),
               "10.0\n20.0\n");
}

TEST(what_if, moved_jobs_change_type_partition_and_speed)
{
    const char *sql =
        "SELECT DISTINCT partition, state, nodelist, gpus, end_time - start_time FROM jobs";
    small_trace(4, 5000, "-p old --gres=gpu:v100:2 -w v1 -t 20");
    CHECK_TEXT(run_and_ask("--move-gpus v100:a100:2", sql), "new|COMPLETED|a1|2|500\n");
    CHECK_TEXT(run_and_ask("--move-gpus v100:a100:0.5", sql), "new|COMPLETED|a1|2|2000\n");
    CHECK_CONTAINS(run_and_ask("--move-gpus v100:a100:0.1", sql), "new|TIMEOUT|a1|2|36");
    small_trace(4, 5000, "-p old --gpus=1");
    CHECK_TEXT(run_and_ask("--move-gpus v100:a100:4 --set node.v1.remove=all", sql),
               "new|COMPLETED|a1|1|250\n");
}

TEST(what_if, a_bad_one_names_its_fault)
{
    static const char *const cases[][2] = {
        {"--load lots", "such as 1.3"},
        {"--load gone=2", "no partition \"gone\""},
        {"--grow 20", "20%/year"},
        {"--grow 9000%/week", "the limits are"},
        {"--move-gpus v100", "FROM:TO:SPEED"},
        {"--move-gpus v100:h100", "\"h100\""},
        {"--move-gpus a100:v100", "no job used"},
        {"--policy recorded --load 2", "cannot change the jobs"},
    };
    small_trace(10, 500000, "-p old --gpus=1");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_CONTAINS(shell(IN_SCRATCH "gresim run $on %s", cases[i][0]).err, cases[i][1]);
}

TEST(what_if, a_replicate_moves_run_times_by_id_and_never_over_a_limit)
{
    enum { COUNT = 300 };
    Job jobs[COUNT], reversed[COUNT];
    for (int i = 0; i < COUNT; i++)
        jobs[i] = reversed[COUNT - 1 - i] =
            (Job){.id.number = i, .runtime_s = 599 + i % 3, .limit_s = i % 2 ? 600 : 0};
    jitter_run_times(jobs, COUNT, 7);
    jitter_run_times(reversed, COUNT, 7);
    int moved = 0;
    for (int i = 0; i < COUNT; i++) {
        int before_s = 599 + i % 3;
        CHECK_INT(jobs[i].runtime_s, reversed[COUNT - 1 - i].runtime_s);
        CHECK(ABS(jobs[i].runtime_s - before_s) <= 1);
        CHECK((jobs[i].runtime_s > 600) == (before_s > 600));
        moved += jobs[i].runtime_s != before_s;
    }
    CHECK(moved > COUNT / 3);
}

TEST(what_if, a_job_that_completed_past_its_limit_is_no_timeout)
{
    const char *sql = "SELECT state, end_time - start_time FROM jobs ORDER BY job_id + 0";
    static const char *const traces[] = {
        "Submit|Elapsed|Timelimit|State|Partition|ReqTRES\n"
        "2026-01-05T08:00:00|00:50:20|00:50:00|COMPLETED|old|cpu=1,gres/gpu:v100=1\n",
        "Submit|Elapsed|Timelimit|State|Partition|ReqTRES|Start\n"
        "2026-01-05T08:00:00|00:50:20|00:50:00|COMPLETED|old|cpu=1,gres/"
        "gpu:v100=1|2026-01-05T08:00:00\n"};
    small_site();
    for (size_t i = 0; i < G_N_ELEMENTS(traces); i++) {
        scratch_file("jobs.jsonl", traces[i]);
        CHECK_CONTAINS(shell(IN_SCRATCH "gresim inspect $on").out, "ran past its time limit");
        CHECK_TEXT(run_and_ask("", sql), "COMPLETED|3020\n");
        CHECK_TEXT(run_and_ask("--load 2", sql), "COMPLETED|3020\nCOMPLETED|3020\n");
        CHECK_TEXT(run_and_ask("--move-gpus v100:a100:2", sql), "COMPLETED|1510\n");
        CHECK_TEXT(run_and_ask("--move-gpus v100:a100:0.5", sql), "TIMEOUT|3600\n");
    }
    for (int seed = 1; seed < 10; seed++) {
        Job job = {.runtime_s = 620, .limit_s = 600};
        jitter_run_times(&job, 1, seed);
        CHECK_INT(job.runtime_s, 620);
    }
}
