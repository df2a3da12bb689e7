/* Which files make up a site. Slurm's own are known by name, and the output of its commands by what
 * it begins with. Each file that is used is kept in memory, from where it can be read again. */
#include "configs/formats/formats.h"

#include "text/input.h"

#include <stdio.h>

enum { MAX_FILE_BYTES = 32 << 20, HEAD_BYTES = 8192, SETTINGS_BYTES = 32768, MAX_INCLUDES = 10000 };

typedef struct {
    const char *name;   /* Slurm's name for the file; or NULL */
    const char *head;   /* a regular expression for the beginning of a file of any name; or NULL */
    FormatReader *read; /* NULL for a table that lacks a column which those above it need */
    unsigned supplies;  /* the kinds of record: it is passed over if an earlier file had one */
    bool repeats;       /* several such files add up */
    bool is_log; /* it may be of any size, and is not kept: history.conf has what it implies */
} ConfigFormat;

#define KIND(kind) (1U << RECORD_##kind)
#define SETTINGS KIND(KINDS)
#define MARGIN "^[ \\t]*"
#define HEADER(columns) "^(?!.*(\\bJob ?ID|\\bElapsed|[.#:=]))" columns
#define COLUMN(name) "(?=.*\\b" name "\\b)"
#define JSON_WITH(member) MARGIN "[{[][\\s\\S]*\"" member "\"\\s*:"
#define LIMITS "(Grp|Max|Min)(TRES|Jobs|Submit|Wall|CPUs|Nodes)\\w*"

static bool resources_read(Reader *reader, const ConfigFile *file)
{
    return reader_not_modelled(reader, "hierarchical resources (%s)", file->name);
}

static void swap_records(Reader *reader, RecordKind a, RecordKind b)
{
    GPtrArray *records = reader->records[a];
    reader->records[a] = reader->records[b];
    reader->records[b] = records;
}

/* Beside accounts.cfg, the table only tells where deleted users and accounts were. */
static bool associations_read(Reader *reader, const ConfigFile *file)
{
    if (!reader->records[RECORD_ACCOUNT]->len)
        return association_table_read(reader, file);
    swap_records(reader, RECORD_ACCOUNT, RECORD_LISTED_ACCOUNT);
    swap_records(reader, RECORD_USER, RECORD_LISTED_USER);
    if (!association_table_read(reader, file)) {
        reader_skip(reader, "%s", reader->error->message);
        g_clear_error(&reader->error);
    }
    swap_records(reader, RECORD_ACCOUNT, RECORD_LISTED_ACCOUNT);
    swap_records(reader, RECORD_USER, RECORD_LISTED_USER);
    return true;
}

/* In the order of reading. */
static const ConfigFormat formats[] = {
    {"slurm.conf", NULL, slurm_conf_read},
    {NULL, MARGIN "Configuration data as of", scontrol_read, SETTINGS},
    {NULL, MARGIN "NodeName=(.*\\R)?.*\\b(CPUTot|CfgTRES)=", scontrol_read, KIND(NODE)},
    {NULL, MARGIN "PartitionName=\\S+\\s+(AllowGroups|AllocNodes)=[\\s\\S]*\\bPreemptMode=",
     scontrol_read, KIND(PARTITION)},
    {NULL, HEADER(COLUMN("sn") COLUMN("cpu_milli")), alibaba_nodes_read, KIND(NODE)},
    {NULL, JSON_WITH("real_memory"), nodes_json_read, KIND(NODE)},
    {NULL, JSON_WITH("sinfo"), sinfo_json_read, KIND(NODE)},
    {NULL, JSON_WITH("allowed_allocation\\w*"), partitions_json_read, KIND(PARTITION)},
    {"gres.conf", NULL, gres_conf_read},
    {"topology.yaml", NULL, topology_yaml_read},
    {"topology.conf", NULL, topology_conf_read, KIND(SWITCH) | KIND(BLOCK)},
    {NULL, MARGIN "(SwitchName=\\S+ Level|BlockName=\\S+ BlockIndex)=", scontrol_read,
     KIND(SWITCH) | KIND(BLOCK)},
    {"accounts.cfg", "^(Cluster|QOS) - \\S", accounts_read},
    {NULL,
     HEADER(COLUMN("Account") COLUMN("User")
                COLUMN("(Share|" LIMITS ")") "(?!.*Raw ?(Usage|Shares))"),
     associations_read},
    {NULL, HEADER(COLUMN("Node ?Name") COLUMN("Time ?Start") COLUMN("State")), event_table_read,
     .repeats = true},
    {NULL, HEADER(COLUMN("Cluster ?Nodes") COLUMN("Time ?Start")), event_table_read,
     .repeats = true},
    {NULL, HEADER(COLUMN("Time(Stamp)?") COLUMN("Action") COLUMN("(Actor|Where|Info)")),
     transactions_read, .repeats = true, .is_log = true},
    {NULL, "^\\W*Type\\W+Name\\W+ID\\W*$", tres_table_read, .repeats = true},
    {"groups.txt", NULL, groups_read},
    {"changes.conf", NULL, changes_conf_read},
    {HISTORY_FILE_NAME, NULL, history_conf_read},
    {NULL, MARGIN "ReservationName=\\S+ StartTime=", scontrol_read, .repeats = true},
    {NULL, HEADER(COLUMN("Name") COLUMN("Node ?Name") COLUMN("Time ?Start")),
     reservation_table_read, .repeats = true},
    {NULL, HEADER("(?=(\\W*|.*[|;,\\t]\"?)Name\\b)" COLUMN("(Priority|" LIMITS ")")),
     qos_table_read, KIND(QOS)},
    {NULL, HEADER(COLUMN("Account") COLUMN("Raw ?Usage")), sshare_read},
    {NULL, MARGIN "LicenseName=\\S+\\s+Total=", scontrol_read},
    {"resources.yaml", NULL, resources_read},
    {NULL, "^sdiag output at", sdiag_read, .repeats = true},
    {NULL,
     HEADER("(?=.*([|;\\t]|\\w,\\w|\\w  ))" COLUMN("(Time ?Start|Raw ?(Shares|Usage)|" LIMITS ")")),
     NULL, .repeats = true},
    {NULL,
     HEADER(COLUMN("Account") COLUMN("User")
                COLUMN("(QOS|Partition|Cluster)") "(?!.*\\b(Submit|Start|State)\\b)"),
     NULL, .repeats = true},
};

static const ConfigFormat *const slurm_conf = &formats[0];

/* Hides passwords, since a run's database keeps these files and may be shared. */
static char *without_passwords(const char *text)
{
    g_autoptr(GRegex) password =
        g_regex_new("(\\b\\w{1,32}Pass[ \\t]*=[ \\t]*)(\"[^\"\\n]*\"|\\S+)",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    char *hidden = strcasestr(text, "pass")
                       ? g_regex_replace(password, text, -1, 0, "\\1hidden", 0, NULL)
                       : NULL;
    return hidden ? hidden : g_strdup(text);
}

bool files_load(Reader *reader, ConfigFile *file)
{
    if (file->text) {
        file->text = reader_keep(reader, g_strdup(file->text));
    } else {
        g_autoptr(Input) input = input_open(file->origin, &reader->error);
        g_autoptr(GString) text = g_string_new(NULL);
        size_t length;
        for (const char *line; input && (line = input_line(input, &length, &reader->error));) {
            if (text->len + length > MAX_FILE_BYTES)
                return input_fail(input, &reader->error, "the file is larger than %d MB",
                                  MAX_FILE_BYTES >> 20);
            g_string_append_c(g_string_append(text, line), '\n');
        }
        if (reader->error)
            return false;
        file->text = reader_keep(reader, without_passwords(text->str));
    }
    file->name = reader_text(reader, file->name);
    file->origin = file->origin ? reader_text(reader, file->origin) : NULL;
    g_array_append_vals(reader->files, file, 1);
    return true;
}

const ConfigFile *find_file(const GArray *files, const char *name)
{
    EACH_VALUE (ConfigFile, file, files)
        if (g_str_equal(file->name, name))
            return file;
    return NULL;
}

/* A copy of /etc/slurm still says /etc/slurm in its Includes, so the copy's own files come first:
 * the longest tail of the name that exists in the folder. */
static char *locate(const char *folder, const char *name)
{
    for (const char *tail = name; tail; tail = strchr(tail + 1, '/')) {
        g_autofree char *path = g_build_filename(folder, tail, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
        if (!*tail)
            break;
    }
    return g_path_is_absolute(name) && g_file_test(name, G_FILE_TEST_IS_REGULAR) ? g_strdup(name)
                                                                                 : NULL;
}

bool files_include(Reader *reader, const char *name, Place from, ConfigFile *file)
{
    const ConfigFile *known = find_file(reader->included, name);
    if (++reader->include_count > MAX_INCLUDES)
        return reader_fail(reader, from, "more than %d Includes", MAX_INCLUDES);
    if (known) {
        *file = *known;
        return reader_spend(reader, (int64_t)strlen(file->text), from);
    }
    g_autofree char *base = g_path_get_basename(name);
    g_autofree char *path = reader->folder ? locate(reader->folder, name) : NULL;
    if (!path && !(known = find_file(reader->offered, name)))
        known = find_file(reader->offered, base);
    if (!known && !path)
        return reader_fail(
            reader, from, "cannot find the included file %s; put %s beside slurm.conf", name, base);
    *file = known ? *known : (ConfigFile){.origin = path};
    file->name = name;
    if (!files_load(reader, file))
        return false;
    g_array_append_vals(reader->included, file, 1);
    return true;
}

static bool head_matches(const ConfigFormat *format, const char *head)
{
    g_autofree char *start = g_strndup(head, HEAD_BYTES);
    return g_regex_match_simple(format->head, start,
                                G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* The beginning of a file that is not plain text, without its NULs: so a table in UTF-16 is still
 * known, and refused. Of any other such file, binary data is passed over in silence. */
static const char *head_of_unreadable(Reader *reader, const char *path, const GError *cause)
{
    char bytes[HEAD_BYTES];
    FILE *stream = fopen(path, "rb");
    size_t count = stream ? fread(bytes, 1, HEAD_BYTES, stream) : 0, kept = 0;
    if (stream)
        (void)fclose(stream);
    for (size_t i = 0; i < count; i++)
        if (g_ascii_isprint(bytes[i]) || g_ascii_isspace(bytes[i]))
            bytes[kept++] = bytes[i];
    if (!strstr(cause->message, "NUL byte"))
        reader_skip(reader, "%s", cause->message);
    return reader_keep(reader, g_strndup(bytes, kept));
}

/* Traces and stored scripts hold users' own text, which may look like anything. */
static bool is_of_jobs(const char *head)
{
    return g_str_has_prefix(head, "JobID") || g_str_has_prefix(head, "Batch Script for ");
}

/* NULL for a file that is no part of the site. */
static const ConfigFormat *format_of(Reader *reader, const ConfigFile *file)
{
    const ConfigFormat *end = formats + G_N_ELEMENTS(formats);
    for (const ConfigFormat *format = formats; format < end; format++)
        if (format->name && g_str_equal(format->name, file->name))
            return format;
    if (g_regex_match_simple("^\\.|\\.(conf|key|pem|db|bak|old|orig|save|example|rpmnew|rpmsave|"
                             "dpkg-\\w+|log|html|sh|py|lua|md)$|~$",
                             file->name, G_REGEX_RAW, 0))
        return NULL;
    g_autoptr(GError) fault = NULL;
    g_autoptr(Input) input = file->text ? NULL : input_open(file->origin, &fault);
    size_t length;
    const char *head = input ? input_peek(input, HEAD_BYTES, &length, &fault) : file->text;
    if (fault)
        head = head_of_unreadable(reader, file->origin, fault);
    if (head && is_of_jobs(head))
        return NULL;
    for (const ConfigFormat *format = formats; head && format < end; format++)
        if (format->head && head_matches(format, head))
            return format;
    return NULL;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const ConfigFile *)a)->name, ((const ConfigFile *)b)->name);
}

/* Notepad, and many a mail program, add .txt to a file's name. */
static const char *name_meant(Reader *reader, const ConfigFile *file)
{
    if (!g_str_has_suffix(file->name, ".txt"))
        return file->name;
    g_autofree char *stem = g_strndup(file->name, strlen(file->name) - strlen(".txt"));
    g_autofree char *rival = g_build_filename(reader->folder, stem, NULL);
    for (const ConfigFormat *format = formats; format < formats + G_N_ELEMENTS(formats); format++)
        if (g_strcmp0(format->name, stem) == 0 && !g_file_test(rival, G_FILE_TEST_EXISTS) &&
            !format_of(reader, file))
            return format->name;
    return file->name;
}

/* Lists the folder's files. A file that --config names comes first, and takes the place of the
 * folder's slurm.conf unless its content shows another format. */
static bool offer_folder(Reader *reader, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(&reader->error, "%s: no such file or folder", path);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    reader->folder = reader_keep(reader, is_folder ? g_strdup(path) : g_path_get_dirname(path));
    const char *named = is_folder ? NULL : reader_keep(reader, g_path_get_basename(path));
    g_autoptr(GDir) folder = g_dir_open(reader->folder, 0, is_folder ? &reader->error : NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        ConfigFile file = {reader_text(reader, name), NULL,
                           reader_keep(reader, g_build_filename(reader->folder, name, NULL))};
        if (!g_file_test(file.origin, G_FILE_TEST_IS_REGULAR) || g_strcmp0(name, named) == 0)
            continue;
        file.name = name_meant(reader, &file);
        if (!named || !g_str_equal(file.name, slurm_conf->name))
            g_array_append_val(reader->offered, file);
    }
    g_array_sort(reader->offered, by_name);
    if (named) {
        ConfigFile file = {named, NULL, path};
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !format_of(reader, &file))
            file.name = slurm_conf->name;
        g_array_prepend_val(reader->offered, file);
    }
    return !reader->error;
}

const char *files_name_like(const char *name)
{
    for (const ConfigFormat *format = formats; format < formats + G_N_ELEMENTS(formats); format++)
        if (format->name && strncmp(name, format->name, strcspn(format->name, ".")) == 0 &&
            strstr(name, strchr(format->name, '.')))
            return format->name;
    return NULL;
}

static bool is_needed(const Reader *reader, const ConfigFormat *format)
{
    /* slurm.conf does not list the dynamic nodes that MaxNodeCount makes room for. */
    const GPtrArray *nodes = reader->records[RECORD_NODE];
    bool has_dump = nodes->len && ((const Record *)nodes->pdata[nodes->len - 1])->dumped;
    if (format->supplies == KIND(NODE) && !has_dump &&
        (format->read == scontrol_read || format->read == nodes_json_read) &&
        !reader->settings->dumped && record_value(reader->settings, "MaxNodeCount"))
        return true;
    for (int kind = 0; kind < RECORD_KINDS; kind++)
        if ((format->supplies >> kind & 1) && reader->records[kind]->len)
            return false;
    return !(format->supplies & SETTINGS) || !find_file(reader->files, slurm_conf->name);
}

/* Usage after the jobs have run would count each of them twice. */
static bool is_too_late(Reader *reader, const ConfigFormat *format, const ConfigFile *file)
{
    if (format->read != sshare_read ||
        !g_regex_match_simple("(^|[^a-z])(end|after|final|now|current|today)([^a-z]|$)", file->name,
                              G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return false;
    reader_skip(reader, "%s, whose name says that it is not the usage at the start", file->name);
    return true;
}

/* Of several files of one format, this reads the one given as --config, or with Slurm's name. */
static bool read_format(Reader *reader, const ConfigFormat *format, const GPtrArray *found,
                        bool named)
{
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(ConfigFile));
    for (guint i = 0; i < found->len && is_needed(reader, format); i++) {
        const ConfigFile *file = &g_array_index(reader->offered, ConfigFile, i);
        if (found->pdata[i] != format || find_file(reader->included, file->name) ||
            is_too_late(reader, format, file))
            continue;
        bool meant = (named && i == 0) || g_strcmp0(format->name, file->name) == 0;
        if (meant && !format->repeats)
            g_array_set_size(files, 0);
        g_array_append_vals(files, file, 1);
        if (meant && !format->repeats)
            break;
    }
    const ConfigFile *rivals = (const ConfigFile *)(void *)files->data;
    if (files->len > 1 && !format->repeats) {
        const char *both = reader_format(reader, "%s and %s", file_start(&rivals[0]).file,
                                         file_start(&rivals[1]).file);
        if ((named && found->pdata[0] != slurm_conf) ||
            (format->read == associations_read && reader->records[RECORD_ACCOUNT]->len))
            return reader_skip(reader, "%s, which tell the same thing", both);
        return fail(&reader->error, "%s tell the same thing; keep one in the folder%s", both,
                    format->supplies == KIND(NODE) && !named ? ", or give it as --config" : "");
    }
    EACH_VALUE (ConfigFile, file, files)
        if (!format->read)
            reader_skip(reader,
                        "%s, a table of sacctmgr or sshare that lacks a column that gresim "
                        "needs; export it without format=",
                        file->name);
        else if (!(format->is_log || files_load(reader, file)) || !format->read(reader, file))
            return false;
    return true;
}

/* Keeps a dump beside slurm.conf, whose differences show what `scontrol update` changed. Of several
 * such dumps none is kept, since the latest is not known. */
static void set_dump_aside(Reader *reader, const ConfigFormat *format, const GPtrArray *found)
{
    if (format->read != scontrol_read ||
        !(format->supplies & (SETTINGS | KIND(NODE) | KIND(PARTITION))) ||
        !find_file(reader->files, slurm_conf->name) ||
        (format->supplies == KIND(PARTITION) && is_needed(reader, format)))
        return;
    const ConfigFile *dump = NULL;
    int count = 0;
    for (guint i = 0; i < found->len; i++)
        if (found->pdata[i] == format && !count++)
            dump = &g_array_index(reader->offered, ConfigFile, i);
    if (count == 1 && dump->origin && !dump->text)
        g_array_append_vals(reader->dumps,
                            &(ConfigFile){dump->name, NULL, reader_text(reader, dump->origin)}, 1);
}

/* Only scontrol's dumps name Slurm's release, and beside slurm.conf they are not otherwise read. */
static const char *find_release(Reader *reader, const GPtrArray *found)
{
    g_autoptr(GRegex) release =
        g_regex_new("(?:SLURM_VERSION *= *| Version=)(\\d+\\.\\d+[\\w.-]*)", G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < found->len; i++) {
        const ConfigFormat *format = found->pdata[i];
        const ConfigFile *file = &g_array_index(reader->offered, ConfigFile, i);
        if (!format || format->read != scontrol_read)
            continue;
        g_autoptr(Input) input = file->text ? NULL : input_open(file->origin, NULL);
        size_t length;
        const char *head = input ? input_peek(input, SETTINGS_BYTES, &length, NULL) : file->text;
        g_autoptr(GMatchInfo) match = NULL;
        if (head && g_regex_match(release, head, 0, &match))
            return reader_keep(reader, g_match_info_fetch(match, 1));
    }
    return NULL;
}

bool files_read(Reader *reader, const ConfigSource *source)
{
    reader->offered = reader_array(reader, sizeof(ConfigFile));
    reader->included = reader_array(reader, sizeof(ConfigFile));
    if (!source->path)
        g_array_append_vals(reader->offered, source->files, source->file_count);
    else if (!offer_folder(reader, source->path))
        return false;
    bool named = source->path && !g_str_equal(source->path, reader->folder);
    bool is_proposal = source->path && source->original;
    if (is_proposal)
        proposal_offer_original(reader, source->original, named);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    EACH_VALUE (ConfigFile, file, reader->offered)
        g_ptr_array_add(found, (void *)format_of(reader, file));
    for (const ConfigFormat *format = formats; format < formats + G_N_ELEMENTS(formats); format++) {
        set_dump_aside(reader, format, found);
        if (!read_format(reader, format, found, named))
            return false;
    }
    if ((is_proposal && !proposal_check_is_read(reader, source->path, named)) ||
        !associations_complete(reader))
        return false;
    if (is_proposal)
        proposal_doubt_unread_edits(reader, source->original, found);
    reader->site.release = find_release(reader, found);
    transactions_complete(reader);
    if (find_file(reader->files, slurm_conf->name))
        return true;
    if (!reader->records[RECORD_NODE]->len)
        return fail(&reader->error,
                    "%s: found neither slurm.conf nor the output of `scontrol show nodes`",
                    source->path ? source->path : "the configuration");
    scontrol_complete(reader);
    return true;
}
