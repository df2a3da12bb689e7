#include "sim/policy/shortcuts/node_space.h"

void node_space_init(NodeSpace *space, int node_count)
{
    int words = (node_count + WORD_BITS - 1) / WORD_BITS;
    *space = (NodeSpace){words, g_new0(LayerStack, words), tick_blocks_new(words)};
}

void node_space_free(NodeSpace *space)
{
    for (int word = 0; word < space->word_count; word++)
        free(space->stacks[word].layers);
    g_free(space->stacks);
    free(space->scratch);
}

void node_space_clear(NodeSpace *space, Time horizon)
{
    for (int word = 0; word < space->word_count; word++)
        space->stacks[word].fingerprint = space->stacks[word].depth = 0;
    space->count = 0;
    space->clearings++;
    space->horizon = horizon;
}

void node_space_keep_up(NodeSpace *space, Time now)
{
    if (!space->count && now - space->base > YEAR_S) {
        node_space_clear(space, space->horizon);
        space->base = now;
    }
}

static void add_layer(LayerStack *stack)
{
    if (stack->depth == stack->capacity) {
        stack->capacity = MAX(4, 2 * stack->capacity);
        SpanLayer *layers = (SpanLayer *)tick_blocks_new(2 * stack->capacity);
        for (int at = 0; at < stack->depth; at++)
            layers[at] = stack->layers[at];
        free(stack->layers);
        stack->layers = layers;
    }
    SpanLayer *layer = &stack->layers[stack->depth++];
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

void node_space_change(NodeSpace *space, const NodeSet *nodes, TimeSpan span, int sign)
{
    Tick start = tick_of(span.start, space->base);
    Tick end = span.end >= space->horizon ? TICK_NEVER : tick_of(span.end, space->base);
    space->count += sign;
    if (span.start >= space->horizon || start >= end)
        return;
    uint64_t times = scramble(span.start, (uint64_t)end << 32);
    NODESET_EACH (node, nodes) {
        LayerStack *stack = &space->stacks[node / WORD_BITS];
        (sign > 0 ? add_span : remove_span)(stack, node % WORD_BITS, start, end);
        stack->fingerprint += sign * scramble(times, node);
    }
}

Time node_space_next_start(const NodeSpace *space, int node, Time time)
{
    const LayerStack *stack = &space->stacks[node / WORD_BITS];
    int at = first_ending_after(stack, node % WORD_BITS, tick_of(time, space->base));
    return at == stack->depth
               ? TIME_NEVER
               : tick_time(stack->layers[at].start.of[node % WORD_BITS], space->base);
}

/* Moves a gap on if this reservation is in its way. */
static inline Tick past(Tick gap, int planned_s, Tick start, Tick end)
{
    Tick beyond = MAX(gap, end);
    return start - planned_s < gap ? beyond : gap;
}

Time node_space_gap_on(const NodeSpace *space, int node, Time from, int planned_s)
{
    const LayerStack *stack = &space->stacks[node / WORD_BITS];
    Tick gap = tick_of(from, space->base);
    for (int at = 0, lane = node % WORD_BITS; at < stack->depth; at++)
        gap =
            past(gap, planned_s, stack->layers[at].start.of[lane], stack->layers[at].end.of[lane]);
    return tick_time(gap, space->base);
}

bool node_space_overlap(const NodeSpace *space, const NodeSet *nodes, TimeSpan span)
{
    NODESET_EACH (node, nodes)
        if (node_space_next_start(space, node, span.start) < span.end)
            return true;
    return false;
}

uint64_t node_space_fingerprint(const NodeSpace *space, const RoomTimes *room)
{
    uint64_t sum = space->base;
    for (int word = room->first_word; word < room->end_word; word++)
        sum += space->stacks[word].fingerprint;
    return sum;
}

#define EACH_LAYER(layer, stack)                                                                   \
    for (const SpanLayer *(layer) = (stack)->layers; (layer) != (stack)->layers + (stack)->depth;  \
         (layer)++)

/* A node is open if the first of its spans that is not over begins after the job's. */
VECTORISED Opening node_space_open(const NodeSpace *space, const RoomTimes *room, TimeSpan span,
                                   NodeSet *open)
{
    Tick start = tick_of(span.start, space->base),
         end = MIN(tick_of(span.end, space->base), TICK_NEVER - 1);
    TickBlock releases = ticks_all(TICK_NEVER), first_rooms = releases;
    nodeset_clear(open);
    for (int word = room->first_word; word < room->end_word; word++) {
        const Tick *own = room->blocks[word].of;
        const LayerStack *stack = &space->stacks[word];
        SpanLayer next = {ticks_all(TICK_NEVER), ticks_all(TICK_NEVER)};
        for (int at = stack->depth; at--;) {
            const SpanLayer *layer = &stack->layers[at];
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
    return (Opening){tick_time(ticks_least(&releases), space->base),
                     tick_time(ticks_least(&first_rooms), space->base)};
}

VECTORISED Time node_space_last_release(const NodeSpace *space, const RoomTimes *room, Time time)
{
    Tick limit = MIN(tick_of(time, space->base), TICK_NEVER - 1);
    TickBlock lasts = ticks_all(TICK_NOW);
    for (int word = room->first_word; word < room->end_word; word++) {
        const Tick *own = room->blocks[word].of;
        EACH_LAYER (layer, &space->stacks[word]) {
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
    return tick_time(last, space->base);
}

/* Moves each node's time in `scratch` up to `from`, and on past the spans that are in the way.
 * Returns the earliest. */
VECTORISED static Tick find_gaps(NodeSpace *space, const RoomTimes *room, const TickBlock *times,
                                 Tick from, int planned_s)
{
    TickBlock earliest = ticks_all(TICK_NEVER);
    for (int word = room->first_word; word < room->end_word; word++) {
        TickBlock gap;
        EACH_LANE (lane)
            gap.of[lane] = MAX(from, times[word].of[lane]);
        EACH_LAYER (layer, &space->stacks[word]) {
            EACH_LANE (lane)
                gap.of[lane] =
                    past(gap.of[lane], planned_s, layer->start.of[lane], layer->end.of[lane]);
        }
        EACH_LANE (lane) {
            earliest.of[lane] = MIN(earliest.of[lane], gap.of[lane]);
            space->scratch[word].of[lane] = gap.of[lane];
        }
    }
    return ticks_least(&earliest);
}

VECTORISED static int count_gaps(const NodeSpace *space, const RoomTimes *room, Tick limit)
{
    int count = 0;
    for (int word = room->first_word; word < room->end_word; word++)
        EACH_LANE (lane)
            count += space->scratch[word].of[lane] <= limit;
    return count;
}

/* The first gap after `tick`. */
VECTORISED static Tick next_gap(const NodeSpace *space, const RoomTimes *room, Tick tick)
{
    uint32_t nearest = UINT32_MAX;
    for (int word = room->first_word; word < room->end_word; word++) {
        EACH_LANE (lane) {
            uint32_t distance = (uint32_t)space->scratch[word].of[lane] - (uint32_t)tick - 1;
            nearest = MIN(nearest, distance);
        }
    }
    return tick + 1 + (Tick)nearest;
}

/* When `count` gaps have begun, given that fewer have by `low` and enough by `high`. Bisection
 * comes close, and the last few are taken one by one. */
static Tick nth_gap(const NodeSpace *space, const RoomTimes *room, Tick low, int at_low, Tick high,
                    int count)
{
    enum { FEW = 3 };
    while (count - at_low > FEW && high - low > 1) {
        Tick middle = low + (high - low) / 2;
        int at_middle = count_gaps(space, room, middle);
        if (at_middle >= count) {
            high = middle;
        } else {
            low = middle;
            at_low = at_middle;
        }
    }
    do
        low = next_gap(space, room, low);
    while (count_gaps(space, room, low) < count);
    return low;
}

/* By the time that the last gap needed begins, the first may be over; so it goes round again. */
Time node_space_first_gap(NodeSpace *space, const RoomTimes *room, TimeSpan within, int planned_s,
                          int count)
{
    Tick latest = MIN(tick_of(within.end, space->base), TICK_NEVER - 1);
    Tick from = tick_of(within.start, space->base),
         tick = find_gaps(space, room, room->blocks, from, planned_s);
    if (count > 1 && tick > from && tick <= latest)
        find_gaps(space, room, space->scratch, tick, planned_s);
    for (int begun;
         count > 1 && tick <= latest && (begun = count_gaps(space, room, tick)) < count;) {
        if (count_gaps(space, room, latest) < count)
            return TIME_NEVER;
        tick = nth_gap(space, room, tick, begun, latest, count);
        find_gaps(space, room, space->scratch, tick, planned_s);
    }
    return tick <= latest ? space->base + tick : TIME_NEVER;
}
