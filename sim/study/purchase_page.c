#include "sim/study/purchase_page.h"

#include "reports/pages/overview.h"
#include "sim/study/purchase_findings.h"

const char *const purchase_tables[] = {"about",    "purchase", "targets",     "curve",
                                       "frontier", "mixes",    "assumptions", NULL};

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
    double lowest[MAX_TARGETS] = {0};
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

void purchase_describe(Document *document, const Purchase *purchase)
{
    const Notes *notes[] = {purchase->notes, NULL};
    overview_find_doubts(document, notes);
    purchase_add_findings(document, purchase);
    add_order(document, purchase);
    add_targets(document, purchase);
    add_mixes(document, purchase);
    overview_add_notes(document, notes);
}
