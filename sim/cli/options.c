#include "sim/cli/options.h"

#include "reports/output.h"
#include "sim/cli/plan_options.h"
#include "sim/cli/print.h"
#include "sim/cli/study_options.h"
#include "sim/study/setup.h"

#include <string.h>
#include <sys/stat.h>

SharedOptions shared_options;

static gboolean take_zone(G_GNUC_UNUSED const char *option, const char *name,
                          G_GNUC_UNUSED void *data, GError **error)
{
    /* GLib answers a name that it does not know with UTC. */
    GTimeZone *zone = g_time_zone_new(name);
    bool unknown =
        strcmp(g_time_zone_get_abbreviation(zone, 0), "UTC") == 0 && !g_str_has_suffix(name, "UTC");
    g_clear_pointer(&shared_options.zone, g_time_zone_unref);
    shared_options.zone = zone;
    g_free(shared_options.zone_name);
    shared_options.zone_name = g_strdup(name);
    return !unknown ||
           fail(error, "unknown time zone \"%s\"; try a name like Europe/Paris, or +01:00", name);
}

static const struct {
    OptionGroups group;
    GOptionEntry entry;
} table[] = {
    {TAKES_CONFIG,
     {"config", 0, 0, G_OPTION_ARG_FILENAME, &shared_options.config,
      "A slurm.conf, or a folder with one or with scontrol dumps", "PATH"}},
    {TAKES_CONFIG,
     {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &shared_options.overrides,
      "Change a setting without editing its file (repeatable)", "KEY=VALUE"}},
    {TAKES_CONFIG,
     {"proposal", 0, 0, G_OPTION_ARG_FILENAME, &shared_options.proposal,
      "Make the changes of this edited copy of slurm.conf, or of its folder", "PATH"}},
    {TAKES_CONFIG,
     {"timezone", 0, 0, G_OPTION_ARG_CALLBACK, OPTION_CALLBACK(take_zone),
      "The zone of times written without one (default UTC)", "ZONE"}},
    {TAKES_TRACE,
     {"columns", 0, 0, G_OPTION_ARG_FILENAME, &shared_options.columns,
      "The columns of a trace without a header, or Submit=NAME,... for your own", "A,B,..."}},
    {TAKES_TRACE,
     {"delimiter", 0, 0, G_OPTION_ARG_FILENAME, &shared_options.delimiter,
      "What separates the trace's columns", "TEXT"}},
    {TAKES_TRACE,
     {"rewrite", 0, 0, G_OPTION_ARG_FILENAME, &shared_options.rewrites,
      "Rules that rewrite requests (default: " REWRITES_FILE_NAME " in the configuration)",
      "FILE"}},
    {TAKES_JSON, {"json", 0, 0, G_OPTION_ARG_NONE, &shared_options.json, "Print JSON"}},
    {TAKES_FORCE,
     {"force", 0, 0, G_OPTION_ARG_NONE, &shared_options.force, "Replace an existing output file"}},
};

static void append_entries(GArray *entries, const GOptionEntry *more)
{
    for (; more && more->long_name; more++)
        g_array_append_vals(entries, more, 1);
}

GOptionEntry *options_of(const Command *command)
{
    GArray *entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    append_entries(entries, command->options);
    append_entries(entries, command->groups & TAKES_STUDY ? study_entries : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (command->groups & table[i].group)
            g_array_append_vals(entries, &table[i].entry, 1);
    append_entries(entries, command->groups & TAKES_DOCUMENT ? print_options : NULL);
    append_entries(entries, command->groups & TAKES_PLAN ? plan_options : NULL);
    return (GOptionEntry *)g_array_free(entries, FALSE);
}

ConfigSource options_config_source(void)
{
    return (ConfigSource){.path = shared_options.config,
                          .overrides = (const char *const *)shared_options.overrides,
                          .zone = shared_options.zone};
}

static char *find_rewrites(const char *config)
{
    if (!config)
        return NULL;
    g_autofree char *folder =
        g_file_test(config, G_FILE_TEST_IS_DIR) ? g_strdup(config) : g_path_get_dirname(config);
    g_autofree char *path = g_build_filename(folder, REWRITES_FILE_NAME, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

const char *options_rewrites(void)
{
    if (!shared_options.rewrites)
        shared_options.rewrites = find_rewrites(shared_options.proposal);
    if (!shared_options.rewrites)
        shared_options.rewrites = find_rewrites(shared_options.config);
    return shared_options.rewrites;
}

TraceSource options_trace_source(const char *const *paths, const Site *site)
{
    return (TraceSource){.paths = paths,
                         .columns = shared_options.columns,
                         .delimiter = shared_options.delimiter,
                         .zone = shared_options.zone,
                         .site = site,
                         .rewrites = options_rewrites()};
}

Site *options_read_site(GError **error)
{
    if (!shared_options.config) {
        fail(error, "name the cluster with --config PATH, such as --config /etc/slurm");
        return NULL;
    }
    ConfigSource source = options_config_source();
    if (!shared_options.proposal)
        return site_read(&source, error);
    g_autoptr(Site) original = read_past_site(&source, error);
    source.path = shared_options.proposal;
    source.original = original;
    return original ? site_read(&source, error) : NULL;
}

static bool stat_of(const char *path, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(0, status) : stat(path, status)) == 0;
}

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat_of(a, &first) && stat_of(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Also if neither exists yet. */
static bool same_path(const char *a, const char *b)
{
    g_autofree char *folder = g_path_get_dirname(a), *other_folder = g_path_get_dirname(b);
    g_autofree char *name = g_path_get_basename(a), *other_name = g_path_get_basename(b);
    return same_file(a, b) || (strcmp(name, other_name) == 0 && same_file(folder, other_folder));
}

/* A folder that is given as a trace may hold the databases of its runs, but nothing else in it is
 * an output. */
static bool is_in_folder(const char *path, const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return !g_str_has_suffix(path, ".db") && same_file(parent, folder);
}

static bool is_file_of(const Site *site, const char *path)
{
    int count = 0;
    const ConfigFile *files = site ? site_files(site, &count) : NULL;
    for (int i = 0; i < count; i++)
        if (same_file(files[i].origin ? files[i].origin : files[i].name, path))
            return true;
    return false;
}

static bool is_in_config(const char *path)
{
    ConfigSource source = options_config_source();
    g_autoptr(Site) site = options_read_site(NULL);
    g_autoptr(Site) original = shared_options.proposal ? read_past_site(&source, NULL) : NULL;
    return is_file_of(site, path) || is_file_of(original, path) ||
           (options_rewrites() && same_file(options_rewrites(), path));
}

bool options_spare_inputs(const char *path, const char *const *inputs, GError **error)
{
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS), is_input = exists && is_in_config(path);
    for (; inputs && *inputs; inputs++)
        is_input = is_input || same_path(path, *inputs) || (exists && is_in_folder(path, *inputs));
    return !is_input || fail(error, "%s is an input of this command; choose another name", path);
}

bool options_may_write(const char *path, const char *const *inputs, GError **error)
{
    return !path || (options_spare_inputs(path, inputs, error) &&
                     output_check(path, shared_options.force, error));
}
