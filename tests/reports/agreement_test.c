/* On random clusters and jobs, a report's findings say what its tables show. */
#include "tests/reports/runs.h"

#include "reports/document/render.h"
#include "reports/pages/report.h"

#define PICK(dice, ...)                                                                            \
    ((const char *[]){__VA_ARGS__})[g_rand_int_range(                                              \
        dice, 0, (int)G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

static void write_random_run(GRand *dice)
{
    g_autofree char *more = g_strdup_printf(
        "NodeName=n[2-3] CPUs=8 RealMemory=8000 Gres=gpu:v100:2,gpu:1g.5gb:3\n"
        "PartitionName=rare Nodes=n3\nPartitionName=urgent Nodes=n[1-2] PriorityTier=9\n"
        "PreemptType=preempt/partition_prio\nPreemptMode=%s\nSchedulerParameters=%s\n",
        PICK(dice, "REQUEUE", "CANCEL", "SUSPEND,GANG"),
        PICK(dice, "bf_interval=30", "bf_max_job_user=1", "bf_max_job_test=2"));
    write_site_of_one_node(more);
    g_autoptr(GString) jobs = g_string_new(NULL);
    int gap_s = g_rand_int_range(dice, 2, 400);
    for (int i = 0, submit = 0; i < 80; i++, submit += g_rand_int_range(dice, 0, gap_s)) {
        g_string_append_printf(jobs, "%d ", submit);
        g_string_append_printf(jobs, "%d ", g_rand_int_range(dice, 10, 3000));
        g_string_append(jobs, PICK(dice, "ann", "bob", "cy"));
        g_string_append(jobs, PICK(dice, " -c1", " -c2", " -c6", " -N2"));
        g_string_append(jobs, PICK(dice, "", "", " -G2", " --gres=gpu:1", " --gres=gpu:v100:2"));
        g_string_append(jobs, i == 40 ? " -p rare" : PICK(dice, "", "", "", " -p urgent"));
        g_string_append(jobs, " -t60 --mem=500\n");
    }
    write_jobs(jobs->str);
    run_into("run.db", "");
}

static double number_at(const Table *table, int row, const char *key)
{
    return table_cell(table, row, table_find_column(table, key))->number;
}

static int row_of_largest(const Table *table, const char *key)
{
    int best = 0;
    for (int row = 0; row < table_row_count(table); row++)
        if (number_at(table, row, key) > fmax(number_at(table, best, key), 0))
            best = row;
    return best;
}

static double sum_of(const Table *table, const char *key)
{
    double sum = 0;
    for (int row = 0; row < table_row_count(table); row++)
        sum += fmax(number_at(table, row, key), 0);
    return sum;
}

/* "" if no finding has these words. */
static const char *finding_with(const Document *report, const char *words)
{
    DOCUMENT_EACH (part, report)
        if (part->kind == PART_FINDING && strstr(part->text, words))
            return part->text;
    return "";
}

/* The finding with these words has the cell's amount, and then the text `after`. */
static void check_cites(Document *report, const char *words, const Table *table, int row,
                        const char *key, const char *after)
{
    const Cell *cell = table_cell(table, row, table_find_column(table, key));
    CHECK_CONTAINS(finding_with(report, words),
                   spell_format(report, " %s%s", spell(report, cell->kind, cell->number), after));
}

static void check_summary(Document *report)
{
    const Table *all = document_find_table(report, "summary");
    bool loses = number_at(all, 0, "lost_jobs") > 0,
         wastes = number_at(all, 0, "wasted_cpu_hours") + number_at(all, 0, "requeued") > 0;
    CHECK_INT(!*finding_with(report, "No work was lost"), loses || wastes);
    if (loses)
        check_cites(report, "Work was lost", all, 0, "lost_jobs", " of 80 jobs");
    if (number_at(all, 0, "wasted_gpu_hours") > 0)
        check_cites(report, "wasted", all, 0, "wasted_gpu_hours", " GPU-hours");
    check_cites(report, "Jobs waited", all, 0, "mean_wait_s", " on average");
    check_cites(report, "Jobs waited", all, 0, "median_wait_s", ", and 95%");
    check_cites(report, "Jobs waited", all, 0, "p95_wait_s", ".");
    check_cites(report, "were allocated", all, 0, "cpu_utilisation", " of the CPUs");
    check_cites(report, "were allocated", all, 0, "gpu_utilisation", " of the GPUs");
}

static void check_longest(Document *report, const char *key, const char *words)
{
    const Table *table = document_find_table(report, key);
    int row = row_of_largest(table, "mean_wait_s");
    if (!*finding_with(report, words))
        return;
    CHECK_CONTAINS(finding_with(report, words),
                   spell_format(report, "%s %s: ", words, table_cell(table, row, 0)->text));
    check_cites(report, words, table, row, "mean_wait_s", " on average");
}

static void check_caps(Document *report)
{
    const Table *table = document_find_table(report, "pending_reasons");
    for (int row = 0; row < table_row_count(table); row++) {
        const char *meaning = table_cell(table, row, table_find_column(table, "meaning"))->text;
        if (strstr(meaning, "bf_max_job") && number_at(table, row, "share") >= 0.1)
            check_cites(report, "did not try them", table, row, "share", " of their pending time");
    }
}

#define CHECK_CLOSE(actual, expected) CHECK(fabs((actual) - (expected)) < 1e-6)

static void check_gpus(Document *report)
{
    const Table *hours = document_find_table(report, "gpu_hours"),
                *causes = document_find_table(report, "idle_gpus"),
                *types = document_find_table(report, "idle_gpus_by_type");
    check_cites(report, "stood idle", hours, 0, "idle", " GPU-hours");
    check_cites(report, "stood idle", causes, row_of_largest(causes, "share"), "share", " were");
    CHECK_INT(table_row_count(types), 3);
    for (int row = 0; row < table_row_count(types); row++)
        check_cites(report, "by GPU type", types, row, "gpu_utilisation", "");
    CHECK_CLOSE(sum_of(causes, "gpu_hours"), number_at(hours, 0, "idle"));
    CHECK_CLOSE(sum_of(types, "idle"), number_at(hours, 0, "idle"));
    CHECK_CLOSE(sum_of(types, "no_demand"), number_at(causes, 0, "gpu_hours"));
    CHECK_CLOSE(sum_of(types, "allocated") / sum_of(types, "capacity"),
                number_at(document_find_table(report, "summary"), 0, "gpu_utilisation"));
}

/* `run` listens to the engine, and `report` reads the database. */
static void check_run_agrees(void)
{
    const char *const rounded = "--json | sed -n '/\"summary\"/,/}/p; /by_gpu_type/,/]/p' | "
                                "awk '{ printf \"%s %.6f\\n\", $1, $2 }'";
    g_autofree char *live = g_strconcat("run jobs.jsonl --config site ", rounded, NULL),
                    *stored = g_strconcat("report run.db ", rounded, NULL);
    CHECK_CONTAINS(output_of(live), "wasted_gpu_hours");
    CHECK_TEXT(output_of(stored), output_of(live));
}

TEST(report, each_finding_agrees_with_its_table)
{
    int wasteful = 0, uneven = 0, capped = 0;
    for (int seed = 1; seed <= 20; seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        write_random_run(dice);
        g_autoptr(StoredRun) run = stored_open(scratch_path("run.db"), NULL);
        g_autoptr(Document) report = run ? report_run(run, false, NULL) : NULL;
        REQUIRE(report);
        check_summary(report);
        check_longest(report, "by_partition", "longest in partition");
        check_longest(report, "by_size", "longest for jobs of");
        check_caps(report);
        check_gpus(report);
        check_run_agrees();
        wasteful += *finding_with(report, "wasted") != 0;
        uneven += *finding_with(report, "longest in partition") != 0;
        capped += *finding_with(report, "did not try them") != 0;
    }
    CHECK(wasteful && uneven && capped);
}
