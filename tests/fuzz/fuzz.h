/* What the libFuzzer targets share. Each *_fuzz.c is one program. */
#pragma once

#include "configs/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file that holds these bytes until the next call. */
const char *fuzz_file(const void *data, size_t size);

/* The example cluster. */
const Site *fuzz_site(void);
