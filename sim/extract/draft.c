#include "sim/extract/draft.h"

#include "sim/extract/site_text.h"
#include "sim/scenario/scenario.h"
#include "text/words.h"

static void action_clear(void *action)
{
    g_strfreev(((Action *)action)->options);
}

Draft *draft_new(const Site *site, const char *const *defects, const Anomaly *anomaly,
                 const NodeSet *nodes, bool with_limits)
{
    Draft *draft = g_new(Draft, 1);
    *draft = (Draft){site,
                     defects,
                     anomaly,
                     with_limits,
                     .nodes = nodeset_dup(nodes),
                     .actions = g_array_new(FALSE, FALSE, sizeof(Action)),
                     .users = g_ptr_array_new(),
                     .settings = g_ptr_array_new_with_free_func(g_free),
                     .dropped = g_hash_table_new(g_str_hash, g_str_equal)};
    g_array_set_clear_func(draft->actions, action_clear);
    return draft;
}

void draft_free(Draft *draft)
{
    g_free(draft->nodes);
    g_array_unref(draft->actions);
    g_ptr_array_unref(draft->users);
    g_hash_table_unref(draft->dropped);
    g_ptr_array_unref(draft->settings);
    g_free(draft);
}

void draft_add(Draft *draft, ActionKind kind, int job, const char *options)
{
    Action action = {kind, job};
    if (!options || !g_shell_parse_argv(options, NULL, &action.options, NULL))
        action.options = g_new0(char *, 1);
    g_array_append_val(draft->actions, action);
}

static Action *action_at(const Draft *draft, guint index)
{
    return &g_array_index(draft->actions, Action, index);
}

int draft_user_number(Draft *draft, const char *user)
{
    guint index = draft->users->len;
    if (!g_ptr_array_find_with_equal_func(draft->users, user ? user : "", g_str_equal, &index))
        g_ptr_array_add(draft->users, (char *)(user ? user : ""));
    return (int)index + 1;
}

bool draft_names(const Draft *draft, const char *option, const char *value)
{
    g_autofree char *word = g_strdup_printf("--%s=%s", option, value);
    for (guint i = 0; i < draft->actions->len; i++) {
        const Action *action = action_at(draft, i);
        if (!action->dropped && g_strv_contains((const char *const *)action->options, word))
            return true;
    }
    return false;
}

bool draft_keeps(const Draft *draft, const char *setting)
{
    if (!g_ptr_array_find_with_equal_func(draft->settings, setting, g_str_equal, NULL))
        g_ptr_array_add(draft->settings, g_strdup(setting));
    return !g_hash_table_contains(draft->dropped, setting);
}

/* The number that the scenario gives the job's last submission before `end`; or 0. */
static int number_of(const Draft *draft, int job, guint end)
{
    int submissions = 0, number = 0;
    for (guint i = 0; i < end; i++) {
        const Action *action = action_at(draft, i);
        if (action->kind != ACTION_SUBMIT || action->dropped)
            continue;
        submissions++;
        number = action->job == job ? submissions : number;
    }
    return number;
}

static void append_submission(const Action *action, GString *out)
{
    g_string_append(out, "$ sbatch");
    for (char **word = action->options; *word; word++) {
        g_autofree char *quoted = shell_word(*word);
        if (**word)
            g_string_append_printf(out, " %s", quoted);
    }
    g_string_append_c(out, '\n');
}

static int append_commands(const Draft *draft, GString *out)
{
    int count = 0;
    for (guint i = 0; i < draft->actions->len; i++) {
        const Action *action = action_at(draft, i);
        int number = action->kind == ACTION_CANCEL ? number_of(draft, action->job, i) : -1;
        if (action->dropped || number == 0)
            continue;
        if (action->kind == ACTION_SUBMIT)
            append_submission(action, out);
        else if (action->kind == ACTION_CANCEL)
            g_string_append_printf(out, "$ scancel %d\n", number);
        else
            g_string_append(out, "$ systemctl restart slurmctld\n");
        count++;
    }
    return count;
}

int draft_command_count(const Draft *draft)
{
    g_autoptr(GString) commands = g_string_new(NULL);
    return append_commands(draft, commands);
}

/* A neighbour's anomaly of the same kind may have another cause, so the job must match too. */
static char *sign_of(const Draft *draft)
{
    const Anomaly *anomaly = draft->anomaly;
    const char *kind = anomaly_types[anomaly->kind].name;
    if (!anomaly->job)
        return g_strconcat("\nanomaly ", kind, NULL);
    return g_strdup_printf("\nanomaly %s job %d:", kind,
                           number_of(draft, anomaly->sequence, draft->actions->len));
}

static void append_defects(const Draft *draft, GString *out)
{
    gsize start = out->len;
    for (const char *const *defect = draft->defects; *defect; defect++)
        if (draft_keeps(draft, *defect))
            g_string_append_printf(out, "%s%s\n", out->len == start ? "-- defects --\n" : "",
                                   *defect);
}

char *draft_play(const Draft *draft)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_cluster(text, draft);
    append_accounts(text, draft);
    append_defects(draft, text);
    append_commands(draft, g_string_append(text, "-- commands --\n"));

    g_autoptr(Scenario) scenario = scenario_parse("extract", text->str, NULL);
    if (!scenario || !scenario_play(scenario, NULL, NULL))
        return NULL;
    g_autofree char *played = scenario_format(scenario);
    g_autofree char *sign = sign_of(draft);
    return strstr(played, sign) ? g_steal_pointer(&played) : NULL;
}

static bool raises(const Draft *draft)
{
    g_autofree char *played = draft_play(draft);
    return played;
}

static bool drop_actions(Draft *draft, guint first, guint end)
{
    g_autoptr(GPtrArray) dropped = g_ptr_array_new();
    for (guint i = first; i < end; i++)
        if (!action_at(draft, i)->dropped) {
            action_at(draft, i)->dropped = true;
            g_ptr_array_add(dropped, action_at(draft, i));
        }
    if (dropped->len && raises(draft))
        return true;
    for (guint i = 0; i < dropped->len; i++)
        ((Action *)dropped->pdata[i])->dropped = false;
    return false;
}

/* Long runs first, so that a long history goes in few tries. */
static bool shrink_actions(Draft *draft)
{
    guint count = draft->actions->len;
    bool shrunk = false;
    for (guint run = MAX(1, count / 2); run > 0; run /= 2)
        for (guint first = 0; first < count; first += run)
            shrunk |= drop_actions(draft, first, MIN(first + run, count));
    return shrunk;
}

static bool shrink_nodes(Draft *draft)
{
    int count = nodeset_count(draft->nodes);
    NODESET_EACH (node, draft->nodes) {
        nodeset_remove(draft->nodes, node);
        if (nodeset_is_empty(draft->nodes) || !raises(draft))
            nodeset_add(draft->nodes, node);
    }
    return nodeset_count(draft->nodes) < count;
}

static bool shrink_options(Draft *draft)
{
    bool shrunk = false;
    for (guint i = 0; i < draft->actions->len; i++)
        for (char **word = action_at(draft, i)->options; *word && !action_at(draft, i)->dropped;
             word++) {
            char first = **word;
            if (!first || g_str_has_prefix(*word, "--partition="))
                continue;
            **word = '\0';
            if (raises(draft))
                shrunk = true;
            else
                **word = first;
        }
    return shrunk;
}

static bool shrink_settings(Draft *draft)
{
    guint dropped = g_hash_table_size(draft->dropped);
    for (guint i = 0; i < draft->settings->len; i++) {
        char *setting = draft->settings->pdata[i];
        if (g_hash_table_add(draft->dropped, setting) && !raises(draft))
            g_hash_table_remove(draft->dropped, setting);
    }
    return g_hash_table_size(draft->dropped) > dropped;
}

void draft_shrink(Draft *draft)
{
    while (shrink_actions(draft) || shrink_options(draft) || shrink_nodes(draft) ||
           shrink_settings(draft))
        ;
}
