#include "tests/sim/small_site.h"

void small_site(void)
{
    scratch_file("site/slurm.conf", "SelectType=select/cons_tres\n"
                                    "SelectTypeParameters=CR_Core\n"
                                    "GresTypes=gpu\n"
                                    "NodeName=c1 CPUs=4 RealMemory=8000\n"
                                    "NodeName=v1 CPUs=8 RealMemory=8000 Gres=gpu:v100:2\n"
                                    "NodeName=a1 CPUs=8 RealMemory=8000 Gres=gpu:a100:4\n"
                                    "PartitionName=cpu Nodes=c1 Default=YES MaxTime=60\n"
                                    "PartitionName=old Nodes=v1 MaxTime=60\n"
                                    "PartitionName=new Nodes=a1 MaxTime=60\n");
}

void small_trace(int count, int gap_s, const char *options)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text,
                               "{\"id\": \"%d\", \"submit\": %d, \"runtime\": 1000, "
                               "\"user\": \"u%d\", \"sbatch\": \"%s\"}\n",
                               i + 1, 1767600000 + i * gap_s, i % 3, options);
    small_site();
    scratch_file("jobs.jsonl", text->str);
}
