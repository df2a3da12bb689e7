/* What each setting and limit of a QOS or an association means: qos_keys and association_keys. */
#pragma once

#include "configs/site/site.h"

/* The target of both qos_keys and association_keys. */
typedef struct {
    GArray *limits; /* of Limit */
    Qos qos;
    Association association;
    bool keeps_lifted; /* a limit set to -1 is listed, as NO_LIMIT */
    bool is_quiet;     /* no note says that a limit is not enforced */
} AccountDraft;

/* The limit of the same scope, measure and TRES; or NULL. */
Limit *find_limit(const GArray *limits, const Limit *like);

/* Whether `setting` is that limit or, having no TRES, stands for those on every TRES. */
bool limit_covers(const Limit *setting, const Limit *limit);

/* Priority and Fairshare change with time as limits do, so they pass for limits while dated changes
 * are worked out. The first is inherited like a Max limit, and the second is not. */
enum { MEASURE_PRIORITY = MEASURE_WALL_MINUTES + 1, MEASURE_SHARES };
extern const Limit priority_setting, shares_setting;

/* Whether the field is one of those two or a limit; and if so, adds it to the draft's limits. */
bool account_field_is_datable(const KeyTable *table, const Field *field);
bool account_field_read(Reader *reader, const KeyTable *table, const Field *field,
                        AccountDraft *draft);
