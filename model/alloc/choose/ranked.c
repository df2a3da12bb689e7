/* The strategies that ignore where nodes are, and rank those of one weight in some other way. */
#include "model/alloc/choose/choose.h"

/* Takes nodes of the search's `lightest` for as long as the job wants more. */
typedef void NodeTaker(NodeSearch *search);

static void begin_with_node_per_task(NodeSearch *search)
{
    if (search->shape->tasks)
        search->goal.max = MIN(search->goal.max, search->shape->tasks);
    choice_begin(search);
}

static ChoiceStatus choose_by_weight(NodeSearch *search, const NodeSet *nodes, NodeTaker *take)
{
    begin_with_node_per_task(search);
    ChoiceStatus status = take_required_nodes(search);
    if (status != CHOICE_OPEN)
        return status;
    nodeset_copy(search->unranked, nodes);
    nodeset_subtract(search->unranked, search->chosen);
    while (wants_more(search) && next_weight(search))
        take(search);
    return choice_is_acceptable(search) ? CHOICE_MADE : CHOICE_DROP_SMALLEST;
}

static void try_node(NodeSearch *search, int node)
{
    if (wants_more(search) && search_offer(search, node)->cpus)
        take_node(search, node, offers_fit(search, node));
}

static void take_from_end(NodeSearch *search)
{
    for (int node = search->cluster->node_count - 1; node >= 0 && wants_more(search); node--)
        if (nodeset_has(search->lightest, node))
            try_node(search, node);
}

ChoiceStatus choose_from_end(NodeSearch *search, const NodeSet *nodes)
{
    return choose_by_weight(search, nodes, take_from_end);
}

static void take_busy_first(NodeSearch *search)
{
    for (int busy = 1; busy >= 0; busy--)
        NODESET_EACH (node, search->lightest)
            if (nodeset_has(search->question->query->busy, node) == busy)
                try_node(search, node);
}

ChoiceStatus choose_busy_first(NodeSearch *search, const NodeSet *nodes)
{
    return choose_by_weight(search, nodes, take_busy_first);
}

static bool is_less_loaded(const NodeSearch *search, int node, int other)
{
    return search_offer(search, node)->free_cpus * search_kind(search, other)->cpus >
           search_offer(search, other)->free_cpus * search_kind(search, node)->cpus;
}

/* Quirk: LLN credits the least loaded node with the CPUs of whichever node it looked at last. It
 * looks no further than a node with as many free CPUs as the one that it took before. */
static void lln_credits_last_node_seen(NodeSearch *search)
{
    for (int last_free = -1; wants_more(search);) {
        int best = -1, cpus = 0;
        NODESET_EACH (node, search->lightest) {
            if (!search_offer(search, node)->cpus || !(cpus = offers_fit(search, node)))
                continue;
            if (best < 0 || is_less_loaded(search, node, best))
                best = node;
            if (best == node && search_offer(search, node)->free_cpus == last_free)
                break;
        }
        if (best < 0)
            return;
        nodeset_remove(search->lightest, best);
        if (take_node(search, best, cpus))
            last_free = search_offer(search, best)->free_cpus;
    }
}

ChoiceStatus choose_least_loaded(NodeSearch *search, const NodeSet *nodes)
{
    return choose_by_weight(search, nodes, lln_credits_last_node_seen);
}

/* --spread-job first plans a task for each node. The plan's nodes are kept in `viable`. */
static void plan_node(NodeSearch *search, Remaining *plan, int node)
{
    nodeset_add(search->viable, node);
    search->planned_cpus[node] = search->shape->cpus_per_task;
    plan->cpus -= search->shape->cpus_per_task;
    plan->nodes--;
    plan->node_room--;
}

/* Quirk: --spread-job stops at its node count only within one Weight, so each heavier Weight adds a
 * node. */
static void spread_over_every_weight(NodeSearch *search, Remaining *plan, const NodeSet *nodes)
{
    nodeset_copy(search->unranked, nodes);
    nodeset_subtract(search->unranked, search->viable);
    while (next_weight(search))
        NODESET_EACH (node, search->lightest) {
            if (!search->fitted_cpus[node])
                continue;
            plan_node(search, plan, node);
            if (!plan->node_room || plan->nodes <= 0)
                break;
        }
}

static void plan_more_tasks(NodeSearch *search, Remaining *plan)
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

ChoiceStatus choose_spread(NodeSearch *search, const NodeSet *nodes)
{
    int room_before = search->goal.max;
    begin_with_node_per_task(search);
    Remaining plan = search->remaining;
    nodeset_clear(search->viable);
    NODESET_EACH (node, nodes) {
        search->fitted_cpus[node] = offers_fit(search, node);
        if (search->question->required && nodeset_has(search->question->required, node) &&
            search->fitted_cpus[node])
            plan_node(search, &plan, node);
    }
    for (;; room_before = plan.node_room, plan.nodes += !plan.nodes) {
        if (plan.node_room)
            spread_over_every_weight(search, &plan, nodes);
        plan_more_tasks(search, &plan);
        bool is_short = plan.cpus > 0 || search->shape->has_gres_per_job;
        if (!is_short || !plan.node_room || plan.node_room == room_before)
            break;
    }
    NODESET_EACH (node, search->viable)
        take_node(search, node, MAX(search->planned_cpus[node], search->shape->min_cpus_per_node));
    return choice_is_acceptable(search) ? CHOICE_MADE : CHOICE_DROP_SMALLEST;
}
