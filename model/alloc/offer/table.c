/* The offers of one search. Equal idle nodes get theirs made and fitted only once. */
#include "model/alloc/offer/fit.h"
#include "model/alloc/stages.h"

enum { SHARED_SLOTS = 64 };

void offers_init(OfferTable *table, const Cluster *cluster)
{
    int sockets = 1;
    for (int k = 0; k < cluster->kind_count; k++)
        sockets = MAX(sockets, cluster->kinds[k].sockets);
    table->slot_size = offer_size(sockets);
    table->slots = g_malloc0_n(cluster->node_count + SHARED_SLOTS, table->slot_size);
    table->of_node = g_new0(const Offer *, cluster->node_count);
}

void offers_free(OfferTable *table)
{
    g_free(table->slots);
    g_free(table->of_node);
}

void offers_clear(OfferTable *table)
{
    table->shared_count = 0;
    table->idle_kind = NULL;
    table->fitted_from = NULL;
}

static Offer *slot(const OfferTable *table, int index)
{
    return (Offer *)(table->slots + table->slot_size * index);
}

/* NULL when they have run out. */
static Offer *new_shared_slot(Search *search)
{
    OfferTable *table = &search->offers;
    if (!search->shortcuts || table->shared_count == SHARED_SLOTS)
        return NULL;
    return slot(table, search->cluster->node_count + table->shared_count++);
}

static bool make(const Search *search, int node, Offer *offer)
{
    NodeView view;
    search_view(search, node, &view);
    return search_admits(search, node) && search->stages->offer(&view, offer);
}

bool offers_make(Search *search, int node)
{
    OfferTable *table = &search->offers;
    const NodeUse *use = search->occupancy[node];
    bool untouched = !use->tenants && !search_has_closed_cores(search, node);
    if (untouched && use->kind == table->idle_kind)
        return (table->of_node[node] = table->idle_offer);
    Offer *shared = untouched ? new_shared_slot(search) : NULL;
    Offer *offer = shared ? shared : slot(table, node);
    table->of_node[node] = make(search, node, offer) ? offer : NULL;
    if (shared) {
        table->idle_kind = use->kind;
        table->idle_offer = table->of_node[node];
    }
    return table->of_node[node];
}

static Offer *move_to(OfferTable *table, int node, Offer *offer)
{
    if (table->of_node[node] != offer)
        table->of_node[node] = memcpy(offer, table->of_node[node], table->slot_size);
    return offer;
}

Offer *offers_edit(Search *search, int node)
{
    return move_to(&search->offers, node, slot(&search->offers, node));
}

/* A new pass gets back the cores that the last one gave up, though not the CPUs or devices. */
static int refit(const Search *search, const Fitting *fitting, Offer *offer)
{
    for (int s = 0; offer->pass != search->pass && s < fitting->use->kind->sockets; s++) {
        SocketOffer *socket = &offer->sockets[s];
        socket->cores = socket->offered;
        socket->restricted = socket->restricted_offered;
        socket->skipped = 0;
    }
    offer->pass = search->pass;
    return fit_gres(fitting, offer);
}

int offers_fit(Search *search, int node)
{
    OfferTable *table = &search->offers;
    const Offer *offer = table->of_node[node];
    if (offer == table->fitted_from) {
        table->of_node[node] = table->fitted_to;
        return table->fitted_cpus;
    }
    Fitting fitting = {
        .shape = search->shape,
        .cluster = search->cluster,
        .partition = search->demand->partition,
        .use = search->occupancy[node],
        .first_pass = search->pass == 1,
        .nodes_left = MAX(search->tally.least_nodes, 1),
        .gres_found = search->tally.gres_found,
    };
    if (search_is_linear(search))
        return offer->cpus;
    if (!search->shape->gres_count) {
        table->fitted_from = table->fitted_to =
            search->shortcuts && offer != slot(table, node) ? offer : NULL;
        return table->fitted_cpus = fit_tasks(&fitting, offer).max ? offer->cpus : 0;
    }
    Offer *shared = offer == slot(table, node) ? NULL : new_shared_slot(search);
    if (!shared)
        return refit(search, &fitting, offers_edit(search, node));
    table->fitted_from = offer;
    table->fitted_to = shared;
    return table->fitted_cpus = refit(search, &fitting, move_to(table, node, shared));
}

void offers_keep_to_limits(Search *search, int node)
{
    Offer *offer = offers_edit(search, node);
    for (int s = 0; s < search_kind(search, node)->sockets; s++)
        offer->sockets[s].cores = MIN(offer->sockets[s].cores, offer->sockets[s].limit);
}
