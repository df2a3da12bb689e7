/* gresim compare */
#include "reports/pages/compare.h"
#include "configs/differences.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"
#include "sim/study/replicate.h"
#include "sim/study/restore.h"

enum { NOT_GIVEN = G_MININT, USUAL_REPLICATES = 10, FEWEST_REPLICATES = 4, MAX_REPLICATES = 10000 };

/* Unless asked to, compare replays no more jobs than this of either run. */
enum { CLUSTER_JOB_BUDGET = 1000000, POOL_JOB_BUDGET = 10000000 };

static int replicates = NOT_GIVEN, seed = 1;

static int64_t affordable_replicates(const StoredRun *run)
{
    return (run->is_pool ? POOL_JOB_BUDGET : CLUSTER_JOB_BUDGET) / MAX(run->job_count, 1);
}

static bool replicate(Comparison *comparison, GError **error)
{
    Side *sides = comparison->sides;
    int64_t affordable =
        MIN(affordable_replicates(sides[0].run), affordable_replicates(sides[1].run));
    if (replicates == NOT_GIVEN && affordable < FEWEST_REPLICATES)
        return fail(error, "these runs are large; add --replicates 10 to tell change from noise");
    int count = replicates == NOT_GIVEN ? (int)MIN(affordable, USUAL_REPLICATES) : replicates;
    for (int i = 0; i < 2 && count; i++) {
        g_autofree Observer *watchers = comparison_watch(comparison, i, count);
        sides[i].replicates = replicate_stored_run(sides[i].run->database, seed, count,
                                                   sides[i].period, watchers, error);
        if (!sides[i].replicates)
            return false;
    }
    return true;
}

/* NULL if a run keeps no configuration, as under --anonymize. */
static GArray *changed_settings(const StoredRun *a, const StoredRun *b)
{
    g_autoptr(Site) first = restore_site(a->database, NULL),
                    second = restore_site(b->database, NULL);
    return first && second ? site_differences(first, second) : NULL;
}

static bool compare(const StoredRun *a, const StoredRun *b, GError **error)
{
    g_autoptr(Comparison) comparison = comparison_new(a, b, error);
    g_autoptr(GError) obstacle = NULL;
    /* If the replicates were not asked for and cannot be run, the comparison goes on without
     * them. */
    if (!comparison ||
        (!replicate(comparison, replicates == NOT_GIVEN ? &obstacle : error) && !obstacle))
        return false;
    g_autoptr(GArray) settings = changed_settings(a, b);
    g_autoptr(Document) document = compare_runs(comparison, settings);
    if (obstacle)
        document_finding(document, TONE_WARNING, "There are no intervals: %s.", obstacle->message);
    return database_check(a->database, error) && database_check(b->database, error) &&
           print_document(document, error);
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
    return status_of(b && compare(a, b, error));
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
    .details = "Lost and wasted work comes first. Each row of winners and losers has the same\n"
               "jobs on both sides. Both runs are replayed from their databases with run times\n"
               "moved by a second, under the same seeds; a change whose 95% interval holds zero\n"
               "is called noise. A run goes by its `run --name`, or by its file's name.\n\n"
               "Example:\n"
               "  gresim compare today.db proposal.db --html change.html\n",
    .min_arguments = 2,
    .max_arguments = 2,
    .options = options,
    .groups = TAKES_DOCUMENT | TAKES_JSON | TAKES_FORCE,
    .run = run,
};
