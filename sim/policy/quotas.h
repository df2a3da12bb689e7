/* How many jobs of one user, association or partition a backfill cycle looks at: bf_max_job_user
 * and its kin, and bf_job_part_count_reserve. */
#pragma once

#include "sim/engine/state.h"

typedef struct Quotas Quotas;

Quotas *quotas_new(const Engine *engine);
void quotas_free(Quotas *quotas);

/* A cycle begins. */
void quotas_reset(Quotas *quotas);

bool quotas_are_spent(Quotas *quotas, const Contract *contract);
void quotas_take_test(Quotas *quotas, const Contract *contract);

/* The smallest of the quotas that count one user's jobs; or UNLIMITED. */
int quotas_per_user(const Quotas *quotas);

/* False if the partition has had its holds. */
bool quotas_take_hold(Quotas *quotas, const Contract *contract);
