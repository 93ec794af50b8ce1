; A table holds the label of a movei, whose immediate is patched at that address plus 2.
CTRL equ $F02114
FLAGS equ $F02100
LOCAL equ $F03800
	.gpu
	.org $F03000
	movei #tab,r14
	load (r14),r7
	addq #2,r7
	store r2,(r7)
	movei #go,r9
	jump (r9)
	nop
	.long
tab:	dc.l m
go:
	nop
m:
	movei #0,r5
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
