#include "reports/output.h"
#include "tests/test.h"

#include <sys/stat.h>
#include <unistd.h>

static const char *listing(void)
{
    return shell("cd \"$SCRATCH\" && grep -r '' . | sort").out;
}

TEST(output, appears_only_when_committed)
{
    const char *path = scratch_path("result");
    g_autoptr(Output) output = output_open(path, false, NULL);
    fputs("whole\n", output_stream(output));
    CHECK(!g_file_test(path, G_FILE_TEST_EXISTS));
    CHECK(output_commit(output, NULL));
    g_clear_pointer(&output, output_free);
    CHECK_TEXT(listing(), "./result:whole\n");
}

TEST(output, abandoned_leaves_the_earlier_file_whole)
{
    Output *output = output_open(scratch_file("result", "earlier\n"), true, NULL);
    fputs("half\n", output_stream(output));
    output_free(output);
    CHECK_TEXT(listing(), "./result:earlier\n");
}

TEST(output, keeps_an_existing_file_unless_told)
{
    const char *path = scratch_file("result", "earlier\n");
    g_autoptr(GError) error = NULL;
    REQUIRE(!output_save(path, "later\n", false, &error));
    CHECK_CONTAINS(error->message, "exists; add --force");
    CHECK_TEXT(listing(), "./result:earlier\n");
    CHECK(output_save(path, "later\n", true, NULL));
    CHECK_TEXT(listing(), "./result:later\n");
}

TEST(output, of_two_writers_the_first_to_finish_wins)
{
    const char *path = scratch_path("result");
    Output *slow = output_open(path, false, NULL);
    fputs("slow\n", output_stream(slow));
    CHECK(output_save(path, "quick\n", false, NULL));
    CHECK(!output_commit(slow, NULL));
    output_free(slow);
    CHECK_TEXT(listing(), "./result:quick\n");
}

static int mode_of(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? (int)(file.st_mode & 0777) : -1;
}

TEST(output, respects_the_umask_and_a_private_file)
{
    const char *path = scratch_path("result");
    mode_t before = umask(027);
    CHECK(output_save(path, "", false, NULL));
    CHECK_INT(mode_of(path), 0640);
    chmod(path, 0600);
    CHECK(output_save(path, "", true, NULL));
    CHECK_INT(mode_of(path), 0600);
    umask(before);
}

TEST(output, writes_through_a_link_and_never_over_a_folder)
{
    const char *link = scratch_path("link");
    REQUIRE(symlink(scratch_file("folder/target", "earlier\n"), link) == 0);
    CHECK(output_save(link, "later\n", true, NULL));
    CHECK_TEXT(listing(), "./folder/target:later\n");
    CHECK(!output_save(scratch_path("folder"), "", true, NULL));
}
