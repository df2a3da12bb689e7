#include "sim/policy/holds.h"

void holds_init(Holds *holds, int node_count)
{
    int words = (node_count + WORD_BITS - 1) / WORD_BITS;
    *holds = (Holds){words, g_new0(LayerStack, words), tick_blocks_new(words)};
}

void holds_free(Holds *holds)
{
    for (int word = 0; word < holds->word_count; word++)
        free(holds->stacks[word].layers);
    g_free(holds->stacks);
    free(holds->scratch);
}

void holds_clear(Holds *holds, Time horizon)
{
    for (int word = 0; word < holds->word_count; word++)
        holds->stacks[word].fingerprint = holds->stacks[word].depth = 0;
    holds->count = 0;
    holds->era++;
    holds->horizon = horizon;
}

void holds_keep_up(Holds *holds, Time now)
{
    if (!holds->count && now - holds->base > YEAR_S) {
        holds_clear(holds, holds->horizon);
        holds->base = now;
    }
}

static void add_layer(LayerStack *stack)
{
    if (stack->depth == stack->capacity) {
        stack->capacity = MAX(4, 2 * stack->capacity);
        Layer *layers = (Layer *)tick_blocks_new(2 * stack->capacity);
        for (int at = 0; at < stack->depth; at++)
            layers[at] = stack->layers[at];
        free(stack->layers);
        stack->layers = layers;
    }
    Layer *layer = &stack->layers[stack->depth++];
    EACH_LANE (lane)
        layer->start.of[lane] = layer->end.of[lane] = TICK_NEVER;
}

static void insert_span(LayerStack *stack, int lane, int at, Tick start, Tick end)
{
    for (; start != TICK_NEVER; at++) {
        if (at == stack->depth)
            add_layer(stack);
        Tick displaced_start = stack->layers[at].start.of[lane],
             displaced_end = stack->layers[at].end.of[lane];
        stack->layers[at].start.of[lane] = start;
        stack->layers[at].end.of[lane] = end;
        start = displaced_start;
        end = displaced_end;
    }
}

static void delete_span(LayerStack *stack, int lane, int at)
{
    for (; at < stack->depth; at++) {
        bool last = at + 1 == stack->depth;
        stack->layers[at].start.of[lane] = last ? TICK_NEVER : stack->layers[at + 1].start.of[lane];
        stack->layers[at].end.of[lane] = last ? TICK_NEVER : stack->layers[at + 1].end.of[lane];
    }
}

/* The lane's first span that ends after `tick`; the depth if there is none. */
static int first_ending_after(const LayerStack *stack, int lane, Tick tick)
{
    int at = 0;
    while (at < stack->depth && stack->layers[at].end.of[lane] <= tick)
        at++;
    return at;
}

static void add_span(LayerStack *stack, int lane, Tick start, Tick end)
{
    int at = first_ending_after(stack, lane, start - 1);
    while (at < stack->depth && stack->layers[at].start.of[lane] <= MIN(end, TICK_NEVER - 1)) {
        start = MIN(start, stack->layers[at].start.of[lane]);
        end = MAX(end, stack->layers[at].end.of[lane]);
        delete_span(stack, lane, at);
    }
    insert_span(stack, lane, at, start, end);
}

static void remove_span(LayerStack *stack, int lane, Tick start, Tick end)
{
    int at = first_ending_after(stack, lane, start);
    if (at == stack->depth)
        return;
    Tick whole_start = stack->layers[at].start.of[lane], whole_end = stack->layers[at].end.of[lane];
    delete_span(stack, lane, at);
    if (end < whole_end)
        insert_span(stack, lane, at, end, whole_end);
    if (whole_start < start)
        insert_span(stack, lane, at, whole_start, start);
}

static inline void change(Holds *holds, const NodeSet *nodes, Span span, int sign)
{
    Tick start = tick_of(span.start, holds->base);
    Tick end = span.end >= holds->horizon ? TICK_NEVER : tick_of(span.end, holds->base);
    holds->count += sign;
    if (span.start >= holds->horizon || start >= end)
        return;
    uint64_t times = scramble(span.start, (uint64_t)end << 32);
    NODESET_EACH (node, nodes) {
        LayerStack *stack = &holds->stacks[node / WORD_BITS];
        (sign > 0 ? add_span : remove_span)(stack, node % WORD_BITS, start, end);
        stack->fingerprint += sign * scramble(times, node);
    }
}

void holds_add(Holds *holds, const NodeSet *nodes, Span span)
{
    change(holds, nodes, span, 1);
}

void holds_remove(Holds *holds, const NodeSet *nodes, Span span)
{
    change(holds, nodes, span, -1);
}

Time holds_next_start(const Holds *holds, int node, Time time)
{
    const LayerStack *stack = &holds->stacks[node / WORD_BITS];
    int at = first_ending_after(stack, node % WORD_BITS, tick_of(time, holds->base));
    return at == stack->depth
               ? TIME_NEVER
               : tick_time(stack->layers[at].start.of[node % WORD_BITS], holds->base);
}

/* Moves a gap on if this hold is in its way. */
static inline Tick past(Tick gap, int span_s, Tick start, Tick end)
{
    Tick beyond = MAX(gap, end);
    return start - span_s < gap ? beyond : gap;
}

Time holds_gap_on(const Holds *holds, int node, Time from, int span_s)
{
    const LayerStack *stack = &holds->stacks[node / WORD_BITS];
    Tick gap = tick_of(from, holds->base);
    for (int at = 0, lane = node % WORD_BITS; at < stack->depth; at++)
        gap = past(gap, span_s, stack->layers[at].start.of[lane], stack->layers[at].end.of[lane]);
    return tick_time(gap, holds->base);
}

bool holds_overlap(const Holds *holds, const NodeSet *nodes, Span span)
{
    NODESET_EACH (node, nodes)
        if (holds_next_start(holds, node, span.start) < span.end)
            return true;
    return false;
}

uint64_t holds_fingerprint(const Holds *holds, const RoomTimes *room)
{
    uint64_t sum = holds->base;
    for (int word = room->first_word; word < room->end_word; word++)
        sum += holds->stacks[word].fingerprint;
    return sum;
}

#define EACH_LAYER(layer, stack)                                                                   \
    for (const Layer *(layer) = (stack)->layers; (layer) != (stack)->layers + (stack)->depth;      \
         (layer)++)

/* A node is open if the first of its spans that is not over begins after the job's. */
VECTORISED Opening holds_open(const Holds *holds, const RoomTimes *room, Span span, NodeSet *open)
{
    Tick start = tick_of(span.start, holds->base),
         end = MIN(tick_of(span.end, holds->base), TICK_NEVER - 1);
    TickBlock releases = ticks_all(TICK_NEVER), first_rooms = releases;
    nodeset_clear(open);
    for (int word = room->first_word; word < room->end_word; word++) {
        const Tick *own = room->blocks[word].of;
        const LayerStack *stack = &holds->stacks[word];
        Layer next = {ticks_all(TICK_NEVER), ticks_all(TICK_NEVER)};
        for (int at = stack->depth; at--;) {
            const Layer *layer = &stack->layers[at];
            EACH_LANE (lane) {
                Tick begins = layer->start.of[lane], ends = layer->end.of[lane];
                next.start.of[lane] = ends > start ? begins : next.start.of[lane];
                next.end.of[lane] = ends > start ? ends : next.end.of[lane];
            }
        }
        TickBlock left;
        EACH_LANE (lane) {
            Tick room_at = own[lane], release = MIN(releases.of[lane], next.end.of[lane]);
            releases.of[lane] = room_at == TICK_ABSENT ? releases.of[lane] : release;
            left.of[lane] = next.start.of[lane] > end ? room_at : TICK_ABSENT;
            first_rooms.of[lane] = MIN(first_rooms.of[lane], left.of[lane]);
        }
        open->words[word] = lanes_up_to(&left, TICK_NEVER);
    }
    return (Opening){tick_time(ticks_least(&releases), holds->base),
                     tick_time(ticks_least(&first_rooms), holds->base)};
}

VECTORISED Time holds_last_release(const Holds *holds, const RoomTimes *room, Time time)
{
    Tick limit = MIN(tick_of(time, holds->base), TICK_NEVER - 1);
    TickBlock lasts = ticks_all(TICK_NOW);
    for (int word = room->first_word; word < room->end_word; word++) {
        const Tick *own = room->blocks[word].of;
        EACH_LAYER (layer, &holds->stacks[word]) {
            EACH_LANE (lane) {
                Tick ends = layer->end.of[lane], later = MAX(lasts.of[lane], ends);
                bool counts = (ends <= limit) & (own[lane] != TICK_ABSENT);
                lasts.of[lane] = counts ? later : lasts.of[lane];
            }
        }
    }
    Tick last = TICK_NOW;
    EACH_LANE (lane)
        last = MAX(last, lasts.of[lane]);
    return tick_time(last, holds->base);
}

/* Moves each node's time in `scratch` up to `from`, and on past the spans that are in the way.
 * Returns the earliest. */
VECTORISED static Tick find_gaps(Holds *holds, const RoomTimes *room, const TickBlock *times,
                                 Tick from, int span_s)
{
    TickBlock earliest = ticks_all(TICK_NEVER);
    for (int word = room->first_word; word < room->end_word; word++) {
        TickBlock gap;
        EACH_LANE (lane)
            gap.of[lane] = MAX(from, times[word].of[lane]);
        EACH_LAYER (layer, &holds->stacks[word]) {
            EACH_LANE (lane)
                gap.of[lane] =
                    past(gap.of[lane], span_s, layer->start.of[lane], layer->end.of[lane]);
        }
        EACH_LANE (lane) {
            earliest.of[lane] = MIN(earliest.of[lane], gap.of[lane]);
            holds->scratch[word].of[lane] = gap.of[lane];
        }
    }
    return ticks_least(&earliest);
}

VECTORISED static int count_gaps(const Holds *holds, const RoomTimes *room, Tick limit)
{
    int count = 0;
    for (int word = room->first_word; word < room->end_word; word++)
        EACH_LANE (lane)
            count += holds->scratch[word].of[lane] <= limit;
    return count;
}

/* The first gap after `tick`. */
VECTORISED static Tick next_gap(const Holds *holds, const RoomTimes *room, Tick tick)
{
    uint32_t nearest = UINT32_MAX;
    for (int word = room->first_word; word < room->end_word; word++) {
        EACH_LANE (lane) {
            uint32_t distance = (uint32_t)holds->scratch[word].of[lane] - (uint32_t)tick - 1;
            nearest = MIN(nearest, distance);
        }
    }
    return tick + 1 + (Tick)nearest;
}

/* When `count` gaps have begun, given that fewer have by `low` and enough by `high`. Bisection
 * comes close, and the last few are taken one by one. */
static Tick nth_gap(const Holds *holds, const RoomTimes *room, Tick low, int at_low, Tick high,
                    int count)
{
    enum { FEW = 3 };
    while (count - at_low > FEW && high - low > 1) {
        Tick middle = low + (high - low) / 2;
        int at_middle = count_gaps(holds, room, middle);
        if (at_middle >= count) {
            high = middle;
        } else {
            low = middle;
            at_low = at_middle;
        }
    }
    do
        low = next_gap(holds, room, low);
    while (count_gaps(holds, room, low) < count);
    return low;
}

/* By the time that the last gap needed begins, the first may be over; so it goes round again. */
Time holds_first_gap(Holds *holds, const RoomTimes *room, Span within, int span_s, int count)
{
    Tick latest = MIN(tick_of(within.end, holds->base), TICK_NEVER - 1);
    Tick from = tick_of(within.start, holds->base),
         tick = find_gaps(holds, room, room->blocks, from, span_s);
    if (count > 1 && tick > from && tick <= latest)
        find_gaps(holds, room, holds->scratch, tick, span_s);
    for (int begun;
         count > 1 && tick <= latest && (begun = count_gaps(holds, room, tick)) < count;) {
        if (count_gaps(holds, room, latest) < count)
            return TIME_NEVER;
        tick = nth_gap(holds, room, tick, begun, latest, count);
        find_gaps(holds, room, holds->scratch, tick, span_s);
    }
    return tick <= latest ? holds->base + tick : TIME_NEVER;
}
