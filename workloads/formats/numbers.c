#include "workloads/formats/numbers.h"

#include "model/vector.h"

/* Flags of 0 or 1, as the bits of a word. */
static inline uint64_t gather(const uint8_t *flags)
{
    uint64_t bits = 0;
    for (int at = 0; at < NUMBERS_CHUNK; at += 8)
        bits |= eight_bytes(flags + at) * UINT64_C(0x0102040810204080) >> 56 << at;
    return bits;
}

static inline uint8_t is_blank(char c)
{
    return (c == ' ') | (c == '\t');
}

/* Where words begin in a chunk, up to and including the first that is no number. */
static inline uint64_t find_starts(const char *text, bool *faulty)
{
    uint8_t starts[NUMBERS_CHUNK], faults[NUMBERS_CHUNK], any_fault = 0;
    for (int at = 0; at < NUMBERS_CHUNK; at++) {
        char c = text[at], before = text[at - 1];
        uint8_t blank = is_blank(c), first = is_blank(before), digit = (uint8_t)(c - '0') < 10;
        uint8_t allowed = blank | ((c == '-') & first) | ((c == '.') & (first ^ 1));
        starts[at] = first & (blank ^ 1);
        faults[at] = (digit | (allowed & (before != '-'))) ^ 1;
        any_fault |= faults[at];
    }
    *faulty = any_fault;
    uint64_t fault = any_fault ? gather(faults) : 0;
    return gather(starts) & (fault ^ (fault - 1));
}

/* How many numbers come before the first with two points, such as 1.234.567. */
static int count_before_two_points(const Numbers *numbers, const char *point, const char *end)
{
    for (; point; point = memchr(point + 1, '.', end - point)) {
        const char *next = point + 1;
        while (g_ascii_isdigit(*next))
            next++;
        if (*next != '.')
            continue;
        int count = 0;
        while (count < numbers->count && numbers->text + numbers->starts[count] <= point)
            count++;
        const char *last = count ? numbers->text + numbers->starts[count - 1] : end;
        return count && last + strcspn(last, " \t") > point ? count - 1 : count;
    }
    return numbers->count;
}

VECTORISED void numbers_split(Numbers *numbers, const char *line, size_t length)
{
    char *text = numbers->text + 1;
    size_t kept = MIN(length, MAX_NUMBERS_BYTES);
    text[-1] = ' ';
    memcpy(text, line, kept);
    memset(text + kept, ' ', NUMBERS_CHUNK + sizeof(uint64_t));
    if (length > kept && !is_blank(line[kept]))
        text[kept] = '?';
    int count = 0;
    bool faulty = false;
    for (size_t chunk = 0; chunk <= kept && !faulty; chunk += NUMBERS_CHUNK)
        for (uint64_t starts = find_starts(text + chunk, &faulty); starts; starts &= starts - 1)
            numbers->starts[count++] = 1 + chunk + __builtin_ctzll(starts);
    numbers->count = count - faulty;
    const char *point = memchr(text, '.', kept);
    numbers->has_point = point;
    if (point)
        numbers->count = count_before_two_points(numbers, point, text + kept);
}
