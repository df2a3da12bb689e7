#include "sim/study/trials.h"

#include <sched.h>

typedef struct {
    const TrialBatch *batch;
    const Trial *trials;
    int count;
    int next;      /* atomic */
    GMutex lock;   /* held for the handler and for: */
    GError *error; /* the first */
} Work;

/* Inside a Slurm job, these are fewer than the machine has. */
static int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : (int)g_get_num_processors();
}

static void run_trial(Work *work, const Trial *trial)
{
    const TrialBatch *batch = work->batch;
    g_autoptr(GError) error = NULL;
    g_autoptr(Setup) setup = setup_new(batch->inputs, trial->plan, trial->seed, &error);
    g_auto(Replay) replay = {0};
    ReplayOptions options = batch->options;
    options.watcher = trial->watcher;
    bool ran = setup && replay_run(&replay, setup, &options, &error);

    g_mutex_lock(&work->lock);
    if (!(ran && batch->handler(batch->self, trial, &replay, &error)) && !work->error)
        g_atomic_pointer_set(&work->error, g_steal_pointer(&error));
    g_mutex_unlock(&work->lock);
}

static void *run_trials(void *context)
{
    Work *work = context;
    for (int i; !g_atomic_pointer_get(&work->error) &&
                (i = g_atomic_int_add(&work->next, 1)) < work->count;)
        run_trial(work, &work->trials[i]);
    return NULL;
}

/* The caller's thread works too, so the batch is done even if no other can be started. */
bool trials_run(const TrialBatch *batch, const Trial *trials, int count, GError **error)
{
    Work work = {.batch = batch, .trials = trials, .count = count};
    int threads = MIN(batch->threads > 0 ? batch->threads : usable_cores(), count);
    g_mutex_init(&work.lock);
    g_autoptr(GPtrArray) started = g_ptr_array_new();
    for (GThread *thread; (int)started->len + 1 < threads &&
                          (thread = g_thread_try_new("trials", run_trials, &work, NULL));)
        g_ptr_array_add(started, thread);
    run_trials(&work);
    for (guint i = 0; i < started->len; i++)
        g_thread_join(started->pdata[i]);
    g_mutex_clear(&work.lock);
    if (work.error)
        g_propagate_error(error, work.error);
    return !work.error;
}
