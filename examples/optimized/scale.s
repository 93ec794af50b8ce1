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
	movei	#zoom,again
	moveta	r0,to_top
	load	(r14+2),r0
	movei	#BOXES,from
	moveta	r0,to_right
	load	(r14+3),r0
	moveq	#0,r1
	moveta	r0,to_bottom
	load	(r14+4),r0
	move	from,to
	moveq	#31,boxes
	addqt	#1,boxes
	moveta	r0,share
zoom:
	movefa	share,share
	load	(from),left
	movefa	to_top,to_top
	movefa	to_right,to_right
	addqt	#4,from
	movefa	to_bottom,to_bottom
	movefa	to_left,to_left
	sub	to_left,left
	load	(from),top
	imult	share,left
	sub	to_top,top
	addqt	#4,from
	imult	share,top
	load	(from),right
	addqt	#4,from
	sharq	#14,left
	load	(from),bottom
	add	to_left,left

	sub	to_bottom,bottom
	store	left,(to)
	sharq	#14,top
	sub	to_right,right
	add	to_top,top
	imult	share,right

	addqt	#4,to
	sharq	#14,right
	store	top,(to)
	add	to_right,right
	imult	share,bottom
	addqt	#4,to
	sharq	#14,bottom
	store	right,(to)
	add	to_bottom,bottom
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
