/* The offers of one search. Equal idle nodes get theirs made and fitted only once. */
#include "model/alloc/choose/choose.h"
#include "model/alloc/offer/fit.h"

enum { SHARED_SLOTS = 64 };

void offers_init(OfferTable *table, const Cluster *cluster, GPtrArray *arena)
{
    int sockets = 1;
    for (int k = 0; k < cluster->kind_count; k++)
        sockets = MAX(sockets, cluster->kinds[k].sockets);
    table->slot_size = offer_size(sockets);
    table->slots = ARENA_NEW(arena, char, (cluster->node_count + SHARED_SLOTS) * table->slot_size);
    table->of_node = ARENA_NEW(arena, const NodeOffer *, cluster->node_count);
}

void offers_clear(OfferTable *table)
{
    table->shared_count = 0;
    table->idle_kind = NULL;
    table->fitted_from = NULL;
}

static NodeOffer *slot(const OfferTable *table, int index)
{
    return (NodeOffer *)(table->slots + table->slot_size * index);
}

/* NULL when they have run out. */
static NodeOffer *new_shared_slot(NodeSearch *search)
{
    OfferTable *table = &search->offers;
    if (!search->question->facts->shortcuts || table->shared_count == SHARED_SLOTS)
        return NULL;
    return slot(table, search->cluster->node_count + table->shared_count++);
}

static bool make(const NodeSearch *search, int node, NodeOffer *offer)
{
    NodeView view;
    question_view(search->question, node, &view);
    return question_admits(search->question, node) &&
           search->question->facts->make_offer(&view, offer);
}

bool offers_make(NodeSearch *search, int node)
{
    OfferTable *table = &search->offers;
    const NodeUse *use = search->question->occupancy[node];
    bool untouched = !use->jobs && !question_closes_cores(search->question, node);
    if (untouched && use->kind == table->idle_kind)
        return (table->of_node[node] = table->idle_offer);
    NodeOffer *shared = untouched ? new_shared_slot(search) : NULL;
    NodeOffer *offer = shared ? shared : slot(table, node);
    table->of_node[node] = make(search, node, offer) ? offer : NULL;
    if (shared) {
        table->idle_kind = use->kind;
        table->idle_offer = table->of_node[node];
    }
    return table->of_node[node];
}

static NodeOffer *move_to(OfferTable *table, int node, NodeOffer *offer)
{
    if (table->of_node[node] != offer)
        table->of_node[node] = memcpy(offer, table->of_node[node], table->slot_size);
    return offer;
}

NodeOffer *offers_edit(NodeSearch *search, int node)
{
    return move_to(&search->offers, node, slot(&search->offers, node));
}

/* A new pass gets back the cores that the last one gave up, though not the CPUs or devices. */
static int refit(const NodeSearch *search, const Fitting *fitting, NodeOffer *offer)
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

int offers_fit(NodeSearch *search, int node)
{
    OfferTable *table = &search->offers;
    const NodeOffer *offer = table->of_node[node];
    if (offer == table->fitted_from) {
        table->of_node[node] = table->fitted_to;
        return table->fitted_cpus;
    }
    Fitting fitting = {
        .shape = search->shape,
        .cluster = search->cluster,
        .partition = search->question->partition,
        .use = search->question->occupancy[node],
        .first_pass = search->pass == 1,
        .nodes_left = MAX(search->remaining.least_nodes, 1),
        .gres_found = search->remaining.gres_found,
    };
    if (is_linear(search->cluster))
        return offer->cpus;
    if (!search->shape->gres_count) {
        table->fitted_from = table->fitted_to = offer != slot(table, node) ? offer : NULL;
        return table->fitted_cpus = fit_task_range(&fitting, offer).max ? offer->cpus : 0;
    }
    NodeOffer *shared = offer == slot(table, node) ? NULL : new_shared_slot(search);
    if (!shared)
        return refit(search, &fitting, offers_edit(search, node));
    table->fitted_from = offer;
    table->fitted_to = shared;
    return table->fitted_cpus = refit(search, &fitting, move_to(table, node, shared));
}

void offers_keep_to_limits(NodeSearch *search, int node)
{
    NodeOffer *offer = offers_edit(search, node);
    for (int s = 0; s < search_kind(search, node)->sockets; s++)
        offer->sockets[s].cores = MIN(offer->sockets[s].cores, offer->sockets[s].cores_if_chosen);
}
