/* More or less work than there really was, with the same calendar and the same kinds of job. */
#pragma once

#include "sim/study/job_edit.h"

/* Copies or leaves out whole submissions. `loads` are "1.3", or "gpu=1.5" for one partition, and
 * NULL-terminated. `growth` is "20%/year" from the first submission on; or NULL. */
bool load_change(JobEdit *edit, const char *const *loads, const char *growth, GError **error);
