#include "asm/hints.h"

#include <stdlib.h>
#include <string.h>

#include "asm/record.h"
#include "asm/report.h"
#include "asm/symbols.h"
#include "base/system.h"

enum { MAX_WAITING_ALLOWS = 64 };

typedef enum { TAKES_NOTHING, TAKES_IDS, TAKES_NUMBER, TAKES_REGISTERS, TAKES_PAIR } Takes;

static const struct {
    const char *word;
    Takes takes;
} kinds[] = {
    [HINT_OFF] = {"off", TAKES_NOTHING},
    [HINT_ON] = {"on", TAKES_NOTHING},
    [HINT_ALLOW] = {"allow", TAKES_IDS},
    [HINT_BUDGET] = {"budget", TAKES_NUMBER},
    [HINT_TRIPS] = {"trips", TAKES_NUMBER},
    [HINT_RARELY] = {"rarely", TAKES_NOTHING},
    [HINT_LOCAL] = {"local", TAKES_REGISTERS},
    [HINT_EXTERNAL] = {"external", TAKES_REGISTERS},
    [HINT_NOALIAS] = {"noalias", TAKES_PAIR},
    [HINT_SCRATCH] = {"scratch", TAKES_REGISTERS},
    [HINT_INTERRUPTS] = {"interrupts", TAKES_NOTHING},
};

static const char *const wanted[] = {
    [TAKES_NOTHING] = "nothing more",
    [TAKES_IDS] = "the id of a diagnostic",
    [TAKES_NUMBER] = "a number",
    [TAKES_REGISTERS] = "registers, such as r1,r4-r7",
    [TAKES_PAIR] = "two registers, such as r1,r2",
};

/* One hint: from after "jagas:" to the next semicolon or the end of the line. */
typedef struct Cursor {
    Assembler *as;
    const char *at, *end;
} Cursor;

static void skip_spaces(Cursor *cursor)
{
    while (cursor->at < cursor->end && (*cursor->at == ' ' || *cursor->at == '\t'))
        cursor->at++;
}

static bool take_character(Cursor *cursor, char c)
{
    skip_spaces(cursor);
    bool found = cursor->at < cursor->end && *cursor->at == c;
    cursor->at += found;
    return found;
}

static Name *take_word(Cursor *cursor, const char *stops)
{
    skip_spaces(cursor);
    const char *first = cursor->at;
    while (cursor->at < cursor->end && !strchr(stops, *cursor->at))
        cursor->at++;
    return names_intern(&cursor->as->names, first, (size_t)(cursor->at - first));
}

static bool at_end(Cursor *cursor)
{
    skip_spaces(cursor);
    return cursor->at == cursor->end;
}

static bool take_number(Cursor *cursor, uint32_t *number)
{
    const Name *word = take_word(cursor, " \t");
    const Symbol *symbol = symbols_find(cursor->as, word);
    bool hex = word->text[0] == '$';
    const char *digits = word->text + hex;
    uint64_t value = UINT64_MAX;
    if (symbol && symbol_has_value(symbol) && value_is_number(&symbol->value))
        value = symbol->value.number;
    else if (*digits && !digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
        value = strtoull(digits, NULL, hex ? 16 : 10);
    *number = (uint32_t)value;
    return value <= UINT32_MAX;
}

static bool take_register(Cursor *cursor, unsigned *number)
{
    const Name *word = take_word(cursor, " \t,-");
    const Symbol *symbol = symbols_find(cursor->as, word);
    bool aliased = symbol && symbol->meaning == MEANING_REGISTER;
    *number = aliased ? (unsigned)symbol->value.number : word->keyword.risc_register - 1U;
    return *number < REGISTER_D0;
}

static bool take_registers(Cursor *cursor, uint32_t *registers)
{
    do {
        unsigned low, high;
        if (!take_register(cursor, &low))
            return false;
        high = low;
        if (take_character(cursor, '-') && (!take_register(cursor, &high) || high < low))
            return false;
        *registers |= (2U << high) - (1U << low);
    } while (take_character(cursor, ','));
    return true;
}

static bool has_two_bits(uint32_t bits)
{
    bits &= bits - 1;
    return bits && !(bits & (bits - 1));
}

static void add_hint(Assembler *as, Hint hint, uint32_t column)
{
    if (hint.kind == HINT_ALLOW && as->allowed.count < MAX_WAITING_ALLOWS)
        VEC_PUSH(as->arena, as->allowed, hint.id);
    if (!as->recorder || as->replay)
        return;
    Program *program = &as->recorder->program;
    hint.item = NO_INDEX;
    hint.where = report_location(as, column);
    if (report_within_limit(as, program->hints.count, MAX_ITEMS, "hints"))
        VEC_PUSH(as->arena, program->hints, hint);
}

static bool take_ids(Cursor *cursor, Hint hint, uint32_t column)
{
    do {
        const Name *id = take_word(cursor, " \t,");
        if (!id->length)
            return false;
        hint.id = arena_string(cursor->as->lasting, id->text, id->length);
        add_hint(cursor->as, hint, column);
    } while (take_character(cursor, ','));
    return at_end(cursor);
}

static bool take_operands(Cursor *cursor, Hint hint, uint32_t column)
{
    Takes takes = kinds[hint.kind].takes;
    if (takes == TAKES_IDS)
        return take_ids(cursor, hint, column);
    if ((takes == TAKES_NUMBER && !take_number(cursor, &hint.number)) ||
        (takes >= TAKES_REGISTERS && !take_registers(cursor, &hint.registers)) ||
        (takes == TAKES_PAIR && !has_two_bits(hint.registers)))
        return false;
    /* Whatever follows `off`, leaving the code alone is the safe reading. */
    if (at_end(cursor) || hint.kind == HINT_OFF || hint.kind == HINT_INTERRUPTS)
        add_hint(cursor->as, hint, column);
    return at_end(cursor);
}

/* Updates `on`: whether the optimizer is to be let back in after this line. */
static void read_hint(Cursor *cursor, uint32_t column, bool *on)
{
    Assembler *as = cursor->as;
    const Name *word = take_word(cursor, " \t");
    for (HintKind kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (!text_equal_folded(word->text, kinds[kind].word))
            continue;
        bool sound = take_operands(cursor, (Hint){.kind = kind}, column);
        if (!sound)
            report_warning(as, column, "bad-hint",
                           "the hint '%s' takes %s; put a ';' before any remark", kinds[kind].word,
                           wanted[kinds[kind].takes]);
        as->hinted_off |= kind == HINT_OFF;
        if (kind == HINT_OFF || (kind == HINT_ON && sound))
            *on = kind == HINT_ON;
        return;
    }
    report_warning(as, column, "bad-hint", "there is no hint '%.40s'", word->text);
}

static bool take_prefix(Cursor *cursor)
{
    static const char prefix[] = "jagas";
    while (cursor->at < cursor->end && (*cursor->at == '/' || *cursor->at == '*'))
        cursor->at++;
    skip_spaces(cursor);
    for (const char *letter = prefix; *letter; letter++, cursor->at++)
        if (cursor->at == cursor->end || (*cursor->at | ' ') != *letter)
            return false;
    return take_character(cursor, ':');
}

bool hints_read(Assembler *as, const Line *line, uint32_t offset)
{
    const char *end = line->text + line->length, *at = line->text + offset;
    bool on = false;
    if (!memchr(at, ':', (size_t)(end - at)))
        return false;
    for (;; at++) {
        const char *semicolon = memchr(at, ';', (size_t)(end - at));
        Cursor cursor = {as, at, semicolon ? semicolon : end};
        if (take_prefix(&cursor)) {
            skip_spaces(&cursor);
            read_hint(&cursor, (uint32_t)(cursor.at - line->text) + 1, &on);
        }
        if (!(at = semicolon))
            return on;
    }
}

void hints_attach(Assembler *as)
{
    Recorder *recorder = as->recorder;
    while (recorder && recorder->first_loose_hint < recorder->program.hints.count)
        recorder->program.hints.at[recorder->first_loose_hint++].item = recorder->current;
}
