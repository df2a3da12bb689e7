/* Reservations, as scontrol and sacctmgr show them and as `scontrol create` takes them. */
#include "configs/site/site.h"

#include "configs/formats/formats.h"

typedef struct {
    Reservation reservation;
    int duration_s;
} ReservationDraft;

#define AT(member) offsetof(ReservationDraft, reservation.member)

static const Key flag_options[] = {{"ANY_NODES", as_bool, AT(any_nodes)},
                                   {"DAILY", as_constant, AT(repeats), .value = REPEATS_DAILY},
                                   {"FLEX", as_bool, AT(flexible)},
                                   {"HOURLY", as_constant, AT(repeats), .value = REPEATS_HOURLY},
                                   {"LICENSE_ONLY", as_bool, AT(any_nodes)},
                                   {"MAGNETIC", as_bool, AT(magnetic)},
                                   {"MAINT", as_bool, AT(maintenance)},
                                   {"OVERLAP", as_bool, AT(overlaps)},
                                   {"WEEKDAY", as_constant, AT(repeats), .value = REPEATS_WEEKDAY},
                                   {"WEEKEND", as_constant, AT(repeats), .value = REPEATS_WEEKEND},
                                   {"WEEKLY", as_constant, AT(repeats), .value = REPEATS_WEEKLY},
                                   {0}};

static const KeyTable flags = {
    "reservation flags", flag_options, "PURGE_COMP REPLACE REPLACE_DOWN TIME_FLOAT",
    "ALL_NODES FIRST_CORES FORCE_START IGNORE_JOBS NO_HOLD_JOBS_AFTER NO_HOLD_JOBS_AFTER_END "
    "PART_NODES SPEC_NODES STATIC STATIC_ALLOC USER_DELETE"};

static const Key reservation_fields[] = {
    {"Account", as_list, AT(accounts)},
    {"Accounts", as_list, AT(accounts)},
    {"Associations"},
    {"Assocs"},
    {"CoreCnt"},
    {"CoreIDs"},
    {"Duration", as_time_limit, offsetof(ReservationDraft, duration_s)},
    {"EndTime", as_moment, AT(end)},
    {"Flags", as_options, 0, &flags},
    {"Nodes"},
    {"ReservationName", as_text, AT(name)},
    {"StartTime", as_moment, AT(start)},
    {"TRES"},
    {"User", as_list, AT(users)},
    {"Users", as_list, AT(users)},
    {0}};

static const KeyTable reservation_keys = {"reservation settings", reservation_fields,
                                          "AllowedPartitions Groups Licenses MaxStartDelay QOS",
                                          "BurstBuffer Cluster Comment Features ID NodeCnt "
                                          "NodeName PartitionName State UnusedWall Watts"};

/* Groups and Users exclude each other, so the members can stand for the groups. */
static const Record *with_group_members(Reader *reader, const Record *record)
{
    const Field *groups = record_field(record, "Groups");
    if (!groups || !is_given(groups->value))
        return record;
    g_auto(GStrv) names = split_list(groups->value);
    const char *members = *names ? groups_members(reader, (const char *const *)names) : NULL;
    if (!members)
        return record;
    Record *copy = reader_clone(reader, record);
    record_remove(copy, "Groups");
    record_set(copy, (Field){"Users", reader_format(reader, "root%s", members), groups->place});
    return copy;
}

bool reservation_build(Reader *reader, const Record *record, Reservation *reservation)
{
    ReservationDraft draft = {{record->name, TIME_NEVER, TIME_NEVER, KNOWN_ALWAYS,
                               .users = no_names, .accounts = no_names}};
    if (!keys_apply(reader, &reservation_keys, with_group_members(reader, record), &draft))
        return false;
    *reservation = draft.reservation;
    if (reservation->start == TIME_NEVER || !record_field(record, "Nodes") ||
        (reservation->end == TIME_NEVER && !draft.duration_s && !record->dumped))
        return reader_fail(reader, record->place,
                           "a reservation needs StartTime=, Nodes=, and EndTime= or Duration=");
    if (reservation->end == TIME_NEVER && draft.duration_s && draft.duration_s != UNLIMITED)
        reservation->end = reservation->start + draft.duration_s;
    reservation->planned_end = reservation->end;
    reservation->nodes = nodes_resolve(reader, record_field(record, "Nodes"),
                                       record->dumped ? NODES_OR_UNKNOWN : NODES_KNOWN);
    return reader_keep(reader, reservation->nodes) &&
           reserved_cores_read(reader, record, reservation);
}
