/* What `scontrol show nodes --json` prints, as do slurmrestd's /nodes and, before 23.02,
 * `sinfo --json`. It is put into the words of the plain dump, so the two cannot differ. */
#include "configs/formats/formats.h"

#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

static const struct {
    const char *member, *key;
    bool omits_zero;
} node_members[] = {
    {"name", "NodeName"},
    {"cores", "CoresPerSocket"},
    {"cpus", "CPUTot"},
    {"features", "AvailableFeatures"},
    {"gres", "Gres"},
    {"real_memory", "RealMemory"},
    {"sockets", "Sockets"},
    {"boards", "Boards"},
    {"specialized_cores", "CoreSpecCount", true},
    {"specialized_cpus", "CPUSpecList"},
    {"specialized_memory", "MemSpecLimit", true},
    {"res_cores_per_gpu", "RestrictedCoresPerGPU", true},
    {"threads", "ThreadsPerCore"},
    {"temporary_disk", "TmpDisk"},
    {"weight", "Weight"},
    {"partitions", "Partitions"},
    {"tres", "CfgTRES"},
};

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

/* Releases differ: a list is an array or a string with commas, and a number may be wrapped as
 * {"set": true, "number": 4}. */
static void spell(GString *text, const cJSON *value)
{
    if (cJSON_IsTrue(member(value, "set")))
        value = member(value, "number");
    if (cJSON_IsNumber(value))
        g_string_append_printf(text, "%.0f", value->valuedouble);
    else if (cJSON_IsString(value))
        g_string_append(text, value->valuestring);
    else if (cJSON_IsArray(value))
        for (const cJSON *item = value->child; item; item = item->next)
            spell(item == value->child ? text : g_string_append_c(text, ','), item);
}

static void append_node(GString *dump, const cJSON *node)
{
    g_autoptr(GString) value = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(node_members); i++) {
        spell(g_string_truncate(value, 0), member(node, node_members[i].member));
        if (value->len && !(node_members[i].omits_zero && g_str_equal(value->str, "0")))
            g_string_append_printf(dump, "%s=%s ", node_members[i].key,
                                   g_strdelimit(value->str, " \t\r\n", '_'));
    }
    /* Before 23.02 the state is in lower case, and its flags are apart. */
    spell(g_string_truncate(value, 0), member(node, "state"));
    spell(g_string_append_c(value, ','), member(node, "state_flags"));
    g_string_append_printf(dump, "State=%s",
                           g_strdelimit(g_string_ascii_up(value)->str, ", \t\r\n", '+'));
}

static int count_lines(const char *from, const char *to)
{
    int count = 0;
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

/* A shell's prompt or the headers of HTTP may come first. */
static const char *start_of_json(const char *text)
{
    g_autoptr(GRegex) opening =
        g_regex_new("^[ \\t]*(\\{|\\[\\s*\\{)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (g_regex_match(opening, text, 0, &match))
        g_match_info_fetch_pos(match, 0, &start, NULL);
    return text + start;
}

/* Each node goes on the line that it has in the file, for the sake of errors. */
static bool append_nodes(Reader *reader, const ConfigFile *file, const cJSON *nodes, GString *dump)
{
    Place place = file_start(file);
    const char *at = file->text;
    for (const cJSON *node = nodes->child; node; node = node->next) {
        /* cJSON keeps no places, so a node's line is that of a member which only nodes have. */
        const char *found = *at ? strstr(at + 1, "\"real_memory\"") : NULL;
        found = found ? found : at + strlen(at);
        int lines = count_lines(at, found);
        at = found;
        place.line += lines;
        if (!cJSON_IsString(member(node, "name")) || !*member(node, "name")->valuestring)
            return reader_fail(reader, place, "a node has no \"name\"");
        for (int i = 0; i < MAX(lines, dump->len > 0); i++)
            g_string_append_c(dump, '\n');
        append_node(dump, node);
    }
    return true;
}

bool nodes_json_read(Reader *reader, const ConfigFile *file)
{
    const char *end = file->text;
    g_autoptr(cJSON) document = cJSON_ParseWithOpts(start_of_json(file->text), &end, false);
    const cJSON *nodes = cJSON_IsArray(document) ? document : member(document, "nodes");
    Place place = file_start(file);
    place.line += count_lines(file->text, end);
    if (!document)
        return reader_fail(reader, place, "the JSON is malformed or cut short");
    if (!cJSON_IsArray(nodes) || strstr(end, "\"real_memory\""))
        return reader_fail(
            reader, place,
            "expected one list of \"nodes\", as `scontrol show nodes --json` prints");
    g_autoptr(GString) dump = g_string_new(NULL);
    if (!append_nodes(reader, file, nodes, dump))
        return false;
    ConfigFile plain = *file;
    plain.text = dump->str;
    return scontrol_read(reader, &plain);
}

bool sinfo_json_read(Reader *reader, const ConfigFile *file)
{
    return reader_fail(reader, file_start(file),
                       "since 23.02, `sinfo --json` only sums up groups of nodes; save the output "
                       "of `scontrol show nodes` instead, with or without --json");
}

bool partitions_json_read(Reader *reader, const ConfigFile *file)
{
    return reader_fail(reader, file_start(file),
                       "gresim does not read partitions as JSON, where most releases leave out "
                       "Default and PreemptMode; save `scontrol show partitions` without --json");
}
