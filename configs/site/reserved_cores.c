/* Reservations of part of a node. scontrol lists their cores, and the database only counts CPUs. */
#include "configs/site/site.h"

#include "text/units.h"

static const NodeKind *kind_of(const Reader *reader, int node)
{
    return reader->site.cluster.nodes[node].kind;
}

static int usable_cores(const NodeKind *kind)
{
    return kind->cores - kind_count_cores(kind, &kind->spec_cores);
}

/* Fewer if the node has too few. */
static CoreSet lowest_cores(const NodeKind *kind, int64_t count, const CoreSet *taken)
{
    CoreSet cores = {0};
    for (int core = 0; core < kind->cores && count > 0; core++)
        if (!coreset_has(&kind->spec_cores, core) && !(taken && coreset_has(taken, core))) {
            coreset_add(&cores, core);
            count--;
        }
    return cores;
}

/* Each node begins with all its cores. NULL on an error. */
static ReservedCores *list_nodes(Reader *reader, Reservation *reservation, Place place)
{
    reservation->core_node_count = nodeset_count(reservation->nodes);
    if (!reader_spend(reader, (int64_t)reservation->core_node_count * ITEMS_PER_DEVICE, place))
        return NULL;
    ReservedCores *parts = READER_NEW(reader, ReservedCores, reservation->core_node_count + 1);
    ReservedCores *part = parts;
    NODESET_EACH (node, reservation->nodes)
        *part++ = (ReservedCores){node, lowest_cores(kind_of(reader, node), MAX_CORES, NULL)};
    reservation->cores = parts;
    return parts;
}

static int by_node(const void *node, const void *part)
{
    return *(const int *)node - ((const ReservedCores *)part)->node;
}

static ReservedCores *part_on(const Reservation *reservation, int node)
{
    return bsearch(&node, reservation->cores, reservation->core_node_count, sizeof(ReservedCores),
                   by_node);
}

static bool parse_cores(const NodeKind *kind, const char *text, bool is_count, CoreSet *cores)
{
    bool ids[MAX_NODE_CPUS] = {0};
    int64_t count = 0;
    if (is_count ? !parse_integer(text, 0, MAX_CORES, &count) : !parse_ids(text, ids))
        return false;
    *cores = lowest_cores(kind, count, NULL);
    for (int core = 0; core < kind->cores; core++)
        if (ids[core])
            coreset_add(cores, core);
    return true;
}

/* CoreIDs=n1:0-2;n2:36 or NodeCores=n1:3;n2:1. scontrol says (null) of a node that it holds whole.
 */
static bool read_by_node(Reader *reader, const Field *field, bool counts, Reservation *reservation)
{
    if (!list_nodes(reader, reservation, field->place))
        return false;
    reservation->cores_assumed = counts;
    g_auto(GStrv) items = g_strsplit(field->value, ";", -1);
    for (char **item = items; *item; item++) {
        char *value = strrchr(*item, ':');
        if (!value)
            return bad_value(reader, field, "NODE:CORES, with semicolons between nodes");
        *value++ = '\0';
        ReservedCores *part = part_on(reservation, cluster_find_node(&reader->site.cluster, *item));
        if (part && is_given(value) &&
            !parse_cores(kind_of(reader, part->node), value, counts, &part->cores))
            return bad_value(reader, field, counts ? "a number of cores" : "cores such as 0-3,8");
    }
    return true;
}

/* Deals out a core to each node in turn, until they come to so many cores or CPUs. */
static bool spread(Reader *reader, Reservation *reservation, int64_t amount, bool in_cpus,
                   Place place)
{
    ReservedCores *parts = list_nodes(reader, reservation, place);
    if (!parts)
        return false;
    g_autofree int *counts = g_new0(int, reservation->core_node_count + 1);
    for (int round = 0; round < MAX_CORES && amount > 0; round++)
        for (int i = 0; i < reservation->core_node_count && amount > 0; i++) {
            const NodeKind *kind = kind_of(reader, parts[i].node);
            if (counts[i] < usable_cores(kind)) {
                counts[i]++;
                amount -= in_cpus ? kind_cpus_per_core(kind) : 1;
            }
        }
    for (int i = 0; i < reservation->core_node_count; i++)
        parts[i].cores = lowest_cores(kind_of(reader, parts[i].node), counts[i], NULL);
    reservation->cores_assumed = true;
    return true;
}

/* Reads TRES=cpu=N. The count does not apply to nodes that an override has changed. */
static bool read_tres(Reader *reader, const Record *record, Reservation *reservation)
{
    const char *tres = record_value(record, "TRES");
    g_auto(GStrv) items = split_list(tres ? tres : "");
    for (char **item = items; *item; item++)
        if (g_str_has_prefix(*item, "license/"))
            reader_not_modelled(reader, "the licences of reservation %s", record->name);
        else if (g_str_has_prefix(*item, "gres/"))
            reader_not_modelled(reader, "the GRES of reservation %s", record->name);
        else if (g_str_has_prefix(*item, "cpu=") &&
                 !parse_count(*item + strlen("cpu="), &reservation->cpus))
            return bad_value(reader, record_field(record, "TRES"), "cpu=NUMBER");
    NODESET_EACH (node, reservation->nodes)
        if (((const NodeEntry *)reader->entries->pdata[node])->reshaped)
            reservation->cpus = 0;
    return true;
}

static int64_t usable_cpus(const Reader *reader, const NodeSet *nodes)
{
    int64_t cpus = 0;
    NODESET_EACH (node, nodes)
        cpus += MIN(kind_usable_cpus(kind_of(reader, node)), kind_of(reader, node)->cpus);
    return cpus;
}

bool reserved_cores_read(Reader *reader, const Record *record, Reservation *reservation)
{
    const Field *ids = record_field(record, "CoreIDs"), *counts = record_field(record, "NodeCores");
    const Field *total = record_field(record, "CoreCnt");
    if (counts)
        return read_by_node(reader, counts, true, reservation);
    if (!read_tres(reader, record, reservation))
        return false;
    if (ids)
        return read_by_node(reader, ids, false, reservation);
    int64_t cores;
    if (total && !record->dumped)
        return parse_integer(total->value, 1, UNLIMITED, &cores)
                   ? spread(reader, reservation, cores, false, total->place)
                   : bad_value(reader, total, "a number of cores");
    /* scontrol would have listed the cores. */
    return total || !reservation->cpus ||
           reservation->cpus >= usable_cpus(reader, reservation->nodes) ||
           spread(reader, reservation, reservation->cpus, true, record->place);
}

void reserved_cores_avoid(Reader *reader, Reservation *reservation, const GPtrArray *others)
{
    ReservedCores *parts = reader_copy(reader, reservation->cores,
                                       (reservation->core_node_count + 1) * sizeof(ReservedCores));
    reservation->cores = parts;
    for (ReservedCores *part = parts; part < parts + reservation->core_node_count; part++) {
        CoreSet taken = {0};
        EACH (Reservation, other, others)
            if (nodeset_has(other->nodes, part->node))
                coreset_or(&taken, &part_on(other, part->node)->cores);
        int count = coreset_count(&part->cores);
        CoreSet free = lowest_cores(kind_of(reader, part->node), count, &taken);
        if (coreset_count(&free) == count)
            part->cores = free;
    }
}
