/* Adds what the checker will assume to what the recovery has found itself. */
#include "recover/recovery.h"

static const Caution *caution_of(const Recovery *recovery, const Word *word)
{
    return recovery->cautions && word->starts ? &recovery->cautions->items[word->item] : NULL;
}

void cautions_enter(Recovery *recovery)
{
    for (uint32_t index = 0; index < recovery->graph->words.count; index++) {
        Word *word = recovery_word(recovery, index);
        const Caution *caution = caution_of(recovery, word);
        if (!caution || !(caution->main_entry || caution->handler_entry) || word->entry ||
            word->handler)
            continue;
        word->handler_only |= !caution->main_entry;
        words_pin(recovery, index, PIN_LAYOUT);
        words_enter(recovery, index);
    }
}

void cautions_apply(Recovery *recovery)
{
    Graph *graph = recovery->graph;
    for (int chip = 0; recovery->cautions && chip < CHIP_COUNT; chip++) {
        Handlers *handlers = &graph->processors[chip].handlers;
        graph->processors[chip].loading = recovery->cautions->loading[chip];
        handlers->on |= recovery->cautions->handlers[chip].on;
        handlers->writes |= recovery->cautions->handlers[chip].writes;
        handlers->clobbers |= recovery->cautions->handlers[chip].clobbers;
        handlers->reads |= recovery->cautions->handlers[chip].watched & ~handlers->writes;
        handlers->channels |= recovery->cautions->handlers[chip].channels;
    }
    for (uint32_t n = 0; recovery->cautions && n < graph->regions.count; n++)
        graph->regions.at[n].buffer =
            recovery->cautions->items[graph->program->blocks.at[n].end].buffer;
    for (uint32_t index = 0; index < graph->words.count; index++) {
        Word *word = graph_word(graph, index);
        const Caution *caution = caution_of(recovery, word);
        if (!caution)
            continue;
        if (caution->shared & ~word->shared ||
            (caution->either_bank && word->insn.op == RISC_MMULT))
            word->bank = IN_EITHER_BANK;
        word->shared |= caution->shared;
        word->may_switch |= caution->switches;
        word->written |= caution->written;
        word->footprint.flag |= caution->flag;
        word->footprint.controls |= caution->controls;
        word->footprint.plain &= !caution->roams && !caution->controls;
        word->footprint.may_be_external =
            caution->external ||
            (word->footprint.may_be_external && !(caution->local && word->footprint.may_be_local));
        word->footprint.at_times_local = caution->local;
        word->escapes |= caution->returned_to && word->entry;
        if (caution->observed) {
            words_hold(recovery, index, index + 1, HELD_DATA, NO_INDEX);
            words_pin(recovery, index, PIN_LAYOUT);
        }
        for (uint32_t nop = index + 1; caution->stops && word_is_nop(graph_word(graph, nop)); nop++)
            words_hold(recovery, index, nop + 1, HELD_STOP, index);
        if (caution->obscure)
            words_hold_region(recovery, index, HELD_UNREADABLE, NO_INDEX);
    }
}
