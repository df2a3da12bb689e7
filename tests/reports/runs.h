/* Small runs whose reports can be worked out by hand. */
#pragma once

#include "tests/test.h"

/* 2026-01-05T08:00:00 */
enum { MORNING = 1767600000 };

/* site/ gets the node n1, with two sockets of four cores, 8,000 MB and two GPUs on each socket, and
 * then `more` in its slurm.conf. */
void write_site_of_one_node(const char *more);

/* Each line of `jobs` is "SUBMIT RUNTIME USER OPTIONS", with SUBMIT counted from MORNING. Jobs are
 * numbered from 1. */
void write_jobs(const char *jobs);

/* Replays them with these options and returns the path of the database. */
const char *run_into(const char *name, const char *options);

/* What a gresim command prints when run beside these files. It must succeed. */
const char *output_of(const char *arguments);

/* Some columns of one of a command's tables, given as "a,b", in the form of query(). */
const char *columns_of(const char *arguments, const char *table, const char *columns);
