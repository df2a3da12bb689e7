#include "tests/test.h"
#include "text/input.h"

/* Checks the numbered lines of what `command` prints, or the message that ends them. */
static void check_lines(const char *command, const char *expected)
{
    shell("{ %s; } > $SCRATCH/file", command);
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) seen = g_string_new(NULL);
    g_autoptr(Input) input = input_open(scratch_path("file"), &error);
    for (const char *line; input && (line = input_line(input, NULL, &error));)
        if (seen->len < 100)
            g_string_append_printf(seen, "%d=%.9s;", input_line_number(input), line);
    if (error)
        CHECK_CONTAINS(error->message, *expected ? expected : "no error");
    else
        CHECK_TEXT(seen->str, expected);
}

TEST(input, reads_lines_however_they_are_saved)
{
    check_lines("printf 'a\\n\\nb'", "1=a;2=;3=b;");
    check_lines("printf '\\357\\273\\277a\\r\\nb\\r\\n'", "1=a;2=b;");
    check_lines("printf 'a\\rb\\r'", "1=a;2=b;");
    check_lines("printf 'a\\nb\\n' | gzip", "1=a;2=b;");
    check_lines("head -c 200000 /dev/zero | tr '\\0' x; printf '\\nb'", "1=xxxxxxxxx;2=b;");
    check_lines("true", "");
}

TEST(input, refuses_damage_and_excess)
{
    check_lines("seq 200000 | gzip | head -c 200000", "truncated");
    check_lines("printf 'a\\nb\\0'", "file:2: found a NUL byte");
    check_lines("head -c 17000000 /dev/zero | tr '\\0' x", "file:1: the line is longer than 16 MB");
    check_lines("yes $(printf %0200d 0) | head -c 50000000 | xz -0", "expands more than");
    check_lines("yes '' | head -n 2000001", "empty lines in a row");

    g_autoptr(GError) error = NULL;
    CHECK(!input_open(scratch_path("absent"), &error));
    CHECK_CONTAINS(error->message, "absent: No such file");
}
