#include "asm/host.h"

#include <string.h>

#include "asm/expression.h"
#include "asm/record.h"
#include "asm/refs.h"
#include "asm/report.h"

/* The symbolic value of an address register: `base`, which is NULL for unknown, plus `offset`. */
typedef struct HostPointer {
    const Formula *base;
    uint32_t offset;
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
    pointer.offset += (uint32_t)operand->formula.value.number;
    return pointer;
}

/* What an instruction leaves in the address register that is its second operand. */
static HostPointer pointer_after(Assembler *as, const M68kInsn *insn)
{
    const Host *host = as->recorder->host;
    const M68kOperand *source = &insn->operands[0];
    const char *mnemonic = insn->row->mnemonic;
    HostPointer pointer = host->pointers[insn->operands[1].bits];
    bool moves = insn->row->sizing == SIZING_AT12, is_immediate = source->mode == EA_IMMEDIATE;
    bool adds = strncmp(mnemonic, "add", 3) == 0, subtracts = strncmp(mnemonic, "sub", 3) == 0;
    bool loads = insn->row->places[0] == PLACE_EA_ADDRESS;
    if ((moves && is_immediate) || (loads && source->mode >= EA_SHORT))
        return (HostPointer){expression_keep(as, &source->formula), 0};
    if (loads)
        return address_through(host, source);
    if (moves)
        return source->mode == EA_AN ? host->pointers[source->bits] : (HostPointer){0};
    if ((adds || subtracts) && is_immediate && value_is_number(&source->formula.value))
        pointer.offset += (uint32_t)source->formula.value.number * (adds ? 1 : UINT32_MAX);
    return pointer;
}

/* Follows address registers in source order, so that `lea code,a0` and then `move.w d0,6(a0)` count
 * as an access to code+6. An (An)+ at offset 0 does not count, since that is how code is uploaded.
 */
static void follow_pointers(Assembler *as, const M68kInsn *insn)
{
    Host *host = as->recorder->host;
    for (int i = 0; i < 2; i++) {
        const M68kOperand *operand = &insn->operands[i];
        HostPointer access = address_through(host, operand);
        bool in_place = operand->mode == EA_INDIRECT || operand->mode == EA_DISPLACED;
        if (access.base && insn->row->places[i] != PLACE_EA_ADDRESS && (access.offset || in_place))
            VEC_PUSH(as->arena, host->accesses, access);
        if (operand->mode == EA_POSTINC || operand->mode == EA_PREDEC)
            host->pointers[operand->bits].base = NULL;
    }
    if (insn->operands[1].mode == EA_AN)
        host->pointers[insn->operands[1].bits] = pointer_after(as, insn);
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
        address.number += access->offset;
        if (address.state == VALUE_KNOWN && !address.is_real)
            refs_note(as, &address, USE_ACCESS);
    }
}
