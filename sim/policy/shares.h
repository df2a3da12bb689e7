/* Fair-share: what each association has used, and the factor that it earns. Usage and factors
 * change only at the ticks of PriorityCalcPeriod. */
#pragma once

#include "sim/engine/state.h"

Shares *shares_new(Engine *engine);
void shares_free(Shares *shares);
void shares_boot(Shares *shares);

/* Whether fair-share has any weight in the priority. */
bool shares_matter(const Shares *shares);

/* The contract's association, made up if the site's files lack it. NULL if shares do not matter. */
ShareNode *shares_find(Shares *shares, const Contract *contract);

/* Takes the association's shares after a dated change. */
void shares_modify(Shares *shares, const Association *association);

void shares_start(Shares *shares, Entry *entry);
void shares_stop(Shares *shares, const Entry *entry);

/* Applies the ticks that have passed. */
void shares_catch_up(Shares *shares);

/* From 0 to 1. */
double shares_factor(Shares *shares, const ShareNode *node);

/* What is left of usage after so long, and when all usage was last forgotten. */
double shares_decay(const Shares *shares, Time seconds);
Time shares_last_reset(const Shares *shares);
