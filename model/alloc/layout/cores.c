/* Which cores of each node a job gets: first how many of each socket, then the lowest free ones. */
#include "model/alloc/layout/layout.h"

enum { MOST_BOARDS = 8 };

typedef struct {
    const AllocShape *shape;
    const NodeKind *kind;
    CoreUse use;
    int cpus; /* still to be found */
    int left[MAX_SOCKETS], picked[MAX_SOCKETS];
    uint64_t ran_out; /* sockets whose turn came again after their last offered core */
} CorePicker;

static void pick(CorePicker *picker, int socket, int cores, int cpus)
{
    picker->left[socket] -= cores;
    picker->picked[socket] += cores;
    picker->cpus = MAX(picker->cpus - cpus, 0);
}

/* Quirk: under --ntasks-per-socket, a job leaves out the lowest sockets that it can do without. */
static uint64_t leave_out_lowest_sockets(const CorePicker *picker)
{
    int64_t per_socket = (int64_t)picker->shape->tasks_per_socket * picker->shape->cpus_per_task;
    int cpus[MAX_SOCKETS], total = 0;
    for (int s = 0; s < picker->kind->sockets; s++)
        total += cpus[s] = picker->left[s] * picker->use.threads;
    for (int s = 0; s < picker->kind->sockets && total > picker->cpus; s++) {
        total -= (int)MAX(cpus[s] - per_socket, 0);
        cpus[s] = (int)MIN(cpus[s], per_socket);
    }
    uint64_t spare = 0;
    for (int s = 0; s < picker->kind->sockets && total > picker->cpus; s++)
        if (cpus[s] <= per_socket && total - cpus[s] >= picker->cpus) {
            spare |= UINT64_C(1) << s;
            total -= cpus[s];
        }
    return spare;
}

/* Each task keeps whole cores, so its last core may add fewer CPUs than it has. */
static void pick_own_cores(CorePicker *picker, int s, int room, int *cores)
{
    int threads = picker->use.threads;
    for (; picker->left[s] && room > 0 && picker->cpus > 0; ++*cores) {
        int cpus = cpus_of_cores(picker->use, *cores + 1) - cpus_of_cores(picker->use, *cores);
        room -= room < threads ? room : cpus;
        pick(picker, s, 1, picker->cpus < threads ? threads : cpus);
    }
}

/* Tasks of several CPUs fill one socket after another, with as many as fit there whole. */
static void pick_whole_tasks(CorePicker *picker)
{
    int threads = picker->use.threads, own_cores = 0;
    for (int s = 0; s < picker->kind->sockets && picker->cpus; s++) {
        int room = picker->left[s] * threads;
        room -= room % picker->shape->cpus_per_task;
        int cores = (int)divide_up(MIN(room, picker->cpus), threads);
        if (picker->use.task_cpus)
            pick_own_cores(picker, s, room, &own_cores);
        else
            pick(picker, s, cores, cores * threads);
    }
}

/* The default: a core from each socket in turn, but with -c above 1 whole tasks first fill a
 * socket. Rounds that are sure to be whole go at once. */
static bool pick_cyclic(CorePicker *picker)
{
    int sockets = picker->kind->sockets, threads = picker->use.threads;
    uint64_t left_out = picker->shape->tasks_per_socket ? leave_out_lowest_sockets(picker) : 0;
    if (!picker->shape->tasks_per_socket && picker->shape->cpus_per_task > 1)
        pick_whole_tasks(picker);
    for (int before = 0; picker->cpus > 0 && picker->cpus != before;) {
        before = picker->cpus;
        int rounds = MAX(picker->cpus / (sockets * threads), 1);
        for (int s = 0; s < sockets && picker->cpus > 0; s++) {
            int cores = left_out >> s & 1 ? 0 : MIN(rounds, picker->left[s]);
            picker->ran_out |= (uint64_t)(cores < rounds) << s;
            pick(picker, s, cores, cores * threads);
        }
    }
    return !picker->cpus || picker->shape->overcommit;
}

/* How well a set of boards holds some cores: fewer boards, then sockets, then cores are better. */
static int64_t boards_cost(const CorePicker *picker, uint64_t sockets, int cores)
{
    int64_t cost = (int64_t)__builtin_popcountll(sockets) * (MAX_SOCKETS + 1), total = 0;
    int order[MAX_SOCKETS], count = picker->kind->sockets;
    order_by_size(picker->left, count, order);
    for (int i = 0; i < count; i++)
        if (sockets >> order[i] & 1) {
            cost += total < cores;
            total += picker->left[order[i]];
        }
    return total < cores ? INT64_MAX : cost * (MAX_CORES + 1) + total;
}

/* The sockets of the best set of boards, or 0 if the whole node has too few cores. */
static uint64_t choose_boards(const CorePicker *picker, int cores)
{
    const NodeKind *kind = picker->kind;
    int boards = kind->boards > 1 && kind->boards <= MOST_BOARDS ? kind->boards : 1;
    uint64_t best = 0;
    int64_t best_cost = INT64_MAX;
    /* The first board is the highest bit, so ties go to the later boards. */
    for (unsigned set = 1; set < 1U << boards; set++) {
        uint64_t sockets = 0;
        for (int s = 0; s < kind->sockets; s++)
            sockets |= (uint64_t)(set >> (boards - 1 - s * boards / kind->sockets) & 1) << s;
        int64_t cost = boards_cost(picker, sockets, cores);
        if (cost < best_cost) {
            best_cost = cost;
            best = sockets;
        }
    }
    return best;
}

/* The tightest socket that holds all the cores, or else the largest. */
static int best_socket(const CorePicker *picker, uint64_t sockets, int cores)
{
    int best = -1, best_size = 0;
    for (int s = 0; s < picker->kind->sockets; s++) {
        int size = sockets >> s & 1 ? picker->left[s] : 0;
        if (size >= cores ? best_size < cores || size < best_size : size > best_size) {
            best = s;
            best_size = size;
        }
    }
    return best;
}

/* Block distribution: as few sockets as possible. False if the offer falls short. */
static bool pick_block(CorePicker *picker)
{
    CoreUse use = picker->use;
    int whole_cpus = picker->cpus - (use.task_cpus ? picker->cpus % use.task_cpus : 0);
    int least = cores_for_cpus(use, whole_cpus), wanted = cores_for_cpus(use, picker->cpus);
    uint64_t sockets = choose_boards(picker, least);
    for (int s; wanted > 0 && (s = best_socket(picker, sockets, MAX(least, 1))) >= 0;) {
        int cores = MIN(picker->left[s], wanted);
        pick(picker, s, cores, 0);
        wanted -= cores;
    }
    return !wanted;
}

static bool has_block_distribution(const Question *question)
{
    const PlacementOptions *options = &question->demand->options;
    if (question->partition->selection.unit == UNIT_CPU || options->over_nodes == DIST_PLANE)
        return true;
    if (options->over_sockets == DIST_UNSET)
        return question->cluster->selection.default_dist_block;
    return options->over_sockets == DIST_BLOCK;
}

/* Adds the lowest free cores of a socket, and returns the number after the last of them. */
static int add_lowest(const NodeView *view, int socket, int count, CoreSet *cores)
{
    int core = socket * view->kind->cores_per_socket;
    while (count > 0 && (core = coreset_next(&view->free, core)) >= 0) { /* neighbours at once */
        uint64_t gaps = ~(view->free.words[core / WORD_BITS] >> core % WORD_BITS);
        int length = MIN(gaps ? __builtin_ctzll(gaps) : WORD_BITS, count);
        cores->words[core / WORD_BITS] |= UINT64_MAX >> (WORD_BITS - length) << core % WORD_BITS;
        core += length;
        count -= length;
    }
    return core;
}

/* Quirk: under CR_Socket and cyclic distribution, a job gets only the rest of a socket above its
 * last core there, and none if the socket's turn came again after its offer had run out. */
static int round_up_socket_from_last_core(const CorePicker *picker, int s, int after_last)
{
    return picker->ran_out >> s & 1 ? MAX_CORES : after_last;
}

/* CR_Socket adds the rest of each used socket, even cores that are specialised or that another
 * partition holds. */
static void number_cores(const NodeView *view, const CorePicker *picker, bool block, CoreSet *cores)
{
    int per_socket = view->kind->cores_per_socket;
    for (int s = 0; s < view->kind->sockets; s++) {
        int next = add_lowest(view, s, picker->picked[s], cores);
        if (view->partition->selection.unit != UNIT_SOCKET || !picker->picked[s])
            continue;
        int core = block ? s * per_socket : round_up_socket_from_last_core(picker, s, next);
        for (; core < (s + 1) * per_socket; core++)
            coreset_add(cores, core);
    }
}

static void keep_offer(const NodeView *view, const NodeOffer *offer, CoreSet *cores)
{
    for (int s = 0; s < view->kind->sockets; s++)
        add_lowest(view, s, offer->sockets[s].cores, cores);
}

/* Quirk: for each node on which --threads-per-core leaves an exclusive job idle threads, one node's
 * CPUs are multiplied by its threads, but these are the job's first nodes, whichever they are. */
static void credit_idle_threads_to_first_nodes(JobLayout *layout)
{
    int threads = layout->shape->threads_per_core;
    NodeShare *credited = layout->placement.shares;
    PLACEMENT_EACH (share, &layout->placement) {
        int per_core = kind_cpus_per_core(layout_kind(layout, share->node));
        if (threads && threads != per_core)
            credited++->cpus *= per_core;
    }
}

/* An exclusive job gets every core, but for those that it sets aside itself. */
static void take_all_cores(JobLayout *layout)
{
    PLACEMENT_EACH (share, &layout->placement) {
        NodeView view;
        question_view(layout->question, share->node, &view);
        if (layout->shape->core_spec || layout->shape->thread_spec)
            keep_offer(&view, layout->offers[share->node], &share->cores);
        else
            question_usable_cores(layout->question, share->node, &share->cores);
    }
    if (layout->question->partition->selection.unit != UNIT_CPU)
        credit_idle_threads_to_first_nodes(layout);
}

/* Quirk: once block distribution finds too few cores on a node, that node and all after it keep
 * every core that they offered. */
static bool keep_offers_after_block_falls_short(CorePicker *picker, bool fell_short_before)
{
    return fell_short_before || !pick_block(picker);
}

bool layout_pick_cores(JobLayout *layout)
{
    const Question *question = layout->question;
    if (layout->shape->takes_all) {
        take_all_cores(layout);
        return true;
    }
    bool block = has_block_distribution(question), fell_short = false;
    PLACEMENT_EACH (share, &layout->placement) {
        const NodeOffer *offer = layout->offers[share->node];
        NodeView view;
        question_view(question, share->node, &view);
        if (view.restricted)
            restricted_drop_unused(&view, offer);
        CoreUse use = core_use(view.shape, view.cluster, view.kind);
        CorePicker picker = {view.shape, view.kind, use, share->cpus};
        for (int s = 0; s < view.kind->sockets; s++)
            picker.left[s] = offer->sockets[s].cores;
        if (!block && !pick_cyclic(&picker))
            return false;
        fell_short = block && keep_offers_after_block_falls_short(&picker, fell_short);
        if (fell_short || (block && !share->cpus)) {
            keep_offer(&view, offer, &share->cores);
            continue;
        }
        number_cores(&view, &picker, block, &share->cores);
        if (view.partition->selection.unit != UNIT_CPU)
            share->cpus =
                kind_count_cores(view.kind, &share->cores) * kind_cpus_per_core(view.kind);
    }
    return true;
}
