/* Scenario files and their commands, which reach the allocator, the schedulers and the checker. */
#include "sim/scenario/scenario.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(Scenario) scenario = scenario_parse("input", text, NULL);
    g_autoptr(GError) error = NULL;
    if (scenario && scenario_play(scenario, NULL, &error)) {
        g_free(scenario_difference(scenario));
        g_free(scenario_format(scenario));
    }
    return 0;
}
