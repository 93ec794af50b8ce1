/* r0-r9 hold data. r14, r15 and r20 point into local RAM and r21 into main RAM; r22 and r23 count
 * loops, r24 and r25 hold their heads, r26 a return address and r27 any other. */
#include "support/random_program.h"

#include <stdbool.h>
#include <string.h>

#include "isa/chip.h"

enum { DATA_REGISTERS = 10, LOOP_DEPTH = 2 };

typedef struct Writer {
    Arena *arena;
    Dice dice;
    Chip chip;
    uint32_t labels, registers;
    VEC(char) text;
} Writer;

uint32_t dice_bits(Dice *dice)
{
    dice->state = dice->state * 6364136223846793005U + 1442695040888963407U;
    uint32_t bits = (uint32_t)(dice->state >> 32);
    return bits ^ bits >> 15;
}

uint32_t dice_roll(Dice *dice, uint32_t sides)
{
    return dice_bits(dice) % sides;
}

static void PRINTF_LIKE(2, 3) emit(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(writer->arena, format, arguments);
    va_end(arguments);
    for (; *text; text++)
        VEC_PUSH(writer->arena, writer->text, *text);
    VEC_PUSH(writer->arena, writer->text, '\n');
}

static unsigned roll(Writer *writer, uint32_t sides)
{
    return dice_roll(&writer->dice, sides);
}

#define PICK(writer, names) (names)[roll(writer, COUNT_OF(names))]

static void emit_arithmetic(Writer *writer)
{
    static const char *const pairs[] = {"add", "add",  "sub",  "and",   "or",     "xor",
                                        "cmp", "mult", "sh",   "imult", "moveta", "movefa",
                                        "ror", "move", "move", "sha",   "mtoi"};
    static const char *const quick[] = {"addq", "addqt", "subq",  "subqt", "shlq", "shrq",
                                        "rorq", "sharq", "moveq", "btst",  "bset", "bclr"};
    static const char *const single[] = {"neg", "not", "abs"};
    unsigned kind = roll(writer, 10), s = roll(writer, writer->registers);
    unsigned d = roll(writer, writer->registers), constant = 1 + roll(writer, 31);
    if (kind < 5)
        emit(writer, " %s r%u,r%u", PICK(writer, pairs), s, d);
    else if (kind < 8)
        emit(writer, " %s #%u,r%u", PICK(writer, quick), constant, d);
    else if (kind == 8)
        emit(writer, " %s r%u", PICK(writer, single), d);
    else
        emit(writer, " cmpq #%u,r%u", constant % 2, d);
}

static void emit_access(Writer *writer)
{
    static const char *const places[] = {"r14", "r14+1", "r15+2", "r15", "r20", "r21"};
    const char *place = PICK(writer, places);
    unsigned data = roll(writer, writer->registers), kind = roll(writer, 8);
    if (kind < 3)
        emit(writer, " store r%u,(%s)", data, place);
    else
        emit(writer, " load (%s),r%u", place, data);
    if (kind > 4)
        emit(writer, " or r%u,r%u", data, data);
    if (place[1] == '2' && kind % 2)
        emit(writer, " addq #4,%s", place);
}

static void emit_plain(Writer *writer, unsigned count)
{
    while (count--) {
        unsigned kind = roll(writer, 24), s = roll(writer, writer->registers);
        unsigned d = roll(writer, writer->registers);
        if (kind < 5)
            emit_access(writer);
        else if (kind == 5)
            emit(writer, " movei #%u,r%u", dice_bits(&writer->dice) >> (s % 4 * 9), d);
        else if (kind == 6)
            emit(writer, " div r%u,r%u\n or r%u,r%u\n nop\n moveq #1,r%u", s, d, d, d, s % 2 * d);
        else if (kind == 7)
            emit(writer, " imultn r%u,r%u\n imacn r%u,r1\n resmac r%u", s, d, d, s);
        else if (kind == 8)
            emit(writer, " add r%u,r%u\n addc r1,r%u", s, d, s);
        else if (kind == 9)
            emit(writer, " nop");
        else
            emit_arithmetic(writer);
    }
}

static void emit_slot(Writer *writer)
{
    if (roll(writer, 3))
        emit(writer, " nop");
    else
        emit_arithmetic(writer);
}

static void emit_branch(Writer *writer)
{
    static const char *const conditions[] = {"eq", "ne", "pl", "mi", "cc", "cs", "hi"};
    unsigned label = writer->labels++, s = roll(writer, writer->registers);
    unsigned d = roll(writer, writer->registers), arms = roll(writer, 3);
    emit(writer, " cmp r%u,r%u\n jr %s,.else%u", s, d, PICK(writer, conditions), label);
    emit_slot(writer);
    emit_plain(writer, 1 + roll(writer, 2));
    if (arms == 0)
        emit(writer, " jr .end%u\n nop", label);
    emit(writer, ".else%u:", label);
    if (arms == 0)
        emit_plain(writer, 1 + roll(writer, 2));
    emit(writer, ".end%u:", label);
}

static void emit_body(Writer *writer, unsigned parts, unsigned depth);

static void emit_loop(Writer *writer, unsigned depth)
{
    unsigned label = writer->labels++, counter = 22 + depth, head = 24 + depth;
    if (roll(writer, 4))
        emit(writer, " moveq #%u,r%u", 1 + roll(writer, 8), counter);
    else
        emit(writer, " move r1,r%u\n shrq #30,r%u\n addq #1,r%u", counter, counter, counter);
    emit(writer, " movei #.loop%u,r%u\n.loop%u:", label, head, label);
    emit_body(writer, 1 + roll(writer, 3), depth + 1);
    emit(writer, " subq #1,r%u\n jump ne,(r%u)", counter, head);
    emit_slot(writer);
}

static void emit_body(Writer *writer, unsigned parts, unsigned depth)
{
    while (parts--) {
        unsigned kind = roll(writer, 8), label = writer->labels++;
        if (kind < 2)
            emit_branch(writer);
        else if (kind < 4 && depth < LOOP_DEPTH)
            emit_loop(writer, depth);
        else if (kind == 4)
            emit(writer,
                 " movei #.work,r27\n movei #.back%u,r26\n jump (r27)\n nop\n.back%u:", label,
                 label);
        else
            emit_plain(writer, 1 + roll(writer, 6));
    }
}

const char *random_program(Arena *arena, uint32_t seed)
{
    Writer writer = {.arena = arena, .dice = {seed}, .chip = seed % 3 ? CHIP_GPU : CHIP_DSP};
    const ChipMap *map = &chip_maps[writer.chip];
    unsigned data = map->ram + 0x800;
    writer.registers = 4 + roll(&writer, DATA_REGISTERS - 3);
    emit(&writer, " .%s\n .org $%X\nstart:", writer.chip == CHIP_GPU ? "gpu" : "dsp",
         (unsigned)map->ram);
    emit(&writer, " movei #$%X,r14\n movei #$%X,r15", data + 8, data + 4 * roll(&writer, 4));
    emit(&writer, " movei #$%X,r20\n movei #$4000,r21", data + 0x100 * roll(&writer, 2));
    emit_body(&writer, 2 + roll(&writer, 4), 0);
    emit(&writer,
         " cmp r0,r1\n movei #$%X,r27\n moveq #0,r22\n store r22,(r27)\n nop\n nop\n.work:",
         (unsigned)map->control + CONTROL_CTRL);
    emit_plain(&writer, 1 + roll(&writer, 4));
    if (roll(&writer, 2))
        emit_branch(&writer);
    emit(&writer, " jump (r26)\n nop");
    return arena_string(arena, writer.text.at, writer.text.count);
}
