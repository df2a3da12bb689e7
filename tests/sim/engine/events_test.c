#include "sim/controller/pool.h"
#include "sim/engine/events.h"
#include "tests/test.h"

TEST(events, come_by_time_then_kind_then_arrival)
{
    Events events = {0};
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int i = 0; i < 500; i++)
        events_add(&events, g_rand_int_range(dice, 0, 20), g_rand_int_range(dice, 0, 8), NULL);
    Event last = events_take(&events);
    int taken = 1;
    for (; events_next_time(&events) != TIME_NEVER; taken++) {
        Event next = events_take(&events);
        CHECK(last.time < next.time || (last.time == next.time && last.serial < next.serial &&
                                        event_kind(&last) <= event_kind(&next)));
        last = next;
    }
    CHECK_INT(taken, 500);
    events_clear(&events);
}

TEST(pool, finds_the_first_gap_that_is_long_enough)
{
    Pool pool = {.free = 10};
    pool_take(&pool, 0, 0, 100, 8);
    pool_take(&pool, 0, 150, 300, 9);
    CHECK_INT(pool_earliest(&pool, 0, 1000, 2, 150), 0);
    CHECK_INT(pool_earliest(&pool, 0, 1000, 2, 151), 300);
    CHECK_INT(pool_earliest(&pool, 0, 1000, 10, 50), 100);
    CHECK_INT(pool_earliest(&pool, 0, 299, 10, 51), TIME_NEVER);
    pool_advance(&pool, 100);
    CHECK_INT(pool.free, 10);
    CHECK_INT(pool_free_at(&pool, 150), 1);
    g_free(pool.steps);
}
