/* What a page must say of itself to be understood by someone who is sent it. */
#pragma once

#include "reports/store/stored.h"

#include <string.h>

typedef struct {
    const char *cluster;  /* NULL for a pool of processors */
    const char *release;  /* of the site's Slurm; NULL if no dump names it */
    const char *rules;    /* the release whose rules the run followed; NULL for a history */
    const char *currency; /* or NULL */
    Period period;
    bool has_prices;
    bool has_reference; /* whose last job ends an open period for all runs */
} About;

/* A site without ClusterName is called "cluster", as are many with Slurm's example of one. */
static inline bool is_own_name(const char *cluster)
{
    return cluster && strcmp(cluster, "cluster") != 0;
}

About about_site(const Site *site, Period period);
About about_stored_run(const StoredRun *run);

/* What `run --name` gave, or else the file's name without .db. */
char *stored_run_name(const StoredRun *run);

/* A line under the title, and the table "about". */
void about_describe(const About *about, Document *document);
