#include "tests/workloads/listing.h"

static const char *rewritten(const char *rules)
{
    return listing("{\"id\": 1, \"submit\": \"2026-01-05\", \"runtime\": 1, \"user\": \"ada\", "
                   "\"sbatch\": \"-p old,side -n4 -t 300\"}\n"
                   "{\"id\": 2, \"submit\": \"2026-04-01\", \"runtime\": 1, \"user\": \"bob\", "
                   "\"sbatch\": \"--gres=gpu:k80:2 --mem=1G\"}\n",
                   &(TraceSource){.rewrites = scratch_file("rules", rules)},
                   SHOW_REQUEST | SHOW_TERMS);
}

TEST(rewrite, applies_rules_in_turn)
{
    CHECK_TEXT(rewritten("# renamed\npartition=old -> -p new\n"
                         "partition= gres=gpu -> -p gpu --mem-per-cpu=500\n"
                         "partition=gpu gres=gpu:k* submit>=2026-03-01 -> --gres=gpu:t4:1\n"
                         "time>4:00:00 cpus<=4 user!=bob,eve -> --qos=long\n"
                         "submit<2026-01-01 -> --exclusive\n"),
               "1 -n4 ada --partition=new,side --qos=long\n2 --mem-per-cpu=500 --gres=gpu:t4:1 bob "
               "--partition=gpu\n");
}

TEST(rewrite, refuses_a_faulty_rule_by_its_line)
{
    CHECK_CONTAINS(rewritten("\nqueue=old -> -p new\n"),
                   "rules:2: \"queue=old\" is not a condition");
    CHECK_CONTAINS(rewritten("time>long -> -p new\n"), "rules:1: \"time>long\" needs");
    CHECK_CONTAINS(rewritten("user=ada -p new\n"), "rules:1:");
    CHECK_CONTAINS(rewritten("user=ada -> --mem=lots\n"), "rules:1: invalid --mem");
}

TEST(rewrite, is_found_beside_the_configuration)
{
    scratch_file("slurm.conf", "NodeName=n1\nPartitionName=new Nodes=n1\n");
    scratch_file("rewrite.rules", "partition=old -> -p new\n");
    scratch_file("jobs", "JobID|Partition|Submit|Elapsed|NCPUS\n1|old|2026-01-05|60|1\n");
    shell("cd $SCRATCH && gresim run jobs --config slurm.conf --out run.db");
    CHECK_TEXT(query(scratch_path("run.db"), "SELECT partition, state FROM jobs"),
               "new|COMPLETED\n");
}
