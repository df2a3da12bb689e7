/* Fair-share: what each association has used, and the factor that it earns. Usage and factors
 * change only once in each PriorityCalcPeriod. */
#pragma once

#include "sim/controller/state.h"

FairShare *shares_new(Controller *ctld);
void shares_free(FairShare *shares);
void shares_boot(FairShare *shares);

/* Whether fair-share has any weight in the priority. */
bool shares_matter(const FairShare *shares);

/* The association's association, made up if the site's files lack it. NULL if shares do not matter.
 */
ShareNode *shares_find(FairShare *shares, const JobAssoc *assoc);

/* Takes the association's shares after a dated change. */
void shares_modify(FairShare *shares, const Association *association);

void shares_start(FairShare *shares, JobRecord *record);
void shares_stop(FairShare *shares, const JobRecord *record);

/* Applies the calculations that have passed. */
void shares_catch_up(FairShare *shares);

/* From 0 to 1. */
double shares_factor(FairShare *shares, const ShareNode *node);

/* What is left of usage after so long, and when all usage was last forgotten. */
double shares_decay(const FairShare *shares, Time seconds);
Time shares_last_reset(const FairShare *shares);
