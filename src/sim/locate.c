#include "sim/locate.h"

#include <stdlib.h>

#include "base/search.h"

enum { PAGE_BYTES = 256 };

static int compare_pages(const void *left, const void *right)
{
    const BlockPage *a = left, *b = right;
    if (a->page != b->page)
        return a->page < b->page ? -1 : 1;
    return (a->block > b->block) - (a->block < b->block);
}

Locator locator_new(Arena *arena, const Program *program, uint32_t block)
{
    Locator locator = {.program = program, .block = block, .item = NO_INDEX};
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        uint64_t start = program->blocks.at[i].address, end = start + program->blocks.at[i].size;
        for (uint64_t at = start - start % PAGE_BYTES; at < end; at += PAGE_BYTES)
            VEC_PUSH(arena, locator.pages, (BlockPage){(uint32_t)at / PAGE_BYTES, i});
    }
    if (locator.pages.count)
        qsort(locator.pages.at, locator.pages.count, sizeof(BlockPage), compare_pages);
    return locator;
}

static uint32_t locate_in_block(const Program *program, uint32_t block, uint32_t address)
{
    const Block *holder = &program->blocks.at[block];
    if (address - holder->address >= holder->size)
        return NO_INDEX;
    uint32_t after;
    LOWER_BOUND(after, holder->first, holder->end, program->items.at[after].address <= address);
    return after - 1;
}

uint32_t locate_from(const Locator *locator, uint32_t block, uint32_t address)
{
    const BlockPage wanted = {address / PAGE_BYTES, block}, *pages = locator->pages.at;
    uint32_t i, item = NO_INDEX;
    LOWER_BOUND(i, 0, locator->pages.count, compare_pages(&pages[i], &wanted) < 0);
    for (; item == NO_INDEX && i < locator->pages.count && pages[i].page == wanted.page; i++)
        item = locate_in_block(locator->program, pages[i].block, address);
    return item;
}

uint32_t locate_address(const Locator *locator, uint32_t address)
{
    const Program *program = locator->program;
    uint32_t item = program ? locate_in_block(program, locator->block, address) : NO_INDEX;
    return item == NO_INDEX ? locate_from(locator, 0, address) : item;
}

static inline bool is_match(const Program *program, uint32_t index, uint32_t address,
                            const RiscInsn *insn)
{
    const Item *item = index == NO_INDEX ? NULL : &program->items.at[index];
    return item && item->kind == ITEM_INSN && item->address == address &&
           (!insn || (item->insn.op == insn->op && item->insn.src == insn->src &&
                      item->insn.dst == insn->dst));
}

uint32_t locate_next(Locator *locator, uint32_t address, const RiscInsn *insn)
{
    const Program *program = locator->program;
    if (!program)
        return NO_INDEX;
    if (locator->item != NO_INDEX && is_match(program, locator->item + 1, address, insn))
        return ++locator->item;
    uint32_t own = locate_in_block(program, locator->block, address);
    if (is_match(program, own, address, insn))
        return locator->item = own;
    LOCATE_EACH(item, locator, address) {
        if (is_match(program, item, address, insn)) {
            locator->block = program->items.at[item].block;
            return locator->item = item;
        }
    }
    return locator->item = locate_address(locator, address);
}
