/* The jobs are laid down in layers. Layer 0 is the trace, and each further one a copy in which a
 * user's jobs are moved by whole weeks, or days, so that their rhythm stays but their bursts do not
 * coincide. A submission has a fixed rank in [0, 1), and is part of layer k where the load exceeds
 * k + rank. So a higher load holds all the jobs of a lower one, under the same ids. */
#include "sim/study/load.h"

#include "reports/figures/period.h"
#include "sim/study/jitter.h"
#include "text/units.h"

#include <math.h>
#include <string.h>

enum { MAX_LOAD = 100, WEEK_S = 7 * DAY_S };

typedef struct {
    JobEdit *edit;
    double overall;
    double *by_partition;
    GHashTable *by_terms; /* Terms -> a double of the two above */
    double growth_per_s;  /* of the load's logarithm */
    Time first, span_s;   /* of the time under load */
    Time cycle_s;         /* copies move by multiples of this */
    int64_t id_step;      /* a power of ten above every job's number */
} Load;

static void load_clear(Load *load)
{
    g_free(load->by_partition);
    g_hash_table_unref(load->by_terms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Load, load_clear)

static bool read_load(Load *load, const char *text, GError **error)
{
    const char *equals = strchr(text, '=');
    double *factor = &load->overall;
    if (equals) {
        g_autofree char *name = g_strndup(text, equals - text);
        const Partition *partition = cluster_find_partition(load->edit->cluster, name);
        if (!partition)
            return fail(error, "--load %s: the cluster has no partition \"%s\"", text, name);
        factor = &load->by_partition[partition->index];
    }
    double earlier = *factor;
    if (!parse_real(equals ? equals + 1 : text, 0.001, MAX_LOAD, factor))
        return fail(error, "--load %s: expected a factor from 0.001 to %d, such as 1.3 or gpu=1.5",
                    text, MAX_LOAD);
    return earlier == 0 || earlier == *factor ||
           fail(error, "--load %s: that load is already given as %g; keep one", text, earlier);
}

static bool read_growth(Load *load, const char *text, GError **error)
{
    static const struct {
        const char *suffix;
        int seconds;
    } periods[] = {{"%", YEAR_S}, {"%/year", YEAR_S}, {"%/month", YEAR_S / 12}, {"%/week", WEEK_S}};
    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++) {
        if (!g_str_has_suffix(text, periods[i].suffix))
            continue;
        g_autofree char *number = g_strndup(text, strlen(text) - strlen(periods[i].suffix));
        double percent;
        if (!parse_real(number, -99, 100 * MAX_LOAD, &percent))
            break;
        load->growth_per_s = log1p(percent / 100) / periods[i].seconds;
        return true;
    }
    return fail(error, "--grow %s: expected a rate such as 20%%/year, 3%%/month or 1%%/week", text);
}

static void measure_trace(Load *load)
{
    const Job *jobs = (const Job *)load->edit->jobs->data;
    int count = (int)load->edit->jobs->len;
    Period period = period_within(period_of_load(jobs, count, (Period){0}),
                                  (Period){jobs[0].submit, jobs[count - 1].submit});
    load->first = period.from;
    load->span_s = period.to - period.from + 1;
    load->cycle_s = load->span_s / WEEK_S >= 4 ? WEEK_S : load->span_s / DAY_S >= 4 ? DAY_S : 1;
    load->id_step = 10;
    for (int i = 0; i < count; i++)
        while (load->id_step <= jobs[i].id.number && load->id_step < INT64_MAX / 100 / MAX_LOAD)
            load->id_step *= 10;
}

static double growth_at(const Load *load, Time time)
{
    return exp(load->growth_per_s * (double)CLAMP(time - load->first, 0, load->span_s));
}

/* A partition's own factor takes the place of the overall one. */
static double factor_of(Load *load, const Terms *terms)
{
    const double *factor = g_hash_table_lookup(load->by_terms, terms);
    if (factor)
        return *factor;
    factor = &load->overall;
    g_auto(GStrv) names = partition_names(terms, load->edit->cluster);
    for (char **name = names; *name; name++) {
        const Partition *partition = cluster_find_partition(load->edit->cluster, *name);
        if (partition && load->by_partition[partition->index] > 0)
            factor = &load->by_partition[partition->index];
    }
    g_hash_table_insert(load->by_terms, (void *)terms, (void *)factor);
    return *factor;
}

/* Within the time under load, wrapping round at the last whole cycle. A straggler's copy stays
 * beside it. */
static Time shift_s(const Load *load, const Job *job, int layer)
{
    Time offset_s = job->submit - load->first;
    if (layer == 0 || offset_s < 0 || offset_s >= load->span_s)
        return 0;
    Time cycles = (load->span_s - offset_s % load->cycle_s - 1) / load->cycle_s + 1;
    uint64_t owner = job->terms->user ? g_str_hash(job->terms->user) : (uint64_t)job->id.number;
    Time steps = 1 + (Time)(jitter_hash(layer, owner) % (uint64_t)MAX(cycles - 1, 1));
    Time cycle = offset_s / load->cycle_s;
    return ((cycle + steps) % cycles - cycle) * load->cycle_s;
}

/* A copy has no history and no dependency. It is held as long as its original was, unless other
 * jobs were the cause. */
static Job copy_of(const Load *load, const Job *original, int layer, Time shift)
{
    Job job = *original;
    Terms terms = *job.terms;
    job.history = NULL;
    for (EarlierAttempt *at = copy_earlier_attempts(load->edit, &job); at;
         at = (EarlierAttempt *)at->next) {
        at->history = (History){TIME_NEVER, TIME_NEVER, TIME_NEVER};
        at->next_begin += at->next_begin ? shift : 0;
    }
    job.submit += shift;
    job.begin += job.begin ? shift : 0;
    job.cancel += job.cancel != TIME_NEVER ? shift : 0;
    if (terms.dependency || terms.deadline || terms.reservation) {
        terms.dependency = terms.reservation = NULL;
        terms.deadline += terms.deadline ? shift : 0;
        job.terms = trace_terms(load->edit->additions, &terms);
    }
    job.id.number += layer * load->id_step;
    if (job.id.text) {
        g_autofree char *text = g_strdup_printf("%s~%d", job.id.text, layer);
        job.id.text = trace_string(load->edit->additions, text);
    }
    return job;
}

static bool same_submission(const Job *a, const Job *b)
{
    return a->id.number == b->id.number && a->id.text == b->id.text && a->submit == b->submit;
}

static void lay_down(Load *load, int layer, GArray *result)
{
    /* Multiples of the golden ratio spread any share evenly over the trace. */
    static const double golden = 0.6180339887498949;
    const Job *jobs = (const Job *)load->edit->jobs->data;
    int submissions = 0;
    Time shift = 0;
    bool wanted = false;
    for (const Job *job = jobs; job < jobs + load->edit->jobs->len; job++) {
        if (job == jobs || !same_submission(job, job - 1)) {
            double rank = fmod(golden * submissions++, 1);
            shift = shift_s(load, job, layer);
            wanted =
                layer + rank < factor_of(load, job->terms) * growth_at(load, job->submit + shift);
        }
        if (wanted) {
            Job laid = layer ? copy_of(load, job, layer, shift) : *job;
            g_array_append_val(result, laid);
        }
    }
}

static int by_submit_time(const void *a, const void *b)
{
    Time first = ((const Job *)a)->submit, second = ((const Job *)b)->submit;
    return (first > second) - (first < second);
}

static double peak_factor(const Load *load)
{
    double peak = load->overall;
    for (int i = 0; i < load->edit->cluster->partition_count; i++)
        peak = MAX(peak, load->by_partition[i]);
    return peak * MAX(1, growth_at(load, load->first + load->span_s));
}

bool load_change(JobEdit *edit, const char *const *loads, const char *growth, GError **error)
{
    if ((!loads[0] && !growth) || edit->jobs->len == 0)
        return true;
    g_auto(Load) load = {.edit = edit,
                         .by_partition = g_new0(double, edit->cluster->partition_count),
                         .by_terms = g_hash_table_new(NULL, NULL)};
    for (; *loads; loads++)
        if (!read_load(&load, *loads, error))
            return false;
    if (load.overall == 0)
        load.overall = 1;
    if (growth && !read_growth(&load, growth, error))
        return false;
    measure_trace(&load);
    double peak = peak_factor(&load);
    if (peak > MAX_LOAD || peak * edit->jobs->len > MAX_JOBS)
        return fail(error,
                    "the load would reach %.3g times the trace's; the limits are %d times and "
                    "%d jobs",
                    peak, MAX_LOAD, MAX_JOBS);

    g_autoptr(GArray) result = g_array_new(FALSE, FALSE, sizeof(Job));
    for (int layer = 0; layer < peak; layer++)
        lay_down(&load, layer, result);
    g_array_sort(result, by_submit_time); /* stable, so a submission's parts stay together */
    if (result->len != edit->jobs->len)
        notes_add(
            edit->notes, NOTE_ASSUMED,
            "The load was changed by copying or leaving out whole submissions: %u jobs became %u. "
            "A copy has its original's user, another date, and no dependency or reservation",
            edit->jobs->len, result->len);
    g_array_set_size(edit->jobs, 0);
    g_array_append_vals(edit->jobs, result->data, result->len);
    return true;
}
