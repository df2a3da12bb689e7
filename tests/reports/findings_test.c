/* What the first lines of a page say. The node has 8 CPUs and 4 GPUs. */
#include "tests/reports/runs.h"

#include <string.h>

/* With each paragraph on one line. */
static const char *page_of(const char *command)
{
    g_autofree char *arguments = g_strdup_printf("%s | tr -s ' \\n' '  '", command);
    return output_of(arguments);
}

static void write_history(const char *rows)
{
    g_autofree char *text =
        g_strconcat("JobID|User|State|Submit|Eligible|Start|End|Timelimit|NNodes|NCPUS|AllocTRES|"
                    "NodeList\n",
                    rows, NULL);
    scratch_file("jobs.txt", text);
}

#define AT(hour) "|2026-01-05T" hour ":00:00"
#define HALF_A_NODE "|05:00:00|1|4|cpu=4,gres/gpu=2,mem=1000M,node=1|n1\n"

/* It waits for an hour, runs for two, waits for two more and runs for three. */
TEST(findings, a_discarded_attempt_is_waste_and_both_waits_count)
{
    write_site_of_one_node("");
    write_history("1|ann|PREEMPTED" AT("08") AT("08") AT("09") AT("11") HALF_A_NODE
                  "1|ann|COMPLETED" AT("11") AT("12") AT("13") AT("16") HALF_A_NODE);
    const char *live = page_of("run jobs.txt --config site --policy recorded --out run.db");
    CHECK_CONTAINS(live, "16:00:00. ! Preemption or outages wasted 8 CPU-hours and 4 GPU-hours, or "
                         "40.0% of the CPU time allocated; 1 job had to begin again.");
    CHECK(!strstr(live, "No work was lost"));
    CHECK_TEXT(columns_of("report run.db", "summary",
                          "mean_wait_s,mean_turnaround_s,gpu_hours,wasted_gpu_hours,requeued,"
                          "gpu_utilisation"),
               "10800|28800|6|4|1|0.3125\n");
    CHECK_TEXT(output_of("report run.db --table over_time | awk -F, 'NR > 1 { sum += $6 } "
                         "END { print sum / (NR - 1) * 8 }'"),
               "3\n");
    CHECK_CONTAINS(page_of("explain run.db 1"), "discarded 1 earlier attempt of it, which had run "
                                                "for 2 h");
}

TEST(findings, an_attempt_that_requeued_itself_is_work)
{
    write_site_of_one_node("");
    write_history("1|ann|REQUEUED" AT("08") AT("08") AT("08") AT("11") HALF_A_NODE
                  "1|ann|COMPLETED" AT("11") AT("11") AT("11") AT("12") HALF_A_NODE);
    CHECK_CONTAINS(page_of("run jobs.txt --config site --policy recorded --out run.db"),
                   "No work was lost");
    CHECK_TEXT(columns_of("report run.db", "summary",
                          "mean_wait_s,mean_turnaround_s,gpu_hours,wasted_gpu_hours,requeued"),
               "0|14400|8|0|0\n");
}

TEST(findings, count_the_jobs_that_were_let_past_a_limit)
{
    write_site_of_one_node("PartitionName=brief Nodes=ALL Default=YES MaxTime=10\n");
    write_history("1|ann|COMPLETED" AT("08") AT("08") AT("08") AT("09") HALF_A_NODE
                  "2|ann|COMPLETED" AT("08") AT("08") AT("08") AT("09") HALF_A_NODE);
    CHECK_CONTAINS(page_of("run jobs.txt --config site --out run.db"),
                   "! The configuration would refuse 2 jobs");
    CHECK_TEXT(columns_of("report run.db", "summary", "exempted"), "2\n");
}

TEST(findings, a_doubt_comes_first)
{
    write_site_of_one_node("");
    write_jobs("0 10 ann --gres=gpu:5\n");
    run_into("run.db", "");
    shell("sqlite3 $SCRATCH/run.db \"INSERT INTO note VALUES (99, 'doubt', 1, 'no GPU shows')\"");
    CHECK_CONTAINS(page_of("report run.db"), "26.05. ! In doubt: no GPU shows. ! Work was lost");
}

TEST(findings, the_longest_waits_may_be_in_a_small_partition)
{
    write_site_of_one_node("NodeName=n2 CPUs=1 RealMemory=2000\nPartitionName=highmem Nodes=n2\n");
    write_jobs("0 7200 ann -p highmem\n0 10 ann -p highmem\n0 10 bob -w n1 --array=1-200\n");
    run_into("run.db", "--policy easy");
    CHECK_CONTAINS(page_of("report run.db"),
                   "Waits were longest in partition highmem: 60 min on average, over 2 jobs.");
}

/* Job 2 waits for the whole node. Job 3 fits beside job 1, but is ann's second in the queue. */
static void check_cap(const char *parameters, const char *cap)
{
    g_autofree char *more = g_strdup_printf("SchedulerParameters=%s\n", parameters);
    write_site_of_one_node(more);
    write_jobs("0 3600 bob -c4 -t60\n10 600 ann -c8 -t10\n10 600 ann -c2 --gres=gpu:4 -t10\n");
    run_into("run.db", "");
    g_autofree char *why = g_strdup_printf("it had room, but %s kept it from being tried", cap),
                    *finding = g_strdup_printf("did not try them, because of %s.", cap);
    CHECK_CONTAINS(page_of("explain run.db 3"), why);
    CHECK_CONTAINS(page_of("report run.db"), finding);
    CHECK_TEXT(query(scratch_path("run.db"), "SELECT job_id, reason, (seconds + 30) / 60 FROM "
                                             "pending_reasons WHERE cause = 'scheduler'"),
               "3|Priority|60\n");
    CHECK_TEXT(
        output_of("report run.db --table idle_gpus | awk -F, '/cap/ { printf \"%.1f\", $2 }'"),
        "4.0");
}

TEST(findings, name_the_cap_of_backfill)
{
    check_cap("bf_max_job_user=1", "bf_max_job_user=1");
    check_cap("bf_max_job_part=1", "bf_max_job_part=1");
    check_cap("bf_max_job_test=1,bf_max_job_user=5", "bf_max_job_test=1");
}

TEST(findings, blame_no_cap_for_a_job_that_has_no_room)
{
    write_site_of_one_node("SchedulerParameters=bf_max_job_user=1\n");
    write_jobs("0 3600 bob -c8 -t60\n10 600 ann -c8 -t10\n10 600 ann -c2 -t10\n");
    CHECK_TEXT(query(run_into("run.db", ""),
                     "SELECT count(*) FROM pending_reasons WHERE cause = 'scheduler'"),
               "0\n");
}

TEST(findings, name_the_cap_of_the_main_scheduler)
{
    write_site_of_one_node("NodeName=n2 CPUs=1 RealMemory=2000\nPartitionName=side Nodes=n2\n"
                           "SchedulerType=sched/builtin\n"
                           "SchedulerParameters=default_queue_depth=1,sched_interval=600\n");
    write_jobs("0 3600 bob -p side\n10 60 bob -p side\n10 60 bob -p side\n10 60 ann -w n1\n");
    run_into("run.db", "");
    CHECK_CONTAINS(page_of("explain run.db 4"), "but default_queue_depth=1 kept it");
}

TEST(findings, a_site_without_a_name_is_called_so)
{
    write_site_of_one_node("");
    write_jobs("0 3600 ann -c1\n");
    shell("sed -i /ClusterName/d $SCRATCH/site/slurm.conf");
    run_into("run.db", "");
    CHECK_CONTAINS(output_of("report run.db"), "of a cluster, 2026-01-05\nAn unnamed cluster. ");
}

TEST(findings, a_page_names_cluster_period_and_release)
{
    write_site_of_one_node("");
    scratch_file("site/config.txt", "Configuration data as of 2026-01-05T08:00:00\n"
                                    "ClusterName = tiny\nSLURM_VERSION = 24.11.5\n");
    write_jobs("0 3600 ann -c1\n");
    run_into("run.db", "--policy fcfs --set bf_interval=10");
    const char *const commands[] = {"run jobs.jsonl --config site --policy fcfs", "report run.db",
                                    "explain run.db 1",
                                    "report run.db --html page.html >/dev/null; cat page.html"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *page = page_of(commands[i]);
        CHECK_CONTAINS(page, "Cluster tiny, which runs Slurm 24.11.5. Period 2026-01-05T08:00:00 "
                             "to 2026-01-05T09:00:00. Rules of Slurm 26.05.");
    }
}
