; Everything that makes an instruction's text mean something else on another line.
	.macro	SCALE it,by
	.if	\?by
	shlq	#\by,\it
	.else
	add	\it,\it
	.exitm
	.endif
	addq	#1,\it
	.endm

	.macro	WAIT it
.poll\~:	load	(\it),r0	; until it is done
	btst	#0,r0
	jr	eq,.poll\~
	nop
	SCALE	\it
	.endm

	.extern	elsewhere
	.gpu
	.org	$F03000
count	.equr	r5
step	set	2
ready	.ccdef	1
first::	movei	#.done,r1	; a local label
	movei	#elsewhere+4,r2
	moveq	#step,count
step	set	step+3
	movei	#second+step,r3
	WAIT	r2
.again:	subq	#1,count
	jr	ready,.again
	movei	#*+10,r4	; gets a nop in front
	rolq	#step,r4
.done:
second:	load	(r14+0),r6
	.equrundef count
count	.equr	r7
	store	count,(r15+step)
	movei	#.done-second,r8
	jr	*+6
	SCALE	count,3
	.iif	step>4, addqt #step*2,count
.done:
	.rept	2
.pass\~:	movei	#.pass\~,r9
	WAIT	r9
step	set	step+1
	.endr
!	moveta	r1,count
	.if	0
	this is not assembled
	.endif
.limit	.equ	12
third:	cmpq	#-3,r3
.limit	.equ	7
	movei	#.limit+table,r10
	include	"awkward.inc"
	jump	(r10)
	move	pc,r11
	.long
table:	dc.l	first,*
	.68000
	.text
	.gpu
loose:	movei	#.there,r0	; with no origin, this is relocated
	movei	#*,r1
	add	r0,r1
.there:	sub	r0,r1
last:	jump	(r0)
	nop
	.end
What follows the end is kept.
