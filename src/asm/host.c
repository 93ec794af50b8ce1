#include "asm/host.h"

#include <string.h>

#include "asm/expression.h"
#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"

/* The symbolic value of an address register: `base`, which is NULL for unknown, plus an offset. */
typedef struct HostPointer {
    const Formula *base;
    HostReach reach;
    bool used; /* for an access, so that a step behind that may be a loop's */
} HostPointer;

typedef struct Host {
    HostPointer pointers[8];       /* what a0 to a7 were last given, in source order */
    VEC(HostPointer) accesses;     /* through those */
    VEC(const Formula *) operands; /* two for each instruction */
} Host;

/* The address of an operand that goes through an address register, as far as that is known. */
static HostPointer address_through(const Host *host, const M68kOperand *operand)
{
    HostPointer pointer = {0};
    if (operand->mode >= EA_INDIRECT && operand->mode <= EA_INDEXED &&
        value_is_number(&operand->formula.value))
        pointer = host->pointers[operand->bits];
    pointer.reach.offset += (uint32_t)operand->formula.value.number;
    pointer.reach.rises |= operand->mode == EA_POSTINC || operand->mode == EA_INDEXED;
    pointer.reach.falls |= operand->mode == EA_PREDEC;
    return pointer;
}

/* A pointer that is fetched from a place whose address is known. */
static HostPointer pointer_from(Assembler *as, const M68kOperand *source)
{
    HostPointer table = address_through(as->recorder->host, source);
    if (source->mode >= EA_SHORT && source->mode <= EA_PC_INDEXED)
        table.base = expression_keep(as, &source->formula);
    return (HostPointer){table.reach.from_table ? NULL : table.base, {.from_table = true}, false};
}

static HostPointer pointer_stepped(Assembler *as, HostPointer pointer, const M68kOperand *step,
                                   bool adds)
{
    bool known = step->mode == EA_IMMEDIATE && value_is_number(&step->formula.value);
    uint32_t distance = known ? (uint32_t)step->formula.value.number : 0;
    HostPointer repeated = pointer;
    *(adds == ((int32_t)distance >= 0) ? &repeated.reach.rises : &repeated.reach.falls) = true;
    if (pointer.base && pointer.used)
        VEC_PUSH(as->arena, as->recorder->host->accesses, repeated);
    pointer.reach.offset += adds ? distance : 0 - distance;
    return known ? pointer : repeated;
}

/* What an instruction leaves in the address register that is its second operand. */
static HostPointer pointer_after(Assembler *as, const M68kInsn *insn)
{
    const Host *host = as->recorder->host;
    const M68kOperand *source = &insn->operands[0];
    const char *mnemonic = insn->row->mnemonic;
    HostPointer pointer = host->pointers[insn->operands[1].bits];
    bool moves = insn->row->sizing == SIZING_AT12;
    bool adds = strncmp(mnemonic, "add", 3) == 0, subtracts = strncmp(mnemonic, "sub", 3) == 0;
    bool loads = insn->row->places[0] == PLACE_EA_ADDRESS;
    if ((moves && source->mode == EA_IMMEDIATE) || (loads && source->mode >= EA_SHORT))
        return (HostPointer){.base = expression_keep(as, &source->formula)};
    if (loads && source->mode == EA_DISPLACED && source->bits == insn->operands[1].bits)
        return pointer_stepped(
            as, pointer, &(M68kOperand){.mode = EA_IMMEDIATE, .formula = source->formula}, true);
    if (loads)
        return address_through(host, source);
    if (moves)
        return source->mode == EA_AN ? host->pointers[source->bits] : pointer_from(as, source);
    return adds || subtracts ? pointer_stepped(as, pointer, source, adds) : pointer;
}

/* Follows address registers in source order, so that `lea code,a0` and then `move.w d0,6(a0)` count
 * as an access to code+6. */
static void follow_pointers(Assembler *as, const M68kInsn *insn)
{
    Host *host = as->recorder->host;
    bool several = strcmp(insn->row->mnemonic, "movem") == 0;
    for (int i = 0; i < 2; i++) {
        const M68kOperand *operand = &insn->operands[i];
        HostPointer access = address_through(host, operand);
        if (several && operand->mode >= EA_SHORT && operand->mode <= EA_PC_INDEXED)
            access.base = expression_keep(as, &operand->formula);
        if (!access.base || insn->row->places[i] == PLACE_EA_ADDRESS)
            continue;
        access.reach.rises |= several && !access.reach.falls;
        VEC_PUSH(as->arena, host->accesses, access);
        if (operand->mode <= EA_INDEXED)
            host->pointers[operand->bits].used = true;
    }
    if (insn->operands[1].mode == EA_AN)
        host->pointers[insn->operands[1].bits] = pointer_after(as, insn);
    for (int i = 0; i < 2; i++) {
        const M68kOperand *operand = &insn->operands[i];
        bool replaced = insn->operands[1].mode == EA_AN && insn->operands[1].bits == operand->bits;
        if ((operand->mode == EA_POSTINC || operand->mode == EA_PREDEC) && !replaced)
            host->pointers[operand->bits].base = NULL;
    }
}

void host_record(Assembler *as, const M68kInsn *insn)
{
    Recorder *recorder = as->recorder;
    if (!report_within_limit(as, recorder->program.host.count, MAX_ITEMS,
                             "68000 instructions to analyse"))
        return;
    if (!recorder->host)
        recorder->host = ARENA_NEW(as->arena, Host, 1);
    HostInsn recorded = {.mnemonic = insn->row->mnemonic,
                         .size = insn->size == 'l'   ? 4
                                 : insn->size == 'w' ? 2
                                                     : insn->size != 0,
                         .labelled = recorder->labelled,
                         .offset = asm_offset(as),
                         .target = NO_INDEX,
                         .where = report_location(as, asm_column(as))};
    bool is_sole = insn->operands[1].mode == EA_NONE;
    for (int i = 0; i < 2; i++) {
        const M68kOperand *operand = &insn->operands[is_sole ? !i : i];
        recorded.operands[i] =
            (HostOperand){.mode = (uint8_t)operand->mode, .reg = operand->bits & 7};
        VEC_PUSH(as->arena, recorder->host->operands, expression_keep(as, &operand->formula));
    }
    VEC_PUSH(as->arena, recorder->program.host, recorded);
    recorder->labelled = false;
    follow_pointers(as, insn);
}

void host_finish(Assembler *as)
{
    const Host *host = as->recorder->host;
    if (!host || as->reports.diagnostics.errors)
        return;
    for (uint32_t i = host->operands.count; i--;) {
        HostInsn *insn = &as->recorder->program.host.at[i / 2];
        HostOperand *operand = &insn->operands[i % 2];
        Value value = expression_resolve(as, host->operands.at[i]);
        operand->known = value_is_number(&value);
        operand->value = (uint32_t)value.number;
    }
    VEC_EACH(const HostPointer, access, host->accesses) {
        Value address = expression_resolve(as, access->base);
        if (address.state == VALUE_KNOWN && !address.is_real)
            refs_note_host_access(as, &address, access->reach);
    }
}
