/* Writes a run's database, in the format of schema.sql, on a thread of its own. */
#pragma once

#include "model/check/anomaly.h"
#include "model/run.h"
#include "reports/figures/period.h"

typedef struct Store Store;

typedef struct {
    const char *path;
    bool replace;
    bool anonymize; /* no user, account or job is named, and the files are not kept */
    Time from, to;  /* as in ControllerOptions */
    Period period;  /* as for a Summary */
    char *(*format_request)(const Request *request); /* as sbatch's options */
} StoreOptions;

Store *store_open(const StoreOptions *options, const Site *site, const Trace *trace,
                  GError **error);

/* Leaves no file unless store_commit has succeeded. Call it before the engine is freed. */
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

Observer store_observer(Store *store);

/* An AnomalyHandler, whose `self` is the store. */
void store_add_anomaly(void *self, const Anomaly *anomaly);

/* How the run was asked for, by the name of the option: "policy", "trace", "set", "defect". A name
 * may come several times. */
void store_add_option(Store *store, const char *name, const char *value);
void store_add_file(Store *store, const char *name, const char *text);
void store_add_notes(Store *store, const Notes *notes);

/* Finishes the file and gives it its name. A write that failed earlier is reported here.
 * `counts` is NULL if the run was not checked. */
bool store_commit(Store *store, const AnomalyCounts *counts, GError **error);
