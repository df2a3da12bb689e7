#include "model/alloc/stages.h"

static void name_rows_in_table_order(const Cluster *cluster G_GNUC_UNUSED, Placement *placement)
{
    PLACEMENT_EACH (share, placement)
        share->reader = share->node;
}

const AllocStages slurm_stages = {
    .offer = offer_make,
    .pick_cores = layout_pick_cores,
    .pick_devices = layout_pick_devices,
    .charge_memory = layout_charge_memory,
    .name_rows = name_rows_in_table_order,
    .restore = node_use_add,
};
