/* groups.txt: who is in which Unix group, as `getent group` prints it. */
#include "configs/formats/formats.h"

enum { NAME, PASSWORD, GID, MEMBERS, COLUMNS };

static bool visit_group(Reader *reader, char *line, Place place, G_GNUC_UNUSED void *state)
{
    g_auto(GStrv) cells = g_strsplit(g_strstrip(line), ":", -1);
    if (!*line || *line == '#')
        return true;
    if (g_strv_length(cells) != COLUMNS)
        return reader_fail(reader, place,
                           "expected NAME:x:GID:USER,USER as `getent group` prints it, but found "
                           "\"%.60s\"",
                           line);
    const char *known = g_hash_table_lookup(reader->groups, cells[NAME]);
    g_autofree char *members = g_strconcat(known ? known : "", ",", cells[MEMBERS], NULL);
    g_hash_table_insert(reader->groups, (char *)reader_text(reader, cells[NAME]),
                        (char *)reader_text(reader, members));
    return reader_spend(reader, (int64_t)strlen(members) / 8, place);
}

bool groups_read(Reader *reader, const ConfigFile *file)
{
    return lines_visit(reader, file, visit_group, NULL);
}

const char *groups_members(Reader *reader, const char *const *groups)
{
    g_autoptr(GString) users = g_string_new(NULL);
    for (; *groups; groups++) {
        const char *members = g_hash_table_lookup(reader->groups, *groups);
        if (!members)
            return NULL;
        g_string_append(users, members);
    }
    return reader_text(reader, users->str);
}
