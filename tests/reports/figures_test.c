#include "reports/figures/capacity.h"
#include "reports/figures/curve.h"
#include "reports/figures/interval.h"
#include "tests/test.h"

#define CHECK_NEAR(actual, expected) CHECK_INT(llround(1e6 * (actual)), llround(1e6 * (expected)))

static JobOutcome job_that_waited(Time wait_s, Time run_s)
{
    return (JobOutcome){"p",
                        .in_window = true,
                        .start = wait_s,
                        .wait_s = wait_s,
                        .end = wait_s + run_s,
                        .runtime_s = run_s,
                        .held = {.cpus = 2}};
}

static int rising(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

TEST(figures, percentiles_are_those_of_sorting)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int count = 1; count < 400; count += 13) {
        g_autoptr(Summary) summary = summary_new_for_records(NULL, (Period){0}, BY_PARTITION);
        g_autofree int *waits = g_new(int, count);
        for (int i = 0; i < count; i++) {
            waits[i] = (int)(g_rand_int(random) >> 2 >> g_rand_int_range(random, 0, 32));
            JobOutcome job = job_that_waited(waits[i], 1);
            job.partition = i % 2 ? "odd" : "even";
            summary_add_job(summary, &job);
        }
        summary_finish(summary);
        qsort(waits, count, sizeof *waits, rising);
        const double *figures = summary_figures(summary);
        CHECK_INT((int64_t)figures[FIGURE_MEDIAN_WAIT], waits[(count - 1) / 2]);
        CHECK_INT((int64_t)figures[FIGURE_P95_WAIT], waits[(count * 95 - 1) / 100]);
        CHECK_INT((int64_t)figures[FIGURE_MAX_WAIT], waits[count - 1]);
    }
}

TEST(figures, slowdown_is_bounded_and_gpu_hours_weigh_the_wait)
{
    g_autoptr(Summary) summary = summary_new_for_records(NULL, (Period){0}, BY_USER);
    JobOutcome jobs[] = {job_that_waited(0, 1), job_that_waited(39, 1), job_that_waited(100, 100)};
    jobs[0].held.gpus = 100;
    jobs[2].held.gpus = 3;
    jobs[2].limit_wait_s = 30;
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        summary_add_job(summary, &jobs[i]);
    summary_finish(summary);
    CHECK_NEAR(summary_figures(summary)[FIGURE_SLOWDOWN], (1 + 4 + 2) / 3.0);
    CHECK_NEAR(summary_figures(summary)[FIGURE_GPU_WEIGHTED_WAIT], 75);
    CHECK_NEAR(summary_figures(summary)[FIGURE_LIMIT_WAIT], 10);
    CHECK_NEAR(summary_find(summary, BY_SIZE, "2-4 GPUs")->figures[FIGURE_MEAN_WAIT], 100);
}

TEST(figures, utilisation_follows_the_window_and_the_capacity)
{
    const CapacityStep steps[] = {{NULL, 0, 1, {4}}, {NULL, 150, 2, {8}}};
    g_autoptr(GArray) capacity = g_array_new(FALSE, FALSE, sizeof(CapacityStep));
    g_array_append_vals(capacity, steps, G_N_ELEMENTS(steps));
    g_autoptr(Summary) summary =
        summary_new_for_records(capacity, (Period){100, 200}, BY_PARTITION);
    JobOutcome warm_up = job_that_waited(50, 1000);
    warm_up.in_window = false;
    summary_add_job(summary, &warm_up);
    summary_add_use(summary, &warm_up, warm_up.start, warm_up.end, false);
    summary_finish(summary);
    CHECK_NEAR(summary_figures(summary)[FIGURE_JOBS], 0);
    CHECK(isnan(summary_figures(summary)[FIGURE_MEAN_WAIT]));
    CHECK_NEAR(summary_figures(summary)[FIGURE_CPU_UTILISATION], 200.0 / (50 * 4 + 50 * 8));
}

TEST(figures, a_curve_gives_each_slice_its_mean)
{
    Curve curve;
    curve_init(&curve, (Period){100, 140}, 4);
    curve_add(&curve, 0, 115, 2);
    curve_add(&curve, 132, 134, 10);
    curve_add(&curve, 125, TIME_NEVER, 1);
    curve_finish(&curve);
    const double means[] = {2, 1, 0.5, 3};
    for (int slice = 0; slice < 4; slice++)
        CHECK_NEAR(curve.values[slice], means[slice]);
    curve_clear(&curve);
}

TEST(figures, an_interval_is_students)
{
    Interval interval = paired_interval((double[]){10, 20, 30, 0}, (double[]){11, 22, 33, NAN}, 4);
    CHECK_NEAR(interval.mean, 2);
    CHECK_NEAR(interval.high, 2 + 4.30265273 / sqrt(3));
    CHECK(interval_is_noise(interval));
    CHECK(!interval_is_noise(paired_interval(NULL, (double[]){-5, -6, -7}, 3)));
    CHECK(isnan(paired_interval(NULL, (double[]){1}, 1).low));
}

TEST(figures, noise_is_called_a_difference_one_time_in_twenty)
{
    enum { TRIALS = 4000, MOST = 20 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int count = 5; count <= MOST; count += 5) {
        int alarms = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double samples[2 * MOST];
            for (int i = 0; i < 2 * count; i++)
                samples[i] = g_rand_double(random) + g_rand_double(random);
            alarms += !interval_is_noise(paired_interval(samples, samples + count, count));
        }
        CHECK(alarms > TRIALS * 0.04 && alarms < TRIALS * 0.06);
    }
}
