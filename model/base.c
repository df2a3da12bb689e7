#include "model/base.h"

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(GRESIM_ERROR, 0, format, arguments));
    va_end(arguments);
    return false;
}
