#include "tests/configs/sites.h"

#define CONFIG                                                                                     \
    "Configuration data as of 2026-01-02T09:54:55\nBOOT_TIME = 2026-01-02T09:03:24\n"              \
    "JobDefaults             = DefCpuPerGPU=2,DefMemPerGPU=100\nMaxMemPerNode = UNLIMITED\n"       \
    "OverTimeLimit = 3 min\nPreemptMode = OFF\nPriorityFlags = \nSlurmctldHost[0] = a(1.2.3.4)\n"  \
    "SuspendTime = INFINITE\nTopologyPlugin = topology/tree\n\n"                                   \
    "Cgroup Support Configuration:\nConstrainCores = yes\n"
#define NODES                                                                                      \
    "NodeName=n1 Arch=x86_64 CoresPerSocket=4 \n   CPUAlloc=0 CPUTot=16\n"                         \
    "   AvailableFeatures=(null)\n   Gres=gpu:b:1(S:1),gpu:a:2(S:0-1),shard:a:5(S:0-1)\n"          \
    "   OS=Linux 7 #1 SMP\n   Comment=Weight=9\n   RealMemory=8000 Sockets=2 Boards=1\n"           \
    "   CoreSpecCount=1 CPUSpecList=14-15\n   State=IDLE+DRAIN ThreadsPerCore=2 Weight=1\n"        \
    "   Partitions=p,q \n\n"                                                                       \
    "NodeName=n2 CoresPerSocket=4 CPUTot=4 RealMemory=9 Sockets=1 State=IDLE+DYNAMIC_NORM "        \
    "Partitions=q\n"
#define PARTITIONS                                                                                 \
    "PartitionName=p\n   AllowGroups=ALL AllowAccounts=ALL QoS=N/A Default=YES\n"                  \
    "   DefaultTime=NONE Exclusive=NODE MaxNodes=UNLIMITED MaxTime=00:30:00\n   Nodes=n[1-2]\n"    \
    "   OverSubscribe=NO OverTimeLimit=NONE PreemptMode=OFF TotalNodes=2 "                         \
    "SelectTypeParameters=NONE\n"                                                                  \
    "   JobDefaults=DefCpuPerGPU=3\n   DefMemPerNode=UNLIMITED\n"
#define SWITCHES "SwitchName=s Level=0 Nodes=n[1-2]\nSwitchName=t Level=1 Nodes=n[1-2] Switches=s\n"

static void check_site(const Site *site)
{
    REQUIRE(site && site->cluster.default_partition);
    CHECK_TEXT(units_of(site, "n1"),
               "gpu:b 1 #0 S2, gpu:a 1 #1 S1, gpu:a 1 #2 S2, shard:a 2 #1 S1, shard:a 3 #2 S2");
    CHECK(site->cluster.nodes[0].state == NODE_UP && site->cluster.nodes[0].weight == 1);
    CHECK(coreset_has(&kind_of(site, "n1")->spec_cores, 7));
    const Partition *p = site->cluster.default_partition;
    CHECK(p->defaults.default_cpus_per_gpu == 3 && p->defaults.default_mem_per_gpu_mb == 100);
    CHECK(p->over_subscribe == SHARE_EXCLUSIVE && p->max_time_s == 1800 && !p->qos);
    CHECK(p->over_time_limit_s == 180 && p->preempt_mode == PREEMPT_INHERIT);
    CHECK_INT(site->cluster.topology.switch_count, 2);
    CHECK(!strstr(notes_of(site), "not modelled"));
}

TEST(dumps, are_known_by_content_apart_or_in_one_file)
{
    check_site(site_of("-- a\n" PARTITIONS "-- b\n" NODES "-- c\n" CONFIG "-- d\n" SWITCHES, NULL));
    check_site(site_of("-- all\n" CONFIG NODES PARTITIONS SWITCHES, NULL));
}

TEST(dumps, may_be_indented_throughout)
{
    g_auto(GStrv) lines = g_strsplit("-- all\n" CONFIG NODES PARTITIONS SWITCHES, "\n", -1);
    g_autofree char *pasted = g_strjoinv("\n    ", lines);
    check_site(site_of(pasted, NULL));
}

TEST(dumps, nodes_alone_tell_their_partitions)
{
    const Site *site = site_of("-- nodes\n" NODES, NULL);
    REQUIRE(site && site->cluster.partition_count == 2);
    CHECK_TEXT(names_of(site, site->cluster.default_partition->nodes), "n1");
    CHECK_TEXT(names_of(site, site->cluster.partitions[1].nodes), "n[1-2]");
    REQUIRE((site = site_of("-- nodes\nNodeName=a CfgTRES=cpu=8,mem=2G,gres/gpu=1,gres/gpu:x=1\n",
                            NULL)));
    CHECK_TEXT(units_of(site, "a"), "gpu:x 1 #0 S0");
    CHECK_INT(site->cluster.kinds->mem_mb, 2048);
}

TEST(dumps, add_only_dynamic_nodes_to_slurm_conf)
{
    const Site *site = site_of("NodeName=n1 CPUs=3\n-- b\n" NODES "-- c\n" CONFIG, NULL);
    CHECK(site && site->cluster.node_count == 1 && !site->cluster.defaults.default_cpus_per_gpu);
    site = site_of("NodeName=n1 CPUs=3\nMaxNodeCount=9\n-- b\n" NODES, NULL);
    CHECK(site && site->cluster.node_count == 2 && kind_of(site, "n1")->cpus == 3);
}

TEST(dumps, alibabas_node_list_is_a_cluster)
{
    const Site *site = site_of(
        "-- list.csv\nsn,cpu_milli,memory_mib,gpu,model\na,32000,64,0,\nb,96000,64,1,T4\n", NULL);
    REQUIRE(site);
    CHECK_TEXT(units_of(site, "b"), "gpu:T4 1 #0 S0, shard 1000 #0 S0");
    CHECK(kind_of(site, "b")->cpus == 96 && site->cluster.selection.unit == UNIT_CPU);
}

TEST(dumps, old_versions_put_memory_and_sockets_after_the_os)
{
    const Site *site = site_of("-- nodes\nNodeName=a CoresPerSocket=4\n   CPUErr=0 CPUTot=8\n"
                               "   OS=Linux RealMemory=64000 AllocMem=0 Sockets=2 Boards=1\n",
                               NULL);
    CHECK(site && site->cluster.kinds->mem_mb == 64000 && site->cluster.kinds->sockets == 2);
}

TEST(dumps, a_file_that_cannot_be_read_is_named)
{
    scratch_file("slurm.conf", "NodeName=n1\n");
    shell("cd $SCRATCH; printf 'key\\0' >secret; echo Name,Priority | gzip | head -c 20 >qos.gz");
    Outcome outcome = shell("gresim inspect --json --config $SCRATCH");
    CHECK(outcome.status == 0 && strstr(outcome.out, "qos.gz") && !strstr(outcome.out, "secret"));
    outcome =
        shell("cd $SCRATCH; echo Name,Priority | iconv -t UTF-16 >qos; gresim inspect --config .");
    CHECK_INT(outcome.status, 2);
    CHECK_CONTAINS(outcome.err, "qos:1: found a NUL byte");
}

TEST(dumps, are_known_with_windows_line_ends)
{
    const Site *site = site_of("-- nodes\nNodeName=a CoresPerSocket=4\r\n   CPUTot=4\r\n", NULL);
    CHECK(site && site->cluster.kinds->cpus == 4);
}

TEST(dumps, add_the_licences_that_the_database_holds)
{
    const Site *site = site_of("NodeName=n1\nLicenses=viewer:2\n-- resources.yaml\n- resource: a\n"
                               "-- lic\nLicenseName=viewer\n    Total=2 Used=0 Remote=no\n"
                               "LicenseName=solver@db\n    Total=10 Used=3 Remote=yes\n",
                               NULL);
    REQUIRE(site && site->license_count == 2);
    CHECK_TEXT(site->licenses[1].name, "solver@db");
    CHECK_INT(site->licenses[1].count, 10);
    CHECK_CONTAINS(notes_of(site), "not modelled: hierarchical resources");
}
