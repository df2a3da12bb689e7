#include "tests/configs/sites.h"

#define SITE "NodeName=n[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2\n"
#define PAST "-- past\nName|ID|TimeStart|TimeEnd|NodeName|Flags|TRES|Assocs\n"

/* "n1:0-1 n2:0", or "whole". */
static const char *cores_of(const Site *site, int index)
{
    static GString *text;
    text = text ? g_string_truncate(text, 0) : g_string_new(NULL);
    RESERVED_CORES_EACH (part, &site->reservations[index]) {
        g_string_append_printf(text, "%s%s:", text->len ? " " : "",
                               site->cluster.nodes[part->node].name);
        coreset_append_list(text, &part->cores, 1);
    }
    return text->len ? text->str : "whole";
}

TEST(reservation_files, fewer_cpus_than_the_nodes_have_are_cores)
{
    const char *files = SITE PAST "all|1|2026-01-01|2026-01-02|n[1-2]||cpu=32|\n"
                                  "few|2|2026-01-02|2026-01-04|n[1-2]||cpu=6|\n"
                                  "half|3|2026-01-03|2026-01-05|n[1-2]||gres/gpu=1,cpu=16|\n";
    const Site *site = site_of(files, NULL);
    REQUIRE(site && site->reservation_count == 3);
    CHECK_TEXT(cores_of(site, 0), "whole");
    CHECK_TEXT(cores_of(site, 1), "n1:0-1 n2:0");
    CHECK_TEXT(cores_of(site, 2), "n1:2-5 n2:1-4");
    CHECK_CONTAINS(notes_of(site), "the GRES of reservation half");
    site = site_of(files, "node.n[1-2].CoresPerSocket=8", NULL);
    REQUIRE(site);
    CHECK_TEXT(cores_of(site, 0), "whole");
    CHECK_REFUSED("past:2: TRES=cpu=x", SITE PAST "r|1|2026-01-01|2026-01-02|n1||cpu=x|\n");
}

TEST(reservation_files, scontrol_tells_which_cores)
{
    const Site *site =
        site_of(SITE PAST "r|3|2026-01-02T10:00:00|2026-01-02T11:00:00|n[1-2]||cpu=8|\n"
                          "-- res\nReservationName=r StartTime=2026-01-02T10:00:00 "
                          "EndTime=2026-01-02T11:00:00 Duration=01:00:00\n"
                          "   Nodes=n[1-2] NodeCnt=2 CoreCnt=4 Flags=SPEC_NODES\n"
                          "     NodeName=n1 CoreIDs=0-2\n     NodeName=n2 CoreIDs=6\n"
                          "   TRES=cpu=8\n   Users=u1 Groups=(null) Accounts=(null)\n",
                NULL);
    REQUIRE(site && site->reservation_count == 1);
    CHECK_TEXT(cores_of(site, 0), "n1:0-2 n2:6");
}

TEST(reservation_files, an_update_or_an_occurrence_follows_but_a_reused_name_does_not)
{
    const Site *site = site_of(SITE PAST "a|1|2026-01-02|2026-01-03|n2|||\n"
                                         "a|1|2026-01-01|2026-01-02|n1|||\n"
                                         "a|9|2026-02-01|2026-02-02|n1|||\n"
                                         "d|2|2026-01-01|2026-01-01T08:00:00|n1|DAILY||\n"
                                         "d|3|2026-01-02|2026-01-02T08:00:00|n1|DAILY||\n",
                               NULL);
    REQUIRE(site && site->reservation_count == 5);
    const Reservation *r = site->reservations;
    CHECK_TEXT(names_of(site, r[0].nodes), "n1");
    CHECK(r[0].next == &r[1] && r[0].planned_end == r[1].end && r[1].known_from == r[1].start);
    CHECK(!r[1].next && r[1].planned_end == r[1].end && r[2].known_from == r[1].end);
    CHECK(r[3].next == &r[4] && r[3].planned_end == r[3].end && r[4].known_from == r[3].end);
    CHECK(reservation_find(r, 5, "a", r[1].end) == &r[2] && !reservation_find(r, 5, "b", 0));
}

TEST(reservation_files, association_ids_tell_who_may_use_one)
{
    const Site *site = site_of(SITE PAST "r|1|2026-01-01|2026-01-02|n1|MAGNETIC||2,-4,5,99\n"
                                         "s|2|2026-01-01|2026-01-02|n2|MAGNETIC||99\n"
                                         "-- accounts.cfg\nCluster - 'c'\nParent - 'root'\n"
                                         "Account - 'bio'\nAccount - 'art'\n"
                                         "-- associations\nID|Account|User|ParentName|Share\n"
                                         "1|root|||1\n2|bio||root|1\n3|art||root|1\n"
                                         "4|bio|bob||1\n5|art|cy||1\n",
                               NULL);
    REQUIRE(site && site->reservation_count == 2);
    const Reservation *r = site->reservations;
    CHECK(reservation_attracts(r, "ann", "bio", NULL) &&
          reservation_attracts(r, "cy", "art", NULL));
    CHECK(!reservation_admits(r, "bob", "bio", NULL) && !reservation_admits(r, "ann", "art", NULL));
    CHECK(reservation_admits(r + 1, "ann", "art", NULL));
    CHECK(!reservation_attracts(r + 1, "ann", "art", NULL));
}
