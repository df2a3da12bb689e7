/* Maps Slurm's abstract CPU numbers to the operating system's. */
#include "model/step/cpuset.h"

Numbering *numbering_new(const NodeKind *kind, NumberingScheme scheme)
{
    int cpus = kind->cores * kind->threads_per_core;
    Numbering *numbering = g_malloc(sizeof(Numbering) + cpus * sizeof(int));
    numbering->cpus = cpus;
    for (int cpu = 0; cpu < cpus; cpu++) {
        int core = cpu / kind->threads_per_core, thread = cpu % kind->threads_per_core;
        if (scheme == NUMBERING_INTERLEAVED)
            core = core % kind->cores_per_socket * kind->sockets + core / kind->cores_per_socket;
        numbering->os[cpu] = scheme == NUMBERING_ADJACENT ? cpu : core + thread * kind->cores;
    }
    return numbering;
}

enum { SOCKET, CORE, CPU, COLUMNS };

typedef struct {
    guint64 values[COLUMNS];
} CpuRow;

static int compare_rows(const void *a, const void *b)
{
    const guint64 *first = ((const CpuRow *)a)->values, *second = ((const CpuRow *)b)->values;
    for (int i = 0; i < COLUMNS; i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}

/* The last comment names the columns. */
static void read_header(char **fields, guint *positions)
{
    static const char *const names[] = {[SOCKET] = "Socket", [CORE] = "Core", [CPU] = "CPU"};
    for (guint field = 0; fields[field]; field++)
        for (int i = 0; i < COLUMNS; i++)
            if (g_ascii_strcasecmp(g_strstrip(fields[field]), names[i]) == 0)
                positions[i] = field;
}

static bool read_rows(const char *text, GArray *rows, GError **error)
{
    guint positions[COLUMNS] = {[CPU] = 0, [CORE] = 1, [SOCKET] = 2};
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        bool is_comment = *g_strstrip(*line) == '#';
        g_auto(GStrv) fields = g_strsplit(*line + is_comment, ",", -1);
        if (is_comment || !fields[0]) {
            read_header(fields, positions);
            continue;
        }
        CpuRow row;
        for (int i = 0; i < COLUMNS; i++)
            if (positions[i] >= g_strv_length(fields) ||
                !g_ascii_string_to_unsigned(fields[positions[i]], 10, 0, MAX_CPUS - 1,
                                            &row.values[i], NULL))
                return fail(error, "\"%s\" is no line of `lscpu -p`: CPU,Core,Socket", *line);
        g_array_append_val(rows, row);
    }
    return true;
}

static bool has_shape(const NodeKind *kind, const GArray *rows)
{
    CpuSet seen = {0};
    for (guint i = 0; i < rows->len; i++) {
        const guint64 *row = g_array_index(rows, CpuRow, i).values;
        const guint64 *previous = g_array_index(rows, CpuRow, i ? i - 1 : 0).values;
        bool new_socket = !i || row[SOCKET] != previous[SOCKET];
        bool new_core = new_socket || row[CORE] != previous[CORE];
        if (new_core != (i % kind->threads_per_core == 0) ||
            new_socket != (i % (kind->cores_per_socket * kind->threads_per_core) == 0))
            return false;
        cpuset_add(&seen, (int)row[CPU]);
    }
    int cpus = kind->cores * kind->threads_per_core;
    return (int)rows->len == cpus && cpuset_count(&seen) == cpus && cpuset_next(&seen, cpus) < 0;
}

Numbering *numbering_from_lscpu(const NodeKind *kind, const char *text, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(CpuRow));
    if (!read_rows(text, rows, error))
        return NULL;
    g_array_sort(rows, compare_rows);
    if (!has_shape(kind, rows)) {
        fail(error, "its %u CPUs are not the node's %d sockets of %d cores of %d threads",
             rows->len, kind->sockets, kind->cores_per_socket, kind->threads_per_core);
        return NULL;
    }
    Numbering *numbering = numbering_new(kind, NUMBERING_ADJACENT);
    for (guint i = 0; i < rows->len; i++)
        numbering->os[i] = (int)g_array_index(rows, CpuRow, i).values[CPU];
    return numbering;
}

CpuSet numbering_to_os(const Numbering *numbering, const CpuSet *abstract)
{
    CpuSet os = {0};
    CPUSET_EACH (cpu, abstract)
        cpuset_add(&os, numbering->os[cpu]);
    return os;
}

bool numbering_to_abstract(const Numbering *numbering, const CpuSet *os, CpuSet *abstract)
{
    cpuset_clear(abstract);
    for (int cpu = 0; cpu < numbering->cpus; cpu++)
        if (cpuset_has(os, numbering->os[cpu]))
            cpuset_add(abstract, cpu);
    return cpuset_count(abstract) == cpuset_count(os);
}
