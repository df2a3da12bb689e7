#include "tests/configs/sites.h"

#define SITE                                                                                       \
    "DefMemPerNode=5 SchedulerParameters=bf_continue,bf_window=60,odd_one\n"                       \
    "GresTypes=gpu TopologyPlugin=topology/tree AccountingStorageEnforce=limits\n"                 \
    "NodeName=g[1-2],g.x CPUs=4 Sockets=2 CoresPerSocket=2 RealMemory=9 Gres=gpu:a:1\n"            \
    "PartitionName=p Nodes=g[1-2]\nPartitionName=q Nodes=g.x Default=YES\n"                        \
    "-- gres.conf\nNodeName=g[1-2] Name=gpu Type=a File=/dev/a Cores=2-3\n"                        \
    "-- topology.conf\nSwitchName=s Nodes=g[1-2]\nSwitchName=t Switches=s\n"                       \
    "-- accounts.cfg\nQOS - high:GrpTRES=cpu=1,node=2\nAccount - bio\nParent - bio\nUser - u1\n"

TEST(overrides, change_settings_and_single_options)
{
    const Site *site =
        site_of(SITE, "defmempercpu=3", "bf_continue=no", "SchedulerParameters.bf_interval=9",
                "partition.p.Default=YES", "PartitionName=r Nodes=g1 MaxTime=5", NULL);
    REQUIRE(site);
    CHECK_INT(site->cluster.defaults.default_mem.basis, MEM_PER_CPU);
    CHECK(!site->backfill.continues && site->backfill.interval_s == 9 &&
          site->backfill.window_s == HOUR_S);
    CHECK_TEXT(site->cluster.default_partition->name, "p");
    CHECK_INT(site->cluster.partitions[2].max_time_s, 300);
    site = site_of(SITE, "SchedulerParameters=defer", NULL);
    CHECK(site && site->scheduler.defer && site->backfill.window_s == DAY_S);
}

TEST(overrides, change_accounts)
{
    const Site *site = site_of(SITE, "qos.high.GrpTRES=cpu=-1", "account.bio.MaxJobs=4",
                               "user.u1.Fairshare=6", NULL);
    REQUIRE(site && site->accounts.qos[0].limit_count == 1);
    CHECK_TEXT(site->accounts.qos[0].limits[0].tres, "node");
    const Association *user = &site->accounts.associations[2];
    CHECK(user->shares == 6 && user->limit_count == 1 && user->limits[0].value == 4);
}

TEST(overrides, added_nodes_take_their_models_place)
{
    const Site *site = site_of(SITE, "node.g1.add=3", "node.g[1-2].remove=1", NULL);
    REQUIRE(site);
    CHECK_TEXT(names_of(site, site->cluster.partitions[0].nodes), "g1,g1-new[1-3]");
    CHECK(kind_of(site, "g1-new3") == kind_of(site, "g1"));
    CHECK_TEXT(names_of(site, site->cluster.topology.switches[1].nodes), "g1,g1-new[1-3]");
    CHECK_INT(site->cluster.topology.switches[2].parent, 1);
}

TEST(overrides, make_new_types_of_node)
{
    const Site *site = site_of(SITE, "node.g1.add=1 Gres=gpu:b:2 CoresPerSocket=8 Partitions=q",
                               "NodeName=z CPUs=2 Partitions=p", "node.g.x.Weight=7", NULL);
    REQUIRE(site);
    CHECK_TEXT(units_of(site, "g1-new1"), "gpu:b 1 #0 S1, gpu:b 1 #1 S2");
    CHECK_INT(kind_of(site, "g1-new1")->cpus, 16);
    CHECK_TEXT(names_of(site, site->cluster.partitions[0].nodes), "g[1-2],z");
    CHECK_TEXT(names_of(site, site->cluster.partitions[1].nodes), "g.x,g1-new1");
    CHECK(site->cluster.nodes[0].weight == 7 && site->cluster.nodes[1].weight == 1);
}

TEST(overrides, a_mistake_is_an_error)
{
    const char *cases[][2] = {
        {"bf_windw=1", "--set bf_windw=1: there is no setting bf_windw; did you mean bf_window?"},
        {"bf_window=1day", "expected a number from 1 to 43200"},
        {"bf_window", "expected KEY=VALUE"},
        {"PreemptType=fast", "expected one of preempt/none"},
        {"SchedulerParameters=odd_one", "odd_one is not among"},
        {"partition.z.MaxTime=1", "the site has p, q"},
        {"partition.p.MaxTim=1", "did you mean MaxTime?"},
        {"partitions.p.MaxTime=1", "before the dot"},
        {"qos.hihg.Priority=1", "did you mean high?"},
        {"account.bio.Colour=red", "Colour is not among"},
        {"node.g9.Weight=1", "no node g9"},
        {"node.g1.CPUs=3", "set CoresPerSocket too"},
        {"node.g1.remove=2", "up to 1"},
        {"NodeName=z CPUs=2", "needs Partitions="},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        CHECK_REFUSED(cases[i][1], SITE, cases[i][0]);
}
