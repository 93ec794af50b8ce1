; The second stage of a BSP renderer: turns the queue that walk.s left into a
; list of triangles to draw, in the same order.
;
; The projected vertices fill the local RAM that the walk needed for its planes
; and its stack.

G_CTRL		.equ	$F02114

VERTICES	.equ	$F03800		; 256 of y:x on the screen
FACES		.equ	$120000		; a colour and three vertex numbers, a byte each
QUEUE		.equ	$140000		; count:first face of each group, and then 0
TRIANGLES	.equ	$160000		; a colour and three y:x, and at the end -1

	.gpu
	.org	$F03000

group		.equr	r2
left		.equr	r3
face		.equr	r4
fields		.equr	r5
value		.equr	r6
queue		.equr	r7
faces		.equr	r8
out		.equr	r9
byte		.equr	r10
next_group	.equr	r11
next_face	.equr	r12
finish		.equr	r13

	.macro	field			; the next byte of the face, from the top
	rorq	#24,fields
	move	fields,value
	and	byte,value
	.endm

	.macro	put
	store	value,(out)
	addq	#4,out
	.endm

	.macro	corner
	field
	shlq	#2,value
	load	(r14+value),value
	put
	.endm

	movei	#VERTICES,r14
	movei	#FACES,faces
	movei	#QUEUE,queue
	movei	#TRIANGLES,out
	movei	#$FF,byte
	movei	#expand,next_group
	movei	#triangle,next_face
	movei	#done,finish
expand:	load	(queue),group
	addq	#4,queue
	move	group,left
	shrq	#16,left
	jump	eq,(finish)
	nop
	move	group,face
	shlq	#16,face
	shrq	#14,face
	add	faces,face
triangle:
	load	(face),fields
	addq	#4,face
	field
	put
	corner
	corner
	corner
	subq	#1,left
	jump	ne,(next_face)
	nop
	jump	(next_group)
	nop

done:	movei	#-1,value
	store	value,(out)

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
