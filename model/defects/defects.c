#include "model/defects/defects.h"

#include "model/defects/faults.h"

typedef struct {
    const char *name;
    const char *summary;
    AllocStages stages; /* only the one that it replaces */
} Defect;

static const Defect defects[] = {
    {"sorted-node-names",
     "Ticket 14013: nodes read each other's rows. Raises node-order-mismatch.",
     {.assign_readers = read_in_sorted_order}},
    {"mem-check-before-threads",
     "Ticket 9432: idle threads are charged memory. Raises memory-overcommit.",
     {.charge_memory = charge_every_thread}},
    {"topo-count-lost-on-restart",
     "Ticket 6729: a restart forgets GPUs in use. Raises ledger-drift.",
     {.restore = restore_without_line_counts}},
    {"gpu-ignores-cores",
     "Slurm 2.5: the lowest free GPUs, whatever the cores. Raises affinity-miss.",
     {.pick_devices = pick_lowest_gpus}},
    {"null-core-map",
     "Slurm 2.5: a GPU without Cores= is fatal. Raises controller-crash.",
     {.pick_cores = pick_cores_by_any_map}},
    {"cores-as-cpus",
     "Slurm 2.5: cores beside GPUs are counted as CPUs. Raises idle-pending.",
     {.offer = offer_cores_as_cpus}},
};

static const Defect *find(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Defect *defect = defects; defect < defects + G_N_ELEMENTS(defects); defect++) {
        if (g_str_equal(defect->name, name))
            return defect;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", defect->name);
    }
    fail(error, "unknown defect \"%s\"; there are %s", name, known->str);
    return NULL;
}

#define REPLACE(stage) stages.stage = defect->stages.stage ? defect->stages.stage : stages.stage

AllocStages *defects_stages(const char *const *names, GError **error)
{
    AllocStages stages = slurm_stages;
    for (; names && *names; names++) {
        const Defect *defect = find(*names, error);
        if (!defect)
            return NULL;
        REPLACE(offer);
        REPLACE(pick_cores);
        REPLACE(pick_devices);
        REPLACE(charge_memory);
        REPLACE(assign_readers);
        REPLACE(restore);
    }
    AllocStages *copy = g_new(AllocStages, 1);
    *copy = stages;
    return copy;
}

bool defects_need_restarts(const char *const *names)
{
    g_autofree AllocStages *stages = defects_stages(names, NULL);
    return stages && stages->restore != slurm_stages.restore;
}

char *defects_describe(void)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(defects); i++)
        g_string_append_printf(text, "%s\n    %s\n", defects[i].name, defects[i].summary);
    return g_string_free(text, FALSE);
}
