/* The strategies that ignore where nodes are, and rank those of one weight in some other way. */
#include "model/alloc/choose/choose.h"

/* Takes nodes of the search's `tier` for as long as the job wants more. */
typedef void TierTaker(Search *search);

static void begin_with_node_per_task(Search *search)
{
    if (search->shape->tasks)
        search->goal.max = MIN(search->goal.max, search->shape->tasks);
    tally_begin(search);
}

static Choice choose_by_tier(Search *search, const NodeSet *nodes, TierTaker *take)
{
    begin_with_node_per_task(search);
    Choice choice = tally_take_required(search);
    if (choice != CHOICE_OPEN)
        return choice;
    nodeset_copy(search->unranked, nodes);
    nodeset_subtract(search->unranked, search->chosen);
    while (wants_more(search) && next_tier(search))
        take(search);
    return tally_is_acceptable(search) ? CHOICE_MADE : CHOICE_DROP_SMALLEST;
}

static void try_node(Search *search, int node)
{
    if (wants_more(search) && search_offer(search, node)->cpus)
        tally_take(search, node, offers_fit(search, node));
}

static void take_from_end(Search *search)
{
    for (int node = search->cluster->node_count - 1; node >= 0 && wants_more(search); node--)
        if (nodeset_has(search->tier, node))
            try_node(search, node);
}

Choice choose_from_end(Search *search, const NodeSet *nodes)
{
    return choose_by_tier(search, nodes, take_from_end);
}

static void take_busy_first(Search *search)
{
    for (int busy = 1; busy >= 0; busy--)
        NODESET_EACH (node, search->tier)
            if (nodeset_has(search->query->busy, node) == busy)
                try_node(search, node);
}

Choice choose_busy_first(Search *search, const NodeSet *nodes)
{
    return choose_by_tier(search, nodes, take_busy_first);
}

static bool is_less_loaded(const Search *search, int node, int other)
{
    return search_offer(search, node)->free_cpus * search_kind(search, other)->cpus >
           search_offer(search, other)->free_cpus * search_kind(search, node)->cpus;
}

/* The scan stops at a node with as many free CPUs as the last one taken. Slurm then credits the
 * winner with the CPUs of whichever node it looked at last. */
static void take_least_loaded(Search *search)
{
    for (int last_free = -1; wants_more(search);) {
        int best = -1, cpus = 0;
        NODESET_EACH (node, search->tier) {
            if (!search_offer(search, node)->cpus || !(cpus = offers_fit(search, node)))
                continue;
            if (best < 0 || is_less_loaded(search, node, best))
                best = node;
            if (best == node && search_offer(search, node)->free_cpus == last_free)
                break;
        }
        if (best < 0)
            return;
        nodeset_remove(search->tier, best);
        if (tally_take(search, best, cpus))
            last_free = search_offer(search, best)->free_cpus;
    }
}

Choice choose_least_loaded(Search *search, const NodeSet *nodes)
{
    return choose_by_tier(search, nodes, take_least_loaded);
}

/* --spread-job first plans a task for each node. The plan's nodes are kept in `viable`. */
static void plan_node(Search *search, Tally *plan, int node)
{
    nodeset_add(search->viable, node);
    search->planned_cpus[node] = search->shape->cpus_per_task;
    plan->cpus -= search->shape->cpus_per_task;
    plan->nodes--;
    plan->node_room--;
}

/* Reaching the node count ends only the tier in hand, so each heavier tier adds one node more. */
static void plan_nodes(Search *search, Tally *plan, const NodeSet *nodes)
{
    nodeset_copy(search->unranked, nodes);
    nodeset_subtract(search->unranked, search->viable);
    while (next_tier(search))
        NODESET_EACH (node, search->tier) {
            if (!search->fitted_cpus[node])
                continue;
            plan_node(search, plan, node);
            if (!plan->node_room || plan->nodes <= 0)
                break;
        }
}

static void plan_more_tasks(Search *search, Tally *plan)
{
    for (int before = -1; plan->cpus > 0 && plan->cpus != before;) {
        before = plan->cpus;
        NODESET_EACH (node, search->viable)
            if (plan->cpus > 0 && search->planned_cpus[node] < search->fitted_cpus[node]) {
                search->planned_cpus[node] += search->shape->cpus_per_task;
                plan->cpus -= search->shape->cpus_per_task;
            }
    }
}

Choice choose_spread(Search *search, const NodeSet *nodes)
{
    int room_before = search->goal.max;
    begin_with_node_per_task(search);
    Tally plan = search->tally;
    nodeset_clear(search->viable);
    NODESET_EACH (node, nodes) {
        search->fitted_cpus[node] = offers_fit(search, node);
        if (search->required && nodeset_has(search->required, node) && search->fitted_cpus[node])
            plan_node(search, &plan, node);
    }
    for (;; room_before = plan.node_room, plan.nodes += !plan.nodes) {
        if (plan.node_room)
            plan_nodes(search, &plan, nodes);
        plan_more_tasks(search, &plan);
        bool is_short = plan.cpus > 0 || search->shape->has_gres_per_job;
        if (!is_short || !plan.node_room || plan.node_room == room_before)
            break;
    }
    NODESET_EACH (node, search->viable)
        tally_take(search, node, MAX(search->planned_cpus[node], search->shape->min_cpus_per_node));
    return tally_is_acceptable(search) ? CHOICE_MADE : CHOICE_DROP_SMALLEST;
}
