/* The stages one by one. What Slurm answers from end to end is in tests/scenarios/alloc. */
#include "model/alloc/demand/demand.h"
#include "model/alloc/offer/fit.h"
#include "tests/model/alloc/rig.h"

#include <inttypes.h>

#define NODES                                                                                      \
    "NodeName=g[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000 "                \
    "Features=amd,ib Gres=gpu:a100:4,shard:8\n"                                                    \
    "NodeName=n[1-2] Sockets=2 CoresPerSocket=40 RealMemory=100000 Features=intel\n"
#define GRES                                                                                       \
    "NodeName=g[1-2] Name=gpu Type=a100 File=/dev/nvidia[0-1] Cores=0-3\n"                         \
    "NodeName=g[1-2] Name=gpu Type=a100 File=/dev/nvidia[2-3] Cores=4-7\n"                         \
    "NodeName=g[1-2] Name=shard Count=8\n"

static const char *shape_of(Rig *rig, const char *options)
{
    const Demand *demand = rig_demand(rig, options);
    if (!demand)
        return refusal_text(rig->why);
    const AllocShape *shape = &demand->shape;
    g_string_printf(rig->text, "nodes=%d-%d tasks=%dx%d cpus=%d,%d mem=%" PRId64, shape->min_nodes,
                    shape->max_nodes, shape->tasks, shape->cpus_per_task, shape->min_cpus,
                    shape->min_cpus_per_node, shape->mem.mb);
    return rig->text->str;
}

TEST(alloc, shape_infers_counts)
{
    g_autoptr(Rig) rig = rig_new(NODES, GRES, NULL);
    CHECK_TEXT(shape_of(rig, "-c4"), "nodes=1-0 tasks=0x4 cpus=4,4 mem=1000");
    CHECK_TEXT(shape_of(rig, "-n7 --ntasks-per-node=3"), "nodes=3-7 tasks=7x1 cpus=7,3 mem=1000");
    CHECK_TEXT(shape_of(rig, "-N4 -n2"), "nodes=2-2 tasks=2x1 cpus=2,1 mem=1000");
    CHECK_TEXT(shape_of(rig, "-N2 --cores-per-socket=3"), "nodes=2-2 tasks=6x1 cpus=6,1 mem=1000");
    CHECK_TEXT(shape_of(rig, "--gpus=4 --gpus-per-node=2"),
               "nodes=2-2 tasks=0x1 cpus=1,1 mem=1000");
    CHECK_TEXT(shape_of(rig, "--gpus=2 --ntasks-per-gpu=3"),
               "nodes=1-6 tasks=6x1 cpus=6,1 mem=1000");
    CHECK_TEXT(shape_of(rig, "-n2 --gpus-per-task=2 --cpus-per-gpu=3"),
               "nodes=1-2 tasks=2x6 cpus=12,6 mem=1000");
}

TEST(alloc, shape_refuses_nonsense)
{
    g_autoptr(Rig) rig = rig_new(NODES, GRES, NULL);
    const char *const bad_gres[] = {
        "--gres=fpga:1",        "--gpus-per-task=1",          "--gpus-per-socket=1",
        "-N3 --gpus=2",         "--gpus=3 --gpus-per-node=2", "--mem-per-gpu=1G",
        "--gres=gpu:1,shard:1", "--gres=gpu:1,gpu:a100:1",    "-n3 --ntasks-per-gpu=2",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bad_gres); i++)
        CHECK_CONTAINS(shape_of(rig, bad_gres[i]), "Invalid generic resource");
    CHECK_CONTAINS(shape_of(rig, "-w nowhere"), "Invalid node name");
    CHECK_CONTAINS(shape_of(rig, "-w n1 -x n1"), "Invalid node name");
}

TEST(alloc, memory_limits_raise_cpus)
{
    g_autoptr(Rig) rig = rig_new(NODES "MaxMemPerCPU=4000", GRES, NULL);
    CHECK_TEXT(shape_of(rig, "-n2 --mem-per-cpu=9000"), "nodes=1-2 tasks=2x3 cpus=6,1 mem=3000");
    CHECK_TEXT(shape_of(rig, "-N1 -n2 --mem=20000"), "nodes=1-1 tasks=2x3 cpus=6,6 mem=20000");
    CHECK_INT(demand_needs(rig_demand(rig, "-n2 --mem-per-cpu=9000"))->requested.mem_mb, 18000);

    g_autoptr(Rig) by_node = rig_new(NODES "MaxMemPerNode=4000", GRES, NULL);
    CHECK(!demand_needs(rig_demand(by_node, "-c4"))->over_memory_limit);
    CHECK(demand_needs(rig_demand(by_node, "-c5"))->over_memory_limit);
}

static const char *allowed_by(Rig *rig, const char *expression)
{
    g_autoptr(Features) features = features_parse(rig->cluster, expression);
    g_autofree char *names =
        features ? cluster_format_nodes(rig->cluster, features->allowed) : NULL;
    return g_string_assign(rig->text, names ? names : "invalid")->str;
}

TEST(alloc, features_apply_from_left_to_right)
{
    g_autoptr(Rig) rig = rig_new(NODES, GRES, NULL);
    CHECK_TEXT(allowed_by(rig, "intel|amd&ib"), "g[1-2]");
    CHECK_TEXT(allowed_by(rig, "intel|(amd&ib)"), "g[1-2],n[1-2]");
    CHECK_TEXT(allowed_by(rig, "ib,[intel|amd]"), "g[1-2]");
    CHECK_TEXT(allowed_by(rig, "intel*1"), "g[1-2],n[1-2]");
    const char *const invalid[] = {
        "arm",   "am",       "amd&",        "(amd",          "[amd|intel",    "((amd))",
        "amd*0", "amd*1&ib", "[amd&intel]", "[amd*1|intel]", "[amd*1&intel]", "[amd|ib]&[intel|ib]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(invalid); i++)
        CHECK_TEXT(allowed_by(rig, invalid[i]), "invalid");
}

/* "CPUs: cores of each socket", after fitting if the job has GRES. */
static const char *offer_of(Rig *rig, int node, const char *options, bool first_pass)
{
    const Demand *demand = rig_demand(rig, options);
    const NodeUse *use = rig->uses[node];
    NodeView view = {&demand->shape, rig->cluster, demand->partition, use->kind, use};
    for (int core = 0; core < use->kind->cores; core++)
        if (!coreset_has(&use->busy, core))
            coreset_add(&view.free, core);
    g_autofree NodeOffer *offer = g_malloc0(offer_size(use->kind->sockets));
    int64_t found[MAX_GRES_REQUESTS] = {0};
    Fitting fitting = {view.shape, view.cluster, view.partition, use, first_pass, 1, found};
    if (!offer_make(&view, offer))
        return "none";
    int cpus = demand->shape.gres_count ? fit_gres(&fitting, offer) : offer->cpus;
    g_string_printf(rig->text, "%d: %d %d", cpus, offer->sockets[0].cores_if_chosen,
                    offer->sockets[1].cores_if_chosen);
    return cpus ? rig->text->str : "unfit";
}

TEST(alloc, offers_are_cut_to_tasks_and_memory)
{
    g_autoptr(Rig) rig = rig_new(NODES, GRES, NULL);
    CHECK_TEXT(offer_of(rig, 2, "-n1", true), "80: 40 40");
    CHECK_TEXT(offer_of(rig, 2, "--ntasks-per-node=3 -c15", true), "45: 40 5");
    CHECK_TEXT(offer_of(rig, 2, "--ntasks-per-socket=2", true), "4: 2 2");
    CHECK_TEXT(offer_of(rig, 2, "-c3 --mem-per-cpu=9000", true), "9: 40 38");
    CHECK_TEXT(offer_of(rig, 0, "--hint=nomultithread", true), "8: 4 4");
    CHECK_TEXT(offer_of(rig, 0, "--mem=65000", true), "none");
    CHECK_TEXT(offer_of(rig, 2, "--gres=gpu:1", true), "none");
}

TEST(alloc, only_the_second_pass_leaves_the_gpus_socket)
{
    g_autoptr(Rig) rig = rig_new(NODES, GRES, NULL);
    CHECK_TEXT(offer_of(rig, 0, "-N1 -n3 --gres=gpu:1", true), "3: 2 0");
    CHECK_TEXT(offer_of(rig, 0, "-N1 -n4 --gres=gpu:3", true), "4: 1 1");
    CHECK_TEXT(offer_of(rig, 0, "-N1 -c12 -n1 --gres=gpu:1", true), "unfit");
    CHECK_TEXT(offer_of(rig, 0, "-N1 -c12 -n1 --gres=gpu:1", false), "12: 4 2");
    CHECK_TEXT(offer_of(rig, 0, "-N1 -c12 -n1 --gres=gpu:1 --gres-flags=enforce-binding", false),
               "unfit");
}

TEST(alloc, ledger_gives_back_what_it_took)
{
    g_autoptr(Rig) rig = rig_new(NODES, GRES, NULL);
    const NodeRoom *room = node_use_room(rig->uses[0]);
    uint64_t idle = rig->uses[0]->fingerprint;
    CHECK_TEXT(rig_start(rig, "-N1 -c3 --gres=shard:1"), "g1 0-3 4000 shard:1(1/2,0/2,0/2,0/2)");
    CHECK_TEXT(rig_start(rig, "-N1 --gres=gpu:2"), "g1 8-9 2000 gpu:a100:2(IDX:2-3)");
    CHECK(room->cpus == 10 && room->gpus == 1 && room->mem_mb == 58000 && !room->idle);

    NodeUse *copy = node_use_new(rig->cluster, 0);
    node_use_copy(copy, rig->uses[0]);
    rig_release(rig, 0);
    CHECK(room->cpus == 14 && room->gpus == 2 && rig->uses[0]->fingerprint != idle);
    rig_release(rig, 0);
    CHECK(room->cpus == 16 && room->gpus == 4 && room->idle && rig->uses[0]->fingerprint == idle);
    CHECK_INT(coreset_count(&copy->rows[0].cores), 3);
    node_use_free(copy);
}

TEST(alloc, cores_cross_machine_words)
{
    g_autoptr(Rig) rig =
        rig_new("NodeName=n1 Sockets=2 CoresPerSocket=96 RealMemory=999000", NULL, NULL);
    CHECK_TEXT(rig_start(rig, "-n1 -c64"), "n1 0-63 64000");
    CHECK_TEXT(rig_start(rig, "-n1 -c70"), "n1 64-133 70000");
    CHECK_TEXT(rig_start(rig, "-n55"), "n1 134-188 55000");
}
