#include "sim/cli/memory.h"

#include "reports/output.h"
#include "sim/cli/command.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Allocates nothing. Only the first thread to get here prints the message. */
static G_GNUC_NORETURN void end_for_lack_of_memory(void)
{
    static const char message[] =
        "gresim: out of memory; allow it more (ulimit -v, sbatch --mem), use a shorter trace, or "
        "lower --threads where the command has it\n";
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_ending))
        pause();
    output_remove_partial_files();
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_OUT_OF_MEMORY);
}

/* A thread's stack is not from malloc, so only GLib's fatal message shows that it did not fit. */
static void hear_fatal_error(const char *domain, GLogLevelFlags level, const char *message,
                             void *data)
{
    if (strstr(message, "failed to allocate") || strstr(message, "creating thread"))
        end_for_lack_of_memory();
    g_log_default_handler(domain, level, message, data);
}

void memory_watch(void)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, hear_fatal_error, NULL);
}

/* GLib aborts when an allocation fails, SQLite reports it as a fault of the file, and cJSON as bad
 * syntax. All of them allocate through the functions below, which a program may define in place of
 * glibc's. A sanitizer defines its own. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define HAS_SANITIZER
#endif
#endif
#if defined(__GLIBC__) && !defined(HAS_SANITIZER) && !defined(__SANITIZE_ADDRESS__) &&             \
    !defined(__SANITIZE_THREAD__)

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static void *granted(void *block)
{
    if (!block)
        end_for_lack_of_memory();
    return block;
}

__attribute__((used)) void *malloc(size_t size)
{
    return granted(__libc_malloc(size));
}

__attribute__((used)) void *calloc(size_t count, size_t size)
{
    return granted(__libc_calloc(count, size));
}

__attribute__((used)) void *realloc(void *block, size_t size)
{
    void *moved = __libc_realloc(block, size);
    return size ? granted(moved) : moved;
}

__attribute__((used)) void *aligned_alloc(size_t alignment, size_t size)
{
    return granted(__libc_memalign(alignment, size));
}

__attribute__((used)) int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = granted(__libc_memalign(alignment, size));
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */
#endif
