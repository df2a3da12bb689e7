#include "reports/store/site_rows.h"

#include "reports/figures/capacity.h"
#include "reports/store/words.h"

/* For what the model marks with -1 if there is none. */
static void put_index(RowBuffer *table, int index, int offset)
{
    if (index < 0)
        put_null(table);
    else
        put_integer(table, index + offset);
}

static void write_kind(Writer *writer, const NodeKind *kind)
{
    RowBuffer *kinds = writer_table(writer, "node_kind"), *devices = writer_table(writer, "device");
    int64_t id = row_begin(kinds);
    put_integer(kinds, kind->sockets);
    put_integer(kinds, kind->cores_per_socket);
    put_integer(kinds, kind->threads_per_core);
    put_integer(kinds, kind->cpus);
    put_integer(kinds, kind_usable_mem_mb(kind));
    put_amount(kinds, kind_gpus(kind));
    for (int i = 0; i < kind->unit_count; i++) {
        const GresUnit *unit = &kind->units[i];
        row_begin(devices);
        put_integer(devices, id);
        put_text(devices, unit->name);
        put_text(devices, unit->type);
        put_index(devices, unit->index, 0);
        put_integer(devices, unit->count);
        put_integer(devices, (int64_t)unit->sockets);
        put_index(devices, unit->backing < 0 ? -1 : kind->units[unit->backing].index, 0);
    }
}

static int leaf_switch_of(const Topology *topology, int node)
{
    for (int i = 0; i < topology->switch_count; i++)
        if (topology->switches[i].level == 0 && nodeset_has(topology->switches[i].nodes, node))
            return i;
    return -1;
}

static void write_hardware(Writer *writer, const Cluster *cluster)
{
    RowBuffer *switches = writer_table(writer, "switch"), *nodes = writer_table(writer, "node");
    for (int i = 0; i < cluster->kind_count; i++)
        write_kind(writer, &cluster->kinds[i]);
    for (int i = 0; i < cluster->topology.switch_count; i++) {
        row_begin(switches);
        put_text(switches, cluster->topology.switches[i].name);
        put_integer(switches, cluster->topology.switches[i].level);
        put_index(switches, cluster->topology.switches[i].parent, 1);
    }
    for (int i = 0; i < cluster->node_count; i++) {
        const Node *node = &cluster->nodes[i];
        g_autofree char *features = g_strjoinv(",", (char **)node->features);
        row_begin(nodes);
        put_text(nodes, node->name);
        put_integer(nodes, node->kind - cluster->kinds + 1);
        put_integer(nodes, node->weight);
        put_text(nodes, features);
        put_index(nodes, leaf_switch_of(&cluster->topology, i), 1);
    }
}

static void write_members(RowBuffer *table, const Site *site, const Partition *partition,
                          const Aliases *aliases)
{
    g_autoptr(NodeSet) members = nodeset_dup(partition->nodes);
    for (int i = 0; i < site->change_count; i++)
        if (site->changes[i].partition && site->changes[i].partition->index == partition->index)
            nodeset_or(members, site->changes[i].partition->nodes);
    NODESET_EACH (node, members) {
        row_begin(table);
        put_aliased(table, aliases, partition->name);
        put_integer(table, node + 1);
    }
}

static void write_capacity(RowBuffer *table, const Site *site, const Aliases *aliases)
{
    g_autoptr(GArray) steps = capacity_steps(site);
    EACH_VALUE (const CapacityStep, step, steps) {
        row_begin(table);
        put_aliased(table, aliases, step->partition);
        put_integer(table, step->time);
        put_integer(table, step->nodes);
        put_amount(table, step->resources.cpus);
        put_amount(table, step->resources.mem_mb);
        put_amount(table, step->resources.gpus);
    }
}

typedef struct {
    NodeState state;
    Time since;
} Spell;

static void enter_state(RowBuffer *table, int node, Spell *spell, NodeState state, Time time)
{
    if (state == spell->state)
        return;
    if (spell->state != NODE_UP && time > spell->since) {
        row_begin(table);
        put_integer(table, node + 1);
        put_text(table, node_state_words[spell->state]);
        put_integer(table, spell->since);
        put_time(table, time);
    }
    *spell = (Spell){state, time};
}

static void write_outages(RowBuffer *table, const Site *site)
{
    const Cluster *cluster = &site->cluster;
    g_autofree Spell *spells = g_new0(Spell, cluster->node_count);
    for (int node = 0; node < cluster->node_count; node++)
        spells[node].state = cluster->nodes[node].state;
    for (int i = 0; i < site->change_count; i++) {
        const SiteChange *change = &site->changes[i];
        if (change->nodes)
            NODESET_EACH (node, change->nodes)
                enter_state(table, node, &spells[node], change->state, change->time);
    }
    for (int node = 0; node < cluster->node_count; node++)
        enter_state(table, node, &spells[node], NODE_UP, TIME_NEVER);
}

static void write_reservation(RowBuffer *table, const Reservation *reservation,
                              const Aliases *aliases)
{
    NODESET_EACH (node, reservation->nodes) {
        row_begin(table);
        put_aliased(table, aliases, reservation->name);
        put_integer(table, node + 1);
        put_integer(table, reservation->start);
        put_time(table, reservation->end);
    }
}

void write_site(Writer *writer, const Site *site, const Aliases *aliases)
{
    const Cluster *cluster = &site->cluster;
    write_hardware(writer, cluster);
    for (int i = 0; i < cluster->partition_count; i++)
        write_members(writer_table(writer, "partition_node"), site, &cluster->partitions[i],
                      aliases);
    write_capacity(writer_table(writer, "capacity"), site, aliases);
    write_outages(writer_table(writer, "outage"), site);
    for (int i = 0; i < site->reservation_count; i++)
        if (!site->reservations[i].cores) /* those leave their nodes open */
            write_reservation(writer_table(writer, "reservation"), &site->reservations[i], aliases);
}
