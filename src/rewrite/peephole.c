/* Matches the rules of rules/peepholes.rules, which the build turns into peepholes.def. */
#include "base/bits.h"
#include "ir/depend.h"
#include "ir/liveness.h"
#include "rewrite/place.h"

enum { MOST_PATTERNS = 3, MOST_CHOICES = 4, MOST_EMITTED = 2, RISC_ANY = RISC_OP_COUNT };

/* A number of 32 bits, an address (above those), or unknown. */
typedef int64_t Constant;

#define CONSTANT_UNKNOWN ((Constant)-1)

typedef enum {
    VARIABLE_,
    VARIABLE_a,
    VARIABLE_b,
    VARIABLE_c,
    VARIABLE_j,
    VARIABLE_k,
    VARIABLES
} Variable;

typedef struct {
    uint8_t choices[MOST_CHOICES]; /* a RiscOp plus 1, or 0 */
    Variable source, destination;
} Pattern;

typedef struct {
    const Graph *graph;
    const HazardWalk *walk;
    const BasicBlock *block;
    Place place;
    uint32_t matched[MOST_PATTERNS], length;
    const Insn *first, *last;
    Live after;
    int64_t values[VARIABLES];
    bool bound[VARIABLES];
    Insn emitted[MOST_EMITTED];
    uint32_t count;
} Match;

/* What guards and replacements may use. */

static Constant constant_of(const Graph *graph, ValueId id)
{
    const ValueSet *value = graph_value(graph, id);
    if (valueset_is_constant(value))
        return value->low;
    bool code = !(value->kinds & VALUE_OTHER) && !value->offset_low && !value->offset_high &&
                wordset_list(graph->table, value->places).count == 1;
    bool data = valueset_is_exact(value) && wordset_list(graph->table, value->tables).count == 1;
    return code || data ? ((Constant)id + 1) << 32 : CONSTANT_UNKNOWN;
}

/* What a register holds in front of the match; a handler's may change at any time. */
static ValueId held_in(const Match *match, int64_t reg)
{
    return match->block->shared >> reg & 1 ? VALUE_ID_UNKNOWN : match->place.values->regs[reg];
}

static int64_t holder_of(const Match *match, Constant constant, int bank)
{
    for (int64_t n = 0; n < 32; n++)
        if (constant_of(match->graph, held_in(match, n + bank)) == constant)
            return n;
    return -1;
}

static bool is_number(Constant constant)
{
    return constant >= 0 && constant <= UINT32_MAX;
}

static int64_t low_zeros(int64_t number)
{
    return bits_lowest((uint64_t)number | (uint64_t)1 << 32);
}

static bool within(int64_t number, int64_t low, int64_t high)
{
    return number >= low && number <= high;
}

static bool signed_within(Constant constant, int64_t low, int64_t high)
{
    return is_number(constant) && within((int32_t)constant, low, high);
}

static bool is_bit(Constant constant)
{
    return is_number(constant) && constant >> low_zeros(constant) == 1;
}

static bool is_in_range(const Match *match, int64_t reg, int64_t low, int64_t high)
{
    const ValueSet *value = graph_value(match->graph, held_in(match, reg));
    return !(value->kinds & VALUE_SYMBOLIC) && valueset_within(value, low, high);
}

/* The bits that may be set in a register. */
static int64_t bits_in(const Match *match, int64_t reg)
{
    const ValueSet *value = graph_value(match->graph, held_in(match, reg));
    return value->kinds & VALUE_SYMBOLIC ? UINT32_MAX : (uint32_t)~value->zeros;
}

static bool keeps_no_flags(const Match *match)
{
    for (uint32_t i = 0; i < match->length; i++)
        if (match->block->insns.at[match->matched[i]].changes & RESOURCE_FLAGS)
            return false;
    return true;
}

static bool needs_only_quotient(const Match *match)
{
    const Processor *processor = graph_processor(match->graph, match->block->region);
    const Tolerance *risks = match->walk->tolerances[2 * (size_t)match->first->word];
    bool too_soon = risks && risks->instructions[HAZARD_CONTROL_STORE];
    return match->place.values->integer && !too_soon && !processor->shares_divider &&
           !processor->handlers.unseen &&
           !liveness_of_remainder(match->graph, match->place.block, match->place.index + 1);
}

static bool sets_zn_from_result(const Insn *insn)
{
    return (risc_info(insn->code)->sets & SETS_ZN) == SETS_ZN && insn->writes;
}

static bool emit(Match *match, RiscOp op, int64_t source, int64_t destination)
{
    RiscInsn code = {(uint8_t)op, 0, (uint8_t)destination, 0};
    if (op == RISC_MOVEI)
        code.immediate = (uint32_t)source;
    else if (!risc_set_quick(&code, source))
        return false;
    match->emitted[match->count++] = insn_make(match->graph, code, match->last);
    return !(match->emitted[match->count - 1].traits & INSN_SHARED);
}

static bool keep(Match *match, const Insn *insn)
{
    match->emitted[match->count++] = *insn;
    return true;
}

enum { Z = FLAG_Z, C = FLAG_C, N = FLAG_N };

#define a (match->values[VARIABLE_a])
#define b (match->values[VARIABLE_b])
#define c (match->values[VARIABLE_c])
#define j (match->values[VARIABLE_j])
#define k (match->values[VARIABLE_k])
#define dead(reg) (!(match->after.regs >> (reg)&1))
#define flags_dead(mask) (!(match->after.flags & (mask)))
#define kept_flags keeps_no_flags(match)
#define sets_zn sets_zn_from_result(match->first)
#define value(reg) constant_of(match->graph, held_in(match, reg))
#define range(reg, low, high) is_in_range(match, reg, low, high)
#define bits(reg) bits_in(match, reg)
#define holder(constant) holder_of(match, constant, 0)
#define other_holder(constant) holder_of(match, constant, 32)
#define fresh(reg) place_is_fresh(match->block, match->place.index, (RegSet)1 << (reg))
#define only_quotient needs_only_quotient(match)
#define as_signed(number) ((int64_t)(int32_t)(number))
#define EMIT(op, source, destination) emit(match, op, source, destination)
#define KEEP_FIRST keep(match, match->first)

#define PEEPHOLE(number, name, reason, patterns, guard, replacement)                               \
    static bool rewrite_##number(Match *match)                                                     \
    {                                                                                              \
        return (guard) && (replacement);                                                           \
    }
#include "peepholes.def"
#undef PEEPHOLE
#undef a
#undef b
#undef c
#undef j
#undef k
#undef value

#define LIST(...) __VA_ARGS__

static const struct {
    Rule rule;
    Pattern patterns[MOST_PATTERNS];
    bool (*rewrite)(Match *match);
} peepholes[] = {
#define PEEPHOLE(number, name, reason, patterns, guard, replacement)                               \
    {RULE_PEEPHOLE_##number, {LIST patterns}, rewrite_##number},
#include "peepholes.def"
};

static bool bind(Match *match, Variable variable, int64_t value)
{
    if (match->bound[variable] && variable != VARIABLE_)
        return match->values[variable] == value;
    match->bound[variable] = true;
    match->values[variable] = value;
    return true;
}

static bool is_chosen(const Pattern *pattern, const Insn *insn)
{
    for (int i = 0; i < MOST_CHOICES; i++)
        if (pattern->choices[i] == 1 + insn->code.op || pattern->choices[i] == 1 + RISC_ANY)
            return true;
    return false;
}

static bool is_plain(const Insn *insn)
{
    return insn_is_pure(insn) && !insn_is_pc_relative(insn) &&
           (insn->code.op == RISC_MOVEI || !(insn->traits & INSN_SYMBOLIC));
}

/* A divide leaves a remainder too, so only a rule that names it may take it. */
static bool is_named_divide(const Pattern *pattern, const Insn *insn)
{
    return pattern->choices[0] == 1 + RISC_DIV && !(insn->traits & (INSN_SHARED | INSN_BARRIER));
}

static bool fits(Match *match, const Pattern *pattern, const Insn *insn)
{
    if (!is_chosen(pattern, insn) || !(is_plain(insn) || is_named_divide(pattern, insn)))
        return false;
    int64_t source = risc_quick(insn->code);
    if (insn->code.op == RISC_MOVEI) {
        Values values = *match->place.values;
        values_step(match->graph, &values, insn);
        source = constant_of(match->graph, values.regs[insn->code.dst]);
        if (source == CONSTANT_UNKNOWN)
            return false;
    }
    return bind(match, pattern->source, source) &&
           bind(match, pattern->destination, insn->code.dst);
}

/* The replacement goes where the last matched instruction was. */
static bool replace(Editor *editor, Match *match, Rule rule)
{
    uint32_t word = match->last->word, last = match->matched[match->length - 1];
    BasicBlock *block = place_edit(editor, match->place.block);
    graph_remove_insn(block, last);
    for (uint32_t i = match->count; i-- > 0;) {
        insn_set_flags_live(&match->emitted[i], i + 1 == match->count ? match->after.flags : 0);
        graph_insert_insn(editor->graph, block, last, match->emitted[i]);
    }
    for (uint32_t i = match->length - 1; i-- > 0;)
        graph_remove_insn(block, match->matched[i]);
    return place_commit(editor, match->place.block, rule, word);
}

/* An instruction, its next user, and that one's: all of which can come together at the last. */
static uint32_t find_chain(const Editor *editor, Place place, uint32_t chain[MOST_PATTERNS])
{
    const BasicBlock *block = editor_block(editor, place.block);
    uint32_t length = 1;
    chain[0] = place.index;
    for (; length < MOST_PATTERNS; length++) {
        chain[length] = place_next_user(editor, block, chain[length - 1]);
        if (chain[length] == NO_INDEX)
            break;
        for (uint32_t i = chain[length - 1] + 1; length > 1 && i < chain[length]; i++)
            if (!depend_commutes(editor->graph, &block->insns.at[place.index], &block->insns.at[i]))
                return length;
    }
    return length;
}

bool peephole_apply(Editor *editor, Place place)
{
    const BasicBlock *block = editor_block(editor, place.block);
    const Insn *first = &block->insns.at[place.index];
    uint32_t chain[MOST_PATTERNS], length = 0;
    for (size_t i = 0; i < COUNT_OF(peepholes); i++) {
        const Pattern *patterns = peepholes[i].patterns;
        if (!is_chosen(&patterns[0], first) || !editor_allows(editor, peepholes[i].rule, block))
            continue;
        length = length ? length : find_chain(editor, place, chain);
        Match match = {.graph = editor->graph,
                       .walk = &editor->walk,
                       .block = block,
                       .place = place,
                       .first = first};
        bool matches = true;
        for (; matches && match.length < MOST_PATTERNS && patterns[match.length].choices[0];
             match.length++) {
            matches = match.length < length;
            match.matched[match.length] = matches ? chain[match.length] : place.index;
            match.last = &block->insns.at[match.matched[match.length]];
            matches = matches && fits(&match, &patterns[match.length], match.last);
        }
        if (!matches)
            continue;
        match.after = liveness_before(editor->graph, block, match.matched[match.length - 1] + 1);
        if (peepholes[i].rewrite(&match) && replace(editor, &match, peepholes[i].rule))
            return true;
        first = &block->insns.at[place.index];
    }
    return false;
}
