/* Time and errors: what every part of gresim shares. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Whole seconds: Unix time, or the trace's own base. */
typedef int64_t Time;

/* Later than any time: an event that does not happen, or that the input does not tell of. */
#define TIME_NEVER INT64_MAX

/* A count or duration without a ceiling. Small enough to add to any Time. */
#define UNLIMITED INT32_MAX

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400, YEAR_S = 365 * DAY_S };

#define GRESIM_ERROR (g_quark_from_static_string("gresim"))

/* Sets `error` to a message that a person can act on, and returns false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The process's one copy of the name or type of a GRES, so that pointers compare. NULL for NULL. */
const char *intern(const char *name);

/* As printf's %d would, but several times faster. */
void append_integer(GString *out, int64_t value);

static inline int64_t divide_up(int64_t amount, int64_t by)
{
    return (amount + by - 1) / by;
}

/* Folds a number into a hash. */
static inline uint64_t scramble(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

/* Slurm ignores the case of keys and of most names. NULL equals only itself. */
static inline bool same_word(const char *a, const char *b)
{
    return a == b || (a && b && g_ascii_strcasecmp(a, b) == 0);
}

/* Whether a NULL-terminated list has the name. Slurm ignores the case of accounts and QOS. */
bool names_include(const char *const *names, const char *name);

/* Sorts Times, or structures that begin with a Time or any other int64_t, in rising order. */
int by_leading_number(const void *a, const void *b);

/* Visits the members of a GPtrArray, up to any NULL. */
#define EACH(Type, item, array)                                                                    \
    for (__typeof__(Type) *(item), **item##_at = (__typeof__(Type) **)(array)->pdata;              \
         item##_at && item##_at < (__typeof__(Type) **)(array)->pdata + (array)->len &&            \
         ((item) = *item##_at);                                                                    \
         item##_at++)

/* Visits the members of a GArray. */
#define EACH_VALUE(Type, item, array)                                                              \
    for (__typeof__(Type) *(item) = (__typeof__(Type) *)(void *)(array)->data;                     \
         (item) && (item) < (__typeof__(Type) *)(void *)(array)->data + (array)->len; (item)++)
