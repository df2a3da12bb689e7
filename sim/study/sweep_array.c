#include "sim/study/sweep_array.h"

extern const char sim_study_sweep_array_sh_in[];

static char *quote_words(const char *const *words)
{
    GString *line = g_string_new(NULL);
    for (; *words; words++) {
        g_autofree char *quoted = g_shell_quote(*words);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
    }
    return g_string_free(line, FALSE);
}

char *sweep_array_script(const Sweep *sweep, const char *folder, const char *const *command)
{
    /* Split first, so that a user's text is never searched for a placeholder. */
    g_auto(GStrv) pieces = g_regex_split_simple("@[A-Z]+@", sim_study_sweep_array_sh_in, 0, 0);
    g_autofree char *tasks = g_strdup_printf("0-%d", sweep_task_count(sweep) - 1);
    g_autofree char *place = g_shell_quote(folder);
    g_autofree char *line = quote_words(command);
    return g_strconcat(pieces[0], tasks, pieces[1], place, pieces[2], line, pieces[3], NULL);
}

char *sweep_missing_tasks(const Sweep *sweep)
{
    g_autoptr(NodeSet) missing = nodeset_new(sweep_task_count(sweep));
    for (int run = 0; run < sweep->run_count; run++)
        if (!sweep->results[run])
            nodeset_add(missing, sweep_task_of(sweep, run));
    GString *list = g_string_new(NULL);
    nodeset_append_list(list, missing, 1);
    return g_string_free(list, FALSE);
}
