/* Nodes and partitions that history.conf brings back or changes. */
#include "configs/site/site.h"

/* The line's settings, without the words that are history.conf's own. */
static Record *settings_of(Reader *reader, const Record *line)
{
    Record *settings = reader_clone(reader, line);
    g_array_remove_index(settings->fields, 0);
    record_remove(settings, "Like");
    record_remove(settings, "Replaces");
    return settings;
}

bool former_nodes_add(Reader *reader, Record *line)
{
    g_autoptr(GPtrArray) names = reader_expand(reader, line->name, line->place);
    if (!names)
        return false;
    Record *record = settings_of(reader, line);
    EACH (char, name, names)
        if (!g_hash_table_contains(reader->entries_by_name, name) &&
            !nodes_add_new(reader, name, record))
            return false;
    reader->line_count++;
    return true;
}

static bool proposal_edits(const Record *record, const Record *settings)
{
    EACH_VALUE (Field, field, settings->fields) {
        const Field *own = record_field(record, field->key);
        if (own && !own->place.line)
            return true;
    }
    return false;
}

bool former_nodes_change(Reader *reader, Record *line)
{
    g_autoptr(GPtrArray) names = reader_expand(reader, line->name, line->place);
    if (!names)
        return false;
    Record *settings = settings_of(reader, line);
    bool was_up = same_word(record_value(line, "State"), "IDLE");
    if (was_up)
        record_remove(settings, "State");
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    EACH (char, name, names) {
        NodeEntry *entry = g_hash_table_lookup(reader->entries_by_name, name);
        if (entry && amendment_applies(line, entry->record) &&
            !proposal_edits(entry->record, settings)) {
            entry->was_up |= was_up;
            g_ptr_array_add(entries, entry);
        }
    }
    nodes_change(reader, entries, settings);
    return true;
}

bool former_partition_add(Reader *reader, Record *line)
{
    if (reader_find(reader, RECORD_PARTITION, line->name))
        return true;
    const char *like = record_value(line, "Like");
    const Record *model = like ? reader_find(reader, RECORD_PARTITION, like) : NULL;
    Record *record = settings_of(reader, line);
    for (guint i = 0; model && i < model->fields->len; i++) {
        const Field *field = &g_array_index(model->fields, Field, i);
        if (word_among(field->key, "Priority PriorityJobFactor PriorityTier PreemptMode GraceTime "
                                   "TRESBillingWeights"))
            g_array_append_vals(record->fields, field, 1);
    }
    g_ptr_array_add(reader->records[RECORD_PARTITION], record);
    return true;
}

/* Whether a what-if sets the cluster's limit on memory, which the line would hide. */
static bool hides_what_if(const Reader *reader, const Record *line, const Record *partition)
{
    static const char prefix[] = "MaxMemPer";
    if (record_field(partition, "MaxMemPerCPU") || record_field(partition, "MaxMemPerNode") ||
        (!record_field(line, "MaxMemPerCPU") && !record_field(line, "MaxMemPerNode")))
        return false;
    for (char **override = reader->overrides; override && *override; override++)
        if (!g_ascii_strncasecmp(*override, prefix, strlen(prefix)))
            return true;
    return proposal_edits(reader->settings, line);
}

bool former_partition_change(Reader *reader, Record *line)
{
    Record *partition = reader_find(reader, RECORD_PARTITION, line->name);
    if (!partition || !amendment_applies(line, partition) || hides_what_if(reader, line, partition))
        return true;
    if (record_field(line, "Time")) {
        record_remove(line, "Replaces");
        g_ptr_array_add(reader->records[RECORD_CHANGE], line);
        return true;
    }
    const Record *settings = settings_of(reader, line);
    EACH_VALUE (Field, field, settings->fields) {
        const Field *own = record_field(partition, field->key);
        /* A setting that a proposal has edited is kept. Retired nodes are added in any case. */
        if (!own || own->place.line || same_word(field->key, "Nodes"))
            partition_set(partition, *field);
    }
    return true;
}
