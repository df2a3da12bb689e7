#include "configs/config.h"
#include "tests/workloads/listing.h"

#define SWF_TAIL " -1 1 5 1 -1 -1 -1 -1 -1\n"

TEST(formats, swf_is_cleaned_by_cause)
{
    const char *text = "; MaxNodes: 2\n; MaxProcs: 8\n"
                       "1 10 5 100 4 0.5 -1 -1 60" SWF_TAIL "2 20 -1 30 2 -1 -1 16 60" SWF_TAIL "\n"
                       "3 30 0 0 1 -1 -1 1 60" SWF_TAIL "4 40 0 9 1 -1 -1 1 -1" SWF_TAIL;
    CHECK_TEXT(listing(text, NULL, SHOW_REQUEST | SHOW_TIMES | SHOW_TERMS | SHOW_NOTES),
               "1 -n4 submit=0 start=5 run=60 limit=60 COMPLETED u5\n"
               "2 -n16 submit=10 run=30 limit=60 COMPLETED u5\n"
               "assumed 1 a job that ran past its estimate ends at it\n"
               "skipped 1 jobs without a run time\nskipped 1 jobs without a time estimate\n");
    CHECK_TEXT(census_of(text, NULL), "4 3 469 -1");
    CHECK_CONTAINS(listing("; x\n1 10 5 1x0 4 -1 -1 -1 60" SWF_TAIL, NULL, 0), "trace:2: column 4");
    CHECK_CONTAINS(listing("1 99999999999999 5 1 4 -1 -1 -1 60" SWF_TAIL, NULL, 0), "out of range");
}

TEST(formats, swf_lines_have_limits)
{
    const char *row = "1 10 5 9 4 -1 -1 -1 60 -1 1 5 1 -1 -1 -1 -1 -1";
    g_autofree char *joined = g_strdup_printf("%s 7 7\n%s%s\n", row, row, row);
    CHECK_CONTAINS(listing(joined, NULL, 0), "trace:2: the line has 35 numbers");
    g_autofree char *wide = g_strdup_printf("%4096s\n%4097s\n", row, row);
    CHECK_CONTAINS(listing(wide, NULL, 0), "trace:2: expected 18 numbers within the line's first");
}

TEST(formats, the_sites_users_stand_in_for_numbers)
{
    g_autoptr(Site) site = mixed_site("AccountingStorageEnforce=associations\n",
                                      "Cluster - 'here'\nParent - 'root'\nAccount - 'bio'\nParent "
                                      "- 'bio'\nUser - 'ada':DefaultAccount='bio'\n");
    CHECK_TEXT(listing("1 10 5 9 4 -1 -1 -1 60" SWF_TAIL, &(TraceSource){.site = site}, SHOW_TERMS),
               "1 ada\n");
}

TEST(formats, native_lines)
{
    CHECK_CONTAINS(listing("{\"submit\": 20260105, \"runtime\": 1, \"sbatch\": \"\"}\n"
                           "{\"submit\": \"20260105\", \"runtime\": 1, \"sbatch\": \"\"}\n",
                           NULL, SHOW_TIMES),
                   "2 submit=1747311095 ");
    CHECK_TEXT(
        listing("{\"id\": \"b\", \"submit\": 70, \"runtime\": 5, \"user\": \"u\", \"sbatch\": \"-C "
                "'a|b' -t 1\"}\r\n\n"
                "{\"id\": 9, \"submit\": \"60\", \"runtime\": 7.0, \"sbatch\": \"-a 1-2\"}\n",
                NULL, SHOW_REQUEST | SHOW_TIMES | SHOW_TERMS),
        "9_1  submit=0 run=7 limit=0 COMPLETED unknown\n9_2  submit=0 run=7 limit=0 COMPLETED "
        "unknown\n"
        "b --constraint='a|b' submit=10 run=5 limit=60 COMPLETED u\n");
    const struct {
        const char *line, *message;
    } cases[] = {
        {"{\"submit\": 1, \"runtime\": 1, \"sbatch\": \"--mem=x\"}", "trace:2: invalid --mem"},
        {"{\"submit\": 1, \"runtime\": 1, \"sbatch\": \"--exclusive user\"}",
         "trace:2: expected an sbatch option"},
        {"{\"submit\": 1e18, \"runtime\": 1, \"sbatch\": \"\"}", "trace:2: \"submit\" must be"},
        {"{\"submit\": 1, \"runtime\": -1, \"sbatch\": \"\"}", "trace:2: \"runtime\" must be"},
        {"{\"submit\": 1, \"runtime\": 1}", "trace:2: \"sbatch\" must be"},
        {"{\"submit\": 1,, }", "trace:2: the JSON that begins here is malformed"},
        {"{\"submit\": 1, \"run", "trace:2: the JSON that begins here is cut short"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat("{\"submit\": 1, \"runtime\": 1, \"sbatch\": \"\"}\n", cases[i].line, NULL);
        CHECK_CONTAINS(listing(text, NULL, 0), cases[i].message);
    }
    CHECK_TEXT(listing("[{\"submit\": 1, \"runtime\": 1, \"sbatch\": \"\"}]", NULL, 0), "1\n");
    CHECK_CONTAINS(listing("[{\"submit\": 1, \"runtime\": 1, \"sbatch\": \"\"},", NULL, 0),
                   "cut short");
    g_autofree char *nested = g_strnfill(100000, '[');
    CHECK_CONTAINS(listing(nested, NULL, 0), "nested more than 64 deep");
}

TEST(formats, sacct_json_old_and_new)
{
    const char *text =
        "{\"meta\": {\"jobs\": \"]\"}, \"jobs\": [\n"
        "{\"job_id\": 8, \"user\": \"ada\", \"array\": {\"job_id\": 5, \"task_id\": 0, \"task\": "
        "null},\n"
        " \"steps\": [{\"name\": \"\\\"}\"}], \"state\": {\"current\": \"FAILED\"}, \"nodes\": "
        "\"g1\",\n"
        " \"time\": {\"submission\": 1767600000, \"eligible\": 1767600000, \"start\": 1767600009, "
        "\"end\": 1767600069, \"elapsed\": 60, \"limit\": 4294967294},\n"
        " \"tres\": {\"requested\": [], \"allocated\": [{\"type\": \"cpu\", \"name\": null, "
        "\"count\": 2}, {\"type\": \"energy\", \"count\": -2},\n"
        "   {\"type\": \"gres\", \"name\": \"gpu\", \"count\": 1}]}},\n"
        "{\"job_id\": 5, \"user\": \"ada\", \"array\": {\"job_id\": 5, \"task_id\": {\"set\": "
        "false, \"number\": 0}, \"task\": \"0x12\"},\n"
        " \"state\": {\"current\": [\"PENDING\"]}, \"nodes\": \"None assigned\", \"required\": "
        "{\"CPUs\": 2},\n"
        " \"time\": {\"submission\": 1767600000, \"eligible\": 1767600000, \"start\": 0, \"end\": "
        "0, \"elapsed\": 0,\n"
        "   \"limit\": {\"set\": true, \"infinite\": false, \"number\": 3}}}\n], \"errors\": []}\n";
    CHECK_TEXT(listing(text, NULL, SHOW_REQUEST | SHOW_TIMES),
               "5_0 -n2 --gpus=1 submit=0 eligible=0 start=9 run=60 limit=0 FAILED\n"
               "5_1 -n2 submit=0 eligible=0 cancel=69 run=0 limit=180 PENDING\n"
               "5_4 -n2 submit=0 eligible=0 cancel=69 run=0 limit=180 PENDING\n");
    CHECK_TEXT(census_of(text, NULL), "3 1 120 60");
    CHECK_CONTAINS(listing("{\"jobs\": [\n", NULL, 0), "trace:2: the JSON is cut short");
}

TEST(formats, completion_log)
{
    CHECK_TEXT(listing("JobId=12 UserId=ada(1001) GroupId=g(1) Name=my\nUserId=job "
                       "JobState=COMPLETED Partition=gpu TimeLimit=2 "
                       "StartTime=2026-01-05T08:00:09 EndTime=2026-01-05T08:01:00 NodeList=g[1-2] "
                       "NodeCnt=2 ProcCnt=3 WorkDir=/a b "
                       "ReservationName= Gres=gpu:2 Account=bio QOS=(null) WcKey= Cluster=c "
                       "SubmitTime=2026-01-05T08:00:00 "
                       "EligibleTime=2026-01-05T08:00:00 ArrayJobId=10 ArrayTaskId=2 "
                       "DerivedExitCode=0:0 ExitCode=0:0 \n",
                       NULL, SHOW_REQUEST | SHOW_TIMES | SHOW_TERMS | SHOW_NAME),
               "10_2 -N2 -n3 --gres=gpu:2 submit=0 eligible=0 start=9 run=51 limit=120 COMPLETED "
               "ada --partition=gpu <my\nUserId=job>\n");
}

TEST(formats, simulator_events)
{
    CHECK_TEXT(listing("# a week\n-dt 0 -e submit_batch_job | -jid 7 -sim-walltime 15.00 --uid=ada "
                       "-t 7 -n   2 pseudo.job\n"
                       "-dt 10.75 -e submit_batch_job | -J jobid_0009 -sim-walltime -1 --uid=bob "
                       "-t 1 -C a|b pseudo.job\n"
                       "-dt 20 -e node_down | n1\n",
                       NULL, SHOW_REQUEST | SHOW_TIMES | SHOW_NOTES),
               "7 -n2 submit=0 run=15 limit=420 COMPLETED\n9 --constraint='a|b' submit=10 "
               "run=2147483647 limit=60 COMPLETED\n"
               "skipped 1 events of the kind node_down\n");
    CHECK_CONTAINS(listing("-dt soon -e submit_batch_job | x\n", NULL, 0),
                   "trace:1: -dt is \"soon\"");
}

TEST(formats, scripts_as_sbatch_reads_them)
{
    CHECK_TEXT(listing("#!/bin/sh\r\n#SBATCH -J \"two words\" -c2# -c3\n\n# SBATCH -c4\n  #SBATCH "
                       "-c5\n#SBATCH -t 5\n"
                       "#SBATCH hetjob\n#SBATCH -n6\ndate\n#SBATCH -c7\n",
                       NULL, SHOW_REQUEST | SHOW_TIMES | SHOW_NAME),
               "1+0 -c2 submit=0 run=300 limit=300 COMPLETED <two words>\n1+1 -n6 submit=0 run=300 "
               "limit=300 COMPLETED <two words>\n");
    CHECK_CONTAINS(listing("#!/bin/sh\n#SBATCH -c1\n#SBATCH -A my lab\n#SBATCH -n1\n", NULL, 0),
                   "trace:3: invalid directive found in batch script: lab");
    CHECK_CONTAINS(listing("#!/bin/sh\n#SBATCH -J 'a\n", NULL, 0), "trace:2: unmatched '");
}

TEST(formats, native_lines_may_have_nulls_and_no_break_spaces)
{
    CHECK_TEXT(listing("{\"id\": null, \"user\": null, \"submit\": 1, \"runtime\": 1, "
                       "\"sbatch\": \"-J a\u00A0-n2\"}",
                       NULL, SHOW_REQUEST | SHOW_NAME),
               "1 -n2 <a>\n");
}

TEST(formats, sacct_json_may_be_just_its_jobs)
{
    CHECK_TEXT(census_of("[{\"job_id\": 4, \"required\": {\"CPUs\": 2}, \"time\": "
                         "{\"submission\": 9, \"start\": 9, \"elapsed\": 5}}]",
                         NULL),
               "1 1 10 -1");
}

TEST(formats, sacct_json_may_have_its_numbers_quoted)
{
    CHECK_TEXT(listing("{\"jobs\": [{\"job_id\": \"7\", \"name\": \"007\",\n"
                       "\"time\": {\"submission\": \"1767600000\", \"elapsed\": \"60\"},\n"
                       "\"tres\": {\"allocated\": [{\"type\": \"cpu\", \"count\": \"4\"}]}}]}",
                       NULL, SHOW_REQUEST | SHOW_NAME),
               "7 -n4 <007>\n");
}

TEST(formats, a_folder_without_scripts_holds_traces)
{
    shell("cd $SCRATCH; mkdir d; for n in 1 2; do "
          "printf 'JobID|Submit|Elapsed|NCPUS\\n%%s|2026-01-05|60|1\\n' $n >d/$n.txt; done");
    CHECK_TEXT(listing("", &(TraceSource){.paths = (const char *[]){scratch_path("d"), NULL}}, 0),
               "1\n2\n");
}

TEST(formats, a_folder_of_scripts_names_those_it_skips)
{
    shell("cd $SCRATCH; mkdir d; printf '#!/bin/sh\\n#SBATCH -n2\\n' >d/a; echo notes >d/b");
    const char *found =
        listing("", &(TraceSource){.paths = (const char *[]){scratch_path("d"), NULL}},
                SHOW_NAME | SHOW_NOTES);
    CHECK(g_str_has_prefix(found, "1 <a>\n"));
    CHECK_CONTAINS(found, "b:1: this does not look like a batch script");
}

TEST(formats, several_files_make_one_trace)
{
    const char *paths[] = {
        scratch_file("a", "JobID|Submit|Elapsed|NCPUS\n2|2026-02-01|60|1\n"),
        scratch_file("empty", ""),
        scratch_file("b", "JobID,Submit,ElapsedRaw,NCPUS\n1,2026-01-01,60,1\n2,2026-02-01,60,1\n"),
        NULL, NULL};
    CHECK_TEXT(listing("", &(TraceSource){.paths = paths}, 0), "1\n2\n");
    paths[3] = scratch_file("c", "1 10 5 9 4 -1 -1 -1 60" SWF_TAIL);
    CHECK_CONTAINS(listing("", &(TraceSource){.paths = paths}, 0),
                   "SWF cannot be read together with sacct");
}

TEST(formats, inspect_counts_standard_input_and_the_site)
{
    Outcome outcome = shell("gzip <workloads/examples/gpu-cluster.txt | gresim inspect - --config "
                            "configs/examples/gpu --json");
    CHECK_INT(outcome.status, 0);
    CHECK_CONTAINS(outcome.out, "\n\t\"jobs\":\t3500,\n\t\"ran\":\tnull,");
    CHECK_CONTAINS(outcome.out, "\n\t\"gpus\":\t96,");
    outcome = shell("echo 'JobID|Partition|Submit|Elapsed|NCPUS\n1|old|2026-01-05|60|1' | gresim "
                    "inspect - --config configs/examples/gpu");
    CHECK_CONTAINS(outcome.out, "has no partition old");
}

#define SWF_JOB(submit, run) "1 " submit " 0 " run " 4 -1 -1 4 900 -1 1 1 1 1 1 1 -1 -1\n"

TEST(formats, swf_has_no_thousands_marks)
{
    CHECK_CONTAINS(listing(SWF_JOB("1.234.567", "60"), NULL, 0),
                   "trace:1: column 2 is 1.234.567; expected a number without thousands marks");
    CHECK_CONTAINS(listing(SWF_JOB("5", "60") SWF_JOB("1,234", "60"), NULL, 0),
                   "trace:2: column 2 is 1,234");
    CHECK_CONTAINS(listing(SWF_JOB("5", "60") SWF_JOB("6", "1.234"), NULL, 0),
                   "trace:2: found 1.234; expected a number without thousands marks");
    CHECK_CONTAINS(census_of(SWF_JOB("5", "1.234") SWF_JOB("6", "2.5"), NULL), "2 2 12 ");
}
