#include "tests/configs/sites.h"

#include "text/units.h"

#define SITE "NodeName=n[1-2] RealMemory=9\nPartitionName=p Nodes=ALL MaxTime=10\n"

static void check_changes(const Site *site, const char *expected)
{
    static const char *const states[] = {"up", "drained", "down", "absent"};
    REQUIRE(site);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < site->change_count; i++) {
        const SiteChange *change = &site->changes[i];
        g_autofree char *time = format_time(change->time);
        g_string_append_printf(text, "%.2s ", time + strlen("2026-01-"));
        if (change->partition)
            g_string_append_printf(text, "%s %d; ", names_of(site, change->partition->nodes),
                                   change->partition->max_time_s);
        else
            g_string_append_printf(text, "%s %s; ", names_of(site, change->nodes),
                                   states[change->state]);
    }
    CHECK_TEXT(text->str, expected);
}

TEST(history, overlapping_outages_become_one_series)
{
    const char *files = SITE "-- events\nCluster|NodeName|TimeStart|TimeEnd|State|Reason|User\n"
                             "c||2026-01-01T00:00:00|Unknown||Cluster Registered TRES|\n"
                             "c|n1|2026-01-02T00:00:00|2026-01-06T00:00:00|DRAIN|a|b|root(0)\n"
                             "c|n1|2026-01-03T00:00:00|2026-01-04T00:00:00|DOWN*|x|root(0)\n"
                             "c|n2|2026-01-01T00:00:00|2026-01-02T00:00:00|IDLE+POWERED_DOWN||\n"
                             "c|old|2026-01-01T00:00:00|2026-01-02T00:00:00|DOWN||\n"
                             "c|n2|2026-01-02T00:00:00|Unknown|FAIL||\n";
    const char *expected = "02 n[1-2] drained; 03 n1 down; 04 n1 drained; 06 n1 up; ";
    check_changes(site_of(files, NULL), expected);
    g_autofree char *saved = g_strdelimit(g_strdup(files), "|", ';');
    check_changes(site_of(saved, NULL), expected);
}

TEST(history, an_outage_may_have_a_duration_for_its_end)
{
    check_changes(site_of(SITE "-- events\nNodeName|TimeStart|Duration|State\n"
                               "n1|2026-01-02T00:00:00|3-00:00:00|DOWN\n",
                          NULL),
                  "02 n1 down; 05 n1 up; ");
    const Site *site = site_of(
        SITE "-- events\nNodeName|TimeStart|State\nn1|2026-01-02|DOWN\nn2|2026-01-02|IDLE~\n",
        NULL);
    REQUIRE(site);
    CHECK_CONTAINS(notes_of(site), "neither TimeEnd nor Duration never end");
    CHECK_CONTAINS(notes_of(site), "skipped: events in the state IDLE~");
    CHECK_REFUSED("cannot have an end", SITE
                  "-- changes.conf\nTime=2026-01-01 Until=2026-02-01 NodeName=n1 State=LEAVE\n");
}

TEST(history, nodes_arrive_and_partitions_change)
{
    const char *files = SITE "-- changes.conf\n"
                             "Time=2026-01-07 PartitionName=p MaxTime=20\n"
                             "Time=2026-01-02 Until=2026-01-05 NodeName=n2 State=DOWN\n"
                             "Time=2026-01-03 NodeName=n2 State=ARRIVE\n"
                             "Time=2026-01-06 PartitionName=p Nodes=n2\n"
                             "Time=2026-01-09 NodeName=n1 State=LEAVE\n";
    const Site *site = site_of(files, NULL);
    check_changes(site, "03 n2 down; 05 n2 up; 06 n2 600; 07 n2 1200; 09 n1 absent; ");
    CHECK(site && site->cluster.nodes[1].state == NODE_ABSENT);
    check_changes(site_of(files, "partition.p.MaxTime=1", NULL),
                  "03 n2 down; 05 n2 up; 06 n2 60; 07 n2 60; 09 n1 absent; ");
    CHECK_REFUSED("changes.conf:1: a change needs Time=",
                  SITE "-- changes.conf\nNodeName=n1 State=DOWN\n");
    CHECK_REFUSED("no partition q", SITE "-- changes.conf\nTime=2026-01-01 PartitionName=q\n");
}

TEST(history, reservations_from_both_sources_count_once)
{
    Site *site = site_of(SITE "-- res\nReservationName=r StartTime=2026-01-02T10:00:00 "
                              "EndTime=2026-01-02T11:00:00 Duration=01:00:00\n"
                              "   Nodes=n1 NodeCnt=1 Flags=MAINT,SPEC_NODES\n   TRES=cpu=1\n"
                              "   Users=u1,u2 Groups=(null) Accounts=(null) State=INACTIVE\n"
                              "-- past\nName|TimeStart|TimeEnd|NodeName|Flags\n"
                              "r|2026-01-02T09:00:00|2026-01-02T11:00:00|n1|MAINT\n"
                              "s|2026-01-01T09:00:00|2026-01-01T11:00:00|n2|\n",
                         NULL);
    REQUIRE(site && site->reservation_count == 2);
    const Reservation *r = site->reservations;
    CHECK(r->maintenance && r->end - r->start == 7200 && !r->accounts[0]);
    CHECK_TEXT(r->users[1], "u2");
    r = site_parse_reservation(site, "ReservationName=x StartTime=now+2min Duration=1 Nodes=ALL",
                               100, NULL);
    CHECK(r && r->start == 220 && r->end == 280 && nodeset_count(r->nodes) == 2);
}

#define SDIAG(timeouts)                                                                            \
    SITE "SchedulerParameters=bf_continue\n-- sdiag\nsdiag output at Sat\n"                        \
         "Main schedule statistics (microseconds):\n\tMean cycle: 5\n"                             \
         "Backfilling stats\n\tTotal cycles: 100\n\tMean cycle: 15000000\n"                        \
         "\tDepth Mean (try depth): 120\nBackfill exit\n\tEnd of job queue:60\n"                   \
         "\tTimeout (bf_max_time): " timeouts "\n"                                                 \
         "Remote Procedure Call statistics by message type\n"                                      \
         "\tMESSAGE_EPILOG_COMPLETE   ( 6012) count:9 ave_time:1900000 total_time:17100000\n"

TEST(history, sdiag_limits_backfill_only_if_cycles_ran_out)
{
    const Site *site = site_of(SDIAG("40"), NULL);
    REQUIRE(site);
    CHECK_INT(site->scheduler.backfill_jobs_per_cycle, 240);
    CHECK_INT(site->scheduler.release_delay_s, 2);
    site = site_of(SDIAG("0"), NULL);
    CHECK(site && !site->scheduler.backfill_jobs_per_cycle);
    site = site_of(SDIAG("40"), "backfill_jobs_per_cycle=7", "release_delay=0", NULL);
    CHECK(site && site->scheduler.backfill_jobs_per_cycle == 7 && !site->scheduler.release_delay_s);
}
