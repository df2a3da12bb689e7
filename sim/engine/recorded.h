/* The policy `recorded`: tells the observers what really happened, and decides nothing. */
#pragma once

#include "sim/engine/state.h"

void recorded_submit(Engine *engine, Entry *entry);
void recorded_start(Engine *engine, Entry *entry);
void recorded_end(Engine *engine, Entry *entry);
