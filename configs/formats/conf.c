/* The syntax that slurm.conf, gres.conf, topology.conf, changes.conf and history.conf share:
 * KEY=VALUE pairs, comments, continued lines and Include. */
#include "configs/formats/formats.h"

#include "text/input.h"

#define SPACES " \t\r\f\v"

enum { MAX_INCLUDE_DEPTH = 16 };

typedef struct Conf Conf;

/* Takes one line's pairs, of which `first` says what the line is about. */
typedef bool LineTaker(Reader *reader, Conf *conf, Field first, Record *rest);

struct Conf {
    LineTaker *take;
    GString *line; /* what the continued lines hold so far */
    Place start;
    int depth;
    Record *defaults[RECORD_KINDS];
};

Place file_start(const ConfigFile *file)
{
    return (Place){file->origin ? file->origin : file->name, MAX(file->first_line, 1)};
}

Input *file_open(Reader *reader, const ConfigFile *file)
{
    Place start = file_start(file);
    return file->text ? input_from_text(start.file, file->text, strlen(file->text), start.line)
                      : input_open(file->origin, &reader->error);
}

bool lines_visit(Reader *reader, const ConfigFile *file, LineVisitor *visit, void *state)
{
    Place start = file_start(file);
    g_autoptr(Input) input = file_open(reader, file);
    size_t length;
    for (char *line; (line = input_line(input, &length, &reader->error));) {
        Place place = {start.file, input_line_number(input)};
        if (!reader_spend(reader, ITEMS_PER_LINE, place) ||
            !visit(reader, plain_spaces(line), place, state))
            return false;
    }
    return !reader->error;
}

/* The length of the key at `text` if an equals sign follows it, else 0. */
static size_t key_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_' || text[length] == '.')
        length++;
    return text[length + strspn(text + length, SPACES)] == '=' ? length : 0;
}

bool pairs_read(Reader *reader, const char *line, Place place, Record *record)
{
    for (const char *at = line; *(at += strspn(at, SPACES));) {
        g_autofree char *key = g_strndup(at, key_length(at));
        if (!*key)
            return reader_fail(reader, place, "expected KEY=VALUE, but found \"%.60s\"", at);
        at = strchr(at, '=') + 1;
        size_t gap = strspn(at, SPACES);
        at += gap;
        const char *closing = *at == '"' ? strchr(at + 1, '"') : NULL;
        if (*at == '"' && !closing)
            return reader_fail(reader, place, "the quotation mark after %s= is not closed", key);
        bool quoted = closing && strchr(SPACES, closing[1]);
        size_t length = quoted ? strcspn(++at, "\"") : strcspn(at, SPACES);
        /* Within a line, `Gres= Weight=1` is two pairs. */
        if (gap && !quoted && record->fields->len && key_length(at))
            length = 0;
        g_autofree char *value = g_strndup(at, length);
        if (!reader_set(reader, record, key, value, place))
            return false;
        at += length + quoted;
    }
    return true;
}

static bool read_file(Reader *reader, const ConfigFile *file, Conf *conf);

static bool include(Reader *reader, Conf *conf, char *argument)
{
    const char *cluster = record_value(reader->settings, "ClusterName");
    g_autofree char *lower = g_ascii_strdown(cluster ? cluster : "%c", -1);
    g_auto(GStrv) parts = g_strsplit(g_strstrip(g_strdelimit(argument, "\"", ' ')), "%c", -1);
    g_autofree char *name = g_strjoinv(lower, parts);
    if (conf->depth == MAX_INCLUDE_DEPTH)
        return reader_fail(reader, conf->start,
                           "Include is nested more than %d deep: does %s "
                           "include itself?",
                           MAX_INCLUDE_DEPTH, name);
    if (strchr(name, '*'))
        return reader_fail(reader, conf->start,
                           "Slurm does not expand the * in Include %s; name each file", name);
    ConfigFile file;
    if (!files_include(reader, name, conf->start, &file))
        return false;
    conf->depth++;
    bool valid = read_file(reader, &file, conf);
    conf->depth--;
    return valid;
}

static bool finish_line(Reader *reader, Conf *conf)
{
    g_autofree char *line = g_strstrip(g_strdup(conf->line->str));
    g_string_truncate(conf->line, 0);
    if (!line[strspn(line, SPACES)])
        return true;
    if (g_ascii_strncasecmp(line, "include", 7) == 0 && g_ascii_isspace(line[7]))
        return include(reader, conf, line + 7);
    Record *record = reader_record(reader, "", conf->start);
    if (!pairs_read(reader, line, conf->start, record))
        return false;
    return conf->take(reader, conf, g_array_index(record->fields, Field, 0), record);
}

/* A backslash takes the meaning from the next character, or at the end joins the next line. */
static bool visit_line(Reader *reader, char *line, Place place, void *state)
{
    Conf *conf = state;
    if (!conf->line->len)
        conf->start = place;
    for (const char *at = line; *at && *at != '#'; at++) {
        if (*at == '\\') {
            const char *rest = at + 1 + strspn(at + 1, SPACES);
            if (!*rest || (*rest == '#' && rest > at + 1))
                return true;
            at++;
        }
        g_string_append_c(conf->line, *at);
    }
    return finish_line(reader, conf);
}

static bool read_file(Reader *reader, const ConfigFile *file, Conf *conf)
{
    return lines_visit(reader, file, visit_line, conf) && finish_line(reader, conf);
}

static bool read_with(Reader *reader, const ConfigFile *file, LineTaker *take)
{
    g_autoptr(GString) line = g_string_new(NULL);
    return read_file(reader, file, &(Conf){take, line});
}

/* Makes the line a record that is named by the value of `name`. */
static bool enlist(Reader *reader, RecordKind kind, Field name, Record *record)
{
    record->name = name.value;
    record_remove(record, name.key);
    g_ptr_array_add(reader->records[kind], record);
    return *name.value || reader_fail(reader, name.place, "%s= needs a name", name.key);
}

/* Each DEFAULT line adds to those before it. A few partition keys are not passed on. */
static void inherit(Record *record, const Record *defaults)
{
    EACH_VALUE (Field, field, defaults->fields) {
        bool replaced = record_field(record, field->key) ||
                        (same_word(field->key, "Feature") && record_field(record, "Features"));
        if (!replaced &&
            !word_among(field->key, "ExclusiveUser ExclusiveTopo SelectTypeParameters"))
            g_array_append_vals(record->fields, field, 1);
    }
}

/* Old versions let a second line change a partition. */
static bool redefine(Reader *reader, Record *partition, const Record *again)
{
    reader_flag(reader, LINT_INVALID_SETTING, again->place,
                "Partition %s is already defined at line %d. Merge the two lines.", partition->name,
                partition->place.line);
    reader_assume(reader, "the lines that define partition %s add up", partition->name);
    EACH_VALUE (Field, field, again->fields)
        if (!same_word(field->key, "PartitionName") &&
            !reader_set(reader, partition, field->key, field->value, field->place))
            return false;
    return true;
}

static bool take_slurm_conf(Reader *reader, Conf *conf, Field first, Record *record)
{
    static const char *const openers[] = {[RECORD_NODE] = "NodeName",
                                          [RECORD_NODE_SET] = "NodeSet",
                                          [RECORD_DOWN_NODES] = "DownNodes",
                                          [RECORD_PARTITION] = "PartitionName"};
    for (RecordKind kind = 0; kind < G_N_ELEMENTS(openers); kind++) {
        if (!same_word(first.key, openers[kind]))
            continue;
        if (conf->defaults[kind])
            inherit(record, conf->defaults[kind]);
        if (kind == RECORD_PARTITION && reader->records[kind]->len <= MAX_PARTITIONS &&
            reader_find(reader, kind, first.value))
            return redefine(reader, reader_find(reader, kind, first.value), record);
        if (!same_word(first.value, "DEFAULT"))
            return enlist(reader, kind, first, record);
        conf->defaults[kind] = record;
        return record->fields->len <= MAX_FIELDS ||
               reader_fail(reader, first.place, "more than %d different keys", MAX_FIELDS);
    }
    if (word_among(first.key, "FrontendName PowerAction"))
        return true;
    EACH_VALUE (Field, field, record->fields)
        if (!reader_set(reader, reader->settings, field->key, field->value, field->place))
            return false;
    return true;
}

static bool take_gres_conf(Reader *reader, G_GNUC_UNUSED Conf *conf, Field first, Record *record)
{
    const Field *nodes = record_field(record, "NodeName");
    if (nodes)
        return enlist(reader, RECORD_GRES, *nodes, record);
    if (same_word(first.key, "AutoDetect") && record->fields->len == 1)
        reader->autodetects = is_given(first.value) && !same_word(first.value, "off");
    else
        g_ptr_array_add(reader->records[RECORD_GRES], record);
    return true;
}

static bool take_topology_conf(Reader *reader, G_GNUC_UNUSED Conf *conf, Field first,
                               Record *record)
{
    if (same_word(first.key, "SwitchName"))
        return enlist(reader, RECORD_SWITCH, first, record);
    if (same_word(first.key, "BlockName"))
        return enlist(reader, RECORD_BLOCK, first, record);
    if (same_word(first.key, "BlockSizes"))
        reader->block_sizes = first;
    return word_among(first.key, "BlockSizes BlockLevels RingName") ||
           reader_fail(reader, first.place, "expected SwitchName, BlockName or BlockSizes, not %s",
                       first.key);
}

static bool take_change(Reader *reader, G_GNUC_UNUSED Conf *conf, G_GNUC_UNUSED Field first,
                        Record *record)
{
    g_ptr_array_add(reader->records[RECORD_CHANGE], record);
    return true;
}

static bool take_amendment(Reader *reader, G_GNUC_UNUSED Conf *conf, G_GNUC_UNUSED Field first,
                           Record *record)
{
    g_ptr_array_add(reader->records[RECORD_AMENDMENT], record);
    return true;
}

/* A comment such as "# assumed (3): text" is a note with its count. */
static bool visit_note(Reader *reader, char *line, G_GNUC_UNUSED Place place,
                       G_GNUC_UNUSED void *state)
{
    for (NoteKind kind = 0; *line == '#' && kind <= NOTE_DOUBT; kind++) {
        g_autofree char *opening = g_strdup_printf("# %s (", note_kind_name(kind));
        char *rest = line;
        int64_t count = g_str_has_prefix(line, opening)
                            ? g_ascii_strtoll(line + strlen(opening), &rest, 10)
                            : 0;
        if (count > 0 && g_str_has_prefix(rest, "): "))
            notes_add(reader->site.notes, kind, "%s", rest + strlen("): "))->count = count;
    }
    return true;
}

bool slurm_conf_read(Reader *reader, const ConfigFile *file)
{
    reader->settings->place = file_start(file);
    return read_with(reader, file, take_slurm_conf);
}

bool gres_conf_read(Reader *reader, const ConfigFile *file)
{
    return read_with(reader, file, take_gres_conf);
}

bool topology_conf_read(Reader *reader, const ConfigFile *file)
{
    return read_with(reader, file, take_topology_conf);
}

bool changes_conf_read(Reader *reader, const ConfigFile *file)
{
    return read_with(reader, file, take_change);
}

bool history_conf_read(Reader *reader, const ConfigFile *file)
{
    return lines_visit(reader, file, visit_note, NULL) && read_with(reader, file, take_amendment);
}
