/* topology/tree: below one switch, as few leaves as possible and as close together. The numbered
 * rules are those of docs/allocation.md, "In a tree". */
#include "model/alloc/choose/choose.h"

/* Slurm's switches in file order, and beside each what it could still give the job. */
typedef struct {
    NodeSearch *search;
    const Switch *switches;
    SwitchSupply *supplies;
    int count;
    bool dragonfly;
} SwitchTree;

#define LEAVES_EACH(leaf, tree)                                                                    \
    for (int(leaf) = 0; (leaf) < (tree)->count; (leaf)++)                                          \
        if (!(tree)->switches[leaf].level)

/* Rule 1, with required nodes or in a dragonfly: the first of the highest switches above any. */
static int highest_above(const SwitchTree *tree, const NodeSet *nodes)
{
    int top = -1;
    for (int i = 0; i < tree->count; i++)
        if ((top < 0 || tree->switches[i].level > tree->switches[top].level) &&
            switch_count_nodes(tree->search, i, nodes))
            top = i;
    return top;
}

/* Rule 1, otherwise: a switch that could hold the job replaces one before it, unless it is lower or
 * its lightest node is heavier. */
static int highest_that_holds(const SwitchTree *tree)
{
    int top = -1;
    for (int i = 0; i < tree->count; i++) {
        const SwitchSupply *supply = &tree->supplies[i];
        if (supply->nodes >= MAX(nodes_needed(tree->search), 1) &&
            supply->cpus >= tree->search->remaining.cpus &&
            (top < 0 || (tree->switches[i].level >= tree->switches[top].level &&
                         supply->weight <= tree->supplies[top].weight)))
            top = i;
    }
    return top;
}

/* Rule 2: of the weights that the job needs below the top switch, all but the heaviest are taken
 * whole. Each switch then counts the nodes that are chosen or could be. */
static ChoiceStatus take_by_weight(SwitchTree *tree, int top, const NodeSet *nodes)
{
    NodeSearch *search = tree->search;
    nodeset_copy(search->within, tree->switches[top].nodes);
    nodeset_and(search->within, nodes);
    if (!gather_by_weight(search, nodes, tree->dragonfly)) {
        nodeset_copy(search->chosen, search->within);
        return tree->dragonfly ? CHOICE_HOPELESS : CHOICE_DROP_CHOSEN;
    }
    ChoiceStatus status = take_lighter(search);
    nodeset_copy(search->within, search->viable);
    nodeset_or(search->within, search->chosen);
    for (int i = 0; i < tree->count && status == CHOICE_OPEN; i++) {
        tree->supplies[i].nodes = switch_count_nodes(search, i, search->within);
        tree->supplies[i].in_use = switch_count_nodes(search, i, search->chosen);
    }
    return status;
}

static ChoiceStatus take_from_leaf(SwitchTree *tree, int leaf, int limit)
{
    return take_from(tree->search, tree->switches[leaf].nodes, limit);
}

static void debit(SwitchTree *tree, int leaf, int nodes)
{
    for (int i = leaf; i >= 0; i = tree->switches[i].parent)
        tree->supplies[i].nodes = MAX(tree->supplies[i].nodes - nodes, 0);
}

/* Adds to each leaf's distance its hops to a switch that is now in use. */
static void add_distances(SwitchTree *tree, int used)
{
    const Switch *switches = tree->switches;
    LEAVES_EACH (leaf, tree)
        for (int a = used, b = leaf; tree->supplies[leaf].nodes && a != b && a >= 0 && b >= 0;) {
            int *lower = switches[a].level <= switches[b].level ? &a : &b;
            *lower = switches[*lower].parent;
            tree->supplies[leaf].distance++;
        }
}

/* Quirk: each leaf in use, and the switches above it, are debited with the nodes taken from the
 * leaves in use before it as well. */
static void debit_earlier_leaves_again(SwitchTree *tree, int leaf, int nodes_of_earlier)
{
    debit(tree, leaf, nodes_of_earlier);
}

/* Rule 3: the leaves that have a node of the job give the rest of theirs. */
static ChoiceStatus fill_leaves_in_use(SwitchTree *tree)
{
    const int *missing = &tree->search->remaining.nodes, at_first = *missing;
    LEAVES_EACH (leaf, tree) {
        if (!tree->supplies[leaf].in_use)
            continue;
        int before = *missing;
        ChoiceStatus status = take_from_leaf(tree, leaf, UNLIMITED);
        if (status != CHOICE_OPEN)
            return status;
        debit(tree, leaf, before - *missing);
        debit_earlier_leaves_again(tree, leaf, at_first - before);
    }
    for (int i = 0; i < tree->count; i++)
        if (tree->supplies[i].in_use)
            add_distances(tree, i);
    return CHOICE_OPEN;
}

static bool holds_the_rest(const SwitchTree *tree, int index)
{
    const Remaining *remaining = &tree->search->remaining;
    return tree->supplies[index].nodes >= remaining->nodes &&
           tree->supplies[index].cpus >= remaining->cpus;
}

/* Quirk: a leaf that is nearer to those in use beats an earlier one only if it, or the switch above
 * it that is compared, holds the rest of the job. */
static bool nearer_leaf_must_hold_the_rest(int further, bool holds)
{
    return further < 0 && holds;
}

/* Rule 4: whether a leaf is better than the best before it. While neither holds the rest of the
 * job, the switches above them are compared in their place, up to just below where they meet. */
static bool is_better(const SwitchTree *tree, int leaf, int best)
{
    const Switch *switches = tree->switches;
    int further = tree->supplies[leaf].distance - tree->supplies[best].distance;
    while (!holds_the_rest(tree, leaf) && !holds_the_rest(tree, best) &&
           switches[leaf].parent != switches[best].parent && switches[leaf].parent >= 0 &&
           switches[best].parent >= 0) {
        leaf = switches[leaf].parent;
        best = switches[best].parent;
    }
    bool holds = holds_the_rest(tree, leaf);
    int more = tree->supplies[leaf].nodes - tree->supplies[best].nodes;
    if (further)
        return nearer_leaf_must_hold_the_rest(further, holds);
    if (holds != holds_the_rest(tree, best))
        return holds;
    return !more ? switches[leaf].level < switches[best].level : holds ? more < 0 : more > 0;
}

/* Rules 3 and 4. */
static ChoiceStatus fill_nearest_leaves(SwitchTree *tree)
{
    ChoiceStatus status = fill_leaves_in_use(tree);
    while (status == CHOICE_OPEN) {
        int best = -1, missing = tree->search->remaining.nodes;
        LEAVES_EACH (leaf, tree)
            if (!tree->supplies[leaf].in_use && tree->supplies[leaf].nodes &&
                (best < 0 || is_better(tree, leaf, best)))
                best = leaf;
        status = best < 0 ? status : take_from_leaf(tree, best, UNLIMITED);
        if (status != CHOICE_OPEN || tree->search->remaining.nodes == missing)
            break;
        add_distances(tree, best);
        debit(tree, best, tree->supplies[best].nodes);
    }
    return status;
}

/* The one leaf in use, or else the one with the most nodes, if it can finish the job; or -1. */
static int only_leaf(const SwitchTree *tree)
{
    const NodeSearch *search = tree->search;
    int best = -1;
    LEAVES_EACH (leaf, tree) {
        const SwitchSupply *supply = &tree->supplies[leaf];
        bool best_in_use = best >= 0 && tree->supplies[best].in_use;
        if (supply->in_use && best_in_use)
            return -1;
        if (best < 0 || supply->in_use ||
            (!best_in_use && supply->nodes > tree->supplies[best].nodes))
            best = leaf;
    }
    NodeSupply supply = {0};
    NODESET_EACH (node, tree->switches[best].nodes)
        if (nodeset_has(search->viable, node) && !nodeset_has(search->chosen, node))
            supply_add(&supply, search, node, search->fitted_cpus[node]);
    return supply_suffices(&supply, search) ? best : -1;
}

/* Rule 5: in a dragonfly, a job gets one leaf, or else a node from each leaf in turn. */
static ChoiceStatus fill_dragonfly(SwitchTree *tree)
{
    int only = only_leaf(tree);
    ChoiceStatus status = only < 0 ? CHOICE_OPEN : take_from_leaf(tree, only, UNLIMITED);
    for (int before = UNLIMITED;
         status == CHOICE_OPEN && tree->search->remaining.nodes != before;) {
        before = tree->search->remaining.nodes;
        LEAVES_EACH (leaf, tree)
            status = status == CHOICE_OPEN ? take_from_leaf(tree, leaf, 1) : status;
    }
    return status;
}

static ChoiceStatus fill(SwitchTree *tree, const NodeSet *nodes)
{
    NodeSearch *search = tree->search;
    const NodeSet *required = search->question->required;
    choice_begin(search);
    ChoiceStatus status = take_required_nodes(search);
    for (int i = 0; i < tree->count; i++)
        switch_measure(search, i, nodes);
    int top = required || tree->dragonfly ? highest_above(tree, required ? required : nodes)
                                          : highest_that_holds(tree);
    if (top < 0 || (required && !nodeset_contains(tree->switches[top].nodes, required)))
        return required ? CHOICE_FORBIDDEN : CHOICE_HOPELESS;
    if (status == CHOICE_OPEN)
        status = take_by_weight(tree, top, nodes);
    if (status == CHOICE_OPEN)
        status = tree->dragonfly ? fill_dragonfly(tree) : fill_nearest_leaves(tree);
    if (status != CHOICE_OPEN)
        return status;
    return choice_is_acceptable(search) ? CHOICE_MADE : CHOICE_DROP_SMALLEST_CHOSEN;
}

/* Rule 6. A dragonfly heeds only --switches=1. */
static bool exceeds_switches(const SwitchTree *tree)
{
    const Question *question = tree->search->question;
    int allowed = question->demand->options.switches, leaves = 0;
    if (!allowed || question->query->switch_wait_over || (tree->dragonfly && allowed != 1))
        return false;
    LEAVES_EACH (leaf, tree)
        leaves += switch_count_nodes(tree->search, leaf, tree->search->chosen) > 0;
    return leaves > allowed;
}

/* Outside a dragonfly, a job with a range of nodes gives up nodes before it waits for --switches.
 */
ChoiceStatus choose_in_tree(NodeSearch *search, const NodeSet *nodes)
{
    const Topology *topology = &search->cluster->topology;
    SwitchTree tree = {search, topology->switches, search->supplies, topology->switch_count,
                       topology->dragonfly};
    for (;; search->goal.wanted--) {
        ChoiceStatus status = fill(&tree, nodes);
        search->too_many_switches = status == CHOICE_MADE && exceeds_switches(&tree);
        if (!search->too_many_switches || tree.dragonfly || search->goal.wanted <= search->goal.min)
            return status;
    }
}
