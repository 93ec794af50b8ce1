/* Sets of sites. Equal sets have equal numbers, so values compare and copy cheaply. */
#include <string.h>

#include "flow/analysis.h"

static uint32_t *find_slot(const Analysis *analysis, PlaceSet set)
{
    uint32_t hash = 0;
    for (uint32_t i = 0; i < set.count; i++)
        hash = (hash + set.sites[i] + 1) * 0x9E3779B1U;
    for (hash ^= hash >> 15;; hash++) {
        uint32_t *slot = &analysis->set_table[hash & (analysis->set_table_size - 1)];
        PlaceSet held = places_list(analysis, *slot);
        if (!*slot || (held.count == set.count &&
                       !memcmp(held.sites, set.sites, set.count * sizeof *set.sites)))
            return slot;
    }
}

static uint32_t intern(Analysis *analysis, PlaceSet set)
{
    if (analysis->sets.count * 2 >= analysis->set_table_size) {
        analysis->set_table_size = analysis->set_table_size ? analysis->set_table_size * 4 : 256;
        analysis->set_table = ARENA_NEW(analysis->arena, uint32_t, analysis->set_table_size);
        for (uint32_t i = 0; i < analysis->sets.count; i++)
            *find_slot(analysis, analysis->sets.at[i]) = i + 1;
    }
    uint32_t *slot = find_slot(analysis, set);
    if (!*slot) {
        set.sites = arena_copy(analysis->arena, set.sites, set.count * sizeof *set.sites);
        VEC_PUSH(analysis->arena, analysis->sets, set);
        *slot = analysis->sets.count;
    }
    return *slot;
}

PlaceSet places_list(const Analysis *analysis, uint32_t set)
{
    return set ? analysis->sets.at[set - 1] : (PlaceSet){0};
}

uint32_t places_of(Analysis *analysis, uint32_t site)
{
    return site == NO_INDEX ? 0 : intern(analysis, (PlaceSet){&site, 1});
}

static uint32_t merge(Analysis *analysis, PlaceSet a, PlaceSet b)
{
    VEC_RESERVE(analysis->arena, analysis->merged, a.count + b.count);
    uint32_t *merged = analysis->merged.at, count = 0;
    for (uint32_t i = 0, j = 0; i < a.count || j < b.count; count++) {
        uint32_t x = i < a.count ? a.sites[i] : NO_INDEX, y = j < b.count ? b.sites[j] : NO_INDEX;
        merged[count] = x < y ? x : y;
        i += x <= y;
        j += y <= x;
    }
    return intern(analysis, (PlaceSet){merged, count});
}

uint32_t places_union(Analysis *analysis, uint32_t a, uint32_t b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    size_t at = (a * 31 + b) % COUNT_OF(analysis->unions);
    if (analysis->unions[at].a != a || analysis->unions[at].b != b) {
        analysis->unions[at].a = a;
        analysis->unions[at].b = b;
        analysis->unions[at].both =
            merge(analysis, places_list(analysis, a), places_list(analysis, b));
    }
    return analysis->unions[at].both;
}

Value places_join(Analysis *analysis, Value a, Value b, bool widen)
{
    Value both = value_join(a, b, widen);
    /* A guess must not pass for the base of a computed address: that would freeze its block. */
    if (b.traits & TRAIT_OFFSET && a.traits & TRAIT_SURMISED)
        a.places = 0;
    if (a.traits & TRAIT_OFFSET && b.traits & TRAIT_SURMISED)
        b.places = 0;
    both.places = places_union(analysis, a.places, b.places);
    return both;
}

Value places_surmise(Value value)
{
    Value left = value_unknown();
    left.traits |= TRAIT_OPAQUE | (value.traits & TRAITS_CONTROL);
    left.places = value.traits & TRAIT_OFFSET ? 0 : value.places;
    return left;
}
