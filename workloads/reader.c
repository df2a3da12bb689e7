#include "workloads/reader.h"

#include <string.h>

JobId reader_next_id(JobReader *reader)
{
    return (JobId){.number = ++reader->ordinal, .task = NOT_A_PART, .component = NOT_A_PART};
}

const char *reader_user(JobReader *reader, int number)
{
    if (number == NO_USER) {
        if (!reader->no_user)
            reader->no_user = trace_string(reader->trace, "unknown");
        return reader->no_user;
    }
    g_autofree char *name = g_strdup_printf("u%d", number);
    return trace_string(reader->trace, name);
}

void reader_count(JobReader *reader, Note **note, NoteKind kind, const char *text)
{
    if (*note)
        (*note)->count++;
    else
        *note = notes_add(reader->trace->notes, kind, "%s", text);
}

char *first_line_of(const char *text, char comment)
{
    for (;; text += strcspn(text, "\r\n")) {
        text += strspn(text, " \t\r\n");
        if (*text != comment)
            return g_strndup(text, strcspn(text, "\r\n"));
    }
}
