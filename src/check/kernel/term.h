/* Symbolic 32-bit values. Terms are normalised as they are made and hash-consed, so two that are
 * equal by the rules here have the same number. */
#ifndef JAGAS_CHECK_KERNEL_TERM_H
#define JAGAS_CHECK_KERNEL_TERM_H

#include "base/arena.h"
#include "isa/risc.h"

typedef uint32_t Term;
enum { NO_TERM = 0 };

typedef enum {
    TERM_CONSTANT, /* `number` */
    TERM_VARIABLE, /* what slot `number` holds where the segment starts */
    TERM_LOCAL,    /* what an event of the segment yields; `number` is 2 * event + side */
    TERM_ADDRESS,  /* of an item; `number` is a Pointee's base */
    TERM_LINKED,   /* the operand of source item `number`, which only the linker knows */
    TERM_SUM,      /* number * a + b, where b is a constant or a sum of later terms */
    TERM_WHOLE,    /* a, which is a sum too long to extend */
    TERM_AND,
    TERM_OR,
    TERM_XOR,
    TERM_SHR,    /* a by `number` bits */
    TERM_SAR,    /* the same, keeping the sign */
    TERM_ROR,    /* the same, rotating */
    TERM_ZERO,   /* whether a is 0 */
    TERM_CARRY,  /* of a + b + c */
    TERM_BORROW, /* of a - b - c */
    TERM_GATE,   /* a * b, where a is 0 or 1 */
    TERM_RESULT, /* of RiscOp `number` on destination a, source b and hidden state c */
    TERM_SPILL,  /* the carry of the same */
    TERM_BANKED, /* c if a is 1, and b if it is 0 */
    TERM_PAGED,  /* a, as read from FLAGS, whose REGPAGE bit is b */
    TERM_PAGE,   /* the REGPAGE bit of a */
    TERM_CLAMP,  /* a, kept between the signed constants b and c */
    TERM_HAVOC,  /* a, or what a handler, or patched code b, has put in slot `number` */
    TERM_OPAQUE, /* some function, named by `number`, of its operands */
} TermKind;

enum { HAVOC_BORROWED = 128 }; /* added to the slot of a register that is a handler's temporary */
enum { HAS_VARIABLE = 1, HAS_LOCAL = 2, TERM_OPERANDS = 3 };

typedef struct TermNode {
    uint8_t kind;   /* TermKind */
    uint8_t traits; /* HAS_ bits */
    uint16_t depth;
    uint32_t number;
    Term operand[TERM_OPERANDS];
    uint32_t likeness; /* a hash that is blind to which program a leaf belongs to */
    uint32_t visit;    /* `image` is that of the walk with this number */
    Term image;
} TermNode;

enum { LINEAR_PARTS = 48 };

typedef struct LinearPart {
    Term atom;
    uint32_t scale;
} LinearPart;

/* A sum laid open. Its atoms ascend, and none is a constant or a sum. */
typedef struct Linear {
    uint32_t count, constant;
    LinearPart parts[LINEAR_PARTS];
} Linear;

typedef struct Terms {
    Arena *arena;
    VEC(TermNode) nodes;
    Term *table;
    uint32_t table_size;
    uint32_t twin_distance; /* variables n and n + this are one slot of the two programs */
    Term zero;
    bool too_deep; /* some term would have overrun the stack; until reset, results mean nothing */
    uint32_t visit, visits; /* the number of the walk under way, and the highest so far */
    uint64_t work;          /* terms made or visited */
    Linear sum;             /* kept here, since walks recurse deeply */
} Terms;

void term_init(Terms *terms, Arena *arena, uint32_t variables, uint32_t twin_distance);

/* Valid until the next term is made. */
static inline const TermNode *term_node(const Terms *terms, Term term)
{
    return &terms->nodes.at[term];
}

static inline TermKind term_kind(const Terms *terms, Term term)
{
    return (TermKind)term_node(terms, term)->kind;
}

static inline bool term_has_local(const Terms *terms, Term term)
{
    return term_node(terms, term)->traits & HAS_LOCAL;
}

/* The small constants are made first, and then the variables, each in their order. */
enum { SMALL_CONSTANTS = 33, FIRST_VARIABLE = 1 + SMALL_CONSTANTS };

static inline Term term_variable(uint32_t number)
{
    return FIRST_VARIABLE + number;
}

/* Any kind but TERM_SUM. Operands that the kind does not have are NO_TERM. */
Term term_make(Terms *terms, TermKind kind, uint32_t number, Term a, Term b, Term c);
Term term_leaf(Terms *terms, TermKind kind, uint32_t number);
Term term_constant(Terms *terms, uint32_t value);
Term term_binary(Terms *terms, TermKind kind, Term a, Term b);
Term term_shift(Terms *terms, TermKind kind, Term a, uint32_t bits);
Term term_bit(Terms *terms, Term a, uint32_t bit);
/* a + scale * b */
Term term_add(Terms *terms, Term a, uint32_t scale, Term b);
Term term_offset(Terms *terms, Term a, uint32_t offset);
/* These take truth values, which are 0 or 1. */
Term term_not(Terms *terms, Term truth);
Term term_select(Terms *terms, Term truth, Term then, Term otherwise);

static inline bool term_is_constant(const Terms *terms, Term term, uint32_t *value)
{
    *value = term_node(terms, term)->number;
    return term_kind(terms, term) == TERM_CONSTANT;
}

/* Whether it is scale * atom + constant; for a constant the atom is NO_TERM. */
bool term_is_affine(const Terms *terms, Term term, LinearPart *part, uint32_t *constant);
/* Whether a - b is a number within `limit` of zero. */
bool term_is_near(const Terms *terms, Term a, Term b, uint32_t limit, int32_t *distance);
bool term_contains(Terms *terms, Term term, Term part);
/* What it is if no interrupt handler has replaced it. */
Term term_undisturbed(const Terms *terms, Term term);
/* Whether it is a number, or an item's address plus a number. */
bool term_is_fixed(const Terms *terms, Term term);

void term_open(const Terms *terms, Term term, Linear *sum);
void term_accumulate(Terms *terms, Linear *sum, uint32_t scale, Term term);
void term_remove_part(Linear *sum, uint32_t at);
Term term_close(Terms *terms, const Linear *sum);

/* What a variable or local stands for, or NO_TERM to keep it. */
typedef Term (*TermLookup)(void *context, Term leaf);

/* Forgets the images of earlier calls of term_substitute; term_contains does so too. To go on later
 * with the same lookup, put the number that it returns back into Terms.visit. */
static inline uint32_t term_begin_substitution(Terms *terms)
{
    return terms->visit = ++terms->visits;
}

Term term_substitute(Terms *terms, Term term, TermLookup lookup, void *context);
/* A whole substitution of `values[n]` for each variable n, where that is not NO_TERM. */
Term term_instantiate(Terms *terms, Term term, const Term *values);

#endif
