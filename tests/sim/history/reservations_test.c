#include "tests/sim/history/past.h"

#define SITE                                                                                       \
    "SelectType=select/cons_tres SelectTypeParameters=CR_Core\n"                                   \
    "SchedulerParameters=batch_sched_delay=0,bf_interval=1\n"                                      \
    "NodeName=n[1-2] CoresPerSocket=4\nPartitionName=p Nodes=ALL Default=YES\n"
#define PAST "-- reservations.txt\nName|TimeStart|TimeEnd|NodeName|Flags|TRES\n"
#define SHOWN "-- scontrol-show-res.txt\nReservationName=r "
#define AT(time) PAST_DAY "T" time

/* A row is "ID USER RESERVATION NODELIST CPUS LIMIT SUBMIT START END", with - for no reservation
 * and times as HH:MM. */
static void recorded(const char *rows)
{
    g_autoptr(GString) jobs =
        g_string_new("JobID|User|Reservation|NodeList|NCPUS|Timelimit|Submit|Start|End|State\n");
    g_auto(GStrv) lines = g_strsplit(rows, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) row = g_strsplit(*line, " ", -1);
        for (int i = 0; i < 9; i++)
            g_string_append_printf(jobs, "%s%s%s|", i > 5 ? AT("") : "", row[i] + (*row[i] == '-'),
                                   i > 4 ? ":00" : "");
        g_string_append(jobs, "COMPLETED\n");
    }
    scratch_file("jobs.txt", jobs->str);
}

TEST(past_reservations, one_that_a_job_reached_into_was_not_known_yet)
{
    past_site(SITE PAST "r|" AT("01:00:00") "|" AT("02:00:00") "|n[1-2]|MAINT|");
    recorded("1 ann - n1 1 02:00 00:00 00:00 00:10\n2 ann - n1 1 02:00 00:20 02:00 02:10");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 7200 n1\n");
    CHECK_CONTAINS(past_amendments(),
                   "ReservationName=r StartTime=" AT("01:00:00Z") " KnownFrom=" AT("00:10:00Z"));
    recorded("1 ann - n1 1 01:00 00:00 00:00 00:10\n2 ann - n1 1 02:00 00:05 02:00 02:10");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 7200 n1\n");
    CHECK(!strstr(past_amendments(), "KnownFrom"));
}

TEST(past_reservations, one_was_known_once_a_job_named_it)
{
    past_site(SITE PAST "r|" AT("01:00:00") "|" AT("02:00:00") "|n1||");
    recorded("1 ann - n1 1 02:00 00:00 00:00 00:50\n2 bob r n1 1 00:10 00:20 01:00 01:05");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 3600 n1\n");
    CHECK_CONTAINS(past_amendments(), "KnownFrom=" AT("00:19:59Z"));
}

TEST(past_reservations, a_pending_job_joins_one_that_was_made_for_it)
{
    past_site(SITE PAST "r|" AT("01:00:00") "|" AT("02:00:00") "|n2||");
    recorded("1 ann - n1 4 09:00 00:00 00:00 05:00\n2 ann - n2 4 09:00 00:00 00:00 00:30\n"
             "3 ann - n2 4 09:00 00:01 00:30 01:00\n4 bob r n2 4 00:10 00:10 01:00 01:05");
    CHECK_TEXT(past_replay("--set PriorityType=priority/basic"),
               "1 0 n1\n2 0 n2\n3 1800 n2\n4 3600 n2\n");
}

TEST(past_reservations, a_job_that_ran_is_neither_cut_short_nor_lost_nor_refused)
{
    past_site(SITE SHOWN
              "StartTime=" AT("00:00:00") " EndTime=" AT("01:00:00") " Nodes=n1 Users=cy");
    recorded("1 ann r n1 4 02:00 00:00 00:00 01:30\n2 ann r n1 4 00:10 00:01 00:50 00:55");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 3600 n2\n");
    CHECK_CONTAINS(past_notes(), "a job that ran in reservation 'r' is still pending at its end");
}

TEST(past_reservations, a_job_does_not_wait_for_a_later_one_of_the_same_name)
{
    past_site(SITE PAST "r|" AT("20:00:00") "|" AT("21:00:00") "|n2||");
    recorded("1 ann r n2 1 00:10 00:00 00:00 00:05");
    CHECK_TEXT(past_replay(""), "1 0 n1\n");
}

TEST(past_reservations, cores_are_where_its_jobs_needed_them)
{
    past_site(SITE PAST "r|" AT("00:00:00") "|" AT("01:00:00") "|n[1-2]||cpu=4");
    recorded("1 ann r n2 3 00:10 00:00 00:00 00:05\n2 bob - n1 3 00:10 00:00 00:00 00:05");
    CHECK_TEXT(past_replay(""), "1 0 n2\n2 0 n1\n");
    CHECK_CONTAINS(past_amendments(), "NodeCores=n1:1;n2:3");
    recorded("1 bob - n1 2 00:10 00:00 00:00 00:05");
    CHECK_TEXT(past_replay("--set 'node.n[1-2].CoresPerSocket=8'"), "1 0 n1\n");
}

TEST(past_reservations, without_tres_the_jobs_beside_one_show_that_it_held_cores)
{
    past_site(SITE PAST "r|" AT("00:00:00") "|" AT("01:00:00") "|n[1-2]||");
    recorded("1 ann r n1 2 00:30 00:00 00:00 00:20\n2 bob - n1 2 00:10 00:01 00:01 00:05");
    CHECK_CONTAINS(past_replay(""), "2 60 n1\n");
    CHECK_CONTAINS(past_amendments(), "NodeCores=n1:2\n");
}

TEST(past_reservations, a_magnetic_one_attracts_those_who_ran_in_it)
{
    past_site(SITE PAST "r|" AT("00:00:00") "|" AT("01:00:00") "|n2|MAGNETIC|");
    recorded("1 ann r n2 1 00:10 00:00 00:00 00:05\n2 ann - n1 1 00:10 00:10 00:10 00:15\n"
             "3 bob - n1 1 00:10 00:10 00:10 00:15");
    CHECK_TEXT(past_replay(""), "1 0 n2\n2 600 n2\n3 600 n1\n");
}

TEST(past_reservations, one_that_scontrol_shows_recurs_before_and_after)
{
    past_site(SITE SHOWN "StartTime=" AT("05:00:00") " EndTime=" AT(
        "05:30:00") " Duration=00:30:00\n Nodes=n2 Flags=HOURLY Users=ann");
    recorded("1 ann r n2 1 00:10 00:40 01:00 01:05\n2 ann r n2 1 00:10 07:40 08:00 08:05");
    CHECK_TEXT(past_replay(""), "1 3600 n2\n2 28800 n2\n");
}

/* PAST_DAY is a Monday, and the clocks of Berlin go forward on the 29th. */
TEST(past_reservations, occurrences_keep_to_their_days_and_to_local_time)
{
    past_site(SITE SHOWN "StartTime=2026-03-26T09:00:00 EndTime=2026-03-26T10:00:00 "
                         "Duration=01:00:00\n Nodes=n2 Flags=WEEKDAY Users=ann");
    scratch_file("jobs.txt", "JobID|User|Reservation|NCPUS|Submit|Elapsed\n"
                             "1|ann|r|1|2026-03-27T12:00:00|00:01:00\n");
    /* 28 days and 7 hours */
    CHECK_TEXT(past_replay("--timezone Europe/Berlin"), "1 2444400 n2\n");
}
