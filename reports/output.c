#include "reports/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct Output {
    char *path, *partial_path;
    FILE *stream;
    bool replace;
};

/* The only state that gresim keeps for the whole process: a signal handler can reach no other. */
static _Atomic(const char *) partial_paths[64];

static void swap_partial_path(const char *before, const char *after)
{
    for (size_t i = 0; i < G_N_ELEMENTS(partial_paths); i++) {
        const char *expected = before;
        if (atomic_compare_exchange_strong(&partial_paths[i], &expected, after))
            return;
    }
}

void output_remove_partial_files(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(partial_paths); i++) {
        const char *path = partial_paths[i];
        if (path)
            unlink(path);
    }
}

static void end_on_signal(int signal_number)
{
    output_remove_partial_files();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void output_clean_up_on_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (signal(signals[i], end_on_signal) == SIG_IGN)
            signal(signals[i], SIG_IGN); /* as under nohup */
}

static bool fail_to_write(const char *path, GError **error)
{
    if (errno == EEXIST)
        fail(error, "%s exists; add --force to replace it", path);
    else
        fail(error, "cannot write %s: %s", path, g_strerror(errno));
    return false;
}

static bool create_partial_file(Output *output, const char *path, GError **error)
{
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    if (exists && !S_ISREG(earlier.st_mode)) {
        fail(error, "%s is not a regular file; choose another name", path);
        return false;
    }
    if (exists && !output->replace) {
        errno = EEXIST;
        return fail_to_write(path, error);
    }
    /* A link keeps pointing at the file, and a file that was private stays so. */
    g_autofree char *target = exists ? realpath(path, NULL) : NULL;
    int mode = exists ? (int)(earlier.st_mode & 0666) | 0600 : 0666;
    output->path = g_strdup(target ? target : path);
    g_autofree char *partial_path = g_strconcat(output->path, ".partial-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(partial_path, O_RDWR | O_CLOEXEC, mode);
    if (descriptor < 0)
        return fail_to_write(path, error);
    output->partial_path = g_steal_pointer(&partial_path);
    swap_partial_path(NULL, output->partial_path);
    output->stream = fdopen(descriptor, "w");
    return output->stream || fail_to_write(path, error);
}

Output *output_open(const char *path, bool replace, GError **error)
{
    g_autoptr(Output) output = g_new0(Output, 1);
    output->replace = replace;
    return create_partial_file(output, path, error) ? g_steal_pointer(&output) : NULL;
}

FILE *output_stream(const Output *output)
{
    return output->stream;
}

const char *output_partial_path(const Output *output)
{
    return output->partial_path;
}

/* Of two writers, only one can make the link. A file system without links has to look first. */
static bool take_name(const Output *output)
{
    if (!output->replace) {
        if (link(output->partial_path, output->path) == 0)
            return true;
        if (errno == EEXIST || access(output->path, F_OK) == 0) {
            errno = EEXIST;
            return false;
        }
    }
    return rename(output->partial_path, output->path) == 0;
}

bool output_commit(Output *output, GError **error)
{
    FILE *stream = output->stream;
    return (fflush(stream) == 0 && !ferror(stream) && fsync(fileno(stream)) == 0 &&
            take_name(output)) ||
           fail_to_write(output->path, error);
}

void output_free(Output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->partial_path) {
        unlink(output->partial_path);
        swap_partial_path(output->partial_path, NULL);
    }
    g_free(output->partial_path);
    g_free(output->path);
    g_free(output);
}

bool output_check(const char *path, bool replace, GError **error)
{
    g_autoptr(Output) output = output_open(path, replace, error);
    return output;
}

bool output_save(const char *path, const char *text, bool replace, GError **error)
{
    g_autoptr(Output) output = output_open(path, replace, error);
    if (!output)
        return false;
    fputs(text, output->stream);
    return output_commit(output, error);
}
