/* The parsers that keys.h declares. */
#include "configs/keys.h"

#include "text/units.h"

#include <math.h>

#define MAX_REAL 1e15

const char *const no_names[] = {NULL};

static bool parse_id_range(const char *text, bool *ids, int *room)
{
    int64_t low, high, step = 1;
    g_auto(GStrv) parts = g_strsplit_set(text, "-:", 3);
    if (!parse_integer(parts[0], 0, MAX_NODE_CPUS - 1, &low) ||
        !parse_integer(parts[parts[1] != NULL], low, MAX_NODE_CPUS - 1, &high) ||
        (parts[1] && parts[2] && !parse_integer(parts[2], 1, MAX_NODE_CPUS, &step)))
        return false;
    for (int64_t id = low; id <= high; id += step, --*room)
        ids[id] = true;
    return *room >= 0;
}

bool parse_ids(const char *text, bool *ids)
{
    g_autofree char *plain = g_strdelimit(g_strdup(text), "[]", ',');
    g_auto(GStrv) ranges = split_list(plain);
    bool valid = true;
    int room = MAX_NODE_CPUS;
    for (char **range = ranges; valid && *range; range++)
        valid = parse_id_range(*range, ids, &room);
    return valid;
}

static bool is_unlimited(const char *text)
{
    return word_among(text, "UNLIMITED INFINITE");
}

/* Slurm reads a K after a number as 1024. */
static bool read_number(Reader *reader, const Field *field, int64_t min, int64_t max,
                        int64_t *number)
{
    *number = max;
    if (is_unlimited(field->value) || parse_integer(field->value, min, max, number) ||
        (parse_count(field->value, number) && *number >= min && *number <= max))
        return true;
    return bad_value(reader, field,
                     reader_format(reader,
                                   "a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                                   min, max));
}

bool as_int(Reader *reader, const Field *field, const Key *key, void *target)
{
    int64_t number;
    if (!read_number(reader, field, key->value, UINT32_MAX, &number))
        return false;
    *(int *)target = (int)MIN(number, UNLIMITED);
    return true;
}

bool as_minutes(Reader *reader, const Field *field, const Key *key, void *target)
{
    int minutes;
    if (same_word(field->value, "NONE"))
        return true;
    if (!as_int(reader, field, key, &minutes))
        return false;
    *(int *)target = (int)MIN((int64_t)minutes * MINUTE_S, UNLIMITED);
    return true;
}

bool as_time(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    return same_word(field->value, "NONE") || parse_duration(field->value, target) ||
           bad_value(reader, field, "minutes, HH:MM:SS, DAYS-HH:MM:SS or INFINITE");
}

bool as_time_limit(Reader *reader, const Field *field, const Key *key, void *target)
{
    int *seconds = target;
    if (!as_time(reader, field, key, seconds))
        return false;
    *seconds = (int)MIN(divide_up(*seconds, MINUTE_S) * MINUTE_S, UNLIMITED);
    return true;
}

bool as_moment(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    return word_among(field->value, "Unknown None") ||
           parse_time(field->value, reader->zone, target) ||
           bad_value(reader, field, "a time such as 2026-03-01 or 2026-03-01T08:00:00");
}

bool as_uint32(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    int64_t number;
    if (!read_number(reader, field, 0, UINT32_MAX, &number))
        return false;
    *(uint32_t *)target = (uint32_t)number;
    return true;
}

bool as_int64(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    return read_number(reader, field, 0, INT64_C(1) << 50, target);
}

bool as_real(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    return parse_real(field->value, 0, MAX_REAL, target) ||
           bad_value(reader, field, "a number, such as 0.5");
}

bool as_bool(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    *(bool *)target = word_among(field->value, "yes true up 1");
    return *(bool *)target || word_among(field->value, "no false down 0") ||
           bad_value(reader, field, "YES or NO");
}

bool as_megabytes(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    int64_t *mb = target;
    *mb = 0;
    return is_unlimited(field->value) ||
           (parse_megabytes(field->value, mb) && *mb < INT64_C(1) << 36) ||
           bad_value(reader, field, "megabytes, such as 64000");
}

bool as_memory(Reader *reader, const Field *field, const Key *key, void *target)
{
    int64_t mb;
    if (!as_megabytes(reader, field, key, &mb))
        return false;
    if (mb || !field->place.line)
        *(MemAmount *)target = (MemAmount){mb ? (MemBasis)key->value : MEM_UNSET, mb};
    return true;
}

bool as_text(G_GNUC_UNUSED Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key,
             void *target)
{
    *(const char **)target = field->value;
    return true;
}

bool as_name(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    *(const char **)target = reader_keep(reader, g_ascii_strdown(field->value, -1));
    return true;
}

static const char *const *list_of(Reader *reader, const char *text)
{
    g_auto(GStrv) items = split_list(text);
    const char **list = READER_NEW(reader, const char *, g_strv_length(items) + 1);
    for (int i = 0; items[i]; i++)
        list[i] = reader_text(reader, items[i]);
    return list;
}

bool as_names(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    g_autofree char *lower = g_ascii_strdown(field->value, -1);
    *(const char *const **)target = g_str_equal(lower, "all") ? NULL : list_of(reader, lower);
    return true;
}

bool as_list(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    *(const char *const **)target = list_of(reader, field->value);
    return true;
}

bool as_word(Reader *reader, const Field *field, const Key *key, void *target)
{
    g_autoptr(GString) choices = g_string_new("one of");
    for (const Word *word = key->detail; word->name; word++) {
        const char *plugin = strchr(word->name, '/');
        if (same_word(word->name, field->value) ||
            (plugin && same_word(plugin + 1, field->value))) {
            *(int *)target = word->value;
            return true;
        }
        g_string_append_printf(choices, "%s %s", word == key->detail ? "" : ",", word->name);
    }
    return odd_value(reader, field, choices->str);
}

bool as_constant(Reader *reader, const Field *field, const Key *key, void *target)
{
    bool chosen;
    if (!as_bool(reader, field, key, &chosen))
        return false;
    if (chosen)
        *(int *)target = key->value;
    return true;
}

bool as_preempt_mode(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    static const Word modes[] = {{"OFF", PREEMPT_OFF},
                                 {"CANCEL", PREEMPT_CANCEL},
                                 {"REQUEUE", PREEMPT_REQUEUE},
                                 {"SUSPEND", PREEMPT_SUSPEND},
                                 {"CLUSTER", PREEMPT_INHERIT},
                                 {"CHECKPOINT", PREEMPT_REQUEUE},
                                 {0}};
    g_auto(GStrv) items = split_list(field->value);
    for (char **item = items; *item; item++) {
        Field mode = {field->key, *item, field->place};
        if (word_among(*item, "WITHIN PRIORITY")) {
            const PreemptSettings *cluster = &reader->site.preempt;
            if (!(same_word(*item, "WITHIN") ? cluster->within : cluster->by_priority))
                reader_not_modelled(reader, "PreemptMode=%s for one partition or QOS", *item);
        } else if (!same_word(*item, "GANG") &&
                   !as_word(reader, &mode, &(Key){.detail = modes}, target))
            return false;
    }
    return true;
}

/* "Mem=0.25G" weighs a gigabyte. Memory is counted in megabytes, all else in ones. */
static bool read_weight(Reader *reader, const char *text, TresWeight *weight)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return false;
    char *suffix;
    weight->weight = g_ascii_strtod(equals + 1, &suffix);
    if (suffix == equals + 1 || !(fabs(weight->weight) < MAX_REAL))
        return false;
    weight->tres = reader_keep(reader, g_ascii_strdown(text, equals - text));
    if (!*suffix)
        return true;
    int64_t unit;
    if (!parse_count((char[]){'1', *suffix, '\0'}, &unit))
        return false;
    weight->weight *= (g_str_equal(weight->tres, "mem") ? 0x1p20 : 1) / (double)unit;
    return true;
}

bool read_tres_weights(Reader *reader, const Record *record, const char *name,
                       const TresWeight **weights, int *count)
{
    if (!record_value(record, name))
        return true;
    const Field *field = record_field(record, name);
    g_auto(GStrv) items = split_list(field->value);
    *count = (int)g_strv_length(items);
    TresWeight *read = READER_NEW(reader, TresWeight, *count);
    *weights = read;
    for (int i = 0; i < *count; i++)
        if (!read_weight(reader, items[i], &read[i]))
            return bad_value(reader, field, "weights such as CPU=1,Mem=0.25G,GRES/gpu=16");
    return true;
}
