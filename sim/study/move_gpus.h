/* Moves jobs to another type of GPU, on which they run faster or slower. */
#pragma once

#include "sim/study/job_edit.h"

/* Each of the NULL-terminated `moves` is FROM:TO[:SPEED]. A job is of the type FROM if it asked for
 * it, ran on it, or could only have got it; `any` stands for all. No job is moved twice. */
bool move_gpus(JobEdit *edit, const char *const *moves, GError **error);
