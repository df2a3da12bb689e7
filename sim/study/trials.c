#include "sim/study/trials.h"

#include <sched.h>

typedef struct {
    const Batch *batch;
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

static void run_trial(void *item, void *context)
{
    const Trial *trial = item;
    Work *work = context;
    const Batch *batch = work->batch;
    if (g_atomic_pointer_get(&work->error))
        return;

    g_autoptr(GError) error = NULL;
    g_autoptr(Setup) setup = setup_new(batch->inputs, trial->plan, trial->seed, &error);
    g_auto(Replay) replay = {0};
    bool ran = setup && replay_run(&replay, setup, &(ReplayOptions){batch->finest}, &error);

    g_mutex_lock(&work->lock);
    if (!(ran && batch->handler(batch->self, trial, &replay, &error)) && !work->error)
        g_atomic_pointer_set(&work->error, g_steal_pointer(&error));
    g_mutex_unlock(&work->lock);
}

bool trials_run(const Batch *batch, const Trial *trials, int count, GError **error)
{
    Work work = {.batch = batch};
    int threads = batch->threads > 0 ? batch->threads : usable_cores();
    GThreadPool *pool = g_thread_pool_new(run_trial, &work, threads, FALSE, NULL);
    g_mutex_init(&work.lock);
    for (int i = 0; i < count; i++)
        g_thread_pool_push(pool, (void *)&trials[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    g_mutex_clear(&work.lock);
    if (work.error)
        g_propagate_error(error, work.error);
    return !work.error;
}
