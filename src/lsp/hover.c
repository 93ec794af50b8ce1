/* Hover: the value of the symbol under the cursor, and what the line's instructions do and cost.
 * It is plain text, so that nothing in a user's names can turn into markup. */
#include <inttypes.h>
#include <stdlib.h>

#include "lsp/features.h"

enum { MOST_LISTED = 24 };

void hover_print_symbol(FILE *out, const JagasSymbol *symbol)
{
    static const char *const kinds[] = {
        [JAGAS_LABEL] = "label",         [JAGAS_EQUATE] = "equate", [JAGAS_REGISTER] = "register",
        [JAGAS_CONDITION] = "condition", [JAGAS_MACRO] = "macro",   [JAGAS_EXTERNAL] = "external",
        [JAGAS_UNDEFINED] = "undefined"};
    fputs(kinds[symbol->kind], out);
    if (!symbol->has_value)
        return;
    uint64_t bits = symbol->value < 0 && symbol->value >= INT32_MIN ? (uint32_t)symbol->value
                                                                    : (uint64_t)symbol->value;
    if (symbol->kind == JAGAS_REGISTER)
        fprintf(out, " r%" PRIu64, bits);
    else if (symbol->relocatable)
        fprintf(out, " at $%" PRIX64 " in its section", bits);
    else if (symbol->kind == JAGAS_LABEL)
        fprintf(out, " at $%" PRIX64, bits);
    else
        fprintf(out, " $%" PRIX64 " = %" PRId64, bits, symbol->value);
}

static void print_registers(FILE *out, const Request *request, const JagasInstruction *instruction,
                            uint64_t registers)
{
    for (unsigned bit = 0; bit < 2 * BANK_SIZE; bit++) {
        if (!(registers >> bit & 1))
            continue;
        char *name = unit_register_name(request->unit, instruction->site, bit % BANK_SIZE);
        fprintf(out, " %s%s", name, bit < BANK_SIZE ? "" : " (other bank)");
        free(name);
    }
}

static void print_effect(FILE *out, const Request *request, const JagasInstruction *instruction,
                         const char *verb, uint64_t registers, unsigned flags)
{
    if (!registers && !flags)
        return;
    fprintf(out, "\n%s:", verb);
    print_registers(out, request, instruction, registers);
    if (flags)
        fprintf(out, "%s flags %s%s%s", registers ? "," : "", flags & 1 ? "Z" : "",
                flags & 2 ? "C" : "", flags & 4 ? "N" : "");
}

static const char *plural(uint32_t count)
{
    return count == 1 ? "" : "s";
}

static void print_stall(FILE *out, const Request *request, const JagasInstruction *instruction,
                        const JagasStall *stall)
{
    fprintf(out, "\n\nWaits %u cycle%s", stall->cycles, plural(stall->cycles));
    if (stall->registers) {
        fputs(" for", out);
        print_registers(out, request, instruction, stall->registers);
    }
    fprintf(out, ": it %s [%s].", stall->summary, stall->cause);
    if (stall->culprit != JAGAS_NONE) {
        const JagasInstruction *culprit = &request->survey->instructions.at[stall->culprit];
        fprintf(out, "\nBehind `%s`, line %u", culprit->code, culprit->site.line);
        if (!request_holds(request, culprit->site))
            fprintf(out, " of %s", request->survey->files.at[culprit->site.file].path);
        fputc('.', out);
    }
    fprintf(out, "\n%s", stall->fix);
}

static void print_instruction(FILE *out, const Request *request,
                              const JagasInstruction *instruction)
{
    fprintf(out, "$%X  %s", instruction->address, instruction->text);
    print_effect(out, request, instruction, "Reads", instruction->reads, instruction->flags_read);
    print_effect(out, request, instruction, "Writes", instruction->writes, instruction->flags_set);
    fprintf(out, "\nIssues in cycle %u of its routine, and takes %u", instruction->cycle,
            instruction->work);
    if (instruction->latency)
        fprintf(out, "; its result lands after %u", instruction->latency);
    fputc('.', out);
    if (instruction->taken)
        fprintf(out, "\nWith its slot: %u cycles if taken", instruction->taken);
    if (instruction->not_taken)
        fprintf(out, ", %u if not", instruction->not_taken);
    if (instruction->taken)
        fputc('.', out);
    if (instruction->estimate)
        fprintf(out, "\nThe timing is an estimate [%s].", instruction->estimate);
    for (uint32_t i = 0; i < instruction->stall_count; i++)
        print_stall(out, request, instruction, &instruction->stalls[i]);
}

static void print_listed(FILE *out, const JagasInstruction *instruction)
{
    fprintf(out, "\n$%X  %s", instruction->address, instruction->code);
    for (uint32_t i = 0; i < instruction->stall_count; i++)
        fprintf(out, "  +%u %s", instruction->stalls[i].cycles, instruction->stalls[i].cause);
}

static bool is_here(const Request *request, const JagasInstruction *instruction)
{
    return request_on_line(request, instruction->site) ||
           request_on_line(request, instruction->written);
}

static void print_line(FILE *out, const Request *request)
{
    uint32_t count = 0, listed = 0;
    EACH(JagasInstruction, instruction, request->survey->instructions)
        count += is_here(request, instruction);
    if (count && ftell(out) > 0)
        fputs("\n\n", out);
    if (count > 1)
        fprintf(out, "%u instructions%s:", count, count > MOST_LISTED ? ", starting with" : "");
    EACH(JagasInstruction, instruction, request->survey->instructions) {
        if (count == 1 && is_here(request, instruction))
            print_instruction(out, request, instruction);
        else if (is_here(request, instruction) && listed++ < MOST_LISTED)
            print_listed(out, instruction);
    }
}

json_t *answer_hover(Request *request)
{
    Buffer buffer;
    FILE *out = buffer_open(&buffer);
    const JagasUse *use = use_at(request);
    if (use) {
        const JagasSymbol *symbol = &request->survey->symbols.at[use->symbol];
        fprintf(out, "%s: ", symbol->name);
        hover_print_symbol(out, symbol);
    }
    print_line(out, request);
    json_t *text = unicode_of_buffer(&buffer);
    if (json_string_length(text))
        return json_pack("{s{ss so}}", "contents", "kind", "plaintext", "value", text);
    json_decref(text);
    return NULL;
}
