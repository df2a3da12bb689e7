#include "sim/study/sweep_page.h"
#include "tests/sim/small_site.h"

#define GRID "gresim sweep $on --vary node.c1.add=0,1 --vary 'load=1|1.5' "
#define SWEEP GRID "--replicates 3 "

static const char *results_of(const char *database)
{
    return query(scratch_path(database), "SELECT * FROM results; SELECT * FROM runs");
}

TEST(sweep, seed_zero_is_the_plain_run)
{
    small_trace(60, 200, "-n1");
    CHECK_TEXT(shell(IN_SCRATCH SWEEP "-o s.db; gresim run $on --load 1.5 -o run.db").err, "");
    CHECK_TEXT(query(scratch_path("s.db"), "SELECT count(*), count(DISTINCT variant) FROM runs"),
               "12|4\n");
    CHECK_TEXT(
        query(scratch_path("s.db"),
              "SELECT round(value, 3) FROM results WHERE variant = 'node.c1.add=0, load=1.5' "
              "AND seed = 0 AND name = 'all' AND figure = 'mean_wait_s'"),
        query(scratch_path("run.db"), "SELECT round(avg(wait), 3) FROM jobs"));
}

TEST(sweep, threads_change_nothing)
{
    small_trace(60, 200, "-n1");
    CHECK_TEXT(shell(IN_SCRATCH SWEEP "--threads 1 -o 1.db").out,
               shell(IN_SCRATCH SWEEP "--threads 7 -o 7.db").out);
    CHECK_TEXT(results_of("1.db"), results_of("7.db"));
}

TEST(sweep, lost_work_is_no_improvement)
{
    small_trace(60, 200, "-n1");
    const char *verdicts =
        shell(IN_SCRATCH
              "gresim sweep $on --vary 'partition.cpu.MaxTime=60,61,5' --table variants | "
              "sed 's/.*,//' | tr -d '\\r'")
            .out;
    CHECK_TEXT(verdicts, "verdict\nreference\nnoise\nloses work\n");
    CHECK_CONTAINS(shell(IN_SCRATCH "gresim sweep $on --vary node.c1.add=0,1").out,
                   "lowest with node.c1.add=1");
}

TEST(sweep, losing_a_larger_job_instead_is_no_improvement)
{
    small_site();
    scratch_file(
        "jobs.jsonl",
        "{\"id\": \"1\", \"submit\": 0, \"runtime\": 100, \"sbatch\": \"-n1 -t9 --exclude=c1\"}\n"
        "{\"id\": \"2\", \"submit\": 0, \"runtime\": 500, \"sbatch\": \"-n4 -t9 --exclude=v1\"}\n"
        "{\"id\": \"3\", \"submit\": 0, \"runtime\": 500, \"sbatch\": \"-n1 -t9\"}\n");
    CHECK_CONTAINS(shell(IN_SCRATCH "gresim sweep $on --vary partition.cpu.Nodes=c1,v1").out,
                   "loses work");
}

TEST(sweep, resumes_with_what_was_finished)
{
    small_trace(60, 200, "-n1");
    const char *whole = shell(IN_SCRATCH SWEEP "-o whole.db").out;
    shell(IN_SCRATCH "for task in 0 5 7; do " SWEEP "-o s.db --task $task; done; "
                     "truncate -s 5000 $(ls s.db.parts/* | head -n 1)");
    Outcome resumed = shell(IN_SCRATCH SWEEP "-o s.db");
    CHECK_TEXT(resumed.err, "Resuming: 2 of 12 runs are done.\n");
    CHECK_TEXT(resumed.out, whole);
    CHECK_TEXT(results_of("s.db"), results_of("whole.db"));
    CHECK_TEXT(shell(IN_SCRATCH "echo s.db*").out, "s.db\n");
}

TEST(sweep, resumes_after_a_kill)
{
    small_trace(600, 200, "-n1");
    shell(IN_SCRATCH GRID "--replicates 20 -o s.db & "
                          "for i in $(seq 3000); do ls s.db.parts/*-1 && break; sleep 0.01; done; "
                          "kill -KILL $!; wait");
    CHECK_TEXT(shell(IN_SCRATCH GRID "--replicates 20 -o s.db").out,
               shell(IN_SCRATCH GRID "--replicates 20").out);
}

TEST(sweep, other_inputs_never_slip_in)
{
    small_trace(60, 200, "-n1");
    shell(IN_SCRATCH SWEEP "-o s.db --task 0");
    small_trace(60, 201, "-n1");
    CHECK_TEXT(shell(IN_SCRATCH SWEEP "-o s.db").err, "");
    CHECK_INT(shell(IN_SCRATCH SWEEP "-o s.db --figure 'p95 wait in cpu'").status, 0);
    CHECK_CONTAINS(shell(IN_SCRATCH "echo OverTimeLimit=1 >>site/slurm.conf;" SWEEP "-o s.db").err,
                   "--force");
}

TEST(sweep, an_array_names_its_missing_tasks_and_merges_to_the_same)
{
    small_trace(60, 200, "-n1");
    const char *whole = shell(IN_SCRATCH SWEEP "-o whole.db").out;
    shell(IN_SCRATCH SWEEP "-o \"a \\`touch hit\\` '@COMMAND@.db\" --array-script array.sh; cd /; "
                           "for task in 0 1 3 4 8 9 10; do "
                           "SLURM_ARRAY_TASK_ID=$task sh $SCRATCH/array.sh; done");
    CHECK_CONTAINS(shell("cat $SCRATCH/array.sh").out, "#SBATCH --array=0-11\n");
    CHECK_CONTAINS(shell("sh $SCRATCH/array.sh merge").err, "sbatch --array=2,5-7,11 ");
    shell("for task in 2 5 6 7 11; do SLURM_ARRAY_TASK_ID=$task sh $SCRATCH/array.sh; done");
    CHECK_TEXT(shell("sh $SCRATCH/array.sh merge").out, whole);
    CHECK_TEXT(results_of("a `touch hit` '@COMMAND@.db"), results_of("whole.db"));
    CHECK(!g_file_test(scratch_path("hit"), G_FILE_TEST_EXISTS));
}

TEST(sweep, names_what_it_assumed)
{
    small_trace(6, 200, "-n1");
    CHECK_CONTAINS(shell(IN_SCRATCH "gresim sweep $on --vary load=1,2").out,
                   "The load was changed");
}

TEST(sweep, a_bad_variant_stops_it_before_any_run)
{
    small_trace(6, 200, "-n1");
    CHECK_CONTAINS(shell(IN_SCRATCH "gresim sweep $on --vary policy=easy,best -o s.db").err,
                   "variant policy=best: ");
    CHECK_CONTAINS(shell(IN_SCRATCH "gresim sweep $on --vary load").err, "KEY=A,B,C");
    CHECK_CONTAINS(shell(IN_SCRATCH "gresim sweep $on --figure speed").err, "p95 wait");
    CHECK_CONTAINS(shell(IN_SCRATCH "gresim sweep $on --figure 'p95 wait in gpu' -o s.db").err,
                   "no partition \"gpu\"");
    CHECK_TEXT(shell("ls $SCRATCH").out, "jobs.jsonl\nsite\n");
}

TEST(sweep, a_mistyped_table_is_refused_before_the_work)
{
    small_trace(4, 1000, "-n1");
    CHECK_CONTAINS(
        shell("gresim sweep absent --table variant").err,
        "no table \"variant\"; try one of about, variants, figures, by_gpu_type, assumptions\n");
    for (const char *const *key = sweep_tables; *key; key++)
        CHECK_INT(shell(IN_SCRATCH "gresim sweep $on --table %s", *key).status, 0);
}

TEST(sweep, a_partition_has_the_same_jobs_in_every_variant)
{
    /* Eight jobs take two turns on old's one node, which is 500 s of wait each. Moved to new, where
     * they are twice as fast, they are still old's jobs. */
    small_trace(8, 0, "-p old --gpus=1 -c2");
    const char *values =
        shell(IN_SCRATCH
              "gresim sweep $on --policy fcfs --replicates 1 --set node.v1.Gres=gpu:v100:4 "
              "--vary move-gpus=none,v100:a100:2 --figure 'mean wait in old' "
              "--table variants | cut -d, -f4")
            .out;
    CHECK_TEXT(values, "value\n500\n250\n");
}
