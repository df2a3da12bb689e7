#include "model/step/cpuset.h"

enum { DIGIT_BITS = 4 };

void cpuset_append_mask(GString *out, const CpuSet *set, int cpus)
{
    g_string_append(out, "0x");
    for (int bit = (cpus - 1) / DIGIT_BITS * DIGIT_BITS; bit >= 0; bit -= DIGIT_BITS)
        g_string_append_printf(out, "%x",
                               (unsigned)(set->words[bit / WORD_BITS] >> bit % WORD_BITS & 0xf));
}

bool cpuset_parse_list(const char *text, CpuSet *set)
{
    g_auto(GStrv) ranges = g_strsplit(text, ",", -1);
    for (char **range = ranges; *range; range++) {
        g_auto(GStrv) ends = g_strsplit(*range, "-", 2);
        guint64 first, last;
        if (!ends[0] || !g_ascii_string_to_unsigned(ends[0], 10, 0, MAX_CPUS - 1, &first, NULL) ||
            !g_ascii_string_to_unsigned(ends[ends[1] != NULL], 10, first, MAX_CPUS - 1, &last,
                                        NULL))
            return false;
        while (first <= last)
            cpuset_add(set, (int)first++);
    }
    return ranges[0];
}

bool cpuset_parse_mask(const char *text, CpuSet *set)
{
    const char *digits = text + (g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0);
    size_t length = strlen(digits);
    if (length == 0 || length > MAX_CPUS / DIGIT_BITS)
        return false;
    for (size_t i = 0; i < length; i++) {
        int value = g_ascii_xdigit_value(digits[length - 1 - i]);
        if (value < 0)
            return false;
        set->words[i * DIGIT_BITS / WORD_BITS] |= (uint64_t)value << i * DIGIT_BITS % WORD_BITS;
    }
    return true;
}
