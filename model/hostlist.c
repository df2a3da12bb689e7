#include "model/hostlist.h"

#include <inttypes.h>
#include <string.h>

#define DIGITS "0123456789"
#define SEPARATORS ", \t\n"

enum { MAX_DIGITS = 18, MAX_BRACKETS = 8 };

/* Names that differ only in their last number, which is padded with zeros to `width`. */
typedef struct {
    char *prefix;
    int64_t low, high;
    int width; /* 0: the name ends in no number, and `prefix` is all of it */
} Range;

typedef struct {
    GArray *ranges;
    int64_t count;
    const char *fault;
} Parse;

static void range_clear(void *range)
{
    g_free(((Range *)range)->prefix);
}

static GArray *ranges_new(void)
{
    GArray *ranges = g_array_new(false, false, sizeof(Range));
    g_array_set_clear_func(ranges, range_clear);
    return ranges;
}

static char *range_name(const Range *range, int64_t number)
{
    return range->width ? g_strdup_printf("%s%0*" PRId64, range->prefix, range->width, number)
                        : g_strdup(range->prefix);
}

static bool fills(int64_t number, int width)
{
    while (width > 1 && number > 9) {
        number /= 10;
        width--;
    }
    return width <= 1;
}

/* Two ranges are padded alike if one of them would read the same at the other's width: n9 and n10
 * are, n09 and n10 are, n9 and n010 are not. */
static bool padded_alike(const Range *a, const Range *b)
{
    return a->width == b->width || fills(MAX(a->low, b->low), MAX(a->width, b->width));
}

static bool share_prefix(const Range *a, const Range *b)
{
    return a->width && b->width && g_str_equal(a->prefix, b->prefix);
}

/* Copies the prefix, unless the range continues the last one. */
static void append_range(GArray *ranges, Range range)
{
    Range *last = ranges->len ? &g_array_index(ranges, Range, ranges->len - 1) : NULL;
    if (last && last->high + 1 == range.low && share_prefix(last, &range) &&
        padded_alike(last, &range)) {
        last->high = range.high;
        return;
    }
    range.prefix = g_strdup(range.prefix);
    g_array_append_val(ranges, range);
}

static void append_name(GArray *ranges, const char *name)
{
    size_t length = strlen(name), digits = 0;
    while (digits < length && g_ascii_isdigit(name[length - digits - 1]))
        digits++;
    if (digits > MAX_DIGITS)
        digits = 0;
    g_autofree char *prefix = g_strndup(name, length - digits);
    int64_t number = g_ascii_strtoll(name + length - digits, NULL, 10);
    append_range(ranges, (Range){prefix, number, number, (int)digits});
}

static bool refuse(Parse *parse, const char *fault)
{
    parse->fault = fault;
    return false;
}

static bool admit(Parse *parse, int64_t count)
{
    parse->count += count;
    return parse->count <= MAX_HOSTLIST_NAMES || refuse(parse, "it has more than 131072 names");
}

/* Returns the count of digits read; 0 if there are none or too many. */
static int read_number(const char **at, int64_t *number)
{
    size_t digits = strspn(*at, DIGITS);
    *number = g_ascii_strtoll(*at, NULL, 10);
    *at += digits;
    return digits <= MAX_DIGITS ? (int)digits : 0;
}

static bool read_range(Parse *parse, const char **at, Range *range)
{
    *at += strspn(*at, " ");
    range->width = read_number(at, &range->low);
    range->high = range->low;
    bool valid = range->width > 0;
    if (valid && **at == '-') {
        ++*at;
        valid = read_number(at, &range->high) > 0;
    }
    if (!valid || (**at != ',' && **at != ']'))
        return refuse(parse, "brackets must hold numbers and ranges, as in n[1,4-6]");
    return range->low <= range->high || refuse(parse, "a range runs backwards");
}

/* Adds the names that begin with `done` and go on as the text from `rest` to `end` says. */
static bool read_names(Parse *parse, const char *done, const char *rest, const char *end)
{
    const char *open = memchr(rest, '[', end - rest);
    g_autofree char *literal = g_strndup(rest, (open ? open : end) - rest);
    g_autofree char *prefix = g_strconcat(done, literal, NULL);
    if (strlen(prefix) > MAX_HOST_NAME_LENGTH)
        return refuse(parse, "a name is longer than 255 characters");
    const char *close = open ? memchr(open, ']', end - open) : NULL;
    if (strchr(literal, ']') || (open && !close))
        return refuse(parse, "its brackets do not pair up");
    if (!open) {
        /* A name with text after its last bracket never joins a range, even if it ends in digits.
         */
        if (*done)
            append_range(parse->ranges, (Range){.prefix = prefix});
        else
            append_name(parse->ranges, prefix);
        return admit(parse, 1);
    }
    for (const char *at = open + 1; at <= close; at++) {
        Range range = {.prefix = prefix};
        if (!read_range(parse, &at, &range))
            return false;
        if (close + 1 == end) {
            append_range(parse->ranges, range);
            if (!admit(parse, range.high - range.low + 1))
                return false;
            continue;
        }
        for (int64_t number = range.low; number <= range.high; number++) {
            g_autofree char *name = range_name(&range, number);
            if (!read_names(parse, name, close + 1, end))
                return false;
        }
    }
    return true;
}

/* The last bracket counts fastest, then the first, the second and so on. So of three or more, the
 * last but one is filled in first. */
static bool read_pattern(Parse *parse, const char *start, const char *end, int brackets)
{
    if (brackets < 3)
        return read_names(parse, "", start, end);
    const char *last = memrchr(start, '[', end - start), *open = memrchr(start, '[', last - start);
    const char *close = memchr(open, ']', last - open);
    if (!close)
        return refuse(parse, "its brackets do not pair up");
    g_autofree char *before = g_strndup(start, open - start);
    for (const char *at = open + 1; at <= close; at++) {
        Range range = {.prefix = before};
        if (!read_range(parse, &at, &range))
            return false;
        for (int64_t number = range.low; number <= range.high; number++) {
            g_autofree char *head = range_name(&range, number);
            g_autofree char *rest =
                g_strdup_printf("%s%.*s", head, (int)(end - close - 1), close + 1);
            if (!read_pattern(parse, rest, rest + strlen(rest), brackets - 1))
                return false;
        }
    }
    return true;
}

static GArray *parse_ranges(const char *hostlist, GError **error)
{
    g_autoptr(GArray) ranges = ranges_new();
    Parse parse = {.ranges = ranges};
    for (const char *at = hostlist; *(at += strspn(at, SEPARATORS));) {
        const char *start = at;
        int brackets = 0;
        for (bool inside = false; *at && (inside || !strchr(SEPARATORS, *at)); at++) {
            inside = *at == '[' || (inside && *at != ']');
            brackets += *at == '[';
        }
        if (brackets > MAX_BRACKETS ? !refuse(&parse, "a name has more than 8 brackets")
                                    : !read_pattern(&parse, start, at, brackets)) {
            fail(error, "cannot use the host list \"%.80s\": %s", hostlist, parse.fault);
            return NULL;
        }
    }
    return g_steal_pointer(&ranges);
}

static char *format_ranges(const GArray *ranges)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < ranges->len; i++) {
        const Range *range = &g_array_index(ranges, Range, i);
        bool continues = i > 0 && share_prefix(range - 1, range);
        bool goes_on = i + 1 < ranges->len && share_prefix(range, range + 1);
        bool bracketed = continues || goes_on || range->low < range->high;
        if (i > 0)
            g_string_append_c(text, ',');
        if (!continues)
            g_string_append_printf(text, "%s%s", range->prefix, bracketed ? "[" : "");
        if (range->width)
            g_string_append_printf(text, "%0*" PRId64, range->width, range->low);
        if (range->low < range->high)
            g_string_append_printf(text, "-%0*" PRId64, range->width, range->high);
        if (bracketed && !goes_on)
            g_string_append_c(text, ']');
    }
    return g_string_free(text, false);
}

GPtrArray *hostlist_expand(const char *hostlist, GError **error)
{
    g_autoptr(GArray) ranges = parse_ranges(hostlist, error);
    if (!ranges)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < ranges->len; i++) {
        const Range *range = &g_array_index(ranges, Range, i);
        for (int64_t number = range->low; number <= range->high; number++)
            g_ptr_array_add(names, range_name(range, number));
    }
    return names;
}

char *hostlist_fold(const char *const *names, int count)
{
    g_autoptr(GArray) ranges = ranges_new();
    for (int i = 0; i < count; i++)
        append_name(ranges, names[i]);
    return format_ranges(ranges);
}

char *hostlist_unsorted(const char *hostlist, GError **error)
{
    g_autoptr(GArray) ranges = parse_ranges(hostlist, error);
    return ranges ? format_ranges(ranges) : NULL;
}

/* Under one prefix: the bare name, then by number if padded alike, else the narrower first. */
static int sorted_order(const void *first, const void *second)
{
    const Range *a = first, *b = second;
    int by_prefix = hostlist_table_order(a->prefix, b->prefix);
    if (by_prefix)
        return by_prefix;
    if (!a->width || !b->width || !padded_alike(a, b))
        return a->width - b->width;
    return (a->low > b->low) - (a->low < b->low);
}

/* Appends `count` ranges that overlap name by name, so that repeated names end up side by side. */
static void append_interleaved(GArray *out, const Range *ranges, guint count)
{
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(Range));
    for (const Range *range = ranges; range < ranges + count; range++)
        for (int64_t number = range->low; number <= range->high; number++) {
            Range name = {range->prefix, number, number, range->width};
            g_array_append_val(names, name);
        }
    g_array_sort(names, sorted_order);
    for (guint i = 0; i < names->len; i++)
        append_range(out, g_array_index(names, Range, i));
}

char *hostlist_sorted(const char *hostlist, GError **error)
{
    g_autoptr(GArray) ranges = parse_ranges(hostlist, error);
    if (!ranges)
        return NULL;
    g_array_sort(ranges, sorted_order);
    g_autoptr(GArray) joined = ranges_new();
    for (guint i = 0, count; i < ranges->len; i += count) {
        const Range *run = &g_array_index(ranges, Range, i);
        int64_t high = run->high;
        for (count = 1; i + count < ranges->len && run[count].low < high &&
                        share_prefix(run, run + count) && padded_alike(run, run + count);
             count++)
            high = MAX(high, run[count].high);
        append_interleaved(joined, run, count);
    }
    return format_ranges(joined);
}

/* Numbers within names compare by value, but digit by digit if either begins with a zero. */
int hostlist_table_order(const char *a, const char *b)
{
    while (*a || *b) {
        size_t a_digits = strspn(a, DIGITS), b_digits = strspn(b, DIGITS);
        if (!a_digits || !b_digits) {
            if (*a++ != *b++)
                return (unsigned char)a[-1] - (unsigned char)b[-1];
            continue;
        }
        int by_length = (a_digits > b_digits) - (a_digits < b_digits);
        int by_digits = memcmp(a, b, MIN(a_digits, b_digits));
        bool padded = *a == '0' || *b == '0';
        if (by_length || by_digits)
            return by_digits && (padded || !by_length) ? by_digits : by_length;
        a += a_digits;
        b += b_digits;
    }
    return 0;
}
