/* The 68000. Its code is assembled as written, but for the +o switches; it is never rescheduled. */
#ifndef JAGAS_ASM_M68K_H
#define JAGAS_ASM_M68K_H

#include "asm/field.h"

void m68k_enter_keywords(Names *names);
/* Whether it is a mnemonic of the 68010, a later processor or a coprocessor. */
bool m68k_is_of_later_model(const char *mnemonic);

/* Assembles the current statement, whose operation is a 68000 mnemonic. */
bool m68k_statement(Assembler *as);
void m68k_store_field(Assembler *as, const Field *field, const Value *value, uint32_t column);

/* Applies a list such as "+oall,~o2". False if it is no such list. */
bool m68k_apply_switches(const char *text, uint32_t *switches);

#endif
