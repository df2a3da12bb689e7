/* What all commands have in common, and `run`. */
#include "model/version.h"
#include "tests/sim/small_site.h"

static void check_refused(const char *command, const char *cause)
{
    Outcome outcome = shell(IN_SCRATCH "%s", command);
    CHECK_INT(outcome.status, 2);
    CHECK_CONTAINS(outcome.err, cause);
}

TEST(cli, names_its_version)
{
    CHECK_TEXT(shell("gresim --version").out, "gresim " GRESIM_VERSION "\n");
}

TEST(cli, every_command_has_an_example)
{
    g_auto(GStrv) names = g_strsplit(
        shell("gresim --help | sed -nE '/^Commands/,/^$/s/^  ([a-z]+).*/\\1/p'").out, "\n", -1);
    CHECK(g_strv_length(names) > 10);
    for (char **name = names; *name && **name; name++) {
        CHECK_CONTAINS(shell("gresim %s --help", *name).out, "Example");
        CHECK_TEXT(shell("gresim help %s", *name).out, shell("gresim %s --help", *name).out);
    }
}

TEST(cli, suggests_what_was_meant)
{
    check_refused("gresim reprot x", "did you mean \"report\"?");
    check_refused("gresim run x --confg y", "did you mean --config?");
    check_refused("gresim run x --output=y", "did you mean --out?");
    check_refused("gresim run x --zzzzzz", "gresim run --help");
    check_refused("gresim run", "usage: gresim run");
    check_refused("gresim", "Commands:");
}

TEST(cli, bad_input_leaves_no_database)
{
    small_trace(3, 10, "-n1");
    check_refused("gresim run missing.txt --config site --out run.db", "missing.txt");
    check_refused("gresim run jobs.jsonl --out run.db", "--config");
    check_refused("gresim run $on --policy best --out run.db", "easy");
    check_refused("gresim run $on --timezone Mars/Olympus", "unknown time zone");
    check_refused("gresim run $on --from 2030-01-01", "the trace runs from 2026-01-05");
    check_refused("gresim run $on --processors 4", "leave one out");
    check_refused("gresim run $on >/dev/full", "standard output");
    check_refused("echo '{\"id\": 4, oops' >>jobs.jsonl; gresim run $on --out run.db",
                  "jobs.jsonl:4");
    CHECK_TEXT(shell("ls $SCRATCH").out, "jobs.jsonl\nsite\n");
}

TEST(cli, never_overwrites_an_input)
{
    small_trace(3, 10, "-n1");
    shell(IN_SCRATCH "ln -s jobs.jsonl link; gresim run $on --out run.db");
    const char *before = shell(IN_SCRATCH "cksum jobs.jsonl site/* run.db").out;
    static const char *const commands[] = {
        "gresim run $on --force --out jobs.jsonl",
        "gresim run $on --force --out link",
        "gresim run $on --force --out site/../site/slurm.conf",
        "gresim run - --config site --force --out jobs.jsonl <jobs.jsonl",
        "gresim run . --config site --force --out jobs.jsonl",
        "gresim sweep $on --force --out jobs.jsonl",
        "gresim sweep $on --force --html site/slurm.conf",
        "gresim sweep $on --force --out s.db --array-script jobs.jsonl",
        "gresim sweep $on --force --out s.db --array-script s.db",
        "gresim sweep $on --force --out s.db --html ./s.db",
        ": >empty.rules; gresim sweep $on --rewrite empty.rules --html empty.rules",
        "gresim report run.db --force --html run.db",
        "gresim compare run.db run.db --force --html run.db",
        "gresim generate --config site --force --out site/slurm.conf",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        check_refused(commands[i], "is an input");
    check_refused("gresim run $on --out run.db", "--force");
    CHECK_TEXT(shell(IN_SCRATCH "cksum jobs.jsonl site/* run.db").out, before);
}

TEST(cli, finds_an_unwritable_output_before_it_works)
{
    check_refused("gresim run missing.txt --out nowhere/run.db", "cannot write nowhere/run.db");
    check_refused("gresim sweep missing.txt --html nowhere/page", "cannot write nowhere/page");
}

TEST(cli, prints_a_result_whose_charts_cannot_be_written)
{
    small_trace(3, 10, "-n1");
    Outcome outcome = shell(IN_SCRATCH "gresim sweep $on --charts jobs.jsonl/charts");
    CHECK_INT(outcome.status, 2);
    CHECK_CONTAINS(outcome.out, "The mean wait is");
}

TEST(cli, replaces_only_its_own_charts)
{
    small_trace(3, 10, "-n1");
    CHECK_INT(shell(IN_SCRATCH "gresim sweep $on --charts . && gresim sweep $on --charts .").status,
              0);
    check_refused("echo 'set terminal svg; plot x' | gnuplot >variants.svg; "
                  "gresim sweep $on --charts .",
                  "variants.svg exists");
}

TEST(cli, takes_any_name_for_a_database)
{
    small_trace(3, 10, "-n1");
    CHECK_INT(shell(IN_SCRATCH "gresim run $on -o file:r && gresim report file:r && "
                               "gresim sweep $on -o file:s")
                  .status,
              0);
}

TEST(cli, does_not_vouch_for_recorded_allocations)
{
    const char *run = shell("gresim run workloads/examples/gpu-cluster-recorded.txt --config "
                            "configs/examples/gpu --policy recorded --out $SCRATCH/run.db")
                          .out;
    CHECK_CONTAINS(run, "were not checked");
    CHECK_CONTAINS(shell("gresim report $SCRATCH/run.db").out, "were not checked");
}

TEST(cli, is_plain_without_a_terminal)
{
    small_trace(200, 10, "-n1");
    Outcome outcome = shell(IN_SCRATCH "gresim run $on | tr -cd '\\033\\r'");
    CHECK_TEXT(outcome.out, "");
    CHECK_TEXT(outcome.err, "");
}

TEST(cli, a_database_respects_the_umask)
{
    small_trace(3, 10, "-n1");
    CHECK_TEXT(shell(IN_SCRATCH
                     "umask 027; gresim run $on -o r.db >log; gresim sweep $on -o s.db >log;"
                     "stat -c %%a r.db s.db")
                   .out,
               "640\n640\n");
}

TEST(cli, a_signal_leaves_the_earlier_file_whole)
{
    static const char *const signals[] = {"INT", "TERM", "KILL"};
    small_trace(1, 0, "-n1 --array=0-999");
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        /* The signal comes as soon as the partial file is there, long before the run can end. */
        Outcome outcome =
            shell(IN_SCRATCH
                  "echo earlier >run.db; "
                  "(for i in $(seq 3000); do ls run.db.* && break; sleep 0.01; done; kill -%s $$) "
                  ">log 2>&1 & exec gresim run $on --load 100 --no-shortcuts --out run.db --force",
                  signals[i]);
        CHECK(outcome.status != 0);
        CHECK_TEXT(shell(IN_SCRATCH "cat run.db").out, "earlier\n");
        if (i < 2)
            CHECK_TEXT(shell(IN_SCRATCH "ls | grep run.db").out, "run.db\n");
    }
}

TEST(cli, a_write_that_fails_leaves_the_earlier_file_whole)
{
    small_trace(2000, 300, "-n1");
    check_refused("echo earlier >run.db; ulimit -f 100; gresim run $on --out run.db --force",
                  "run.db");
    CHECK_TEXT(shell(IN_SCRATCH "cat run.db*").out, "earlier\n");
}

TEST(cli, two_runs_may_write_one_name)
{
    small_trace(2000, 300, "-n1");
    shell(IN_SCRATCH
          "for load in 1 0.5 1 0.5; do gresim run $on --load $load -o run.db --force & done;"
          "wait");
    CHECK_TEXT(query(scratch_path("run.db"),
                     "PRAGMA integrity_check; SELECT count(*) / 10 IN (99, 100, 200) FROM jobs"),
               "ok\n1\n");
}

/* The options come from --help, so a new one is covered too. */
TEST(cli, every_option_with_a_value_is_repeatable_or_refused_twice)
{
    g_auto(GStrv) options = g_strsplit(
        shell("for c in $(gresim --help | sed -nE '/^Commands/,/^$/s/^  ([a-z]+).*/\\1/p'); do "
              "gresim $c --help | grep -v 'repeatable\\|--timezone' | "
              "sed -nE \"s/^  (-., )?(--[a-z-]+)=.*/$c \\2/p\"; done")
            .out,
        "\n", -1);
    CHECK(g_strv_length(options) > 50);
    for (char **option = options; *option && **option; option++) {
        g_autofree char *command =
            g_strdup_printf("gresim %s 1%s=2", *option, strchr(*option, ' '));
        check_refused(command, "is given twice, as \"1\" and \"2\"");
    }
}

TEST(cli, a_repeat_is_honoured_or_refused)
{
    small_trace(3, 10, "-n1");
    check_refused("gresim run $on -o a.db --out b.db", "--out is given twice");
    check_refused("gresim run $on --timezone UTC --timezone +01:00", "--timezone is given twice");
    check_refused("gresim run $on --load 2 --load 3", "already given as 2");
    check_refused("gresim run $on --what-if --no-what-if", "once");
    check_refused("gresim sweep $on --vary bf_window=1,2 --vary BF_window=3", "given twice");
    check_refused("gresim sweep $on --set bf_window=1 --vary bf_window=2,3", "given twice");
    check_refused("gresim run $on --set bf_window=1 --set SchedulerParameters.bf_window=2",
                  "given twice");
    check_refused("gresim run $on --set qos.a.MaxTRES=cpu=1 --set qos.a.MaxTRES=cpu=2",
                  "given twice");
    CHECK_TEXT(shell(IN_SCRATCH
                     "gresim run $on --set qos.a.MaxTRES=cpu=1 --set qos.a.MaxTRES=node=2 "
                     "--set node.c1.add=1 --set node.c1.add=2 --set bf_window=1 "
                     "--set bf_window=1 --set partition.cpu.Nodes=+v1 "
                     "--set partition.cpu.Nodes=+a1")
                   .err,
               "");
    check_refused("gresim sweep $on --policy easy --vary policy=fcfs,slurm", "given twice");
    check_refused("gresim purchase $on --offer 'c1 price=1 price=2' --target 'mean wait < 1h'",
                  "price is given twice");
    CHECK_TEXT(shell(IN_SCRATCH "gresim run $on --config site --json --json").err, "");
    CHECK_TEXT(shell(IN_SCRATCH "gresim sweep $on --replicates 1 -o s.db --figure 'mean wait' "
                                "--array-script s.sh; SLURM_ARRAY_TASK_ID=0 sh s.sh; "
                                "sh s.sh merge --figure 'p95 wait'")
                   .err,
               "");
}

/* From the least memory in which the program starts, in steps that fail in the readers, the engine,
 * SQLite and the making of threads. A sanitizer's build starts under no such limit. */
TEST(cli, running_out_of_memory_gives_status_3_and_leaves_no_file)
{
    enum { STEP_KB = 3000, MOST_KB = 600000 };
    static const char *const commands[] = {"run $on --force --out new.db",
                                           "compare run.db run.db --replicates 2",
                                           "sweep $on --replicates 2 --threads 2"};
    if (shell("ulimit -v %d; gresim --version", MOST_KB).status != 0)
        return;
    small_trace(5000, 300, "-n1");
    shell(IN_SCRATCH "gresim run $on --out run.db");
    int least_kb = STEP_KB;
    while (shell("ulimit -v %d; gresim --version", least_kb).status != 0)
        least_kb += STEP_KB / 3;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        int failures = 0, kb = least_kb;
        for (; kb < MOST_KB; kb += STEP_KB, failures++) {
            Outcome outcome = shell(IN_SCRATCH "ulimit -v %d; gresim %s", kb, commands[i]);
            if (outcome.status == 0)
                break;
            CHECK_INT(outcome.status, 3);
            CHECK(g_str_has_prefix(outcome.err, "gresim: out of memory"));
            CHECK_TEXT(shell("ls $SCRATCH | grep partial").out, "");
        }
        CHECK(failures > 0 && kb < MOST_KB);
    }
}
