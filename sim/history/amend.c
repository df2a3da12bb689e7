#include "sim/history/amend.h"

#include "sim/history/attracted.h"
#include "text/units.h"

#include <inttypes.h>

static void (*const kinds[])(Amendments *amendments) = {
    amend_retired_nodes, amend_moves,      amend_outages,  amend_updates, amend_larger_nodes,
    amend_ceilings,      amend_partitions, amend_accounts, amend_limits,  amend_reservations,
};

void amend_note(Amendments *amendments, NoteKind kind, int64_t count, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(amendments->text, "\n# %s (%" PRId64 "): %s\n", note_kind_name(kind),
                           count, g_strdelimit(text, "\r\n", ' '));
}

void amend_line(Amendments *amendments, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(amendments->text, format, arguments);
    va_end(arguments);
    g_string_append_c(amendments->text, '\n');
    g_ptr_array_set_size(amendments->values, 0);
}

static const char *keep_value(Amendments *amendments, char *value)
{
    g_ptr_array_add(amendments->values, value);
    return value;
}

const char *amend_name(Amendments *amendments, const char *name)
{
    const char *quote = !*name || strpbrk(name, " \t\r\n\f\v=\"") ? "\"" : "";
    GString *value = g_string_new(quote);
    for (; *name; name++) {
        if (strchr("#\\", *name))
            g_string_append_c(value, '\\');
        g_string_append_c(value, strchr("\r\n\"", *name) ? '_' : *name);
    }
    return keep_value(amendments, g_string_free(g_string_append(value, quote), false));
}

const char *amend_time(Amendments *amendments, Time time)
{
    g_autofree char *text = format_time(time);
    return keep_value(amendments, g_strconcat(text, "Z", NULL));
}

static bool amend_site(Site **site, const Trace *trace, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    Dumps dumps = site_read_dumps(*site);
    g_autoptr(PastNodes) past = past_nodes_new(*site, trace, &dumps);
    if (!past->all.count) /* with no history to explain, slurm.conf outranks a dump */
        g_array_set_size(dumps.updates, 0);
    Amendments amendments = {.site = *site,
                             .trace = trace,
                             .text = text,
                             .values = values,
                             .past = past,
                             .dumps = &dumps};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        kinds[i](&amendments);
    if (!text->len)
        return true;
    g_string_prepend(text, "# Where the recorded history shows that the site was not as today.\n");
    Site *amended = site_amend(*site, text->str, error);
    if (amended) {
        site_free(*site);
        *site = amended;
    }
    return amended != NULL;
}

bool history_amend(Site **site, Trace *trace, GError **error)
{
    if (!amend_site(site, trace, error))
        return false;
    attracted_jobs_release(*site, trace);
    return true;
}
