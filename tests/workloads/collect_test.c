#include "tests/test.h"

/* Stand-ins for Slurm's commands: sacct prints one job for the month that it is asked about. */
static void install_commands(void)
{
    scratch_file("scontrol", "#!/bin/sh\n[ \"$2\" = config ] || exit 0\n"
                             "echo \"ClusterName = c\nAccountingStoragePass = secret\nSLURM_CONF = "
                             "$SCRATCH/slurm.conf\"\n");
    scratch_file(
        "sacct",
        "#!/bin/sh\nfor word; do case $word in --starttime=*) at=${word#*=};;\n"
        "--delimiter=*) d=${word#*=};; --helpformat) exit;; esac; done\n"
        "echo \"$$|j|u|a|p|||COMPLETED|$at|$at|$at|Unknown|00:01:00|00:01:00|1|1|||1|1||n1|\" |\n"
        "sed \"s/|/$d/g\"\n");
    scratch_file("slurm.conf",
                 "JobCompPass=secret\nNodeName=n1\nPartitionName=p Nodes=n1 Default=YES\n");
    shell("cd $SCRATCH; for name in sacctmgr sshare sdiag; do echo 'exit 1' >$name; done; chmod +x "
          "s*");
}

TEST(collect, makes_a_folder_that_replays)
{
    install_commands();
    const char *collect = "PATH=$SCRATCH:$PATH workloads/collect.sh $SCRATCH/site 2019-11 2020-02";
    CHECK_INT(shell("%s", collect).status, 0);
    CHECK_CONTAINS(shell("gresim run $SCRATCH/site --config $SCRATCH/site").out, "4 of 4 jobs ran");
    CHECK_TEXT(shell("grep -r secret $SCRATCH/site").out, "");
    CHECK_CONTAINS(shell("%s", collect).err, "a folder that does not exist yet");
}
