/* The functions that the tables in rules/ name. Each runs the current statement. Those that begin a
 * block or define a name run even when it did not parse, so that one fault makes one error. */
#ifndef JAGAS_ASM_DIRECTIVES_H
#define JAGAS_ASM_DIRECTIVES_H

#include "asm/assembler.h"

typedef bool DirectiveFunction(Assembler *as);

DirectiveFunction control_if, control_else, control_endif, control_iif;
DirectiveFunction control_switch, control_case;
DirectiveFunction control_macro, control_call, control_exitm, control_goto, control_undefmac;
DirectiveFunction control_rept, control_endr, control_include, control_end;

DirectiveFunction layout_mode;    /* its argument is a Mode */
DirectiveFunction layout_section; /* a SectionId */
DirectiveFunction layout_pad;     /* the alignment */
DirectiveFunction layout_offset, layout_org, layout_align;

DirectiveFunction data_dc, data_dcb, data_ds, data_dsm, data_init, data_incbin;

/* The argument of declare_constant. */
enum { EQUATE_EXPORTS = 1 };
DirectiveFunction declare_constant, declare_variable, declare_condition;
DirectiveFunction declare_register, declare_register_list;
DirectiveFunction declare_global, declare_common, declare_equrundef, declare_ccundef;
DirectiveFunction declare_members; /* its argument is whether they are those of a structure */

DirectiveFunction message_assert, message_complain, message_print;
DirectiveFunction message_nothing, message_other_target;

DirectiveFunction m68k_opt_directive;
DirectiveFunction listing_level; /* its argument is added to it */
DirectiveFunction listing_heading, listing_eject;

/* For the dialects' own directives. */

unsigned data_size_in_bytes(char letter);
/* Stores one operand of a dc. */
bool data_store(Assembler *as, const Operand *operand);
bool data_store_bytes(Assembler *as, const void *bytes, size_t size);
/* Reserves `count` units of so many bytes. `column` is that of the count. */
bool data_reserve(Assembler *as, uint64_t count, unsigned unit, uint32_t column);
/* Gives the name before the operation a meaning, unless it has one. */
Symbol *declare_name(Assembler *as, SymbolMeaning meaning, Value value);

#endif
