#include "model/check/room.h"

typedef struct {
    const NodeKind *kind;
    const NodeLoad *load;
    const Ask *ask;
    CoreSet free_cores;
    uint64_t device_sockets; /* those on which a chosen device needs a core */
    Room *room;
} RoomSearch;

const NodeLoad *room_no_load(void)
{
    static const int64_t none[MAX_GRES_UNITS];
    static const NodeLoad idle = {.gres = (int64_t *)none};
    return &idle;
}

/* Tasks do not share a core if any option counts tasks by the core or socket. */
static int64_t cores_per_task(const NodeKind *kind, const Ask *ask)
{
    return divide_up(ask->cpus_per_task, MIN(cpus_per_core(kind), ask->threads_per_core));
}

static int64_t cores_needed(const NodeKind *kind, const Ask *ask, const Slice *slice)
{
    int64_t cores = divide_up(slice->cpus, MIN(cpus_per_core(kind), ask->threads_per_core));
    if (ask->request->tasks_per_core || ask->request->tasks_per_socket ||
        ask->partition->selection.one_task_per_core)
        return MAX(cores, slice->tasks * cores_per_task(kind, ask));
    return cores;
}

static int64_t memory_needed(const NodeKind *kind, const Ask *ask, int64_t cores, int gpus)
{
    const int64_t factors[] = {
        [MEM_PER_NODE] = 1, [MEM_PER_CPU] = cores * cpus_per_core(kind), [MEM_PER_GPU] = gpus};
    if (ask->mem.basis == MEM_PER_NODE && ask->mem.mb == 0)
        return kind_usable_mem_mb(kind);
    return times(ask->mem.mb, factors[ask->mem.basis]);
}

static bool is_taken(const Room *room, int unit)
{
    for (int i = 0; i < room->grant_count; i++)
        if (room->grants[i].unit == unit)
            return true;
    return false;
}

/* Shares of a GPU must all come from one device. */
static bool take_gres(RoomSearch *search, int request, int64_t wanted, uint64_t open_sockets)
{
    const NodeKind *kind = search->kind;
    const GresRequest *gres = &search->ask->request->gres[request];
    Room *room = search->room;
    for (int index = 0; index < kind->unit_count && wanted > 0; index++) {
        const GresUnit *unit = &kind->units[index];
        uint64_t beside = unit->sockets & open_sockets;
        if (!gres_answers(unit, gres) || (unit->sockets && !beside))
            continue;
        int64_t count = MIN(wanted, load_free_gres(search->load, kind, index));
        if (count == 0 || (unit->backing >= 0 && count < wanted) || is_taken(room, index))
            continue;
        room->grants[room->grant_count++] = (GresGrant){index, count, request};
        if (!(beside & search->device_sockets))
            search->device_sockets |= beside & -beside;
        wanted -= count;
    }
    return wanted == 0;
}

/* Takes up to `count` free cores of a socket, and returns how many. */
static int64_t take_socket_cores(RoomSearch *search, int socket, int64_t count)
{
    int width = search->kind->cores_per_socket, taken = 0;
    for (int core = coreset_next(&search->free_cores, socket * width);
         core >= 0 && core < (socket + 1) * width && taken < count;
         core = coreset_next(&search->free_cores, core)) {
        coreset_remove(&search->free_cores, core);
        coreset_add(&search->room->cores, core);
        taken++;
    }
    return taken;
}

static bool take_cores(RoomSearch *search, int64_t wanted)
{
    const NodeKind *kind = search->kind;
    const Ask *ask = search->ask;
    bool bound = ask->enforces_binding && search->device_sockets;
    int per_socket = ask->request->tasks_per_socket;
    int64_t ceiling = per_socket ? per_socket * cores_per_task(kind, ask) : kind->cores;
    coreset_clear(&search->room->cores);
    for (int socket = 0; socket < kind->sockets; socket++)
        if (search->device_sockets >> socket & 1)
            wanted -= take_socket_cores(search, socket, bound || wanted > 0);
    if (wanted < 0)
        return false;
    for (int socket = 0; socket < kind->sockets; socket++) {
        int has = (int)(search->device_sockets >> socket & 1);
        if (has || !bound)
            wanted -= take_socket_cores(search, socket, MIN(wanted, ceiling - has));
    }
    return wanted == 0;
}

static bool has_shape(const NodeKind *kind, const Ask *ask)
{
    const Request *request = ask->request;
    if (ask->partition->selection.unit == UNIT_SOCKET && !coreset_is_empty(&kind->spec_cores))
        return false; /* some socket is never whole */
    return kind->cpus >= kind->cores && kind->tmp_mb >= request->tmp_mb &&
           kind->threads_per_core >= request->threads_per_core && !kind->restricted_cores_per_gpu;
}

bool room_find(const NodeKind *kind, const NodeLoad *load, const Ask *ask, const Slice *slice,
               Room *room)
{
    bool whole = ask->guards_node || ask->partition->selection.unit == UNIT_SOCKET;
    if (!room_is_conceivable(kind, load, slice) || (whole && load->cpus))
        return false;
    int64_t cores = cores_needed(kind, ask, slice);
    room->mem_mb = whole ? memory_needed(kind, ask, kind->cores, kind->gpus)
                         : memory_needed(kind, ask, cores, slice->gpus);
    if (room->mem_mb > kind_usable_mem_mb(kind) - load->mem_mb)
        return false;
    if (!has_shape(kind, ask) ||
        (ask->max_mem_per_cpu_mb && room->mem_mb > times(ask->max_mem_per_cpu_mb, slice->cpus)))
        return false;
    room->mem_mb *= ask->tracks_memory; /* else it must fit the node, but is not held */

    RoomSearch search = {kind, load, ask, .room = room};
    for (int word = 0; word * WORD_BITS < kind->cores; word++)
        search.free_cores.words[word] = ~(load->cores.words[word] | kind->spec_cores.words[word]);
    uint64_t open_sockets = sockets_of(kind, &search.free_cores);
    room->grant_count = 0;
    for (int i = 0; i < ask->request->gres_count; i++)
        if (!take_gres(&search, i, slice->gres[i], open_sockets))
            return false;
    return take_cores(&search, cores);
}
