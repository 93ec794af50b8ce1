; Scales vectors by a power of two, so that the largest part of each takes 14
; bits and a sign, ready for the 16-bit multiplier.
;
; normi finds the shift at once, and sha goes left or right by its sign. With
; -dLOOP a loop counts the bits instead, and the lint advises against it:
;
;	jagas --lint -dLOOP normalize.s

G_CTRL		.equ	$F02114

VECTORS		.equ	$F03800		; x, y, z; changed in place
COUNT		.equ	64
BITS		.equ	14

	.gpu
	.org	$F03000

vx		.equr	r2
vy		.equr	r3
vz		.equr	r4
all		.equr	r5		; as long as the longest of the three
part		.equr	r6
shift		.equr	r7
from		.equr	r8
to		.equr	r9
left		.equr	r10
again		.equr	r11

	.macro	measure	rn
	load	(from),\rn
	addqt	#4,from
	move	\rn,part
	abs	part
	or	part,all
	.endm

	.macro	scale	rn
	sha	shift,\rn
	store	\rn,(to)
	addqt	#4,to
	.endm

	movei	#VECTORS,from
	move	from,to
	movei	#COUNT,left
	movei	#normalize,again
normalize:
	moveq	#1,all			; a zero vector has a length too
	measure	vx
	measure	vy
	measure	vz

	.if	^^defined LOOP
	moveq	#0,shift
.count:	shrq	#1,all
	jr	ne,.count
	addqt	#1,shift
	subq	#BITS,shift
	.else
	normi	all,shift		; the shift that would leave 24 bits
	addq	#24-BITS,shift
	.endif

	scale	vx
	scale	vy
	scale	vz
	subq	#1,left
	jump	ne,(again)
	nop

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
