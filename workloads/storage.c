#include "workloads/storage.h"

#include "workloads/memo.h"

#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_BLOCK_BYTES = 16 << 10, LARGEST_BLOCK_BYTES = 16 << 20 };

struct TraceStorage {
    int capacity;      /* of the trace's `jobs` */
    int extensions;    /* calls of trace_extend() */
    GPtrArray *blocks; /* trace_keep() fills the last one from `next` on */
    char *next;
    size_t room;
    GHashTable *strings, *requests, *terms;
    GHashTable *id_numbers; /* an id that is not a number -> the one it was given */
};

static guint hash_text(const void *text)
{
    return hash_bytes(text, strlen(text));
}

/* Both structures are compared as bytes. Padding can at worst keep two equal ones apart. */

static guint hash_request(const void *data)
{
    const Request *request = data;
    return hash_bytes(request, offsetof(Request, gres) + request->gres_count * sizeof(GresRequest));
}

static gboolean same_request(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Request)) == 0;
}

static guint hash_terms(const void *terms)
{
    return hash_bytes(terms, sizeof(Terms));
}

static gboolean same_terms(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Terms)) == 0;
}

Trace *trace_new(void)
{
    Trace *trace = g_new0(Trace, 1);
    trace->notes = notes_new();
    trace->storage = g_new(TraceStorage, 1);
    *trace->storage = (TraceStorage){
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .strings = g_hash_table_new(hash_text, g_str_equal),
        .requests = g_hash_table_new(hash_request, same_request),
        .terms = g_hash_table_new(hash_terms, same_terms),
        .id_numbers = g_hash_table_new(NULL, NULL),
    };
    return trace;
}

void trace_free(Trace *trace)
{
    TraceStorage *storage = trace->storage;
    g_ptr_array_unref(storage->blocks);
    g_hash_table_unref(storage->strings);
    g_hash_table_unref(storage->requests);
    g_hash_table_unref(storage->terms);
    g_hash_table_unref(storage->id_numbers);
    g_free(storage);
    notes_free(trace->notes);
    g_free(trace->jobs);
    g_free(trace);
}

/* Faulting in small pages is otherwise a third of the time that a plain trace takes to read. */
static void *prefer_huge_pages(void *memory, size_t size)
{
#ifdef MADV_HUGEPAGE
    size_t into_page = (uintptr_t)memory % sysconf(_SC_PAGESIZE);
    if (size >= 2 << 20)
        madvise((char *)memory - into_page, size + into_page, MADV_HUGEPAGE);
#endif
    return memory;
}

void *trace_keep(Trace *trace, const void *data, size_t size)
{
    TraceStorage *storage = trace->storage;
    size_t padded = (size + alignof(int64_t) - 1) & -alignof(int64_t);
    if (padded > storage->room) {
        size_t block = (size_t)FIRST_BLOCK_BYTES << 2 * MIN(storage->blocks->len, 8);
        storage->room = MAX(padded, MIN(block, LARGEST_BLOCK_BYTES));
        storage->next = prefer_huge_pages(g_malloc(storage->room), storage->room);
        g_ptr_array_add(storage->blocks, storage->next);
    }
    void *copy = memcpy(storage->next, data, size);
    storage->next += padded;
    storage->room -= padded;
    return copy;
}

static const void *share(Trace *trace, GHashTable *known, const void *data, size_t size)
{
    void *kept = g_hash_table_lookup(known, data);
    if (!kept)
        g_hash_table_add(known, kept = trace_keep(trace, data, size));
    return kept;
}

const char *trace_string(Trace *trace, const char *text)
{
    return text ? share(trace, trace->storage->strings, text, strlen(text) + 1) : NULL;
}

const Request *trace_request(Trace *trace, const Request *request)
{
    Request copy = *request;
    const char **texts[] = {&copy.constraint, &copy.prefer, &copy.nodelist, &copy.exclude};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = trace_string(trace, *texts[i]);
    return share(trace, trace->storage->requests, &copy, sizeof copy);
}

const Terms *trace_terms(Trace *trace, const Terms *terms)
{
    Terms copy = *terms;
    const char **texts[] = {&copy.user,      &copy.account,  &copy.qos,       &copy.reservation,
                            &copy.partition, &copy.licenses, &copy.dependency};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = trace_string(trace, *texts[i]);
    return share(trace, trace->storage->terms, &copy, sizeof copy);
}

/* Only digits that would be printed the same again. */
static bool take_number(const char **at, int max_digits, int64_t *number)
{
    const char *digits = *at;
    for (*number = 0; g_ascii_isdigit(**at) && *at - digits < max_digits; ++*at)
        *number = *number * 10 + (**at - '0');
    return *at > digits && (*digits != '0' || *at == digits + 1);
}

static bool parse_job_id(const char *text, JobId *id)
{
    if (!take_number(&text, 18, &id->number))
        return false;
    if (!*text)
        return true;
    char mark = *text++;
    int64_t part;
    if (!take_number(&text, 9, &part) || *text || (mark != '_' && mark != '+'))
        return false;
    *(mark == '_' ? &id->task : &id->component) = (int)part;
    return true;
}

JobId trace_job_id(Trace *trace, const char *text)
{
    /* Made-up numbers lie above every real one, so that the two kinds can share a trace. */
    const int64_t first_made_up = INT64_C(1) << 60;
    JobId id = {.task = NOT_A_PART, .component = NOT_A_PART};
    if (parse_job_id(text, &id))
        return id;
    GHashTable *numbers = trace->storage->id_numbers;
    id.text = trace_string(trace, text);
    guint ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, id.text));
    if (!ordinal) {
        ordinal = g_hash_table_size(numbers) + 1;
        g_hash_table_insert(numbers, (void *)id.text, GUINT_TO_POINTER(ordinal));
    }
    id.number = first_made_up + ordinal;
    return id;
}

bool make_room(void *pointer, size_t item_size, int *capacity, int needed, GError **error)
{
    if (needed <= *capacity)
        return true;
    /* Memory that is never touched costs nothing, but moving huge pages splits them. */
    int ample = needed < 1 << 18 ? 8 * needed : needed + needed / 2;
    void *items;
    memcpy(&items, pointer, sizeof items);
    if (!(items = g_try_realloc_n(items, ample, item_size)))
        return fail(error, "there is not enough memory for %d jobs", needed);
    memcpy(pointer, &items, sizeof items);
    prefer_huge_pages(items, ample * item_size);
    *capacity = ample;
    return true;
}

Job *trace_extend(Trace *trace, int count, GError **error)
{
    int needed = trace->job_count + count;
    if (needed > MAX_JOBS) {
        fail(error, "the trace has more than %d jobs, the limit", MAX_JOBS);
        return NULL;
    }
    if (needed > TASK_ALLOWANCE + (int64_t)MAX_MEAN_TASKS * ++trace->storage->extensions) {
        fail(error, "the arrays so far have over %d tasks, and over %d a submission: the limit",
             TASK_ALLOWANCE, MAX_MEAN_TASKS);
        return NULL;
    }
    if (!make_room(&trace->jobs, sizeof(Job), &trace->storage->capacity, needed, error))
        return NULL;
    trace->job_count = needed;
    return trace->jobs + needed - count;
}

/* Slurm numbers jobs as they arrive, so the id settles the order within a second. */
static int by_submission(const void *first, const void *second, G_GNUC_UNUSED void *unused)
{
    const Job *a = first, *b = second;
    if (a->submit != b->submit)
        return a->submit < b->submit ? -1 : 1;
    if (a->id.number != b->id.number)
        return a->id.number < b->id.number ? -1 : 1;
    return a->id.task != b->id.task ? a->id.task - b->id.task : a->id.component - b->id.component;
}

void trace_sort(Trace *trace)
{
    for (int i = 1; i < trace->job_count; i++)
        if (by_submission(&trace->jobs[i - 1], &trace->jobs[i], NULL) > 0) {
            g_qsort_with_data(trace->jobs, trace->job_count, sizeof(Job), by_submission, NULL);
            return;
        }
}

bool trace_has_starts(const Trace *trace)
{
    for (int i = 0; i < trace->job_count; i++)
        if (trace->jobs[i].history && trace->jobs[i].history->start != TIME_NEVER)
            return true;
    return false;
}
