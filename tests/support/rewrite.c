#include "support/rewrite.h"

#include <stdlib.h>
#include <string.h>

#include "support/harness.h"

typedef struct Line {
    char sign;
    const char *text;
} Line;

typedef VEC(Line) Lines;

static void split(Arena *arena, Lines *lines, const char *patch, char sign)
{
    while (*patch) {
        patch += strspn(patch, " ");
        Line line = {sign, NULL};
        if (*patch == '-' || *patch == '+')
            line.sign = *patch++;
        size_t length = strcspn(patch, "|\n"), used = length;
        while (used && patch[used - 1] == ' ')
            used--;
        line.text = arena_string(arena, patch, used);
        if (strcmp(line.text, "stop") == 0)
            split(arena, lines, "movei #CTRL,r28 | moveq #0,r29 | store r29,(r28) | nop | nop",
                  line.sign);
        else
            VEC_PUSH(arena, *lines, line);
        patch += length + (patch[length] != '\0');
    }
}

/* Both programs have every line, so that a line's number names it in either. */
static const Program *assemble_without(Arena *arena, const Lines *lines, char sign)
{
    const char *text = "";
    VEC_EACH(Line, line, *lines)
        text = arena_printf(arena, "%s %s\n", text, line->sign == sign ? "" : line->text);
    return test_program(arena, text);
}

static int likeness(const Lines *lines, uint32_t old, uint32_t now)
{
    const Line *a = &lines->at[old - 1], *b = &lines->at[now - 1];
    int nearness = 1000 - abs((int)old - (int)now);
    if (old == now || b->sign != '+')
        return old == now ? 4000 : 0;
    if (strcmp(a->text, b->text) == 0)
        return (a->sign == '-' ? 3000 : 2000) + nearness;
    return a->sign == '-' && strncmp(a->text, b->text, strcspn(a->text, " ") + 1) == 0 ? nearness
                                                                                       : 0;
}

static uint32_t origin_of(const Program *before, const Lines *lines, const Item *item)
{
    uint32_t origin = NO_INDEX;
    int best = 0;
    VEC_EACH(Item, old, before->items) {
        int score =
            old->kind == item->kind && old->inserted == item->inserted && item->kind != ITEM_END
                ? likeness(lines, old->where.line, item->where.line)
                : 0;
        if (score > best) {
            best = score;
            origin = (uint32_t)(old - before->items.at);
        }
    }
    return origin;
}

Rewrite rewrite_assemble(Arena *arena, const char *patch)
{
    Lines lines = {0};
    bool dsp = strncmp(patch, ".dsp", 4) == 0;
    split(arena, &lines, dsp ? "FLAGS equ $F1A100" : "FLAGS equ $F02100", ' ');
    split(arena, &lines, "CTRL equ FLAGS+$14 | HIDATA equ FLAGS+$18 | REMAIN equ FLAGS+$1C", ' ');
    if (patch[0] != '.')
        split(arena, &lines, ".gpu | .org $F03000", ' ');
    split(arena, &lines, patch, ' ');
    Rewrite rewrite = {assemble_without(arena, &lines, '+'), assemble_without(arena, &lines, '-')};
    VEC_EACH(Item, item, rewrite.after->items)
        item->origin = origin_of(rewrite.before, &lines, item);
    return rewrite;
}

/* The reasons, one a line. */
static const char *refusals_of(Arena *arena, int level, const char *patch)
{
    Rewrite rewrite = rewrite_assemble(arena, patch);
    CheckOptions options = {level, level == 3 ? 2048 : 0};
    Verdict verdict = check_program(arena, rewrite.before, rewrite.after, &options);
    const char *text = "";
    VEC_EACH(Refusal, refusal, verdict.refusals)
        text = arena_printf(arena, "%s%s\n", text, refusal->reason);
    return text;
}

static void expect(int level, const char *reason, const char *patch)
{
    Arena arena = {0};
    const char *refusals = refusals_of(&arena, level, patch);
    bool right = reason ? *refusals && strstr(refusals, reason) : !*refusals;
    if (!right)
        print_error("%s\nwanted: %s\ngot: %s\n", patch, reason ? reason : "a proof", refusals);
    arena_free(&arena);
    assert_true(right);
}

void assert_proven(int level, const char *patch)
{
    expect(level, NULL, patch);
}

void assert_refused(int level, const char *reason, const char *patch)
{
    expect(level, reason, patch);
}
