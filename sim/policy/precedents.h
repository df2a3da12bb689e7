/* Slots found earlier. From one cycle to the next, most jobs meet the same holds again, and the few
 * jobs that have started or ended in between do not concern them. */
#pragma once

#include "sim/policy/forecast.h"
#include "sim/policy/holds.h"
#include "sim/policy/plan.h"

typedef struct Precedents Precedents;
typedef struct Precedent Precedent;

Precedents *precedents_new(const Engine *engine, const Holds *holds, int resolution_s);
void precedents_free(Precedents *precedents);

/* The place for what a search from now finds; or NULL if that depends on more than can be checked.
 */
Precedent *precedent_for(Precedents *precedents, const Inquiry *inquiry);

/* If the search would find the same again, sets the slot's start and fills its set of nodes. */
bool precedent_recall(Precedents *precedents, Precedent *precedent, const Inquiry *inquiry,
                      Slot *slot);

/* Nothing was to be found before `first`, where the search began. */
void precedent_keep(Precedents *precedents, Precedent *precedent, const Inquiry *inquiry,
                    Time first, const Slot *slot);
