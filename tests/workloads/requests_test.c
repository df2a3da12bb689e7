/* Requests as they follow from typed options, stored scripts, the hardware and other jobs. */
#include "configs/config.h"
#include "tests/workloads/listing.h"

/* Reads rows of "JobID|User|Partition|NodeList|ReqTRES|AllocTRES|SubmitLine" on the mixed site. */
static const char *read_rows(const char *more_conf, const char *rows, Shown shown)
{
    g_autoptr(Site) site = mixed_site(more_conf, NULL);
    g_auto(GStrv) lines = g_strsplit(rows, "\n", -1);
    g_autoptr(GString) text = g_string_new(
        "Submit|Elapsed|Timelimit|JobID|User|Partition|NodeList|ReqTRES|AllocTRES|SubmitLine\n");
    for (char **line = lines; *line && **line; line++)
        g_string_append_printf(text, "2026-01-05T08:00:00|%s|5|%s\n",
                               strstr(*line, "None") ? "00:00" : "01:00", *line);
    return listing(text->str, &(TraceSource){.site = site}, shown);
}

static const char *requests(const char *more_conf, const char *rows)
{
    return read_rows(more_conf, rows, SHOW_REQUEST);
}

TEST(requests, a_job_that_held_a_core_for_each_cpu_uses_one_thread)
{
    CHECK_TEXT(requests("", "1|a|cpu|c1|cpu=4,mem=400M,node=1|cpu=8,mem=400M,node=1|sbatch j\n"
                            "2|a|cpu|c1|cpu=3,mem=300M,node=1|cpu=6,mem=600M,node=1|sbatch j\n"
                            "3|a|cpu|c1|cpu=5,node=1|cpu=6,node=1|sbatch j\n"
                            "4|a|gpu|g1|cpu=2,node=1|cpu=4,node=1|sbatch j\n"),
               "1 -N1 -n4 --threads-per-core=1 --mem=400\n"
               "2 -N1 -n3 --ntasks-per-core=1 --mem-per-cpu=100\n"
               "3 -N1 -n5\n"
               "4 -N1 -n4\n");
}

TEST(requests, a_count_of_both_threads_is_not_doubled_again)
{
    CHECK_TEXT(requests("", "1|a|cpu|c1|cpu=8,node=1|cpu=8,node=1|sbatch --hint=nomultithread j\n"),
               "1 -N1 -n4 --hint=nomultithread\n");
}

TEST(requests, what_the_site_adds_is_not_asked_for)
{
    CHECK_TEXT(requests("PartitionName=whole Nodes=c[1-4] OverSubscribe=EXCLUSIVE\n",
                        "1|a|whole|c1|cpu=2,node=1|cpu=16,node=1|sbatch j\n"),
               "1 -N1 -n2\n");
    CHECK_TEXT(requests("SelectTypeParameters=CR_Core,CR_ONE_TASK_PER_CORE\n",
                        "1|a|cpu|c1|cpu=4,node=1|cpu=8,node=1|sbatch j\n"
                        "2|a|cpu|c1|cpu=4,node=1|cpu=4,node=1|sbatch j\n"),
               "1 -N1 -n4\n2 -N1 -n1 -c4\n");
    CHECK_TEXT(requests("DefMemPerCPU=500\n",
                        "1|a|cpu|c1|cpu=4,mem=2000M,node=1|cpu=4,mem=2000M,node=1|sbatch j\n"),
               "1 -N1 -n4\n");
}

TEST(requests, the_options_show_gpus_that_accounting_does_not)
{
    const char *rows = "1|a|gpu|g1|cpu=1,node=1|cpu=1,node=1|sbatch --gres=gpu:a100:2 j\n"
                       "2|a|gpu|g1|cpu=4,node=1|cpu=4,node=1|sbatch -n2 --gpus-per-task=1 j\n"
                       "3|a|cpu|c1|cpu=2,node=1|cpu=2,node=1|sbatch --gres=gpu:1 j\n";
    CHECK_TEXT(read_rows("", rows, SHOW_REQUEST | SHOW_NOTES),
               "1 -N1 -n1 --gres=gpu:a100:2\n2 -N1 -n4 --gres=gpu:2\n3 -N1 -n2\n"
               "assumed 1 a GRES that the job's own node no longer has is left out\n");
    CHECK_TEXT(requests("", "1|a|gpu|g1|cpu=1,gres/gpu=1,node=1|cpu=1,gres/gpu=1,node=1|"
                            "sbatch --gres=gpu:a100:2 j\n"),
               "1 -N1 -n1 --gres=gpu:a100:1\n");
}

TEST(requests, gpu_nodes_without_a_sign_of_gpus_raise_a_doubt)
{
    const char *unsure = "1|a|gpu|g1|cpu=1,node=1|cpu=1,node=1|sbatch j\n";
    CHECK_CONTAINS(read_rows("", unsure, SHOW_NOTES),
                   "1 job ran on GPU nodes with no sign of a GPU");
    g_autofree char *tracked = g_strconcat(
        unsure, "2|a|gpu|g1|cpu=1,gres/gpu=1,node=1|cpu=1,gres/gpu=1,node=1|sbatch j\n", NULL);
    CHECK_TEXT(read_rows("", tracked, SHOW_NOTES), "1\n2\n");
    CHECK_TEXT(read_rows("", "1|a|gpu|g1|cpu=1,node=1|cpu=1,node=1|srun -n1 x\n", SHOW_NOTES),
               "1\n");
}

TEST(requests, one_users_part_of_a_history_raises_a_doubt)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 1; i <= 20; i++)
        g_string_append_printf(rows, "%d|a|cpu|c1|cpu=2|cpu=2|\n", 50 * i);
    CHECK_CONTAINS(read_rows("", rows->str, SHOW_NOTES), "all jobs are one user's");
    g_string_append(rows, "2000|b|cpu|c1|cpu=2|cpu=2|\n");
    CHECK(!strstr(read_rows("", rows->str, SHOW_NOTES), "one user's"));
}

TEST(requests, a_wrapped_command_is_no_option)
{
    CHECK_TEXT(
        requests("", "1|a|cpu|c1|cpu=2,node=1|cpu=2,node=1|sbatch -c2 --wrap=make -C build -w c2\n"
                     "2|a|gpu|g1|cpu=2,node=1|cpu=2,node=1|sbatch --wrap=x -y --gres=gpu:1 -c2\n"
                     "3|a|cpu|c1|cpu=2,node=1|cpu=2,node=1|sbatch -n2 --wrap=x -N1\n"),
        "1 -c2\n2 -N1 -n2 --gres=gpu:1\n3 -N1 -n2\n");
}

TEST(requests, a_stored_script_gives_the_options_that_the_record_bears_out)
{
    scratch_file("job-scripts.txt", "Batch Script for 1\r\n-----\r\n#!/bin/sh\r\n"
                                    "#SBATCH -n8 --mem-per-cpu=1G # fast\r\n#SBATCH -c4\r\n"
                                    "echo\r\n#SBATCH -N3\r\n"
                                    "Batch Script for 2_1\n-----\n#SBATCH -n6 --mem=9G\nsleep 1"
                                    "Batch Script for 3+0\n-----\n#SBATCH -c2\n#SBATCH hetjob\n"
                                    "#SBATCH -n4\n\nBatch Script for 4\n-----\nNONE\n");
    CHECK_TEXT(requests("", "1|a|cpu|c1|cpu=16,mem=16G,node=1|cpu=16,mem=16G,node=1|sbatch -c2 j\n"
                            "2_7|a|cpu|c1|cpu=2,mem=1G,node=1|cpu=2,mem=1G,node=1|sbatch j\n"
                            "3+0|a|cpu|c1|cpu=2,node=1|cpu=2,node=1|sbatch j\n"
                            "3+1|a|cpu|c2|cpu=4,node=1|cpu=4,node=1|sbatch j\n"
                            "4|a|gpu|g1|cpu=1,node=1|cpu=1,node=1|sbatch j\n"),
               "1 -n8 -c2 --mem-per-cpu=1G\n2_7 -N1 -n2 --mem=1G\n3+0 -c2\n3+1 -n4\n4 -N1 -n1\n");
}

TEST(requests, what_the_nodes_no_longer_have_is_not_asked_for)
{
    CHECK_TEXT(requests("", "1|a|cpu|c1|cpu=2,node=1|cpu=2,node=1|sbatch -C old -x c[4-5] -w c2 j\n"
                            "2|a|cpu|c1|cpu=2,mem=40000M,node=1|cpu=2,node=1|\n"
                            "3|a|gpu|g1|cpu=1,gres/gpu:k80=1,node=1|cpu=1,gres/gpu=1,node=1|\n"),
               "1 -N1 -n2 --exclude=c4\n2 -N1 -n2 --mem=32000\n3 -N1 -n1 --gres=gpu:1\n");
}

TEST(requests, gpus_outlast_their_type_and_their_node)
{
    CHECK_TEXT(
        read_rows("",
                  "1|a|gpu|g1|cpu=1,node=1|cpu=1,node=1|sbatch --gres=gpu:k80:2 j\n"
                  "2|a|gpu|g[1-2]|cpu=2,gres/gpu:k80=2,node=2|cpu=2,node=2|\n"
                  "3|a|gpu|k1|cpu=1,node=1|cpu=1,node=1|sbatch --gres=gpu:k80:2 j\n"
                  "4|a|cpu|c1|cpu=2,gres/scratch=5,node=1|cpu=2,node=1|\n",
                  SHOW_REQUEST | SHOW_NOTES),
        "1 -N1 -n1 --gres=gpu:2\n2 -N2 -n2 --ntasks-per-node=1 --gres=gpu:1\n"
        "3 -N1 -n1 --gres=gpu:k80:2\n4 -N1 -n2\n"
        "assumed 2 a job asks for any type of GPU if its own node no longer has the one that "
        "it named\nassumed 1 a GRES that the job's own node no longer has is left out\n");
}

TEST(requests, what_no_node_has_refuses_no_job_whose_nodes_are_not_named)
{
    CHECK_TEXT(
        requests("",
                 "1|a|gpu||cpu=1,node=1|cpu=1,node=1|sbatch --gres=gpu:k80:2 j\n"
                 "2|a|gpu||cpu=1,gres/gpu:k80=1,node=1|cpu=1,gres/gpu=1,node=1|sbatch -C old j\n"),
        "1 -N1 -n1 --gres=gpu:2\n2 -N1 -n1 --gres=gpu:1\n");
}

TEST(requests, a_job_does_not_exclude_the_node_on_which_it_ran)
{
    CHECK_TEXT(requests("", "1|a|cpu|c1|cpu=2,node=1|cpu=2,node=1|sbatch -x c2 j\n"
                            "2|a|cpu|c2|cpu=2,node=1|cpu=2,node=1|sbatch -x c2 j\n"),
               "1 -N1 -n2 --exclude=c2\n2 -N1 -n2\n");
}

TEST(requests, cpus_for_memory_are_the_sites_and_too_few_for_gpus_the_users)
{
    CHECK_TEXT(requests("MaxMemPerCPU=1000\n",
                        "1|a|cpu|c1|cpu=2,mem=4000M,node=1|cpu=4,mem=4000M,node=1|\n"),
               "1 -N1 -n2 --mem=4000\n");
    CHECK_TEXT(requests("DefCpuPerGPU=4\n",
                        "1|a|gpu|g1|cpu=1,gres/gpu=1,node=1|cpu=1,gres/gpu=1,node=1|\n"),
               "1 -N1 -n1 -c1 --gres=gpu:1\n");
}

TEST(requests, a_row_without_a_partition_ran_in_one_with_its_node)
{
    const char *terms = read_rows("", "1|a||g1|cpu=1,node=1|cpu=1,node=1|\n", SHOW_TERMS);
    CHECK_CONTAINS(terms, "gpu");
}

TEST(requests, jobs_that_never_started_do_not_outvote_those_that_spread)
{
    CHECK_CONTAINS(requests("", "1|a|cpu|c[1-2]|cpu=8,node=1|cpu=8,node=2|\n"
                                "2|a|cpu|c1|cpu=8,node=1|cpu=8,node=1|\n"
                                "3|b|cpu|c1|cpu=8,node=1|cpu=8,node=1|\n"
                                "4_[1-9]|c|cpu|None assigned|cpu=8,node=1||\n"),
                   "\n3 -n8\n");
}

TEST(requests, a_job_may_span_nodes_if_its_peers_did)
{
    CHECK_TEXT(requests("", "1|a|cpu|c[1-2]|cpu=8,mem=800M,node=1|cpu=8,mem=800M,node=2|\n"
                            "2|a|cpu|c1|cpu=8,mem=800M,node=1|cpu=8,mem=800M,node=1|\n"
                            "3|b|cpu|c1|cpu=8,mem=800M,node=1|cpu=8,mem=800M,node=1|\n"
                            "4|b|cpu|c1|cpu=8,mem=800M,node=1|cpu=8,mem=800M,node=1|\n"
                            "5|a|cpu|c1|cpu=8,mem=900M,node=1|cpu=8,mem=900M,node=1|\n"),
               "1 -n8 --mem-per-cpu=100\n2 -n8 --mem-per-cpu=100\n3 -N1 -n8 --mem=800\n"
               "4 -N1 -n8 --mem=800\n5 -N1 -n8 --mem=900\n");
}

TEST(requests, a_job_on_a_node_without_threads_takes_whole_cores_if_its_peers_did)
{
    CHECK_TEXT(requests("", "1|a|cpu|c1|cpu=4,node=1|cpu=8,node=1|\n"
                            "2|a|gpu|g1|cpu=4,node=1|cpu=4,node=1|\n"
                            "3|b|cpu|c1|cpu=4,node=1|cpu=4,node=1|\n"),
               "1 -N1 -n4 --threads-per-core=1\n2 -N1 -n4 --threads-per-core=1\n3 -N1 -n4\n");
}

/* Pairs of a job that got a cheap card and one that got a dear one. */
static const char *last_of_pairs(int pairs)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 0; i < 2 * pairs; i++)
        g_string_append_printf(rows,
                               "%d|a|all|%s|cpu=%d,gres/gpu=1,node=1|cpu=%d,gres/gpu=1,node=1|\n",
                               i + 1, i % 2 ? "h1" : "g1", 1 + i % 2, 1 + i % 2);
    return strrchr(g_strchomp((char *)requests("NodeName=h1 CPUs=8 Weight=9 Gres=gpu:h100:4\n"
                                               "PartitionName=all Nodes=g1,h1\n",
                                               rows->str)),
                   '\n') +
           1;
}

TEST(requests, jobs_that_always_passed_over_other_gpus_asked_for_their_type)
{
    CHECK_TEXT(last_of_pairs(6), "12 -N1 -n2 --gres=gpu:1");
    CHECK_TEXT(last_of_pairs(7), "14 -N1 -n2 --gres=gpu:h100:1");
}

TEST(requests, a_job_keeps_all_the_partitions_that_it_named)
{
    CHECK_TEXT(read_rows("",
                         "1|a|gpu|g1|cpu=1|cpu=1|sbatch -p cpu,gpu j\n"
                         "2|a|gpu|g1|cpu=1|cpu=1|sbatch -p cpu,old j\n",
                         SHOW_TERMS),
               "1 a --partition=cpu,gpu\n2 a --partition=gpu\n");
}

TEST(requests, jobs_that_never_started_show_their_peers_partitions)
{
    const char *rows = "1|a|cpu,gpu|None assigned|cpu=2,node=1||\n"
                       "2|a|cpu|c1|cpu=2,node=1|cpu=2,node=1|\n"
                       "3|b|gpu|g1|cpu=2,node=1|cpu=2,node=1|\n"
                       "4|b|cpu|c1|cpu=4,node=1|cpu=4,node=1|\n"
                       "5|a|cpu|c1|cpu=2,node=1|cpu=2,node=1|sbatch -p cpu j\n";
    CHECK_TEXT(read_rows("", rows, SHOW_TERMS),
               "1 a --partition=cpu,gpu\n2 a --partition=cpu,gpu\n3 b --partition=gpu\n"
               "4 b --partition=cpu\n5 a --partition=cpu\n");
    g_autofree char *two_users =
        g_strconcat(rows, "6|c|cpu,gpu|None assigned|cpu=6,node=1||\n", NULL);
    CHECK_CONTAINS(read_rows("", two_users, SHOW_TERMS),
                   "3 b --partition=cpu,gpu\n4 b --partition=cpu\n");
}
