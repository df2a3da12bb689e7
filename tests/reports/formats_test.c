/* formats/N.db was written by the first version with format N, and must never be written again. */
#include "tests/reports/runs.h"

#include "reports/store/database.h"

TEST(store, each_format_can_be_reported_explained_validated_and_run_again)
{
    for (int format = 1; format <= DATABASE_FORMAT; format++) {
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

static void copy_format_1(const char *changes)
{
    CHECK_INT(shell("cp tests/reports/formats/1.db $SCRATCH/run.db; sqlite3 $SCRATCH/run.db \"%s\"",
                    changes)
                  .status,
              0);
}

/* Of four jobs, one queued for 300 s, and began its last attempt after 900 s. */
TEST(store, format_1_is_validated_by_the_measure_that_its_record_allows)
{
    copy_format_1("SELECT 1");
    CHECK_TEXT(columns_of("validate run.db", "validation", "mean_wait_s"), "75\n");
    copy_format_1("INSERT INTO note (kind, count, text) "
                  "VALUES ('skipped', 1, 'earlier attempts of requeued jobs: the replay decides')");
    CHECK_TEXT(columns_of("validate run.db", "validation", "mean_wait_s"), "225\n");
}

/* As a quarter of a GPU each, the same devices give a quarter of the hours. */
TEST(store, format_1_counts_a_mig_slice_as_its_part)
{
    copy_format_1("SELECT 1");
    CHECK_TEXT(columns_of("report run.db", "gpu_hours", "capacity,allocated"), "16|4\n");
    copy_format_1("UPDATE device SET type = '1g.6gb'; UPDATE ending SET gpu_type = '1g.6gb'; "
                  "UPDATE share SET gres = replace(gres, 'a100', '1g.6gb')");
    CHECK_TEXT(columns_of("report run.db", "gpu_hours", "capacity,allocated"), "4|1\n");
    CHECK_TEXT(columns_of("report run.db", "by_gpu_type", "gpu_utilisation"), "0.25\n");
}

TEST(store, a_comparison_says_that_two_versions_made_its_runs)
{
    copy_format_1("UPDATE run SET version = '0.1.9'");
    shell("cp tests/reports/formats/1.db $SCRATCH/other.db");
    CHECK_CONTAINS(output_of("compare run.db other.db --replicates 2"), "run by gresim 0.1.9");
}

TEST(store, opens_after_a_tool_has_put_it_into_wal_mode)
{
    shell("cp tests/reports/formats/1.db $SCRATCH/run.db");
    CHECK_TEXT(shell("sqlite3 $SCRATCH/run.db 'PRAGMA journal_mode = WAL'").out, "wal\n");
    CHECK_CONTAINS(output_of("explain run.db 1"), "PREEMPTED");
}
