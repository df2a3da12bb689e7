/* slurm.conf says how many of each resource a node has, and gres.conf which ones they are. As in
 * slurmd, each type of Gres= takes the matching lines in turn, so indices follow the order of the
 * types first and that of the lines second. */
#include "configs/site/gres.h"

#include "model/hostlist.h"
#include "text/units.h"

typedef struct {
    GresUnit unit;
    const char *file; /* or NULL */
} Device;

static bool add_device(GresBuild *build, const Wanted *wanted, Device device)
{
    device.unit.name = wanted->name;
    device.unit.no_consume = wanted->no_consume;
    device.unit.explicit_only = gres_has_flag(build->reader, wanted->name, "explicit");
    g_array_append_val(build->devices, device);
    if (!reader_spend(build->reader, device.unit.links ? ITEMS_PER_LINKS : ITEMS_PER_DEVICE,
                      build->place))
        return false;
    return build->devices->len <= MAX_GRES_UNITS ||
           reader_fail(build->reader, build->place, "%s has more than %d devices",
                       build->node->name, MAX_GRES_UNITS);
}

static const int *read_links(Reader *reader, const GresRow *row)
{
    if (!row->links)
        return NULL;
    int *links = READER_NEW(reader, int, MAX_GRES_UNITS);
    g_auto(GStrv) items = split_list(row->links);
    for (int i = 0; i < MAX_GRES_UNITS && items[i]; i++) {
        int64_t count;
        if (!parse_integer(items[i], -2, 1024, &count)) {
            odd_value(reader, &(Field){"Links", row->links, row->record->place},
                      "one number for each device, such as -1,2,0,0");
            return NULL;
        }
        links[i] = (int)count;
    }
    return links;
}

/* A line without a Type serves a typed resource: Slurm allows that where AutoDetect finds the
 * type, and old versions did always. */
static bool row_serves(const GresRow *row, const Wanted *wanted, bool loosely)
{
    return g_str_equal(row->name, wanted->name) &&
           (!wanted->type || (row->type ? same_word(row->type, wanted->type) : loosely));
}

/* Returns the count still missing, or -1 on an error. */
static int64_t take_rows(GresBuild *build, const Wanted *wanted, int64_t missing, bool loosely)
{
    for (guint i = 0; i < build->rows->len && missing; i++) {
        const GresRow *row = build->rows->pdata[i];
        if (!row_serves(row, wanted, loosely) || build->taken[i] == row->count)
            continue;
        int64_t count = MIN(row->count - build->taken[i], missing);
        bool devices = row->files || is_gpu(wanted->name);
        Device device = {{.type = wanted->type,
                          .count = devices ? 1 : count,
                          .index = devices ? 0 : -1,
                          .row = build->next_row++,
                          .backing = -1,
                          .sockets = build->row_sockets[i],
                          .links = read_links(build->reader, row)}};
        for (int64_t left = count; left; left -= device.unit.count) {
            device.file = row->files && build->taken[i] < row->file_count
                              ? row->files[build->taken[i]]
                              : NULL;
            build->taken[i] += device.unit.count;
            if (!add_device(build, wanted, device))
                return -1;
        }
        missing -= count;
    }
    return missing;
}

static bool add_unshared(GresBuild *build, const Wanted *wanted)
{
    int64_t missing = take_rows(build, wanted, wanted->count, false);
    if (missing > 0)
        missing = take_rows(build, wanted, missing, true);
    bool devices = is_gpu(wanted->name);
    Device device = {{.type = wanted->type,
                      .count = devices ? 1 : missing,
                      .index = devices ? 0 : -1,
                      .row = build->next_row++,
                      .backing = -1}};
    for (; missing > 0; missing -= device.unit.count)
        if (!add_device(build, wanted, device))
            return false;
    return missing == 0;
}

static int by_file(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const Device *a = first, *b = second;
    return a->file && b->file ? hostlist_table_order(a->file, b->file) : !a->file - !b->file;
}

/* The `n`th member of `sockets`. */
static uint64_t nth_socket(uint64_t sockets, int n)
{
    while (n-- > 0)
        sockets &= sockets - 1;
    return sockets & -sockets;
}

/* Deals the GPUs that have no affinity, or `only` those of one type, out to `sockets`, in blocks of
 * equal size. */
static void spread(GresBuild *build, const Wanted *only, uint64_t sockets)
{
    g_autoptr(GPtrArray) gpus = g_ptr_array_new();
    EACH_VALUE (Device, device, build->devices)
        if (is_gpu(device->unit.name) && !device->unit.sockets &&
            (!only || device->unit.type == only->type))
            g_ptr_array_add(gpus, &device->unit);
    int choices = __builtin_popcountll(sockets);
    for (guint i = 0; i < gpus->len; i++) {
        GresUnit *gpu = gpus->pdata[i];
        const GresUnit *previous = i ? gpus->pdata[i - 1] : NULL;
        gpu->sockets = nth_socket(sockets, (int)(i * choices / gpus->len));
        bool together =
            previous && previous->sockets == gpu->sockets && previous->type == gpu->type;
        gpu->row = together ? previous->row : build->next_row++;
    }
    if (gpus->len && choices > 1)
        reader_assume(build->reader,
                      "%s, so they are taken to be spread evenly over the sockets, in index order",
                      only ? "scontrol tells only which sockets have GPUs"
                      : build->node->reshaped
                          ? "gres.conf does not describe the changed nodes' GPUs"
                          : "AutoDetect finds where the GPUs sit");
}

/* The files do not tell where a GPU sits if it is detected, dumped or made up by an override. */
static void assume_affinity(GresBuild *build)
{
    uint64_t all = UINT64_MAX >> (MAX_SOCKETS - build->kind->sockets);
    EACH_VALUE (Wanted, wanted, build->wanted)
        if (is_gpu(wanted->name) && (wanted->sockets & all))
            spread(build, wanted, wanted->sockets & all);
    if (build->autodetects || build->node->reshaped)
        spread(build, NULL, all);
}

static void give_each_gpu_a_row(GresBuild *build)
{
    EACH_VALUE (Device, device, build->devices)
        if (is_gpu(device->unit.name))
            device->unit.row = build->next_row++;
}

/* What the lines with files give to one GPU; -1 if no line of this name has files. */
static int64_t share_by_file(const GresBuild *build, const char *name, const Device *gpu)
{
    int64_t share = -1;
    EACH (GresRow, row, build->rows) {
        if (!row->files || !g_str_equal(row->name, name) || !gpu->file)
            continue;
        share = MAX(share, 0);
        if (g_strv_contains(row->files, gpu->file))
            return row->count / row->file_count;
    }
    return share;
}

static bool shares_one_gpu(const Reader *reader, const char *name)
{
    return gres_has_flag(reader, name, "one_sharing") ||
           (g_str_equal(name, "mps") && !gres_has_flag(reader, name, "all_sharing"));
}

/* Shards and MPS shares without files go evenly to the GPUs, the remainder to the last ones. */
static bool add_shared(GresBuild *build, const Wanted *wanted)
{
    g_autoptr(GArray) gpus = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < (int)build->devices->len; i++) {
        const GresUnit *unit = &g_array_index(build->devices, Device, i).unit;
        if (is_gpu(unit->name) && (!wanted->type || unit->type == wanted->type))
            g_array_append_val(gpus, i);
    }
    if (!gpus->len)
        return reader_skip(build->reader, "%s on nodes that have no GPU to share", wanted->name);
    give_each_gpu_a_row(build);
    int64_t left = wanted->count;
    for (guint i = 0; i < gpus->len; i++) {
        int backing = g_array_index(gpus, int, i);
        Device share = g_array_index(build->devices, Device, backing);
        int64_t stated = share_by_file(build, wanted->name, &share);
        if (stated < 0 && left % (gpus->len - i) && !i)
            reader_flag(build->reader, LINT_UNEVEN_SHARDS, build->place,
                        "%" G_GINT64_FORMAT " %s do not divide among the %u GPUs of %s. Use a "
                        "multiple of %u.",
                        left, wanted->name, gpus->len, build->node->name, gpus->len);
        share.unit.count = stated < 0 ? left / (gpus->len - i) : MIN(stated, left);
        share.unit.backing = backing;
        share.unit.row = build->next_row++;
        share.unit.links = NULL;
        share.unit.type = wanted->type;
        share.unit.one_sharing = shares_one_gpu(build->reader, wanted->name);
        left -= share.unit.count;
        if (share.unit.count && !add_device(build, wanted, share))
            return false;
    }
    return true;
}

static void number_devices(GresBuild *build, guint first)
{
    for (guint i = first, index = 0; i < build->devices->len; i++) {
        GresUnit *unit = &g_array_index(build->devices, Device, i).unit;
        if (unit->backing < 0 && unit->index == 0)
            unit->index = (int)index++;
    }
}

static bool add_named(GresBuild *build, const char *name)
{
    guint first = build->devices->len;
    EACH_VALUE (Wanted, wanted, build->wanted)
        if (wanted->name == name && !(is_shared(name) ? add_shared : add_unshared)(build, wanted))
            return false;
    guint count = build->devices->len - first;
    if (count && is_gpu(name)) {
        /* Detected GPUs are numbered in the order of their files, and each stands alone. */
        if (build->autodetects)
            g_qsort_with_data(&g_array_index(build->devices, Device, first), (int)count,
                              sizeof(Device), by_file, NULL);
        assume_affinity(build);
        if (build->autodetects)
            give_each_gpu_a_row(build);
    }
    number_devices(build, first);
    return true;
}

/* Slurm ignores a resource that GresTypes leaves out. A site that lists one on its nodes means it
 * to be used. */
static void declare(GresBuild *build, const char *name)
{
    Cluster *cluster = &build->reader->site.cluster;
    if (g_strv_contains(cluster->gres_types, name))
        return;
    guint count = g_strv_length((char **)cluster->gres_types);
    const char **types = READER_NEW(build->reader, const char *, count + 2);
    memcpy(types, cluster->gres_types, count * sizeof *types);
    types[count] = name;
    cluster->gres_types = types;
    if (build->node->record->dumped || !build->place.line)
        return;
    reader_flag(build->reader, LINT_GRES_TYPE_UNDECLARED, build->place,
                "%s has Gres=%s, which is not in GresTypes. Add it there.", build->node->name,
                name);
    reader_assume(build->reader, "%s is missing from GresTypes, and is taken to be there", name);
}

/* Shared resources come after the GPUs that they share. */
static bool add_all(GresBuild *build)
{
    EACH_VALUE (Wanted, wanted, build->wanted)
        declare(build, wanted->name);
    const char *const *types = build->reader->site.cluster.gres_types;
    if (g_strv_length((char **)types) > MAX_GRES_UNITS)
        return reader_fail(build->reader, build->place, "more than %d GresTypes", MAX_GRES_UNITS);
    for (int shared = false; shared <= true; shared++)
        for (int i = 0; types[i]; i++)
            if (is_shared(types[i]) == shared && !add_named(build, types[i]))
                return false;
    return true;
}

/* Keeps the rows that name a resource which the node has or, if they name the node, should have. */
static void choose_rows(GresBuild *build, const GPtrArray *rows)
{
    build->autodetects = build->reader->autodetects;
    EACH (GresRow, row, rows) {
        bool applies = *row->record->name;
        if (record_value(row->record, "AutoDetect"))
            build->autodetects = row->autodetects;
        EACH_VALUE (Wanted, wanted, build->wanted)
            applies |= g_str_equal(wanted->name, row->name);
        if (applies && *row->name)
            g_ptr_array_add(build->rows, row);
    }
}

static void store_units(const GresBuild *build, NodeKind *kind)
{
    kind->unit_count = (int)build->devices->len;
    GresUnit *units = READER_NEW(build->reader, GresUnit, kind->unit_count);
    const Device *devices = (const Device *)(void *)build->devices->data;
    for (int i = 0; i < kind->unit_count; i++) {
        units[i] = devices[i].unit;
        units[i].row = i ? units[i - 1].row + (devices[i].unit.row != devices[i - 1].unit.row) : 0;
        kind->gpus += is_gpu(units[i].name);
    }
    kind->units = units;
}

bool gres_build(Reader *reader, const NodeEntry *node, const GPtrArray *rows, NodeKind *kind)
{
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(Wanted));
    g_autoptr(GArray) devices = g_array_new(false, false, sizeof(Device));
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autofree uint64_t *sockets = g_new0(uint64_t, rows->len);
    g_autofree int64_t *taken = g_new0(int64_t, rows->len);
    const Field *field = record_field(node->record, "Gres");
    Place place = field ? field->place : node->record->place;
    GresBuild build = {reader, node, kind, place, chosen, sockets, taken, wanted, devices};
    if (!gres_field_read(reader, field, wanted))
        return false;
    choose_rows(&build, rows);
    if (!gres_row_sockets(reader, node, kind, chosen, sockets) || !add_all(&build))
        return false;
    store_units(&build, kind);
    gres_check(&build);
    return true;
}
