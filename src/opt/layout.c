/* Code that shrinks in front of a place that may not move leaves slack. It goes behind a jump,
 * where it never runs, or failing that it becomes nops on the coldest path. */
#include "opt/layout.h"

static uint32_t source_address(const Code *code, const Piece *piece)
{
    return code->flow->sites.at[piece->first].address;
}

static uint32_t add_fixed(Code *code, uint32_t block, uint32_t site)
{
    Piece piece = {.kind = PIECE_FIXED,
                   .node = NO_INDEX,
                   .twin = NO_INDEX,
                   .block = block,
                   .first = site,
                   .end = site,
                   .filler_host = NO_INDEX};
    VEC_PUSH(code->arena, code->pieces, piece);
    VEC_PUSH(code->arena, code->spans[block].pieces, code->pieces.count - 1);
    return code->pieces.count - 1;
}

/* Whether slack may go in front of a site, within or behind frozen code: nothing runs into it and
 * nothing counts bytes across it. */
static bool is_seam(const Code *code, const uint8_t *freezes, uint32_t site)
{
    const Flow *flow = code->flow;
    const Site *above = &flow->sites.at[site - 1];
    Freeze freeze = freezes[site - 1];
    if (!above->starts || !above->runs || freeze < FREEZE_STOP || flow->sites.at[site].slot)
        return false;
    const FlowNode *node = &flow->nodes.at[above->node];
    if (node->sites.at[node->sites.count - 1] != site - 1)
        return false;
    if (node->stops)
        return !flow->sites.at[site].entry;
    return node->jump != NO_INDEX && !risc_flags_read(flow->sites.at[node->jump].insn);
}

/* The lowest address above a block that the program may use for something else. */
static uint32_t first_taken_address(const Code *code, const Block *block)
{
    const Flow *flow = code->flow;
    uint32_t end = block->address + block->size, limit = chip_maps[block->chip].ram_end;
    VEC_EACH(const Block, other, flow->program->blocks)
        if (other != block && other->has_origin && other->address >= end && other->address < limit)
            limit = other->address;
    for (uint32_t index = 0; index < flow->sites.count; index++) {
        const Site *site = &flow->sites.at[index];
        Value used = site->access.address;
        used.low = site->access.low;
        used.high = site->access.high;
        if (site->runs && site->insn.op == RISC_MOVEI && !code->facts.symbolic[index])
            used = (Value){.low = site->insn.immediate, .high = site->insn.immediate};
        if (site->runs && value_is_narrow(used) && used.high >= end && used.low < limit &&
            (!(used.traits & TRAIT_PLACED) || used.low > end))
            limit = used.low < end ? end : used.low;
    }
    VEC_EACH(const Item, item, flow->program->items) {
        const Block *owner = &flow->program->blocks.at[item->block];
        for (uint32_t at = 0; item->kind == ITEM_DATA && owner->bytes && at + 4 <= item->size;
             at += 4) {
            const uint8_t *bytes = owner->bytes + (item->address - owner->address) + at;
            uint32_t number = (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
            if (!bytes[0] && number > end && number < limit)
                limit = number;
        }
    }
    return limit;
}

static uint32_t size_limit(const Code *code, uint32_t index)
{
    const Block *block = &code->flow->program->blocks.at[index];
    uint32_t size = (block->size + 1) & ~1U, wanted = code->options->max_size;
    if (code->options->level < 3 || wanted <= size || !block->has_origin ||
        !chip_in_ram(block->chip, block->address))
        return size;
    uint32_t taken = first_taken_address(code, block);
    uint32_t free = taken > block->address + size ? taken - block->address : size;
    return wanted < free ? wanted : free;
}

static void build_span(Code *code, uint32_t block, const uint8_t *freezes, const uint32_t *moduli)
{
    const Flow *flow = code->flow;
    const Block *source = &flow->program->blocks.at[block];
    uint32_t first = flow->item_sites[source->first], end = flow->item_sites[source->end];
    uint32_t fixed = NO_INDEX;
    code->spans[block].limit = flow->sites.at[first].address + size_limit(code, block);
    for (uint32_t site = first; site <= end;) {
        uint32_t index = code->piece_at[site];
        if (index != NO_INDEX && code_piece(code, index)->kind == PIECE_OPEN) {
            VEC_PUSH(code->arena, code->spans[block].pieces, index);
            code_piece(code, index)->modulus = moduli[site];
            site = code_piece(code, index)->end;
            fixed = NO_INDEX;
            continue;
        }
        if (fixed == NO_INDEX)
            fixed = add_fixed(code, block, site);
        Piece *piece = code_piece(code, fixed);
        piece->modulus = piece->modulus > moduli[site] ? piece->modulus : moduli[site];
        piece->end = site + (site < end);
        piece->size = 2 * (piece->end - piece->first);
        if (index != NO_INDEX) {
            code_piece(code, index)->host = fixed;
            VEC_PUSH(code->arena, code->spans[block].guests, index);
        }
        if (site++ < end && is_seam(code, freezes, site)) {
            piece->seam = true;
            fixed = NO_INDEX;
        }
    }
}

void layout_build(Code *code, const uint8_t *freezes, const uint32_t *moduli)
{
    code->spans = ARENA_NEW(code->arena, Span, code->flow->program->blocks.count);
    for (uint32_t block = 0; block < code->flow->program->blocks.count; block++)
        build_span(code, block, freezes, moduli);
}

/* How often slack behind a piece would run; UINT64_MAX if none may go there. */
static uint64_t slack_weight(const Piece *piece)
{
    if (piece->kind == PIECE_FIXED)
        return piece->seam ? 0 : UINT64_MAX;
    return piece_falls(piece) ? (piece_fall(piece) ? piece_fall(piece)->weight : piece->weight) : 0;
}

void layout_choose_hosts(Code *code)
{
    for (uint32_t block = 0; block < code->flow->program->blocks.count; block++) {
        const IndexList *pieces = &code->spans[block].pieces;
        Piece *kept = NULL;
        uint64_t lightest = 0;
        for (uint32_t i = pieces->count; i-- > 0;) {
            Piece *piece = code_piece(code, pieces->at[i]);
            piece->filler = 0;
            piece->filler_host = NO_INDEX;
            if (kept && slack_weight(piece) < lightest) {
                lightest = slack_weight(piece);
                kept->filler_host = pieces->at[i];
            }
            if (!piece->modulus)
                continue;
            /* Slack that would have to run is better taken up further back. */
            if (kept && lightest && piece->modulus < kept->modulus)
                piece->modulus = kept->modulus;
            kept = piece;
            lightest = UINT64_MAX;
        }
    }
}

uint32_t layout_measure(const Piece *piece)
{
    uint32_t size = piece_has_empty_slot(piece) ? 2 : 0;
    for (uint32_t i = 0; i < piece->ops.count; i++)
        size += risc_size(piece->ops.at[i].insn);
    return size;
}

bool layout_place(Code *code, uint32_t block)
{
    const Span *span = &code->spans[block];
    const Block *source = &code->flow->program->blocks.at[block];
    uint32_t address = code->flow->sites.at[code->flow->item_sites[source->first]].address;
    for (uint32_t i = 0; i < span->pieces.count; i++) {
        Piece *piece = code_piece(code, span->pieces.at[i]);
        if (piece->modulus) {
            uint32_t slack = source_address(code, piece) - address;
            if (piece->modulus != MODULUS_EXACT)
                slack &= piece->modulus - 1;
            if ((int32_t)slack < 0 || (slack && piece->filler_host == NO_INDEX))
                return false;
            if (piece->filler_host != NO_INDEX)
                code_piece(code, piece->filler_host)->filler = slack / 2;
            for (uint32_t k = i; slack && span->pieces.at[--k] != piece->filler_host;)
                code_piece(code, span->pieces.at[k])->address += slack;
            address += slack;
        }
        piece->address = address;
        address += piece->size;
    }
    VEC_EACH(const uint32_t, index, span->guests) {
        Piece *guest = code_piece(code, *index);
        const Piece *host = code_piece(code, guest->host);
        guest->address = host->address + 2 * (guest->first - host->first);
    }
    return address <= span->limit;
}

bool layout_jump_reaches(const Code *code, const Piece *piece)
{
    uint32_t jump = piece_jump(piece);
    if (jump == NO_INDEX || piece->ops.at[jump].insn.op != RISC_JR || !piece->out.count)
        return true;
    const Edge *edge = &piece->out.at[piece->out.count - 1];
    int32_t bytes =
        (int32_t)(code_piece(code, edge->to)->address - piece->address - piece->size + 2);
    return !edge->taken || piece->leaves ||
           (bytes >= 2 * JR_MIN_WORDS && bytes <= 2 * JR_MAX_WORDS);
}

bool layout_jumps_reach(const Code *code, uint32_t block)
{
    VEC_EACH(const uint32_t, index, code->spans[block].pieces)
        if (!layout_jump_reaches(code, code_piece(code, *index)))
            return false;
    VEC_EACH(const uint32_t, index, code->spans[block].guests)
        if (!layout_jump_reaches(code, code_piece(code, *index)))
            return false;
    return true;
}

uint32_t layout_room(const Code *code, uint32_t block)
{
    const Span *span = &code->spans[block];
    const Piece *last = code_piece(code, span->pieces.at[span->pieces.count - 1]);
    return span->limit - (last->address + last->size);
}

uint32_t layout_total(const Code *code)
{
    uint32_t total = 0;
    VEC_EACH(const Piece, piece, code->pieces)
        total += piece->kind == PIECE_OPEN ? piece->size : 0;
    return total;
}
