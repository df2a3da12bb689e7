#include "model/dependency.h"

#include <stdlib.h>

bool dependency_key(GString *key, const Job *job, ParentKey kind)
{
    g_string_truncate(key, 0);
    if (kind == KEY_OF_NAMESAKES) {
        g_string_append(g_string_append_c(key, '\n'), job->terms->user ? job->terms->user : "");
        g_string_append(g_string_append_c(key, '\n'), job->name ? job->name : "");
        return true;
    }
    if (kind == KEY_OF_TASK && job->id.task == NOT_A_PART)
        return false;
    int task = kind == KEY_OF_TASK ? job->id.task : NOT_A_PART;
    job_id_append(key, &(JobId){job->id.text, job->id.number, task, NOT_A_PART});
    return true;
}

bool dependency_needs_only_one(const Job *job)
{
    return strchr(job->terms->dependency, '?');
}

static ClauseKind parse_kind(const char *word)
{
    static const char *const words[] = {"after", "afterany", "afterok", "afternotok", "aftercorr"};
    for (ClauseKind kind = AFTER; kind < SINGLETON; kind++)
        if (same_word(word, words[kind]))
            return kind;
    return g_ascii_strncasecmp(word, "singleton", strlen("singleton")) ? AFTER_ANY : SINGLETON;
}

/* "17", "17_3", "17_*" or "17+5", perhaps with squeue's "(unfulfilled)" behind it. */
static Clause parse_parent(const Job *job, ClauseKind kind, const char *text)
{
    size_t length = strcspn(text, "+(");
    long minutes = text[length] == '+' ? strtol(text + length + 1, NULL, 10) : 0;
    Clause clause = {kind, g_strndup(text, length),
                     .delay_s = MINUTE_S * (int)CLAMP(minutes, 0, YEAR_S / MINUTE_S)};
    if (g_str_has_suffix(clause.parent, "_*"))
        clause.parent[length - 2] = '\0';
    if (kind == AFTER_CORRESPONDING && job->id.task != NOT_A_PART)
        clause.own_task = g_strdup_printf("%s_%d", clause.parent, job->id.task);
    return clause;
}

static Clause singleton(const Job *job)
{
    GString *key = g_string_new(NULL);
    dependency_key(key, job, KEY_OF_NAMESAKES);
    return (Clause){SINGLETON, g_string_free(key, false)};
}

static void clause_clear(void *data)
{
    Clause *clause = data;
    g_free(clause->parent);
    g_free(clause->own_task);
}

GArray *dependency_parse(const Job *job)
{
    GArray *clauses = g_array_new(false, false, sizeof(Clause));
    g_array_set_clear_func(clauses, clause_clear);
    g_auto(GStrv) parts = g_strsplit_set(job->terms->dependency, ",?", -1);
    for (char **part = parts; *part; part++) {
        g_auto(GStrv) words = g_strsplit(*part, ":", -1);
        if (!*words)
            continue;
        ClauseKind kind = parse_kind(*words);
        if (kind == SINGLETON) {
            Clause clause = singleton(job);
            g_array_append_val(clauses, clause);
            continue;
        }
        for (char **id = words + !g_ascii_isdigit(**words); *id; id++) {
            Clause clause = parse_parent(job, kind, *id);
            g_array_append_val(clauses, clause);
        }
    }
    return clauses;
}
