#include "workloads/sbatch/values.h"

#include "text/units.h"

#include <string.h>

const char *const hint_words[] = {
    "", "multithread", "nomultithread", "compute_bound", "memory_bound", NULL};
const char *const distribution_words[] = {"",      "block",     "cyclic", "fcyclic",
                                          "plane", "arbitrary", NULL};
const char *const packing_words[] = {"", "Pack", "NoPack", NULL};
const char *const sharing_words[] = {"", "oversubscribe", "exclusive", "user", "mcs", "topo", NULL};
const char *const binding_words[] = {"", "enforce-binding", "disable-binding", NULL};

typedef struct {
    int64_t first, last, step;
} Range;

/* "3", "3-9" or "3-9:2". */
static bool parse_range(char *text, int64_t max, Range *range)
{
    const char *first = strsep(&text, "-"), *last = strsep(&text, ":");
    range->step = 1;
    return parse_count(first, &range->first) && parse_count(last ? last : first, &range->last) &&
           (!text || parse_integer(text, 1, max, &range->step)) && range->first <= range->last &&
           range->last <= max;
}

static int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void sort_without_repeats(GArray *numbers)
{
    g_array_sort(numbers, by_value);
    int *values = &g_array_index(numbers, int, 0);
    guint kept = 0;
    for (guint i = 0; i < numbers->len; i++)
        if (!kept || values[i] != values[kept - 1])
            values[kept++] = values[i];
    g_array_set_size(numbers, kept);
}

static bool add_tasks(GArray *tasks, char *list, GError **error)
{
    for (char *item; (item = strsep(&list, ","));) {
        Range range;
        if (!parse_range(item, MAX_ARRAY_INDEX, &range))
            return fail(error, "expected task ids up to %d, such as 1,4-9:2%%3", MAX_ARRAY_INDEX);
        if (tasks->len + (range.last - range.first) / range.step >= MAX_ARRAY_TASKS)
            return fail(error, "it has more than %d tasks, the limit", MAX_ARRAY_TASKS);
        for (int task = (int)range.first; task <= range.last; task += (int)range.step)
            g_array_append_val(tasks, task);
    }
    return true;
}

GArray *array_parse(const char *text, int *throttle, GError **error)
{
    g_autofree char *copy = g_strdup(text);
    char *rest = g_strstrip(g_strdelimit(copy, "[]", ' '));
    char *list = g_strchomp(strsep(&rest, "%"));
    int64_t at_once = 0;
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(int));
    if ((rest && !parse_integer(rest, 0, INT_MAX, &at_once) &&
         !fail(error, "expected a number after %%")) ||
        !add_tasks(tasks, list, error)) {
        g_prefix_error(error, "invalid job array \"%.40s\": ", text);
        return NULL;
    }
    sort_without_repeats(tasks);
    *throttle = (int)at_once;
    return g_steal_pointer(&tasks);
}

bool nodes_parse(Request *request, const char *text)
{
    enum { MAX_NODE_COUNT = 1 << 24 };
    g_autofree char *copy = g_strdup(text);
    request->min_nodes = MAX_NODE_COUNT;
    request->max_nodes = 0;
    for (char *list = g_strstrip(copy), *item; (item = strsep(&list, ","));) {
        Range range;
        if (!parse_range(item, MAX_NODE_COUNT, &range) || !range.first)
            return false;
        range.last -= (range.last - range.first) % range.step;
        request->min_nodes = MIN(request->min_nodes, (int)range.first);
        request->max_nodes = MAX(request->max_nodes, (int)range.last);
    }
    return true;
}

GresRequest *gres_entry(Request *request, const char *name, const char *type)
{
    name = intern(name);
    type = intern(type);
    for (int i = 0; i < request->gres_count; i++)
        if (request->gres[i].name == name && request->gres[i].type == type)
            return &request->gres[i];
    if (request->gres_count == MAX_GRES_REQUESTS)
        return NULL;
    request->gres[request->gres_count] = (GresRequest){.name = name, .type = type};
    return &request->gres[request->gres_count++];
}

/* Cuts a last part that is a number off the item. */
static int64_t take_gres_count(char *item)
{
    char *last = item + strlen(item);
    while (last > item && last[-1] != ':' && last[-1] != '=')
        last--;
    int64_t count;
    if (!parse_count(last, &count))
        return 1;
    last[last > item ? -1 : 0] = '\0';
    return count;
}

static bool add_gres(Request *request, char *item, const char *name, size_t basis)
{
    if (g_str_has_prefix(item, "gres/") || g_str_has_prefix(item, "gres:"))
        item += strlen("gres/");
    if (!*item || g_str_has_suffix(item, ":"))
        return false;
    int64_t count = take_gres_count(item);
    if (!name)
        name = strsep(&item, ":");
    const char *type = item && *item ? item : NULL;
    if (!*name || strchr(name, '=') || (type && strpbrk(type, ":=")))
        return false;
    if (!count)
        return true;
    GresRequest *entry = gres_entry(request, name, type);
    if (entry)
        G_STRUCT_MEMBER(int64_t, entry, basis) = count;
    return entry;
}

bool gres_parse(Request *request, const char *list, const char *name, size_t basis)
{
    if (!*list || !g_ascii_strcasecmp(list, "none"))
        return true;
    g_autofree char *copy = g_strdup(list);
    for (char *rest = copy, *item; (item = strsep(&rest, ","));)
        if (!add_gres(request, item, name, basis))
            return false;
    return true;
}

/* Nodes, sockets and cores in turn. `*` is the level's default; cores follow sockets. */
static bool parse_levels(Request *request, char *text)
{
    Distribution *levels[] = {&request->over_nodes, &request->over_sockets, &request->over_cores};
    for (size_t level = 0; text; level++) {
        const char *word = strsep(&text, ":");
        const int defaults[] = {DIST_BLOCK, DIST_CYCLIC, request->over_sockets};
        if (level == G_N_ELEMENTS(levels))
            return false;
        int method =
            g_str_equal(word, "*") ? defaults[level] : word_index(distribution_words, word);
        bool allowed = method == DIST_BLOCK || method == DIST_CYCLIC ||
                       (level ? method == DIST_FCYCLIC : method == DIST_ARBITRARY && !text);
        if (!allowed)
            return false;
        *levels[level] = method;
    }
    return true;
}

bool distribution_parse(Request *request, const char *text)
{
    request->over_nodes = request->over_sockets = request->over_cores = DIST_UNSET;
    request->packing = PACK_UNSET;
    int64_t size = 0;
    if (!g_ascii_strncasecmp(text, "plane=", strlen("plane="))) {
        request->over_nodes = DIST_PLANE;
        bool valid = parse_integer(text + strlen("plane="), 1, INT_MAX, &size);
        request->plane_size = (int)size;
        return valid;
    }
    request->plane_size = 0;
    g_autofree char *copy = g_strdup(text);
    char *flag = copy, *levels = strsep(&flag, ",");
    int packing = word_index(packing_words, flag ? flag : levels);
    if (packing > 0)
        request->packing = packing;
    return flag ? packing > 0 && parse_levels(request, levels)
                : packing > 0 || parse_levels(request, levels);
}
