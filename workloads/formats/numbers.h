/* A line of numbers with blanks between them. Going from one character to the next would mispredict
 * the end of most numbers, which costs more than simulating the job; so all are classed at once. */
#pragma once

#include "model/base.h"

enum { MAX_NUMBERS_BYTES = 4096, NUMBERS_CHUNK = 64 };

typedef struct {
    int count; /* how many numbers the line begins with, within MAX_NUMBERS_BYTES */
    uint16_t starts[MAX_NUMBERS_BYTES / 2 + 1];
    char text[1 + MAX_NUMBERS_BYTES + 2 * NUMBERS_CHUNK];
} Numbers;

void numbers_split(Numbers *numbers, const char *line, size_t length);

/* Fractions are dropped. A number of more than 18 digits reads as ±INT64_MAX. */
int64_t numbers_get(const Numbers *numbers, int column);
