/* gresim manual: the reference in each of its forms, from the table of commands. */
#include "sim/cli/options.h"

#include <stdio.h>
#include <string.h>

extern const char sim_cli_manual_man_in[], sim_cli_manual_markdown_in[], sim_cli_manual_bash_in[];

static void append_replacing(GString *out, const char *text, char special, const char *escaped)
{
    for (; *text; text++) {
        if (*text == special)
            g_string_append(out, escaped);
        else
            g_string_append_c(out, *text);
    }
}

static char *usage_of(const GOptionEntry *entry)
{
    return g_strconcat("--", entry->long_name, entry->arg_description ? " " : NULL,
                       entry->arg_description, NULL);
}

static void add_roff(GString *out, const char *before, const char *text)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    g_autoptr(GString) quoted = g_string_new(NULL);
    append_replacing(plain, text, '\\', "\\e");
    append_replacing(quoted, plain->str, '\'', "\\(aq");
    g_string_append_printf(out, "%s\\&", before);
    append_replacing(out, quoted->str, '-', "\\-");
    g_string_append_c(out, '\n');
}

static void add_man(GString *out, const Command *command, const GOptionEntry *entries)
{
    g_autofree char *usage = g_strjoin(" ", "gresim", command->name, command->arguments, NULL);
    add_roff(out, ".SS ", usage);
    add_roff(out, "", command->summary);
    for (; entries->long_name; entries++) {
        g_autofree char *option = usage_of(entries);
        add_roff(out, ".TP\n.B ", option);
        add_roff(out, "", entries->description);
    }
    g_string_append(out, ".PP\n");
    g_auto(GStrv) lines = g_strsplit(command->details, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line)
            add_roff(out, **line == ' ' ? ".nf\n" : "", *line);
        else
            g_string_append(out, ".fi\n.PP\n");
    }
}

static void add_markdown(GString *out, const Command *command, const GOptionEntry *entries)
{
    g_string_append_printf(out, "\n## %s\n\n`gresim %s [OPTION...]%s%s`\n\n%s.\n\n```text\n%s",
                           command->name, command->name, *command->arguments ? " " : "",
                           command->arguments, command->summary, command->details);
    g_string_append(out, g_str_has_suffix(out->str, "\n") ? "```\n" : "\n```\n");
    if (entries->long_name)
        g_string_append(out, "\n| Option | Meaning |\n|---|---|\n");
    for (; entries->long_name; entries++) {
        g_autofree char *option = usage_of(entries);
        g_string_append(out, "| `");
        append_replacing(out, option, '|', "\\|");
        g_string_append(out, "` | ");
        append_replacing(out, entries->description, '|', "\\|");
        g_string_append(out, " |\n");
    }
}

static void add_bash(GString *out, const Command *command, const GOptionEntry *entries)
{
    g_string_append_printf(out, "        [%s]='--help", command->name);
    for (; entries->long_name; entries++)
        g_string_append_printf(out, " --%s", entries->long_name);
    g_string_append(out, "'\n");
}

static const struct {
    const char *name;
    const char *frame; /* the commands go in place of its line @COMMANDS@ */
    void (*add)(GString *out, const Command *command, const GOptionEntry *entries);
} formats[] = {
    {"man", sim_cli_manual_man_in, add_man},
    {"markdown", sim_cli_manual_markdown_in, add_markdown},
    {"bash", sim_cli_manual_bash_in, add_bash},
};

static Status run(const char *const *arguments, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (strcmp(formats[i].name, arguments[0]) != 0)
            continue;
        g_auto(GStrv) frame = g_strsplit(formats[i].frame, "@COMMANDS@\n", 2);
        g_autoptr(GString) out = g_string_new(frame[0]);
        for (const Command *const *command = commands(); *command; command++) {
            g_autofree GOptionEntry *entries = options_of(*command);
            formats[i].add(out, *command, entries);
        }
        printf("%s%s", out->str, frame[1]);
        return STATUS_DONE;
    }
    return status_of(fail(error, "unknown format \"%s\"; try man, markdown or bash", arguments[0]));
}

const Command command_manual = {
    .name = "manual",
    .arguments = "man|markdown|bash",
    .summary = "Print the man page, this reference in Markdown, or bash completion",
    .details = "`make install` puts the man page and the completion in place.\n\n"
               "Example:\n"
               "  gresim manual man | man -l -\n"
               "  source <(gresim manual bash)\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
