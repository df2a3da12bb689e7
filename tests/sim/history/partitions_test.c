#include "configs/config.h"
#include "tests/configs/sites.h"
#include "tests/sim/history/past.h"
#include "text/words.h"

#define NODES                                                                                      \
    "ClusterName=c SelectType=select/cons_tres SelectTypeParameters=CR_CPU\nNodeName=n[1-2] "      \
    "CPUs=8\n"
#define ONE_NODE NODES "PartitionName=p Nodes=n1 Default=YES MaxTime=10\n"
#define DUMP(name, settings)                                                                       \
    "PartitionName=" name "\n   AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL\n"                  \
    "   DefaultTime=NONE MinNodes=0 OverTimeLimit=NONE PreemptMode=OFF QoS=N/A\n"                  \
    "   DefMemPerNode=UNLIMITED " settings "\n"
#define PARTITIONS "-- scontrol-show-partitions.txt\n"
#define BOOTED(time)                                                                               \
    "-- scontrol-show-config.txt\nConfiguration data as of 2026-04-01T00:00:00\n"                  \
    "BOOT_TIME               = " time "\n"

TEST(past_partitions, one_that_is_gone_has_the_nodes_of_its_jobs)
{
    past_site(NODES "PartitionName=p Nodes=ALL Default=YES PriorityTier=7\n");
    past_jobs("1 u a normal old n2 8 0 0 60\n2 u a normal old n2 8 0 60 120\n3 u a normal p,older "
              "n1 1 0 0 60\n");
    CHECK_TEXT(past_replay(""), "1 0 n2\n2 60 n2\n3 0 n1\n");
    CHECK_CONTAINS(past_amendments(), "AddPartition=old Nodes=n2 Like=p\n");
}

TEST(past_partitions, a_closed_or_restricted_one_still_runs_its_jobs)
{
    past_site(NODES
              "PartitionName=p Nodes=n1 State=INACTIVE AllowAccounts=x AllowQos=y MaxTime=1\n");
    past_jobs("1 u a normal p n1 8 0 0 600\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n");
    CHECK_TEXT(past_replay("--set partition.p.State=INACTIVE"), "1 REJECTED\n");
}

TEST(past_partitions, a_node_was_a_member_while_the_partitions_jobs_ran_on_it)
{
    past_site(ONE_NODE);
    past_jobs("1 u a normal p n1 8 0 0 600\n2 u a normal p n2 8 0 0 600\n"
              "3 u a normal p n1 8 9000 9000 9600\n4 u a normal p n1 8 9000 9600 9700\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 0 n2\n3 9000 n1\n4 9600 n1\n");
    CHECK_CONTAINS(past_notes(), "doubt 1: n2: the record shows that partition p did not always");
}

TEST(past_updates, dumps_that_agree_amend_nothing)
{
    past_site(ONE_NODE PARTITIONS DUMP("p", "Nodes=n1 MaxTime=00:10:00 State=DOWN"));
    past_jobs("1 u a normal p n1 8 0 0 600\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n");
    CHECK_TEXT(past_amendments(), "");
}

TEST(past_updates, a_node_joins_when_its_first_job_there_started)
{
    past_site(ONE_NODE PARTITIONS DUMP("p", "Nodes=n[1-2] MaxTime=00:10:00"));
    past_jobs("1 u a normal p n1 8 0 0 600\n2 u a normal p n2 8 0 300 600\n"
              "3 u a normal p n1 8 9000 9000 9600\n4 u a normal p n1 8 9000 9600 9700\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 300 n2\n3 9000 n1\n4 9000 n2\n");
}

TEST(past_updates, a_node_leaves_after_its_last_job_there)
{
    past_site(NODES "PartitionName=p Nodes=n[1-2]\n" PARTITIONS DUMP("p", "Nodes=n1"));
    past_jobs("1 u a normal p n1 8 0 0 600\n2 u a normal p n2 8 0 0 600\n"
              "3 u a normal p n1 8 9000 9000 9600\n4 u a normal p n1 8 9000 9600 9700\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 0 n2\n3 9000 n1\n4 9600 n1\n");
}

TEST(past_updates, a_partition_that_was_down_opens_with_its_first_job)
{
    past_site(NODES
              "PartitionName=p Nodes=n1 State=DOWN\n" PARTITIONS DUMP("p", "Nodes=n1 State=UP"));
    past_jobs("1 u a normal p n1 8 0 500 600\n");
    CHECK_TEXT(past_replay(""), "1 501 n1\n");
}

#define TWO_TIERS                                                                                  \
    NODES "PartitionName=p Nodes=n1\nPartitionName=q Nodes=n1\n" PARTITIONS DUMP("p", "Nodes=n1")  \
        DUMP("q", "Nodes=n1 PriorityTier=5")

TEST(past_updates, a_setting_holds_since_the_controller_started)
{
    past_jobs("1 u a normal p n1 8 0 0 600\n2 u a normal p n1 8 10 700 800\n3 u a normal q n1 8 20 "
              "600 700\n");
    past_site(TWO_TIERS);
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 701 n1\n3 600 n1\n");
    CHECK_CONTAINS(past_notes(), "doubt 1: partition q has PriorityTier=5 in the dump");
    CHECK_TEXT(past_replay("--set partition.q.PriorityTier=1"), "1 0 n1\n2 600 n1\n3 701 n1\n");
    past_site(TWO_TIERS BOOTED(PAST_DAY "T00:05:00"));
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 701 n1\n3 600 n1\n");
    CHECK_CONTAINS(past_amendments(), "q Time=" PAST_DAY "T00:05:00Z PriorityTier=5");
    past_site(TWO_TIERS BOOTED("2026-03-20T00:00:00"));
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 600 n1\n3 701 n1\n");
}

TEST(past_updates, a_raised_ceiling_dates_from_the_first_job_that_needed_it)
{
    past_site(ONE_NODE PARTITIONS DUMP("p", "Nodes=n1 MaxTime=01:00:00"));
    scratch_file("jobs.txt",
                 "JobID|Partition|NCPUS|Timelimit|Submit|Start|End\n"
                 "1|p|1|00:05:00|2026-03-02T00:00:00|2026-03-02T00:00:00|2026-03-02T00:01:00\n"
                 "2|p|1|00:30:00|2026-03-02T05:00:00|2026-03-02T05:00:00|2026-03-02T05:20:00\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 18000 n1\n");
    CHECK_CONTAINS(past_amendments(), "p Time=2026-03-02T05:00:00Z MaxTime=01:00:00 Replaces=10\n");
}

TEST(past_updates, a_partition_and_a_weight_come_from_the_dumps)
{
    past_site(ONE_NODE PARTITIONS DUMP("p", "Nodes=n1 MaxTime=10") DUMP(
        "new", "Nodes=n[1-2]") "-- scontrol-show-nodes.txt\nNodeName=n1 CoresPerSocket=1\n   "
                               "CPUTot=8 Sockets=8 Weight=9\n\n"
                               "NodeName=n2 CoresPerSocket=1\n   CPUTot=8 Sockets=8 Weight=1\n");
    past_jobs("1 u a normal new n2 8 0 0 60\n2 u a normal new n2 8 10 60 120\n");
    CHECK_TEXT(past_replay(""), "1 0 n2\n2 11 n1\n");
}

TEST(past_updates, an_edited_copy_keeps_its_own_values)
{
    Site *site = site_of(
        NODES "PartitionName=p Nodes=n1 MaxTime=20 PriorityTier=2\n-- history.conf\n"
              "PartitionName=p MaxTime=60 Replaces=10\nPartitionName=p PriorityTier=5 Replaces=2\n"
              "PartitionName=p Nodes=+n[2-3]\nPartitionName=removed State=UP\n",
        NULL);
    REQUIRE(site);
    CHECK_INT(site->cluster.partitions[0].max_time_s, 1200);
    CHECK_INT(site->cluster.partitions[0].priority_tier, 5);
    CHECK_INT(nodeset_count(site->cluster.partitions[0].nodes), 2);
}

#define FOR_A_GROUP                                                                                \
    NODES "PartitionName=lab Nodes=n1 AllowGroups=lab,staff PriorityTier=2\nPartitionName=p "      \
          "Nodes=n2\n"
#define GROUPS "-- groups.txt\nlab:x:100:ann,bob\nstaff:x:101:\n"

TEST(past_partitions, groups_decide_among_a_jobs_partitions_but_refuse_none_that_ran)
{
    past_jobs("1 eve a normal lab,p n2 1 0 0 60\n2 bob a normal lab,p n1 1 0 0 60\n3 eve a normal "
              "lab n1 1 0 0 60\n");
    past_site(FOR_A_GROUP GROUPS);
    CHECK_TEXT(past_replay(""), "1 0 n2\n2 0 n1\n3 0 n1\n");
    CHECK(!strstr(past_notes(), "AllowGroups"));
    CHECK_TEXT(past_replay("--set partition.lab.AllowGroups=staff"),
               "1 0 n2\n2 0 n2\n3 REJECTED\n");
    past_site(FOR_A_GROUP);
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 0 n1\n3 0 n1\n");
    CHECK_CONTAINS(past_notes(), "AllowGroups=lab,staff, since no groups.txt lists the members");
    CHECK_REFUSED("groups.txt:1: expected NAME:x:GID", FOR_A_GROUP "-- groups.txt\nlab ann bob\n");
}

TEST(past_partitions, the_collectors_other_files_are_passed_over)
{
    Site *site = site_of(
        ONE_NODE
        "-- job-scripts.txt\nBatch Script for 1\n-----\nsdiag output at noon\n"
        "-- usage-2026-03.txt\nJobID|MaxRSS\nName|MaxJobs\n-- tres.txt\nType|Name|ID\ncpu||1\n"
        "-- job_submit.lua\nAccount|User|Share\n",
        NULL);
    REQUIRE(site);
    CHECK(!strstr(notes_of(site), ".txt"));
    int count;
    const ConfigFile *files = site_files(site, &count);
    while (count--)
        CHECK(word_among(files[count].name, "slurm.conf tres.txt"));
}

TEST(past_partitions, a_reservation_for_groups_is_for_their_members)
{
    Site *site =
        site_of(ONE_NODE GROUPS "-- res.txt\nReservationName=r StartTime=2026-03-02T00:00:00 "
                                "EndTime=2026-03-03T00:00:00 Nodes=n1 Users=(null) Groups=lab\n",
                NULL);
    REQUIRE(site);
    CHECK(names_include(site->reservations[0].users, "bob"));
    CHECK(!strstr(notes_of(site), "Groups"));
}
