/* From the rows of the database, what scontrol shows and the lines of history.conf to the periods
 * of each reservation. */
#include "configs/site/site.h"

enum { DAYS_A_WEEK = 7 };

typedef struct {
    Reservation period;
    const char *id; /* the database's; or NULL */
    Place place;
} ReservationRow;

static ReservationRow *row_at(const GArray *rows, guint index)
{
    return &g_array_index(rows, ReservationRow, index);
}

static int by_name_and_start(const void *a, const void *b)
{
    const Reservation *first = a, *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : (first->start > second->start) - (first->start < second->start);
}

static GHashTable *index_associations(const Reader *reader)
{
    GHashTable *by_id = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (Record, record, reader->records[RECORD_ASSOCIATION_ID])
        if (record_value(record, "Account"))
            g_hash_table_insert(by_id, (char *)record->name, record);
    return by_id;
}

/* "4,22,-7". An ID that the files lack is that of an association which has been deleted. */
static void read_members(Reader *reader, const Record *record, GHashTable *associations,
                         Reservation *period)
{
    const char *list = record_value(record, "Assocs");
    list = list ? list : record_value(record, "Associations");
    if (!list)
        return;
    g_auto(GStrv) ids = split_list(list);
    ReservationMember *members = READER_NEW(reader, ReservationMember, g_strv_length(ids) + 1);
    period->members = members;
    for (char **id = ids; *id; id++) {
        bool denied = **id == '-';
        const Record *found = g_hash_table_lookup(associations, *id + denied);
        if (found)
            members[period->member_count++] = (ReservationMember){
                record_value(found, "Account"), record_value(found, "User"), denied};
    }
}

static bool read_rows(Reader *reader, GArray *rows)
{
    g_autoptr(GHashTable) associations = index_associations(reader);
    EACH (Record, record, reader->records[RECORD_RESERVATION]) {
        ReservationRow row = {.id = record_value(record, "ID"), .place = record->place};
        if (!record_value(record, "Nodes")) {
            reader_not_modelled(reader, "reservation %s, which holds no node", record->name);
            continue;
        }
        if (!reservation_build(reader, record, &row.period) ||
            !reader_spend(reader, row.period.nodes->word_count, record->place))
            return false;
        read_members(reader, record, associations, &row.period);
        row.period.still_exists = record_field(record, "Duration"); /* only scontrol shows it */
        if (row.period.end > row.period.start)
            g_array_append_val(rows, row);
    }
    return true;
}

/* Merges two rows of one period. scontrol gives its cores and users, and the database its ID and
 * the members of its Groups. */
static void merge(ReservationRow *kept, const ReservationRow *other)
{
    bool prefers_other = other->period.still_exists;
    ReservationRow merged = prefers_other ? *other : *kept;
    const ReservationRow *rest = prefers_other ? kept : other;
    merged.period.start = kept->period.start;
    merged.period.end = MAX(kept->period.end, other->period.end);
    merged.id = merged.id ? merged.id : rest->id;
    if (!reservation_tells_users(&merged.period)) {
        merged.period.members = rest->period.members;
        merged.period.member_count = rest->period.member_count;
    }
    *kept = merged;
}

/* Leaves the rows in order, and no two of one name overlapping. */
static void settle_overlaps(GArray *rows)
{
    g_array_sort(rows, by_name_and_start);
    guint count = 0;
    EACH_VALUE (ReservationRow, row, rows) {
        ReservationRow *last = count ? row_at(rows, count - 1) : NULL;
        bool overlaps = last && g_str_equal(last->period.name, row->period.name) &&
                        row->period.start < last->period.end;
        if (overlaps && (row->period.start == last->period.start ||
                         nodeset_equal(row->period.nodes, last->period.nodes))) {
            merge(last, row);
            continue;
        }
        if (overlaps)
            last->period.end = row->period.start;
        *row_at(rows, count++) = *row;
    }
    g_array_set_size(rows, count);
}

/* So many hours or days later, by the site's clocks. TIME_NEVER beyond the calendar. */
static Time shift(const Reader *reader, Time time, Repeats repeats, int steps, int *weekday)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(time);
    if (!utc)
        return TIME_NEVER;
    g_autoptr(GDateTime) local =
        reader->zone ? g_date_time_to_timezone(utc, reader->zone) : g_date_time_ref(utc);
    g_autoptr(GDateTime) later = !local                      ? NULL
                                 : repeats == REPEATS_HOURLY ? g_date_time_add_hours(local, steps)
                                                             : g_date_time_add_days(local, steps);
    if (later && weekday)
        *weekday = g_date_time_get_day_of_week(later);
    return later ? g_date_time_to_unix(later) : TIME_NEVER;
}

static bool falls_on(Repeats repeats, int weekday)
{
    return repeats == REPEATS_WEEKDAY   ? weekday < G_DATE_SATURDAY
           : repeats == REPEATS_WEEKEND ? weekday >= G_DATE_SATURDAY
                                        : true;
}

typedef struct {
    Time start, known_from, repeats_from, repeats_until;
    const char *const *users;
} Amendment;

/* Adds the other occurrences that begin within the amendment's span. */
static bool repeat(Reader *reader, ReservationRow listed, const Amendment *amendment, GArray *added)
{
    const Reservation *period = &listed.period;
    int stride = period->repeats == REPEATS_WEEKLY ? DAYS_A_WEEK : 1, weekday = 0;
    int unit_s = period->repeats == REPEATS_HOURLY ? HOUR_S : DAY_S;
    int first = (int)((amendment->repeats_from - period->start) / unit_s / stride - 1) * stride;
    for (int steps = first;; steps += stride) {
        ReservationRow row = {*period, .place = listed.place};
        row.period.known_from = KNOWN_ALWAYS;
        row.period.start = shift(reader, period->start, period->repeats, steps, &weekday);
        row.period.end = shift(reader, period->end, period->repeats, steps, NULL);
        if (row.period.start >= amendment->repeats_until || row.period.end == TIME_NEVER)
            return true;
        if (!reader_spend(reader, ITEMS_PER_LINE, listed.place))
            return false;
        if (steps && row.period.start >= amendment->repeats_from &&
            row.period.start < row.period.end && falls_on(period->repeats, weekday))
            g_array_append_val(added, row);
    }
}

static const Key amendment_fields[] = {
    {"KnownFrom", as_moment, offsetof(Amendment, known_from)},
    {"NodeCores"},
    {"RepeatsFrom", as_moment, offsetof(Amendment, repeats_from)},
    {"RepeatsUntil", as_moment, offsetof(Amendment, repeats_until)},
    {"ReservationName"},
    {"StartTime", as_moment, offsetof(Amendment, start)},
    {"Users", as_list, offsetof(Amendment, users)},
    {0}};

static const KeyTable amendment_keys = {"amendments of a reservation", amendment_fields};

/* The line names a period by its reservation and its start. */
static bool amend(Reader *reader, const Record *line, GArray *rows, GArray *added)
{
    Amendment amendment = {TIME_NEVER, KNOWN_ALWAYS, TIME_NEVER, TIME_NEVER};
    if (!keys_apply(reader, &amendment_keys, line, &amendment))
        return false;
    ReservationRow *row = rows->len
                              ? bsearch(&(Reservation){line->name, amendment.start}, rows->data,
                                        rows->len, sizeof(ReservationRow), by_name_and_start)
                              : NULL;
    if (!row)
        return reader_skip(reader,
                           "a line of " HISTORY_FILE_NAME " about reservation %s, which "
                           "has no period with that StartTime",
                           line->name);
    Reservation *period = &row->period;
    period->known_from = MAX(period->known_from, amendment.known_from);
    period->users = amendment.users ? amendment.users : period->users;
    if (record_field(line, "NodeCores") && !reserved_cores_read(reader, line, period))
        return false;
    return !period->repeats || amendment.repeats_from == TIME_NEVER ||
           amendment.repeats_until == TIME_NEVER || repeat(reader, *row, &amendment, added);
}

/* An update keeps the ID, and a further occurrence gets a new one. Either way, the controller has
 * one reservation of a name at a time, so it knows a period only once the last has ended. */
static void link_periods(const GArray *rows, Reservation *periods)
{
    for (guint i = rows->len; i--;) {
        Reservation *period = &periods[i], *next = period + 1;
        *period = row_at(rows, i)->period;
        period->planned_end = period->end;
        period->known_from = MIN(period->known_from, period->start);
        if (i + 1 == rows->len || !g_str_equal(period->name, next->name))
            continue;
        const char *id = row_at(rows, i)->id, *next_id = row_at(rows, i + 1)->id;
        bool same_id = id && same_word(id, next_id);
        bool updated = period->end == next->start && (same_id || !(id && next_id));
        if (updated && (same_id || !period->repeats))
            period->planned_end = next->planned_end;
        if (updated || same_id || (period->repeats && next->repeats))
            period->next = next;
        next->known_from = MAX(next->known_from, period->end);
    }
}

static int by_start(const void *a, const void *b)
{
    const Reservation *first = *(const Reservation **)a, *second = *(const Reservation **)b;
    return (first->start > second->start) - (first->start < second->start);
}

/* Reservations that share a node at one time do not share its cores. */
static bool separate_cores(Reader *reader, const GArray *rows, Reservation *periods)
{
    g_autoptr(GPtrArray) of_cores = g_ptr_array_new();
    g_autoptr(GPtrArray) active = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++)
        if (periods[i].cores)
            g_ptr_array_add(of_cores, &periods[i]);
    g_ptr_array_sort(of_cores, by_start);
    EACH (Reservation, period, of_cores) {
        for (guint i = active->len; i--;)
            if (((const Reservation *)active->pdata[i])->end <= period->start)
                g_ptr_array_remove_index_fast(active, i);
        if (!reader_spend(reader, (int64_t)active->len * period->core_node_count,
                          row_at(rows, period - periods)->place))
            return false;
        if (period->cores_assumed && active->len)
            reserved_cores_avoid(reader, period, active);
        g_ptr_array_add(active, period);
    }
    return true;
}

bool reservations_build(Reader *reader)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(ReservationRow));
    g_autoptr(GArray) added = g_array_new(false, false, sizeof(ReservationRow));
    if (!read_rows(reader, rows))
        return false;
    settle_overlaps(rows);
    EACH (Record, line, reader->records[RECORD_RESERVATION_AMENDMENT])
        if (!amend(reader, line, rows, added))
            return false;
    settle_overlaps(g_array_append_vals(rows, added->data, added->len));
    Reservation *periods = READER_NEW(reader, Reservation, rows->len);
    link_periods(rows, periods);
    reader->site.reservations = periods;
    reader->site.reservation_count = (int)rows->len;
    return separate_cores(reader, rows, periods);
}
