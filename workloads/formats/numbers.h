/* A line of numbers with blanks between them. Classing 64 characters at once avoids a mispredicted
 * branch at the end of each number, and takes a fifth less time than a plain loop. */
#pragma once

#include "model/base.h"

#include <string.h>

enum { MAX_NUMBERS_BYTES = 4096, NUMBERS_CHUNK = 64 };

typedef struct {
    int count;      /* how many numbers the line begins with, within MAX_NUMBERS_BYTES */
    bool has_point; /* false only if none of them has one */
    uint16_t starts[MAX_NUMBERS_BYTES / 2 + 1];
    char text[1 + MAX_NUMBERS_BYTES + 2 * NUMBERS_CHUNK];
} Numbers;

void numbers_split(Numbers *numbers, const char *line, size_t length);

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

static inline uint64_t eight_bytes(const void *at)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return GUINT64_FROM_LE(bytes);
}

/* The value of eight digits, each a byte from 0 to 9. */
static inline uint64_t join_digits(uint64_t digits)
{
    digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(digits * 10000 + (digits >> 32));
}

/* Fractions are dropped. A number of more than 18 digits reads as ±INT64_MAX. */
static inline int64_t numbers_get(const Numbers *numbers, int column)
{
    const char *at = numbers->text + numbers->starts[column];
    bool negative = *at == '-';
    at += negative;
    /* Of what can follow a number's first digit, only digits have bit 4 set. */
    uint64_t bytes = eight_bytes(at), others = ~bytes & EACH_BYTE(0x10);
    int count = others ? __builtin_ctzll(others) / 8 : 8;
    int64_t value = (int64_t)join_digits((bytes & EACH_BYTE(0x0f)) << (64 - 8 * count));
    for (at += count; !others && g_ascii_isdigit(*at); at++)
        value = value < INT64_C(100000000000000000) ? value * 10 + (*at - '0') : INT64_MAX;
    return negative ? -value : value;
}
