#include "reports/pages/about.h"

#include "model/version.h"

About about_site(const Site *site, Period period)
{
    const Cluster *cluster = &site->cluster;
    return (About){cluster->is_pool ? NULL : cluster->name, site->release, SLURM_RULES_RELEASE,
                   .period = period};
}

About about_stored_run(const StoredRun *run)
{
    return (About){run->is_pool ? NULL : run->cluster, run->release,
                   run->is_history ? NULL : run->rules, .period = run->period};
}

char *stored_run_name(const StoredRun *run)
{
    g_auto(GStrv) given = database_option(run->database, "name");
    char *name = given[0] ? g_strdup(given[0]) : g_path_get_basename(run->database->path);
    if (!given[0] && g_str_has_suffix(name, ".db") && strlen(name) > strlen(".db"))
        name[strlen(name) - strlen(".db")] = '\0';
    return name;
}

static void append_period(GString *line, Document *document, const About *about)
{
    Period period = about->period;
    const char *from = spell(document, CELL_TIME, (double)period.from);
    if (period.to == TIME_NEVER)
        g_string_append_printf(line, " Period from %s until the last job%s ends.", from,
                               about->has_reference ? " of the reference" : "");
    else
        g_string_append_printf(line, " Period %s to %s%s.", from,
                               spell(document, CELL_TIME, (double)period.to),
                               is_calendar_time((double)period.from) ? "" : " s of the trace");
}

void about_describe(const About *about, Document *document)
{
    static const Column columns[] = {{"cluster"},
                                     {"from", NULL, CELL_TIME},
                                     {"to", NULL, CELL_TIME},
                                     {"slurm_release"},
                                     {"rules_release"},
                                     {"currency"},
                                     {0}};
    Table *table = document_table(document, "about", LAYOUT_FACTS, columns);
    table_text(table, about->cluster);
    table_number(table, time_amount(about->period.from));
    table_number(table, time_amount(about->period.to));
    table_text(table, about->release);
    table_text(table, about->rules);
    table_text(table, about->currency);

    g_autoptr(GString) line = g_string_new(about->cluster ? NULL : "A pool of processors");
    if (is_own_name(about->cluster))
        g_string_append_printf(line, "Cluster %s", about->cluster);
    else if (about->cluster)
        g_string_append(line, "An unnamed cluster");
    if (about->release)
        g_string_append_printf(line, ", which runs Slurm %s", about->release);
    append_period(g_string_append_c(line, '.'), document, about);
    if (about->rules && about->cluster)
        g_string_append_printf(line, " Rules of Slurm %s.", about->rules);
    if (about->has_prices)
        g_string_append_printf(line, " Prices in %s.",
                               about->currency ? about->currency : "the currency of the offers");
    document_subtitle(document, line->str);
}
