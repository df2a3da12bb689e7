#include "workloads/memo.h"

#include <string.h>

enum { MAX_ENTRIES = 1 << 16 };

typedef struct {
    const void *data;
    size_t size;
} MemoKey;

/* Eight bytes at a time, which makes it several times faster than GLib's hashes. */
guint hash_bytes(const void *data, size_t size)
{
    const char *bytes = data;
    uint64_t hash = size, word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = scramble(hash, word);
    }
    while (size--)
        hash = hash * 131 + (unsigned char)*bytes++;
    return (guint)hash;
}

static guint hash_key(const void *data)
{
    const MemoKey *key = data;
    return hash_bytes(key->data, key->size);
}

static gboolean same_key(const void *first, const void *second)
{
    const MemoKey *a = first, *b = second;
    return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

Memo *memo_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash_key, same_key, g_free, free_value);
}

void memo_free(Memo *memo)
{
    g_hash_table_unref(memo);
}

void *memo_find(Memo *memo, const void *key, size_t size)
{
    return g_hash_table_lookup(memo, &(MemoKey){key, size});
}

void *memo_add(Memo *memo, const void *key, size_t size, void *value)
{
    if (g_hash_table_size(memo) == MAX_ENTRIES)
        g_hash_table_remove_all(memo);
    MemoKey *kept = g_malloc(sizeof(MemoKey) + size);
    *kept = (MemoKey){memcpy(kept + 1, key, size), size};
    g_hash_table_insert(memo, kept, value);
    return value;
}
