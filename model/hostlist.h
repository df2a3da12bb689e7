/* Slurm's notation for lists of names, such as gpu[01-04,15], and its two orders. */
#pragma once

#include "model/base.h"

enum { MAX_HOSTLIST_NAMES = 131072, MAX_HOST_NAME_LENGTH = 255 };

/* The names in the order written, as an array that owns them. NULL if malformed or too long. */
GPtrArray *hostlist_expand(const char *hostlist, GError **error);

/* The first name, without expanding the others. False if it is too long. */
bool hostlist_first(const char *hostlist, char name[MAX_HOST_NAME_LENGTH + 1]);

/* Shows `visit` the names in turn, each with how many follow it that only count on from it, as n09
 * and n10 do from n08. It returns how many of those it need not see. False if the list is
 * malformed. */
typedef int HostVisitor(const char *name, int following, void *data);
bool hostlist_visit(const char *hostlist, HostVisitor *visit, void *data, GError **error);

/* Folds neighbouring names into ranges, keeping their order. */
char *hostlist_fold(const char *const *names, int count);

/* What `scontrol show hostlist` and `scontrol show hostlistsorted` print. */
char *hostlist_unsorted(const char *hostlist, GError **error);
char *hostlist_sorted(const char *hostlist, GError **error);

/* The order of the controller's node table, where gpu052 comes before gpu15. */
int hostlist_table_order(const char *a, const char *b);
