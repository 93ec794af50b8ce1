/* Value numbering over linear forms, within a basic block: a sum that differs by a constant from
 * one that was made before is stepped from that. If the earlier one has been overwritten, it or
 * what overwrites it is first given another register. */
#include "base/bits.h"
#include "ir/liveness.h"
#include "rewrite/place.h"

enum {
    MOST_TERMS = 3,
    MOST_STEPS = 3,
    REACH = 48, /* instructions in which an earlier sum is looked for */
    /* The atoms: a register as it was found, the result of an instruction, and a region's origin.
     */
    FIRST_RESULT = 32,
    FIRST_ORIGIN = 1 << 16,
};

typedef struct {
    uint32_t atoms[MOST_TERMS], scales[MOST_TERMS]; /* ascending; a scale of 0 ends them */
    uint32_t offset;
    ValueId value;
} Form;

typedef struct {
    const Editor *editor;
    const BasicBlock *block;
    uint32_t first; /* of the instructions that are numbered */
    Form found[32], now[32], results[2 * REACH];
} Numbering;

/* Data keeps its distances as long as the layout stays. */
static Form form_of(const Editor *editor, ValueId id, uint32_t atom)
{
    const ValueSet *value = graph_value(editor->graph, id);
    WordList tables = wordset_list(editor->graph->table, value->tables);
    if (valueset_is_constant(value) && !value->places)
        return (Form){.offset = value->low, .value = id};
    if (valueset_is_exact(value) && !value->places && tables.count == 1 &&
        !editor_moves_data(editor))
        return (Form){
            {FIRST_ORIGIN + graph_word(editor->graph, tables.at[0])->region}, {1}, value->low, id};
    return (Form){{atom}, {1}, 0, id};
}

/* Adds a multiple of one form to another. Returns false if that makes too many terms. */
static bool add(Form *sum, uint32_t factor, Form other)
{
    Form own = *sum;
    uint32_t count = 0;
    *sum = (Form){.offset = own.offset + factor * other.offset};
    for (uint32_t i = 0, j = 0;;) {
        uint32_t a = i < MOST_TERMS && own.scales[i] ? own.atoms[i] : UINT32_MAX;
        uint32_t b = j < MOST_TERMS && other.scales[j] ? other.atoms[j] : UINT32_MAX;
        if (a == UINT32_MAX && b == UINT32_MAX)
            return true;
        uint32_t scale = (a <= b ? own.scales[i++] : 0) + (b <= a ? factor * other.scales[j++] : 0);
        if (scale && count == MOST_TERMS)
            return false;
        if (scale) {
            sum->atoms[count] = a < b ? a : b;
            sum->scales[count++] = scale;
        }
    }
}

static bool is_linear(const Insn *insn)
{
    RiscOp op = insn->code.op;
    return insn_is_pure(insn) && !insn_is_pc_relative(insn) &&
           (op == RISC_MOVEI ||
            (!(insn->traits & INSN_SYMBOLIC) &&
             (op == RISC_MOVE || op == RISC_MOVEQ || op == RISC_SHLQ || op == RISC_BSET ||
              op == RISC_BCLR ||

              (op <= RISC_SUBQT && !(risc_info(insn->code)->effects & EFFECT_CARRY)))));
}

static bool evaluate(const Numbering *numbering, RiscInsn code, Form *result)
{
    const Form *d = &numbering->now[code.dst], *s = &numbering->now[code.src];
    Form quick = {.offset = (uint32_t)risc_quick(code)};
    *result = code.op == RISC_MOVE ? *s : code.op == RISC_SHLQ ? (Form){0} : *d;
    const ValueSet *known = graph_value(numbering->editor->graph, d->value);
    if ((code.op == RISC_BSET || code.op == RISC_BCLR) && known->kinds & VALUE_SYMBOLIC)
        return false;
    switch (code.op) {
    case RISC_ADD:
    case RISC_SUB:
        return add(result, code.op == RISC_ADD ? 1 : UINT32_MAX, *s);
    case RISC_ADDQ:
    case RISC_ADDQT:
        return add(result, 1, quick);
    case RISC_SUBQ:
    case RISC_SUBQT:
        return add(result, UINT32_MAX, quick);
    case RISC_BSET:
        return known->zeros >> code.src & 1 && add(result, 1, (Form){.offset = 1U << code.src});
    case RISC_BCLR:
        return known->ones >> code.src & 1 &&
               add(result, UINT32_MAX, (Form){.offset = 1U << code.src});
    case RISC_SHLQ:
        return add(result, (uint32_t)((uint64_t)1 << quick.offset), *d);
    default:
        return code.op == RISC_MOVE;
    }
}

static void number(Numbering *numbering, uint32_t block, uint32_t last)
{
    const Editor *editor = numbering->editor;
    Values values = values_before(editor->graph, block, numbering->first);
    for (uint32_t n = 0; n < 32; n++)
        numbering->found[n] = numbering->now[n] = form_of(editor, values.regs[n], n);
    for (uint32_t i = numbering->first; i <= last; i++) {
        const Insn *insn = &numbering->block->insns.at[i];
        Form *result = &numbering->results[i - numbering->first];
        values_step(editor->graph, &values, insn);
        if (!(insn->writes & UINT32_MAX))
            continue;
        ValueId value = values.regs[insn->code.dst];
        if (!is_linear(insn) || !evaluate(numbering, insn->code, result))
            *result = form_of(editor, value, FIRST_RESULT + i);
        result->value = value;
        numbering->now[insn->code.dst] = *result;
    }
}

/* The instructions that build a value in one register, before anything else uses it. */
typedef struct {
    uint32_t first, last, words;
    RegSet reg;
} Chain;

static Chain find_chain(const BasicBlock *block, uint32_t first)
{
    const Insn *insns = block->insns.at;
    Chain chain = {first, first, risc_size(insns[first].code) / 2, insns[first].writes};
    for (uint32_t i = first + 1; i < block->insns.count && i < first + REACH; i++) {
        if (insns[i].traits & INSN_BARRIER || insn_is_jump(&insns[i]))
            break;
        if (!((insns[i].reads | insns[i].writes) & chain.reg))
            continue;
        if (!is_linear(&insns[i]) || insns[i].changes ||
            !(insns[i].writes & insns[i].reads & chain.reg))
            break;
        chain.last = i;
        chain.words++;
    }
    return chain;
}

typedef struct {
    RiscInsn at[MOST_STEPS];
    uint32_t count;
} Steps;

static bool is_short(int64_t distance)
{
    return distance >= -RISC_LONGEST_STEP && distance <= RISC_LONGEST_STEP;
}

static bool push(Steps *steps, RiscOp op, int64_t quick, uint8_t reg)
{
    RiscInsn code = {(uint8_t)op, 0, reg, 0};
    if (steps->count == MOST_STEPS || !risc_set_quick(&code, quick))
        return false;
    steps->at[steps->count++] = code;
    return true;
}

/* Where all the bits that a step could carry into are known, it sets or clears some of them. */
static bool flip_bits(const ValueSet *from, uint32_t distance, uint8_t reg, Steps *steps)
{
    uint32_t upper = ~((distance & -distance) - 1),
             flips = (from->ones ^ (from->ones + distance)) & upper;
    uint32_t carried = flips;
    for (int shift = 1; shift < 32; shift *= 2)
        carried |= carried >> shift;
    if (~(from->zeros | from->ones) & carried & upper || from->kinds & VALUE_SYMBOLIC)
        return false;
    for (; flips; flips &= flips - 1)
        if (!push(steps, from->ones & flips & -flips ? RISC_BCLR : RISC_BSET, bits_lowest(flips),
                  reg))
            return false;
    return true;
}

/* The instructions that make the chain's value from a form in `holder`, if they are fewer. */
static bool find_steps(const Numbering *numbering, Chain chain, const Form *form, unsigned holder,
                       Steps *steps)
{
    const Graph *graph = numbering->editor->graph;
    const Insn *last = &numbering->block->insns.at[chain.last];
    const Form *goal = &numbering->results[chain.last - numbering->first];
    Form rest = *goal;
    uint8_t reg = last->code.dst;
    if (!add(&rest, UINT32_MAX, *form) || rest.scales[0])
        return false;
    int64_t distance = (int32_t)rest.offset;
    steps->count = holder != reg;
    steps->at[0] = (RiscInsn){RISC_MOVE, (uint8_t)holder, reg, 0};
    /* What is left of a long way, once bits are flipped, is a short step. */
    int64_t span = 2 * RISC_LONGEST_STEP,
            far = is_short(distance) ? 0 : (distance + span / 2) & -span;
    int64_t near = distance - far;
    if ((far && (last->flags_live ||
                 !flip_bits(graph_value(graph, form->value), (uint32_t)far, reg, steps))) ||
        (near && !push(steps, near > 0 ? RISC_ADDQT : RISC_SUBQT, near > 0 ? near : -near, reg)))
        return false;
    return steps->count < chain.words;
}

static bool replace(Editor *editor, Place place, Chain chain, const Steps *steps, Web web,
                    unsigned renamed)
{
    BasicBlock *block = place_edit(editor, place.block);
    Insn model = block->insns.at[chain.last];
    if (web.last != NO_INDEX)
        web_rename(editor->graph, block, web, renamed);
    for (uint32_t i = steps->count; i-- > 0;)
        graph_insert_insn(editor->graph, block, chain.last + 1,
                          insn_make(editor->graph, steps->at[i], &model));
    for (uint32_t i = chain.last + 1; i-- > chain.first;)
        if (block->insns.at[i].writes & chain.reg)
            graph_remove_insn(block, i);
    return place_commit(editor, place.block, RULE_REUSE_SUM, model.word);
}

static RegSet written_between(const BasicBlock *block, uint32_t first, uint32_t end)
{
    RegSet written = 0;
    for (uint32_t i = first; i < end; i++)
        written |=
            block->insns.at[i].traits & INSN_BARRIER ? ~(RegSet)0 : block->insns.at[i].writes;
    return written;
}

/* The registers that lose what they hold at `from` before the end of the chain. */
static RegSet spoiled(const BasicBlock *block, uint32_t from, Chain chain)
{
    return written_between(block, from, chain.first) | block->shared |
           (written_between(block, chain.first, chain.last) & ~chain.reg);
}

/* The web whose final value is made at `index`, if it ends in front of the chain. */
static Web web_ending(const BasicBlock *block, uint32_t index, Chain chain)
{
    const Insn *insns = block->insns.at;
    uint32_t first = index;
    while (first && !(insns[first].writes & insns[index].writes & ~insns[first].reads))
        first--;
    Web web = web_find(block, first), none = {0, NO_INDEX, false};
    if (insns[first].writes != insns[index].writes || web.last >= chain.first || web.last < index)
        return none;
    for (uint32_t i = index + 1; i <= web.last; i++)
        if (insns[i].writes & insns[index].writes && risc_info(insns[i].code)->effects & EFFECT_RD)
            return none;
    return web;
}

/* The one web that takes a register between `index` and the chain, if there is just one. */
static Web web_between(const BasicBlock *block, uint32_t index, Chain chain)
{
    RegSet reg = block->insns.at[index].writes;
    uint32_t first = index + 1;
    while (first < chain.first && !(block->insns.at[first].writes & reg))
        first++;
    Web web = web_find(block, first), none = {0, NO_INDEX, false};
    if (web.last >= chain.first || spoiled(block, web.last + 1, chain) & reg)
        return none;
    const Insn *last = &block->insns.at[web.last];
    return last->writes & reg && !(risc_info(last->code)->effects & EFFECT_RD) ? none : web;
}

static bool reuse_result(Editor *editor, Place place, const Numbering *numbering, Chain chain,
                         uint32_t index)
{
    const BasicBlock *block = numbering->block;
    const Form *form = &numbering->results[index - numbering->first];
    unsigned holder = block->insns.at[index].code.dst, renamed = holder;
    RegSet lost = spoiled(block, index + 1, chain);
    Web web = {0, NO_INDEX, false};
    Steps steps;
    if (lost >> holder & 1) {
        web = web_ending(block, index, chain);
        RegSet free = web_free_registers(editor->graph, block, web) & ~lost;
        renamed = bits_lowest(free & chain.reg ? chain.reg : free);
        holder = free ? renamed : holder;
        if (!free) {
            web = web_between(block, index, chain);
            renamed = bits_lowest(web_free_registers(editor->graph, block, web));
        }
        if (renamed >= 32 || !editor_allows(editor, RULE_RENAME, block))
            return false;
    }
    return find_steps(numbering, chain, form, holder, &steps) &&
           replace(editor, place, chain, &steps, web, renamed);
}

bool sums_reuse(Editor *editor, Place place)
{
    const BasicBlock *block = editor_block(editor, place.block);
    const Insn *insn = &block->insns.at[place.index];
    if (!is_linear(insn) || insn->reads & insn->writes || insn->target != NO_INDEX ||
        place.index > block_jump(block) || !editor_allows(editor, RULE_REUSE_SUM, block))
        return false;
    Chain chain = find_chain(block, place.index);
    if (chain.words < 2)
        return false;
    Numbering numbering = {editor, block, .first = place.index > REACH ? place.index - REACH : 0};
    if (written_between(block, numbering.first, chain.last) == ~(RegSet)0)
        return false;
    number(&numbering, place.block, chain.last);
    Form goal = numbering.results[chain.last - numbering.first], rest;
    for (uint32_t i = place.index; i-- > numbering.first;) {
        rest = goal;
        if (block->insns.at[i].writes & UINT32_MAX &&
            add(&rest, UINT32_MAX, numbering.results[i - numbering.first]) && !rest.scales[0] &&
            reuse_result(editor, place, &numbering, chain, i))
            return true;
    }
    Steps steps;
    for (RegSet left = UINT32_MAX & ~spoiled(block, numbering.first, chain); left; left &= left - 1)
        if (find_steps(&numbering, chain, &numbering.found[bits_lowest(left)], bits_lowest(left),
                       &steps))
            return replace(editor, place, chain, &steps, (Web){0, NO_INDEX, false}, 0);
    return false;
}
