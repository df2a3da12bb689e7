#include "tests/sim/controller/replay.h"

static const char *run(const char *slurm_conf, const char *path, const char *options)
{
    scratch_file("slurm.conf", slurm_conf);

    Outcome outcome =
        shell("gresim run %s --config $SCRATCH --force --out $SCRATCH/run.db %s", path, options);
    CHECK_TEXT(outcome.err, "");
    const char *database = scratch_path("run.db");
    CHECK_TEXT(query(database, "SELECT kind, detail FROM anomalies WHERE severity = 'error'"), "");
    return database;
}

const char *trace_of(const char *jobs)
{
    g_auto(GStrv) lines = g_strsplit(jobs, "\n", -1);
    g_autoptr(GString) trace = g_string_new(NULL);
    for (int i = 0; lines[i] && *lines[i]; i++) {
        g_auto(GStrv) words = g_strsplit(lines[i], " ", 4);
        g_string_append_printf(
            trace,
            "{\"id\": \"%d\", \"submit\": %" G_GINT64_FORMAT
            ", \"runtime\": %s, \"user\": \"%s\", \"sbatch\": \"%s\"}\n",
            i + 1, g_ascii_strtoll(EPOCH, NULL, 10) + g_ascii_strtoll(words[0], NULL, 10), words[1],
            words[2], words[3]);
    }
    return scratch_file("trace", trace->str);
}

const char *replay(const char *slurm_conf, const char *jobs, const char *options)
{
    return run(slurm_conf, trace_of(jobs), options);
}

const char *replay_file(const char *slurm_conf, const char *trace, const char *options)
{
    return run(slurm_conf, scratch_file("trace", trace), options);
}

static const char *for_each_job(const char *database, const char *expression)
{
    g_autofree char *sql = g_strdup_printf("SELECT group_concat(item, ' ') FROM (SELECT %s AS item "
                                           "FROM jobs ORDER BY CAST(job_id AS INTEGER), job_id)",
                                           expression);
    return g_strchomp((char *)query(database, sql));
}

const char *starts(const char *database)
{
    return for_each_job(database, "job_id || '@' || ifnull(start_time - " EPOCH ", '-')");
}

const char *states(const char *database)
{
    return for_each_job(database, "state");
}
