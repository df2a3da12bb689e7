/* What the scheduler can tell the allocator, and what it hears back. */
#include "tests/model/alloc/rig.h"

#define NODES "NodeName=n[1-4] Sockets=1 CoresPerSocket=4 RealMemory=16000\n"

static const char *select_text(Rig *rig, const AllocQuery *query)
{
    AllocAnswer answer = alloc_select(rig->allocator, query);
    return rig_describe(rig, &answer);
}

static const char *will_run_text(Rig *rig, const AllocQuery *query)
{
    g_autoptr(NodeSet) chosen = nodeset_new(rig->cluster->node_count);
    bool fits = alloc_will_run(rig->allocator, query, chosen);
    g_autofree char *names = cluster_format_nodes(rig->cluster, chosen);
    return g_string_assign(rig->text, fits ? names : "no")->str;
}

TEST(alloc, failures_are_told_apart)
{
    g_autoptr(Rig) rig = rig_new(NODES, NULL, NULL);
    g_autoptr(NodeSet) two = cluster_parse_nodes(rig->cluster, "n[1-2]", NULL);
    AllocQuery query = rig_query(rig, rig_demand(rig, "-N3"));
    query.available = two;
    CHECK_TEXT(select_text(rig, &query), "busy");
    query.up = two;
    CHECK_TEXT(select_text(rig, &query), "unavailable");
    CHECK_INT(alloc_admit(rig->allocator, &query).verdict, ALLOC_UNAVAILABLE);
    query.demand = rig_demand(rig, "-N2 -n9");
    CHECK_TEXT(select_text(rig, &query), "never");
    CHECK_INT(alloc_admit(rig->allocator, &query).verdict, ALLOC_NEVER);
}

TEST(alloc, limits_narrow_a_range_of_nodes)
{
    g_autoptr(Rig) rig = rig_new(NODES, NULL, NULL);
    AllocQuery query = rig_query(rig, rig_demand(rig, "-N2-4"));
    CHECK_TEXT(will_run_text(rig, &query), "n[1-4]");
    query.max_nodes = 3;
    CHECK_TEXT(will_run_text(rig, &query), "n[1-3]");
    query.max_nodes = 1;
    CHECK_TEXT(will_run_text(rig, &query), "no");
}

TEST(alloc, counted_and_busy_nodes_come_first)
{
    g_autoptr(Rig) rig = rig_new(NODES, NULL, NULL);
    g_autoptr(NodeSet) last = cluster_parse_nodes(rig->cluster, "n4", NULL);
    AllocQuery query = rig_query(rig, rig_demand(rig, "-N1"));
    query.counted = last;
    CHECK_TEXT(select_text(rig, &query), "n4 0 1000");
    query = rig_query(rig, rig_demand(rig, "-N2"));
    query.busy = last;
    CHECK_TEXT(will_run_text(rig, &query), "n[1,4]");
}

TEST(alloc, prefer_gives_way_after_the_first_try)
{
    g_autoptr(Rig) rig =
        rig_new(NODES "NodeName=z CPUs=1 RealMemory=1000 Features=fast", NULL, NULL);
    CHECK_TEXT(rig_start(rig, "-N1 --prefer=fast"), "z 0 1000");
    AllocQuery query = rig_query(rig, rig_demand(rig, "-N1 --prefer=fast"));
    CHECK_TEXT(select_text(rig, &query), "n1 0 1000");
    query.immediate = true;
    CHECK_TEXT(select_text(rig, &query), "busy");
}

TEST(alloc, switches_hold_until_the_wait_is_over)
{
    g_autoptr(Rig) rig = rig_new(
        NODES "TopologyPlugin=topology/tree", NULL,
        "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b\n");
    AllocQuery query = rig_query(rig, rig_demand(rig, "-N3 --switches=1"));
    CHECK_TEXT(will_run_text(rig, &query), "no");
    query.switch_wait_over = true;
    CHECK_TEXT(will_run_text(rig, &query), "n[1-3]");
}

static AllocAnswer preempt_any(Rig *rig, const char *options)
{
    AllocQuery query = rig_query(rig, rig_demand(rig, options));
    query.preemptable = (const AllocatedJob *const *)rig->jobs->pdata;
    query.preemptable_count = (int)rig->jobs->len;
    return alloc_select(rig->allocator, &query);
}

TEST(alloc, a_second_round_spares_victims)
{
    g_autoptr(Rig) rig = rig_new("NodeName=n1 CPUs=4 RealMemory=16000", NULL, NULL);
    rig_start(rig, "-c1");
    rig_start(rig, "-c3");
    AllocAnswer answer = preempt_any(rig, "-c3");
    CHECK_TEXT(rig_describe(rig, &answer), "n1 1-3 3000");
    CHECK(answer.victim_count == 1 && answer.victims[0] == rig->jobs->pdata[1]);
    CHECK_INT(preempt_any(rig, "-c4").victim_count, 2);
    CHECK_INT(node_use_room(rig->uses[0])->cpus, 0);
}

TEST(alloc, suspended_victims_keep_their_memory)
{
    g_autoptr(Rig) rig = rig_new("NodeName=n1 CPUs=4 RealMemory=16000", NULL, NULL);
    rig_start(rig, "-c4 --mem=10000");
    ((AllocatedJob *)rig->jobs->pdata[0])->suspends = true;
    CHECK_INT(preempt_any(rig, "-c4 --mem=6000").victim_count, 1);
    CHECK_INT(preempt_any(rig, "-c4 --mem=6001").verdict, ALLOC_BUSY);
}

TEST(alloc, huge_counts_are_refused_without_overflow)
{
    g_autoptr(Rig) rig = rig_new(NODES "NodeName=g CPUs=4 Gres=gpu:2\nMaxMemPerCPU=1000",
                                 "NodeName=g Name=gpu File=/dev/nvidia[0-1]", NULL);
    const char *const huge[] = {
        "-N2000000000",
        "-n2000000000",
        "-c60000",
        "--ntasks-per-node=60000",
        "--mem=9000000T",
        "--mem-per-cpu=9000000T",
        "--gpus=4000000000000",
        "--gres=gpu:9000000000000000000",
        "--mincpus=60000",
        "--sockets-per-node=60000",
        "--gres=gpu:1 --mem-per-gpu=9000000T",
        "-n2000000000 --gpus-per-task=9000000000000",
        "--gpus=60000 --cpus-per-gpu=60000",
        "--gpus=60000 --ntasks-per-gpu=60000",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(huge); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(huge); j++) {
            g_autofree char *options = g_strjoin(" ", huge[i], huge[j], NULL);
            rig_start(rig, options);
        }
    CHECK_INT(rig->jobs->len, 0);
}
