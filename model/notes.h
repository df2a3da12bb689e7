/* What a reader or a run assumed, skipped or could not model. Each text is kept once, counted. */
#pragma once

#include "model/base.h"

typedef enum {
    NOTE_ASSUMED,
    NOTE_SKIPPED,
    NOTE_NOT_MODELLED,
    NOTE_DOUBT /* the results may be wrong for it, so it leads the findings */
} NoteKind;

typedef struct {
    NoteKind kind;
    char *text;
    int64_t count;
} Note;

typedef struct {
    GPtrArray *list; /* of Note, in the order first met */
    GHashTable *by_text;
} Notes;

Notes *notes_new(void);
void notes_free(Notes *notes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notes, notes_free)

/* Returns the note, so that a hot loop can raise its count without formatting the text again. */
Note *notes_add(Notes *notes, NoteKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

const char *note_kind_name(NoteKind kind);
