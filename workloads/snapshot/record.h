/* One job of `scontrol show job`, as text. */
#pragma once

#include "model/placement.h"
#include "model/request.h"

/* A line that -d adds: "Nodes=n[1-2] CPU_IDs=0-3 Mem=4096 GRES=gpu:1(IDX:0)". */
typedef struct {
    const char *nodes, *cpu_ids, *mem, *gres;
} DetailLine;

typedef struct {
    GHashTable *fields;
    GArray *rows;
} ShownJob;

/* Cuts up `text`, to which the record then points. */
ShownJob record_parse(char *text);
void record_clear(ShownJob *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShownJob, record_clear)

/* "" if the field is missing or has no value. */
const char *record_text(const ShownJob *record, const char *key);

/* The number that the field begins with; or 0. */
int record_number(const ShownJob *record, const char *key);

/* The allocated amount of "cpu", "mem" or "gres/gpu"; or -1. */
int64_t record_tres(const ShownJob *record, const char *name);

/* Fills in the options that the record states for certain. */
void record_read_request(const ShownJob *record, Request *request);

/* The placement, for g_free. `exact` says whether every core and device in it is as printed.
 * `gpus_dealt` counts, for each node, the GPUs made up so far for records that name none;
 * it is NULL for a job that has ended. */
Placement *record_placement(const ShownJob *record, const Cluster *cluster, const Request *request,
                            int *gpus_dealt, bool *exact, GError **error);
