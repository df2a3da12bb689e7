#include "workloads/rewrite.h"

#include "text/units.h"
#include "workloads/capacity.h"
#include "workloads/memo.h"
#include "workloads/reader.h"
#include "workloads/sbatch/options.h"
#include "workloads/sbatch/values.h"

#include <string.h>

typedef enum {
    USER,
    ACCOUNT,
    PARTITION,
    QOS,
    RESERVATION,
    NAME,
    CONSTRAINT,
    GRES,
    /* numbers: */ NODES,
    CPUS,
    TIME,
    SUBMIT
} Subject;

static const char *const subjects[] = {"user", "account",    "partition", "qos",   "reservation",
                                       "name", "constraint", "gres",      "nodes", "cpus",
                                       "time", "submit",     NULL};

typedef struct {
    Subject subject;
    bool less, equal, more; /* the outcomes that meet it. A name that differs is less and more */
    char **patterns;        /* of a name */
    int64_t number;
} Condition;

typedef struct {
    GArray *conditions;
    const char *const *options;
    Memo *results; /* of Job, by the request and terms before */
} Rule;

static void condition_clear(void *condition)
{
    g_strfreev(((Condition *)condition)->patterns);
}

static bool parse_number(Condition *condition, const char *text, GTimeZone *zone)
{
    int seconds = 0;
    if (condition->subject == SUBMIT)
        return parse_time(text, zone, &condition->number);
    if (condition->subject != TIME)
        return parse_count(text, &condition->number);
    bool valid = parse_duration(text, &seconds);
    condition->number = seconds;
    return valid;
}

static bool add_condition(Rule *rule, const char *word, GTimeZone *zone, GError **error)
{
    size_t length = strcspn(word, "!<=>");
    const char *value = word + length + strspn(word + length, "!<=>");
    g_autofree char *key = g_strndup(word, length),
                    *test = g_strndup(word + length, value - word - length);
    int subject = word_index(subjects, key);
    static const char *const tests[] = {"=", "!=", "<", "<=", ">", ">=", NULL};
    int which = word_index(tests, test);
    if (subject < 0 || which < 0 || (subject < NODES && which > 1)) {
        g_autofree char *known = g_strjoinv(", ", (char **)subjects);
        return fail(
            error,
            "\"%.60s\" is not a condition. Expected one like partition=old or time>4:00:00, on %s",
            word, known);
    }
    Condition condition = {.subject = subject,
                           .less = strpbrk(test, "<!"),
                           .more = strpbrk(test, ">!"),
                           .equal = *test != '!' && strchr(test, '=')};
    if (subject < NODES)
        condition.patterns = g_strsplit(*value ? value : ",", ",", -1);
    else if (!parse_number(&condition, value, zone))
        return fail(
            error,
            "\"%.60s\" needs a count, a duration such as 4:00:00, or a date such as 2026-03-01",
            word);
    g_array_append_val(rule->conditions, condition);
    return true;
}

static bool matches(char *const *patterns, const char *name)
{
    while (*patterns && !g_pattern_match_simple(*patterns, name ? name : ""))
        patterns++;
    return *patterns;
}

static bool matches_partition(char *const *patterns, const char *list)
{
    if (!list || !strchr(list, ','))
        return matches(patterns, list);
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    char **name = names;
    while (*name && !matches(patterns, *name))
        name++;
    return *name;
}

static bool matches_gres(char *const *patterns, const Request *request)
{
    for (const GresRequest *gres = request->gres; gres < request->gres + request->gres_count;
         gres++) {
        g_autofree char *typed = gres->type ? g_strconcat(gres->name, ":", gres->type, NULL) : NULL;
        if (matches(patterns, gres->name) || (typed && matches(patterns, typed)))
            return true;
    }
    return !request->gres_count && matches(patterns, "");
}

static bool meets(const Job *job, const Condition *condition)
{
    const Request *request = job->request;
    const Terms *terms = job->terms;
    if (condition->subject >= NODES) {
        const double numbers[] = {request_least_nodes(request), request_least_cpus(request),
                                  job->limit_s, (double)job->submit};
        double excess = numbers[condition->subject - NODES] - (double)condition->number;
        return excess < 0 ? condition->less : excess > 0 ? condition->more : condition->equal;
    }
    const char *const names[] = {terms->user,        terms->account, terms->partition,   terms->qos,
                                 terms->reservation, job->name,      request->constraint};
    bool found = condition->subject == GRES ? matches_gres(condition->patterns, request)
                 : condition->subject == PARTITION
                     ? matches_partition(condition->patterns, terms->partition)
                     : matches(condition->patterns, names[condition->subject]);
    return found == condition->equal;
}

static bool meets_all(const Job *job, const Rule *rule)
{
    for (guint i = 0; i < rule->conditions->len; i++)
        if (!meets(job, &g_array_index(rule->conditions, Condition, i)))
            return false;
    return true;
}

/* In a list of partitions, a rule about some of them replaces only those. */
static char *replace_partitions(const Rule *rule, const char *list, const char *replacement)
{
    const Condition *about = NULL;
    EACH_VALUE (const Condition, condition, rule->conditions)
        if (condition->subject == PARTITION && condition->equal)
            about = condition;
    if (!about || !list || !replacement || replacement == list)
        return g_strdup(replacement);
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    GString *result = g_string_new(NULL);
    bool replaced = g_strv_contains((const char *const *)names, replacement) &&
                    !matches(about->patterns, replacement);
    for (char **name = names; *name; name++) {
        bool old = matches(about->patterns, *name);
        if (!old || !replaced)
            g_string_append_printf(result, "%s%s", result->len ? "," : "",
                                   old ? replacement : *name);
        replaced |= old;
    }
    return g_string_free(result, false);
}

/* The request, the terms and, unless it stays (0), the limit that the rule gives this job. */
static const Job *rewritten(Trace *trace, Rule *rule, const Job *job)
{
    const void *key[] = {job->request, job->terms};
    Job *result = memo_find(rule->results, key, sizeof key);
    if (result)
        return result;
    JobOptions options = {.request = *job->request, .terms = *job->terms};
    sbatch_amend(&options, rule->options, NULL);
    g_autofree char *partitions =
        replace_partitions(rule, job->terms->partition, options.terms.partition);
    options.terms.partition = partitions;
    result = g_new(Job, 1);
    *result = (Job){.request = trace_request(trace, &options.request),
                    .terms = trace_terms(trace, &options.terms),
                    .limit_s = options.limit_s};
    return memo_add(rule->results, key, sizeof key, result);
}

/* A job that ran past its own time limit may not run past a shorter one. */
static void set_limit(Job *job, int limit_s)
{
    if (limit_s < job->runtime_s && (!job->limit_s || limit_s < job->limit_s)) {
        job->directives &= ~RUNS_PAST_LIMIT;
        job->outcome = job->outcome == JOB_TIMEOUT ? JOB_COMPLETED : job->outcome;
    }
    job->limit_s = limit_s;
}

/* A job stays exempt from limits only if its terms are the same, or its partition was renamed. */
static bool keeps_exemption(const Cluster *cluster, const Job *job, const Job *result)
{
    const Terms *old = job->terms, *new = result->terms;
    bool renamed = cluster && old->partition && !cluster_find_partition(cluster, old->partition);
    return (old->partition == new->partition || renamed) && old->qos == new->qos &&
           old->account == new->account && result->limit_s <= job->limit_s;
}

static bool parse_rule(Rule *rule, char **words, GTimeZone *zone, GError **error)
{
    for (; *words && !g_str_equal(*words, "->"); words++)
        if (!add_condition(rule, *words, zone, error))
            return false;
    if (!*words || !words[1])
        return fail(
            error,
            "expected conditions, -> and sbatch options, as in: partition=old -> --partition=new");
    rule->options = (const char *const *)words + 1;
    JobOptions options = {0};
    return sbatch_amend(&options, rule->options, error) &&
           (!(options.array || options.begin || options.deadline || options.name) ||
            fail(error, "a rule cannot set --array, --begin, --deadline or --job-name"));
}

static bool apply_line(Trace *trace, const char *line, const TraceSource *source, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(Condition));
    g_array_set_clear_func(conditions, condition_clear);
    g_autoptr(Memo) results = memo_new(g_free);
    Rule rule = {.conditions = conditions, .results = results};
    if (!g_shell_parse_argv(line, NULL, &words, error) ||
        !parse_rule(&rule, words, source->zone, error))
        return false;
    int count = 0;
    for (int i = 0; i < trace->job_count; i++) {
        Job *job = &trace->jobs[i];
        if (!meets_all(job, &rule))
            continue;
        const Job *result = rewritten(trace, &rule, job);
        if (!keeps_exemption(source->site ? &source->site->cluster : NULL, job, result))
            job->directives &= ~EXEMPT_FROM_REFUSAL;
        job->request = result->request;
        job->terms = result->terms;
        if (result->limit_s)
            set_limit(job, result->limit_s);
        count++;
    }
    if (count)
        notes_add(trace->notes, NOTE_ASSUMED, "requests were rewritten by the rule %s", line)
            ->count += count - 1;
    else
        notes_add(trace->notes, NOTE_SKIPPED, "the rule %s, which no job meets", line);
    return true;
}

bool rewrite_trace(Trace *trace, const TraceSource *source, GError **error)
{
    g_autoptr(Input) input = input_open(source->rewrites, error);
    if (!input)
        return false;
    GError *fault = NULL;
    for (char *line; (line = input_line(input, NULL, &fault));)
        if (*g_strstrip(line) && *line != '#' && !apply_line(trace, line, source, error))
            return blame_line(input, input_line_number(input), error);
    return input_ended(fault, error);
}
