#include "sim/policy/share_tree.h"

#include <math.h>

/* Its part of the shares over its part of the usage, among its rivals. */
static double level_of(const ShareNode *node)
{
    const ShareNode *above = node->rival_of;
    if (node->uses_parent)
        return INFINITY;
    if (!node->shares)
        return 0;
    return node->usage > 0 ? node->shares * above->usage / (above->rival_shares * node->usage)
                           : INFINITY;
}

static bool outranks(const ShareNode *a, const ShareNode *b)
{
    return a->level > b->level || (a->level == b->level && !a->rivals && b->rivals);
}

/* The last tick's order is nearly right, so insertion is the quickest sort. */
static void sort_rivals(GPtrArray *rivals)
{
    ShareNode **nodes = (ShareNode **)rivals->pdata;
    for (guint i = 0; i < rivals->len; i++) {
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
    sort_rivals(account->rivals);
    ShareNode **nodes = (ShareNode **)account->rivals->pdata;
    for (guint i = 0; i < account->rivals->len; i++) {
        if (i > 0)
            tied = nodes[i]->level == nodes[i - 1]->level;
        if (nodes[i]->rivals) {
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

/* The parent's standing dominates, the more so the further that is from its due, when the child's
 * own points the other way. */
static double oblivious_usage(const ShareNode *node, double own_usage)
{
    const ShareNode *above = node->rival_of;
    if (!node->norm_shares || !above->effective || !own_usage)
        return own_usage;
    double rivals_usage = 0;
    for (guint i = 0; i < above->rivals->len; i++) {
        const ShareNode *rival = above->rivals->pdata[i];
        rivals_usage += rival->uses_parent ? 0 : rival->usage;
    }
    double inherited = above->effective / above->norm_shares;
    double local = node->usage / rivals_usage * above->norm_shares / node->norm_shares;
    double damping = log(inherited) * log(local) >= 0 ? 1 : 1 / (1 + pow(5 * log(inherited), 2));
    return inherited * pow(local, damping) * node->norm_shares;
}

void rank_classically(const GPtrArray *nodes, const PrioritySettings *settings)
{
    ShareNode *root = nodes->pdata[0];
    root->norm_shares = root->effective = 1;
    for (guint i = 1; i < nodes->len; i++) {
        ShareNode *node = nodes->pdata[i];
        const ShareNode *above = node->rival_of;
        double part = node->uses_parent     ? 1
                      : above->rival_shares ? node->shares / above->rival_shares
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
