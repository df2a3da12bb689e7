/* The values of sbatch options that have a syntax of their own. Each parser returns false unless
 * it understands the whole text. */
#pragma once

#include "model/request.h"
#include "text/words.h"

enum { MAX_ARRAY_TASKS = 1000 * 1000, MAX_ARRAY_INDEX = 4 * 1000 * 1000 };

/* "1,4-9:2%3", in brackets or not: the task ids, rising, as an array of int. */
GArray *array_parse(const char *text, int *throttle, GError **error);

/* "gpu:a100:2,shard=3", each count going to the GresRequest field at offset `basis`. With a `name`
 * the items are "[type:]count", as in --gpus. */
bool gres_parse(Request *request, const char *list, const char *name, size_t basis);

/* The request's entry for this name and type (or NULL), added if need be. NULL if it is full. */
GresRequest *gres_entry(Request *request, const char *name, const char *type);

/* "2", "2-4", or a list of sizes such as "2,4,8", of which the least and the most are kept. */
bool nodes_parse(Request *request, const char *text);

/* "block:cyclic,Pack" or "plane=4". */
bool distribution_parse(Request *request, const char *text);

/* The words of enumerations, by value, for word_index(). */
extern const char *const hint_words[], *const distribution_words[], *const packing_words[];
extern const char *const sharing_words[], *const binding_words[];
