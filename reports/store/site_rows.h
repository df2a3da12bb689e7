/* The cluster's part of a database. */
#pragma once

#include "reports/store/aliases.h"

void write_site(Writer *writer, const Site *site, const Aliases *aliases);
