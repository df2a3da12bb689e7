/* For the parsers of this folder. Each take_ function consumes what it recognises at *at. */
#pragma once

#include "model/base.h"

#include <string.h>

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool take(const char **at, char c)
{
    return **at == c && ++*at;
}

static inline bool take_any(const char **at, const char *set)
{
    return **at && strchr(set, **at) && ++*at;
}

/* In any letter case. */
static inline bool take_word(const char **at, const char *word)
{
    return !g_ascii_strncasecmp(*at, word, strlen(word)) && (*at += strlen(word));
}

/* A word that is one of the NULL-terminated `names`, or begins it: its index, or -1. */
static inline int take_name(const char **at, const char *const *names, size_t shortest)
{
    size_t length = strspn(*at, G_CSET_a_2_z G_CSET_A_2_Z);
    for (int i = 0; length >= shortest && names[i]; i++)
        if (!g_ascii_strncasecmp(*at, names[i], length)) {
            *at += length;
            return i;
        }
    return -1;
}

static inline bool take_digits(const char **at, int64_t *value)
{
    const char *next = *at;
    int64_t sum = 0;
    for (; is_digit(*next); next++)
        if (__builtin_mul_overflow(sum, 10, &sum) || __builtin_add_overflow(sum, *next - '0', &sum))
            return false;
    if (next == *at)
        return false;
    *at = next;
    *value = sum;
    return true;
}

static inline double take_fraction(const char **at)
{
    double fraction = 0, place = 1;
    if (**at == '.' && is_digit((*at)[1]))
        for (++*at; is_digit(**at); ++*at)
            fraction += (**at - '0') * (place /= 10);
    return fraction;
}
