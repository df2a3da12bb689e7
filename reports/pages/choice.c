#include "reports/pages/choice.h"

#include "model/hostlist.h"
#include "reports/figures/capacity.h"
#include "reports/pages/drawing.h"
#include "reports/store/holding.h"

/* A node of the partition gets the first of these that is true of it. */
typedef enum {
    NODE_CHOSEN,
    NODE_WRONG_GPU,
    NODE_TOO_SMALL,
    NODE_OUT,
    NODE_RESERVED,
    NODE_LACKS_GPUS,
    NODE_LACKS_CPUS,
    NODE_LACKS_MEMORY,
    NODE_HEAVIER,
    NODE_HAD_ROOM,
    VERDICT_COUNT
} NodeVerdict;

static const char *const verdicts[] = {
    "chosen",          "no GPU of that type", "too small",        "down or drained", "reserved",
    "GPUs were taken", "CPUs were taken",     "memory was taken", "higher weight",   "had room too",
};

typedef struct {
    Resources held;
    bool is_chosen, closed[CLOSED_COUNT];
} NodeAtStart;

typedef struct {
    NodeAtStart *nodes;
    Resources least; /* that the job has of any node */
    int64_t weight;  /* the highest among its nodes */
    const StoredShare *first;
} Scene;

static Scene scene_of(const StoredRun *run, const StoredJob *job, const GArray *holdings)
{
    Scene scene = {g_new0(NodeAtStart, run->nodes->len), {INFINITY, INFINITY, INFINITY}};
    Time start = job->record.start;
    EACH_VALUE (const StoredShare, holding, holdings) {
        const Resources *held = &holding->held;
        if (is_first_holding_of(holding, job)) {
            scene.nodes[holding->node].is_chosen = true;
            scene.least = (Resources){fmin(scene.least.cpus, held->cpus),
                                      fmin(scene.least.mem_mb, held->mem_mb),
                                      fmin(scene.least.gpus, held->gpus)};
            scene.weight = MAX(scene.weight, stored_node(run, holding->node)->weight);
            scene.first = scene.first ? scene.first : holding;
        } else if (is_held_at(holding, start)) {
            resources_add(&scene.nodes[holding->node].held, held, 1);
        }
    }
    EACH_VALUE (const Closure, closure, run->closures)
        if (closure->start <= start && start < closure->end)
            scene.nodes[closure->node].closed[closure->closed] = true;
    return scene;
}

static NodeVerdict judge(const StoredRun *run, const StoredJob *job, const Scene *scene, int node)
{
    const NodeAtStart *state = &scene->nodes[node];
    const Resources *size = &stored_node(run, node)->kind->size, *least = &scene->least;
    Resources room = *size;
    resources_add(&room, &state->held, -1);
    const bool holds[VERDICT_COUNT] = {
        [NODE_CHOSEN] = state->is_chosen,
        [NODE_WRONG_GPU] =
            !stored_node_suits(run, node, job->record.partition, job->asked_gpu_type),
        [NODE_TOO_SMALL] = least->cpus > size->cpus || least->mem_mb > size->mem_mb ||
                           least->gpus > size->gpus + GPU_SLIVER,
        [NODE_OUT] = state->closed[CLOSED_DOWN],
        [NODE_RESERVED] = state->closed[CLOSED_RESERVED],
        [NODE_LACKS_GPUS] = least->gpus > 0 && least->gpus > room.gpus + GPU_SLIVER,
        [NODE_LACKS_CPUS] = least->cpus > room.cpus,
        [NODE_LACKS_MEMORY] = least->mem_mb > room.mem_mb,
        [NODE_HEAVIER] = stored_node(run, node)->weight > scene->weight,
        [NODE_HAD_ROOM] = true,
    };
    NodeVerdict verdict = NODE_CHOSEN;
    while (!holds[verdict])
        verdict++;
    return verdict;
}

static void describe_nodes(Document *document, const StoredRun *run, const StoredJob *job,
                           const Scene *scene)
{
    enum { MAX_LIST_LENGTH = 64 };
    static const Column columns[] = {
        {"verdict", "At its start"}, {"count", "Nodes", CELL_COUNT}, {"nodes", "Which"}, {0}};
    Table *table = document_table(document, "nodes", LAYOUT_ROWS, columns);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (NodeVerdict verdict = NODE_CHOSEN; verdict < VERDICT_COUNT; verdict++) {
        g_ptr_array_set_size(names, 0);
        for (int node = 0; node < (int)run->nodes->len; node++)
            if (stored_node_suits(run, node, job->record.partition, NULL) &&
                !scene->nodes[node].closed[CLOSED_ABSENT] &&
                judge(run, job, scene, node) == verdict)
                g_ptr_array_add(names, (char *)stored_node(run, node)->name);
        if (!names->len)
            continue;
        g_autofree char *list = hostlist_fold((const char *const *)names->pdata, (int)names->len);
        table_text(table, verdicts[verdict]);
        table_number(table, names->len);
        table_printf(table, "%.*s%s", MAX_LIST_LENGTH, list,
                     strlen(list) > MAX_LIST_LENGTH ? "..." : "");
    }
    if (names->len)
        document_prose(document,
                       "Of nodes with room, Slurm takes those that meet the job's constraints and "
                       "that no job ahead has a claim on; then the fewest switches or the tightest "
                       "run of neighbours, and the first in its node table.");
}

/* "socket 0", "GPUs 2, 3" */
static void append_members(GString *out, const char *noun, const CoreSet *members)
{
    const char *separator = coreset_count(members) > 1 ? "s " : " ";
    g_string_append(out, noun);
    CORESET_EACH (member, members) {
        g_string_append_printf(out, "%s%d", separator, member);
        separator = ", ";
    }
}

static void append_gpu_story(GString *story, const StoredKind *kind, const StoredShare *own)
{
    CoreSet places = holding_gpus(kind, own), indices = {0};
    CORESET_EACH (place, &places)
        coreset_add(&indices,
                    CLAMP(g_array_index(kind->gpus, StoredGpu, place).index, 0, MAX_CORES - 1));
    if (coreset_is_empty(&places))
        return;
    append_members(g_string_append(story, " It got "), "GPU", &indices);
    if (isnan(own->is_local))
        g_string_append(story, "; gres.conf ties none to cores, so the cores did not matter.");
    else if (own->is_local == 1)
        g_string_append(story, "; it has a core beside every GPU, as Slurm prefers.");
    else
        g_string_append(story, "; it lacks a core beside some GPU, which Slurm allows unless "
                               "--gres-flags=enforce-binding is given.");
}

static void describe_cores(Document *document, const StoredRun *run, const Scene *scene)
{
    const StoredShare *own = scene->first;
    const StoredNode *node = stored_node(run, own->node);
    const StoredKind *kind = node->kind;
    CoreSet cores = holding_cores(kind, own), sockets = {0};
    CORESET_EACH (core, &cores)
        coreset_add(&sockets, core / kind->cores_per_socket);
    g_autoptr(GString) story = g_string_new(NULL);
    g_string_printf(
        story, "On %s, where %s of %s were free, it got %s: %s of ", node->name,
        spell(document, CELL_COUNT, kind->size.cpus - scene->nodes[own->node].held.cpus),
        spell_count(document, kind->size.cpus, "CPU"), spell_count(document, own->held.cpus, "CPU"),
        spell_count(document, coreset_count(&cores), "core"));
    append_members(story, "socket", &sockets);
    g_string_append(story, own->held.cpus == kind->size.cpus ? ", the whole node." : ".");
    append_gpu_story(story, kind, own);
    document_prose(document, "%s", story->str);
}

void choice_describe(Document *document, const StoredRun *run, const StoredJob *job,
                     const GArray *holdings)
{
    Scene scene = scene_of(run, job, holdings);
    /* A recorded job shows its nodes, but neither its cores nor why it got them. */
    if (scene.first && scene.first->cpu_ids) {
        document_heading(document, "Why these nodes");
        describe_nodes(document, run, job, &scene);
        document_heading(document, "Why these cores%s", scene.least.gpus > 0 ? " and GPUs" : "");
        describe_cores(document, run, &scene);
    }
    g_free(scene.nodes);
}
