#include "sim/study/plan.h"

#include "text/words.h"

#include <string.h>

static void clear_choice(void *element)
{
    Choice *choice = element;
    g_free(choice->name);
    g_free(choice->value);
}

RunPlan *plan_new(const RunPlan *base)
{
    RunPlan *plan = g_new(RunPlan, 1);
    plan->choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    g_array_set_clear_func(plan->choices, clear_choice);
    const Choice *choice;
    for (int i = 0; base && (choice = plan_choice(base, i)); i++)
        plan_add(plan, choice->name, choice->value);
    return plan;
}

void plan_free(RunPlan *plan)
{
    g_array_unref(plan->choices);
    g_free(plan);
}

void plan_add(RunPlan *plan, const char *name, const char *value)
{
    Choice choice = {g_strdup(name), g_strdup(value)};
    g_array_append_val(plan->choices, choice);
}

void plan_remove(RunPlan *plan, const char *name)
{
    for (int i = (int)plan->choices->len - 1; i >= 0; i--)
        if (strcmp(plan_choice(plan, i)->name, name) == 0)
            g_array_remove_index(plan->choices, i);
}

const Choice *plan_choice(const RunPlan *plan, int index)
{
    return index < (int)plan->choices->len ? &g_array_index(plan->choices, Choice, index) : NULL;
}

const char *plan_value(const RunPlan *plan, const char *name)
{
    for (int i = (int)plan->choices->len - 1; i >= 0; i--)
        if (strcmp(plan_choice(plan, i)->name, name) == 0)
            return plan_choice(plan, i)->value;
    return NULL;
}

const char **plan_values(const RunPlan *plan, const char *name)
{
    const char **values = g_new0(const char *, plan->choices->len + 1);
    const Choice *choice;
    for (int i = 0, count = 0; (choice = plan_choice(plan, i)); i++)
        if (strcmp(choice->name, name) == 0)
            values[count++] = choice->value;
    return values;
}

/* What a --set gives its value to; or NULL if it adds to what is there. */
static char *subject_of(const char *setting)
{
    static const char adds[] =
        "^\\s*(NodeName|PartitionName|[^=]*\\.(add|remove))\\s*=|=\\s*([-+]\\D|$)";
    if (!strchr(setting, '=') || g_regex_match_simple(adds, setting, G_REGEX_CASELESS, 0))
        return NULL;
    /* A limit changes only the TRES that it names. */
    bool is_limit = g_regex_match_simple("^(qos|account|user)\\.", setting, G_REGEX_CASELESS, 0);
    const char *end = is_limit ? strrchr(setting, '=') : strchr(setting, '=');
    /* SchedulerParameters.bf_window is bf_window. */
    const char *dot = memchr(setting, '.', end - setting);
    const char *start = dot && !memchr(dot + 1, '.', end - dot - 1) ? dot + 1 : setting;
    return g_strstrip(g_strndup(start, end - start));
}

bool setting_replaces(const char *earlier, const char *later)
{
    g_autofree char *first = subject_of(earlier), *second = subject_of(later);
    return first && second && same_word(first, second) &&
           strcmp(strchr(earlier, '='), strchr(later, '=')) != 0;
}
