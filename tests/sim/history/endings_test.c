/* Ends of attempts that only other jobs show. */
#include "tests/sim/history/past.h"

#define SITE                                                                                       \
    "SelectType=select/cons_tres SelectTypeParameters=CR_CPU\nNodeName=n[1-2] CPUs=8\n"            \
    "PartitionName=p Nodes=n1 Default=YES\n"
#define PREEMPTING                                                                                 \
    SITE "PreemptType=preempt/partition_prio PreemptMode=REQUEUE\n"                                \
         "PartitionName=high Nodes=ALL PriorityTier=9\n"
#define REQUEUED_AT_1000                                                                           \
    "1 u a normal p n1 8 0 0 1000 REQUEUED\n1 u a normal p n1 8 1000 2000 5000\n"

TEST(endings, a_requeued_attempt_whose_node_a_preemptor_took_was_preempted)
{
    past_site(PREEMPTING);
    past_jobs(REQUEUED_AT_1000 "2 v a normal high n[1-2] 16 1000 1001 2000 COMPLETED node=2\n");
    past_replay("");
    /* Until the preemptor starts, and then its last attempt. */
    CHECK_TEXT(query(scratch_path("run.db"), "SELECT sum(end_time - start_time) FROM placements "
                                             "WHERE job_id = '1'"),
               "4001\n");
}

TEST(endings, one_that_nothing_displaced_was_work)
{
    static const char *const histories[] = {
        REQUEUED_AT_1000 "2 v a normal high n2 8 1000 1001 2000\n",
        REQUEUED_AT_1000 "2 v a normal p n1 8 1000 1001 2000\n",
        REQUEUED_AT_1000 "2 v a normal high n1 8 1010 1011 2000\n",
        /* This release would have said so. */
        REQUEUED_AT_1000 "2 v a normal high n1 8 1000 1001 2000\n"
                         "3 u a normal p n1 1 0 0 5 PREEMPTED\n3 u a normal p n1 1 5 9000 9005\n"};
    past_site(PREEMPTING);
    for (size_t i = 0; i < G_N_ELEMENTS(histories); i++) {
        past_jobs(histories[i]);
        past_replay("");
        CHECK_CONTAINS(past_notes(),
                       "assumed 1: an attempt after which a job was requeued was work");
    }
}

TEST(endings, a_runaway_without_a_limit_ends_when_its_cpus_are_taken)
{
    past_site(SITE);
    past_jobs("1 u a normal p n1 6 0 0 80000 RUNNING\n2 u a normal p n1 2 100 100 200\n"
              "3 u a normal p n1 4 900 900 1000\n");
    CHECK_TEXT(past_replay(""), "1 0 n1\n2 101 n1\n3 900 n1\n");
    CHECK_TEXT(
        query(scratch_path("run.db"), "SELECT end_time - start_time FROM jobs WHERE job_id = '1'"),
        "900\n");
}

TEST(endings, a_job_that_ran_did_not_wait_for_a_parent_that_failed)
{
    past_site(SITE);
    past_jobs("1 u a normal p n1 1 0 0 100 FAILED\n2 u a normal p n1 1 0 200 300\n");
    shell(
        "cd $SCRATCH; sed -i '1s/$/|SubmitLine/; 2s/$/|/; 3s/$/|sbatch -d afterok:1 j/' jobs.txt");
    CHECK_TEXT(past_replay(""), "1 FAILED\n2 0 n1\n");
}
