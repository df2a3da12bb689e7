#include "configs/record.h"

bool is_given(const char *value)
{
    return value && *value && !word_among(value, "(null) N/A");
}

const Field *record_field(const Record *record, const char *key)
{
    const Field *found = NULL;
    EACH_VALUE (Field, field, record->fields)
        if (same_word(field->key, key))
            found = field;
    return found;
}

const char *record_value(const Record *record, const char *key)
{
    const Field *field = record_field(record, key);
    return field && is_given(field->value) ? field->value : NULL;
}

void record_remove(Record *record, const char *key)
{
    for (guint i = record->fields->len; i-- > 0;)
        if (same_word(g_array_index(record->fields, Field, i).key, key))
            g_array_remove_index(record->fields, i);
}

void record_set(Record *record, Field field)
{
    record_remove(record, field.key);
    g_array_append_val(record->fields, field);
}

void record_rename(Record *record, const char *from, const char *to)
{
    EACH_VALUE (Field, field, record->fields)
        if (same_word(field->key, from))
            field->key = to;
}

char *record_identity(RecordKind kind, const Record *record)
{
    const char *account = record_value(record, "Parent");
    const char *partition = record_value(record, "Partition");
    if (kind != RECORD_USER || !account)
        return g_strdup(record->name);
    return g_strconcat(record->name, " (", account, partition ? ", " : "",
                       partition ? partition : "", ")", NULL);
}
