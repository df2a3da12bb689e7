/* Each function that a comment calls a quirk has a scenario of its name, and no scenario is left
 * without its function. */
#include "tests/test.h"

#include <glob.h>

TEST(alloc, every_quirk_has_its_scenario)
{
    g_autoptr(GRegex) quirk =
        g_regex_new("/\\* Quirk:.*?\\*/\\s*static [^(]*?(\\w+)\\(", G_REGEX_DOTALL, 0, NULL);
    glob_t sources, scenarios;
    glob("model/alloc/*/*.c", 0, NULL, &sources);
    glob("tests/scenarios/quirks/*.scenario", 0, NULL, &scenarios);
    int count = 0;
    for (size_t i = 0; i < sources.gl_pathc; i++) {
        g_autofree char *text = NULL;
        g_autoptr(GMatchInfo) match = NULL;
        CHECK(g_file_get_contents(sources.gl_pathv[i], &text, NULL, NULL));
        g_regex_match(quirk, text, 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL), count++) {
            g_autofree char *path =
                g_match_info_expand_references(match, "tests/scenarios/quirks/\\1.scenario", NULL);
            CHECK_TEXT(g_file_test(path, G_FILE_TEST_EXISTS) ? path : "no such file", path);
        }
    }
    CHECK(count > 0);
    CHECK_INT((int)scenarios.gl_pathc, count);
    globfree(&sources);
    globfree(&scenarios);
}
