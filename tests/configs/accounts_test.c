#include "tests/configs/sites.h"

#define SITE                                                                                       \
    "NodeName=n RealMemory=9\nAccountingStorageEnforce=limits\nAccountingStorageTRES=gres/gpu:a\n"

/* One site, as `sacctmgr dump` and `sacctmgr -P show` of Slurm 26.05.3 print it. */
#define DUMP                                                                                       \
    "QOS - 'low':Description='students' jobs: slow':MaxJobsPU=2:GraceTime=120:Preempt=+normal\n"   \
    "Cluster - 'oracle':Fairshare=1:QOS='normal'\nParent - 'root'\n"                               \
    "Account - 'bio':Fairshare=3:GrpTRES=gres/gpu:a=3,mem=62.50G:MaxWallDurationPerJob=90\n"       \
    "Parent - 'bio'\nUser - 'u1':DefaultAccount='bio':Fairshare=2147483647:QOS='+low'\n"
#define TABLES                                                                                     \
    "-- "                                                                                          \
    "qos.txt\nName|Priority|GraceTime|Preempt|PreemptMode|MaxJobsPU\nlow|0|00:02:00|normal|"       \
    "cluster|2\n"                                                                                  \
    "-- assoc.txt\nCluster|Account|User|Partition|ParentName|Share|QOS|Def QOS|GrpTRES|MaxWall\n"  \
    "oracle|root||||1|normal|||\noracle|bio|||root|3|normal||gres/gpu:a=3,mem=62.50G|01:30:00\n"   \
    "oracle|bio|u1|||parent|normal,low|||01:30:00\n"
#define SSHARE                                                                                     \
    "Account                    User  RawShares    RawUsage \n"                                    \
    "-------------------- ---------- ---------- ----------- \n"                                    \
    "root                                               700 \n"                                    \
    " bio                                     3         700 \n"                                    \
    "  bio                        u1     parent         500 \n"                                    \
    "  lab                                    5         200 \n"

static void check_bio(const Site *site)
{
    REQUIRE(site && site->accounts.association_count == 3);
    const Association *bio = &site->accounts.associations[1], *user = bio + 1;
    REQUIRE(bio->limit_count == 3 && user->limit_count == 1);
    CHECK_TEXT(bio->limits[0].tres, "gres/gpu:a");
    CHECK(bio->shares == 3 && bio->limits[1].value == 64000);
    CHECK(user->limits[0].measure == MEASURE_WALL_MINUTES && user->limits[0].value == 90);
    CHECK(user->parent == bio && user->shares_parent && user->is_default);
    CHECK(g_strv_contains(user->qos, "low") && g_strv_contains(user->qos, "normal"));
    const Qos *low = site->accounts.qos;
    CHECK(low->grace_time_s == 120 && low->limits[0].scope == SCOPE_USER);
    CHECK_TEXT(low->preempts[0], "normal");
    CHECK_TEXT(notes_of(site), "");
}

TEST(accounts, the_dump_and_the_tables_agree)
{
    check_bio(site_of(SITE "-- accounts.cfg\n" DUMP, NULL));
    check_bio(site_of(SITE "-- oracle.cfg\n" DUMP, NULL));
    check_bio(site_of(SITE TABLES, NULL));
}

TEST(accounts, usage_counts_unless_it_is_from_the_end)
{
    const Site *site = site_of(SITE "-- accounts.cfg\n" DUMP "-- sshare.txt\n" SSHARE, NULL);
    CHECK(site && site->accounts.associations[2].raw_usage == 500);
    site = site_of(SITE "-- accounts.cfg\n" DUMP "-- sshare-at-end.txt\n" SSHARE, NULL);
    CHECK(site && site->accounts.associations[2].raw_usage == 0);
    CHECK_REFUSED("a and b tell the same thing", SITE "-- a\n" SSHARE "-- b\n" SSHARE);
}

TEST(accounts, sshare_alone_gives_the_tree)
{
    const Site *site = site_of(SITE "-- sshare.txt\n" SSHARE, NULL);
    REQUIRE(site && site->accounts.association_count == 4);
    const Association *lab = &site->accounts.associations[2];
    CHECK_TEXT(lab->parent->account, "bio");
    CHECK(lab->shares == 5 && lab->raw_usage == 200 && !site->accounts.enforce_associations);
}

TEST(accounts, refuses_with_file_and_line)
{
    CHECK_REFUSED("accounts.cfg:2: u1 is under lab",
                  SITE "-- accounts.cfg\nParent - lab\nUser - u1\n");
    CHECK_REFUSED("GrpTRES=cpu: expected counts", SITE "-- accounts.cfg\nQOS - a:GrpTRES=cpu\n");
    CHECK_REFUSED("expected a line of `sacctmgr dump`", SITE "-- accounts.cfg\nhello\n");
    CHECK_REFUSED("Account is cut short",
                  SITE "-- s\nAccount  RawUsage\n------- ---------\nbiolog+         5\n");
}

TEST(accounts, tables_may_have_limits_alone)
{
    const Site *site = site_of(SITE "-- qos\nName|MaxWall|MaxJobsPU\nlow|01:00:00|2\n"
                                    "-- assoc\nAccount|User|GrpTRES\nbio||cpu=8\nbio|u1|\n",
                               NULL);
    REQUIRE(site && site->accounts.association_count == 3);
    CHECK_INT(site->accounts.qos->limit_count, 2);
    CHECK_INT(site->accounts.associations[1].limit_count, 1);
}

TEST(accounts, a_table_that_lacks_a_needed_column_is_named)
{
    const Site *site = site_of(SITE "-- shares.txt\nAccount|User|RawShares\nbio||3\n"
                                    "-- jobs.txt\nAccount|User|Elapsed|MaxWall\nbio|u1|1|1\n",
                               NULL);
    REQUIRE(site && !site->accounts.association_count);
    CHECK_CONTAINS(notes_of(site), "skipped: shares.txt, a table of sacctmgr or sshare that lacks");
    CHECK(!strstr(notes_of(site), "jobs.txt"));
}

/* "lab<bio:5" for each association below root: its parent and shares, and * for a user's default.
 */
static const char *tree_of(const char *files)
{
    static char text[200];
    const Site *site = site_of(files, NULL);
    if (!site)
        return last_refusal();
    g_autoptr(GString) tree = g_string_new(NULL);
    for (int i = 1; i < site->accounts.association_count; i++) {
        const Association *at = &site->accounts.associations[i];
        g_string_append_printf(tree, "%s<%s:%d%s ", at->user ? at->user : at->account,
                               at->parent->account, at->shares, at->is_default ? "*" : "");
    }
    g_strlcpy(text, tree->str, sizeof text);
    return g_strchomp(text);
}

#define TREE "bio<root:3 lab<bio:5 art<root:2 u1<lab:1*"

TEST(accounts, indents_give_the_tree)
{
    CHECK_TEXT(tree_of(SITE "-- a\nCluster|Account|User|Share\nc|root||1\nc| bio||3\nc|  lab||5\n"
                            "c|   lab|u1|1\nc| art||2\n"),
               TREE);
    CHECK_TEXT(tree_of(SITE "-- a\nCluster Account   User Share\n------- --------- ---- -----\n"
                            "      c root               1\n      c  bio               3\n"
                            "      c   lab              5\n      c    lab      u1     1\n"
                            "      c  art               2\n"),
               TREE);
    /* Without `tree`, sacctmgr aligns the names at the right. */
    CHECK_TEXT(tree_of(SITE "-- a\nAccount  User Share\n-------- ---- -----\n    root          1\n"
                            "     bio          3\n      ml          5\n"),
               "bio<root:3 ml<root:5");
}

TEST(accounts, a_parent_may_come_later)
{
    const char *files =
        SITE "-- a\nAccount|Descr|Org|Cluster|ParentName|User|Share\nart|a|a|c|zoo||2\n"
             "art|a|a|c||u1|1\nroot|default root account|root|c|||1\nzoo|z|z|c|root||4\n";
    CHECK_TEXT(tree_of(files), "zoo<root:4 art<zoo:2 u1<art:1*");
    CHECK_TEXT(notes_of(site_of(files, NULL)), "");
    CHECK_CONTAINS(tree_of(SITE "-- a\nAccount|ParentName|User|Share\nx|y||1\ny|x||1\n"),
                   "is below itself");
}

#define USERS                                                                                      \
    "-- users\nUser Def Acct Admin     Account Share\n---- -------- --------- ------- -----\n"     \
    "  u1      lab Administ+     bio     7\n  u1      lab Administ+     lab     1\n"               \
    "  u2               None\n"

TEST(accounts, a_list_of_users_implies_their_accounts)
{
    CHECK_TEXT(tree_of(SITE USERS), "bio<root:1 lab<root:1 u1<bio:7 u1<lab:1*");
    const char *notes = notes_of(site_of(SITE USERS, NULL));
    CHECK_CONTAINS(notes, "has no row of its own in users");
    CHECK_CONTAINS(notes, "who have no account");
    CHECK(!strstr(notes, "not modelled"));
}

TEST(accounts, sshare_fills_in_the_tree)
{
    CHECK_TEXT(tree_of(SITE USERS "-- sshare\n" SSHARE), "bio<root:3 lab<bio:5 u1<bio:7 u1<lab:1*");
    CHECK_TEXT(tree_of(SITE "-- a\nAccount|User|Share\nroot||1\nbio||4\nlab||5\n-- s\n" SSHARE),
               "bio<root:4 lab<bio:5");
}

TEST(accounts, tables_may_have_been_through_a_spreadsheet)
{
    const Site *site =
        site_of(SITE "-- q\nName;Priority;UsageFactor\nlow;1.000;0,5\nTotal;1.000;0,5\n"
                     "-- s\nAccount;User;RawShares;RawUsage\nbio;;2.500;12.345\n",
                NULL);
    REQUIRE(site && site->accounts.association_count == 2 && site->accounts.qos_count == 1);
    CHECK(site->accounts.qos->priority == 1000 && site->accounts.qos->usage_factor == 0.5);
    const Association *bio = &site->accounts.associations[1];
    CHECK(bio->shares == 2500 && bio->raw_usage == 12345);
    CHECK_TEXT(
        tree_of(SITE "-- a\nAccount, Descr, User, Share\nbio, \"the \"\"x\"\", y\", , 3.0\n"),
        "bio<root:3");
    CHECK_REFUSED("a:2: the row has 5 values between \",\", but there are 4 columns",
                  SITE "-- a\nAccount,User,QOS,Share\nbio,,high,low,3\n");
}

TEST(accounts, tables_may_be_in_any_form_that_a_trace_may)
{
    static const char *const tables[] = {
        "Account@@User@@Share\nbio@@@@3\nart@@@@2\n",
        "Account|Descr|User|Share\nbio|a|b|c||3\nart|two\nlines||2\n",
        "Account,Descr,User,Share\nbio,\"two\nlines\",NA,3E+00\nart,NA,NA,2.0\nTOTAL,,,5\n",
        "Account|Descr|User|Share\nbio|\"open||3\nACCOUNT|DESCR|USER|SHARE\nart|b||2||\n",
        "+---+---+---+\n| Account | User | Share |\n+---+---+---+\n| bio | | 3 |\n| art | | 2 |\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *files = g_strconcat(SITE "-- a\n", tables[i], NULL);
        CHECK_TEXT(tree_of(files), "bio<root:3 art<root:2");
    }
    CHECK_REFUSED("a:3: this header has other columns",
                  SITE "-- a\nAccount|User|Share\nbio||3\nUser|Account|Share\nu1|bio|1\n");
    CHECK_REFUSED("a:2: the row has 2 values, but there are 3 columns",
                  SITE "-- a\nAccount  User  Share\nbio            3\n");
}

TEST(accounts, a_row_that_looks_like_a_header_or_a_total_is_read)
{
    CHECK_TEXT(tree_of(SITE "-- a\nAccount|User|Share\ntotal||2\naccount||3\naccount|user|\n"),
               "total<root:2 account<root:3 user<account:1*");
}

TEST(accounts, a_later_date_tells_the_order_of_day_and_month)
{
    const Site *site = site_of(SITE "-- r\nName,TimeStart,TimeEnd,NodeName\n"
                                    "a,1/2/2026 8:00,1/2/2026 9:00,n1\n"
                                    "b,1/13/2026 8:00,1/13/2026 9:00,n1\n",
                               NULL);
    REQUIRE(site && site->reservation_count == 2);
    CHECK_INT(site->reservations[1].start - site->reservations[0].start, INT64_C(11) * 24 * 3600);
}

TEST(accounts, the_command_or_a_title_is_no_header)
{
    CHECK_TEXT(tree_of(SITE "-- a\n$ sacctmgr -P show assoc format=Account,User,Share\n"
                            "Account|User|Share\nbio||3\n"),
               "bio<root:3");
    CHECK_TEXT(tree_of(SITE "-- a\nUsers, accounts and shares\nAccount,User,Share\nbio,,3\n"),
               "bio<root:3");
    CHECK_TEXT(tree_of(SITE
                       "-- s\n[ada@login ~]$ sshare -a -o account,user,rawshares,rawusage\n" SSHARE
                       "[ada@login ~]$ \n"),
               "bio<root:3 lab<bio:5 u1<bio:1*");
}

TEST(accounts, associations_without_shares_or_limits_are_named)
{
    CHECK_CONTAINS(notes_of(site_of(SITE "-- a\nAccount|User|QOS\nbio|u1|normal\n", NULL)),
                   "skipped: a, a table of sacctmgr or sshare that lacks");
}
