/* Slots found earlier. From one cycle to the next, most jobs meet the same holds again, and the few
 * jobs that have started or ended in between do not concern them. */
#pragma once

#include "sim/policy/forecast.h"
#include "sim/policy/holds.h"

typedef struct Precedents Precedents;
typedef struct Precedent Precedent;

Precedents *precedents_new(const Engine *engine, const Holds *holds, int resolution_s);
void precedents_free(Precedents *precedents);

/* The place for what a search from now finds; or NULL if that depends on more than can be checked.
 */
Precedent *precedent_for(Precedents *precedents, const Inquiry *inquiry);

/* The start, with its nodes in `chosen`, if the search would find the same again; or TIME_NEVER. */
Time precedent_recall(Precedents *precedents, Precedent *precedent, const Inquiry *inquiry,
                      NodeSet *chosen);

/* Nothing was to be found before `first`, where the search began. */
void precedent_keep(Precedents *precedents, Precedent *precedent, const Inquiry *inquiry,
                    Time first, Time start, const NodeSet *chosen);
