/* Limits, shares and priorities that have been changed since. Transactions tell the earlier values.
 * Where they do not reach back far enough, what the recorded jobs held does. */
#include "sim/history/amend.h"

#include "configs/record.h"
#include "configs/transactions.h"
#include "sim/history/edited.h"
#include "sim/history/peaks.h"
#include "text/units.h"
#include "workloads/trace.h"

#include <inttypes.h>

/* A peak that waiting jobs came back to this often was a limit, and no accident. */
enum { REFILLS_OF_A_LIMIT = 3 };

typedef struct {
    Time from;
    const char *value; /* NULL if it cannot be dated */
} LimitChange;

/* One setting of one owner, such as MaxTRESPerUser of a QOS. */
typedef struct {
    const char *owner; /* as a line names it */
    const char *key;
    bool from_creation; /* nothing came before its first step */
    GArray *steps;
    GString *first_value;    /* from the record, if it is not known; may be empty */
    const Transaction *last; /* NULL if the owner was created anew after it */
} LimitSeries;

typedef struct {
    Time created; /* or TIME_NEVER */
    GPtrArray *series;
} PastOwner;

typedef struct {
    Amendments *amendments;
    Time start, logged_since;
    GHashTable *owners; /* by how a line names them */
    GPtrArray *series;
} PastLimits;

static void series_free(void *data)
{
    LimitSeries *series = data;
    g_array_unref(series->steps);
    g_string_free(series->first_value, true);
    g_free(series);
}

static void owner_free(void *owner)
{
    g_ptr_array_unref(((PastOwner *)owner)->series);
    g_free(owner);
}

static char *name_owner(Amendments *amendments, const Transaction *names)
{
    if (names->qos)
        return g_strconcat("QOS=", amend_name(amendments, names->qos), NULL);
    const char *account = amend_name(amendments, names->account);
    if (!names->user)
        return g_strconcat("Account=", account, NULL);
    return g_strdup_printf("User=%s Account=%s Partition=%s", amend_name(amendments, names->user),
                           account,
                           amend_name(amendments, names->partition ? names->partition : ""));
}

static char *name_peak_owner(Amendments *amendments, const Peak *peak)
{
    const Association *of = peak->association;
    return name_owner(
        amendments,
        of ? &(Transaction){.account = of->account, .user = of->user, .partition = of->partition}
           : &(Transaction){.qos = peak->qos->name});
}

static LimitSeries *find_series(const PastOwner *owner, const char *key)
{
    for (guint i = 0; owner && i < owner->series->len; i++)
        if (g_str_equal(((LimitSeries *)owner->series->pdata[i])->key, key))
            return owner->series->pdata[i];
    return NULL;
}

static LimitChange *step_at(const LimitSeries *series, guint index)
{
    return &g_array_index(series->steps, LimitChange, index);
}

/* Keeps only what is a change, and only the last value of a second. */
static void add_step(LimitSeries *series, Time time, const char *value)
{
    GArray *steps = series->steps;
    if (steps->len && step_at(series, steps->len - 1)->from == time)
        g_array_set_size(steps, steps->len - 1);
    if (!steps->len || g_strcmp0(step_at(series, steps->len - 1)->value, value) != 0)
        g_array_append_vals(steps, &(LimitChange){time, value}, 1);
}

static void take_transaction(PastLimits *past, const Transaction *transaction)
{
    g_autofree char *wanted = name_owner(past->amendments, transaction);
    void *name, *found;
    if (!g_hash_table_lookup_extended(past->owners, wanted, &name, &found)) {
        found = g_new(PastOwner, 1);
        *(PastOwner *)found = (PastOwner){TIME_NEVER, g_ptr_array_new()};
        g_hash_table_insert(past->owners, name = g_steal_pointer(&wanted), found);
    }
    PastOwner *owner = found;
    if (!transaction->key) {
        owner->created = transaction->time;
        EACH (LimitSeries, series, owner->series) {
            add_step(series, transaction->time, "-1");
            series->last = NULL;
        }
        return;
    }
    LimitSeries *series = find_series(owner, transaction->key);
    if (!series) {
        series = g_new(LimitSeries, 1);
        *series = (LimitSeries){name, transaction->key, owner->created != TIME_NEVER,
                                g_array_new(false, false, sizeof(LimitChange)), g_string_new(NULL)};
        if (series->from_creation)
            add_step(series, owner->created, "-1");
        g_ptr_array_add(owner->series, series);
        g_ptr_array_add(past->series, series);
    }
    add_step(series, transaction->time, transaction->value);
    series->last = transaction;
}

static bool is_limit(const char *key)
{
    return g_str_has_prefix(key, "Grp") || g_str_has_prefix(key, "Max") ||
           g_str_has_prefix(key, "Min");
}

static void take_transactions(PastLimits *past, Transactions log)
{
    int unnamed = 0;
    g_autoptr(GPtrArray) undated = g_ptr_array_new();
    for (const Transaction *at = log.list; at && at < log.list + log.count; at++) {
        bool is_named = at->qos || at->account, matters = at->key && at->time > past->start;
        if (at->key && is_limit(at->key) && !past->amendments->site->accounts.enforce_limits)
            continue;
        if (is_named &&
            (!at->key || is_limit(at->key) || word_among(at->key, "Priority Fairshare")))
            take_transaction(past, at);
        unnamed += matters && (!is_named || (!at->value && is_limit(at->key)));
        if (matters && !at->value && !is_limit(at->key) &&
            !g_ptr_array_find(undated, at->key, NULL))
            g_ptr_array_add(undated, (char *)at->key);
    }
    if (unnamed)
        amend_note(
            past->amendments, NOTE_SKIPPED, unnamed,
            "transactions that give an association, QOS or TRES by a number that no file explains; "
            "save associations.txt, qos.txt and tres.txt as gresim-collect does");
    EACH (const char, key, undated)
        amend_note(past->amendments, NOTE_NOT_MODELLED, 1,
                   "a change of %s since the first job; today's value holds throughout", key);
}

static bool lacks_first_value(const PastLimits *past, const LimitSeries *series)
{
    const LimitChange *first = step_at(series, 0);
    return !series->from_creation && first->from > past->start &&
           (first->value || is_limit(series->key));
}

static LimitSeries *series_of_peak(const PastLimits *past, const Peak *peak)
{
    g_autofree char *name = name_peak_owner(past->amendments, peak);
    return find_series(g_hash_table_lookup(past->owners, name), limit_key(peak->limit, peak->qos));
}

/* The time up to which no transaction tells what the limit was. */
static Time untold_before(const Peak *peak, void *data)
{
    const PastLimits *past = data;
    const LimitSeries *series = series_of_peak(past, peak);
    if (!series)
        return peak->limit->changes.count ? 0 : past->logged_since;
    return lacks_first_value(past, series) ? step_at(series, 0)->from : 0;
}

static bool has_limit_on_many(const Limit *limits, int count)
{
    for (int i = 0; i < count; i++)
        if (limits[i].scope < SCOPE_JOB)
            return true;
    return false;
}

static bool needs_record(const PastLimits *past)
{
    const Accounts *accounts = &past->amendments->site->accounts;
    bool has_gap = past->logged_since > past->start, is_limited = false;
    EACH (LimitSeries, series, past->series)
        has_gap |= lacks_first_value(past, series);
    for (int i = 0; i < accounts->qos_count; i++)
        is_limited |= has_limit_on_many(accounts->qos[i].limits, accounts->qos[i].limit_count);
    for (int i = 0; i < accounts->association_count; i++)
        is_limited |= has_limit_on_many(accounts->associations[i].limits,
                                        accounts->associations[i].limit_count);
    return accounts->enforce_limits && is_limited && has_gap;
}

static char *spell_peak(const Peak *peak)
{
    const char *tres = peak->limit->tres;
    return g_strdup_printf("%s%s%" PRId64, tres ? tres : "", tres ? "=" : "", peak->most);
}

static void write_period(Amendments *amendments, Time from, Time until, const char *owner,
                         const char *key, const char *value)
{
    amend_line(amendments, "Time=%s Until=%s %s %s=%s", amend_time(amendments, from),
               amend_time(amendments, until), owner, key, amend_name(amendments, value));
}

/* The limit is raised no further, and for no longer, than the record demands. */
static void write_excesses(const PastLimits *past, const GPtrArray *peaks)
{
    Amendments *amendments = past->amendments;
    int64_t jobs = 0;
    EACH (Peak, peak, peaks)
        jobs += series_of_peak(past, peak) ? 0 : peak->excess_count;
    if (jobs)
        amend_note(amendments, NOTE_DOUBT, jobs,
                   "a recorded job went above a limit of today's, so the limit was higher then: as "
                   "high as the record shows" HOW_TO_PROPOSE);
    EACH (Peak, peak, peaks) {
        if (!peak->excess_count || series_of_peak(past, peak))
            continue;
        g_autofree char *owner = name_peak_owner(amendments, peak), *value = spell_peak(peak);
        write_period(amendments, peak->first_submit, peak->last_begin + 1, owner,
                     limit_key(peak->limit, peak->qos), value);
    }
}

static void infer_first_values(const PastLimits *past, const GPtrArray *peaks)
{
    EACH (Peak, peak, peaks) {
        LimitSeries *series =
            peak->refills >= REFILLS_OF_A_LIMIT ? series_of_peak(past, peak) : NULL;
        g_autofree char *value = spell_peak(peak);
        if (series)
            g_string_append_printf(series->first_value, "%s%s", peak->limit->tres ? "," : "",
                                   value);
    }
}

/* How the value before a series' first transaction is chosen. */
typedef enum { FROM_RECORD, AS_NO_LIMIT, AS_NEXT_VALUE, GUESSES } Guess;

static Guess guess_of(const LimitSeries *series)
{
    return series->first_value->len ? FROM_RECORD
           : is_limit(series->key)  ? AS_NO_LIMIT
                                    : AS_NEXT_VALUE;
}

static void write_first_values(const PastLimits *past, Guess guess)
{
    static const char *const notes[] = {"it was the level at which recorded jobs kept queueing",
                                        "the record does not show it either, so there was no limit",
                                        "it was what the first transaction set"};
    int count = 0;
    EACH (LimitSeries, series, past->series)
        count += lacks_first_value(past, series) && guess_of(series) == guess;
    if (count)
        amend_note(past->amendments, NOTE_ASSUMED, count,
                   "no transaction gives %s before it was changed; %s",
                   guess == AS_NEXT_VALUE ? "a priority or share" : "a limit", notes[guess]);
    EACH (LimitSeries, series, past->series) {
        if (!lacks_first_value(past, series) || guess_of(series) != guess)
            continue;
        const char *seen = series->first_value->str;
        g_autofree char *value = g_strconcat(!*seen || *seen == ',' ? "-1" : "", seen, NULL);
        write_period(past->amendments, past->start, step_at(series, 0)->from, series->owner,
                     series->key, guess == AS_NEXT_VALUE ? step_at(series, 0)->value : value);
    }
}

static bool was_replaced_since(const PastLimits *past, const LimitSeries *series, guint index)
{
    return step_at(series, index)->value && step_at(series, index + 1)->from > past->start;
}

/* The last value of a series is today's, which the site's other files give. */
static void write_earlier_values(const PastLimits *past)
{
    int count = 0;
    EACH (LimitSeries, series, past->series)
        for (guint i = 0; i + 1 < series->steps->len; i++)
            count += was_replaced_since(past, series, i);
    if (count)
        amend_note(past->amendments, NOTE_ASSUMED, count,
                   "a limit, share or priority that has been changed since the first job had the "
                   "value that the transactions give");
    EACH (LimitSeries, series, past->series)
        for (guint i = 0; i + 1 < series->steps->len; i++)
            if (was_replaced_since(past, series, i))
                write_period(past->amendments, step_at(series, i)->from,
                             step_at(series, i + 1)->from, series->owner, series->key,
                             step_at(series, i)->value);
}

static void doubt_edits(const PastLimits *past)
{
    EACH (const LimitSeries, series, past->series) {
        Time since = step_at(series, series->steps->len - 1)->from;
        if (!series->last || since <= past->start ||
            !transaction_is_contradicted(&past->amendments->site->accounts, series->last))
            continue;
        g_autofree char *when = format_time(since);
        amend_note(past->amendments, NOTE_DOUBT, 1,
                   "%s of %.120s is not what its last transaction set, and holds only from that, "
                   "at %s" HOW_TO_PROPOSE,
                   series->key, series->owner, when);
    }
}

void amend_limits(Amendments *amendments)
{
    /* Jobs that were made up meet the site of today, whatever their dates. */
    if (!trace_has_starts(amendments->trace))
        return;
    Transactions log = site_transactions(amendments->site);
    g_autoptr(GHashTable) owners =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, owner_free);
    g_autoptr(GPtrArray) series = g_ptr_array_new_with_free_func(series_free);
    PastLimits past = {amendments, amendments->trace->jobs[0].submit, log.since, owners, series};
    take_transactions(&past, log);
    if (needs_record(&past)) {
        g_autoptr(GPtrArray) peaks =
            peaks_measure(amendments->site, amendments->trace, untold_before, &past);
        infer_first_values(&past, peaks);
        write_excesses(&past, peaks);
    }
    for (Guess guess = 0; guess < GUESSES; guess++)
        write_first_values(&past, guess);
    write_earlier_values(&past);
    doubt_edits(&past);
}
