#include "tests/workloads/listing.h"

#define HEADER "JobID,Submit,Start,Elapsed,NCPUS\n"
#define ROW(id, submit, start) #id ",\"" submit "\",\"" start "\",00:01:00,1\n"

static void check_same(const char *text, const char *plain)
{
    g_autofree char *expected = g_strdup(listing(plain, NULL, SHOW_TIMES));
    CHECK(g_ascii_isdigit(*expected));
    CHECK_TEXT(listing(text, NULL, SHOW_TIMES), expected);
}

TEST(table_dates, take_their_order_from_any_row)
{
    const char *plain = HEADER ROW(1, "2026-01-01T00:05:00", "2026-01-01T00:06:00")
        ROW(2, "2026-01-05T08:00:00", "None") ROW(3, "2026-01-12T20:00:00", "2026-01-13T12:00:00")
            ROW(4, "2026-02-03T08:00:00", "None");
    check_same(HEADER ROW(1, "1/1/2026 0:05", "1/1/2026 0:06") ROW(2, "1/5/2026 8:00", "None")
                   ROW(3, "1/12/2026 20:00", "1/13/2026 12:00") ROW(4, "2/3/2026 8:00", "None"),
               plain);
    check_same(
        HEADER ROW(1, "01/01/26 12:05 AM", "01/01/26 12:06 AM") ROW(2, "05/01/26 8:00 AM", "None")
            ROW(3, "12/01/26 8:00 PM", "13/01/26 12:00 PM") ROW(4, "03/02/26 8:00 AM", "None"),
        plain);
    check_same(HEADER ROW(1, "01.01.26 00:05", "1 Jan 2026 00:06")
                   ROW(2, "Jan 5, 2026 8:00:00 AM", "None")
                       ROW(3, "12-01-2026 20:00", "Tue Jan 13 12:00:00 2026")
                           ROW(4, "03-Feb-26 08:00", "None"),
               plain);
}

TEST(table_dates, wait_for_the_last_row_of_a_pipe)
{
    scratch_file("slurm.conf", "NodeName=n CPUs=64\nPartitionName=p Nodes=n Default=YES\n");
    shell(
        "{ echo 'JobID|JobName|Submit|Elapsed|NCPUS'; seq -f '%%g|a|b|2/1/2026 8:00|01:00|1' 9000;"
        " echo '9001|c|13/1/2026 8:00|01:00|1'; } | "
        "gresim run - --config $SCRATCH --out $SCRATCH/run.db");
    CHECK_TEXT(query(scratch_path("run.db"), "SELECT date(submit_time, 'unixepoch'), count(*) "
                                             "FROM jobs GROUP BY 1"),
               "2026-01-02|9000\n2026-01-13|1\n");
}

TEST(table_dates, are_refused_unless_the_file_settles_them)
{
    CHECK_CONTAINS(
        listing(HEADER ROW(1, "1/1/2026", "") ROW(2, "1/1/2026", "1/2/2026"), NULL, 0),
        "trace:3: Start is \"1/2/2026\", and no date in the file shows whether the day or "
        "the month comes first. Save the file with the year first, as in 2026-01-05 "
        "08:00:00");
    CHECK_CONTAINS(listing(HEADER ROW(1, "1/13/2026", "") ROW(2, "14/1/2026", ""), NULL, 0),
                   "trace:3: Submit is \"14/1/2026\", with the day first, but line 2 has "
                   "\"1/13/2026\", with the month first");
    CHECK_CONTAINS(listing(HEADER ROW(1, "26/01/05", "") ROW(2, "26/01/06", ""), NULL, 0),
                   "trace:2: Submit is \"26/01/05\", and no date in the file shows whether the day "
                   "or the year comes first");
    CHECK_CONTAINS(listing(HEADER ROW(1, "1/5/2026 25:00", "") ROW(2, "1/13/2026", ""), NULL, 0),
                   "trace:2: Submit is \"1/5/2026 25:00\"; expected a time");
    CHECK_CONTAINS(listing(HEADER ROW(1, "Mon Jan  5 09:00:00 CET 2026", ""), NULL, 0),
                   "--timezone");
}

TEST(table_dates, durations_may_be_as_pandas_writes_them)
{
    const char *plain = "JobID,Submit,WaitSeconds,ElapsedRaw,TimelimitSeconds,NCPUS\n"
                        "1,2026-01-05,1339,93785,172800,1\n";
    check_same("JobID,Submit,WaitSeconds,ElapsedRaw,TimelimitSeconds,NCPUS\n"
               "1,2026-01-05,0:22:19,1 days 02:03:04.500000,2 days,1\n",
               plain);
    check_same("JobID,Submit,WaitSeconds,Elapsed,Timelimit,NCPUS\n"
               "1,2026-01-05,P0DT0H22M19S,\"1 day, 2:03:04.6\",P2DT0H0M0S,1\n",
               plain);
    check_same("JobID,Submit,WaitSeconds,Elapsed,Timelimit,NCPUS\n"
               "1,2026-01-05,0 days 00:22:19,P1DT2H3M5S,2 days 00:00:00,1\n",
               plain);
    CHECK_CONTAINS(census_of("JobID,Submit,CPUTime\n1,2026-01-05,0 days 00:22:19\n", NULL),
                   " 1339 ");
    check_same("{\"submit\": \"5 Jan 2026\", \"runtime\": \"P0DT0H22M19S\", \"sbatch\": \"\"}",
               "{\"submit\": \"2026-01-05\", \"runtime\": 1339, \"sbatch\": \"\"}");
}
