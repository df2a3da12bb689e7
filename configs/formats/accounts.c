/* The file that `sacctmgr dump` writes: lines such as Account - 'bio':Fairshare=40. */
#include "configs/formats/formats.h"

const char *accounts_long_key(Reader *reader, const char *key)
{
    int stem = (int)strlen(key) - 2;
    if (g_ascii_strncasecmp(key, "Max", 3) != 0 || !word_among(key + stem, "PU PA") ||
        g_ascii_toupper(key[stem - 1]) == 'C')
        return key;
    return reader_format(reader, "%.*sPer%s", stem, key,
                         same_word(key + stem, "PU") ? "User" : "Account");
}

Record *accounts_root(Reader *reader, Place place)
{
    const GPtrArray *accounts = reader->records[RECORD_ACCOUNT];
    return accounts->len ? accounts->pdata[0] : reader_add(reader, RECORD_ACCOUNT, "root", place);
}

/* Whether the colon that follows `item` belongs to its value: it does within gres/gpu:a100=4, and
 * before anything that is no KEY=, as within 12:00:00. */
static bool colon_is_within(const GString *item, const char *next)
{
    const char *equals = strrchr(item->str, '=');
    const char *slash = strrchr(item->str, '/');
    return equals && *next &&
           ((slash && slash > equals && strcasestr(item->str, "TRES")) ||
            next[strcspn(next, "=:")] != '=');
}

/* The line's items without their quotes. NULL if a quote is left open. */
static GPtrArray *split_items(const char *text)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) item = g_string_new(NULL);
    char quote = 0;
    for (const char *at = text;; at++) {
        /* A dump does not escape an apostrophe within a description. */
        bool closes = quote && *at == quote && strchr(":#", at[1 + strspn(at + 1, " \t")]);
        if (closes || (!quote && (*at == '\'' || *at == '"'))) {
            quote = (char)(closes ? 0 : *at);
        } else if (*at && (quote || (*at == ':' ? colon_is_within(item, at + 1) : *at != '#'))) {
            g_string_append_c(item, *at);
        } else {
            g_ptr_array_add(items, g_strstrip(g_strdup(item->str)));
            g_string_truncate(item, 0);
            if (*at != ':')
                return quote ? NULL : g_steal_pointer(&items);
        }
    }
}

static bool read_fields(Reader *reader, const GPtrArray *items, Record *record, Place place)
{
    for (guint i = 1; i < items->len; i++) {
        g_auto(GStrv) pair = g_strsplit(items->pdata[i], "=", 2);
        if (!pair[0])
            continue;
        if (!pair[1])
            return reader_fail(reader, place, "expected KEY=VALUE, but found \"%.60s\"", pair[0]);
        if (!reader_set(reader, record, accounts_long_key(reader, g_strstrip(pair[0])),
                        g_strstrip(pair[1]), place))
            return false;
    }
    return true;
}

static bool visit_line(Reader *reader, char *line, Place place, void *state)
{
    const char **parent = state;
    if (!*g_strstrip(line) || *line == '#')
        return true;
    char *dash = strchr(line, '-');
    g_autofree char *kind = g_strstrip(g_strndup(line, dash ? dash - line : 0));
    if (!dash || !word_among(kind, "QOS Cluster Machine Parent Account Project User"))
        return reader_fail(reader, place,
                           "expected a line of `sacctmgr dump`, such as "
                           "Account - 'bio':Fairshare=40, but found \"%.60s\"",
                           line);
    g_autoptr(GPtrArray) items = split_items(dash + 1);
    if (!items || !*(char *)items->pdata[0])
        return reader_fail(reader, place, items ? "the name is missing" : "a quote is not closed");
    g_autofree char *name = g_ascii_strdown(items->pdata[0], -1);
    if (same_word(kind, "Parent")) {
        *parent = reader_text(reader, name);
        return true;
    }
    if (same_word(kind, "QOS"))
        return read_fields(reader, items, reader_add(reader, RECORD_QOS, name, place), place);
    Record *root = accounts_root(reader, place);
    bool is_user = same_word(kind, "User");
    if (word_among(kind, "Cluster Machine") || (!is_user && g_str_equal(name, "root")))
        return read_fields(reader, items, root, place);
    Record *record = is_user ? reader_add(reader, RECORD_USER, items->pdata[0], place)
                             : reader_add(reader, RECORD_ACCOUNT, name, place);
    return read_fields(reader, items, record, place) &&
           reader_set(reader, record, "Parent", *parent, place);
}

bool accounts_read(Reader *reader, const ConfigFile *file)
{
    const char *parent = "root";
    return lines_visit(reader, file, visit_line, &parent);
}
