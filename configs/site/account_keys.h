/* What each setting and limit of a QOS or an association means: qos_keys and association_keys. */
#pragma once

#include "configs/site/site.h"

/* What both tables fill in. */
typedef struct {
    GArray *limits; /* of Limit */
    Qos qos;
    Association association;
} AccountDraft;

/* The limit of the same scope, measure and TRES; or NULL. */
Limit *find_limit(const GArray *limits, const Limit *like);
