#include "reports/pages/idle_gpus.h"

static const struct {
    const char *key, *name, *heading, *meaning;
} causes[IDLE_CAUSE_COUNT] = {
    {"down", "down", "Down", "down or drained, or wanted by a job that lacked such nodes"},
    {"reservation", "a reservation", "Reserved", "reserved, or left empty ahead of a reservation"},
    {"scheduler_cap", "a scheduler's cap", "Not tried",
     "wanted by jobs that the scheduler did not try"},
    {"held", "held for a large job", "Held", "kept free for a job that lacked nodes or its turn"},
    {"stranded", "stranded by CPUs or memory", "Stranded",
     "on nodes with too few CPUs or too little memory left"},
    {"fragmented", "fragmented", "Fragmented", "too few on a node for any waiting job"},
    {"limit", "a limit", "A limit", "wanted only by jobs that a limit held"},
    {"no_demand", "no demand", "No demand", "wanted by no waiting job"},
};

/* Names the largest causes, until they make up two thirds. */
static void find_causes(Document *document, const GpuHours *all)
{
    g_autoptr(GString) parts = g_string_new(NULL);
    bool is_told[IDLE_CAUSE_COUNT] = {0};
    for (double told = 0; told < 2 * all->idle / 3;) {
        int largest = IDLE_NO_DEMAND;
        for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
            if (!is_told[cause] && (is_told[largest] || all->causes[cause] > all->causes[largest]))
                largest = cause;
        is_told[largest] = true;
        told += all->causes[largest];
        g_string_append_printf(parts, "%s%s were %s", parts->len ? "; " : "",
                               spell(document, CELL_SHARE, all->causes[largest] / all->idle),
                               causes[largest].meaning);
    }
    document_finding(document, TONE_PLAIN,
                     "GPUs stood idle for %s of the time, or %s GPU-hours. Of the idle GPUs, %s.",
                     spell(document, CELL_SHARE, all->idle / all->capacity),
                     spell(document, CELL_NUMBER, all->idle), parts->str);
}

static void add_types(Document *document, const IdleGpus *idle)
{
    static const Column columns[] = {{"gpu_type", "GPU type"},
                                     {"capacity", NULL, CELL_NUMBER},
                                     {"allocated", NULL, CELL_NUMBER},
                                     {"gpu_utilisation", "Use", CELL_SHARE},
                                     {"idle", "Idle GPU-hours", CELL_NUMBER},
                                     {0}};
    Table *table = document_table(document, "idle_gpus_by_type",
                                  idle->type_count > 1 ? LAYOUT_ROWS : LAYOUT_DATA, columns);
    for (int cause = IDLE_CAUSE_COUNT; cause-- > 0;)
        table_add_column(table, (Column){causes[cause].key,
                                         idle->all.causes[cause] > 0 ? causes[cause].heading : NULL,
                                         CELL_NUMBER});
    for (const GpuHours *type = idle->types; type < idle->types + idle->type_count; type++) {
        table_text(table, type->type ? type->type : UNTYPED_GPUS);
        table_number(table, type->capacity);
        table_number(table, type->allocated);
        table_number(table, ratio(type->allocated, type->capacity));
        table_number(table, type->idle);
        for (int cause = IDLE_CAUSE_COUNT; cause-- > 0;)
            table_number(table, type->causes[cause]);
    }
}

static void add_causes(Document *document, const double *hours, double total)
{
    static const Column columns[] = {{"cause", "Cause"},
                                     {"gpu_hours", "GPU-hours", CELL_NUMBER},
                                     {"share", "Share", CELL_SHARE},
                                     {"meaning", "The GPUs were"},
                                     {0}};
    Table *table = document_table(document, "idle_gpus", LAYOUT_ROWS, columns);
    for (int cause = IDLE_CAUSE_COUNT; cause-- > 0;) {
        table_text(table, causes[cause].name);
        table_number(table, hours[cause]);
        table_number(table, ratio(hours[cause], total));
        table_text(table, causes[cause].meaning);
    }
}

static void add_timeline(Document *document, const IdleGpus *idle)
{
    Table *table = document_table(document, "idle_gpus_over_time", LAYOUT_DATA,
                                  (Column[]){{"time", "Time", CELL_TIME}, {0}});
    Chart chart = {"idle-gpus", "Idle GPUs, by cause", CHART_AREAS, table, {"time"}};
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
        table_add_column(table, (Column){causes[cause].key, causes[cause].name, CELL_NUMBER});
        chart.columns[cause + 1] = causes[cause].key;
    }
    for (int slice = 0; slice < idle->slice_count; slice++) {
        table_number(table, idle->slices[slice].time);
        for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
            table_number(table, idle->slices[slice].gpus[cause]);
    }
    document_chart(document, &chart);
}

void idle_gpus_describe(const IdleGpus *idle, Document *document)
{
    static const Column columns[] = {{"capacity", "GPU-hours in all", CELL_NUMBER},
                                     {"allocated", "Allocated", CELL_NUMBER},
                                     {"idle", "Idle", CELL_NUMBER},
                                     {0}};
    const GpuHours *all = &idle->all;
    if (all->idle > 0)
        find_causes(document, all);
    document_heading(document, "Idle GPUs");
    Table *totals = document_table(document, "gpu_hours", LAYOUT_FACTS, columns);
    table_number(totals, all->capacity);
    table_number(totals, all->allocated);
    table_number(totals, all->idle);
    add_causes(document, all->causes, all->idle);
    add_types(document, idle);
    add_timeline(document, idle);
}
