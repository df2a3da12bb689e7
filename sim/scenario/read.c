/* Finds and reads scenario files. */
#include "sim/scenario/scenario.h"
#include "text/input.h"

typedef struct {
    Scenario *scenario;
    Input *input;
    GString *section; /* the text of the file being read; NULL outside one */
    bool in_commands, has_commands;
} ScenarioReader;

static void exchange_clear(void *data)
{
    Exchange *exchange = data;
    g_free(exchange->comments);
    g_free(exchange->command);
    g_ptr_array_unref(exchange->expected);
    g_ptr_array_unref(exchange->answer);
}

static void section_clear(void *data)
{
    ConfigFile *section = data;
    g_free((char *)section->name);
    g_free((char *)section->text);
}

static Scenario *scenario_new(const char *name)
{
    Scenario *scenario = g_new(Scenario, 1);
    *scenario = (Scenario){
        .name = g_strdup(name),
        .head = g_string_new(NULL),
        .tail = g_string_new(NULL),
        .sections = g_array_new(FALSE, FALSE, sizeof(ConfigFile)),
        .exchanges = g_array_new(FALSE, FALSE, sizeof(Exchange)),
    };
    g_array_set_clear_func(scenario->sections, section_clear);
    g_array_set_clear_func(scenario->exchanges, exchange_clear);
    return scenario;
}

void scenario_free(Scenario *scenario)
{
    g_free(scenario->name);
    g_string_free(scenario->head, TRUE);
    g_string_free(scenario->tail, TRUE);
    g_array_unref(scenario->sections);
    g_array_unref(scenario->exchanges);
    g_free(scenario);
}

const ConfigFile *scenario_section(const Scenario *scenario, const char *name)
{
    for (guint i = 0; i < scenario->sections->len; i++)
        if (g_str_equal(g_array_index(scenario->sections, ConfigFile, i).name, name))
            return &g_array_index(scenario->sections, ConfigFile, i);
    return NULL;
}

/* The NAME of a line "-- NAME --", or NULL. */
static char *section_name(const char *line)
{
    size_t length = strlen(line), frame = strlen("--  --");
    if (length <= frame || !g_str_has_prefix(line, "-- ") || !g_str_has_suffix(line, " --"))
        return NULL;
    return memchr(line + 3, ' ', length - frame) ? NULL : g_strndup(line + 3, length - frame);
}

static void close_section(ScenarioReader *reader)
{
    GArray *sections = reader->scenario->sections;
    if (reader->section)
        g_array_index(sections, ConfigFile, sections->len - 1).text =
            g_string_free(g_steal_pointer(&reader->section), FALSE);
}

static bool open_section(ScenarioReader *reader, const char *name, GError **error)
{
    Scenario *scenario = reader->scenario;
    close_section(reader);
    reader->in_commands = g_str_equal(name, "commands");
    reader->has_commands |= reader->in_commands;
    if (reader->in_commands)
        return true;
    if (scenario_section(scenario, name))
        return input_fail(reader->input, error, "a second section %s; merge the two", name);
    ConfigFile section = {g_strdup(name), NULL, scenario->name,
                          input_line_number(reader->input) + 1};
    g_array_append_val(scenario->sections, section);
    reader->section = g_string_new(NULL);
    return true;
}

static bool read_command_line(ScenarioReader *reader, const char *line, GError **error)
{
    Scenario *scenario = reader->scenario;
    GArray *exchanges = scenario->exchanges;
    if (!*line || *line == '#') {
        g_string_append_printf(scenario->tail, "%s\n", line);
    } else if (g_str_has_prefix(line, "$ ")) {
        Exchange exchange = {
            g_strdup(scenario->tail->str), g_strdup(line + 2), input_line_number(reader->input),
            g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
        g_array_append_val(exchanges, exchange);
        g_string_truncate(scenario->tail, 0);
    } else if (exchanges->len == 0) {
        return input_fail(reader->input, error, "\"%s\" is no command; one begins with \"$ \"",
                          line);
    } else {
        g_ptr_array_add(g_array_index(exchanges, Exchange, exchanges->len - 1).expected,
                        g_strdup(line));
        scenario->names_anomalies |= g_str_has_prefix(line, "anomaly ");
    }
    return true;
}

static bool read_line(ScenarioReader *reader, const char *line, GError **error)
{
    g_autofree char *name = section_name(line);
    if (name && !open_section(reader, name, error))
        return false;
    if (reader->in_commands)
        return name || read_command_line(reader, line, error);
    g_string_append_printf(reader->scenario->head, "%s\n", line);
    if (reader->section && !name)
        g_string_append_printf(reader->section, "%s\n", line);
    return true;
}

static Scenario *read_input(Input *input, GError **error)
{
    g_autoptr(Scenario) scenario = scenario_new(input_name(input));
    g_autoptr(GError) problem = NULL;
    ScenarioReader reader = {scenario, input};
    size_t length;
    char *line = input_line(input, &length, &problem);
    while (line && read_line(&reader, g_strchomp(line), &problem))
        line = input_line(input, &length, &problem);
    close_section(&reader);
    if (!problem && !reader.has_commands)
        fail(&problem, "%s: no line \"-- commands --\", so this is no scenario", scenario->name);
    if (!problem)
        return g_steal_pointer(&scenario);
    g_propagate_error(error, g_steal_pointer(&problem));
    return NULL;
}

Scenario *scenario_read(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    return input ? read_input(input, error) : NULL;
}

Scenario *scenario_parse(const char *name, const char *text, GError **error)
{
    g_autoptr(Input) input = input_from_text(name, text, strlen(text), 1);
    return read_input(input, error);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool scenario_find(const char *path, GPtrArray *found, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(found, g_strdup(path));
        return true;
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder))
        g_ptr_array_add(entries, g_build_filename(path, name, NULL));
    g_ptr_array_sort(entries, compare_paths);
    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        bool wanted = g_file_test(entry, G_FILE_TEST_IS_DIR)
                          ? !g_file_test(entry, G_FILE_TEST_IS_SYMLINK)
                          : g_str_has_suffix(entry, ".scenario");
        if (wanted && !scenario_find(entry, found, error))
            return false;
    }
    return true;
}
