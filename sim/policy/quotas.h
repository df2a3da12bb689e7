/* How many jobs of one user, association or partition a backfill cycle looks at: bf_max_job_user
 * and its kin, and bf_job_part_count_reserve. */
#pragma once

#include "sim/policy/queue.h"

typedef struct Quotas Quotas;

Quotas *quotas_new(const Engine *engine);
void quotas_free(Quotas *quotas);

/* A cycle begins. */
void quotas_reset(Quotas *quotas);

bool quotas_are_spent(Quotas *quotas, const Seat *seat);
/* Returns how many were left, this one included; or UNLIMITED. */
int quotas_take_test(Quotas *quotas, const Contract *contract);

/* How many kinds of quota on tests are set, and a number for whom the first one counts. */
int quotas_kinds(const Quotas *quotas);
int quotas_owner(const Quotas *quotas, const Contract *contract);

/* False if the partition has had its holds. */
bool quotas_take_hold(Quotas *quotas, const Contract *contract);
