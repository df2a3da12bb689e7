#include "sim/study/plan.h"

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
