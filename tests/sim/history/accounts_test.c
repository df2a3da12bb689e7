#include "configs/config.h"
#include "tests/configs/sites.h"
#include "tests/sim/history/past.h"

#define SITE                                                                                       \
    "ClusterName=c SelectType=select/cons_tres SelectTypeParameters=CR_CPU\n"                      \
    "AccountingStorageEnforce=associations,limits,qos\n"                                           \
    "NodeName=n1 CPUs=8\nPartitionName=p Nodes=n1 Default=YES\n"                                   \
    "-- accounts.cfg\n"                                                                            \
    "QOS - 'normal'\nQOS - 'high':Priority=5\n"                                                    \
    "Cluster - 'c':QOS='normal'\nParent - 'root'\n"                                                \
    "Account - 'sci':Fairshare=50\nAccount - 'art':Fairshare=10\nAccount - 'law':Fairshare=20\n"   \
    "Parent - 'sci'\n"                                                                             \
    "User - 'ann':Fairshare=4:MaxJobs=1\nUser - 'bob':Fairshare=4:MaxJobs=1\n"                     \
    "User - 'cy':Fairshare=9:MaxWall=5\n"

TEST(past_accounts, a_deleted_user_runs_under_the_limits_of_most_siblings)
{
    past_site(SITE);
    past_jobs("1 eve sci high p n1 1 0 0 600\n2 eve sci normal p n1 1 0 600 700\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 600 n1\n");
    CHECK_CONTAINS(past_notes(), "assumed 2: the user or account of a recorded job has been");
    CHECK_TEXT(past_replay("--set user.eve.MaxJobs=2"), "1 0 n1\n2 0 n1\n");
    CHECK_CONTAINS(past_notes(), "assumed 2: the user or account of a recorded job has been");
    CHECK_CONTAINS(shell("cd $SCRATCH; gresim inspect jobs.txt --config site").out,
                   "has been deleted since");
}

TEST(past_accounts, deleted_accounts_pairs_and_qos_run)
{
    past_site(SITE);
    past_jobs("1 ann art normal p n1 1 0 0 60\n2 zed gone normal p n1 1 0 0 60\n"
              "3 bob sci high p n1 1 0 0 60\n4 cy sci old#1 p n1 1 0 0 60\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 0 n1\n3 0 n1\n4 0 n1\n");
    CHECK_CONTAINS(past_notes(), "assumed 1: a QOS that recorded jobs name");
    CHECK_CONTAINS(past_notes(), "assumed 2: the user of a recorded job had a right to its QOS");
}

TEST(past_accounts, nothing_is_amended_for_known_users_or_for_submissions)
{
    past_site(SITE);
    past_jobs("1 ANN sci normal p n1 1 0 0 60\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n");
    CHECK_TEXT(past_amendments(), "");
    scratch_file("jobs.txt",
                 "{\"submit\": 0, \"user\": \"eve\", \"runtime\": 5, \"sbatch\": \"-A sci\"}\n");
    CHECK_TEXT(past_replay(""), "1 REJECTED\n");
}

TEST(past_accounts, the_table_of_associations_tells_the_place_in_the_tree)
{
    Site *site = site_of(SITE "-- associations.txt\n"
                              "Account|User|ParentName|Share\nroot|||1\nsci||root|50\n"
                              "lab||sci|1\nlab|eve||7\nlab|idle||1\n"
                              "-- history.conf\n"
                              "User=eve\nUser=zed Account=gone\nUser=ann Account=sci MaxJobs=9\n",
                         NULL);
    REQUIRE(site);
    g_autoptr(GString) tree = g_string_new(NULL);
    for (int i = 1; i < site->accounts.association_count; i++) {
        const Association *at = &site->accounts.associations[i];
        g_string_append_printf(tree, "%s/%s=%d ", at->parent->account,
                               at->user ? at->user : at->account, at->shares);
        if (same_word(at->user, "ann"))
            CHECK_INT(at->limits[0].value, 1);
    }
    CHECK_TEXT(tree->str, "root/sci=50 root/art=10 root/law=20 sci/lab=1 root/gone=20 sci/ann=4 "
                          "sci/bob=4 sci/cy=9 lab/eve=7 gone/zed=1 ");
}
