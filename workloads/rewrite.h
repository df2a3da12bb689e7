/* Rules that rewrite requests, as a renamed partition or a submit plugin calls for:
 *     partition=old submit<2026-03-01 -> --partition=new
 * docs/traces.md lists the conditions. */
#pragma once

#include "workloads/trace.h"

/* Applies each rule of the source's `rewrites` in turn to every job that meets its conditions. */
bool rewrite_trace(Trace *trace, const TraceSource *source, GError **error);
