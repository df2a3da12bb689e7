/* From the files of a site and a plan to all that the engine needs. */
#pragma once

#include "configs/config.h"
#include "reports/pages/about.h"
#include "sim/controller/controller.h"
#include "sim/study/plan.h"
#include "workloads/trace.h"

/* What really happened. It is read once, and runs on any thread share it. */
typedef struct {
    Site *site; /* NULL for a pool of processors */
    Trace *trace;
    Site *proposal;  /* the edited copy that takes the site's place; or NULL */
    GTimeZone *zone; /* or NULL */
} Inputs;

/* Without a `config->path`, the trace must be in SWF. `proposal` is a path, or NULL. */
bool inputs_read(Inputs *inputs, const ConfigSource *config, const char *proposal,
                 TraceSource trace, GError **error);

/* The site as its files have it. The overrides count only where it cannot be read without them. */
Site *read_past_site(const ConfigSource *config, GError **error);

/* What a study's page says of the site. */
About inputs_about(const Inputs *inputs, Period period);

void inputs_clear(Inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

/* The inputs as a plan changes them. Both must outlive it. */
typedef struct {
    const RunPlan *plan;
    const Site *site;
    const Site *original; /* of which `site` is an edited copy; or NULL */
    Trace trace;
    ControllerOptions ctld;
    Period period; /* of the load before any change, so that what-ifs share it */
    Notes *notes;  /* what the changes assumed */

    Site *changed_site; /* or NULL */
    Job *changed_jobs;  /* or NULL */
    Trace *additions;   /* owns what only the changed jobs point to */
    AllocStages *stages;
} Setup;

/* Seed 0 replays the jobs as they are, and any other a replicate: see jitter.h. */
Setup *setup_new(const Inputs *inputs, const RunPlan *plan, int seed, GError **error);
void setup_free(Setup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setup, setup_free)

/* Adds the notes of the changes, the site and the trace to `all`, each once. */
void setup_gather_notes(const Setup *setup, Notes *all);

/* Whether the plan asks about something other than the past. That names the run, and changes
 * nothing in it. */
bool plan_is_what_if(const RunPlan *plan);
