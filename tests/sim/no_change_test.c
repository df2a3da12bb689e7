/* A change that changes nothing gives an identical run, on random histories. */
#include "tests/sim/history/past.h"

#include "text/units.h"

enum { SEEDS = 10, JOBS = 60 };

#define PICK(dice, ...) pick(dice, (const char *const[]){__VA_ARGS__, NULL})

static const char *pick(GRand *dice, const char *const *choices)
{
    return choices[g_rand_int_range(dice, 0, (int)g_strv_length((char **)choices))];
}

typedef struct {
    GRand *dice;
    GString *files, *sets;
} Draw;

/* Writes one of the choices, and keeps a --set that repeats it. In "MaxTime=60~MaxTime=1:00:00" the
 * --set spells it otherwise, and in "~Weight=1" it is a default. */
static void setting(Draw *draw, const char *separator, const char *prefix, const char *choices)
{
    g_auto(GStrv) each = g_strsplit(choices, "|", -1);
    g_auto(GStrv) spellings = g_strsplit(pick(draw->dice, (const char *const *)each), "~", 2);
    if (*spellings[0])
        g_string_append_printf(draw->files, "%s%s", separator, spellings[0]);
    g_string_append_printf(draw->sets, " --set '%s%s'", prefix, spellings[spellings[1] != NULL]);
}

static void text(Draw *draw, const char *lines)
{
    g_string_append(draw->files, lines);
}

static void draw_cluster(Draw *draw)
{
    text(draw,
         "GresTypes=gpu AccountingStorageTRES=gres/gpu DefMemPerCPU=100 PriorityCalcPeriod=1");
    setting(draw, "\n", "", "AccountingStorageEnforce=limits,qos|AccountingStorageEnforce=safe");
    setting(draw, "\n", "", "SchedulerParameters=bf_window=120~bf_window=120|~bf_interval=30");
    setting(draw, "\n", "",
            "PriorityWeightFairshare=1000|PriorityWeightQOS=500|PriorityWeightAssoc=50");
    setting(draw, "\n", "", "EnforcePartLimits=ALL|~EnforcePartLimits=NO|MaxMemPerCPU=150");
    setting(draw, "\n", "", "SelectType=select/cons_tres|SelectTypeParameters=CR_Core_Memory");
    text(draw, "\nNodeName=g[1-2] Sockets=2 CoresPerSocket=4 RealMemory=8000");
    setting(draw, " ", "node.g1.", "Gres=gpu:a:2");
    setting(draw, " ", "node.g[1-2].", "~Sockets=2|~CoresPerSocket=4|~CPUs=8|~Weight=1|Features=x");
    text(draw, "\nNodeName=c[1-3] CPUs=8 RealMemory=8000");
    setting(draw, " ", "node.c[1-2].", "~Weight=1|~RealMemory=8000|~CPUs=8");
    setting(draw, " ", "node.c3.", "~Weight=1|~add=0|~remove=0|~State=UNKNOWN");
    text(draw, "\nPartitionName=p Default=YES");
    setting(draw, " ", "partition.p.", "Nodes=ALL|Nodes=c[1-3],g[1-2]~Nodes=g1,g2,c[1-3]");
    setting(draw, " ", "partition.p.", "MaxTime=20|MaxTime=60~MaxTime=1:00:00|~MaxTime=UNLIMITED");
    setting(draw, " ", "partition.p.",
            "MaxNodes=1|~MaxNodes=-1|~State=UP|DenyAccounts=chem|~AllowAccounts=ALL");
    text(draw, "\nPartitionName=x Nodes=g[1-2]");
    setting(draw, " ", "partition.x.", "QOS=high|PriorityTier=2|~PriorityTier=1|~Default=NO");
    text(draw, "\n-- gres.conf\nNodeName=g[1-2] Name=gpu Type=a File=/dev/nvidia[0-1] Cores=4-7");
}

static void draw_accounts(Draw *draw)
{
    text(draw, "\n-- accounts.cfg\nQOS - 'q'");
    setting(draw, ":", "qos.q.", "MaxJobsPU=2~MaxJobsPerUser=2|~MaxJobsPU=-1|MaxJobsAccruePU=1");
    setting(draw, ":", "qos.q.",
            "MaxTRESPU=cpu=6,mem=4G~MaxTRESPU=mem=4096|MaxWall=15~MaxWall=00:15:00|~GrpTRES=");
    text(draw, ":MinTRES=cpu=1:MaxJobsPA=3");
    setting(draw, ":", "qos.q.", "Flags=DenyOnLimit|Priority=3|~add=yes");
    text(draw, "\nQOS - 'high'");
    setting(draw, ":", "qos.high.", "Priority=9|GrpTRES=gres/gpu=1|MaxSubmitPU=2");
    text(draw, "\nCluster - 'c':QOS='q,high'\nAccount - 'chem'\nAccount - 'bio'");
    setting(draw, ":", "account.bio.", "Fairshare=5|~Fairshare=1");
    setting(draw, ":", "account.bio.",
            "GrpTRES=cpu=12|GrpTRESMins=cpu=200|GrpTRES=node=2|MaxJobs=3");
    text(draw, "\nParent - 'chem'\nUser - 'eve'\nParent - 'bio'\nUser - 'bob'\nUser - 'ann'");
    setting(draw, ":", "user.ann.", "MaxTRES=cpu=2|Priority=4|~GrpJobs=-1");
}

static void draw_changes(Draw *draw)
{
    text(draw, "\n-- changes.conf");
    for (int i = 0; i < 6; i++)
        g_string_append_printf(
            draw->files, "\nTime=" PAST_DAY "T00:%02d:00 %s", g_rand_int_range(draw->dice, 0, 60),
            PICK(draw->dice, "PartitionName=p MaxTime=25",
                 "PartitionName=p MaxNodes=2 Nodes=c[1-2],g1", "PartitionName=p AllowAccounts=bio",
                 "PartitionName=x PriorityTier=3", "QOS=q MaxJobsPU=1 Duration=20",
                 "QOS=q MaxTRESPU=cpu=20 MaxWall=-1", "QOS=high Priority=1 MaxSubmitPU=4",
                 "Account=bio Fairshare=50 MaxJobs=1", "Account=bio GrpTRES=cpu=8,node=3",
                 "User=ann MaxTRES=-1 GrpJobs=2 Priority=0", "NodeName=c2 State=DOWN Duration=10"));
    text(draw, PICK(draw->dice, "",
                    "\n-- transactions.txt\nTime|Action|Actor|Where|Info\n" PAST_DAY
                    "T00:30:00|Modify QOS|root|(name='q')|max_jobs_per_user=2, priority=3"));
}

/* The record pays no heed to the limits, as if they had all been lowered since. */
static void draw_jobs(GRand *dice)
{
    g_autoptr(GString) jobs = g_string_new(
        "JobID|User|Account|QOS|Partition|AllocTRES|State|Timelimit|Submit|Start|End\n");
    Time now = 0;
    parse_time(PAST_DAY, NULL, &now);
    for (int job = 1; job <= JOBS; job++) {
        int minutes = g_rand_int_range(dice, 1, 40);
        Time start = (now += g_rand_int_range(dice, 0, 120)) + g_rand_int_range(dice, 0, 900);
        g_autofree char *submitted = format_time(now), *started = format_time(start),
                        *ended = format_time(start + g_rand_int_range(dice, 1, minutes * MINUTE_S));
        g_string_append_printf(jobs, "%d|%s", job, PICK(dice, "ann|bio", "bob|bio", "eve|chem"));
        g_string_append(jobs, PICK(dice, "|q", "|q", "|high"));
        g_string_append(jobs, PICK(dice, "|p|cpu=1,node=1", "|p|cpu=4,node=1", "|p|cpu=10,node=2",
                                   "|x|cpu=2,node=1,gres/gpu=1", "|x|cpu=2,node=1,gres/gpu=2"));
        g_string_append_printf(jobs, "|COMPLETED|00:%02d:00|%s|%s|%s\n", minutes, submitted,
                               started, ended);
    }
    scratch_file("jobs.txt", jobs->str);
}

static const char *whole_run(const char *options)
{
    CHECK_CONTAINS(past_replay(options), "\n60 ");
    return query(scratch_path("run.db"),
                 "SELECT * FROM jobs; SELECT * FROM placements; SELECT * FROM pending_reasons");
}

TEST(one_mode, a_change_that_changes_nothing_gives_an_identical_run)
{
    const char *wanted = g_getenv("SEEDS");
    for (int seed = 1; seed <= (wanted ? g_ascii_strtoll(wanted, NULL, 10) : SEEDS); seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autoptr(GString) files = g_string_new(NULL), sets = g_string_new(NULL);
        Draw draw = {dice, files, sets};
        draw_cluster(&draw);
        draw_accounts(&draw);
        draw_changes(&draw);
        past_site(files->str);
        draw_jobs(dice);

        const char *plain = whole_run("");
        CHECK_TEXT(query(scratch_path("run.db"),
                         "SELECT detail FROM anomalies WHERE kind = 'limit-exceeded'"),
                   "");
        const char *const ways[] = {sets->str, "--proposal site", "--no-shortcuts"};
        for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
            g_autofree char *way = g_strdup_printf("seed %d: %s", seed, ways[i]);
            CHECK_TEXT(strcmp(plain, whole_run(ways[i])) ? way : "", "");
        }
        whole_run("--set node.g1.add=1");
        CHECK_TEXT(
            query(
                scratch_path("run.db"),
                "SELECT job_id, state FROM jobs WHERE state IN ('REJECTED', 'PENDING', 'TIMEOUT')"),
            "");
    }
}
