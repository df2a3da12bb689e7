#include "sim/cli/repeats.h"

#include "sim/cli/options.h"
#include "sim/study/plan.h"

#include <string.h>

typedef struct {
    const Command *command;
    const GOptionEntry *entries;
    GHashTable *values; /* GOptionEntry -> what it was given */
} RepeatedOptions;

/* `option` is "--out" or "-o". */
static const GOptionEntry *find_entry(const GOptionEntry *entry, const char *option)
{
    while (option[1] == '-' ? strcmp(entry->long_name, option + 2) != 0
                            : entry->short_name != option[1])
        entry++;
    return entry;
}

static bool is_repeatable(const GOptionEntry *entry)
{
    return entry->arg == G_OPTION_ARG_STRING_ARRAY || entry->arg == G_OPTION_ARG_FILENAME_ARRAY ||
           g_str_has_suffix(entry->description, "(repeatable)");
}

static gboolean take(const char *option, const char *value, void *data, GError **error)
{
    const RepeatedOptions *repeats = data;
    const GOptionEntry *entry = find_entry(repeats->entries, option);
    const char *earlier = g_hash_table_lookup(repeats->values, entry);
    if (earlier && g_strcmp0(earlier, value) != 0 && !is_repeatable(entry))
        return fail(error, "--%s is given twice, as \"%s\" and \"%s\"; keep one", entry->long_name,
                    earlier, value);
    if (g_strcmp0(entry->long_name, repeats->command->overriding_option) == 0)
        g_hash_table_remove_all(repeats->values);
    g_hash_table_insert(repeats->values, (void *)entry, g_strdup(value));
    return true;
}

static bool check_settings(char *const *settings, GError **error)
{
    for (; settings && *settings; settings++)
        for (char *const *later = settings + 1; *later; later++)
            if (setting_replaces(*settings, *later))
                return fail(error, "a setting is given twice, as --set %s and --set %s; keep one",
                            *settings, *later);
    return true;
}

bool repeats_check(const Command *command, const GOptionEntry *entries, char **words,
                   GError **error)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    RepeatedOptions repeats = {command, entries, values};
    GOptionGroup *group = g_option_group_new("", "", "", &repeats, NULL);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        bool is_switch = entry->arg == G_OPTION_ARG_NONE || entry->flags & G_OPTION_FLAG_NO_ARG;
        const GOptionEntry watched[] = {{entry->long_name, entry->short_name,
                                         is_switch ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME,
                                         G_OPTION_ARG_CALLBACK, OPTION_CALLBACK(take)},
                                        {0}};
        g_option_group_add_entries(group, watched);
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_main_group(context, group);
    g_auto(GStrv) copy = g_strdupv(words);
    return g_option_context_parse_strv(context, &copy, error) &&
           check_settings(shared_options.overrides, error);
}
