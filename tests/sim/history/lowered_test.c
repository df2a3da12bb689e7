/* Nodes and partitions that allowed more then than they do today. */
#include "tests/sim/history/past.h"

#define SETTINGS "SelectType=select/cons_tres SelectTypeParameters=CR_Core_Memory GresTypes=gpu\n"
#define PARTITION "\nPartitionName=p Nodes=ALL Default=YES "
#define NODES SETTINGS "NodeName=n[1-2] Sockets=2 CoresPerSocket=4 RealMemory=8000 "

static const char *held(const char *options)
{
    past_replay(options);
    return query(scratch_path("run.db"),
                 "SELECT fate || cpus || ' ' || mem_mb || ' ' || gpus FROM (SELECT *, CASE WHEN "
                 "start_time IS NULL THEN 'lost ' ELSE '' END AS fate FROM jobs) ORDER BY job_id");
}

TEST(larger_nodes, are_as_large_as_their_jobs)
{
    past_site(NODES "Gres=gpu:a100:2 CoreSpecCount=2 MemSpecLimit=500" PARTITION);
    past_jobs("1 u a normal p n1 8 0 0 60 COMPLETED node=1,mem=9000M,gres/gpu=3\n"
              "2 u a normal p n[1-2] 32 0 60 120 COMPLETED node=2,mem=20000M\n");
    CHECK_TEXT(held(""), "8 9000 3\n32 20000 0\n");
    CHECK_CONTAINS(past_notes(), "doubt 2: n[1-2]: recorded jobs held more");
}

TEST(larger_nodes, do_not_undo_a_what_if)
{
    past_site(NODES PARTITION);
    past_jobs("1 u a normal p n1 1 0 0 60 COMPLETED node=1,mem=9000M\n");
    shell("cd $SCRATCH; cp -r site copy; sed -i s/8000/7000/ copy/slurm.conf");
    CHECK_TEXT(held("--proposal copy"), "lost 1 9000 0\n");
    CHECK_TEXT(held("--set 'node.n[1-2].RealMemory=7000'"), "lost 1 9000 0\n");
}

TEST(larger_nodes, are_not_inferred_from_a_rounded_size)
{
    past_site(SETTINGS "NodeName=n1 RealMemory=3998" PARTITION);
    past_jobs("1 u a normal p n1 1 0 0 60 COMPLETED node=1,mem=3.90G\n"
              "2 u a normal p n1 1 0 60 90 COMPLETED node=1,mem=3.91G\n");
    CHECK_CONTAINS(held(""), "\n1 3998 0\n");
    CHECK(!strstr(past_notes(), "doubt"));
}

TEST(ceilings, of_memory_hold_only_after_the_jobs_that_exceeded_them)
{
    past_site(NODES "\nMaxMemPerCPU=1000" PARTITION);
    past_jobs("1 u a normal p n1 1 0 0 60 COMPLETED node=1,mem=4000M\n"
              "2 u a normal p n1 4 900 900 960 COMPLETED node=1,mem=4000M\n");
    shell("cd $SCRATCH; sed -i '1s/$/|ReqTRES/; 2,$s/$/|cpu=1,mem=4000M,node=1/' jobs.txt");
    CHECK_TEXT(held(""), "1 4000 0\n4 4000 0\n");
    CHECK_CONTAINS(past_notes(), "doubt 1: recorded jobs of partition p held more than MaxMem");
    CHECK_TEXT(held("--set MaxMemPerCPU=2000"), "2 4000 0\n2 4000 0\n");
    shell("cd $SCRATCH; cp -r site copy; sed -i s/=1000/=2000/ copy/slurm.conf");
    CHECK_TEXT(held("--proposal copy"), "2 4000 0\n2 4000 0\n");
}

TEST(ceilings, of_a_node_refuse_no_job_that_ran)
{
    past_site(NODES PARTITION "MaxMemPerNode=1000 MaxCPUsPerNode=2");
    past_jobs("1 u a normal p n1 6 0 0 60 COMPLETED node=1,mem=4000M\n");
    CHECK_TEXT(held(""), "6 4000 0\n");
}

TEST(past_nodes, one_with_other_gpus_than_todays_waits_for_its_jobs)
{
    past_site(NODES "Gres=gpu:1" PARTITION "\n-- events.txt\nNodeName|TimeStart|TimeEnd|State\n"
                    "n3|" PAST_DAY "T00:00:00|" PAST_DAY "T00:02:30|DRAIN");
    past_jobs("1 u a normal p n3 1 0 0 100 COMPLETED node=1,gres/gpu=2\n"
              "2 u a normal p n3 1 0 100 200 COMPLETED node=1,gres/gpu=2\n"
              "3 u a normal p n1 1 9000 9000 9100\n");
    CHECK_TEXT(past_replay(""), "1 150 n3\n2 251 n3\n3 9000 n1\n");
}
