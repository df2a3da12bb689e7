#include "workloads/sbatch/directive.h"

enum { MAX_WORDS = 4096 };

/* One word with its quotes and backslashes resolved. A bare # ends the line, even within a word. */
static bool take_word(const char **at, GString *word, GError **error)
{
    char quote = 0;
    for (; **at && (quote || (!g_ascii_isspace(**at) && **at != '#')); ++*at) {
        if (**at == '\\' && (*at)[1])
            g_string_append_c(word, *++*at);
        else if (**at == quote)
            quote = 0;
        else if (!quote && (**at == '"' || **at == '\''))
            quote = **at;
        else
            g_string_append_c(word, **at);
    }
    return !quote || fail(error, "unmatched %c", quote);
}

bool directive_add_words(GPtrArray *words, const char *text, GError **error)
{
    while (*(text += strspn(text, " \t\r\v\f")) && *text != '#' && *text != '\n') {
        g_autoptr(GString) word = g_string_new(NULL);
        if (*text == ':')
            return fail(error, "unexpected \":\"; a line \"#SBATCH hetjob\" parts the components");
        if (words->len == MAX_WORDS)
            return fail(error, "the directives have more than %d words, the limit", MAX_WORDS);
        if (!take_word(&text, word, error))
            return false;
        bool parts =
            !g_ascii_strcasecmp(word->str, "hetjob") || !g_ascii_strcasecmp(word->str, "packjob");
        g_ptr_array_add(words, g_strdup(parts ? ":" : word->str));
    }
    return true;
}
