/* Which files make up a site. Slurm's own are known by name, and the output of its commands by what
 * it begins with. Each file that is used is kept in memory, from where it can be read again. */
#include "configs/formats/formats.h"

#include "text/input.h"

enum { MAX_FILE_BYTES = 256 << 20, HEAD_BYTES = 4096, MAX_INCLUDES = 10000 };

typedef struct {
    const char *name; /* or NULL, and */
    const char *head; /* a regular expression that the file's beginning matches */
    FormatReader *read;
} Format;

/* In the order of reading. */
static const Format formats[] = {
    {"slurm.conf", NULL, slurm_conf_read},
    {"gres.conf", NULL, gres_conf_read},
    {"topology.conf", NULL, topology_conf_read},
    {"accounts.cfg", NULL, accounts_read},
};

static const Format *const slurm_conf = &formats[0];

/* A run's database keeps these files, and is passed around. */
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

/* Gives a file on disk its text, and keeps the file. */
static bool load(Reader *reader, ConfigFile *file)
{
    if (file->text) {
        file->text = reader_keep(reader, g_strdup(file->text));
    } else {
        g_autoptr(Input) input = input_open(file->origin, &reader->error);
        g_autoptr(GString) text = g_string_new(NULL);
        size_t length;
        for (const char *line; input && (line = input_line(input, &length, &reader->error));) {
            if (text->len + length > MAX_FILE_BYTES || strlen(line) != length)
                return input_fail(input, &reader->error, "%s",
                                  strlen(line) != length ? "this is not a text file"
                                                         : "the file is larger than 256 MB");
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

static const ConfigFile *find_file(const GArray *files, const char *name)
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
    if (!reader->folder && !(known = find_file(reader->offered, name)))
        known = find_file(reader->offered, base);
    if (!known && !path)
        return reader_fail(reader, from, "cannot find the included file %s; put %s beside this one",
                           name, base);
    *file = known ? *known : (ConfigFile){.origin = path};
    file->name = name;
    if (!load(reader, file))
        return false;
    g_array_append_vals(reader->included, file, 1);
    return true;
}

static bool head_matches(const Format *format, const char *head)
{
    g_autofree char *start = g_strndup(head, HEAD_BYTES);
    return g_regex_match_simple(format->head, start,
                                G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* NULL for a file that is no part of the site. */
static const Format *format_of(const ConfigFile *file)
{
    const Format *end = formats + G_N_ELEMENTS(formats);
    for (const Format *format = formats; format < end; format++)
        if (format->name && g_str_equal(format->name, file->name))
            return format;
    if (g_regex_match_simple("^\\.|\\.(conf|key|pem|db|bak|old|orig|sh|py|lua|md)$|~$", file->name,
                             G_REGEX_RAW, 0))
        return NULL;
    g_autoptr(Input) input = file->text ? NULL : input_open(file->origin, NULL);
    size_t length;
    const char *head = input ? input_peek(input, HEAD_BYTES, &length, NULL) : file->text;
    for (const Format *format = formats; head && format < end; format++)
        if (format->head && head_matches(format, head))
            return format;
    return NULL;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const ConfigFile *)a)->name, ((const ConfigFile *)b)->name);
}

/* A file that is named outright is the slurm.conf, whatever it is called. */
static bool offer_folder(Reader *reader, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(&reader->error, "%s: no such file or folder", path);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    reader->folder = reader_keep(reader, is_folder ? g_strdup(path) : g_path_get_dirname(path));
    g_autofree char *named = is_folder ? NULL : g_path_get_basename(path);
    g_autoptr(GDir) folder = g_dir_open(reader->folder, 0, is_folder ? &reader->error : NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        ConfigFile file = {reader_text(reader, name), NULL,
                           reader_keep(reader, g_build_filename(reader->folder, name, NULL))};
        bool replaced = named && (g_str_equal(name, named) || g_str_equal(name, slurm_conf->name));
        if (!replaced && g_file_test(file.origin, G_FILE_TEST_IS_REGULAR))
            g_array_append_val(reader->offered, file);
    }
    g_array_sort(reader->offered, by_name);
    if (named)
        g_array_prepend_vals(reader->offered, &(ConfigFile){slurm_conf->name, NULL, path}, 1);
    return !reader->error;
}

bool files_read(Reader *reader, const ConfigSource *source)
{
    reader->offered = reader_array(reader, sizeof(ConfigFile));
    reader->included = reader_array(reader, sizeof(ConfigFile));
    if (!source->path)
        g_array_append_vals(reader->offered, source->files, source->file_count);
    else if (!offer_folder(reader, source->path))
        return false;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    EACH_VALUE (ConfigFile, file, reader->offered)
        g_ptr_array_add(found, (void *)format_of(file));
    for (const Format *format = formats; format < formats + G_N_ELEMENTS(formats); format++)
        for (guint i = 0; i < found->len; i++) {
            ConfigFile file = g_array_index(reader->offered, ConfigFile, i);
            if (found->pdata[i] == format && !find_file(reader->included, file.name) &&
                !(load(reader, &file) && format->read(reader, &file)))
                return false;
        }
    return find_file(reader->files, slurm_conf->name) || reader->records[RECORD_NODE]->len ||
           fail(&reader->error,
                "%s holds neither slurm.conf nor the output of `scontrol show "
                "nodes`",
                source->path ? source->path : "the configuration");
}
