/* Turns a sum of products, each made in a scratch register, into one multiply group:
 *
 *     move a,s / imult b,s / move c,t / imult d,t / add t,s    imultn b,a / imacn d,c / resmac s
 */
#include "rewrite/place.h"

enum { MOST_TERMS = 8 };

typedef struct {
    uint32_t move, multiply, add; /* indices; no add for the first term, and no move in place */
} Term;

static uint32_t last_use(const BasicBlock *block, uint32_t index, unsigned reg)
{
    while (index-- > 0 &&
           !((block->insns.at[index].reads | block->insns.at[index].writes) >> reg & 1))
        continue;
    return index;
}

static bool makes(const BasicBlock *block, uint32_t index, RiscOp op, unsigned reg)
{
    return place_only_makes(block, index, op, reg) && block->insns.at[index].code.src != reg;
}

/* The imult that makes the value of a register in front of `end`, and any move that feeds it. */
static bool find_product(const BasicBlock *block, unsigned reg, uint32_t end, Term *term)
{
    *term = (Term){NO_INDEX, last_use(block, end, reg), end};
    if (!makes(block, term->multiply, RISC_IMULT, reg))
        return false;
    uint32_t move = last_use(block, term->multiply, reg);
    term->move = makes(block, move, RISC_MOVE, reg) ? move : NO_INDEX;
    return true;
}

/* Whether the factors of a term are still in their registers at `end`. */
static bool lasts(const BasicBlock *block, Term term, uint32_t end)
{
    const Insn *insns = block->insns.at;
    bool in_place = term.move == NO_INDEX;
    for (uint32_t i = (in_place ? term.multiply : term.move) + 1; i <= end; i++) {
        RegSet factors = (in_place ? insns[term.multiply].writes : insns[term.move].reads) |
                         (i > term.multiply ? (RegSet)1 << insns[term.multiply].code.src : 0);
        /* The sum is made in its first term, but not by the group. */
        bool own = in_place && insns[i].code.op == RISC_ADD && term.add == NO_INDEX &&
                   insns[i].writes == insns[term.multiply].writes;
        if ((i < end && !own && insns[i].writes & factors) || insns[i].traits & INSN_BARRIER)
            return false;
    }
    return true;
}

static uint32_t next_use(const BasicBlock *block, uint32_t index, unsigned reg)
{
    while (++index < block->insns.count &&
           !((block->insns.at[index].reads | block->insns.at[index].writes) >> reg & 1))
        continue;
    return index;
}

static uint32_t find_terms(const Editor *editor, const BasicBlock *block, uint32_t first,
                           Term terms[MOST_TERMS])
{
    unsigned sum = block->insns.at[first].code.dst;
    uint32_t count = 1;
    if (!find_product(block, sum, first + 1, &terms[0]))
        return 0;
    terms[0].add = NO_INDEX;
    for (uint32_t add = first; count < MOST_TERMS; count++) {
        add = next_use(block, add, sum);
        const Insn *insn = &block->insns.at[add];
        if (add >= block->insns.count || add > block_jump(block) || insn->code.op != RISC_ADD ||
            insn->code.dst != sum || insn->changes || !insn_is_pure(insn) ||
            place_live_after(editor, block, add) >> insn->code.src & 1 ||
            !find_product(block, insn->code.src, add, &terms[count]))
            break;
        bool all_last = true;
        for (uint32_t k = 0; k <= count; k++)
            all_last &= lasts(block, terms[k], add);
        if (!all_last)
            break;
    }
    return count;
}

bool products_accumulate(Editor *editor, Place place)
{
    const Graph *graph = editor->graph;
    const BasicBlock *block = editor_block(editor, place.block);
    Term terms[MOST_TERMS];
    if (block->insns.at[place.index].code.op != RISC_IMULT ||
        !editor_allows(editor, RULE_ACCUMULATE, block))
        return false;
    uint32_t count = find_terms(editor, block, place.index, terms);
    if (count < 2 || (count == 2 && terms[0].move == terms[1].move)) /* it would be no shorter */
        return false;
    BasicBlock *edited = place_edit(editor, place.block);
    Insn group[MOST_TERMS + 1], *insns = edited->insns.at;
    uint32_t end = terms[count - 1].add;
    group[count] =
        insn_make(graph, (RiscInsn){RISC_RESMAC, 0, insns[end].code.dst, 0}, &insns[end]);
    for (uint32_t k = 0; k < count; k++) {
        RiscInsn code = insns[terms[k].multiply].code;
        code.op = k ? RISC_IMACN : RISC_IMULTN;
        code.dst = terms[k].move == NO_INDEX ? code.dst : insns[terms[k].move].code.src;
        group[k] = insn_make(graph, code, &insns[terms[k].multiply]);
    }
    for (uint32_t k = count + 1; k-- > 0;)
        graph_insert_insn(editor->graph, edited, end + 1, group[k]);
    for (uint32_t i = end + 1; i-- > 0;)
        for (uint32_t k = 0; k < count; k++)
            if (i == terms[k].move || i == terms[k].multiply || i == terms[k].add)
                graph_remove_insn(edited, i);
    return place_commit(editor, place.block, RULE_ACCUMULATE, group[count].word);
}
