/* Nodes that have since lost CPUs, memory or GPUs. */
#include "sim/history/node_lines.h"

#include "configs/record.h"

static void append_cpus(GString *line, const NodeKind *kind, int64_t cpus)
{
    if (kind_usable_cpus(kind) < kind->cpus)
        g_string_append(line, " CoreSpecCount=0 CpuSpecList=\"\"");
    if (cpus <= kind->cpus)
        return;
    int step = kind->sockets * kind_cpus_per_core(kind);
    int cores = (int)MIN((cpus + step - 1) / step, MAX_CORES / kind->sockets);
    g_string_append_printf(line, " CPUs=%d CoresPerSocket=%d", cores * step, cores);
}

static void describe(GString *line, Amendments *amendments, const NodeKind *kind, NodeSize needed)
{
    if (needed.cpus > kind_usable_cpus(kind))
        append_cpus(line, kind, needed.cpus);
    if (needed.mem_mb > kind_usable_mem_mb(kind))
        g_string_append_printf(line, " RealMemory=%" G_GINT64_FORMAT,
                               needed.mem_mb + kind->spec_mem_mb);
    if (needed.gpus > kind->gpus && needed.gpus <= MAX_GRES_UNITS / 2) {
        g_autoptr(GString) gres = g_string_new(NULL);
        append_gres_of_kind(gres, kind, needed.gpus - kind->gpus);
        g_string_append_printf(line, " Gres=%s", amend_name(amendments, gres->str));
    }
}

void amend_larger_nodes(Amendments *amendments)
{
    NodeLines *lines = node_lines_new(amendments);
    g_autoptr(GString) settings = g_string_new(NULL);
    EACH (const PastNode, node, amendments->past->nodes) {
        if (!node->today || amendments->site->cluster.is_pool)
            continue;
        describe(g_string_truncate(settings, 0), amendments, node->today->kind, node->needed);
        if (settings->len)
            node_lines_add(lines, "NodeName=", node->name, settings->str);
    }
    node_lines_finish(lines, NOTE_DOUBT,
                      "recorded jobs held more CPUs, memory or GPUs on these than slurm.conf gives "
                      "them, so they are taken to be as large as those jobs" HOW_TO_PROPOSE);
}
