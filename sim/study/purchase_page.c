#include "sim/study/purchase_page.h"

#include "reports/pages/groups.h"
#include "reports/pages/overview.h"

const char *const purchase_tables[] = {"about",    "purchase", "targets",     "curve",
                                       "frontier", "mixes",    "assumptions", NULL};

static const char *verdict_on(const Purchase *purchase, const Mix *mix)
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

static const Mix *first_mix(const Purchase *purchase)
{
    return (const Mix *)purchase->mixes->data;
}

/* The answer, or else the largest. */
static const Mix *shown_mix(const Purchase *purchase)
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
    for (const Offer *offer = purchase->offers; offer < purchase->offers + purchase->offer_count;
         offer++) {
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
    for (const Offer *offer = purchase->offers; offer < purchase->offers + purchase->offer_count;
         offer++) {
        is_served |= offer->serves[target];
        if (offer->serves[target] && offer->is_filled)
            g_string_append_printf(wanted, "%s%s", wanted->len ? " or " : "", offer->name);
    }
    if (!is_served && measure->partition)
        document_finding(document, TONE_WARNING,
                         "No job of partition %s runs on the offered nodes.", measure->partition);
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

static void add_targets(Document *document, const Purchase *purchase)
{
    static const Column columns[] = {{"target"},
                                     {"limit", NULL, CELL_NUMBER},
                                     {"without", NULL, CELL_NUMBER},
                                     {"value", NULL, CELL_NUMBER},
                                     {"verdict"},
                                     {0}};
    const Mix *nothing = first_mix(purchase), *shown = shown_mix(purchase);
    Table *table = document_table(document, "targets", LAYOUT_DATA, columns);
    for (int i = 0; i < purchase->target_count; i++) {
        table_text(table, purchase->targets[i].measure.text);
        table_number(table, purchase->targets[i].limit);
        table_number(table, nothing->result ? nothing->result->values[i].mean : NAN);
        table_number(table, shown->result->values[i].mean);
        table_text(table, mix_meets(purchase, shown, i) ? "meets" : "misses");
    }
}

#define KEYS_OF(suffix)                                                                            \
    {                                                                                              \
        "cost" suffix, "value" suffix, "low" suffix, "high" suffix                                 \
    }

static const struct {
    const char *chart, *value, *low, *high;
} target_keys[MAX_TARGETS] = {KEYS_OF(""),   KEYS_OF("_2"), KEYS_OF("_3"), KEYS_OF("_4"),
                              KEYS_OF("_5"), KEYS_OF("_6"), KEYS_OF("_7"), KEYS_OF("_8")};

static const Figure waste_figures[] = {FIGURE_WASTED_CPU_HOURS, FIGURE_WASTED_GPU_HOURS};

static bool any_has(const Purchase *purchase, Figure figure)
{
    for (const Mix *mix = first_mix(purchase); mix < first_mix(purchase) + purchase->mixes->len;
         mix++)
        if (mix->result && mix->result->figures[figure] > 0)
            return true;
    return false;
}

/* People are shown waste and turnaround only if some mix wastes work. */
static Table *mix_table(Document *document, const Purchase *purchase, const char *key,
                        TableLayout layout)
{
    const Column columns[] = {{"mix", "Mix", CELL_TEXT},
                              {"cost", "Cost", cost_kind(purchase)},
                              {"lost_jobs", "Lost jobs", CELL_COUNT},
                              {0}};
    Table *table = document_table(document, key, layout, columns);
    bool is_alone = purchase->target_count == 1;
    for (int i = 0; i < purchase->target_count; i++) {
        const Measure *measure = &purchase->targets[i].measure;
        CellKind kind = measure_kind(measure);
        const char *heading = is_alone ? figure_columns[measure->figure].heading
                                       : g_string_chunk_insert(document->strings, measure->text);
        table_add_column(table, (Column){target_keys[i].value, heading, kind});
        table_add_column(table, (Column){target_keys[i].low, is_alone ? "95% from" : NULL, kind});
        table_add_column(table, (Column){target_keys[i].high, is_alone ? "to" : "at most", kind});
    }
    for (size_t i = 0; i < G_N_ELEMENTS(waste_figures); i++) {
        Column column = figure_columns[waste_figures[i]];
        column.heading = any_has(purchase, waste_figures[i]) ? column.heading : NULL;
        table_add_column(table, column);
    }
    Column turnaround = figure_columns[FIGURE_TURNAROUND];
    turnaround.heading = any_has(purchase, FIGURE_REQUEUED) ? turnaround.heading : NULL;
    table_add_column(table, turnaround);
    table_add_column(table, (Column){"verdict", "Verdict", CELL_TEXT});
    return table;
}

static void add_mix(Table *table, const Purchase *purchase, const Mix *mix)
{
    const MixResult *result = mix->result;
    g_autofree char *name = name_mix(purchase, mix);
    table_text(table, name);
    table_number(table, mix->cost);
    table_number(table, result ? result->lost_jobs : NAN);
    for (int i = 0; i < purchase->target_count; i++) {
        Interval value = result ? result->values[i] : (Interval){NAN, NAN, NAN};
        table_number(table, value.mean);
        table_number(table, value.low < 0 ? 0 : value.low);
        table_number(table, value.high);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(waste_figures); i++)
        table_number(table, result ? result->figures[waste_figures[i]] : NAN);
    table_number(table, result ? result->figures[FIGURE_TURNAROUND] : NAN);
    table_text(table, verdict_on(purchase, mix));
}

/* Whether the mix is below `lowest` for some target. It then lowers that. */
static bool sets_record(const Purchase *purchase, const Mix *mix, double *lowest)
{
    bool is_record = false;
    for (int i = 0; mix->state != MIX_LOSES_WORK && i < purchase->target_count; i++) {
        is_record |= mix->result->values[i].mean < lowest[i];
        lowest[i] = fmin(lowest[i], mix->result->values[i].mean);
    }
    return is_record;
}

static void add_mixes(Document *document, const Purchase *purchase)
{
    document_heading(document, "Cost against %s",
                     purchase->target_count == 1 ? purchase->targets->measure.text : "the targets");
    Table *curve = mix_table(document, purchase, "curve", LAYOUT_DATA);
    double lowest[MAX_TARGETS];
    for (int i = 0; i < purchase->target_count; i++) {
        g_autofree char *title =
            g_strconcat("What each sum buys: ", purchase->targets[i].measure.text, NULL);
        document_chart(document, &(Chart){target_keys[i].chart,
                                          title,
                                          CHART_CURVE,
                                          curve,
                                          {"cost", target_keys[i].value, target_keys[i].low,
                                           target_keys[i].high}});
        lowest[i] = INFINITY;
    }
    Table *frontier = mix_table(document, purchase, "frontier", LAYOUT_ROWS);
    Table *all = mix_table(document, purchase, "mixes", LAYOUT_DATA);
    for (const Mix *mix = first_mix(purchase); mix < first_mix(purchase) + purchase->mixes->len;
         mix++) {
        if (mix->state == MIX_UNTRIED)
            continue;
        add_mix(all, purchase, mix);
        if (sets_record(purchase, mix, lowest) ||
            (mix == shown_mix(purchase) && mix->state != MIX_LOSES_WORK)) {
            add_mix(curve, purchase, mix);
            add_mix(frontier, purchase, mix);
        }
    }
    document_prose(document,
                   "Beside the %s, these are the mixes tried that lose no work and beat every "
                   "cheaper one. Each "
                   "figure is the mean of %s, and meets a target only if its whole 95%% interval "
                   "does.",
                   purchase->best ? "answer" : "largest",
                   spell_count(document, purchase->replicates, "replicate"));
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

void purchase_describe(Document *document, const Purchase *purchase)
{
    const Mix *shown = shown_mix(purchase);
    const Notes *notes[] = {purchase->notes, NULL};
    overview_find_doubts(document, notes);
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
    add_order(document, purchase);
    add_targets(document, purchase);
    add_mixes(document, purchase);
    overview_add_notes(document, notes);
}
