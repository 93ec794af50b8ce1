#include "asm/objproc.h"

#include "asm/debug.h"
#include "asm/expression.h"
#include "asm/keywords.h"
#include "asm/operands.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/section.h"
#include "base/system.h"

enum { PHRASE = 8, BITMAP_BYTES = 2 * PHRASE };
enum { TYPE_BITMAP, TYPE_SCALED, TYPE_GPU, TYPE_BRANCH, TYPE_STOP };
enum { IF_VC_EQUAL, IF_VC_LESS, IF_VC_MORE, IF_FLAG, IF_SECOND_HALF };
enum { Y_SHIFT = 3, CONDITION_SHIFT = 14, LAST_LINE = 0x7FF };
enum { LINK_MASK = 0x3FFFF8, LINK_SHIFT = 21, DATA_MASK = 0xFFFFF8, DATA_SHIFT = 40 };

typedef enum { AS_NUMBER, AS_X, AS_SCALE, AS_FLAGS } Reading;

/* A bitmap's operands after its data pointer. An unscaled one has no scales. */
static const struct BitmapOperand {
    const char *name;
    uint8_t phrase, shift, width;
    uint8_t reading; /* Reading */
    uint8_t otherwise;
} bitmap_operands[] = {
    {"x", 1, 0, 12, AS_X, 0},
    {"y", 0, Y_SHIFT + 1, 10, AS_NUMBER, 0}, /* the field counts half lines */
    {"data width", 1, 18, 10, AS_NUMBER, 0},
    {"image width", 1, 28, 10, AS_NUMBER, 0},
    {"height", 0, 14, 10, AS_NUMBER, 0},
    {"horizontal scale", 2, 0, 8, AS_SCALE, 0},
    {"vertical scale", 2, 8, 8, AS_SCALE, 0},
    {"remainder", 2, 16, 8, AS_SCALE, 0},
    {"depth", 1, 12, 3, AS_NUMBER, 0},
    {"palette index", 1, 38, 7, AS_NUMBER, 0},
    {"flags", 1, 45, 4, AS_FLAGS, 0},
    {"first pixel", 1, 49, 6, AS_NUMBER, 0},
    {"pitch", 1, 15, 3, AS_NUMBER, 1},
};

/* Links go by the .org counter, and are never relocated. */
static uint32_t counter(const Assembler *as)
{
    return as->layout.current->counter;
}

static uint64_t link_bits(uint32_t address)
{
    return (uint64_t)(address & LINK_MASK) << LINK_SHIFT;
}

static uint64_t branch_bits(unsigned condition, uint32_t half_line)
{
    return TYPE_BRANCH | condition << CONDITION_SHIFT | half_line << Y_SHIFT;
}

static void replace_bits(uint8_t *phrase, uint64_t mask, uint64_t bits)
{
    big_endian_write(phrase, (big_endian_read(phrase, PHRASE) & ~mask) | bits, PHRASE);
}

void objproc_store_field(Assembler *as, const Field *field, const Value *value, uint32_t column)
{
    uint8_t *phrase = section_bytes(as, field->section, field->offset);
    if (field->kind == FIELD_OBJECT_LINK) {
        if (field_require_own(as, value, column))
            replace_bits(phrase, link_bits(LINK_MASK), link_bits((uint32_t)value->number));
        return;
    }
    replace_bits(phrase, (uint64_t)DATA_MASK << DATA_SHIFT,
                 (value->number & DATA_MASK) << DATA_SHIFT);
    field_relocate(as, field, value, RELOCATION_BITMAP, column);
    if (value->external && as->options->format == FORMAT_BSD)
        report_rmac_differs(as, column, "does not relocate a bitmap's pointer to an external");
    else if (value->section != SECTION_NONE && as->options->format == FORMAT_RAW)
        report_rmac_differs(as, column, "garbles a bitmap's pointer to a label in raw output");
}

static bool take_number(Assembler *as, const Operand *operand, Reading reading, uint64_t *number)
{
    uint32_t column = token_column(operand->first);
    Value value;
    if (!operand_known(as, operand, &value))
        return false;
    refs_note(as, &value, USE_DATA);
    if (reading == AS_SCALE) { /* 3.5 fixed point */
        bool fits = value.is_real && value.real >= 0 && value.real < INT32_MAX;
        *number = (value.is_real ? (fits ? (uint64_t)(value.real * 32) : 0) : value.number << 5);
        return true;
    }
    expression_make_integer(as, &value, column);
    *number = value.number;
    if (reading == AS_X && (int32_t)*number < 0 && (int32_t)*number >= -2048) {
        report_rmac_differs(as, column, "fills the whole phrase with ones for a negative x");
        *number &= 0xFFF;
    }
    return true;
}

/* Any other word sets no flag, which is how rmac's users write none. */
static bool take_flags(Assembler *as, const Operand *operand, uint64_t *bits)
{
    *bits = 0;
    for (const Token *word = operand->first; word < operand->end; word++) {
        if (word->kind != TOKEN_NAME)
            return report_expected(as, word, "REFLECT, RMW, TRANS or RELEASE");
        int flag = text_find_folded(word->name->text, "reflect rmw trans release");
        *bits |= flag < 0 ? 0 : 1U << flag;
    }
    return true;
}

static bool take_bitmap_operand(Assembler *as, const Operand *written,
                                const struct BitmapOperand *operand, uint64_t *phrases)
{
    uint64_t number = operand->otherwise;
    uint32_t column = token_column(written->first);
    if (written->kind != OPERAND_NONE &&
        !(operand->reading == AS_FLAGS ? take_flags(as, written, &number)
                                       : take_number(as, written, operand->reading, &number)))
        return false;
    if (number >> operand->width)
        report_warning(as, column, "field-overflow", "the %s does not fit in its %u bits",
                       operand->name, operand->width);
    phrases[operand->phrase] |= (operand->reading == AS_SCALE ? number & 0xFF : number)
                                << operand->shift;
    return true;
}

static bool emit_nop(Assembler *as)
{
    return section_emit(as, branch_bits(IF_VC_MORE, LAST_LINE) | link_bits(counter(as) + PHRASE),
                        PHRASE);
}

/* An object lies on a multiple of its size. Nops fill the gap, and a bitmap just before a scaled
 * one links past them. */
static bool align_bitmap(Assembler *as, uint32_t size)
{
    uint32_t misplaced = counter(as) % size, start = asm_offset(as);
    if (!misplaced)
        return true;
    if (misplaced % PHRASE)
        return report_error(as, asm_column(as), "out-of-range",
                            "an object must lie on a phrase; put .phrase before it");
    uint64_t link = link_bits(counter(as) + size - misplaced);
    for (; misplaced < size; misplaced += PHRASE)
        if (!emit_nop(as))
            return false;
    bool follows_bitmap =
        size > BITMAP_BYTES && start && as->objects.bitmap_ends[as->layout.section] == start;
    if (follows_bitmap || (!start && !as->objects.any))
        replace_bits(section_bytes(as, as->layout.section, start ? start - BITMAP_BYTES : 0),
                     link_bits(LINK_MASK), link);
    return true;
}

static bool emit_bitmap(Assembler *as, bool scaled)
{
    uint32_t size = scaled ? 2 * BITMAP_BYTES : BITMAP_BYTES;
    Formula data;
    if (!align_bitmap(as, size) || !operand_formula(as, operand_at(as, 0), &data))
        return false;
    uint64_t phrases[4] = {(scaled ? TYPE_SCALED : TYPE_BITMAP) | link_bits(counter(as) + size)};
    uint32_t next = 1;
    for (size_t i = 0; i < COUNT_OF(bitmap_operands); i++)
        if ((scaled || bitmap_operands[i].reading != AS_SCALE) &&
            !take_bitmap_operand(as, operand_at(as, next++), &bitmap_operands[i], phrases))
            return false;
    Field field = field_at(as, FIELD_OBJECT_DATA, USE_DATA, asm_offset(as));
    for (uint32_t i = 0; i < size / PHRASE; i++)
        if (!section_emit(as, phrases[i], PHRASE))
            return false;
    field_fill(as, &field, &data);
    as->objects.bitmap_ends[as->layout.section] = scaled ? 0 : asm_offset(as);
    return next >= as->stmt.operands.count ||
           report_expected(as, operand_at(as, next)->first - 1, "the end of the line");
}

/* The link is the last operand. */
static bool emit_linked(Assembler *as, uint64_t bits)
{
    Formula target;
    Field field = field_at(as, FIELD_OBJECT_LINK, USE_DATA, asm_offset(as));
    if (!operand_formula(as, operand_at(as, as->stmt.operands.count - 1), &target) ||
        !section_emit(as, bits, PHRASE))
        return false;
    field_fill(as, &field, &target);
    return true;
}

/* branch TEST [RELATION line],link */
static bool emit_branch(Assembler *as)
{
    const Operand *operands = as->stmt.operands.at;
    int test = operands->first->kind == TOKEN_NAME
                   ? text_find_folded(operands->first->name->text, "vc opflag sechalf")
                   : -1;
    int relation = operands->first[1].kind;
    if (test < 0)
        return report_expected(as, operands->first, "VC, OPFLAG or SECHALF");
    if ((test == 0) == (relation == ','))
        return report_expected(as, operands->first + 1, test ? "a comma" : "'=', '<' or '>'");
    if (test)
        return emit_linked(as, branch_bits(test == 1 ? IF_FLAG : IF_SECOND_HALF, 0));
    uint64_t line;
    if (!take_number(as, &operands[2], AS_NUMBER, &line))
        return false;
    if (line > LAST_LINE / 2)
        report_warning(as, token_column(operands[2].first), "field-overflow",
                       "the line does not fit in its 10 bits");
    unsigned condition = relation == '=' ? IF_VC_EQUAL : relation == '<' ? IF_VC_LESS : IF_VC_MORE;
    return emit_linked(as, branch_bits(condition, (uint32_t)line * 2));
}

typedef enum { BITMAP, SCALED_BITMAP, GPU_OBJECT, BRANCH, STOP, NOP, JUMP } ObjectKind;

static bool emit_object(Assembler *as, ObjectKind kind)
{
    uint64_t data;
    switch (kind) {
    case BITMAP:
    case SCALED_BITMAP:
        return emit_bitmap(as, kind == SCALED_BITMAP);
    case GPU_OBJECT:
        return take_number(as, operand_at(as, 0), AS_NUMBER, &data) &&
               section_emit(as, TYPE_GPU | data << 3, PHRASE);
    case BRANCH:
        return emit_branch(as);
    case JUMP:
        return emit_linked(as, branch_bits(IF_VC_LESS, LAST_LINE));
    default:
        return kind == NOP ? emit_nop(as) : section_emit(as, TYPE_STOP, PHRASE);
    }
}

static bool run_object(Assembler *as)
{
    debug_note_line(as);
    bool sound = emit_object(as, (ObjectKind)as->line.directive->argument);
    as->objects.any = true;
    return sound;
}

static const Directive objects[] = {
    {"bitmap", STMT_OTHER, STORES, TOKEN_TAKES_BITMAP, BITMAP, run_object},
    {"scbitmap", STMT_OTHER, STORES, TOKEN_TAKES_BITMAP, SCALED_BITMAP, run_object},
    {"gpuobj", STMT_OTHER, STORES, TOKEN_TAKES_OPERAND, GPU_OBJECT, run_object},
    {"branch", STMT_OTHER, STORES, TOKEN_TAKES_BRANCH, BRANCH, run_object},
    {"stop", STMT_OTHER, STORES, TOKEN_TAKES_NOTHING, STOP, run_object},
    {"nop", STMT_OTHER, STORES, TOKEN_TAKES_NOTHING, NOP, run_object},
    {"jump", STMT_OTHER, STORES, TOKEN_TAKES_OPERAND, JUMP, run_object},
};

void objproc_enter_keywords(Names *names)
{
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        keywords_add(names, objects[i].name)->object = (uint8_t)(i + 1);
}

const Directive *objproc_operation(const Name *name)
{
    return &objects[name->keyword.object - 1];
}
