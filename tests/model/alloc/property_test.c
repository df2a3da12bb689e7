/* Random jobs come and go on random clusters. The shortcuts must change no answer, and no
 * placement may use less room than its Needs promise. */
#include "tests/model/alloc/rig.h"

enum { CLUSTERS = 60, REQUESTS = 25, STEPS = 150, WILL_RUNS = 6 };

#define ANY(random, ...) any_of(random, (const char *const[]){__VA_ARGS__, NULL})

static const char *any_of(GRand *random, const char *const *choices)
{
    return choices[g_rand_int_range(random, 0, (int)g_strv_length((char **)choices))];
}

static Rig *random_rig(GRand *random)
{
    int kind = g_rand_int_range(random, 0, 3);
    const char *plugins[] = {"flat", "tree", "block"};
    const char *topologies[] = {
        NULL,
        "SwitchName=a Nodes=c[1-4]\nSwitchName=b Nodes=c[5-6],g[1-2]\nSwitchName=c Nodes=g[3-6]\n"
        "SwitchName=top Switches=a,b,c\n",
        "BlockName=a Nodes=c[1-4]\nBlockName=b Nodes=c[5-6],g[1-2]\nBlockName=c Nodes=g[3-6]\n",
    };
    const char *unit = ANY(random, "CR_Core_Memory", "CR_Core_Memory,CR_ONE_TASK_PER_CORE",
                           "CR_Core_Memory,CR_LLN", "CR_CPU_Memory", "CR_Socket_Memory", "CR_Core");
    const char *cpu = ANY(random, "ThreadsPerCore=1", "ThreadsPerCore=2", "Weight=5");
    const char *gpu =
        ANY(random, "ThreadsPerCore=1", "ThreadsPerCore=2", "RestrictedCoresPerGPU=1");
    const char *limit = ANY(random, "", "", "MaxMemPerCPU=3000", "MaxCPUsPerNode=10",
                            "DefCpuPerGPU=2", "OverSubscribe=FORCE:2", "ExclusiveUser=YES");
    g_autofree char *conf = g_strdup_printf(
        "SelectTypeParameters=%s\nTopologyPlugin=topology/%s\n"
        "NodeName=c[1-6] Sockets=2 CoresPerSocket=4 RealMemory=24000 Features=a %s\n"
        "NodeName=g[1-6] Sockets=2 CoresPerSocket=6 RealMemory=48000 Features=b "
        "Gres=gpu:4,shard:16 %s\n"
        "PartitionName=main Nodes=ALL %s\n",
        unit, plugins[kind], cpu, gpu, limit);
    return rig_new(conf,
                   "NodeName=g[1-6] Name=gpu File=/dev/nvidia[0-1] Cores=0-5\n"
                   "NodeName=g[1-6] Name=gpu File=/dev/nvidia[2-3] Cores=6-11\n"
                   "NodeName=g[1-6] Name=shard Count=16\n",
                   topologies[kind]);
}

static const Request *random_request(Rig *rig, GRand *random)
{
    const char *size = ANY(random, "-N1", "-N1 -n5", "-n1 -c8", "-c3", "-n14", "-N2 -n16",
                           "-N3 -n20", "-N2-4", "-n4 -c3", "-N3 --ntasks-per-node=2");
    const char *gres = ANY(random, "-Jx", "-Jx", "-Jx", "--gres=gpu:1", "--gres=gpu:3", "--gpus=3",
                           "--gpus-per-task=1", "--gres=shard:3", "--gpus=4 --cpus-per-gpu=2");
    const char *mem =
        ANY(random, "-Jx", "--mem=9000", "--mem-per-cpu=4000", "--mem=0", "--mem-per-gpu=9000");
    const char *extra =
        ANY(random, "-Jx", "-Jx", "-Jx", "--exclusive", "--spread-job", "--contiguous",
            "--overcommit", "--gres-flags=enforce-binding", "--hint=nomultithread", "--mincpus=4",
            "-C[a|b]", "-C[b|a]", "-wg2", "--ntasks-per-socket=2", "--exclusive=user");
    g_autofree char *options = g_strjoin(" ", size, gres, mem, extra, NULL);
    return rig_request(rig, options);
}

static void check_bounds(const Rig *rig, const Needs *needs, const Placement *placement)
{
    const NodeRoom *each = &needs->least_per_node;
    Totals sum = {placement->share_count};
    PLACEMENT_EACH (share, placement) {
        const NodeRoom *room = node_use_room(rig->uses[share->node]);
        CHECK(nodeset_has(needs->usable, share->node));
        CHECK(room->cpus >= each->cpus && room->gpus >= each->gpus &&
              room->mem_mb >= each->mem_mb && room->idle >= each->idle);
        sum.cpus += room->cpus;
        sum.gpus += room->gpus;
        sum.mem_mb += MIN(room->mem_mb, UNLIMITED);
    }
    CHECK(sum.nodes >= needs->least.nodes && sum.cpus >= needs->least.cpus &&
          sum.gpus >= needs->least.gpus && sum.mem_mb >= needs->least.mem_mb);
}

static char *all_answers(Rig *rig, Allocator *allocator, const AllocQuery *query,
                         AllocAnswer *answer)
{
    g_autoptr(NodeSet) chosen = nodeset_new(rig->cluster->node_count);
    alloc_will_run(allocator, query, chosen);
    g_autofree char *forecast = cluster_format_nodes(rig->cluster, chosen);
    AllocVerdict admitted = alloc_admit(allocator, query).verdict;
    *answer = alloc_select(allocator, query);
    return g_strdup_printf("%s, %d, %s, %d", forecast, admitted, rig_describe(rig, answer),
                           answer->victim_count);
}

/* Returns whether the job started. */
static bool compare(Rig *rig, Allocator *plain, const Demand *const demands[2], bool preempts)
{
    AllocQuery query = rig_query(rig, demands[0]);
    query.preemptable = (const AllocatedJob *const *)rig->jobs->pdata;
    query.preemptable_count = preempts ? (int)rig->jobs->len / 2 : 0;
    AllocAnswer answer;
    g_autofree char *fast = all_answers(rig, rig->allocator, &query, &answer);
    query.demand = demands[1];
    g_autofree char *slow = all_answers(rig, plain, &query, &answer);
    CHECK_TEXT(fast, slow);
    if (answer.verdict != ALLOC_PLACED || answer.victim_count)
        return false;
    check_bounds(rig, demand_needs(query.demand), answer.placement);
    rig_book(rig, answer.placement);
    return true;
}

/* Backfill's way of asking: the same demand on other nodes and terms, with repeats. */
static void compare_will_runs(const Rig *rig, Allocator *plain, const Demand *const demands[2],
                              GRand *random)
{
    int count = rig->cluster->node_count;
    g_autoptr(NodeSet) fast = nodeset_new(count), slow = nodeset_new(count);
    g_autoptr(NodeSet) available = nodeset_new(count), busy = nodeset_new(count);
    for (int i = 0; i < WILL_RUNS; i++) {
        AllocQuery query = rig_query(rig, demands[0]);
        nodeset_copy(available, query.up);
        nodeset_remove(available, g_rand_int_range(random, 0, 2) * count / 2);
        query.available = available;
        nodeset_clear(busy);
        nodeset_add(busy, g_rand_int_range(random, 1, 3) * count / 2 - 1);
        query.busy = g_rand_boolean(random) ? busy : NULL;
        query.min_nodes = g_rand_int_range(random, 0, 4) ? 0 : 3;
        query.max_nodes = g_rand_int_range(random, 0, 4) ? UNLIMITED : 2;
        query.user = g_rand_int_range(random, 1, 3);
        bool fits = alloc_will_run(rig->allocator, &query, fast);
        query.demand = demands[1];
        CHECK(fits == alloc_will_run(plain, &query, slow) && nodeset_equal(fast, slow));
    }
}

static int play(GRand *random)
{
    g_autoptr(Rig) rig = random_rig(random);
    Allocator *plain = allocator_new(rig->site, NULL, false);
    const Demand *demands[REQUESTS][2];
    for (int i = 0; i < REQUESTS;) {
        const Request *request = random_request(rig, random);
        if (!request || !(demands[i][0] = demand_new(rig->allocator, request,
                                                     rig->cluster->partitions, &rig->why)))
            continue;
        demands[i++][1] = demand_new(plain, request, rig->cluster->partitions, &rig->why);
    }
    int started = 0;
    for (int step = 0; step < STEPS; step++) {
        const Demand *const *pair = demands[g_rand_int_range(random, 0, REQUESTS)];
        compare_will_runs(rig, plain, pair, random);
        bool starts = compare(rig, plain, pair, step % 4 == 0);
        if (!starts && rig->jobs->len)
            rig_release(rig, g_rand_int_range(random, 0, (int)rig->jobs->len));
        started += starts;
    }
    allocator_free(plain);
    return started;
}

TEST(alloc, shortcuts_change_nothing_and_bounds_hold)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int started = 0;
    for (int i = 0; i < CLUSTERS; i++)
        started += play(random);
    CHECK(started > CLUSTERS * STEPS / 4);
}
