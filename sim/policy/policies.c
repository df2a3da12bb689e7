#include "sim/policy/policies.h"

#include "sim/controller/policy.h"

extern const Policy policy_slurm, policy_fcfs, policy_easy, policy_conservative;

static const Policy policy_recorded = {.name = "recorded", .replays_history = true};

const Policy *policy_find(const char *name, GError **error)
{
    static const Policy *const policies[] = {&policy_slurm, &policy_fcfs, &policy_easy,
                                             &policy_conservative, &policy_recorded};
    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++)
        if (!g_ascii_strcasecmp(name, policies[i]->name))
            return policies[i];
    fail(error, "unknown policy '%s'; use slurm, fcfs, easy, conservative or recorded", name);
    return NULL;
}
