#include "reports/pages/waits.h"

#include "reports/pages/groups.h"

const char *reason_meaning(Document *document, const Reason *reason)
{
    static const char *const by_name[][2] = {
        {"None", "it could start, but the trace never saw it run"},
        {"Priority", "other jobs were ahead, or the scheduler had not come round"},
        {"Resources", "the job was next, but its nodes were not free"},
        {"Licenses", "the licences were in use"},
        {"Dependency", "a job that it depends on had not ended"},
        {"BeginTime", "its begin time or a recorded hold had not passed"},
        {"JobArrayTaskLimit", "its array ran as many tasks as it may"},
    };
    static const char *const by_cause[] = {[CAUSE_QUEUE] = "other jobs were in the way",
                                           [CAUSE_LIMIT] = "a limit held it",
                                           [CAUSE_NODES] = "nodes were down or reserved",

                                           [CAUSE_OWN] = "its own terms held it"};
    if (reason->cause == CAUSE_SCHEDULER)
        return spell_format(document, "it had room, but %s kept it from being tried",
                            reason->detail);
    for (size_t i = 0; i < G_N_ELEMENTS(by_name); i++)
        if (strcmp(reason->name, by_name[i][0]) == 0)
            return by_name[i][1];
    return by_cause[reason->cause];
}

static void find_cap(Document *document, const ReasonTotal *total, double share)
{
    const double worth_telling = 0.1;
    if (total->reason->cause == CAUSE_SCHEDULER && share >= worth_telling)
        document_finding(document, TONE_WARNING,
                         "For %s of their pending time, jobs had room but the scheduler did not "
                         "try them, because of %s.",
                         spell(document, CELL_SHARE, share), total->reason->detail);
}

static void add_reasons(const Waits *waits, Document *document)
{
    static const Column columns[] = {{"reason", "Pending reason"},
                                     {"jobs", "Jobs", CELL_COUNT},
                                     {"job_hours", "Job-hours", CELL_NUMBER},
                                     {"share", "Share", CELL_SHARE},
                                     {"meaning", "Meaning"},
                                     {0}};
    g_autoptr(GList) totals = waits_reason_totals(waits);
    double seconds = 0;
    for (const GList *link = totals; link; link = link->next)
        seconds += (double)((const ReasonTotal *)link->data)->seconds;
    Table *table = document_table(document, "pending_reasons", LAYOUT_ROWS, columns);
    for (const GList *link = totals; link; link = link->next) {
        const ReasonTotal *total = link->data;
        table_text(table, total->reason->name);
        table_number(table, (double)total->jobs);
        table_number(table, (double)total->seconds / HOUR_S);
        table_number(table, ratio((double)total->seconds, seconds));
        table_text(table, reason_meaning(document, total->reason));
        find_cap(document, total, (double)total->seconds / seconds);
    }
}

static void add_longest(const Waits *waits, Document *document)
{
    static const Column columns[] = {{"job_id", "Longest waits"},
                                     {"name", "Name"},
                                     {"user", "User"},
                                     {"partition", "Partition"},
                                     {"cpus", "CPUs", CELL_COUNT},
                                     {"gpus", "GPUs", CELL_NUMBER},
                                     {"wait_s", "Wait", CELL_SECONDS},
                                     {0}};
    Table *table = document_table(document, "longest_waits", LAYOUT_ROWS, columns);
    for (int i = 0; i < LONGEST_COUNT && waits->longest[i].row; i++)
        table_add_rows(table, database_query(waits->run->database, "longest_waits", "i",
                                             waits->longest[i].row));
    if (table_row_count(table))
        document_prose(document, "To see why a job waited: gresim explain %s %s",
                       spell_word(document, waits->run->database->path),
                       spell_word(document, table_cell(table, 0, 0)->text));
}

static void find_worst_group(Document *document, const Summary *summary, Grouping grouping,
                             const char *phrase)
{
    const double *all = summary_figures(summary);
    int count = 0;
    const Group *groups = summary_groups(summary, grouping, &count), *worst = NULL;
    for (const Group *group = groups; group < groups + count; group++)
        if (group->figures[FIGURE_MEAN_WAIT] > (worst ? worst->figures : all)[FIGURE_MEAN_WAIT])
            worst = group;
    if (worst && worst->figures[FIGURE_MEAN_WAIT] > 1.25 * all[FIGURE_MEAN_WAIT])
        document_finding(document, TONE_PLAIN, "Waits were longest %s %s: %s on average, over %s.",
                         phrase, worst->name,
                         spell(document, CELL_SECONDS, worst->figures[FIGURE_MEAN_WAIT]),
                         spell_count(document, worst->figures[FIGURE_STARTED], "job"));
}

void waits_describe(const Waits *waits, Document *document, const Summary *summary)
{
    static const struct {
        Grouping grouping;
        const char *chart, *title;
    } parts[] = {{BY_SIZE, "waits-by-size", "Waits by job size"},
                 {BY_ACCOUNT, "waits-by-account", "Waits by account"}};
    const FigureSet shown = FIGURE_BIT(JOBS) | FIGURE_BIT(LOST_JOBS) | FIGURE_BIT(MEAN_WAIT) |
                            FIGURE_BIT(MEDIAN_WAIT) | FIGURE_BIT(P95_WAIT) |
                            FIGURE_BIT(LIMIT_WAIT) | FIGURE_BIT(CPU_HOURS) | FIGURE_BIT(GPU_HOURS);
    find_worst_group(document, summary, BY_PARTITION, "in partition");
    find_worst_group(document, summary, BY_SIZE, "for jobs of");
    document_heading(document, "Waits");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        Table *table = groups_add_table(document, summary, parts[i].grouping, shown);
        groups_add_chart(document, table, parts[i].chart, parts[i].title);
    }
    groups_add_table(document, summary, BY_USER, shown)->layout = LAYOUT_DATA;
    add_reasons(waits, document);
    add_longest(waits, document);
}
