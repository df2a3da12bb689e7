#include "workloads/formats/id_parts.h"

#include <inttypes.h>
#include <string.h>

static void append_tasks(GString *id, const char *tasks)
{
    if (!g_str_has_prefix(tasks, "0x")) {
        g_string_append(id, tasks);
        return;
    }
    const char *separator = "";
    for (size_t task = 0, length = strlen(tasks); task / 4 < length - 2; task++)
        if (MAX(g_ascii_xdigit_value(tasks[length - 1 - task / 4]), 0) >> task % 4 & 1) {
            g_string_append_printf(id, "%s%zu", separator, task);
            separator = ",";
        }
}

const char *id_parts_spell(const IdParts *parts, GStringChunk *texts)
{
    g_autoptr(GString) id = g_string_new(NULL);
    if (parts->array > 0 && *parts->pending_tasks) {
        g_string_printf(id, "%" PRId64 "_[", parts->array);
        append_tasks(id, parts->pending_tasks);
        g_string_append_c(id, ']');
    } else if (parts->array > 0 && parts->task >= 0 && !is_mark(parts->task)) {
        g_string_printf(id, "%" PRId64 "_%" PRId64, parts->array, parts->task);
    } else if (parts->leader > 0 && parts->offset >= 0 && !is_mark(parts->offset)) {
        g_string_printf(id, "%" PRId64 "+%" PRId64, parts->leader, parts->offset);
    }
    return id->len ? g_string_chunk_insert(texts, id->str) : NULL;
}
