/* Notes on what only the programmer can change, each with the cycles that it would save. */
#include "lint/lint.h"

#include <string.h>

#include "base/bits.h"
#include "ir/depend.h"
#include "lint/stepper.h"
#include "program/register_name.h"
#include "timing/numbers.h"

enum {
    NORMI_LOOP_INSNS = 8,
    NORMI_TYPICAL_BITS = 12,
    NORMI_CYCLES = 6, /* normi, an adjustment and a shift, each waiting for the last */
    LONG_WAIT = 8,
    QUOTIENT_REACH = 16,
    WORTHWHILE_CYCLES = 3,
    WORTHWHILE_SHARE = 10, /* a gain below a tenth of a loop is not mentioned */
    LONGEST_TAIL = 32,     /* bytes */
    HOST_LOOP_INSNS = 6,
};

static bool shifts_by_one(RiscInsn insn)
{
    if (insn.op == RISC_SHLQ || insn.op == RISC_SHRQ || insn.op == RISC_SHARQ)
        return risc_quick(insn) == 1;
    return insn.op == RISC_ADD && insn.src == insn.dst;
}

static bool suits_normi(RiscInsn insn)
{
    switch (insn.op) {
    case RISC_ADDQ:
    case RISC_ADDQT:
    case RISC_SUBQ:
    case RISC_SUBQT:
    case RISC_CMP:
    case RISC_CMPQ:
    case RISC_BTST:
    case RISC_MOVE:
    case RISC_NOP:
    case RISC_JR:
    case RISC_JUMP:
        return true;
    default:
        return shifts_by_one(insn) ||
               ((insn.op == RISC_OR || insn.op == RISC_AND) && insn.src == insn.dst);
    }
}

/* The instruction of a loop's path whose flags the one at `at` sees. */
static const Word *flag_source(const Lint *lint, const TimedLoop *loop, uint32_t at)
{
    for (uint32_t back = 1; back < loop->path.count; back++) {
        const Word *word = cycles_word_of(
            lint->cycles, loop->path.at[(at + loop->path.count - back) % loop->path.count].item);
        if (risc_info(word->insn)->sets & FLAG_ALL)
            return word;
    }
    return NULL;
}

/* A loop that only shifts and counts, until what it shifts meets a test. One that shifts right
 * until a bit falls out seeks the lowest bit, which normi does not find. */
static void advise_normi(Lint *lint, const TimedLoop *loop)
{
    RegSet shifted = 0, leftwards = 0;
    const Word *test = NULL;
    unsigned tests = 0, flags = 0;
    if (loop->path.count > NORMI_LOOP_INSNS)
        return;
    for (uint32_t i = 0; i < loop->path.count; i++) {
        RiscInsn insn = cycles_word_of(lint->cycles, loop->path.at[i].item)->insn;
        if (!suits_normi(insn))
            return;
        if (shifts_by_one(insn))
            shifted |= risc_writes(insn);
        if (shifts_by_one(insn) && (insn.op == RISC_SHLQ || insn.op == RISC_ADD))
            leftwards |= risc_writes(insn);
        if (risc_is_jump(insn) && jump_is_conditional(insn)) {
            test = flag_source(lint, loop, i);
            flags = risc_flags_read(insn);
            tests++;
        }
    }
    if (tests != 1 || !test || !(risc_reads(test->insn) & shifted))
        return;
    bool tests_low_bit = test->insn.op == RISC_BTST ? test->insn.src == 0
                                                    : shifts_by_one(test->insn) && flags == FLAG_C;
    if (tests_low_bit && !(risc_reads(test->insn) & leftwards))
        return;
    uint32_t gain = (uint32_t)loop->cycles * NORMI_TYPICAL_BITS - NORMI_CYCLES;
    findings_add(&lint->findings, FINDING_USE_NORMI, POSSIBLE, loop->head,
                 "this loop seeks a bit at %u cycles a step; normi would save about %u",
                 (unsigned)loop->cycles, (unsigned)gain)
        ->gain = gain;
}

/* The values that a loop computes afresh in each iteration. */
typedef struct Invariants {
    RegSet varying;
    unsigned cost[64];   /* of the value in each register that does not vary, not yet counted */
    uint32_t origin[64]; /* the item that finished it */
    unsigned gain, best_gain;
    uint32_t best;
} Invariants;

/* A varying instruction uses an invariant. If it also changes it, a copy is still needed. */
static void use_invariant(Invariants *found, unsigned reg, bool changes)
{
    unsigned gain = found->cost[reg] - (found->cost[reg] && changes);
    found->cost[reg] = 0;
    found->gain += gain;
    if (gain > found->best_gain) {
        found->best_gain = gain;
        found->best = found->origin[reg];
    }
}

static void track_invariants(Invariants *found, const Insn *insn, const TimedInsn *timed)
{
    RegSet reads = insn->reads, writes = insn->writes;
    bool divides = insn->code.op == RISC_DIV;
    bool invariant =
        writes && !(reads & found->varying) && (divides || (insn_is_pure(insn) && !insn->uses));
    unsigned cost = divides ? LONG_WAIT : timed->work;
    for (unsigned reg = 0; reg < 64; reg++) {
        if (reads >> reg & 1 && invariant) {
            cost += found->cost[reg];
            found->cost[reg] = 0;
        } else if (reads >> reg & 1) {
            use_invariant(found, reg, writes >> reg & 1);
        }
    }
    for (unsigned reg = 0; reg < 64; reg++) {
        if (writes >> reg & 1) {
            found->cost[reg] = invariant ? cost : 0;
            found->origin[reg] = timed->item;
        }
    }
    found->varying = invariant ? found->varying & ~writes : found->varying | writes;
}

static void advise_invariants(Lint *lint, const TimedLoop *loop, const Loop *shape)
{
    Invariants found = {.varying = shape->written | graph_block(lint->graph, shape->head)->shared};
    RegSet written = found.varying;
    VEC_EACH(const TimedInsn, timed, loop->path) {
        const Word *word = cycles_word_of(lint->cycles, timed->item);
        const BasicBlock *block = graph_block(lint->graph, word->block);
        Insn insn = insn_from_word(lint->graph, lint->graph->item_words[timed->item]);
        /* Where paths join, the other one may bring other values. */
        if (block->in.count > 1 && block->label == insn.word) {
            found.varying = written;
            memset(found.cost, 0, sizeof found.cost);
        }
        track_invariants(&found, &insn, timed);
    }
    if (found.best_gain < 2 || found.gain < WORTHWHILE_CYCLES ||
        found.gain * WORTHWHILE_SHARE < loop->cycles)
        return;
    Finding *finding = findings_add(
        &lint->findings, FINDING_LOOP_INVARIANT, POSSIBLE, found.best,
        "this value never changes in this loop; hoisting %s would save about %u of %u cycles",
        found.gain > found.best_gain ? "it and others" : "it", found.gain, (unsigned)loop->cycles);
    finding->gain = found.gain;
    if (found.best != loop->head)
        findings_relate(&lint->findings, loop->head, "the loop starts here");
}

/* The bytes from a block of a loop up to the first jump and its slot, or 0 if they are too many. */
static uint32_t tail_bytes(const Graph *graph, uint32_t loop, const Edge *edge)
{
    uint32_t bytes = 0;
    while (edge && graph_loop_has(graph, loop, edge->to)) {
        const BasicBlock *block = graph_block(graph, edge->to);
        bytes += block->size;
        if (bytes > LONGEST_TAIL || block_jump(block) != NO_INDEX)
            return bytes <= LONGEST_TAIL ? bytes : 0;
        edge = block_fall(block);
    }
    return 0;
}

static void advise_duplication(Lint *lint, uint32_t loop, uint32_t index)
{
    const Graph *graph = lint->graph;
    const BasicBlock *block = graph_block(graph, index);
    const Edge *edge = block_taken(block);
    if (!edge || block_fall(block) || edge->kind != GOES_BY_JUMP || edge->to == index)
        return;
    const Insn *jump = &block->insns.at[block_jump(block)];
    Chip chip = graph_chip(graph, block->region);
    uint32_t bytes = tail_bytes(graph, loop, edge);
    uint32_t gain = (jump->code.op == RISC_JR ? JR_TO_TARGET : JUMP_TO_TARGET) - 1U +
                    (block->insns.at[block->insns.count - 1].code.op == RISC_NOP);
    if (!bytes ||
        lint->cycles->ram_used[chip] + bytes > chip_maps[chip].ram_end - chip_maps[chip].ram ||
        gain * WORTHWHILE_SHARE < lint->cycles->loops.at[loop].cycles)
        return;
    Finding *finding =
        findings_add(&lint->findings, FINDING_DUPLICATE_TAIL, POSSIBLE, graph_item(graph, jump),
                     "a copy of the %u bytes at its target would save this jump's %u cycles",
                     (unsigned)bytes, (unsigned)gain);
    finding->gain = gain;
    findings_relate(&lint->findings, graph_word(graph, graph_block(graph, edge->to)->label)->item,
                    "the target");
}

static const char *base_name(const Lint *lint, const Insn *access)
{
    return register_name_at(lint->arena, lint->program, graph_item(lint->graph, access), NO_INDEX,
                            risc_base(access->code));
}

/* The instructions from a quotient's reader on. */
typedef struct Wait {
    const Insn *reader;
    uint32_t stuck;            /* a bit for each that must stay behind the wait */
    const Insn *load, *passed; /* the first that only a promise would free, and what holds it */
} Wait;

/* Whether a hint could prove the two accesses apart. It cannot if they share a base register, and
 * adds nothing if both addresses are known. */
static bool promise_may_part(const Graph *graph, const Insn *first, const Insn *load)
{
    return risc_info(load->code)->unit == UNIT_LOAD &&
           risc_base(first->code) != risc_base(load->code) &&
           !(valueset_is_narrow(&graph_word(graph, first->word)->footprint.address) &&
             valueset_is_narrow(&graph_word(graph, load->word)->footprint.address));
}

static bool is_stuck(const Graph *graph, Wait *wait, const Insn *insn)
{
    const Insn *passed = NULL;
    for (uint32_t rest = wait->stuck; rest; rest &= rest - 1) {
        const Insn *held = &wait->reader[bits_lowest(rest)];
        ArcKind kind = depend_kind(graph, held, insn);
        if (kind == ARC_MEMORY && promise_may_part(graph, held, insn))
            passed = passed ? passed : held;
        else if (kind != ARC_NONE)
            return true;
    }
    if (passed && !wait->load)
        *wait = (Wait){wait->reader, wait->stuck, insn, passed};
    return false;
}

static void advise_quotient(Lint *lint, const TimedInsn *timed, const Stall *stall)
{
    const Graph *graph = lint->graph;
    const Cycles *cycles = lint->cycles;
    const BasicBlock *block = graph_block(graph, cycles_word_of(lint->cycles, timed->item)->block);
    uint32_t at = cycles_node_of(cycles, block, timed->item), gain = 0;
    if (at == NO_INDEX)
        return;
    Wait wait = {.reader = &block->insns.at[at], .stuck = 1};
    for (uint32_t i = 1; i < QUOTIENT_REACH && at + i < block->insns.count; i++) {
        const Insn *insn = &wait.reader[i];
        const TimedInsn *listed = cycles_listed(cycles, graph_item(graph, insn));
        if (insn_is_jump(insn) || !listed)
            break;
        if ((insn->reads | insn->writes) >> stall->reg & 1 || is_stuck(graph, &wait, insn))
            wait.stuck |= 1U << i;
        else if (wait.load && insn->code.op != RISC_NOP)
            gain += (uint32_t)listed->work + listed->stalled;
    }
    if (!wait.load)
        return;
    gain = gain < stall->cycles ? gain : stall->cycles;
    Finding *finding = findings_add(
        &lint->findings, FINDING_EARLY_QUOTIENT, POSSIBLE, timed->item,
        "this waits %u cycles for a quotient; a hint would let %u be filled", stall->cycles, gain);
    const char *base = base_name(lint, wait.load), *other = base_name(lint, wait.passed);
    finding->gain = gain;
    finding->diagnostic.fix = arena_printf(
        lint->arena, "if true, add the hints `local` or `external` for %s and %s%s", other, base,
        wait.passed->traits & INSN_STORE
            ? arena_printf(lint->arena, ", and `noalias %s,%s`", other, base)
            : "");
    findings_relate(&lint->findings, graph_item(graph, wait.load), "this load could run meanwhile");
}

static bool host_is(const HostInsn *insn, const char *prefix)
{
    return !strncmp(insn->mnemonic, prefix, strlen(prefix));
}

/* The processor whose RAM or control register a 68000 instruction names, or NULL. */
static const ChipMap *host_chip(const HostInsn *insn, bool control_only)
{
    for (const HostOperand *operand = insn->operands; operand < insn->operands + 2; operand++) {
        uint32_t address = operand->value & ADDRESS_MASK;
        bool names = operand->mode == EA_LONG || insn->operands[1].mode == EA_AN;
        for (unsigned chip = 0; chip < CHIP_COUNT && names && operand->known; chip++)
            if ((address & ~3U) == chip_maps[chip].control + CONTROL_CTRL ||
                (!control_only && chip_in_ram((Chip)chip, address)))
                return &chip_maps[chip];
    }
    return NULL;
}

/* A short loop, closed by a conditional branch, that reads the processor or follows a lea of its
 * control register. */
static void advise_polling(Lint *lint, uint32_t branch)
{
    const HostInsn *host = lint->program->host.at, *polled = NULL;
    uint32_t head = branch;
    if (host[branch].target > host[branch].offset || host_is(&host[branch], "db") ||
        host_is(&host[branch], "bra") || host_is(&host[branch], "bsr") ||
        !host_is(&host[branch], "b"))
        return;
    while (head && branch - head < HOST_LOOP_INSNS && host[head].offset > host[branch].target)
        head--;
    if (host[head].offset != host[branch].target)
        return;
    for (uint32_t i = head; i < branch; i++) {
        if (host_is(&host[i], "stop"))
            return;
        if (!polled && host_chip(&host[i], false))
            polled = &host[i];
    }
    if (!polled && head && host_chip(&host[head - 1], true) && host_is(&host[head - 1], "lea"))
        polled = &host[head - 1];
    if (!polled)
        return;
    uint32_t gain = POLLING_DELAY;
    Finding *finding = findings_add(&lint->findings, FINDING_HOST_POLLING, POSSIBLE, NO_INDEX,
                                    "polling the %s costs it about %u cycles on each external load",
                                    host_chip(polled, false)->name, (unsigned)gain);
    finding->gain = gain;
    finding->diagnostic.where = host[head].where;
}

void lint_advise(Lint *lint)
{
    const Cycles *cycles = lint->cycles;
    for (uint32_t i = 0; i < cycles->loops.count; i++) {
        const TimedLoop *loop = &cycles->loops.at[i];
        const Loop *shape = &lint->graph->loops.at[i];
        if (!loop->inner || loop->idle || loop->calls)
            continue;
        advise_normi(lint, loop);
        advise_invariants(lint, loop, shape);
        for (uint32_t k = 0; k < shape->blocks.count; k++)
            advise_duplication(lint, i, shape->blocks.at[k]);
    }
    for (uint32_t i = 0; i < cycles->insns.count; i++)
        for (unsigned k = 0; k < cycles->insns.at[i].count; k++) {
            const Stall *stall = &cycles->insns.at[i].stalls[k];
            if (stall->cause == STALL_DIVIDE && stall->cycles >= LONG_WAIT && !stall->leftover)
                advise_quotient(lint, &cycles->insns.at[i], stall);
        }
    for (uint32_t i = 0; i < lint->program->host.count; i++)
        advise_polling(lint, i);
}
