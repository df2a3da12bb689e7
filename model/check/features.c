#include "model/check/features.h"

enum { MAX_NESTING = 8 };

static bool has_feature(const Node *node, const char *name, size_t length)
{
    for (const char *const *feature = node->features; *feature; feature++)
        if (strncmp(*feature, name, length) == 0 && !(*feature)[length])
            return true;
    return false;
}

/* Operators have no precedence: they apply from left to right. Stops at what it cannot read. */
static bool evaluate(const Node *node, const char **at, int depth)
{
    bool result = true;
    for (char joint = '&';; joint = *(*at)++) {
        bool term;
        if ((**at == '(' || **at == '[') && depth < MAX_NESTING) {
            ++*at;
            term = evaluate(node, at, depth + 1);
            *at += **at == ')' || **at == ']';
        } else {
            size_t length = strcspn(*at, "&,|()[]*! ");
            term = has_feature(node, *at, length);
            *at += length;
        }
        result = joint == '|' ? result || term : result && term;
        if (!**at || !strchr("&,|", **at))
            return result;
    }
}

NodeSet *features_find_nodes(const Cluster *cluster, const char *constraint)
{
    g_autoptr(NodeSet) nodes = nodeset_new(cluster->node_count);
    for (int node = 0; node < cluster->node_count; node++) {
        const char *at = constraint;
        if (evaluate(&cluster->nodes[node], &at, 0))
            nodeset_add(nodes, node);
        if (*at)
            return NULL;
    }
    return g_steal_pointer(&nodes);
}
