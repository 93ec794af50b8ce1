#include "explain/explain.h"

#include <ctype.h>
#include <string.h>

#include "base/system.h"
#include "edit/rules.h"
#include "hazard/catalogue.h"
#include "ir/word.h"
#include "timing/stalls.h"

typedef struct Kind {
    const char *name, *heading;
    const char *lead; /* what the cause is the rest of */
} Kind;

static const Kind stall = {"stall", "Stalls", ""}, hazard = {"hazard", "Hazards", ""};
static const Kind advice = {"advice", "Advice and budgets", ""};
static const Kind hold = {"hold", "Why --opt leaves code alone",
                          "--opt leaves an instruction as written when "};
static const Kind rewrite = {"rewrite", "Rewrites", "This rule of --opt "};
static const Kind fault = {"fault", "Faults that --run finds", ""};
static const Kind left_stall = {"why a stall stays", "Why a stall stays", ""};
static const Kind doubt = {"assumption", "What a proof may assume", ""};
static const Kind message = {"diagnostic", "Other diagnostics", ""};

/* Any part of the explanation but its name and cause may be NULL. */
typedef struct Entry {
    const Kind *kind;
    Explanation words;
} Entry;

typedef VEC(Entry) Entries;

static const Entry others[] = {
#define WAIT(id, why, remedy) {&left_stall, {.name = (id), .cause = (why), .fix = (remedy)}},
#include "waits.def"
#undef WAIT
#define DOUBT(id, what, remedy) {&doubt, {.name = (id), .cause = (what), .fix = (remedy)}},
#include "doubts.def"
#undef DOUBT
#define DIAGNOSTIC(id, meaning) {&message, {.name = (id), .cause = (meaning)}},
#include "diagnostics.def"
#undef DIAGNOSTIC
};

/* Those of one kind are together. */
static Entries all_entries(Arena *arena)
{
    Entries all = {0};
    for (const StallWords *row = stall_words; row < stall_words + STALL_CAUSE_COUNT; row++)
        VEC_PUSH(arena, all,
                 (Entry){&stall, {row->name, row->fix, row->cause, row->example, row->evidence}});
    for (FindingId id = 0; id < FIRST_FAULT; id++)
        VEC_PUSH(arena, all, (Entry){id <= LAST_HAZARD ? &hazard : &advice, hazard_catalogue[id]});
    for (const HeldText *held = &held_texts[HELD_NONE + 1]; held < held_texts + HELD_COUNT; held++)
        VEC_PUSH(arena, all,
                 (Entry){&hold, {.name = held->name, .cause = held->reason, .fix = held->remedy}});
    for (unsigned id = 0; id < RULE_COUNT; id++)
        if (!id || strcmp(rule_name(id), rule_name(id - 1)) != 0)
            VEC_PUSH(arena, all,
                     (Entry){&rewrite, {.name = rule_name(id), .cause = rule_reason(id)}});
    for (FindingId id = FIRST_FAULT; id < FINDING_COUNT; id++)
        VEC_PUSH(arena, all, (Entry){&fault, hazard_catalogue[id]});
    for (size_t i = 0; i < COUNT_OF(others); i++)
        VEC_PUSH(arena, all, others[i]);
    return all;
}

static void print_sentences(Arena *arena, const Text *text, const char *lead, const char *body)
{
    const char *stop = body[strlen(body) - 1] == '.' ? "" : ".";
    char *words = arena_printf(arena, "%s%s%s", lead, body, stop);
    if (*stop) /* a phrase; whole sentences may start with a mnemonic */
        words[0] = (char)toupper((unsigned char)words[0]);
    text_wrap(text, 2, 2, words);
}

static void print_section(Arena *arena, const Text *text, const char *heading, const char *body)
{
    if (!body)
        return;
    text_heading(text, heading);
    print_sentences(arena, text, "", body);
}

static void print_entry(Arena *arena, const Text *text, const Entry *entry)
{
    const Explanation *words = &entry->words;
    text_paint(text, PAINT_BOLD, "%s", words->name);
    fprintf(text->out, " (%s)\n\n", entry->kind->name);
    print_sentences(arena, text, entry->kind->lead, words->cause);
    if (words->example)
        text_heading(text, "Example");
    for (const char *line = words->example; line && *line;) {
        size_t length = strcspn(line, "\n");
        fprintf(text->out, "    %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
    print_section(arena, text, "Fix", words->fix);
    print_section(arena, text, "Evidence", words->evidence);
    if (words->evidence &&
        (strstr(words->evidence, "manual") || strstr(words->evidence, "bug notes"))) {
        fputc('\n', text->out);
        text_wrap(text, 2, 2,
                  "The manual is Atari's Jaguar Technical Reference Manual, revision 8. The bug "
                  "notes are its Hardware Bugs & Warnings, April 1995.");
    }
}

bool explain_word(Arena *arena, const Text *text, const char *name)
{
    Entries all = all_entries(arena);
    bool found = false;
    VEC_EACH(const Entry, entry, all) {
        if (!text_equal_folded(name, entry->words.name))
            continue;
        if (found)
            fputc('\n', text->out);
        print_entry(arena, text, entry);
        found = true;
    }
    return found;
}

void explain_list(Arena *arena, const Text *text)
{
    enum { COLUMNS = 3, COLUMN_WIDTH = 24 };
    Entries all = all_entries(arena);
    fputs("jagas --explain ID describes any of these.\n", text->out);
    for (uint32_t i = 0, column = 0; i < all.count; i++) {
        if (!i || all.at[i].kind != all.at[i - 1].kind)
            text_heading(text, all.at[i].kind->heading);
        if (++column == COLUMNS || i + 1 == all.count || all.at[i + 1].kind != all.at[i].kind)
            column = 0;
        fprintf(text->out, "  %-*s%s", column ? COLUMN_WIDTH : 0, all.at[i].words.name,
                column ? "" : "\n");
    }
}

bool explain_is_diagnostic(const char *name)
{
    for (const Entry *entry = others; entry < others + COUNT_OF(others); entry++)
        if (entry->kind == &message && text_equal_folded(name, entry->words.name))
            return true;
    return finding_named(name) != FINDING_COUNT;
}
