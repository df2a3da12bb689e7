/* Sets up a scenario's cluster and runs its commands in turn. */
#include "sim/scenario/session.h"
#include "workloads/trace.h"

static void session_clear(Session *session)
{
    g_clear_pointer(&session->engine, engine_free);
    g_clear_pointer(&session->site, site_free);
    trace_free(session->trace);
    g_ptr_array_unref(session->watched);
    g_ptr_array_unref(session->kept);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

static bool session_open(Session *session, G_GNUC_UNUSED const char *const *defects, GError **error)
{
    const GArray *sections = session->scenario->sections;
    ConfigSource source = {.files = (ConfigFile *)sections->data, .file_count = (int)sections->len};
    session->site = site_read(&source, error);
    if (!session->site)
        return false;
    EngineOptions options = {.policy = policy_find("slurm", NULL)};
    session->engine = engine_new(session->site, &options);
    Observer watcher = session_watcher(session);
    engine_observe(session->engine, &watcher);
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
    return true;
}

bool scenario_play(Scenario *scenario, const char *const *defects, GError **error)
{
    g_auto(Session) session = {
        .scenario = scenario,
        .trace = trace_new(),
        .watched = g_ptr_array_new(),
        .kept = g_ptr_array_new_with_free_func(g_free),
    };
    if (!session_open(&session, defects, error))
        return false;
    for (guint i = 0; i < scenario->exchanges->len; i++)
        if (!play(&session, &g_array_index(scenario->exchanges, Exchange, i), error))
            return false;
    return true;
}
