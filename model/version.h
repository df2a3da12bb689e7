/* The release. The Makefile reads it from here. */
#pragma once

#define GRESIM_VERSION "0.3.0"

/* The release of Slurm whose rules the simulation follows. */
#define SLURM_RULES_RELEASE "26.05"
