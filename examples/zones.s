; Builds an object list that splits the screen into eight zones.
;
; The object processor reads its list again for every line, so a flat list costs
; every line every sprite. Here a tree of branch objects leads each line to a
; list of only the sprites in its zone. A sprite that spans zones gets an object
; in each, cut to start there. With -dZONES=1 the list is flat.

G_CTRL		.equ	$F02114

	.if	!(^^defined ZONES)
ZONES		.equ	8		; a power of two
	.endif
LINES		.equ	256		; counted as VC/2
ZONE_LINES	.equ	LINES/ZONES

; A sprite: top line, height, address of its pixels, bytes in a row, and the
; second phrase of its bitmap object (two longs).
SPRITES		.equ	$F03800
SPRITE_BYTES	.equ	24
COUNT		.equ	48
TREE		.equ	$100000		; what OLP points at
LISTS		.equ	TREE+(ZONES*16)

BRANCH_BELOW	.equ	3|(2<<14)	; taken if VC > YPOS
BRANCH_ALWAYS	.equ	3|($7FF<<3)
STOP_OBJECT	.equ	4

	.gpu
	.org	$F03000

upper		.equr	r2		; the two halves of a phrase
lower		.equr	r3
link		.equr	r4
node		.equr	r5		; the end of the tree so far
list		.equr	r6		; the end of the lists so far
first		.equr	r7		; the first line of the zone
after		.equr	r8		; the first line of the next
lines		.equr	r9		; how many a subtree covers
phrases		.equr	r10		; in bytes: a subtree, and the node above
top		.equr	r11
bottom		.equr	r12
pitch		.equr	r13
left		.equr	r16
part		.equr	r17
below		.equr	r18
to_zone		.equr	r20
to_split	.equr	r21
to_halve	.equr	r22
to_leaf		.equr	r23
to_sprite	.equr	r24
to_next		.equr	r25

; Appends the phrase upper:lower, with `link` put into its bits 24-42.
	.macro	append	end
	move	link,part
	shrq	#11,part
	or	part,upper
	shrq	#3,link
	shlq	#24,link
	or	link,lower
	store	upper,(\end)
	addq	#4,\end
	store	lower,(\end)
	addq	#4,\end
	.endm

	movei	#zone,to_zone
	movei	#split,to_split
	movei	#halve,to_halve
	movei	#leaf,to_leaf
	movei	#sprite,to_sprite
	movei	#next,to_next
	movei	#BRANCH_BELOW,below
	movei	#TREE,node
	movei	#LISTS,list
	moveq	#0,first

; The tree is in preorder, so a branch that is not taken falls into the upper
; half of its lines. Write the nodes whose lines begin with this zone.
zone:	movei	#LINES,lines
	movei	#ZONES*8,phrases
split:	cmpq	#8,phrases
	jump	eq,(to_leaf)
	nop
	move	lines,part
	subq	#1,part
	and	first,part
	jump	ne,(to_halve)
	nop
	move	first,lower		; YPOS: the last half-line of the upper half
	add	lower,lower
	add	lines,lower
	subq	#1,lower
	shlq	#3,lower
	or	below,lower
	moveq	#0,upper
	move	node,link
	add	phrases,link
	append	node
halve:	shrq	#1,lines
	shrq	#1,phrases
	jump	(to_split)
	nop

leaf:	movei	#BRANCH_ALWAYS,lower
	moveq	#0,upper
	move	list,link
	append	node

	move	first,after
	add	lines,after
	movei	#SPRITES,r14
	movei	#COUNT,left
sprite:	load	(r14),top
	load	(r14+1),bottom
	add	top,bottom
	cmp	after,top
	jump	pl,(to_next)
	nop
	cmp	bottom,first
	jump	pl,(to_next)
	nop

	load	(r14+2),upper
	move	first,part
	sub	top,part		; the rows above the zone
	jr	mi,.whole
	nop
	load	(r14+3),pitch
	mult	pitch,part
	add	part,upper
	move	first,top
.whole:	shlq	#8,upper		; DATA, in phrases, from bit 43
	move	bottom,lower
	sub	top,lower
	shlq	#14,lower		; HEIGHT
	shlq	#4,top
	or	top,lower		; YPOS, in half-lines
	move	list,link
	addq	#16,link
	append	list
	load	(r14+4),upper
	load	(r14+5),lower
	store	upper,(list)
	addq	#4,list
	store	lower,(list)
	addq	#4,list
next:	addq	#SPRITE_BYTES,r14
	subq	#1,left
	jump	ne,(to_sprite)
	nop

	moveq	#0,upper
	moveq	#STOP_OBJECT,lower
	store	upper,(list)
	addq	#4,list
	store	lower,(list)
	addq	#12,list		; a bitmap must lie on 16 bytes

	move	after,first
	movei	#LINES,part
	cmp	part,first
	jump	ne,(to_zone)
	nop

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
