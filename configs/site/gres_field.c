/* The Gres= of a node. */
#include "configs/site/gres.h"

#include "text/units.h"

static bool read_sockets(char *text, uint64_t *sockets)
{
    bool ids[MAX_NODE_CPUS] = {0};
    if (!g_str_has_prefix(text, "S:") || !parse_ids(g_strdelimit(text + 2, ")", ','), ids))
        return false;
    for (int socket = 0; socket < MAX_SOCKETS; socket++)
        *sockets |= (uint64_t)ids[socket] << socket;
    return true;
}

static bool read_wanted(char *text, Wanted *wanted)
{
    *wanted = (Wanted){.count = 1};
    g_auto(GStrv) halves = g_strsplit(text + (g_str_has_prefix(text, "gres/") ? 5 : 0), "(", 2);
    if (!halves[0] || (halves[1] && !read_sockets(halves[1], &wanted->sockets)))
        return false;
    g_auto(GStrv) parts = g_strsplit(halves[0], ":", -1);
    if (!parts[0] || !*parts[0])
        return false;
    g_autofree char *name = g_ascii_strdown(parts[0], -1);
    wanted->name = intern(name);
    for (char **part = parts + 1; *part; part++) {
        if (!part[1] && (g_ascii_isdigit(**part) || wanted->type) &&
            !same_word(*part, "no_consume"))
            return parse_count(*part, &wanted->count);
        if (same_word(*part, "no_consume"))
            wanted->no_consume = true;
        else if (!wanted->type && **part)
            wanted->type = intern(*part);
    }
    return true;
}

static void add_wanted(GArray *list, const Wanted *wanted)
{
    EACH_VALUE (Wanted, other, list)
        if (other->name == wanted->name && other->type == wanted->type) {
            other->count += wanted->count;
            return;
        }
    if (wanted->count)
        g_array_append_vals(list, wanted, 1);
}

bool gres_field_read(Reader *reader, const Field *field, GArray *list)
{
    if (!field || !is_given(field->value))
        return true;
    int members = 0;
    for (const char *at = field->value; *(at += strspn(at, ", "));) {
        const char *start = at;
        for (bool inside = false; *at && (inside || *at != ','); at++)
            inside = *at == '(' || (inside && *at != ')');
        g_autofree char *text = g_strndup(start, at - start);
        Wanted wanted;
        if (!read_wanted(text, &wanted) || ++members > MAX_GRES_UNITS)
            return bad_value(reader, field, "NAME[:TYPE]:COUNT, as in gpu:a100:4");
        add_wanted(list, &wanted);
    }
    return true;
}
