/* Owners for jobs whose trace has only numbers for users, or none. */
#pragma once

#include "workloads/reader.h"

/* If the site admits only its own users, gives each such job one who may submit it. */
void stand_ins_assign(JobReader *reader);
