#include "model/notes.h"

static void note_free(void *data)
{
    Note *note = data;
    g_free(note->text);
    g_free(note);
}

Notes *notes_new(void)
{
    Notes *notes = g_new(Notes, 1);
    notes->list = g_ptr_array_new_with_free_func(note_free);
    notes->by_text = g_hash_table_new(g_str_hash, g_str_equal);
    return notes;
}

void notes_free(Notes *notes)
{
    g_hash_table_unref(notes->by_text);
    g_ptr_array_unref(notes->list);
    g_free(notes);
}

Note *notes_add(Notes *notes, NoteKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    Note *note = g_hash_table_lookup(notes->by_text, text);
    if (!note) {
        note = g_new(Note, 1);
        *note = (Note){.kind = kind, .text = g_steal_pointer(&text)};
        g_ptr_array_add(notes->list, note);
        g_hash_table_insert(notes->by_text, note->text, note);
    }
    note->count++;
    return note;
}

const char *note_kind_name(NoteKind kind)
{
    static const char *const names[] = {"assumed", "skipped", "not modelled", "doubt"};
    return names[kind];
}
