#include "asm/spans.h"

#include "asm/record.h"
#include "asm/report.h"
#include "asm/section.h"

/* From one section_place to another. */
typedef struct Span {
    uint64_t low, high;
} Span;

static void include(Span *span, uint64_t low, uint64_t high)
{
    span->low = low < span->low ? low : span->low;
    span->high = high > span->high ? high : span->high;
}

uint32_t span_of_result(Assembler *as, const Value *left, const Value *right)
{
    Recorder *recorder = as->recorder;
    bool measures = left->section != SECTION_NONE && right->section != SECTION_NONE;
    if (!measures && !(left->span && right->span))
        return left->span | right->span;
    Span span = {UINT64_MAX, 0};
    for (int side = 0; side < 2; side++) {
        const Value *value = side ? right : left;
        uint64_t label = section_place(value->section, value->anchor);
        if (measures)
            include(&span, label, label);
        if (value->span)
            include(&span, recorder->spans.at[value->span - 1].low,
                    recorder->spans.at[value->span - 1].high);
    }
    if (!report_within_limit(as, recorder->spans.count, MAX_RECORDS, "operations on labels"))
        return 0;
    VEC_PUSH(as->arena, recorder->spans, span);
    return recorder->spans.count;
}

void span_fix(Assembler *as, uint32_t span)
{
    Recorder *recorder = as->recorder;
    Span range = recorder->spans.at[span - 1];
    recorder->steps += recorder->program.blocks.count;
    VEC_EACH(Block, block, recorder->program.blocks) {
        uint64_t start = section_place(block->section, block->offset);
        block->keeps_size |= range.low <= start && start + block->size <= range.high;
    }
}
