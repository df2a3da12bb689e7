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
