#include "model/accounts.h"

/* NULL before the first change. */
static const DatedValue *last_change(DatedValues changes, Time time)
{
    int low = 0, high = changes.count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (changes.values[middle].from <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &changes.values[low - 1] : NULL;
}

int64_t value_at(int64_t in_files, DatedValues changes, Time time)
{
    const DatedValue *change = last_change(changes, time);
    return change ? change->value : in_files;
}

Limit limit_at(const Limit *limit, Time time)
{
    Limit then = *limit;
    const DatedValue *change = last_change(limit->changes, time);
    if (change) {
        then.value = change->value;
        then.tightened = change->tightened;
    }
    return then;
}

bool limits_are_alike(const Limit *a, const Limit *b)
{
    return a->scope == b->scope && a->measure == b->measure && !g_strcmp0(a->tres, b->tres);
}

const Qos *accounts_find_qos(const Accounts *accounts, const char *name)
{
    for (int i = 0; name && i < accounts->qos_count; i++)
        if (same_word(accounts->qos[i].name, name))
            return &accounts->qos[i];
    return NULL;
}
