#include "sim/study/measure.h"
#include "sim/study/purchase_page.h"
#include "tests/sim/small_site.h"

static const char *first_line_with(const char *word, const char *options)
{
    return shell(IN_SCRATCH "gresim purchase $on %s --replicates 2 --json | grep -o '%s[^\"]*'",
                 options, word)
        .out;
}

TEST(purchase, finds_the_mix_that_arithmetic_gives)
{
    /* Twenty jobs run at once, which takes 16 more cores: a node of 12 and one of 4. */
    small_trace(100, 52, "-n1");
    CHECK_CONTAINS(first_line_with("Buy",
                                   "--offer 'c1 price=10 name=small' --target 'max wait < 20s' "
                                   "--offer 'c1 price=25 name=large CPUs=12 max=3'"),
                   "Buy 1 x small + 1 x large, at a cost of 35:");
}

TEST(purchase, agrees_with_trying_every_mix)
{
    static const char *const targets[] = {
        "mean wait under 1 min", "p95 wait in cpu under 0.5 hours", "median wait under 0:10:00"};
    small_trace(80, 15, "-n1");
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autofree char *question =
            g_strdup_printf("--offer 'c1 price=7 CPUs=2 max=12' --offer 'c1 price=10 CPUs=3 max=9' "
                            "--offer 'c1 price=53 CPUs=16 max=1' --target '%s'",
                            targets[i]);
        g_autofree char *all = g_strconcat(question, " --exhaustive", NULL);
        const char *found = first_line_with("Buy", question);
        CHECK_CONTAINS(found, "at a cost of");
        CHECK_TEXT(found, first_line_with("Buy", all));
    }
}

TEST(purchase, a_mix_that_loses_work_never_wins)
{
    /* Without a large node these jobs are rejected, and so never wait. */
    small_trace(5, 2000, "-N1 -c8");
    const char *small = "--offer 'c1 price=1 max=2' --target 'mean wait under 1h' "
                        "--offer 'c1 price=50 CPUs=8 name=large max=1'";
    CHECK_CONTAINS(first_line_with("Buy", small), "Buy 1 x large, at a cost of 50");
}

TEST(purchase, says_when_nothing_is_needed_or_nothing_will_do)
{
    small_trace(100, 10, "-n1");
    CHECK_CONTAINS(first_line_with("Buy", "--offer 'c1 price=1' --target 'mean wait under 1 day'"),
                   "Buy nothing");
    CHECK_CONTAINS(
        first_line_with("No mix", "--offer 'c1 price=1' --target 'mean wait under 1 min'"),
        "even with 8 x c1");
}

TEST(purchase, may_move_jobs_to_the_gpus_on_offer)
{
    small_trace(10, 2000, "-p old --gpus=1");
    CHECK_CONTAINS(first_line_with("Buy",
                                   "--offer 'v1 price=9 Gres=gpu:h100:2' --move-gpus any:h100:3 "
                                   "--target 'mean wait under 1h'"),
                   "Buy 1 x v1");
}

TEST(purchase, reads_a_target_as_people_write_it)
{
    static const char *const same[] = {"p95 wait in gpu under 2 hours", "P95 Wait in gpu < 120 min",
                                       "p95_wait_s in partition gpu<=7200s",
                                       "p95-wait in gpu below 2:00:00"};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++) {
        g_auto(Measure) measure = {0};
        double limit = 0;
        CHECK(measure_parse_target(&measure, &limit, same[i], NULL));
        CHECK_TEXT(measure.text, "p95 wait in gpu");
        CHECK_INT((int64_t)limit, 7200);
    }
    small_trace(3, 10, "-n1");
    static const char *const faults[][2] = {
        {"--offer 'c1 price=1' --target 'mean wait under 2'", "such as 2 hours"},
        {"--offer 'c1 price=1' --target 'mean wait in gpu under 2h'",
         "no job gives a mean wait in gpu"},
        {"--offer 'c1 price=1,000' --target 'mean wait under 2h'", "plain number"},
        {"--offer 'c9 price=1' --target 'mean wait under 2h'", "c9"},
        {"--offer c1 --target 'mean wait under 2h'", "its price"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        CHECK_CONTAINS(shell(IN_SCRATCH "gresim purchase $on %s", faults[i][0]).err, faults[i][1]);
}

TEST(purchase, a_mistyped_table_is_refused_before_the_work)
{
    small_trace(4, 1000, "-n1");
    const char *question = "--offer 'c1 price=1' --target 'max wait < 1h' --replicates 2";
    CHECK_CONTAINS(shell("gresim purchase absent --config absent %s --table mix", question).err,
                   "no table \"mix\"; try one of about, purchase, targets, curve, frontier, mixes, "
                   "assumptions\n");
    /* Each is there even if nothing is to be bought. */
    for (const char *const *key = purchase_tables; *key; key++)
        CHECK_INT(shell(IN_SCRATCH "gresim purchase $on %s --table %s", question, *key).status, 0);
}

static void add_jobs(const char *id, int count, const char *options)
{
    shell(IN_SCRATCH "for i in $(seq %d); do echo '{\"id\": \"%s'$i'\", \"submit\": 1767600000, "
                     "\"runtime\": 1000, \"user\": \"u0\", \"sbatch\": \"%s\"}'; done >>jobs.jsonl",
          count, id, options);
}

TEST(purchase, meets_every_target)
{
    /* At once, twelve jobs need two more nodes in cpu, and four need one more in old. */
    small_trace(12, 0, "-n1");
    add_jobs("g", 4, "-p old --gpus=1");
    const char *offers = "--offer 'c1 price=10 max=3' --offer 'v1 price=100 max=2'";
    const char *cpu = "--target 'max wait in cpu under 1 min'",
               *old = "--target 'max wait in old under 1 min'";
    const char *const cases[][3] = {{cpu, "", "Buy 2 x c1, at a cost of 20:"},
                                    {cpu, old, "Buy 2 x c1 + 1 x v1, at a cost of 120:"},
                                    {old, cpu, "Buy 2 x c1 + 1 x v1, at a cost of 120:"},
                                    {old, "--target 'mean wait under 1 day'", "Buy 1 x v1, at"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *question = g_strjoin(" ", offers, cases[i][0], cases[i][1], NULL);
        CHECK_CONTAINS(first_line_with("Buy", question), cases[i][2]);
    }
}

TEST(purchase, advises_a_higher_max_only_where_more_nodes_would_help)
{
    static const char *const cases[][2] = {
        {"--offer 'v1 price=1 max=2 Gres=gpu:h100:2'",
         "get no job at all: all jobs in their partitions ask for another type of GPU"},
        {"--offer 'a1 price=1 max=2'", "get no job at all: no job is submitted to a partition"},
        {"--offer 'v1 price=1 max=2 CPUs=1'", "get no job at all: they lack the CPUs"},
        {"--offer 'v1 price=1 max=2 Weight=9' --set qos.one.GrpJobs=1 --set partition.old.QOS=one "
         "--set AccountingStorageEnforce=limits",
         "get no job at all: the jobs that could run"},
        {"--offer 'v1 price=1 max=2' --set qos.few.GrpJobs=3 --set partition.old.QOS=few "
         "--set AccountingStorageEnforce=limits",
         "Limits cause"},
        {"--offer 'c1 price=1 max=2'", "No job of partition old runs on the offered nodes"},
        {"--offer 'v1 price=1 max=2'", "a higher max= for v1"},
    };
    small_trace(24, 0, "-p old -c2 --gres=gpu:v100:1");
    add_jobs("c", 12, "-n1");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *page = shell(IN_SCRATCH "gresim purchase $on --replicates 2 --json %s "
                                            "--target 'mean wait in old under 1 min'",
                                 cases[i][0])
                               .out;
        CHECK_CONTAINS(page, cases[i][1]);
        CHECK(!strstr(page, "max=") == (i + 1 < G_N_ELEMENTS(cases)));
    }
    CHECK_CONTAINS(shell(IN_SCRATCH "gresim purchase $on --replicates 2 --offer 'c1 price=1 max=2' "
                                    "--target 'mean wait on v100 under 1 min'")
                       .out,
                   "No job with GPUs runs on the offered nodes");
}

TEST(purchase, takes_a_target_for_one_gpu_type_and_says_its_currency)
{
    small_trace(4, 0, "-p old --gpus=1");
    add_jobs("g", 8, "-p new --gpus=1");
    const char *page =
        shell(IN_SCRATCH "gresim purchase $on --offer 'v1 price=1' --offer 'a1 price=3 max=2' "
                         "--target 'max wait on a100 under 1 min' --currency EUR --replicates 2")
            .out;
    CHECK_CONTAINS(page, "Buy 1 x a1, at a cost of 3 EUR: the max wait on a100 is then");
    CHECK_CONTAINS(page, "Period from 2026-01-05T08:00:00");
    CHECK_CONTAINS(page, "Prices in EUR.");
}

/* Without a purchase, job 3 runs in old. */
TEST(purchase, a_partition_has_the_same_jobs_in_every_mix)
{
    small_site();
    scratch_file(
        "jobs.jsonl",
        "{\"id\": \"1\", \"submit\": 1767600000, \"runtime\": 3000, \"sbatch\": \"-p cpu -c4\"}\n"
        "{\"id\": \"2\", \"submit\": 1767600000, \"runtime\": 1000, \"sbatch\": \"-p old -c8\"}\n"
        "{\"id\": \"3\", \"submit\": 1767600000, \"runtime\": 500, \"sbatch\": \"-p old,cpu "
        "-c4\"}\n"
        "{\"id\": \"4\", \"submit\": 1767600000, \"runtime\": 500, \"sbatch\": \"-p cpu -c4\"}\n");
    /* With one more node, job 3 takes it and job 4 follows: (0 + 500) / 2 for cpu's own two. */
    CHECK_CONTAINS(shell(IN_SCRATCH "gresim purchase $on --policy fcfs --replicates 1 "
                                    "--offer 'c1 price=1 max=1' "
                                    "--target 'mean wait in cpu under 200 s'")
                       .out,
                   "the mean wait in cpu is 250 s");
}
