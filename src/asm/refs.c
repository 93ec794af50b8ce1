#include "asm/refs.h"

#include <stdlib.h>

#include "asm/patches.h"
#include "asm/record.h"
#include "asm/report.h"
#include "asm/section.h"
#include "asm/spans.h"
#include "base/search.h"

enum { MAX_TRACE_STEPS = 50000000 };

typedef struct Use {
    Trace *trace;
    uint32_t number, anchor;
    uint32_t user, offset;
    uint8_t use;     /* RefUse */
    uint8_t section; /* of the value */
    bool is_origin;
    bool rises, falls; /* as in a HostReach */
    uint32_t span;
} Use;

static Trace *new_trace(Assembler *as, Trace trace)
{
    report_within_limit(as, as->recorder->trace_count++, MAX_RECORDS, "operations on labels");
    return arena_copy(as->arena, &trace, sizeof trace);
}

Trace *trace_label(Assembler *as)
{
    Trace *trace = new_trace(as, (Trace){.item = NO_INDEX});
    return trace->plus = trace;
}

static bool is_nonlinear(const Trace *trace)
{
    return trace && trace->left;
}

Trace *trace_nonlinear(Assembler *as, Trace *left, Trace *right)
{
    if (!left) {
        left = right;
        right = NULL;
    }
    if (!left || (!right && is_nonlinear(left)))
        return left;
    return new_trace(as, (Trace){.left = left, .right = right});
}

Trace *trace_add(Assembler *as, Trace *left, Trace *right, bool subtracts)
{
    if (!right || (!left && !subtracts))
        return right ? right : left;
    if (is_nonlinear(left) || is_nonlinear(right))
        return trace_nonlinear(as, left, right);
    Trace *plus[2] = {left ? left->plus : NULL, subtracts ? right->minus : right->plus};
    Trace *minus[2] = {left ? left->minus : NULL, subtracts ? right->plus : right->minus};
    for (int i = 0; i < 2; i++)
        if (plus[i] == minus[!i])
            plus[i] = minus[!i] = NULL;
    if ((plus[0] && plus[1]) || (minus[0] && minus[1]))
        return trace_nonlinear(as, left, right);
    Trace sum = {.plus = plus[0] ? plus[0] : plus[1], .minus = minus[0] ? minus[0] : minus[1]};
    return sum.minus ? new_trace(as, sum) : sum.plus;
}

static bool is_pointer_use(RefUse use)
{
    return use != USE_LAYOUT && use != USE_TEST;
}

static void add_use(Assembler *as, Use use)
{
    Recorder *recorder = as->recorder;
    if (report_within_limit(as, recorder->uses.count, MAX_RECORDS, "values to analyse"))
        VEC_PUSH(as->arena, recorder->uses, use);
}

void refs_add_use(Assembler *as, const Value *value, RefUse use, uint32_t user, uint32_t offset)
{
    if (!value->trace && (value->external || !is_pointer_use(use)))
        return;
    if (use == USE_DATA && value->trace && as->recorder->uses.count < MAX_RECORDS)
        VEC_PUSH(as->arena, as->recorder->label_cells, as->recorder->uses.count);
    add_use(as,
            (Use){.trace = value->external ? trace_nonlinear(as, value->trace, NULL) : value->trace,
                  .number = (uint32_t)value->number,
                  .anchor = value->anchor,
                  .user = user,
                  .offset = offset,
                  .use = (uint8_t)use,
                  .section = value->section,
                  .span = value->span});
}

static void add_host_access(Assembler *as, Use use, HostReach reach)
{
    add_use(as, (Use){use.trace, use.number + reach.offset, use.anchor, NO_INDEX, .use = USE_ACCESS,
                      .section = use.section, .rises = reach.rises, .falls = reach.falls});
}

/* A table is taken to go on for as long as labels of code follow each other closely. */
static void add_table_accesses(Assembler *as, uint32_t start, HostReach reach)
{
    enum { LONGEST_ENTRY = 64 };
    Recorder *recorder = as->recorder;
    recorder->steps += recorder->label_cells.count;
    for (uint32_t i = 0; i < recorder->label_cells.count && recorder->steps < MAX_TRACE_STEPS;
         i++) {
        Use entry = recorder->uses.at[recorder->label_cells.at[i]];
        uint32_t place =
            entry.user == NO_INDEX ? entry.offset : recorder->program.items.at[entry.user].address;
        if (place - start < LONGEST_ENTRY) {
            add_host_access(as, entry, reach);
            start = place;
        }
    }
}

void refs_note_host_access(Assembler *as, const Value *address, HostReach reach)
{
    if (address->external)
        return;
    if (as->recorder->steps >= MAX_TRACE_STEPS)
        return; /* refs_finish says so */
    if (reach.from_table)
        add_table_accesses(as, (uint32_t)address->number, reach);
    else
        add_host_access(as,
                        (Use){address->trace, (uint32_t)address->number, address->anchor,
                              .section = address->section},
                        reach);
}

void refs_note_origin(Assembler *as, uint32_t address)
{
    if (as->recorder)
        add_use(as, (Use){.number = address,
                          .user = NO_INDEX,
                          .use = USE_LAYOUT,
                          .section = SECTION_NONE,
                          .is_origin = true});
}

/* A range of addresses or offsets that point into a block, with their section above bit 32. Sorted,
 * the ranges are an interval index. */
typedef struct Extent {
    uint64_t first, last;
    uint64_t reach; /* the greatest `last` up to here, in sorted order */
    uint32_t block;
} Extent;

typedef struct Resolver {
    Assembler *as;
    Program *program;
    const Use *use;
    VEC(Trace *) unvisited;
    VEC(Extent) extents; /* sorted by their first number */
    const Use **tested;  /* for each block: the last use that was tested against it */
} Resolver;

static void add_ref_as(Resolver *resolver, RefUse kind, RefShape shape, uint32_t label,
                       uint32_t base, int64_t addend)
{
    Program *program = resolver->program;
    const Use *use = resolver->use;
    Ref ref = {kind, shape, use->user, 0, label, base, addend};
    if (use->user != NO_INDEX && program->items.at[use->user].kind == ITEM_DATA) {
        const Item *user = &program->items.at[use->user];
        const Block *block = &program->blocks.at[user->block];
        ref.user_offset = use->offset - block->offset - (user->address - block->address);
    }
    if (report_within_limit(resolver->as, program->refs.count, MAX_RECORDS, "references to code"))
        VEC_PUSH(resolver->as->arena, program->refs, ref);
}

static void add_ref(Resolver *resolver, RefShape shape, uint32_t label, uint32_t base,
                    int64_t addend)
{
    add_ref_as(resolver, resolver->use->use, shape, label, base, addend);
}

/* The first instruction or data from an item on, or the block's end. */
static const Item *content_at(const Program *program, uint32_t item)
{
    const Item *at = &program->items.at[item];
    while (at->kind != ITEM_END && !at->size)
        at++;
    return at;
}

static bool starts_block(const Program *program, uint32_t label)
{
    const Item *item = &program->items.at[label];
    return item->address == program->blocks.at[item->block].address;
}

/* A value that may lead to an instruction in the stored bytes, or in any other copy than the one
 * that runs, is there to patch it. */
static void add_patch(Resolver *resolver, RefShape shape, uint32_t label, int64_t addend)
{
    const Use *use = resolver->use;
    if (is_pointer_use(use->use) && use->use != USE_ACCESS)
        add_ref_as(resolver, USE_ACCESS, shape, label, NO_INDEX, addend);
}

/* The same for a value that is made from a label. One that lies where the code runs is followed as
 * a number. */
static void add_label_patch(Resolver *resolver, uint32_t label)
{
    const Program *program = resolver->program;
    const Block *own = &program->blocks.at[program->items.at[label].block];
    uint32_t base = block_run_address(own);
    bool runs =
        base && resolver->use->section == SECTION_NONE && resolver->use->number - base <= own->size;
    if (!runs && content_at(program, label)->kind == ITEM_INSN && !starts_block(program, label))
        add_patch(resolver, SHAPE_OTHER, label, 0);
}

/* As in `addq #(b-a)/2`: too short for an address. */
static bool is_step(const Resolver *resolver)
{
    const Use *use = resolver->use;
    return use->use == USE_OPERAND && use->user != NO_INDEX && use->section == SECTION_NONE &&
           use->number <= RISC_LONGEST_STEP &&
           !risc_is_access(resolver->program->items.at[use->user].insn);
}

static void add_other_refs(Resolver *resolver)
{
    Assembler *as = resolver->as;
    uint32_t walk = ++as->recorder->walk;
    VEC_PUSH(as->arena, resolver->unvisited, resolver->use->trace);
    while (resolver->unvisited.count) {
        Trace *trace = resolver->unvisited.at[--resolver->unvisited.count];
        resolver->as->recorder->steps++;
        if (!trace || trace->walk == walk)
            continue;
        trace->walk = walk;
        if (trace->plus != trace) {
            VEC_PUSH(as->arena, resolver->unvisited,
                     is_nonlinear(trace) ? trace->right : trace->minus);
            VEC_PUSH(as->arena, resolver->unvisited,
                     is_nonlinear(trace) ? trace->left : trace->plus);
        } else if (trace->item != NO_INDEX) {
            add_ref(resolver, SHAPE_OTHER, trace->item, NO_INDEX, 0);
            if (!is_step(resolver))
                add_label_patch(resolver, trace->item);
        }
    }
}

/* The address in the first 16 MB at which the same RAM answers. The GPU's also takes 32-bit writes
 * from other processors in a window $8000 higher. */
static uint32_t plain_address(uint32_t address)
{
    enum { WRITE_WINDOW = 0x8000 };
    uint32_t plain = address & ADDRESS_MASK;
    if (chip_in_ram(CHIP_GPU, plain - WRITE_WINDOW))
        return plain - WRITE_WINDOW;
    return chip_in_either_ram(plain) ? plain : address;
}

static void note_ram_address(Assembler *as, RamAddress named)
{
    named.address = plain_address(named.address);
    if (chip_in_either_ram(named.address))
        VEC_PUSH(as->arena, as->recorder->program.ram_addresses, named);
}

/* In a raw file that has been placed, the stored bytes have known addresses too. */
static uint32_t stored_address(const Assembler *as, const Block *block)
{
    return section_start(as, block->section) + block->offset;
}

/* Whether the use points into the block, and how far. An outer label plus a constant that steps
 * over the whole block counts as pointing at its end. */
static bool points_into(const Resolver *resolver, const Block *block, uint32_t *distance)
{
    const Use *use = resolver->use;
    const Assembler *as = resolver->as;
    if (use->section == SECTION_NONE) {
        /* A number with high bits set is more often a mask, unless memory is accessed there. */
        bool is_address = use->number <= ADDRESS_MASK || use->use == USE_ACCESS;
        uint32_t address = is_address ? plain_address(use->number) : use->number;
        *distance = address - block->address;
        /* Code at origin 0 runs elsewhere, so the 68000's small numbers do not name it. */
        bool placed = block->has_origin && (block->address || use->user != NO_INDEX);
        if (placed && *distance < block->size)
            return *distance || !use->is_origin;
        *distance = address - block->runs_at;
        if (block->runs_at && *distance < block->size)
            return !use->is_origin;
        *distance = use->number - stored_address(as, block);
        return as->layout.has_base && !use->is_origin && *distance < block->size;
    }
    if (use->section != block->section)
        return false;
    *distance = use->number - block->offset;
    /* Without an origin, a label just before the block is the address at which it runs. */
    bool may_jump = !block->has_origin && !use->trace && use->user != NO_INDEX;
    if (*distance < block->size && (*distance || use->use == USE_ACCESS || may_jump))
        return true;
    int64_t from = use->anchor, to = (int32_t)use->number, start = block->offset;
    int64_t low = from < to ? from : to, high = from < to ? to : from;
    *distance = block->size;
    return !use->trace && block->size && low <= start && high >= start + block->size;
}

/* Whether a use that points so far into a block means its stored bytes, which do not run. */
static bool names_stored(const Resolver *resolver, const Block *block, uint32_t distance)
{
    const Use *use = resolver->use;
    bool is_copied = block->has_origin && (!block->address || chip_in_either_ram(block->address));
    return is_copied &&
           (use->section != SECTION_NONE ||
            (resolver->as->layout.has_base && use->number != block->address + distance &&
             use->number == stored_address(resolver->as, block) + distance));
}

static void add_extent(Resolver *resolver, uint32_t block, unsigned section, uint32_t start)
{
    uint32_t last = start + resolver->program->blocks.at[block].size;
    if (last < start) /* it wraps around */
        start = 0, last = UINT32_MAX;
    VEC_PUSH(resolver->as->arena, resolver->extents,
             (Extent){section_place(section, start), section_place(section, last), 0, block});
}

static int by_first(const void *left, const void *right)
{
    const Extent *a = left, *b = right;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first)
                                : (a->block > b->block) - (a->block < b->block);
}

static void index_blocks(Resolver *resolver)
{
    const Program *program = resolver->program;
    resolver->tested = ARENA_NEW(resolver->as->arena, const Use *, program->blocks.count);
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const Block *block = &program->blocks.at[i];
        add_extent(resolver, i, block->section, block->offset);
        if (block->has_origin)
            add_extent(resolver, i, SECTION_NONE, block->address);
        if (block->runs_at)
            add_extent(resolver, i, SECTION_NONE, block->runs_at);
        if (resolver->as->layout.has_base)
            add_extent(resolver, i, SECTION_NONE, stored_address(resolver->as, block));
    }
    if (resolver->extents.count)
        qsort(resolver->extents.at, resolver->extents.count, sizeof(Extent), by_first);
    uint64_t reach = 0;
    VEC_EACH(Extent, extent, resolver->extents)
        extent->reach = reach = extent->last > reach ? extent->last : reach;
}

/* Adds a Ref for each block that the use points into, among those with an Extent between `low` and
 * `high` in its section. `named` is an item that already has a Ref of this use, or NULL. */
static void test_blocks(Resolver *resolver, uint32_t low, uint32_t high, const Item *named)
{
    const Extent *extents = resolver->extents.at;
    uint64_t from = section_place(resolver->use->section, low), to = from - low + high;
    uint32_t i;
    LOWER_BOUND(i, 0, resolver->extents.count, extents[i].reach < from);
    for (; i < resolver->extents.count && extents[i].first <= to;
         i++, resolver->as->recorder->steps++) {
        const Block *block = &resolver->program->blocks.at[extents[i].block];
        uint32_t distance;
        if (resolver->tested[extents[i].block] == resolver->use)
            continue;
        resolver->tested[extents[i].block] = resolver->use;
        if (!points_into(resolver, block, &distance))
            continue;
        if (!(named && named->block == extents[i].block &&
              named->address - block->address == distance))
            add_ref(resolver, SHAPE_NUMBER, block->first, NO_INDEX, distance);
        if (distance && distance < block->size && names_stored(resolver, block, distance))
            add_patch(resolver, SHAPE_NUMBER, block->first, distance);
    }
}

/* A block in main RAM is stored where it runs, and the other blocks behind it. */
static void test_behind(Resolver *resolver, const Block *own)
{
    const Use *use = resolver->use;
    if (resolver->as->layout.has_base && stored_address(resolver->as, own) == own->address)
        return; /* the number itself has been tested */
    Use *stored = arena_copy(resolver->as->arena, use, sizeof *use);
    stored->section = (uint8_t)own->section;
    stored->number = stored->anchor = use->number - own->address + own->offset;
    resolver->use = stored;
    test_blocks(resolver, stored->number, stored->number, NULL);
    resolver->use = use;
}

static void add_number_refs(Resolver *resolver, uint32_t label)
{
    const Use *use = resolver->use;
    const Item *named = label == NO_INDEX ? NULL : &resolver->program->items.at[label];
    if (!is_pointer_use(use->use) && !use->is_origin)
        return;
    if (use->section == SECTION_NONE) {
        test_blocks(resolver, use->number, use->number, named);
        test_blocks(resolver, plain_address(use->number), plain_address(use->number), named);
    } else {
        uint32_t to = (int32_t)use->number < 0 ? 0 : use->number;
        test_blocks(resolver, to < use->anchor ? to : use->anchor,
                    to < use->anchor ? use->anchor : to, named);
    }
}

static uint32_t label_item(const Trace *label)
{
    return label ? label->item : NO_INDEX;
}

static void resolve_difference(Resolver *resolver, uint32_t label, uint32_t base)
{
    const Use *use = resolver->use;
    const Item *items = resolver->program->items.at;
    const Block *own = &resolver->program->blocks.at[items[label].block];
    int64_t addend = (int32_t)(use->number - (items[label].address - items[base].address));
    add_ref(resolver, SHAPE_DIFFERENCE, label, base, addend);
    if (addend) /* with a numeric base added, the difference may be an address */
        add_number_refs(resolver, label);
    /* Code that may run anywhere names its own routines by their offsets. */
    bool is_offset = block_is_placed(own) && starts_block(resolver->program, base);
    if (is_offset || use->section != SECTION_NONE || llabs(addend) > RISC_LONGEST_STEP)
        add_label_patch(resolver, label);
}

static void resolve_address(Resolver *resolver, uint32_t label)
{
    const Use *use = resolver->use;
    const Item *item = &resolver->program->items.at[label];
    const Block *own = &resolver->program->blocks.at[item->block];
    bool outside = use->number - (own->has_origin ? own->address : own->offset) > own->size;
    add_ref(resolver, SHAPE_ADDRESS, label, NO_INDEX, (int32_t)(use->number - item->address));
    if (outside) /* it may reach another block, or its stored bytes */
        add_number_refs(resolver, label);
    if (outside && block_is_placed(own) && !chip_in_either_ram(own->address))
        test_behind(resolver, own);
    if (outside || (own->has_origin && use->section != SECTION_NONE))
        add_label_patch(resolver, label);
}

static void resolve(Resolver *resolver)
{
    const Use *use = resolver->use;
    uint32_t label = use->trace ? label_item(use->trace->plus) : NO_INDEX;
    uint32_t base = use->trace ? label_item(use->trace->minus) : NO_INDEX;
    if (label == NO_INDEX) {
        add_other_refs(resolver);
        add_number_refs(resolver, NO_INDEX);
    } else if (base != NO_INDEX) {
        resolve_difference(resolver, label, base);
    } else if (use->trace->minus) { /* less an outer label, which the linker may move */
        add_other_refs(resolver);
    } else {
        resolve_address(resolver, label);
    }
}

static void add_late_uses(Assembler *as)
{
    for (const Symbol *symbol = as->symbols.first; symbol; symbol = symbol->next_mentioned) {
        const Value *value = &symbol->value;
        bool is_equate = symbol->meaning == MEANING_EQUATE || symbol->meaning == MEANING_OFFSET;
        if (is_equate && symbol->global)
            refs_note(as, value, USE_VALUE);
        else if (is_equate && !symbol->referenced && value_is_number(value))
            note_ram_address(as, (RamAddress){(uint32_t)value->number, USE_VALUE, NO_INDEX,
                                              .from_label = value->trace != NULL, .unused = true});
    }
}

static bool names_label(const Program *program, uint32_t first_ref)
{
    return first_ref < program->refs.count && program->refs.at[first_ref].shape != SHAPE_NUMBER;
}

/* Whether only the block of its label has to make way for an address. */
static bool is_own_address(const Program *program, const Use *use)
{
    if (!use->trace || use->trace->minus)
        return false;
    if (label_item(use->trace->plus) == NO_INDEX)
        return true;
    uint32_t own = program->items.at[use->trace->plus->item].block;
    return use->number - program->blocks.at[own].address <= program->blocks.at[own].size &&
           (use->user == NO_INDEX || program->items.at[use->user].block == own);
}

/* A number may be an address in a local RAM, or that of a control register. */
static void note_number(Assembler *as, Patches *patches, const Use *use)
{
    Program *program = &as->recorder->program;
    if (!use->trace)
        patches_name(patches, plain_address(use->number));
    if (use->use == USE_DATA && use->user == NO_INDEX &&
        (chip_is_control(CHIP_GPU, use->number) || chip_is_control(CHIP_DSP, use->number)))
        VEC_PUSH(as->arena, program->outer_controls, use->number);
    note_ram_address(as, (RamAddress){use->number, use->use, use->user,
                                      .from_label = is_own_address(program, use)});
}

void refs_finish(Assembler *as)
{
    Recorder *recorder = as->recorder;
    add_late_uses(as);
    Resolver resolver = {.as = as, .program = &recorder->program};
    index_blocks(&resolver);
    Patches *patches = patches_start(as->arena, &recorder->program);
    VEC_EACH(const Use, use, recorder->uses) {
        if (as->stopped ||
            !report_within_limit(as, recorder->steps, MAX_TRACE_STEPS, "steps in following labels"))
            return;
        resolver.use = use;
        uint32_t first = recorder->program.refs.count;
        resolve(&resolver);
        /* An operand that names no label of a block is taken for a plain number from here on. */
        if (use->span && use->use == USE_OPERAND && !names_label(&recorder->program, first))
            span_fix(as, use->span);
        if (use->rises || use->falls)
            patches_sweep(patches, first, use->rises, use->falls);
        if (use->section == SECTION_NONE && is_pointer_use(use->use))
            note_number(as, patches, use);
    }
    patches_finish(patches);
}
