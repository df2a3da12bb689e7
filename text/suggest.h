/* Guesses what a mistyped word was meant to be. */
#pragma once

#include "model/base.h"

/* The nearest of the `words`, or NULL if none is near. */
const char *suggest(const char *typed, const GPtrArray *words);
