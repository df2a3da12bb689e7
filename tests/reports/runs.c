#include "tests/reports/runs.h"

#include <stdlib.h>
#include <string.h>

void write_site_of_one_node(const char *more)
{
    g_autofree char *text = g_strconcat(
        "ClusterName=tiny\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\n"
        "GresTypes=gpu\nDefMemPerCPU=1000\n"
        "NodeName=n1 Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:a100:4\n"
        "PartitionName=main Nodes=ALL Default=YES MaxTime=600\n",
        more, NULL);
    scratch_file("site/slurm.conf", text);
    scratch_file("site/gres.conf",
                 "NodeName=n1 Name=gpu Type=a100 File=/dev/nvidia[0-1] Cores=0-3\n"
                 "NodeName=n1 Name=gpu Type=a100 File=/dev/nvidia[2-3] Cores=4-7\n");
}

void write_jobs(const char *jobs)
{
    g_auto(GStrv) lines = g_strsplit(jobs, "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; lines[i] && *lines[i]; i++) {
        g_auto(GStrv) fields = g_strsplit(lines[i], " ", 4);
        g_string_append_printf(
            text,
            "{\"id\": \"%d\", \"submit\": %ld, \"runtime\": %s, \"user\": \"%s\", "
            "\"sbatch\": \"%s\"}\n",
            i + 1, MORNING + strtol(fields[0], NULL, 10), fields[1], fields[2], fields[3]);
    }
    scratch_file("jobs.jsonl", text->str);
}

const char *output_of(const char *arguments)
{
    Outcome outcome = shell("cd \"$SCRATCH\" && gresim %s", arguments);
    CHECK_TEXT(outcome.err, "");
    CHECK_INT(outcome.status, 0);
    return outcome.out;
}

const char *run_into(const char *name, const char *options)
{
    g_autofree char *arguments =
        g_strdup_printf("run jobs.jsonl --config site --force --out %s %s", name, options);
    output_of(arguments);
    return scratch_path(name);
}

static void append_row(GString *out, char **keys, char **cells, char **wanted)
{
    for (; *wanted; wanted++) {
        int at = 0;
        while (keys[at] && cells[at] && strcmp(keys[at], *wanted) != 0)
            at++;
        g_string_append_printf(out, "%s%c", cells[at] ? cells[at] : "?", wanted[1] ? '|' : '\n');
    }
}

const char *columns_of(const char *arguments, const char *table, const char *columns)
{
    g_autofree char *command = g_strdup_printf("%s --table %s", arguments, table);
    g_auto(GStrv) lines = g_strsplit(output_of(command), "\n", -1),
                  keys = g_strsplit(lines[0] ? lines[0] : "", ",", -1),
                  wanted = g_strsplit(columns, ",", -1);
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 1; lines[0] && lines[i] && *lines[i]; i++) {
        g_auto(GStrv) cells = g_strsplit(lines[i], ",", -1);
        append_row(out, keys, cells, wanted);
    }
    return g_intern_string(out->str);
}
