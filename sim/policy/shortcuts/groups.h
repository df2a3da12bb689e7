/* Sets of nodes, in groups that have no node in common. */
#pragma once

#include "model/set.h"

enum { MAX_GROUPS = 32 };

/* Zeroed, it is empty. A set is known by its address. */
typedef struct {
    int count;
    const NodeSet *sets[MAX_GROUPS];
    uint8_t leaders[MAX_GROUPS]; /* by set: the last one of its group */
} NodeGroups;

/* The set's number. A new set leads the groups that it overlaps. The last number stands for all
 * further sets, and so leads all groups. */
int groups_find(NodeGroups *groups, const NodeSet *set);
