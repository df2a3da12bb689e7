#include "sim/cli/plan_options.h"

#include "model/defects/defects.h"
#include "sim/cli/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static RunPlan *typed;

static gboolean take(const char *option, const char *value, G_GNUC_UNUSED void *data,
                     GError **error)
{
    if (!typed)
        typed = plan_new(NULL);
    if (g_str_has_suffix(option, "what-if") && plan_value(typed, "what-if"))
        return fail(error, "give --what-if or --no-what-if once");
    if (strcmp(option, "--no-what-if") == 0)
        plan_add(typed, "what-if", "no");
    else
        plan_add(typed, option + strlen("--"), value ? value : "yes");
    return true;
}

static gboolean list_defects(G_GNUC_UNUSED const char *option, G_GNUC_UNUSED const char *value,
                             G_GNUC_UNUSED void *data, G_GNUC_UNUSED GError **error)
{
    char *list = defects_describe();
    fputs(list, stdout);
    g_free(list);
    exit(STATUS_DONE); /* as --help does */
}

#define VALUE 0, 0, G_OPTION_ARG_CALLBACK, OPTION_CALLBACK(take)
#define SWITCH(callback) 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, OPTION_CALLBACK(callback)

const GOptionEntry plan_options[] = {
    {"policy", VALUE, "slurm (the default), fcfs, easy, conservative or recorded", "NAME"},
    {"processors", VALUE, "The size of the pool for an SWF trace without --config", "N"},
    {"from", VALUE, "Jobs submitted earlier only warm the run up", "TIME"},
    {"to", VALUE, "Jobs submitted from then on do not count", "TIME"},
    {"load", VALUE, "Scale the load, or one partition's: 1.3, gpu=1.5 (repeatable)", "FACTOR"},
    {"grow", VALUE, "Let the load grow along the trace: 20%/year, 3%/month", "RATE"},
    {"move-gpus", VALUE, "Move jobs to another GPU type: v100:a100:1.8 (repeatable)",
     "FROM:TO:SPEED"},
    {"what-if", SWITCH(take), "Only calls the run a what-if, as any change does"},
    {"no-what-if", SWITCH(take), "--set describes the real site, so it refuses no job that ran"},
    {"defect", VALUE, "Switch on a fault that Slurm once had (repeatable)", "NAME"},
    {"list-defects", SWITCH(list_defects), "List those faults"},
    {"restart-every", VALUE, "Restart the controller at this interval", "DURATION"},
    {"no-check", SWITCH(take), "Leave out the checker"},
    {"no-shortcuts", SWITCH(take), "Do all the work that gresim usually saves; same result"},
    {0},
};

RunPlan *options_plan(const char *const *traces)
{
    RunPlan *plan = plan_new(typed);
    for (; *traces; traces++)
        plan_add(plan, "trace", *traces);
    const Choice given[] = {{(char *)"config", shared_options.config},
                            {(char *)"proposal", shared_options.proposal},
                            {(char *)"rewrite", (char *)options_rewrites()},
                            {(char *)"timezone", shared_options.zone_name},
                            {(char *)"columns", shared_options.columns},
                            {(char *)"delimiter", shared_options.delimiter}};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i].value)
            plan_add(plan, given[i].name, given[i].value);
    for (char **override = shared_options.overrides; override && *override; override++)
        plan_add(plan, "set", *override);
    return plan;
}

bool options_read_inputs(Inputs *inputs, const char *const *traces, GError **error)
{
    ConfigSource config = options_config_source();
    return inputs_read(inputs, &config, shared_options.proposal, options_trace_source(traces, NULL),
                       error);
}
