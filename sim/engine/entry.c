#include "sim/engine/entry.h"

static Holding holding_of(const Cluster *cluster, const Standing *standing,
                          const Contract *contract, const Shape *shape)
{
    return (Holding){
        .totals = shape->needs->requested,
        .cluster = cluster,
        .needs = shape->needs,
        .licenses = standing->licenses,
        .license_count = standing->license_count,
        .billing = &contract->billing,
    };
}

Holding ticket_holding(const Cluster *cluster, const Ticket *ticket, const Placement *placement)
{
    Holding holding = holding_of(cluster, ticket->entry->standing, ticket->contract, ticket->shape);
    if (placement) {
        holding.placement = placement;
        holding.totals = placement_totals(cluster, placement);
    }
    return holding;
}

Holding entry_holding(const Cluster *cluster, const Entry *entry)
{
    Holding holding = holding_of(cluster, entry->standing, entry->contract, entry->shape);
    holding.placement = entry->tenant.placement;
    holding.totals = entry->run.totals;
    return holding;
}
