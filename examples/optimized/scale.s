; What jagas --emit-source makes of ../scale.s.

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
	movei	#BOXES,from
	moveta	r0,to_top
	load	(r14+2),r0
	moveq	#0,r1
	moveq	#31,boxes
	moveta	r0,to_right
	load	(r14+3),r0
	movei	#zoom,again
	moveta	r0,to_bottom
	load	(r14+4),r0
	addqt	#1,boxes
	move	from,to
	moveta	r0,share
zoom:
	movefa	to_top,to_top
	load	(from),left
	movefa	to_bottom,to_bottom
	movefa	to_left,to_left
	sub	to_left,left
	movefa	to_right,to_right
	movefa	share,share
	addqt	#4,from
	imult	share,left
	load	(from),top
	addqt	#4,from
	sub	to_top,top
	load	(from),right
	imult	share,top
	sub	to_right,right
	addqt	#4,from
	imult	share,right
	load	(from),bottom
	sharq	#14,top

	sharq	#14,left
	add	to_top,top
	add	to_left,left
	sharq	#14,right

	store	left,(to)
	addqt	#4,to
	sub	to_bottom,bottom
	store	top,(to)
	imult	share,bottom
	add	to_right,right
	sharq	#14,bottom
	addqt	#4,to
	add	to_bottom,bottom
	store	right,(to)
	addqt	#4,to
	subq	#1,boxes
	store	bottom,(to)
	addqt	#4,to
	jump	ne,(again)
	addqt	#4,from

	movei	#G_CTRL,r0		; stop
	store	r1,(r0)
	nop
	nop
