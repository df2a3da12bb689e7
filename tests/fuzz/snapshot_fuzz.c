/* The output of `scontrol show job`, as `audit` reads it. */
#include "tests/fuzz/fuzz.h"
#include "workloads/snapshot/snapshot.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    G_GNUC_UNUSED g_autoptr(Snapshot) snapshot =
        snapshot_read(fuzz_file(data, size), &fuzz_site()->cluster, size % 2, NULL);
    return 0;
}
