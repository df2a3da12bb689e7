#include "model/hostlist.h"

#include <string.h>

#define DIGITS "0123456789"
#define SEPARATORS ", \t\n"

enum { MAX_DIGITS = 18, MAX_BRACKETS = 8 };

/* Names that differ only in their last number, which is padded with zeros to `width`. */
typedef struct {
    const char *prefix;
    int64_t low, high;
    int width; /* 0: the name ends in no number, and `prefix` is all of it */
} HostRange;

typedef struct {
    GArray *ranges;
    GStringChunk *prefixes;
    GString *scratch;
} List;

static List list_new(void)
{
    return (List){g_array_new(false, false, sizeof(HostRange)), g_string_chunk_new(256),
                  g_string_new(NULL)};
}

static void list_clear(List *list)
{
    g_array_unref(list->ranges);
    g_string_chunk_free(list->prefixes);
    g_string_free(list->scratch, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(List, list_clear)

static int count_digits(int64_t number)
{
    int digits = 1;
    while (number /= 10)
        digits++;
    return digits;
}

static void append_number(GString *text, int64_t number, int width)
{
    for (int digits = count_digits(number); digits < width; digits++)
        g_string_append_c(text, '0');
    if (width)
        append_integer(text, number);
}

/* Two ranges are padded alike if one of them would read the same at the other's width: n9 and n10
 * are, n09 and n10 are, n9 and n010 are not. */
static bool padded_alike(const HostRange *a, const HostRange *b)
{
    return a->width == b->width || count_digits(MAX(a->low, b->low)) >= MAX(a->width, b->width);
}

static bool share_prefix(const HostRange *a, const HostRange *b)
{
    return a->width && b->width && g_str_equal(a->prefix, b->prefix);
}

/* Copies the prefix, unless the range continues the last one. */
static void append_range(List *list, HostRange range)
{
    GArray *ranges = list->ranges;
    HostRange *last = ranges->len ? &g_array_index(ranges, HostRange, ranges->len - 1) : NULL;
    if (last && last->high + 1 == range.low && share_prefix(last, &range) &&
        padded_alike(last, &range)) {
        last->high = range.high;
        return;
    }
    range.prefix = g_string_chunk_insert(list->prefixes, range.prefix);
    g_array_append_val(ranges, range);
}

static void append_name(List *list, const char *name, size_t length)
{
    size_t digits = 0;
    while (digits < length && g_ascii_isdigit(name[length - digits - 1]))
        digits++;
    if (digits > MAX_DIGITS)
        digits = 0;
    g_string_append_len(g_string_truncate(list->scratch, 0), name, (gssize)(length - digits));
    int64_t number = digits ? g_ascii_strtoll(name + length - digits, NULL, 10) : 0;
    append_range(list, (HostRange){list->scratch->str, number, number, (int)digits});
}

/* Of a pattern such as r[1-2]n[1,4-6]-ib: one bracket, or its end, and the text before. */
typedef struct {
    const char *text;
    size_t length;
    guint first, end; /* its numbers, in the Parse */
    HostRange chosen; /* the number that it stands for at the moment */
} Piece;

typedef struct {
    List *list;
    int64_t count; /* of all names so far */
    const char *fault;
    Piece pieces[MAX_BRACKETS + 1];
    int brackets;
    GArray *numbers; /* of HostRange */
} Parse;

static bool refuse(Parse *parse, const char *fault)
{
    parse->fault = fault;
    return false;
}

/* Returns the count of digits read; 0 if there are none or too many. */
static int read_number(const char **at, int64_t *number)
{
    size_t digits = strspn(*at, DIGITS);
    *number = g_ascii_strtoll(*at, NULL, 10);
    *at += digits;
    return digits <= MAX_DIGITS ? (int)digits : 0;
}

static bool read_range(Parse *parse, const char **at, HostRange *range)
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

/* Reads from an opening bracket to just past its partner. Returns how many numbers it holds, up to
 * one more than a list may have; or 0. */
static int64_t read_bracket(Parse *parse, const char **at)
{
    int64_t count = 0;
    if (!strchr(*at, ']'))
        return refuse(parse, "its brackets do not pair up");
    do {
        HostRange range = {0};
        ++*at;
        if (!read_range(parse, at, &range))
            return 0;
        g_array_append_val(parse->numbers, range);
        count = MIN(count + range.high - range.low + 1, MAX_HOSTLIST_NAMES + 1);
    } while (**at == ',');
    ++*at;
    return count;
}

/* Reads one pattern into the pieces, and counts its names before any is made. */
static bool read_pattern(Parse *parse, const char **at)
{
    int64_t names = 1;
    g_array_set_size(parse->numbers, 0);
    for (parse->brackets = 0;; parse->brackets++) {
        Piece *piece = &parse->pieces[parse->brackets];
        *piece = (Piece){*at, strcspn(*at, SEPARATORS "[]"), parse->numbers->len};
        *at += piece->length;
        if (**at != '[')
            break;
        if (parse->brackets == MAX_BRACKETS)
            return refuse(parse, "a name has more than 8 brackets");
        names *= read_bracket(parse, at);
        if (!names)
            return false;
        names = MIN(names, MAX_HOSTLIST_NAMES + 1);
        piece->end = parse->numbers->len;
    }
    parse->count += names;
    if (**at == ']')
        return refuse(parse, "its brackets do not pair up");
    return parse->count <= MAX_HOSTLIST_NAMES || refuse(parse, "it has more than 131072 names");
}

/* Appends `range`, whose prefix is the pattern up to the bracket of this piece, or to its end. */
static bool append_spelt(Parse *parse, const Piece *last, HostRange range)
{
    GString *prefix = g_string_truncate(parse->list->scratch, 0);
    for (const Piece *piece = parse->pieces; piece <= last; piece++) {
        g_string_append_len(prefix, piece->text, (gssize)piece->length);
        if (piece < last)
            append_number(prefix, piece->chosen.low, piece->chosen.width);
    }
    range.prefix = prefix->str;
    append_range(parse->list, range);
    return prefix->len <= MAX_HOST_NAME_LENGTH ||
           refuse(parse, "a name is longer than 255 characters");
}

/* Appends a pattern's names, given a number for each of the `settled` slowest brackets. The last
 * bracket counts fastest, then the first, the second and so on. A name with text after its last
 * bracket never joins a range, even if it ends in digits. */
static bool append_pattern(Parse *parse, int settled)
{
    int open = parse->brackets - settled;
    const Piece *tail = &parse->pieces[parse->brackets];
    if (!open)
        return append_spelt(parse, tail, (HostRange){0});
    Piece *piece = &parse->pieces[open == 1 ? parse->brackets - 1 : open - 2];
    for (guint i = piece->first; i < piece->end; i++) {
        HostRange range = g_array_index(parse->numbers, HostRange, i);
        if (open == 1 && !tail->length) {
            if (!append_spelt(parse, piece, range))
                return false;
            continue;
        }
        for (piece->chosen = range; piece->chosen.low <= range.high; piece->chosen.low++)
            if (!append_pattern(parse, settled + 1))
                return false;
    }
    return true;
}

static bool list_parse(List *list, const char *hostlist, GError **error)
{
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(HostRange));
    Parse parse = {list, .numbers = numbers};
    const Piece *first = parse.pieces;
    for (const char *at = hostlist; *(at += strspn(at, SEPARATORS)) && read_pattern(&parse, &at);)
        if (!parse.brackets && first->length <= MAX_HOST_NAME_LENGTH)
            append_name(list, first->text, first->length);
        else if (!append_pattern(&parse, 0))
            break;
    return !parse.fault ||
           fail(error, "cannot use the host list \"%.80s\": %s", hostlist, parse.fault);
}

static char *list_format(const List *list)
{
    const GArray *ranges = list->ranges;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < ranges->len; i++) {
        const HostRange *range = &g_array_index(ranges, HostRange, i);
        bool continues = i > 0 && share_prefix(range - 1, range);
        bool goes_on = i + 1 < ranges->len && share_prefix(range, range + 1);
        bool bracketed = continues || goes_on || range->low < range->high;
        if (i > 0)
            g_string_append_c(text, ',');
        if (!continues)
            g_string_append(text, range->prefix);
        if (!continues && bracketed)
            g_string_append_c(text, '[');
        append_number(text, range->low, range->width);
        if (range->low < range->high)
            append_number(g_string_append_c(text, '-'), range->high, range->width);
        if (bracketed && !goes_on)
            g_string_append_c(text, ']');
    }
    return g_string_free(text, false);
}

bool hostlist_visit(const char *hostlist, HostVisitor *visit, void *data, GError **error)
{
    g_auto(List) list = list_new();
    if (!list_parse(&list, hostlist, error))
        return false;
    for (guint i = 0; i < list.ranges->len; i++) {
        const HostRange *range = &g_array_index(list.ranges, HostRange, i);
        for (int64_t number = range->low; number <= range->high; number++) {
            append_number(g_string_assign(list.scratch, range->prefix), number, range->width);
            number += visit(list.scratch->str, (int)(range->high - number), data);
        }
    }
    return true;
}

static int keep_name(const char *name, G_GNUC_UNUSED int following, void *names)
{
    g_ptr_array_add(names, g_strdup(name));
    return 0;
}

GPtrArray *hostlist_expand(const char *hostlist, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    return hostlist_visit(hostlist, keep_name, names, error) ? g_steal_pointer(&names) : NULL;
}

char *hostlist_fold(const char *const *names, int count)
{
    g_auto(List) list = list_new();
    for (int i = 0; i < count; i++)
        append_name(&list, names[i], strlen(names[i]));
    return list_format(&list);
}

char *hostlist_unsorted(const char *hostlist, GError **error)
{
    g_auto(List) list = list_new();
    return list_parse(&list, hostlist, error) ? list_format(&list) : NULL;
}

/* Under one prefix: the bare name, then by number if padded alike, else the narrower first. */
static int sorted_order(const void *first, const void *second)
{
    const HostRange *a = first, *b = second;
    int by_prefix = hostlist_table_order(a->prefix, b->prefix);
    if (by_prefix)
        return by_prefix;
    if (!a->width || !b->width || !padded_alike(a, b))
        return a->width - b->width;
    return (a->low > b->low) - (a->low < b->low);
}

/* Appends `count` ranges that overlap name by name, so that repeated names end up side by side. */
static void append_interleaved(List *out, const HostRange *ranges, guint count)
{
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(HostRange));
    for (const HostRange *range = ranges; range < ranges + count; range++)
        for (int64_t number = range->low; number <= range->high; number++) {
            HostRange name = {range->prefix, number, number, range->width};
            g_array_append_val(names, name);
        }
    g_array_sort(names, sorted_order);
    for (guint i = 0; i < names->len; i++)
        append_range(out, g_array_index(names, HostRange, i));
}

char *hostlist_sorted(const char *hostlist, GError **error)
{
    g_auto(List) list = list_new();
    g_auto(List) joined = list_new();
    if (!list_parse(&list, hostlist, error))
        return NULL;
    GArray *ranges = list.ranges;
    g_array_sort(ranges, sorted_order);
    for (guint i = 0, count; i < ranges->len; i += count) {
        const HostRange *run = &g_array_index(ranges, HostRange, i);
        int64_t high = run->high;
        for (count = 1; i + count < ranges->len && run[count].low < high &&
                        share_prefix(run, run + count) && padded_alike(run, run + count);
             count++)
            high = MAX(high, run[count].high);
        if (count == 1)
            append_range(&joined, *run);
        else
            append_interleaved(&joined, run, count);
    }
    return list_format(&joined);
}

/* Numbers within names compare by value, but digit by digit if either begins with a zero. */
int hostlist_table_order(const char *a, const char *b)
{
    while (*a || *b) {
        if (!g_ascii_isdigit(*a) || !g_ascii_isdigit(*b)) {
            if (*a++ != *b++)
                return (unsigned char)a[-1] - (unsigned char)b[-1];
            continue;
        }
        size_t a_digits = strspn(a, DIGITS), b_digits = strspn(b, DIGITS);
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

bool hostlist_first(const char *hostlist, char name[MAX_HOST_NAME_LENGTH + 1])
{
    int length = 0;
    bool in_brackets = false;
    for (const char *at = hostlist; *at && (*at != ',' || in_brackets); at++) {
        if (in_brackets && (*at == ',' || *at == '-'))
            at = strchrnul(at, ']') - 1;
        else if (*at == '[' || *at == ']')
            in_brackets = *at == '[';
        else if (length == MAX_HOST_NAME_LENGTH)
            return false;
        else
            name[length++] = *at;
    }
    name[length] = '\0';
    return true;
}
