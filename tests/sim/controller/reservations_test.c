#include "tests/sim/controller/replay.h"

/* `from` and `until` are MM:SS after time 0. */
#define SHOWN(name, from, until, rest)                                                             \
    "ReservationName=" name " StartTime=2026-01-05T00:" from " EndTime=2026-01-05T00:" until       \
    " " rest "\n\n"
#define PAST "Name|ID|TimeStart|TimeEnd|NodeName|Flags\n"
#define ROW(name_and_id, from, until, rest)                                                        \
    name_and_id "|2026-01-05T00:" from "|2026-01-05T00:" until "|" rest "\n"

static const char *places(const char *database)
{
    return query(database, "SELECT job_id || ' ' || (start_time - " EPOCH
                           ") || ' ' || nodelist FROM jobs ORDER BY job_id + 0");
}

TEST(reservations, of_cores_leave_the_rest_of_the_node_and_give_only_those)
{
    scratch_file("res", SHOWN("r", "00:00", "10:00",
                              "Nodes=n1 CoreCnt=1\n NodeName=n1 CoreIDs=1\n Users=ann"));
    const char *run = replay(ONE_NODE,
                             "0 60 bob -t1 -c3\n0 60 ann -t1 --reservation=r\n"
                             "0 60 ann -t1 --reservation=r\n0 60 bob -t1 -c4\n"
                             "200 60 bob -t1 --exclusive\n200 60 bob -t1",
                             "");
    CHECK_TEXT(starts(run), "1@1 2@0 3@60 4@600 5@660 6@200");
    CHECK_TEXT(query(run, "SELECT cpu_ids FROM placements WHERE job_id IN ('1', '2') "
                          "ORDER BY job_id"),
               "0,2-3\n1\n");
}

TEST(reservations, a_moved_one_holds_only_its_present_nodes_and_takes_its_jobs_along)
{
    scratch_file("res",
                 PAST ROW("r|1", "00:00", "05:00", "n1|") ROW("r|1", "05:00", "20:00", "n2|"));
    const char *run = replay(TWO_NODES,
                             "0 400 ann -t9 -c4 --reservation=r\n0 60 ann -t1 -c4 --reservation=r\n"
                             "0 290 bob -t9 -c4\n310 60 bob -t1 -c4",
                             "");
    CHECK_TEXT(places(run), "1 0 n1\n2 300 n2\n3 0 n2\n4 400 n1\n");
    CHECK_TEXT(states(run), "COMPLETED COMPLETED COMPLETED COMPLETED");
}

TEST(reservations, a_job_waits_for_the_next_occurrence_and_runs_past_the_end_of_its_own)
{
    scratch_file("res", PAST ROW("r|1", "00:00", "05:00", "n1|HOURLY")
                            ROW("r|2", "30:00", "35:00", "n1|HOURLY"));
    const char *run = replay(ONE_NODE,
                             "0 400 ann -t9 -c4 --reservation=r\n0 60 ann -t1 -c4 --reservation=r\n"
                             "500 60 bob -t1\n600 60 bob -t30",
                             "");
    CHECK_TEXT(starts(run), "1@0 2@1800 3@500 4@2100");
    CHECK_TEXT(states(run), "COMPLETED COMPLETED COMPLETED COMPLETED");
}

TEST(reservations, the_end_stops_its_jobs_after_resv_over_run_and_holds_the_rest)
{
    const char *jobs = "0 400 ann -t9 -c4 --reservation=r\n0 60 ann -t1 -c4 --reservation=r";
    scratch_file("res", PAST ROW("r|1", "00:00", "05:00", "n1|"));
    CHECK_TEXT(states(replay(ONE_NODE, jobs, "")), "TIMEOUT PENDING");
    CHECK_TEXT(states(replay(ONE_NODE "ResvOverRun=2\n", jobs, "")), "COMPLETED PENDING");
}

TEST(reservations, a_magnetic_one_attracts_the_jobs_of_its_users_that_end_within_it)
{
    scratch_file("res", SHOWN("r", "01:00", "10:00", "Nodes=n2 Flags=MAGNETIC Users=ann"));
    const char *jobs = "0 200 bob -t9 -c4\n0 100 bob -t9 -c4\n0 100 ann -t20 -c4\n"
                       "0 100 ann -t5 -c4\n500 30 ann -t1\n500 30 ann -t2";
    CHECK_TEXT(places(replay(TWO_NODES, jobs, "")),
               "1 0 n1\n2 200 n1\n3 300 n1\n4 60 n2\n5 500 n2\n6 500 n1\n");
    CHECK_CONTAINS(places(replay(TWO_NODES, jobs, "--policy easy")), "\n4 60 n2\n");
}

TEST(reservations, an_overlapping_one_takes_the_nodes_of_the_other)
{
    scratch_file("res", PAST ROW("a|1", "00:00", "20:00", "n1|")
                            ROW("b|2", "00:00", "05:00", "n1|OVERLAP"));
    CHECK_TEXT(
        starts(replay(ONE_NODE, "0 9 ann -t1 --reservation=a\n0 9 bob -t1 --reservation=b", "")),
        "1@300 2@0");
}
