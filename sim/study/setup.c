#include "sim/study/setup.h"

#include "configs/tightened.h"
#include "model/defects/defects.h"
#include "sim/history/amend.h"
#include "sim/policy/policies.h"
#include "sim/study/jitter.h"
#include "sim/study/load.h"
#include "sim/study/move_gpus.h"
#include "text/units.h"

#include <string.h>

enum { MAX_PROCESSORS = 1 << 30 };

Site *read_past_site(const ConfigSource *config, GError **error)
{
    ConfigSource unchanged = *config;
    unchanged.overrides = NULL;
    Site *site = config->overrides ? site_read(&unchanged, NULL) : NULL;
    return site ? site : site_read(config, error);
}

static bool read_proposal(Inputs *inputs, ConfigSource source, const char *path, GError **error)
{
    source.path = path;
    source.original = inputs->site;
    return !path || (inputs->proposal = read_past_site(&source, error));
}

/* Requests are rebuilt against the site on which they ran. */
bool inputs_read(Inputs *inputs, const ConfigSource *config, const char *proposal,
                 TraceSource trace, GError **error)
{
    inputs->zone = config->zone;
    if (config->path && !(inputs->site = read_past_site(config, error)))
        return false;
    trace.site = inputs->site;
    if (!(inputs->trace = trace_read(&trace, error)))
        return false;
    if (inputs->site)
        return history_amend(&inputs->site, inputs->trace, error) &&
               read_proposal(inputs, *config, proposal, error);
    return inputs->trace->is_swf ||
           fail(error,
                "%s needs a cluster to run on; name it with --config PATH, such as --config "
                "/etc/slurm",
                trace.paths[0]);
}

About inputs_about(const Inputs *inputs, Period period)
{
    return inputs->site ? about_site(inputs->site, period) : (About){.period = period};
}

void inputs_clear(Inputs *inputs)
{
    g_clear_pointer(&inputs->trace, trace_free);
    g_clear_pointer(&inputs->proposal, site_free);
    g_clear_pointer(&inputs->site, site_free);
}

static Site *new_pool(const Trace *trace, const char *size, const char *const *overrides,
                      GError **error)
{
    int64_t processors = trace->processors;
    if (size && !parse_integer(size, 1, MAX_PROCESSORS, &processors))
        fail(error, "--processors %s: expected a number from 1 to %d", size, MAX_PROCESSORS);
    else if (processors == 0)
        fail(error, "the trace does not say how large the machine is; add --processors N");
    else
        return site_new_pool((int)processors, overrides, error);
    return NULL;
}

static bool choose_site(Setup *setup, const Inputs *inputs, GError **error)
{
    g_autofree const char **overrides = plan_values(setup->plan, "set");
    const char *processors = plan_value(setup->plan, "processors");
    bool is_proposed = plan_value(setup->plan, "proposal") != NULL;
    if (!inputs->site) {
        setup->site = setup->changed_site = new_pool(inputs->trace, processors, overrides, error);
    } else if (processors) {
        fail(error, "--processors sizes a pool, but --config names a cluster; leave one out");
    } else if (overrides[0] || is_proposed) {
        setup->original = is_proposed ? inputs->site : NULL;
        ConfigSource source = {
            .overrides = overrides, .zone = inputs->zone, .original = setup->original};
        source.files =
            site_files(is_proposed ? inputs->proposal : inputs->site, &source.file_count);
        if ((setup->site = setup->changed_site = site_read(&source, error))) {
            if (plan_is_what_if(setup->plan))
                site_mark_tightened(setup->changed_site, inputs->site);
            site_keep_first_reading(setup->changed_site, inputs->site);
            if (is_proposed)
                site_keep_first_reading(setup->changed_site, inputs->proposal);
        }
    } else {
        setup->site = inputs->site;
    }
    return setup->site != NULL;
}

static bool read_time(const RunPlan *plan, const char *name, GTimeZone *zone, Time *time,
                      GError **error)
{
    const char *text = plan_value(plan, name);
    return !text || parse_time(text, zone, time) ||
           fail(error, "--%s %s: expected a time such as 2026-01-05 or 2026-01-05T08:00:00", name,
                text);
}

/* Jobs before the window start as recorded, so that it opens with the cluster as it really was. */
static void warm_up_as_recorded(Setup *setup)
{
    Time from = setup->ctld.from;
    Trace *trace = &setup->trace;
    if (trace->jobs != setup->changed_jobs) {
        setup->changed_jobs = g_new(Job, trace->job_count);
        trace->jobs = memcpy(setup->changed_jobs, trace->jobs, trace->job_count * sizeof(Job));
    }
    for (Job *job = trace->jobs; job < trace->jobs + trace->job_count && job->submit < from;
         job++) {
        const History *history = job_first_work(job);
        if (history && history->start < from)
            job->directives |= STARTS_AS_RECORDED;
        else if (history && (history->start != TIME_NEVER || job->outcome == JOB_PENDING))
            job->directives |= WAITS_FOR_WINDOW;
    }
}

static bool choose_window(Setup *setup, GTimeZone *zone, GError **error)
{
    ControllerOptions *ctld = &setup->ctld;
    if (!read_time(setup->plan, "from", zone, &ctld->from, error) ||
        !read_time(setup->plan, "to", zone, &ctld->to, error))
        return false;
    if (!ctld->from && !ctld->to)
        return true;
    if (!ctld->to)
        ctld->to = TIME_NEVER;
    if (ctld->from && setup->trace.job_count)
        warm_up_as_recorded(setup);

    const Trace *trace = &setup->trace;
    for (int i = 0; i < trace->job_count; i++)
        if (trace->jobs[i].submit >= ctld->from && trace->jobs[i].submit < ctld->to)
            return true;
    if (trace->job_count == 0)
        return true;
    g_autofree char *first = format_time(trace->jobs[0].submit);
    g_autofree char *last = format_time(trace->jobs[trace->job_count - 1].submit);
    return fail(error, "no job was submitted between --from and --to; the trace runs from %s to %s",
                first, last);
}

static bool choose_defects(Setup *setup, GError **error)
{
    g_autofree const char **names = plan_values(setup->plan, "defect");
    if (names[0] && !(setup->stages = defects_stages(names, error)))
        return false;
    setup->ctld.stages = setup->stages;

    const char *interval = plan_value(setup->plan, "restart-every");
    int *interval_s = &setup->ctld.restart_interval_s;
    *interval_s = defects_need_restarts(names) ? DAY_S : 0;
    return !interval || (parse_duration(interval, interval_s) && *interval_s > 0) ||
           fail(error, "--restart-every %s: expected a duration such as 12:00:00 or 1-0", interval);
}

static bool changes_jobs(const RunPlan *plan)
{
    return plan_value(plan, "load") || plan_value(plan, "grow") || plan_value(plan, "move-gpus");
}

bool plan_is_what_if(const RunPlan *plan)
{
    const char *stated = plan_value(plan, "what-if"), *policy = plan_value(plan, "policy");
    if (stated)
        return strcmp(stated, "yes") == 0;
    return changes_jobs(plan) || plan_value(plan, "set") || plan_value(plan, "proposal") ||
           (policy && !g_strv_contains((const char *[]){"slurm", "recorded", NULL}, policy));
}

static bool choose_policy(Setup *setup, GError **error)
{
    const char *name = plan_value(setup->plan, "policy");
    if (g_strcmp0(name, "recorded") == 0 && changes_jobs(setup->plan))
        return fail(error, "--policy recorded loads what happened, so it cannot change the jobs");
    if (g_strcmp0(name, "recorded") == 0 && !trace_has_starts(&setup->trace))
        return fail(error, "--policy recorded needs the jobs' real starts, such as sacct's Start "
                           "column, and the trace has none");
    setup->ctld.policy = policy_find(name ? name : "slurm", error);
    setup->ctld.no_shortcuts = plan_value(setup->plan, "no-shortcuts") != NULL;
    return setup->ctld.policy != NULL;
}

static bool change_jobs(Setup *setup, const Inputs *inputs, int seed, GError **error)
{
    if (!seed && !changes_jobs(setup->plan))
        return true;
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    g_array_append_vals(jobs, inputs->trace->jobs, inputs->trace->job_count);
    JobEdit edit = {.jobs = jobs,
                    .past = inputs->site ? &inputs->site->cluster : &setup->site->cluster,
                    .cluster = &setup->site->cluster,
                    .additions = setup->additions,
                    .notes = setup->notes};
    g_autofree const char **loads = plan_values(setup->plan, "load");
    g_autofree const char **moves = plan_values(setup->plan, "move-gpus");
    if (!move_gpus(&edit, moves, error) ||
        !load_change(&edit, loads, plan_value(setup->plan, "grow"), error))
        return false;
    setup->trace.job_count = (int)jobs->len;
    setup->trace.jobs = setup->changed_jobs = (Job *)g_array_free(g_steal_pointer(&jobs), FALSE);
    if (seed)
        jitter_run_times(setup->trace.jobs, setup->trace.job_count, seed);
    return true;
}

/* A month that is missing from an export looks just like a month without demand. */
static void doubt_long_pause(Setup *setup, const Trace *trace)
{
    enum { FEWEST_JOBS = 100, LONG_WEEKEND_S = 5 * DAY_S, PERIOD_ONE_IN = 10 };
    if (trace->job_count < FEWEST_JOBS)
        return;
    Period period = {setup->period.from,
                     MIN(setup->period.to, trace->jobs[trace->job_count - 1].submit)};
    Period pause = period_longest_pause(trace->jobs, trace->job_count, period);
    if (pause.to - pause.from <=
        MAX((Time)LONG_WEEKEND_S, (period.to - period.from) / PERIOD_ONE_IN))
        return;
    g_autofree char *from = amount_format(CELL_TIME, (double)pause.from),
                    *to = amount_format(CELL_TIME, (double)pause.to);
    notes_add(setup->notes, NOTE_DOUBT,
              "no job was submitted from %s to %s, and that time counts in utilisation and idle "
              "causes. If the trace lacks those jobs, choose one side with --from or --to",
              from, to);
}

Setup *setup_new(const Inputs *inputs, const RunPlan *plan, int seed, GError **error)
{
    g_autoptr(Setup) setup = g_new(Setup, 1);
    *setup = (Setup){
        .plan = plan, .trace = *inputs->trace, .notes = notes_new(), .additions = trace_new()};
    if (!choose_policy(setup, error) || !choose_defects(setup, error) ||
        !choose_site(setup, inputs, error) || !change_jobs(setup, inputs, seed, error) ||
        !choose_window(setup, inputs->zone, error))
        return NULL;
    setup->period = period_of_load(inputs->trace->jobs, inputs->trace->job_count,
                                   (Period){setup->ctld.from, setup->ctld.to});
    doubt_long_pause(setup, inputs->trace);
    return g_steal_pointer(&setup);
}

void setup_free(Setup *setup)
{
    g_clear_pointer(&setup->changed_site, site_free);
    g_free(setup->changed_jobs);
    g_free(setup->stages);
    trace_free(setup->additions);
    notes_free(setup->notes);
    g_free(setup);
}

void setup_gather_notes(const Setup *setup, Notes *all)
{
    const Notes *sources[] = {setup->notes, setup->site->notes, setup->trace.notes};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        EACH (const Note, note, sources[i]->list)
            notes_add(all, note->kind, "%s", note->text)->count = note->count;
}
