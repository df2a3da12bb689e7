#include "reports/analysis/validation.h"

#include "reports/figures/capacity.h"
#include "reports/figures/curve.h"

enum { MAX_POINTS = 1500, WAIT_SLICES = 60, USE_SLICES = 8192, PARTING_COUNT = 10 };

/* Mean waits match within a share, or within what a scheduler needs to come round. */
static const double TOLERANCE = 0.1, TOLERANCE_S = 2;

/* Three summaries of the jobs that started in both, each with one of these as a job's wait. */
enum { SIMULATED, RECORDED, DIFFERENCE, SIDE_COUNT };

typedef struct {
    int64_t row;
    Time since;         /* the recorded wait began */
    int32_t waits_s[2]; /* the simulated is UNLIMITED if the job never started */
} Pair;

struct Validation {
    const StoredRun *run;
    GHashTable *history; /* job id -> Job; or NULL */
    bool from_submit;
    bool to_last_start; /* the record has no other, so both waits include earlier attempts */
    Summary *sides[SIDE_COUNT];
    GArray *pairs;
    Curve recorded_cpus;
    int only_recorded, only_simulated;
};

static GHashTable *index_jobs(const Trace *trace)
{
    GHashTable *jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < trace->job_count; i++) {
        GString *id = g_string_new(NULL);
        job_id_append(id, &trace->jobs[i].id);
        g_hash_table_insert(jobs, g_string_free(id, FALSE), &trace->jobs[i]);
    }
    return jobs;
}

Validation *validation_new(const StoredRun *run, const Trace *history, bool from_submit)
{
    Validation *validation = g_new(Validation, 1);
    *validation = (Validation){run, history ? index_jobs(history) : NULL, from_submit,
                               .pairs = g_array_new(FALSE, FALSE, sizeof(Pair))};
    g_auto(QueryRows) merged = database_query(run->database, "merged_attempts", "");
    validation->to_last_start = !history && run->database->format == 1 && rows_next(&merged);
    for (int side = 0; side < SIDE_COUNT; side++)
        validation->sides[side] = summary_new_for_records(NULL, (Period){0}, BY_SIZE);
    curve_init(&validation->recorded_cpus, run->period, USE_SLICES);
    return validation;
}

void validation_free(Validation *validation)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        summary_free(validation->sides[side]);
    g_clear_pointer(&validation->history, g_hash_table_unref);
    g_array_unref(validation->pairs);
    curve_clear(&validation->recorded_cpus);
    g_free(validation);
}

/* Another trace may count time from another day, so its times are moved to this submission. */
static Recorded recorded_of(const Validation *validation, const StoredJob *job)
{
    if (!validation->history)
        return job->recorded;
    const Job *real = g_hash_table_lookup(validation->history, job->id);
    Recorded recorded = job_recorded(real ? real : &(Job){0});
    Time *times[] = {&recorded.eligible, &recorded.first_start, &recorded.start, &recorded.end};
    for (size_t i = 0; real && i < G_N_ELEMENTS(times); i++)
        if (*times[i] != TIME_NEVER)
            *times[i] += job->record.submit - real->submit;
    return recorded;
}

static Pair pair_of(const Validation *validation, const StoredJob *job, const Recorded *recorded)
{
    const JobOutcome *record = &job->record;
    int64_t waits_s[] = {record->wait_s, recorded->wait_s};
    if (validation->from_submit) {
        waits_s[SIMULATED] = job->use_count ? job->uses->start - record->submit : 0;
        waits_s[RECORDED] = recorded->first_start - record->submit;
    }
    Pair pair = {job->row, recorded->start - waits_s[RECORDED]};
    if (validation->to_last_start && record->start != TIME_NEVER)
        waits_s[SIMULATED] = record->start - pair.since;
    for (int side = SIMULATED; side <= RECORDED; side++)
        pair.waits_s[side] = (int32_t)CLAMP(waits_s[side], 0, UNLIMITED - 1);
    if (record->start == TIME_NEVER)
        pair.waits_s[SIMULATED] = UNLIMITED;
    return pair;
}

void validation_add_job(Validation *validation, const StoredJob *job)
{
    Recorded history = recorded_of(validation, job);
    JobOutcome record = job->record;
    if (history.end != TIME_NEVER)
        curve_add(&validation->recorded_cpus, history.start, history.end,
                  history.cpus ? history.cpus : record.held.cpus);
    if (!record.in_window)
        return;
    validation->only_simulated += history.start == TIME_NEVER && record.start != TIME_NEVER;
    if (history.start == TIME_NEVER)
        return;
    Pair pair = pair_of(validation, job, &history);
    g_array_append_val(validation->pairs, pair);
    if (record.start == TIME_NEVER) {
        validation->only_recorded++;
        return;
    }
    const int32_t waits_s[] = {pair.waits_s[SIMULATED], pair.waits_s[RECORDED],
                               ABS(pair.waits_s[SIMULATED] - pair.waits_s[RECORDED])};
    for (int side = 0; side < SIDE_COUNT; side++) {
        record.wait_s = waits_s[side];
        summary_add_job(validation->sides[side], &record);
    }
}

bool validation_finish(Validation *validation)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        summary_finish(validation->sides[side]);
    curve_finish(&validation->recorded_cpus);
    return validation->pairs->len > 0;
}

static const Column match_columns[] = {
    {"jobs", "Jobs", CELL_COUNT},
    {"mean_wait_s", "Mean wait", CELL_SECONDS},
    {"recorded_mean_wait_s", "Recorded", CELL_SECONDS},
    {"mean_wait_error", "Off by", CELL_SHARE, true},
    {"p95_wait_s", "p95 wait", CELL_SECONDS},
    {"recorded_p95_wait_s", "Recorded p95", CELL_SECONDS},
    {"median_job_error_s", "Median job error", CELL_SECONDS},
    {"job_error_share", "Summed", CELL_SHARE},
};

static double mean_wait_error(const double *simulated, const double *recorded)
{
    double difference = simulated[FIGURE_MEAN_WAIT] - recorded[FIGURE_MEAN_WAIT];
    return difference == 0 ? 0 : ratio(difference, recorded[FIGURE_MEAN_WAIT]);
}

static Table *add_matches(const Validation *validation, Document *document, Grouping grouping,
                          const char *key)
{
    Table *table = document_table(document, key, grouping ? LAYOUT_ROWS : LAYOUT_FACTS, NULL);
    if (grouping != BY_ALL)
        table_add_column(table, grouping_columns[grouping]);
    for (size_t i = 0; i < G_N_ELEMENTS(match_columns); i++) {
        Column column = match_columns[i];
        if (grouping == BY_ALL && i + 1 == G_N_ELEMENTS(match_columns))
            column.heading = "Job errors / total wait";
        table_add_column(table, column);
    }
    int count = 0;
    const Group *sides[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++)
        sides[side] = summary_groups(validation->sides[side], grouping, &count);
    for (int i = 0; i < count; i++) {
        const double *simulated = sides[SIMULATED][i].figures,
                     *recorded = sides[RECORDED][i].figures,
                     *difference = sides[DIFFERENCE][i].figures;
        if (grouping != BY_ALL)
            table_text(table, sides[SIMULATED][i].name);
        table_number(table, simulated[FIGURE_STARTED]);
        table_number(table, simulated[FIGURE_MEAN_WAIT]);
        table_number(table, recorded[FIGURE_MEAN_WAIT]);
        table_number(table, mean_wait_error(simulated, recorded));
        table_number(table, simulated[FIGURE_P95_WAIT]);
        table_number(table, recorded[FIGURE_P95_WAIT]);
        table_number(table, difference[FIGURE_MEDIAN_WAIT]);
        table_number(table, ratio(difference[FIGURE_MEAN_WAIT], recorded[FIGURE_MEAN_WAIT]));
    }
    return table;
}

static void find_match(const Validation *validation, Document *document)
{
    const double *simulated = summary_figures(validation->sides[SIMULATED]),
                 *recorded = summary_figures(validation->sides[RECORDED]);
    double error = mean_wait_error(simulated, recorded);
    bool matches = fabs(error) <= TOLERANCE ||
                   fabs(simulated[FIGURE_MEAN_WAIT] - recorded[FIGURE_MEAN_WAIT]) <= TOLERANCE_S;
    if (validation->run->is_what_if)
        document_finding(document, TONE_PLAIN,
                         "This run is a what-if, so it need not match history.");
    if (validation->only_recorded)
        document_finding(document, TONE_WARNING, "%s that really ran did not start here.",
                         spell_count(document, validation->only_recorded, "job"));
    if (simulated[FIGURE_STARTED] == 0)
        return;
    g_autofree char *gap = isnan(error) ? g_strdup("") : g_strdup_printf(" (%+.1f%%)", 100 * error);
    document_finding(document,
                     matches                       ? TONE_GOOD
                     : validation->run->is_what_if ? TONE_PLAIN
                                                   : TONE_WARNING,
                     "The run's mean wait %s history's: %s against a recorded %s%s.",
                     matches ? "is close to" : "differs from",
                     spell(document, CELL_SECONDS, simulated[FIGURE_MEAN_WAIT]),
                     spell(document, CELL_SECONDS, recorded[FIGURE_MEAN_WAIT]), gap);
}

static const Column wait_columns[] = {{"time", "Time", CELL_TIME},
                                      {"wait_s", "Simulated", CELL_SECONDS},
                                      {"recorded_wait_s", "Recorded", CELL_SECONDS},
                                      {0}};

static void add_means(const Validation *validation, Document *document)
{
    double sums[WAIT_SLICES][2] = {0}, counts[WAIT_SLICES] = {0};
    Curve slices;
    curve_init(&slices, validation->run->period, WAIT_SLICES);
    EACH_VALUE (const Pair, pair, validation->pairs) {
        int slice = curve_slice(&slices, pair->since);
        if (pair->waits_s[SIMULATED] == UNLIMITED)
            continue;
        counts[slice]++;
        for (int side = SIMULATED; side <= RECORDED; side++)
            sums[slice][side] += pair->waits_s[side];
    }
    Table *table = document_table(document, "validation_over_time", LAYOUT_DATA, wait_columns);
    for (int slice = 0; slice < WAIT_SLICES; slice++) {
        if (counts[slice] == 0)
            continue;
        table_number(table, curve_time(&slices, slice));
        table_number(table, sums[slice][SIMULATED] / counts[slice]);
        table_number(table, sums[slice][RECORDED] / counts[slice]);
    }
    curve_clear(&slices);
    if (table_row_count(table) > 1)
        document_chart(document, &(Chart){"waits-over-time",
                                          "Mean wait, by time of submission",
                                          CHART_LINES,
                                          table,
                                          {"time", "wait_s", "recorded_wait_s"}});
}

static void add_sample(const Validation *validation, Document *document)
{
    const GArray *pairs = validation->pairs;
    Table *table = document_table(document, "validation_sample", LAYOUT_DATA, wait_columns);
    for (guint i = 0; i < pairs->len; i += pairs->len / MAX_POINTS + 1) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        if (pair->waits_s[SIMULATED] == UNLIMITED)
            continue;
        table_number(table, (double)pair->since);
        table_number(table, pair->waits_s[SIMULATED]);
        table_number(table, pair->waits_s[RECORDED]);
    }
    document_chart(document, &(Chart){"waits-by-job",
                                      "Simulated against recorded wait, job by job",
                                      CHART_SCATTER,
                                      table,
                                      {"recorded_wait_s", "wait_s"}});
}

void validation_describe(const Validation *validation, Document *document)
{
    find_match(validation, document);
    document_heading(document, "Against history");
    Table *all = add_matches(validation, document, BY_ALL, "validation");
    table_add_column(all, (Column){"only_recorded", NULL, CELL_COUNT});
    table_number(all, validation->only_recorded);
    table_add_column(all, (Column){"only_simulated", NULL, CELL_COUNT});
    table_number(all, validation->only_simulated);
    add_matches(validation, document, BY_PARTITION, "validation_by_partition");
    add_matches(validation, document, BY_SIZE, "validation_by_size");
    document_prose(
        document,
        "A job's error is the difference between its two waits; \"Summed\" sets their sum "
        "against the total recorded wait. Slurm does not repeat itself job by job, so "
        "judge a replay by its means.");
    add_means(validation, document);
    add_sample(validation, document);
}

/* The mean share of the CPUs that real jobs held while only one of the two had started. */
static double recorded_utilisation(const Validation *validation, const Pair *pair)
{
    const Curve *cpus = &validation->recorded_cpus;
    Time from = pair->since + pair->waits_s[SIMULATED], to = pair->since + pair->waits_s[RECORDED];
    int first = curve_slice(cpus, from), last = curve_slice(cpus, to);
    double sum = 0;
    for (int slice = first; slice <= last; slice++)
        sum += cpus->values[slice];
    return ratio(sum / (last - first + 1) * (double)(to - from),
                 capacity_seconds(validation->run->capacity, NULL, from, to).cpus);
}

static const char *missing_input(const Validation *validation, const Pair *pair,
                                 const JobOutcome *job)
{
    const StoredRun *run = validation->run;
    g_auto(QueryRows) row = database_query(run->database, "job_got_otherwise", "i", pair->row);
    if (job->loss == LOSS_REJECTED)
        return "the configuration of that day: today's refuses the job";
    if (job->start == TIME_NEVER)
        return "nodes, a reservation or a higher limit that the site had then";
    if (rows_next(&row) && rows_integer(&row, 0))
        return "its full request or a submit plugin's rule: it really got another size";
    if (pair->waits_s[SIMULATED] > pair->waits_s[RECORDED])
        return job->limit_wait_s > pair->waits_s[SIMULATED] / 2
                   ? "the limits of that day: one holds it here that did not then"
                   : "fair-share usage (sshare) or nodes: other jobs go first here";
    if (recorded_utilisation(validation, pair) > 0.5)
        return "priorities (sshare, QOS) or limits: other jobs really went first";
    if (pair->since - run->period.from <
        MIN((run->period.to - run->period.from) / 10, (Time)3 * DAY_S))
        return "the jobs that were running before the trace begins: export from earlier";
    return "an outage, reservation or limit: it waited though the cluster had room";
}

static Time parting_time(const Pair *pair)
{
    return pair->since + MIN(pair->waits_s[SIMULATED], pair->waits_s[RECORDED]);
}

static int earliest_parting_first(const void *a, const void *b)
{
    return (parting_time(a) > parting_time(b)) - (parting_time(a) < parting_time(b));
}

static void add_parting(const Validation *validation, Table *table, const Pair *pair)
{
    g_auto(JobScan) scan = stored_jobs(validation->run, pair->row);
    const StoredJob *job = job_scan_next(&scan);
    if (!job)
        return;
    table_text(table, job->id);
    table_number(table, (double)parting_time(pair));
    table_number(table, job->record.start == TIME_NEVER ? NAN : (double)pair->waits_s[SIMULATED]);
    table_number(table, pair->waits_s[RECORDED]);
    table_text(table, missing_input(validation, pair, &job->record));
}

void validation_describe_partings(const Validation *validation, Document *document)
{
    static const Column columns[] = {{"job_id", "Job"},
                                     {"time", "Time", CELL_TIME},
                                     {"wait_s", "Wait", CELL_SECONDS},
                                     {"recorded_wait_s", "Recorded", CELL_SECONDS},
                                     {"likely_missing", "What the run is likely to lack"},
                                     {0}};
    /* A start differs only if by more than a scheduling cycle, and half the recorded mean wait. */
    double least_s =
        fmax(MINUTE_S, summary_figures(validation->sides[RECORDED])[FIGURE_MEAN_WAIT] / 2);
    g_autoptr(GArray) parted = g_array_new(FALSE, FALSE, sizeof(Pair));
    EACH_VALUE (const Pair, pair, validation->pairs)
        if (ABS(pair->waits_s[SIMULATED] - pair->waits_s[RECORDED]) > least_s)
            g_array_append_vals(parted, pair, 1);
    g_array_sort(parted, earliest_parting_first);
    document_heading(document, "Where they first part");
    document_prose(document, "%s of %s start more than %s from their recorded time.",
                   spell(document, CELL_COUNT, parted->len),
                   spell_count(document, validation->pairs->len, "job"),
                   spell(document, CELL_SECONDS, least_s));
    Table *table = document_table(document, "first_partings", LAYOUT_ROWS, columns);
    for (guint i = 0; i < MIN(parted->len, PARTING_COUNT); i++)
        add_parting(validation, table, &g_array_index(parted, Pair, i));
}
