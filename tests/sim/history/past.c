#include "tests/sim/history/past.h"

#include "text/units.h"

#include <inttypes.h>

enum { ID, USER, ACCOUNT, QOS, PARTITION, NODELIST, CPUS, SUBMIT, START, END, STATE, MORE_TRES };

void past_site(const char *files)
{
    shell("rm -rf $SCRATCH/site; mkdir $SCRATCH/site");
    g_autofree char *all = g_strconcat("slurm.conf\n", files, NULL);
    g_auto(GStrv) parts = g_strsplit(all, "\n-- ", -1);
    for (char **part = parts; *part; part++) {
        g_auto(GStrv) halves = g_strsplit(*part, "\n", 2);
        g_autofree char *name = g_strconcat("site/", halves[0], NULL);
        g_autofree char *text = g_strconcat(halves[1], "\n", NULL);
        scratch_file(name, text);
    }
}

static Time day_start(void)
{
    Time start = 0;
    parse_time(PAST_DAY, NULL, &start);
    return start;
}

static void add_row(GString *jobs, char **row)
{
    guint count = g_strv_length(row);
    g_string_append_printf(jobs, "%s|%s|%s|%s|%s|%s|cpu=%s%s%s|%s|UNLIMITED", row[ID], row[USER],
                           row[ACCOUNT], row[QOS], row[PARTITION], row[NODELIST], row[CPUS],
                           count > MORE_TRES ? "," : "", count > MORE_TRES ? row[MORE_TRES] : "",
                           count > STATE ? row[STATE] : "COMPLETED");
    for (int i = SUBMIT; i <= END; i++) {
        g_autofree char *time = format_time(day_start() + g_ascii_strtoll(row[i], NULL, 10));
        g_string_append_printf(jobs, "|%s", time);
    }
    g_string_append_c(jobs, '\n');
}

void past_jobs(const char *rows)
{
    g_autoptr(GString) jobs = g_string_new(
        "JobID|User|Account|QOS|Partition|NodeList|AllocTRES|State|Timelimit|Submit|Start|End\n");
    g_auto(GStrv) lines = g_strsplit(rows, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) row = g_strsplit(*line, " ", -1);
        add_row(jobs, row);
    }
    scratch_file("jobs.txt", jobs->str);
}

const char *past_replay(const char *options)
{
    Outcome run =
        shell("cd $SCRATCH; rm -f run.db; gresim run jobs.txt --config site -o run.db %s", options);
    if (run.status > 1 || !g_file_test(scratch_path("run.db"), G_FILE_TEST_EXISTS))
        return run.err;
    g_autofree char *sql = g_strdup_printf(
        "SELECT job_id || ' ' || CASE state WHEN 'COMPLETED' THEN (start_time - %" PRId64
        ") || ' ' || nodelist ELSE state END FROM jobs ORDER BY job_id + 0",
        day_start());
    return query(scratch_path("run.db"), sql);
}

const char *past_notes(void)
{
    return query(scratch_path("run.db"), "SELECT kind || ' ' || count || ': ' || text FROM note");
}

const char *past_amendments(void)
{
    return query(scratch_path("run.db"), "SELECT text FROM file WHERE name = 'history.conf'");
}
