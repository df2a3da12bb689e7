#include "reports/pages/drawing.h"

#include "reports/analysis/maps.h"
#include "reports/store/holding.h"

enum { MAX_DRAWN_NODES = 8, CORES_PER_GROUP = 8, FREE_MARK = '.', SHARED_MARK = '*' };

typedef struct {
    const StoredKind *kind;
    char cores[MAX_CORES], gpus[MAX_CORES];
    double mem_mb;
} Picture;

static Picture picture_of(const StoredNode *node)
{
    Picture picture = {node->kind};
    memset(picture.cores, FREE_MARK, sizeof picture.cores);
    memset(picture.gpus, FREE_MARK, sizeof picture.gpus);
    return picture;
}

static void mark_members(char *marks, CoreSet members, char mark)
{
    CORESET_EACH (member, &members)
        marks[member] =
            (char)(marks[member] == FREE_MARK || marks[member] == mark ? mark : SHARED_MARK);
}

static void paint(Picture *picture, const StoredShare *holding, char mark)
{
    mark_members(picture->cores, holding_cores(picture->kind, holding), mark);
    mark_members(picture->gpus, holding_gpus(picture->kind, holding), mark);
    picture->mem_mb += holding->held.mem_mb;
}

/* A GPU is drawn beside a socket only if it is near that one alone. */
static int socket_of(const StoredKind *kind, const StoredGpu *gpu)
{
    if (kind->sockets == 1)
        return 0;
    return __builtin_popcountll(gpu->sockets) == 1 ? __builtin_ctzll(gpu->sockets) : -1;
}

static void append_gpus(GString *out, const Picture *picture, int socket, const char *lead)
{
    const GArray *gpus = picture->kind->gpus;
    for (int i = 0; i < (int)MIN(gpus->len, MAX_CORES); i++) {
        const StoredGpu *gpu = &g_array_index(gpus, StoredGpu, i);
        if (socket_of(picture->kind, gpu) != socket || gpu->index < 0)
            continue;
        g_string_append_printf(out, "%s %d[%c]", lead, gpu->index, picture->gpus[i]);
        lead = "";
    }
}

static void append_picture(GString *out, Document *document, const char *name,
                           const Picture *picture)
{
    const StoredKind *kind = picture->kind;
    g_string_append_printf(out, "%s%s: %s of %s of %s; %s of %s MB held", out->len ? "\n" : "",
                           name, spell_count(document, kind->sockets, "socket"),
                           spell_count(document, kind->cores_per_socket, "core"),
                           spell_count(document, kind->threads_per_core, "thread"),
                           spell(document, CELL_COUNT, picture->mem_mb),
                           spell(document, CELL_COUNT, kind->size.mem_mb));
    for (int socket = 0; socket < kind->sockets; socket++) {
        g_string_append_printf(out, "\n  socket %-2d cores", socket);
        for (int core = 0; core < kind->cores_per_socket; core++)
            g_string_append_printf(out, "%s%c", core % CORES_PER_GROUP ? "" : " ",
                                   picture->cores[socket * kind->cores_per_socket + core]);
        append_gpus(out, picture, socket, "   GPUs");
    }
    append_gpus(out, picture, -1, "\n  any socket GPUs");
    g_string_append_c(out, '\n');
}

static Table *add_holding_table(Document *document, const char *first_key,
                                const char *first_heading)
{
    const Column columns[] = {{first_key, first_heading},
                              {"job_id", "Job"},
                              {"user", "User"},
                              {"start_time", "Start", CELL_TIME},
                              {"end_time", "End", CELL_TIME},
                              {"mem_mb", "MB", CELL_COUNT},
                              {"cpu_ids", "CPU_IDs"},
                              {"gres", "GRES"},
                              {0}};
    return document_table(document, "placements", LAYOUT_ROWS, columns);
}

static void add_holding(Table *table, const char *first, const StoredShare *holding)
{
    table_text(table, first);
    table_text(table, holding->job_id);
    table_text(table, holding->user);
    table_number(table, (double)holding->start);
    table_number(table, (double)holding->end);
    table_number(table, holding->held.mem_mb);
    table_text(table, holding->cpu_ids);
    table_text(table, holding->gres);
}

static char mark_of(guint place)
{
    static const char marks[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS;
    return marks[place % (sizeof marks - 1)];
}

static void add_node(Document *document, const StoredRun *run, int node, Time time)
{
    static const char *const closed_words[] = {"not part of the cluster", "down or drained",
                                               "reserved"};
    g_autoptr(GArray) holdings = stored_holdings(
        run, database_query(run->database, "node_holdings", "iii", (int64_t)node + 1, time, time));
    EACH_VALUE (const Closure, closure, run->closures)
        if (closure->node == node && closure->start <= time && time < closure->end)
            document_finding(document, TONE_WARNING, "The node was %s.",
                             closed_words[closure->closed]);
    if (time < run->span.from || time > run->span.to)
        document_finding(document, TONE_WARNING, "The run lasts from %s to %s.",
                         spell(document, CELL_TIME, (double)run->span.from),
                         spell(document, CELL_TIME, (double)run->span.to));
    document_finding(document, TONE_PLAIN, "It held %s.",
                     spell_count(document, holdings->len, "job"));

    Picture picture = picture_of(stored_node(run, node));
    for (guint i = 0; i < holdings->len; i++)
        paint(&picture, &g_array_index(holdings, StoredShare, i), mark_of(i));
    g_autoptr(GString) drawing = g_string_new(NULL);
    append_picture(drawing, document, stored_node(run, node)->name, &picture);
    g_string_append(drawing, "\nA letter is a job, . is free and * is shared.");
    document_drawing(document, drawing->str);
    Table *table = add_holding_table(document, "mark", "Mark");
    for (guint i = 0; i < holdings->len; i++)
        add_holding(table, (char[]){mark_of(i), '\0'}, &g_array_index(holdings, StoredShare, i));
}

bool drawing_add_node(Document *document, const StoredRun *run, const char *name, Time time,
                      bool with_charts, GError **error)
{
    if (run->is_pool || !run->nodes->len)
        return fail(error, "%s ran on a pool of processors, which has no nodes",
                    run->database->path);
    for (int node = 0; node < (int)run->nodes->len; node++) {
        if (strcmp(stored_node(run, node)->name, name) != 0)
            continue;
        add_node(document, run, node, time);
        if (with_charts)
            maps_describe_node(run, node, time, document);
        return true;
    }
    return fail(error, "%s has no node %s; try one like %s", run->database->path, name,
                stored_node(run, 0)->name);
}

GArray *holdings_around(const StoredRun *run, const StoredJob *job)
{
    Time start = job->record.start, since = MIN(job->record.eligible, start - 1);
    return stored_holdings(
        run, database_query(run->database, "holdings_around_job", "iii", since, start, job->row));
}

void drawing_add_job(Document *document, const StoredRun *run, const StoredJob *job,
                     const GArray *holdings)
{
    const StoredShare *all = (const StoredShare *)(const void *)holdings->data,
                      *end = all + holdings->len;
    g_autoptr(GString) drawing = g_string_new(NULL);
    int drawn = 0;
    for (const StoredShare *own = all; own < end && drawn < MAX_DRAWN_NODES; own++) {
        if (!is_first_holding_of(own, job) || !own->cpu_ids)
            continue;
        Picture picture = picture_of(stored_node(run, own->node));
        for (const StoredShare *other = all; other < end; other++)
            if (other == own || (other->node == own->node && is_held_at(other, own->start)))
                paint(&picture, other, other == own ? '#' : 'o');
        append_picture(drawing, document, stored_node(run, own->node)->name, &picture);
        drawn++;
    }
    g_string_append(drawing, "\n# is this job, o is another, . is free and * is shared.");
    document_heading(document, "Where it ran");
    if (drawn)
        document_drawing(document, drawing->str);
    Table *table = add_holding_table(document, "node", "Node");
    table->shown_rows = 2 * MAX_DRAWN_NODES;
    for (const StoredShare *own = all; own < end; own++)
        if (is_first_holding_of(own, job))
            add_holding(table, stored_node(run, own->node)->name, own);
}
