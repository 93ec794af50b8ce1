#include "graph/dot.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "graph/critical.h"
#include "spell/lines.h"
#include "term/words.h"

#define CRITICAL_COLOUR "#c62828"

typedef struct Cluster {
    Arena arena;
    FILE *out;
    const Cycles *cycles;
    const Program *spelled;
    unsigned block;
    DepGraph deps;
    CriticalPath path;
} Cluster;

/* Graphviz reads backslashes and entities in a label, and gives up on bytes that are not UTF-8. A
 * JSON string escapes all of those, so its escapes only need DOT's spelling. */
static void put_text(Cluster *cluster, const char *text)
{
    Json json = {.arena = &cluster->arena};
    json_string(&json, NULL, text);
    for (const char *at = json_finish(&json) + 1; *at != '"'; at++) {
        if (*at != '\\') {
            fputc(*at, cluster->out);
        } else if (*++at == 'u') {
            long code = strtol(arena_string(&cluster->arena, at + 1, 4), NULL, 16);
            fprintf(cluster->out, "&#%ld;", code < ' ' || code == 0x7F ? '?' : code);
            at += 4;
        } else if (*at == 't' || *at == 'n') {
            fputc(' ', cluster->out);
        } else {
            fprintf(cluster->out, "\\%c", *at);
        }
    }
}

static void print_node(Cluster *cluster, uint32_t node)
{
    FILE *out = cluster->out;
    const Insn *insn = &cluster->deps.nodes[node];
    const Word *word = graph_word(cluster->cycles->graph, insn->word);
    const TimedInsn *timed = cycles_listed(cluster->cycles, word->item);
    char decoded[RISC_TEXT_SIZE];
    risc_format(insn->code, word->address, decoded);
    fprintf(out, "    n%u_%u [label=\"", cluster->block, (unsigned)node);
    put_text(cluster,
             word->starts ? spell_code(&cluster->arena, cluster->spelled, word->item) : decoded);
    fprintf(out, "\\nline %u", (unsigned)cluster->spelled->items.at[word->item].where.line);
    if (timed)
        fprintf(out, ", cycle %u", (unsigned)timed->cycle);
    if (timed && timed->stalled)
        fprintf(out, ", waits %u", timed->stalled);
    fputs(cluster->path.nodes[node] ? "\", color=\"" CRITICAL_COLOUR
                                      "\", penwidth=2.5, class=\"critical\"];\n"
                                    : "\"];\n",
          out);
}

static void print_arc(Cluster *cluster, uint32_t index)
{
    static const struct {
        const char *style, *colour;
    } looks[ARC_KIND_COUNT] = {
        [ARC_TRUE] = {"solid", "#222222"},     [ARC_FLAGS] = {"solid", "#1565c0"},
        [ARC_ANTI] = {"dotted", "#666666"},    [ARC_OUTPUT] = {"dotted", "#666666"},
        [ARC_MEMORY] = {"dashed", "#6a1b9a"},  [ARC_STATE] = {"dashed", "#8d6e00"},
        [ARC_BARRIER] = {"dashed", "#8d6e00"}, [ARC_GROUP] = {"dashed", "#8d6e00"},
        [ARC_HAZARD] = {"bold", "#e65100"},
    };
    FILE *out = cluster->out;
    const Arc *arc = &cluster->deps.arcs.at[index];
    bool critical = cluster->path.arcs[index];
    const char *colour = critical        ? CRITICAL_COLOUR
                         : arc->distance ? "#2e7d32"
                                         : looks[arc->kind].colour;
    fprintf(out, "    n%u_%u -> n%u_%u [label=\" ", cluster->block, (unsigned)arc->from,
            cluster->block, (unsigned)arc->to);
    put_text(cluster, critical_arc_label(&cluster->arena, cluster->cycles->graph, cluster->spelled,
                                         &cluster->deps, arc));
    fprintf(out, "\", class=\"%s%s\", style=%s, color=\"%s\", fontcolor=\"%s\"%s];\n",
            depend_kind_name(arc->kind), critical ? " critical" : "", looks[arc->kind].style,
            colour, colour,
            critical        ? ", penwidth=2.5, weight=8"
            : arc->distance ? ", constraint=false, arrowhead=empty"
                            : "");
}

static void print_cluster(Cluster *cluster)
{
    FILE *out = cluster->out;
    Arena *arena = &cluster->arena;
    const Graph *graph = cluster->cycles->graph;
    const BasicBlock *block = graph_block(graph, cluster->block);
    uint32_t item = graph_item(graph, block->insns.at),
             cycles = cycles_of_block(cluster->cycles, block);
    const char *label = match_label_name(cluster->spelled, item);
    bool loops = false;
    VEC_EACH(const Edge, edge, block->out)
        loops |= edge->to == cluster->block;
    cluster->deps = depend_build(arena, graph, block->insns.at, block->insns.count, loops);
    cluster->path = critical_path(arena, &cluster->deps);
    fprintf(out, "  subgraph cluster_%u {\n    label=\"", cluster->block);
    put_text(cluster,
             arena_printf(arena, "%s%s%s", label ? label : "", label ? ", " : "",
                          text_called_place(arena, &cluster->spelled->items.at[item].where)));
    fprintf(out, "\\n%u cycle%s as ordered; critical path %u\";\n", (unsigned)cycles,
            text_plural(cycles), (unsigned)cluster->path.cycles);
    for (uint32_t node = 0; node < cluster->deps.count; node++)
        print_node(cluster, node);
    for (uint32_t arc = 0; arc < cluster->deps.arcs.count; arc++)
        print_arc(cluster, arc);
    fputs("  }\n", out);
}

static void choose_words(const Graph *graph, uint32_t first, uint32_t end, bool *chosen)
{
    for (uint32_t word = first; word < end; word++)
        chosen[graph_word(graph, word)->block] |=
            !block_is_data(graph_block(graph, graph_word(graph, word)->block));
}

static void choose_from(const Graph *graph, uint32_t label, bool *chosen)
{
    const Item *items = graph->program->items.at;
    uint32_t word = graph->item_words[label], end = label;
    const Word *at = graph_word(graph, word);
    uint32_t loop = graph_block(graph, at->block)->loop;
    if (at->routine != NO_INDEX && graph->routines.at[at->routine].first == word &&
        items[label].name[0] != '.') {
        choose_words(graph, word, graph->routines.at[at->routine].end, chosen);
    } else if (loop != NO_INDEX && graph->loops.at[loop].head == at->block) {
        VEC_EACH(const uint32_t, member, graph->loops.at[loop].blocks)
            chosen[*member] = true;
    } else {
        while (items[end].kind != ITEM_END && !(items[end].name && graph->item_words[end] > word))
            end++;
        choose_words(graph, word, graph->item_words[end], chosen);
    }
}

/* Returns whether any block is chosen. */
static bool choose_blocks(const Graph *graph, const char *label, bool *chosen)
{
    const char *outer = "";
    for (uint32_t i = 0; i < graph->program->items.count; i++) {
        const char *name = graph->program->items.at[i].name;
        size_t length = strlen(outer);
        if (name && (!strcmp(name, label) || (*name == '.' && !strncmp(label, outer, length) &&
                                              !strcmp(label + length, name))))
            choose_from(graph, i, chosen);
        outer = name && *name != '.' ? name : outer;
    }
    return memchr(chosen, true, graph->blocks.count) != NULL;
}

bool dot_print(Arena *arena, FILE *out, const Cycles *cycles, const Program *spelled,
               const char *label)
{
    const Graph *graph = cycles->graph;
    bool *chosen = ARENA_NEW(arena, bool, graph->blocks.count + 1);
    if (label && !choose_blocks(graph, label, chosen))
        return false;
    fputs("digraph dependences {\n"
          "  graph [fontname=\"Helvetica\", fontsize=11, labelloc=t, color=\"#bbbbbb\", "
          "ranksep=0.3, nodesep=0.3,\n"
          "         label=\"An arc gives the least cycles from one issue to the next. The "
          "critical path is thick and red.\\n"
          "Solid: a register or the flags are read. Dashed: memory or hidden state keeps the "
          "order.\\nDotted: a register is reused, after a read (anti) or a write (output).\\n"
          "Orange: a hazard needs so many instructions between.\\n \"];\n"
          "  node [shape=box, style=rounded, fontname=\"Courier\", fontsize=10, height=0.35];\n"
          "  edge [fontname=\"Helvetica\", fontsize=9, arrowsize=0.7];\n",
          out);
    for (uint32_t block = 0; block < graph->blocks.count; block++) {
        Cluster cluster = {arena_scratch(arena), out, cycles, spelled, .block = block};
        if ((!label || chosen[block]) && graph_block(graph, block)->insns.count)
            print_cluster(&cluster);
        arena_free(&cluster.arena);
    }
    fputs("}\n", out);
    return true;
}
