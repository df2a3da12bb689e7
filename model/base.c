#include "model/base.h"

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(GRESIM_ERROR, 0, format, arguments));
    va_end(arguments);
    return false;
}

/* Not g_intern_string(): that abandons its whole array at every 2,048th string, so its memory grows
 * with the square of their number. */
const char *intern(const char *name)
{
    static GMutex lock;
    static GStringChunk *names;
    if (!name)
        return NULL;
    g_mutex_lock(&lock);
    names = names ? names : g_string_chunk_new(1024);
    name = g_string_chunk_insert_const(names, name);
    g_mutex_unlock(&lock);
    return name;
}

void append_integer(GString *out, int64_t value)
{
    char digits[sizeof "-9223372036854775808"], *end = digits + sizeof digits, *first = end;
    uint64_t left = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + left % 10);
    while (left /= 10);
    if (value < 0)
        *--first = '-';
    g_string_append_len(out, first, end - first);
}

bool names_include(const char *const *names, const char *name)
{
    for (; name && *names; names++)
        if (same_word(*names, name))
            return true;
    return false;
}

int by_leading_number(const void *a, const void *b)
{
    return (*(const Time *)a > *(const Time *)b) - (*(const Time *)a < *(const Time *)b);
}
