/* Lines of history.conf that are about nodes. Nodes of which the same is said share a line. */
#pragma once

#include "sim/history/amend.h"

typedef struct NodeLines NodeLines;

NodeLines *node_lines_new(Amendments *amendments);

/* `before` and `after` are the text on either side of the host list. */
void node_lines_add(NodeLines *lines, const char *before, const char *name, const char *after);

/* "Time=... State=... NodeName=NAME" */
void node_lines_add_change(NodeLines *lines, Time time, const char *state, const char *name);

/* Unless there are none, writes them under a note that names the nodes and then says `text`. A
 * line with nothing before the list is left out. Frees `lines`. */
void node_lines_finish(NodeLines *lines, NoteKind kind, const char *text);

/* The host list of these names, which this puts in order. */
char *fold_names(GPtrArray *names);

/* Each adds to a value of Gres=. Further GPUs are of the kind's first type. */
void append_gres(GString *gres, const char *name, const char *type, int64_t count);
void append_gres_of_kind(GString *gres, const NodeKind *kind, int64_t more_gpus);
