/* Random clusters and workloads, with restarts, raise no error but Slurm's own. */
#include "tests/test.h"

#include <string.h>

enum { DEFAULT_SEEDS = 40, JOBS = 150, KINDS = 3 };

static int between(GRand *dice, int least, int most)
{
    return g_rand_int_range(dice, least, most + 1);
}

/* One of the choices between the bars. */
static void append_choice(GString *out, GRand *dice, const char *choices)
{
    g_auto(GStrv) each = g_strsplit(choices, "|", -1);
    g_string_append(out, each[between(dice, 0, (int)g_strv_length(each) - 1)]);
}

static void append_kind(GString *conf, GString *gres, GRand *dice, int index)
{
    int sockets = between(dice, 1, 2), cores = 2 * between(dice, 2, 6),
        threads = between(dice, 1, 2);
    int gpus_per_socket = between(dice, index == 0, 2), gpus = sockets * gpus_per_socket;
    /* Mixed zero padding, so that the two orders of names differ. */
    g_autofree char *names = g_strdup_printf(index == 1 ? "n[0%d1-0%d%d]" : "n[%d1-%d%d]",
                                             index + 1, index + 1, between(dice, 2, 4));
    g_string_append_printf(
        conf, "NodeName=%s Sockets=%d CoresPerSocket=%d ThreadsPerCore=%d RealMemory=%d", names,
        sockets, cores, threads, sockets * cores * threads * 3000);
    append_choice(conf, dice, "|| Weight=5| MemSpecLimit=2000| CoreSpecCount=1| Features=fast");
    if (gpus)
        g_string_append_printf(conf, " Gres=gpu:t%d:%d,shard:%d", index, gpus, 4 * gpus);
    g_string_append_c(conf, '\n');
    for (int gpu = 0; gpu < gpus; gpu++) {
        int socket = gpu / gpus_per_socket;
        g_string_append_printf(gres, "NodeName=%s Name=gpu Type=t%d File=/dev/nvidia%d", names,
                               index, gpu);
        if (index != 2)
            g_string_append_printf(gres, " Cores=%d-%d", socket * cores, (socket + 1) * cores - 1);
        g_string_append_c(gres, '\n');
    }
    if (gpus)
        g_string_append_printf(gres, "NodeName=%s Name=shard Count=%d\n", names, 4 * gpus);
}

static const char accounts[] =
    "QOS - 'normal':MaxTRESPerUser=gres/gpu=6\nQOS - 'high':Priority=9:Preempt=normal:GrpJobs=3\n"
    "Cluster - 'c':QOS='normal,high':DefaultQOS='normal'\nParent - 'root'\n"
    "Account - 'a':GrpTRES=cpu=96,node=5\nAccount - 'b':MaxJobs=6\nParent - 'a'\n"
    "User - 'u1':DefaultAccount='a'\nUser - 'u2':DefaultAccount='a'\nParent - 'b'\n"
    "User - 'u3':DefaultAccount='b'\n";

/* Returns the text of slurm.conf, for g_free. */
static char *write_site(GRand *dice)
{
    g_autoptr(GString) conf = g_string_new("SelectType=select/cons_tres\nGresTypes=gpu,shard\n"
                                           "DefMemPerCPU=1000\nLicenses=solver:3\n"
                                           "AccountingStorageTRES=gres/gpu\nSelectTypeParameters=");
    g_autoptr(GString) gres = g_string_new(NULL);
    append_choice(conf, dice,
                  "CR_Core_Memory|CR_Core_Memory|CR_CPU_Memory|CR_Core|CR_Socket_Memory");
    append_choice(conf, dice, "\n|\n|,CR_LLN\n|,CR_Pack_Nodes\n");
    append_choice(conf, dice, "|AccountingStorageEnforce=limits,qos\n");
    append_choice(conf, dice, "|PriorityType=priority/basic\n|PriorityWeightQOS=100\n");
    append_choice(conf, dice,
                  "||PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n"
                  "|PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG\n"
                  "|PreemptType=preempt/qos\nPreemptMode=CANCEL\n");
    for (int index = 0; index < KINDS; index++)
        append_kind(conf, gres, dice, index);
    g_string_append(conf,
                    "PartitionName=main Nodes=ALL Default=YES\nPartitionName=side Nodes=ALL ");
    append_choice(conf, dice,
                  "PriorityTier=2|PriorityTier=2|OverSubscribe=EXCLUSIVE|OverSubscribe=FORCE:2|"
                  "MaxNodes=1|MaxCPUsPerNode=8|ExclusiveUser=YES");
    scratch_file("slurm.conf", conf->str);
    scratch_file("gres.conf", gres->str);
    scratch_file("accounts.cfg", accounts);
    return g_strdup(conf->str);
}

static void append_job(GString *options, GRand *dice, int number, int submit)
{
    int minutes = between(dice, 1, 90);
    int runtime_s = between(dice, 1, minutes * MINUTE_S), user = between(dice, 1, 3);
    g_string_append_printf(
        options,
        "{\"id\": \"%d\", \"submit\": %d, \"runtime\": %d, \"user\": \"u%d\", \"sbatch\": \"-t%d",
        number, submit, runtime_s, user, minutes);
    append_choice(options, dice,
                  "| -c2| -c6| -n4| -n12| -N2| -N3 --ntasks-per-node=2| -N1 -n3 -c2| -N2 -n8");
    append_choice(options, dice,
                  "||| --gres=gpu:1| --gres=gpu:2| --gpus-per-node=t0:1| --gres=shard:2|"
                  " --gres=gpu:1 --gres-flags=enforce-binding");
    append_choice(options, dice, "|| --mem=4G| --mem=20G| --mem-per-cpu=4800| --mem=0");
    append_choice(
        options, dice,
        "|||||| --exclusive| --exclusive=user| --hint=nomultithread| -C fast| -x n11| -L solver:2");
    append_choice(options, dice, "||| -p side| --qos=high");
    g_string_append(options, "\"}\n");
}

/* Leaves the run in $SCRATCH/run.db, and returns the text of slurm.conf for g_free. */
static char *replay(int seed, const char *options)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    g_autoptr(GString) jobs = g_string_new(NULL);
    char *conf = write_site(dice);
    for (int number = 1, now = 20 * YEAR_S; number <= JOBS; number++)
        append_job(jobs, dice, number, now += between(dice, 0, 400));
    Outcome run = shell("gresim run %s --config $SCRATCH/slurm.conf --out $SCRATCH/run.db --force "
                        "--restart-every %d %s",
                        scratch_file("jobs.jsonl", jobs->str), between(dice, 10, 50), options);
    CHECK_TEXT(run.err, "");
    return conf;
}

/* The faults of docs/anomalies.md that these runs can meet: an anomaly of this kind, with this in
 * its detail, on a cluster and for a job whose texts match these patterns. */
static const struct {
    const char *kind, *detail, *conf, *options;
} slurms_faults[] = {
    {"ineligible-resource", "for the system", "CR_Socket", ""},
    {"limit-exceeded", "MaxCPUsPerNode", "CR_Socket|ThreadsPerCore=2", ""},
    {"idle-pending", "", "", "shard.*--exclusive$"},
    {"idle-pending", "", "=EXCLUSIVE", "shard"},
    {"idle-pending", "", "CR_LLN", "(^| )-n[0-9]"},
    {"short-allocation", "CPUs", "CR_LLN", "(^| )-n[0-9]"},
    {"core-double-booked", "in another partition", "CR_Socket", ""},
    {"idle-pending", "", "CR_Socket", "^-N[23] --?n|nomultithread|--mem-per-cpu"},
    {"false-rejection", "", "CR_Socket", "^-N2 -n8"},
    {"idle-pending", "", "Weight=", "^-N2 -n8.*enforce-binding"},
    {"false-rejection", "", "CR_CPU", "--mem-per-cpu.*enforce-binding"},
    {"idle-pending", "", "CR_CPU", "--mem-per-cpu.*enforce-binding"},
};

static bool is_slurms_own(char **row, const char *conf)
{
    for (size_t i = 0; i < G_N_ELEMENTS(slurms_faults); i++)
        if (g_str_equal(row[1], slurms_faults[i].kind) && strstr(row[3], slurms_faults[i].detail) &&
            g_regex_match_simple(slurms_faults[i].conf, conf, G_REGEX_DOTALL, 0) &&
            g_regex_match_simple(slurms_faults[i].options, row[2], 0, 0))
            return true;
    return false;
}

static const char errors_sql[] =
    "SELECT anomaly.id, kind, options, detail || ifnull(("
    "  SELECT ', in another partition' FROM jobs own, jobs rival WHERE own.job_id = job.job_id "
    "  AND detail LIKE 'job ' || rival.job_id || ' holds %' AND own.partition != rival.partition"
    "), '') FROM anomaly "
    "LEFT JOIN job USING (sequence) LEFT JOIN request ON request.id = job.request "
    "WHERE severity = 'error'";

static void expect_no_error(int seed, const char *conf)
{
    g_auto(GStrv) rows = g_strsplit(query(scratch_path("run.db"), errors_sql), "\n", -1);
    for (char **line = rows; *line && **line; line++) {
        g_auto(GStrv) row = g_strsplit(*line, "|", 4);
        if (is_slurms_own(row, conf))
            continue;
        g_autofree char *found =
            g_strdup_printf("seed %d: %s\n%s", seed, *line,
                            shell("gresim extract $SCRATCH/run.db %s --exact", row[0]).out);
        CHECK_TEXT(found, NULL);
        return;
    }
}

/* SEEDS=2000 in the environment searches further. */
TEST(property, healthy_runs_raise_no_error)
{
    const char *asked = g_getenv("SEEDS");
    int seeds = asked ? (int)g_ascii_strtoll(asked, NULL, 10) : DEFAULT_SEEDS;
    for (int seed = 1; seed <= seeds; seed++) {
        g_autofree char *conf = replay(seed, "");
        CHECK_TEXT(query(scratch_path("run.db"), "SELECT count(start_time) > 10 FROM jobs"), "1\n");
        expect_no_error(seed, conf);
    }
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Whether a run without the defect is free of the kind, and one with it is not. */
static bool shows(int seed, const char *defect, const char *kind)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT count(*) FROM anomalies WHERE kind = '%s'", kind);
    g_autofree char *option = g_strconcat("--defect ", defect, NULL);
    g_free(replay(seed, ""));
    if (!g_str_equal(query(scratch_path("run.db"), sql), "0\n"))
        return false;
    g_free(replay(seed, option));
    return !g_str_equal(query(scratch_path("run.db"), sql), "0\n");
}

TEST(property, each_defect_shows_on_random_clusters_and_shrinks)
{
    static const char *const symptoms[][2] = {
        {"sorted-node-names", "node-order-mismatch"},
        {"mem-check-before-threads", "memory-overcommit"},
        {"topo-count-lost-on-restart", "ledger-drift"},
        {"topo-count-lost-on-restart", "ledger-underflow"},
        {"gpu-ignores-cores", "affinity-miss"},
        {"null-core-map", "controller-crash"},
        {"cores-as-cpus", "idle-pending"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(symptoms); i++) {
        for (int seed = 1; seed < DEFAULT_SEEDS && !shows(seed, symptoms[i][0], symptoms[i][1]);)
            seed++;
        const char *small = shell("gresim extract $SCRATCH/run.db %s", symptoms[i][1]).out;
        g_autofree char *line = g_strconcat("\nanomaly ", symptoms[i][1], NULL);
        CHECK_CONTAINS(small, line);
        CHECK(count_of(small, "\n$ ") <= 6 && count_of(small, " Sockets=") <= 3);
        CHECK_TEXT(shell("gresim test %s", scratch_file("small.scenario", small)).out,
                   "1 passed, 0 failed\n");
    }
}
