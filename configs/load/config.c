#include "configs/config.h"

#include "configs/formats/formats.h"
#include "configs/load/overrides.h"
#include "configs/load/proposal.h"
#include "configs/site/site.h"
#include "text/moment.h"
#include "text/units.h"

/* Hands over the site, or the reader's error. */
static Site *finish(Reader *reader, bool built, GError **error)
{
    if (built)
        return &reader->site;
    g_propagate_error(error, g_steal_pointer(&reader->error));
    reader_free(reader);
    return NULL;
}

/* Reads the original's records again, since building a Site changes them. */
static bool mark_edits(Reader *reader, const Site *original)
{
    Reader *fresh = reader_new();
    ConfigSource source = {0};
    source.files = site_files(original, &source.file_count);
    fresh->zone = reader->zone;
    bool marked =
        files_read(fresh, &source) && nodes_list(fresh) && proposal_mark_edits(reader, fresh);
    if (fresh->error)
        reader->error = g_steal_pointer(&fresh->error);
    reader_free(fresh);
    return marked;
}

static bool build(Reader *reader, const Site *original, const char *const *overrides)
{
    if (!nodes_list(reader) || (original && !mark_edits(reader, original)) ||
        !amendments_apply(reader) || !overrides_apply(reader, overrides) || !settings_build(reader))
        return false;
    speed_build(reader);
    return nodes_build(reader) && partitions_build(reader) && topology_build(reader) &&
           accounts_build(reader) && changes_build(reader) && reservations_build(reader);
}

Site *site_read(const ConfigSource *source, GError **error)
{
    Reader *reader = reader_new();
    reader->zone = source->zone;
    reader->overrides = g_strdupv((char **)source->overrides);
    bool read = files_read(reader, source);
    reader->file_note_count = reader->site.notes->list->len;
    return finish(reader, read && build(reader, source->original, source->overrides), error);
}

void site_keep_first_reading(Site *site, const Site *first)
{
    for (guint i = 0; i < first->storage->file_note_count; i++) {
        const Note *note = first->notes->list->pdata[i];
        if (note->kind == NOTE_SKIPPED || note->kind == NOTE_DOUBT)
            notes_add(site->notes, note->kind, "%s", note->text)->count = note->count;
    }
    if (first->release)
        site->release = reader_text(site->storage, first->release);
}

Site *site_amend(const Site *site, const char *lines, GError **error)
{
    const Reader *first = site->storage;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(ConfigFile));
    g_autoptr(GString) text = g_string_new(lines);
    EACH_VALUE (ConfigFile, file, first->files)
        if (g_str_equal(file->name, HISTORY_FILE_NAME))
            g_string_prepend(text, file->text);
        else
            g_array_append_vals(files, file, 1);
    g_array_append_vals(files, &(ConfigFile){HISTORY_FILE_NAME, text->str}, 1);
    ConfigSource source = {.files = (const ConfigFile *)(void *)files->data,
                           .file_count = (int)files->len,
                           .overrides = (const char *const *)first->overrides,
                           .zone = first->zone};
    Site *amended = site_read(&source, error);
    if (amended)
        site_keep_first_reading(amended, site);
    return amended;
}

Site *site_new_pool(int processors, const char *const *overrides, GError **error)
{
    static const ConfigFile file = {"slurm.conf", "ClusterName=pool\n"
                                                  "SelectTypeParameters=CR_CPU\n"
                                                  "NodeName=pool\n"
                                                  "PartitionName=pool Nodes=pool Default=YES\n"};
    Reader *reader = reader_new();
    bool built = slurm_conf_read(reader, &file) && build(reader, NULL, overrides);
    if (built && (reader->site.cluster.node_count > 1 || reader->line_count > 1 ||
                  reader->site.cluster.partition_count > 1))
        built =
            fail(&reader->error,
                 "a pool has no nodes or partitions to add or change; size it with --processors");
    Site *site = finish(reader, built, error);
    if (site) {
        site->cluster.is_pool = true;
        NodeKind *kind = (NodeKind *)site->cluster.kinds;
        *kind = (NodeKind){.cpus = processors};
    }
    return site;
}

/* "now+2hours" and its kin become dates. */
static void anchor_times(Reader *reader, Record *record, Time now)
{
    Time time;
    EACH_VALUE (Field, field, record->fields)
        if (word_among(field->key, "StartTime EndTime") &&
            moment_parse(field->value, now, NULL, &time))
            field->value = reader_keep(reader, format_time(time));
}

const Reservation *site_parse_reservation(Site *site, const char *pairs, Time now, GError **error)
{
    Reader *reader = site->storage;
    Record *record = reader_record(reader, "", (Place){"scontrol create reservation"});
    Reservation *reservation = READER_NEW(reader, Reservation, 1);
    reader->zone = NULL;
    if (pairs_read(reader, pairs, record->place, record)) {
        anchor_times(reader, record, now);
        if (reservation_build(reader, record, reservation)) {
            if (reservation->repeats)
                reader_not_modelled(reader, "further occurrences of reservation %s",
                                    reservation->name);
            return reservation;
        }
    }
    g_propagate_error(error, g_steal_pointer(&reader->error));
    return NULL;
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
