/* gresim test, as a user meets it. */
#include "tests/test.h"

#define CLUSTER                                                                                    \
    "# A title.\n-- slurm.conf --\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core\n"    \
    "NodeName=n[1-2] CPUs=2\nPartitionName=main Nodes=ALL Default=YES\n-- commands --\n"

static Outcome play(const char *options, const char *text)
{
    return shell("gresim test %s %s", options, scratch_file("a.scenario", text));
}

TEST(test_command, shows_a_failure_as_a_diff_with_file_and_line)
{
    Outcome outcome = play("", CLUSTER "$ sbatch -n1\njob 1 running\n  n1 CPU_IDs=1 Mem=0\n");
    CHECK_INT(outcome.status, 1);
    CHECK_CONTAINS(outcome.out,
                   "a.scenario:8: $ sbatch -n1\n  job 1 running\n"
                   "-   n1 CPU_IDs=1 Mem=0\n+   n1 CPU_IDs=0 Mem=0\n0 passed, 1 failed\n");
}

TEST(test_command, gives_the_diff_in_json)
{
    Outcome outcome = play("--json", CLUSTER "$ sbatch -c3\njob 1 busy\n");
    CHECK_INT(outcome.status, 1);
    CHECK(g_str_has_prefix(outcome.out, "{"));
    CHECK_CONTAINS(outcome.out, "$ sbatch -c3 - job 1 busy + job 1 rejected");
}

TEST(test_command, compares_no_explanation)
{
    CHECK_TEXT(play("", CLUSTER "$ sbatch -c3\r\njob 1 rejected: too big\r\n").out,
               "1 passed, 0 failed\n");
}

TEST(test_command, compares_anomalies_only_where_a_file_has_one)
{
#define ESCAPE                                                                                     \
    CLUSTER "$ sbatch\njob 1 running\n  n1 CPU_IDs=0 Mem=0\n$ srun --jobid=1\ntask 0 n1 CPUs=0 "   \
            "Mask=0x1\n"                                                                           \
            "$ widen-mask 1 0 1\ntask 0 n1 CPUs=0-1 Mask=0x3\n"
    CHECK_INT(play("", ESCAPE).status, 0);
    CHECK_INT(play("", ESCAPE "anomaly mask-escape job 1\n").status, 0);
    CHECK_CONTAINS(play("", ESCAPE "anomaly none\n").out, "+ anomaly mask-escape job 1: ");
}

TEST(test_command, update_keeps_comments_and_print_keeps_the_file)
{
    const char *stale = CLUSTER "# Why.\n$ sbatch -N2\njob 1 busy\nanomaly none\n\n# The end.\n";
    const char *fresh = CLUSTER "# Why.\n$ sbatch -N2\njob 1 running\n  n1 CPU_IDs=0 Mem=0\n"
                                "  n2 CPU_IDs=0 Mem=0\nanomaly none\n\n# The end.\n";
    CHECK_TEXT(play("--print", stale).out, fresh);
    CHECK_TEXT(shell("cat $SCRATCH/a.scenario").out, stale);
    CHECK_INT(play("--update", stale).status, 0);
    CHECK_TEXT(shell("cat $SCRATCH/a.scenario").out, fresh);
}

TEST(test_command, names_the_line_of_bad_input)
{
    static const char *const cases[][2] = {
        {CLUSTER "$ sinfo\n", "a.scenario:8: unknown command"},
        {CLUSTER "job 1 running\n", "a.scenario:8: \"job 1 running\" is no command"},
        {CLUSTER "$ scancel x\n", "a.scenario:8: \"x\" names no job"},
        {CLUSTER "$ sleep -1\n", "a.scenario:8: sleep takes seconds"},
        {CLUSTER "$ srun -n1\n", "a.scenario:8: srun needs --jobid"},
        {CLUSTER "$ srun --jobid=1 --cpu-bind=map_cpu:\n", "a.scenario:8: cannot bind"},
        {CLUSTER "-- defects --\nnope\n", "a.scenario:9: unknown defect \"nope\""},
        {CLUSTER "-- cpu-numbering --\nn1 odd\n", "a.scenario:9: \"odd\" is not sequential"},
        {CLUSTER "-- cpu-numbering --\nn1 x\n-- x --\n0,0,0\n", "its 1 CPUs are not the node's"},
        {CLUSTER "-- slurm.conf --\n", "a.scenario:8: a second section"},
        {"-- slurm.conf --\n", "no line \"-- commands --\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Outcome outcome = play("--update", cases[i][0]);
        CHECK_INT(outcome.status, 2);
        CHECK_CONTAINS(outcome.err, cases[i][1]);
        CHECK_TEXT(shell("cat $SCRATCH/a.scenario").out, cases[i][0]);
    }
}

TEST(test_command, a_defect_on_the_command_line_breaks_todays_answers)
{
    Outcome outcome = shell(
        "gresim test --defect sorted-node-names tests/scenarios/tickets/14013-today.scenario");
    CHECK_INT(outcome.status, 1);
    CHECK_CONTAINS(outcome.out, "+ anomaly node-order-mismatch job 1");
}
