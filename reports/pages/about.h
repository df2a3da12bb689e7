/* What a page must say of itself to be understood by someone who is sent it. */
#pragma once

#include "reports/store/stored.h"

typedef struct {
    const char *cluster;  /* NULL for a pool of processors */
    const char *release;  /* of the site's Slurm; NULL if no dump names it */
    const char *rules;    /* the release whose rules the run followed; NULL for a history */
    const char *currency; /* NULL on a page without money */
    Period period;
} About;

About about_site(const Site *site, Period period);
About about_stored_run(const StoredRun *run);

/* A line under the title, and the table "about". */
void about_describe(const About *about, Document *document);
