#include "tests/configs/sites.h"

#include <glib/gstdio.h>

#define NODE "NodeName=n1 RealMemory=1000\n"

TEST(slurm_conf, takes_the_syntax_as_slurm_does)
{
    const Site *site = site_of("\xEF\xBB\xBFpriorityweightage = 7 # a comment\r\n"
                               "CacheGroups=0\u00A0GresTypes=\n"
                               "SchedulerParameters==bf_window=60,bf_continue,bf_window=5\n"
                               "\v\nAuthInfo=\"a=b\",\"c=d\"\n"
                               "NodeName=DEFAULT Sockets=2 RealMemory=500\n"
                               "nodename=default CoresPerSocket=4 Feature=old\n"
                               "NodeName=n[1-2] \\\n  Features=\"a\\#1,b\" Gres= Weight=3\n"
                               "NodeSet=odd Feature=b\n"
                               "PartitionName=p Nodes=odd MaxTime=0:90 Default=yes\n",
                               NULL);
    REQUIRE(site);
    CHECK_INT(site->priority.weight_age, 7);
    CHECK(site->backfill.window_s == HOUR_S && site->backfill.continues);
    const Node *node = &site->cluster.nodes[1];
    CHECK(node->kind->cpus == 8 && node->kind->mem_mb == 500 && node->weight == 3);
    CHECK_TEXT(node->features[0], "a#1");
    CHECK_TEXT(names_of(site, site->cluster.default_partition->nodes), "n[1-2]");
    CHECK_INT(site->cluster.default_partition->max_time_s, 120);
    CHECK_TEXT(notes_of(site), "");
}

TEST(slurm_conf, defaults_are_slurms)
{
    const Site *site = site_of(NODE, NULL);
    REQUIRE(site);
    CHECK(site->cluster.selection.unit == UNIT_CORE && site->cluster.selection.tracks_memory);
    CHECK(site->backfill.enabled && site->priority.multifactor);
    CHECK_INT(site->backfill.node_space_size, 500);
    CHECK_INT(site->priority.decay_half_life_s, 604800);
    REQUIRE(
        (site = site_of(NODE "SelectType=select/linear\nAccountingStorageEnforce=safe\n", NULL)));
    CHECK(site->cluster.selection.unit == UNIT_NODE && !site->cluster.selection.tracks_memory);
    CHECK(site->accounts.enforce_limits && site->accounts.enforce_associations);
}

TEST(slurm_conf, works_out_the_shape_of_a_node)
{
    const struct {
        const char *line;
        int sockets, cores, cpus;
    } cases[] = {
        {"CPUs=16", 16, 16, 16},
        {"CPUs=96", 1, 96, 96},
        {"CPUs=32 Sockets=2", 2, 32, 32},
        {"CPUs=32 CoresPerSocket=8 ThreadsPerCore=2", 2, 16, 32},
        {"CPUs=16 Procs=32 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2", 2, 16, 16},
        {"CPUs=15 Boards=2 SocketsPerBoard=2 CoresPerSocket=4", 4, 16, 16},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("NodeName=n ", cases[i].line, NULL);
        const Site *site = site_of(text, NULL);
        REQUIRE(site);
        CHECK_INT(site->cluster.kinds->sockets, cases[i].sockets);
        CHECK_INT(site->cluster.kinds->cores, cases[i].cores);
        CHECK_INT(site->cluster.kinds->cpus, cases[i].cpus);
    }
}

TEST(slurm_conf, specialises_cores_from_the_top_of_each_socket)
{
    const char *text = "NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2\n"
                       "NodeName=a CoreSpecCount=3\nNodeName=b CpuSpecList=1,4-5\n";
    const Site *site = site_of(text, NULL);
    REQUIRE(site);
    CHECK_INT((int)kind_of(site, "a")->spec_cores.words[0], 0xC8);
    CHECK_INT((int)kind_of(site, "b")->spec_cores.words[0], 0x05);
    REQUIRE((site = site_of(text, "spec_cores_first=yes", NULL)));
    CHECK_INT((int)kind_of(site, "a")->spec_cores.words[0], 0x13);
}

TEST(slurm_conf, sorts_the_table_and_shares_kinds)
{
    const Site *site = site_of("NodeName=gpu15 CPUs=2\nNodeName=gpu052 CPUs=2 Weight=5\n"
                               "NodeName=gpu99 CPUs=2\n"
                               "DownNodes=gpu15 State=DRAIN Reason=\"bad disk\"\n",
                               NULL);
    REQUIRE(site);
    CHECK_TEXT(site->cluster.nodes[0].name, "gpu052");
    CHECK(site->cluster.kind_count == 1 && site->cluster.nodes[0].line == 1);
    CHECK_INT(site->cluster.nodes[2].line, 0);
    CHECK_INT(site->cluster.nodes[1].state, NODE_DRAINED);
}

TEST(slurm_conf, partitions_start_from_the_cluster)
{
    const Site *site =
        site_of(NODE "DefMemPerCPU=100 MaxMemPerNode=900 OverTimeLimit=2\n"
                     "PartitionName=a Nodes=n1 DefMemPerNode=50 Shared=FORCE:2 Priority=9\n"
                     "PartitionName=b Exclusive=NODE TRESBillingWeights=Mem=0.25G\n"
                     "PartitionName=b AllowQos=High,low\n",
                NULL);
    REQUIRE(site && site->cluster.partition_count == 2);
    const Partition *a = &site->cluster.partitions[0], *b = a + 1;
    CHECK(a->defaults.default_mem.basis == MEM_PER_NODE && a->defaults.max_mem.mb == 900);
    CHECK(a->over_subscribe == SHARE_FORCE && a->max_share == 2 && a->priority_tier == 9);
    CHECK(b->over_subscribe == SHARE_EXCLUSIVE && b->over_time_limit_s == 120);
    CHECK(b->billing_weights[0].weight == 0.25 / 1024);
    CHECK_TEXT(b->allow_qos[0], "high");
}

TEST(slurm_conf, chooses_nodes_by_feature)
{
    const Site *site = site_of(NODE "NodeName=g[1-2] Features=ib,a100\nNodeSet=none Feature=h100\n"
                                    "PartitionName=p Nodes=n1,feature{a100},none\n",
                               NULL);
    REQUIRE(site);
    CHECK_TEXT(names_of(site, site->cluster.partitions->nodes), "g[1-2],n1");
    CHECK_CONTAINS(notes_of(site), "the feature h100, which no node has");
}

TEST(slurm_conf, says_where_slurm_reads_only_the_first_digits)
{
    const Site *site = site_of(NODE "SchedulerParameters=bf_window=7-00:00:00\n", NULL);
    REQUIRE(site);
    CHECK_INT(site->backfill.window_s, 420);
    CHECK_CONTAINS(notes_of(site), "bf_window=7-00:00:00 means 7");
}

TEST(slurm_conf, names_what_is_not_modelled)
{
    const Site *site = site_of(NODE "JobSubmitPlugins=lua\nMCSPlugin=mcs/none\nZebraMode=1\n"
                                    "SchedulerParameters=bf_licenses,max_rpc_cnt=9,bf_window=0\n",
                               NULL);
    REQUIRE(site);
    CHECK_TEXT(notes_of(site),
               "assumed: bf_window=0 is not valid in Slurm 26.05, so the default holds\n"
               "not modelled: bf_licenses (SchedulerParameters options)\n"
               "not modelled: JobSubmitPlugins=lua (slurm.conf settings)\n"
               "not modelled: ZebraMode, which is not among the slurm.conf settings\n");
}

TEST(slurm_conf, refuses_with_file_and_line)
{
    CHECK_REFUSED("slurm.conf:2: expected KEY=VALUE, but found \"oops\"", NODE "oops\n");
    CHECK_REFUSED("did you mean RealMemory?", "NodeName=n realmemroy=5\n");
    CHECK_REFUSED("slurm.conf:1: CPUs=many: expected a whole number", "NodeName=n CPUs=many\n");
    CHECK_REFUSED("MaxTime=soon: expected minutes", NODE "PartitionName=p MaxTime=soon\n");
    CHECK_REFUSED("names n2, but no NodeName", NODE "PartitionName=p Nodes=n[1-2]\n");
    CHECK_REFUSED("n1 is already defined at slurm.conf:1", NODE NODE);
    CHECK_REFUSED("slurm.conf:2: Weight belongs on a NodeName", NODE "  Weight=5\n");
    CHECK_REFUSED("no NodeName line", "ClusterName=a\n");
    CHECK_REFUSED("is not closed", "NodeName=n Features=\"a\n");
}

TEST(slurm_conf, refuses_what_is_past_a_limit)
{
    CHECK_REFUSED("more than 131072 names", "NodeName=n[1-999999999]\n");
    CHECK_REFUSED("more than 131072 nodes", "NodeName=a[1-100000]\nNodeName=b[1-100000]\n");
    CHECK_REFUSED("1024 cores", "NodeName=n Sockets=2000000000 CoresPerSocket=2000000000\n");
    CHECK_REFUSED("expected megabytes", "NodeName=n RealMemory=99999999999999999999\n");
    CHECK_REFUSED("more than 256 devices", "NodeName=n Gres=gpu:999999999\n");
    CHECK_REFUSED("does not expand the *", "Include conf.d/*.conf\n");
    CHECK_REFUSED("include itself", "Include a.conf\n-- a.conf\nInclude slurm.conf\n");
}

TEST(slurm_conf, kept_files_give_the_site_again)
{
    g_mkdir(scratch_path("conf.d"), 0700);
    scratch_file("conf.d/big.conf", "NodeName=n[1-3] CPUs=2\n");
    const char *path = scratch_file("main.txt", "ClusterName=BIG\nAccountingStoragePass=secret\n"
                                                "include /etc/elsewhere/conf.d/%c.conf\n");
    g_autoptr(Site) site = site_read(&(ConfigSource){path}, NULL);
    REQUIRE(site);
    ConfigSource kept = {0};
    kept.files = site_files(site, &kept.file_count);
    CHECK(kept.file_count == 2 && !strstr(kept.files[0].text, "secret"));
    g_remove(scratch_path("conf.d/big.conf"));
    g_autoptr(Site) again = site_read(&kept, NULL);
    CHECK(again && again->cluster.node_count == 3);
}

TEST(slurm_conf, a_pool_takes_settings_but_no_nodes)
{
    g_autoptr(Site) pool = site_new_pool(100000, (const char *[]){"bf_window=10", NULL}, NULL);
    REQUIRE(pool);
    CHECK(pool->cluster.is_pool && pool->cluster.kinds->cpus == 100000);
    CHECK_INT(pool->backfill.window_s, 600);
    CHECK_TEXT(notes_of(pool), "");
    CHECK(!site_new_pool(4, (const char *[]){"node.pool.add=1", NULL}, NULL));
}

/* GLib's table of strings never shrinks, and abandons its old copy each time that it grows. */
TEST(slurm_conf, a_sites_names_end_with_it)
{
    REQUIRE(site_of("NodeName=n1 Features=feature-of-one-site\n"
                    "PartitionName=p AllowAccounts=account-of-one-site\n",
                    NULL));
    CHECK(!g_quark_try_string("feature-of-one-site") && !g_quark_try_string("account-of-one-site"));
}

TEST(slurm_conf, a_name_may_end_in_txt)
{
    scratch_file("site/slurm.conf.txt",
                 "NodeName=n[1-2] RealMemory=9\nTopologyPlugin=topology/tree\n");
    scratch_file("site/topology.conf.txt", "SwitchName=s Nodes=n[1-3\n");
    CHECK_CONTAINS(shell("gresim inspect --config $SCRATCH/site").err, "topology.conf.txt:1: ");
    scratch_file("site/topology.conf", "SwitchName=s Nodes=n[1-2]\n");
    CHECK_INT(shell("gresim inspect --config $SCRATCH/site").status, 0);
    CHECK_INT(shell("gresim inspect --config $SCRATCH/site/slurm.conf.txt").status, 0);
}
