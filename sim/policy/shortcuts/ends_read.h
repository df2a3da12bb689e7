/* The parts of the ledger's list of expected ends that a search has read. A job that comes or goes
 * elsewhere in the list does not change where the search's batches close. */
#pragma once

#include "sim/controller/lookahead.h"

enum { ENDS_READ_PARTS = 5 };

/* Zeroed, it is empty. */
typedef struct {
    int count;
    struct {
        EndKey from, to;
    } parts[ENDS_READ_PARTS];
} EndsRead;

/* The last part grows to take in any further ones. */
static inline void ends_read_add(EndsRead *ends_read, EndKey from, EndKey to)
{
    if (ends_read->count == ENDS_READ_PARTS) {
        ends_read->count--;
        from = MIN(from, ends_read->parts[ends_read->count].from);
        to = MAX(to, ends_read->parts[ends_read->count].to);
    }
    ends_read->parts[ends_read->count].from = from;
    ends_read->parts[ends_read->count++].to = to;
}

static inline bool ends_read_has(const EndsRead *ends_read, EndKey key)
{
    for (int i = 0; i < ends_read->count; i++)
        if (key >= ends_read->parts[i].from && key <= ends_read->parts[i].to)
            return true;
    return false;
}

/* The first part runs from where the search began to the first end that matters to it. */
static inline Time ends_read_first_end(const EndsRead *ends_read)
{
    return ends_read->count ? end_key_time(ends_read->parts[0].to) : TIME_NEVER;
}
