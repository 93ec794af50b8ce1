/* Finds the loads through which another processor or a handler tells something, and which later
 * loads must therefore not pass: those from a flag, and those that a loop polls. */
#include <stdlib.h>

#include "base/search.h"
#include "check/contract/contract.h"

enum { MOST_VISITS = 128, VISITS_PER_NODE = 2 };

/* A loaded value stays the same round a loop if its address does. */
static Term by_address(void *context, Term leaf)
{
    Proof *proof = context;
    const TermNode *node = term_node(&proof->terms, leaf);
    if (node->kind != TERM_LOCAL)
        return NO_TERM;
    Term address = proof->node->runs[OLD].events.at[node->number / SIDES].address;
    return check_key(proof, NO_TERM, 0, term_substitute(&proof->terms, address, by_address, proof));
}

static Term at_start(Proof *proof, Node *node, Term term)
{
    if (!term_has_local(&proof->terms, term))
        return term;
    check_focus(proof, node);
    term_begin_substitution(&proof->terms);
    return term_substitute(&proof->terms, term, by_address, proof);
}

/* Whether some cycle through the node may leave the address as it was. */
static bool repeats(Proof *proof, Node *node, Term address)
{
    struct {
        Node *node;
        Term term;
    } visits[MOST_VISITS] = {{node, at_start(proof, node, address)}};
    uint32_t count = 1;
    for (uint32_t next = 0; next < count; next++) {
        VEC_EACH(const Edge *, inlet, visits[next].node->inlets) {
            Node *from = (*inlet)->from;
            Term term = at_start(
                proof, from, term_instantiate(&proof->terms, visits[next].term, (*inlet)->values));
            uint32_t earlier = from == node ? VISITS_PER_NODE : 0;
            for (uint32_t n = 0; n < count && earlier < VISITS_PER_NODE; n++)
                if (visits[n].node == from)
                    earlier += visits[n].term == term ? VISITS_PER_NODE : 1;
            if ((from == node && term == visits[0].term) || count == MOST_VISITS)
                return true;
            visits[count].node = from;
            visits[count].term = term;
            count += earlier < VISITS_PER_NODE;
        }
    }
    return false;
}

static void add_flag(Survey *survey, Extent extent)
{
    if (extent.end != INT64_MAX)
        VEC_PUSH(survey->proof->arena, survey->flags, extent);
}

static void find_flag(Survey *survey, const Executed *step, Slots deciding)
{
    Proof *proof = survey->proof;
    Node *node = proof->node;
    if (!risc_is_access(step->insn))
        return;
    const Event *event = &node->runs[OLD].events.at[step->event];
    CodeItem *about = &proof->code[OLD].about[step->item];
    bool decides = deciding.registers & risc_writes(step->insn);
    if (event->unshared)
        return;
    if (event->kind == EVENT_STORE ? node->in_handler : decides && !survey->items[step->item].roams)
        add_flag(survey, check_object(proof, &event->where, event->width));
    if (decides && !about->is_polled)
        about->is_flag = about->is_polled = repeats(proof, node, event->address);
    check_focus(proof, node);
}

static void add_named_flags(Survey *survey)
{
    Proof *proof = survey->proof;
    const Code *code = &proof->code[OLD];
    Bounds where = bounds_unknown;
    where.is_address = true;
    for (uint32_t item = 0; item < code->program->items.count; item++) {
        if (code->items[item].kind != ITEM_LABEL || !code->items[item].exported)
            continue;
        uint32_t size = code->items[check_item_at(code, code->about[item].position)].size;
        where.points = bounds_point_to(
            &proof->space, (Pointee){BASES * item + OLD, .high = size ? (int32_t)size - 1 : 0});
        add_flag(survey, check_extent(proof, &where, LONG_BYTES));
    }
    VEC_EACH(Ref, ref, code->program->refs) {
        if (ref->user != NO_INDEX || ref->shape != SHAPE_ADDRESS || ref->use == USE_LAYOUT ||
            ref->use == USE_TEST)
            continue;
        where.points =
            bounds_point_to(&proof->space, bounds_pointee(ref->label, OLD, (int32_t)ref->addend));
        add_flag(survey, check_extent(proof, &where, LONG_BYTES));
    }
    VEC_EACH(RamAddress, named, code->program->ram_addresses)
        if (named->user == NO_INDEX && !named->unused && named->use != USE_LAYOUT)
            add_flag(survey, (Extent){REGION_ANY, 0, named->address, named->address + 1LL});
    VEC_EACH(HostInsn, insn, code->program->host)
        for (const HostOperand *operand = insn->operands; operand < insn->operands + 2; operand++)
            if (operand->known && (operand->mode == EA_LONG || operand->mode == EA_SHORT))
                add_flag(survey, (Extent){REGION_ANY, 0, operand->value, operand->value + 1LL});
}

static bool is_before(const Extent *a, const Extent *b)
{
    return a->space != b->space ? a->space < b->space : a->start < b->start;
}

static int compare_extents(const void *a, const void *b)
{
    return is_before(b, a) - is_before(a, b);
}

/* The flags ascend, and each ends as late as any before it in its space. */
static bool is_flag(const Survey *survey, Extent cell)
{
    const Extent *flags = survey->flags.at;
    Extent end = {.space = cell.space, .start = cell.end};
    uint32_t n;
    LOWER_BOUND(n, 0, survey->flags.count, is_before(&flags[n], &end));
    return n && flags[n - 1].space == cell.space && flags[n - 1].end > cell.start;
}

void check_find_flags(Survey *survey)
{
    Proof *proof = survey->proof;
    VEC_EACH(Node *, node, proof->nodes)
        VEC_EACH(Event, event, (*node)->runs[OLD].events)
            survey->items[event->item].roams |=
                (*node)->reached && !bounds_is_single(&event->where);
    check_visit_steps(survey, LIVE_DECIDING, check_solve_liveness(proof, LIVE_DECIDING), find_flag);
    add_named_flags(survey);
    if (!survey->flags.count)
        return;
    Extent *flags = survey->flags.at;
    qsort(flags, survey->flags.count, sizeof *flags, compare_extents);
    for (uint32_t n = 1; n < survey->flags.count; n++)
        if (flags[n].space == flags[n - 1].space && flags[n].end < flags[n - 1].end)
            flags[n].end = flags[n - 1].end;
    VEC_EACH(Node *, node, proof->nodes)
        VEC_EACH(Event, event, (*node)->runs[OLD].events)
            if ((*node)->reached && event->kind == EVENT_LOAD && !event->unshared &&
                !survey->items[event->item].roams &&
                is_flag(survey, check_extent(proof, &event->where, event->width)))
                proof->code[OLD].about[event->item].is_flag = true;
}
