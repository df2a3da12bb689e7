#include "model/alloc/layout/picker.h"

static const GresUnit *unit_at(const GresPicker *picker, int unit)
{
    return &picker->use->kind->units[unit];
}

void picker_init(GresPicker *picker, const JobLayout *layout, const NodeShare *share, int g)
{
    picker->layout = layout;
    picker->shape = layout->shape;
    picker->asked = &layout->shape->gres[g];
    picker->share = share;
    picker->use = layout->question->occupancy[share->node];
    picker->offer = layout->offers[share->node];
    picker->claims = layout->claims + share->first_grant;
    const NodeKind *kind = picker->use->kind;
    picker->sockets = kind->sockets;
    picker->core_count = picker->unit_count = picker->brought_count = 0;
    memset(picker->brought, 0, sizeof(int) * kind->sockets);
    picker->has_links = picker->brought_all = false;
    for (int s = 0; s < kind->sockets; s++)
        picker->core_count += picker->cores[s] = cores_on_socket(kind, &share->cores, s);
    for (int u = 0; u < kind->unit_count; u++)
        if (kind->units[u].name == picker->asked->name) {
            picker->units[picker->unit_count++] = u;
            picker->has_links |= kind->units[u].links != NULL;
            picker->links[u] = 0;
        }
}

int64_t picker_free(const GresPicker *picker, int u, int socket)
{
    const GresUnit *unit = unit_at(picker, u);
    bool here =
        unit_is_anywhere(picker->use->kind, unit)
            ? socket == ANYWHERE
            : socket != ANYWHERE && (unit->sockets & picker->offer->bound_sockets) >> socket & 1;
    return here ? MAX(unit_available(picker->use, u, picker->asked) - picker->claims[u].count, 0)
                : 0;
}

void picker_claim(GresPicker *picker, int unit, int64_t count)
{
    GresGrant *claim = &picker->claims[unit];
    *claim = (GresGrant){unit, claim->count + count, picker->asked->request, !picker->asked->type};
}

static int links_between(const GresPicker *picker, int from, int to)
{
    const int *links = unit_at(picker, from)->links;
    return links ? links[unit_at(picker, to)->index] : 0;
}

static void add_links(GresPicker *picker, int taken)
{
    for (int i = 0; i < picker->unit_count; i++) {
        int unit = picker->units[i];
        if (unit != taken && !picker->use->units[unit].held)
            picker->links[unit] += links_between(picker, taken, unit);
    }
}

/* Quirk: with Links=, the devices least linked to those already taken are tried first. */
static void try_least_linked_first(GresPicker *picker)
{
    for (int i = 1; i < picker->unit_count; i++) {
        int unit = picker->units[i], at = i;
        for (; at && picker->links[picker->units[at - 1]] > picker->links[unit]; at--)
            picker->units[at] = picker->units[at - 1];
        picker->units[at] = unit;
    }
}

static bool holds(const GresPicker *picker, int unit)
{
    return picker->claims[unit].count && picker->claims[unit].request == picker->asked->request;
}

void picker_recall_links(GresPicker *picker)
{
    for (int i = 0; i < picker->unit_count; i++)
        if (holds(picker, picker->units[i]))
            add_links(picker, picker->units[i]);
    try_least_linked_first(picker);
}

/* With Links=, the order changes after each device, and the scan resumes at its second place. */
int64_t picker_take(GresPicker *picker, int socket, int64_t wanted)
{
    int64_t taken = 0;
    for (int i = 0; i < picker->unit_count && taken < wanted;) {
        int unit = picker->units[i++];
        if (!picker_free(picker, unit, socket))
            continue;
        picker_claim(picker, unit, 1);
        taken++;
        if (picker->has_links) {
            add_links(picker, unit);
            try_least_linked_first(picker);
            i = 1;
        }
    }
    return taken;
}

int64_t picker_take_from(GresPicker *picker, const int *cores_by_socket, SocketSide side,
                         int64_t wanted)
{
    int64_t taken = 0;
    for (int s = 0; s < picker->sockets && taken < wanted; s++)
        if ((cores_by_socket[s] > 0) == (side == NEAR_CORES))
            taken += picker_take(picker, s, wanted - taken);
    return taken;
}

/* The lower device of the best-linked pair that is held, or -1. */
static int find_hub(const GresPicker *picker)
{
    int hub = -1, most = -1;
    for (int i = 0; i < picker->unit_count; i++)
        for (int j = i + 1; j < picker->unit_count; j++) {
            int a = picker->units[i], b = picker->units[j];
            if (holds(picker, a) && holds(picker, b) && links_between(picker, a, b) > most)
                most = links_between(picker, hub = a, b);
        }
    return hub;
}

int64_t picker_keep_best_linked(GresPicker *picker, int64_t held, int64_t count)
{
    for (int hub = held > count ? find_hub(picker) : -1; hub >= 0 && held > count; held--) {
        int worst = -1;
        for (int i = 0; i < picker->unit_count; i++) {
            int unit = picker->units[i];
            if (unit != hub && holds(picker, unit) &&
                (worst < 0 || links_between(picker, hub, unit) < links_between(picker, hub, worst)))
                worst = unit;
        }
        picker->claims[worst].count = 0;
    }
    return held;
}
