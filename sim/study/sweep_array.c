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
    int count = sweep_task_count(sweep);
    g_autofree bool *missing = g_new0(bool, count + 1);
    for (int run = 0; run < sweep->run_count; run++)
        missing[sweep_task_of(sweep, run)] |= !sweep->results[run];

    GString *list = g_string_new(NULL);
    for (int task = 0; task < count; task++) {
        if (missing[task] && (task == 0 || !missing[task - 1]))
            g_string_append_printf(list, "%s%d", list->len ? "," : "", task);
        else if (missing[task] && !missing[task + 1])
            g_string_append_printf(list, "-%d", task);
    }
    return g_string_free(list, FALSE);
}
