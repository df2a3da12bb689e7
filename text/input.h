/* A file, plain or compressed, read line by line. */
#pragma once

#include "model/base.h"

/* Limits: the longest line, and how far a compressed file may expand once past the allowance. */
enum { MAX_LINE_BYTES = 16 << 20, MAX_EXPANSION = 500, EXPANSION_ALLOWANCE_BYTES = 32 << 20 };

enum { MAX_EMPTY_LINES = 2 * 1000 * 1000 }; /* in a row: twice what a spreadsheet can hold */

typedef struct Input Input;

/* "-" is standard input. */
Input *input_open(const char *path, GError **error);

/* Text already in memory, known in messages as `name`, whose first line has this number. */
Input *input_from_text(const char *name, const char *text, size_t length, int first_line);

void input_close(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_close)

/* The next line without its LF or CRLF. The caller may change it; it lasts until the next call.
 * NULL at the end, and with `error` set if the file is damaged or past a limit. */
char *input_line(Input *input, size_t *length, GError **error);

/* What comes next, without consuming it: at least `wanted` bytes unless the file ends sooner.
 * NUL-terminated; it lasts until the next call. NULL on an error. */
const char *input_peek(Input *input, size_t wanted, size_t *length, GError **error);

/* Consumes bytes that input_peek() has shown. The line number becomes that of the next byte. */
void input_skip(Input *input, size_t length);

/* Text pasted from a web page has no-break spaces. Turns them into plain ones; returns `text`. */
char *plain_spaces(char *text);

const char *input_name(const Input *input);
int input_line_number(const Input *input);

/* Like fail(), with "file:line: " before the message. */
bool input_fail(const Input *input, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Puts "file:line: " before the message of `error`, and returns false. */
bool blame_line(const Input *input, int line, GError **error);

/* For the end of a loop over input_line(): false, with `error` set, if it stopped at a `fault`. */
bool input_ended(GError *fault, GError **error);
