/* Choosing nodes: which strategy applies, and how it is tried again when it fails. */
#include "model/alloc/choose/choose.h"

/* Weight comes first. Among equals, more GPUs with free cores beside them count as lighter. */
static uint64_t weigh(const Search *search, int node)
{
    uint64_t weight = search->cluster->nodes[node].weight;
    if (search->query->counted)
        weight += nodeset_has(search->penalised, node);
    return weight << 8 | (UINT8_MAX - MIN(search_offer(search, node)->near_gpus, UINT8_MAX));
}

static bool touches_topology(const Topology *topology, const NodeSet *nodes)
{
    for (int i = 0; i < topology->switch_count; i++)
        if (nodeset_overlaps(topology->switches[i].nodes, nodes))
            return true;
    return false;
}

static Strategy *strategy_for(const Search *search, const NodeSet *nodes)
{
    const Topology *topology = &search->cluster->topology;
    const Options *options = &search->demand->options;
    if (topology->kind == TOPOLOGY_BLOCK && touches_topology(topology, nodes))
        return choose_in_blocks;
    if (options->spread)
        return choose_spread;
    if (search->query->busy && !options->contiguous)
        return choose_busy_first;
    if (search->demand->partition->selection.least_loaded)
        return choose_least_loaded;
    if (search->cluster->pack_serial_at_end && search->shape->min_cpus == 1 &&
        search->goal.wanted == 1)
        return choose_from_end;
    if (topology->kind == TOPOLOGY_TREE && !options->contiguous && !search->demand->listed_tasks &&
        (!topology->optional || options->switches))
        return topology->dragonfly ? choose_in_dragonfly : choose_in_tree;
    return choose_consecutive;
}

static bool can_suffice(const Search *search)
{
    return nodeset_count(search->candidates) >= search->goal.min &&
           (!search->required || nodeset_contains(search->candidates, search->required));
}

/* False if no node can be dropped. */
static bool drop_smallest(Search *search, const NodeSet *among)
{
    int smallest = -1;
    NODESET_EACH (node, among)
        if (!(search->required && nodeset_has(search->required, node)) &&
            (smallest < 0 ||
             search_offer(search, node)->size < search_offer(search, smallest)->size))
            smallest = node;
    if (smallest >= 0)
        nodeset_remove(search->candidates, smallest);
    return smallest >= 0;
}

static bool narrow_candidates(Search *search, Choice choice)
{
    if (choice == CHOICE_HOPELESS || nodeset_count(search->candidates) <= search->goal.min)
        return false;
    if (choice == CHOICE_DROP_CHOSEN) {
        nodeset_subtract(search->candidates, search->chosen);
        return can_suffice(search);
    }
    bool among_chosen = choice == CHOICE_DROP_SMALLEST_CHOSEN && !nodeset_is_empty(search->chosen);
    return drop_smallest(search, among_chosen ? search->chosen : search->candidates) &&
           can_suffice(search);
}

/* No strategy takes a node for more than this, but for those that miscount. */
static int most_cpus(const Search *search, int node)
{
    const Shape *shape = search->shape;
    const Offer *offer = search_offer(search, node);
    return MAX(shape->gres_count ? offer->free_cpus : offer->cpus,
               MAX(shape->min_cpus_per_node, shape->gpu_cpus_per_node));
}

/* A shortcut: no retry can succeed if the largest offers are too small. */
static bool is_out_of_reach(const Search *search, Strategy *choose)
{
    if (!search->shortcuts || choose == choose_spread || choose == choose_least_loaded ||
        search->demand->options.segment)
        return false;
    int64_t cpus = 0;
    for (int room = search->counts.max, below = UNLIMITED;
         room > 0 && below && cpus < search->shape->min_cpus;) {
        Largest largest = {0};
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
static bool choose_with_retries(Search *search)
{
    const Shape *shape = search->shape;
    Strategy *choose = strategy_for(search, search->candidates);
    if (search->demand->listed_tasks && choose != choose_consecutive)
        return false; /* no other strategy knows -m arbitrary */
    NodeCounts goal = search->goal;
    if (shape->tasks && !shape->tasks_per_node && goal.max > shape->tasks)
        search->goal.max = MAX(shape->tasks, goal.min);
    search->pass = 1;
    Choice choice = choose(search, search->candidates);
    if (choice == CHOICE_MADE || choice == CHOICE_FORBIDDEN)
        return choice == CHOICE_MADE;
    if (is_out_of_reach(search, choose))
        return false;
    do {
        search->pass++;
        search->goal = goal;
        choice = choose(search, search->candidates);
    } while (choice != CHOICE_MADE && narrow_candidates(search, choice));
    return choice == CHOICE_MADE;
}

/* Binding may have left a node fewer cores than the CPUs that it was taken for. */
static bool trim_to_cores(Search *search)
{
    NODESET_EACH (node, search->chosen) {
        const NodeKind *kind = search_kind(search, node);
        offers_keep_to_limits(search, node);
        Offer *offer = offers_edit(search, node);
        offer->cpus = MIN(offer->cpus, offer_cores(kind, offer) * kind_cpus_per_core(kind));
        if (!offer->cpus)
            nodeset_remove(search->chosen, node);
    }
    return !nodeset_is_empty(search->chosen) &&
           (!search->required || nodeset_contains(search->chosen, search->required));
}

static void keep_roomy(const Search *search, const NodeSet *nodes, NodeSet *roomy)
{
    NodeRoom floor = search_floor(search);
    for (int at = 0; at < nodes->word_count; at++) {
        uint64_t kept = 0;
        for (uint64_t word = nodes->words[at]; word; word &= word - 1) {
            int bit = __builtin_ctzll(word);
            const NodeUse *use = search->occupancy[at * WORD_BITS + bit];
            kept |= (uint64_t)room_covers(&use->room, &floor) << bit;
        }
        roomy->words[at] = kept;
    }
}

static bool choose_several(Search *search, const NodeSet *nodes)
{
    const Shape *shape = search->shape;
    offers_clear(&search->offers);
    keep_roomy(search, nodes, search->candidates);
    NODESET_EACH (node, search->candidates)
        if (offers_make(search, node))
            search->weights[node] = weigh(search, node);
        else
            nodeset_remove(search->candidates, node);
    search->goal = search->counts;
    if (shape->tasks_per_node)
        search->goal.min =
            MAX(search->goal.min, (int)divide_up(shape->tasks, shape->tasks_per_node));
    if (search_is_linear(search))
        return can_suffice(search) && choose_linear(search);
    return can_suffice(search) && choose_with_retries(search) &&
           (!shape->gres_count || trim_to_cores(search));
}

bool search_choose(Search *search, const NodeSet *nodes)
{
    search->too_many_switches = false;
    search->verdict = NULL;
    bool alone = search->counts.max == 1 && !search_is_linear(search);
    return alone ? choose_one(search, nodes) : choose_several(search, nodes);
}
