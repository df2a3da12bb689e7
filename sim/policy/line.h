/* What the textbook policies share: jobs in order of arrival, one line for each group of
 * partitions that have nodes in common. */
#pragma once

#include "sim/policy/plan.h"
#include "sim/policy/policy.h"

/* A ticket, with copies of what a scan of the line needs. */
typedef struct {
    int cpus, span_s;
    Ticket *ticket;
} Place;

typedef struct {
    Place *places;
    int first, end, capacity;
    int newest; /* how many places at the end the policy has not yet seen */
} Line;

typedef struct {
    Engine *engine;
    Plan *plan;
    Line *lines;
    int line_count;
    int *line_of; /* by partition */
    /* For `conservative`. */
    uint64_t promises;
    GPtrArray *due;
} Lines;

void *lines_open(Engine *engine);
void lines_close(void *lines);
void lines_enqueue(void *lines, Ticket *ticket);

/* Drops the ticket at that place, which has lost its job. Later places keep their index. */
void line_remove(Engine *engine, Line *line, int at);

/* Drops all tickets that have lost their jobs. */
void lines_sweep(Lines *lines);
