/* The controller's own speed, from what sdiag measured. An explicit setting takes precedence. */
#include "configs/site/site.h"

#include <math.h>

/* Backfill lets other work in after this long, and without bf_continue then gives up if any job or
 * node has changed. */
static const double yield_interval_us = 2e6;

/* The share of cycles that must have been cut short for that to be the rule. */
static const double usual_share = 0.1;

static double measured(const Reader *reader, const char *key)
{
    const char *value = record_value(reader->diagnosis, key);
    return value ? fmin(fmax(g_ascii_strtod(value, NULL), 0), 1e15) : 0;
}

/* How long a cycle may work if cycles usually run out of time, else 0. Before 23.11 sdiag does not
 * say why cycles end, and only their length tells. */
static double cycle_budget_us(const Reader *reader)
{
    const BackfillSettings *backfill = &reader->site.backfill;
    double whole_us = backfill->max_time_s * 1e6;
    if (!record_field(reader->diagnosis, "Backfill/End of job queue")) {
        double budget_us = backfill->continues ? whole_us : yield_interval_us;
        return measured(reader, "Backfill/Mean cycle") >= budget_us / 2 ? budget_us : 0;
    }
    double changed = measured(reader, "Backfill/System state changed");
    double timed_out = measured(reader, "Backfill/Timeout (bf_max_time)");
    if (changed + timed_out <= usual_share * measured(reader, "Backfill/Total cycles"))
        return 0;
    return changed > timed_out ? yield_interval_us : whole_us;
}

void speed_build(Reader *reader)
{
    SchedulerSettings *scheduler = &reader->site.scheduler;
    if (!reader->diagnosis)
        return;
    double budget_us = cycle_budget_us(reader);
    double depth = measured(reader, "Backfill/Depth Mean (try depth)");
    double cycle_us = measured(reader, "Backfill/Mean cycle");
    if (budget_us > 0 && depth > 0 && cycle_us > 0 &&
        !record_field(reader->settings, "backfill_jobs_per_cycle")) {
        scheduler->backfill_jobs_per_cycle = (int)fmin(depth * fmax(budget_us / cycle_us, 1), 1e9);
        reader_assume(reader,
                      "backfill gets through %d jobs a cycle, as sdiag shows that its "
                      "cycles run out of time",
                      scheduler->backfill_jobs_per_cycle);
    }
    /* sdiag times the controller's part of a job's end, but not the epilog on the nodes. */
    double release_s = (measured(reader, "RPC/REQUEST_COMPLETE_BATCH_SCRIPT") +
                        measured(reader, "RPC/MESSAGE_EPILOG_COMPLETE")) /
                       1e6;
    if (release_s >= 0.5 && !record_field(reader->settings, "release_delay")) {
        scheduler->release_delay_s = (int)lround(fmin(release_s, HOUR_S));
        reader_assume(reader,
                      "nodes are free %d s after a job ends, which is how long sdiag shows "
                      "the controller to take",
                      scheduler->release_delay_s);
    }
}
