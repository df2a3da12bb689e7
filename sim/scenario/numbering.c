/* The section cpu-numbering: lines of a hostlist and how those nodes number their CPUs. */
#include "sim/scenario/session.h"

static const char *const schemes[] = {
    [NUMBERING_SEQUENTIAL] = "sequential",
    [NUMBERING_INTERLEAVED] = "interleaved",
    [NUMBERING_ADJACENT] = "adjacent",
};

static bool has_room(const Node *node, GError **error)
{
    return node->kind->cores * node->kind->threads_per_core <= MAX_CPUS ||
           fail(error, "%s has more than the %d CPUs that steps allow for", node->name, MAX_CPUS);
}

static Numbering *number_node(const Session *session, const Node *node, const char *how,
                              GError **error)
{
    if (!has_room(node, error))
        return NULL;
    for (size_t scheme = 0; scheme < G_N_ELEMENTS(schemes); scheme++)
        if (g_str_equal(how, schemes[scheme]))
            return numbering_new(node->kind, scheme);
    const ConfigFile *lscpu = scenario_section(session->scenario, how);
    if (lscpu)
        return numbering_from_lscpu(node->kind, lscpu->text, error);
    fail(error,
         "\"%s\" is not sequential, interleaved, adjacent, or a section with the output of "
         "`lscpu -p`",
         how);
    return NULL;
}

static bool read_line(Session *session, char *line, GError **error)
{
    const Cluster *cluster = &session->site->cluster;
    char *how = line + strcspn(line, " \t");
    if (*how)
        *how++ = '\0';
    g_autoptr(NodeSet) nodes = cluster_parse_nodes(cluster, line, error);
    if (!nodes)
        return false;
    NODESET_EACH (node, nodes) {
        session->numberings[node] = session_keep(
            session, number_node(session, &cluster->nodes[node], g_strchug(how), error));
        if (!session->numberings[node])
            return false;
    }
    return true;
}

bool session_read_numberings(Session *session, GError **error)
{
    const ConfigFile *section = scenario_section(session->scenario, "cpu-numbering");
    session->numberings =
        session_keep(session, g_new0(Numbering *, session->site->cluster.node_count));
    if (!section)
        return true;
    g_auto(GStrv) lines = g_strsplit(section->text, "\n", -1);
    for (int i = 0; lines[i]; i++)
        if (*g_strstrip(g_strdelimit(lines[i], "#", '\0')) &&
            !read_line(session, lines[i], error)) {
            g_prefix_error(error, "%s:%d: ", section->origin, section->first_line + i);
            return false;
        }
    return true;
}

bool session_number_cpus(Session *session, const Placement *placement, GError **error)
{
    for (int i = 0; i < placement->share_count; i++) {
        int node = placement->shares[i].node;
        if (!session->numberings[node])
            session->numberings[node] =
                session_keep(session, number_node(session, &session->site->cluster.nodes[node],
                                                  schemes[NUMBERING_SEQUENTIAL], error));
        if (!session->numberings[node])
            return false;
    }
    return true;
}
