/* How a run is asked for: the options of `gresim run`, by name and as text. In this one form they
 * are typed, varied by a sweep, stored with a run and read back. */
#pragma once

#include "model/base.h"

typedef struct {
    char *name, *value; /* "policy", "easy" */
} Choice;

typedef struct {
    GArray *choices; /* of Choice, in the order given */
} RunPlan;

/* A copy of `base`, or an empty plan if that is NULL. */
RunPlan *plan_new(const RunPlan *base);
void plan_free(RunPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunPlan, plan_free)

void plan_add(RunPlan *plan, const char *name, const char *value);
void plan_remove(RunPlan *plan, const char *name);

/* NULL past the last. */
const Choice *plan_choice(const RunPlan *plan, int index);

/* The last value given under this name; or NULL. */
const char *plan_value(const RunPlan *plan, const char *name);

/* Whether the second of two --set values would only undo the first. */
bool setting_replaces(const char *earlier, const char *later);

/* All of them, NULL-terminated. The list is for g_free; the strings are the plan's. */
const char **plan_values(const RunPlan *plan, const char *name);
