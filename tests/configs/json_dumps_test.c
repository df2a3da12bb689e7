#include "tests/configs/sites.h"

#define PLAIN                                                                                      \
    "NodeName=n1 CoresPerSocket=4 CPUTot=16 AvailableFeatures=ib,fat RealMemory=8000 Sockets=2 "   \
    "Gres=gpu:a:2(S:0-1) Boards=1 State=IDLE+DRAIN ThreadsPerCore=2 Weight=7 Partitions=p,q\n"     \
    "NodeName=n2 CoresPerSocket=4 CPUTot=4 RealMemory=9 Sockets=1 State=IDLE+DYNAMIC_NORM "        \
    "ThreadsPerCore=1 Weight=1 Partitions=q\n"
#define SHAPE_1                                                                                    \
    "\"name\": \"n1\", \"cores\": 4, \"cpus\": 16, \"real_memory\": 8000, \"sockets\": 2, "        \
    "\"boards\": 1, \"threads\": 2, \"gres\": \"gpu:a:2(S:0-1)\", \"partitions\": [\"p\", \"q\"]"
#define SHAPE_2                                                                                    \
    "\"name\": \"n2\", \"cores\": 4, \"cpus\": 4, \"real_memory\": 9, \"sockets\": 1, "            \
    "\"threads\": 1, \"gres\": \"\", \"weight\": 1, \"partitions\": [\"q\"], \"owner\": null"
#define NODES_21_08                                                                                \
    "[{" SHAPE_1 ", \"features\": \"ib,fat\", \"weight\": 7, \"state\": \"idle\", "                \
    "\"state_flags\": [\"DRAIN\"]},\n{" SHAPE_2 ", \"features\": \"\", \"state\": \"idle\"}]"
#define NODES_26_05                                                                                \
    "[{" SHAPE_1 ", \"features\": [\"ib\", \"fat\"], \"weight\": {\"set\": true, \"number\": 7}, " \
    "\"specialized_cores\": 0, \"specialized_cpus\": \"\", \"comment\": \"Weight=9\", "            \
    "\"state\": [\"IDLE\", \"DRAIN\"]},\n{" SHAPE_2 ", \"features\": [], "                         \
    "\"state\": [\"IDLE\", \"DYNAMIC_NORM\"]}]"

static void check_nodes(const Site *site)
{
    REQUIRE(site && site->cluster.node_count == 2 && site->cluster.partition_count == 2);
    CHECK_TEXT(units_of(site, "n1"), "gpu:a 1 #0 S1, gpu:a 1 #1 S2");
    CHECK(kind_of(site, "n1")->cpus == 16 && kind_of(site, "n1")->mem_mb == 8000);
    CHECK(kind_of(site, "n2")->cpus == 4 && site->cluster.nodes[0].weight == 7);
    CHECK_TEXT(site->cluster.nodes[0].features[1], "fat");
    CHECK_TEXT(names_of(site, site->cluster.partitions[1].nodes), "n[1-2]");
    CHECK_CONTAINS(notes_of(site), "down or drained");
}

TEST(json_dumps, give_the_nodes_of_the_plain_dump)
{
    check_nodes(site_of("-- a\n" PLAIN, NULL));
    check_nodes(site_of("-- a\n{\"meta\": {}, \"nodes\": " NODES_21_08 "}", NULL));
    check_nodes(site_of("-- a\n{\"nodes\": " NODES_26_05 ", \"errors\": []}", NULL));
    check_nodes(site_of("-- a\n[ada@login ~]$ jq .nodes\n" NODES_26_05 "\n[ada@login ~]$", NULL));
    check_nodes(site_of("-- a\n" PLAIN "-- b\n" NODES_26_05, NULL));
}

TEST(json_dumps, add_each_dynamic_node_once)
{
    const Site *site = site_of("NodeName=n1\nMaxNodeCount=9\n-- a\n" NODES_26_05, NULL);
    CHECK(site && site->cluster.node_count == 2 && kind_of(site, "n1")->cpus == 1);
    site = site_of("NodeName=n1\nMaxNodeCount=9\n-- a\n" NODES_26_05 "\n-- b\n" PLAIN, NULL);
    CHECK(site && site->cluster.node_count == 2);
}

TEST(json_dumps, are_refused_with_the_cause)
{
    CHECK_REFUSED("a:2: the JSON is malformed", "-- a\n{\"nodes\": [\n{" SHAPE_1);
    CHECK_REFUSED("a:2: a node has no \"name\"", "-- a\n[{" SHAPE_1 "},\n{\"real_memory\": 1}]");
    CHECK_REFUSED("expected one list", "-- a\n[{" SHAPE_1 "}]\n[{" SHAPE_2 "}]");
}

TEST(json_dumps, partitions_tell_who_may_use_them)
{
    const Site *site =
        site_of("NodeName=n\nPartitionName=a Nodes=n AllowGroups=ALL\n"
                "PartitionName=b Nodes=n AllowGroups=Ops,x RootOnly=YES Hidden=yes\n",
                NULL);
    REQUIRE(site);
    const Partition *a = &site->cluster.partitions[0], *b = a + 1;
    CHECK(!a->allow_groups && !a->root_only && !a->hidden && b->root_only && b->hidden);
    CHECK_TEXT(b->allow_groups[0], "Ops");
    CHECK_CONTAINS(notes_of(site), "RootOnly");
}
