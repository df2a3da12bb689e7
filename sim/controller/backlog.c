#include "sim/controller/backlog.h"

#include "sim/controller/limits.h"

void backlog_add(Controller *ctld, JobRecord *record)
{
    GQueue *backlog = first_assoc(record)->backlog;
    if (!backlog->length)
        g_ptr_array_add(ctld->backlogs, backlog);
    record->in_backlog.data = record;
    g_queue_push_tail_link(backlog, &record->in_backlog);
}

void backlog_remove(Controller *ctld, JobRecord *record)
{
    if (!record->in_backlog.data)
        return;
    GQueue *backlog = first_assoc(record)->backlog;
    g_queue_unlink(backlog, &record->in_backlog);
    record->in_backlog.data = NULL;
    if (!backlog->length)
        g_ptr_array_remove_fast(ctld->backlogs, backlog);
}

JobRecord *backlog_take(Controller *ctld)
{
    JobRecord *oldest = NULL;
    for (guint i = 0; i < ctld->backlogs->len; i++) {
        JobRecord *first = ((GQueue *)ctld->backlogs->pdata[i])->head->data;
        if ((!oldest || first->run.sequence < oldest->run.sequence) &&
            !limits_on_submission(first, 1))
            oldest = first;
    }
    if (oldest)
        backlog_remove(ctld, oldest);
    return oldest;
}
