/* On random small sites and changes, the findings of compare, sweep and purchase say what their
 * tables hold, and the tables hold what the databases do. */
#include "reports/document/amount.h"
#include "tests/reports/runs.h"

#include <cJSON.h>
#include <stdlib.h>

enum { SEEDS = 12, JOBS = 60 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* A key of --set, its value on the site, and another. */
static const char *const changes[][3] = {
    {"node.n1.add", "0", "1"},
    {"PreemptMode", "OFF", "REQUEUE"},
    {"partition.main.MaxTime", "600", "15"},
    {"partition.side.Nodes", "n2", "n[1-2]"},
    {"partition.side.Default", "NO", "YES"},
    {"bf_interval", "30", "31"},
};

static void write_random_case(GRand *random)
{
    static const char *const partitions[] = {"", "", "-p side", "-p main,side"};
    write_site_of_one_node("EnforcePartLimits=ALL\nPreemptType=preempt/partition_prio\n"
                           "NodeName=n2 CPUs=8 RealMemory=8000 Gres=gpu:v100:2\n"
                           "PartitionName=side Nodes=n2 PriorityTier=2\n");
    g_autoptr(GString) jobs = g_string_new(NULL);
    for (int i = 0; i < JOBS; i++) {
        int runtime_s = g_rand_int_range(random, 30, 1000), cpus = g_rand_int_range(random, 1, 9);
        int owner = g_rand_int_range(random, 0, 3), partition = g_rand_int_range(random, 0, 4);
        g_string_append_printf(jobs, "%d %d u%d -A a%d -c%d -t%d %s %s\n", 130 * i, runtime_s,
                               owner, owner, cpus, runtime_s / 60 + 1, partitions[partition],
                               cpus % 3 ? "" : "--gpus=1");
    }
    write_jobs(jobs->str);
}

static const char *kept(char *text)
{
    const char *interned = g_intern_string(text);
    g_free(text);
    return interned;
}

#define FORMAT(...) kept(g_strdup_printf(__VA_ARGS__))

static double number(const cJSON *row, const char *key)
{
    const cJSON *value = cJSON_GetObjectItem(row, key);
    return cJSON_IsNumber(value) ? value->valuedouble : NAN;
}

static const char *text(const cJSON *row, const char *key)
{
    const cJSON *value = cJSON_GetObjectItem(row, key);
    return cJSON_IsString(value) ? value->valuestring : "";
}

static const char *seconds(const cJSON *row, const char *key)
{
    return kept(amount_format(CELL_SECONDS, number(row, key)));
}

#define EACH_ROW(row, page, table)                                                                 \
    for (const cJSON *(row) = cJSON_GetObjectItem(page, table)->child; (row); (row) = (row)->next)

static const cJSON *find_row(const cJSON *page, const char *table, const char *key,
                             const char *value)
{
    EACH_ROW(row, page, table)
    if (strcmp(text(row, key), value) == 0)
        return row;
    return NULL;
}

/* The first that holds the words; else "". */
static const char *finding(const cJSON *page, const char *words)
{
    EACH_ROW(row, page, "findings")
    if (strstr(row->valuestring, words))
        return row->valuestring;
    return "";
}

static bool is_verdict(const cJSON *row, const char *verdict)
{
    return strcmp(text(row, "verdict"), verdict) == 0;
}

static void check_headline(const cJSON *page, const char *subject, const char *figure)
{
    const cJSON *row = find_row(page, "figures", "figure", figure);
    const char *sentence = finding(page, subject);
    if (!*sentence && strcmp(figure, "mean_wait_s") != 0)
        return;
    CHECK_CONTAINS(sentence,
                   FORMAT(" is %s in \"a\" and %s in \"b\"", seconds(row, "a"), seconds(row, "b")));
    CHECK(!!strstr(sentence, "is better") == is_verdict(row, "better"));
    CHECK(!!strstr(sentence, "is worse") == is_verdict(row, "worse"));
    CHECK(!!strstr(sentence, "is noise") == is_verdict(row, "noise"));
    CHECK(!is_verdict(row, "better") || number(row, "high") < 0);
    CHECK(!is_verdict(row, "worse") || number(row, "low") > 0);
}

static void check_accounts(const cJSON *page, const char *verdict, const char *words)
{
    const cJSON *extreme = NULL;
    int count = 0;
    EACH_ROW(row, page, "by_account")
    {
        count += is_verdict(row, verdict);
        if (is_verdict(row, verdict) &&
            !(fabs(number(extreme, "mean_change")) >= fabs(number(row, "mean_change"))))
            extreme = row;
    }
    CHECK_TEXT(
        finding(page, words),
        !count ? ""
               : FORMAT("%d of 3 accounts %s%s\"b\"; %s most, by %s a job.", count,
                        count == 1 ? "waits" : "wait", words, text(extreme, "account"),
                        kept(amount_format(CELL_SECONDS, fabs(number(extreme, "mean_change"))))));
}

static void check_partitions(const cJSON *page)
{
    EACH_ROW(row, page, "by_partition")
    {
        const char *sql =
            FORMAT("ATTACH '%s' AS other; SELECT avg(a.wait), avg(b.wait) FROM main.jobs a "
                   "JOIN other.jobs b USING (job_id) WHERE a.partition = '%s' "
                   "AND a.start_time NOTNULL AND b.start_time NOTNULL",
                   scratch_path("b.db"), text(row, "partition"));
        char *rest = NULL;
        double a = g_ascii_strtod(query(scratch_path("a.db"), sql), &rest);
        CHECK(fabs(a - number(row, "a")) < 1e-6);
        CHECK(fabs(g_ascii_strtod(rest + 1, NULL) - number(row, "b")) < 1e-6);
    }
}

static void check_compare(const char *const *change)
{
    run_into("a.db", "");
    run_into("b.db", FORMAT("--set '%s=%s'", change[0], change[2]));
    g_autoptr(cJSON) page = cJSON_Parse(output_of("compare a.db b.db --replicates 3 --json"));
    REQUIRE(page);
    check_headline(page, "The mean wait", "mean_wait_s");
    check_headline(page, "Weighted by GPU-hours", "gpu_weighted_wait_s");
    check_headline(page, "The mean turnaround", "mean_turnaround_s");
    check_accounts(page, "better", " less in ");
    check_accounts(page, "worse", " longer in ");
    check_partitions(page);
    double lost = number(find_row(page, "figures", "figure", "lost_jobs"), "b");
    double wasted = number(find_row(page, "figures", "figure", "wasted_cpu_hours"), "b");
    const char *first = cJSON_GetObjectItem(page, "findings")->child->valuestring;
    CHECK_CONTAINS(first, lost > 0     ? FORMAT("\"b\" loses work in %.0f job", lost)
                          : wasted > 0 ? FORMAT("wasted %s CPU-hours",
                                                kept(amount_format(CELL_NUMBER, wasted)))
                                       : "Neither run loses a job");
    CHECK(lost == 0 || !*finding(page, "better"));
}

static void check_extreme(const cJSON *page, const char *verdict, const char *superlative, int sign)
{
    const cJSON *extreme = NULL;
    int count = 0;
    EACH_ROW(row, page, "variants")
    {
        if (!is_verdict(row, verdict))
            continue;
        count++;
        CHECK(sign * number(row, "change_low") > 0 && sign * number(row, "change_high") > 0);
        extreme = sign * number(extreme, "value") >= sign * number(row, "value") ? extreme : row;
    }
    CHECK_TEXT(finding(page, superlative),
               !count ? ""
                      : FORMAT("It is %s in %d variant%s, and %s with %s: %s.", verdict, count,
                               count == 1 ? "" : "s", superlative, text(extreme, "variant"),
                               seconds(extreme, "value")));
}

static void check_sweep(const char *const *first, const char *const *second)
{
    g_autoptr(cJSON) page = cJSON_Parse(output_of(FORMAT(
        "sweep jobs.jsonl --config site --replicates 3 --json --vary '%s=%s|%s' --vary '%s=%s|%s'",
        first[0], first[1], first[2], second[0], second[1], second[2])));
    REQUIRE(page);
    CHECK_CONTAINS(finding(page, "The mean wait is"),
                   seconds(find_row(page, "variants", "verdict", "reference"), "value"));
    check_extreme(page, "lower", "lowest", -1);
    check_extreme(page, "higher", "highest", 1);
    int losing = 0, noisy = 0;
    double wasted = 0;
    EACH_ROW(row, page, "variants")
    {
        losing += number(row, "lost_jobs") > 0;
        noisy += is_verdict(row, "noise");
        CHECK((number(row, "lost_jobs") > 0) == is_verdict(row, "loses work"));
    }
    EACH_ROW(row, page, "figures")
    wasted = fmax(wasted, number(row, "wasted_cpu_hours"));
    CHECK_CONTAINS(finding(page, "Work is lost"), losing ? FORMAT("in %d variant", losing) : "");
    CHECK_CONTAINS(finding(page, "is noise"), noisy ? FORMAT("In %d variant", noisy) : "");
    CHECK_CONTAINS(
        finding(page, "wasted"),
        wasted > 0 ? FORMAT("wasted %s CPU-hours", kept(amount_format(CELL_NUMBER, wasted))) : "");
}

static void check_purchase(int mean_s, int p95_s)
{
    g_autoptr(cJSON) page =
        cJSON_Parse(output_of(FORMAT("purchase jobs.jsonl --config site --replicates 2 --json "
                                     "--exhaustive --offer 'n1 price=7 max=2' "
                                     "--offer 'n2 price=5 max=1' --target 'mean wait under %ds' "
                                     "--target 'p95 wait in side under %ds'",
                                     mean_s, p95_s)));
    REQUIRE(page);
    const cJSON *cheapest = NULL;
    EACH_ROW(row, page, "mixes")
    {
        bool meets = number(row, "high") <= mean_s && number(row, "high_2") <= p95_s;
        CHECK(meets == (is_verdict(row, "meets") || is_verdict(row, "cheapest")));
        if (meets && !(number(cheapest, "cost") <= number(row, "cost")))
            cheapest = row;
    }
    const char *answer = finding(page, cheapest ? "Buy " : "No mix");
    CHECK_CONTAINS(answer, cheapest ? FORMAT("Buy %s", text(cheapest, "mix"))
                                    : "even with 2 x n1 + 1 x n2");
    CHECK(cheapest == find_row(page, "mixes", "verdict", "cheapest"));
    if (cheapest) {
        CHECK_CONTAINS(answer, FORMAT(" %s, against", seconds(cheapest, "value")));
        CHECK_CONTAINS(answer, FORMAT(" %s, against", seconds(cheapest, "value_2")));
    }
}

TEST(findings, of_compare_sweep_and_purchase_agree_with_their_tables)
{
    const int count = G_N_ELEMENTS(changes);
    for (int seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        write_random_case(random);
        check_compare(changes[seed % count]);
        check_sweep(changes[seed % count],
                    changes[(seed + g_rand_int_range(random, 1, count)) % count]);
        int mean_s = g_rand_int_range(random, 5, 300);
        check_purchase(mean_s, g_rand_int_range(random, 30, 1500));
    }
}
