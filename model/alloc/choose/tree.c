/* topology/tree: below one switch, as few leaves as possible and as close together. */
#include "model/alloc/choose/choose.h"

static const Switch *switch_at(const Search *search, int index)
{
    return &search->cluster->topology.switches[index];
}

static int switch_count(const Search *search)
{
    return search->cluster->topology.switch_count;
}

/* The highest switch that could hold the job, unless a lower one has lighter nodes. With required
 * nodes, or in a dragonfly, simply the highest above them. -1 if there is none. */
static int find_top(Search *search, const NodeSet *nodes)
{
    int top = -1;
    for (int i = 0; i < switch_count(search); i++) {
        const Branch *branch = &search->branches[i];
        int rise = top < 0 ? 1 : switch_at(search, i)->level - switch_at(search, top)->level;
        if (search->required || search->cluster->topology.dragonfly) {
            if (rise > 0 && branch_count(search, i, search->required ? search->required : nodes))
                top = i;
        } else if (branch->nodes >= MAX(tally_nodes_needed(search), 1) &&
                   branch->cpus >= search->tally.cpus && rise >= 0 &&
                   (top < 0 || branch->weight <= search->branches[top].weight)) {
            top = i;
        }
    }
    return top;
}

/* Takes the required nodes and the lighter ones below the top switch, and counts what is left. */
static Choice begin_below_top(Search *search, const NodeSet *nodes)
{
    tally_begin(search);
    Choice choice = tally_take_required(search);
    for (int i = 0; i < switch_count(search); i++)
        branch_measure(search, i, nodes);
    int top = find_top(search, nodes);
    if (search->required &&
        (top < 0 || !nodeset_contains(switch_at(search, top)->nodes, search->required)))
        return CHOICE_FORBIDDEN;
    if (top < 0 || choice != CHOICE_OPEN)
        return top < 0 ? CHOICE_HOPELESS : choice;
    bool dragonfly = search->cluster->topology.dragonfly;
    nodeset_copy(search->within, switch_at(search, top)->nodes);
    nodeset_and(search->within, nodes);
    if (!gather_by_weight(search, nodes, dragonfly)) {
        nodeset_copy(search->chosen, search->within);
        return dragonfly ? CHOICE_HOPELESS : CHOICE_DROP_CHOSEN;
    }
    choice = take_lighter(search);
    nodeset_copy(search->within, search->viable);
    nodeset_or(search->within, search->chosen);
    for (int i = 0; i < switch_count(search) && choice == CHOICE_OPEN; i++) {
        search->branches[i].nodes = branch_count(search, i, search->within);
        search->branches[i].in_use = branch_count(search, i, search->chosen);
    }
    return choice;
}

/* Hops between two switches below the same top. */
static int distance(const Search *search, int a, int b)
{
    int hops = 0;
    for (; a != b && a >= 0 && b >= 0; hops++)
        if (switch_at(search, a)->level <= switch_at(search, b)->level)
            a = switch_at(search, a)->parent;
        else
            b = switch_at(search, b)->parent;
    return hops;
}

static void add_distances(Search *search, int from)
{
    for (int i = 0; i < switch_count(search); i++)
        if (search->branches[i].nodes)
            search->branches[i].distance += distance(search, from, i);
}

static void use_up(Search *search, int leaf, int nodes)
{
    for (int i = leaf; i >= 0; i = switch_at(search, i)->parent)
        search->branches[i].nodes = MAX(search->branches[i].nodes - nodes, 0);
}

static bool holds_the_rest(const Search *search, int index)
{
    const Branch *branch = &search->branches[index];
    return branch->nodes >= search->tally.nodes && branch->cpus >= search->tally.cpus;
}

/* The tighter of two switches that hold the rest of the job. If neither does, their parents are
 * compared, and in the end the larger wins. `fits` tells of `a` or of the ancestor that decided. */
static bool is_better(const Search *search, int a, int b, bool *fits)
{
    for (;; a = switch_at(search, a)->parent, b = switch_at(search, b)->parent) {
        int more = search->branches[a].nodes - search->branches[b].nodes;
        *fits = holds_the_rest(search, a);
        if (*fits != holds_the_rest(search, b))
            return *fits;
        if (*fits && more)
            return more < 0;
        int above_a = switch_at(search, a)->parent, above_b = switch_at(search, b)->parent;
        if (*fits || above_a == above_b || above_a < 0 || above_b < 0)
            return more ? more > 0 : switch_at(search, a)->level < switch_at(search, b)->level;
    }
}

static int best_leaf(const Search *search)
{
    int best = -1;
    for (int i = 0; i < switch_count(search); i++) {
        const Branch *leaf = &search->branches[i];
        if (switch_at(search, i)->level || leaf->in_use || !leaf->nodes)
            continue;
        bool fits = false, better = best < 0 || is_better(search, i, best, &fits);
        int further = best < 0 ? 0 : leaf->distance - search->branches[best].distance;
        if (further ? further < 0 && fits : better)
            best = i;
    }
    return best;
}

/* Each leaf is debited with all nodes taken in this step so far, as in Slurm. */
static Choice fill_leaves_in_use(Search *search)
{
    int nodes_before = search->tally.nodes;
    for (int i = 0; i < switch_count(search); i++) {
        if (!search->branches[i].in_use || switch_at(search, i)->level)
            continue;
        Choice choice = take_from(search, switch_at(search, i)->nodes, UNLIMITED);
        if (choice != CHOICE_OPEN)
            return choice;
        use_up(search, i, nodes_before - search->tally.nodes);
    }
    for (int i = 0; i < switch_count(search); i++)
        if (search->branches[i].in_use)
            add_distances(search, i);
    return CHOICE_OPEN;
}

static Choice conclude(const Search *search, Choice choice)
{
    if (choice != CHOICE_OPEN)
        return choice;
    return tally_is_acceptable(search) ? CHOICE_MADE : CHOICE_DROP_SMALLEST_CHOSEN;
}

static Choice fill_tree(Search *search, const NodeSet *nodes)
{
    Choice choice = begin_below_top(search, nodes);
    if (choice == CHOICE_OPEN)
        choice = fill_leaves_in_use(search);
    for (int leaf; choice == CHOICE_OPEN && (leaf = best_leaf(search)) >= 0;) {
        int nodes_before = search->tally.nodes;
        choice = take_from(search, switch_at(search, leaf)->nodes, UNLIMITED);
        if (choice != CHOICE_OPEN || search->tally.nodes == nodes_before)
            break;
        add_distances(search, leaf);
        use_up(search, leaf, search->branches[leaf].nodes);
    }
    return conclude(search, choice);
}

static bool exceeds_switches(const Search *search)
{
    int allowed = search->demand->options.switches, leaves = 0;
    if (!allowed || search->query->switch_wait_over)
        return false;
    for (int i = 0; i < switch_count(search); i++)
        leaves += !switch_at(search, i)->level && branch_count(search, i, search->chosen);
    return leaves > allowed;
}

/* A job with a range of nodes gives up nodes before it waits for --switches. */
Choice choose_in_tree(Search *search, const NodeSet *nodes)
{
    for (;; search->goal.wanted--) {
        Choice choice = fill_tree(search, nodes);
        search->too_many_switches = choice == CHOICE_MADE && exceeds_switches(search);
        if (!search->too_many_switches || search->goal.wanted <= search->goal.min)
            return choice;
    }
}

/* The one leaf that is in use, or else the one with the most nodes; -1 if several are in use. */
static int home_leaf(const Search *search)
{
    int used = -1, largest = -1;
    for (int i = 0; i < switch_count(search); i++) {
        if (switch_at(search, i)->level)
            continue;
        if (search->branches[i].in_use && used >= 0)
            return -1;
        used = search->branches[i].in_use ? i : used;
        if (largest < 0 || search->branches[i].nodes > search->branches[largest].nodes)
            largest = i;
    }
    return used >= 0 ? used : largest;
}

static Choice fill_home_leaf(Search *search)
{
    int leaf = home_leaf(search);
    if (leaf < 0)
        return CHOICE_OPEN;
    const NodeSet *nodes = switch_at(search, leaf)->nodes;
    Supply supply = {0};
    NODESET_EACH (node, nodes)
        if (nodeset_has(search->viable, node) && !nodeset_has(search->chosen, node))
            supply_add(&supply, search, node, search->fitted_cpus[node]);
    return supply_suffices(&supply, search) ? take_from(search, nodes, UNLIMITED) : CHOICE_OPEN;
}

/* In a dragonfly, a job gets one leaf, or else a node from each leaf in turn. */
Choice choose_in_dragonfly(Search *search, const NodeSet *nodes)
{
    Choice choice = begin_below_top(search, nodes);
    if (choice == CHOICE_OPEN)
        choice = fill_home_leaf(search);
    for (int before = UNLIMITED; choice == CHOICE_OPEN && search->tally.nodes != before;) {
        before = search->tally.nodes;
        for (int i = 0; i < switch_count(search) && choice == CHOICE_OPEN; i++)
            if (!switch_at(search, i)->level)
                choice = take_from(search, switch_at(search, i)->nodes, 1);
    }
    choice = conclude(search, choice);
    search->too_many_switches =
        choice == CHOICE_MADE && search->demand->options.switches == 1 && exceeds_switches(search);
    return choice;
}
