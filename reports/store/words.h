/* How the database spells the model's enumerations. These words are part of the format. */
#pragma once

#include "reports/figures/record.h"

extern const char *const loss_words[LOSS_CUT_SHORT + 1];
extern const char *const starter_words[STARTED_AS_RECORDED + 1];
extern const char *const cause_words[CAUSE_OWN + 1];
extern const char *const node_state_words[NODE_ABSENT + 1];

#define ROWS_CHOICE(rows, column, words) rows_choice(rows, column, words, G_N_ELEMENTS(words))
