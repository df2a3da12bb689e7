/* Which files make up a proposal: its own, and the original site's for those that it lacks. */
#include "configs/formats/formats.h"

/* The file of the original that a named file is an edited copy of: the one of its name, or
 * gres.conf for gres-new.conf. NULL if neither tells. */
static const char *name_in_original(const Site *original, const char *name)
{
    EACH_VALUE (ConfigFile, file, original->storage->files) {
        g_autofree char *base = g_path_get_basename(file->name);
        if (g_str_equal(base, name))
            return file->name;
    }
    return files_name_like(name);
}

/* A proposal that is one file brings only those beside it that the original has too. history.conf
 * always comes from the original. */
static bool belongs_to_proposal(const Site *original, const char *name, bool named)
{
    return !g_str_equal(name, HISTORY_FILE_NAME) &&
           (!named || g_strcmp0(name_in_original(original, name), name) == 0);
}

/* The original supplies the files that the proposal lacks. */
void proposal_offer_original(Reader *reader, const Site *original, bool named)
{
    GArray *offered = reader->offered;
    if (named) {
        ConfigFile *file = &g_array_index(offered, ConfigFile, 0);
        g_autofree char *base = g_path_get_basename(file->origin);
        const char *name = name_in_original(original, base);
        file->name = name ? name : file->name;
    }
    for (guint i = offered->len; i-- > named;) {
        const ConfigFile *file = &g_array_index(offered, ConfigFile, i);
        if (!belongs_to_proposal(original, file->name, named) ||
            find_file(offered, file->name) != file)
            g_array_remove_index(offered, i);
    }
    EACH_VALUE (ConfigFile, file, original->storage->files)
        if (!find_file(offered, file->name))
            g_array_append_vals(offered, file, 1);
}

/* A file outranks a dump of the same thing, so an edited dump may never be read. */
bool proposal_check_is_read(Reader *reader, const char *path, bool named)
{
    EACH_VALUE (ConfigFile, file, reader->offered) {
        if (find_file(reader->files, file->name) && file->origin &&
            g_str_has_prefix(file->origin, path))
            return true;
        if (named)
            break;
    }
    return fail(&reader->error,
                "%s would change nothing, as gresim reads no such file for this site; give an "
                "edited copy of slurm.conf, or of the configuration's folder",
                path);
}

/* Compares with the copy in the original's folder, since a Site keeps only the files it used. */
static bool is_edited(const Site *original, const ConfigFile *file)
{
    const char *origin = g_array_index(original->storage->files, ConfigFile, 0).origin;
    g_autofree char *folder = g_path_get_dirname(origin ? origin : ".");
    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    g_autofree char *before = NULL, *after = NULL;
    return g_file_get_contents(path, &before, NULL, NULL) &&
           g_file_get_contents(file->origin, &after, NULL, NULL) && strcmp(before, after) != 0;
}

void proposal_doubt_unread_edits(Reader *reader, const Site *original, const GPtrArray *found)
{
    for (guint i = 0; i < found->len; i++) {
        const ConfigFile *file = &g_array_index(reader->offered, ConfigFile, i);
        if (found->pdata[i] && !file->text && !find_file(reader->files, file->name) &&
            is_edited(original, file))
            notes_add(reader->site.notes, NOTE_DOUBT,
                      "the proposal's %s was edited, but is not read; make the change in "
                      "slurm.conf or accounts.cfg",
                      file->name);
    }
}
