#include "asm/hints.h"

#include <stdlib.h>
#include <string.h>

#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"
#include "asm/symbols.h"
#include "base/bits.h"
#include "base/system.h"

/* One hint: from after "jagas:" to the next semicolon or the end of the line. */
typedef struct HintText {
    Assembler *as;
    const char *at, *end;
    uint32_t column; /* of its first word */
    bool other_bank; /* it has named a register of that */
} HintText;

static void skip_spaces(HintText *cursor)
{
    while (cursor->at < cursor->end && (*cursor->at == ' ' || *cursor->at == '\t'))
        cursor->at++;
}

static bool take_character(HintText *cursor, char c)
{
    skip_spaces(cursor);
    bool found = cursor->at < cursor->end && *cursor->at == c;
    cursor->at += found;
    return found;
}

static Name *take_word(HintText *cursor, const char *stops)
{
    skip_spaces(cursor);
    const char *first = cursor->at;
    while (cursor->at < cursor->end && !strchr(stops, *cursor->at))
        cursor->at++;
    return names_intern(&cursor->as->names, first, (size_t)(cursor->at - first));
}

static bool at_end(HintText *cursor)
{
    skip_spaces(cursor);
    return cursor->at == cursor->end;
}

static bool take_number(HintText *cursor, Hint *hint)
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
    hint->number = (uint32_t)value;
    return value <= UINT32_MAX;
}

static bool take_register(HintText *cursor, unsigned *number)
{
    Token word = {.kind = TOKEN_NAME, .name = take_word(cursor, " \t,-")};
    unsigned reserved = word.name->keyword.risc_register;
    *number =
        reserved ? reserved - 1 : (unsigned)cursor->as->dialect->find_register(cursor->as, &word);
    const Symbol *symbol = reserved ? NULL : symbols_find(cursor->as, word.name);
    const RegisterName *named = symbol && symbols_find_register(cursor->as, word.name) >= 0
                                    ? record_find_register_name(cursor->as, symbol)
                                    : NULL;
    cursor->other_bank |= named && named->reg >= REGISTER_D0;
    return *number < REGISTER_D0;
}

static bool take_registers(HintText *cursor, Hint *hint)
{
    do {
        unsigned low, high;
        if (!take_register(cursor, &low))
            return false;
        high = low;
        if (take_character(cursor, '-') && (!take_register(cursor, &high) || high < low))
            return false;
        hint->registers |= (2U << high) - (1U << low);
    } while (take_character(cursor, ','));
    return true;
}

static bool take_pair(HintText *cursor, Hint *hint)
{
    return take_registers(cursor, hint) && bits_count(hint->registers) == 2;
}

static bool take_address(HintText *cursor, Hint *hint)
{
    return take_number(cursor, hint) && hint->number % 2 == 0 && chip_in_either_ram(hint->number);
}

static bool is_recorded(const Assembler *as)
{
    return as->recorder && !as->replay;
}

/* The labels may come later, so for now each target is the index of its name. */
static bool take_labels(HintText *cursor, Hint *hint)
{
    Assembler *as = cursor->as;
    do {
        const Name *name = take_word(cursor, " \t,");
        if (!name->length)
            return false;
        if (!is_recorded(as))
            continue;
        asm_charge(as, sizeof(HintedLabel));
        VEC_PUSH(as->lasting, hint->targets, as->recorder->hinted_labels.count);
        VEC_PUSH(as->arena, as->recorder->hinted_labels,
                 (HintedLabel){name, as->symbols.scope, as->reports.allowed});
    } while (take_character(cursor, ','));
    return true;
}

static void add_hint(Assembler *as, Hint hint, uint32_t column)
{
    if (!is_recorded(as))
        return;
    Program *program = &as->recorder->program;
    hint.item = NO_INDEX;
    hint.where = report_location(as, column);
    if (report_within_limit(as, program->hints.count, MAX_ITEMS, "hints"))
        VEC_PUSH(as->arena, program->hints, hint);
}

/* Each id is a hint of its own. */
static bool take_ids(HintText *cursor, Hint *hint)
{
    do {
        const Name *id = take_word(cursor, " \t,");
        if (!id->length)
            return false;
        hint->id = arena_string(cursor->as->lasting, id->text, id->length);
        report_allow(cursor->as, hint->id, hint->whole_file);
        add_hint(cursor->as, *hint, cursor->column);
    } while (take_character(cursor, ','));
    return true;
}

#define REGISTERS take_registers, "registers, such as r1,r4-r7"

static const struct {
    const char *word;
    bool file_wide;                             /* it may cover the whole assembly */
    bool (*take)(HintText *cursor, Hint *hint); /* its operands, or NULL */
    const char *wanted;
} kinds[] = {
    [HINT_OFF] = {"off", true, NULL, "nothing more"},
    [HINT_ON] = {"on", false, NULL, "nothing more"},
    [HINT_ALLOW] = {"allow", true, take_ids, "the id of a diagnostic"},
    [HINT_BUDGET] = {"budget", false, take_number, "a number"},
    [HINT_TRIPS] = {"trips", true, take_number, "a number"},
    [HINT_RARELY] = {"rarely", false, NULL, "nothing more"},
    [HINT_LOCAL] = {"local", true, REGISTERS},
    [HINT_EXTERNAL] = {"external", true, REGISTERS},
    [HINT_NOALIAS] = {"noalias", true, take_pair, "two registers, such as r1,r2"},
    [HINT_SCRATCH] = {"scratch", true, REGISTERS},
    [HINT_INTERRUPTS] = {"interrupts", true, NULL, "nothing more"},
    [HINT_PRIVATE] = {"private", true, REGISTERS},
    [HINT_TARGETS] = {"targets", true, take_labels, "labels, such as a,b"},
    [HINT_RUNS_AT] = {"runs-at", true, take_address,
                      "an even address in the RAM of the GPU or the DSP"},
};

/* Takes the words up to the operands. The kind is past the table if there is no such hint. */
static Hint take_kind(HintText *cursor, const Name **word)
{
    Hint hint = {0};
    *word = take_word(cursor, " \t");
    hint.whole_file = text_equal_folded((*word)->text, "file");
    if (hint.whole_file)
        *word = take_word(cursor, " \t");
    while (hint.kind < COUNT_OF(kinds) && !text_equal_folded((*word)->text, kinds[hint.kind].word))
        hint.kind++;
    return hint;
}

/* Takes the operands, and records the hint. Returns whether it is sound. */
static bool read_hint(HintText *cursor, Hint hint, const Name *word)
{
    Assembler *as = cursor->as;
    uint32_t column = cursor->column;
    if (hint.kind == COUNT_OF(kinds))
        return report_warning(as, column, "bad-hint", "there is no hint '%.40s'", word->text);
    if (hint.whole_file && !kinds[hint.kind].file_wide)
        return report_warning(as, column, "bad-hint",
                              "the hint '%s' cannot cover the whole assembly",
                              kinds[hint.kind].word);
    bool sound = (!kinds[hint.kind].take || kinds[hint.kind].take(cursor, &hint)) && at_end(cursor);
    if (sound && cursor->other_bank && hint.kind == HINT_SCRATCH)
        return report_warning(as, column, "bad-hint",
                              "the hint 'scratch' takes registers of the bank in use");
    /* Whatever follows `off` or `interrupts`, the safe reading is to obey it. */
    if ((sound && hint.kind != HINT_ALLOW) || hint.kind == HINT_OFF || hint.kind == HINT_INTERRUPTS)
        add_hint(as, hint, column);
    return sound || report_warning(as, column, "bad-hint",
                                   "the hint '%s' takes %s; put a ';' before any remark",
                                   kinds[hint.kind].word, kinds[hint.kind].wanted);
}

/* Updates `on`: whether the optimizer is to be let back in after this line. */
static void read_comment(HintText *cursor, bool *on)
{
    const Name *word;
    Hint hint = take_kind(cursor, &word);
    bool sound = read_hint(cursor, hint, word);
    uint32_t depth = cursor->as->reader.depth;
    cursor->as->line.hinted_off |= (uint64_t)(hint.kind == HINT_OFF) << (depth < 63 ? depth : 63);
    if (hint.kind == HINT_OFF || (hint.kind == HINT_ON && sound))
        *on = hint.kind == HINT_ON;
}

void hints_assume(Assembler *as, bool after_sources)
{
    VEC_EACH(const char *, text, as->options->assumptions) {
        HintText cursor = {as, *text, *text + strlen(*text), .column = 1};
        const Name *word;
        Hint hint = take_kind(&cursor, &word);
        hint.whole_file = true;
        if (after_sources != (hint.kind == HINT_ALLOW))
            read_hint(&cursor, hint, word);
    }
}

static bool take_prefix(HintText *cursor)
{
    static const char prefix[] = "jagas";
    while (cursor->at < cursor->end &&
           (*cursor->at == '/' || *cursor->at == '*' || *cursor->at == '#'))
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
        HintText cursor = {as, at, semicolon ? semicolon : end, .column = 0};
        if (take_prefix(&cursor)) {
            skip_spaces(&cursor);
            cursor.column = (uint32_t)(cursor.at - line->text) + 1;
            read_comment(&cursor, &on);
        }
        if (!(at = semicolon))
            return on;
    }
}

void hints_turn_on(Assembler *as)
{
    uint64_t deepest = as->line.hinted_off;
    while (deepest & (deepest - 1))
        deepest &= deepest - 1;
    as->line.hinted_off &= ~deepest;
}

void hints_withdraw(Assembler *as, uint32_t first)
{
    Program *program = &as->recorder->program;
    uint32_t kept = first;
    for (uint32_t i = first; i < program->hints.count; i++)
        if (!program->hints.at[i].registers && program->hints.at[i].kind != HINT_TARGETS)
            program->hints.at[kept++] = program->hints.at[i];
    program->hints.count = kept;
}

bool hints_follow_dead_code(Assembler *as, const Line *line, uint32_t offset)
{
    HintText cursor = {as, line->text + offset, line->text + line->length, .column = 0};
    while (take_character(&cursor, ';') || take_character(&cursor, '*'))
        continue;
    const Name *word = take_word(&cursor, " \t:;");
    if (take_character(&cursor, ':') && !text_equal_folded(word->text, "jagas")) {
        take_character(&cursor, ':');
        word = take_word(&cursor, " \t;");
    }
    return word->keyword.risc;
}

void hints_attach(Assembler *as)
{
    Recorder *recorder = as->recorder;
    while (recorder && recorder->first_loose_hint < recorder->program.hints.count) {
        Hint *hint = &recorder->program.hints.at[recorder->first_loose_hint++];
        hint->item = hint->whole_file ? NO_INDEX : recorder->current;
        VEC_EACH(const uint32_t, target, hint->targets) {
            HintedLabel *label = &recorder->hinted_labels.at[*target];
            *label = (HintedLabel){label->name, as->symbols.scope, as->reports.allowed};
        }
    }
}

/* The item of a label, or NO_INDEX. A name knows only its latest symbol, so a local one is sought
 * among the items, outwards from the hint. */
static uint32_t find_label(const Recorder *recorder, HintedLabel label, uint32_t near)
{
    const Symbol *latest = label.name->symbol;
    if (!latest)
        return NO_INDEX;
    if (!latest->scope || latest->scope == label.scope)
        return latest->meaning == MEANING_LABEL && latest->value.trace ? latest->value.trace->item
                                                                       : NO_INDEX;
    uint32_t count = recorder->symbols.count;
    for (uint32_t step = 0; near != NO_INDEX && step < 2 * count; step++) {
        uint32_t item = step % 2 ? near - step / 2 : near + step / 2;
        const Symbol *symbol = item < count ? recorder->symbols.at[item] : NULL;
        if (symbol && symbol->name == label.name && symbol->scope == label.scope)
            return item;
    }
    return NO_INDEX;
}

/* Returns false, to drop the hint, if a label is missing: the optimizer would take the shorter list
 * as complete. */
static bool bind_targets(Assembler *as, Hint *hint)
{
    const Recorder *recorder = as->recorder;
    uint32_t column = hint->where.column;
    as->reports.blamed =
        (Site){&hint->where, recorder->hinted_labels.at[*hint->targets.at].allowed};
    if (!hint->whole_file &&
        (hint->item == NO_INDEX || !risc_is_jump(recorder->program.items.at[hint->item].insn)))
        return report_warning(as, column, "bad-hint", "the hint 'targets' belongs to a jump");
    VEC_EACH(uint32_t, target, hint->targets) {
        HintedLabel label = recorder->hinted_labels.at[*target];
        *target = find_label(recorder, label, hint->item);
        if (*target == NO_INDEX)
            return report_warning(as, column, "bad-hint",
                                  "'%.40s' is not a label of GPU or DSP code", label.name->text);
    }
    return true;
}

/* A block's own hint beats one for the whole assembly, which leaves alone the blocks that have an
 * origin in a local RAM. */
static void place_blocks(Program *program, const Hint *hint)
{
    if (hint->item != NO_INDEX)
        program->blocks.at[program->items.at[hint->item].block].runs_at = hint->number;
    for (uint32_t i = 0; hint->whole_file && i < program->blocks.count; i++) {
        Block *block = &program->blocks.at[i];
        bool is_local = block->has_origin && chip_in_either_ram(block->address);
        if (!block->runs_at && !is_local)
            block->runs_at = hint->number;
    }
}

void hints_finish(Assembler *as)
{
    Program *program = &as->recorder->program;
    uint32_t kept = 0;
    bool all_off = false;
    VEC_EACH(Hint, hint, program->hints) {
        all_off |= hint->kind == HINT_OFF && hint->whole_file;
        if (hint->kind == HINT_RUNS_AT)
            place_blocks(program, hint);
        if (hint->kind != HINT_TARGETS || bind_targets(as, hint))
            program->hints.at[kept++] = *hint;
    }
    as->reports.blamed = (Site){0};
    program->hints.count = kept;
    VEC_EACH(Item, item, program->items)
        item->frozen |= all_off;
}
