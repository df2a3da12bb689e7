/* What the textbook policies share: jobs in order of arrival, one line for each group of
 * partitions that have nodes in common. */
#pragma once

#include "sim/policy/plan.h"
#include "sim/policy/policy.h"

typedef struct {
    int cpus, span_s;
} Size;

enum { BLOCK_PLACES = 32 };

/* Copies of the sizes of the jobs in a block of places, so that a scan can test all at once. */
typedef struct {
    int cpus[BLOCK_PLACES], span_s[BLOCK_PLACES];
} SizeBlock;

/* A place keeps its index until the next job joins the line. The first is never vacant. */
typedef struct {
    Ticket **tickets; /* NULL where a place is vacant */
    SizeBlock *sizes;
    Size *least; /* for each block: no job there is smaller or shorter */
    int first, end, capacity, vacancies;
    int unseen; /* the first place that the policy has not yet seen */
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

/* The first place from `at` on whose job gets through the gate, or the line's end. */
int line_next_through(const Line *line, int at, Gate gate);

/* Drops the ticket at that place, which has lost its job. */
void line_remove(Engine *engine, Line *line, int at);

/* Drops all tickets that have lost their jobs. */
void lines_sweep(Lines *lines);

/* With nothing running, only time can help a job that a spent budget holds. */
bool lines_await_budgets(const Lines *lines);

/* Sets the timer for another look in that case. */
void lines_set_timer(const Lines *lines);
