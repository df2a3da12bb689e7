/* A sweep's database, and the parts that it is made from.
 *
 * Each finished run is saved at once in PATH.parts/, as a database of its own named by the run's
 * key. So a sweep resumes after any interruption, array tasks share nothing but that folder, and
 * the results of other inputs cannot slip in. */
#pragma once

#include "sim/study/sweep.h"

/* Takes the results that a sweep's database has for this sweep's runs. Any other file has none. */
void sweep_load(Sweep *sweep, const char *path);

/* Likewise from the parts, for one task or ALL_TASKS. */
void sweep_load_parts(Sweep *sweep, const char *path, int task);

bool sweep_prepare_parts(const char *path, GError **error);
bool sweep_save_part(const Sweep *sweep, int run, const char *path, GError **error);

/* Writes the database of a complete sweep, and then removes its parts. */
bool sweep_save(const Sweep *sweep, const char *path, bool replace, GError **error);
