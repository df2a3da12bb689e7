#include "tests/workloads/listing.h"
#include "workloads/sbatch.h"
#include "workloads/trace.h"

enum { MONDAY_8AM = 1767600000 };

static Trace *submit(const char *line, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(line, NULL, &words, NULL);
    Trace *trace = trace_new();
    Submission submission = {{NULL, 7, NOT_A_PART, NOT_A_PART}, MONDAY_8AM, 100, "ada"};
    sbatch_submit(trace, &submission, (const char *const *)words, NULL, error);
    return trace;
}

static void check_request(const char *line, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = submit(line, &error);
    g_autofree char *text = error ? NULL : sbatch_format_request(trace->jobs[0].request);
    CHECK_TEXT(error ? error->message : text, expected ? expected : line);
}

static void check_refusal(const char *line, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = submit(line, &error);
    CHECK_CONTAINS(error ? error->message : line, expected);
    CHECK_INT(trace->job_count, 0);
}

static Time begin_of(const char *line)
{
    g_autoptr(Trace) trace = submit(line, NULL);
    return trace->job_count ? trace->jobs[0].begin - MONDAY_8AM : -1;
}

TEST(sbatch, requests_read_back)
{
    check_request("-N2-4 -n8 -c2 --mem=4G --gres=gpu:a100:2,shard:3 --exclusive=user", NULL);
    check_request("--cpus-per-gpu=4 --hint=nomultithread --mem-per-gpu=500 --gpus=v100:3", NULL);
    check_request("--distribution=block:fcyclic,Pack --constraint='a&[b|c]' --switches=1@00:05:00",
                  NULL);
    check_request("--tres-per-task=gres/shard:2 --gres-flags=enforce-binding,one-task-per-sharing",
                  NULL);
}

TEST(sbatch, follows_getopt_long)
{
    check_request("-OsN 2 --cpus-per-t 4 --mem 1g --exclud=n1",
                  "-N2 -c4 --overcommit --mem=1G --oversubscribe --exclude=n1");
    check_request("-c1 --gres=gpu:2 -c3 --gres=gpu job.sh -c9", "-c3 --gres=gpu:1");
    check_request("--gpus-per-task=0 --tres-per-task=cpu=4,gres/gpu:t4=1",
                  "-c4 --gpus-per-task=t4:1");
    check_request("--hint=nomultithread -B 2:*:1", "--sockets-per-node=2 --threads-per-core=1");
    check_refusal("--ex", "ambiguous");
    check_refusal("--colour", "unrecognized option --colour");
    check_refusal("-n", "needs a value");
    check_refusal("--hold=yes", "takes no value");
}

TEST(sbatch, refuses_what_sbatch_refuses)
{
    check_refusal("--mem=1G --mem-per-cpu=1G", "mutually exclusive");
    check_refusal("-c2 --cpus-per-gpu=2", "mutually exclusive");
    check_refusal("--gres=gpu:1 --gpus-per-node=1", "mutually exclusive");
    check_refusal("--mem=1.5G", "invalid --mem");
    check_refusal("-N4-2", "invalid --nodes");
    check_refusal("-c0", "invalid --cpus-per-task");
    check_refusal("--gres=gpu:", "invalid --gres");
    check_refusal("-N5 --segment=2", "segments of 2");
    check_refusal("--array=0-3999999", "more than 1000000 tasks");
    check_refusal("--array=1-2 : -n1", "cannot be an array");
    check_refusal("-n1 : --begin=soon", "invalid --begin");
}

TEST(sbatch, makes_a_job_of_each_task)
{
    g_autoptr(Trace) trace = submit("--array=9,1-5:2,3%2 -t 1:01 --uid=bob", NULL);
    REQUIRE(trace->job_count == 4);
    const Job *jobs = trace->jobs;
    CHECK(jobs[0].id.task == 1 && jobs[2].id.task == 5 && jobs[3].id.task == 9);
    CHECK(jobs[0].request == jobs[3].request && jobs[0].terms->array_throttle == 2);
    CHECK_INT(jobs[0].limit_s, 120);
    CHECK_TEXT(jobs[0].terms->user, "bob");
}

TEST(sbatch, components_inherit_terms_but_not_shape)
{
    g_autoptr(Trace) trace = submit("-A bio -p gpu -n4 --mem=1G : -c2", NULL);
    REQUIRE(trace->job_count == 2);
    const Job *second = &trace->jobs[1];
    CHECK(second->id.number == 7 && second->id.component == 1 && !second->terms->partition);
    CHECK_TEXT(second->terms->account, "bio");
    CHECK(second->request->tasks == 0 && second->request->mem.mb == 1024);
}

TEST(sbatch, begin_counts_from_the_submission)
{
    CHECK_INT(begin_of("--begin=now+90"), 90);
    CHECK_INT(begin_of("--begin=now+2hours"), 7200);
    CHECK_INT(begin_of("--begin=1:30PM"), 19800);
    CHECK_INT(begin_of("--begin=07:00"), 82800);
    CHECK_INT(begin_of("--begin=tomorrow"), 57600);
    CHECK_INT(begin_of("--begin=2026-01-05T08:01"), 60);
    CHECK_INT(begin_of("--begin=01/05/26-08:02"), 120);
}

TEST(sbatch, keeps_gres_out_of_glibs_table_of_strings)
{
    CHECK_TEXT(listing("{\"submit\": 0, \"runtime\": 1, \"sbatch\": \"--gres=gpu:typed-once:1\"}",
                       NULL, SHOW_REQUEST),
               "1 --gres=gpu:typed-once:1\n");
    CHECK(!g_quark_try_string("typed-once"));
}
