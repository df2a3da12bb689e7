/* Known traps in a configuration. */
#pragma once

#include "model/site.h"

typedef enum {
    LINT_MIXED_PADDING,
    LINT_CORES_OFF_SOCKET,
    LINT_CORES_OUT_OF_RANGE,
    LINT_MISSING_CORE_MAP,
    LINT_GRES_COUNT_MISMATCH,
    LINT_GRES_TYPE_UNDECLARED,
    LINT_DUPLICATE_DEVICE,
    LINT_CPU_COUNT_MISMATCH,
    LINT_MEMORY_UNTRACKED,
    LINT_NO_DEFAULT_MEMORY,
    LINT_DEFAULT_MEMORY_TOO_LARGE,
    LINT_DEFAULT_CPUS_TOO_LARGE,
    LINT_GPUS_UNPROTECTED,
    LINT_UNEVEN_SHARDS,
    LINT_LIMIT_NOT_ENFORCED,
    LINT_BACKFILL_BLIND,
    LINT_INVALID_SETTING,
    LINT_RULES
} LintRule;

typedef struct {
    LintRule rule;
    const char *file;
    int line;
    const char *message; /* what was found, and the fix */
} LintFinding;

typedef struct {
    const char *name;
    const char *severity; /* "error": Slurm refuses the setting or drains a node for it */
    const char *consequence;
} LintRuleInfo;

extern const LintRuleInfo lint_rules[LINT_RULES];

/* The LintFindings, by file and line. The site owns them. */
const GArray *site_lint(Site *site);
