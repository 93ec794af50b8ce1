#include "term/words.h"

#include <string.h>

#include "program/register_name.h"

const char *text_statement(Arena *arena, const Item *item, bool with_comment)
{
    const Stmt *stmt = item->stmt;
    if (item->inserted)
        return with_comment ? "nop ; inserted before the movei" : "nop";
    if (!stmt || !stmt->code.length) {
        char spelled[RISC_TEXT_SIZE];
        risc_format(item->insn, item->address, spelled);
        return arena_printf(arena, "%s", spelled);
    }
    const char *text = stmt->where.text;
    uint32_t end = with_comment ? stmt->where.length : stmt->code.start + stmt->code.length;
    while (end > stmt->code.start && (text[end - 1] == ' ' || text[end - 1] == '\t'))
        end--;
    return arena_string(arena, text + stmt->code.start, end - stmt->code.start);
}

const char *text_file_name(const Location *where)
{
    const char *name = where->file ? where->file : "";
    for (const char *c = name; *c; c++)
        if (*c == '/' || *c == '\\')
            name = c + 1;
    return name;
}

const char *text_place(Arena *arena, const Location *where)
{
    return arena_printf(arena, "%s:%u", text_file_name(where), (unsigned)where->line);
}

static bool same_file(const Location *a, const Location *b)
{
    return a->file && b->file && !strcmp(a->file, b->file);
}

static bool same_context(const Location *a, const Location *b)
{
    if (!same_file(a, b))
        return false;
    for (; a->parent && b->parent && a->parent != b->parent; a = a->parent, b = b->parent)
        if (a->parent->line != b->parent->line || !same_file(a->parent, b->parent))
            return false;
    return a->parent == b->parent;
}

const char *text_context(Arena *arena, const Location *where, const Location *last)
{
    enum { MAX_LINKS = 4 };
    if (last ? same_context(where, last) : !where->parent)
        return NULL;
    const char *words = text_file_name(where);
    unsigned links = 0;
    for (const Location *link = where; link->parent && links++ < MAX_LINKS; link = link->parent) {
        const char *place = text_place(arena, link->parent);
        if (link->via == VIA_MACRO)
            words = arena_printf(arena, "%s, in macro %s from %s", words, link->macro, place);
        else
            words = arena_printf(arena, "%s, %s at %s", words,
                                 link->via == VIA_REPEAT ? "repeated" : "included", place);
    }
    return words;
}

/* The line in a macro that was called from outside any other, or NULL. */
static const Location *outermost_expansion(const Location *where)
{
    const Location *found = NULL;
    for (; where->parent; where = where->parent)
        if (where->via == VIA_MACRO)
            found = where;
    return found;
}

static const char *near_place(Arena *arena, const Location *where, const Location *from)
{
    if (from && same_file(where, from))
        return arena_printf(arena, "line %u", (unsigned)where->line);
    return text_place(arena, where);
}

const char *text_place_from(Arena *arena, const Location *where, const Location *from)
{
    const Location *expansion = outermost_expansion(where);
    const char *place = near_place(arena, where, from);
    if (!expansion || (from && same_context(where, from)))
        return place;
    return arena_printf(arena, "%s in %s at %s", place, expansion->macro,
                        near_place(arena, expansion->parent, from ? from : where));
}

const char *text_called_place(Arena *arena, const Location *where)
{
    return text_place_from(arena, where, NULL);
}

const char *text_stall(Arena *arena, const Program *program, const Stall *stall, uint32_t item)
{
    const char *words = stall_name((StallCause)stall->cause);
    if (stall->culprit == NO_INDEX)
        return words;
    const Item *culprit = &program->items.at[stall->culprit];
    const char *mnemonic = culprit->kind == ITEM_INSN ? risc_info(culprit->insn)->mnemonic : "data";
    const char *place = text_place_from(arena, &culprit->where, &program->items.at[item].where);
    if (stall->reg == NO_REGISTER)
        return arena_printf(arena, "%s: %s, %s", words, mnemonic, place);
    return arena_printf(arena, "%s: %s from %s, %s", words,
                        register_name_at(arena, program, item, stall->culprit, stall->reg),
                        mnemonic, place);
}
