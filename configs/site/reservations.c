/* Reservations, as scontrol and sacctmgr show them and as `scontrol create` takes them. */
#include "configs/site/site.h"

#include "text/units.h"

typedef struct {
    Reservation reservation;
    int duration_s;
} Draft;

#define AT(member) offsetof(Draft, reservation.member)

static const Key flag_options[] = {{"FLEX", as_bool, AT(flexible)},
                                   {"MAGNETIC", as_bool, AT(magnetic)},
                                   {"MAINT", as_bool, AT(maintenance)},
                                   {0}};

static const KeyTable flags = {
    "reservation flags", flag_options,
    "ANY_NODES DAILY HOURLY LICENSE_ONLY PURGE_COMP REPLACE REPLACE_DOWN TIME_FLOAT WEEKDAY "
    "WEEKEND WEEKLY",
    "ALL_NODES FIRST_CORES FORCE_START IGNORE_JOBS NO_HOLD_JOBS_AFTER NO_HOLD_JOBS_AFTER_END "
    "OVERLAP PART_NODES SPEC_NODES STATIC STATIC_ALLOC USER_DELETE"};

static const Key reservation_fields[] = {{"Account", as_list, AT(accounts)},
                                         {"Accounts", as_list, AT(accounts)},
                                         {"Duration", as_time_limit, offsetof(Draft, duration_s)},
                                         {"EndTime", as_moment, AT(end)},
                                         {"Flags", as_options, 0, &flags},
                                         {"Nodes"},
                                         {"ReservationName", as_text, AT(name)},
                                         {"StartTime", as_moment, AT(start)},
                                         {"User", as_list, AT(users)},
                                         {"Users", as_list, AT(users)},
                                         {0}};

static const KeyTable reservation_keys = {
    "reservation settings", reservation_fields,
    "AllowedPartitions Groups Licenses MaxStartDelay QOS",
    "Assocs BurstBuffer Comment CoreCnt CoreIDs Features ID NodeCnt NodeName PartitionName State "
    "TRES UnusedWall Watts"};

bool reservation_build(Reader *reader, const Record *record, Reservation *reservation)
{
    Draft draft = {{record->name, TIME_NEVER, TIME_NEVER, NULL, no_names, no_names}};
    if (!keys_apply(reader, &reservation_keys, record, &draft))
        return false;
    *reservation = draft.reservation;
    if (reservation->start == TIME_NEVER || !record_field(record, "Nodes") ||
        (reservation->end == TIME_NEVER && !draft.duration_s && !record->dumped))
        return reader_fail(reader, record->place,
                           "a reservation needs StartTime=, Nodes=, and EndTime= or Duration=");
    if (reservation->end == TIME_NEVER && draft.duration_s && draft.duration_s != UNLIMITED)
        reservation->end = reservation->start + draft.duration_s;
    reservation->nodes = nodes_resolve(reader, record_field(record, "Nodes"),
                                       record->dumped ? NODES_OR_UNKNOWN : NODES_KNOWN);
    return reader_keep(reader, reservation->nodes);
}

/* The database has a row for each change to a reservation, and repeats what scontrol shows. Rows of
 * one name that touch in time are one reservation, on all their nodes. */
static bool absorb(Reservation *known, const Reservation *other)
{
    if (!known || other->start > known->end || other->end < known->start)
        return false;
    known->start = MIN(known->start, other->start);
    known->end = MAX(known->end, other->end);
    nodeset_or(known->nodes, other->nodes);
    return true;
}

/* The database does not list a reservation's cores, but its TRES show if they are too few. */
static bool holds_part_of_nodes(const Reader *reader, const Record *record, const NodeSet *nodes)
{
    const char *tres = record_value(record, "TRES");
    if (!tres || !g_str_has_prefix(tres, "cpu=") || record_field(record, "CoreCnt"))
        return false;
    g_autofree char *count = g_strndup(tres + strlen("cpu="), strcspn(tres + strlen("cpu="), ","));
    int64_t cpus, cores = 0;
    NODESET_EACH (node, nodes) {
        const NodeKind *kind = reader->site.cluster.nodes[node].kind;
        cores += MIN(kind->cores - coreset_count(&kind->spec_cores), kind->cpus);
    }
    return parse_integer(count, 0, INT64_MAX, &cpus) && cpus < cores;
}

static void pass_over(Reader *reader, const Record *record)
{
    reader_not_modelled(reader, "reservation %s, which holds no whole node", record->name);
}

bool reservations_build(Reader *reader)
{
    const GPtrArray *records = reader->records[RECORD_RESERVATION];
    Reservation *kept = READER_NEW(reader, Reservation, records->len);
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);
    reader->site.reservations = kept;
    EACH (Record, record, records) {
        Reservation *next = &kept[reader->site.reservation_count];
        if (!record_value(record, "Nodes") || record_field(record, "CoreIDs")) {
            pass_over(reader, record);
            continue;
        }
        if (!reservation_build(reader, record, next) ||
            !reader_spend(reader, next->nodes->word_count, record->place))
            return false;
        if (holds_part_of_nodes(reader, record, next->nodes)) {
            pass_over(reader, record);
        } else if (next->end > next->start &&
                   !absorb(g_hash_table_lookup(latest, next->name), next)) {
            g_hash_table_insert(latest, (char *)next->name, next);
            reader->site.reservation_count++;
        }
    }
    return true;
}
