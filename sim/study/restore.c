#include "sim/study/restore.h"

#include "configs/tightened.h"
#include "sim/study/setup.h"
#include "text/units.h"
#include "workloads/directives.h"
#include "workloads/sbatch.h"
#include "workloads/storage.h"

/* Columns of the query "run". */
enum { IS_POOL = 2, ANONYMIZED = 3, JOB_COUNT = 8 };

static int64_t fact_of_run(Database *database, int column)
{
    g_auto(QueryRows) run = database_query(database, "run", "");
    return rows_next(&run) ? rows_integer(&run, column) : 0;
}

static Site *restore_pool(Database *database, const char *const *overrides, GError **error)
{
    g_auto(QueryRows) size = database_query(database, "pool_size", "");
    if (!rows_next(&size))
        database_damaged(database, "the pool has no size");
    return database_check(database, error)
               ? site_new_pool((int)rows_integer(&size, 0), overrides, error)
               : NULL;
}

static GArray *restore_files(Database *database, bool originals)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(ConfigFile));
    g_auto(QueryRows) rows = database_query(database, "files", "");
    while (rows_next(&rows)) {
        const char *name = rows_kept_text(&rows, 0);
        if (!name || (bool)g_str_has_prefix(name, ORIGINAL_FILE_PREFIX) != originals)
            continue;
        ConfigFile file = {name + (originals ? strlen(ORIGINAL_FILE_PREFIX) : 0),
                           rows_kept_text(&rows, 1), .first_line = 1};
        g_array_append_val(files, file);
    }
    return files;
}

Site *restore_site(Database *database, GError **error)
{
    g_auto(GStrv) overrides = database_option(database, "set");
    if (fact_of_run(database, IS_POOL))
        return restore_pool(database, (const char *const *)overrides, error);
    if (fact_of_run(database, ANONYMIZED)) {
        fail(error, "%s was written with --anonymize, so it holds no configuration to run again",
             database->path);
        return NULL;
    }

    g_autoptr(GArray) files = restore_files(database, false),
                      originals = restore_files(database, true);
    if (!database_check(database, error))
        return NULL;
    g_auto(GStrv) zones = database_option(database, "timezone");
    g_autoptr(GTimeZone) zone = zones[0] ? g_time_zone_new(zones[0]) : NULL;
    const GArray *past_files = originals->len ? originals : files;
    ConfigSource source = {.files = (const ConfigFile *)(void *)past_files->data,
                           .file_count = (int)past_files->len,
                           .overrides = (const char *const *)overrides,
                           .zone = zone};
    g_autoptr(Site) past = read_past_site(&source, error);
    if (!past || (!*overrides && !originals->len))
        return g_steal_pointer(&past);

    source.files = (const ConfigFile *)(void *)files->data;
    source.file_count = (int)files->len;
    source.original = originals->len ? past : NULL;
    Site *site = site_read(&source, error);
    g_auto(GStrv) what_if = database_option(database, "what-if");
    if (site && g_strcmp0(what_if[0], "no") != 0)
        site_mark_tightened(site, past);
    return site;
}

typedef struct {
    Database *database;
    Trace *trace;
    GPtrArray *requests, *terms;
} Restorer;

static const char *text_at(Trace *trace, const QueryRows *rows, int column)
{
    const char *text = rows_text(rows, column);
    return text ? trace_string(trace, text) : NULL;
}

/* Parses each stored request by submitting a job with it, and then removes that job. */
static bool restore_requests(Restorer *restorer, GError **error)
{
    Trace *trace = restorer->trace;
    const Submission submission = {.id = {.task = NOT_A_PART, .component = NOT_A_PART}};
    g_auto(QueryRows) rows = database_query(restorer->database, "requests", "");
    while (rows_next(&rows)) {
        g_autofree char *line = g_strconcat("sbatch ", rows_text(&rows, 0), NULL);
        g_auto(GStrv) words = NULL;
        if (!g_shell_parse_argv(line, NULL, &words, error) ||
            !sbatch_submit(trace, &submission, (const char *const *)words + 1, NULL, error)) {
            g_prefix_error(error, "%s: cannot submit \"%s\" again: ", restorer->database->path,
                           line);
            return false;
        }
        g_ptr_array_add(restorer->requests, (Request *)trace->jobs[0].request);
        trace->job_count = 0;
    }
    return true;
}

static void restore_terms(Restorer *restorer)
{
    Trace *trace = restorer->trace;
    g_auto(QueryRows) rows = database_query(restorer->database, "asked_terms", "");
    while (rows_next(&rows)) {
        Terms terms = {.user = text_at(trace, &rows, 0),
                       .account = text_at(trace, &rows, 1),
                       .qos = text_at(trace, &rows, 2),
                       .reservation = text_at(trace, &rows, 3),
                       .partition = text_at(trace, &rows, 4),
                       .licenses = text_at(trace, &rows, 5),
                       .nice = (int)rows_integer(&rows, 6),
                       .array_throttle = (int)rows_integer(&rows, 7),
                       .min_limit_s = (int)rows_integer(&rows, 8),
                       .requeue = (Requeue)rows_integer(&rows, 9),
                       .hold = rows_integer(&rows, 10),
                       .dependency = text_at(trace, &rows, 11),
                       .deadline = rows_time(&rows, 12)};
        g_ptr_array_add(restorer->terms, (Terms *)trace_terms(trace, &terms));
    }
}

/* Cuts "_3" or "+1" off the end of an id. */
static int take_part(char *text, char mark)
{
    char *at = strrchr(text, mark);
    int64_t part = 0;
    if (!at || at == text || !parse_integer(at + 1, 0, INT32_MAX, &part) || (at[1] == '0' && at[2]))
        return NOT_A_PART;
    *at = '\0';
    return (int)part;
}

static JobId restore_id(Restorer *restorer, const char *stored)
{
    g_autofree char *text = g_strdup(stored ? stored : "");
    int component = take_part(text, '+'), task = take_part(text, '_');
    JobId id = trace_job_id(restorer->trace, text);
    id.task = task;
    id.component = component;
    return id;
}

static History history_at(Trace *trace, const QueryRows *rows, int first)
{
    return (History){.eligible = rows_time(rows, first),
                     .start = rows_time(rows, first + 1),
                     .end = rows_time(rows, first + 2),
                     .nodelist = text_at(trace, rows, first + 3),
                     .mem_mb = rows_integer(rows, first + 4),
                     .nodes = (int)rows_integer(rows, first + 5),
                     .cpus = (int)rows_integer(rows, first + 6),
                     .gpus = (int)rows_integer(rows, first + 7),
                     .partition = text_at(trace, rows, first + 8)};
}

static void restore_earlier_attempts(Restorer *restorer)
{
    Trace *trace = restorer->trace;
    g_auto(QueryRows) rows = database_query(restorer->database, "earlier_attempts_last_first", "");
    while (rows_next(&rows)) {
        int64_t sequence = rows_integer(&rows, 0);
        if (sequence < 0 || sequence >= trace->job_count) {
            database_damaged(restorer->database, "an attempt has no job");
            break;
        }
        EarlierAttempt attempt = {trace->jobs[sequence].earlier,
                                  history_at(trace, &rows, 5),
                                  .runtime_s = (int)rows_integer(&rows, 1),
                                  .outcome = job_state_named(rows_text(&rows, 2)),
                                  .pause_s = (int)rows_integer(&rows, 3),
                                  .next_begin = rows_integer(&rows, 4)};
        trace->jobs[sequence].earlier = trace_keep(trace, &attempt, sizeof attempt);
    }
}

static bool restore_job(Restorer *restorer, const QueryRows *rows)
{
    Trace *trace = restorer->trace;
    int64_t sequence = rows_integer(rows, 0);
    uint64_t request = (uint64_t)rows_integer(rows, 3) - 1,
             terms = (uint64_t)rows_integer(rows, 4) - 1;
    if (sequence < 0 || sequence >= trace->job_count || trace->jobs[sequence].terms ||
        request >= restorer->requests->len || terms >= restorer->terms->len)
        return false;
    History history = history_at(trace, rows, 13);
    trace->jobs[sequence] = (Job){
        .id = restore_id(restorer, rows_text(rows, 1)),
        .name = text_at(trace, rows, 2),
        .request = restorer->requests->pdata[request],
        .terms = restorer->terms->pdata[terms],
        .submit = rows_integer(rows, 5),
        .begin = rows_integer(rows, 6),
        .cancel = rows_time(rows, 7),
        .runtime_s = (int)rows_integer(rows, 8),
        .limit_s = (int)rows_integer(rows, 9),
        .outcome = job_state_named(rows_text(rows, 10)),
        .directives = (unsigned)rows_integer(rows, 11),
        .history = rows_integer(rows, 12) ? trace_keep(trace, &history, sizeof history) : NULL};
    return true;
}

static bool restore_jobs(Restorer *restorer, GError **error)
{
    Database *database = restorer->database;
    int count = (int)CLAMP(fact_of_run(database, JOB_COUNT), 0, INT32_MAX), restored = 0;
    Job *jobs = count ? trace_extend(restorer->trace, count, error) : NULL;
    if (!jobs)
        return !count;
    memset(jobs, 0, sizeof(Job) * (size_t)count);
    g_auto(QueryRows) rows = database_query(database, "traced_jobs", "");
    while (rows_next(&rows) && restore_job(restorer, &rows))
        restored++;
    if (restored != count)
        database_damaged(database, "jobs are missing");
    restore_earlier_attempts(restorer);
    if (!database_check(database, error))
        return false;
    if (database->format == 1)
        directives_settle(restorer->trace);
    return true;
}

Trace *restore_trace(Database *database, GError **error)
{
    g_autoptr(Trace) trace = trace_new();
    g_autoptr(GPtrArray) requests = g_ptr_array_new(), terms = g_ptr_array_new();
    Restorer restorer = {database, trace, requests, terms};
    trace->is_swf = fact_of_run(database, IS_POOL);
    restore_terms(&restorer);
    return restore_requests(&restorer, error) && restore_jobs(&restorer, error)
               ? g_steal_pointer(&trace)
               : NULL;
}
