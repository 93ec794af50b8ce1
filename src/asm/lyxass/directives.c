/* The directives that only lyxass has, or that it runs in a way of its own. */
#include <ctype.h>
#include <string.h>

#include "asm/control.h"
#include "asm/field.h"
#include "asm/includes.h"
#include "asm/keywords.h"
#include "asm/lyxass/lyxass.h"
#include "asm/operands.h"
#include "asm/record.h"
#include "asm/report.h"
#include "asm/section.h"
#include "asm/symbols.h"

enum { MAX_PATH_BYTES = 4096 };

bool lyxass_refuse_6502(Assembler *as)
{
    return report_fatal(as, asm_column(as), "unsupported-target",
                        "without gpu or dsp before it, this is for lyxass's 6502; jagas assembles "
                        "for the Jaguar only");
}

/* Before the first `run`, the offset and the counter are both the address. */
static void move_to(Assembler *as, uint32_t address)
{
    as->layout.sections[SECTION_NONE].object.size = address;
    section_set_origin(as, address);
}

void lyxass_set_mode(Assembler *as, Mode mode)
{
    bool changes = as->layout.mode != mode;
    as->layout.mode = mode;
    if (changes && lyxass_of(as)->runs)
        section_set_origin(as, asm_address(as));
}

bool lyxass_mode(Assembler *as)
{
    if (as->line.directive->argument == MODE_68000)
        return report_fatal(as, asm_column(as), "unsupported-target",
                            "jagas assembles for the Jaguar only, not for the Lynx's 6502");
    lyxass_set_mode(as, (Mode)as->line.directive->argument);
    return true;
}

void lyxass_run_at(Assembler *as, uint32_t address)
{
    Lyxass *state = lyxass_of(as);
    if (!state->runs) { /* the whole file is loaded there, overlays and all */
        as->layout.has_base = !chip_in_either_ram(address);
        as->layout.base = address;
    }
    state->runs = true;
    as->result->is_foreign = false;
    section_enter(as, SECTION_TEXT);
    move_to(as, address);
}

bool lyxass_run(Assembler *as)
{
    uint64_t address = asm_address(as);
    if (!asm_in_risc(as))
        return lyxass_refuse_6502(as);
    if (!operand_optional(as, 0, &address))
        return false;
    lyxass_run_at(as, (uint32_t)address);
    return true;
}

/* The row's argument is whether it pads. */
bool lyxass_org(Assembler *as)
{
    const Lyxass *state = lyxass_of(as);
    const Operand *operand = operand_at(as, 0);
    uint64_t number;
    if (!operand_constant(as, operand, &number))
        return false;
    uint32_t address = (uint32_t)number;
    if (!state->runs || state->imitates_rmac || !as->line.directive->argument) {
        move_to(as, address);
        return true;
    }
    if (address < asm_address(as))
        return report_error(as, token_column(operand->first), "out-of-range",
                            "org pads up to its address, and the code has already reached $%X",
                            asm_address(as));
    return data_reserve(as, address - asm_address(as), 1, token_column(operand->first));
}

bool lyxass_imitate(Assembler *as)
{
    lyxass_of(as)->imitates_rmac = as->line.directive->argument;
    as->parser.index_in_bytes = !as->line.directive->argument;
    return true;
}

static void check_phrase(Assembler *as)
{
    if (as->stmt.size == 'q')
        lyxass_warn(as, asm_column(as),
                    "lyxass counts only 4 bytes of each phrase in the addresses that follow; jagas "
                    "counts all 8");
}

bool lyxass_dc(Assembler *as)
{
    check_phrase(as);
    VEC_EACH(const Operand, operand, as->stmt.operands)
        if (as->stmt.size == 'b' && operand->first->kind == TOKEN_STRING &&
            operand->end > operand->first + 1)
            lyxass_warn(as, token_column(operand->first + 1),
                        "lyxass drops the line from here; jagas assembles what the source says");
    return data_dc(as);
}

bool lyxass_text(Assembler *as)
{
    uint32_t offset = asm_offset(as);
    uint64_t byte = 0;
    record_data(as);
    VEC_EACH(const Operand, operand, as->stmt.operands) {
        bool sound = syntax_lone_token(operand, TOKEN_STRING)
                         ? data_store(as, operand)
                         : operand_constant(as, operand, &byte) &&
                               field_check_range(as, (int64_t)byte, INT8_MIN, UINT8_MAX,
                                                 token_column(operand->first)) &&
                               section_emit(as, byte, 1);
        if (!sound)
            return false;
    }
    for (; offset < asm_offset(as); offset++) {
        uint8_t *stored = section_bytes(as, as->layout.section, offset);
        *stored = lyxass_of(as)->translation[*stored];
    }
    return true;
}

/* The value comes before the count. */
bool lyxass_dcb(Assembler *as)
{
    if (!operands_count(as, 2, 2))
        return false;
    Operand *operands = as->stmt.operands.at, value = operands[0];
    operands[0] = operands[1];
    operands[1] = value;
    check_phrase(as);
    return data_dcb(as);
}

bool lyxass_ds(Assembler *as)
{
    const Operand *operand = operand_at(as, 0);
    uint64_t count;
    return operand_constant(as, operand, &count) &&
           data_reserve(as, count, data_size_in_bytes(as->stmt.size), token_column(operand->first));
}

bool lyxass_pass_over(Assembler *as)
{
    const Name *name = as->stmt.operation->name;
    const Directive *directive = keywords_directive(as, name);
    uint64_t count = 0;
    if (!directive)
        return section_advance(as, risc_size((RiscInsn){.op = name->keyword.risc - 1}));
    if (directive->run == lyxass_dcb)
        return operand_constant(as, operand_at(as, 1), &count) &&
               data_reserve(as, count, data_size_in_bytes(as->stmt.size), asm_column(as));
    for (uint32_t i = 0; as->stmt.size && i < as->stmt.operands.count; i++) {
        const Token *string = syntax_lone_token(operand_at(as, i), TOKEN_STRING);
        count +=
            string && as->stmt.size == 'b' ? string->length - 2 : data_size_in_bytes(as->stmt.size);
    }
    return section_advance(as, count);
}

/* <name> is under BJL_ROOT where that is set, and 'name' is in upper case. */
static const SourceFile *find_file(Assembler *as)
{
    const Token *token = operand_at(as, 0)->first;
    const char *text = as->parser.line + token->start, *root = as->options->default_path;
    char *name = arena_string(as->arena, text + 1, token->length - 2);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '\\' ? '/' : *text == '\'' ? toupper((unsigned char)*at) : *at);
    const char *path =
        files_join(as->arena, *text == '<' && root ? root : lyxass_of(as)->path, name);
    asm_charge(as, 4 * strlen(path));
    const SourceFile *file = includes_find_path(as, path, path, token_column(token));
    if (!file && *text == '<' && !root)
        report_note(as, token_column(token), "missing-file",
                    "set BJL_ROOT to the folder that holds the library");
    as->result->is_foreign &= *text != '<';
    return file;
}

bool lyxass_include(Assembler *as)
{
    as->symbols.scope++;
    return control_begin_file(as, find_file(as), asm_column(as));
}

/* The file from the offset that the second operand gives. */
static bool take_contents(Assembler *as, const char **bytes, size_t *size)
{
    const SourceFile *file = find_file(as);
    const Operand *operand = operand_at(as, 1);
    uint64_t offset = 0;
    if (!file || !operand_optional(as, 1, &offset) ||
        !field_check_range(as, (int64_t)offset, 0, (int64_t)file->size,
                           token_column(operand->first)))
        return false;
    *bytes = file->bytes + offset;
    *size = file->size - (size_t)offset;
    return true;
}

bool lyxass_ibytes(Assembler *as)
{
    const char *bytes;
    size_t size;
    record_data(as);
    return take_contents(as, &bytes, &size) && data_store_bytes(as, bytes, size);
}

bool lyxass_trans(Assembler *as)
{
    Lyxass *state = lyxass_of(as);
    const char *bytes;
    size_t size;
    if (!take_contents(as, &bytes, &size))
        return false;
    memcpy(state->translation, bytes,
           size < sizeof state->translation ? size : sizeof state->translation);
    return true;
}

bool lyxass_path(Assembler *as)
{
    Lyxass *state = lyxass_of(as);
    const char *folder =
        as->stmt.operands.count ? operand_string(as, operand_at(as, 0)->first) : "";
    if (!folder || !report_within_limit(as, (uint32_t)strlen(state->path), MAX_PATH_BYTES,
                                        "bytes in the path"))
        return false;
    state->path = as->stmt.operands.count ? files_join(as->arena, state->path, folder) : "";
    asm_charge(as, strlen(state->path));
    return true;
}

/* Only a name that `set` has defined may be set again. */
bool lyxass_equate(Assembler *as)
{
    const Token *label = as->stmt.label, *operation = as->stmt.operation;
    const Symbol *symbol = symbols_find(as, label->name);
    bool sets = as->line.directive->kind == STMT_VARIABLE, is_variable = symbol && symbol->variable;
    if (operation->name->length == 1 && operation[1].start == operation->start + 1)
        lyxass_warn(
            as, token_column(operation),
            "without a blank after '=', lyxass makes '%s' a label; jagas gives it the value",
            label->name->text);
    if (is_variable && !sets) {
        lyxass_warn(as, token_column(label),
                    "as in lyxass, '%s' keeps the value that it was set to", label->name->text);
        return true;
    }
    uint64_t old = is_variable ? symbol->value.number : 0;
    bool sound = sets ? (is_variable || symbols_claim(as, label)) && declare_variable(as)
                      : declare_constant(as);
    if (is_variable && symbol->value.number != old)
        lyxass_note_change(as, symbol);
    as->symbols.scope += as->stmt.opens_scope;
    return sound && (!as->stmt.exports || symbols_make_global(as, label));
}

/* As in lyxass, a name that is not defined yet only ends the scope of local labels. */
bool lyxass_global(Assembler *as)
{
    VEC_EACH(const Operand, operand, as->stmt.operands) {
        const Token *name = operand->first;
        if (symbols_mention(as, name->name)->meaning != MEANING_NONE) {
            symbols_make_global(as, name);
            continue;
        }
        as->symbols.scope++;
        if (as->given[ARGUMENT_EQUATES])
            lyxass_warn(as, token_column(name),
                        "as in lyxass, this exports nothing: put it after the definition of '%s'",
                        name->name->text);
    }
    return true;
}

/* The row's argument is the step, or 0 to set the counter. */
bool lyxass_count(Assembler *as)
{
    int step = as->line.directive->argument;
    uint64_t number = (uint64_t)lyxass_of(as)->counter + (uint64_t)step;
    if (!step && !operand_constant(as, operand_at(as, 0), &number))
        return false;
    lyxass_of(as)->counter = (int32_t)number;
    lyxass_note_change(as, NULL);
    return true;
}

/* `at` is just past a percent sign. Appends the value of %Dname or %Hname, and returns what
 * follows; or NULL if it is neither. */
static const char *append_value(Assembler *as, Bytes *out, const char *at)
{
    const char *end = at + (*at != 0);
    while (isalnum((unsigned char)*end) || (*end && strchr("_.@\\", *end)))
        end++;
    if (end <= at + 1 || !strchr("dDhHxX", *at))
        return NULL;
    Name *name = lyxass_complete_name(as, names_intern(&as->names, at + 1, (size_t)(end - at - 1)));
    const Symbol *symbol = symbols_find(as, name);
    if (!symbol || symbol->meaning == MEANING_NONE)
        bytes_printf(as->lasting, out, "(undefined)");
    else if ((*at | ' ') == 'd')
        bytes_printf(as->lasting, out, "%d", (int32_t)symbol->value.number);
    else
        bytes_printf(as->lasting, out, "$%x", (uint32_t)symbol->value.number);
    return end;
}

/* The row's argument is whether it is an error. */
bool lyxass_echo(Assembler *as)
{
    bool fails = as->line.directive->argument;
    const char *at = fails && !as->stmt.operands.count
                         ? "the source asks for an error here"
                         : operand_string(as, operand_at(as, 0)->first);
    Bytes message = {0}, *out = fails ? &message : &as->reports.printed;
    while (at && *at) {
        const char *next = *at == '%' ? append_value(as, out, at + 1) : NULL;
        if (!next)
            VEC_PUSH(as->lasting, *out, (uint8_t)*at);
        at = next ? next : at + 1;
    }
    VEC_PUSH(as->lasting, *out, fails ? 0 : '\n');
    return at &&
           (!fails || report_error(as, asm_column(as), "user-error", "%s", (char *)message.at));
}
