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
	load	(r14+1),r0
	movei	#BOXES,from
	load	(r14+2),to
	moveta	r0,to_top
	movei	#zoom,again
	moveta	to,to_right
	movefa	to_right,to_right
	load	(r14+3),r1
	move	from,to
	moveq	#31,boxes
	addqt	#1,boxes
	moveta	r1,to_bottom
	movefa	to_top,to_top
	load	(r14+4),top
	movei	#G_CTRL,r0		; stop
	moveta	top,share
	movefa	share,share
	load	(r14),r1
	movefa	to_bottom,to_bottom
	moveta	r1,to_left
	movefa	to_left,to_left
	moveq	#0,r1
	.assert	COUNT = 32	; the code is optimized for this value
zoom:
	load	(from),left
	addqt	#4,from
	sub	to_left,left
	load	(from),top
	imult	share,left
	sub	to_top,top
	addqt	#4,from
	imult	share,top
	load	(from),right
	addqt	#4,from
	sub	to_right,right
	sharq	#14,left
	load	(from),bottom
	add	to_left,left

	sub	to_bottom,bottom
	store	left,(to)
	sharq	#14,top
	imult	share,right
	add	to_top,top

	addqt	#4,to
	sharq	#14,right
	store	top,(to)
	add	to_right,right
	imult	share,bottom
	addqt	#4,to
	sharq	#14,bottom
	store	right,(to)
	addqt	#4,to
	add	to_bottom,bottom
	subq	#1,boxes
	store	bottom,(to)
	addqt	#4,to
	jump	ne,(again)
	addqt	#4,from

	store	r1,(r0)
	nop
	nop
	dc.w	$E400,$E400	; padding
