#include "reports/analysis/maps.h"

#include "reports/figures/curve.h"
#include "reports/store/holding.h"

/* On a larger cluster, neighbouring nodes share a row. */
enum { MAX_MAP_ROWS = 128, LANE_JOBS = 60, LANE_SLICES = 400 };

typedef struct {
    const char *name; /* of its first node */
    double size;
    Curve held;
} MapRow;

typedef struct {
    GArray *rows;
    int *row_of_node; /* -1 for a node without the resource */
} Map;

enum { CPU_MAP, GPU_MAP, MAP_COUNT };

struct Maps {
    const StoredRun *run;
    Map maps[MAP_COUNT];
    double *interest; /* of each node */
};

static double amount_of(const Resources *resources, int map)
{
    return map == GPU_MAP ? resources->gpus : resources->cpus;
}

static Map map_new(const StoredRun *run, int resource)
{
    int node_count = (int)run->nodes->len, count = 0;
    for (int node = 0; node < node_count; node++)
        count += amount_of(&stored_node(run, node)->kind->size, resource) > 0;
    Map map = {g_array_new(FALSE, FALSE, sizeof(MapRow)), g_new(int, node_count)};
    for (int node = 0, seen = 0, per_row = (count - 1) / MAX_MAP_ROWS + 1; node < node_count;
         node++) {
        double size = amount_of(&stored_node(run, node)->kind->size, resource);
        int row = map.row_of_node[node] = size > 0 ? seen++ / per_row : -1;
        if (row == (int)map.rows->len) {
            MapRow first = {stored_node(run, node)->name};
            curve_init(&first.held, run->period, CHART_SLICES);
            g_array_append_val(map.rows, first);
        }
        if (row >= 0)
            g_array_index(map.rows, MapRow, row).size += size;
    }
    return map;
}

Maps *maps_new(const StoredRun *run)
{
    Maps *maps = g_new(Maps, 1);
    *maps = (Maps){
        run, {map_new(run, CPU_MAP), map_new(run, GPU_MAP)}, g_new0(double, run->nodes->len)};
    return maps;
}

void maps_free(Maps *maps)
{
    for (Map *map = maps->maps; map < maps->maps + MAP_COUNT; map++) {
        for (guint i = 0; i < map->rows->len; i++)
            curve_clear(&g_array_index(map->rows, MapRow, i).held);
        g_array_unref(map->rows);
        g_free(map->row_of_node);
    }
    g_free(maps->interest);
    g_free(maps);
}

void maps_add_share(Maps *maps, const StoredShare *share)
{
    for (int resource = 0; resource < MAP_COUNT; resource++) {
        const Map *map = &maps->maps[resource];
        int row = map->row_of_node[share->node];
        if (row >= 0)
            curve_add(&g_array_index(map->rows, MapRow, row).held, share->start, share->end,
                      amount_of(&share->held, resource));
    }
    /* The node to show is the one with the most GPU jobs, or failing that the most jobs. */
    maps->interest[share->node] += share->held.gpus > 0 ? 1e9 : 1;
}

static const Column map_columns[] = {
    {"time", "Time", CELL_TIME}, {"node", "Node"}, {"share", "Allocated", CELL_SHARE}, {0}};

static void add_map(Map *map, Document *document, const char *table_key, Chart chart)
{
    Table *table = document_table(document, table_key, LAYOUT_DATA, map_columns);
    EACH_VALUE (MapRow, row, map->rows) {
        curve_finish(&row->held);
        for (int slice = 0; slice < CHART_SLICES; slice++) {
            table_number(table, curve_time(&row->held, slice));
            table_text(table, row->name);
            table_number(table, row->held.values[slice] / row->size);
        }
    }
    document_chart(document,
                   &(Chart){chart.key, chart.title, CHART_MAP, table, {"time", "node", "share"}});
}

void maps_describe(Maps *maps, Document *document)
{
    const StoredRun *run = maps->run;
    add_map(&maps->maps[CPU_MAP], document, "node_cpus_over_time",
            (Chart){"map-cpus", "CPUs allocated, node by node"});
    add_map(&maps->maps[GPU_MAP], document, "node_gpus_over_time",
            (Chart){"map-gpus", "GPUs allocated, node by node"});
    int busiest = 0;
    for (int node = 0; node < (int)run->nodes->len; node++)
        busiest = maps->interest[node] > maps->interest[busiest] ? node : busiest;
    if (run->nodes->len)
        maps_describe_node(run, busiest, TIME_NEVER, document);
}

static int earlier_start_first(const void *a, const void *b)
{
    const StoredShare *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

static Period choose_period(const GArray *holdings, Time around)
{
    const StoredShare *all = (const StoredShare *)(const void *)holdings->data;
    int count = (int)holdings->len, middle = around == TIME_NEVER ? count / 2 : 0;
    while (around != TIME_NEVER && middle < count && all[middle].start < around)
        middle++;
    int first = MAX(MIN(middle - LANE_JOBS / 2, count - LANE_JOBS), 0);
    Period period = {all[first].start, all[first].start + 1};
    if (first + LANE_JOBS < count && all[first + LANE_JOBS].start > period.from)
        return (Period){period.from, all[first + LANE_JOBS].start};
    for (int i = first; i < count; i++)
        period.to = MAX(period.to, all[i].end);
    return period;
}

typedef struct {
    const char *key, *table_key, *noun, *plural;
    CoreSet (*members)(const StoredKind *kind, const StoredShare *holding);
    int count;
} Lanes;

/* A cell holds the job's place in `holdings`, counted from 1; or 0. */
static int *paint_lanes(const Lanes *lanes, const StoredKind *kind, const GArray *holdings,
                        const Curve *slices, Period period)
{
    int *cells = g_new0(int, LANE_SLICES *(size_t)lanes->count);
    for (int i = 0; i < (int)holdings->len; i++) {
        const StoredShare *holding = &g_array_index(holdings, StoredShare, i);
        if (holding->end <= period.from || holding->start >= period.to)
            continue;
        CoreSet members = lanes->members(kind, holding);
        int first = curve_slice(slices, holding->start), last = curve_slice(slices, holding->end);
        CORESET_EACH (lane, &members)
            for (int slice = first; slice <= last && lane < lanes->count; slice++)
                cells[lane * LANE_SLICES + slice] = i + 1;
    }
    return cells;
}

static void add_lanes(Document *document, const Lanes *lanes, const StoredNode *node,
                      const GArray *holdings, Period period)
{
    static const Column columns[] = {
        {"time", "Time", CELL_TIME}, {"lane", "Lane"}, {"holder", "Job", CELL_COUNT}, {0}};
    Curve slices;
    curve_init(&slices, period, LANE_SLICES);
    g_autofree int *cells = paint_lanes(lanes, node->kind, holdings, &slices, period);
    Table *table = document_table(document, lanes->table_key, LAYOUT_DATA, columns);
    bool is_used = false;
    for (int lane = 0; lane < lanes->count; lane++) {
        g_autofree char *label = g_strdup_printf("%s %d", lanes->noun, lane);
        for (int slice = 0; slice < LANE_SLICES; slice++) {
            table_number(table, curve_time(&slices, slice));
            table_text(table, label);
            table_number(table, cells[lane * LANE_SLICES + slice]);
            is_used = is_used || cells[lane * LANE_SLICES + slice];
        }
    }
    curve_clear(&slices);
    g_autofree char *title =
        g_strdup_printf("The %s of %s: a job has one colour", lanes->plural, node->name);
    if (is_used)
        document_chart(document,
                       &(Chart){lanes->key, title, CHART_LANES, table, {"time", "lane", "holder"}});
}

void maps_describe_node(const StoredRun *run, int node, Time around, Document *document)
{
    const StoredKind *kind = stored_node(run, node)->kind;
    const Lanes lanes[] = {
        {"node-cores", "cores_over_time", "core", "cores", holding_cores,
         kind->sockets * kind->cores_per_socket},
        {"node-gpus", "gpus_over_time", "GPU", "GPUs", holding_gpus, (int)kind->gpus->len}};
    g_autoptr(GArray) holdings =
        stored_holdings(run, database_query(run->database, "node_holdings", "iii",
                                            (int64_t)node + 1, run->period.from, run->period.to));
    if (!holdings->len)
        return;
    g_array_sort(holdings, earlier_start_first);
    Period period = choose_period(holdings, around);
    for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++)
        add_lanes(document, &lanes[i], stored_node(run, node), holdings, period);
}
