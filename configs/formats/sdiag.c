/* The output of sdiag: lines of "label: number", kept under "Section/label". */
#include "configs/formats/formats.h"

static bool visit_line(Reader *reader, char *line, Place place, void *state)
{
    const char **section = state;
    if (g_ascii_isupper(*line))
        *section = g_str_has_prefix(line, "Backfill") ? "Backfill"
                   : g_str_has_prefix(line, "Remote Procedure Call statistics by message") ? "RPC"
                                                                                           : NULL;
    const char *average = strstr(line, "ave_time:");
    char *colon = strchr(average ? average : line, ':');
    if (!*section || !colon)
        return true;
    *colon = '\0';
    if (average)
        line[strcspn(line, "(")] = '\0';
    return reader_set(reader, reader->diagnosis,
                      reader_format(reader, "%s/%s", *section, g_strstrip(line)), colon + 1, place);
}

bool sdiag_read(Reader *reader, const ConfigFile *file)
{
    const char *section = NULL;
    reader->diagnosis = reader_record(reader, "sdiag", file_start(file));
    return lines_visit(reader, file, visit_line, &section);
}
