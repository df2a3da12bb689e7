#include "tests/test.h"
#include "text/words.h"

TEST(words, a_shell_gives_a_word_back)
{
    static const char *const words[] = {"",   "a b", "it's", "$HOME", "a|b",  "*",
                                        "~u", "#x",  "a;b",  "{a,b}", "n[1]", "x\ny"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        g_autofree char *quoted = shell_word(words[i]);
        CHECK_INT(*quoted, '\'');
        CHECK_TEXT(shell("printf %%s %s", quoted).out, words[i]);
    }
    g_autofree char *plain = shell_word("--gres=gpu:a100:2,shard/x@y%2+_.");
    CHECK_TEXT(plain, "--gres=gpu:a100:2,shard/x@y%2+_.");
}
