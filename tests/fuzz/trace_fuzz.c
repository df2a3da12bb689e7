/* Every trace format, which the reader tells apart by content; and rewrite rules. */
#include "tests/fuzz/fuzz.h"
#include "workloads/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *paths[] = {fuzz_file(data, size), NULL};
    G_GNUC_UNUSED g_autoptr(Trace) trace =
        trace_read(&(TraceSource){paths, .site = size % 2 ? fuzz_site() : NULL}, NULL);

    const char *sample[] = {"tests/fuzz/seeds/trace/jobs.jsonl", NULL};
    G_GNUC_UNUSED g_autoptr(Trace) rewritten =
        trace_read(&(TraceSource){sample, .rewrites = paths[0]}, NULL);
    return 0;
}
