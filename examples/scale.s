; Moves rectangles part of the way towards a goal: one frame of a zoom.
;
; The four edges are worked side by side, as the usual advice has it. But with
; four chains, each result lands while another instruction needs both register
; ports, and two cycles in four are lost. Two chains at a time lose none. See
; what jagas makes of it:
;
;	jagas --diff scale.s

G_CTRL		.equ	$F02114

GOAL		.equ	$F03800		; left, top, right, bottom, and the share
					; of the distance that remains, in 2.14
BOXES		.equ	$F03820		; left, top, right, bottom; changed in place
COUNT		.equ	32

	.gpu
	.org	$F03000

left		.equr	r2
top		.equr	r3
right		.equr	r4
bottom		.equr	r5
to_left		.equr	r6		; these five are kept in the other bank
to_top		.equr	r7
to_right	.equr	r8
to_bottom	.equr	r9
share		.equr	r10
from		.equr	r16
to		.equr	r17
boxes		.equr	r18
again		.equr	r19

	.macro	get	rn
	load	(from),\rn
	addqt	#4,from
	.endm

	.macro	put	rn
	store	\rn,(to)
	addqt	#4,to
	.endm

	.macro	keep	rn
	get	r0
	moveta	r0,\rn
	.endm

	movei	#GOAL,from
	keep	to_left
	keep	to_top
	keep	to_right
	keep	to_bottom
	keep	share
	movei	#BOXES,from
	move	from,to
	movei	#COUNT,boxes
	movei	#zoom,again
zoom:
	get	left
	get	top
	get	right
	get	bottom

	movefa	to_left,to_left
	movefa	to_top,to_top
	movefa	to_right,to_right
	movefa	to_bottom,to_bottom
	movefa	share,share
	sub	to_left,left
	sub	to_top,top
	sub	to_right,right
	sub	to_bottom,bottom
	imult	share,left
	imult	share,top
	imult	share,right
	imult	share,bottom
	sharq	#14,left
	sharq	#14,top
	sharq	#14,right
	sharq	#14,bottom
	add	to_left,left
	add	to_top,top
	add	to_right,right
	add	to_bottom,bottom

	put	left
	put	top
	put	right
	put	bottom
	subq	#1,boxes
	jump	ne,(again)
	nop

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
