/* What is known of the contents of a register: the domain of a value-set analysis (Balakrishnan
 * and Reps, "Analyzing Memory Accesses in x86 Executables", 2004).
 *
 * The numbers that it may be are bounded by an interval and by known bits. Beside them goes its
 * provenance: the code, data and control registers that it may have been made from. Provenance
 * survives when the bounds are lost, so a stepped or stored pointer is still known for what it is.
 */
#ifndef JAGAS_IR_VALUESET_H
#define JAGAS_IR_VALUESET_H

#include "base/arena.h"
#include "isa/risc.h"

/* Plain RAM that a pointer started in, and is taken to stay in as it is stepped or indexed. */
typedef enum { RAM_UNKNOWN, RAM_LOCAL, RAM_MAIN } Ram;

/* Each holds if it does on some path. */
enum {
    VALUE_OTHER = 1 << 0,      /* it is not made from one of its places */
    VALUE_SYMBOLIC = 1 << 1,   /* its number follows the layout or the linker */
    VALUE_FOREIGN = 1 << 2,    /* it comes from memory or from unseen code */
    VALUE_STACKED = 1 << 3,    /* it was loaded through r31, as an interrupt's return address is */
    VALUE_NUMBERED = 1 << 4,   /* a bare number happens to fall on its places */
    VALUE_FIRST_HAND = 1 << 5, /* its places came through registers alone */
    VALUE_LOOSE = 1 << 6,      /* they came by a way that many values share, not from one cell */
    VALUE_AIMED = 1 << 7,  /* its controls were not merely left over in a register by other code */
    VALUE_LOADED = 1 << 8, /* it comes from memory, by way of registers alone */
};

enum { ADJUST_UNKNOWN = INT8_MAX };

/* A set of words of the program, interned; 0 is the empty one. */
typedef uint32_t WordSet;

typedef struct ValueSet {
    uint32_t low, high;              /* unsigned bounds; low is above high for a range across 0 */
    uint32_t zeros, ones;            /* known bits */
    WordSet places;                  /* the code that it may point at... */
    int32_t offset_low, offset_high; /* ...plus so many bytes; the type's limits mean no bound */
    WordSet tables;                  /* the data that it may have been counted from */
    uint32_t controls;               /* bit n: it may point at the nth long from FLAGS on */
    uint32_t flag_bits;              /* the bits that are as they were read from FLAGS */
    uint16_t kinds;                  /* VALUE_ bits */
    uint8_t ram;                     /* Ram */
    int8_t adjust;                   /* what was added to a foreign value */
} ValueSet;

/* An interned ValueSet: equal ones have equal numbers. */
typedef uint32_t ValueId;

enum { VALUE_ID_UNKNOWN = 0, VALUE_ID_FOREIGN = 1, VALUE_ID_LOADED = 2, NO_VALUE = INT32_MAX };

typedef struct WordList {
    const uint32_t *at; /* ascending */
    uint32_t count;
} WordList;

typedef struct ValueTable ValueTable;

ValueTable *valuetable_create(Arena *arena);
ValueId valuetable_intern(ValueTable *table, ValueSet value);
/* The pointer lasts as long as the arena. */
const ValueSet *valuetable_get(const ValueTable *table, ValueId id);
/* Covers both. With `widen`, bounds that would grow past the first's are given up. */
ValueId valuetable_join(ValueTable *table, ValueId first, ValueId second, bool widen);

/* A place to keep the result of an operation on two values. It holds `NO_VALUE` until then. */
ValueId *valuetable_memo(ValueTable *table, uint64_t operation, ValueId s, ValueId d);

/* Forgets those results. */
void valuetable_forget(ValueTable *table);

WordSet wordset_of(ValueTable *table, uint32_t word);
WordSet wordset_from(ValueTable *table, WordList words);
WordSet wordset_union(ValueTable *table, WordSet a, WordSet b);
WordList wordset_list(const ValueTable *table, WordSet set);

ValueSet valueset_unknown(void);
ValueSet valueset_number(Chip chip, uint32_t number);
/* The multiples of `stride`, a power of two, from `low` to `high`. */
ValueSet valueset_steps(uint32_t low, uint32_t high, uint32_t stride);
/* What is left of a value once it has been through memory or unseen code: its provenance. */
ValueSet valueset_provenance(ValueSet value);
ValueSet valueset_join(ValueTable *table, ValueSet a, ValueSet b, bool widen);
/* The result of an instruction of UNIT_ALU. A quick form ignores `s`. */
ValueSet valueset_operate(ValueTable *table, Chip chip, RiscInsn insn, ValueSet s, ValueSet d);
ValueSet valueset_add(ValueTable *table, Chip chip, ValueSet a, ValueSet b);

static inline bool valueset_is_exact(const ValueSet *value)
{
    return value->low == value->high;
}

/* The same number whatever the optimizer does to the layout. */
static inline bool valueset_is_constant(const ValueSet *value)
{
    return valueset_is_exact(value) && !(value->kinds & VALUE_SYMBOLIC);
}

/* Confined to a stretch no longer than a local RAM. */
static inline bool valueset_is_narrow(const ValueSet *value)
{
    const ChipMap *larger = &chip_maps[CHIP_DSP];
    return value->low <= value->high && value->high - value->low <= larger->ram_end - larger->ram;
}

/* Whether its bounds, taken as signed, lie within these. */
bool valueset_within(const ValueSet *value, int64_t low, int64_t high);

#endif
