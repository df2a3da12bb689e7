#include "configs/reader.h"

#include "model/hostlist.h"

Reader *reader_new(void)
{
    Reader *reader = g_new0(Reader, 1);
    reader->strings = g_string_chunk_new(4096);
    reader->blocks = g_ptr_array_new_with_free_func(g_free);
    reader->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    reader->tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    reader->files = reader_array(reader, sizeof(ConfigFile));
    reader->dumps = reader_array(reader, sizeof(ConfigFile));
    reader->node_events = reader_array(reader, sizeof(NodeEvent));
    reader->cluster_events = reader_array(reader, sizeof(ClusterEvent));
    reader->findings = reader_array(reader, sizeof(LintFinding));
    reader->settings = reader_record(reader, "slurm.conf", (Place){"slurm.conf", 1});
    for (int kind = 0; kind < RECORD_KINDS; kind++)
        reader->records[kind] = g_ptr_array_new();
    reader->entries = g_ptr_array_new();
    reader->entries_by_name = reader_table(reader, NULL);
    reader->groups = reader_table(reader, NULL);
    reader->node_sets = reader_table(reader, NULL);
    reader->gres_flags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->flagged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->site.cluster.node_index = reader_table(reader, NULL);
    reader->site.notes = notes_new();
    reader->site.storage = reader;
    return reader;
}

void reader_free(Reader *reader)
{
    notes_free(reader->site.notes);
    g_hash_table_unref(reader->flagged);
    g_hash_table_unref(reader->gres_flags);
    g_ptr_array_unref(reader->entries);
    for (int kind = 0; kind < RECORD_KINDS; kind++)
        g_ptr_array_unref(reader->records[kind]);
    g_strfreev(reader->overrides);
    g_ptr_array_unref(reader->tables);
    g_ptr_array_unref(reader->arrays);
    g_ptr_array_unref(reader->blocks);
    g_string_chunk_free(reader->strings);
    g_clear_error(&reader->error);
    g_free(reader);
}

void *reader_keep(Reader *reader, void *block)
{
    g_ptr_array_add(reader->blocks, block);
    return block;
}

void *reader_copy(Reader *reader, const void *data, size_t size)
{
    return size ? memcpy(reader_keep(reader, g_malloc(size)), data, size) : NULL;
}

GArray *reader_array(Reader *reader, size_t element_size)
{
    GArray *array = g_array_new(true, true, element_size);
    g_ptr_array_add(reader->arrays, array);
    return array;
}

GHashTable *reader_table(Reader *reader, GDestroyNotify free_value)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_value);
    g_ptr_array_add(reader->tables, table);
    return table;
}

const char *reader_text(Reader *reader, const char *text)
{
    return g_string_chunk_insert_const(reader->strings, text);
}

const char *reader_format(Reader *reader, const char *format, ...)
{
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    return reader_text(reader, text);
}

Record *reader_record(Reader *reader, const char *name, Place place)
{
    Record *record = READER_NEW(reader, Record, 1);
    *record = (Record){reader_text(reader, name), place, reader_array(reader, sizeof(Field))};
    return record;
}

Record *reader_add(Reader *reader, RecordKind kind, const char *name, Place place)
{
    Record *record = reader_record(reader, name, place);
    g_ptr_array_add(reader->records[kind], record);
    return record;
}

Record *reader_clone(Reader *reader, const Record *record)
{
    Record *clone = reader_record(reader, record->name, record->place);
    g_array_append_vals(clone->fields, record->fields->data, record->fields->len);
    clone->dumped = record->dumped;
    return clone;
}

Record *reader_find(const Reader *reader, RecordKind kind, const char *name)
{
    EACH (Record, record, reader->records[kind])
        if (g_str_equal(record->name, name))
            return record;
    return NULL;
}

bool reader_set(Reader *reader, Record *record, const char *key, const char *value, Place place)
{
    record_set(record, (Field){reader_text(reader, key), reader_text(reader, value), place});
    return record->fields->len <= MAX_FIELDS ||
           reader_fail(reader, place, "more than %d different keys", MAX_FIELDS);
}

bool reader_spend(Reader *reader, int64_t items, Place place)
{
    reader->items_spent += items;
    return reader->items_spent <= MAX_ITEMS ||
           reader_fail(reader, place,
                       "the configuration is too large: its lines, host names and devices count as "
                       "more than %d items",
                       MAX_ITEMS);
}

GPtrArray *reader_expand(Reader *reader, const char *hostlist, Place place)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = hostlist_expand(hostlist, &error);
    if (!names)
        reader_fail(reader, place, "%s", error->message);
    return names && reader_spend(reader, names->len, place) ? g_steal_pointer(&names) : NULL;
}

bool reader_fail(Reader *reader, Place place, const char *format, ...)
{
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    if (reader->error)
        return false;
    return place.line ? fail(&reader->error, "%s:%d: %s", place.file, place.line, message)
                      : fail(&reader->error, "%s: %s", place.file, message);
}

void reader_flag(Reader *reader, LintRule rule, Place place, const char *format, ...)
{
    if (!g_hash_table_add(reader->flagged,
                          g_strdup_printf("%d %d %s", rule, place.line, place.file)))
        return;
    LintFinding finding = {rule, place.file, place.line,
                           reader_keep(reader, FORMAT_ARGUMENTS(format))};
    g_array_append_val(reader->findings, finding);
}
