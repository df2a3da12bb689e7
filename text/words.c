#include "text/words.h"

#include <string.h>

bool word_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    while (words && *words) {
        size_t span = strcspn(words, " ");
        if (span == length && g_ascii_strncasecmp(words, word, length) == 0)
            return true;
        words += span + (words[span] == ' ');
    }
    return false;
}

int word_index(const char *const *words, const char *word)
{
    for (int i = 0; *word && words[i]; i++)
        if (!g_ascii_strcasecmp(words[i], word))
            return i;
    return -1;
}

bool words_include_all(const char *const *words, const char *const *members)
{
    for (; members && *members; members++)
        if (!words || word_index(words, *members) < 0)
            return false;
    return true;
}

char **split_list(const char *text)
{
    char **list = g_strsplit(text, ",", -1), **kept = list;
    for (char **item = list; *item; item++) {
        if (*g_strstrip(*item))
            *kept++ = *item;
        else
            g_free(*item);
    }
    *kept = NULL;
    return list;
}

char *shell_word(const char *word)
{
    static const char safe[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@%";
    return *word && !word[strspn(word, safe)] ? g_strdup(word) : g_shell_quote(word);
}
