#include "asm/record.h"

#include "asm/hints.h"
#include "asm/host.h"
#include "asm/keep.h"
#include "asm/refs.h"
#include "asm/replay.h"
#include "asm/report.h"
#include "asm/section.h"

void record_open(Assembler *as)
{
    as->recorder = ARENA_NEW(as->arena, Recorder, 1);
    as->recorder->current = NO_INDEX;
    as->recorder->program.style = &as->dialect->style;
}

static bool is_recording_risc(const Assembler *as)
{
    return as->recorder && asm_in_risc(as) && section_stores(as);
}

uint32_t record_item(Assembler *as, Item item)
{
    Recorder *recorder = as->recorder;
    uint32_t index = recorder->program.items.count;
    report_within_limit(as, index, MAX_ITEMS, "GPU and DSP statements to analyse");
    if (!as->replay) /* or a plan could run out of an allowance that its source kept */
        asm_charge(as, sizeof item);
    item.block = recorder->program.blocks.count - 1;
    item.address = asm_address(as);
    VEC_PUSH(as->arena, recorder->program.items, item);
    VEC_PUSH(as->arena, recorder->statements, as->line.number);
    VEC_PUSH(as->arena, recorder->symbols, NULL);
    return index;
}

/* An item of the source, at that column of the current line if there is one. */
static Item item_here(Assembler *as, ItemKind kind, uint32_t column)
{
    return (Item){.kind = kind,
                  .frozen = as->line.frozen || as->line.hinted_off,
                  .origin = NO_INDEX,
                  .step = NO_INDEX,
                  .where = report_location(as, column),
                  .stmt = as->reader.depth ? keep_begin(as) : NULL};
}

static uint32_t add_item(Assembler *as, ItemKind kind, uint32_t column)
{
    return record_item(as, as->replay ? replay_item(as, kind) : item_here(as, kind, column));
}

void record_begin_block(Assembler *as)
{
    if (!is_recording_risc(as) || as->recorder->in_block)
        return;
    Recorder *recorder = as->recorder;
    Block block = {.chip = asm_chip(as),
                   .has_origin = as->layout.has_origin,
                   .address = asm_address(as),
                   .section = as->layout.section,
                   .offset = asm_offset(as),
                   .first = recorder->program.items.count};
    VEC_PUSH(as->arena, recorder->program.blocks, block);
    recorder->in_block = true;
    VEC_EACH(const WaitingLabel, label, recorder->waiting) {
        uint32_t index = record_item(as, label->item);
        recorder->statements.at[index] = label->statement;
        recorder->symbols.at[index] = label->symbol;
        label->trace->item = index;
    }
    recorder->waiting.count = 0;
}

void record_end_block(Assembler *as)
{
    Recorder *recorder = as->recorder;
    if (!recorder)
        return;
    recorder->waiting.count = 0;
    if (!recorder->in_block)
        return;
    uint32_t end = add_item(as, ITEM_END, asm_column(as));
    Block *block = &recorder->program.blocks.at[recorder->program.blocks.count - 1];
    Item *items = recorder->program.items.at;
    block->end = end;
    block->size = asm_offset(as) - block->offset;
    for (uint32_t i = block->first; i < end; i++)
        items[i].size = items[i + 1].address - items[i].address;
    if (!items[end].where.file && end > block->first)
        items[end].where = items[end - 1].where;
    recorder->in_block = false;
}

struct Trace *record_label(Assembler *as, const Symbol *symbol, uint32_t column)
{
    Recorder *recorder = as->recorder;
    if (!recorder)
        return NULL;
    recorder->labelled |= symbol != NULL;
    if (as->replay && replay_expects_label(as))
        record_begin_block(as);
    if (!recorder->in_block)
        recorder->followed_blocks[as->layout.section] = recorder->program.blocks.count;
    if (!is_recording_risc(as) || (as->replay && !recorder->in_block))
        return NULL;

    Trace *trace = trace_label(as);
    if (recorder->in_block) {
        trace->item = add_item(as, ITEM_LABEL, column);
        recorder->symbols.at[trace->item] = symbol;
    } else if (report_within_limit(as, recorder->waiting.count, MAX_ITEMS, "labels to analyse")) {
        WaitingLabel label = {symbol, trace, item_here(as, ITEM_LABEL, column), as->line.number};
        asm_charge(as, sizeof label);
        VEC_PUSH(as->arena, recorder->waiting, label);
    }
    return trace;
}

void record_here(Assembler *as)
{
    if (as->recorder)
        as->recorder->here = record_label(as, NULL, asm_column(as));
}

static Item *begin_bytes(Assembler *as, ItemKind kind)
{
    if (!is_recording_risc(as))
        return NULL;
    record_begin_block(as);
    as->recorder->current = add_item(as, kind, asm_column(as));
    return &as->recorder->program.items.at[as->recorder->current];
}

void record_data(Assembler *as)
{
    begin_bytes(as, ITEM_DATA);
}

void record_alignment(Assembler *as, uint32_t alignment)
{
    Item *item = begin_bytes(as, ITEM_ALIGN);
    if (item)
        item->alignment = alignment;
}

void record_insn(Assembler *as, RiscInsn insn, bool inserted)
{
    Item *item = begin_bytes(as, ITEM_INSN);
    if (item) {
        item->insn = insn;
        item->inserted = inserted;
    }
}

void record_relocated(Assembler *as, uint32_t item)
{
    if (item != NO_INDEX)
        as->recorder->program.items.at[item].relocated = true;
}

void record_register_name(Assembler *as, Symbol *symbol)
{
    if (!as->recorder || symbol->value.number >= REGISTER_D0)
        return;
    Program *program = &as->recorder->program;
    RegisterName name = {arena_string(as->lasting, symbol->name->text, symbol->name->length),
                         (uint32_t)symbol->value.number, program->items.count, NO_INDEX};
    symbol->index = program->register_names.count;
    asm_charge(as, sizeof name);
    VEC_PUSH(as->lasting, program->register_names, name);
}

RegisterName *record_find_register_name(const Assembler *as, const Symbol *symbol)
{
    return as->recorder && symbol->value.number < REGISTER_D0
               ? &as->recorder->program.register_names.at[symbol->index]
               : NULL;
}

void record_register_name_end(Assembler *as, const Symbol *symbol)
{
    RegisterName *name = record_find_register_name(as, symbol);
    if (name)
        name->end = as->recorder->program.items.count;
}

void record_close(Assembler *as)
{
    Recorder *recorder = as->recorder;
    if (!recorder)
        return;
    record_end_block(as);
    VEC_EACH(RegisterName, name, recorder->program.register_names)
        name->end = name->end == NO_INDEX ? recorder->program.items.count : name->end;
    for (uint32_t i = 0; i < recorder->program.blocks.count; i++) {
        Block *block = &recorder->program.blocks.at[i];
        block->followed =
            i < recorder->followed_blocks[block->section] ||
            block->offset + block->size < as->layout.sections[block->section].object.size;
    }
}

/* The operands are final only now, and a fixup may have changed the way of addressing. */
static void read_back(Item *item, const Block *block)
{
    if (item->size < risc_size(item->insn))
        return; /* assembly stopped here */
    const uint8_t *bytes = block->bytes + (item->address - block->address);
    RiscInsn insn = risc_decode(block->chip, (uint16_t)big_endian_read(bytes, 2));
    /* An instruction of the other processor is recorded as what its bits mean on this one. */
    bool is_own = risc_info(item->insn)->chips >> block->chip & 1 || item->insn.op == RISC_SAT24;
    if (!risc_is_indexed(item->insn) && is_own)
        insn.op = item->insn.op;
    if (insn.op == RISC_MOVEI)
        insn.immediate = swap_words((uint32_t)big_endian_read(bytes + 2, 4));
    item->insn = insn;
}

/* Only now is it known whether what follows a base is an offset, an index, or 0. */
static void settle_roles(Stmt *stmt, RiscInsn insn)
{
    if (!stmt->base.length || !stmt->value.length || risc_has_value(insn))
        return;
    stmt->source = risc_is_indexed(insn) ? stmt->value : stmt->base;
    stmt->base.length *= risc_is_indexed(insn);
    stmt->value.length = 0;
}

/* Code in the other processor's RAM runs there, if its opcodes mean the same on both: Doom writes
 * its DSP code under .gpu. */
static Chip running_chip(const Program *program, const Block *block)
{
    Chip other = chip_other(block->chip);
    if (!chip_in_ram(other, block_run_address(block)))
        return block->chip;
    for (const Item *item = &program->items.at[block->first]; item->kind != ITEM_END; item++)
        if (item->kind == ITEM_INSN && !(risc_info(item->insn)->chips >> other & 1))
            return block->chip;
    return other;
}

static void complete_items(Assembler *as)
{
    Program *program = &as->recorder->program;
    VEC_EACH(Block, block, program->blocks)
        block->bytes =
            block->size ? section_bytes(as, block->section, block->offset) : (const uint8_t *)"";
    for (uint32_t i = 0; i < program->blocks.count && !as->stopped; i++) {
        Block *block = &program->blocks.at[i];
        const Block *unplanned = as->plan ? &as->plan->source->blocks.at[i] : NULL;
        block->runs_at = unplanned ? unplanned->runs_at : block->runs_at;
        block->chip = unplanned ? unplanned->chip : running_chip(program, block);
    }
    for (uint32_t i = 0; i < program->items.count; i++) {
        Item *item = &program->items.at[i];
        const Symbol *symbol = as->recorder->symbols.at[i];
        if (item->kind == ITEM_INSN)
            read_back(item, &program->blocks.at[item->block]);
        if (item->kind == ITEM_INSN && !as->replay && !item->inserted)
            settle_roles((Stmt *)item->stmt, item->insn);
        if (symbol) {
            item->name = arena_string(as->lasting, symbol->name->text, symbol->name->length);
            item->exported = symbol->global;
        }
    }
}

#define MOVE_TO(arena, vec)                                                                        \
    ((vec).at = arena_copy(arena, (vec).at, (vec).count * sizeof *(vec).at),                       \
     (vec).capacity = (vec).count)

void record_finish(Assembler *as, Assembly *assembly)
{
    Recorder *recorder = as->recorder;
    if (!recorder)
        return;
    hints_finish(as);
    complete_items(as);
    host_finish(as);
    refs_finish(as);
    if (as->replay)
        replay_finish(as);
    Program *program = arena_copy(as->lasting, &recorder->program, sizeof *program);
    MOVE_TO(as->lasting, program->items);
    MOVE_TO(as->lasting, program->blocks);
    MOVE_TO(as->lasting, program->refs);
    MOVE_TO(as->lasting, program->ram_addresses);
    MOVE_TO(as->lasting, program->outer_controls);
    MOVE_TO(as->lasting, program->hints);
    MOVE_TO(as->lasting, program->host);
    MOVE_TO(as->lasting, recorder->statements);
    assembly->program = program;
    assembly->item_statements = recorder->statements.at;
}
