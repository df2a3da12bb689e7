/* The values of sbatch options that have a syntax of their own. Each parser returns false unless
 * it understands the whole text. */
#pragma once

#include "model/request.h"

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

/* "now+2hours", "16:00", "tomorrow", "2026-01-05T08:00", as --begin takes them at time `now`. */
bool moment_parse(const char *text, Time now, GTimeZone *zone, Time *time);

/* The words of enumerations, by value, NULL-terminated. An empty word matches nothing. */
extern const char *const hint_words[], *const distribution_words[], *const packing_words[];
extern const char *const sharing_words[], *const binding_words[];

/* The position of `word`, in any letter case, or -1. */
int word_index(const char *const *words, const char *word);
