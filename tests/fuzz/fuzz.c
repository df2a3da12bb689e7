#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

const char *fuzz_file(const void *data, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size)
        g_error("cannot write the input");
    return path;
}

const Site *fuzz_site(void)
{
    static Site *site;
    GError *error = NULL;
    if (!site && !(site = site_read(&(ConfigSource){"configs/examples/gpu"}, &error)))
        g_error("%s", error->message);
    return site;
}
