#include "text/suggest.h"

#include <string.h>

enum { LONGEST_WORD = 32 };

/* Letters added, dropped, changed or swapped with a neighbour. */
static int edits_between(const char *a, int a_length, const char *b, int b_length)
{
    int edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i > 0 && j > 0) {
                best = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
                best = MIN(best, edits[i - 1][j - 1] +
                                     (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1])));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[a_length][b_length];
}

const char *suggest(const char *typed, const GPtrArray *words)
{
    int length = (int)strnlen(typed, LONGEST_WORD);
    int fewest = length / 3 + 1;
    const char *nearest = NULL;
    EACH (const char, word, words) {
        bool overlaps =
            length > 2 && (g_str_has_prefix(word, typed) || g_str_has_prefix(typed, word));
        int edits =
            overlaps ? 1 : edits_between(typed, length, word, (int)strnlen(word, LONGEST_WORD));
        if (edits < fewest) {
            fewest = edits;
            nearest = word;
        }
    }
    return nearest;
}
