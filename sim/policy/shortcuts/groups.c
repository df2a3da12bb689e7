#include "sim/policy/shortcuts/groups.h"

static int add(NodeGroups *groups, const NodeSet *set)
{
    int own = groups->count++;
    groups->sets[own] = set;
    groups->leaders[own] = own;
    for (int i = 0; i < own; i++) {
        int leader = groups->leaders[i];
        if (leader != own &&
            (groups->count == MAX_GROUPS || nodeset_overlaps(set, groups->sets[i])))
            for (int j = 0; j < own; j++)
                groups->leaders[j] = groups->leaders[j] == leader ? own : groups->leaders[j];
    }
    return own;
}

int groups_find(NodeGroups *groups, const NodeSet *set)
{
    for (int i = 0; i < groups->count; i++)
        if (groups->sets[i] == set)
            return i;
    return groups->count < MAX_GROUPS ? add(groups, set) : MAX_GROUPS - 1;
}
