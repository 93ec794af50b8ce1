/* Whether interrupts can be on, where their handlers are, and which registers those use. */
#include <string.h>

#include "flow/analysis.h"

#define BANK_0_REGISTERS ((RegSet)UINT32_MAX)
#define ENTRY_REGISTERS ((RegSet)3 << 30) /* entering a handler uses r30 and r31 */

typedef struct {
    RegSet reads, writes;
    bool returns, leaves;
    bool strays; /* it stops, or runs on into the handler of another vector */
} Handler;

static uint32_t enable_bit(uint32_t vector)
{
    return vector < 5 ? 0x10U << vector : 0x10000;
}

/* The instruction at a vector, or NO_INDEX. */
static uint32_t vector_site(const Analysis *analysis, Chip chip, uint32_t vector)
{
    const Program *program = analysis->flow->program;
    uint32_t address = chip_maps[chip].ram + vector * VECTOR_BYTES;
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const Block *block = &program->blocks.at[i];
        uint32_t site = block->chip == chip && block->has_origin
                            ? sites_offset(analysis, sites_first(analysis, i),
                                           (int64_t)address - block->address)
                            : NO_INDEX;
        if (site != NO_INDEX && site_at(analysis, site)->starts)
            return site;
    }
    return NO_INDEX;
}

/* Whether code runs into a site from above, other than through a stretch of padding. */
static bool is_run_into(const Analysis *analysis, uint32_t site)
{
    const Flow *flow = analysis->flow;
    if (site == sites_first(analysis, site_at(analysis, site)->block))
        return false;
    const Site *above = site_at(analysis, flow->item_sites[site_at(analysis, site - 1)->item]);
    if (!above->starts || !above->runs)
        return false;
    if (above->slot)
        return risc_flags_read(above[-1].insn) || flow->nodes.at[above[-1].node].resume != NO_INDEX;
    return above->insn.op != RISC_NOP || above->address == chip_maps[flow_chip(flow, site)].ram ||
           above[-1].insn.op != RISC_NOP;
}

/* `returned` marks the nodes that the handlers surveyed so far return from. */
static Handler survey(Analysis *analysis, uint32_t site, bool *returned)
{
    const Flow *flow = analysis->flow;
    Handler handler = {0};
    bool *marks = ARENA_NEW(analysis->arena, bool, flow->nodes.count), switches = false;
    uint32_t start = site_at(analysis, site)->node;
    if (start == NO_INDEX)
        return handler;
    graph_reach(flow, start, marks, ARENA_NEW(analysis->arena, uint32_t, flow->nodes.count));
    for (uint32_t i = 0; i < flow->nodes.count; i++) {
        const FlowNode *node = &flow->nodes.at[i];
        for (uint32_t k = 0; marks[i] && k < node->sites.count; k++) {
            const Site *at = site_at(analysis, node->sites.at[k]);
            handler.reads |= risc_reads(at->insn);
            handler.writes |= risc_writes(at->insn);
            if (at->insn.op == RISC_MMULT)
                handler.reads |= (RegSet)0xFF << 32 << at->insn.src;
            switches |= at->may_switch && !node->resumes_interrupted;
        }
        handler.strays |= marks[i] && (node->stops || (node->resumes_interrupted && returned[i]));
        returned[i] |= marks[i] && node->resumes_interrupted;
        handler.returns |= marks[i] && node->resumes_interrupted;
        handler.leaves |= marks[i] && node->leaves && !node->resumes_interrupted;
    }
    if (switches) {
        handler.reads = regset_in_bank(handler.reads, BANK_EITHER);
        handler.writes = regset_in_bank(handler.writes, BANK_EITHER);
    }
    return handler;
}

static bool has_hint(const Program *program)
{
    VEC_EACH(const Hint, hint, program->hints)
        if (hint->kind == HINT_INTERRUPTS)
            return true;
    return false;
}

static bool find_for(Analysis *analysis, Chip chip)
{
    const ChipFacts *facts = &analysis->chips[chip];
    FlowInterrupts *found = &analysis->flow->interrupts[chip], before = *found;
    bool any = false;
    found->unseen |= has_hint(analysis->flow->program);
    bool *returned = ARENA_NEW(analysis->arena, bool, analysis->flow->nodes.count);
    for (uint32_t vector = chip_maps[chip].vectors; vector-- > 0;) {
        uint32_t site = vector_site(analysis, chip, vector);
        bool enabled = facts->enabled & enable_bit(vector);
        if (site == NO_INDEX) {
            found->unseen |= enabled;
            continue;
        }
        bool apart = !is_run_into(analysis, site);
        if (!enabled && !apart && found->handlers[vector] == NO_INDEX)
            continue;
        uint32_t start = site;
        while (site_at(analysis, start)->node == NO_INDEX && site_at(analysis, start + 1)->starts &&
               site_at(analysis, start + 1)->address % VECTOR_BYTES)
            start++; /* nops may open a handler */
        Handler handler = survey(analysis, start, returned);
        bool used = site_at(analysis, site)->insn.op != RISC_NOP;
        /* Vector 0 is the origin too. Unless the code there returns, it is the main program. */
        if (vector ? enabled || handler.returns || (facts->may_enable && used)
                   : handler.returns && (enabled || (!facts->enabled && !handler.strays)))
            found->handlers[vector] = site;
        found->unseen |= enabled && found->handlers[vector] == NO_INDEX;
        if (found->handlers[vector] == NO_INDEX)
            continue;
        any = true;
        found->reads |= handler.reads | (handler.leaves ? BANK_0_REGISTERS : 0);
        found->writes |= handler.writes | (handler.leaves ? BANK_0_REGISTERS : 0);
    }
    found->unseen |= facts->may_enable && !any;
    found->on = any || found->unseen;
    RegSet assumed = found->unseen ? BANK_0_REGISTERS : found->on ? ENTRY_REGISTERS : 0;
    found->reads |= assumed;
    found->writes |= assumed;
    return found->on != before.on || found->reads != before.reads ||
           found->writes != before.writes ||
           memcmp(found->handlers, before.handlers, sizeof before.handlers) != 0;
}

bool interrupts_find(Analysis *analysis)
{
    bool learned = false;
    for (int chip = 0; chip < CHIP_COUNT; chip++) {
        bool used = false;
        VEC_EACH(const Block, block, analysis->flow->program->blocks)
            used |= block->chip == (Chip)chip;
        learned |= used && find_for(analysis, (Chip)chip);
    }
    return learned;
}

void interrupts_enter(Analysis *analysis)
{
    for (int chip = 0; chip < CHIP_COUNT; chip++) {
        for (uint32_t vector = 0; vector < chip_maps[chip].vectors; vector++) {
            uint32_t site = analysis->flow->interrupts[chip].handlers[vector];
            if (site == NO_INDEX)
                continue;
            uint32_t block = site_at(analysis, site)->block, end = site + VECTOR_BYTES / 2;
            sites_enter(analysis, site);
            sites_pin(analysis, site);
            sites_freeze(analysis, sites_first(analysis, block),
                         end < sites_end(analysis, block) ? end : sites_end(analysis, block),
                         FREEZE_VECTOR);
        }
    }
}
