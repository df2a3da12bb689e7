#include "workloads/accounting/typed.h"

#include "model/hostlist.h"
#include "text/units.h"
#include "workloads/sbatch/directive.h"
#include "workloads/sbatch/options.h"

/* Appends the words of one component of a heterogeneous job, or of the only one. */
static void add_component(GPtrArray *options, char *const *words, int component)
{
    for (; *words && component >= 0; words++)
        if (g_str_equal(*words, ":"))
            component--;
        else if (component == 0 && **words)
            g_ptr_array_add(options, *words);
}

static GPtrArray *split_script(const char *directives)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) lines = g_strsplit(directives ? directives : "", "\n", -1);
    for (char **line = lines; *line; line++)
        directive_add_words(words, *line, NULL);
    g_ptr_array_add(words, NULL);
    return words;
}

static bool is_wrap(const char *word)
{
    return g_str_equal(word, "--wrap") || g_str_has_prefix(word, "--wrap=");
}

/* Options that cannot belong to a wrapped command, and that the record may not show. */
static bool is_surely_slurms(const char *word)
{
    static const char *const options[] = {"--gres=", "--gpus-per-node=", "--dependency=after"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (g_str_has_prefix(word, options[i]))
            return true;
    return false;
}

/* Of sbatch's short options, the record bears out or contradicts all but these. */
static bool may_be_unrecorded(const char *word)
{
    return word[0] == '-' && word[1] && strchr("-NG", word[1]);
}

/* SubmitLine has lost its quotes, so nothing shows where the command of --wrap ends. Drops that
 * command. True if there was one, and no unrecorded option can have gone with it. */
static bool drop_wrapped_command(GPtrArray *options)
{
    guint kept = 0;
    while (kept < options->len && !is_wrap(options->pdata[kept]))
        kept++;
    bool nothing_lost = kept < options->len;
    for (guint i = kept + 1; i < options->len; i++)
        if (is_surely_slurms(options->pdata[i]))
            options->pdata[kept++] = options->pdata[i];
        else
            nothing_lost &= !may_be_unrecorded(options->pdata[i]);
    g_ptr_array_set_size(options, (int)kept);
    return nothing_lost;
}

/* Slurm would refuse a name that has since left the cluster. NULL if none is left. */
static const char *known_nodes(const Accounting *accounting, const char *hostlist)
{
    const Cluster *cluster = accounting->site_cluster;
    if (!hostlist || !cluster)
        return hostlist;
    g_autoptr(GPtrArray) names = hostlist_expand(hostlist, NULL);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; names && i < names->len; i++)
        if (cluster_find_node(cluster, names->pdata[i]) >= 0)
            g_ptr_array_add(known, names->pdata[i]);
    if (!names || !known->len || known->len == names->len)
        return known->len ? hostlist : NULL;
    g_autofree char *folded = hostlist_fold((const char *const *)known->pdata, (int)known->len);
    return trace_string(accounting->reader->trace, folded);
}

static bool takes_no_script(const char *command)
{
    return command && (g_str_has_suffix(command, "srun") || g_str_has_suffix(command, "salloc"));
}

/* The command line comes last, because it overrides the script. */
static Typed typed_new(Accounting *accounting, const char *directives, const char *submit_line,
                       int component)
{
    g_autoptr(GPtrArray) script = split_script(directives);
    g_auto(GStrv) line = g_strsplit(submit_line, " ", -1);
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    add_component(options, (char **)script->pdata, component);
    add_component(options, line + (*line != NULL), component);
    guint word_count = options->len;
    bool complete = drop_wrapped_command(options) || takes_no_script(*line) ||
                    (directives && *line && options->len == word_count);
    g_ptr_array_add(options, NULL);

    JobOptions job = sbatch_glean((const char *const *)options->pdata);
    job.request.nodelist = known_nodes(accounting, job.request.nodelist);
    job.request.exclude = known_nodes(accounting, job.request.exclude);
    const char *percent = job.array ? strchr(job.array, '%') : NULL;
    int64_t throttle;
    if (percent && parse_integer(percent + 1, 0, INT_MAX, &throttle))
        job.terms.array_throttle = (int)throttle;
    Trace *trace = accounting->reader->trace;
    return (Typed){trace_request(trace, &job.request), trace_terms(trace, &job.terms), complete};
}

Typed typed_find(Accounting *accounting, const char *id, const char *submit_line)
{
    static const Request no_request;
    static const Terms no_terms;
    const char *directives =
        id ? stored_scripts_find(accounting->scripts, g_ascii_strtoll(id, NULL, 10)) : NULL;
    const char *options = submit_line ? strchr(submit_line, ' ') : NULL;
    if (!directives && (!options || options[1] != '-'))
        return (Typed){&no_request, &no_terms};

    const char *plus = id ? strchr(id, '+') : NULL;
    int component = plus ? (int)g_ascii_strtoll(plus + 1, NULL, 10) : 0;
    if (!submit_line)
        submit_line = "";
    GString *key = g_string_assign(accounting->key, submit_line);
    key_append(key, &directives, sizeof directives);
    key_append(key, &component, sizeof component);
    Typed *typed = memo_find(accounting->typed, key->str, key->len);
    if (!typed) {
        typed = memo_add(accounting->typed, key->str, key->len, g_new(Typed, 1));
        *typed = typed_new(accounting, directives, submit_line, component);
    }
    return *typed;
}
