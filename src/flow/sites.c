/* The words of a program, and the promises made about each: entered, pinned or frozen. */
#include "flow/analysis.h"

/* Up to this many words between two related addresses are frozen; beyond, both are pinned. */
enum { SHORT_DISTANCE = 16 };

static const struct {
    const char *name, *reason;
} freezes[] = {
#define FREEZE(id, name, reason) {name, reason},
#include "freezes.def"
#undef FREEZE
};

const char *freeze_name(Freeze freeze)
{
    return freezes[freeze].name;
}

const char *freeze_reason(Freeze freeze)
{
    return freezes[freeze].reason;
}

static const Block *block_of(const Analysis *analysis, uint32_t site)
{
    return &analysis->flow->program->blocks.at[site_at(analysis, site)->block];
}

static bool is_readable(const Program *program, const Block *block)
{
    if (block->size > FLOW_MAX_BLOCK_BYTES || block->address & 1)
        return false;
    for (uint32_t i = block->first; i < block->end; i++)
        if (program->items.at[i].kind == ITEM_INSN && program->items.at[i].address & 1)
            return false;
    return true;
}

static void add_block(Analysis *analysis, uint32_t index)
{
    Flow *flow = analysis->flow;
    const Block *block = &flow->program->blocks.at[index];
    bool readable = is_readable(flow->program, block);
    uint32_t first = flow->sites.count, words = readable ? (block->size + 1) / 2 : 0;
    uint32_t base =
        block->has_origin ? block->address : chip_maps[block->chip].ram + (block->address & 7);
    VEC_RESERVE(analysis->arena, flow->sites, first + words + 1);
    for (uint32_t word = 0; word <= words; word++)
        flow->sites.at[flow->sites.count++] = (Site){
            .item = block->end,
            .block = index,
            .address = base + 2 * word,
            .node = NO_INDEX,
            .routine = NO_INDEX,
            .freeze = readable ? FREEZE_NONE : FREEZE_UNREADABLE,
        };
    for (uint32_t i = block->first; i < block->end; i++) {
        const Item *item = &flow->program->items.at[i];
        uint32_t offset = readable ? item->address - block->address : 0;
        Site *site = &flow->sites.at[first + offset / 2];
        flow->item_sites[i] = first + offset / 2;
        for (uint32_t word = 0; readable && 2 * word < item->size; word++)
            site[word].item = i;
        if (readable && item->kind == ITEM_INSN) {
            site->starts = true;
            site->insn = item->insn;
            site->freeze = item->frozen ? FREEZE_HINT : FREEZE_NONE;
        }
    }
    flow->item_sites[block->end] = first + words;
}

void sites_build(Analysis *analysis)
{
    Flow *flow = analysis->flow;
    const Program *program = flow->program;
    flow->item_sites = ARENA_NEW(analysis->arena, uint32_t, program->items.count);
    for (uint32_t i = 0; i < program->blocks.count; i++)
        add_block(analysis, i);
    analysis->work = ARENA_NEW(analysis->arena, Work, flow->sites.count);

    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const Block *block = &program->blocks.at[i];
        if (block->has_origin && !chip_in_ram(block->chip, block->address))
            sites_freeze_block(analysis, i, FREEZE_NOT_LOCAL);
        /* The next block is stored right behind this one: it may count on being loaded there. */
        if (i + 1 < program->blocks.count && block[1].section == block->section &&
            block[1].offset == block->offset + block->size &&
            (!block[1].has_origin || block[1].address >= block->address + block->size))
            sites_pin(analysis, sites_end(analysis, i));
    }
}

uint32_t sites_first(const Analysis *analysis, uint32_t block)
{
    return analysis->flow->item_sites[analysis->flow->program->blocks.at[block].first];
}

uint32_t sites_end(const Analysis *analysis, uint32_t block)
{
    return analysis->flow->item_sites[analysis->flow->program->blocks.at[block].end];
}

uint32_t sites_offset(const Analysis *analysis, uint32_t site, int64_t bytes)
{
    uint32_t block = site_at(analysis, site)->block;
    int64_t there = site + (bytes - (bytes & 1)) / 2;
    bool inside = there >= sites_first(analysis, block) && there <= sites_end(analysis, block);
    return inside ? (uint32_t)there : NO_INDEX;
}

static bool read_word(const Analysis *analysis, uint32_t site, uint32_t *word)
{
    const Block *block = block_of(analysis, site);
    const Item *item = &analysis->flow->program->items.at[site_at(analysis, site)->item];
    uint32_t offset = 2 * (site - sites_first(analysis, site_at(analysis, site)->block));
    if (item->kind == ITEM_END || item->relocated || !block->bytes || offset + 2 > block->size)
        return false;
    *word = (uint32_t)block->bytes[offset] << 8 | block->bytes[offset + 1];
    return true;
}

bool sites_is_nop(const Analysis *analysis, uint32_t site)
{
    uint32_t word;
    return read_word(analysis, site, &word) && word == RISC_NOP_WORD;
}

bool sites_decode(Analysis *analysis, uint32_t site)
{
    uint32_t word, low = 0, high = 0;
    if (site_at(analysis, site)->starts)
        return true;
    if (!read_word(analysis, site, &word))
        return false;
    RiscInsn insn = risc_decode(block_of(analysis, site)->chip, (uint16_t)word);
    if (insn.op == RISC_MOVEI &&
        !(read_word(analysis, site + 1, &low) && read_word(analysis, site + 2, &high)))
        return false;
    insn.immediate = high << 16 | low;
    site_at(analysis, site)->insn = insn;
    sites_freeze(analysis, site, site + risc_size(insn) / 2, FREEZE_ENCODED);
    if (site_at(analysis, site)->freeze == FREEZE_NONE) /* within a movei */
        site_at(analysis, site)->freeze = FREEZE_ENCODED;
    return true;
}

void sites_lead(Analysis *analysis, uint32_t site)
{
    analysis->unsettled |= !site_at(analysis, site)->leader;
    site_at(analysis, site)->leader = true;
}

void sites_pin(Analysis *analysis, uint32_t site)
{
    Site *at = site_at(analysis, site);
    at->pinned = true;
    if (!at->starts && sites_is_code(analysis, site)) {
        sites_freeze(analysis, site, site + 1, FREEZE_DATA);
        site_at(analysis, analysis->flow->item_sites[at->item])->pinned = true;
    }
}

void sites_enter(Analysis *analysis, uint32_t site)
{
    Site *at = site_at(analysis, site);
    if (at->starts && !at->entry) {
        at->entry = at->leader = true;
        analysis->unsettled = true;
    }
}

void sites_escape(Analysis *analysis, uint32_t site)
{
    if (analysis->work[site].escaped)
        return;
    analysis->work[site].escaped = analysis->unsettled = true;
    sites_enter(analysis, site);
    /* Whoever has the address may use the nops there as a variable. */
    uint32_t end = site;
    while (site_at(analysis, end)->starts && site_at(analysis, end)->insn.op == RISC_NOP)
        end++;
    if (site != sites_first(analysis, site_at(analysis, site)->block))
        sites_freeze(analysis, site, end, FREEZE_PADDING);
}

void sites_freeze(Analysis *analysis, uint32_t first, uint32_t end, Freeze why)
{
    for (uint32_t site = first; site < end; site++) {
        uint32_t start = sites_is_code(analysis, site)
                             ? analysis->flow->item_sites[site_at(analysis, site)->item]
                             : site;
        Site *at = site_at(analysis, start);
        if (at->freeze != FREEZE_NONE && at->freeze <= why)
            continue;
        at->freeze = (uint8_t)why;
        analysis->unsettled |= why == FREEZE_DATA && at->starts;
    }
}

void sites_freeze_block(Analysis *analysis, uint32_t block, Freeze why)
{
    uint32_t end = sites_end(analysis, block);
    Freeze held = site_at(analysis, end)->freeze;

    if (held == FREEZE_NONE || why < held) {
        sites_freeze(analysis, sites_first(analysis, block), end + 1, why);
        sites_pin(analysis, end);
    }
}

uint32_t sites_keep_distance(Analysis *analysis, uint32_t site, int64_t bytes)
{
    uint32_t there = sites_offset(analysis, site, bytes);
    if (there == NO_INDEX) {
        /* Counted on from the block's end, it is free RAM, which may move along with the end. */
        if (bytes < 0 || site != sites_end(analysis, site_at(analysis, site)->block))
            sites_pin(analysis, site);
        return NO_INDEX;
    }
    uint32_t low = there < site ? there : site, high = there < site ? site : there;
    uint32_t code = 0;
    for (uint32_t i = low; i < high && !code; i++)
        code += sites_is_code(analysis, i);
    if (code && high - low > SHORT_DISTANCE) {
        sites_pin(analysis, site);
        sites_pin(analysis, there);
    } else if (code) {
        sites_freeze(analysis, low, high, FREEZE_DISTANCE);
    }
    if (!site_at(analysis, there)->starts && sites_is_code(analysis, there))
        sites_freeze(analysis, there, there + 1, FREEZE_DATA);
    return there;
}
