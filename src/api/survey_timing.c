/* The lint's timing, as the records of a survey. */
#include "api/surveyor.h"
#include "base/bits.h"
#include "recover/recover.h"
#include "timing/numbers.h"

/* Without a wait for the bus. */
static uint32_t latency_of(RiscInsn insn)
{
    switch (risc_writes(insn) ? risc_info(insn)->unit : UNIT_NOP) {
    case UNIT_MOVE:
        return LATENCY_MOVE;
    case UNIT_ALU:
    case UNIT_MOVEI:
        return LATENCY_ALU;
    case UNIT_LOAD:
        return risc_is_indexed(insn) ? LATENCY_INDEXED_LOAD : LATENCY_LOAD;
    case UNIT_DIV:
        return LATENCY_DIVIDE;
    default:
        return 0;
    }
}

static const JagasStall *stalls_of(const Surveyor *surveyor, const TimedInsn *timed)
{
    JagasStall *stalls = ARENA_NEW(surveyor->driver->arena, JagasStall, timed->count);
    for (unsigned i = 0; i < timed->count; i++) {
        const Stall *stall = &timed->stalls[i];
        stalls[i] =
            (JagasStall){.cause = stall_name(stall->cause),
                         .summary = stall_words[stall->cause].summary,
                         .fix = stall_words[stall->cause].fix,
                         .cycles = stall->cycles,
                         .culprit = cycles_index_of(surveyor->cycles, stall->culprit),
                         .registers = stall->reg == NO_REGISTER ? 0 : (RegSet)1 << stall->reg};
    }
    return stalls;
}

/* The operation and its operands, with one blank between. */
static const char *code_of(Arena *arena, const Stmt *stmt)
{
    const char *operands = stmt->where.text + stmt->operation.start + stmt->operation.length;
    const char *end = stmt->where.text + stmt->code.start + stmt->code.length;
    while (operands < end && (*operands == ' ' || *operands == '\t'))
        operands++;
    int length = operands < end ? (int)(end - operands) : 0;
    return arena_printf(arena, "%.*s%s%.*s", STMT_TEXT(stmt, operation), length ? " " : "", length,
                        operands);
}

static JagasInstruction instruction_of(Surveyor *surveyor, const TimedInsn *timed)
{
    const Item *item = &surveyor->cycles->program->items.at[timed->item];
    RiscInsn insn = item->insn;
    Arena *arena = surveyor->driver->arena;
    char *text = ARENA_NEW(arena, char, RISC_TEXT_SIZE);
    risc_format(insn, item->address, text);
    bool unknown = timed->estimate & ESTIMATE_ADDRESS;
    const Stmt *stmt = item->inserted ? NULL : item->stmt;
    JagasSpan written = survey_span(surveyor, &item->where);
    if (stmt && stmt->code.start + stmt->code.length <= stmt->as_written)
        written.length = stmt->code.length;
    return (JagasInstruction){
        .written = written,
        .site = survey_site(surveyor, &item->where),
        .code = stmt ? code_of(arena, stmt) : text,
        .text = text,
        .address = item->address,
        .cycle = timed->cycle,
        .work = timed->work,
        .stalled = timed->stalled,
        .latency = timed->estimate & ESTIMATE_EXTERNAL ? 0 : latency_of(insn),
        .stalls = stalls_of(surveyor, timed),
        .stall_count = timed->count,
        .estimate = timed->estimate ? cycles_estimate_name(bits_lowest(timed->estimate)) : NULL,
        .reads = risc_reads(insn),
        .writes = risc_writes(insn),
        .unknown_pointer = unknown ? (RegSet)1 << risc_base(insn) : 0,
        .flags_read = risc_flags_read(insn),
        .flags_set = risc_info(insn)->sets & FLAG_ALL,
        .fits_slot = !risc_is_jump(insn) && insn.op != RISC_MOVEI,
        .reads_pc = risc_info(insn)->form == FORM_PC_REG};
}

static void survey_instructions(Surveyor *surveyor)
{
    const Cycles *cycles = surveyor->cycles;
    JagasInstruction *all =
        SURVEY_LIST(surveyor, instructions, JagasInstruction, cycles->insns.count);
    for (uint32_t i = 0; i < cycles->insns.count; i++)
        all[i] = instruction_of(surveyor, &cycles->insns.at[i]);
    VEC_EACH(const TimedJump, timed, cycles->jumps) {
        JagasInstruction *jump = &all[cycles_index_of(surveyor->cycles, timed->item)];
        jump->taken = timed->taken;
        jump->not_taken = timed->not_taken;
        if (jump + 1 < all + cycles->insns.count)
            jump[1].in_slot = jump[1].address == jump->address + 2;
    }
}

/* Of the label right in front of an instruction, if it has one in the same file. */
static JagasSpan site_of_label(Surveyor *surveyor, uint32_t item)
{
    const Item *items = surveyor->cycles->program->items.at;
    JagasSpan own = survey_site(surveyor, &items[item].where);
    if (!item || items[item - 1].kind != ITEM_LABEL || !items[item - 1].name)
        return own;
    JagasSpan label = survey_site(surveyor, &items[item - 1].where);
    return label.file == own.file && label.line <= own.line ? label : own;
}

void survey_timing(Surveyor *surveyor)
{
    const Driver *driver = surveyor->driver;
    const Cycles *cycles = surveyor->cycles =
        cycles_of(driver->arena, recover_graph_after_reset(driver->arena, driver->source->program),
                  driver->bus);
    survey_instructions(surveyor);

    JagasRoutine *routine = SURVEY_LIST(surveyor, routines, JagasRoutine, cycles->routines.count);
    VEC_EACH(const TimedRoutine, timed, cycles->routines)
        *routine++ =
            (JagasRoutine){.name = timed->name,
                           .site = site_of_label(surveyor, cycles->insns.at[timed->first].item),
                           .first = timed->first,
                           .end = timed->end,
                           .cycles = timed->totals.cycles,
                           .stalls = timed->totals.stalls,
                           .bytes = timed->totals.bytes,
                           .estimate = timed->totals.estimate != 0};
    JagasLoop *loop = SURVEY_LIST(surveyor, loops, JagasLoop, cycles->loops.count);
    VEC_EACH(const TimedLoop, timed, cycles->loops)
        *loop++ = (JagasLoop){.site = site_of_label(surveyor, timed->head),
                              .head = cycles_index_of(surveyor->cycles, timed->head),
                              .cycles = timed->cycles,
                              .stalls = timed->stalls,
                              .quickest = timed->fastest,
                              .trips = timed->trips,
                              .estimate = timed->estimate != 0};
}
