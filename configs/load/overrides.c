#include "configs/load/overrides.h"

#include "configs/formats/formats.h"
#include "configs/site/site.h"
#include "text/suggest.h"
#include "text/units.h"

static bool fail_unknown(Reader *reader, Place place, const char *what, const char *name,
                         const GPtrArray *known)
{
    const char *meant = suggest(name, known);
    if (meant)
        return reader_fail(reader, place, "there is no %s %s; did you mean %s?", what, name, meant);
    g_autoptr(GString) choices = g_string_new(NULL);
    for (guint i = 0; i < known->len && known->len <= 12; i++)
        g_string_append_printf(choices, "%s%s", i ? ", " : "; the site has ",
                               (char *)known->pdata[i]);
    return reader_fail(reader, place, "there is no %s %s%s", what, name, choices->str);
}

static bool fail_no_record(Reader *reader, Place place, const char *what, const char *name,
                           RecordKind kind)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    EACH (Record, record, reader->records[kind])
        g_ptr_array_add(known, (char *)record->name);
    return fail_unknown(reader, place, what, name, known);
}

/* An option is added to its list, so that the others stay. `list` is NULL to search them all. */
static bool set_option(Reader *reader, const char *list, Field option)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    for (const Key *key = cluster_keys.modelled; key->name; key++) {
        if (key->parse != as_options || (list && !same_word(list, key->name)))
            continue;
        keys_list(key->detail, known);
        if (!keys_know(key->detail, option.key))
            continue;
        Field field = {key->name, reader_format(reader, "%s=%s", option.key, option.value),
                       option.place};
        g_array_append_val(reader->settings->fields, field);
        return is_given(option.value) || bad_value(reader, &option, "a number, YES or NO");
    }
    if (list && !known->len)
        return reader_fail(reader, option.place,
                           "expected partition, node, qos, account, user or "
                           "a list such as SchedulerParameters before the dot, not %s",
                           list);
    if (!list)
        keys_list(&cluster_keys, known);
    return fail_unknown(reader, option.place, "setting", option.key, known);
}

/* Dated changes start from what the files say. */
static void keep_original(Reader *reader, Record *record)
{
    if (!record->in_files)
        record->in_files = reader_clone(reader, record);
}

static bool set_partition(Reader *reader, const char *name, Field field)
{
    Record *record = reader_find(reader, RECORD_PARTITION, name);
    if (!record)
        return fail_no_record(reader, field.place, "partition", name, RECORD_PARTITION);
    keep_original(reader, record);
    partition_set(record, field);
    return true;
}

/* As with `sacctmgr modify`, a list of TRES changes only those that it names. */
static void modify(Reader *reader, Record *record, Field field)
{
    keep_original(reader, record);
    field.key = accounts_long_key(reader, field.key);
    if (!is_given(field.value))
        record_remove(record, field.key);
    g_array_append_val(record->fields, field);
}

/* Without any QOS in the files, the name cannot be checked. */
static bool set_qos(Reader *reader, const char *name, Field field)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    Record *record = reader_find(reader, RECORD_QOS, lower);
    const GPtrArray *all = reader->records[RECORD_QOS];
    bool adds = same_word(field.key, "add");
    if (!record && !adds && all->len && ((Record *)all->pdata[0])->place.line)
        return fail_no_record(reader, field.place, "QOS", name, RECORD_QOS);
    record = record ? record : reader_add(reader, RECORD_QOS, lower, field.place);
    if (!adds)
        modify(reader, record, field);
    return true;
}

/* A user has a record in each of their accounts. */
static bool set_association(Reader *reader, RecordKind kind, const char *name, Field field)
{
    if (!reader->records[RECORD_ACCOUNT]->len)
        return reader_fail(reader, field.place, "the site has no accounts.cfg to change");
    bool found = false;
    EACH (Record, record, reader->records[kind])
        if (same_word(record->name, name)) {
            modify(reader, record, field);
            found = true;
        }
    return found || fail_no_record(reader, field.place, kind == RECORD_USER ? "user" : "account",
                                   name, kind);
}

static bool set_account(Reader *reader, const char *name, Field field)
{
    return set_association(reader, RECORD_ACCOUNT, name, field);
}

static bool set_user(Reader *reader, const char *name, Field field)
{
    return set_association(reader, RECORD_USER, name, field);
}

static GPtrArray *find_entries(Reader *reader, const char *hostlist, Place place)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    bool all = same_word(hostlist, "ALL");
    EACH (NodeEntry, entry, reader->entries)
        if (all && !entry->removed)
            g_ptr_array_add(entries, entry);
    g_autoptr(GPtrArray) names = reader_expand(reader, all ? "" : hostlist, place);
    if (!names)
        return NULL;
    EACH (char, name, names) {
        NodeEntry *entry = g_hash_table_lookup(reader->entries_by_name, name);
        if (!entry) {
            reader_fail(reader, place, "there is no node %s", name);
            return NULL;
        }
        g_ptr_array_add(entries, entry);
    }
    if (!entries->len)
        reader_fail(reader, place, "no node is named");
    return entries->len ? g_steal_pointer(&entries) : NULL;
}

static bool check_partitions(Reader *reader, const Record *changes)
{
    const char *listed = record_value(changes, "Partitions");
    g_auto(GStrv) names = split_list(listed ? listed : "");
    for (char **name = names; *name; name++)
        if (!reader_find(reader, RECORD_PARTITION, *name))
            return fail_no_record(reader, changes->place, "partition", *name, RECORD_PARTITION);
    return true;
}

static bool change_nodes(Reader *reader, const GPtrArray *entries, const Record *changes)
{
    nodes_change(reader, entries, changes);
    reader->regrouped |= record_field(changes, "Partitions") != NULL;
    return check_partitions(reader, changes);
}

/* "4", or "4 Gres=gpu:h200:8 RealMemory=2000000". */
static bool add_like(Reader *reader, const NodeEntry *model, Field field)
{
    g_auto(GStrv) parts = g_strsplit_set(field.value, " \t", 2);
    Record *changes = reader_record(reader, "", field.place);
    int64_t count;
    if (!parts[0] || !parse_integer(parts[0], 0, MAX_NODES, &count))
        return bad_value(reader, &field, "a number of nodes, and then any changes to them");
    if (parts[1] && !pairs_read(reader, parts[1], field.place, changes))
        return false;
    Record *record = reader_clone(reader, model->record);
    record_remove(record, "State");
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    for (int number = 1; added->len < count; number++) {
        g_autofree char *name = g_strdup_printf(ADDED_NODE_NAME, model->name, number);
        if (g_hash_table_contains(reader->entries_by_name, name))
            continue;
        NodeEntry *entry = nodes_add_entry(reader, name, record, model->line);
        if (!entry)
            return false;
        entry->like = model->like ? model->like : model->name;
        entry->reshaped = model->reshaped;
        g_ptr_array_add(added, entry);
    }
    reader->added_count += (int)count;
    return change_nodes(reader, added, changes);
}

static bool remove_last(Reader *reader, const GPtrArray *entries, Field field)
{
    int64_t count = entries->len;
    if (!word_among(field.value, "all yes") && !parse_integer(field.value, 0, count, &count))
        return bad_value(reader, &field,
                         reader_format(reader, "all, or a number up to %u", entries->len));
    for (guint i = entries->len - count; i < entries->len; i++)
        ((NodeEntry *)entries->pdata[i])->removed = true;
    return true;
}

static bool set_nodes(Reader *reader, const char *hostlist, Field field)
{
    g_autoptr(GPtrArray) entries = find_entries(reader, hostlist, field.place);
    if (!entries)
        return false;
    if (same_word(field.key, "remove"))
        return remove_last(reader, entries, field);
    if (same_word(field.key, "add"))
        return entries->len == 1 ? add_like(reader, entries->pdata[0], field)
                                 : reader_fail(reader, field.place, "name one node to copy");
    Record *changes = reader_record(reader, "", field.place);
    record_set(changes, field);
    return change_nodes(reader, entries, changes);
}

/* A NodeName line changes the nodes that it names, or adds them if the first is new. */
static bool take_node_line(Reader *reader, Record *line)
{
    g_autoptr(GPtrArray) names = reader_expand(reader, line->name, line->place);
    if (!names)
        return false;
    if (!names->len || g_hash_table_contains(reader->entries_by_name, names->pdata[0])) {
        g_autoptr(GPtrArray) entries = find_entries(reader, line->name, line->place);
        return entries && change_nodes(reader, entries, line);
    }
    if (!record_value(line, "Partitions"))
        return reader_fail(reader, line->place, "%s is new, so it needs Partitions=NAME,...",
                           (char *)names->pdata[0]);
    EACH (char, name, names)
        if (!nodes_add_new(reader, name, line))
            return false;
    reader->line_count++;
    reader->regrouped = true;
    return check_partitions(reader, line);
}

static bool take_line(Reader *reader, const char *text, Place place)
{
    Record *line = reader_record(reader, "", place);
    if (!pairs_read(reader, text, place, line))
        return false;
    Field first = g_array_index(line->fields, Field, 0);
    line->name = first.value;
    g_array_remove_index(line->fields, 0);
    if (same_word(first.key, "NodeName"))
        return take_node_line(reader, line);
    if (!reader_find(reader, RECORD_PARTITION, line->name)) {
        if (!record_value(line, "Nodes"))
            return reader_fail(reader, place, "%s is new, so it needs Nodes=", line->name);
        reader_add(reader, RECORD_PARTITION, line->name, place);
    }
    EACH_VALUE (Field, field, line->fields)
        set_partition(reader, line->name, *field);
    return true;
}

/* KIND.NAME.KEY, where the name may have dots of its own; or LIST.OPTION. */
static bool set_dotted(Reader *reader, char *path, Field field)
{
    static const struct {
        const char *kind;
        bool (*set)(Reader *reader, const char *name, Field field);
    } setters[] = {{"partition", set_partition},
                   {"node", set_nodes},
                   {"qos", set_qos},
                   {"account", set_account},
                   {"user", set_user}};
    char *first = strchr(path, '.'), *last = strrchr(path, '.');
    *first = *last = '\0';
    field.key = reader_text(reader, last + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(setters); i++)
        if (same_word(path, setters[i].kind))
            return first < last
                       ? setters[i].set(reader, first + 1, field)
                       : reader_fail(reader, field.place, "expected %s.NAME.KEY=VALUE", path);
    return set_option(reader, path, field);
}

static bool apply(Reader *reader, const char *text)
{
    Place place = {reader_format(reader, "--set %.200s", text)};
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    if (!parts[0] || !parts[1])
        return reader_fail(reader, place, "expected KEY=VALUE, such as bf_window=2880");
    char *key = g_strstrip(parts[0]);
    Field field = {reader_text(reader, key), reader_text(reader, g_strstrip(parts[1])), place};
    if (word_among(key, "NodeName PartitionName"))
        return take_line(reader, text, place);
    if (strchr(key, '.'))
        return set_dotted(reader, key, field);
    if (!keys_know(&cluster_keys, key))
        return set_option(reader, NULL, field);
    record_set(reader->settings, field);
    return true;
}

bool overrides_apply(Reader *reader, const char *const *overrides)
{
    for (; overrides && *overrides; overrides++)
        if (!apply(reader, *overrides))
            return false;
    return true;
}
