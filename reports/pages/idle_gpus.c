#include "reports/pages/idle_gpus.h"

static const struct {
    const char *key, *name, *meaning;
} causes[IDLE_CAUSE_COUNT] = {
    {"down", "down", "on nodes that were down or drained"},
    {"reservation", "a reservation", "on reserved nodes"},
    {"held", "held for a large job", "kept free for a job that still lacked nodes or its turn"},
    {"stranded", "stranded by CPUs or memory",
     "on nodes with too few CPUs or too little memory left"},
    {"fragmented", "fragmented", "too few on a node for any waiting job"},
    {"limit", "a limit", "wanted only by jobs that a limit held"},
    {"no_demand", "no demand", "wanted by no waiting job"},
};

static void find_causes(Document *document, const double *hours, double total, double capacity)
{
    IdleCause worst = IDLE_DOWN;
    for (IdleCause cause = IDLE_DOWN; cause < IDLE_NO_DEMAND; cause++)
        worst = hours[cause] > hours[worst] ? cause : worst;
    g_autoptr(GString) parts = g_string_new(NULL);
    const IdleCause told[] = {IDLE_NO_DEMAND, worst};
    for (size_t i = 0; i < G_N_ELEMENTS(told); i++)
        if (hours[told[i]] > total / 200)
            g_string_append_printf(parts, "%s%s were %s", parts->len ? ", and " : "",
                                   spell(document, CELL_SHARE, hours[told[i]] / total),
                                   causes[told[i]].meaning);
    document_finding(document, TONE_PLAIN,
                     "GPUs stood idle for %s of the time, or %s GPU-hours. Of the idle GPUs, %s.",
                     spell(document, CELL_SHARE, total / capacity),
                     spell(document, CELL_NUMBER, total), parts->str);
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
    if (idle->idle_hours > 0)
        find_causes(document, idle->hours, idle->idle_hours, idle->capacity_hours);
    document_heading(document, "Idle GPUs");
    Table *totals = document_table(document, "gpu_hours", LAYOUT_FACTS, columns);
    table_number(totals, idle->capacity_hours);
    table_number(totals, idle->allocated_hours);
    table_number(totals, idle->idle_hours);
    add_causes(document, idle->hours, idle->idle_hours);
    add_timeline(document, idle);
}
