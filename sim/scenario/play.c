/* Sets up a scenario's cluster and runs its commands in turn. */
#include "model/defects/defects.h"
#include "sim/policy/policies.h"
#include "sim/scenario/session.h"
#include "workloads/trace.h"

static void watched_free(void *watched)
{
    g_clear_pointer(&((Watched *)watched)->tasks, g_array_unref);
    g_free(watched);
}

static void session_clear(Session *session)
{
    g_clear_pointer(&session->ctld, controller_free);
    g_clear_pointer(&session->checker, checker_free);
    g_clear_pointer(&session->site, site_free);
    g_free(session->stages);
    trace_free(session->trace);
    g_ptr_array_unref(session->watched);
    g_ptr_array_unref(session->anomalies);
    g_ptr_array_unref(session->kept);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

/* A command shows each kind once for a job, on however many nodes it is found. */
static void note_anomaly(void *self, const Anomaly *anomaly)
{
    Session *session = self;
    /* Under --immediate a job starts or is turned away: it is never accepted to wait. */
    if (anomaly->kind == ANOMALY_NEVER_SCHEDULABLE && session->immediate)
        return;
    GString *line = g_string_new("anomaly ");
    g_string_append(line, anomaly_types[anomaly->kind].name);
    if (anomaly->job)
        job_id_append(g_string_append(line, " job "), &anomaly->job->id);
    g_string_append(line, ": ");
    bool known = g_ptr_array_find_with_equal_func(session->anomalies, line->str,
                                                  (GEqualFunc)g_str_has_prefix, NULL);
    g_string_append(line, anomaly->detail);
    char *text = session_keep(session, g_string_free(line, FALSE));
    if (!known)
        g_ptr_array_add(session->anomalies, text);
}

static AllocStages *read_defects(const Scenario *scenario, const char *const *more, GError **error)
{
    const ConfigFile *section = scenario_section(scenario, "defects");
    g_auto(GStrv) lines = g_strsplit(section ? section->text : "", "\n", -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **line = lines; *line; line++)
        if (*g_strstrip(g_strdelimit(*line, "#", '\0')))
            g_ptr_array_add(names, *line);
    for (; more && *more; more++)
        g_ptr_array_add(names, (char *)*more);
    g_ptr_array_add(names, NULL);
    AllocStages *stages = defects_stages((const char *const *)names->pdata, error);
    if (!stages && section)
        g_prefix_error(error, "%s:%d: ", section->origin, section->first_line);
    return stages;
}

static bool session_open(Session *session, const char *const *defects, GError **error)
{
    const Scenario *scenario = session->scenario;
    ConfigSource source = {.files = (ConfigFile *)scenario->sections->data,
                           .file_count = (int)scenario->sections->len};
    if (!scenario_section(scenario, "slurm.conf"))
        return fail(error, "%s: no line \"-- slurm.conf --\", so there is no cluster",
                    scenario->name);
    if (!(session->stages = read_defects(scenario, defects, error)) ||
        !(session->site = site_read(&source, error)) || !session_read_numberings(session, error))
        return false;
    ControllerOptions options = {.policy = policy_find("slurm", NULL), .stages = session->stages};
    session->ctld = controller_new(session->site, &options);
    session->checker = checker_new(session->site, note_anomaly, session);
    const Observer observers[] = {session_watcher(session), checker_observer(session->checker)};
    for (size_t i = 0; i < G_N_ELEMENTS(observers); i++)
        controller_observe(session->ctld, &observers[i]);
    return true;
}

static bool play(Session *session, Exchange *exchange, GError **error)
{
    g_auto(GStrv) words = NULL;
    session->answer = exchange->answer;
    g_ptr_array_set_size(exchange->answer, 0);
    if (!g_shell_parse_argv(exchange->command, NULL, &words, error) ||
        !session_command(session, (const char *const *)words, error)) {
        g_prefix_error(error, "%s:%d: ", session->scenario->name, exchange->line);
        return false;
    }
    for (guint i = 0; i < session->anomalies->len; i++)
        g_ptr_array_add(exchange->answer, g_strdup(session->anomalies->pdata[i]));
    g_ptr_array_set_size(session->anomalies, 0);
    return true;
}

bool scenario_play(Scenario *scenario, const char *const *defects, GError **error)
{
    g_auto(Session) session = {
        .scenario = scenario,
        .trace = trace_new(),
        .watched = g_ptr_array_new_with_free_func(watched_free),
        .anomalies = g_ptr_array_new(),
        .kept = g_ptr_array_new_with_free_func(g_free),
    };
    if (!session_open(&session, defects, error))
        return false;
    for (guint i = 0; i < scenario->exchanges->len; i++)
        if (!play(&session, &g_array_index(scenario->exchanges, Exchange, i), error))
            return false;
    return true;
}
