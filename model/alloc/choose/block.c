/* topology/block: a job, or each segment of it, stays within the smallest size of block that holds
 * it, and spans no more blocks of the next smaller size than it must. */
#include "model/alloc/choose/choose.h"

enum { LEVELS_IF_UNSTATED = 5 };

/* Sizes are in base blocks, which are the topology's `switches`. */
typedef struct {
    NodeSearch *search;
    const Switch *bases;
    int base_count;
    int span;        /* of the block that holds the job */
    int group_span;  /* of the next smaller size, here called a group */
    int groups_left; /* that the job may still enter */
    bool groups_matter;
    int first, end; /* the chosen block's bases */
    const NodeSet *required;
} BlockSearch;

static int base_size(const Topology *topology)
{
    if (topology->block_size_count)
        return topology->block_sizes[0];
    int size = 0;
    for (int i = 0; i < topology->switch_count && !size; i++)
        size = nodeset_count(topology->switches[i].nodes);
    return MAX(size, 1);
}

/* A job larger than every size gets the whole cluster as its block. */
static BlockSearch size_blocks(NodeSearch *search, int nodes)
{
    const Topology *topology = &search->cluster->topology;
    BlockSearch blocks = {search, topology->switches, topology->switch_count, UNLIMITED, 1};
    int size = base_size(topology), bases = (int)divide_up(nodes, size);
    int levels = topology->block_size_count ? topology->block_size_count : LEVELS_IF_UNSTATED;
    for (int level = 0; level < levels; level++) {
        int span = topology->block_size_count ? topology->block_sizes[level] / size : 1 << level;
        if (span >= bases)
            blocks.span = MIN(blocks.span, span);
        else
            blocks.group_span = MAX(blocks.group_span, span);
    }
    if (blocks.span == UNLIMITED)
        blocks.span = blocks.base_count;
    blocks.groups_left = (int)divide_up(bases, blocks.group_span);
    blocks.groups_matter = blocks.span != blocks.group_span * blocks.groups_left;
    return blocks;
}

static int group_of(const BlockSearch *blocks, int base)
{
    return base - base % blocks->group_span;
}

/* The nodes of the group that begins with this base, and whether any of its bases is in use. */
static SwitchSupply sum_group(const BlockSearch *blocks, int first)
{
    SwitchSupply group = {0};
    for (int i = first; i < MIN(first + blocks->group_span, blocks->base_count); i++) {
        group.nodes += blocks->search->supplies[i].nodes;
        group.in_use |= blocks->search->supplies[i].in_use;
    }
    return group;
}

/* The most nodes that as many groups as the job may enter have between them. */
static int nodes_in_best_groups(const BlockSearch *blocks, int first, int end)
{
    int nodes = 0;
    for (int groups = blocks->groups_left, below = UNLIMITED; groups > 0 && below;) {
        LargestSize largest = {0};
        for (int i = first; i < end; i += blocks->group_span)
            largest_note(&largest, sum_group(blocks, i).nodes, below);
        nodes += largest.size * MIN(largest.count, groups);
        groups -= largest.count;
        below = largest.size;
    }
    return nodes;
}

static SwitchSupply sum_block(const BlockSearch *blocks, int first, int end)
{
    SwitchSupply block = {.weight = UINT64_MAX};
    for (const SwitchSupply *base = &blocks->search->supplies[first]; first < end;
         first++, base++) {
        block.nodes += base->nodes;
        block.cpus += base->cpus;
        block.weight = MIN(block.weight, base->weight);
        block.in_use |=
            blocks->required && nodeset_overlaps(blocks->bases[first].nodes, blocks->required);
    }
    return block;
}

/* The block of the required nodes; else, of those large enough, the one with the lightest node,
 * then the fullest, then the last. */
static bool choose_block(BlockSearch *blocks, const NodeSet *nodes)
{
    NodeSearch *search = blocks->search;
    for (int i = 0; i < blocks->base_count; i++)
        switch_measure(search, i, nodes);
    SwitchSupply best = {0};
    for (int first = 0; first < blocks->base_count && !best.in_use; first += blocks->span) {
        int end = MIN(first + blocks->span, blocks->base_count);
        SwitchSupply block = sum_block(blocks, first, end);
        int usable = blocks->groups_matter ? nodes_in_best_groups(blocks, first, end) : block.nodes;
        bool suits = usable >= MAX(nodes_needed(search), !block.nodes) &&
                     block.cpus >= search->remaining.cpus;
        bool better = !best.nodes || block.weight < best.weight ||
                      (block.weight == best.weight && block.nodes <= best.nodes);
        if (blocks->required ? block.in_use : suits && better) {
            best = block;
            blocks->first = first;
            blocks->end = end;
        }
    }
    nodeset_clear(search->within);
    for (int i = blocks->first; best.nodes && i < blocks->end; i++)
        nodeset_or(search->within, blocks->bases[i].nodes);
    return best.nodes > 0;
}

/* Marks the bases that hold these nodes as in use. False if that enters too many groups. */
static bool enter_bases(BlockSearch *blocks, const NodeSet *nodes)
{
    int last_group = -1;
    for (int i = blocks->first; i < blocks->end; i++) {
        SwitchSupply *base = &blocks->search->supplies[i];
        if (!base->in_use && !nodeset_overlaps(blocks->bases[i].nodes, nodes))
            continue;
        blocks->groups_left -= !base->in_use && group_of(blocks, i) != last_group;
        base->in_use = true;
        last_group = group_of(blocks, i);
    }
    return blocks->groups_left >= 0;
}

/* Above 0 if `a` nodes are the better choice: the tighter fit, or failing that the larger. */
static int compare_fit(const NodeSearch *search, int a, int b)
{
    bool a_fits = a >= search->remaining.nodes, b_fits = b >= search->remaining.nodes;
    return a_fits != b_fits ? a_fits - b_fits : a_fits ? b - a : a - b;
}

/* An entered group comes first, then the group's fit, then the base's. Ties go to the last. */
static int best_base(const BlockSearch *blocks)
{
    const NodeSearch *search = blocks->search;
    int best = -1;
    for (int i = blocks->first; i < blocks->end; i++) {
        if (search->supplies[i].in_use)
            continue;
        int order = best < 0;
        if (!order && blocks->groups_matter) {
            SwitchSupply group = sum_group(blocks, group_of(blocks, i));
            SwitchSupply rival = sum_group(blocks, group_of(blocks, best));
            order = group.in_use != rival.in_use ? group.in_use - rival.in_use
                                                 : compare_fit(search, group.nodes, rival.nodes);
        }
        if (order
                ? order > 0
                : compare_fit(search, search->supplies[i].nodes, search->supplies[best].nodes) >= 0)
            best = i;
    }
    return best;
}

static ChoiceStatus fill_bases(BlockSearch *blocks)
{
    NodeSearch *search = blocks->search;
    ChoiceStatus status = CHOICE_OPEN;
    for (int i = blocks->first; i < blocks->end && status == CHOICE_OPEN; i++) {
        SwitchSupply *base = &search->supplies[i];
        base->nodes = base->in_use ? 0 : switch_count_nodes(search, i, search->viable);
        if (base->in_use)
            status = take_from(search, blocks->bases[i].nodes, UNLIMITED);
    }
    for (int base, before = UNLIMITED; status == CHOICE_OPEN && search->remaining.nodes != before &&
                                       (base = best_base(blocks)) >= 0;) {
        before = search->remaining.nodes;
        bool enters = blocks->groups_matter && !sum_group(blocks, group_of(blocks, base)).in_use;
        if (enters && blocks->groups_left-- <= 0)
            break;
        search->supplies[base].in_use = true;
        status = take_from(search, blocks->bases[base].nodes, UNLIMITED);
    }
    return choice_is_acceptable(search) ? CHOICE_MADE : CHOICE_DROP_SMALLEST_CHOSEN;
}

static ChoiceStatus fill_block(BlockSearch blocks, const NodeSet *nodes)
{
    NodeSearch *search = blocks.search;
    ChoiceStatus status = blocks.required ? take_required_nodes(search) : CHOICE_OPEN;
    if (!choose_block(&blocks, nodes) ||
        (blocks.required && !nodeset_contains(search->within, blocks.required)))
        return CHOICE_HOPELESS;
    if (blocks.required && blocks.groups_matter && !enter_bases(&blocks, blocks.required))
        return CHOICE_FORBIDDEN;
    if (status != CHOICE_OPEN)
        return status;
    if (!gather_by_weight(search, nodes, false))
        return CHOICE_DROP_SMALLEST;
    if ((status = take_lighter(search)) != CHOICE_OPEN)
        return status;
    nodeset_and(search->lighter, search->chosen);
    return enter_bases(&blocks, search->lighter) ? fill_bases(&blocks) : CHOICE_DROP_SMALLEST;
}

/* Each segment has its part of the nodes and CPUs, and its offers are not cut down to them. */
static ChoiceStatus fill_segments(NodeSearch *search, const NodeSet *nodes, int size)
{
    int count = search->remaining.nodes / size;
    BlockSearch blocks = size_blocks(search, size);
    NodeSet *rest = search->outside_segments;
    nodeset_copy(rest, nodes);
    if (count == 1)
        blocks.required = search->question->required;
    else if (search->question->required && nodeset_count(search->question->required) < count * size)
        return CHOICE_FORBIDDEN;
    else if (search->question->required)
        nodeset_and(rest, search->question->required);
    search->goal.wanted /= count;
    nodeset_clear(search->segments);
    ChoiceStatus status = CHOICE_MADE;
    for (int segment = 0; segment < count && status == CHOICE_MADE; segment++) {
        search->remaining.cpus = search->shape->min_cpus / count;
        search->remaining.nodes = size;
        search->remaining.least_nodes = search->goal.min / count;
        search->remaining.node_room = search->goal.max / count;
        choice_set_budgets(search, UNLIMITED);
        nodeset_clear(search->chosen);
        status = nodeset_is_empty(rest) ? CHOICE_DROP_SMALLEST_CHOSEN : fill_block(blocks, rest);
        nodeset_or(search->segments, search->chosen);
        nodeset_subtract(rest, search->chosen);
    }
    nodeset_copy(search->chosen, search->segments);
    return status;
}

/* A range of nodes counts as its lower end. */
ChoiceStatus choose_in_blocks(NodeSearch *search, const NodeSet *nodes)
{
    choice_begin(search);
    int count = search->remaining.nodes = MIN(search->goal.min, search->goal.wanted);
    int segment = search->question->demand->options.segment;
    if (segment && segment <= count)
        return count % segment ? CHOICE_FORBIDDEN : fill_segments(search, nodes, segment);
    choice_set_budgets(search, choice_cpu_budget(search));
    BlockSearch blocks = size_blocks(search, count);
    blocks.required = search->question->required;
    return fill_block(blocks, nodes);
}
