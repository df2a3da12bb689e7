#include "sim/engine/backlog.h"

#include "sim/policy/limits.h"

void backlog_add(Engine *engine, Entry *entry)
{
    GQueue *backlog = first_contract(entry)->backlog;
    if (!backlog->length)
        g_ptr_array_add(engine->backlogs, backlog);
    entry->in_backlog.data = entry;
    g_queue_push_tail_link(backlog, &entry->in_backlog);
}

void backlog_remove(Engine *engine, Entry *entry)
{
    if (!entry->in_backlog.data)
        return;
    GQueue *backlog = first_contract(entry)->backlog;
    g_queue_unlink(backlog, &entry->in_backlog);
    entry->in_backlog.data = NULL;
    if (!backlog->length)
        g_ptr_array_remove_fast(engine->backlogs, backlog);
}

Entry *backlog_take(Engine *engine)
{
    Entry *oldest = NULL;
    for (guint i = 0; i < engine->backlogs->len; i++) {
        Entry *first = ((GQueue *)engine->backlogs->pdata[i])->head->data;
        if ((!oldest || first->run.sequence < oldest->run.sequence) &&
            !limits_on_submission(first, 1))
            oldest = first;
    }
    if (oldest)
        backlog_remove(engine, oldest);
    return oldest;
}
