/* Small sites for the tests of configs/. What these return lasts until the next call of the same
 * function. */
#pragma once

#include "configs/config.h"
#include "tests/test.h"

/* `files` is the text of slurm.conf, and then of any others, each under a line "-- NAME". The
 * overrides follow, ending with NULL. NULL if the site is refused. */
Site *site_of(const char *files, ...) G_GNUC_NULL_TERMINATED;
const char *last_refusal(void);
#define CHECK_REFUSED(part, ...)                                                                   \
    CHECK_CONTAINS(site_of(__VA_ARGS__, NULL) ? "accepted" : last_refusal(), part)

const char *notes_of(const Site *site);
const char *names_of(const Site *site, const NodeSet *nodes);
const NodeKind *kind_of(const Site *site, const char *node);

/* "gpu:a100 1 #0 S1" for each unit: its count, index and mask of sockets. */
const char *units_of(const Site *site, const char *node);
