#include "tests/reports/runs.h"

/* Here job 2 waits 1,000 s and job 3 not at all; really they waited 1,200 s and 3,000 s. */
static void write_history(void)
{
    write_site_of_one_node("");
    scratch_file("sacct.txt",
                 "JobID|User|Partition|State|Submit|Start|End|Timelimit|ReqCPUS|NNodes\n"
                 "1|ann|main|COMPLETED|2026-01-05T08:00:00|2026-01-05T08:00:00|2026-01-05T08:16:40|"
                 "01:00:00|8|1\n"
                 "2|bob|main|COMPLETED|2026-01-05T08:00:00|2026-01-05T08:20:00|2026-01-05T08:30:00|"
                 "01:00:00|8|1\n"
                 "3|ann|main|COMPLETED|2026-01-05T10:00:00|2026-01-05T10:50:00|2026-01-05T11:00:00|"
                 "01:00:00|1|1\n");
}

TEST(validate, sets_waits_against_recorded_ones)
{
    write_history();
    output_of("run sacct.txt --config site --policy fcfs --no-what-if --out run.db");
    CHECK_TEXT(
        columns_of(
            "validate run.db", "validation_by_size",
            "size,jobs,mean_wait_s,recorded_mean_wait_s,recorded_p95_wait_s,job_error_share"),
        "1 CPU|1|0|3000|3000|1\n2-8 CPUs|2|500|600|1200|0.166666666667\n");
    CHECK_CONTAINS(output_of("validate run.db"), "! The run's mean wait differs from history's");
    CHECK_TEXT(columns_of("validate run.db", "first_partings", "job_id,likely_missing"),
               "3|\"an outage\n");
}

TEST(validate, a_job_that_slurm_refused_too_is_not_lost)
{
    write_history();
    shell("echo '4|bob|gone|FAILED|2026-01-05T10:00:00|None|2026-01-05T10:00:00|01:00:00|1|1' >> "
          "$SCRATCH/sacct.txt");
    CHECK_CONTAINS(output_of("run sacct.txt --config site --out run.db"),
                   "3 jobs ran, and 1 did not start in the trace either");
    CHECK_CONTAINS(output_of("explain run.db 4"), "It was rejected");
}

TEST(validate, history_matches_itself)
{
    write_history();
    output_of("run sacct.txt --config site --policy recorded --out run.db");
    CHECK_TEXT(columns_of("validate run.db", "validation", "jobs,mean_wait_error,job_error_share"),
               "3|0|0\n");
}

TEST(validate, takes_the_starts_from_another_trace)
{
    write_history();
    write_jobs("86400 1000 ann -c8\n86400 600 bob -c8\n90000 600 ann -c9\n");
    run_into("run.db", "--policy fcfs");
    CHECK_CONTAINS(shell("gresim validate $SCRATCH/run.db").err, "has no recorded start");
    CHECK_TEXT(columns_of("validate run.db --against sacct.txt", "validation",
                          "mean_wait_s,recorded_mean_wait_s,only_recorded"),
               "500|600|1\n");
}
