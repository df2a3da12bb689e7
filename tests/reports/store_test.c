#include "tests/reports/runs.h"

#include "sim/study/restore.h"

static const char *three_jobs(const char *options)
{
    write_site_of_one_node("");
    write_jobs("0 100 ann -c2 --gres=gpu:2 -J secret-project -A fusion\n"
               "10 50 bob -c8 --array=3\n"
               "20 3600 ann -c9 -N1\n");
    return run_into("run.db", options);
}

TEST(store, has_the_public_views)
{
    const char *run = three_jobs("--policy fcfs");
    CHECK_TEXT(query(run, "SELECT job_id, user, account, partition, state, submit_time % 1000, "
                          "start_time % 1000, end_time % 1000, wait, nodes, cpus, mem_mb, gpus, "
                          "nodelist, recorded_start FROM jobs WHERE job_id < '3' ORDER BY 1"),
               "1|ann|fusion|main|COMPLETED|0|0|100|0|1|2|2000|2|n1|\n"
               "2_3|bob||main|COMPLETED|10|100|150|90|1|8|8000|0|n1|\n");
    CHECK_TEXT(query(run, "SELECT state, start_time, wait FROM jobs WHERE job_id = '3'"),
               "REJECTED||\n");
    CHECK_TEXT(query(run, "SELECT job_id, attempt, end_time - start_time, node, cpu_ids, cpus, "
                          "mem_mb, gres FROM placements ORDER BY 1"),
               "1|1|100|n1|0-1|2|2000|gpu:a100:2(IDX:0-1)\n2_3|1|50|n1|0-7|8|8000|\n");
    CHECK_TEXT(query(run, "SELECT job_id, reason, seconds FROM pending_reasons"),
               "2_3|Resources|90\n");
    CHECK_TEXT(query(run, "SELECT id, time, job_id, node, kind, severity, detail FROM anomalies"),
               "");
}

/* 100 s into job 1, job 2 takes the node for 50 s. */
static const char *preempted(const char *mode)
{
    g_autofree char *more = g_strdup_printf("PreemptType=preempt/partition_prio\nPreemptMode=%s\n"
                                            "PartitionName=urgent Nodes=ALL PriorityTier=9\n",
                                            mode);
    write_site_of_one_node(more);
    write_jobs("0 1000 ann -c8 --mem=100\n100 50 bob -c8 --mem=100 -p urgent\n");
    return run_into("run.db", "");
}

/* The report reads the database, and `run` listens to the engine. */
static void check_report_agrees_with_run(void)
{
    const char *live = output_of("run jobs.jsonl --config site --json | sed -n '/summary/,/}/p'");
    CHECK_CONTAINS(live, "gpu_utilisation");
    CHECK_TEXT(output_of("report run.db --json | sed -n '/summary/,/}/p'"), live);
}

TEST(store, keeps_each_attempt_of_a_requeued_job)
{
    const char *run = preempted("REQUEUE");
    CHECK_TEXT(query(run, "SELECT attempt, (end_time - start_time + 5) / 10 FROM placements "
                          "WHERE job_id = '1' ORDER BY 1"),
               "1|10\n2|100\n");
    CHECK_TEXT(query(run, "SELECT end_time - start_time FROM jobs WHERE job_id = '1'"), "1000\n");
    CHECK_CONTAINS(output_of("report run.db"), "! Preemption or outages wasted 0.22 CPU-hours");
    check_report_agrees_with_run();
}

TEST(store, a_suspended_job_holds_no_cores)
{
    const char *run = preempted("SUSPEND,GANG");
    CHECK_TEXT(query(run, "SELECT count(*), max(attempt), sum(end_time - start_time) "
                          "FROM placements WHERE job_id = '1'"),
               "2|1|1000\n");
    CHECK_TEXT(columns_of("report run.db", "summary", "cpu_hours"), "2.33333333333\n");
    check_report_agrees_with_run();
}

TEST(store, many_jobs_pass_through_few_batches)
{
    write_site_of_one_node("");
    write_jobs("0 10 ann --array=0-19999\n");
    CHECK_TEXT(query(run_into("run.db", "--policy fcfs"),
                     "SELECT count(DISTINCT job_id), count(DISTINCT cpu_ids), max(wait) "
                     "FROM jobs JOIN placements USING (job_id)"),
               "20000|8|24990\n");
}

TEST(store, anonymized_names_nobody)
{
    const char *run = three_jobs("--anonymize --set partition.main.DenyAccounts=stranger");
    CHECK_TEXT(query(run, "SELECT user, account FROM jobs ORDER BY job_id"),
               "user1|account1\nuser2|\nuser1|\n");
    CHECK_TEXT(shell("grep -aoE '\\b(ann|bob)|fusion|secret|stranger|jobs.jsonl' %s", run).out, "");
    CHECK_CONTAINS(output_of("compare run.db run.db"),
                   "There are no intervals: run.db was written with --anonymize");
}

TEST(store, refuses_what_it_cannot_read)
{
    static const char *const cases[][2] = {
        {"rm run.db", "cannot read run.db"},
        {"cp jobs.jsonl run.db", "not the database of a run"},
        {": > run.db", "not the database of a run"},
        {"printf ABCD | dd of=run.db bs=1 seek=68 conv=notrunc", "not the database of a run"},
        {"printf c | dd of=run.db bs=1 seek=63 conv=notrunc", "has format 99"},
        {"head -c 40000 whole.db > run.db", "is damaged"},
    };
    shell("cp %s $SCRATCH/whole.db", three_jobs(""));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Outcome outcome =
            shell("cd $SCRATCH; cp whole.db run.db; %s; gresim report run.db", cases[i][0]);
        CHECK_INT(outcome.status, 2);
        CHECK_CONTAINS(outcome.err, cases[i][1]);
    }
}

TEST(store, gives_back_the_site_and_the_jobs)
{
    g_autoptr(Database) database = database_open(three_jobs("--set DefMemPerCPU=500"), NULL);
    REQUIRE(database);
    g_autoptr(Site) site = restore_site(database, NULL);
    g_autoptr(Trace) trace = restore_trace(database, NULL);
    REQUIRE(site && trace && trace->job_count == 3);
    CHECK_INT(site->cluster.defaults.default_mem.mb, 500);
    CHECK_INT(trace->jobs[0].request->gres[0].per_node, 2);
    CHECK_TEXT(trace->jobs[0].terms->account, "fusion");
    CHECK_INT(trace->jobs[1].id.task, 3);
    CHECK_INT(trace->jobs[2].submit, MORNING + 20);
    CHECK_INT(trace->jobs[2].runtime_s, 3600);
}

TEST(store, takes_a_job_larger_than_a_batch)
{
    write_site_of_one_node("NodeName=w[1-4000] CPUs=1 RealMemory=1000\n");
    write_jobs("0 10 ann -N1\n20 10 ann -N4000\n40 10 ann -N1\n");
    CHECK_TEXT(query(run_into("run.db", "--policy fcfs"),
                     "SELECT job_id, count(DISTINCT node) FROM placements GROUP BY 1"),
               "1|1\n2|4000\n3|1\n");
}
