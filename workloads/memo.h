/* Remembers what was made of a text, since traces repeat themselves. A memo that grows large
 * forgets everything, so a value lasts only until the next memo_add(). */
#pragma once

#include "model/base.h"

typedef GHashTable Memo;

Memo *memo_new(GDestroyNotify free_value);
void memo_free(Memo *memo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memo, memo_free)

void *memo_find(Memo *memo, const void *key, size_t size);             /* or NULL */
void *memo_add(Memo *memo, const void *key, size_t size, void *value); /* returns the value */

guint hash_bytes(const void *data, size_t size);

/* Like g_string_append_len(), but several times faster on short parts, and with no closing NUL. */
static inline void key_append(GString *key, const void *data, size_t size)
{
    if (key->len + size >= key->allocated_len) {
        g_string_append_len(key, data, (gssize)size);
        return;
    }
    memcpy(key->str + key->len, data, size);
    key->len += size;
}
