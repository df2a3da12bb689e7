#include "model/reservation.h"

const Reservation *reservation_find(const Reservation *periods, int count, const char *name,
                                    Time time)
{
    int low = 0;
    for (int high = count; low < high;) {
        int middle = (low + high) / 2, order = strcmp(periods[middle].name, name);
        if (order < 0 || (order == 0 && periods[middle].end <= time))
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && strcmp(periods[low].name, name) == 0 ? &periods[low] : NULL;
}

static bool lists(const char *const *names, const char *name)
{
    for (; *names; names++)
        if (same_word(*names + (**names == '-'), name))
            return true;
    return false;
}

static bool is_within(const char *wanted, const char *account, const Association *association)
{
    for (const Association *at = association; at; at = at->parent)
        if (same_word(at->account, wanted))
            return true;
    return same_word(account, wanted);
}

/* A list of denials admits everybody else. */
static bool users_admit(const char *const *users, const char *user)
{
    return !*users || lists(users, user) != (**users == '-');
}

static bool accounts_admit(const char *const *accounts, const char *account,
                           const Association *association)
{
    bool denials = !*accounts || **accounts == '-';
    for (; *accounts; accounts++)
        if (is_within(*accounts + (**accounts == '-'), account, association))
            return !denials;
    return denials;
}

static bool members_admit(const Reservation *reservation, const char *user, const char *account,
                          const Association *association)
{
    bool only_denials = true, listed = false;
    for (int i = 0; i < reservation->member_count; i++) {
        const ReservationMember *member = &reservation->members[i];
        bool matches = member->user ? same_word(member->user, user) &&
                                          (!account || same_word(member->account, account))
                                    : is_within(member->account, account, association);
        if (matches && member->denied)
            return false;
        listed |= matches;
        only_denials &= member->denied;
    }
    return listed || only_denials;
}

bool reservation_admits(const Reservation *reservation, const char *user, const char *account,
                        const Association *association)
{
    return users_admit(reservation->users, user) &&
           accounts_admit(reservation->accounts, account, association) &&
           members_admit(reservation, user, account, association);
}

bool reservation_attracts(const Reservation *reservation, const char *user, const char *account,
                          const Association *association)
{
    return reservation->magnetic && reservation_tells_users(reservation) &&
           reservation_admits(reservation, user, account, association);
}
