; The GPU's part: fills a table with the square roots of 0, 1, 2 and so on, in
; 8.8, and then wakes the 68000.

	.include "project.inc"

	.68000
	.text
	.phrase
roots_code::				; where the linker puts the code

	.gpu
	.org	G_RAM			; where it runs

number		.equr	r2
rest		.equr	r3
root		.equr	r4
bit		.equr	r5
trial		.equr	r6
table		.equr	r7
count		.equr	r8
again		.equr	r9

	movei	#TABLE,table
	movei	#ROOTS,count
	movei	#next_root,again
	moveq	#0,number
next_root:
	move	number,rest
	shlq	#16,rest
	moveq	#0,root
	movei	#1<<22,bit
.digit:	move	root,trial		; long division, one bit of the root a turn
	add	bit,trial
	shrq	#1,root
	cmp	trial,rest
	jr	cs,.zero
	nop
	sub	trial,rest
	add	bit,root
.zero:	shrq	#2,bit
	jr	ne,.digit
	nop
	storew	root,(table)
	addq	#2,table
	addq	#1,number
	cmp	number,count
	jump	ne,(again)
	nop

	movei	#G_CTRL,r0
	moveq	#CPUINT|GPUGO,r1	; interrupt the 68000
	store	r1,(r0)
	moveq	#0,r1			; stop
	store	r1,(r0)
	nop
	nop

	.68000
	.long
roots_end::
