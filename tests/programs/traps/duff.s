; The jump counts back from a label, into code that has none.
CTRL equ $F02114
FLAGS equ $F02100
LOCAL equ $F03800
	.gpu
	.org $F03000
	movei #end,r9
	moveq #6,r8
	and r2,r8
	add r2,r3
	nop
	add r3,r4
	nop
	add r4,r5
	sub r8,r9
	jump (r9)
	nop
	add r3,r4
	nop
	add r4,r5
	add r5,r6
end:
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
