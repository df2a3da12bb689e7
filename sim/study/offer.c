/* A node type on offer, from --offer to the override that buys it. */
#include "sim/study/purchase.h"
#include "text/units.h"

#include <string.h>

enum { USUAL_MOST = 8, MAX_MOST = 10000 };

static const char *value_of(const char *word, const char *key)
{
    size_t length = strlen(key);
    return g_ascii_strncasecmp(word, key, length) == 0 ? word + length : NULL;
}

static bool check_each_key_once(char *const *words, const char *text, GError **error)
{
    for (char *const *word = words; *word; word++) {
        size_t length = strcspn(*word, "=");
        for (char *const *later = word + 1; length && *later; later++)
            if (g_ascii_strncasecmp(*word, *later, length + 1) == 0)
                return fail(error, "--offer %s: %.*s is given twice; keep one", text, (int)length,
                            *word);
    }
    return true;
}

bool purchase_add_offer(Purchase *purchase, const char *text, GError **error)
{
    if (purchase->offer_count == MAX_OFFERS)
        return fail(error, "a search takes at most %d offers", MAX_OFFERS);
    g_auto(GStrv) words = g_strsplit_set(text + strspn(text, " \t"), " \t", -1);
    g_autoptr(GString) attributes = g_string_new(NULL);
    const char *name = words[0], *price = NULL, *most = NULL;
    for (char **word = words + (words[0] != NULL); *word; word++) {
        const char *value;
        if ((value = value_of(*word, "price=")))
            price = value;
        else if ((value = value_of(*word, "max=")))
            most = value;
        else if ((value = value_of(*word, "name=")))
            name = value;
        else if (**word)
            g_string_append_printf(attributes, " %s", *word);
    }
    double amount = 0;
    int64_t count = USUAL_MOST;
    if (!price || strchr(words[0], '='))
        return fail(error,
                    "--offer %s: expected a node to copy and its price, such as "
                    "\"gpu05 price=30000 max=8\"",
                    text);
    if (!check_each_key_once(words, text, error))
        return false;
    if (!parse_real(price, 0.01, 1e12, &amount))
        return fail(error, "--offer %s: expected a plain number such as price=30000", text);
    if (most && !parse_integer(most, 1, MAX_MOST, &count))
        return fail(error, "--offer %s: expected max= from 1 to %d", text, MAX_MOST);
    purchase->offers[purchase->offer_count++] = (NodeForSale){
        g_strdup(name), g_strdup(words[0]), g_strdup(attributes->str), amount, (int)count};
    return true;
}

char *offer_override(const NodeForSale *offer, int count)
{
    return g_strdup_printf("node.%s.add=%d%s", offer->like, count, offer->attributes);
}
