/* The commands of a scenario. */
#include "model/hostlist.h"
#include "sim/scenario/session.h"
#include "text/units.h"
#include "workloads/sbatch.h"

/* A submission that Slurm turns away never becomes a job, so it is one line and no more. */
static bool say_refusal(Session *session, guint first)
{
    const Watched *watched = session->watched->pdata[first];
    if (watched->run)
        return false;
    if (watched->last_state == JOB_REJECTED)
        session_say(session, "job %d rejected: %s", session->submissions, watched->refusal);
    else if (session->immediate)
        session_say(session, "job %d busy", session->submissions);
    else
        return false;
    for (guint i = first; i < session->watched->len; i++) {
        Watched *part = session->watched->pdata[i];
        part->printed_state = (int)part->last_state;
    }
    return true;
}

static bool submit(Session *session, const char *const *words, G_GNUC_UNUSED GError **error)
{
    Submission submission = {
        .id = {NULL, ++session->submissions, NOT_A_PART, NOT_A_PART},
        .submit = controller_now(session->ctld),
        .runtime_s = RUNS_UNTIL_STOPPED,
        .user = "u1",
    };
    Trace *trace = session->trace;
    int known = trace->job_count;
    session->immediate = false;
    g_autoptr(GError) refusal = NULL;
    if (!sbatch_submit(trace, &submission, words, &session->immediate, &refusal)) {
        session_say(session, "job %d rejected: %s", session->submissions, refusal->message);
        return true;
    }
    /* The trace moves its jobs as it grows, and the engine holds on to them. */
    int count = trace->job_count - known;
    Job *jobs = session_keep(session, g_memdup(trace->jobs + known, count * sizeof(Job)));
    guint first = session->watched->len;
    controller_submit(session->ctld, jobs, count, session->immediate);
    if (!say_refusal(session, first))
        session_settle(session);
    return true;
}

bool session_parse_id(const char *word, JobId *id, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(word, "_+", 2);
    int64_t part = NOT_A_PART;
    *id = (JobId){NULL, 0, NOT_A_PART, NOT_A_PART};
    if (!parts[0] || !parse_integer(parts[0], 1, INT32_MAX, &id->number) ||
        (parts[1] && !parse_integer(parts[1], 0, INT32_MAX, &part)))
        return fail(error, "\"%s\" names no job; write 3, or 3_1 for an array task", word);
    *(strchr(word, '+') ? &id->component : &id->task) = (int)part;
    return true;
}

static bool cancel(Session *session, const char *const *words, GError **error)
{
    for (; *words; words++) {
        JobId id;
        if (!session_parse_id(*words, &id, error))
            return false;
        controller_cancel(session->ctld, &id);
    }
    session_settle(session);
    return true;
}

static bool let_time_pass(Session *session, const char *const *words, GError **error)
{
    int64_t seconds;
    if (!parse_integer(words[0], 0, YEAR_S, &seconds))
        return fail(error, "sleep takes seconds, up to a year's, not \"%s\"", words[0]);
    controller_sleep(session->ctld, (int)seconds);
    session_settle(session);
    return true;
}

static bool restart(Session *session, G_GNUC_UNUSED const char *const *words,
                    G_GNUC_UNUSED GError **error)
{
    controller_restart(session->ctld);
    session_settle(session);
    return true;
}

static bool reserve(Session *session, const char *const *words, GError **error)
{
    g_autofree char *text = g_strjoinv(" ", (char **)words);
    const Reservation *reservation =
        site_parse_reservation(session->site, text, controller_now(session->ctld), error);
    if (!reservation)
        return false;
    controller_reserve(session->ctld, reservation);
    session_settle(session);
    return true;
}

/* The value of the word KEY=VALUE, whatever the case of its key; or NULL. */
static const char *value_of(const char *const *words, const char *key)
{
    for (; *words; words++)
        if (g_ascii_strncasecmp(*words, key, strlen(key)) == 0)
            return *words + strlen(key);
    return NULL;
}

static bool update_nodes(Session *session, const char *const *words, GError **error)
{
    static const struct {
        const char *name;
        NodeState state;
    } states[] = {{"drain", NODE_DRAINED},
                  {"down", NODE_DOWN},
                  {"resume", NODE_UP},
                  {"undrain", NODE_UP},
                  {"idle", NODE_UP}};
    const char *names = value_of(words, "NodeName="), *state = value_of(words, "State=");
    for (size_t i = 0; names && state && i < G_N_ELEMENTS(states); i++) {
        if (g_ascii_strcasecmp(state, states[i].name) != 0)
            continue;
        SiteChange *change = session_keep(session, g_new(SiteChange, 1));
        NodeSet *nodes =
            session_keep(session, cluster_parse_nodes(&session->site->cluster, names, error));
        if (!nodes)
            return false;
        *change = (SiteChange){
            .time = controller_now(session->ctld), .nodes = nodes, .state = states[i].state};
        controller_change(session->ctld, change);
        session_settle(session);
        return true;
    }
    return fail(error, "scontrol update takes NodeName=LIST and State=DRAIN, DOWN or RESUME");
}

static bool show_hostnames(Session *session, const char *const *words, GError **error)
{
    g_autoptr(GPtrArray) names = hostlist_expand(words[0], error);
    for (guint i = 0; names && i < names->len; i++)
        session_say(session, "%s", (char *)names->pdata[i]);
    return names;
}

static bool show(Session *session, char *line)
{
    if (line)
        g_ptr_array_add(session->answer, line);
    return line;
}

static bool show_hostlist(Session *session, const char *const *words, GError **error)
{
    return show(session, hostlist_unsorted(words[0], error));
}

static bool show_sorted_hostlist(Session *session, const char *const *words, GError **error)
{
    return show(session, hostlist_sorted(words[0], error));
}

static const struct {
    const char *name;
    int min_arguments, max_arguments;
    bool (*run)(Session *session, const char *const *arguments, GError **error);
} commands[] = {
    {"sbatch", 0, UNLIMITED, submit},
    {"salloc", 0, UNLIMITED, submit},
    {"scancel", 1, UNLIMITED, cancel},
    {"srun", 1, UNLIMITED, session_srun},
    {"widen-mask", 3, 3, session_widen_mask},
    {"sleep", 1, 1, let_time_pass},
    {"scontrol reconfigure", 0, 0, restart},
    {"systemctl restart slurmctld", 0, 0, restart},
    {"scontrol update", 1, UNLIMITED, update_nodes},
    {"scontrol create reservation", 1, UNLIMITED, reserve},
    {"scontrol show hostnames", 1, 1, show_hostnames},
    {"scontrol show hostlist", 1, 1, show_hostlist},
    {"scontrol show hostlistsorted", 1, 1, show_sorted_hostlist},
};

/* How many words the name has; or 0 if the words do not begin with it. */
static int name_length(const char *const *words, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, " ", -1);
    int length = 0;
    for (; parts[length]; length++)
        if (!words[length] || g_ascii_strcasecmp(words[length], parts[length]) != 0)
            return 0;
    return length;
}

bool session_command(Session *session, const char *const *words, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *const *arguments = words + name_length(words, commands[i].name);
        g_string_append_printf(known, "%s%s", i ? ", " : "", commands[i].name);
        if (arguments == words)
            continue;
        int count = (int)g_strv_length((char **)arguments);
        if (count < commands[i].min_arguments || count > commands[i].max_arguments)
            return fail(error, "too %s arguments for %s",
                        count < commands[i].min_arguments ? "few" : "many", commands[i].name);
        return commands[i].run(session, arguments, error);
    }
    return fail(error, "unknown command; a scenario has %s", known->str);
}
