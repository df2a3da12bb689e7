/* A backfilled job does not put off those ahead of it. */
#include "model/check/fit.h"
#include "model/check/room.h"
#include "model/check/rules.h"

#include <inttypes.h>

static bool fits_beside(Checker *checker, const JobRun *waiting, const NodeJob *holding)
{
    Ask *ask = asks_get(checker->asks, waiting->job->request, waiting->partition);
    const NodeKind *kind = node_kind(checker, holding->share->node);
    int64_t gres[MAX_GRES_UNITS] = {0};
    NodeLoad load = {.gres = gres};
    Room room;
    fit_judge(checker->cluster, ask);
    load_add(&load, kind, holding);
    return ask->slice.nodes && room_find(kind, &load, ask, &ask->slice, &room);
}

void check_backfill(Checker *checker, const JobRun *run, const Ask *ask)
{
    const BackfillSettings *settings = &checker->site->backfill;
    if (run->starter != STARTED_BY_BACKFILL)
        return;
    /* A start that is expected only as bf_window closes is not reserved. */
    Time horizon = checker->now + settings->window_s - settings->resolution_s;
    for (guint i = 0; i < checker->reserved_starts->len; i++) {
        const ReservedStart *reserved = &g_array_index(checker->reserved_starts, ReservedStart, i);
        Time overrun = checker->now + run->limit_s - reserved->start;
        if (overrun <= settings->resolution_s || reserved->start > horizon || reserved->run == run)
            continue;
        PLACEMENT_EACH (share, run->placement) {
            if (!nodeset_has(reserved->nodes, share->node) ||
                fits_beside(checker, reserved->run, &(NodeJob){run, ask, share}))
                continue;
            g_autofree char *other = job_label(reserved->run);
            raise_anomaly(checker, ANOMALY_BACKFILL_DELAY, run, share->node,
                          "it may hold %s for %" PRId64 " s past the reserved start of job %s",
                          node_name(checker, share->node), overrun, other);
        }
    }
}
