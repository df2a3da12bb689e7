/* Sets of CPUs, and how an operating system numbers them.
 * Slurm's abstract numbers run thread by thread, core by core, socket by socket. */
#pragma once

#include "model/cluster.h"

enum { MAX_CPUS = 4096, CPUSET_WORDS = MAX_CPUS / WORD_BITS };

/* Zeroed, it is empty. */
typedef struct {
    uint64_t words[CPUSET_WORDS];
} CpuSet;

DEFINE_SET_OPERATIONS(CpuSet, cpuset, CPUSET_WORDS)

#define CPUSET_EACH(cpu, set)                                                                      \
    for (int(cpu) = cpuset_next(set, 0); (cpu) >= 0; (cpu) = cpuset_next(set, (cpu) + 1))

/* "0x010f", with room for `cpus` bits. */
void cpuset_append_mask(GString *out, const CpuSet *set, int cpus);

/* Adds what "0-3,8" or "0x10f" names. False if it is malformed or too large. */
bool cpuset_parse_list(const char *text, CpuSet *set);
bool cpuset_parse_mask(const char *text, CpuSet *set);

typedef enum {
    NUMBERING_SEQUENTIAL, /* socket by socket, and sibling threads after all cores: Linux's usual */
    NUMBERING_INTERLEAVED, /* likewise, but neighbouring numbers go round the sockets */
    NUMBERING_ADJACENT,    /* sibling threads side by side, as in Slurm's abstract numbers */
} NumberingScheme;

typedef struct {
    int cpus;
    int os[]; /* by abstract number */
} Numbering;

/* For g_free. The kind has at most MAX_CPUS threads. */
Numbering *numbering_new(const NodeKind *kind, NumberingScheme scheme);

/* From the output of `lscpu -p`. NULL if that describes another shape of node. */
Numbering *numbering_from_lscpu(const NodeKind *kind, const char *text, GError **error);

CpuSet numbering_to_os(const Numbering *numbering, const CpuSet *abstract);

/* False if the node has no such CPUs. */
bool numbering_to_abstract(const Numbering *numbering, const CpuSet *os, CpuSet *abstract);
