#include "text/input.h"

#include "text/words.h"

#include <archive.h>
#include <errno.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 10 };

struct Input {
    char *name;
    struct archive *archive; /* NULL once there is nothing more to read from it */
    char *buffer;            /* holds the unread bytes in [start, end), and a NUL after them */
    size_t start, end, capacity;
    char line_end;
    int empty_lines; /* in a row */
    int line;        /* the one last returned or skipped to */
    int next_line;   /* the one that `start` is in */
};

bool input_fail(const Input *input, GError **error, const char *format, ...)
{
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    return fail(error, "%s:%d: %s", input->name, input->line, message);
}

void input_skip(Input *input, size_t length)
{
    const char *at = input->buffer + input->start, *end = at + length;
    for (; (at = memchr(at, input->line_end, end - at)); at++)
        input->next_line += input->next_line < INT_MAX;
    input->start += length;
    input->line = input->next_line;
}

static bool fail_to_read(const Input *input, GError **error)
{
    int code = archive_errno(input->archive);
    if (code > 0 && code != EILSEQ && code != EINVAL)
        return fail(error, "%s: %s", input->name, g_strerror(code));
    const char *cause = archive_error_string(input->archive);
    return fail(error, "%s: the compressed data is truncated or damaged (%s)", input->name,
                cause ? cause : "it ends too soon");
}

static bool check_text(Input *input, size_t from, GError **error)
{
    const char *nul = memchr(input->buffer + from, '\0', input->end - from);
    if (!nul)
        return true;
    input_skip(input, nul - (input->buffer + input->start));
    return input_fail(input, error,
                      "found a NUL byte: this is binary data or UTF-16. Save it as UTF-8 text");
}

static bool check_expansion(const Input *input, GError **error)
{
    int64_t stored = archive_filter_bytes(input->archive, -1);
    int64_t expanded = archive_filter_bytes(input->archive, 0);
    return expanded <= EXPANSION_ALLOWANCE_BYTES + MAX_EXPANSION * stored ||
           fail(error,
                "%s: it expands more than %d times, the limit. If that is right, "
                "decompress it first",
                input->name, MAX_EXPANSION);
}

/* Appends a block to the unread bytes. */
static bool fill(Input *input, GError **error)
{
    memmove(input->buffer, input->buffer + input->start, input->end - input->start);
    input->end -= input->start;
    input->start = 0;
    if (input->end + BLOCK_BYTES >= input->capacity) {
        input->capacity = 2 * (input->end + BLOCK_BYTES);
        input->buffer = g_realloc(input->buffer, input->capacity);
    }
    size_t from = input->end;
    la_ssize_t count = archive_read_data(input->archive, input->buffer + from, BLOCK_BYTES);
    if (count < 0)
        return fail_to_read(input, error);
    input->end += count;
    input->buffer[input->end] = '\0';
    if (count > 0)
        return check_text(input, from, error) && check_expansion(input, error);
    archive_read_free(g_steal_pointer(&input->archive));
    return true;
}

const char *input_peek(Input *input, size_t wanted, size_t *length, GError **error)
{
    while (input->archive && input->end - input->start < wanted)
        if (!fill(input, error))
            return NULL;
    *length = input->end - input->start;
    return input->buffer + input->start;
}

static Input *input_new(const char *name, size_t capacity, int first_line)
{
    Input *input = g_new(Input, 1);
    *input = (Input){.name = g_strdup(name),
                     .buffer = g_malloc0(capacity + 1),
                     .capacity = capacity + 1,
                     .line_end = '\n',
                     .line = first_line - 1,
                     .next_line = first_line};
    return input;
}

/* Editors and spreadsheets may add a byte-order mark, or end lines with a bare CR. */
static void begin(Input *input)
{
    if (g_str_has_prefix(input->buffer, "\xEF\xBB\xBF"))
        input->start = 3;
    if (!strchr(input->buffer, '\n') && strchr(input->buffer, '\r'))
        input->line_end = '\r';
}

static struct archive *new_decompressor(void)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    return archive;
}

Input *input_open(const char *path, GError **error)
{
    bool is_stdin = g_str_equal(path, "-");
    g_autoptr(Input) input = input_new(is_stdin ? "standard input" : path, 0, 1);
    input->archive = new_decompressor();
    struct archive_entry *entry;
    int status = archive_read_open_filename(input->archive, is_stdin ? NULL : path, BLOCK_BYTES);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(input->archive, &entry);
    if (status == ARCHIVE_EOF)
        archive_read_free(g_steal_pointer(&input->archive));
    else if (status == ARCHIVE_OK ? !fill(input, error) : !fail_to_read(input, error))
        return NULL;
    begin(input);
    return g_steal_pointer(&input);
}

Input *input_from_text(const char *name, const char *text, size_t length, int first_line)
{
    Input *input = input_new(name, length, first_line);
    memcpy(input->buffer, text, length);
    input->end = length;
    begin(input);
    return input;
}

void input_close(Input *input)
{
    archive_read_free(input->archive);
    g_free(input->buffer);
    g_free(input->name);
    g_free(input);
}

/* Reads on until the unread bytes hold a whole line. Returns its terminator, or the NUL that ends
 * the input. */
static char *find_line_end(Input *input, GError **error)
{
    for (size_t searched = 0;;) {
        size_t unread = input->end - input->start;
        char *end =
            memchr(input->buffer + input->start + searched, input->line_end, unread - searched);
        if (end || !input->archive)
            return end ? end : input->buffer + input->end;
        if (unread > MAX_LINE_BYTES) {
            input->line = input->next_line;
            input_fail(input, error, "the line is longer than %d MB, the limit",
                       MAX_LINE_BYTES >> 20);
            return NULL;
        }
        if (!fill(input, error))
            return NULL;
        searched = unread;
    }
}

char *input_line(Input *input, size_t *length, GError **error)
{
    char *end = find_line_end(input, error);
    if (!end || input->start == input->end)
        return NULL;
    char *line = input->buffer + input->start;
    input->start = MIN((size_t)(end + 1 - input->buffer), input->end);
    if (end > line && end[-1] == '\r')
        end--;
    *end = '\0';
    input->line = input->next_line;
    input->next_line += input->next_line < INT_MAX;
    input->empty_lines = end == line ? input->empty_lines + 1 : 0;
    if (input->empty_lines > MAX_EMPTY_LINES) {
        input_fail(input, error, "more than %d empty lines in a row, the limit", MAX_EMPTY_LINES);
        return NULL;
    }
    if (length)
        *length = end - line;
    return line;
}

const char *input_name(const Input *input)
{
    return input->name;
}

int input_line_number(const Input *input)
{
    return input->line;
}

char *plain_spaces(char *text)
{
    char *to = strstr(text, "\u00A0");
    if (!to)
        return text;
    for (const char *from = to; *from; to++) {
        bool is_space = from[0] == '\xC2' && from[1] == '\xA0';
        *to = (char)(is_space ? ' ' : *from);
        from += 1 + is_space;
    }
    *to = '\0';
    return text;
}

bool blame_line(const Input *input, int line, GError **error)
{
    g_prefix_error(error, "%s:%d: ", input_name(input), line);
    return false;
}

bool input_ended(GError *fault, GError **error)
{
    if (!fault)
        return true;
    g_propagate_error(error, fault);
    return false;
}
