#include "workloads/formats/json.h"

#include <string.h>

bool json_begins(const char *text)
{
    return *text == '{' || (*text == '[' && !g_ascii_isalpha(text[1]));
}

int json_peek(Input *input, const char *marks, GError **error)
{
    for (;;) {
        size_t length, passed = 0;
        const char *text = input_peek(input, 1, &length, error);
        if (!text)
            return -1;
        while (passed < length && (g_ascii_isspace(text[passed]) || strchr(marks, text[passed])))
            passed++;
        input_skip(input, passed);
        if (passed < length || !length)
            return (unsigned char)text[passed];
    }
}

bool json_expect(Input *input, char mark, GError **error)
{
    int next = json_peek(input, "", error);
    if (next == mark)
        input_skip(input, 1);
    else if (next >= 0)
        input_fail(input, error, "the JSON is %s: expected %c", next ? "malformed" : "cut short",
                   mark);
    return next == mark;
}

/* Where a value ends, and where the unwanted array or object within it lies. */
typedef struct {
    const char *end, *cut_from, *cut_to;
} JsonExtent;

typedef enum { WHOLE, UNFINISHED, TOO_DEEP } JsonScan;

/* Just past the closing quote, or NULL. */
static const char *end_of_string(const char *at)
{
    while (*(at += strcspn(at, "\"\\")) == '\\' && at[1])
        at += 2;
    return *at == '"' ? at + 1 : NULL;
}

static bool is_key(const char *string, const char *end, const char *key)
{
    return key && (size_t)(end - string) == strlen(key) + 2 && g_str_has_prefix(string + 1, key);
}

static JsonScan measure(const char *at, const char *unwanted, JsonExtent *extent)
{
    *extent = (JsonExtent){0};
    if (!strchr("\"{[", *at)) {
        extent->end = at + strcspn(at, ",]} \t\r\n");
        return *extent->end ? WHOLE : UNFINISHED;
    }
    int depth = 0;
    bool after_unwanted = false;
    do {
        const char *token = at + strcspn(at, "\"{}[]");
        if (!*token || !(at = *token == '"' ? end_of_string(token + 1) : token + 1))
            return UNFINISHED;
        if (*token == '"') {
            if (depth == 1)
                after_unwanted = is_key(token, at, unwanted);
        } else if (*token == '{' || *token == '[') {
            if (depth == 1 && after_unwanted)
                extent->cut_from = token;
            if (++depth > MAX_JSON_DEPTH)
                return TOO_DEEP;
        } else if (--depth == 1 && after_unwanted) {
            extent->cut_to = at;
        }
    } while (depth > 0);
    extent->end = at;
    return WHOLE;
}

static size_t kept_length(const char *text, const JsonExtent *extent)
{
    return extent->end - text - (extent->cut_to ? extent->cut_to - extent->cut_from : 0);
}

static cJSON *parse(const char *text, const JsonExtent *extent)
{
    g_autoptr(GString) value =
        g_string_new_len(text, (extent->cut_to ? extent->cut_from : extent->end) - text);
    if (extent->cut_to)
        g_string_append_len(g_string_append_c(value, '0'), extent->cut_to,
                            extent->end - extent->cut_to);
    return cJSON_ParseWithOpts(value->str, NULL, true);
}

cJSON *json_take(Input *input, const char *unwanted, GError **error)
{
    size_t length = 0;
    for (size_t wanted = 1; length < MAX_JSON_SCANNED_BYTES; wanted = 2 * length) {
        const char *text = input_peek(input, wanted, &length, error);
        if (!text)
            return NULL;
        JsonExtent extent;
        JsonScan found = *text ? measure(text, unwanted, &extent) : UNFINISHED;
        if (found == UNFINISHED && length >= wanted)
            continue;
        if (found == WHOLE && kept_length(text, &extent) > MAX_JSON_PARSED_BYTES)
            break;
        cJSON *value = found == WHOLE ? parse(text, &extent) : NULL;
        if (value)
            input_skip(input, extent.end - text);
        else if (found == TOO_DEEP)
            input_fail(input, error, "the JSON is nested more than %d deep, the limit",
                       MAX_JSON_DEPTH);
        else
            input_fail(input, error, "the JSON that begins here is %s: %.*s",
                       found == WHOLE ? "malformed" : "cut short",
                       (int)MIN(strcspn(text, "\r\n"), 100), text);
        return value;
    }
    input_fail(input, error,
               "a JSON value is longer than %d MB, or %d MB with its steps: the limit",
               MAX_JSON_PARSED_BYTES >> 20, MAX_JSON_SCANNED_BYTES >> 20);
    return NULL;
}
