/* --set: edits of the records, made as if the files had said so. */
#pragma once

#include "configs/reader.h"

bool overrides_apply(Reader *reader, const char *const *overrides);
