; The routine reads a long from behind its call, and returns past it.
CTRL equ $F02114
FLAGS equ $F02100
LOCAL equ $F03800
	.gpu
	.org $F03000
	movei #f,r10
	add r2,r3
	nop
	add r3,r4
	nop
	add r4,r5
	nop
	nop
	move pc,r20
	jump (r10)
	addqt #6,r20
	dc.l $12345678
	add r2,r3
	nop
	add r3,r4
	nop
	add r4,r5
	cmp r0,r1
	movei #CTRL,r28
	moveq #0,r29
	store r29,(r28)
	nop
	nop
f:
	load (r20),r7
	addq #4,r20
	jump (r20)
	nop
