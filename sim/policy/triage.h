/* Backfill's main shortcut. Promises start nothing by themselves, so a job needs planning only if
 * a job from there on could start now on nodes that the plan might touch. Jobs fall into groups
 * that have no node in common; a group without such a job is passed over. */
#pragma once

#include "sim/policy/plan.h"
#include "sim/policy/queue.h"
#include "sim/policy/quotas.h"

typedef struct Triage Triage;

Triage *triage_new(Engine *engine, const Queue *queue, Plan *plan, Quotas *quotas, int max_tested);
void triage_free(Triage *triage);

/* A cycle begins. */
void triage_begin(Triage *triage);

/* A job has been preempted, so that jobs which could not start may now. */
void triage_think_again(Triage *triage);

typedef enum { TRIAGE_PLAN, TRIAGE_PASS_OVER, TRIAGE_STOP } Advice;

/* For each place in the queue in turn. */
Advice triage_advise(Triage *triage, int at);
