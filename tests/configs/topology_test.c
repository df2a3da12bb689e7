#include "tests/configs/sites.h"

#define NODES "NodeName=n[1-4] RealMemory=9\nTopologyPlugin=topology/tree\n"

TEST(topology, a_switch_has_all_the_nodes_below_it)
{
    const Site *site = site_of(NODES "-- topology.conf\nSwitchName=top Switches=s[1-2]\n"
                                     "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3,9]\n",
                               NULL);
    REQUIRE(site);
    const Switch *top = site->cluster.topology.switches;
    CHECK_TEXT(names_of(site, top->nodes), "n[1-3]");
    CHECK(top->level == 1 && top->parent == -1 && top[2].parent == 0);
    CHECK_CONTAINS(notes_of(site), "skipped: nodes that topology.conf names");
}

TEST(topology, yaml_gives_its_default)
{
    const Site *site = site_of(NODES "-- topology.yaml\n"
                                     "- topology: one\n  flat: true\n"
                                     "- topology: two\n  cluster_default: true\n  block:\n"
                                     "    block_sizes: [2, 4]\n    blocks:\n"
                                     "      - block: b1\n        nodes: n[1-2]\n"
                                     "      - block: b2\n        nodes: n[3-4]\n",
                               NULL);
    REQUIRE(site);
    const Topology *topology = &site->cluster.topology;
    REQUIRE(topology->kind == TOPOLOGY_BLOCK && topology->block_size_count == 2);
    CHECK_INT(topology->block_sizes[1], 4);
    CHECK_TEXT(names_of(site, topology->switches[1].nodes), "n[3-4]");
}

TEST(topology, refuses_loops_and_gaps)
{
    CHECK_REFUSED("below itself", NODES "-- topology.conf\nSwitchName=a Switches=a\n");
    CHECK_REFUSED("no SwitchName line", NODES "-- topology.conf\nSwitchName=a Switches=b\n");
    CHECK_REFUSED("topology.yaml:2: ", NODES "-- topology.yaml\n- a: b\n]\n");
}

TEST(topology, says_that_switches_need_the_plugin)
{
    const Site *site = site_of("NodeName=n1\n-- topology.conf\nSwitchName=s Nodes=n1\n", NULL);
    REQUIRE(site && site->cluster.topology.kind == TOPOLOGY_FLAT);
    CHECK_CONTAINS(notes_of(site), "skipped: switches and blocks, since TopologyPlugin");
}
