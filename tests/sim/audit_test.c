/* gresim audit on the tickets' figures, and on the spellings of each Slurm version. */
#include "tests/test.h"

static Outcome audit_ticket(const char *name)
{
    return shell("gresim audit --json tests/data/audit/%s/jobs.txt --config tests/data/audit/%s",
                 name, name);
}

TEST(audit, finds_the_tickets_faults)
{
    Outcome swapped = audit_ticket("swapped-rows"), memory = audit_ticket("memory-over-node");
    Outcome across = audit_ticket("cross-socket-gpus");
    CHECK_INT(swapped.status, 1);
    CHECK_CONTAINS(swapped.out, "\"gpu15 reads the row of gpu052\"");
    CHECK_INT(memory.status, 1);
    CHECK_CONTAINS(memory.out, "\"jobs hold 307200M of gpu-8, which has 232000M for them\"");
    CHECK_INT(across.status, 0);
    CHECK_CONTAINS(across.out, "\"gpus-span-sockets\"");
}

static Outcome audit(const char *jobs)
{
    scratch_file("slurm.conf", "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\n"
                               "GresTypes=gpu,shard\nPartitionName=p Nodes=ALL\n"
                               "NodeName=n[1-2] Sockets=2 CoresPerSocket=64 RealMemory=8000 "
                               "Gres=gpu:a100:2,shard:8 State=DRAIN\n");
    scratch_file("gres.conf", "Name=gpu Type=a100 File=/dev/nvidia[0-1]\nName=shard Count=8\n");
    return shell("gresim audit %s --config $SCRATCH", scratch_file("jobs.txt", jobs));
}

#define JOB(id, state, rest)                                                                       \
    "JobId=" id " JobName=x UserId=u(1) GroupId=g(1) JobState=" state " Partition=p " rest "\n"
#define FIRST                                                                                      \
    JOB("1", "RUNNING", "NodeList=n1 Nodes=n1 CPU_IDs=0-1 Mem=4000 GRES=gpu:a100:1(IDX:0)")
#define SECOND(row) FIRST JOB("2", "RUNNING", "NodeList=n1\n   Nodes=n1 " row)

TEST(audit, reads_every_spelling_of_a_gpu)
{
    static const char *const twice[] = {
        SECOND("CPU_IDs=2 Mem=1 GRES_IDX=gpu(IDX:0)"),
        SECOND("CPU_IDs=2 Mem=1 GRES_IDX=gpu:a100(IDX:0-1)"),
        SECOND("CPU_IDs=2 Mem=1 GRES=gpu(IDX:0)"),
        SECOND("CPU_IDs=2 Mem=1 GRES=gpu:(null):1(IDX:0)"),
        SECOND("CPU_IDs=2 Mem=1 GRES=shard:2(IDX:0)"),
        SECOND("CPU_IDs=2 Mem=1 GRES=shard:a100:2(2/4,0/4)"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(twice); i++)
        CHECK_CONTAINS(audit(twice[i]).out, "gpu-double-booked");
    CHECK_INT(audit(SECOND("CPU_IDs=2 Mem=4000 GRES=gpu:a100:1(IDX:1),shard:0(0/4,0/4)")).status,
              0);
}

TEST(audit, finds_cores_and_memory_booked_twice)
{
    CHECK_CONTAINS(audit(SECOND("CPU_IDs=1 Mem=1 GRES=")).out, "core-double-booked");
    CHECK_CONTAINS(audit(SECOND("CPU_IDs=2 Mem=4001 GRES=")).out, "memory-overcommit");
    CHECK_CONTAINS(audit(SECOND("CPU_IDs=128 Mem=1 GRES=")).out, "ineligible-resource");
    CHECK_CONTAINS(audit(SECOND("CPU_IDs=2 Mem=1 GRES=gpu(IDX:2)")).out, "ineligible-resource");
    CHECK_CONTAINS(audit(SECOND("CPU_IDs=2 Mem=1 GRES= NumCPUs=3")).out, "request-arithmetic");
}

TEST(audit, counts_amounts_without_details)
{
#define BRIEF(id, tres) JOB(id, "RUNNING", "NodeList=n1 NumCPUs=64 TRES=" tres)
    CHECK_INT(audit(BRIEF("1", "mem=4000M,gres/gpu=1") BRIEF("2", "mem=4000M,gres/gpu=1")).status,
              0);
    CHECK_CONTAINS(audit(BRIEF("1", "gres/gpu=1") BRIEF("2", "gres/gpu=2")).out,
                   "gpu-double-booked");
    CHECK_CONTAINS(audit(BRIEF("1", "") BRIEF("2", "") BRIEF("3", "")).out, "core-double-booked");
}

TEST(audit, counts_gpus_that_have_no_index)
{
#define COUNTED(id, gpus) JOB(id, "RUNNING", "Nodes=n1 CPU_IDs=" id " Mem=1 GRES=gpu(CNT:" gpus ")")
    CHECK_INT(audit(COUNTED("1", "2")).status, 0);
    CHECK_INT(audit(COUNTED("1", "1") COUNTED("2", "1")).status, 0);
    CHECK_CONTAINS(audit(COUNTED("1", "2") COUNTED("2", "1")).out, "gpu-double-booked");
}

TEST(audit, gives_a_node_what_the_jobs_other_nodes_cannot_hold)
{
#define WIDE(rest) JOB("1", "RUNNING", "NodeList=n[1-2] " rest) BRIEF("2", "mem=1000M,gres/gpu=1")
    CHECK_INT(audit(WIDE("NumCPUs=192 TRES=mem=15000M,gres/gpu=3")).status, 0);
    CHECK_CONTAINS(audit(WIDE("NumCPUs=193")).out, "core-double-booked");
    CHECK_CONTAINS(audit(WIDE("TRES=mem=15001M")).out, "memory-overcommit");
    CHECK_CONTAINS(audit(WIDE("TRES=gres/gpu=4")).out, "gpu-double-booked");
}

TEST(audit, is_not_misled)
{
    static const char *const healthy[] = {
        "No jobs in the system\n",
        "$ scontrol -d show job\r\n" FIRST,
        FIRST JOB("2", "COMPLETED", "NodeList=n1 Nodes=n1 CPU_IDs=0-1 Mem=8000 GRES=gpu(IDX:0)"),
        JOB("2", "CANCELLED",
            "NodeList=n1 TRES=gres/gpu=1 Nodes=n1 CPU_IDs=0 Mem=1 GRES= TresPerNode=gpu:1"),
        FIRST JOB("2", "SUSPENDED", "NodeList=n1 Nodes=n1 CPU_IDs=0-1 Mem=1 GRES="),
        FIRST JOB("2", "PENDING", "NodeList=(null) SchedNodeList=n1"),
        SECOND("CPU_IDs=2 Mem=1 GRES= MinCPUsNode=1 Comment=a Nodes=n1 CPU_IDs=0 Mem=9999"),
        "JobId=1 JobName=a Partition=q JobState=x UserId=u GroupId=g JobState=RUNNING Partition=p "
        "NodeList=n1",
        SECOND("CPU_IDs=10,12,14,16,18,20,22,24,26,28,30,32,34,36,38,40,42,44,46,48,50,52,54,56,58,"
               "60,62,64,"
               "66,68,70,72,74,76,78,80,82,84,86,88,90,92,1 Mem=1 GRES= NumCPUs=50"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(healthy); i++)
        CHECK_CONTAINS(audit(healthy[i]).out, "No error");
}

TEST(audit, tells_overcommit_from_a_short_allocation)
{
#define TASKS(tres) SECOND("CPU_IDs=2 Mem=1 GRES= NumCPUs=1 NumTasks=8 CPUs/Task=1 " tres)
    CHECK_INT(audit(TASKS("ReqTRES=cpu=1")).status, 0);
    CHECK_INT(audit(TASKS("TRES=cpu=1")).status, 0);
    CHECK_CONTAINS(audit(TASKS("ReqTRES=cpu=8")).out, "short-allocation");
}

TEST(audit, names_the_line_of_bad_input)
{
    static const char *const cases[][2] = {
        {"JOBID PARTITION\n", "no line that begins with JobId="},
        {FIRST JOB("2", "RUNNING", "NodeList=n3"), "jobs.txt:2: the configuration has no node n3"},
        {SECOND("CPU_IDs=3-1"), "jobs.txt:2: CPU_IDs=3-1 is not a list"},
        {SECOND("CPU_IDs=3 Mem=1 GRES=gpu"), "jobs.txt:2: GRES=gpu is not of the form"},
        {FIRST "JobId=2 JobName=x\n", "jobs.txt:2: the job has no JobState"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Outcome outcome = audit(cases[i][0]);
        CHECK_INT(outcome.status, 2);
        CHECK_CONTAINS(outcome.err, cases[i][1]);
    }
}
