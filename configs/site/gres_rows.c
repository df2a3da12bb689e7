/* The lines of gres.conf: what each says, and to which nodes and sockets it applies. */
#include "configs/site/gres.h"

#define ROW(member) offsetof(GresRow, member)

static bool as_files(Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key, void *target)
{
    GresRow *row = target;
    g_autoptr(GPtrArray) files = reader_expand(reader, field->value, field->place);
    if (!files)
        return false;
    /* MultipleFiles are the several files of one device. */
    bool one_device = same_word(field->key, "MultipleFiles");
    row->file_count = one_device ? 1 : (int)files->len;
    if (!row->file_count || row->file_count > MAX_GRES_UNITS)
        return bad_value(reader, field, "1 to 256 device files");
    row->files = READER_NEW(reader, const char *, row->file_count + 1);
    for (int i = 0; i < row->file_count; i++)
        row->files[i] = reader_text(reader, one_device ? field->value : files->pdata[i]);
    row->count = row->file_count;
    return true;
}

static bool as_field(G_GNUC_UNUSED Reader *reader, const Field *field, G_GNUC_UNUSED const Key *key,
                     void *target)
{
    *(const Field **)target = field;
    return true;
}

static const Key row_keys[] = {{"NodeName"},
                               {"AutoDetect"},
                               {"Flags", as_names, ROW(flags)},
                               {"Name", as_name, ROW(name)},
                               {"Type", as_text, ROW(type)},
                               {"Files", as_files},
                               {"File", as_files},
                               {"MultipleFiles", as_files},
                               {"Count", as_int64, ROW(count)},
                               {"CPUs", as_field, ROW(cores)},
                               {"Cores", as_field, ROW(cores)},
                               {"Link", as_text, ROW(links)},
                               {"Links", as_text, ROW(links)},
                               {0}};

const KeyTable gres_keys = {"gres.conf settings", row_keys};

static GresRow *row_read(Reader *reader, const Record *record)
{
    GresRow *row = READER_NEW(reader, GresRow, 1);
    *row = (GresRow){.record = record, .name = "", .count = 1};
    if (!keys_apply(reader, &gres_keys, record, row))
        return NULL;
    for (const char *const *flag = row->flags; flag && *flag; flag++)
        g_hash_table_add(reader->gres_flags, g_strjoin(" ", row->name, *flag, NULL));
    const char *detect = record_value(record, "AutoDetect");
    row->autodetects = detect && !same_word(detect, "off");
    if (!*row->name && !detect) {
        reader_fail(reader, record->place, "this line needs Name=, as in Name=gpu");
        return NULL;
    }
    return row;
}

bool gres_has_flag(const Reader *reader, const char *name, const char *flag)
{
    g_autofree char *key = g_strjoin(" ", name, flag, NULL);
    return g_hash_table_contains(reader->gres_flags, key);
}

GPtrArray *gres_rows_by_node(Reader *reader)
{
    g_autoptr(GPtrArray) by_node =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (int node = 0; node < reader->site.cluster.node_count; node++)
        g_ptr_array_add(by_node, g_ptr_array_new());
    EACH (Record, record, reader->records[RECORD_GRES]) {
        Field names = {"NodeName", *record->name ? record->name : "ALL", record->place};
        GresRow *row = row_read(reader, record);
        g_autoptr(NodeSet) nodes =
            row ? nodes_resolve(reader, &names, NODES_OR_UNKNOWN | NODES_AND_ADDED) : NULL;
        if (!nodes || !reader_spend(reader, nodeset_count(nodes), record->place))
            return NULL;
        NODESET_EACH (node, nodes)
            if (!((NodeEntry *)reader->entries->pdata[node])->reshaped)
                g_ptr_array_add(by_node->pdata[node], row);
    }
    return g_steal_pointer(&by_node);
}

/* What a Cores= list means if its numbers are cores or the operating system's CPUs, and what if
 * they are Slurm's threads. */
typedef struct {
    uint64_t as_cores, as_threads;
    int count, highest;
} Reach;

static bool reach_of(Reader *reader, const Field *cores, const NodeKind *kind, Reach *reach)
{
    bool ids[MAX_NODE_CPUS] = {0};
    if (!parse_ids(cores->value, ids))
        return bad_value(reader, cores, "core numbers such as 0-15 or 0,2,4");
    for (const bool *at = ids; (at = memchr(at, true, ids + MAX_NODE_CPUS - at)); at++) {
        int id = (int)(at - ids);
        reach->as_cores |= 1ULL << (id % kind->cores / kind->cores_per_socket);
        reach->as_threads |=
            1ULL << (id / kind->threads_per_core % kind->cores / kind->cores_per_socket);
        reach->count++;
        reach->highest = id;
    }
    return reader_spend(reader, ITEMS_PER_DEVICE + reach->count / 8, cores->place);
}

/* Slurm 26.05 takes the cores of one socket, or all. Older versions took any list. */
static void check_cores(Reader *reader, const NodeEntry *node, const NodeKind *kind,
                        const Field *cores, const Reach *reach, uint64_t sockets)
{
    bool one_socket = __builtin_popcountll(sockets) == 1;
    bool whole =
        reach->count == kind->cores || (one_socket && reach->count == kind->cores_per_socket);
    if (!reach->count || (whole && reach->highest < kind->cores))
        return;
    int first = __builtin_ctzll(sockets) * kind->cores_per_socket;
    const char *fix =
        one_socket
            ? reader_format(reader, "Try Cores=%d-%d.", first, first + kind->cores_per_socket - 1)
            : reader_format(reader,
                            "Slurm numbers cores socket by socket, whatever lscpu shows: write "
                            "Cores=0-%d for socket 0, and so on.",
                            kind->cores_per_socket - 1);
    if (reach->highest >= kind->cores)
        reader_flag(
            reader, LINT_CORES_OUT_OF_RANGE, cores->place,
            "%s=%s: the lists run to %d, but %s has %d cores. These look like thread numbers. %s",
            cores->key, cores->value, reach->highest, node->name, kind->cores, fix);
    else
        reader_flag(reader, LINT_CORES_OFF_SOCKET, cores->place,
                    "%s=%s is neither one whole socket of %s nor all its cores. %s", cores->key,
                    cores->value, node->name, fix);
    reader_assume(reader, "Slurm 26.05 would drain a node for a Cores= or CPUs= list in gres.conf; "
                          "the node stays up, and the device sits on the sockets that the list "
                          "touches (`gresim lint` names the lines)");
}

bool gres_row_sockets(Reader *reader, const NodeEntry *node, const NodeKind *kind,
                      const GPtrArray *rows, uint64_t *sockets)
{
    g_autofree Reach *reaches = g_new0(Reach, rows->len);
    int highest = 0, saved_by_threads = 0;
    for (guint i = 0; i < rows->len; i++) {
        const GresRow *row = rows->pdata[i];
        if (row->cores && !reach_of(reader, row->cores, kind, &reaches[i]))
            return false;
        highest = MAX(highest, reaches[i].highest);
        saved_by_threads +=
            __builtin_popcountll(reaches[i].as_cores) - __builtin_popcountll(reaches[i].as_threads);
    }
    /* Numbers past the last core count threads, in whichever way keeps the devices more local. */
    bool threads = highest >= kind->cores && saved_by_threads > 0;
    for (guint i = 0; i < rows->len; i++) {
        const GresRow *row = rows->pdata[i];
        sockets[i] = threads ? reaches[i].as_threads : reaches[i].as_cores;
        if (threads && row->cores)
            reaches[i].highest = highest;
        if (row->cores)
            check_cores(reader, node, kind, row->cores, &reaches[i], sockets[i]);
    }
    return true;
}
