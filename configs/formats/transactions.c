/* What transactions mean. They speak as slurmdbd's tables do: of columns such as max_tres_pu, and
 * of associations, TRES and sometimes QOS by number. */
#include "configs/transactions.h"

#include "configs/formats/transaction_rows.h"
#include "text/units.h"

static const char *const keys_of_columns[][2] = {
    {"grp_jobs", "GrpJobs"},
    {"grp_jobs_accrue", "GrpJobsAccrue"},
    {"grp_submit_jobs", "GrpSubmitJobs"},
    {"grp_tres", "GrpTRES"},
    {"grp_tres_mins", "GrpTRESMins"},
    {"grp_tres_run_mins", "GrpTRESRunMins"},
    {"grp_wall", "GrpWall"},
    {"max_jobs", "MaxJobs"},
    {"max_jobs_pa", "MaxJobsPerAccount"},
    {"max_jobs_per_user", "MaxJobsPerUser"},
    {"max_jobs_accrue", "MaxJobsAccrue"},
    {"max_jobs_accrue_pa", "MaxJobsAccruePerAccount"},
    {"max_jobs_accrue_pu", "MaxJobsAccruePerUser"},
    {"max_submit_jobs", "MaxSubmitJobs"},
    {"max_submit_jobs_pa", "MaxSubmitJobsPerAccount"},
    {"max_submit_jobs_per_user", "MaxSubmitJobsPerUser"},
    {"max_tres_pa", "MaxTRESPerAccount"},
    {"max_tres_pj", "MaxTRESPerJob"},
    {"max_tres_pn", "MaxTRESPerNode"},
    {"max_tres_pu", "MaxTRESPerUser"},
    {"max_tres_mins_pj", "MaxTRESMinsPerJob"},
    {"max_tres_run_mins", "MaxTRESRunMins"},
    {"max_tres_run_mins_pa", "MaxTRESRunMinsPerAccount"},
    {"max_tres_run_mins_pu", "MaxTRESRunMinsPerUser"},
    {"max_wall_duration_per_job", "MaxWallDurationPerJob"},
    {"max_wall_pj", "MaxWallDurationPerJob"},
    {"min_tres_pj", "MinTRESPerJob"},
    {"priority", "Priority"},
    {"shares", "Fairshare"},
};

/* Changes of these affect scheduling, but are not replayed: a run keeps today's value. */
static const char *const undated_columns[][2] = {
    {"grace_time", "GraceTime"},
    {"parent_acct", "Parent"},
    {"preempt", "Preempt"},
    {"preempt_mode", "PreemptMode"},
    {"preempt_exempt_time", "PreemptExemptTime"},
    {"usage_factor", "UsageFactor"},
    {"flags", "Flags"},
};

/* Until every file is read, an owner may be known only by its number, and TRES always are. */
typedef struct {
    Transaction transaction;
    const char *id; /* "id_assoc=7" or, of a QOS, "id=2"; or NULL */
} TransactionDraft;

struct TransactionLog {
    GArray *drafts, *list;
    GHashTable *owners; /* by id: a Transaction that has only the names */
    GHashTable *tres;   /* "1001" -> "gres/gpu" */
    Time since;
};

static TransactionLog *log_of(Reader *reader)
{
    if (!reader->transactions) {
        reader->transactions = READER_NEW(reader, TransactionLog, 1);
        *reader->transactions =
            (TransactionLog){reader_array(reader, sizeof(TransactionDraft)),
                             reader_array(reader, sizeof(Transaction)), reader_table(reader, NULL),
                             reader_table(reader, NULL), TIME_NEVER};
    }
    return reader->transactions;
}

static const char *key_of(const char *column, const char *const (*table)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (g_str_equal(table[i][0], column))
            return table[i][1];
    return NULL;
}

static const char *keep_name(Reader *reader, const char *name)
{
    return is_given(name) ? reader_text(reader, name) : NULL;
}

static void learn_owner(Reader *reader, const char *id, Transaction names)
{
    g_hash_table_insert(log_of(reader)->owners, (char *)reader_text(reader, id),
                        reader_copy(reader, &names, sizeof names));
}

static void learn_tres(Reader *reader, const char *id, const char *type, const char *name)
{
    if (id && type)
        g_hash_table_insert(
            log_of(reader)->tres, (char *)reader_text(reader, id),
            (char *)reader_format(reader, "%s%s%s", type, name ? "/" : "", name ? name : ""));
}

static void add_draft(Reader *reader, TransactionDraft draft, const char *key, const char *value)
{
    draft.transaction.key = key;
    draft.transaction.value = value ? reader_text(reader, value) : NULL;
    g_array_append_val(log_of(reader)->drafts, draft);
}

/* The value of one column among the parts of Info; or NULL. */
static const char *find_column(Reader *reader, const GPtrArray *parts, const char *column)
{
    EACH (const char, part, parts) {
        g_autofree char *name = strstr(part, column) ? g_strdup(part) : NULL;
        const char *value = name ? sql_take_value(name) : NULL;
        if (name && g_str_equal(name, column))
            return keep_name(reader, value);
    }
    return NULL;
}

/* Where is "(name='a' or name='b')" or "(id_assoc=3 or id_assoc=4)". Of TransactionDraft. */
static GArray *list_owners(Reader *reader, const TransactionRow *row)
{
    GArray *owners = g_array_new(false, false, sizeof(TransactionDraft));
    g_auto(GStrv) conditions = g_strsplit(row->where, " or ", -1);
    for (char **condition = conditions; *condition; condition++) {
        TransactionDraft owner = {{row->time}};
        g_strstrip(g_strdelimit(*condition, "()", ' '));
        if (g_str_has_prefix(*condition, "name="))
            owner.transaction.qos = keep_name(reader, sql_take_value(*condition));
        else
            owner.id = reader_text(reader, *condition);
        g_array_append_val(owners, owner);
    }
    return owners;
}

/* "if (id=2, '1=64', max_tres_pu)" is the whole list of TRES that one owner is left with. */
static void add_conditional(Reader *reader, Time time, const char *key, const char *value,
                            GPtrArray *ids)
{
    g_autoptr(GPtrArray) arguments = sql_split(strchr(value, '(') + 1);
    if (arguments->len < 2)
        return;
    TransactionDraft draft = {{time}, reader_text(reader, arguments->pdata[0])};
    add_draft(reader, draft, key, sql_unquote(arguments->pdata[1]));
    if (!g_ptr_array_find(ids, draft.id, NULL))
        g_ptr_array_add(ids, (char *)draft.id);
}

static void add_columns(Reader *reader, const TransactionRow *row, const GPtrArray *parts,
                        const GArray *owners)
{
    bool creates = g_str_has_prefix(row->action, "Add"), of_qos = strstr(row->action, "QOS");
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    EACH (char, column, parts) {
        if (creates && g_str_has_suffix(column, "=NULL"))
            continue;
        const char *value = sql_take_value(column);
        const char *key = key_of(column, keys_of_columns, G_N_ELEMENTS(keys_of_columns));
        const char *undated = creates || (!of_qos && g_str_equal(column, "flags"))
                                  ? NULL
                                  : key_of(column, undated_columns, G_N_ELEMENTS(undated_columns));
        if (key && g_str_has_prefix(value, "if") && strchr(value, '('))
            add_conditional(reader, row->time, key, value, ids);
        else if (key || undated)
            EACH_VALUE (TransactionDraft, owner, owners)
                add_draft(reader, *owner, key ? key : undated, key ? value : NULL);
    }
    /* If Info has one id for each QOS of Where, the ids are in the same order as the names. */
    for (guint i = 0; of_qos && ids->len == owners->len && i < ids->len; i++)
        learn_owner(reader, ids->pdata[i], g_array_index(owners, TransactionDraft, i).transaction);
}

static void add_creation(Reader *reader, const TransactionRow *row, const GPtrArray *parts,
                         Transaction names)
{
    g_autoptr(GArray) owners = g_array_new(false, false, sizeof(TransactionDraft));
    names.time = row->time;
    g_array_append_vals(owners, &(TransactionDraft){names}, 1);
    add_draft(reader, (TransactionDraft){names}, NULL, NULL);
    add_columns(reader, row, parts, owners);
}

static void visit_row(Reader *reader, const TransactionRow *row)
{
    TransactionLog *log = log_of(reader);
    bool is_first = log->since == TIME_NEVER;
    log->since = MIN(log->since, row->time);
    g_autoptr(GPtrArray) parts = sql_split(row->info);
    if (same_word(row->action, "Modify QOS") || same_word(row->action, "Modify Associations")) {
        g_autoptr(GArray) owners = list_owners(reader, row);
        add_columns(reader, row, parts, owners);
    } else if (same_word(row->action, "Add QOS")) {
        add_creation(reader, row, parts, (Transaction){.qos = keep_name(reader, row->where)});
    } else if (same_word(row->action, "Add Associations")) {
        Transaction names = {.account = find_column(reader, parts, "acct"),
                             .user = find_column(reader, parts, "user"),
                             .partition = find_column(reader, parts, "partition")};
        learn_owner(reader, row->where, names);
        add_creation(reader, row, parts, names);
    } else if (same_word(row->action, "Add Clusters") &&
               same_word(row->where, record_value(reader->settings, "ClusterName"))) {
        add_creation(reader, row, parts, (Transaction){.account = "root"});
    } else if (same_word(row->action, "Add TRES") && g_str_has_prefix(row->where, "id=")) {
        learn_tres(reader, row->where + strlen("id="), find_column(reader, parts, "type"),
                   find_column(reader, parts, "name"));
    }
    /* The QOS normal comes with the database, which is new if no row is older than a cluster. */
    if (is_first && same_word(row->action, "Add Clusters"))
        add_draft(reader, (TransactionDraft){{row->time, .qos = "normal"}}, NULL, NULL);
}

bool transactions_read(Reader *reader, const ConfigFile *file)
{
    return transaction_rows_visit(reader, file, visit_row);
}

static bool visit_tres(Reader *reader, Record *row)
{
    learn_tres(reader, record_value(row, "ID"), record_value(row, "Type"),
               record_value(row, "Name"));
    return true;
}

/* Names that a fixed width has cut short are only a note, as nothing but transactions needs
 * them. */
bool tres_table_read(Reader *reader, const ConfigFile *file)
{
    if (!table_visit(reader, file, "Type", visit_tres)) {
        reader_skip(reader, "%s", reader->error->message);
        g_clear_error(&reader->error);
    }
    return true;
}

/* "1=64,1001=8" becomes "-1,cpu=64,gres/gpu=8", which lifts those that it does not name. */
static const char *spell_tres(Reader *reader, const char *list)
{
    g_autoptr(GString) text = g_string_new("-1");
    g_auto(GStrv) items = split_list(list);
    for (char **item = items; *item; item++) {
        const char *count = sql_take_value(*item),
                   *name = g_hash_table_lookup(log_of(reader)->tres, *item);
        int64_t number;
        if (!name)
            return NULL;
        if (parse_integer(count, 0, INT64_MAX / YEAR_S, &number))
            g_string_append_printf(text, ",%s=%s", name, count);
    }
    return reader_text(reader, text->str);
}

/* NULL if no line can say the value, as for Fairshare=parent, which is stored as 2^31 - 1. */
static const char *spell_value(Reader *reader, const Transaction *transaction)
{
    const char *value = transaction->value;
    int64_t number;
    if (!value || g_str_equal(value, "NULL"))
        return value ? "-1" : NULL;
    if (strstr(transaction->key, "TRES"))
        return spell_tres(reader, value);
    return parse_integer(value, 0, UNLIMITED - 1, &number) ? value : NULL;
}

static void learn_from_other_files(Reader *reader)
{
    static const char *const fixed[] = {"cpu",     "mem",     "energy", "node",
                                        "billing", "fs/disk", "vmem",   "pages"};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        learn_tres(reader, reader_format(reader, "%zu", i + 1), fixed[i], NULL);
    EACH (Record, row, reader->records[RECORD_ASSOCIATION_ID])
        learn_owner(reader, reader_format(reader, "id_assoc=%s", row->name),
                    (Transaction){.account = record_value(row, "Account"),
                                  .user = record_value(row, "User"),
                                  .partition = record_value(row, "Partition")});
    EACH (Record, qos, reader->records[RECORD_QOS])
        if (record_value(qos, "ID"))
            learn_owner(reader, reader_format(reader, "id=%s", record_value(qos, "ID")),
                        (Transaction){.qos = qos->name});
    if (!g_hash_table_contains(log_of(reader)->owners, "id_assoc=1"))
        learn_owner(reader, "id_assoc=1", (Transaction){.account = "root"});
}

void transactions_complete(Reader *reader)
{
    TransactionLog *log = reader->transactions;
    if (!log || !log->drafts->len)
        return;
    learn_from_other_files(reader);
    EACH_VALUE (TransactionDraft, draft, log->drafts) {
        const Transaction *names = draft->id ? g_hash_table_lookup(log->owners, draft->id) : NULL;
        Transaction done = names ? *names : draft->transaction;
        done.time = draft->transaction.time;
        done.key = draft->transaction.key;
        done.value = spell_value(reader, &draft->transaction);
        g_array_append_val(log->list, done);
    }
    g_array_sort(log->list, by_leading_number);
}

Transactions site_transactions(const Site *site)
{
    const TransactionLog *log = site->storage->transactions;
    return log ? (Transactions){(const Transaction *)(void *)log->list->data, (int)log->list->len,
                                log->since}
               : (Transactions){.since = TIME_NEVER};
}
