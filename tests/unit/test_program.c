/* What the assembler records of GPU and DSP code, and how it follows a plan. */
#include <string.h>

#include "support/harness.h"
#include "support/identity.h"

#define GPU ".gpu\n.org $F03000\n"

static Arena *arena_of(void **state)
{
    return &((Sandbox *)*state)->arena;
}

static const char *text_of(Arena *arena, Bytes bytes)
{
    return arena_string(arena, (const char *)bytes.at, bytes.count);
}

static const char *item_name(const Program *program, uint32_t index)
{
    const Item *item = &program->items.at[index];
    return item->name ? item->name : item->kind == ITEM_LABEL ? "*" : "?";
}

/* One word for each item. */
static const char *items_of(Arena *arena, const Program *program)
{
    Bytes out = {0};
    for (uint32_t i = 0; i < program->items.count; i++) {
        const Item *item = &program->items.at[i];
        bytes_printf(arena, &out, "%s%s%s", i ? " " : "", item->frozen ? "!" : "",
                     item->inserted ? "+" : "");
        if (item->kind == ITEM_INSN)
            bytes_printf(arena, &out, "%s", risc_info(item->insn)->mnemonic);
        else if (item->kind == ITEM_LABEL)
            bytes_printf(arena, &out, "%s%s", item_name(program, i), item->exported ? "::" : ":");
        else if (item->kind == ITEM_END)
            bytes_printf(arena, &out, "end");
        else
            bytes_printf(arena, &out, "%s%u", item->kind == ITEM_DATA ? "data" : "pad", item->size);
    }
    return text_of(arena, out);
}

static const char *refs_of(Arena *arena, const Program *program)
{
    static const char *const uses[] = {"operand", "data", "value", "access", "layout", "test"};
    Bytes out = {0};
    VEC_EACH(const Ref, ref, program->refs) {
        bytes_printf(arena, &out, "%s%s ", out.count ? ", " : "", uses[ref->use]);
        if (ref->shape == SHAPE_NUMBER)
            bytes_printf(arena, &out, "block%u", program->items.at[ref->label].block);
        else
            bytes_printf(arena, &out, ref->shape == SHAPE_OTHER ? "f(%s)" : "%s",
                         item_name(program, ref->label));
        if (ref->shape == SHAPE_DIFFERENCE)
            bytes_printf(arena, &out, "-%s", item_name(program, ref->base));
        if (ref->addend)
            bytes_printf(arena, &out, "%+d", (int)ref->addend);
    }
    return text_of(arena, out);
}

static void test_items(void **state)
{
    static const char *const cases[][2] = {
        {GPU "a:: nop\n.long\nb: dc.l 1,2\nds.w 1\n", "a:: nop pad2 b: data8 data2 end"},
        {GPU "jr *\nb: movei #1,r0\n.globl b\n", "*: jr b:: +nop movei end"},
        {GPU "nop\n.org $F03100\nnop\n.dsp\nnop\n", "nop end nop end nop end"},
        {".gpu\nouter:\n.org $F03000\ninner: nop\n.68000\nafter: nop\n", "inner: nop end"},
        {".gpu\na:\nb: nop\n.long\nnop\n", "a: b: nop nop end"},
        {GPU "dc.b 1\na: dc.w 1\n", "data1 data1 a: data2 end"},
        {GPU ".print *\nnop\n", "nop end"},
        {GPU "nop\n!nop\n;jagas: off\na: nop\nnop ;jagas: on\nnop\n",
         "nop !nop !a: !nop !nop nop end"},
        {GPU ".macro m\nnop\n.endm\n!m\nm\n", "!nop nop end"},
    };
    Arena *arena = arena_of(state);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(items_of(arena, test_program(arena, cases[i][0])), cases[i][1]);
}

static void test_blocks_and_final_operands(void **state)
{
    const Program *program =
        test_program(arena_of(state), "nop\n.data\nd: dc.w 0\n.dsp\n.org $F1B000\n"
                                      "load (r14+Z),late\nmovei #d,r2\nrolq #N,r3\n"
                                      ".org $F1C000\nnop\n"
                                      "Z equ 0\nN equ 8\nlate equr r7\n");
    const Block *blocks = program->blocks.at;
    const Item *items = program->items.at;
    assert_int_equal(program->blocks.count, 2);
    assert_true(blocks[0].chip == CHIP_DSP && blocks[0].section == SECTION_DATA);
    assert_true(blocks[0].offset == 2 && blocks[0].size == 10 && blocks[0].address == 0xF1B000);
    assert_true(blocks[0].followed && !blocks[1].followed);
    assert_memory_equal(blocks[1].bytes, "\xE4\x00", 2);
    assert_true(items[0].insn.op == RISC_LOAD && items[0].insn.src == 14 && items[0].insn.dst == 7);
    assert_true(!items[0].relocated && items[1].relocated);
    assert_true(items[2].insn.op == RISC_RORQ && risc_quick(items[2].insn) == 24);
    assert_true(test_program(arena_of(state), GPU "nop\n.68000\nend:\n")->blocks.at[0].followed);
}

static void test_origin_chooses_the_processor(void **state)
{
    const Program *program =
        test_program(arena_of(state), ".gpu\n.org $F1B140\nadd r0,r1\n"
                                      ".org $F1B200\nsat8 r1\n.org $4000\nnop\n");
    assert_int_equal(program->blocks.at[0].chip, CHIP_DSP);
    assert_int_equal(program->blocks.at[1].chip, CHIP_GPU);
    assert_int_equal(program->blocks.at[2].chip, CHIP_GPU);
}

static const Assembly *kept_assembly(Arena *arena, const Dialect *dialect, const char *text)
{
    TestSource *source = test_source(arena, text);
    source->options.dialect = dialect;
    source->options.record_lines = true;
    const Assembly *assembly =
        assemble(arena, &source->options, &source->files, &source->diagnostics);
    assert_false(assembly->failed);
    return assembly;
}

static void test_lines(void **state)
{
    SourceRecord record = kept_assembly(arena_of(state), &dialect_rmac,
                                        ".macro m\na\\~: nop\n.endm\nm later\n.if 0\n.endif\n"
                                        ".iif 1,later set *\n")
                              ->source;
    const Stmt **lines = record.lines.at;
    assert_int_equal(record.lines.count, 8);
    assert_true(lines[0]->kind == STMT_MACRO && lines[1]->captured && lines[2]->kind == STMT_ENDM);
    assert_string_equal(lines[4]->where.text, "aMX0: nop");
    assert_true(lines[4]->where.via == VIA_MACRO && lines[4]->depth == 2 &&
                lines[4]->as_written == 1);
    assert_true(!lines[5]->skipped && lines[6]->skipped && lines[5]->scope > lines[4]->scope);
    assert_true(lines[7]->guarded && lines[7]->kind == STMT_VARIABLE);
    const Mention *call = lines[3]->mentions.at, *set = lines[7]->mentions.at;
    assert_true(call[0].symbol == lines[0]->mentions.at->symbol &&
                call[0].symbol->role == NAMES_MACRO);
    assert_true(call[1].symbol == set[0].symbol && set[0].kind == MENTION_VARIABLE);
    assert_true(set[1].kind == MENTION_HERE && set[0].symbol->relocatable &&
                set[0].symbol->value == 2);
}

/* The parts of each instruction: operation|condition|source|base|value|destination. */
static const char *roles_of(Arena *arena, const Program *program)
{
    Bytes out = {0};
    VEC_EACH(const Item, item, program->items)
        if (item->kind == ITEM_INSN)
            bytes_printf(arena, &out, "%.*s|%.*s|%.*s|%.*s|%.*s|%.*s ",
                         STMT_TEXT(item->stmt, operation), STMT_TEXT(item->stmt, condition),
                         STMT_TEXT(item->stmt, source), STMT_TEXT(item->stmt, base),
                         STMT_TEXT(item->stmt, value), STMT_TEXT(item->stmt, destination));
    return text_of(arena, out);
}

static void test_every_dialect_makes_the_same_statements(void **state)
{
    static const struct {
        const Dialect *dialect;
        const char *head;
    } sources[] = {
        {&dialect_rmac, GPU "p equr r14\nx equr r3\n"},
        {&dialect_lyxass, " gpu\n run $F03000\np reg 14\nx reg r3\n"},
        {&dialect_gasm, " org $F03000\np regequ r14\nx regequ r3\n"},
    };
    Arena *arena = arena_of(state);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const char *text =
            arena_printf(arena,
                         "%sa: load (p+2 * 4),x ; c\n store x,(p+0)\n"
                         " load (p+x),r1\n movei #a,x\n jump ne,(x)\n neg x\n jr a\n nop\n",
                         sources[i].head);
        const Program *program = kept_assembly(arena, sources[i].dialect, text)->program;
        assert_string_equal(roles_of(arena, program),
                            "load|||p|2 * 4|x store||p|||x load||x|p||r1 movei||||a|x jump|ne|x||| "
                            "neg|||||x jr||||a| nop||||| ");
        const RegisterName *name = &program->register_names.at[1];
        assert_true(strcmp(name->name, "x") == 0 && name->reg == 3 &&
                    name->end == program->items.count);
    }
}

#define CODE "start:\n" GPU "a: nop\nnop\nb: nop\nc: nop\n"
#define HOST CODE ".68000\nstop:\n"

static void test_refs(void **state)
{
    static const char *const cases[][2] = {
        {CODE "movei #b+2,r0\njr a\n", "operand b+2, operand a"},
        {CODE "movei #late,r0\nlate:\n", "operand late"},
        {CODE "x equ b\ny set x-2\nunused equ c\ndc.l y\n", "data b-2"},
        {CODE "addq #c-a,r0\n", "operand c-a, access f(c)"},
        {CODE "addq #(c-b)/2,r0\n", "operand f(c), operand f(b)"},
        {CODE "dc.l a+(c-a)\n", "data c"},
        {CODE "dc.l (c-a)/2\n", "data f(c), access f(c), data f(a)"},
        {CODE "dc.l 0-b\n", "data f(b), access f(b)"},
        {CODE "dc.l (a+7)&~3\n", "data f(a), data block0+4"},
        {CODE "dc.l b-a+$F03000\n", "data b-a+15740928"},
        {CODE "dc.l b-a+$F03002\n", "data b-a+15740930, data block0+6"},
        {CODE "dc.l 0,*\n", "data *+4"},
        {CODE "dc.l $+0\n", "data f(*)"},
        {CODE "movei #$F03004,r0\nmovei #$F03100,r0\n", "operand block0+4"},
        {CODE ".if c>a\n.endif\n.assert b\n", "test f(c), test f(a), test b"},
        {CODE ".rept c-b\n.endr\nds.b c-a\n", "layout c-b, layout c-a"},
        {CODE "ds.b n\nn equ c-a\n", "layout c-a"},
        {HOST "move.w d0,$F0B002\n", "access block0+2"},
        {HOST "lea start(pc),a1\nmove.l a1,a2\naddq #2,a2\nclr.w 2(a2)\n", "access block0+4"},
        {HOST "lea start,a1\nmove.l (a1)+,d0\nclr.w (a1)\n", ""},
        {HOST "move.l #b,a0\nclr.w 2(a0)\n", "value b, access b+2"},
        {CODE ".org $F03100\nnop\ndc.l a+$102\n", "data a+258, data block1+2"},
        {CODE ".org c\nnop\n", "layout c, layout block0+6, access block0+6"},
        {CODE ".org $F03000\nnop\ndc.l $F03000\n", "data block0, data block1"},
        {CODE "x == b\ny == $F03002\nz equ $F03002\n", "value b, value block0+2"},
        {HOST "lea start,a0\nmove.l #stop-start,d0\nlea stop,a1\n", ""},
        {HOST "move.l #b,d0\nmove.w d0,c\npea a\n", "value b, access c, value a"},
        {HOST "move.w d0,start+2\nlea stop-2(pc),a0\n",
         "access block0+2, value block0+6, access block0+6"},
        {HOST "move.w d0,start\n", "access block0"},
        {HOST "lea start+8,a0\n", "value block0+8"},
        {HOST "move.w d0,start+(b-a)\n", "access b-a"},
        {HOST "move.w d0,b-a(a0)\nmove.l d0,$F03004\n", "access b-a, access block0+4"},
        {HOST ".data\ndc.l b\n.objproc\njump c\n", "data b, data c"},
        {"outer:\n.gpu\nnop\njr outer\n.68000\nlea outer,a0\n", "operand block0"},
        {".gpu\na:\nx equ a\nnop\nmovei #x+2,r0\nmovei #2,r0\n", "operand a+2"},
    };
    Arena *arena = arena_of(state);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(refs_of(arena, test_program(arena, cases[i][0])), cases[i][1]);
}

static void test_stored_bytes_of_an_overlay(void **state)
{
    Arena *arena = arena_of(state);
    const Assembly *assembly = kept_assembly(
        arena, &dialect_lyxass,
        " gpu\n run $4000\n dc.l stored,stored+2,$4010\nstored\n run $F03000\n nop\n nop\n nop\n");
    assert_string_equal(refs_of(arena, assembly->program),
                        "data block1+4, access block1+4, data stored, data stored+2, data "
                        "block1+2, access block1+2");
}

static void test_users(void **state)
{
    const Program *program =
        test_program(arena_of(state), "nop\n" GPU "a: jr a\ndc.l 0,a\n.68000\ndc.l a\n");
    const Ref *refs = program->refs.at;
    assert_int_equal(program->refs.count, 3);
    assert_true(refs[0].user == 1 && refs[1].user == 2 && refs[1].user_offset == 4);
    assert_int_equal(refs[2].user, NO_INDEX);
}

static void test_hints(void **state)
{
    const Program *program =
        test_program(arena_of(state), GPU "p equr r9\n"
                                          "* jagas: trips $30\n"
                                          "a: ; the loop ; JAGAS: scratch r1-r3,p\n"
                                          ".macro m\nnop // jagas: rarely\n.endm\n"
                                          "nop ; jagas: allow x,y ; a remark\n"
                                          "m\n"
                                          "; jagas: interrupts\n");
    const Hint *hints = program->hints.at;
    assert_int_equal(program->hints.count, 6);
    assert_true(hints[0].kind == HINT_TRIPS && hints[0].number == 48 && hints[0].item == 1);
    assert_true(hints[1].kind == HINT_SCRATCH && hints[1].registers == 0x20E && hints[1].item == 1);
    assert_string_equal(hints[3].id, "y");
    assert_true(hints[4].kind == HINT_RARELY && hints[4].item == 2);
    assert_true(hints[5].kind == HINT_INTERRUPTS && hints[5].item == NO_INDEX);
}

static void test_a_promise_goes_with_its_instruction(void **state)
{
    const Program *program =
        test_program(arena_of(state), GPU ";\tload (r1),r2 ; jagas: local r1\n"
                                          ";x: load (r2),r2 ; jagas: local r2\n"
                                          ".iif 0, nop ; jagas: local r3\n"
                                          ".if 1\n.else ; jagas: local r4\n.endif\n"
                                          ";; jagas: local r5\n"
                                          "; a remark ; jagas: local r6\n"
                                          ".iif 1, nop ; jagas: local r7\n");
    uint32_t promised = 0;
    VEC_EACH(const Hint, hint, program->hints)
        promised |= hint->registers;
    assert_int_equal(promised, 0xE0);
}

static void test_a_macro_s_on_ends_only_its_own_off(void **state)
{
    const Program *program =
        test_program(arena_of(state), GPU ".macro m\n; jagas: off\nnop\n; jagas: on\n.endm\n"
                                          "; jagas: off\nm\nnop\n; jagas: off\n; jagas: on\nnop\n");
    assert_true(program->items.at[0].frozen && program->items.at[1].frozen);
    assert_false(program->items.at[2].frozen);
}

static void test_scratch_takes_no_register_of_the_other_bank(void **state)
{
    Sandbox *sandbox = *state;
    sandbox_write(sandbox, "a.s",
                  "\tgpu\n\trun $f03000\ntmp.a\treg 5\n; jagas: scratch tmp.a\n\tnop\n");
    assert_int_equal(sandbox_run(sandbox, "--dialect=lyxass --opt -o a.o a.s"), 0);
    assert_contains(sandbox->err, "of the bank in use");
}

static void test_promises(void **state)
{
    Arena *arena = arena_of(state);
    TestSource *source = test_source(arena, ".gpu\n; jagas: runs-at $F1B100\n"
                                            "a: jump (r0) ; jagas: targets .in, b\n.in: nop\n"
                                            "b: nop ; jagas: file private r3\n.in: nop\n"
                                            "jump (r1) ; jagas: targets b,absent\n"
                                            ".org $4000\nnop\n.org $F03000\nnop\np equr r9\n");
    VEC_PUSH(arena, source->options.assumptions, "local p");
    VEC_PUSH(arena, source->options.assumptions, "runs-at $F03800");
    const Assembly *assembly =
        assemble(arena, &source->options, &source->files, &source->diagnostics);
    Plan plan = identity_plan(arena, assembly->program);
    const Program *programs[] = {assembly->program, assemble_plan(arena, assembly, &plan)->program};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        const Hint *hints = programs[i]->hints.at;
        const Block *blocks = programs[i]->blocks.at;
        assert_int_equal(programs[i]->hints.count, 5);
        assert_true(hints[1].kind == HINT_TARGETS && hints[1].targets.count == 2);
        assert_true(hints[1].targets.at[0] == 2 && hints[1].targets.at[1] == 4);
        assert_true(hints[2].kind == HINT_PRIVATE && hints[2].whole_file);
        assert_true(hints[2].item == NO_INDEX && hints[2].registers == 8);
        assert_true(hints[3].kind == HINT_LOCAL && hints[3].whole_file);
        assert_int_equal(hints[3].registers, 1 << 9);
        assert_true(blocks[0].runs_at == 0xF1B100 && blocks[0].chip == CHIP_DSP);
        assert_true(blocks[1].runs_at == 0xF03800 && !blocks[2].runs_at);
    }
}

static void test_addresses_in_local_ram(void **state)
{
    const Program *program =
        test_program(arena_of(state), "spare equ $F1B010\nmove.l d0,$F0B060\ndc.l $F04000,a\n" GPU
                                      "a: movei #$F03400,r0\n");
    const RamAddress *named = program->ram_addresses.at;
    assert_int_equal(program->ram_addresses.count, 4);
    assert_true(named[0].address == 0xF1B010 && named[0].unused);
    assert_true(named[1].address == 0xF03060 && named[1].use == USE_ACCESS);
    assert_true(named[2].address == 0xF03400 && named[2].user == 1 && !named[2].from_label);
    assert_true(named[3].address == 0xF03000 && named[3].from_label);
}

static void test_host_instructions(void **state)
{
    const Program *program =
        test_program(arena_of(state), "lea $F02114,a0\nw: btst #0,3(a0)\nbne.s w\nbra x\nx:\n");
    const HostInsn *host = program->host.at;
    assert_int_equal(program->host.count, 4);
    assert_true(host[0].operands[0].value == 0xF02114 && host[0].target == NO_INDEX);
    assert_true(host[1].offset == 6 && host[2].target == 6 && host[3].target == 18);
    assert_string_equal(host[1].mnemonic, "btst");
    assert_true(host[1].labelled && !host[2].labelled && host[2].size == 1);
    const HostOperand *byte = &host[1].operands[1];
    assert_true(byte->mode == EA_DISPLACED && byte->reg == 0 && byte->known && byte->value == 3);
}

/* Plain assembly remembers lines, and an assembly that is recorded does not. */
static void test_remembered_lines_mean_the_same(void **state)
{
    static const char *const lines[] = {
        " add r1,r2",
        " movei #$12345,r3",
        " jump (r0)",
        " not x",
        " sat8 r1",
        " dc.w 1",
        " nop",
        " store r1,(r14+2)",
        " moveq #n,r0",
        "n set n+1&31",
        " .iif n&1,nop",
        " move pc,r4",
        " .equrundef x\nx equr r7",
        " .equrundef x\nx equr r9",
        " .68000\n nop\n .gpu",
    };
    Arena *arena = arena_of(state);
    Bytes text = {0};
    bytes_printf(arena, &text, ".gpu\nn set 0\nx equr r5\n");
    for (uint32_t i = 0, seed = 1; i < 10000; i++) {
        seed = seed * 1664525 + 1013904223;
        bytes_printf(arena, &text, "%s\n", lines[(seed >> 16) % COUNT_OF(lines)]);
    }
    TestSource *source = test_source(arena, text_of(arena, text));
    source->options.record_program = false;
    const Assembly *plain = assemble(arena, &source->options, &source->files, &source->diagnostics);
    const ObjectSection *got = plain->object.sections, *wanted = source->assembly->object.sections;
    assert_false(plain->failed);
    assert_int_equal(got->size, wanted->size);
    assert_memory_equal(got->bytes, wanted->bytes, wanted->size);
}

static void test_identity_plan(void **state)
{
    static const char *const sources[] = {
        GPU "a: jr *\nmovei #z,r0\nrolq #N,r1\nrolq #32,r1\n.phrase\ndc.l a,*\nz:\nN equ 3\n",
        ".gpu\nouter:\n.org $F03000\nnop\n.dsp\na:\nb equ *\nmovei #a,late\njr b\nlate equr r1\n",
        GPU "n set 1\n.rept 3\naddq #n,r0\nstore r1,(r14+n-1)\nn set n+1\n.endr\n.iif *,nop\n",
    };
    Arena *arena = arena_of(state);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const Assembly *source = test_source(arena, sources[i])->assembly;
        assert_false(source->failed);
        Plan plan = identity_plan(arena, source->program);
        const Assembly *again = assemble_plan(arena, source, &plan);
        assert_non_null(again);
        assert_string_equal(items_of(arena, again->program), items_of(arena, source->program));
        Bytes before = object_write(arena, &source->object, FORMAT_BSD);
        Bytes after = object_write(arena, &again->object, FORMAT_BSD);
        assert_int_equal(after.count, before.count);
        assert_memory_equal(after.at, before.at, before.count);
    }
}

static void add_step(Arena *arena, Plan *plan, StepKind kind, uint32_t before, uint32_t origin)
{
    RiscInsn insn =
        origin == NO_INDEX ? (RiscInsn){.op = RISC_JR} : plan->source->items.at[origin].insn;
    VEC_PUSH(arena, plan->steps, (Step){kind, before, origin, 0, insn});
}

static void test_header_counts_the_last_steps(void **state)
{
    Arena *arena = arena_of(state);
    TestSource *source = test_source(arena, " gpu\n run $F03000\n nop\n");
    source->options.dialect = &dialect_lyxass;
    source->options.format = FORMAT_RAW;
    VEC_PUSH(arena, source->options.arguments, (AsmArgument){ARGUMENT_HEADER, ""});
    const Assembly *written =
        assemble(arena, &source->options, &source->files, &source->diagnostics);
    Plan plan = identity_plan(arena, written->program);
    add_step(arena, &plan, STEP_PADDING, 1, NO_INDEX);
    Bytes output = assembly_output(arena, assemble_plan(arena, written, &plan));
    assert_int_equal(output.count, 16);
    assert_memory_equal(output.at, "BS94\0\xF0\x30\0\0\0\0\4\xE4\0\xE4\0", 16);
}

/* The later movei is copied twice, ahead of its own line, and the nops are dropped. */
static void test_plan_moves_and_copies(void **state)
{
    Arena *arena = arena_of(state);
    TestSource *source =
        test_source(arena, ".extern e\n" GPU "nop ; jagas: trips 2\nnop\nb:\nn set 4\n"
                           "movei #e+n,r1 ; jagas: allow x\nn set 8\nmovei #b,r2\n");
    Plan plan = {.source = source->assembly->program};
    add_step(arena, &plan, STEP_EXPRESSION, 0, 3);
    add_step(arena, &plan, STEP_EXPRESSION, 0, 3);
    add_step(arena, &plan, STEP_TARGET, 2, NO_INDEX);
    add_step(arena, &plan, STEP_PADDING, 2, NO_INDEX);
    add_step(arena, &plan, STEP_EXPRESSION, 5, 4);
    const Assembly *planned = assemble_plan(arena, source->assembly, &plan);
    assert_non_null(planned);
    const Program *program = planned->program;
    const Item *items = program->items.at;
    assert_string_equal(items_of(arena, program), "*: movei movei jr data2 b: movei end");
    assert_string_equal(refs_of(arena, program), "operand *, operand b");
    assert_true(items[1].insn.immediate == 4 && items[1].relocated && items[2].relocated);
    assert_true(items[2].origin == 3 && items[2].step == 1 && items[2].where.line == 8);
    assert_int_equal(risc_quick(items[3].insn), -7);
    assert_int_equal(items[6].insn.immediate, 0xF03010);
    assert_int_equal(planned->object.sections[SECTION_TEXT].relocations.at[1].offset, 8);
    assert_int_equal(planned->object.symbols.at[0].value, 0xF03010);
    const Hint *hints = program->hints.at;
    assert_int_equal(program->hints.count, 3);
    assert_true(hints[0].item == 1 && hints[1].item == 1 && hints[2].item == 2);
}

/* Each source is assembled again without its first instruction. */
static void test_plan_fails_on_any_difference(void **state)
{
    static const char *const sources[] = {
        GPU "nop\na:\n.if a=$F03002\nx equ 1\n.endif\n",
        GPU "nop\na:\n.iif a=$F03002,x equ 1\n",
        GPU "a: nop\nb:\n.rept b-a\nx set 1\n.endr\n",
        GPU "a: nop\nb:\n.assert b-a=2\n",
        GPU "a: nop\nb: addq #b-a,r0\n",
    };
    Arena *arena = arena_of(state);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        TestSource *source = test_source(arena, sources[i]);
        Plan plan = identity_plan(arena, source->assembly->program);
        assert_non_null(test_reassemble(source, &plan));
        plan.steps.at++;
        plan.steps.count--;
        assert_null(test_reassemble(source, &plan));
        assert_int_equal(source->diagnostics.list.count, 0);
    }
}

static void test_listing_and_line_records_follow_a_plan(void **state)
{
    Arena *arena = arena_of(state);
    TestSource *source = test_source(arena, GPU "a: moveq #1,r0 ; one\nmoveq #2,r1\n");
    source->options.listing = true;
    VEC_PUSH(arena, source->options.arguments, source->options.arguments.at[0]);
    source->options.arguments.at[0] = (AsmArgument){ARGUMENT_DEBUG, ""};
    const Assembly *plain = assemble(arena, &source->options, &source->files, &source->diagnostics);
    Plan plan = {.source = plain->program};
    add_step(arena, &plan, STEP_LITERAL, 1, 2);
    add_step(arena, &plan, STEP_EXPRESSION, 1, 1);
    plan.steps.at[0].insn.dst = 5;
    const Assembly *planned = assemble_plan(arena, plain, &plan);
    assert_contains(planned->listing,
                    "    3                                   a:\n"
                    "    4  00000000  8C45                   \tmoveq #2,r5\n"
                    "    3  00000002  8C20                   \tmoveq #1,r0 ; one\n");
    const ObjectSymbol *symbols = planned->object.symbols.at;
    assert_int_equal(planned->object.symbols.count, 4);
    assert_true(symbols[2].debug_line == 3 && symbols[2].value == 0xF03000);
    assert_true(symbols[3].debug_line == 2 && symbols[3].value == 0xF03002);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_items),
        SANDBOX_TEST(test_blocks_and_final_operands),
        SANDBOX_TEST(test_origin_chooses_the_processor),
        SANDBOX_TEST(test_lines),
        SANDBOX_TEST(test_every_dialect_makes_the_same_statements),
        SANDBOX_TEST(test_refs),
        SANDBOX_TEST(test_stored_bytes_of_an_overlay),
        SANDBOX_TEST(test_users),
        SANDBOX_TEST(test_hints),
        SANDBOX_TEST(test_a_promise_goes_with_its_instruction),
        SANDBOX_TEST(test_a_macro_s_on_ends_only_its_own_off),
        SANDBOX_TEST(test_scratch_takes_no_register_of_the_other_bank),
        SANDBOX_TEST(test_promises),
        SANDBOX_TEST(test_addresses_in_local_ram),
        SANDBOX_TEST(test_host_instructions),
        SANDBOX_TEST(test_remembered_lines_mean_the_same),
        SANDBOX_TEST(test_identity_plan),
        SANDBOX_TEST(test_header_counts_the_last_steps),
        SANDBOX_TEST(test_plan_moves_and_copies),
        SANDBOX_TEST(test_plan_fails_on_any_difference),
        SANDBOX_TEST(test_listing_and_line_records_follow_a_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
