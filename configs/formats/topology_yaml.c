/* topology.yaml: a list of topologies, of which gresim takes the cluster's default. */
#include "configs/formats/formats.h"

#include <yaml.h>

/* libyaml takes time that grows with the square of the nesting. */
enum { MAX_YAML_DEPTH = 64 };

typedef struct {
    Reader *reader;
    const ConfigFile *file;
    yaml_document_t document;
} Yaml;

static Place place_at(const Yaml *yaml, yaml_mark_t mark)
{
    Place place = file_start(yaml->file);
    place.line += (int)mark.line;
    return place;
}

/* Each of these takes NULL, or a node of another type, as empty. */
static const char *scalar(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static yaml_node_t *item(Yaml *yaml, const yaml_node_t *list, int index)
{
    if (!list || list->type != YAML_SEQUENCE_NODE ||
        index >= list->data.sequence.items.top - list->data.sequence.items.start)
        return NULL;
    return yaml_document_get_node(&yaml->document, list->data.sequence.items.start[index]);
}

static yaml_node_t *member(Yaml *yaml, const yaml_node_t *map, const char *key)
{
    if (!map || map->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
         pair < map->data.mapping.pairs.top; pair++)
        if (g_str_equal(scalar(yaml_document_get_node(&yaml->document, pair->key)), key))
            return yaml_document_get_node(&yaml->document, pair->value);
    return NULL;
}

/* A scalar, or a list of them with commas between. */
static const char *joined(Yaml *yaml, const yaml_node_t *node)
{
    g_autoptr(GString) text = g_string_new(scalar(node));
    for (int i = 0; item(yaml, node, i) && text->len < MAX_ITEMS; i++)
        g_string_append_printf(text, "%s%s", i ? "," : "", scalar(item(yaml, node, i)));
    return reader_text(yaml->reader, text->str);
}

static bool read_units(Yaml *yaml, const yaml_node_t *list, RecordKind kind, const char *name_key)
{
    const yaml_node_t *unit;
    for (int i = 0; i <= MAX_SWITCHES && (unit = item(yaml, list, i)); i++) {
        Place place = place_at(yaml, unit->start_mark);
        const char *name = scalar(member(yaml, unit, name_key));
        if (!*name)
            return reader_fail(yaml->reader, place, "expected `%s: NAME`", name_key);
        Record *record = reader_add(yaml->reader, kind, name, place);
        const char *nodes = joined(yaml, member(yaml, unit, "nodes"));
        const char *children = joined(yaml, member(yaml, unit, "children"));
        record_set(record, (Field){"Nodes", nodes, place});
        record_set(record, (Field){"Switches", children, place});
        if (!reader_spend(yaml->reader, (int64_t)(strlen(nodes) + strlen(children)) / 16, place))
            return false;
    }
    return true;
}

static bool read_topology(Yaml *yaml, const yaml_node_t *topology)
{
    static const char *const kinds[] = {"tree", "block", "flat", "ring", "torus3d"};
    Reader *reader = yaml->reader;
    Place place = place_at(yaml, topology->start_mark);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const yaml_node_t *body = member(yaml, topology, kinds[i]);
        if (!body)
            continue;
        reader->block_sizes =
            (Field){"block_sizes", joined(yaml, member(yaml, body, "block_sizes")), place};
        return reader_set(reader, reader->settings, "TopologyPlugin",
                          reader_format(reader, "topology/%s", kinds[i]), place) &&
               read_units(yaml, member(yaml, body, "switches"), RECORD_SWITCH, "switch") &&
               read_units(yaml, member(yaml, body, "blocks"), RECORD_BLOCK, "block");
    }
    return reader_fail(reader, place, "a topology needs `tree`, `block` or `flat`");
}

static bool read_default(Yaml *yaml)
{
    const yaml_node_t *list = yaml_document_get_root_node(&yaml->document), *topology;
    if (!item(yaml, list, 0))
        return !list || reader_fail(yaml->reader, file_start(yaml->file),
                                    "expected a list, each item beginning with `- topology: NAME`");
    for (int i = 0; (topology = item(yaml, list, i)); i++)
        if (word_among(scalar(member(yaml, topology, "cluster_default")), "true yes"))
            return read_topology(yaml, topology);
    return read_topology(yaml, item(yaml, list, 0));
}

static bool is_shallow(const char *text)
{
    for (int depth = 0; *text; text++) {
        depth += strchr("[{", *text) ? 1 : depth && strchr("]}", *text) ? -1 : 0;
        if (depth > MAX_YAML_DEPTH)
            return false;
    }
    return true;
}

bool topology_yaml_read(Reader *reader, const ConfigFile *file)
{
    if (!is_shallow(file->text))
        return reader_fail(reader, file_start(file), "nested more than %d deep", MAX_YAML_DEPTH);
    Yaml yaml = {reader, file};
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)file->text, strlen(file->text));
    bool valid = yaml_parser_load(&parser, &yaml.document);
    if (valid) {
        valid = read_default(&yaml);
        yaml_document_delete(&yaml.document);
    } else {
        reader_fail(reader, place_at(&yaml, parser.problem_mark), "%s", parser.problem);
    }
    yaml_parser_delete(&parser);
    return valid;
}
