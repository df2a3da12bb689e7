/* Finds the command, reads its options and runs it. */
#include "model/version.h"
#include "reports/output.h"
#include "sim/cli/memory.h"
#include "sim/cli/options.h"
#include "sim/cli/repeats.h"
#include "text/suggest.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

extern const Command command_run, command_inspect, command_report, command_explain,
    command_validate, command_compare, command_sweep, command_purchase, command_generate,
    command_test, command_extract, command_audit, command_lint, command_manual;

const Command *const *commands(void)
{
    static const Command *const table[] = {
        &command_run,     &command_inspect, &command_report,   &command_explain,  &command_validate,
        &command_compare, &command_sweep,   &command_purchase, &command_generate, &command_test,
        &command_extract, &command_audit,   &command_lint,     &command_manual,   NULL,
    };
    return table;
}

static void print_overview(FILE *out)
{
    fputs("gresim replays a Slurm cluster's jobs in virtual time.\n\n"
          "Usage:\n  gresim COMMAND [OPTION...] [ARGUMENT...]\n\nCommands:\n",
          out);
    for (const Command *const *command = commands(); *command; command++)
        fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\n`gresim COMMAND --help` lists a command's options, and `gresim --version` names the "
          "release.\n\nExample:\n  gresim run sacct.txt --config /etc/slurm --out run.db\n"
          "  gresim report run.db --html report.html\n",
          out);
}

static const Command *find_command(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Command *const *command = commands(); *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        g_ptr_array_add(names, (char *)(*command)->name);
    }
    g_ptr_array_add(names, (char *)"--help");
    g_ptr_array_add(names, (char *)"--version");
    const char *meant = suggest(name, names);
    if (meant)
        fail(error, "unknown command \"%s\"; did you mean \"%s\"?", name, meant);
    else
        fail(error, "unknown command \"%s\"; `gresim --help` lists them", name);
    return NULL;
}

/* GLib's message ends with the option as it was typed. */
static void explain_unknown_option(const Command *command, const GOptionEntry *entries,
                                   GError **error)
{
    const char *dash = strchr((*error)->message, '-');
    if (!dash)
        return;
    g_autofree char *typed = g_strndup(dash, strcspn(dash, "="));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (char *)"help");
    for (; entries->long_name; entries++)
        g_ptr_array_add(names, (char *)entries->long_name);
    const char *meant = suggest(typed + strspn(typed, "-"), names);
    g_clear_error(error);
    if (meant)
        fail(error, "unknown option %s; did you mean --%s?", typed, meant);
    else
        fail(error, "unknown option %s; `gresim %s --help` lists them", typed, command->name);
}

static bool read_options(const Command *command, char ***words, GError **error)
{
    g_autofree char *program = g_strconcat("gresim ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_autofree GOptionEntry *entries = options_of(command);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->details);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) typed = g_strdupv(*words);
    if (g_option_context_parse_strv(context, words, error))
        return repeats_check(command, entries, typed, error);
    if (g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        explain_unknown_option(command, entries, error);
    return false;
}

/* `words` begins with the command's name. */
static Status run_command(char **words, GError **error)
{
    const Command *command = find_command(words[0], error);
    g_auto(GStrv) rest = g_strdupv(words);
    if (!command || !read_options(command, &rest, error))
        return STATUS_BAD_INPUT;

    char **arguments = rest + 1 + (g_strcmp0(rest[1], "--") == 0);
    int count = (int)g_strv_length(arguments);
    if (count < command->min_arguments || count > command->max_arguments) {
        fail(error, "too %s arguments; usage: gresim %s [OPTION...] %s",
             count < command->min_arguments ? "few" : "many", command->name, command->arguments);
        return STATUS_BAD_INPUT;
    }
    if (shared_options.proposal && !shared_options.config)
        return status_of(fail(error, "--proposal needs --config: the site as it is today"));
    return command->run((const char *const *)arguments, error);
}

static Status dispatch(char **words, GError **error)
{
    if (!words[0]) {
        print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    if (g_strv_contains((const char *[]){"--version", "-V", NULL}, words[0])) {
        puts("gresim " GRESIM_VERSION);
        return STATUS_DONE;
    }
    if (!g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, words[0]))
        return run_command(words, error);
    if (words[1])
        return run_command((char *[]){words[1], (char *)"--help", NULL}, error);
    print_overview(stdout);
    return STATUS_DONE;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    /* The locale is never set, so that results cannot depend on it; all text is UTF-8. */
    g_setenv("CHARSET", "UTF-8", TRUE);
    /* A file size limit then fails a write, as a full disk does, and the writer cleans up. */
    signal(SIGXFSZ, SIG_IGN);
    output_clean_up_on_signals();
    memory_watch();

    shared_options.typed = argv + 1;
    g_autoptr(GError) error = NULL;
    Status status = dispatch(argv + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        fail(&error, "cannot write to standard output: %s", g_strerror(errno));
    if (!error)
        return (int)status;
    /* A message may have cut what it quotes in the middle of a character. */
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    fprintf(stderr, "gresim: %s\n", message);
    return STATUS_BAD_INPUT;
}
