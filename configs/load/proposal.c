#include "configs/load/proposal.h"

#include "configs/formats/formats.h"
#include "configs/site/site.h"

/* An edit outlasts the site's dated changes, as an override does. Messages still name its line.
 * `keys` is NULL for all. */
static void mark_fields(Reader *reader, Record *record, const Record *before, const char *keys)
{
    EACH_VALUE (Field, field, record->fields) {
        const Field *old = record_field(before, field->key);
        if (field->place.line && !same_word(field->key, "Parent") &&
            (!keys || word_among(field->key, keys)) &&
            (!old || !same_word(old->value, field->value)))
            field->place =
                (Place){reader_format(reader, "%s:%d", field->place.file, field->place.line)};
    }
}

/* Dated changes of limits start from the original's values. */
static const Record *copy_original(Reader *reader, const Record *original)
{
    Record *copy = reader_clone(reader, original);
    EACH_VALUE (Field, field, copy->fields)
        *field = (Field){reader_text(reader, field->key), reader_text(reader, field->value),
                         reader->settings->place};
    return copy;
}

static void mark_records(Reader *reader, const Reader *original, RecordKind kind)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (Record, record, original->records[kind])
        g_hash_table_insert(known, record_identity(kind, record), record);
    EACH (Record, record, reader->records[kind]) {
        g_autofree char *identity = record_identity(kind, record);
        const Record *before = g_hash_table_lookup(known, identity);
        if (before)
            mark_fields(reader, record, before, NULL);
        if (before && kind != RECORD_PARTITION)
            record->in_files = copy_original(reader, before);
    }
}

/* Files that the proposal left alone, such as topology.conf, may still name these. */
static bool mark_removed_nodes(Reader *reader, const Reader *original)
{
    EACH (NodeEntry, old, original->entries) {
        if (g_hash_table_contains(reader->entries_by_name, old->name))
            continue;
        NodeEntry *entry = nodes_add_entry(reader, old->name,
                                           reader_record(reader, "", reader->settings->place), 0);
        if (!entry)
            return false;
        entry->removed = true;
    }
    return true;
}

static const char *text_of(const Reader *reader, const char *name)
{
    const ConfigFile *file = find_file(reader->files, name);
    return file ? file->text : NULL;
}

static bool is_left_alone(const Reader *reader, const Reader *original, const char *name)
{
    return g_strcmp0(text_of(reader, name), text_of(original, name)) == 0;
}

static bool is_reshaped(const Record *record, const Record *before)
{
    static const char *const keys[] = {"Boards", "Sockets", "SocketsPerBoard", "CoresPerSocket",
                                       "Gres"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_strcmp0(record_value(record, keys[i]), record_value(before, keys[i])) != 0)
            return true;
    return false;
}

/* A gres.conf or a topology that the proposal left alone does not describe its new hardware. */
static void mark_new_hardware(Reader *reader, const Reader *original)
{
    bool has_old_gres = is_left_alone(reader, original, "gres.conf");
    bool has_old_topology = is_left_alone(reader, original, "topology.conf") &&
                            is_left_alone(reader, original, "topology.yaml");
    EACH (NodeEntry, entry, reader->entries) {
        const NodeEntry *old = g_hash_table_lookup(original->entries_by_name, entry->name);
        entry->reshaped = has_old_gres && (!old || is_reshaped(entry->record, old->record));
        if (old)
            mark_fields(reader, entry->record, old->record, "CPUs CoresPerSocket RealMemory Gres");
        if (!old && has_old_topology) {
            entry->like = "";
            reader->added_count++;
        }
    }
}

bool proposal_mark_edits(Reader *reader, const Reader *original)
{
    static const RecordKind dated[] = {RECORD_PARTITION, RECORD_QOS, RECORD_ACCOUNT, RECORD_USER};
    for (size_t i = 0; i < G_N_ELEMENTS(dated); i++)
        mark_records(reader, original, dated[i]);
    mark_fields(reader, reader->settings, original->settings, "MaxMemPerCPU MaxMemPerNode");
    mark_new_hardware(reader, original);
    return mark_removed_nodes(reader, original);
}
