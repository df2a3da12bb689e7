/* Choosing nodes: which strategy applies, and how it is tried again when it fails. */
#include "model/alloc/choose/choose.h"

/* Quirk: among nodes of one Weight, a job that may span nodes prefers those where it could have the
 * most GPUs with free cores beside them. */
static uint64_t prefer_nodes_with_near_gpus(const NodeOffer *offer)
{
    return UINT8_MAX - MIN(offer->near_gpus, UINT8_MAX);
}

static uint64_t weigh(const NodeSearch *search, int node)
{
    uint64_t weight = search->cluster->nodes[node].weight;
    if (search->question->query->counted)
        weight += nodeset_has(search->question->penalised, node);
    return weight << 8 | prefer_nodes_with_near_gpus(search_offer(search, node));
}

static NodeStrategy *strategy_for(const NodeSearch *search, const NodeSet *nodes)
{
    const Topology *topology = &search->cluster->topology;
    const PlacementOptions *options = &search->question->demand->options;
    for (int i = 0; topology->kind == TOPOLOGY_BLOCK && i < topology->switch_count; i++)
        if (nodeset_overlaps(topology->switches[i].nodes, nodes))
            return choose_in_blocks;
    if (options->spread)
        return choose_spread;
    if (search->question->query->busy && !options->contiguous)
        return choose_busy_first;
    if (search->question->partition->selection.least_loaded)
        return choose_least_loaded;
    if (search->cluster->pack_serial_at_end && search->shape->min_cpus == 1 &&
        search->goal.wanted == 1)
        return choose_from_end;
    if (topology->kind == TOPOLOGY_TREE && !options->contiguous &&
        !search->question->demand->listed_tasks && (!topology->optional || options->switches))
        return choose_in_tree;
    return choose_consecutive;
}

static bool can_suffice(const NodeSearch *search)
{
    return nodeset_count(search->candidates) >= search->goal.min &&
           (!search->question->required ||
            nodeset_contains(search->candidates, search->question->required));
}

/* False if no node can be dropped. */
static bool drop_smallest(NodeSearch *search, const NodeSet *among)
{
    int smallest = -1;
    NODESET_EACH (node, among)
        if (!(search->question->required && nodeset_has(search->question->required, node)) &&
            (smallest < 0 ||
             search_offer(search, node)->size < search_offer(search, smallest)->size))
            smallest = node;
    if (smallest >= 0)
        nodeset_remove(search->candidates, smallest);
    return smallest >= 0;
}

static bool narrow_candidates(NodeSearch *search, ChoiceStatus status)
{
    if (status == CHOICE_HOPELESS || nodeset_count(search->candidates) <= search->goal.min)
        return false;
    if (status == CHOICE_DROP_CHOSEN) {
        nodeset_subtract(search->candidates, search->chosen);
        return can_suffice(search);
    }
    bool among_chosen = status == CHOICE_DROP_SMALLEST_CHOSEN && !nodeset_is_empty(search->chosen);
    return drop_smallest(search, among_chosen ? search->chosen : search->candidates) &&
           can_suffice(search);
}

/* No strategy takes a node for more than this, except --spread-job and LLN. */
static int most_cpus(const NodeSearch *search, int node)
{
    const AllocShape *shape = search->shape;
    const NodeOffer *offer = search_offer(search, node);
    return MAX(shape->gres_count ? offer->free_cpus : offer->cpus,
               MAX(shape->min_cpus_per_node, shape->gpu_cpus_per_node));
}

/* A shortcut: no retry can succeed if the largest offers are too small. */
static bool is_out_of_reach(const NodeSearch *search, NodeStrategy *choose)
{
    if (!search->question->facts->shortcuts || choose == choose_spread ||
        choose == choose_least_loaded || search->question->demand->options.segment)
        return false;
    int64_t cpus = 0;
    for (int room = search->question->counts.max, below = UNLIMITED;
         room > 0 && below && cpus < search->shape->min_cpus;) {
        LargestSize largest = {0};
        NODESET_EACH (node, search->candidates)
            largest_note(&largest, most_cpus(search, node), below);
        cpus += (int64_t)largest.size * MIN(largest.count, room);
        room -= largest.count;
        below = largest.size;
    }
    return cpus < search->shape->min_cpus;
}

/* The strategies are greedy, so small offers can use up a job's nodes before it has its CPUs.
 * After a strict pass and a relaxed one, the search goes on with fewer and fewer of them. */
static bool choose_with_retries(NodeSearch *search)
{
    const AllocShape *shape = search->shape;
    NodeStrategy *choose = strategy_for(search, search->candidates);
    if (search->question->demand->listed_tasks && choose != choose_consecutive)
        return false; /* no other strategy knows -m arbitrary */
    NodeCounts goal = search->goal;
    if (shape->tasks && !shape->tasks_per_node && goal.max > shape->tasks)
        search->goal.max = MAX(shape->tasks, goal.min);
    search->pass = 1;
    ChoiceStatus status = choose(search, search->candidates);
    if (status == CHOICE_MADE || status == CHOICE_FORBIDDEN)
        return status == CHOICE_MADE;
    if (is_out_of_reach(search, choose))
        return false;
    do {
        search->pass++;
        search->goal = goal;
        status = choose(search, search->candidates);
    } while (status != CHOICE_MADE && narrow_candidates(search, status));
    return status == CHOICE_MADE;
}

/* The fit may have left a node fewer cores than the CPUs that it was taken for. */
static bool trim_to_cores(NodeSearch *search)
{
    NODESET_EACH (node, search->chosen) {
        const NodeKind *kind = search_kind(search, node);
        offers_keep_to_limits(search, node);
        NodeOffer *offer = offers_edit(search, node);
        offer->cpus = MIN(offer->cpus, offer_cores(kind, offer) * kind_cpus_per_core(kind));
        if (!offer->cpus)
            nodeset_remove(search->chosen, node);
    }
    return !nodeset_is_empty(search->chosen) &&
           (!search->question->required ||
            nodeset_contains(search->chosen, search->question->required));
}

static void keep_roomy(const Question *question, const NodeSet *nodes, NodeSet *roomy)
{
    NodeRoom floor = question_floor(question);
    for (int at = 0; at < nodes->word_count; at++) {
        uint64_t kept = nodes->words[at];
        for (uint64_t rest = kept; rest; rest &= rest - 1) {
            int bit = __builtin_ctzll(rest);
            kept ^= (uint64_t)is_short_of(question->occupancy[at * WORD_BITS + bit], floor) << bit;
        }
        roomy->words[at] = kept;
    }
}

static bool choose_several(NodeSearch *search, const NodeSet *nodes)
{
    const AllocShape *shape = search->shape;
    offers_clear(&search->offers);
    keep_roomy(search->question, nodes, search->candidates);
    NODESET_EACH (node, search->candidates)
        if (offers_make(search, node))
            search->weights[node] = weigh(search, node);
        else
            nodeset_remove(search->candidates, node);
    search->goal = search->question->counts;
    if (shape->tasks_per_node)
        search->goal.min =
            MAX(search->goal.min, (int)divide_up(shape->tasks, shape->tasks_per_node));
    if (is_linear(search->cluster))
        return can_suffice(search) && choose_linear(search);
    return can_suffice(search) && choose_with_retries(search) &&
           (!shape->gres_count || trim_to_cores(search));
}

void search_init(NodeSearch *search, const Question *question, FitCache *cache, GPtrArray *arena)
{
    int nodes = question->cluster->node_count;
    *search = (NodeSearch){question, question->cluster, cache};
    search->weights = ARENA_NEW(arena, uint64_t, nodes);
    search->fitted_cpus = ARENA_NEW(arena, int, nodes);
    search->planned_cpus = ARENA_NEW(arena, int, nodes);
    search->runs = ARENA_NEW(arena, NodeRun, nodes + 1);
    search->supplies = ARENA_NEW(arena, SwitchSupply, search->cluster->topology.switch_count);
    NodeSet **sets[] = {&search->chosen,          &search->candidates, &search->unranked,
                        &search->lightest,        &search->within,     &search->viable,
                        &search->lighter,         &search->part,       &search->segments,
                        &search->outside_segments};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        *sets[i] = arena_keep(arena, nodeset_new(nodes));
    offers_init(&search->offers, search->cluster, arena);
}

bool search_choose(NodeSearch *search, const NodeSet *nodes)
{
    search->shape = search->question->shape;
    search->too_many_switches = false;
    search->entry_of_chosen = NULL;
    /* Without -N or -n a job has no most nodes, so even one task goes to choose_several(). */
    bool alone = search->question->counts.max == 1 && !is_linear(search->cluster);
    return alone ? choose_one(search, nodes) : choose_several(search, nodes);
}
