/* The whole report of a stored run. */
#pragma once

#include "reports/store/stored.h"

Document *report_run(const StoredRun *run, bool with_maps, GError **error);
