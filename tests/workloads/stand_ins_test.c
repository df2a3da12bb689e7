#include "configs/config.h"
#include "tests/workloads/listing.h"

#define REST "|2026-01-05T08:00:00|60|1\n"

static const char *owners(const char *settings, const char *trace)
{
    g_autoptr(Site) site = mixed_site(
        settings, "Account - bio\nAccount - art\nParent - bio\nUser - ada\nUser - bob:QOS=+high\n"
                  "User - 77\nParent - art\nUser - eve:Partition=gpu\nUser - bob\n");
    return listing(trace, &(TraceSource){.site = site}, SHOW_TERMS);
}

#define ENFORCED "AccountingStorageEnforce=associations,qos\n"

TEST(stand_ins, each_uid_gets_a_user_of_its_own)
{
    const char *trace = "UID|Submit|Elapsed|NCPUS\n1001" REST "2001" REST "1001" REST "77" REST;
    CHECK_TEXT(owners(ENFORCED, trace), "1 ada\n2 bob\n3 ada\n4 77\n");
    CHECK_TEXT(owners("", trace), "1 1001\n2 2001\n3 1001\n4 77\n");
}

TEST(stand_ins, may_submit_the_job)
{
    CHECK_TEXT(owners(ENFORCED,
                      "UID|Account|Partition|QOS|Submit|Elapsed|NCPUS\n5|bio|cpu|high" REST
                      "5|art|gpu|" REST "6|art|gpu|" REST "7|art|cpu|" REST "8|none|cpu|" REST),
               "1 bob --partition=cpu --qos=high\n2 bob --partition=gpu\n"
               "3 eve --partition=gpu\n4 bob --partition=cpu\n5 8 --partition=cpu\n");
    CHECK_TEXT(owners(ENFORCED, "Account|Submit|Elapsed|NCPUS\nart" REST), "1 bob\n");
    CHECK_TEXT(owners(ENFORCED, "{\"submit\": 0, \"runtime\": 1, \"sbatch\": \"-A art\"}\n"),
               "1 bob\n");
}

TEST(stand_ins, a_name_stays_though_the_site_lacks_it)
{
    CHECK_TEXT(owners(ENFORCED, "User|Submit|Elapsed|NCPUS\nmax" REST "1001" REST),
               "1 max\n2 ada\n");
}
