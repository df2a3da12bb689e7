/* The tree of accounts and users, from the tables of sacctmgr and sshare. Each tells a part of it:
 * `show assoc` names no parents, `show user withassoc` lists no accounts, and `show account
 * withassoc` goes by the alphabet. */
#include "configs/formats/formats.h"

static bool is_root(const char *account)
{
    return g_str_equal(account, "root");
}

/* The account under which `row` is indented; `above` holds those that are still open. */
static const char *parent_by_indent(GPtrArray *above, Record *row)
{
    while (above->len && ((Record *)above->pdata[above->len - 1])->indent >= row->indent)
        g_ptr_array_remove_index(above, above->len - 1);
    const char *parent = above->len ? ((Record *)above->pdata[above->len - 1])->name : "root";
    g_ptr_array_add(above, row);
    return parent;
}

static void offer_field(Record *record, const char *key, const char *value, Place place)
{
    if (value && !record_value(record, key))
        record_set(record, (Field){key, value, place});
}

/* Of Record, by name. */
static GHashTable *index_accounts(const Reader *reader)
{
    GHashTable *accounts = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (Record, account, reader->records[RECORD_ACCOUNT])
        g_hash_table_insert(accounts, (char *)account->name, account);
    return accounts;
}

static Record *find_or_add(Reader *reader, GHashTable *accounts, const char *name, Place place)
{
    Record *account = g_hash_table_lookup(accounts, name);
    if (!account) {
        account = reader_add(reader, RECORD_ACCOUNT, name, place);
        account->dumped = true;
        g_hash_table_insert(accounts, (char *)account->name, account);
    }
    return account;
}

static bool visit_association(Reader *reader, Record *row)
{
    static const char *const names[][2] = {
        {"DefQOS", "DefaultQOS"},      {"GrpTRESRunMin", "GrpTRESRunMins"},
        {"ParName", "Parent"},         {"ParentName", "Parent"},
        {"DefAcct", "DefaultAccount"}, {"DefWCKey", "DefaultWCKey"},
        {"Admin", "AdminLevel"},       {"Descr", "Description"},
        {"Org", "Organization"},       {"CoordAccounts", "Coordinator"},
        {"Share", "Fairshare"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        record_rename(row, names[i][0], names[i][1]);
    /* The database tells who may use a reservation by these IDs. */
    if (record_value(row, "ID") &&
        !row_enlist(reader, RECORD_ASSOCIATION_ID, reader_clone(reader, row), "ID"))
        return false;
    static const char *const positions[] = {"ID", "ParentID", "ParID", "LFT", "RGT", "Lineage"};
    for (size_t i = 0; i < G_N_ELEMENTS(positions); i++)
        record_remove(row, positions[i]);
    Record *root = accounts_root(reader, row->place);
    const char *account = record_value(row, "Account");
    if (record_value(row, "User")) {
        if (!account)
            return reader_skip(reader, "users of %s who have no account", row->place.file);
        record_remove(row, "Parent");
        record_rename(row, "Account", "Parent");
        return row_enlist(reader, RECORD_USER, row, "User");
    }
    if (account && is_root(account)) {
        record_remove(row, "Account");
        root->fields = row->fields;
        root->indent = row->indent;
        return true;
    }
    return row_enlist(reader, RECORD_ACCOUNT, row, "Account");
}

bool association_table_read(Reader *reader, const ConfigFile *file)
{
    if (!table_visit(reader, file, "User", visit_association))
        return false;
    g_autoptr(GPtrArray) above = g_ptr_array_new();
    EACH (Record, account, reader->records[RECORD_ACCOUNT]) {
        const Record *root = accounts_root(reader, account->place);
        const char *parent = account == root ? NULL : parent_by_indent(above, account);
        if (account->indent > root->indent)
            offer_field(account, "Parent", parent, account->place);
    }
    return true;
}

static bool visit_usage(Reader *reader, Record *row)
{
    return row_enlist(reader, RECORD_USAGE, row, "Account");
}

/* Whether a table has left an account's place in the tree open. */
static bool lacks_parents(const Reader *reader, GHashTable *accounts)
{
    for (RecordKind kind = RECORD_ACCOUNT; kind <= RECORD_USER; kind++)
        EACH (Record, record, reader->records[kind]) {
            const char *parent = record_value(record, "Parent");
            if (record->dumped && !(parent && g_hash_table_contains(accounts, parent)))
                return true;
        }
    return false;
}

/* sshare indents each account under its parent. */
static void take_accounts_from_sshare(Reader *reader, GHashTable *accounts)
{
    g_autoptr(GPtrArray) above = g_ptr_array_new();
    EACH (Record, row, reader->records[RECORD_USAGE]) {
        if (record_value(row, "User") || is_root(row->name))
            continue;
        Record *account = find_or_add(reader, accounts, row->name, row->place);
        offer_field(account, "Parent", parent_by_indent(above, row), row->place);
        offer_field(account, "Fairshare", record_value(row, "RawShares"), row->place);
    }
}

/* sshare may list only some users, and shows neither their QOS nor their limits. */
static void take_users_from_sshare(Reader *reader)
{
    EACH (Record, row, reader->records[RECORD_USAGE]) {
        if (!record_value(row, "User"))
            continue;
        Record *user = reader_add(reader, RECORD_USER, record_value(row, "User"), row->place);
        user->dumped = true;
        offer_field(user, "Parent", row->name, row->place);
        offer_field(user, "Fairshare", record_value(row, "RawShares"), row->place);
        offer_field(user, "Partition", record_value(row, "Partition"), row->place);
    }
    reader->accounts_partial = true;
    reader_assume(reader, "there is no accounts.cfg, so accounts and shares are those that "
                          "sshare shows, open to all and without limits");
}

bool sshare_read(Reader *reader, const ConfigFile *file)
{
    if (!table_visit(reader, file, "RawUsage", visit_usage))
        return false;
    bool alone = !reader->records[RECORD_ACCOUNT]->len;
    if (reader->records[RECORD_USAGE]->len)
        accounts_root(reader, file_start(file));
    g_autoptr(GHashTable) accounts = index_accounts(reader);
    if (alone || lacks_parents(reader, accounts))
        take_accounts_from_sshare(reader, accounts);
    if (alone)
        take_users_from_sshare(reader);
    return true;
}

static void add_missing_parents(Reader *reader, GHashTable *accounts)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    for (RecordKind kind = RECORD_ACCOUNT; kind <= RECORD_USER; kind++)
        EACH (Record, record, reader->records[kind])
            if (record->dumped && record_value(record, "Parent"))
                g_ptr_array_add(children, record);
    EACH (Record, child, children) {
        const char *name = record_value(child, "Parent");
        if (g_hash_table_contains(accounts, name))
            continue;
        offer_field(find_or_add(reader, accounts, name, child->place), "Parent", "root",
                    child->place);
        reader_assume(reader,
                      "an account that has no row of its own in %s is under root, with one share "
                      "and no limits; save `sacctmgr dump` instead",
                      child->place.file);
    }
    EACH (Record, account, reader->records[RECORD_ACCOUNT])
        if (account->dumped && !record_value(account, "Parent")) {
            offer_field(account, "Parent", "root", account->place);
            reader_assume(reader,
                          "%s names no parent of an account, so it is under root; save `sacctmgr "
                          "-P show assoc tree` instead",
                          account->place.file);
        }
}

/* Moves each account behind its parent, and otherwise keeps their order. */
static bool put_parents_first(Reader *reader, GHashTable *accounts)
{
    GPtrArray *list = reader->records[RECORD_ACCOUNT];
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    EACH (Record, account, list) {
        for (Record *at = account; at && !g_hash_table_contains(placed, at);
             at = at->dumped ? g_hash_table_lookup(accounts, record_value(at, "Parent")) : NULL) {
            if (chain->len == list->len)
                return reader_fail(reader, at->place, "the account %s is below itself", at->name);
            g_ptr_array_add(chain, at);
        }
        while (chain->len) {
            g_hash_table_add(placed, chain->pdata[chain->len - 1]);
            g_ptr_array_add(sorted, g_ptr_array_remove_index(chain, chain->len - 1));
        }
    }
    for (guint i = 0; i < sorted->len; i++)
        list->pdata[i] = sorted->pdata[i];
    return true;
}

bool associations_complete(Reader *reader)
{
    g_autoptr(GHashTable) accounts = index_accounts(reader);
    add_missing_parents(reader, accounts);
    return put_parents_first(reader, accounts);
}
