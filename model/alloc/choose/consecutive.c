/* Without a topology, neighbours in the node table are taken to be near each other. The job gets
 * the lightest run of them; among equals the smallest that suffices, or else the largest. */
#include "model/alloc/choose/choose.h"

static const uint64_t NO_WEIGHT = UINT64_MAX;

/* Ends the run in hand, which is kept only if it has a node to give. */
static Run *end_run(Run *run, uint64_t next_weight)
{
    run += run->supply.nodes > 0;
    *run = (Run){.anchor = -1, .weight = next_weight};
    return run;
}

static int find_runs(Search *search, const NodeSet *nodes)
{
    Run *run = search->runs;
    *run = (Run){.anchor = -1, .weight = NO_WEIGHT};
    NODESET_EACH (node, nodes) {
        bool required = nodeset_has(search->chosen, node);
        int cpus = search->fitted_cpus[node] = required ? 0 : offers_fit(search, node);
        if (!required && !cpus)
            continue;
        /* A required node that opens a new weight matches nothing, so it anchors no run. */
        if (node != run->last + 1)
            run = end_run(run, NO_WEIGHT);
        else if (run->weight != NO_WEIGHT && run->weight != search->weights[node] &&
                 !search->demand->options.contiguous)
            run = end_run(run, 0);
        run->first = run->supply.nodes ? run->first : node;
        run->last = node;
        if (required && run->anchor < 0)
            run->anchor = node;
        if (!required) {
            supply_add(&run->supply, search, node, cpus);
            run->weight = search->weights[node];
        }
    }
    return (int)(run - search->runs) + (run->supply.nodes > 0);
}

static bool is_better(const Search *search, const Run *run, const Run *best)
{
    if (!best || (run->anchor >= 0 && best->anchor < 0) || run->weight < best->weight)
        return true;
    bool suffices = supply_suffices(&run->supply, search);
    if (suffices && !supply_suffices(&best->supply, search))
        return run->weight == best->weight || search->demand->options.contiguous;
    return run->weight == best->weight &&
           (suffices ? run->supply.cpus < best->supply.cpus : run->supply.cpus > best->supply.cpus);
}

/* --contiguous needs one run that suffices and holds the required nodes. */
static Run *best_run(const Search *search, int count)
{
    bool contiguous = search->demand->options.contiguous;
    Run *best = NULL;
    for (Run *run = search->runs; run < search->runs + count; run++) {
        if (!run->supply.nodes || (contiguous && search->required && run->anchor < 0))
            continue;
        if (contiguous && search->required && best)
            return NULL;
        if (is_better(search, run, best))
            best = run;
    }
    return best && (!contiguous || supply_suffices(&best->supply, search)) ? best : NULL;
}

static void take_outwards(Search *search, const Run *run)
{
    for (int node = run->anchor; node <= run->last && wants_more(search); node++)
        if (search->fitted_cpus[node])
            tally_take(search, node, search->fitted_cpus[node]);
    for (int node = run->anchor - 1; node >= run->first && wants_more(search); node--)
        tally_take(search, node, search->fitted_cpus[node]);
}

/* The smallest node of the run that has all that is missing, or -1. */
static int tightest_finisher(const Search *search, const Run *run)
{
    const int *cpus = search->fitted_cpus;
    int best = -1;
    for (int node = run->first; node <= run->last; node++) {
        if (cpus[node] < search->tally.cpus || (best >= 0 && cpus[node] >= cpus[best]))
            continue;
        Supply supply = {0};
        supply_add(&supply, search, node, cpus[node]);
        if (supply_has_gres(&supply, search))
            best = node;
    }
    return best;
}

static void take_in_order(Search *search, const Run *run)
{
    int only =
        search->tally.nodes <= 1 && !search_is_linear(search) ? tightest_finisher(search, run) : -1;
    int last = only >= 0 ? only : run->last;
    for (int node = only >= 0 ? only : run->first; node <= last && wants_more(search); node++)
        if (search->tally.node_room > 1 || search->fitted_cpus[node] >= search->tally.cpus)
            tally_take(search, node, search->fitted_cpus[node]);
}

Choice choose_consecutive(Search *search, const NodeSet *nodes)
{
    tally_begin(search);
    Choice choice = tally_take_required(search);
    if (choice != CHOICE_OPEN)
        return choice;
    int count = find_runs(search, nodes);
    for (Run *run; wants_more(search) && (run = best_run(search, count));) {
        (run->anchor >= 0 ? take_outwards : take_in_order)(search, run);
        run->supply.nodes = 0;
    }
    return supply_suffices(&(Supply){0}, search) ? CHOICE_MADE : CHOICE_DROP_SMALLEST;
}
