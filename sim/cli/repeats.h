/* GLib keeps the last value of an option that is given twice, and drops the first in silence. */
#pragma once

#include "sim/cli/command.h"

/* Refuses a second, different value for any option but one that collects a list or whose
 * description ends in "(repeatable)". `words` begins with the command's name, and is known to be
 * made of the `entries`. */
bool repeats_check(const Command *command, const GOptionEntry *entries, char **words,
                   GError **error);
