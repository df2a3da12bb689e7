#include "tests/sim/history/past.h"

#define SETTINGS                                                                                   \
    "ClusterName=c SelectType=select/cons_tres SelectTypeParameters=CR_CPU GresTypes=gpu\n"
#define SITE                                                                                       \
    SETTINGS "NodeName=n[1-2] CPUs=8 RealMemory=800\nPartitionName=p Nodes=n[1-2] Default=YES\n"
#define EVENTS "-- events.txt\nNodeName|TimeStart|TimeEnd|State|TRES|Reason\n"
#define CLUSTER_EVENTS "-- cluster-events.txt\nTimeStart|TimeEnd|Cluster Nodes|TRES\n"
#define AT(time) PAST_DAY "T" time

/* Three jobs fill a node each at the start, and three more do so an hour later. */
#define THREE_THEN_THREE                                                                           \
    "1 u a normal p n1 8 0 0 600\n2 u a normal p n2 8 0 0 600\n3 u a normal p n3 8 0 0 600\n"      \
    "4 u a normal p n1 8 3600 3600 4200\n5 u a normal p n2 8 3600 3600 4200\n"                     \
    "6 u a normal p n1 8 3600 4200 4800\n"

TEST(past_nodes, a_retired_node_serves_until_its_last_job)
{
    past_site(SITE);
    past_jobs(THREE_THEN_THREE);
    const char *right = "1 0 n1\n2 0 n2\n3 0 n3\n4 3600 n1\n5 3600 n2\n6 4200 n1\n";
    CHECK_TEXT(past_replay(""), right);
    CHECK_CONTAINS(past_notes(), "doubt 1: n3: nothing tells when these left");
    CHECK_TEXT(past_replay("--set PriorityWeightAge=1"), right);
}

TEST(past_nodes, the_cluster_events_date_arrivals_and_departures)
{
    past_site(SITE CLUSTER_EVENTS
              "2025-01-01T00:00:00|" AT("00:05:00") "|n[1,3]|cpu=16\n" AT("00:05:00") "|" AT(
                  "02:00:00") "|n[1-3]|cpu=24\n" AT("02:00:00") "|Unknown|n[1-2]|cpu=16\n");
    past_jobs(
        "1 u a normal p n1 8 0 0 600\n2 u a normal p n3 8 0 0 600\n3 u a normal p n2 8 0 300 900\n"
        "4 u a normal p n[1-2] 16 3600 3600 9000 COMPLETED node=2\n"
        "5 u a normal p n1 8 8000 9000 9100\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 0 n3\n3 300 n2\n4 3600 n[1-2]\n5 9000 n1\n");
    CHECK_CONTAINS(past_amendments(), "Time=" AT("02:00:00") "Z State=LEAVE NodeName=n3\n");
    CHECK(!strstr(past_notes(), "nothing tells when"));
    CHECK(!strstr(past_notes(), "skipped"));
}

TEST(past_nodes, a_node_taken_out_of_slurm_conf_by_hand_stays_out)
{
    past_site(SITE CLUSTER_EVENTS "2025-01-01T00:00:00|Unknown|n[1-3]|cpu=24\n");
    past_jobs(THREE_THEN_THREE);
    CHECK_CONTAINS(past_replay(""), "3 600 n1\n");
    CHECK_CONTAINS(past_notes(), "doubt 1: n3: ran recorded jobs and were still in the cluster");
}

TEST(past_nodes, changes_conf_has_the_last_word)
{
    past_site(SITE "-- changes.conf\nTime=" AT(
        "00:01:00") " NodeName=n2 State=ARRIVE\n" CLUSTER_EVENTS
                    "2025-01-01T00:00:00|" AT("00:05:00") "|n1|cpu=8\n" AT(
                        "00:05:00") "|Unknown|n[1-2]|cpu=16\n");
    past_jobs("1 u a normal p n1 8 0 0 600\n2 u a normal p n2 8 0 300 900\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 60 n2\n");
}

TEST(past_nodes, other_names_for_all_nodes_do_not_double_the_cluster)
{
    past_site(SITE);
    past_jobs(
        "1 u a normal p x1 8 0 0 60\n2 u a normal p x2 8 0 0 60\n3 u a normal p x1 8 0 60 120\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 0 n2\n3 60 n1\n");
    CHECK_CONTAINS(past_notes(), "doubt 2: x[1-2]: the recorded jobs ran on these and on no node");
}

TEST(past_nodes, unlike_nodes_are_as_large_as_their_jobs_or_events_show)
{
    const char *jobs = "1 u a normal p n1 1 0 0 60\n"
                       "2 u a normal old k1 6 0 0 600 COMPLETED gres/gpu=1,mem=100M\n"
                       "3 u a normal old k1 6 0 0 600 COMPLETED gres/gpu=1,mem=2000M\n"
                       "4 u a normal old k1 6 0 600 700 COMPLETED gres/gpu=1,mem=100M\n";
    past_site(SITE);
    past_jobs(jobs);
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 0 k1\n3 0 k1\n4 600 k1\n");
    CHECK_CONTAINS(past_amendments(), "AddNodes=k1 CPUs=12 Sockets=2 CoresPerSocket=6 "
                                      "ThreadsPerCore=1 RealMemory=2100 Gres=gpu:2\n");
    CHECK_CONTAINS(past_notes(), "doubt 1: k1: retired since, and taken to be only as large");
    CHECK_CONTAINS(past_notes(), "doubt 1: partition old ran recorded jobs");
    past_site(SITE EVENTS
              "k1|2026-01-01T00:00:00|2026-01-02T00:00:00|DRAIN|cpu=24,mem=4G,gres/gpu=4|fan\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 0 k1\n3 0 k1\n4 0 k1\n");
}

TEST(past_nodes, a_retired_node_has_the_features_and_gpu_type_that_its_jobs_asked_for)
{
    past_site(
        SETTINGS
        "NodeName=g2 CPUs=8 Gres=gpu:a100:2 Features=new\nPartitionName=p Nodes=g2 Default=YES\n");
    scratch_file("jobs.txt", "JobID|Partition|NodeList|ReqTRES|Constraints|Submit|Start|End\n"
                             "1|p|g1|cpu=1,gres/gpu:k80=1,gres/gpu=1|old&ib|" AT("00:00:00|")
                                 AT("00:00:00|") AT("00:10:00\n") "2|p|g2|cpu=1||" AT("00:00:00|")
                                     AT("00:00:00|") AT("00:10:00\n"));
    CHECK_CONTAINS(past_replay(""), "1 0 g1\n");
    CHECK_CONTAINS(past_amendments(), " Gres=gpu:k80:2 Features=old,ib\n");
}

TEST(past_nodes, a_node_configured_as_down_was_up_for_its_jobs)
{
    past_site(SETTINGS
              "NodeName=n[1-3] CPUs=8\nDownNodes=n3\nPartitionName=p Nodes=ALL Default=YES\n");
    past_jobs(THREE_THEN_THREE);
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 0 n2\n3 0 n3\n4 3600 n1\n5 3600 n2\n6 4200 n1\n");
    CHECK_CONTAINS(past_replay("--set node.n3.State=DOWN"), "3 600 n1\n");
}

/* n1 has a long queue on the first day; n2 runs nothing until the tenth. */
static void crowd_one_node(void)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 0; i < 24; i++)
        g_string_append_printf(rows, "%d u a normal p n1 8 0 %d %d\n", i + 1, i * 3600,
                               (i + 1) * 3600);
    past_jobs(g_string_append(rows, "25 u a normal p n2 8 900000 900000 900600\n")->str);
}

TEST(past_nodes, idleness_raises_a_doubt_and_only_an_event_dates_an_arrival)
{
    past_site(SITE);
    crowd_one_node();
    CHECK_CONTAINS(past_replay(""), "2 0 n2\n");
    CHECK_CONTAINS(past_notes(), "doubt 1: n2: ran nothing for the first week or more");
    past_site(SITE EVENTS "n2|2026-03-11T00:00:00|2026-03-12T00:00:00|DRAIN||burn-in\n");
    CHECK_CONTAINS(past_replay(""), "2 3600 n1\n");
    CHECK_CONTAINS(past_amendments(), "Time=2026-03-11T00:00:00Z State=ARRIVE NodeName=n2\n");
}

#define N1_DOWN "n1|" AT("00:05:00") "|" AT("01:00:00") "|DOWN||power\n"

TEST(past_outages, one_that_ended_no_recorded_job_ends_none)
{
    past_site(SITE EVENTS N1_DOWN);
    past_jobs("1 u a normal p n2 8 0 0 600\n2 u a normal p n2 8 700 700 800\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 701 n2\n");
    CHECK_CONTAINS(past_notes(), "assumed 1: a node that went DOWN without requeueing a job");
}

TEST(past_outages, one_of_changes_conf_always_ends_jobs)
{
    past_site(SITE EVENTS N1_DOWN
              "-- changes.conf\nTime=" AT("00:06:00") " Duration=10 NodeName=n1 State=DOWN\n");
    past_jobs("1 u a normal p n2 8 0 0 600\n");
    CHECK_CONTAINS(past_replay("--set JobRequeue=0"), "1 NODE_FAIL\n");
}

TEST(past_outages, a_job_that_failed_for_good_runs_as_long_as_it_did)
{
    past_site(SITE EVENTS N1_DOWN);
    past_jobs("1 u a normal p n1 8 0 0 300 NODE_FAIL\n");
    CHECK_TEXT(past_replay(""), "1 NODE_FAIL\n");
    CHECK_TEXT(query(scratch_path("run.db"), "SELECT end_time - start_time FROM jobs"), "300\n");
}

TEST(past_outages, one_whose_jobs_failed_for_good_cuts_none_short)
{
    past_site(SITE EVENTS N1_DOWN);
    past_jobs("1 u a normal p n2 8 0 0 100\n2 u a normal p n2 8 0 100 900\n"
              "3 u a normal p n1 8 0 0 300 NODE_FAIL\n");
    CHECK_CONTAINS(past_replay(""), "3 NODE_FAIL\n");
    CHECK_TEXT(query(scratch_path("run.db"), "SELECT sum(end_time - start_time) FROM placements"),
               "1200\n");
}

TEST(past_outages, a_job_that_failed_for_good_beside_a_requeued_one_runs_once)
{
    past_site(SITE EVENTS N1_DOWN);
    past_jobs("1 u a normal p n1 4 0 0 300 NODE_FAIL\n2 u a normal p n1 4 0 0 300 NODE_FAIL\n"
              "2 u a normal p n2 4 300 421 1021\n");
    CHECK_CONTAINS(past_replay(""), "1 NODE_FAIL\n");
    CHECK_TEXT(query(scratch_path("run.db"),
                     "SELECT end_time - start_time FROM placements WHERE job_id = '1'"),
               "300\n");
}

TEST(past_outages, one_that_requeued_a_job_does_so_again)
{
    past_site(SITE EVENTS N1_DOWN);
    past_jobs("1 u a normal p n1 8 0 0 300 NODE_FAIL\n1 u a normal p n2 8 300 421 1021\n");
    CHECK_CONTAINS(past_replay(""), " n2\n");
    CHECK_CONTAINS(past_amendments(), "Time=" AT("00:05:00") "Z State=DOWN Until=");
}

TEST(past_nodes, a_range_finds_the_retired_nodes_between_todays)
{
    past_site(
        SETTINGS
        "NodeName=n[8-10,12-13],n011 CPUs=1\nPartitionName=p Nodes=n[8-10,12-13] Default=YES\n");
    past_jobs("1 u a normal p n[8-14] 7 0 0 60 COMPLETED node=7\n");
    CHECK_TEXT(past_replay(""), "1 0 n[8-14]\n");
    CHECK_CONTAINS(past_amendments(), "PartitionName=p Nodes=+n[11,14]\n");
}
