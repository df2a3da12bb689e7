/* Blocks that are freed together. An arena is a GPtrArray whose free function is g_free. */
#pragma once

#include "model/base.h"

static inline void *arena_keep(GPtrArray *arena, void *block)
{
    g_ptr_array_add(arena, block);
    return block;
}

#define ARENA_NEW(arena, Type, count) arena_keep(arena, g_new0(Type, count))
