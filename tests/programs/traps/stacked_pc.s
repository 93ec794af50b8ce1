; The routine saves a move pc on a stack, and steps it to the return point itself.
CTRL equ $F02114
FLAGS equ $F02100
LOCAL equ $F03800
	.gpu
	.org $F03000
	movei #LOCAL+64,r31
	movei #f,r10
	move pc,r20
	jump (r10)
	nop
	add r2,r3
	nop
	add r3,r4
	nop
	add r4,r5
	move pc,r20
	jump (r10)
	nop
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
	subq #4,r31
	store r20,(r31)
	not r2
	load (r31),r21
	addq #4,r31
	addq #6,r21
	jump (r21)
	nop
