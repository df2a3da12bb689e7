/* The files of a site, each after a line "-- NAME --". A file named `set` holds overrides. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) sections = g_strsplit(size ? text : "", "\n-- ", -1);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(ConfigFile));
    g_auto(GStrv) overrides = NULL;
    for (char **section = sections; *section; section++) {
        char *end = strstr(*section, " --\n");
        if (!end)
            continue;
        *end = '\0';
        ConfigFile file = {*section, end + strlen(" --\n"), .first_line = 1};
        if (strcmp(file.name, "set") == 0 && !overrides)
            overrides = g_strsplit(file.text, "\n", -1);
        else
            g_array_append_val(files, file);
    }
    ConfigSource source = {.files = (const ConfigFile *)files->data,
                           .file_count = (int)files->len,
                           .overrides = (const char *const *)overrides};
    G_GNUC_UNUSED g_autoptr(Site) site = site_read(&source, NULL);
    return 0;
}
