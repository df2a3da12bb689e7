#include "configs/config.h"

#include "configs/formats/formats.h"
#include "configs/site/site.h"

/* Hands over the site, or the reader's error. */
static Site *finish(Reader *reader, bool built, GError **error)
{
    if (built)
        return &reader->site;
    g_propagate_error(error, g_steal_pointer(&reader->error));
    reader_free(reader);
    return NULL;
}

static bool build(Reader *reader, G_GNUC_UNUSED const char *const *overrides)
{
    return nodes_list(reader) && settings_build(reader) && nodes_build(reader) &&
           partitions_build(reader) && topology_build(reader) && accounts_build(reader);
}

Site *site_read(const ConfigSource *source, GError **error)
{
    Reader *reader = reader_new();
    reader->zone = source->zone;
    return finish(reader, files_read(reader, source) && build(reader, source->overrides), error);
}

Site *site_new_pool(int processors, const char *const *overrides, GError **error)
{
    static const ConfigFile file = {"slurm.conf", "ClusterName=pool\n"
                                                  "SelectTypeParameters=CR_CPU\n"
                                                  "NodeName=pool\n"
                                                  "PartitionName=pool Nodes=pool Default=YES\n"};
    Reader *reader = reader_new();
    Site *site = finish(reader, slurm_conf_read(reader, &file) && build(reader, overrides), error);
    if (site) {
        site->cluster.is_pool = true;
        NodeKind *kind = (NodeKind *)site->cluster.kinds;
        *kind = (NodeKind){.cpus = processors};
    }
    return site;
}

void site_free(Site *site)
{
    if (site)
        reader_free(site->storage);
}

const ConfigFile *site_files(const Site *site, int *count)
{
    *count = (int)site->storage->files->len;
    return (const ConfigFile *)(void *)site->storage->files->data;
}
