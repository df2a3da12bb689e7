/* gresim extract. The property test tries it on every defect. */
#include "tests/test.h"

#include <string.h>

static void run_with_defect(void)
{
    scratch_file("slurm.conf", "ClusterName=secret\nSelectType=select/cons_tres\n"
                               "SelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=100\n"
                               "NodeName=n[1-9] CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000\n"
                               "PartitionName=main Nodes=ALL Default=YES\n");
    scratch_file("jobs.jsonl",
                 "{\"id\": \"7\", \"submit\": 0, \"runtime\": 99, \"user\": \"secret1\", "
                 "\"sbatch\": \"-J secret -A secret -N9 --mem=3000\"}\n"
                 "{\"id\": \"8\", \"submit\": 9, \"runtime\": 99, \"user\": \"secret2\", "
                 "\"sbatch\": \"-N5 -c3 --mem-per-cpu=1000 --hint=nomultithread\"}\n");
    CHECK_INT(shell("cd $SCRATCH && gresim run jobs.jsonl --config slurm.conf --out run.db "
                    "--defect mem-check-before-threads")
                  .status,
              0);
}

TEST(extract, keeps_the_neighbour_that_matters_and_no_name)
{
    run_with_defect();
    const char *scenario = shell("gresim extract $SCRATCH/run.db 1").out;
    CHECK_CONTAINS(scenario, "PartitionName=main Nodes=n1 ");
    CHECK_CONTAINS(scenario, "--mem=3000");
    CHECK_CONTAINS(scenario, "anomaly memory-overcommit job 2: jobs hold 9000M of n1");
    CHECK(!strstr(scenario, "secret"));
}

TEST(extract, keeps_to_the_job_that_was_asked_about)
{
    scratch_file("slurm.conf", "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\n"
                               "NodeName=n1 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000\n"
                               "PartitionName=main Nodes=ALL Default=YES\n");
    scratch_file("jobs.jsonl", "{\"id\": \"1\", \"submit\": 0, \"runtime\": 9, "
                               "\"sbatch\": \"--mem-per-cpu=5000 --hint=nomultithread\"}\n"
                               "{\"id\": \"2\", \"submit\": 99, \"runtime\": 9, "
                               "\"sbatch\": \"--mem-per-cpu=6000 --hint=nomultithread\"}\n");
    Outcome second = shell("cd $SCRATCH && gresim run jobs.jsonl --config slurm.conf --out run.db "
                           "--defect mem-check-before-threads && gresim extract run.db 2 --exact");
    CHECK_CONTAINS(second.out, "anomaly memory-overcommit job 1: jobs hold 12000M of n1");
}

TEST(extract, keeps_the_one_limit_that_matters)
{
    scratch_file("slurm.conf", "SelectType=select/cons_tres\nAccountingStorageEnforce=limits\n"
                               "NodeName=n[1-9] CoresPerSocket=4 RealMemory=8000\n"
                               "PartitionName=main Nodes=ALL Default=YES MaxNodes=5 MaxTime=60\n");
    scratch_file("accounts.cfg", "QOS - 'normal':MaxJobsPerUser=5\nQOS - 'unused'\nCluster - 'c'\n"
                                 "Account - 'secret':GrpTRES=cpu=30:MaxTRESPerNode=cpu=3,mem=1T\n"
                                 "Parent - 'secret'\nUser - 'secret1':DefaultAccount='secret'\n"
                                 "User - 'secret2':DefaultAccount='secret'\n");
    scratch_file("jobs.jsonl", "{\"id\": \"1\", \"submit\": 0, \"runtime\": 9, "
                               "\"user\": \"secret2\", \"sbatch\": \"-N2 -n6 -t9\"}\n");
    const char *scenario =
        shell("cd $SCRATCH && gresim run jobs.jsonl --config slurm.conf --out run.db >log "
              "--defect null-core-map && gresim extract run.db limit-exceeded")
            .out;
    CHECK_CONTAINS(scenario, "User - 'u1':DefaultAccount='a1':MaxTRESPerNode=cpu=3\n");
    CHECK_CONTAINS(scenario, "anomaly limit-exceeded job 1: cpu comes to 4, and u1 allows 3");
    CHECK(!g_regex_match_simple("secret|unused|u2|Grp|MaxJobs|MaxNodes|MaxTime|defects", scenario,
                                0, 0));
}

TEST(extract, refuses_what_it_cannot_do)
{
    run_with_defect();
    Outcome unknown = shell("gresim extract $SCRATCH/run.db 99");
    CHECK_INT(unknown.status, 2);
    CHECK_CONTAINS(unknown.err, "has no anomaly \"99\"");
    CHECK_INT(shell("gresim extract $SCRATCH/run.db 1 --out $SCRATCH/run.db --force").status, 2);
    CHECK_INT(shell("gresim extract $SCRATCH/run.db 1 --out $SCRATCH/a.scenario").status, 0);
    CHECK_INT(shell("gresim extract $SCRATCH/run.db 1 --out $SCRATCH/a.scenario").status, 2);
}
