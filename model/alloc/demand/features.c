#include "model/alloc/demand/features.h"

#include <stdlib.h>

typedef struct {
    const Cluster *cluster;
    const char *at;
    Features *features;
} ConstraintParser;

/* Each reads one construct and returns its nodes, or NULL on an error. */
typedef NodeSet *ConstraintReader(ConstraintParser *parser);

static bool skip(ConstraintParser *parser, const char *any_of)
{
    if (!*parser->at || !strchr(any_of, *parser->at))
        return false;
    parser->at++;
    return true;
}

static NodeSet *read_name(ConstraintParser *parser)
{
    size_t length = strcspn(parser->at, "&,|*()[]");
    g_autoptr(NodeSet) nodes = nodeset_new(parser->cluster->node_count);
    for (int node = 0; node < parser->cluster->node_count; node++)
        for (const char *const *name = parser->cluster->nodes[node].features; *name; name++)
            if (strncmp(*name, parser->at, length) == 0 && !(*name)[length])
                nodeset_add(nodes, node);
    parser->at += length;
    return nodeset_is_empty(nodes) ? NULL : g_steal_pointer(&nodes);
}

/* & and | have the same precedence, and apply from left to right. */
static NodeSet *read_chain(ConstraintParser *parser, ConstraintReader *read_operand)
{
    g_autoptr(NodeSet) nodes = read_operand(parser);
    while (nodes && skip(parser, "&,|")) {
        bool either = parser->at[-1] == '|';
        g_autoptr(NodeSet) next = read_operand(parser);
        if (!next)
            return NULL;
        (either ? nodeset_or : nodeset_and)(nodes, next);
    }
    return g_steal_pointer(&nodes);
}

static NodeSet *read_group(ConstraintParser *parser)
{
    if (!skip(parser, "("))
        return read_name(parser);
    g_autoptr(NodeSet) nodes = read_chain(parser, read_name);
    return skip(parser, ")") ? g_steal_pointer(&nodes) : NULL;
}

static NodeSet *read_term(ConstraintParser *parser)
{
    g_autoptr(NodeSet) nodes = read_group(parser);
    long count = 0;
    if (skip(parser, "*")) {
        char *end;
        count = strtol(parser->at, &end, 10);
        parser->at = end;
        if (count <= 0)
            return NULL;
    }
    if (!nodes)
        return NULL;
    Features *features = parser->features;
    features->terms = g_renew(FeatureTerm, features->terms, features->term_count + 1);
    features->terms[features->term_count++] =
        (FeatureTerm){nodeset_dup(nodes), (int)MIN(count, UNLIMITED)};
    return g_steal_pointer(&nodes);
}

/* [a|b] has no counts, and [a*1&b*2] has one in every term. */
static NodeSet *read_brackets(ConstraintParser *parser)
{
    Features *features = parser->features;
    g_autoptr(NodeSet) nodes = nodeset_new(parser->cluster->node_count);
    do {
        g_autoptr(NodeSet) term = read_term(parser);
        if (!term)
            return NULL;
        nodeset_or(nodes, term);
        bool counted = features->terms[features->term_count - 1].count > 0;
        *(counted ? &features->has_counts : &features->has_choices) = true;
    } while (skip(parser, features->has_counts ? "&," : "|"));
    bool mixed = features->has_counts && features->has_choices;
    return skip(parser, "]") && !mixed ? g_steal_pointer(&nodes) : NULL;
}

static NodeSet *read_operand(ConstraintParser *parser)
{
    if (!skip(parser, "["))
        return read_group(parser);
    return parser->features->term_count ? NULL : read_brackets(parser);
}

/* a*2 stands alone, and leaves the job's other nodes free. */
static NodeSet *read_lone_count(ConstraintParser *parser)
{
    NodeSet *nodes = read_term(parser);
    parser->features->has_counts = true;
    for (int node = 0; nodes && node < parser->cluster->node_count; node++)
        nodeset_add(nodes, node);
    return nodes;
}

Features *features_parse(const Cluster *cluster, const char *text)
{
    g_autoptr(Features) features = g_new0(Features, 1);
    ConstraintParser parser = {cluster, text, features};
    bool lone_count = strchr(text, '*') && !strchr(text, '[');
    features->allowed = lone_count ? read_lone_count(&parser) : read_chain(&parser, read_operand);
    return features->allowed && !*parser.at ? g_steal_pointer(&features) : NULL;
}

void features_free(Features *features)
{
    if (!features)
        return;
    for (int i = 0; i < features->term_count; i++)
        g_free(features->terms[i].nodes);
    g_free(features->terms);
    g_free(features->allowed);
    g_free(features);
}
