#include "tests/reports/runs.h"

#include <string.h>

/* Job 3 waits for job 1's GPUs, and job 4 asks for more than there is. */
static void morning(const char *options)
{
    write_site_of_one_node("NodeName=n2 CPUs=2 RealMemory=2000 Weight=9\n");
    write_jobs("0 1800 ann -c2 --gres=gpu:3 -A bio\n"
               "0 3600 bob -c1 -A chem -w n1\n"
               "600 1800 cy -c2 --gres=gpu:2 -A bio\n"
               "900 7200 cy -c2 --gres=gpu:5 -A bio\n");
    run_into("run.db", options);
}

TEST(report, leads_with_lost_work)
{
    morning("--policy fcfs");
    CHECK_CONTAINS(output_of("report run.db"), "26.05.\n\n! Work was lost in 1 of 4 "
                                               "jobs: 1 rejected; 4 CPU-hours and 10 GPU-hours");
    CHECK_TEXT(columns_of("report run.db", "rejections", "jobs"), "1\n");
}

TEST(report, figures_by_group)
{
    morning("--policy fcfs");
    CHECK_TEXT(
        columns_of("report run.db", "by_partition",
                   "partition,jobs,started,mean_wait_s,p95_wait_s,cpu_utilisation,gpu_utilisation"),
        "main|4|3|400|1200|0.3|0.625\n");
    CHECK_TEXT(columns_of("report run.db", "by_size", "size,jobs"),
               "1 CPU|1\n2-4 GPUs|2\n5-16 GPUs|1\n");
    CHECK_TEXT(columns_of("report run.db", "by_account", "account,mean_wait_s"),
               "bio|600\nchem|0\n");
    CHECK_TEXT(columns_of("report run.db", "by_gpu_type", "gpu_type,gpu_hours"),
               "a100|2.5\nany|0\n");
    CHECK_TEXT(columns_of("report run.db", "longest_waits", "job_id,wait_s"), "3|1200\n");
}

TEST(report, a_window_leaves_out_the_jobs_before_it)
{
    morning("--policy fcfs --from 2026-01-05T08:05:00");
    CHECK_TEXT(columns_of("report run.db", "summary", "jobs,mean_wait_s"), "2|1200\n");
}

TEST(report, counts_the_jobs_whose_cores_are_near_their_gpus)
{
    write_site_of_one_node("");
    write_jobs("0 10 ann -c1 --gres=gpu:2\n100 10 ann -c1 --gres=gpu:4\n200 10 ann -c1\n");
    run_into("run.db", "");
    CHECK_TEXT(columns_of("report run.db", "placement", "gpu_jobs_judged,gpu_local_share"),
               "2|0.5\n");
}

TEST(report, counts_the_switches_of_a_job)
{
    write_site_of_one_node(
        "NodeName=n[2-4] CPUs=2 RealMemory=2000\nTopologyPlugin=topology/tree\n");
    scratch_file("site/topology.conf", "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\n"
                                       "SwitchName=top Switches=a,b\n");
    write_jobs("0 10 ann -N2\n100 10 ann -N3\n200 10 ann -N1\n");
    run_into("run.db", "");
    CHECK_TEXT(columns_of("report run.db", "switch_spread", "switches,jobs,mean_nodes"),
               "1|1|2\n2|1|3\n");
}

TEST(report, shards_count_as_parts_of_a_gpu)
{
    write_site_of_one_node(
        "GresTypes=gpu,shard\nNodeName=n2 CPUs=4 RealMemory=4000 Gres=gpu:2,shard:8\n");
    write_jobs("0 3600 ann --gres=shard:1\n0 3600 bob --gres=shard:2 -p gone\n");
    run_into("run.db", "--policy fcfs");
    CHECK_TEXT(columns_of("report run.db", "by_size", "size,jobs,gpu_hours,lost_gpu_hours"),
               "part of a GPU|2|0.25|0.5\n");
    CHECK_CONTAINS(output_of("report run.db --job 1"), "GPUs 0[#] 1[.]");
}

TEST(report, draws_a_node_and_a_job)
{
    write_site_of_one_node("");
    write_jobs("0 100 ann -c3 --gres=gpu:2\n10 100 bob -c2 --gres=gpu:1\n");
    run_into("run.db", "--policy fcfs");
    CHECK_CONTAINS(output_of("report run.db --node n1 --at 2026-01-05T08:01"),
                   "5,000 of 8,000 MB held\n"
                   "    socket 0  cores AAA.   GPUs 0[A] 1[A]\n"
                   "    socket 1  cores BB..   GPUs 2[B] 3[.]\n");
    CHECK_CONTAINS(output_of("report run.db --job 2"),
                   "cores ooo.   GPUs 0[o] 1[o]\n"
                   "    socket 1  cores ##..   GPUs 2[#] 3[.]\n");
    CHECK_CONTAINS(shell("gresim report $SCRATCH/run.db --node n9 --at 0").err, "no node n9");
}

TEST(report, the_page_has_every_chart_and_keeps_names_as_text)
{
    write_site_of_one_node("");
    write_jobs("0 100 ann -c8 --gres=gpu:1 -A '`touch hit`'\n0 100 bob -J '<script>' -A =1+1\n");
    run_into("run.db", "");
    output_of("report run.db --html page.html --charts charts");
    CHECK_TEXT(
        shell("cd $SCRATCH; ls charts hit | xargs").out,
        "charts: idle-gpus.svg map-cpus.svg map-gpus.svg node-cores.svg node-gpus.svg queue.svg "
        "utilisation.svg waits-by-account.svg waits-by-size.svg\n");
    const char *page = shell("cat $SCRATCH/page.html").out;
    CHECK(strstr(page, "<td>&lt;script&gt;</td>") && !strstr(page, "<script"));
    CHECK_CONTAINS(shell("cat $SCRATCH/charts/waits-by-account.svg").out, ">`touch hit`<");
    CHECK_CONTAINS(output_of("report run.db --csv"), ",account,\"'=1+1\"\n");
}

TEST(report, replaces_its_own_page_and_no_other_file)
{
    morning("");
    output_of("report run.db --job 1 --html page.html");
    output_of("report run.db --job 2 --html page.html");
    scratch_file("notes.html", "mine");
    CHECK_CONTAINS(shell("cd $SCRATCH; gresim report run.db --html notes.html").err, "add --force");
    CHECK_CONTAINS(shell("cd $SCRATCH; gresim report run.db --html run.db --force").err,
                   "is an input");
}

TEST(report, of_a_pool)
{
    scratch_file("jobs.swf", "; MaxProcs: 4\n1 0 0 100 3 -1 -1 3 100 -1 1 1 1 1 1 1 -1 -1\n"
                             "2 10 95 100 2 -1 -1 2 100 -1 1 2 1 1 1 1 -1 -1\n");
    output_of("run jobs.swf --policy easy --out run.db");
    CHECK_TEXT(columns_of("report run.db --html page.html", "summary",
                          "mean_wait_s,cpu_utilisation,gpu_utilisation"),
               "45|0.625|\n");
    CHECK_CONTAINS(output_of("explain run.db 2 --json | grep -A2 held_by"), "\"job_id\":\t\"1\"");
    CHECK_CONTAINS(output_of("compare run.db run.db"), "There is no difference");
}

TEST(explain, tells_why_a_job_waited_and_where_it_ran)
{
    morning("--policy fcfs");
    const char *story = output_of("explain run.db 3 | tr -s ' \\n' '  '");
    CHECK_CONTAINS(story,
                   "It waited 20 min, was started by the main scheduler and ran for 30 min.");
    CHECK_CONTAINS(story, "For 20 min its reason was Resources");
    CHECK_CONTAINS(story, "Start End 1 ann n1 2 3 2026-01-05T08:00:00 2026-01-05T08:30:00");
    CHECK_CONTAINS(story, "chosen 1 n1 too small 1 n2");
    CHECK_CONTAINS(story, "it has a core beside every GPU");
    CHECK_CONTAINS(output_of("explain run.db 4"), "! It was rejected: ");
}

TEST(explain, helps_with_an_id_that_is_not_a_job)
{
    write_site_of_one_node("");
    write_jobs("0 10 ann --array=4-5\n");
    run_into("run.db", "");
    Outcome array = shell("gresim explain $SCRATCH/run.db 1");
    CHECK_INT(array.status, 2);
    CHECK_CONTAINS(array.err, "such as 1_4");
    CHECK_CONTAINS(shell("gresim explain $SCRATCH/run.db 7").err, "has no job 7");
}

TEST(report, tells_how_full_the_nodes_of_overlapping_partitions_were)
{
    write_site_of_one_node("PartitionName=spare Nodes=n1\n");
    write_jobs("0 3600 ann -c6\n0 3600 bob -c1 -p spare\n");
    run_into("run.db", "--policy fcfs");
    CHECK_TEXT(columns_of("report run.db", "by_partition", "partition,cpu_utilisation"),
               "main|0.75\nspare|0.125\n");
    CHECK_CONTAINS(output_of("report run.db --table partition_nodes"), "spare,0.875,");
}
