/* What the lines of history.conf mean. A line adds what the other files lack, so it is harmless
 * where they have it already. */
#include "configs/site/site.h"

static bool take_change(Reader *reader, Record *line)
{
    g_ptr_array_add(reader->records[RECORD_CHANGE], line);
    return true;
}

static bool take_reservation(Reader *reader, Record *line)
{
    g_ptr_array_add(reader->records[RECORD_RESERVATION_AMENDMENT], line);
    return true;
}

static bool take_qos(Reader *reader, Record *line)
{
    g_autofree char *name = g_ascii_strdown(line->name, -1);
    record_remove(line, "QOS");
    if (!reader_find(reader, RECORD_QOS, name))
        reader_add(reader, RECORD_QOS, name, line->place)->fields = line->fields;
    return true;
}

/* Changes the state of recorded DOWN events. Those that ended jobs are in history.conf, and
 * stay. */
static bool take_recorded_down(Reader *reader, Record *line)
{
    EACH (Record, change, reader->records[RECORD_CHANGE])
        if (change->dumped && !g_str_equal(change->place.file, line->place.file) &&
            same_word(record_value(change, "State"), "DOWN"))
            record_set(change, (Field){"State", line->name, line->place});
    return true;
}

static bool take_setting(Reader *reader, Record *line)
{
    if (amendment_applies(line, reader->settings))
        record_set(reader->settings, g_array_index(line->fields, Field, 0));
    return true;
}

bool amendment_applies(const Record *line, const Record *record)
{
    const Field *replaces = record_field(line, "Replaces");
    if (!replaces || replaces == &g_array_index(line->fields, Field, 0))
        return true;
    const char *value = record_value(record, replaces[-1].key);
    return g_str_equal(replaces->value, value ? value : "");
}

/* By a line's first key, whose value is the record's name. */
static const struct {
    const char *key;
    bool (*take)(Reader *reader, Record *line);
} statements[] = {
    {"Time", take_change},
    {"QOS", take_qos},
    {"ReservationName", take_reservation},
    {"User", former_user_add},
    {"RecordedDown", take_recorded_down},
    {"AddNodes", former_nodes_add},
    {"NodeName", former_nodes_change},
    {"AddPartition", former_partition_add},
    {"PartitionName", former_partition_change},
    {"FairShareDampeningFactor", take_setting},
};

static bool take_line(Reader *reader, Record *line)
{
    const Field *first = &g_array_index(line->fields, Field, 0);
    line->name = first->value;
    line->dumped = true; /* so it may name nodes that the cluster lacks */
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        if (same_word(first->key, statements[i].key))
            return statements[i].take(reader, line);
    return reader_fail(reader, line->place,
                       "a line of " HISTORY_FILE_NAME " cannot begin with %s=", first->key);
}

bool amendments_apply(Reader *reader)
{
    EACH (Record, line, reader->records[RECORD_AMENDMENT])
        if (!take_line(reader, line))
            return false;
    return true;
}
