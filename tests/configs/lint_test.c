#include "configs/lint.h"
#include "tests/configs/sites.h"

#define NODE "NodeName=gpu1 Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:2"
#define GRES "Name=gpu File=/dev/a Cores=0-3\nName=gpu File=/dev/b Cores=4-7\n"

/* Each case changes one thing in a site that is just within every rule. */
static const struct {
    const char *found, *conf, *node, *gres;
} cases[] = {
    {"", "", "", GRES},
    {"slurm.conf:4 mixed-padding", "NodeName=gpu052", "", GRES},
    {"", "NodeName=gpu10", "", GRES},
    {"gres.conf:1 cores-off-socket", "", "", "Name=gpu File=/dev/a[0-1] Cores=0,2,4,6"},
    {"", "", "", "Name=gpu File=/dev/a[0-1] Cores=0-7"},
    {"gres.conf:1 cores-out-of-range", "", "", "Name=gpu File=/dev/a[0-1] CPUs=0-15"},
    {"gres.conf:1 missing-core-map", "", "", "Name=gpu File=/dev/a[0-1]"},
    {"", "", "", "AutoDetect=nvml\nName=gpu File=/dev/a[0-1]"},
    {"gres.conf:2 gres-count-mismatch", "", "Gres=gpu:3", GRES},
    {"slurm.conf:2 gres-type-undeclared", "GresTypes=shard", "", GRES},
    {"gres.conf:1 duplicate-device", "", "", "Name=gpu File=/dev/a,/dev/a Cores=0-3"},
    {"slurm.conf:2 cpu-count-mismatch", "", "CPUs=7", GRES},
    {"slurm.conf:4 memory-untracked", "SelectTypeParameters=CR_Core", "", GRES},
    {"", "SelectType=select/linear", "", GRES},
    {"slurm.conf:3 no-default-memory", "DefMemPerCPU=0", "", GRES},
    {"slurm.conf:1 default-memory-too-large", "", "MemSpecLimit=1", GRES},
    {"slurm.conf:4 default-memory-too-large", "DefMemPerGPU=4001", "", GRES},
    {"slurm.conf:4 default-cpus-too-large", "DefCpuPerGPU=5", "", GRES},
    {"", "DefCpuPerGPU=4", "", GRES},
    {"slurm.conf:3 gpus-unprotected", "", "RestrictedCoresPerGPU=0", GRES},
    {"", "PartitionName=c Nodes=gpu1 MaxTime=5 MaxCPUsPerNode=6", "RestrictedCoresPerGPU=0", GRES},
    {"slurm.conf:2 uneven-shards", "", "Gres=gpu:2,shard:7", GRES},
    {"accounts.cfg:1 limit-not-enforced", "-- accounts.cfg\nQOS - a:MaxJobsPU=1", "", GRES},
    {"accounts.cfg:1 limit-not-enforced",
     "AccountingStorageEnforce=limits\n-- accounts.cfg\nQOS - a:GrpTRES=gres/gpu=1", "", GRES},
    {"slurm.conf:4 backfill-blind", "SchedulerParameters=bf_window=1439", "", GRES},
    {"slurm.conf:4 backfill-blind", "PartitionName=c Nodes=gpu1", "", GRES},
    {"slurm.conf:4 invalid-setting", "PriorityUsageResetPeriod=HOURLY", "", GRES},
};

TEST(lint, each_rule_fires_and_its_near_miss_does_not)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(
            "GresTypes=gpu,shard DefMemPerCPU=1000\n" NODE " RestrictedCoresPerGPU=1 %s\n"
            "PartitionName=p Nodes=gpu1 MaxTime=1-0\n%s\n-- gres.conf\n%s",
            cases[i].node, cases[i].conf, cases[i].gres);
        Site *site = site_of(text, NULL);
        REQUIRE(site);
        const GArray *findings = site_lint(site);
        g_autoptr(GString) found = g_string_new(NULL);
        for (guint at = 0; at < findings->len; at++) {
            const LintFinding *finding = &g_array_index(findings, LintFinding, at);
            g_string_append_printf(found, "%s:%d %s", finding->file, finding->line,
                                   lint_rules[finding->rule].name);
        }
        CHECK_TEXT(found->str, cases[i].found);
    }
}

TEST(lint, the_command_fails_only_on_an_error)
{
    CHECK_INT(shell("gresim lint --config configs/examples/gpu").status, 0);
    scratch_file("slurm.conf", "GresTypes=gpu\n" NODE "\n");
    scratch_file("gres.conf", "Name=gpu File=/dev/a[0-1] Cores=4-5\n");
    Outcome text = shell("gresim lint --config $SCRATCH");
    CHECK_INT(text.status, 1);
    CHECK_CONTAINS(text.out, "gres.conf:1: error: The node is drained [cores-off-socket]");
    CHECK_CONTAINS(text.out, "Try Cores=4-7.");
    CHECK_CONTAINS(shell("gresim lint --json --config $SCRATCH").out, "\"cores-off-socket\"");
    CHECK_INT(shell("gresim lint --config $SCRATCH/missing").status, 2);
}
