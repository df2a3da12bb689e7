/* Reads a site: slurm.conf and the files beside it, or `scontrol` dumps. */
#pragma once

#include "model/site.h"

/* A file held in memory, such as a section of a scenario or a file kept in a run's database. */
typedef struct {
    const char *name; /* "slurm.conf" */
    const char *text;
    const char *origin; /* the file to name in messages; NULL for `name` */
    int first_line;     /* there */
} ConfigFile;

typedef struct {
    const char *path; /* a slurm.conf or a folder; NULL to read `files` instead */
    const ConfigFile *files;
    int file_count;
    const char *const *overrides; /* KEY=VALUE, as --set takes them; NULL-terminated, or NULL */
    GTimeZone *zone;              /* of times written without one; or NULL */
    /* Or NULL. With it, the files are a proposal: an edited copy of some or all of this site's. */
    const Site *original;
} ConfigSource;

Site *site_read(const ConfigSource *source, GError **error);

/* For a site that was read again from the files of `first`. Those that were passed over are not
 * kept, so this copies what they told: the notes on them, and Slurm's release. */
void site_keep_first_reading(Site *site, const Site *first);

/* The file that says where the site differed in the past: see sim/history/amend.h. */
#define HISTORY_FILE_NAME "history.conf"

/* The same site read again, with these lines added to that file. */
Site *site_amend(const Site *site, const char *lines, GError **error);

/* The name of the n-th node that --set adds like another. */
#define ADDED_NODE_NAME "%s-new%d"

/* A pool of processors, with Slurm's default settings but for the overrides. */
Site *site_new_pool(int processors, const char *const *overrides, GError **error);

/* What follows `scontrol create reservation`. The site owns the result, but does not list it. */
const Reservation *site_parse_reservation(Site *site, const char *pairs, Time now, GError **error);

/* What sacctmgr calls a limit, such as MaxJobsPerUser. */
const char *limit_key(const Limit *limit, bool of_qos);

void site_free(Site *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Site, site_free)

/* The files that were read. With the same overrides they give the same site again. */
const ConfigFile *site_files(const Site *site, int *count);
