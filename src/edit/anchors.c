/* The promises about addresses, turned into cuts of the basic blocks and limits on their places. */
#include "edit/journal.h"

enum {
    PHRASE = 8,        /* sizes and data move by multiples of this */
    LONGEST_RUN = 128, /* blocks; beyond, an anchor is added so that an edit stays cheap */
};

static bool may_grow(const Editor *editor)
{
    return editor->options->max_size && editor->options->level > 1;
}

static uint32_t *find_alignments(const Editor *editor, Arena *arena)
{
    const Graph *graph = editor->graph;
    uint32_t *moduli = ARENA_NEW(arena, uint32_t, graph->words.count);
    for (uint32_t i = 0; i < graph->program->items.count; i++) {
        const Item *item = &graph->program->items.at[i];
        uint32_t word = graph->item_words[i];
        bool uneven = item->kind == ITEM_ALIGN && item->alignment & (item->alignment - 1);
        if (uneven || (item->kind == ITEM_LABEL && item->name && editor->levels[word] == 1))
            graph_word(graph, word)->pin = PIN_ALWAYS;
        else if (item->kind == ITEM_ALIGN && item->alignment > 2 && moduli[word] < item->alignment)
            moduli[word] = item->alignment;
    }
    return moduli;
}

/* Slots of nops at the vectors are kept for handlers that are copied in later. */
static void hold_empty_vectors(Graph *graph, const Region *region)
{
    enum { WORDS = VECTOR_BYTES / 2 };
    uint32_t nops = 0;
    for (uint32_t index = region->first; !region->floating && index < region->end; index++) {
        const Word *word = graph_word(graph, index);
        nops = word->starts && word->insn.op == RISC_NOP ? nops + 1 : 0;
        if (graph_vector(graph, index) >= chip_maps[region->chip].vectors)
            return;
        for (uint32_t n = 0; nops >= WORDS && (word->address + 2) % VECTOR_BYTES == 0 && n < WORDS;
             n++) {
            graph_hold(graph, index - n, HELD_VECTOR, NO_INDEX, NO_INDEX);
            graph_word(graph, index + 1 - WORDS)->pin = PIN_ALWAYS;
        }
    }
}

/* A move pc stays where it is, unless it and its step can be edited together. */
static void hold_pc(Graph *graph, const BasicBlock *block, uint32_t at, const uint32_t *moduli)
{
    const Insn *insns = block->insns.at;
    uint32_t pc = insns[at].word, step = at + 1, end = pc + 1;
    while (step < block->insns.count && !(insns[step].writes & insns[at].writes))
        step++;
    bool free = step < block->insns.count && insn_is_pc_relative(&insns[step]) &&
                insns[step].target != NO_INDEX;
    if (free)
        end = graph_block(graph, insns[step].target)->label;
    for (uint32_t word = pc; free && word <= insns[step].word; word++)
        free = !graph_word(graph, word)->held &&
               (word == pc || (!graph_word(graph, word)->pin && !moduli[word]));
    for (uint32_t word = pc; !free && word < end; word++)
        graph_hold(graph, word, HELD_DISTANCE, pc, NO_INDEX);
}

/* Nothing can part a jump from its slot, or a multiply group. Returns whether more is held. */
static bool hold_whole_units(Graph *graph, const BasicBlock *block, const uint32_t *moduli)
{
    bool more = false;
    for (uint32_t i = 1; i < block->insns.count; i++) {
        const Insn *insn = &block->insns.at[i];
        Word *upper = graph_word(graph, insn[-1].word), *lower = graph_word(graph, insn->word);
        if (!insn_is_jump(insn - 1) && !insn_is_glued(insn - 1))
            continue;
        if (!lower->held && (lower->pin || moduli[insn->word]))
            graph_hold(graph, insn->word, HELD_SLOT, insn->word, NO_INDEX);
        const Word *from = upper->held ? upper : lower;
        Word *to = upper->held ? lower : upper;
        if (from->held && !to->held) {
            graph_hold(graph, (uint32_t)(to - graph->words.at), from->held, from->held_by[0],
                       from->held_by[1]);
            to->hazard = from->hazard;
            more = true;
        }
    }
    return more;
}

static void hold_units(Graph *graph, const uint32_t *moduli)
{
    for (bool more = true; more;) {
        more = false;
        VEC_EACH(const BasicBlock, block, graph->blocks) {
            for (uint32_t i = 0; i < block->insns.count; i++)
                if (block->insns.at[i].code.op == RISC_MOVEPC)
                    hold_pc(graph, block, i, moduli);
            while (hold_whole_units(graph, block, moduli))
                more = true;
        }
    }
}

void anchors_cut(Editor *editor)
{
    Graph *graph = editor->graph;
    Arena scratch = arena_scratch(editor->arena);
    const uint32_t *moduli = find_alignments(editor, &scratch);
    VEC_EACH(const Region, region, graph->regions)
        hold_empty_vectors(graph, region);
    hold_units(graph, moduli);
    for (uint32_t index = 0; index < graph->blocks.count; index++) {
        BasicBlock *block = graph_block(graph, index);
        bool held = block->insns.count && graph_word(graph, block->label)->held;
        uint32_t cut = 1;
        for (; cut < block->insns.count; cut++) {
            const Word *word = graph_word(graph, block->insns.at[cut].word);
            bool guardable = word_is_guardable(word),
                 unit = insn_is_jump(&block->insns.at[cut - 1]) ||
                        insn_is_glued(&block->insns.at[cut - 1]);
            if (held != (word->held != HELD_NONE) ||
                (!unit &&
                 (guardable != word_is_guardable(graph_word(graph, block->label)) ||
                  ((!held || guardable) && (word->pin || moduli[block->insns.at[cut].word])))))
                break;
        }
        block->frozen |= held;
        for (uint32_t i = 0; held && i < cut; i++)
            block->insns.at[i].traits |= INSN_HELD;
        if (cut < block->insns.count)
            graph_split_block(graph, index, cut);
    }
    arena_free(&scratch);
}

static bool may_host(const Graph *graph, const BasicBlock *block)
{
    if (!block->frozen)
        return true;
    if (block_is_data(block) || block->insns.at[block->insns.count - 1].word >= block->end)
        return false;
    Held held = graph_word(graph, block->insns.at[block->insns.count - 1].word)->held;
    bool runs_on = block_falls(block) || graph_word(graph, block->end)->held == HELD_STOP;
    return (held == HELD_PADDING || held == HELD_VECTOR || held >= HELD_STOP) &&
           !graph_word(graph, block->end)->slot &&
           (!runs_on || !graph_block(graph, block->next)->frozen);
}

/* The bytes that only align some data are room for the code in front of them. */
static void claim_alignment(const Editor *editor, BasicBlock *data)
{
    const Graph *graph = editor->graph;
    const Word *first = graph_word(graph, data->label);
    const Item *item = &graph->program->items.at[first->item];
    uint32_t end = data->label + item->size / 2;
    if (item->kind != ITEM_ALIGN || item[-1].kind != ITEM_INSN || end >= data->end ||
        editor_moves_data(editor))
        return;
    BasicBlock *above = graph_block(graph, data->prev);
    for (const Word *word = first; word < graph_word(graph, end); word++)
        if (word->pin || word->held || word->written)
            return;
    if (block_falls(above) || !may_host(graph, above))
        return;
    above->padding += item->size;
    data->label = end;
    data->address += item->size;
    data->size -= item->size;
}

static void tighten(Placement *placement, const Placement *other)
{
    placement->modulus = placement->modulus > other->modulus ? placement->modulus : other->modulus;
    placement->exact |= other->exact;
    placement->floor |= other->floor;
    placement->rigid |= other->rigid;
}

static Placement place_words(const Editor *editor, const BasicBlock *block, const uint32_t *moduli)
{
    const Graph *graph = editor->graph;
    bool free = editor_moves_data(editor), data = block_is_data(block);
    Placement placement = {.hosts = may_host(graph, block)};
    uint32_t index = block->label;
    do {
        const Word *word = graph_word(graph, index);
        bool kept = word->pin || data || word->decoded,
             aligned = word->decoded || word->held == HELD_DATA || word->held == HELD_COMPUTED;
        Placement own = {.modulus = data || aligned ? PHRASE
                                    : kept          ? 4
                                                    : 0,
                         .exact =
                             word->pin == PIN_ALWAYS || (kept && !free) || block->prev == NO_INDEX,
                         .floor = kept && !editor->options->prefer_size,
                         .rigid = word->held == HELD_HAZARD || word->held == HELD_HINT ||
                                  word->held == HELD_UNPROVEN};
        own.modulus = moduli[index] > own.modulus
                          ? moduli[index]
                          : own.modulus | (own.exact && !own.modulus ? 4 : 0);
        tighten(&placement, &own);
    } while (++index < block->end);
    return placement;
}

/* A routine that is only called stays in its own bytes, so that an edit elsewhere cannot change its
 * code. Level 3 may lend it those of others. */
static bool starts_routine(const Graph *graph, const BasicBlock *block)
{
    const Word *label = graph_word(graph, block->label);
    if (label->routine == NO_INDEX || graph->routines.at[label->routine].first != block->label)
        return false;
    VEC_EACH(const uint32_t, from, block->in) {
        const BasicBlock *above = graph_block(graph, *from);
        bool inside = graph_word(graph, above->label)->routine == label->routine;
        if (!inside && above->resume == NO_INDEX)
            return false;
    }
    return !graph_word(graph, block->label)->link;
}

static void place_region(Editor *editor, const Region *region, const uint32_t *moduli)
{
    const Graph *graph = editor->graph;
    bool fixed = !editor_moves_data(editor) && editor->options->level < 3;
    uint32_t run = 0;
    for (uint32_t index = region->head; index != NO_INDEX;
         index = graph_block(graph, index)->next) {
        const BasicBlock *block = graph_block(graph, index);
        Placement *placement = &editor_state(editor, index)->placement;
        bool seam = block->prev != NO_INDEX && editor_state(editor, block->prev)->placement.hosts &&
                    !block_falls(graph_block(graph, block->prev));
        *placement = place_words(editor, block, moduli);
        run = placement->modulus ? 0 : run + 1;
        if (run > (seam ? LONGEST_RUN / 2 : LONGEST_RUN) ||
            (seam && fixed && starts_routine(graph, block))) {
            tighten(placement, &(Placement){.modulus = 4, .exact = fixed});
            run = 0;
        }
        placement->phase = block->address & 3;
        placement->phased = seam && !editor->options->prefer_size;
    }
    /* What no padding can part moves as one. */
    for (uint32_t index = region->tail; index != region->head;
         index = graph_block(graph, index)->prev) {
        Placement *placement = &editor_state(editor, index)->placement;
        Placement *above = &editor_state(editor, graph_block(graph, index)->prev)->placement;
        if (!above->hosts)
            tighten(above, placement);
        placement->phased |= placement->rigid;
    }
}

/* Whether an address is loaded into the stack pointer, or into a register that some code steps down
 * as one. */
static bool may_be_stack(const Graph *graph, const RamAddress *named)
{
    const Item *user = named->user == NO_INDEX ? NULL : &graph->program->items.at[named->user];
    if (!user || user->kind != ITEM_INSN)
        return false;
    VEC_EACH(const Word, word, graph->words) {
        RiscInsn code = word->insn;
        bool pushes = (code.op == RISC_SUBQ || code.op == RISC_SUBQT) && risc_quick(code) % 4 == 0;
        if (word->starts &&
            (pushes ? code.dst == user->insn.dst
                    : code.op == RISC_MOVETA && code.src == user->insn.dst && code.dst == 31))
            return true;
    }
    return user->insn.dst == 31;
}

/* The lowest address above a region that the program may use for something else. */
static uint32_t first_taken_address(const Graph *graph, const Region *region, uint32_t wanted)
{
    uint32_t end = graph_word(graph, region->end)->address, limit = chip_maps[region->chip].ram_end;
    bool buffer = region->buffer, named = false;
    VEC_EACH(const Region, other, graph->regions) {
        uint32_t start = graph_word(graph, other->first)->address;
        if (other != region && !other->floating && start >= end && start < limit)
            limit = start;
    }
    VEC_EACH(const RamAddress, used, graph->program->ram_addresses) {
        bool above = !used->unused && used->address >= end && used->address < limit;
        limit = above && !used->from_label ? used->address : limit;
        buffer |= used->from_label && used->address == end && used->use == USE_OPERAND;
    }
    VEC_EACH(const Word, word, graph->words) {
        const ValueSet *used = &word->footprint.address;
        if (word->runs && risc_is_access(word->insn) && valueset_is_narrow(used) &&
            used->high >= end && used->low < limit) {
            named = !(used->kinds & VALUE_SYMBOLIC);
            limit = !named ? limit : used->low < end ? end : used->low;
            buffer |= !named;
        }
    }
    /* A buffer behind the last label may need all that lies between there and the next thing. So
     * may a stack below that, unless the user has left it room. */
    VEC_EACH(const RamAddress, used, graph->program->ram_addresses)
        buffer = buffer || (used->address >= limit && used->address < limit + PHRASE &&
                            limit < wanted && may_be_stack(graph, used));

    return buffer ? end : limit;
}

static uint32_t find_limit(const Editor *editor, const Region *region)
{
    const Graph *graph = editor->graph;
    uint32_t start = graph_word(graph, region->first)->address,
             end = graph_word(graph, region->end)->address;
    if (!may_grow(editor) || region->floating || !chip_in_ram(region->chip, start))
        return end;
    uint32_t size = graph->program->blocks.at[region - graph->regions.at].size;
    uint32_t wanted = start + editor->options->max_size + (size & 1),
             taken = first_taken_address(graph, region, wanted);
    wanted = wanted < taken ? wanted : taken;
    return wanted < end ? end : wanted;
}

void anchors_place(Editor *editor)
{
    Graph *graph = editor->graph;
    Arena scratch = arena_scratch(editor->arena);
    const uint32_t *moduli = find_alignments(editor, &scratch);
    editor->limits = ARENA_NEW(editor->arena, uint32_t, graph->regions.count);
    VEC_EACH(BasicBlock, block, graph->blocks)
        if (block_is_data(block) && block->prev != NO_INDEX)
            claim_alignment(editor, block);
    for (uint32_t index = 0; index < graph->regions.count; index++) {
        const Block *origin = &graph->program->blocks.at[index];
        /* The next region is stored right behind this one: it may count on being loaded there. */
        if (origin->keeps_size ||
            (index + 1 < graph->regions.count && origin[1].section == origin->section &&
             origin[1].offset == origin->offset + origin->size &&
             (!origin[1].has_origin || origin[1].address >= origin->address + origin->size)))
            graph_word(graph, graph->regions.at[index].end)->pin = PIN_ALWAYS;
        place_region(editor, &graph->regions.at[index], moduli);
        editor->limits[index] = find_limit(editor, &graph->regions.at[index]);
    }
    arena_free(&scratch);
}
