/* gresim lint: known traps in a configuration. */
#include "configs/lint.h"
#include "sim/cli/options.h"
#include "sim/cli/print.h"

#include <stdio.h>

static const Column columns[] = {
    {"file", NULL, CELL_TEXT},
    {"line", NULL, CELL_COUNT},
    {"rule", NULL, CELL_TEXT},
    {"severity", NULL, CELL_TEXT},
    {"message", NULL, CELL_TEXT},
    {"consequence", NULL, CELL_TEXT},
    {NULL},
};

static bool print_json(const GArray *findings, GError **error)
{
    g_autoptr(Document) document = document_new("Lint");
    document_finding(document, findings->len ? TONE_WARNING : TONE_GOOD, "Found %s.",
                     spell_count(document, findings->len, "problem"));
    Table *table = document_table(document, "problems", LAYOUT_DATA, columns);
    EACH_VALUE (const LintFinding, finding, findings) {
        const LintRuleInfo *rule = &lint_rules[finding->rule];
        table_text(table, finding->file);
        table_number(table, finding->line);
        table_text(table, rule->name);
        table_text(table, rule->severity);
        table_text(table, finding->message);
        table_text(table, rule->consequence);
    }
    return print_document(document, error);
}

/* As a compiler does, so that an editor can go to the line. */
static void print_text(const GArray *findings)
{
    EACH_VALUE (const LintFinding, finding, findings) {
        const LintRuleInfo *rule = &lint_rules[finding->rule];
        printf("%s:%d: %s: %s [%s]\n    %s\n", finding->file, finding->line, rule->severity,
               rule->consequence, rule->name, finding->message);
    }
    if (!findings->len)
        puts("No problem found.");
}

static Status run(G_GNUC_UNUSED const char *const *arguments, GError **error)
{
    g_autoptr(Site) site = options_read_site(error);
    if (!site)
        return STATUS_BAD_INPUT;
    const GArray *findings = site_lint(site);
    if (!shared_options.json)
        print_text(findings);
    else if (!print_json(findings, error))
        return STATUS_BAD_INPUT;
    for (guint i = 0; i < findings->len; i++)
        if (g_str_equal(lint_rules[g_array_index(findings, LintFinding, i).rule].severity, "error"))
            return STATUS_FOUND_FAULT;
    return STATUS_DONE;
}

const Command command_lint = {
    .name = "lint",
    .arguments = "",
    .summary = "Check a configuration for known traps",
    .details = "Each finding names the file, the line, what follows from it and the fix. The exit\n"
               "status is 1 if Slurm 26.05 would refuse a setting or drain a node for it.\n"
               "\n"
               "Example:\n"
               "  gresim lint --config /etc/slurm\n",
    .groups = TAKES_CONFIG | TAKES_JSON,
    .run = run,
};
