#include "sim/study/purchase_findings.h"

#include "reports/pages/groups.h"

const char *verdict_on(const Purchase *purchase, const Mix *mix)
{
    if (mix->state == MIX_MEETS)
        return mix == purchase->best ? "cheapest" : "meets";
    if (mix->state == MIX_LOSES_WORK)
        return "loses work";
    for (int i = 0; i < purchase->target_count; i++)
        if (!(mix->result->values[i].mean <= purchase->targets[i].limit))
            return "misses";
    return "not sure";
}

char *name_mix(const Purchase *purchase, const Mix *mix)
{
    GString *name = g_string_new(NULL);
    for (int i = 0; i < purchase->offer_count; i++)
        if (mix->counts[i])
            g_string_append_printf(name, "%s%d x %s", name->len ? " + " : "", mix->counts[i],
                                   purchase->offers[i].name);
    return g_string_free(name->len ? name : g_string_append(name, "nothing"), FALSE);
}

CellKind cost_kind(const Purchase *purchase)
{
    for (int i = 0; i < purchase->offer_count; i++)
        if (purchase->offers[i].price != floor(purchase->offers[i].price))
            return CELL_NUMBER;
    return CELL_COUNT;
}

const Mix *first_mix(const Purchase *purchase)
{
    return (const Mix *)purchase->mixes->data;
}

const Mix *shown_mix(const Purchase *purchase)
{
    return purchase->best ? purchase->best : first_mix(purchase) + purchase->mixes->len - 1;
}

static const char *spell_value(Document *document, const Purchase *purchase, const Mix *mix,
                               int target)
{
    return spell(document, measure_kind(&purchase->targets[target].measure),
                 mix->result->values[target].mean);
}

/* "the mean wait is then 1 h, against a target of 2 h", for each target or each that is missed. */
static char *describe_values(Document *document, const Purchase *purchase, const Mix *mix,
                             const char *verb, bool only_missed)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < purchase->target_count; i++) {
        const Target *target = &purchase->targets[i];
        if (!only_missed || !mix_meets(purchase, mix, i))
            g_string_append_printf(text, "%sthe %s %s %s, against a target of %s",
                                   text->len ? "; " : "", target->measure.text, verb,
                                   spell_value(document, purchase, mix, i),
                                   spell(document, measure_kind(&target->measure), target->limit));
    }
    return g_string_free(text, FALSE);
}

static void find_answer(Document *document, const Purchase *purchase)
{
    const Mix *nothing = first_mix(purchase), *best = purchase->best, *shown = shown_mix(purchase);
    g_autofree char *name = name_mix(purchase, shown);
    g_autofree char *values = describe_values(document, purchase, shown,
                                              best == nothing ? "is already"
                                              : best          ? "is then"
                                                              : "is",
                                              !best);
    if (best == nothing)
        document_finding(document, TONE_GOOD, "Buy nothing: %s.", values);
    else if (best)
        document_finding(document, TONE_GOOD, "Buy %s, at a cost of %s%s%s: %s.", name,
                         spell(document, cost_kind(purchase), best->cost),
                         purchase->currency ? " " : "",
                         purchase->currency ? purchase->currency : "", values);
    else if (shown->state == MIX_LOSES_WORK)
        document_finding(document, TONE_WARNING, "No mix will do: even %s loses %s.", name,
                         spell_count(document, shown->result->lost_jobs, "job"));
    else
        document_finding(document, TONE_WARNING, "No mix %s: even with %s, %s.",
                         strcmp(verdict_on(purchase, shown), "misses") == 0 ? "will do"
                                                                            : "is sure to do",
                         name, values);
}

static void find_without_purchase(Document *document, const Purchase *purchase)
{
    const Mix *nothing = first_mix(purchase);
    if (nothing == purchase->best || !nothing->result)
        return;
    g_autofree char *values = describe_values(document, purchase, nothing, "is", true);
    if (nothing->state == MIX_MISSES)
        document_finding(document, TONE_PLAIN, "Without a purchase %s.", values);
    else
        document_finding(document, TONE_PLAIN, "Without a purchase the cluster loses %s.",
                         spell_count(document, nothing->result->lost_jobs, "job"));
}

/* Returns whether that is so of all. */
static bool find_unused_offers(Document *document, const Purchase *purchase)
{
    int unused = 0;
    for (const NodeForSale *offer = purchase->offers;
         offer < purchase->offers + purchase->offer_count; offer++) {
        if (offer->is_used || purchase->best == first_mix(purchase))
            continue;
        unused++;
        document_finding(document, TONE_WARNING, "The nodes of the offer %s get no job at all: %s.",
                         offer->name, offer->why_unused);
    }
    return unused == purchase->offer_count;
}

static bool has_at_most_half(const Purchase *purchase, const Mix *mix, int target)
{
    for (int i = 0; i < purchase->offer_count; i++)
        if (purchase->offers[i].serves[target] && 2 * mix->counts[i] > purchase->offers[i].most)
            return false;
    return true;
}

/* The cheapest mix that does as well as the largest with half of the nodes that count; or NULL. */
static const Mix *levels_off_at(const Purchase *purchase, int target)
{
    static const double as_well = 1.01;
    const Mix *largest = shown_mix(purchase);
    for (const Mix *mix = first_mix(purchase); mix < largest; mix++)
        if (mix->state == MIX_MISSES && has_at_most_half(purchase, mix, target) &&
            mix->result->values[target].mean <= as_well * largest->result->values[target].mean)
            return mix;
    return NULL;
}

/* For a target that the largest mix misses. */
static void find_remedy(Document *document, const Purchase *purchase, int target)
{
    const Measure *measure = &purchase->targets[target].measure;
    double limit_share = shown_mix(purchase)->result->limit_shares[target];
    const Mix *enough = levels_off_at(purchase, target);
    g_autofree char *smaller = enough ? name_mix(purchase, enough) : NULL;
    g_autoptr(GString) wanted = g_string_new(NULL);
    bool is_served = false;
    for (const NodeForSale *offer = purchase->offers;
         offer < purchase->offers + purchase->offer_count; offer++) {
        is_served |= offer->serves[target];
        if (offer->serves[target] && offer->is_filled)
            g_string_append_printf(wanted, "%s%s", wanted->len ? " or " : "", offer->name);
    }
    if (!is_served && measure->partition)
        document_finding(document, TONE_WARNING,
                         "No job of partition %s runs on the offered nodes.", measure->partition);
    else if (!is_served && measure->gpu_type)
        document_finding(document, TONE_WARNING, "No job with GPUs runs on the offered nodes.");
    else if (limit_share > 0.5)
        document_finding(
            document, TONE_WARNING,
            "Limits cause %s of the wait that is left%s%s, and more nodes do not lift them.",
            spell(document, CELL_SHARE, limit_share), measure->partition ? " in " : "",
            measure->partition ? measure->partition : "");
    else if (enough)
        document_finding(document, TONE_WARNING, "The %s has stopped falling: buying %s gives %s.",
                         measure->text, smaller, spell_value(document, purchase, enough, target));
    else if (!wanted->len)
        document_finding(document, TONE_WARNING,
                         "More of these nodes do not lower the %s: some already get no job.",
                         measure->text);
    else
        document_finding(document, TONE_PLAIN,
                         "The %s still falls, so a higher max= for %s may do.", measure->text,
                         wanted->str);
}

static void find_certainty(Document *document, const Purchase *purchase)
{
    const Mix *mixes = (const Mix *)purchase->mixes->data;
    int tried = 0, passed_over = 0;
    for (const Mix *mix = mixes; mix < mixes + purchase->mixes->len; mix++) {
        tried += mix->state != MIX_UNTRIED;
        passed_over += mix->state == MIX_UNTRIED && (!purchase->best || mix < purchase->best);
    }
    const char *total = spell(document, CELL_COUNT, purchase->mixes->len);
    if (passed_over)
        document_finding(document, TONE_PLAIN,
                         "%d of %s mixes were tried. %d others were passed over because a larger "
                         "one fails; --exhaustive tries them.",
                         tried, total, passed_over);
    else
        document_finding(document, TONE_PLAIN, "%d of %s mixes were tried%s.", tried, total,
                         purchase->best ? ", among them every cheaper one" : "");
}

static void find_harm(Document *document, const Purchase *purchase)
{
    const Mix *shown = shown_mix(purchase);
    g_autofree char *name = name_mix(purchase, shown);
    g_autofree char *where = shown->cost > 0 ? g_strconcat(" with ", name, NULL) : g_strdup("");
    if (purchase->lost_anyway > 0)
        document_finding(document, TONE_WARNING,
                         "Today and with the largest mix alike, the cluster loses %s. No mix is "
                         "blamed for those; a plain run says why they are lost.",
                         spell_count(document, purchase->lost_anyway, "job"));
    groups_find_waste(document, shown->result->figures, where);
    groups_find_exempted(document, shown->result->figures, where);
}

void purchase_add_findings(Document *document, const Purchase *purchase)
{
    const Mix *shown = shown_mix(purchase);
    find_harm(document, purchase);
    find_answer(document, purchase);
    bool all_unused = find_unused_offers(document, purchase);
    for (int i = 0; shown->state == MIX_MISSES && !all_unused && i < purchase->target_count; i++)
        if (!mix_meets(purchase, shown, i))
            find_remedy(document, purchase, i);
    find_without_purchase(document, purchase);
    find_certainty(document, purchase);
    if (purchase->replicates < 2)
        document_finding(document, TONE_WARNING,
                         "One replicate cannot tell the answer from luck; add --replicates 5.");
}
