/* tests/data/transactions is what Slurm 26.05.3 printed after a dozen `sacctmgr modify`. */
#include "tests/sim/history/past.h"

static const char slurm_conf[] = "ClusterName=oracle AccountingStorageEnforce=limits "
                                 "AccountingStorageTRES=gres/gpu,gres/gpu:a100\n"
                                 "NodeName=n1 CPUs=4\nPartitionName=p Nodes=n1 Default=YES";

static const char earlier_values[] =
    "Time=53:48Z Until=53:55Z Account=bio Fairshare=40\n"
    "Time=53:48Z Until=53:55Z Account=bio MaxJobs=6\n"
    "Time=53:48Z Until=53:55Z Account=bio GrpTRES=\"-1,cpu=100\"\n"
    "Time=53:55Z Until=53:58Z Account=bio GrpTRES=\"-1,cpu=100,gres/gpu=8\"\n"
    "Time=53:48Z Until=53:57Z User=u2 Account=bio Partition=\"\" Fairshare=1\n"
    "Time=53:49Z Until=53:52Z QOS=long MaxWallDurationPerJob=2880\n"
    "Time=53:49Z Until=53:52Z QOS=long Priority=5\n"
    "Time=53:49Z Until=53:51Z QOS=long MaxTRESPerUser=\"-1,cpu=64,gres/gpu:a100=4\"\n"
    "Time=53:51Z Until=53:52Z QOS=long MaxTRESPerUser=\"-1,cpu=64,mem=10240,gres/gpu:a100=4\"\n"
    "Time=53:49Z Until=53:51Z QOS=long MaxJobsPerUser=-1\n"
    "Time=53:46Z Until=53:51Z QOS=normal MaxJobsPerUser=-1\n"
    "Time=53:46Z Until=53:51Z QOS=normal MaxTRESPerUser=-1\n"
    "Time=53:51Z Until=53:54Z QOS=normal MaxTRESPerUser=\"-1,mem=10240\"\n"
    "Time=53:48Z Until=53:56Z User=u1 Account=bio Partition=\"\" MaxWallDurationPerJob=-1\n"
    "Time=53:50Z Until=53:56Z User=u1 Account=bio Partition=p MaxWallDurationPerJob=-1\n"
    "Time=53:48Z Until=53:56Z User=u2 Account=bio Partition=\"\" MaxWallDurationPerJob=-1\n"
    "Time=53:48Z Until=53:56Z User=u1 Account=bio Partition=\"\" Priority=-1\n"
    "Time=53:50Z Until=53:56Z User=u1 Account=bio Partition=p Priority=-1\n"
    "Time=53:48Z Until=53:56Z User=u2 Account=bio Partition=\"\" Priority=-1\n"
    "Time=53:48Z Until=53:56Z User=u1 Account=bio Partition=\"\" GrpTRES=-1\n"
    "Time=53:50Z Until=53:56Z User=u1 Account=bio Partition=p GrpTRES=-1\n"
    "Time=53:48Z Until=53:56Z User=u2 Account=bio Partition=\"\" GrpTRES=-1\n"
    "Time=53:46Z Until=53:59Z Account=root GrpJobs=-1\n"
    "Time=53:49Z Until=54:00Z QOS=long GrpJobs=-1\n";

/* The lines of history.conf for one job that came just before the first change. */
static const char *lines_after(const char *edit)
{
    past_site(slurm_conf);
    scratch_file(
        "jobs.txt",
        "JobID|User|Account|Partition|AllocCPUS|State|Submit|Start|End\n"
        "1|u1|bio|p|1|COMPLETED|2027-01-04T14:53:50|2027-01-04T14:53:50|2027-01-04T15:00:00\n");
    shell("cp tests/data/transactions/* $SCRATCH/site; cd $SCRATCH/site; %s", edit);
    CHECK_CONTAINS(past_replay(""), " n1\n");
    scratch_file("lines", past_amendments());
    return shell("grep ^Time= $SCRATCH/lines | sed 's/2027-01-04T14://g'").out;
}

TEST(transactions, give_each_value_but_the_last)
{
    CHECK_TEXT(lines_after("true"), earlier_values);
    CHECK_CONTAINS(past_notes(), "a change of Flags since the first job");
    CHECK_CONTAINS(past_notes(), "a change of Fairshare since the first job");
}

TEST(transactions, that_undo_an_edit_of_the_files_raise_a_doubt)
{
    lines_after("true");
    CHECK(!strstr(past_notes(), "doubt"));
    lines_after("sed -i 's/|root|30|/|root|77|/' associations.txt");
    CHECK_CONTAINS(past_notes(), "doubt 1: Fairshare of Account=bio is not what its last");
    lines_after("sed -i s/gpu=8/gpu=9/ associations.txt");
    CHECK_CONTAINS(past_notes(), "doubt 1: GrpTRES of Account=bio is not what its last");
}

TEST(transactions, are_read_however_they_were_saved)
{
    static const char *const edits[] = {
        "sed -i 's/$/\\r/' transactions.txt",
        "gzip transactions.txt",
        "sed -i '/description=.a|b/!s/$/|/' transactions.txt",
        "sed -i '1i $ sacctmgr -P show transaction' transactions.txt; echo '$ ' >>transactions.txt",
        "cp transactions.txt again.txt",
        "rm tres.txt",
        "sed -i '/Add TRES/d' transactions.txt",
        "sed -i -E '/^second/d; /description=.a\\|b/s/description=.*/grp_jobs=9/; s/ \\|\\| / @@ "
        "/g; s/\\|/\",\"/g; s/@@/||/g; s/.*/\"&\"/' transactions.txt",
        "sed -i -E '1s/Actor/Actor|Cluster/; s/\\|root\\|/|root|oracle|/' transactions.txt; "
        "echo '2027-01-04T14:53:51|Modify Associations|root|other|(id_assoc=3)|max_jobs=1' "
        ">>transactions.txt",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autofree char *got = g_strconcat(edits[i], "\n", lines_after(edits[i]), NULL);
        g_autofree char *wanted = g_strconcat(edits[i], "\n", earlier_values, NULL);
        CHECK_TEXT(got, wanted);
    }
}

TEST(transactions, that_cannot_be_used_are_named)
{
    lines_after("rm tres.txt; sed -i '/Add TRES/d' transactions.txt");
    CHECK_CONTAINS(past_notes(), "by a number that no file explains");
    CHECK_TEXT(lines_after("sed -i 's/|/   /g' transactions.txt"), "");
    CHECK_CONTAINS(past_notes(), "save `sacctmgr -P show transaction`");
    shell("sed '3s/^2027/soon/' tests/data/transactions/transactions.txt "
          ">$SCRATCH/site/transactions.txt");
    CHECK_CONTAINS(past_replay(""), "transactions.txt:3: Time=soon");
    shell("sed -i '3s/^[^|]*/46391.62/' $SCRATCH/site/transactions.txt");
    CHECK_CONTAINS(past_replay(""), "Time=46391.62 is a spreadsheet's day number");
}
