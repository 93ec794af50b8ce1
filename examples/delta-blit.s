; Copies only the changed longs of a frame.
;
; Whatever draws into the frame sets a bit in the touch map for each long that
; it changes, the first long in bit 0. Four bits at a time choose one of sixteen
; unrolled copiers, so no single bit is ever tested, and a word of the map is
; left as soon as the rest of it is clear. With -dFULL the whole frame is copied,
; which is quicker once much of it has changed.

G_CTRL		.equ	$F02114

MAP		.equ	$F03800
FRAME		.equ	$100000
SCREEN		.equ	$180000
LONGS		.equ	4096

	.gpu
	.org	$F03000

long0		.equr	r2
long1		.equr	r3
long2		.equr	r4
long3		.equr	r5
from		.equr	r6
to		.equr	r7
bits		.equr	r8
chosen		.equr	r9
row		.equr	r10		; the 32 longs that `bits` stands for
distance	.equr	r11
map		.equr	r12
left		.equr	r13
again		.equr	r16
resume		.equr	r17

; Loads or stores a long if it is touched, and steps to the next.
	.macro	take	touched,rn
	.if	\touched
	load	(from),\rn
	.endif
	addqt	#4,from
	.endm

	.macro	give	touched,rn
	.if	\touched
	store	\rn,(to)
	.endif
	addqt	#4,to
	.endm

; All the loads come first, so that their waits for the bus overlap.
	.macro	copy	touched
	take	\touched&1,long0
	take	\touched&2,long1
	take	\touched&4,long2
	take	\touched&8,long3
	give	\touched&1,long0
	give	\touched&2,long1
	give	\touched&4,long2
	give	\touched&8,long3
	.endm

	.macro	copier	touched
	copy	\touched
	jump	(resume)
	nop
	.endm

	.if	^^defined FULL

	movei	#FRAME,from
	movei	#SCREEN,to
	movei	#LONGS/4,left
	movei	#copy_all,again
copy_all:
	copy	15
	subq	#1,left
	jump	ne,(again)
	nop

	.else

	movei	#MAP,map
	movei	#FRAME,row
	movei	#SCREEN-FRAME,distance
	movei	#LONGS/32,left
	movei	#copiers,r14
	movei	#next_word,again
	movei	#next_group,resume
next_word:
	load	(map),bits
	addq	#4,map
	move	row,from
	move	row,to
	add	distance,to
next_group:
	cmpq	#0,bits
	jr	eq,.clear
	move	bits,chosen
	shlq	#28,chosen		; the low four bits, times 4
	shrq	#26,chosen
	load	(r14+chosen),chosen
	shrq	#4,bits
	jump	(chosen)
	nop
.clear:	movei	#32*4,r0
	add	r0,row
	subq	#1,left
	jump	ne,(again)
	nop

	.endif

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop

	.if	!(^^defined FULL)

copy0:	addqt	#16,from
	jump	(resume)
	addqt	#16,to
copy1:	copier	1
copy2:	copier	2
copy3:	copier	3
copy4:	copier	4
copy5:	copier	5
copy6:	copier	6
copy7:	copier	7
copy8:	copier	8
copy9:	copier	9
copy10:	copier	10
copy11:	copier	11
copy12:	copier	12
copy13:	copier	13
copy14:	copier	14
copy15:	copier	15

	.long
copiers:
	dc.l	copy0,copy1,copy2,copy3,copy4,copy5,copy6,copy7
	dc.l	copy8,copy9,copy10,copy11,copy12,copy13,copy14,copy15

	.endif
