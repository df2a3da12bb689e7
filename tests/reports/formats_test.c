/* formats/N.db was written by the first version with format N, and must never be written again. */
#include "tests/reports/runs.h"

#include "reports/store/database.h"

TEST(store, each_format_can_be_reported_explained_validated_and_run_again)
{
    for (int format = 1; format < DATABASE_FORMAT; format++) {
        CHECK_INT(shell("cp tests/reports/formats/%d.db $SCRATCH/run.db", format).status, 0);
        CHECK_TEXT(query(scratch_path("run.db"),
                         "SELECT (SELECT count(*) FROM jobs), (SELECT count(*) "
                         "FROM placements), (SELECT count(*) FROM anomalies)"),
                   "5|7|3\n");
        CHECK_TEXT(
            columns_of("report run.db", "summary", "rejected,requeued,mean_wait_s,gpu_utilisation"),
            "1|1|75|0.25\n");
        CHECK_CONTAINS(columns_of("report run.db", "idle_gpus", "cause,gpu_hours"), "down|1\n");
        CHECK_CONTAINS(output_of("report run.db"), "gresim explain run.db 1\n");
        CHECK_CONTAINS(output_of("report run.db --table anomaly_examples"),
                       "gresim extract run.db 2");
        CHECK_CONTAINS(output_of("explain run.db 1"), "PREEMPTED");
        CHECK_TEXT(columns_of("validate run.db", "validation", "recorded_mean_wait_s"), "15.75\n");
        CHECK_CONTAINS(output_of("compare run.db run.db --replicates 2"), "There is no difference");
    }
}

TEST(store, opens_after_a_tool_has_put_it_into_wal_mode)
{
    shell("cp tests/reports/formats/1.db $SCRATCH/run.db");
    CHECK_TEXT(shell("sqlite3 $SCRATCH/run.db 'PRAGMA journal_mode = WAL'").out, "wal\n");
    CHECK_CONTAINS(output_of("explain run.db 1"), "PREEMPTED");
}
