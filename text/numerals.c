#include "text/numerals.h"

#include <string.h>

enum { GROUP_DIGITS = 3 };

typedef struct {
    int groups;      /* of three digits, each after the same mark */
    char mark;       /* its first byte */
    const char *end; /* of the last group, or of the first digits if there is none */
} DigitGroups;

static const char *skip_digits(const char *at)
{
    while (g_ascii_isdigit(*at))
        at++;
    return at;
}

/* The bytes of the mark at `at`, or 0. The last three are no-break spaces and a curly quote. */
static size_t mark_width(const char *at)
{
    static const char *const marks[] = {".", ",", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (*at == *marks[i] && g_str_has_prefix(at, marks[i]))
            return strlen(marks[i]);
    return 0;
}

static DigitGroups find_groups(const char *text)
{
    const char *mark = skip_digits(text);
    DigitGroups grouping = {.mark = *mark, .end = mark};
    bool may_lead = *mark && mark > text && mark - text <= GROUP_DIGITS && *text != '0';
    size_t width = may_lead ? mark_width(mark) : 0;
    while (width && !strncmp(grouping.end, mark, width) &&
           skip_digits(grouping.end + width) == grouping.end + width + GROUP_DIGITS) {
        grouping.end += width + GROUP_DIGITS;
        grouping.groups++;
    }
    return grouping;
}

bool has_thousands(const char *text)
{
    DigitGroups grouping = find_groups(text);
    return grouping.groups && !*grouping.end;
}

static bool is_fraction(const char *at)
{
    return (*at == '.' || *at == ',') && g_ascii_isdigit(at[1]) && !*skip_digits(at + 1);
}

/* A file with decimal commas has semicolons between its cells, but so may any other. */
Numerals numerals_begin(char delimiter, bool whole)
{
    if (delimiter == ';')
        return whole ? (Numerals){MARK_THOUSANDS, MARK_DECIMAL} : (Numerals){0};
    return (Numerals){whole ? MARK_UNKNOWN : MARK_DECIMAL,
                      delimiter == ',' ? MARK_THOUSANDS : MARK_UNKNOWN};
}

/* A point and a comma never mean the same. Other marks only ever part thousands. */
static void learn(Numerals *numerals, char mark, MarkUse use)
{
    MarkUse other = use == MARK_DECIMAL ? MARK_THOUSANDS : MARK_DECIMAL;
    if (mark == '.' || mark == ',')
        *numerals = mark == '.' ? (Numerals){use, other} : (Numerals){other, use};
}

static MarkUse use_of(const Numerals *numerals, const DigitGroups *grouping, bool whole)
{
    const char *last_group = grouping->end - GROUP_DIGITS;
    if (grouping->groups > 1 || *grouping->end || !strchr(".,", grouping->mark) ||
        (whole && !g_str_equal(last_group, "000")))
        return MARK_THOUSANDS;
    return grouping->mark == '.' ? numerals->point : numerals->comma;
}

/* A fraction of 0 goes too. */
static void rewrite(char *text, const char *fraction)
{
    char *to = text;
    for (const char *from = text; from < fraction; from++)
        if (g_ascii_isdigit(*from))
            *to++ = *from;
    if (*fraction && fraction[1 + strspn(fraction + 1, "0")]) {
        *to++ = '.';
        for (const char *from = fraction + 1; *from; from++)
            *to++ = *from;
    }
    *to = '\0';
}

bool numerals_respell(Numerals *numerals, char *text, bool whole)
{
    DigitGroups grouping = find_groups(text);
    const char *fraction = grouping.end;
    bool is_marked = *fraction ? fraction > text && is_fraction(fraction) : grouping.groups > 0;
    if (!is_marked || (grouping.groups && *fraction == grouping.mark))
        return true;
    MarkUse use = grouping.groups ? use_of(numerals, &grouping, whole) : MARK_DECIMAL;
    if (use == MARK_UNKNOWN)
        return false;
    learn(numerals, grouping.mark, use);
    rewrite(text, use == MARK_DECIMAL ? skip_digits(text) : fraction);
    return true;
}
