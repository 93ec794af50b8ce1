#include "asm/keep.h"

#include "asm/record.h"
#include "asm/report.h"
#include "asm/symbols.h"

/* A name among the arguments of a call, which the macro may yet define. */
typedef struct LateMention {
    Stmt *stmt;
    uint32_t index;
    const Name *name;
} LateMention;

/* How much of the current line stands in its file as it does here. */
static uint32_t as_written(const Frame *frame)
{
    if (!frame->transient)
        return frame->line.as_written;
    const Line *written = &frame->body.lines[frame->index - 1];
    uint32_t same = 0;
    while (same < written->as_written && same < frame->line.length &&
           written->text[same] == frame->line.text[same])
        same++;
    return same;
}

Stmt *keep_begin(Assembler *as)
{
    if (as->line.kept)
        return as->line.kept;
    Frame *frame = reader_top(&as->reader);
    Stmt *stmt = as->line.kept = ARENA_NEW(as->lasting, Stmt, 1);
    stmt->where = *reader_locate(&as->reader);
    stmt->as_written = frame->line.as_written = as_written(frame);
    stmt->depth = as->reader.depth;
    stmt->scope = as->symbols.scope;
    stmt->skipped = as->control.skipping;
    stmt->captured = as->control.capturing;
    if (!as->options->record_lines)
        return stmt;
    SourceRecord *record = &as->result->source;
    if (report_within_limit(as, record->lines.count, MAX_ITEMS, "lines to keep"))
        VEC_PUSH(as->lasting, record->lines, stmt);
    return stmt;
}

void keep_path(Assembler *as, const SourceFile *file)
{
    if (as->line.kept)
        as->line.kept->path = file->path;
}

static TextSpan span_of(const Token *first, const Token *end)
{
    return (TextSpan){first->start,
                      end > first ? end[-1].start + end[-1].length - first->start : 0};
}

static TextSpan span_of_token(const Token *token)
{
    return span_of(token, token + 1);
}

/* An address in parentheses. A name after the base counts as a value, until settle_roles() in
 * record.c knows whether it is a register. */
static void keep_address(Stmt *stmt, const Operand *operand)
{
    const Token *inner = operand->first + 1;
    if (operand->kind != OPERAND_SUM) {
        stmt->source = span_of_token(inner);
        return;
    }
    stmt->base = span_of_token(inner);
    *(operand->index ? &stmt->source : &stmt->value) = span_of(inner + 2, operand->end - 1);
}

static void keep_roles(Stmt *stmt, const ParsedStmt *parsed, RiscForm form)
{
    const Operand *first = parsed->operands.at, *last = first + parsed->operands.count - 1;
    TextSpan before = first < last ? span_of(first->first, first->end) : (TextSpan){0};
    if (form == FORM_JR || form == FORM_JUMP) {
        stmt->condition = before;
        if (form == FORM_JR)
            stmt->value = span_of(last->first, last->end);
        else
            keep_address(stmt, last);
    } else if (form == FORM_STORE) {
        stmt->destination = before;
        keep_address(stmt, last);
    } else {
        stmt->destination = span_of(last->first, last->end);
        if (form == FORM_LOAD)
            keep_address(stmt, first);
        else if (first->kind == OPERAND_IMMEDIATE)
            stmt->value = span_of(first->first + (first->first->kind == '#'), first->end);
        else if (first->kind != OPERAND_REGISTER || first->base->detail != REGISTER_PC)
            stmt->source = before;
    }
}

static SourceSymbol *new_symbol(Assembler *as, const Name *name, SymbolRole role)
{
    SourceSymbol *kept = ARENA_NEW(as->lasting, SourceSymbol, 1);
    kept->name = arena_string(as->lasting, name->text, name->length);
    kept->index = as->result->source.symbols.count;
    kept->role = role;
    if (as->options->record_lines)
        VEC_PUSH(as->lasting, as->result->source.symbols, kept);
    return kept;
}

static const SourceSymbol *kept_symbol(Assembler *as, Symbol *symbol)
{
    if (!symbol->kept)
        symbol->kept = new_symbol(as, symbol->name, NAMES_NOTHING);
    /* The role is noted now, since the name may be undefined before the end. */
    if (symbol->meaning == MEANING_REGISTER || symbol->meaning == MEANING_CONDITION)
        symbol->kept->role = symbol->meaning == MEANING_REGISTER ? NAMES_REGISTER : NAMES_CONDITION;
    return symbol->kept;
}

static void mention(Assembler *as, const Token *token, MentionKind kind, const SourceSymbol *symbol)
{
    VEC_PUSH(as->lasting, as->line.kept->mentions, (Mention){span_of_token(token), kind, symbol});
}

static void mention_macro(Assembler *as, const Token *token, MentionKind kind)
{
    Macro *macro = token->name->macro;
    if (macro && !macro->kept)
        macro->kept = new_symbol(as, token->name, NAMES_MACRO);
    if (macro)
        mention(as, token, kind, macro->kept);
}

static void mention_name(Assembler *as, const Token *token, MentionKind kind)
{
    Stmt *stmt = as->line.kept;
    Symbol *symbol = symbols_find(as, token->name);
    if (symbol) {
        mention(as, token, kind, kept_symbol(as, symbol));
    } else if (stmt->kind == STMT_CALL && token->kind == TOKEN_NAME) {
        VEC_PUSH(as->arena, as->late_mentions,
                 (LateMention){stmt, stmt->mentions.count, token->name});
        mention(as, token, MENTION_USE, NULL);
    }
}

static void keep_mentions(Assembler *as, const Token *end)
{
    const ParsedStmt *parsed = &as->stmt;
    StmtKind kind = as->line.kept->kind;
    if (parsed->label && !(as->line.directive->flags & DROPS_LABEL))
        mention_name(as, parsed->label,
                     kind == STMT_VARIABLE   ? MENTION_VARIABLE
                     : kind == STMT_REGISTER ? MENTION_REGISTER
                                             : MENTION_CONSTANT);
    if (kind == STMT_CALL)
        mention_macro(as, parsed->operation, MENTION_USE);
    if (kind == STMT_MACRO && parsed->operands.count &&
        parsed->operands.at->first->kind == TOKEN_NAME)
        mention_macro(as, parsed->operands.at->first, MENTION_CONSTANT);
    if (kind == STMT_MACRO || !parsed->operation)
        return;
    for (const Token *token = parsed->operation + 1; token < end; token++) {
        if (token->kind == TOKEN_HERE)
            mention(as, token, MENTION_HERE, NULL);
        else if (token->kind == TOKEN_NAME || token->kind == TOKEN_REGISTER)
            mention_name(as, token, kind == STMT_UNDEFINE ? MENTION_UNDEFINE : MENTION_USE);
    }
}

void keep_end(Assembler *as)
{
    Stmt *stmt = as->line.kept;
    if (!stmt)
        return;
    const ParsedStmt *parsed = &as->stmt;
    const Token *operation = parsed->operation;
    const Token *end = &as->scanner.tokens.at[as->scanner.tokens.count - 1];
    stmt->kind = as->line.directive->kind;
    stmt->guarded = as->line.guarded;
    stmt->label = parsed->label ? span_of_token(parsed->label) : (TextSpan){0};
    stmt->code = stmt->operation =
        operation ? span_of(operation, operation + 1 + (operation[1].kind == TOKEN_SIZE))
                  : (TextSpan){end->start, 0};
    if (!stmt->skipped && !stmt->captured) {
        end = operation && parsed->ignored ? parsed->ignored : end;
        stmt->code = operation ? span_of(operation, end) : stmt->code;
        if (as->line.form != FORM_NONE)
            keep_roles(stmt, parsed, as->line.form);
        keep_mentions(as, end);
    }
    as->line.form = FORM_NONE;
    as->line.kept = NULL;
}

static void complete_symbol(const Symbol *symbol, SourceSymbol *kept)
{
    static const uint8_t roles[] = {
        [MEANING_LABEL] = NAMES_LABEL,       [MEANING_OFFSET] = NAMES_LABEL,
        [MEANING_EQUATE] = NAMES_EQUATE,     [MEANING_CONDITION] = NAMES_CONDITION,
        [MEANING_REGISTER] = NAMES_REGISTER, [MEANING_COMMON] = NAMES_EXTERNAL,
    };
    if (symbol->meaning != MEANING_NONE)
        kept->role = roles[symbol->meaning];
    else if (symbol->global)
        kept->role = NAMES_EXTERNAL;
    kept->local = symbol->scope != 0;
    kept->exported = symbol->global;
    kept->known = kept->role != NAMES_EXTERNAL && symbol->value.state == VALUE_KNOWN &&
                  !symbol->value.is_real;
    kept->relocatable = kept->known && symbol->value.section != SECTION_NONE;
    kept->value = (int64_t)symbol->value.number;
}

static void drop_unbound_mentions(Stmt *stmt)
{
    uint32_t kept = 0;
    VEC_EACH(const Mention, mention, stmt->mentions)
        if (mention->symbol || mention->kind == MENTION_HERE)
            stmt->mentions.at[kept++] = *mention;
    stmt->mentions.count = kept;
}

static void bind_late_mentions(Assembler *as)
{
    VEC_EACH(const LateMention, late, as->late_mentions) {
        Stmt *stmt = late->stmt;
        Symbol *symbol = late->name->symbol;
        if (symbol && (!symbol->scope || symbol->scope == stmt->scope))
            stmt->mentions.at[late->index].symbol = kept_symbol(as, symbol);
        if (late + 1 == as->late_mentions.at + as->late_mentions.count || late[1].stmt != stmt)
            drop_unbound_mentions(stmt);
    }
}

void keep_finish(Assembler *as)
{
    bind_late_mentions(as);
    if (!as->recorder && !as->options->record_lines)
        return;
    for (Symbol *symbol = as->symbols.first; symbol; symbol = symbol->next_mentioned)
        if (symbol->kept)
            complete_symbol(symbol, symbol->kept);
}
