; The address of FLAGS goes through memory at an unknown place, and then switches banks.
CTRL equ $F02114
FLAGS equ $F02100
LOCAL equ $F03800
	.gpu
	.org $F03000
	movei #LOCAL,r31
	movei #$3FC,r8
	and r6,r8
	add r8,r31
	movei #FLAGS,r1
	store r1,(r31)
	moveq #5,r6
	add r2,r3
	nop
	add r3,r4
	nop
	add r4,r5
	load (r31),r7
	movei #$4000,r11
	store r11,(r7)
	nop
	nop
	moveq #5,r6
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
