/* The example of a new policy in CONTRIBUTING.md. */
#include "configs/config.h"
#include "sim/controller/controller.h"
#include "tests/sim/controller/replay.h"
#include "workloads/trace.h"

extern const Policy policy_sjf;

static void note_start(void *starts, Time now, const JobRun *run)
{
    g_string_append_printf(starts, "%d@%d ", run->sequence + 1,
                           (int)(now - g_ascii_strtoll(EPOCH, NULL, 10)));
}

TEST(shortest_first, starts_the_shortest_job_that_fits)
{
    const char *paths[] = {trace_of("0 100 ann -t9 -c4\n1 100 ann -t30 -c4\n2 100 ann -t20 -c4\n"
                                    "3 100 ann -t10 -c4\n4 100 ann -t10 -c4"),
                           NULL};
    ConfigFile conf = {"slurm.conf", ONE_NODE};
    g_autoptr(Site) site = site_read(&(ConfigSource){.files = &conf, .file_count = 1}, NULL);
    g_autoptr(Trace) trace = trace_read(&(TraceSource){paths}, NULL);
    REQUIRE(site && trace);
    g_autoptr(GString) starts = g_string_new(NULL);
    g_autoptr(Controller) ctld = controller_new(site, &(ControllerOptions){&policy_sjf});
    controller_observe(ctld, &(Observer){starts, .started = note_start});
    controller_replay(ctld, trace);
    CHECK_TEXT(starts->str, "1@0 4@100 5@200 3@300 2@400 ");
}

TEST(shortest_first, is_short_and_is_the_text_in_the_guide)
{
    const char *source = shell("cat tests/sim/policy/shortest_first.c").out;
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    g_auto(GStrv) around_includes = g_strsplit(source, "#include", -1);
    CHECK(g_strv_length(lines) < 80);
    CHECK_INT(g_strv_length(around_includes), 2);
    CHECK_CONTAINS(shell("cat CONTRIBUTING.md").out, source);
}
