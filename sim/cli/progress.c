#include "sim/cli/progress.h"

#include "text/units.h"

#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 30, REDRAW_US = G_USEC_PER_SEC / 5 };

bool is_terminal(int descriptor)
{
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

Progress progress_begin(const char *unit)
{
    int64_t now_us = g_get_monotonic_time();
    return (Progress){unit, now_us, now_us, .wanted = is_terminal(STDERR_FILENO)};
}

void progress_show(Progress *progress, int done, int total)
{
    int64_t now_us = g_get_monotonic_time();
    if (!progress->wanted || total <= 0 || now_us - progress->drawn_us < REDRAW_US)
        return;
    char bar[WIDTH + 1] = {0};
    for (int i = 0; i < WIDTH; i++)
        bar[i] = (int64_t)i * total < (int64_t)done * WIDTH ? '#' : '.';
    g_autofree char *elapsed = format_duration((now_us - progress->began_us) / G_USEC_PER_SEC);
    fprintf(stderr, "\r[%s] %d of %d %s, %s\033[K", bar, done, total, progress->unit, elapsed);
    progress->drawn_us = now_us;
    progress->visible = true;
}

void progress_end(Progress *progress)
{
    if (progress->visible)
        fputs("\r\033[K", stderr);
    progress->visible = false;
}
