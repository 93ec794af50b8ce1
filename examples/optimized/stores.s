; What jagas --emit-source makes of ../stores.s.

G_CTRL		.equ	$F02114
BLITTER		.equ	$F02200
A1_PIXEL	.equ	3		; registers, in longs from BLITTER
A1_STEP		.equ	4
B_CMD		.equ	14
B_COUNT		.equ	15
B_PATD		.equ	26
UPDA1		.equ	$00200		; command: add A1_STEP after each row
PATDSEL		.equ	$10000		; command: write the pattern

; The caller has pointed A1 at the screen, in pixel mode.
BOXES		.equ	$F03800		; y:x, height:width, colour
COUNT		.equ	32

	.gpu
	.org	$F03000

corner		.equr	r16
colour		.equr	r17
extent		.equr	r18
step		.equr	r19
status		.equr	r20
box		.equr	r21
command		.equr	r22
left		.equr	r23
routine		.equr	r24
back		.equr	r25
link		.equr	r8		; in the other bank

	movei	#BLITTER,r14
	movei	#PATDSEL|UPDA1,command
	movei	#BOXES,box
	moveq	#31,left
	.assert	COUNT = 32	; the code is optimized for this value
	addqt	#1,left
	movei	#fill,routine
	movei	#.filled,back
	moveta	back,link
.next:	load	(box),corner
	addq	#4,box
	load	(box),extent
	addq	#4,box
	load	(box),colour
	addq	#4,box
	jump	(routine)
	nop
	dc.w	$E400	; padding
.filled:
	subq	#1,left
	jr	ne,.next
	nop

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop

fill:	move	extent,step		; one row down, and back by the width
	neg	step
	shlq	#16,step
	addq	#1,step
	rorq	#16,step
.busy:	load	(r14+B_CMD),status
	btst	#0,status
	jr	eq,.busy
	nop
	store	corner,(r14+A1_PIXEL)
	store	step,(r14+A1_STEP)
	movefa	link,back
	store	colour,(r14+B_PATD)
	store	extent,(r14+B_COUNT)
	jump	(back)
	store	command,(r14+B_CMD)
	dc.w	$E400	; padding
