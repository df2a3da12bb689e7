/* Walks a JSON file of any size, so that cJSON parses one job at a time. */
#pragma once

#include "text/input.h"

#include <cJSON.h>

/* Limits on one value, such as a job: without its unwanted member, and with it. */
enum { MAX_JSON_DEPTH = 64, MAX_JSON_PARSED_BYTES = 8 << 20, MAX_JSON_SCANNED_BYTES = 128 << 20 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Whether the text begins an object, or an array of them. A shell's prompt, [ada@login], does not.
 */
bool json_begins(const char *text);

/* Passes over white space and the `marks`. Returns the next character without consuming it: 0 at
 * the end, and -1 on an error. */
int json_peek(Input *input, const char *marks, GError **error);

/* Consumes the next character, which must be `mark`. */
bool json_expect(Input *input, char mark, GError **error);

/* Parses the next value. If it is an object, its member named `unwanted` (or NULL) reads as 0. */
cJSON *json_take(Input *input, const char *unwanted, GError **error);
