#include "tests/configs/sites.h"

static GError *refusal;

static const char *hold(char **slot, char *text)
{
    g_free(*slot);
    return *slot = text;
}

Site *site_of(const char *files, ...)
{
    static Site *site;
    g_autoptr(GPtrArray) overrides = g_ptr_array_new();
    va_list arguments;
    va_start(arguments, files);
    do
        g_ptr_array_add(overrides, va_arg(arguments, char *));
    while (overrides->pdata[overrides->len - 1]);
    va_end(arguments);

    g_auto(GStrv) sections =
        g_regex_split_simple("^-- ", files, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    ConfigFile list[8];
    int count = 0;
    if (*sections[0])
        list[count++] = (ConfigFile){"slurm.conf", sections[0]};
    for (char **section = sections + 1; *section; section++) {
        char *text = strchr(*section, '\n');
        *text = '\0';
        list[count++] = (ConfigFile){*section, text + 1};
    }
    site_free(site);
    g_clear_error(&refusal);
    ConfigSource source = {NULL, list, count, (const char *const *)overrides->pdata};
    return site = site_read(&source, &refusal);
}

const char *last_refusal(void)
{
    return refusal ? refusal->message : "";
}

const char *notes_of(const Site *site)
{
    static char *held;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < site->notes->list->len; i++) {
        const Note *note = site->notes->list->pdata[i];
        g_string_append_printf(text, "%s: %s\n", note_kind_name(note->kind), note->text);
    }
    return hold(&held, g_string_free(text, false));
}

const char *names_of(const Site *site, const NodeSet *nodes)
{
    static char *held;
    return hold(&held, cluster_format_nodes(&site->cluster, nodes));
}

const NodeKind *kind_of(const Site *site, const char *node)
{
    return site->cluster.nodes[cluster_find_node(&site->cluster, node)].kind;
}

const char *units_of(const Site *site, const char *node)
{
    static char *held;
    const NodeKind *kind = kind_of(site, node);
    GString *text = g_string_new(NULL);
    for (int i = 0; i < kind->unit_count; i++) {
        const GresUnit *unit = &kind->units[i];
        g_string_append_printf(text, "%s%s%s%s %d #%d S%d", i ? ", " : "", unit->name,
                               unit->type ? ":" : "", unit->type ? unit->type : "",
                               (int)unit->count, unit->index, (int)unit->sockets);
    }
    return hold(&held, g_string_free(text, false));
}
