/* Where jobs ran: near their GPUs or not, under how many switches, and on which nodes when. */
#pragma once

#include "reports/store/stored.h"

typedef struct Placements Placements;

/* Maps are costly to make and only charts show them, so they are optional. */
Placements *placements_new(const StoredRun *run, bool with_maps);
void placements_free(Placements *placements);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Placements, placements_free)

/* A job's shares come one after the other. */
void placements_add_share(Placements *placements, const StoredShare *share);
void placements_describe(Placements *placements, Document *document);
