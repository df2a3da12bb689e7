/* Where a node's Gres= and its lines of gres.conf disagree, or leave something out. */
#include "configs/site/gres.h"

static void check_count(const GresBuild *build, const char *name)
{
    int64_t wanted = 0, listed = 0, unused = 0;
    EACH_VALUE (Wanted, member, build->wanted)
        wanted += member->name == name ? member->count : 0;
    const GresRow *last = NULL;
    for (guint i = 0; i < build->rows->len; i++) {
        const GresRow *row = build->rows->pdata[i];
        if (!g_str_equal(row->name, name))
            continue;
        listed += row->count;
        unused += is_shared(name) ? 0 : row->count - build->taken[i];
        last = row;
    }
    /* A line without NodeName commonly stands for just those nodes that have the resource. */
    if (!last || (!wanted && !*last->record->name) || (wanted == listed && !unused) ||
        (wanted > listed && (build->autodetects || (!last->files && !is_gpu(name)))))
        return;
    if (wanted == listed)
        reader_flag(build->reader, LINT_GRES_COUNT_MISMATCH, last->record->place,
                    "The types of %s on %s are not those of its Gres=. Make them agree.", name,
                    build->node->name);
    else
        reader_flag(build->reader, LINT_GRES_COUNT_MISMATCH, last->record->place,
                    "%s has %" G_GINT64_FORMAT " %s here but %" G_GINT64_FORMAT
                    " in its Gres=. Make them agree.",
                    build->node->name, listed, name, wanted);
    reader_assume(build->reader,
                  "where slurm.conf and gres.conf count %s differently, slurm.conf is right", name);
}

static void check_devices(const GresBuild *build)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    int unmapped = 0;
    for (guint i = 0; i < build->rows->len; i++) {
        const GresRow *row = build->rows->pdata[i];
        if (!is_gpu(row->name) || !build->taken[i])
            continue;
        for (int f = 0; f < row->file_count; f++)
            if (!g_hash_table_add(files, (char *)row->files[f]))
                reader_flag(build->reader, LINT_DUPLICATE_DEVICE, row->record->place,
                            "%s stands for two GPUs of %s. Give each its own file.", row->files[f],
                            build->node->name);
        unmapped += !row->cores;
        if (!row->cores && unmapped == 1 && !build->autodetects && build->kind->sockets > 1)
            reader_flag(build->reader, LINT_MISSING_CORE_MAP, row->record->place,
                        "%s has %d sockets, but nothing says beside which its GPUs sit. Add "
                        "Cores=, or use AutoDetect.",
                        build->node->name, build->kind->sockets);
    }
}

void gres_check(const GresBuild *build)
{
    for (const char *const *name = build->reader->site.cluster.gres_types; *name; name++)
        check_count(build, *name);
    check_devices(build);
    if (build->kind->gpus && build->kind->sockets > 1 && !build->rows->len && !build->autodetects &&
        !build->node->reshaped && !build->node->record->dumped)
        reader_assume(build->reader, "gres.conf does not describe some nodes' GPUs, so they are "
                                     "taken to be equally near all cores");
}
