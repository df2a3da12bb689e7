/* gresim compare */
#include "reports/pages/compare.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"
#include "sim/study/replicate.h"

enum { NOT_GIVEN = G_MININT, USUAL_REPLICATES = 10, FEWEST_REPLICATES = 4, MAX_REPLICATES = 10000 };

/* Unless asked to, compare replays no more jobs than this of either run. */
enum { JOB_BUDGET = 2000000 };

static int replicates = NOT_GIVEN, seed = 1;

static int replicate_count(const StoredRun *a, const StoredRun *b)
{
    if (replicates != NOT_GIVEN)
        return replicates;
    bool can_replay = (!a->anonymized || a->is_pool) && (!b->anonymized || b->is_pool);
    int64_t affordable = JOB_BUDGET / MAX(MAX(a->job_count, b->job_count), 1);
    return can_replay && affordable >= FEWEST_REPLICATES ? (int)MIN(affordable, USUAL_REPLICATES)
                                                         : 0;
}

static bool compare(const StoredRun *a, const StoredRun *b, GError **error)
{
    int count = replicate_count(a, b);
    bool what_if = stored_run_is_what_if(a->database) || stored_run_is_what_if(b->database);
    g_autoptr(GPtrArray) of_a = NULL, of_b = NULL;
    if (count &&
        (!(of_a = replicate_stored_run(a->database, seed, count, BY_USER, what_if, error)) ||
         !(of_b = replicate_stored_run(b->database, seed, count, BY_USER, what_if, error))))
        return false;
    g_autoptr(Document) document = compare_runs(&(Side){a, of_a}, &(Side){b, of_b}, error);
    if (document && !count && replicates == NOT_GIVEN)
        document_finding(
            document, TONE_WARNING, "No replicates were run, as %s.",
            a->anonymized || b->anonymized
                ? "an anonymized run holds no configuration"
                : "these runs are large; add --replicates 10 to tell change from noise");
    return document && print_document(document, error);
}

static bool check_options(const char *const *arguments, GError **error)
{
    if (replicates != NOT_GIVEN && replicates != 0 &&
        (replicates < 2 || replicates > MAX_REPLICATES))
        return fail(error, "--replicates %d gives no interval; try 2 to %d, or 0 for none",
                    replicates, MAX_REPLICATES);
    if (seed < 1 || seed > G_MAXINT - MAX_REPLICATES)
        return fail(error, "--seed %d is out of range; try 1 to %d", seed,
                    G_MAXINT - MAX_REPLICATES);
    return print_check(arguments, error);
}

static Status run(const char *const *arguments, GError **error)
{
    g_autoptr(StoredRun) a =
        check_options(arguments, error) ? stored_open(arguments[0], error) : NULL;
    g_autoptr(StoredRun) b = a ? stored_open(arguments[1], error) : NULL;
    return b && compare(a, b, error) ? STATUS_DONE : STATUS_BAD_INPUT;
}

static const GOptionEntry options[] = {
    {"replicates", 0, 0, G_OPTION_ARG_INT, &replicates,
     "Replay each run this often (default 10; fewer if large)", "N"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &seed, "The first replicate's seed (default 1)", "N"},
    {0},
};

const Command command_compare = {
    .name = "compare",
    .arguments = "A.db B.db",
    .summary = "Show who wins and loses between two runs, and what is only noise",
    .details = "Lost work comes first. Both runs are replayed from their databases with run\n"
               "times moved by a second, under the same seeds; a change whose 95% interval holds\n"
               "zero is called noise.\n\n"
               "Example:\n"
               "  gresim compare today.db proposal.db --html change.html\n",
    .min_arguments = 2,
    .max_arguments = 2,
    .options = options,
    .groups = TAKES_DOCUMENT | TAKES_JSON | TAKES_FORCE,
    .run = run,
};
