/* The policies that --policy can name. */
#pragma once

#include "sim/controller/controller.h"

const Policy *policy_find(const char *name, GError **error);
