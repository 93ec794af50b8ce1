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

	movei	#GOAL,r14
	load	(r14),r0
	moveta	r0,to_left
	load	(r14+1),r0
	moveta	r0,to_top
	load	(r14+2),r0
	moveta	r0,to_right
	load	(r14+3),r0
	moveta	r0,to_bottom
	load	(r14+4),r0
	moveta	r0,share
	movei	#BOXES,from
	move	from,to
	movei	#COUNT,boxes
	movei	#zoom,again
zoom:
	load	(from),left
	addqt	#4,from
	load	(from),top
	addqt	#4,from
	load	(from),right
	addqt	#4,from
	load	(from),bottom
	addqt	#4,from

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

	store	left,(to)
	addqt	#4,to
	store	top,(to)
	addqt	#4,to
	store	right,(to)
	addqt	#4,to
	store	bottom,(to)
	addqt	#4,to
	subq	#1,boxes
	jump	ne,(again)
	nop

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
