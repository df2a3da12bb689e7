#include "model/alloc/question/question.h"

static void describe_kinds(ClusterFacts *facts, const Cluster *cluster, GPtrArray *arena)
{
    for (int node = 0; node < cluster->node_count; node++) {
        const NodeKind *kind = cluster->nodes[node].kind;
        KindFacts *of_kind = &facts->kinds[kind - cluster->kinds];
        if (!of_kind->idle) {
            of_kind->idle = arena_keep(arena, node_use_new(cluster, node)); /* it has no rows */
            for (int core = 0; core < kind->cores; core++)
                coreset_add(&of_kind->cores, core);
            coreset_subtract(&of_kind->cores, &kind->spec_cores);
            of_kind->restriction = restriction_new(of_kind->idle);
            arena_keep(arena, of_kind->restriction.of_unit);
        }
        facts->empty[node] = of_kind->idle;
    }
}

static void sort_by_weight(const Cluster *cluster, WeightWord *last)
{
    for (int64_t weight = 0, next = 0; weight != INT64_MAX;
         weight = next, last += last->word != 0) {
        next = INT64_MAX;
        for (int node = 0; node < cluster->node_count; node++)
            if (cluster->nodes[node].weight > weight) {
                next = MIN(next, cluster->nodes[node].weight);
            } else if (cluster->nodes[node].weight == weight) {
                last += last->word && last->at != node / WORD_BITS;
                *last = (WeightWord){node / WORD_BITS, last->word | 1ULL << node % WORD_BITS};
            }
    }
}

void facts_init(ClusterFacts *facts, GPtrArray *arena)
{
    const Cluster *cluster = &facts->site->cluster;
    facts->partitions = ARENA_NEW(arena, const Partition *, cluster->partition_count);
    for (int p = 0; p < cluster->partition_count; p++)
        facts->partitions[p] = &cluster->partitions[p];
    facts->kinds = ARENA_NEW(arena, KindFacts, cluster->kind_count);
    facts->empty = ARENA_NEW(arena, const NodeUse *, cluster->node_count);
    describe_kinds(facts, cluster, arena);
    facts->by_weight = ARENA_NEW(arena, WeightWord, cluster->node_count + 1);
    sort_by_weight(cluster, facts->by_weight);
    WordRange *words = facts->switch_words =
        ARENA_NEW(arena, WordRange, cluster->topology.switch_count);
    for (int i = 0; i < cluster->topology.switch_count; i++)
        NODESET_EACH (node, cluster->topology.switches[i].nodes)
            words[i] =
                (WordRange){words[i].end ? words[i].first : node / WORD_BITS, node / WORD_BITS + 1};
}
