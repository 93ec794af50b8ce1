/* Hazards of state that no operand names: the flags, the accumulator, HIDATA, the matrix registers
 * and the DSP's bus interface. Each looks back from a use to whatever last set that state. */
#include "detect/search.h"

enum {
    LOAD_WINDOW = 40,   /* instructions, after which an unread external load is taken to be done */
    STOREP_WINDOW = 12, /* the same for a storep */
};

/* What the paths into a use have shown. */
typedef struct PathResults {
    const char *fault; /* the message for the surest fault, or NULL */
    Certainty certainty;
    const Word *cause; /* or NULL */
    const char *cause_message;
    bool safe; /* some path has no fault */
} PathResults;

static bool note_fault(Behind *behind, Certainty certainty, const char *fault, const Word *cause,
                       const char *cause_message)
{
    PathResults *results = behind->context;
    if (!results->fault || certainty > results->certainty)
        *results = (PathResults){fault, certainty, cause, cause_message, results->safe};
    return false;
}

static bool note_safe(Behind *behind)
{
    ((PathResults *)behind->context)->safe = true;
    return false;
}

/* Walks back from a use and reports the surest fault. If another path is safe, the fault is only
 * possible: the faulty path may be one on which the use does not matter. */
static void examine(Search *search, InsnPlace place, HazardId id, RegSet tracked,
                    VisitBehind *visit)
{
    PathResults results = {0};
    walk_behind(search, place, tracked, &results, visit);
    if (!results.fault)
        return;
    if (results.safe && results.certainty == CERTAIN)
        results.certainty = POSSIBLE;
    findings_add(search->findings, id, results.certainty, place_word(search, place)->item, "%s",
                 results.fault);
    if (results.cause)
        findings_relate(search->findings, results.cause->item, results.cause_message);
}

static bool before_flags_use(Search *search, Behind *behind, const Word *word)
{
    if (!word || word_accesses(word, UNIT_STORE, CONTROL_FLAGS))
        return note_safe(behind);
    unsigned sets = risc_info(word->insn)->sets;
    unsigned missing = risc_flags_read(behind->source->insn) & ~sets;
    if (sets == SETS_KEPT)
        return true;
    if (sets == SETS_DISPUTED || (word->insn.op == RISC_MMULT && !missing)) {
        note_fault(behind, UNCONFIRMED,
                   arena_printf(search->arena, "the sources disagree on the flags after %s",
                                word_mnemonic(word)),
                   word, "the last instruction that may set them");
        return sets == SETS_DISPUTED;
    }
    if (!missing)
        return note_safe(behind);
    return note_fault(behind, CERTAIN,
                      arena_printf(search->arena,
                                   "this uses the %s flag, which %s leaves undefined",
                                   missing & FLAG_C ? "carry" : "negative", word_mnemonic(word)),
                      word, "the flags come from here");
}

/* Behind.seen is a multiply that came after the value was made. */
static bool before_sat32s(Search *search, Behind *behind, const Word *word)
{
    static const char stale[] = "sat32s takes its top 8 bits from another value's accumulator";
    (void)search;
    if (!word)
        return note_fault(behind, POSSIBLE, stale, behind->seen, "the accumulator is set here");
    bool multiplies = risc_info(word->insn)->effects & EFFECT_WACC;
    if (!(risc_writes(word->insn) & behind->tracked)) {
        if (multiplies && !behind->seen)
            behind->seen = word;
        return true;
    }
    if (word_unit(word) == UNIT_MOVE && risc_reads(word->insn)) {
        behind->tracked = risc_reads(word->insn);
        return true;
    }
    if (behind->seen)
        return note_fault(behind, CERTAIN, stale, behind->seen, "the accumulator is set here");
    if (multiplies || word->insn.op == RISC_RESMAC)
        return note_safe(behind);
    return note_fault(behind, CERTAIN, stale, word, "its operand is made here, and not by resmac");
}

/* Behind.seen is the surest load between that may be external. */
static bool before_hidata_use(Search *search, Behind *behind, const Word *word)
{
    if (!word)
        return note_safe(behind);
    bool is_loadp = word->insn.op == RISC_LOADP;
    if (!is_loadp && !word_accesses(word, UNIT_STORE, CONTROL_HIDATA)) {
        if (word_may_load_externally(word) && (!behind->seen || word_is_external(word)))
            behind->seen = word;
        return true;
    }
    if (behind->seen)
        return note_fault(behind, word_is_external(behind->seen) ? CERTAIN : POSSIBLE,
                          "an external load has overwritten HIDATA before this uses it",
                          behind->seen, "the load");
    if (is_loadp && word_unit(behind->source) == UNIT_LOAD && behind->distance < LOAD_WINDOW &&
        !behind->stored && !(behind->read & risc_writes(word->insn)))
        return note_fault(behind, behind->distance < 3 ? CERTAIN : POSSIBLE,
                          "this reads HIDATA without waiting for the loadp", word, "the loadp");
    const Word *handler_load = search->handler_load[CHIP_GPU];
    if (handler_load && word_incoming(search, behind->source)->maybe_enabled)
        return note_fault(behind, POSSIBLE, "an interrupt can overwrite HIDATA before this uses it",
                          handler_load, "a handler's load, if it is external");
    return note_safe(behind);
}

static bool before_hidata_write(Search *search, Behind *behind, const Word *word)
{
    (void)search;
    if (word && word->insn.op == RISC_STOREP)
        return note_fault(behind, POSSIBLE, "this rewrites HIDATA while a storep may be going out",
                          word, "the storep");
    return word && behind->distance + 1 < STOREP_WINDOW &&
           !(word_may_load_externally(word) && behind->read & risc_writes(word->insn));
}

static bool before_dsp_write(Search *search, Behind *behind, const Word *word)
{
    static const char fault[] =
        "Atari asks for an external load, and a read of it, before this store";
    static const char doubt[] =
        "if this store is external, Atari asks for a load and a read before it";
    bool known = word_is_external(behind->source);
    (void)search;
    if (!word)
        return note_fault(behind, known ? POSSIBLE : UNCONFIRMED, known ? fault : doubt, NULL,
                          NULL);
    if (!risc_is_access(word->insn) || word_is_local(word))
        return true;
    if (word_unit(word) == UNIT_LOAD)
        return behind->read & risc_writes(word->insn) ? note_safe(behind) : true;
    if (known && !word_is_external(word))
        return true;
    return note_fault(behind, known ? POSSIBLE : UNCONFIRMED, known ? fault : doubt, word,
                      "the store before it");
}

static bool before_matrix_width(Search *search, Behind *behind, const Word *word)
{
    if (word && !word_accesses(word, UNIT_STORE, CONTROL_MTXC))
        return true;
    if (!word || ((word_d(search, word)->zeros | word_d(search, word)->ones) & 15) != 15 ||
        (word_d(search, word)->ones & 15) >= NARROWEST_MATRIX)
        return note_safe(behind);
    return note_fault(behind, CERTAIN,
                      arena_printf(search->arena, "the matrix is %u wide, and mmult needs 3 to 15",
                                   (unsigned)(word_d(search, word)->ones & 15)),
                      word, "MTXC is set here");
}

/* A small number is an offset, which is all that the register keeps. */
static bool before_matrix_address(Search *search, Behind *behind, const Word *word)
{
    if (word && !word_accesses(word, UNIT_STORE, CONTROL_MTXA))
        return true;
    if (!word || !valueset_is_narrow(word_d(search, word)) ||
        word_d(search, word)->low < MATRIX_REACH)
        return note_safe(behind);
    uint32_t ram = chip_maps[word_chip(search, word)].ram,
             address = word_d(search, word)->low & ADDRESS_MASK;
    if (address >= ram && address + 4U * behind->source->matrix_width - 1 < ram + MATRIX_REACH)
        return note_safe(behind);
    if (!valueset_is_exact(word_d(search, word)) && address < ram)
        return note_safe(behind);
    return note_fault(behind, CERTAIN,
                      arena_printf(search->arena, "the matrix at $%06X is not within $%06X-$%06X",
                                   (unsigned)address, (unsigned)ram,
                                   (unsigned)ram + MATRIX_REACH - 1),
                      word, "MTXA is set here");
}

void search_hidden_state(Search *search, InsnPlace place)
{
    const Word *word = place_word(search, place);
    bool on_gpu = word_chip(search, word) == CHIP_GPU;
    if (risc_flags_read(word->insn))
        examine(search, place, HAZARD_FLAGS_UNDEFINED, 0, before_flags_use);
    if (word->insn.op == RISC_SAT32S)
        examine(search, place, HAZARD_SAT32S_STALE, risc_reads(word->insn), before_sat32s);
    if (word->insn.op == RISC_STOREP || (on_gpu && word_accesses(word, UNIT_LOAD, CONTROL_HIDATA)))
        examine(search, place, HAZARD_HIDATA, 0, before_hidata_use);
    if (on_gpu && word_accesses(word, UNIT_STORE, CONTROL_HIDATA))
        examine(search, place, HAZARD_HIDATA, 0, before_hidata_write);
    if (!on_gpu && word_unit(word) == UNIT_STORE && !word_is_local(word))
        examine(search, place, HAZARD_DSP_EXTERNAL_WRITE, 0, before_dsp_write);
    if (word->insn.op == RISC_MMULT) {
        examine(search, place, HAZARD_MMULT_OPERANDS, 0, before_matrix_width);
        examine(search, place, HAZARD_MMULT_OPERANDS, 0, before_matrix_address);
    }
}
