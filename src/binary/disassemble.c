#include "binary/disassemble.h"

#include <string.h>

enum { OPERAND_COLUMN = 8, COMMENT_COLUMN = 32, LONGS_PER_LINE = 4, LEAST_RUN_BYTES = 16 };

static const struct {
    const char *name;
    uint32_t address;
} registers[] = {
#define REGISTER(name, address) {#name, address},
#include "registers.def"
#undef REGISTER
};

/* In order of strength. */
typedef enum { LABEL_NONE, LABEL_LOCAL, LABEL_PLAIN, LABEL_ENTRY } LabelKind;

typedef struct Writer {
    Arena *arena;
    const Blob *blob;
    const BlobWord *words;
    DisassemblyKind kind;
    uint32_t count;
    uint8_t *labels; /* a LabelKind for each word, and for the end */
    bool *guards;    /* for each word: it is an instruction that the data could lead to */
    bool named[COUNT_OF(registers)];
    Bytes text;
    bool after_jump, held;
} Writer;

static bool is_data(const Writer *writer, uint32_t word)
{
    return word < writer->count && writer->words[word].kind == WORD_DATA;
}

static bool decode(const Writer *writer, uint32_t word, RiscInsn *insn)
{
    return writer->words[word].kind == WORD_INSN && traverse_decode(writer->blob, word, insn);
}

/* Finds the word whose label names an address. A small number is not taken for one. */
static bool find_anchor(const Writer *writer, uint32_t address, uint32_t *word)
{
    uint32_t offset = address - writer->blob->address;
    if (offset > 2 * writer->count || address < 0x100)
        return false;
    for (*word = offset / 2; writer->words[*word].kind == WORD_IMMEDIATE;)
        --*word;
    return true;
}

static void add_label(Writer *writer, uint32_t address, LabelKind kind)
{
    uint32_t word;
    if (find_anchor(writer, address, &word) && writer->labels[word] < kind)
        writer->labels[word] = (uint8_t)kind;
}

static uint32_t jr_target(const Writer *writer, uint32_t word, RiscInsn insn)
{
    return blob_address(writer->blob, word + 1 + (uint32_t)risc_quick(insn));
}

/* Whether an aligned long of data starts here. */
static bool starts_long(const Writer *writer, uint32_t word)
{
    return blob_address(writer->blob, word) % 4 == 0 && is_data(writer, word) &&
           is_data(writer, word + 1);
}

static void add_guard(Writer *writer, uint32_t address)
{
    uint32_t offset = address - writer->blob->address, word = offset / 2;
    if (offset % 2 || word >= writer->count)
        return;
    while (writer->words[word].kind == WORD_IMMEDIATE)
        word--;
    writer->guards[word] |= writer->words[word].kind == WORD_INSN;
}

/* Reads each word of data as code that falls through, as a jr, as an address and as an offset from
 * a base, and guards the instruction that each reading leads to. */
static void place_guards(Writer *writer)
{
    VEC(uint32_t) bases = {0};
    VEC_PUSH(writer->arena, bases, writer->blob->address & ~0xFFFFU);
    for (uint32_t word = 0; word < writer->count; word++)
        if (writer->words[word].is_base)
            VEC_PUSH(writer->arena, bases, blob_address(writer->blob, word));
    for (uint32_t word = 0; word < writer->count; word++) {
        if (!is_data(writer, word))
            continue;
        uint32_t bits = blob_read(writer->blob, word, 2);
        RiscInsn insn = risc_decode(writer->blob->chip, (uint16_t)bits);
        add_guard(writer, blob_address(writer->blob, word + 1));
        if (insn.op == RISC_JR)
            add_guard(writer, jr_target(writer, word, insn));
        if (is_data(writer, word + 1)) {
            add_guard(writer, blob_read(writer->blob, word, 4));
            add_guard(writer, swap_words(blob_read(writer->blob, word, 4)));
        }
        VEC_EACH(const uint32_t, base, bases) {
            add_guard(writer, *base + bits);
            add_guard(writer, *base + bits - 0x10000);
        }
    }
}

/* A local label is known only up to the next other label, so a jr across one needs a plain one. */
static bool widen_scopes(Writer *writer)
{
    bool changed = false;
    RiscInsn insn;
    for (uint32_t word = 0, target; word < writer->count; word++) {
        if (!decode(writer, word, &insn) || insn.op != RISC_JR ||
            !find_anchor(writer, jr_target(writer, word, insn), &target))
            continue;
        uint32_t first = word < target ? word : target, last = word < target ? target : word;
        for (uint32_t i = first + 1; i <= last && writer->labels[target] == LABEL_LOCAL; i++) {
            if (writer->labels[i] > LABEL_LOCAL || writer->guards[i]) {
                writer->labels[target] = LABEL_PLAIN;
                changed = true;
            }
        }
    }
    return changed;
}

static void place_labels(Writer *writer)
{
    RiscInsn insn;
    for (uint32_t word = 0; word < writer->count; word++) {
        if (writer->words[word].entry && writer->words[word].kind == WORD_INSN)
            writer->labels[word] = LABEL_ENTRY;
        if (is_data(writer, word) && (!word || !is_data(writer, word - 1)))
            writer->labels[word] = LABEL_PLAIN;
        if (starts_long(writer, word))
            add_label(writer, blob_read(writer->blob, word, 4), LABEL_PLAIN);
        else if (decode(writer, word, &insn) && insn.op == RISC_MOVEI)
            add_label(writer, insn.immediate, LABEL_PLAIN);
        else if (decode(writer, word, &insn) && insn.op == RISC_JR)
            add_label(writer, jr_target(writer, word, insn), LABEL_LOCAL);
    }
    writer->labels[writer->count] = LABEL_PLAIN;
    for (uint32_t word = 0; word < writer->count; word++)
        if (writer->guards[word] && writer->labels[word])
            writer->labels[word] = LABEL_ENTRY;
    while (widen_scopes(writer))
        continue;
}

static const char *label_name(const Writer *writer, uint32_t word)
{
    if (!word && writer->words[0].kind == WORD_INSN && writer->labels[0] != LABEL_LOCAL)
        return "start";
    if (word == writer->count)
        return "code_end";
    return arena_printf(writer->arena, "%s%c%06X", writer->labels[word] == LABEL_LOCAL ? "." : "",
                        writer->words[word].kind == WORD_INSN ? 'L' : 'D',
                        blob_address(writer->blob, word));
}

/* The name of an address in the blob, or NULL. */
static const char *place_name(const Writer *writer, uint32_t address, LabelKind least)
{
    uint32_t word;
    if (!find_anchor(writer, address, &word) || writer->labels[word] < least)
        return NULL;
    uint32_t past = address - blob_address(writer->blob, word);
    return past ? arena_printf(writer->arena, "%s+%u", label_name(writer, word), past)
                : label_name(writer, word);
}

static size_t find_register(uint32_t address)
{
    size_t index = 0;
    while (index < COUNT_OF(registers) && registers[index].address != address)
        index++;
    return index;
}

static const char *spell_value(Writer *writer, uint32_t value, int digits)
{
    const char *name = place_name(writer, value, LABEL_PLAIN);
    size_t index = name || value < TOM_START ? COUNT_OF(registers) : find_register(value);
    if (index == COUNT_OF(registers))
        return name ? name : arena_printf(writer->arena, "$%0*X", digits, value);
    writer->named[index] = true;
    return registers[index].name;
}

static void write_line(Writer *writer, uint32_t word, const char *operation, const char *operands,
                       const char *remark)
{
    bool guarded = writer->guards[word] && !writer->labels[word];
    bytes_printf(writer->arena, &writer->text, "%s%s%s\t%-*s%-*s ; %06X%s%s\n",
                 writer->guards[word] ? "!" : "", guarded ? label_name(writer, word) : "",
                 guarded ? "::" : "", OPERAND_COLUMN, operation, COMMENT_COLUMN - OPERAND_COLUMN,
                 operands, blob_address(writer->blob, word), remark ? "  " : "",
                 remark ? remark : "");
}

static const char *spell_operands(Writer *writer, uint32_t word, RiscInsn insn, const char *plain)
{
    Arena *arena = writer->arena;
    if (insn.op == RISC_MOVEI)
        return arena_printf(arena, "#%s,r%u", spell_value(writer, insn.immediate, 1), insn.dst);
    if (!risc_is_jump(insn))
        return plain;
    const char *target = strchr(plain, ',') + 1;
    int condition = insn.dst == CONDITION_ALWAYS ? 0 : (int)(target - plain);
    if (insn.op == RISC_JR) {
        target = place_name(writer, jr_target(writer, word, insn), LABEL_LOCAL);
        if (!target || strchr(target, '+')) /* rmac refuses a forward label plus a number */
            target = arena_printf(arena, "*%+d", 2 + 2 * risc_quick(insn));
    }
    return arena_printf(arena, "%.*s%s", condition, plain, target);
}

static const char *spell_words(const Writer *writer, uint32_t word, uint32_t count)
{
    Bytes list = {0};
    for (uint32_t i = 0; i < count; i++)
        bytes_printf(writer->arena, &list, "%s$%04X", i ? "," : "",
                     blob_read(writer->blob, word + i, 2));
    return (const char *)list.at;
}

/* The assembler would put a nop before a movei whose last instruction was a jump. */
static void write_insn(Writer *writer, uint32_t word, RiscInsn insn)
{
    char text[RISC_TEXT_SIZE];
    risc_format(insn, blob_address(writer->blob, word), text);
    if (!traverse_is_canonical(writer->blob, word, insn) ||
        (insn.op == RISC_MOVEI && writer->after_jump && writer->kind == DISASSEMBLY_PLAIN)) {
        write_line(writer, word, "dc.w", spell_words(writer, word, risc_size(insn) / 2), text);
        return;
    }
    const char *operands = text + strcspn(text, " ");
    uint32_t reached = writer->words[word].reaches;
    size_t index = reached >= TOM_START ? find_register(reached) : COUNT_OF(registers);
    write_line(writer, word, risc_info(insn)->mnemonic,
               spell_operands(writer, word, insn, operands + (*operands == ' ')),
               index < COUNT_OF(registers) ? registers[index].name
                                           : place_name(writer, reached, LABEL_PLAIN));
    writer->after_jump = risc_is_jump(insn);
}

static bool continues(const Writer *writer, uint32_t word)
{
    return is_data(writer, word) && !writer->labels[word];
}

static uint32_t equal_words(const Writer *writer, uint32_t word)
{
    uint32_t count = 1;
    while (continues(writer, word + count) &&
           blob_read(writer->blob, word + count, 2) == blob_read(writer->blob, word, 2))
        count++;
    return count;
}

/* Writes one line, and returns how many words it holds. */
static uint32_t write_data(Writer *writer, uint32_t word)
{
    Arena *arena = writer->arena;
    uint32_t count = equal_words(writer, word);
    if (2 * count >= LEAST_RUN_BYTES) {
        write_line(writer, word, "dcb.w",
                   arena_printf(arena, "%u,%s", count, spell_words(writer, word, 1)), NULL);
        return count;
    }
    Bytes list = {0};
    for (count = 0;
         count < 2 * LONGS_PER_LINE && starts_long(writer, word + count) &&
         continues(writer, word + count + 1) && (!count || continues(writer, word + count));
         count += 2)
        bytes_printf(arena, &list, "%s%s", count ? "," : "",
                     spell_value(writer, blob_read(writer->blob, word + count, 4), 8));
    write_line(writer, word, count ? "dc.l" : "dc.w",
               count ? (const char *)list.at : spell_words(writer, word, 1), NULL);
    return count ? count : 1;
}

static void write_label(Writer *writer, uint32_t word)
{
    LabelKind kind = writer->labels[word];
    if (kind)
        bytes_printf(writer->arena, &writer->text, "%s%s\n", label_name(writer, word),
                     kind == LABEL_ENTRY ? "::" : ":");
}

/* What is only presumed to be code may be data, which the optimizer must not touch. */
static void hold(Writer *writer, bool held)
{
    if (held != writer->held)
        bytes_printf(writer->arena, &writer->text,
                     held ? "; This may be data; --entry says that it is code.\n; jagas: off\n"
                          : "; jagas: on\n");
    writer->held = held;
}

static void write_body(Writer *writer)
{
    RiscInsn insn;
    for (uint32_t word = 0; word < writer->count;) {
        bool is_code = decode(writer, word, &insn);
        if (!is_code || insn.op != RISC_NOP || writer->words[word].presumed)
            hold(writer, is_code && writer->words[word].presumed);
        if (writer->words[word].resembles_code)
            bytes_printf(writer->arena, &writer->text,
                         "; This reads as code, but no path leads here; try --entry=0x%X.\n",
                         blob_address(writer->blob, word));
        write_label(writer, word);
        if (is_code)
            write_insn(writer, word, insn);
        word += is_code ? risc_size(insn) / 2 : write_data(writer, word);
    }
    hold(writer, false);
    write_label(writer, writer->count);
    if (writer->blob->size % 2) {
        write_line(writer, writer->count, "dc.b",
                   arena_printf(writer->arena, "$%02X", blob_read(writer->blob, writer->count, 1)),
                   NULL);
        bytes_printf(writer->arena, &writer->text,
                     "\t.org    $%X ; so that the end is not padded to a word\n",
                     writer->blob->address);
    }
}

Bytes disassemble(Arena *arena, const Blob *blob, const BlobWord *words, DisassemblyKind kind)
{
    Arena scratch = arena_scratch(arena);
    Writer writer = {.arena = &scratch,
                     .blob = blob,
                     .words = words,
                     .kind = kind,
                     .count = blob->size / 2,
                     .labels = ARENA_NEW(&scratch, uint8_t, blob->size / 2 + 1),
                     .guards = ARENA_NEW(&scratch, bool, blob->size / 2 + 1)};
    if (kind == DISASSEMBLY_FOR_OPTIMIZER)
        place_guards(&writer);
    place_labels(&writer);
    write_body(&writer);

    Bytes source = {0};
    for (size_t i = 0; i < COUNT_OF(registers); i++)
        if (writer.named[i])
            bytes_printf(arena, &source, "%-11s equ $%X\n", registers[i].name,
                         registers[i].address);
    bytes_printf(arena, &source, "%s\t.%s\n\t.org    $%X\n", source.count ? "\n" : "",
                 blob->chip == CHIP_DSP ? "dsp" : "gpu", blob->address);
    bytes_append(arena, &source, writer.text.at, writer.text.count);
    arena_free(&scratch);
    return source;
}
