/* The docs list what the tables hold. */
#include "configs/site/site.h"
#include "tests/test.h"

/* The page with each run of white space made one space. */
static char *page(const char *path)
{
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", text ? text : "", 0, 0);
    return g_strjoinv(" ", words);
}

static void check_table(const char *docs, const KeyTable *table)
{
    g_autoptr(GString) section = g_string_new(NULL);
    g_string_append_printf(section, "### %s - Modelled: `", table->title);
    for (const Key *key = table->modelled; key->name; key++)
        if (key == table->modelled || !g_str_equal(key->name, key[-1].name))
            g_string_append_printf(section, "%s%s", key == table->modelled ? "" : " ", key->name);
    g_string_append_c(section, '`');
    if (table->not_modelled)
        g_string_append_printf(section, " - Not modelled: `%s`", table->not_modelled);
    if (table->without_effect)
        g_string_append_printf(section, " - Without effect: `%s`", table->without_effect);
    CHECK_TEXT(strstr(docs, section->str) ? "" : section->str, "");
    for (const Key *key = table->modelled; key->name; key++)
        if (key->parse == as_options)
            check_table(docs, key->detail);
}

TEST(reference, lists_every_setting)
{
    g_autofree char *docs = page("docs/configuration.md");
    const KeyTable *tables[] = {&cluster_keys, &node_keys, &partition_keys,
                                &gres_keys,    &qos_keys,  &association_keys};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        check_table(docs, tables[i]);
}

TEST(reference, lists_every_lint_rule)
{
    g_autofree char *docs = page("docs/lint.md");
    for (const LintRuleInfo *rule = lint_rules; rule < lint_rules + LINT_RULES; rule++) {
        g_autofree char *row =
            g_strdup_printf("| `%s` | %s | %s |", rule->name, rule->severity, rule->consequence);
        CHECK_TEXT(strstr(docs, row) ? "" : row, "");
    }
}
