/* Recursive traversal, then speculative disassembly (Cifuentes and Van Emmerik's terms).
 *
 * Control is followed from the entries, with constants propagated to resolve indirect jumps. An
 * address that the code takes, but is not seen to jump to or to access, is then tried: if what lies
 * there reads as instructions up to a jump, it is code. It counts as certain only at a vector, or
 * where a call returns. The flow graph cannot do this job, since it starts from a Program in which
 * code and data are already told apart. */
#include "binary/traverse.h"

#include "binary/known.h"

enum {
    LEAST_FALLING_INSNS = 3, /* for a presumed stretch that ends in known code, not in a jump */
    MOST_SWEPT_WORDS = 512,  /* so many sound instructions in a row are evidence enough */
    MOST_ROUNDS = 64,        /* of speculation; each may find the addresses for the next */
};

typedef struct Mark {
    KnownRegisters *registers; /* where a walk starts */
    KnownRegisters *at_call;   /* behind an unconditional jump: what they were there */
    uint32_t pushed_through;   /* the base registers of the stores of this address */
    bool queued;
    bool taken;    /* its address is a constant of the code, or a long of the data */
    bool accessed; /* as data */
    bool in_table; /* a computed jump may land here, and then on the next stretch too */
} Mark;

typedef struct Traversal {
    Arena *arena;
    const Blob *blob;
    uint32_t count;
    BlobWord *words;
    Mark *marks;
    VEC(uint32_t) queue;
    bool presuming;
    uint32_t links, stacks; /* the registers that indirect jumps use, and are loaded through */
} Traversal;

bool traverse_decode(const Blob *blob, uint32_t word, RiscInsn *insn)
{
    if (word >= blob->size / 2)
        return false;
    *insn = risc_decode(blob->chip, (uint16_t)blob_read(blob, word, 2));
    if (word + risc_size(*insn) / 2 > blob->size / 2)
        return false;
    if (insn->op == RISC_MOVEI)
        insn->immediate = swap_words(blob_read(blob, word + 1, 4));
    return true;
}

bool traverse_is_canonical(const Blob *blob, uint32_t word, RiscInsn insn)
{
    RiscForm form = risc_info(insn)->form;
    if (form == FORM_NONE)
        return blob_read(blob, word, 2) == RISC_NOP_WORD;
    bool lacks_source = form == FORM_REG || form == FORM_IMMEDIATE || form == FORM_PC_REG;
    return lacks_source ? insn.src == 0 : form != FORM_REG_ONE || insn.src == 1;
}

static bool always_jumps(RiscInsn insn)
{
    return risc_is_jump(insn) && !risc_flags_read(insn);
}

/* The word at an address, or t->count. */
static uint32_t word_of(const Traversal *t, uint32_t address)
{
    uint32_t offset = address - t->blob->address;
    return offset % 2 || offset / 2 > t->count ? t->count : offset / 2;
}

typedef enum { ENDS_BADLY, ENDS_WITH_BLOB, ENDS_IN_CODE_SOON, ENDS_IN_CODE, ENDS_WITH_JUMP } Ending;

static bool is_pointer(const Traversal *t, uint32_t word)
{
    return blob_address(t->blob, word) % 4 == 0 && word + 1 < t->count &&
           blob_read(t->blob, word, 2) && blob_holds(t->blob, blob_read(t->blob, word, 4));
}

/* How the words from here end, read as instructions. A zero word is an add, but two are data. */
static Ending sweep(const Traversal *t, uint32_t first)
{
    RiscInsn insn, last = {.op = RISC_NOP};
    for (uint32_t word = first, count = 0; word - first < MOST_SWEPT_WORDS; count++) {
        if (word == t->count)
            return count ? ENDS_WITH_BLOB : ENDS_BADLY;
        if (t->words[word].kind == WORD_INSN && !always_jumps(last))
            return count < LEAST_FALLING_INSNS ? ENDS_IN_CODE_SOON : ENDS_IN_CODE;
        if (t->words[word].kind == WORD_IMMEDIATE || !traverse_decode(t->blob, word, &insn) ||
            !traverse_is_canonical(t->blob, word, insn) || (!count && is_pointer(t, word)) ||
            (!blob_read(t->blob, word, 2) && (!count || !risc_encode(last))) ||
            (risc_is_jump(insn) && risc_condition_never(insn.dst)) ||
            (insn.op == RISC_JR && word + 1 + (uint32_t)risc_quick(insn) > t->count) ||
            (risc_is_jump(last) && (risc_is_jump(insn) || insn.op == RISC_MOVEI)))
            return ENDS_BADLY;
        if (always_jumps(last))
            return ENDS_WITH_JUMP;
        last = insn;
        word += risc_size(insn) / 2;
    }
    return ENDS_IN_CODE;
}

static void reach(Traversal *t, uint32_t word, const KnownRegisters *registers)
{
    if (word >= t->count)
        return;
    Mark *mark = &t->marks[word];
    if (!mark->registers)
        mark->registers = arena_copy(t->arena, registers, sizeof *registers);
    else if (!known_meet(mark->registers, registers) || mark->queued)
        return;
    mark->queued = true;
    VEC_PUSH(t->arena, t->queue, word);
}

/* Returns whether it is a store that clears GO. */
static bool note_access(Traversal *t, uint32_t word, const KnownRegisters *registers, RiscInsn insn)
{
    Known address = known_address(registers, insn), value = registers->at[insn.dst];
    bool is_number = address.kind == KNOWN_NUMBER;
    t->words[word].reaches = is_number ? address.number : 0;
    if (is_number || address.kind == KNOWN_INDEXED)
        t->marks[word_of(t, (is_number ? address.number : address.base) & ~1U)].accessed = true;
    if (risc_info(insn)->unit != UNIT_STORE)
        return false;
    if (value.kind == KNOWN_NUMBER)
        t->marks[word_of(t, value.number)].pushed_through |= 1U << risc_base(insn);
    return is_number && address.number == chip_maps[t->blob->chip].control + CONTROL_CTRL &&
           (value.kind == KNOWN_EVEN || (value.kind == KNOWN_NUMBER && !(value.number & CTRL_GO)));
}

/* Marks the instruction as code, unless it overlaps another. */
static bool claim(Traversal *t, uint32_t word, RiscInsn *insn)
{
    if (!traverse_decode(t->blob, word, insn) || t->words[word].kind == WORD_IMMEDIATE)
        return false;
    if (t->words[word].kind == WORD_INSN)
        return true;
    if (insn->op == RISC_MOVEI) {
        if (t->words[word + 1].kind != WORD_DATA || t->words[word + 2].kind != WORD_DATA)
            return false;
        t->words[word + 1].kind = t->words[word + 2].kind = WORD_IMMEDIATE;
    }
    t->words[word].kind = WORD_INSN;
    t->words[word].presumed = t->presuming;
    return true;
}

/* Returns whether it stops the processor. */
static bool execute(Traversal *t, uint32_t word, KnownRegisters *registers, RiscInsn insn)
{
    bool stops = risc_is_access(insn) && note_access(t, word, registers, insn);
    known_step(t->blob, registers, insn, blob_address(t->blob, word));
    Known made = registers->at[insn.dst];
    if (risc_writes(insn) && made.kind == KNOWN_NUMBER && (insn.op == RISC_MOVEI || made.from_pc))
        t->marks[word_of(t, made.number)].taken = true;
    return stops;
}

/* The table ends at the first long that is no address of code, or that is itself pointed at. */
static void reach_elements(Traversal *t, uint32_t first, const KnownRegisters *registers)
{
    for (uint32_t word = first; word + 1 < t->count && t->words[word].kind == WORD_DATA &&
                                (word == first || !t->marks[word].taken);
         word += 2) {
        uint32_t target = word_of(t, blob_read(t->blob, word, 4));
        if (target == t->count || (!t->words[target].kind && sweep(t, target) == ENDS_BADLY))
            break;
        reach(t, target, registers);
    }
}

static void reach_target(Traversal *t, RiscInsn jump, Known target, const KnownRegisters *registers)
{
    t->links |= 1U << jump.src;
    if (target.kind == KNOWN_NUMBER) {
        reach(t, word_of(t, target.number), registers);
    } else if (target.kind == KNOWN_ELEMENT) {
        reach_elements(t, word_of(t, target.base), registers);
    } else if (target.kind == KNOWN_POPPED) {
        t->stacks |= 1U << target.number;
    } else if (target.kind == KNOWN_INDEXED) {
        uint32_t base = word_of(t, target.base);
        t->marks[base].in_table = t->words[base].is_base = true;
    }
}

static void follow_jump(Traversal *t, uint32_t word, KnownRegisters *registers, RiscInsn jump)
{
    Known target = registers->at[jump.src];
    RiscInsn slot;
    uint32_t next = word + 1;
    if (claim(t, next, &slot)) {
        execute(t, next, registers, slot);
        if (slot.op == RISC_JR)
            reach(t, next + 1 + (uint32_t)risc_quick(slot), registers);
        next += risc_size(slot) / 2;
    }
    if (!always_jumps(jump))
        reach(t, next, registers);
    else if (t->marks[next].at_call)
        known_meet(t->marks[next].at_call, registers);
    else
        t->marks[next].at_call = arena_copy(t->arena, registers, sizeof *registers);
    if (risc_condition_never(jump.dst))
        return;
    if (jump.op == RISC_JR)
        reach(t, word + 1 + (uint32_t)risc_quick(jump), registers);
    else
        reach_target(t, jump, target, registers);
}

/* Whether a word of data is zero, or an instruction that no assembler writes. */
static bool is_odd_code(const Traversal *t, uint32_t word)
{
    RiscInsn insn;
    return traverse_decode(t->blob, word, &insn) && t->words[word].kind == WORD_DATA &&
           (!blob_read(t->blob, word, 2) || !traverse_is_canonical(t->blob, word, insn));
}

/* A jump that is always taken in practice, or a stop that was not seen, may have data behind it. */
static bool has_run_into_data(const Traversal *t, uint32_t word)
{
    enum { MOST_ODD_WORDS = 8 };
    uint32_t after = word;
    while (after - word <= MOST_ODD_WORDS && is_odd_code(t, after) && !t->marks[after].accessed)
        after++;
    return is_odd_code(t, after) || (after > word && sweep(t, after) == ENDS_BADLY);
}

/* Follows one basic block. */
static void walk(Traversal *t, uint32_t first)
{
    KnownRegisters registers = *t->marks[first].registers;
    RiscInsn insn;
    for (uint32_t word = first; word < t->count; word += risc_size(insn) / 2) {
        if (word != first && t->marks[word].registers) {
            reach(t, word, &registers);
            return;
        }
        if ((!t->words[word].entry && has_run_into_data(t, word)) || !claim(t, word, &insn)) {
            for (uint32_t doubted = first; doubted < word; doubted++)
                t->words[doubted].presumed = true;
            return;
        }
        if (risc_is_jump(insn)) {
            follow_jump(t, word, &registers, insn);
            return;
        }
        if (execute(t, word, &registers, insn)) {
            t->marks[word + 1].taken = true; /* setting GO again goes on from there */
            return;
        }
    }
}

static void settle(Traversal *t)
{
    for (uint32_t i = 0; i < t->queue.count; i++) {
        t->marks[t->queue.at[i]].queued = false;
        walk(t, t->queue.at[i]);
    }
    t->queue.count = 0;
}

static void follow(Traversal *t, uint32_t word, const KnownRegisters *registers)
{
    reach(t, word, registers ? registers : &(KnownRegisters){0});
    settle(t);
}

static bool is_unexplained(const Traversal *t, uint32_t word)
{
    return t->words[word].kind == WORD_DATA && !t->marks[word].accessed &&
           !t->marks[word].registers;
}

static bool is_nop(const Traversal *t, uint32_t word)
{
    return word < t->count && blob_read(t->blob, word, 2) == RISC_NOP_WORD;
}

/* If a call is made just before this word, and leaves its address where some jump would find it,
 * returns the registers at the call. */
static const KnownRegisters *find_call(const Traversal *t, uint32_t word)
{
    uint32_t behind = word;
    while (behind && !t->marks[behind].at_call && is_nop(t, behind - 1))
        behind--;
    const KnownRegisters *registers = t->marks[behind].at_call;
    if (!registers || t->marks[word].pushed_through & t->stacks)
        return registers;
    for (unsigned n = 0; n < COUNT_OF(registers->at); n++) {
        Known held = registers->at[n];
        if (held.kind == KNOWN_NUMBER && held.number == blob_address(t->blob, word) &&
            (held.from_pc || t->links >> n % 32 & 1))
            return registers;
    }
    return NULL;
}

static bool follow_returns(Traversal *t)
{
    bool found = false;
    for (uint32_t word = 0; word < t->count; word++) {
        const KnownRegisters *registers =
            t->marks[word].taken && is_unexplained(t, word) ? find_call(t, word) : NULL;
        if (registers && sweep(t, word) != ENDS_BADLY) {
            follow(t, word, registers);
            found = true;
        }
    }
    return found;
}

static void follow_vectors(Traversal *t)
{
    const ChipMap *map = &chip_maps[t->blob->chip];
    for (uint32_t vector = 0; vector < map->vectors && t->blob->address == map->ram; vector++) {
        uint32_t word = word_of(t, map->ram + vector * VECTOR_BYTES), first = word;
        while (is_nop(t, first) && first - word < VECTOR_BYTES / 2)
            first++;
        if (word < t->count && is_unexplained(t, word) && first - word < VECTOR_BYTES / 2 &&
            sweep(t, word) == ENDS_WITH_JUMP) {
            t->words[word].entry = true;
            follow(t, word, NULL);
        }
    }
}

static bool follow_taken_addresses(Traversal *t)
{
    for (uint32_t word = blob_address(t->blob, 0) / 2 % 2; word + 1 < t->count; word += 2)
        if (t->words[word].kind == WORD_DATA && t->words[word + 1].kind == WORD_DATA)
            t->marks[word_of(t, blob_read(t->blob, word, 4))].taken = true;
    bool found = false, in_table = false;
    for (uint32_t word = 0; word < t->count; word++) {
        const Mark *mark = &t->marks[word];
        in_table |= mark->in_table;
        if (t->words[word].kind != WORD_DATA)
            continue;
        uint32_t first = word;
        while (is_nop(t, first) && first - word < MOST_SWEPT_WORDS)
            first++;
        bool is_code = (mark->taken || in_table) && is_unexplained(t, word) && first < t->count &&
                       !t->marks[first].accessed && sweep(t, first) >= ENDS_IN_CODE;
        if (is_code)
            follow(t, word, mark->at_call);
        found |= is_code;
        in_table &= is_code;
    }
    return found;
}

/* Nops behind code are padding. Other words there are pointed out if they read as a routine. */
static void mark_leftovers(Traversal *t)
{
    for (uint32_t word = 1; word < t->count; word++) {
        if (!is_unexplained(t, word) || t->words[word - 1].kind == WORD_DATA)
            continue;
        if (is_nop(t, word))
            t->words[word].kind = WORD_INSN;
        else
            t->words[word].resembles_code = sweep(t, word) == ENDS_WITH_JUMP;
    }
}

const BlobWord *traverse(Arena *arena, const Blob *blob, const uint32_t *entries, uint32_t count)
{
    Arena scratch = arena_scratch(arena);
    uint32_t words = blob->size / 2; /* an extra Mark stands for every address outside */
    Traversal t = {.arena = &scratch,
                   .blob = blob,
                   .count = words,
                   .words = ARENA_NEW(arena, BlobWord, words + 1),
                   .marks = ARENA_NEW(&scratch, Mark, words + 1)};
    for (uint32_t i = 0; i <= count; i++) {
        uint32_t word = i ? word_of(&t, entries[i - 1]) : 0;
        /* With other entries, the origin may hold variables. */
        if (i || !count || sweep(&t, 0) != ENDS_BADLY) {
            t.words[word].entry = true;
            reach(&t, word, &(KnownRegisters){0});
        }
    }
    settle(&t);
    follow_vectors(&t);
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        if (follow_returns(&t))
            continue;
        t.presuming = true;
        if (!follow_taken_addresses(&t))
            break;
    }
    mark_leftovers(&t);
    arena_free(&scratch);
    return t.words;
}
