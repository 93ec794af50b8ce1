; A routine lies behind the stop. Started there, it returns into the loop once more.
; check: run resume
; check: pipeline
	.gpu
	.org $F03000
	movei #$4000,r5
	movei #routine,r20
	movei #again,r22
	moveq #6,r9
	moveq #3,r2
again:
	move pc,r21
	jump (r20)
	addqt #6,r21
	store r2,(r5)
	addq #4,r5
	subq #1,r9
	jump pl,(r22)
	nop
	movei #$F02114,r0
	moveq #0,r1
	store r1,(r0)
	nop
	nop
routine:
	add r2,r2
	addq #1,r2
	jump (r21)
	nop
