/* --proposal: an edited copy of a site's files, which counts as the equal --set options would. */
#pragma once

#include "configs/reader.h"

/* Call this when the proposal's nodes are listed. `original` has read its files and no more. */
bool proposal_mark_edits(Reader *reader, const Reader *original);
