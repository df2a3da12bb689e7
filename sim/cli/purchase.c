/* gresim purchase */
#include "sim/cli/options.h"
#include "sim/cli/plan_options.h"
#include "sim/cli/print.h"
#include "sim/cli/progress.h"
#include "sim/cli/study_options.h"
#include "sim/study/purchase_page.h"

static char **offers, **targets, *currency;
static gboolean exhaustive;

static void show_progress(void *progress, int done, int expected)
{
    progress_show(progress, done, expected);
}

static bool read_question(Purchase *purchase, GError **error)
{
    if (!offers || !targets || !shared_options.config)
        return fail(error,
                    "a search needs --config, --offer and --target; `gresim purchase --help` "
                    "has an example");
    for (char **offer = offers; *offer; offer++)
        if (!purchase_add_offer(purchase, *offer, error))
            return false;
    for (char **target = targets; *target; target++)
        if (!purchase_add_target(purchase, *target, error))
            return false;
    return true;
}

static Status run(const char *const *traces, GError **error)
{
    Progress progress = progress_begin("mixes");
    g_auto(Purchase) purchase = {.replicates = study_options.replicates,
                                 .threads = study_options.threads,
                                 .exhaustive = exhaustive,
                                 .currency = currency,
                                 .tried = show_progress,
                                 .self = &progress};
    g_auto(Inputs) inputs = {0};
    if (!study_options_check(error) || !print_check(traces, error) ||
        !print_check_table(purchase_tables, error) || !read_question(&purchase, error) ||
        !options_read_inputs(&inputs, traces, error))
        return STATUS_BAD_INPUT;
    g_autoptr(RunPlan) plan = options_plan(traces);
    bool searched = purchase_search(&purchase, &inputs, plan, error);
    progress_end(&progress);
    if (!searched)
        return STATUS_BAD_INPUT;
    g_autoptr(Document) document = document_new("What to buy");
    About about = inputs_about(&inputs, purchase.period);
    about.currency = currency;
    about.has_prices = true;
    about_describe(&about, document);
    purchase_describe(document, &purchase);
    return status_of(print_document(document, error));
}

static const GOptionEntry options[] = {
    {"offer", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &offers,
     "A node type: \"gpu05 price=30000 max=8\" (repeatable)", "OFFER"},
    {"target", 0, 0, G_OPTION_ARG_STRING_ARRAY, &targets,
     "Such as \"p95 wait in gpu under 2 hours\" (repeatable)", "TARGET"},
    {"currency", 0, 0, G_OPTION_ARG_STRING, &currency, "What the prices are in, such as EUR",
     "NAME"},
    {"exhaustive", 0, 0, G_OPTION_ARG_NONE, &exhaustive, "Try every mix"},
    {0},
};

const Command command_purchase = {
    .name = "purchase",
    .arguments = "TRACE...",
    .summary = "Find the cheapest new nodes that meet a wait target",
    .details = "An offer names an existing node, whose partitions and place in the network the\n"
               "new ones share, and price= for one. It may add max= (default 8), name=, and the\n"
               "attributes of a NodeName line in which they differ. A mix must meet every\n"
               "target, and lose no work.\n\n"
               "Example:\n"
               "  gresim purchase sacct.txt --config /etc/slurm --load 1.3 \\\n"
               "      --offer 'gpu01 price=60000' --offer 'gpu01 price=95000 Gres=gpu:a100:8' \\\n"
               "      --target 'p95 wait in gpu under 2 hours'\n",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .options = options,
    .groups = TAKES_STUDY_GROUPS,
    .run = run,
};
