#include "tests/test.h"
#include "workloads/formats/numbers.h"

#include <string.h>

static bool is_plain_number(const char *word, const char *end, int64_t *value)
{
    const char *at = word + (*word == '-');
    size_t digits = strspn(at, G_CSET_DIGITS);
    if (!digits || (at + digits != end && at[digits] != '.') ||
        (at + digits != end && at + digits + 1 + strspn(at + digits + 1, G_CSET_DIGITS) != end))
        return false;
    bool too_long = digits - strspn(at, "0") > 18;
    *value = (too_long ? INT64_MAX : g_ascii_strtoll(at, NULL, 10)) * (*word == '-' ? -1 : 1);
    return true;
}

static bool agrees_with_plain_code(const char *line)
{
    Numbers numbers;
    /* A copy of the exact size, so that the sanitizers see a read past its end. */
    g_autofree char *exact = g_strdup(line);
    numbers_split(&numbers, exact, strlen(exact));
    int count = 0;
    for (const char *word = line, *end; *(word += strspn(word, " \t")); word = end, count++) {
        int64_t value;
        end = word + strcspn(word, " \t");
        if (end - line > MAX_NUMBERS_BYTES || !is_plain_number(word, end, &value))
            break;
        if (count >= numbers.count || numbers_get(&numbers, count) != value)
            return false;
    }
    return count == numbers.count;
}

static void append_some(GString *line, GRand *random, const char *characters, int most)
{
    for (int count = g_rand_int_range(random, 1, most + 1); count > 0; count--)
        g_string_append_c(line, characters[g_rand_int_range(random, 0, (int)strlen(characters))]);
}

static void make_line(GString *line, GRand *random, size_t length)
{
    g_string_assign(line, g_rand_boolean(random) ? " " : "");
    while (line->len < length) {
        g_string_append(line, g_rand_int_range(random, 0, 4) ? "" : "-");
        append_some(line, random, G_CSET_DIGITS, g_rand_boolean(random) ? 3 : 21);
        if (!g_rand_int_range(random, 0, 8))
            append_some(g_string_append_c(line, '.'), random, G_CSET_DIGITS, 3);
        append_some(line, random, "  \t", 2);
    }
    g_string_truncate(line, length);
}

TEST(numbers, agree_with_plain_code_at_every_length)
{
    static const char *const flaws[] = {"-", "--", " - ", ".", " .", "-.", "..",  "x",
                                        "/", ":",  "+",   ";", "\r", "?",  "\xb1"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t length = 0; length <= MAX_NUMBERS_BYTES + 2 * NUMBERS_CHUNK; length++) {
        make_line(line, random, length);
        REQUIRE(agrees_with_plain_code(line->str));
        /* Towards the end, so that flaws meet every place in a chunk, and the limit. */
        size_t back = g_rand_int_range(random, 0, 4);
        g_string_insert(line, (gssize)(length - MIN(back, length)),
                        flaws[g_rand_int_range(random, 0, G_N_ELEMENTS(flaws))]);
        REQUIRE(agrees_with_plain_code(line->str));
    }
    for (int at = 0; at <= 2 * NUMBERS_CHUNK + 1; at++)
        for (size_t i = 0; i < G_N_ELEMENTS(flaws); i++) {
            make_line(line, random, 200);
            REQUIRE(agrees_with_plain_code(g_string_insert(line, at, flaws[i])->str));
        }
}

TEST(numbers, hold_the_most_and_the_longest)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (int i = 0; i <= MAX_NUMBERS_BYTES / 2; i++)
        g_string_append(line, "7 ");
    CHECK(agrees_with_plain_code(line->str));
    CHECK(agrees_with_plain_code("999999999999999999 1000000000000000000 -9223372036854775808 "
                                 "0000000000000000000007 12345678 123456789"));
}
