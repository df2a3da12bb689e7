/* Writes a draft's configuration afresh, so that nothing else of the site's leaks. */
#pragma once

#include "sim/extract/draft.h"

/* Each appends whole sections of a scenario. */
void append_cluster(GString *out, const Draft *draft);
void append_accounts(GString *out, const Draft *draft);

/* Whether the second appends any. */
bool needs_accounts(const Draft *draft);

/* What a scenario calls an account; NULL if the site lacks it. For g_free. */
char *account_alias(const Accounts *accounts, const char *account);

extern const char *const preempt_mode_names[PREEMPT_SUSPEND + 1];
