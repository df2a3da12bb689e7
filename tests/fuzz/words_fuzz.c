/* What is typed on one line: sbatch options, hostlists, units, and the options of a study. */
#include "model/hostlist.h"
#include "sim/study/purchase.h"
#include "tests/fuzz/fuzz.h"
#include "text/units.h"
#include "workloads/sbatch.h"

static void read_units(const char *text)
{
    int64_t number;
    int seconds;
    Time time;
    parse_count(text, &number);
    parse_megabytes(text, &number);
    if (parse_duration(text, &seconds))
        g_free(format_duration(seconds));
    if (parse_time(text, NULL, &time))
        g_free(format_time(time));
}

static void read_study_options(const char *text)
{
    g_auto(Purchase) purchase = {0};
    purchase_add_offer(&purchase, text, NULL);
    if (g_utf8_validate(text, -1, NULL))
        purchase_add_target(&purchase, text, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    read_units(text);
    read_study_options(text);
    g_free(hostlist_sorted(text, NULL));
    g_free(hostlist_unsorted(text, NULL));

    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    g_autoptr(Trace) trace = trace_new();
    Submission submission = {{NULL, 1, NOT_A_PART, NOT_A_PART}, 1767600000, 60, "u1"};
    bool immediate;
    if (sbatch_submit(trace, &submission, (const char *const *)words, &immediate, NULL))
        g_free(sbatch_format_request(trace->jobs[0].request));
    return 0;
}
