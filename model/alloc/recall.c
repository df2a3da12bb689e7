#include "model/alloc/recall.h"

/* Would the search be one plain look through the first scope's available nodes? */
static bool takes_first_to_serve(const Search *search, const AllocQuery *query)
{
    const Demand *demand = query->demand;
    const Features *features = demand->scopes[0].features;
    return demand->shape.max_nodes == 1 && query->min_nodes <= 1 && query->max_nodes >= 1 &&
           !demand->needs.required && !query->closed &&
           !(features && (features->has_choices || features->has_counts)) &&
           !search->has_whole_topo && !partition_minds_own_jobs(demand->partition);
}

static int first_by_weight(const Search *search, const NodeSet *nodes, const NodeSet *among)
{
    for (const Strip *strip = search->strips; strip->word; strip++) {
        uint64_t word = strip->word & nodes->words[strip->at] & among->words[strip->at];
        if (word)
            return strip->at * WORD_BITS + __builtin_ctzll(word);
    }
    return -1;
}

int recall_first_choice(const Search *search, const AllocQuery *query)
{
    return search->shortcuts && takes_first_to_serve(search, query)
               ? first_by_weight(search, query->demand->scopes[0].nodes, query->available)
               : -1;
}

/* Where verdict_on would decline, no verdict has been kept, so none is found. */
bool recall_fit(const Search *search, const Demand *demand, const NodeUse *use)
{
    uint64_t question = verdict_question(demand, use, 1, false);
    Verdict verdict = search->verdicts[question % VERDICTS];
    return verdict.question == question && verdict.finding == VERDICT_FITS;
}

void recall_forget(Search *search)
{
    memset(search->verdicts, 0, sizeof(Verdict) * VERDICTS);
    for (int i = 0; i < RECOLLECTIONS; i++)
        search->recollections[i].finding = VERDICT_UNKNOWN;
}

static uint64_t hash_terms(const Search *search)
{
    const AllocQuery *query = search->query;
    uint64_t manner =
        (query->busy != NULL) << 2 | query->switch_wait_over << 1 | search->partition_has_run;
    uint64_t hash = scramble((uintptr_t)search->demand, manner << 60);
    hash = scramble(hash, (uint64_t)search->counts.min << 32 | search->counts.max);
    return scramble(hash, search->counts.wanted);
}

Recollection *recollection_of(const Search *search, const NodeSet *nodes)
{
    if (!search->nodes_only || search->counts.max == 1 || !search_is_repeatable(search))
        return NULL;
    const NodeSet *busy = search->query->busy;
    uint64_t question = hash_terms(search);
    NODESET_EACH (node, nodes) {
        const NodeUse *use = search->occupancy[node];
        if (use->owners_only)
            return NULL;
        question += scramble(use->fingerprint, node * 2 + (busy && nodeset_has(busy, node)));
    }
    Recollection *recollection = &search->recollections[question % RECOLLECTIONS];
    if (recollection->question != question)
        *recollection = (Recollection){question, VERDICT_UNKNOWN, recollection->chosen};
    return recollection;
}

void recollection_keep(Recollection *recollection, const NodeSet *chosen)
{
    recollection->finding = chosen ? VERDICT_FITS : VERDICT_NO;
    if (chosen && recollection->chosen)
        nodeset_copy(recollection->chosen, chosen);
    else if (chosen)
        recollection->chosen = nodeset_dup(chosen);
}
