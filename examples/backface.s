; Lists the faces of a model that are turned towards the viewer.
;
; Each face has a stored normal. The caller turns the view vector into the
; model's space once, so that a face costs one dot product and no vertex of a
; hidden face is ever transformed. One vector for all faces is exact for a
; parallel projection, and close for a small or distant model.
;
; The budget makes jagas --lint fail if an edit slows the loop down.

G_CTRL		.equ	$F02114

VIEW		.equ	$F03800		; x, y, z in 2.14, away from the viewer
NORMALS		.equ	$F03810		; x:y in one long, z in the next; 2.14
VISIBLE		.equ	$F03C00		; face numbers, and then -1
FACES		.equ	96

	.gpu
	.org	$F03000

view_x		.equr	r2
view_y		.equr	r3
view_z		.equr	r4
nx		.equr	r5
ny		.equr	r6
nzed		.equr	r7
dot		.equr	r8
normal		.equr	r9
list		.equr	r10
face		.equr	r11
faces		.equr	r12
again		.equr	r13

	movei	#VIEW,r14
	load	(r14),view_x
	load	(r14+1),view_y
	load	(r14+2),view_z
	movei	#NORMALS,normal
	movei	#VISIBLE,list
	movei	#FACES,faces
	movei	#cull,again
	moveq	#0,face
cull:					; jagas: budget 32
	load	(normal),ny
	addq	#4,normal
	load	(normal),nzed
	addq	#4,normal
	move	ny,nx
	shrq	#16,nx

	imultn	view_x,nx		; the multiplier reads the low halves only
	imacn	view_y,ny
	imacn	view_z,nzed
	resmac	dot

	cmpq	#0,dot
	jr	pl,.hidden
	nop
	store	face,(list)
	addq	#4,list
.hidden:
	addq	#1,face
	cmp	face,faces
	jump	ne,(again)
	nop

	movei	#-1,face
	store	face,(list)

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
