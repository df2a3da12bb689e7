#include "tests/configs/sites.h"

#define NODE                                                                                       \
    "GresTypes=shard,gpu,mps,bw\nNodeName=n Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 "          \
    "RealMemory=9 "

TEST(gres, numbers_devices_by_type_and_then_by_line)
{
    const Site *site = site_of(NODE "Gres=gpu:b:1,gpu:a:2,shard:7,bw:l:no_consume:4K\n"
                                    "-- gres.conf\n"
                                    "Name=gpu Type=a File=/dev/nvidia0 Cores=0-3\n"
                                    "Name=gpu Type=b File=/dev/nvidia1 Cores=0-3 Links=-1,2,0\n"
                                    "Name=gpu Type=a File=/dev/nvidia2 Cores=4-7\n",
                               NULL);
    REQUIRE(site);
    CHECK_TEXT(units_of(site, "n"),
               "gpu:b 1 #0 S1, gpu:a 1 #1 S1, gpu:a 1 #2 S2, bw:l 4096 #-1 S0, "
               "shard 2 #0 S1, shard 2 #1 S1, shard 3 #2 S2");
    const GresUnit *units = site->cluster.kinds->units;
    CHECK(units[0].links[1] == 2 && units[3].no_consume && units[6].backing == 2);
    CHECK_TEXT(notes_of(site), "");
}

TEST(gres, shares_follow_their_files)
{
    const Site *site = site_of(NODE "Gres=gpu:3,mps:300\n-- gres.conf\n"
                                    "Name=gpu File=/dev/nvidia[0-1]\n"
                                    "Name=gpu MultipleFiles=/dev/nvidia2,/dev/caps/cap1\n"
                                    "Name=mps Count=300 File=/dev/nvidia1\n",
                               NULL);
    REQUIRE(site);
    CHECK_TEXT(units_of(site, "n"), "gpu 1 #0 S0, gpu 1 #1 S0, gpu 1 #2 S0, mps 300 #1 S0");
    CHECK(site->cluster.kinds->units[3].one_sharing);
}

TEST(gres, old_core_lists_give_the_sockets_that_they_touch)
{
    const char *cases[][3] = {
        {"0-7", "8-15", "gpu 1 #0 S1, gpu 1 #1 S2"},            /* Slurm's threads */
        {"0-3,8-11,", "4-7,12-15", "gpu 1 #0 S1, gpu 1 #1 S2"}, /* the operating system's */
        {"0,2,4,6", "5", "gpu 1 #0 S3, gpu 1 #1 S2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(NODE "Gres=gpu:2\n-- gres.conf\n"
                                                     "Name=gpu File=/dev/a CPUs=%s\n"
                                                     "Name=gpu File=/dev/b CPUs=%s\n",
                                                cases[i][0], cases[i][1]);
        const Site *site = site_of(text, NULL);
        REQUIRE(site);
        CHECK_TEXT(units_of(site, "n"), cases[i][2]);
        CHECK_CONTAINS(notes_of(site), "the node stays up");
    }
}

TEST(gres, says_what_it_assumes_without_lines)
{
    const Site *site = site_of(NODE "Gres=gpu:a:2\n-- gres.conf\nAutoDetect=nvml\n", NULL);
    REQUIRE(site);
    CHECK_TEXT(units_of(site, "n"), "gpu:a 1 #0 S1, gpu:a 1 #1 S2");
    CHECK_CONTAINS(notes_of(site), "AutoDetect");
    REQUIRE((site = site_of(NODE "Gres=gpu:a:2\n", NULL)));
    CHECK_TEXT(units_of(site, "n"), "gpu:a 1 #0 S0, gpu:a 1 #1 S0");
    CHECK_CONTAINS(notes_of(site), "equally near");
}

TEST(gres, a_flag_holds_on_every_node)
{
    const Site *site =
        site_of("GresTypes=gpu,mps\nNodeName=a,b Gres=gpu:1,mps:100\n-- gres.conf\n"
                "NodeName=a Name=gpu File=/dev/nvidia0 Flags=nvidia_gpu_env,Explicit\n"
                "NodeName=a Name=mps Count=100 Flags=all_sharing\n",
                NULL);
    REQUIRE(site);
    const GresUnit *units = kind_of(site, "b")->units;
    CHECK(units[0].explicit_only && !units[1].one_sharing);
}
