#include "configs/config.h"
#include "tests/workloads/listing.h"

#define HEADER "JobID|JobName|User|Submit|Elapsed|NCPUS|AllocTRES\n"
#define AT "2026-01-05T08:00:00"

static void check_two_jobs(const char *text, const TraceSource *source)
{
    CHECK_TEXT(listing(text, source, SHOW_REQUEST | SHOW_TERMS | SHOW_NAME),
               "1 -n4 --gpus=2 ada <fit>\n2 -n1 bob <plot>\n");
}

TEST(sheet, reads_every_delimiter)
{
    check_two_jobs(HEADER "1|fit|ada|" AT "|01:00|4|cpu=4,gres/gpu=2\n"
                          "1.batch|batch||" AT "|01:00|4|cpu=4\n"
                          "2|plot|bob|" AT "|01:00|1|cpu=1\n",
                   NULL);
    check_two_jobs("JobID@@JobName@@User@@Submit@@Elapsed@@NCPUS@@AllocTRES@@\n"
                   "1@@fit@@ada@@" AT "@@01:00@@4@@cpu=4,gres/gpu=2@@\n"
                   "2@@plot@@bob@@" AT "@@01:00@@1@@cpu=1@@\n",
                   NULL);
    check_two_jobs("JobID,JobName,AllocTRES,User,Submit,Elapsed\n"
                   "1,fit,billing=4,cpu=4,gres/gpu=2,ada," AT ",01:00\n"
                   "2,plot,cpu=1,bob," AT ",01:00\n",
                   NULL);
}

TEST(sheet, reads_what_a_spreadsheet_saves)
{
    check_two_jobs(
        "\xEF\xBB\xBFJobs of January;;\r\n;;\r\n"
        "\"Job ID\"; job name;USER;Submit;Elapsed;NCPUS;AllocTRES;;\r\n"
        "1; \"fit\";ada;05.01.2026 08:00:00;0:01:00;4.0;\"cpu=4,gres/gpu=2\";;\r\n;;;;;;;;\r\n"
        "2;plot;bob;2026-01-05 08:00:00;0:01:00;1;cpu=1;;\r\nTotal;;;;;5;;;\r\n",
        NULL);
    CHECK_CONTAINS(census_of(HEADER "1|a|u|46027.333|01:00|1|\n", NULL),
                   "a spreadsheet's count of days");
    CHECK_CONTAINS(listing(HEADER "1|a|u|2026-01-05 08:00|01:00|1|\n", NULL, SHOW_NOTES),
                   "dropped their seconds");
}

TEST(sheet, reads_a_fixed_width)
{
    check_two_jobs("       JobID JobName User              Submit Elapsed NCPUS        AllocTRES\n"
                   "------------ ------- ---- ------------------- ------- ----- ----------------\n"
                   "1                fit  ada " AT "   01:00     4 cpu=4,gres/gpu=2\n"
                   "1.ba+          batch      " AT "   01:00     4\n"
                   "2               plot  bob " AT "   01:00     1            cpu=1\n",
                   NULL);
    CHECK_CONTAINS(census_of("JobID              Submit Elapsed  AllocTRES\n"
                             "----- ------------------- ------- ----------\n"
                             "1     " AT "   01:00 cpu=4,gre+\n",
                             NULL),
                   "trace:3: sacct has cut AllocTRES short");
}

TEST(sheet, takes_columns_in_place_of_a_header)
{
    TraceSource source = {.columns = "JobID,JobName%20,User,Submit,Elapsed,NCPUS,AllocTRES"};
    check_two_jobs("1☃fit☃ada☃" AT "☃01:00☃4☃cpu=4,gres/gpu=2☃\n2☃plot☃bob☃" AT "☃01:00☃1☃☃\n",
                   &source);
    check_two_jobs(HEADER "1|fit|ada|" AT "|01:00|4|gres/gpu=2\n" HEADER "2|plot|bob|" AT
                          "|01:00|1|\n",
                   &source);
    CHECK_CONTAINS(listing("1|name|user|" AT "|01:00|4|\n", NULL, 0), "trace:1: found no header");

    source.columns = "Partition,Submit,Elapsed,AllocTRES";
    CHECK_TEXT(census_of("a,b|" AT "|01:00|billing=2,cpu=2,gres/gpu=1,node=1\n", &source),
               "1 -1 120 60");
    source.columns = "JobName,User,Submit,Elapsed,NCPUS";
    CHECK_TEXT(census_of("a|u|" AT "|01:00|2\nbatch||" AT "|01:00|2\n", &source), "1 -1 120 -1");
}

#define FIXED "%-12s %9s %10s %-6s %19s %10s %10s \n"

TEST(sheet, knows_sacct_widths_without_a_header)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, FIXED, "1", "ada", "", "a b", AT, "01:00", "4");
    g_string_append_printf(text, FIXED, "1.batch", "", "", "batch", AT, "01:00", "4");
    g_string_append_printf(text, FIXED, "2", "bob", "bio", "c", AT, "01:00", "1");
    TraceSource source = {.columns = "jobid,user,account,jobname%-6,submit,elapsed,ncpus"};
    CHECK_TEXT(listing(text->str, &source, SHOW_REQUEST | SHOW_TERMS | SHOW_NAME),
               "1 -n4 ada <a b>\n2 -n1 bob <c>\n");
}

TEST(sheet, reads_values_between_spaces)
{
    CHECK_TEXT(
        census_of("JobID State Submit Elapsed NCPUS\n1  CANCELLED by 5 " AT " 01:00 2\n", NULL),
        "1 -1 120 -1");
}

TEST(sheet, takes_the_abbreviations_that_sacct_does)
{
    check_two_jobs("1|fit|ada|" AT "|01:00|4|gres/gpu=2|x\n2|plot|bob|" AT "|01:00|1||x\n",
                   &(TraceSource){.columns = "job,jobn%30,user,sub,elap,alloc,alloct,reqcpu"});
}

TEST(sheet, reads_what_other_tools_make_of_ids_and_durations)
{
    CHECK_TEXT(census_of("JobID,User,Submit,Elapsed,NCPUS\n7,ada," AT ",1 days 00:00:01,2\n"
                         "7.batch,," AT ",01:00,2\n7,," AT ",01:00,2\n8,," AT ",00:00,2\n",
                         NULL),
               "2 -1 172802 -1");
    CHECK_TEXT(listing("JobID,User,Submit,Elapsed,NCPUS\n7.0,ada," AT ",01:00,2\n7.0,," AT
                       ",01:00,2\n",
                       NULL, 0),
               "7\n");
    CHECK_CONTAINS(listing("Submit,Elapsed,NCPUS,Timelimit\n" AT ",01:00,1,0.08333\n", NULL, 0),
                   "Timelimit is \"0.08333\"");
}

TEST(sheet, maps_a_foreign_header)
{
    TraceSource source = {
        .columns = "JobID=key,Submit=queued at,ElapsedRaw=secs,ReqCPUS=cores,ReqGPUS=cards"};
    const char *csv = "key,queued at,secs,cores,cards\n7,0,60.0,2,1\n7,0,60.0,2,1\nx.y,30,5,1,0\n";
    CHECK_TEXT(listing(csv, &source, SHOW_REQUEST),
               "7_0 -n2 --gpus=1\n7_1 -n2 --gpus=1\nx.y -n1\n");
    CHECK_TEXT(census_of(csv, &source), "3 -1 245 120");
    source.columns = "Submit=when";
    CHECK_CONTAINS(listing(csv, &source, 0), "the header has no column when");
}

TEST(sheet, knows_alibabas_pods)
{
    const char *csv = "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_"
                      "time,deletion_time,scheduled_time\n"
                      "pod-a,1500,2048,1,460,T4|V100,LS,Running,0,100,0\n"
                      "pod-b,4000,0,2,1000,,BE,Pending,10,50,\n";
    CHECK_TEXT(listing(csv, NULL, SHOW_REQUEST | SHOW_TIMES),
               "pod-a -N1 -n2 --mem=2G --gres=shard:460 --constraint='T4|V100' submit=0 start=0 "
               "run=100 limit=0 COMPLETED\n"
               "pod-b -N1 -n4 --gres=gpu:2 submit=10 cancel=50 run=0 limit=0 PENDING\n");
    CHECK_TEXT(census_of(csv, NULL), "2 1 150 100");
}

TEST(sheet, finds_delimiters_and_line_breaks_inside_values)
{
    CHECK_TEXT(
        listing("JobID|JobName|User|Submit|Constraints|Elapsed|NCPUS|SubmitLine\n"
                "1|a|b||c|ada|" AT "|x|y|01:00|1|sbatch --wrap ls | wc\n"
                "2|two\nlines\xff|bob|" AT "||01:00|1|sbatch --wrap date\nsleep 1 | cat\n"
                "3|last|eve|" AT "||01:00|1|sbatch job.sh\n",
                NULL, SHOW_REQUEST | SHOW_TERMS | SHOW_NAME),
        "1 -n1 --constraint='x|y' ada <a|b||c>\n2 -n1 bob <two\nlines\xff>\n3 -n1 eve <last>\n");
    CHECK_TEXT(listing("JobID,JobName,Submit,Elapsed,NCPUS\n1,\"say \"\"a,b\"\"\nok\"," AT
                       ",01:00,1\n",
                       NULL, SHOW_NAME),
               "1 <say \"a,b\"\nok>\n");
}

TEST(sheet, refuses_a_damaged_row_by_its_line)
{
    const char *good = "2|b|bob|" AT "|01:00|1|cpu=1\n";
    const struct {
        const char *row, *message;
    } cases[] = {
        {"1|a|ada", "trace:2: the row has 3 values between \"|\", but there are 7 columns"},
        {"not a row", "trace:2: the row has 1 value"},
        {"1|a|ada|" AT "|soon|1|", "trace:2: Elapsed is \"soon\""},
        {"1|a|ada|9999-01-01T00:00:00|01:00|1|", "before the year 2200"},
        {"1|a|ada|" AT "|01:00|99999999999999999999|", "NCPUS is"},
        {"1|a|ada|" AT "|01:00|1|mem=lots", "AllocTRES is \"mem=lots\""},
        {"1|a|ada|" AT "|01:00|1|1=8,1001=2", "nothing says what TRES 1001 is"},
        {"JobID|JobName|NCPUS|Submit|Elapsed|User|AllocTRES", "trace:2: this header has other"},
        {"1_[0-3999999]|a|ada|" AT "|01:00|1|", "more than 1000000 tasks"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(HEADER, cases[i].row, "\n", good, NULL);
        CHECK_CONTAINS(listing(text, NULL, 0), cases[i].message);
    }
    CHECK_CONTAINS(listing("JobID|Submit|Elapsed|NCPUS|SubmitLine\n1|" AT
                           "|01:00|1|sbatch job.sh\nnot a row\n",
                           NULL, 0),
                   "trace:3:");
}

TEST(sheet, names_missing_columns_but_still_counts)
{
    const char *text = "JobID|State|Elapsed\n5_[1-3]|PENDING|00:00:00\n";
    CHECK_CONTAINS(listing(text, NULL, 0),
                   "needs the columns Submit, NCPUS. Export the jobs with:\n  TZ=UTC sacct");
    CHECK(g_str_has_prefix(census_of(text, NULL), "3 -1 -1 -1 "));
    CHECK_CONTAINS(listing(HEADER, NULL, 0), "found no job to replay");
}

TEST(sheet, passes_over_the_command_that_was_typed)
{
    CHECK_TEXT(listing("[ada@login ~]$ sacct -P\n" HEADER "1|a|ada|" AT "|01:00|1|\n", NULL, 0),
               "1\n");
}

TEST(sheet, reads_what_is_copied_from_a_terminal_or_a_page)
{
    check_two_jobs("$ sacct -P -o Group,JobID,JobName,User,Submit,Elapsed,NCPUS,AllocTRES\n" HEADER
                   "1|fit|ada|" AT "|01:00|4|gres/gpu=2\n[ada@login ~]$ sacct -P -u bob\n" HEADER
                   "2|plot|bob|" AT "|01:00|1|\n[ada@login ~]$ \n```\n",
                   NULL);
    CHECK_TEXT(census_of("JobID\u00a0Submit\u00a0Elapsed\u00a0NCPUS\n1\u00a0" AT
                         "\u00a001:00\u00a02\n",
                         NULL),
               "1 -1 120 -1");
}

TEST(sheet, a_wider_export_does_not_hide_the_one_above_it)
{
    CHECK_CONTAINS(listing("JobID|Submit|Elapsed|NCPUS\n1|" AT "|01:00|1\n" HEADER "2|b|bob|" AT
                           "|01:00|1|\n",
                           NULL, 0),
                   "trace:3: the row has 7 values");
}

TEST(sheet, takes_other_tools_marks_for_an_empty_cell)
{
    CHECK_TEXT(listing("JobID,User,Partition,QOS,Licenses,Submit,Start,Elapsed,NCPUS\n"
                       "1,none,NA,NULL,NaN," AT ",nan,01:00,1\n",
                       NULL, SHOW_TERMS),
               "1 none\n");
    CHECK_TEXT(census_of("Submit|Elapsed|NCPUS\n" AT "|1 day, 0:00:01|1\n", NULL), "1 -1 86401 -1");
}

TEST(sheet, a_name_that_was_cut_short_gets_no_job_rejected)
{
    const char *text = "JobID      User              Submit Elapsed NCPUS\n"
                       "----- --------- ------------------- ------- -----\n"
                       "1     alexande+ " AT "   01:00     1\n";
    CHECK_CONTAINS(listing(text, NULL, SHOW_NOTES), "the same if they begin alike");
    g_autoptr(Site) site =
        mixed_site("AccountingStorageEnforce=associations\n", "User - alexandera\n");
    CHECK_CONTAINS(listing(text, &(TraceSource){.site = site}, 0),
                   "trace:3: sacct has cut User short");
}

TEST(sheet, reads_thousands_as_any_country_marks_them)
{
    static const char *const marks[] = {"", ".", ",", " ", "'", "\u00a0", "\u202f"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_auto(GStrv) pieces =
            g_strsplit("JobID\tUser\tSubmit\tElapsedRaw\tTimelimitRaw\tNCPUS\tReqMem\n"
                       "1_234\tada\t1_767_600_000\t3_600\t1_440\t1_024\t4_000\n"
                       "1234.batch\t\t1_767_600_000\t3_600\t\t8\t\n"
                       "1_000_000\tbob\t1_767_600_005\t2_000\t1_000\t1\t512\n",
                       "_", -1);
        g_autofree char *text = g_strjoinv(marks[i], pieces);
        CHECK_TEXT(listing(text, NULL, SHOW_TIMES),
                   "1234 submit=0 run=3600 limit=86400 COMPLETED\n"
                   "1000000 submit=5 run=2000 limit=60000 COMPLETED\n");
        CHECK_TEXT(census_of(text, NULL), "2 -1 3688400 -1");
    }
    CHECK_TEXT(listing("JobID;Submit;ElapsedRaw;NCPUS\n1.234,00;" AT ";3.000,00;4,00\n", NULL,
                       SHOW_REQUEST | SHOW_TIMES),
               "1234 -n4 submit=0 run=3000 limit=0 COMPLETED\n");
}

TEST(sheet, tells_a_step_from_a_job_with_a_thousands_point)
{
    CHECK_TEXT(listing("JobID;Submit;ElapsedRaw;NCPUS\n17;" AT ";9;1\n17.100;" AT ";9;1\n17.023;" AT
                       ";9;1\n18.100;" AT ";9;1\n",
                       NULL, 0),
               "17\n17023\n18100\n");
    CHECK_TEXT(listing("JobID;User;Submit;ElapsedRaw;NCPUS\n18;ada;" AT ";9;1\n17.100;;" AT
                       ";9;1\n",
                       NULL, 0),
               "18\n");
}

TEST(sheet, does_not_guess_whether_a_point_is_decimal)
{
    CHECK_CONTAINS(census_of("Submit,ElapsedRaw,NCPUS\n" AT ",3.000,1\n", NULL),
                   "trace:2: ElapsedRaw is \"3.000\"; expected a number without thousands marks");
    CHECK_TEXT(census_of("Submit,ElapsedRaw,NCPUS\n" AT ",3600.000,2.000\n", NULL), "1 -1 7200 -1");
    CHECK_TEXT(census_of("submit_time,run_time,cpu_num\n0,3.600,1\n", NULL), "1 -1 4 -1");
    CHECK_CONTAINS(census_of("submit_time;run_time;cpu_num\n0;3.600;1\n", NULL), "a decimal mark");
    CHECK_TEXT(census_of("submit_time;run_time;cpu_num\n0;1,5;1\n0;3.600;1\n", NULL),
               "2 -1 3602 -1");
}

TEST(sheet, the_first_row_tells_bare_dates_from_seconds)
{
    CHECK_TEXT(listing("Submit,Elapsed,NCPUS\n20260131,9,1\n20260201,9,1\n", NULL, SHOW_TIMES),
               "1 submit=0 run=9 limit=0 COMPLETED\n2 submit=86400 run=9 limit=0 COMPLETED\n");
    CHECK_CONTAINS(listing("Submit,Elapsed,NCPUS\n20260131,9,1\n", NULL, SHOW_NOTES), "midnight");
    CHECK_CONTAINS(listing("Submit,Elapsed,NCPUS\n5,9,1\n20260105,9,1\n", NULL, SHOW_TIMES),
                   "2 submit=20260100 ");
    CHECK_CONTAINS(listing("Submit,Elapsed,NCPUS\n20260105,9,1\n20260177,9,1\n", NULL, 0),
                   "trace:3: Submit is \"20260177\"; expected a date");
}

TEST(sheet, tells_jobs_from_steps_after_r_has_saved_them)
{
    CHECK_TEXT(listing("JobID,User,Submit,Elapsed,TimelimitRaw,NCPUS\n1.2e+07,ada," AT ",9,1,1\n"
                       "7,ada," AT ",9,1,1\n7,NA," AT ",9,NA,1\n",
                       NULL, 0),
               "7\n1.2e+07\n");
}

TEST(sheet, a_whole_count_of_days_is_no_time)
{
    const char *text = "Submit,Elapsed,NCPUS\n46027,9,1\n";
    CHECK_CONTAINS(census_of(text, NULL), "a spreadsheet's count of days");
    CHECK_TEXT(census_of(text, &(TraceSource){.columns = "Submit=Submit"}), "1 -1 9 -1");
}

TEST(sheet, a_message_that_cuts_a_value_short_is_still_text)
{
    scratch_file("jobs.csv", "Submit,Elapsed,NCPUS\n" AT ",9,"
                             "一二三四五六七八九十一二三四五六七八九十一二三四五六七八九十\n");
    const char *message = shell("gresim inspect $SCRATCH/jobs.csv").err;
    CHECK_CONTAINS(message, "jobs.csv:2: NCPUS is \"一二三");
    CHECK(g_utf8_validate(message, -1, NULL));
}
