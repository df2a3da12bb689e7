/* Taking the devices of one GRES request on one node. */
#pragma once

#include "model/alloc/layout/layout.h"

/* In place of a socket: the devices that belong to none. */
enum { ANYWHERE = -1 };

typedef struct {
    const JobLayout *layout;
    const AllocShape *shape;
    const GresShape *asked;
    const NodeShare *share;
    const NodeUse *use;
    const NodeOffer *offer;
    GresGrant *claims; /* by unit */
    int sockets;
    int cores[MAX_SOCKETS], core_count;    /* the job's */
    int unit_count, units[MAX_GRES_UNITS]; /* all of the name, in the order in which to try them */
    int brought[MAX_SOCKETS], brought_count; /* GPUs that came with its restricted cores */
    bool brought_all;                        /* and are all that the node may give */
    bool has_links;
    int links[MAX_GRES_UNITS]; /* by unit: its links to the devices taken, added up */
} GresPicker;

void picker_init(GresPicker *picker, const JobLayout *layout, const NodeShare *share, int g);

/* What the request could still take of a unit, if that is on this socket. */
int64_t picker_free(const GresPicker *picker, int unit, int socket);

void picker_claim(GresPicker *picker, int unit, int64_t count);

/* Takes up to `wanted` whole devices of a socket, and returns how many. */
int64_t picker_take(GresPicker *picker, int socket, int64_t wanted);

typedef enum { NEAR_CORES, FAR_FROM_CORES } SocketSide;

/* Likewise from each socket on which the job has cores, or from each of the others. */
int64_t picker_take_from(GresPicker *picker, const int *cores_by_socket, SocketSide side,
                         int64_t wanted);

/* Orders the units by their links to the devices that the request holds already. */
void picker_recall_links(GresPicker *picker);

/* Gives up the devices least linked to the best-linked one until `count` are left. */
int64_t picker_keep_best_linked(GresPicker *picker, int64_t held, int64_t count);

/* Shards and MPS. */
bool picker_take_shared(GresPicker *picker);
