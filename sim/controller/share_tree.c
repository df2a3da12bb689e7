#include "sim/controller/share_tree.h"

#include <math.h>

/* Its part of the shares over its part of the usage, among its siblings. */
static double level_of(const ShareNode *node)
{
    const ShareNode *above = node->share_parent;
    if (node->uses_parent)
        return INFINITY;
    if (!node->shares)
        return 0;
    return node->usage > 0 ? node->shares * above->usage / (above->sibling_shares * node->usage)
                           : INFINITY;
}

static bool outranks(const ShareNode *a, const ShareNode *b)
{
    return a->level > b->level || (a->level == b->level && !a->siblings && b->siblings);
}

/* The last calculation's order is nearly right, so insertion is the quickest sort. */
static void sort_siblings(GPtrArray *siblings)
{
    ShareNode **nodes = (ShareNode **)siblings->pdata;
    for (guint i = 0; i < siblings->len; i++) {
        ShareNode *node = nodes[i];
        node->level = level_of(node);
        guint at = i;
        for (; at > 0 && outranks(node, nodes[at - 1]); at--)
            nodes[at] = nodes[at - 1];
        nodes[at] = node;
    }
}

typedef struct {
    int users, unranked, rank;
} Ranking;

/* Users rank in the order of a walk that visits the least served first. Equals share a rank, and
 * an account that ties with its neighbour hands the tie to its first user. */
static void rank_below(ShareNode *account, bool tied, Ranking *ranking)
{
    sort_siblings(account->siblings);
    ShareNode **nodes = (ShareNode **)account->siblings->pdata;
    for (guint i = 0; i < account->siblings->len; i++) {
        if (i > 0)
            tied = nodes[i]->level == nodes[i - 1]->level;
        if (nodes[i]->siblings) {
            rank_below(nodes[i], tied, ranking);
            continue;
        }
        if (!tied)
            ranking->rank = ranking->unranked;
        ranking->unranked--;
        nodes[i]->factor = (double)ranking->rank / ranking->users;
    }
}

void rank_by_fair_tree(ShareNode *root, int users)
{
    rank_below(root, false, &(Ranking){users, users, users});
}

/* DEPTH_OBLIVIOUS: where the parent is over its share and the child under its own, or the reverse,
 * the child's ratio is damped, the more so the further the parent is from its share. */
static double oblivious_usage(const ShareNode *node, double own_usage)
{
    const ShareNode *above = node->share_parent;
    if (!node->norm_shares || !above->effective || !own_usage)
        return own_usage;
    double siblings_usage = 0;
    for (guint i = 0; i < above->siblings->len; i++) {
        const ShareNode *sibling = above->siblings->pdata[i];
        siblings_usage += sibling->uses_parent ? 0 : sibling->usage;
    }
    double inherited = above->effective / above->norm_shares;
    double local = node->usage / siblings_usage * above->norm_shares / node->norm_shares;
    double damping = log(inherited) * log(local) >= 0 ? 1 : 1 / (1 + pow(5 * log(inherited), 2));
    return inherited * pow(local, damping) * node->norm_shares;
}

void rank_classically(const GPtrArray *nodes, const PrioritySettings *settings)
{
    ShareNode *root = nodes->pdata[0];
    root->norm_shares = root->effective = 1;
    for (guint i = 1; i < nodes->len; i++) {
        ShareNode *node = nodes->pdata[i];
        const ShareNode *above = node->share_parent;
        double part = node->uses_parent       ? 1
                      : above->sibling_shares ? node->shares / above->sibling_shares
                                              : 0;
        double own = root->usage > 0 ? node->usage / root->usage : 0;
        node->norm_shares = above->norm_shares * part;
        if (above == root)
            node->effective = own;
        else if (settings->depth_oblivious && !node->uses_parent)
            node->effective = oblivious_usage(node, own);
        else
            node->effective = own + (above->effective - own) * part;
        node->factor =
            node->norm_shares > 0
                ? exp2(-node->effective / node->norm_shares / MAX(1, settings->dampening_factor))
                : 0;
    }
}
