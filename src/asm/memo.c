#include "asm/memo.h"

#include "asm/risc_statement.h"

enum {
    WORTH_AFTER = 2000, /* instructions; a shorter source would not repay the table */
    MAX_REMEMBERED = 32768,
    LONGEST_LINE = 32,
    LONGEST_INSN = 6,
};

/* Whether nothing around an instruction changes its bytes or draws a warning. */
static bool is_plain_place(const Assembler *as)
{
    return asm_in_risc(as) && section_stores(as) && !as->slot.after_jump && !as->debug &&
           !as->parser.index_in_bytes &&
           (!as->layout.ram_end || asm_address(as) + LONGEST_INSN <= as->layout.ram_end);
}

static bool is_plain_token(const Assembler *as, const Token *token)
{
    char first = as->parser.line[token->start];
    if (token->kind == TOKEN_NUMBER)
        return first == '$' || (first >= '0' && first <= '9');
    return token->kind == TOKEN_REGISTER ? token->name->keyword.risc_register != 0
                                         : token->kind < TOKEN_NAME;
}

/* Whether the line is short, and has no label, symbol or comment. */
static bool is_plain_line(const Assembler *as, const Line *line)
{
    const Token *token = as->stmt.operation;
    if (token != as->parser.tokens || as->stmt.ignored || line->first ||
        line->length > LONGEST_LINE)
        return false;
    while ((++token)->kind != TOKEN_END)
        if (!is_plain_token(as, token))
            return false;
    return token->start == line->length;
}

void memo_offer(Assembler *as, const RiscInsn *insn)
{
    enum { BOTH_CHIPS = 1 << CHIP_GPU | 1 << CHIP_DSP };
    if (++as->memo_offers < WORTH_AFTER || as->recorder || as->listing ||
        as->options->record_lines || !is_plain_place(as))
        return;
    const Line *line = &reader_top(&as->reader)->line;
    if (risc_info(*insn)->chips != BOTH_CHIPS || !is_plain_line(as, line))
        return;
    if (!as->memo)
        as->memo = arena_copy(as->arena, &(Names){.arena = as->arena}, sizeof *as->memo);
    if (as->memo->count < MAX_REMEMBERED)
        names_intern(as->memo, line->text, line->length)->note =
            arena_copy(as->arena, insn, sizeof *insn);
}

bool memo_recall(Assembler *as, const Line *line)
{
    if (line->length > LONGEST_LINE || line->first || !is_plain_place(as))
        return false;
    const Name *known =
        names_find(as->memo, line->text, line->length, names_key(line->text, line->length));
    if (!known)
        return false;
    as->reports.allowed = NULL;
    risc_emit_words(as, *(const RiscInsn *)known->note);
    return true;
}
