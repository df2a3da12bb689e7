/* A job's id as slurmdbd keeps it, in parts. */
#pragma once

#include "model/base.h"

/* A number is negative if it is not set. */
typedef struct {
    int64_t array, task;
    const char *pending_tasks; /* a list, or a mask in hexadecimal; or "" */
    int64_t leader, offset;    /* of a heterogeneous job */
} IdParts;

/* Slurm's two largest numbers of 32 bits stand for "not set" and "no limit". */
static inline bool is_mark(int64_t number)
{
    return number == UINT32_MAX || number == UINT32_MAX - 1;
}

/* "17_3", "17_[4,5]" or "17+1", kept in `texts`. NULL for a job that is part of no other. */
const char *id_parts_spell(const IdParts *parts, GStringChunk *texts);
