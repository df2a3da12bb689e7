#include "reports/store/aliases.h"

typedef enum { NAME_USER, NAME_ACCOUNT, NAME_RESERVATION, NAME_KIND_COUNT } NameKind;

struct Aliases {
    GHashTable *by_name;
    GRegex *risky;
    int counts[NAME_KIND_COUNT];
    size_t longest;
};

static void add_name(Aliases *aliases, NameKind kind, const char *name)
{
    static const char *const stems[] = {"user", "account", "reservation"};
    if (!name || !*name || g_hash_table_contains(aliases->by_name, name))
        return;
    g_hash_table_insert(aliases->by_name, (char *)name,
                        g_strdup_printf("%s%d", stems[kind], ++aliases->counts[kind]));
    aliases->longest = MAX(aliases->longest, strlen(name));
}

Aliases *aliases_new(const Site *site, const Trace *trace)
{
    Aliases *aliases = g_new0(Aliases, 1);
    aliases->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    aliases->risky = g_regex_new("(?<![^\\s=(])([.~]*/\\S+|[^\\s=]*/\\S*\\.[a-z]+)"
                                 "|(user|account|group|uid|name)s?=\\K\\S+",
                                 G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (int i = 0; i < trace->job_count; i++) {
        add_name(aliases, NAME_USER, trace->jobs[i].terms->user);
        add_name(aliases, NAME_ACCOUNT, trace->jobs[i].terms->account);
        add_name(aliases, NAME_RESERVATION, trace->jobs[i].terms->reservation);
    }
    for (int i = 0; i < site->accounts.association_count; i++) {
        add_name(aliases, NAME_USER, site->accounts.associations[i].user);
        add_name(aliases, NAME_ACCOUNT, site->accounts.associations[i].account);
    }
    for (int i = 0; i < site->reservation_count; i++)
        add_name(aliases, NAME_RESERVATION, site->reservations[i].name);
    return aliases;
}

void aliases_free(Aliases *aliases)
{
    g_hash_table_unref(aliases->by_name);
    g_regex_unref(aliases->risky);
    g_free(aliases);
}

/* Appends the alias of the longest name that `text` begins with, and returns that name's length. */
static size_t append_alias(GString *out, const Aliases *aliases, const char *text)
{
    g_autofree char *start = g_strndup(text, aliases->longest);
    for (size_t length = strlen(start); length > 0; length--) {
        start[length] = '\0';
        const char *alias = g_hash_table_lookup(aliases->by_name, start);
        if (alias && !g_ascii_isalnum(text[length])) {
            g_string_append(out, alias);
            return length;
        }
    }
    return 0;
}

void put_aliased(RowBuffer *table, const Aliases *aliases, const char *text)
{
    if (!aliases || !text) {
        put_text(table, text);
        return;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        size_t length = at == text || !g_ascii_isalnum(at[-1]) ? append_alias(out, aliases, at) : 0;
        if (length)
            at += length;
        else
            g_string_append_c(out, *at++);
    }
    put_text(table, out->str);
}

void put_censored(RowBuffer *table, const Aliases *aliases, const char *text)
{
    g_autofree char *censored =
        aliases ? g_regex_replace(aliases->risky, text, -1, 0, "...", 0, NULL) : NULL;
    put_aliased(table, aliases, aliases ? censored : text);
}
