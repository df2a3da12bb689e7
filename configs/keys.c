#include "configs/keys.h"

#include "text/suggest.h"

/* Whether a value turns its setting off, so that leaving the setting out changes nothing. */
static bool is_off(const char *value)
{
    return !is_given(value) || g_str_has_suffix(value, "/none") ||
           word_among(value, "0 -1 no false none all global infinite unlimited 00:00:00");
}

static const Key *find_key(const KeyTable *table, const char *name)
{
    for (const Key *key = table->modelled; key->name; key++)
        if (same_word(key->name, name))
            return key;
    return NULL;
}

bool keys_know(const KeyTable *table, const char *name)
{
    return find_key(table, name) || word_among(name, table->not_modelled) ||
           word_among(name, table->without_effect);
}

void keys_list(const KeyTable *table, GPtrArray *names)
{
    for (const Key *key = table->modelled; key->name; key++)
        g_ptr_array_add(names, g_strdup(key->name));
    g_autofree char *others =
        g_strjoin(" ", table->not_modelled ? table->not_modelled : "", table->without_effect, NULL);
    g_auto(GStrv) words = g_strsplit(others, " ", -1);
    for (char **word = words; *word; word++)
        if (**word)
            g_ptr_array_add(names, g_strdup(*word));
}

/* A key close to one that matters is a typing mistake, which would give a wrong result. Any other
 * may come from a version of Slurm that the tables do not know. */
static bool meet_unknown(Reader *reader, const KeyTable *table, const Record *record,
                         const Field *field)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    keys_list(table, names);
    const char *meant = record->dumped && field->place.line ? NULL : suggest(field->key, names);
    bool mistyped =
        meant && find_key(table, meant) && ABS((int)strlen(meant) - (int)strlen(field->key)) <= 2;
    if (meant && (mistyped || !field->place.line))
        return reader_fail(reader, field->place, "%s is not among the %s; did you mean %s?",
                           field->key, table->title, meant);
    if (!field->place.line)
        return reader_fail(reader, field->place, "%s is not among the %s", field->key,
                           table->title);
    if (!record->dumped)
        reader_flag(reader, LINT_INVALID_SETTING, field->place,
                    "%s is not among the %s of Slurm 26.05. Remove it.", field->key, table->title);
    guint known = reader->site.notes->list->len;
    if (!record->dumped || !is_off(field->value))
        reader_not_modelled(reader, "%s, which is not among the %s", field->key, table->title);
    return known < MAX_FIELDS ||
           reader_fail(reader, field->place, "too many unknown keys; is this a Slurm file?");
}

static bool meet_other(Reader *reader, const KeyTable *table, const Record *record,
                       const Field *field)
{
    if (!field->place.line && word_among(field->key, table->without_effect))
        reader_skip(reader, "%s, which has no effect on simulated scheduling", field->key);
    if (!word_among(field->key, table->not_modelled))
        return keys_know(table, field->key) || meet_unknown(reader, table, record, field);
    bool bare = g_str_equal(field->value, "yes");
    if (!is_off(field->value))
        reader_not_modelled(reader, "%s%s%s (%s)", field->key, bare ? "" : "=",
                            bare ? "" : field->value, table->title);
    return true;
}

static bool apply_key(Reader *reader, const Key *key, const Field *field, void *base)
{
    return !key->parse || !is_given(field->value) || !same_word(key->name, field->key) ||
           key->parse(reader, field, key, (char *)base + key->offset);
}

bool keys_apply(Reader *reader, const KeyTable *table, const Record *record, void *base)
{
    for (const Key *key = table->modelled; key->name; key++)
        EACH_VALUE (Field, field, record->fields)
            if (field->place.line && !apply_key(reader, key, field, base))
                return false;
    EACH_VALUE (Field, field, record->fields) {
        for (const Key *key = table->modelled; key->name && !field->place.line; key++)
            if (!apply_key(reader, key, field, base))
                return false;
        if (!meet_other(reader, table, record, field))
            return false;
    }
    return true;
}

bool as_options(Reader *reader, const Field *field, const Key *key, void *target)
{
    Record *options = reader_record(reader, field->key, field->place);
    g_auto(GStrv) list = split_list(field->value + (field->value[0] == '='));
    for (char **option = list; *option; option++) {
        g_auto(GStrv) parts = g_strsplit(*option, "=", 2);
        /* Slurm finds the first mention of an option, and a switch is on whatever follows it. */
        const Key *known = find_key(key->detail, parts[0]);
        bool bare = !parts[1] || (field->place.line && known && known->parse == as_bool);
        if (!record_field(options, parts[0]) &&
            !reader_set(reader, options, parts[0], bare ? "yes" : parts[1], field->place))
            return false;
    }
    /* Slurm passes over an option that it does not know, so a site runs as if it were absent. */
    options->dumped = true;
    return keys_apply(reader, key->detail, options, target);
}

bool bad_value(Reader *reader, const Field *field, const char *expected)
{
    return reader_fail(reader, field->place, "%s=%.80s: expected %s", field->key, field->value,
                       expected);
}

bool odd_value(Reader *reader, const Field *field, const char *expected)
{
    if (!field->place.line)
        return bad_value(reader, field, expected);
    reader_flag(reader, LINT_INVALID_SETTING, field->place, "%s=%s is not valid. Use %s.",
                field->key, field->value, expected);
    reader_assume(reader, "%s=%s is not valid in Slurm 26.05, so the default holds", field->key,
                  field->value);
    return true;
}
