/* Setting up a search's tables and scratch space. */
#include "model/alloc/choose/choose.h"
#include "model/alloc/layout/layout.h"
#include "model/alloc/recall.h"

static const size_t SCRATCH_SETS[] = {
    offsetof(Search, chosen),     offsetof(Search, penalised), offsetof(Search, unblocked),
    offsetof(Search, candidates), offsetof(Search, unranked),  offsetof(Search, tier),
    offsetof(Search, viable),     offsetof(Search, lighter),   offsetof(Search, within),
    offsetof(Search, part),       offsetof(Search, segments),  offsetof(Search, outside_segments),
};

static void describe_kinds(Search *search)
{
    const Cluster *cluster = search->cluster;
    const NodeUse **empty = g_new0(const NodeUse *, cluster->node_count);
    search->kinds = g_new0(KindFacts, cluster->kind_count);
    for (int node = 0; node < cluster->node_count; node++) {
        const NodeKind *kind = cluster->nodes[node].kind;
        KindFacts *facts = &search->kinds[kind - cluster->kinds];
        if (!facts->idle) {
            facts->idle = node_use_new(cluster, node);
            for (int core = 0; core < kind->cores; core++)
                coreset_add(&facts->cores, core);
            coreset_subtract(&facts->cores, &kind->spec_cores);
            facts->restriction = restriction_new(facts->idle);
        }
        empty[node] = facts->idle;
    }
    search->empty = empty;
}

static void sort_into_strips(Search *search)
{
    Strip *strip = search->strips = g_new0(Strip, search->cluster->node_count + 1);
    for (int node = 0; node < search->cluster->node_count; node++) {
        search->weights[node] = search->cluster->nodes[node].weight;
        nodeset_add(search->unranked, node);
    }
    while (next_tier(search))
        for (int at = 0; at < search->tier->word_count; at++)
            if (search->tier->words[at])
                *strip++ = (Strip){at, search->tier->words[at]};
}

static Extent *find_extents(const Topology *topology)
{
    Extent *extents = g_new0(Extent, topology->switch_count);
    for (int i = 0; i < topology->switch_count; i++)
        NODESET_EACH (node, topology->switches[i].nodes)
            extents[i] = (Extent){extents[i].end ? extents[i].first : node / WORD_BITS,
                                  node / WORD_BITS + 1};
    return extents;
}

Search *search_new(const Site *site, const AllocStages *stages, bool shortcuts)
{
    const Cluster *cluster = &site->cluster;
    Search *search = g_new(Search, 1);
    *search = (Search){
        .site = site,
        .cluster = cluster,
        .stages = stages,
        .shortcuts = shortcuts,
        .partitions = g_new(const Partition *, cluster->partition_count),
        .extents = find_extents(&cluster->topology),
        .blocked = g_new0(int, cluster->partition_count),
        .weights = g_new0(uint64_t, cluster->node_count),
        .fitted_cpus = g_new0(int, cluster->node_count),
        .planned_cpus = g_new0(int, cluster->node_count),
        .verdicts = g_new0(Verdict, VERDICTS),
        .recollections = g_new0(Recollection, RECOLLECTIONS),
        .runs = g_new0(Run, cluster->node_count + 1),
        .branches = g_new0(Branch, cluster->topology.switch_count),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SCRATCH_SETS); i++)
        G_STRUCT_MEMBER(NodeSet *, search, SCRATCH_SETS[i]) = nodeset_new(cluster->node_count);
    for (int p = 0; p < cluster->partition_count; p++)
        search->partitions[p] = &cluster->partitions[p];
    offers_init(&search->offers, cluster);
    search->layout = layout_new(search);
    describe_kinds(search);
    sort_into_strips(search);
    return search;
}

void search_free(Search *search)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SCRATCH_SETS); i++)
        g_free(G_STRUCT_MEMBER(NodeSet *, search, SCRATCH_SETS[i]));
    for (int k = 0; k < search->cluster->kind_count; k++) {
        node_use_free(search->kinds[k].idle);
        g_free(search->kinds[k].restriction.of_unit);
    }
    g_free(search->kinds);
    g_free(search->partitions);
    g_free((void *)search->empty);
    g_free(search->strips);
    g_free(search->extents);
    g_free(search->blocked);
    offers_free(&search->offers);
    g_free(search->weights);
    g_free(search->fitted_cpus);
    g_free(search->planned_cpus);
    g_free(search->verdicts);
    for (int i = 0; i < RECOLLECTIONS; i++)
        g_free(search->recollections[i].chosen);
    g_free(search->recollections);
    g_free(search->runs);
    g_free(search->branches);
    layout_free(search->layout);
    g_free(search);
}
