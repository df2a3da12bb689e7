#include "sim/history/edited.h"

#include "configs/config.h"
#include "text/units.h"
#include "text/words.h"

/* What the files give a QOS or an association. */
typedef struct {
    const Limit *limits;
    int limit_count, priority, shares;
    bool is_qos;
} Settings;

static bool same_or_absent(const char *a, const char *b)
{
    return a && b ? same_word(a, b) : a == b;
}

static bool find_settings(const Accounts *accounts, const Transaction *names, Settings *settings)
{
    for (int i = 0; names->qos && i < accounts->qos_count; i++) {
        const Qos *qos = &accounts->qos[i];
        *settings = (Settings){qos->limits, qos->limit_count, qos->priority, .is_qos = true};
        if (same_word(qos->name, names->qos))
            return true;
    }
    for (int i = 0; !names->qos && i < accounts->association_count; i++) {
        const Association *at = &accounts->associations[i];
        *settings = (Settings){at->limits, at->limit_count, at->priority, at->shares};
        if (same_word(at->account, names->account) && same_or_absent(at->user, names->user) &&
            same_or_absent(at->partition, names->partition))
            return true;
    }
    return false;
}

/* Of "5" or "-1,cpu=64,gres/gpu=4"; -1 if it sets none. */
static int64_t value_set(const char *value, const char *tres)
{
    g_auto(GStrv) items = split_list(value);
    for (char **item = items; *item; item++) {
        char *count = strchr(*item, '=');
        if (count)
            *count++ = '\0';
        if (same_or_absent(count ? *item : NULL, tres))
            return g_ascii_strtoll(count ? count : *item, NULL, 10);
    }
    return -1;
}

/* What an association does not set, it may inherit. */
static bool limits_differ(const Settings *settings, const Transaction *transaction)
{
    bool found = false;
    for (int i = 0; i < settings->limit_count; i++) {
        const Limit *limit = &settings->limits[i];
        if (!g_str_equal(limit_key(limit, settings->is_qos), transaction->key))
            continue;
        found = true;
        int64_t set = value_set(transaction->value, limit->tres);
        if (limit->value != NO_LIMIT && set != limit->value && (set >= 0 || settings->is_qos))
            return true;
    }
    return !found && !g_str_equal(transaction->value, "-1");
}

bool transaction_is_contradicted(const Accounts *accounts, const Transaction *transaction)
{
    Settings settings;
    if (!transaction->value || !find_settings(accounts, transaction, &settings))
        return false;
    bool of_priority = g_str_equal(transaction->key, "Priority");
    if (!of_priority && !g_str_equal(transaction->key, "Fairshare"))
        return limits_differ(&settings, transaction);
    int64_t set = value_set(transaction->value, NULL);
    return set >= 0 && set != (of_priority ? settings.priority : settings.shares);
}
