#include "support/rewrite.h"

#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "support/harness.h"

enum { SAME_LINE = 4000 };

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
static const Program *assemble_without(Arena *arena, const Lines *lines, char sign, uint32_t nops)
{
    Bytes text = {0};
    VEC_EACH(Line, line, *lines) {
        if (strcmp(line->text, "pad") == 0)
            bytes_printf(arena, &text, nops ? " dcb.w %u,$E400\n" : "\n", (unsigned)nops);
        else
            bytes_printf(arena, &text, " %s\n", line->sign == sign ? "" : line->text);
    }
    bytes_append(arena, &text, "", 1);
    return test_program(arena, (const char *)text.at);
}

static int likeness(const Lines *lines, uint32_t old, uint32_t now)
{
    const Line *a = &lines->at[old - 1], *b = &lines->at[now - 1];
    int nearness = 1000 - abs((int)old - (int)now);
    if (old == now || b->sign != '+')
        return old == now ? SAME_LINE : 0;
    if (strcmp(a->text, b->text) == 0)
        return (a->sign == '-' ? 3000 : 2000) + nearness;
    return a->sign == '-' && strncmp(a->text, b->text, strcspn(a->text, " ") + 1) == 0 ? nearness
                                                                                       : 0;
}

/* Items that one line makes, as under .rept, are taken in turn. */
static uint32_t origin_of(const Program *before, const Lines *lines, const Item *item,
                          uint32_t last)
{
    uint32_t origin = NO_INDEX;
    int best = 0;
    for (uint32_t n = 0; n < before->items.count && item->kind != ITEM_END && best < SAME_LINE;
         n++) {
        uint32_t index = (last + 1 + n) % before->items.count;
        const Item *old = &before->items.at[index];
        int score = old->kind == item->kind && old->inserted == item->inserted
                        ? likeness(lines, old->where.line, item->where.line)
                        : 0;
        if (score > best) {
            best = score;
            origin = index;
        }
    }
    return origin;
}

Rewrite rewrite_assemble(Arena *arena, Promise promise, const char *patch)
{
    Lines lines = {0};
    bool dsp = strncmp(patch, ".dsp", 4) == 0;
    split(arena, &lines, dsp ? "FLAGS equ $F1A100" : "FLAGS equ $F02100", ' ');
    split(arena, &lines, "CTRL equ FLAGS+$14 | HIDATA equ FLAGS+$18 | REMAIN equ FLAGS+$1C", ' ');
    if (patch[0] != '.')
        split(arena, &lines, ".gpu | .org $F03000", ' ');
    split(arena, &lines, patch, ' ');
    if (!strstr(patch, "| pad"))
        split(arena, &lines, "pad", ' ');
    Rewrite rewrite = {assemble_without(arena, &lines, '+', 0),
                       assemble_without(arena, &lines, '-', 0),
                       .options = {.level = promise > LEVEL_3 ? 2 : (int)promise,
                                   .max_size = promise == LEVEL_3 ? 2048 : 0,
                                   .prefer_size = promise == SHRINKING}};
    int32_t slack = 0;
    for (uint32_t n = 0; n < rewrite.before->blocks.count && n < rewrite.after->blocks.count; n++)
        slack += (int32_t)(rewrite.before->blocks.at[n].size - rewrite.after->blocks.at[n].size);
    slack = slack < 0 && promise == LEVEL_3 ? slack & 7 : promise <= LEVEL_3 ? slack : 0;
    if (slack > 0)
        rewrite.after = assemble_without(arena, &lines, '-', (uint32_t)slack / 2);
    uint32_t last = NO_INDEX;
    VEC_EACH(Item, item, rewrite.after->items) {
        item->origin = origin_of(rewrite.before, &lines, item, last);
        last = item->origin == NO_INDEX ? last : item->origin;
    }
    return rewrite;
}

static void expect(Promise promise, const char *reason, const char *doubt, const char *patch)
{
    Arena arena = {0};
    Rewrite rewrite = rewrite_assemble(&arena, promise, patch);
    Verdict verdict =
        check_close(check_open(&arena, rewrite.before, &rewrite.options), rewrite.after);
    const char *refusals = "", *doubts = "";
    VEC_EACH(Refusal, refusal, verdict.refusals) {
        assert_true(refusal->item < rewrite.before->items.count);
        refusals = arena_printf(&arena, "%s%s\n", refusals, refusal->reason);
    }
    VEC_EACH(Assumed, assumed, verdict.assumed)
        doubts = arena_printf(&arena, "%s%s\n", doubts, assumed->kind);
    bool right = reason ? *refusals && strstr(refusals, reason) : !*refusals;
    if (doubt)
        right &= *doubt ? strstr(doubts, doubt) != NULL : !*doubts;
    if (!right)
        print_error("%s\nwanted: %s\ngot: %s%s\n", patch, reason ? reason : "a proof", refusals,
                    doubts);
    arena_free(&arena);
    assert_true(right);
}

void assert_proven(Promise promise, const char *patch)
{
    expect(promise, NULL, NULL, patch);
}

void assert_assumed(Promise promise, const char *kind, const char *patch)
{
    expect(promise, NULL, kind, patch);
}

void assert_refused(Promise promise, const char *reason, const char *patch)
{
    expect(promise, reason, NULL, patch);
}
