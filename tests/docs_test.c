/* The manual is true: the commands that it shows work, and its reference is current. */
#include "tests/test.h"

#include <string.h>

/* Each "$ " line of a console block, with the lines that continue it. */
static GPtrArray *commands_in(const char *page)
{
    GPtrArray *commands = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) joined = g_strsplit(page, "\\\n", -1);
    g_autofree char *text = g_strjoinv(" ", joined);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool in_console = false;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "```"))
            in_console = strcmp(*line, "```console") == 0;
        else if (in_console && g_str_has_prefix(*line, "$ "))
            g_ptr_array_add(commands, g_strdup(*line + 2));
    }
    return commands;
}

/* In a folder of its own that has the examples where the source has them. */
static int run_page(const char *path)
{
    g_autofree char *page = NULL;
    CHECK(g_file_get_contents(path, &page, NULL, NULL));
    g_autoptr(GPtrArray) commands = commands_in(page ? page : "");
    shell("rm -rf $SCRATCH/page && mkdir -p $SCRATCH/page/build && "
          "ln -s \"$PWD/configs\" \"$PWD/workloads\" \"$PWD/tests\" $SCRATCH/page && "
          "ln -s \"$(command -v gresim)\" $SCRATCH/page/build");
    for (guint i = 0; i < commands->len; i++) {
        const char *command = commands->pdata[i];
        Outcome outcome = shell("cd $SCRATCH/page && %s", command);
        /* Status 1 is a finding, which gresim prints without complaint. */
        if (outcome.status != 0 && (outcome.status != 1 || *outcome.err)) {
            g_autofree char *failure = g_strdup_printf("%s: %s: %s", path, command, outcome.err);
            CHECK_TEXT(failure, "no failure");
        }
    }
    return (int)commands->len;
}

TEST(docs, commands_work)
{
    g_auto(GStrv) pages = g_strsplit(shell("ls *.md docs/*.md").out, "\n", -1);
    int count = 0;
    for (char **page = pages; *page && **page; page++)
        count += run_page(*page);
    CHECK(count > 10);
}

TEST(docs, reference_is_current)
{
    CHECK_TEXT(
        shell("gresim manual markdown | cmp -s - docs/commands.md || echo 'run make docs'").out,
        "");
}

TEST(docs, links_lead_somewhere)
{
    CHECK_TEXT(shell("for page in *.md docs/*.md; do "
                     "  for link in $(grep -oE '\\]\\([^):#]+[#)]' $page | tr -d ']()#'); do "
                     "    test -e $(dirname $page)/$link || echo $page: $link; done; done")
                   .out,
               "");
}
