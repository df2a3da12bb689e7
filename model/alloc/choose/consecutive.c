/* Without a topology, neighbours in the node table are taken to be near each other. The job gets
 * the lightest run of them; among equals the smallest that suffices, or else the largest. */
#include "model/alloc/choose/choose.h"

static const uint64_t NO_WEIGHT = UINT64_MAX;

/* Ends the run in hand, which is kept only if it has a node to give. */
static NodeRun *end_run(NodeRun *run, uint64_t next_weight)
{
    run += run->supply.nodes > 0;
    *run = (NodeRun){.first_required = -1, .weight = next_weight};
    return run;
}

/* Quirk: a required node that is the first of its Weight belongs to no run, so the job does not
 * prefer its neighbours. Returns a weight that none of them has. */
static uint64_t split_run_at_required_node(void)
{
    return 0;
}

static int find_runs(NodeSearch *search, const NodeSet *nodes)
{
    NodeRun *run = search->runs;
    *run = (NodeRun){.first_required = -1, .weight = NO_WEIGHT};
    NODESET_EACH (node, nodes) {
        bool required = nodeset_has(search->chosen, node);
        int cpus = search->fitted_cpus[node] = required ? 0 : offers_fit(search, node);
        if (!required && !cpus)
            continue;
        if (node != run->last + 1)
            run = end_run(run, NO_WEIGHT);
        else if (run->weight != NO_WEIGHT && run->weight != search->weights[node] &&
                 !search->question->demand->options.contiguous)
            run = end_run(run, split_run_at_required_node());
        run->first = run->supply.nodes ? run->first : node;
        run->last = node;
        if (required && run->first_required < 0)
            run->first_required = node;
        if (!required) {
            supply_add(&run->supply, search, node, cpus);
            run->weight = search->weights[node];
        }
    }
    return (int)(run - search->runs) + (run->supply.nodes > 0);
}

static bool is_better(const NodeSearch *search, const NodeRun *run, const NodeRun *best)
{
    if (!best || (run->first_required >= 0 && best->first_required < 0) ||
        run->weight < best->weight)
        return true;
    bool suffices = supply_suffices(&run->supply, search);
    if (suffices && !supply_suffices(&best->supply, search))
        return run->weight == best->weight || search->question->demand->options.contiguous;
    return run->weight == best->weight &&
           (suffices ? run->supply.cpus < best->supply.cpus : run->supply.cpus > best->supply.cpus);
}

/* --contiguous needs one run that suffices and holds the required nodes. */
static NodeRun *best_run(const NodeSearch *search, int count)
{
    bool contiguous = search->question->demand->options.contiguous;
    NodeRun *best = NULL;
    for (NodeRun *run = search->runs; run < search->runs + count; run++) {
        if (!run->supply.nodes ||
            (contiguous && search->question->required && run->first_required < 0))
            continue;
        if (contiguous && search->question->required && best)
            return NULL;
        if (is_better(search, run, best))
            best = run;
    }
    return best && (!contiguous || supply_suffices(&best->supply, search)) ? best : NULL;
}

/* From the first required node upwards, then downwards. */
static void take_outwards(NodeSearch *search, const NodeRun *run)
{
    for (int node = run->first_required; node <= run->last && wants_more(search); node++)
        if (search->fitted_cpus[node])
            take_node(search, node, search->fitted_cpus[node]);
    for (int node = run->first_required - 1; node >= run->first && wants_more(search); node--)
        take_node(search, node, search->fitted_cpus[node]);
}

/* The smallest node of the run that has all that is missing, or -1. */
static int tightest_finisher(const NodeSearch *search, const NodeRun *run)
{
    const int *cpus = search->fitted_cpus;
    int best = -1;
    for (int node = run->first; node <= run->last; node++) {
        if (cpus[node] < search->remaining.cpus || (best >= 0 && cpus[node] >= cpus[best]))
            continue;
        NodeSupply supply = {0};
        supply_add(&supply, search, node, cpus[node]);
        if (has_gres(search, &supply))
            best = node;
    }
    return best;
}

static void take_in_order(NodeSearch *search, const NodeRun *run)
{
    int only = search->remaining.nodes <= 1 && !is_linear(search->cluster)
                   ? tightest_finisher(search, run)
                   : -1;
    int last = only >= 0 ? only : run->last;
    for (int node = only >= 0 ? only : run->first; node <= last && wants_more(search); node++)
        if (search->remaining.node_room > 1 || search->fitted_cpus[node] >= search->remaining.cpus)
            take_node(search, node, search->fitted_cpus[node]);
}

ChoiceStatus choose_consecutive(NodeSearch *search, const NodeSet *nodes)
{
    choice_begin(search);
    ChoiceStatus status = take_required_nodes(search);
    if (status != CHOICE_OPEN)
        return status;
    int count = find_runs(search, nodes);
    for (NodeRun *run; wants_more(search) && (run = best_run(search, count));) {
        (run->first_required >= 0 ? take_outwards : take_in_order)(search, run);
        run->supply.nodes = 0;
    }
    return supply_suffices(&(NodeSupply){0}, search) ? CHOICE_MADE : CHOICE_DROP_SMALLEST;
}
