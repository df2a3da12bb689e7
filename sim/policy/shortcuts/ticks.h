/* Backfill goes over all nodes several times for each job that it plans. So that the compiler can
 * do that with vector instructions, its times are 32 bits wide and kept in blocks of 64 nodes, one
 * block for each word of a NodeSet. */
#pragma once

#include "model/set.h"
#include "model/vector.h"

/* Seconds after some recent base. */
typedef int32_t Tick;

enum {
    TICK_NOW = -(1 << 30), /* before any other */
    TICK_NEVER = 1 << 30,
    TICK_ABSENT, /* of a node that is of no use to the job */
};

typedef struct {
    _Alignas(64) Tick of[WORD_BITS];
} TickBlock;

#define EACH_LANE(lane) for (int(lane) = 0; (lane) < WORD_BITS; (lane)++)

/* For `free`. */
static inline TickBlock *tick_blocks_new(int count)
{
    return aligned_alloc(_Alignof(TickBlock), count * sizeof(TickBlock));
}

static inline TickBlock ticks_all(Tick tick)
{
    TickBlock block;
    EACH_LANE (lane)
        block.of[lane] = tick;
    return block;
}

static inline Tick ticks_least(const TickBlock *block)
{
    Tick least = TICK_ABSENT;
    EACH_LANE (lane)
        least = MIN(least, block->of[lane]);
    return least;
}

static inline Tick tick_of(Time time, Time base)
{
    return time >= base + TICK_NEVER ? TICK_NEVER
           : time <= base + TICK_NOW ? TICK_NOW
                                     : (Tick)(time - base);
}

static inline Time tick_time(Tick tick, Time base)
{
    return tick >= TICK_NEVER ? TIME_NEVER : base + tick;
}

/* The lanes that are at most `limit`, as a word. */
static inline uint64_t lanes_up_to(const TickBlock *block, Tick limit)
{
#define FOUR_BITS(from) 1U << (from), 2U << (from), 4U << (from), 8U << (from)
    static const uint32_t bits[] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                    FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};
#undef FOUR_BITS
    uint32_t low = 0, high = 0;
    for (int lane = 0; lane < WORD_BITS / 2; lane++) {
        low |= bits[lane] & -(uint32_t)(block->of[lane] <= limit);
        high |= bits[lane] & -(uint32_t)(block->of[lane + WORD_BITS / 2] <= limit);
    }
    return (uint64_t)high << (WORD_BITS / 2) | low;
}

/* For each node that is of use to a job, when it has room for it. */
typedef struct {
    const TickBlock *blocks;
    const NodeSet *nodes;     /* the others are TICK_ABSENT */
    int first_word, end_word; /* all of `nodes` lie between */
    Time base;
} RoomTimes;
