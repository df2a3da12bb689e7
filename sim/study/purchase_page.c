#include "sim/study/purchase_page.h"

#include "reports/pages/overview.h"

const char *const purchase_tables[] = {"purchase", "curve",       "frontier",
                                       "mixes",    "assumptions", NULL};

static const char *verdict_on(const Purchase *purchase, const Mix *mix)
{
    if (mix->state == MIX_MEETS)
        return mix == purchase->best ? "cheapest" : "meets";
    if (mix->state == MIX_LOSES_WORK)
        return "loses work";
    return mix->value.mean <= purchase->limit ? "not sure" : "misses";
}

static char *name_mix(const Purchase *purchase, const Mix *mix)
{
    GString *name = g_string_new(NULL);
    for (int i = 0; i < purchase->offer_count; i++)
        if (mix->counts[i])
            g_string_append_printf(name, "%s%d x %s", name->len ? " + " : "", mix->counts[i],
                                   purchase->offers[i].name);
    return g_string_free(name->len ? name : g_string_append(name, "nothing"), FALSE);
}

static CellKind cost_kind(const Purchase *purchase)
{
    for (int i = 0; i < purchase->offer_count; i++)
        if (purchase->offers[i].price != floor(purchase->offers[i].price))
            return CELL_NUMBER;
    return CELL_COUNT;
}

static void find_answer(Document *document, const Purchase *purchase)
{
    const Mix *mixes = (const Mix *)purchase->mixes->data, *best = purchase->best;
    const Mix *shown = best ? best : &mixes[purchase->mixes->len - 1];
    CellKind kind = measure_kind(&purchase->measure);
    g_autofree char *name = name_mix(purchase, shown);
    const char *value = spell(document, kind, shown->value.mean);
    const char *limit = spell(document, kind, purchase->limit);
    if (best == mixes)
        document_finding(document, TONE_GOOD,
                         "Buy nothing: the %s is %s already, against a target of %s.",
                         purchase->measure.text, value, limit);
    else if (best)
        document_finding(document, TONE_GOOD,
                         "Buy %s, at a cost of %s: the %s is then %s, against a target of %s.",
                         name, spell(document, cost_kind(purchase), best->cost),
                         purchase->measure.text, value, limit);
    else if (shown->state == MIX_LOSES_WORK)
        document_finding(document, TONE_WARNING, "No mix will do: even %s loses %s.", name,
                         spell_count(document, shown->lost_jobs, "job"));
    else
        document_finding(document, TONE_WARNING,
                         "No mix is sure to meet the target of %s: even with %s, the %s is %s. "
                         "Raise max=, or see in a report whether limits hold the jobs.",
                         limit, name, purchase->measure.text, value);
    if (shown != mixes && mixes->state == MIX_MISSES)
        document_finding(document, TONE_PLAIN, "Without a purchase it is %s.",
                         spell(document, kind, mixes->value.mean));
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

static void add_order(Document *document, const Purchase *purchase)
{
    const Column columns[] = {{"offer", "Offer", CELL_TEXT},
                              {"nodes", "Nodes", CELL_COUNT},
                              {"cost", "Cost", cost_kind(purchase)},
                              {"option", "To replay it", CELL_COMMAND},
                              {0}};
    bool buys = purchase->best && purchase->best->cost > 0;
    document_heading(document, "The purchase");
    Table *table = document_table(document, "purchase", buys ? LAYOUT_ROWS : LAYOUT_DATA, columns);
    for (int i = 0; buys && i < purchase->offer_count; i++) {
        int count = purchase->best->counts[i];
        g_autofree char *override = offer_override(&purchase->offers[i], count);
        g_autofree char *quoted = g_shell_quote(override);
        table_text(table, purchase->offers[i].name);
        table_number(table, count);
        table_number(table, count * purchase->offers[i].price);
        g_autofree char *option = count ? g_strconcat("--set ", quoted, NULL) : NULL;
        table_text(table, option);
    }
}

static Table *mix_table(Document *document, const Purchase *purchase, const char *key,
                        TableLayout layout)
{
    CellKind kind = measure_kind(&purchase->measure);
    const Column columns[] = {{"mix", "Mix", CELL_TEXT},
                              {"cost", "Cost", cost_kind(purchase)},
                              {"lost_jobs", "Lost jobs", CELL_COUNT},
                              {"value", figure_columns[purchase->measure.figure].heading, kind},
                              {"low", "95% from", kind},
                              {"high", "to", kind},
                              {"verdict", "Verdict", CELL_TEXT},
                              {0}};
    return document_table(document, key, layout, columns);
}

static void add_mix(Table *table, const Purchase *purchase, const Mix *mix)
{
    g_autofree char *name = name_mix(purchase, mix);
    const double numbers[] = {mix->cost, mix->lost_jobs, mix->value.mean, MAX(0, mix->value.low),
                              mix->value.high};
    table_text(table, name);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        table_number(table, numbers[i]);
    table_text(table, verdict_on(purchase, mix));
}

static void add_mixes(Document *document, const Purchase *purchase)
{
    document_heading(document, "Cost against %s", purchase->measure.text);
    Table *curve = mix_table(document, purchase, "curve", LAYOUT_DATA);
    document_chart(
        document,
        &(Chart){
            "cost", "What each sum buys", CHART_CURVE, curve, {"cost", "value", "low", "high"}});
    Table *frontier = mix_table(document, purchase, "frontier", LAYOUT_ROWS);
    Table *all = mix_table(document, purchase, "mixes", LAYOUT_DATA);
    const Mix *mixes = (const Mix *)purchase->mixes->data;
    double lowest = INFINITY;
    for (const Mix *mix = mixes; mix < mixes + purchase->mixes->len; mix++) {
        if (mix->state == MIX_UNTRIED)
            continue;
        add_mix(all, purchase, mix);
        if (mix == purchase->best || (mix->state != MIX_LOSES_WORK && mix->value.mean < lowest)) {
            add_mix(curve, purchase, mix);
            add_mix(frontier, purchase, mix);
            lowest = MIN(lowest, mix->value.mean);
        }
    }
    document_prose(document,
                   "These are the mixes tried that lose no work and beat every cheaper one. Each "
                   "figure is the mean of %s, and meets the target only if its whole 95%% interval "
                   "does.",
                   spell_count(document, purchase->replicates, "replicate"));
}

void purchase_describe(Document *document, const Purchase *purchase)
{
    if (purchase->lost_anyway > 0)
        document_finding(document, TONE_WARNING,
                         "Today and with the largest mix alike, the cluster loses %s. No mix is "
                         "blamed for those; a plain run says why they are lost.",
                         spell_count(document, purchase->lost_anyway, "job"));
    find_answer(document, purchase);
    find_certainty(document, purchase);
    if (purchase->replicates < 2)
        document_finding(document, TONE_WARNING,
                         "One replicate cannot tell the answer from luck; add --replicates 5.");
    add_order(document, purchase);
    add_mixes(document, purchase);
    overview_add_notes(document, (const Notes *[]){purchase->notes, NULL});
}
