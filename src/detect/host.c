/* The 68000's unsafe writes to the registers and RAM of the GPU and the DSP.
 *
 * One pass in source order follows the constants in the address registers. They are kept across a
 * label, since a copy loop has one, but what rests on that is only possible. */
#include "detect/search.h"

#include <string.h>

typedef struct Pointer {
    bool known, crossed_label;
    uint32_t address;
} Pointer;

typedef struct HostScan {
    Search *search;
    Pointer registers[8];
    const HostInsn
        *high_word;    /* the write of a long's first half that awaits the second, or NULL */
    uint32_t low_word; /* the address of that second half */
} HostScan;

/* Whether the mnemonic is a word of the list. */
static bool is_among(const HostInsn *insn, const char *list)
{
    size_t length = strlen(insn->mnemonic);
    for (const char *at = list; (at = strstr(at, insn->mnemonic)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

/* Atari's ranges, in Hardware Bugs & Warnings. */
static const char *space_of(uint32_t address)
{
    if (address >= 0xF02000 && address < 0xF08000)
        return "GPU";
    return address >= 0xF1A000 && address < 0xF1F000 ? "DSP" : NULL;
}

/* The bytes that it writes to its destination; 0 if it writes none. */
static unsigned bytes_written(const HostInsn *insn)
{
    if (is_among(insn, "bset bclr bchg tas st sf"))
        return 1;
    if (!is_among(insn, "move movem clr not neg add addi addq sub subi subq and andi or ori eor "
                        "eori lsl lsr asl asr rol ror"))
        return 0;
    return insn->size ? insn->size : 2;
}

static Pointer address_of(const HostScan *scan, HostOperand operand, unsigned bytes)
{
    Pointer pointer = scan->registers[operand.reg];
    switch (operand.mode) {
    case EA_SHORT:
    case EA_LONG:
    case EA_IMMEDIATE:
        return (Pointer){operand.known, false, operand.value};
    case EA_PREDEC:
        pointer.address -= bytes;
        return pointer;
    case EA_DISPLACED:
        pointer.known &= operand.known;
        pointer.address += operand.value;
        return pointer;
    case EA_AN:
    case EA_INDIRECT:
    case EA_POSTINC:
        return pointer;
    default:
        return (Pointer){0};
    }
}

static void report(HostScan *scan, const HostInsn *insn, Certainty certainty, uint32_t address,
                   const char *what)
{
    findings_add(scan->search->findings, HAZARD_HOST_WRITE, certainty, NO_INDEX,
                 "the %s takes only whole longs, high word first, and this writes %s to $%06X",
                 space_of(address), what, (unsigned)address)
        ->diagnostic.where = insn->where;
}

static void abandon_long(HostScan *scan)
{
    if (scan->high_word)
        report(scan, scan->high_word, POSSIBLE, scan->low_word - 2, "a lone word");
    scan->high_word = NULL;
}

static void check_write(HostScan *scan, const HostInsn *insn, unsigned bytes)
{
    HostOperand destination = insn->operands[1];
    Pointer target = address_of(scan, destination, bytes);
    uint32_t address = target.address & ADDRESS_MASK;
    Certainty certainty = target.crossed_label ? POSSIBLE : CERTAIN;
    if (!target.known || destination.mode == EA_AN || !space_of(address))
        return;
    if (bytes == 2 && scan->high_word && address == scan->low_word) {
        scan->high_word = NULL;
        return;
    }
    abandon_long(scan);
    if (bytes == 1) {
        report(scan, insn, certainty, address, "a byte");
    } else if (destination.mode == EA_PREDEC || (bytes == 4 && is_among(insn, "clr"))) {
        report(scan, insn, certainty, address, "the low word first");
    } else if (bytes == 4 || is_among(insn, "movem") ||
               (target.crossed_label && destination.mode != EA_DISPLACED)) {
        return; /* a loop of words may well write pairs */
    } else if (address % 4) {
        report(scan, insn, POSSIBLE, address, "a lone word");
    } else {
        scan->high_word = insn;
        scan->low_word = address + 2;
    }
}

static void follow_registers(HostScan *scan, const HostInsn *insn)
{
    HostOperand source = insn->operands[0], destination = insn->operands[1];
    for (const HostOperand *operand = insn->operands; operand < insn->operands + 2; operand++) {
        uint32_t step = insn->size ? insn->size : 2;
        if (operand->mode == EA_POSTINC || operand->mode == EA_PREDEC)
            scan->registers[operand->reg].address += operand->mode == EA_POSTINC ? step : -step;
    }
    bool leaves = is_among(insn, "rts rte rtr jmp bra jsr bsr trap");
    if (leaves)
        abandon_long(scan);
    if (leaves || is_among(insn, "exg") || destination.mode == EA_LIST)
        memset(scan->registers, 0, sizeof scan->registers);
    if (destination.mode != EA_AN || is_among(insn, "cmp cmpa"))
        return;
    Pointer *pointer = &scan->registers[destination.reg];
    bool constant = source.mode == EA_IMMEDIATE && source.known;
    if (is_among(insn, "lea") ||
        (is_among(insn, "move movea") && insn->size == 4 && (constant || source.mode == EA_AN)))
        *pointer = address_of(scan, source, 0);
    else if (constant && is_among(insn, "add adda addq sub suba subq"))
        pointer->address += insn->mnemonic[0] == 'a' ? source.value : -source.value;
    else
        pointer->known = false;
}

void search_host_writes(Search *search)
{
    HostScan scan = {.search = search};
    VEC_EACH(const HostInsn, insn, search->program->host) {
        for (unsigned reg = 0; reg < COUNT_OF(scan.registers); reg++)
            scan.registers[reg].crossed_label |= insn->labelled;
        unsigned bytes = bytes_written(insn);
        if (bytes)
            check_write(&scan, insn, bytes);
        follow_registers(&scan, insn);
    }
    abandon_long(&scan);
}
