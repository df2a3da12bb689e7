/* The policy `slurm`: when the main scheduler and backfill run. */
#include "sim/policy/shortcuts/indexed_plan.h"
#include "sim/policy/shortcuts/skip_ahead.h"
#include "sim/policy/slurm/depth_limits.h"
#include "sim/policy/slurm/main_pass.h"

typedef struct {
    Controller *ctld;
    const SchedulerSettings *settings;
    Queue queue;
    MainPass *main_pass;
    Backfill *backfill;
    SkipAhead *skip_ahead; /* NULL under --no-shortcuts */
    DepthLimits *depth_limits;
    /* When each is next due, or TIME_NEVER. Batch and full passes come from a loop that wakes as
     * each second begins, so they see nothing of that second. */
    Time prompt_pass, batch_pass, full_pass, backfill_cycle;
    Time last_batch_pass, last_backfill_cycle, last_trigger;
} SlurmPolicy;

static void *open_slurm(Controller *ctld)
{
    SlurmPolicy *self = g_new(SlurmPolicy, 1);
    *self = (SlurmPolicy){ctld,
                          &controller_site(ctld)->scheduler,
                          .prompt_pass = TIME_NEVER,
                          .batch_pass = TIME_NEVER,
                          .full_pass = TIME_NEVER,
                          .backfill_cycle = TIME_NEVER,
                          .last_batch_pass = controller_now(ctld) - DAY_S,
                          .last_backfill_cycle = controller_now(ctld) - 1};
    queue_init(&self->queue, ctld);
    self->main_pass = main_pass_new(ctld, &self->queue);
    self->backfill = backfill_new(ctld, plan_new_fastest);
    if (controller_status(ctld)->shortcuts)
        self->skip_ahead = skip_ahead_new(self->backfill, &self->queue);
    self->depth_limits = depth_limits_new(ctld, &self->queue);
    return self;
}

static void close_slurm(void *data)
{
    SlurmPolicy *self = data;
    depth_limits_free(self->depth_limits);
    g_clear_pointer(&self->skip_ahead, skip_ahead_free);
    backfill_free(self->backfill);
    main_pass_free(self->main_pass);
    queue_clear(&self->queue);
    g_free(self);
}

static void enqueue(void *self, QueueEntry *entry)
{
    queue_add(&((SlurmPolicy *)self)->queue, entry);
}

/* The first multiple of the interval since the controller started, from `time` on. */
static Time next_interval(const Controller *ctld, int interval_s, Time time)
{
    Time beats =
        (time - controller_status(ctld)->boot_time + MAX(1, interval_s) - 1) / MAX(1, interval_s);
    return controller_status(ctld)->boot_time + beats * MAX(1, interval_s);
}

/* With nothing running, and no trigger since both schedulers last ran, only time can help. */
static Time earliest_useful_run(const SlurmPolicy *self)
{
    const Controller *ctld = self->ctld;
    const BackfillSettings *backfill = &controller_site(ctld)->backfill;
    if (!self->queue.count)
        return TIME_NEVER;
    Time patience_s = MAX(self->settings->max_switch_wait_s, backfill->min_age_reserve_s) +
                      2 * (Time)MAX(self->settings->interval_s, backfill->interval_s);
    if (controller_status(ctld)->running || controller_now(ctld) <= self->last_trigger + patience_s)
        return controller_now(ctld);
    return controller_status(ctld)->limits_decay &&
                   controller_now(ctld) < self->last_trigger + YEAR_S
               ? controller_now(ctld) + HOUR_S
               : TIME_NEVER;
}

static void set_timers(SlurmPolicy *self)
{
    Controller *ctld = self->ctld;
    const BackfillSettings *backfill = &controller_site(ctld)->backfill;
    Time from = earliest_useful_run(self);
    bool has_main = self->settings->interval_s >= 0;
    if (from == TIME_NEVER || !has_main)
        self->prompt_pass = self->batch_pass = self->full_pass = TIME_NEVER;
    else if (self->full_pass == TIME_NEVER || self->full_pass > from + self->settings->interval_s)
        self->full_pass = next_interval(ctld, self->settings->interval_s, from + 1);
    if (from == TIME_NEVER || !backfill->enabled)
        self->backfill_cycle = TIME_NEVER;
    else if (self->backfill_cycle == TIME_NEVER ||
             self->backfill_cycle > from + backfill->interval_s)
        self->backfill_cycle =
            next_interval(ctld, backfill->interval_s, MAX(from, self->last_backfill_cycle + 1));
    Time early = MIN(self->batch_pass, self->full_pass),
         late = MIN(self->prompt_pass, self->backfill_cycle);
    controller_set_timer(ctld, MIN(early, late), early <= late);
}

/* CompleteWait keeps both schedulers still while a job that has just ended is completing. */
static bool waits_for_completion(const Controller *ctld)
{
    return controller_status(ctld)->completing &&
           controller_now(ctld) - controller_status(ctld)->last_job_end <
               controller_site(ctld)->scheduler.complete_wait_s;
}

static void run_main_pass(SlurmPolicy *self, bool full)
{
    if (!waits_for_completion(self->ctld))
        main_pass_run(self->main_pass, full);
}

static void run_backfill(SlurmPolicy *self)
{
    queue_refresh(&self->queue);
    if (self->skip_ahead)
        skip_ahead_run(self->skip_ahead);
    else
        backfill_run(self->backfill, &self->queue);
}

static void run_what_is_due(SlurmPolicy *self)
{
    Time now = controller_now(self->ctld);
    if (controller_clock(self->ctld)->timer_first) {
        run_main_pass(self, self->full_pass <= now);
        self->full_pass = self->full_pass <= now ? TIME_NEVER : self->full_pass;
        self->batch_pass = TIME_NEVER;
        self->last_batch_pass = now;
    } else if (self->prompt_pass <= now) {
        run_main_pass(self, false);
        self->prompt_pass = TIME_NEVER;
    } else {
        if (!waits_for_completion(self->ctld))
            run_backfill(self);
        self->backfill_cycle = TIME_NEVER;
        self->last_backfill_cycle = now;
    }
    queue_refresh(&self->queue);
    depth_limits_review(self->depth_limits);
}

static void settle(SlurmPolicy *self)
{
    if (self->settings->interval_s >= 0)
        main_pass_run(self->main_pass, true);
    if (controller_site(self->ctld)->backfill.enabled &&
        events_next_time(&controller_clock(self->ctld)->events) > controller_now(self->ctld))
        run_backfill(self);
    self->prompt_pass = self->batch_pass = self->full_pass = self->backfill_cycle = TIME_NEVER;
}

/* Only a node's report that its epilog is done has the main scheduler run at once. A node with no
 * epilog to run and no process to kill sends none. */
static bool calls_for_prompt_pass(const SchedulerSettings *settings, Trigger trigger)
{
    return !settings->defer &&
           (trigger == TRIGGER_KILL || (trigger == TRIGGER_RELEASE && settings->has_epilog));
}

static void react(void *data, Trigger trigger)
{
    SlurmPolicy *self = data;
    Time now = controller_now(self->ctld);
    if (trigger != TRIGGER_TIMER)
        self->last_trigger = now;
    if (trigger == TRIGGER_ACCOUNTS)
        queue_reassess(&self->queue);
    if (trigger == TRIGGER_TIMER)
        run_what_is_due(self);
    else if (trigger == TRIGGER_SETTLE)
        settle(self);
    else if (calls_for_prompt_pass(self->settings, trigger))
        self->prompt_pass = now;
    else
        self->batch_pass =
            MIN(self->batch_pass,
                MAX(now + 1, self->last_batch_pass + self->settings->batch_sched_delay_s));
    set_timers(self);
}

const Policy policy_slurm = {
    "slurm",          .bundles_tasks = true, .bundles_components = true, .uses_priority = true,
    .preempts = true, .open = open_slurm,    .close = close_slurm,       .enqueue = enqueue,
    .react = react};
