/* The record of the open edits, for the files of the editor itself. */
#ifndef JAGAS_EDIT_JOURNAL_H
#define JAGAS_EDIT_JOURNAL_H

#include "edit/editor.h"

enum { MOST_OPEN_EDITS = 6 };

/* A block as it was when an edit began. */
typedef struct Saved {
    uint32_t index;
    BasicBlock block;
    BlockState state;
    bool whole;                 /* its lists were saved too, since it was to be edited */
    uint32_t insns, edges, ins; /* where they are */
} Saved;

typedef struct OpenEdit {
    uint32_t stamp;
    Cost cost;
    uint32_t blocks, words, logged; /* counts */
    VEC(Saved) saved;
    InsnList insns;
    VEC(Edge) edges;
    IndexList ins;
} OpenEdit;

typedef struct JournalMark {
    uint32_t stamps[MOST_OPEN_EDITS], slots[MOST_OPEN_EDITS];
    uint32_t placed; /* the stamp of the last layout of its run */
    bool dirty, queued;
} JournalMark;

typedef struct Journal {
    OpenEdit edits[MOST_OPEN_EDITS];
    uint32_t depth, stamp;
    VEC(JournalMark) marks; /* for each block */
    IndexList dirty;        /* edited since the last settling */
    bool rewired;           /* edges were among that */
    IndexList spans;        /* pairs of anchors, between which the layout has moved since */
    IndexList queue;        /* for whichever walk is under way */
} Journal;

/* Gives every block that lacks one a state. */
void journal_open(Editor *editor);
/* Saves a block before its address, liveness or state changes. */
void journal_touch(Editor *editor, uint32_t block);
/* Saves its lists too. */
void journal_save(Editor *editor, uint32_t block);
void journal_clean(Editor *editor);
/* Adds a block to the queue, unless it is waiting there. */
void journal_enqueue(Editor *editor, uint32_t block);

/* layout.c */
/* Places the blocks around the edited ones, and queues those whose timing changes. */
bool layout_place(Editor *editor);
/* Whether moving its instructions can change how far an address lies from a move pc. */
bool layout_has_relative_address(const BasicBlock *block);

/* holds.c */
/* Learns what the source tolerates, and holds what only exact timing may be keeping right. */
void holds_find(Editor *editor);
Pending holds_pending_at_entry(const Editor *editor, const BasicBlock *block);
/* Walks all the code for what is pending at each block. */
void holds_walk(Editor *editor);

/* anchors.c */
/* Cuts the blocks where something is held or pinned, and freezes the held ones. */
void anchors_cut(Editor *editor);
/* Gives each block its Placement, and each region its limit. */
void anchors_place(Editor *editor);

/* score.c */
/* Chooses a block's feeders and shares from the weights. */
void score_sample(Editor *editor, uint32_t index);
/* Times the queued blocks, and up to `followers` more whose starts that changes. */
void score_queue(Editor *editor, uint32_t followers);

int64_t score_total(const Editor *editor, Cost cost);

#endif
