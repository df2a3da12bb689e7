#include "workloads/reader.h"

#include <string.h>

JobId reader_next_id(Reader *reader)
{
    return (JobId){.number = ++reader->ordinal, .task = NOT_A_PART, .component = NOT_A_PART};
}

static const char *stand_in(Reader *reader, int number)
{
    const Site *site = reader->source->site;
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    for (int i = 0;
         site && site->accounts.enforce_associations && i < site->accounts.association_count; i++) {
        const Association *association = &site->accounts.associations[i];
        if (association->user && association->is_default && !g_str_equal(association->user, "root"))
            g_ptr_array_add(users, (void *)association->user);
    }
    if (!users->len)
        return NULL;
    notes_add(reader->trace->notes, NOTE_ASSUMED,
              "the site's users stand in for those that the trace does not name");
    return users->pdata[MAX(number - 1, 0) % users->len];
}

const char *reader_user(Reader *reader, int number)
{
    if (number == NO_USER && reader->no_user)
        return reader->no_user;
    g_autofree char *made_up =
        number == NO_USER ? g_strdup("unknown") : g_strdup_printf("u%d", number);
    const char *own = stand_in(reader, number);
    const char *name = trace_string(reader->trace, own ? own : made_up);
    if (number == NO_USER)
        reader->no_user = name;
    return name;
}

void reader_count(Reader *reader, Note **note, NoteKind kind, const char *text)
{
    if (*note)
        (*note)->count++;
    else
        *note = notes_add(reader->trace->notes, kind, "%s", text);
}

bool blame_line(const Input *input, int line, GError **error)
{
    g_prefix_error(error, "%s:%d: ", input_name(input), line);
    return false;
}

char *first_line_of(const char *text, char comment)
{
    for (;; text += strcspn(text, "\r\n")) {
        text += strspn(text, " \t\r\n");
        if (*text != comment)
            return g_strndup(text, strcspn(text, "\r\n"));
    }
}

bool input_ended(GError *fault, GError **error)
{
    if (!fault)
        return true;
    g_propagate_error(error, fault);
    return false;
}
