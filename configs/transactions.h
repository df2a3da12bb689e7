/* What `sacctmgr show transaction` tells of the settings of QOS and associations. It gives the
 * value that each was set to, and never the one before. */
#pragma once

#include "model/site.h"

typedef struct {
    Time time;
    /* Whose setting it is: a QOS, an account, or a user in one. All NULL if the files do not tell.
     */
    const char *qos, *account, *user, *partition;
    const char *key; /* as limit_key() spells it; NULL if the owner was created, without settings */
    const char *value; /* for a line of changes.conf; NULL if no such line can say it */
} Transaction;

typedef struct {
    const Transaction *list; /* in order of time */
    int count;
    Time since; /* of the oldest row of any kind; TIME_NEVER if there is none */
} Transactions;

/* They are not among site_files(), so only the site that was read from a folder has them. */
Transactions site_transactions(const Site *site);
