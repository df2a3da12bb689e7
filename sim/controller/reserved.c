#include "sim/controller/reserved.h"

#include "sim/controller/reservations.h"

/* Visits the known reservations that begin before `time`. */
#define EACH_BEGUN_BEFORE(reservation, ctld, time)                                                 \
    for (const Reservation *(reservation), *const *at = (void *)(ctld)->reservations->pdata;       \
         at &&                                                                                     \
         at < (const Reservation **)(ctld)->reservations->pdata + (ctld)->reservations->len &&     \
         ((reservation) = *at)->start < (time);                                                    \
         at++)

bool reservations_exist(const Controller *ctld)
{
    return ctld->reservations->len > 0;
}

static bool keeps_to_its_nodes(const Reservation *own)
{
    return own && !own->flexible && !own->any_nodes;
}

/* A job in a MAINT reservation minds no other, and one in an OVERLAP reservation only MAINT ones.
 * Another's cores matter only to a job that may leave its own reservation. */
static bool stands_in_way(const Reservation *other, const Reservation *own, Time start)
{
    if (other->planned_end <= start)
        return false;
    return !own ||
           (strcmp(other->name, own->name) != 0 && !own->maintenance &&
            (!own->overlaps || other->maintenance) && !(other->cores && keeps_to_its_nodes(own)));
}

static bool is_open(const QueueEntry *entry, Time start, int planned_s)
{
    const Reservation *own = entry->reservation;
    return own->flexible || (own->start <= start && start < own->planned_end &&
                             (!entry_is_magnetic(entry) || start + planned_s <= own->planned_end));
}

void reservations_restrict(const Controller *ctld, const QueueEntry *entry, Time start,
                           int planned_s, NodeSet *nodes)
{
    const Reservation *own = entry->reservation;
    if (keeps_to_its_nodes(own))
        nodeset_and(nodes, own->nodes);
    if (own && !is_open(entry, start, planned_s))
        nodeset_clear(nodes);
    EACH_BEGUN_BEFORE (other, ctld, start + planned_s)
        if (stands_in_way(other, own, start) &&
            (!other->cores || entry->shape->request->sharing == SHARING_EXCLUSIVE))
            nodeset_subtract(nodes, other->nodes);
}

static CoreSet *closed_on(ClosedCores *closed, int node)
{
    if (!nodeset_has(closed->nodes, node))
        coreset_clear(&closed->by_node[node]);
    nodeset_add(closed->nodes, node);
    return &closed->by_node[node];
}

static void close_all_but(ClosedCores *closed, const Cluster *cluster, const ReservedCores *part)
{
    for (int core = 0; core < cluster->nodes[part->node].kind->cores; core++)
        if (!coreset_has(&part->cores, core))
            coreset_add(closed_on(closed, part->node), core);
}

const ClosedCores *reservations_closed_cores(Controller *ctld, const QueueEntry *entry, Time start,
                                             int planned_s)
{
    ClosedCores *closed = &ctld->scratch_closed;
    const Reservation *own = entry->reservation;
    if (!closed->nodes)
        return NULL;
    nodeset_clear(closed->nodes);
    if (keeps_to_its_nodes(own))
        RESERVED_CORES_EACH (part, own)
            close_all_but(closed, ctld->cluster, part);
    EACH_BEGUN_BEFORE (other, ctld, start + planned_s)
        if (other->cores && stands_in_way(other, own, start))
            RESERVED_CORES_EACH (part, other)
                coreset_or(closed_on(closed, part->node), &part->cores);
    return nodeset_overlaps(closed->nodes, entry->assoc->partition->nodes) ? closed : NULL;
}

Time reservations_next_end(const Controller *ctld, const NodeSet *nodes, Time time)
{
    Time first = TIME_NEVER;
    EACH_BEGUN_BEFORE (known, ctld, first)
        if (known->planned_end > time && nodeset_overlaps(known->nodes, nodes))
            first = MIN(first, known->planned_end);
    return first;
}

Time reservations_last_end(const Controller *ctld, const NodeSet *nodes, Time time)
{
    Time last = 0;
    EACH_BEGUN_BEFORE (known, ctld, time)
        if (known->planned_end < time && nodeset_overlaps(known->nodes, nodes))
            last = MAX(last, known->planned_end);
    return last;
}

Time reservations_next_start(const Controller *ctld, const NodeSet *nodes, Time time)
{
    EACH_BEGUN_BEFORE (known, ctld, TIME_NEVER)
        if (known->start > time && nodeset_overlaps(known->nodes, nodes))
            return known->start;
    return TIME_NEVER;
}
