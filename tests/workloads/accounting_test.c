#include "configs/config.h"
#include "tests/workloads/listing.h"

/* The request of one job that has these further columns and values. */
static void check_rebuilt(const char *columns, const char *values, const char *expected)
{
    g_autoptr(Site) site = mixed_site("", NULL);
    g_autofree char *text =
        g_strdup_printf("JobID|Submit|Elapsed|%s\n1|2026-01-05|01:00|%s\n", columns, values);
    g_autofree char *line = g_strdup_printf("1 %s\n", expected);
    CHECK_TEXT(listing(text, &(TraceSource){.site = site}, SHOW_REQUEST), line);
}

#define TRES "ReqTRES|AllocTRES"

TEST(accounting, divides_a_request_over_its_nodes)
{
    check_rebuilt("ReqTRES", "cpu=16,gres/gpu:a100=4,gres/gpu=4,mem=62.50G,node=2",
                  "-N2 -n16 --ntasks-per-node=8 --mem=32000 --gres=gpu:a100:2");
    check_rebuilt("ReqTRES", "cpu=5,gres/gpu=3,node=2", "-N2 -n5 --gpus=3");
    check_rebuilt(TRES, "cpu=1,gres/gpu=1,node=1|cpu=1,gres/gpu:a100=1,gres/gpu=1,node=1",
                  "-N1 -n1 --gres=gpu:1");
    check_rebuilt("NNodes|NCPUS|ReqMem|ReqGRES", "2|3|3000Mc|gpu:2",
                  "-N2 -n3 --mem-per-cpu=3000 --gres=gpu:2");
    check_rebuilt("NNodes|NCPUS|ReqMem", "1|1|2147486448Mn", "-N1 -n1 --mem-per-cpu=2800");
    check_rebuilt("NNodes|NCPUS|ReqMem|AllocGRES", "2|2|1.50Gn|7696487:4",
                  "-N2 -n2 --mem=1536 --gres=gpu:2");
}

TEST(accounting, undoes_the_rounding_to_gigabytes)
{
    check_rebuilt("NNodes|NCPUS|ReqMem", "1|1|3.91Gc", "-N1 -n1 --mem-per-cpu=4000");
    check_rebuilt("ReqTRES", "cpu=1,mem=1.25G,node=1", "-N1 -n1 --mem=1280");
    check_rebuilt("ReqTRES", "cpu=1,mem=187.15G,node=1", "-N1 -n1 --mem=191637");
}

TEST(accounting, spells_a_type_as_the_site_does)
{
    g_autoptr(Site) site = mixed_site("NodeName=h Gres=gpu:H100:2\n", NULL);
    CHECK_TEXT(
        listing("JobID|Submit|Elapsed|ReqTRES\n1|2026-01-05|01:00|cpu=1,gres/gpu:h100=2,node=1\n",
                &(TraceSource){.site = site}, SHOW_REQUEST),
        "1 -N1 -n1 --gres=gpu:H100:2\n");
}

TEST(accounting, learns_from_the_allocation)
{
    check_rebuilt("AllocTRES", "cpu=1,gres/shard:a100=4,gres/shard=4,node=1",
                  "-N1 -n1 --gres=shard:4");
    check_rebuilt("NNodes|NCPUS|ReqGRES|AllocGRES", "1|4|PER_TASK:gpu:1|gpu:4",
                  "-N1 -n4 --gres=gpu:4");
    check_rebuilt(TRES, "cpu=20,gres/gpu=1,mem=2G,node=1|cpu=20,gres/gpu=2,mem=4G,node=2",
                  "-n20 --mem=2G --gres=gpu:1");
    check_rebuilt(TRES, "cpu=1,mem=1000M,node=1|cpu=2,mem=2000M,node=1",
                  "-N1 -n1 --mem-per-cpu=1000");
    check_rebuilt(TRES, "cpu=2,mem=32000M,node=1|cpu=2,mem=64000M,node=1", "-N1 -n2 --mem=0");
    check_rebuilt(TRES, "cpu=1,gres/gpu=1,node=1|cpu=6,gres/gpu=1,node=1", "-N1 -n6 --gres=gpu:1");
}

TEST(accounting, infers_exclusive_jobs)
{
    check_rebuilt(TRES "|NodeList", "cpu=2,node=1|cpu=16,gres/gpu=4,node=1|g1",
                  "-N1 -n2 --exclusive");
    check_rebuilt(TRES, "cpu=2,node=1|cpu=16,node=1", "-N1 -n2 --exclusive");
    check_rebuilt(TRES, "cpu=15,node=1|cpu=16,node=1", "-N1 -n15");
    check_rebuilt(TRES, "cpu=8,gres/gpu=2,node=1|cpu=16,gres/gpu=2,node=1",
                  "-N1 -n16 --gres=gpu:2");
    check_rebuilt(TRES "|Exclusive", "cpu=2,node=1|cpu=16,node=1|NO", "-N1 -n16");
    check_rebuilt(TRES "|Exclusive", "cpu=2,node=1|cpu=2,node=1|USER", "-N1 -n2 --exclusive=user");
}

TEST(accounting, recorded_fields_outrank_the_submit_line)
{
    check_rebuilt("ReqTRES|SubmitLine",
                  "cpu=8,mem=4G,node=1|srun --pty -N3 -c4 --mem=1G -x c2 bash -c1",
                  "-N1 -n2 -c4 --mem=4G --exclude=c2");
    check_rebuilt("ReqTRES|Constraints|SubmitLine", "cpu=8,node=1|new|sbatch -c3 -C old job.sh",
                  "-N1 -n8 --constraint=new");
    CHECK_TEXT(
        listing(
            "JobID|User|Partition|Submit|Elapsed|ReqTRES|SubmitLine\n"
            "1|ada|gpu|2026-01-05|01:00|cpu=1,license/solver=2|sbatch -p cpu -H -d afterok:9 x\n",
            NULL, SHOW_TERMS),
        "1 ada --partition=gpu --licenses=solver:2 --dependency=afterok:9\n");
}

/* Rows under a header of times, with @ for the hour in which most of them lie. */
static char *timed(const char *rows)
{
    g_auto(GStrv) parts = g_strsplit(rows, "@", -1);
    g_autofree char *body = g_strjoinv("2026-01-05T08:", parts);
    return g_strconcat(
        "JobID|User|State|Submit|Eligible|Start|End|Elapsed|Timelimit|NCPUS|NodeList\n", body,
        NULL);
}

TEST(accounting, a_pending_job_has_not_started_whatever_its_start)
{
    CHECK_TEXT(
        census_of("State|Submit|Start|End|NCPUS\nPENDING|2026-01-05|2026-02-01|2026-02-01|1\n",
                  NULL),
        "1 0 0 -1");
}

TEST(accounting, keeps_jobs_that_never_started_or_ended)
{
    g_autofree char *text =
        timed("4|u|PENDING|@00:30|Unknown|Unknown|Unknown|00:00|Partition_Limit|0|None assigned\n"
              "1|u|TIMEOUT|@00:00|@00:05|@00:10|@01:25|01:15|01:00|2|c1\n"
              "2|u|CANCELLED by 7|@00:10|@00:10|@00:50|@00:50|00:00|5|2|None assigned\n"
              "3|u|RUNNING|@00:20|@00:20|@00:20|Unknown|02:00|UNLIMITED|1|c1\n"
              "5|u|COMPLETED|Unknown|Unknown|@00:20|@00:21|00:01|5|1|c1\n");
    CHECK_TEXT(listing(text, NULL, SHOW_TIMES | SHOW_TERMS),
               "1 submit=0 eligible=5 start=10 run=75 limit=60 TIMEOUT u\n"
               "2 submit=10 eligible=10 cancel=50 run=0 limit=300 PENDING u\n"
               "3 submit=20 eligible=20 start=20 run=120 limit=2147483647 COMPLETED u\n"
               "4 submit=30 cancel=140 run=0 limit=0 PENDING u --hold\n");
    CHECK_CONTAINS(listing(text, NULL, SHOW_NOTES), "skipped 1 jobs without a submit time");
    CHECK_TEXT(census_of(text, NULL), "5 3 271 -1");
}

TEST(accounting, tells_without_a_start_column_that_a_job_never_ran)
{
    CHECK_TEXT(listing("JobID|State|Submit|Elapsed|ReqCPUS|AllocTRES\n1|FAILED|2026-01-05|0|1|\n2|"
                       "FAILED|2026-01-05|0|1|cpu=1\n",
                       NULL, SHOW_TIMES),
               "1 submit=0 cancel=0 run=0 limit=0 PENDING\n2 submit=0 run=0 limit=0 FAILED\n");
}

TEST(accounting, merges_repeats_and_requeues_but_not_reused_ids)
{
    g_autofree char *text =
        timed("1|u|REQUEUED|@00:00|@00:00|@00:00|@00:10|00:10|5|1|c1\n"
              "1|u|RUNNING|@00:10|@02:00|@03:00|Unknown|00:05|5|1|c1\n"
              "1|u|REQUEUED|@00:00|@00:00|@00:00|@00:10|00:10|5|1|c1\n"
              "1|u|FAILED|@00:10|@02:00|@03:00|@04:00|01:00|5|1|c1\n"
              "1|u|COMPLETED|2026-01-06T08:00:00|None|2026-01-06T08:00:00|None|00:01|5|1|c1\n");
    CHECK_TEXT(listing(text, NULL, SHOW_TIMES),
               "1 submit=0 eligible=120 start=180 run=60 limit=300 FAILED\n"
               "1 submit=86400 start=86400 run=1 limit=300 COMPLETED\n");
    CHECK_TEXT(census_of(text, NULL), "2 2 71 -1");
}

TEST(accounting, a_resized_job_runs_through_all_its_sizes)
{
    g_autofree char *text = timed("1|u|RESIZING|@00:00|@00:00|@00:10|@05:10|05:00|9|8|c[1-2]\n"
                                  "1|u|RESIZING|@05:10|@05:10|@05:10|@06:10|01:00|9|6|c[1-2]\n"
                                  "1|u|FAILED|@06:10|@06:10|@06:10|@06:30|00:20|9|4|c1\n");
    CHECK_TEXT(listing(text, NULL, SHOW_REQUEST | SHOW_TIMES),
               "1 -n8 submit=0 eligible=0 start=10 run=380 limit=540 FAILED\n");
    CHECK_TEXT(census_of(text, NULL), "1 1 2840 -1");
}

TEST(accounting, recovers_an_arrays_throttle)
{
    g_autofree char *text =
        timed("7_1|u|COMPLETED|@00:00|@00:01|@00:01|@01:01|01:00|5|1|c1\n"
              "7_2|u|COMPLETED|@00:00|@00:01|@00:09|@01:09|01:00|5|1|c1\n"
              "8_[1,4%1]|u|PENDING|@00:00|@00:00|Unknown|Unknown|00:00|5|1|None assigned\n"
              "7_3|u|COMPLETED|@00:00|@01:02|@01:02|@02:02|01:00|5|1|c1\n"
              "9_1|u|COMPLETED|@00:00|@00:00|@00:00|@01:00|01:00|5|1|c1\n"
              "9_2|u|COMPLETED|@00:00|@00:01|@01:00|@02:00|01:00|5|1|c1\n");
    CHECK_TEXT(listing(text, NULL, SHOW_TERMS),
               "7_1 u %2\n7_2 u %2\n7_3 u %2\n8_1 u %1\n8_4 u %1\n9_1 u\n9_2 u\n");
}

TEST(accounting, an_unrecorded_limit_cuts_no_job_short)
{
    g_autoptr(Site) site = mixed_site("", NULL);
    CHECK_TEXT(listing("JobID|Submit|Elapsed|NCPUS\n1|2026-01-05|09:00|1\n2|2026-01-05|30:30|1\n",
                       &(TraceSource){.site = site}, SHOW_TIMES),
               "1 submit=0 run=540 limit=0 COMPLETED\n2 submit=0 run=1830 limit=1860 COMPLETED\n");
}

TEST(accounting, leaves_out_other_clusters)
{
    g_autoptr(Site) site = mixed_site("", NULL);
    const char *text = "JobID|Cluster|Submit|Elapsed|NCPUS\n1|there|2026-01-05|01:00|1\n2|here|"
                       "2026-01-05|01:00|1\n";
    CHECK_TEXT(listing(text, &(TraceSource){.site = site}, 0), "2\n");
    CHECK_CONTAINS(listing(text, NULL, SHOW_NOTES), "the jobs of several clusters");
}

TEST(accounting, reads_local_times_in_the_given_zone)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new("+01:00");
    CHECK_TEXT(listing("JobID|Submit|Elapsed|NCPUS\n1+0|2026-01-05T08:00:00Z|60|1\n1+1|2026-01-"
                       "05T09:00:00|60|1\n",
                       &(TraceSource){.zone = zone}, SHOW_TIMES),
               "1+0 submit=0 run=60 limit=0 COMPLETED\n1+1 submit=0 run=60 limit=0 COMPLETED\n");
}
