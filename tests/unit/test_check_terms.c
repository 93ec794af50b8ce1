/* Holds the checker's symbolic instructions, their normal forms and their bounds to the ALU. */
#include "check/kernel/proof.h"
#include "isa/alu.h"
#include "support/harness.h"
#include "support/random_program.h"

enum { REGISTERS = 4, SEQUENCES = 20000, LONGEST = 7 };

typedef struct Trial {
    Proof proof;
    Node node;
    Dice dice;
    uint32_t start[SLOT_COUNT], values[SLOT_COUNT];
    Term slots[SLOT_COUNT];
    Bounds bounds[SLOT_COUNT];
} Trial;

static uint32_t awkward_value(Dice *dice)
{
    static const uint32_t edges[] = {0, 1, 31, 32, 0x7FFF, 0x8000, 0xFFFF, 0x7FFFFFFF, 0x80000000};
    uint32_t value = dice_roll(dice, 2) ? edges[dice_roll(dice, COUNT_OF(edges))]
                                        : dice_bits(dice) >> dice_roll(dice, 32);
    return dice_roll(dice, 3) ? value : 0 - value;
}

/* Some bounds that the value lies in. */
static Bounds bounds_around(Dice *dice, uint32_t value)
{
    int64_t middle = (int32_t)value;
    uint32_t known = dice_bits(dice);
    known |= dice_bits(dice);
    if (dice_roll(dice, 3) == 0)
        return bounds_of_bits(CHIP_GPU, known & ~value, known & value);
    int64_t low = middle - (dice_bits(dice) >> dice_roll(dice, 32));
    return bounds_range(CHIP_GPU, low, middle + (dice_bits(dice) >> dice_roll(dice, 32)));
}

static void start_slot(Trial *trial, uint32_t slot, uint32_t value, Bounds bounds)
{
    Terms *terms = &trial->proof.terms;
    trial->start[slot] = trial->values[slot] = value;
    trial->bounds[slot] = bounds;
    trial->node.start[slot] = term_leaf(terms, TERM_VARIABLE, slot);
    trial->node.bounds[slot] = &trial->bounds[slot];
    trial->slots[slot] = dice_roll(&trial->dice, 4) ? term_leaf(terms, TERM_VARIABLE, slot)
                                                    : term_constant(terms, value);
}

static void start(Trial *trial)
{
    for (uint32_t n = 0; n < REGISTERS; n++) {
        uint32_t value = awkward_value(&trial->dice);
        start_slot(trial, n, value, bounds_around(&trial->dice, value));
    }
    for (uint32_t flag = SLOT_Z; flag <= SLOT_N; flag++)
        start_slot(trial, flag, dice_roll(&trial->dice, 2), bounds_range(CHIP_GPU, 0, 1));
    check_focus(&trial->proof, &trial->node);
}

static RiscInsn random_instruction(Dice *dice)
{
    /* The rest use hidden state, or a destination that they do not read. */
    unsigned hidden = EFFECT_RACC | EFFECT_MODULO;
    for (;;) {
        RiscInsn insn = {.op = (uint8_t)dice_roll(dice, RISC_OP_COUNT)};
        const RiscInfo *info = risc_info(insn);
        insn.dst = (uint8_t)dice_roll(dice, REGISTERS);
        insn.src = (uint8_t)dice_roll(dice, info->effects & EFFECT_RS ? REGISTERS : 32);
        if (info->unit == UNIT_ALU && !(info->effects & hidden) && insn.op != RISC_NORMI &&
            info->sets != SETS_DISPUTED)
            return insn;
    }
}

static void run_on_values(uint32_t *values, RiscInsn insn)
{
    const RiscInfo *info = risc_info(insn);
    AluInput input = {.s = values[insn.src], .d = values[insn.dst], .carry = values[SLOT_C]};
    AluResult result = alu_compute(insn, input);
    if (info->effects & EFFECT_WD)
        values[insn.dst] = result.value;
    for (uint32_t flag = 0; info->sets != SETS_KEPT && flag < 3; flag++)
        values[SLOT_Z + flag] = result.flags >> flag & 1;
}

static Term start_value(void *context, Term leaf)
{
    Trial *trial = context;
    Terms *terms = &trial->proof.terms;
    return term_constant(terms, trial->start[term_node(terms, leaf)->number]);
}

static void assert_means(Trial *trial, Term term, uint32_t wanted)
{
    Terms *terms = &trial->proof.terms;
    uint32_t value;
    term_begin_substitution(terms);
    assert_true(term_is_constant(terms, term_substitute(terms, term, start_value, trial), &value));
    assert_int_equal(value, wanted);
    Bounds bounds = check_bounds(&trial->proof, term);
    assert_true(bounds.low <= (int32_t)wanted && (int32_t)wanted <= bounds.high);
    assert_int_equal(wanted & (bounds.zeros | bounds.ones), bounds.ones);
}

/* What a decision is taken to say about the registers must be true of them. */
static void decide(Trial *trial)
{
    Terms *terms = &trial->proof.terms;
    RiscInsn jump = {.op = RISC_JR, .dst = (uint8_t)dice_roll(&trial->dice, 32)};
    const uint32_t *values = trial->values;
    bool taken =
        risc_condition_holds(jump.dst, values[SLOT_Z] | values[SLOT_C] << 1 | values[SLOT_N] << 2);
    Term condition = check_condition(terms, trial->slots, jump);
    assert_means(trial, condition, taken);
    assert_means(trial, term_select(terms, condition, trial->slots[0], trial->slots[1]),
                 values[!taken]);
    check_assume(&trial->proof, (Term[]){condition, condition}, (bool[]){taken, taken});
}

static void terms_and_bounds_agree_with_the_alu(void **state)
{
    (void)state;
    Arena arena = {0};
    Trial *trial = ARENA_NEW(&arena, Trial, 1);
    trial->proof.arena = trial->proof.space.arena = &arena;
    trial->proof.code[OLD] = check_read_code(&arena, test_program(&arena, " .gpu\n nop\n"), NULL);
    term_init(&trial->proof.terms, &arena, VARIABLE_COUNT, SLOT_COUNT);
    for (int sequence = 0; sequence < SEQUENCES; sequence++) {
        start(trial);
        for (uint32_t left = 1 + dice_roll(&trial->dice, LONGEST); left > 0; left--) {
            RiscInsn insn = random_instruction(&trial->dice);
            run_on_values(trial->values, insn);
            check_compute(&trial->proof.terms, trial->slots, insn);
        }
        decide(trial);
        for (uint32_t slot = 0; slot <= SLOT_N; slot++)
            if (slot < REGISTERS || slot >= SLOT_Z)
                assert_means(trial, trial->slots[slot], trial->values[slot]);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(terms_and_bounds_agree_with_the_alu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
