#include "reports/store/holding.h"

#include <stdlib.h>

/* "0-3,8", up to the first character that belongs to no range; `width` numbers make one member. */
static void add_ranges(CoreSet *set, const char *text, int width)
{
    for (char *end = NULL; g_ascii_isdigit(*text); text = end + (*end == ',')) {
        long first = strtol(text, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        for (long member = first / width; member <= last / width && member < MAX_CORES; member++)
            coreset_add(set, (int)member);
    }
}

CoreSet holding_cores(const StoredKind *kind, const StoredShare *holding)
{
    CoreSet cores = {0};
    add_ranges(&cores, holding->cpu_ids ? holding->cpu_ids : "", kind->threads_per_core);
    return cores;
}

/* "2/4,0/4": a part for each GPU that is shared. */
static void add_parts(CoreSet *gpus, const StoredKind *kind, const char *text)
{
    for (int i = 0; i < (int)MIN(kind->gpus->len, MAX_CORES) && g_ascii_isdigit(*text); i++) {
        if (!g_array_index(kind->gpus, StoredGpu, i).is_shared)
            continue;
        if (*text != '0')
            coreset_add(gpus, i);
        text += strcspn(text, ",)");
        text += *text == ',';
    }
}

CoreSet holding_gpus(const StoredKind *kind, const StoredShare *holding)
{
    CoreSet indices = {0}, gpus = {0};
    g_auto(GStrv) entries = g_strsplit(holding->gres ? holding->gres : "", "),", -1);
    for (char **entry = entries; *entry; entry++) {
        const char *list = strchr(*entry, '(');
        if (list && g_str_has_prefix(*entry, "gpu:") && g_str_has_prefix(list, "(IDX:"))
            add_ranges(&indices, list + strlen("(IDX:"), 1);
        else if (list)
            add_parts(&gpus, kind, list + 1);
    }
    for (int i = 0; i < (int)MIN(kind->gpus->len, MAX_CORES); i++) {
        int index = g_array_index(kind->gpus, StoredGpu, i).index;
        if (index >= 0 && index < MAX_CORES && coreset_has(&indices, index))
            coreset_add(&gpus, i);
    }
    return gpus;
}
