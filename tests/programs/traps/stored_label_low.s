; The low bits of a label's address are part of the result.
CTRL equ $F02114
FLAGS equ $F02100
LOCAL equ $F03800
	.gpu
	.org $F03000
	movei #x,r1
	add r2,r3
	nop
	add r3,r4
	nop
	add r4,r5
x:
	moveq #31,r7
	and r1,r7
	cmp r0,r1
	movei #CTRL,r28
	moveq #0,r29
	store r29,(r28)
	nop
	nop
