#include "configs/differences.h"

#include "configs/site/site.h"
#include "model/hostlist.h"

/* Lines whose names may repeat are compared whole. */
static const struct {
    const char *word;
    RecordKind records;
    bool by_line;
} kinds[] = {
    {"partition", RECORD_PARTITION},
    {"node", RECORD_NODE},
    {"qos", RECORD_QOS},
    {"account", RECORD_ACCOUNT},
    {"user", RECORD_USER},
    {"nodeset", RECORD_NODE_SET},
    {"switch", RECORD_SWITCH},
    {"block", RECORD_BLOCK},
    {"gres.conf", RECORD_GRES, true},
    {"DownNodes", RECORD_DOWN_NODES, true},
    {"reservation", RECORD_RESERVATION, true},
    {"dated change", RECORD_CHANGE, true},
    {"usage at the start", RECORD_USAGE, true},
};

/* Names with their values, in the order in which they came. Names compare in any letter case. */
typedef struct {
    GPtrArray *names;
    GHashTable *values;
} Listing;

static guint hash_word(const void *word)
{
    guint hash = 0;
    for (const char *at = word; *at; at++)
        hash = 33 * hash + (guchar)g_ascii_tolower(*at);
    return hash;
}

static gboolean equal_words(const void *a, const void *b)
{
    return same_word(a, b);
}

static Listing listing_new(GDestroyNotify free_value)
{
    return (Listing){g_ptr_array_new_with_free_func(g_free),
                     g_hash_table_new_full(hash_word, equal_words, NULL, free_value)};
}

static void listing_clear(Listing *listing)
{
    g_hash_table_unref(listing->values);
    g_ptr_array_unref(listing->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

/* Takes over `name`. */
static void listing_put(Listing *listing, char *name, void *value)
{
    if (g_hash_table_insert(listing->values, name, value))
        g_ptr_array_add(listing->names, name);
    else
        g_free(name);
}

/* Those of `a`, and then those that only `b` has. */
static GPtrArray *names_of_both(const Listing *a, const Listing *b)
{
    GPtrArray *names = g_ptr_array_new();
    EACH (char, name, a->names)
        g_ptr_array_add(names, name);
    EACH (char, name, b->names)
        if (!g_hash_table_contains(a->values, name))
            g_ptr_array_add(names, name);
    return names;
}

static bool is_list_of_options(const Field *field)
{
    return strcasestr(field->key, "Parameters") ||
           (strcasestr(field->key, "TRES") && strchr(field->value, '='));
}

/* The members of a list are listed one by one, since --set changes only those that it names. */
static Listing list_fields(const Record *record)
{
    Listing fields = listing_new(g_free);
    EACH_VALUE (Field, field, record->fields) {
        if (!is_list_of_options(field)) {
            listing_put(&fields, g_strdup(field->key), g_strdup(field->value));
            continue;
        }
        g_auto(GStrv) members = split_list(field->value);
        for (char **member = members; *member; member++) {
            int length = (int)strcspn(*member, "=");
            listing_put(&fields, g_strdup_printf("%s.%.*s", field->key, length, *member),
                        g_strdup((*member)[length] ? *member + length + 1 : "YES"));
        }
    }
    return fields;
}

static char *line_of(const Record *record, const char *name)
{
    GString *line = g_string_new(name);
    EACH_VALUE (Field, field, record->fields)
        g_string_append_printf(line, "%s%s=%s", line->len ? " " : "", field->key, field->value);
    return g_string_free(line, false);
}

static void add(GArray *differences, char *setting, const char *a, const char *b)
{
    g_array_append_vals(differences, &(Difference){setting, {g_strdup(a), g_strdup(b)}}, 1);
}

/* `subject` is NULL for the cluster's settings. One of the records may be NULL. */
static void compare_records(GArray *differences, const char *subject, const Record *a,
                            const Record *b)
{
    if (!a || !b) {
        g_autofree char *line = line_of(a ? a : b, "");
        const char *text = *line ? line : "defined";
        add(differences, g_strdup(subject), a ? text : NULL, b ? text : NULL);
        return;
    }
    g_auto(Listing) first = list_fields(a), second = list_fields(b);
    g_autoptr(GPtrArray) keys = names_of_both(&first, &second);
    EACH (char, key, keys) {
        const char *before = g_hash_table_lookup(first.values, key);
        const char *after = g_hash_table_lookup(second.values, key);
        if (!before || !after || !same_word(before, after))
            add(differences, subject ? g_strconcat(subject, ".", key, NULL) : g_strdup(key), before,
                after);
    }
}

static Listing list_records(const Reader *reader, RecordKind kind, bool by_line)
{
    Listing records = listing_new(NULL);
    if (kind == RECORD_NODE) {
        EACH (NodeEntry, entry, reader->entries)
            listing_put(&records, g_strdup(entry->name), entry->record);
        return records;
    }
    EACH (Record, record, reader->records[kind])
        listing_put(&records,
                    by_line ? line_of(record, record->name) : record_identity(kind, record),
                    record);
    return records;
}

static void clear_difference(void *element)
{
    Difference *difference = element;
    g_free(difference->setting);
    g_free(difference->values[0]);
    g_free(difference->values[1]);
}

static void compare_kind(GArray *differences, const Site *a, const Site *b, size_t kind)
{
    g_auto(Listing) first = list_records(a->storage, kinds[kind].records, kinds[kind].by_line);
    g_auto(Listing) second = list_records(b->storage, kinds[kind].records, kinds[kind].by_line);
    g_autoptr(GPtrArray) all = names_of_both(&first, &second);
    const char *const *names = (const char *const *)all->pdata;
    for (guint from = 0, to = 1; from < all->len; from = to++) {
        const Record *before = g_hash_table_lookup(first.values, names[from]);
        const Record *after = g_hash_table_lookup(second.values, names[from]);
        if (kinds[kind].by_line) {
            if (!before || !after)
                add(differences, g_strdup(kinds[kind].word), before ? names[from] : NULL,
                    after ? names[from] : NULL);
            continue;
        }
        /* The nodes of one line share a record. */
        while (to < all->len && g_hash_table_lookup(first.values, names[to]) == before &&
               g_hash_table_lookup(second.values, names[to]) == after)
            to++;
        g_autofree char *list = hostlist_fold(names + from, (int)(to - from));
        g_autofree char *subject = g_strconcat(kinds[kind].word, ".", list, NULL);
        compare_records(differences, subject, before, after);
    }
}

GArray *site_differences(const Site *a, const Site *b)
{
    GArray *differences = g_array_new(false, false, sizeof(Difference));
    g_array_set_clear_func(differences, clear_difference);
    compare_records(differences, NULL, a->storage->settings, b->storage->settings);
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
        compare_kind(differences, a, b, kind);
    return differences;
}
