/* Users and accounts that history.conf brings back. Deleting an association resets its shares,
 * limits and QOS, so the table of associations tells little more than its place in the tree. For
 * the rest it is like its siblings. */
#include "configs/site/site.h"

enum { MAX_ACCOUNT_DEPTH = 64 };

struct FormerUsers {
    GHashTable *present, *listed; /* key_of() -> Record: of the site, and of the table alone */
    GHashTable *children;         /* key_of() a parent's accounts or users -> GPtrArray of Record */
    GHashTable *typical;          /* the same -> Record */
};

/* `user` is NULL for the account itself. */
static const char *key_of(Reader *reader, const char *account, const char *user,
                          const char *partition)
{
    g_autofree char *key = g_strjoin("\n", account, user, partition, NULL);
    return reader_keep(reader, g_ascii_strdown(key, -1));
}

static const char *key_of_children(Reader *reader, const char *parent, bool are_users)
{
    return key_of(reader, parent, are_users ? "" : NULL, NULL);
}

static void index_record(Reader *reader, GHashTable *index, Record *record, bool is_user)
{
    const char *parent = record_value(record, "Parent");
    const char *key = is_user
                          ? key_of(reader, parent, record->name, record_value(record, "Partition"))
                          : key_of(reader, record->name, NULL, NULL);
    g_hash_table_insert(index, (char *)key, record);
    if (is_user) /* for a line that names no account */
        g_hash_table_insert(index, (char *)key_of(reader, "", record->name, NULL), record);
}

static void index_child(Reader *reader, GHashTable *children, Record *record, bool is_user)
{
    const char *parent = record_value(record, "Parent");
    if (!parent || g_str_equal(record->name, "root"))
        return;
    const char *key = key_of_children(reader, parent, is_user);
    GPtrArray *siblings = g_hash_table_lookup(children, key);
    if (!siblings)
        g_hash_table_insert(children, (char *)key, siblings = g_ptr_array_new());
    g_ptr_array_add(siblings, record);
}

static FormerUsers *former_users_of(Reader *reader)
{
    if (reader->former_users)
        return reader->former_users;
    FormerUsers *users = reader->former_users = READER_NEW(reader, FormerUsers, 1);
    *users = (FormerUsers){reader_table(reader, NULL), reader_table(reader, NULL),
                           reader_table(reader, (GDestroyNotify)g_ptr_array_unref),
                           reader_table(reader, NULL)};
    for (int is_user = false; is_user <= true; is_user++) {
        EACH (Record, record, reader->records[is_user ? RECORD_USER : RECORD_ACCOUNT]) {
            index_record(reader, users->present, record, is_user);
            index_child(reader, users->children, record, is_user);
        }
        EACH (Record, record, reader->records[is_user ? RECORD_LISTED_USER : RECORD_LISTED_ACCOUNT])
            index_record(reader, users->listed, record, is_user);
    }
    return users;
}

static int64_t shares_of(const Record *record)
{
    const char *shares = record_value(record, "Fairshare");
    return !shares ? 1 : same_word(shares, "parent") ? -1 : g_ascii_strtoll(shares, NULL, 10);
}

static int by_shares(const void *a, const void *b)
{
    int64_t first = shares_of(*(Record *const *)a), second = shares_of(*(Record *const *)b);
    return (first > second) - (first < second);
}

/* The shares of the median sibling, and those of its other settings that most siblings have. */
static Record *typical_of(Reader *reader, GPtrArray *siblings, Place place)
{
    Record *typical = reader_record(reader, "", place);
    if (!siblings)
        return typical;
    g_ptr_array_sort(siblings, by_shares);
    const Record *median = siblings->pdata[(siblings->len - 1) / 2];
    EACH_VALUE (Field, field, median->fields) {
        guint alike = 0;
        EACH (Record, sibling, siblings)
            alike += g_strcmp0(record_value(sibling, field->key), field->value) == 0;
        if (same_word(field->key, "Fairshare") ||
            (2 * alike > siblings->len && !word_among(field->key, "Partition DefaultAccount")))
            record_set(typical, *field);
    }
    return typical;
}

static Record *add_record(Reader *reader, const char *name, const char *parent, bool is_user,
                          const Record *listed, Place place)
{
    FormerUsers *users = reader->former_users;
    const char *key = key_of_children(reader, parent, is_user);
    Record *typical = g_hash_table_lookup(users->typical, key);
    if (!typical) {
        typical = typical_of(reader, g_hash_table_lookup(users->children, key), place);
        g_hash_table_insert(users->typical, (char *)key, typical);
    }
    Record *record = reader_clone(reader, typical);
    record->name = name;
    record->dumped = true;
    record_set(record, (Field){"Parent", parent, place});
    if (listed && shares_of(listed) != 1)
        record_set(record, *record_field(listed, "Fairshare"));
    g_ptr_array_add(reader->records[is_user ? RECORD_USER : RECORD_ACCOUNT], record);
    return record;
}

static const Record *find_or_add_account(Reader *reader, const char *name, Place place, int depth)
{
    FormerUsers *users = reader->former_users;
    const char *key = key_of(reader, name, NULL, NULL);
    Record *account = g_hash_table_lookup(users->present, key);
    if (account)
        return account;
    const Record *listed = g_hash_table_lookup(users->listed, key);
    const char *above = listed && depth < MAX_ACCOUNT_DEPTH ? record_value(listed, "Parent") : NULL;
    const Record *parent = above ? find_or_add_account(reader, above, place, depth + 1)
                                 : reader->records[RECORD_ACCOUNT]->pdata[0];
    if (!(account = g_hash_table_lookup(users->present, key))) {
        account = add_record(reader, key, parent->name, false, listed, place);
        index_record(reader, users->present, account, false);
    }
    return account;
}

static const char *account_of(Reader *reader, const Record *line)
{
    if (record_value(line, "Account"))
        return record_value(line, "Account");
    const char *key = key_of(reader, "", line->name, NULL);
    const Record *known = g_hash_table_lookup(reader->former_users->present, key);
    if (!known)
        known = g_hash_table_lookup(reader->former_users->listed, key);
    return known ? record_value(known, "Parent") : "root";
}

bool former_user_add(Reader *reader, Record *line)
{
    if (!reader->records[RECORD_ACCOUNT]->len)
        return true;
    FormerUsers *users = former_users_of(reader);
    const Record *account = find_or_add_account(reader, account_of(reader, line), line->place, 0);
    const char *key = key_of(reader, account->name, line->name, record_value(line, "Partition"));
    Record *user = g_hash_table_lookup(users->present, key);
    bool is_new = !user;
    if (is_new)
        user = add_record(reader, line->name, account->name, true,
                          g_hash_table_lookup(users->listed, key), line->place);
    EACH_VALUE (Field, field, line->fields)
        if (same_word(field->key, "QOS") || (is_new && !word_among(field->key, "User Account")))
            g_array_append_vals(user->fields, field, 1);
    if (is_new)
        index_record(reader, users->present, user, true);
    return true;
}
