/* Places the columns of sacct's fixed width where no header underlines them. */
#include "workloads/formats/job_columns.h"

#include "text/words.h"

#include <string.h>

enum { USUAL_WIDTH = 10, MAX_WIDTH = 1 << 16 };

static const struct {
    int width;
    const char *names;
} widths[] = {
    {6, "gid uid qosraw"},
    {7, "associd"},
    {8, "exitcode nnodes ntasks reqcpus reqnodes reservationid restarts"},
    {9, "group layout user"},
    {12, "jobid jobidraw maxdiskread maxdiskwrite"},
    {14, "avediskread avediskwrite comment consumedenergy"},
    {15, "admincomment derivedexitcode nodelist"},
    {19, "constraints eligible end flags start submit"},
    {20, "reservation stderr stdout submitline workdir"},
    {22, "reason"},
};

/* What "JobName%30" or "JobName%-30" asks for, or else sacct's default. */
static int width_of(const char *item)
{
    const char *percent = strchr(item, '%');
    if (percent)
        return (int)MIN(g_ascii_strtoull(percent + 1 + (percent[1] == '-'), NULL, 10), MAX_WIDTH);
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
        if (word_among(heading_complete(item), widths[i].names))
            return widths[i].width;
    return USUAL_WIDTH;
}

bool widths_place(InputTable *table, char *const *items, const char *line)
{
    size_t length = strlen(line), at = 0;
    for (int i = 0; i < table->count; i++) {
        table->columns[i].from = (int)at;
        at += width_of(items[i]);
        table->columns[i].to = (int)at;
        if (at > length || (at < length && line[at] != ' '))
            return false;
        at++;
    }
    if (length > at)
        return false;
    *table->delimiter = '\0';
    table->quoted = false;
    table->spare_cells = 0;
    return true;
}
