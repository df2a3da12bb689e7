/* Words and lists of them. Letter case counts for nothing in finding one. */
#pragma once

#include "model/base.h"

/* Whether `word` is one of the `words`, which are separated by spaces. They may be NULL. */
bool word_among(const char *word, const char *words);

/* The position of `word` in a NULL-terminated array, or -1. An empty word matches nothing. */
int word_index(const char *const *words, const char *word);

/* Whether one such array has every member of the other. Either may be NULL, for none. */
bool words_include_all(const char *const *words, const char *const *members);

/* The stripped, non-empty members of a list separated by commas. */
char **split_list(const char *text);

/* The word as a shell needs it: in quotes, unless it is safe without. For g_free. */
char *shell_word(const char *word);

/* In a function that takes `format, ...`: the formatted text, for g_free. */
#define FORMAT_ARGUMENTS(format)                                                                   \
    __extension__({                                                                                \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *formatted = g_strdup_vprintf(format, arguments);                                     \
        va_end(arguments);                                                                         \
        formatted;                                                                                 \
    })
