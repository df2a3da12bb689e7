/* Which cores of each node a job gets: first how many of each socket, then the lowest free ones. */
#include "model/alloc/layout/layout.h"

enum { MOST_BOARDS = 8 };

typedef struct {
    const Shape *shape;
    const NodeKind *kind;
    CoreUse use;
    int cpus; /* still to be found */
    int left[MAX_SOCKETS], picked[MAX_SOCKETS];
    uint64_t swept; /* sockets that were looked at once more after their last offered core */
} Picking;

/* Only the sockets that the node has are set. */
static void begin_picking(Picking *picking, const NodeView *view, const Offer *offer, int cpus)
{
    picking->shape = view->shape;
    picking->kind = view->kind;
    picking->use = core_use(view->shape, view->cluster, view->kind);
    picking->cpus = cpus;
    picking->swept = 0;
    for (int s = 0; s < view->kind->sockets; s++) {
        picking->left[s] = offer->sockets[s].cores;
        picking->picked[s] = 0;
    }
}

static void pick(Picking *picking, int socket, int cores, int cpus)
{
    picking->left[socket] -= cores;
    picking->picked[socket] += cores;
    picking->cpus = MAX(picking->cpus - cpus, 0);
}

/* Under --ntasks-per-socket, the lowest sockets that the job can do without. */
static uint64_t spare_sockets(const Picking *picking)
{
    int64_t per_socket = (int64_t)picking->shape->tasks_per_socket * picking->shape->cpus_per_task;
    int cpus[MAX_SOCKETS], total = 0;
    for (int s = 0; s < picking->kind->sockets; s++)
        total += cpus[s] = picking->left[s] * picking->use.threads;
    for (int s = 0; s < picking->kind->sockets && total > picking->cpus; s++) {
        total -= (int)MAX(cpus[s] - per_socket, 0);
        cpus[s] = (int)MIN(cpus[s], per_socket);
    }
    uint64_t spare = 0;
    for (int s = 0; s < picking->kind->sockets && total > picking->cpus; s++)
        if (cpus[s] <= per_socket && total - cpus[s] >= picking->cpus) {
            spare |= UINT64_C(1) << s;
            total -= cpus[s];
        }
    return spare;
}

/* Each task keeps whole cores, so its last core may add fewer CPUs than it has. */
static void pick_own_cores(Picking *picking, int s, int room, int *cores)
{
    int threads = picking->use.threads;
    for (; picking->left[s] && room > 0 && picking->cpus > 0; ++*cores) {
        int cpus = cpus_of_cores(picking->use, *cores + 1) - cpus_of_cores(picking->use, *cores);
        room -= room < threads ? room : cpus;
        pick(picking, s, 1, picking->cpus < threads ? threads : cpus);
    }
}

/* Tasks of several CPUs fill one socket after another, with as many as fit there whole. */
static void pick_whole_tasks(Picking *picking)
{
    int threads = picking->use.threads, own_cores = 0;
    for (int s = 0; s < picking->kind->sockets && picking->cpus; s++) {
        int room = picking->left[s] * threads;
        room -= room % picking->shape->cpus_per_task;
        int cores = (int)divide_up(MIN(room, picking->cpus), threads);
        if (picking->use.task_cpus)
            pick_own_cores(picking, s, room, &own_cores);
        else
            pick(picking, s, cores, cores * threads);
    }
}

/* How many rounds of a core from each socket are sure to be needed and possible; at least 1. */
static int whole_rounds(const Picking *picking, uint64_t spare)
{
    int sockets = 0, fewest = UNLIMITED;
    for (int s = 0; s < picking->kind->sockets; s++)
        if (picking->left[s] && !(spare >> s & 1)) {
            sockets++;
            fewest = MIN(fewest, picking->left[s]);
        }
    return sockets ? CLAMP(picking->cpus / (sockets * picking->use.threads), 1, fewest) : 1;
}

/* The default: a core from each socket in turn. */
static bool pick_cyclic(Picking *picking)
{
    uint64_t spare = picking->shape->tasks_per_socket ? spare_sockets(picking) : 0;
    if (!picking->shape->tasks_per_socket && picking->shape->cpus_per_task > 1)
        pick_whole_tasks(picking);
    for (int before = 0; picking->cpus > 0 && picking->cpus != before;) {
        before = picking->cpus;
        int rounds = whole_rounds(picking, spare);
        for (int s = 0; s < picking->kind->sockets && (picking->cpus > 0 || rounds > 1); s++) {
            if (spare >> s & 1)
                continue;
            if (picking->left[s])
                pick(picking, s, rounds, rounds * picking->use.threads);
            else
                picking->swept |= UINT64_C(1) << s;
        }
    }
    return !picking->cpus || picking->shape->overcommit;
}

/* How well a set of boards holds some cores: fewer boards, then sockets, then cores are better. */
static int64_t boards_cost(const Picking *picking, uint64_t sockets, int cores)
{
    int64_t cost = (int64_t)__builtin_popcountll(sockets) * (MAX_SOCKETS + 1), total = 0;
    for (uint64_t rest = sockets; rest;) {
        int largest = 0;
        while (!(rest >> largest & 1))
            largest++;
        for (int s = largest; s < picking->kind->sockets; s++)
            if (rest >> s & 1 && picking->left[s] > picking->left[largest])
                largest = s;
        cost += total < cores;
        total += picking->left[largest];
        rest &= ~(UINT64_C(1) << largest);
    }
    return total < cores ? INT64_MAX : cost * (MAX_CORES + 1) + total;
}

/* The sockets of the best set of boards, or 0 if the whole node has too few cores. */
static uint64_t choose_boards(const Picking *picking, int cores)
{
    const NodeKind *kind = picking->kind;
    int boards = kind->boards > 1 && kind->boards <= MOST_BOARDS ? kind->boards : 1;
    uint64_t best = 0;
    int64_t best_cost = INT64_MAX;
    /* The first board is the highest bit, so ties go to the later boards. */
    for (unsigned set = 1; set < 1U << boards; set++) {
        uint64_t sockets = 0;
        for (int s = 0; s < kind->sockets; s++)
            sockets |= (uint64_t)(set >> (boards - 1 - s * boards / kind->sockets) & 1) << s;
        int64_t cost = boards_cost(picking, sockets, cores);
        if (cost < best_cost) {
            best_cost = cost;
            best = sockets;
        }
    }
    return best;
}

/* The tightest socket that holds all the cores, or else the largest. */
static int best_socket(const Picking *picking, uint64_t sockets, int cores)
{
    int best = -1, best_size = 0;
    for (int s = 0; s < picking->kind->sockets; s++) {
        int size = sockets >> s & 1 ? picking->left[s] : 0;
        if (size >= cores ? best_size < cores || size < best_size : size > best_size) {
            best = s;
            best_size = size;
        }
    }
    return best;
}

/* Block distribution: as few sockets as possible. False if the offer falls short. */
static bool pick_block(Picking *picking)
{
    CoreUse use = picking->use;
    int whole_cpus = picking->cpus - (use.task_cpus ? picking->cpus % use.task_cpus : 0);
    int least = cores_for_cpus(use, whole_cpus), wanted = cores_for_cpus(use, picking->cpus);
    uint64_t sockets = choose_boards(picking, least);
    for (int s; wanted > 0 && (s = best_socket(picking, sockets, MAX(least, 1))) >= 0;) {
        int cores = MIN(picking->left[s], wanted);
        pick(picking, s, cores, 0);
        wanted -= cores;
    }
    return !wanted;
}

static bool is_block(const Search *search)
{
    const Options *options = &search->demand->options;
    if (search->demand->partition->selection.unit == UNIT_CPU || options->over_nodes == DIST_PLANE)
        return true;
    if (options->over_sockets == DIST_UNSET)
        return search->cluster->selection.default_dist_block;
    return options->over_sockets == DIST_BLOCK;
}

/* Adds the lowest free cores of a socket, and returns the number after the last of them. */
static int add_lowest(const NodeView *view, int socket, int count, CoreSet *cores)
{
    int core = socket * view->kind->cores_per_socket;
    /* A stretch of neighbours at a time. */
    while (count > 0 && (core = coreset_next(&view->free, core)) >= 0) {
        uint64_t gaps = ~(view->free.words[core / WORD_BITS] >> core % WORD_BITS);
        int length = gaps ? MIN(__builtin_ctzll(gaps), count) : MIN(WORD_BITS, count);
        cores->words[core / WORD_BITS] |= UINT64_MAX >> (WORD_BITS - length) << core % WORD_BITS;
        core += length;
        count -= length;
    }
    return core;
}

/* CR_Socket adds the rest of each used socket, even cores that are specialised or that another
 * partition holds. Under cyclic distribution, only those above the job's last. */
static void number_cores(const NodeView *view, const Picking *picking, bool block, CoreSet *cores)
{
    int per_socket = view->kind->cores_per_socket;
    for (int s = 0; s < view->kind->sockets; s++) {
        int next = add_lowest(view, s, picking->picked[s], cores);
        if (view->partition->selection.unit != UNIT_SOCKET || !picking->picked[s] ||
            picking->swept >> s & 1)
            continue;
        for (int core = block ? s * per_socket : next; core < (s + 1) * per_socket; core++)
            coreset_add(cores, core);
    }
}

static void keep_offer(const NodeView *view, const Offer *offer, CoreSet *cores)
{
    for (int s = 0; s < view->kind->sockets; s++)
        add_lowest(view, s, offer->sockets[s].cores, cores);
}

/* Slurm counts the idle threads of an exclusive job back in, but credits them to the first nodes
 * of the job, which need not be the ones that have such threads. */
static void take_all_cores(Layout *layout)
{
    const Search *search = layout->search;
    const Shape *shape = layout->shape;
    NodeShare *credited = layout->placement.shares;
    PLACEMENT_EACH (share, &layout->placement) {
        NodeView view;
        search_view(search, share->node, &view);
        if (shape->core_spec || shape->thread_spec)
            keep_offer(&view, search_offer(search, share->node), &share->cores);
        else
            search_usable_cores(search, share->node, &share->cores);
        int per_core = kind_cpus_per_core(view.kind);
        if (shape->threads_per_core && shape->threads_per_core != per_core &&
            view.partition->selection.unit != UNIT_CPU)
            credited++->cpus *= per_core;
    }
}

bool layout_pick_cores(Layout *layout)
{
    const Search *search = layout->search;
    if (layout->shape->takes_all) {
        take_all_cores(layout);
        return true;
    }
    /* When block distribution falls short, that node and all after it keep their whole offers. */
    bool block = is_block(search), fell_short = false;
    PLACEMENT_EACH (share, &layout->placement) {
        const Offer *offer = search_offer(search, share->node);
        NodeView view;
        search_view(search, share->node, &view);
        if (view.restricted)
            restricted_drop_unused(&view, offer);
        Picking picking;
        begin_picking(&picking, &view, offer, share->cpus);
        if (!block && !pick_cyclic(&picking))
            return false;
        fell_short = fell_short || (block && !pick_block(&picking));
        if (fell_short || (block && !share->cpus)) {
            keep_offer(&view, offer, &share->cores);
            continue;
        }
        number_cores(&view, &picking, block, &share->cores);
        if (view.partition->selection.unit != UNIT_CPU)
            share->cpus =
                kind_count_cores(view.kind, &share->cores) * kind_cpus_per_core(view.kind);
    }
    return true;
}
