; The address of the patched long goes through memory at an unknown place.
CTRL equ $F02114
FLAGS equ $F02100
LOCAL equ $F03800
	.gpu
	.org $F03000
	movei #LOCAL,r31
	movei #$3FC,r8
	and r6,r8
	add r8,r31
	movei #step,r1
	store r1,(r31)
	add r2,r3
	nop
	add r3,r4
	nop
	add r4,r5
	load (r31),r7
	movei #$1064E400,r11
	store r11,(r7)
	movei #go,r9
	jump (r9)
	nop
	.long
go:
	nop
	nop
step:
	add r3,r4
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
