; The first stage of a BSP renderer: queues groups of faces, the farthest first.
;
; Each stage fits in local RAM with its own tables, and leaves its work in a
; queue in main RAM. The 68000 then loads the next stage, faces.s, over this one.
;
; Many nodes share a plane, so the eye is tested against each plane once, and a
; node finds its answer by index. A node keeps its faces in two groups, one for
; each side, so that same answer culls those that are turned away. A bit for
; each node says whether anything under it can be seen from the eye's cell.

G_CTRL		.equ	$F02114

EYE		.equ	$F03800		; x, y, z, of 16 bits each
VISIBLE		.equ	$F03810		; 128 bits; node 0 is bit 0 of the first long
PLANES		.equ	$F03820		; normal x, y, z in 2.14, and its dot
PLANE_COUNT	.equ	32		; product with a point of the plane
SIDES		.equ	$F03C00		; for each plane, 0 in front or 4 behind
STACK		.equ	$F04000		; grows down, by 8 bytes for each level

; A node takes 32 bytes: its plane's number times 4; its children in front and
; behind, by number; its groups that face the front and the back. Node 0 stands
; for no node, and is never visible. A group is 0 if it is empty.
NODES		.equ	$100000
CHILDREN	.equ	4
GROUPS		.equ	12
ROOT		.equ	1
QUEUE		.equ	$140000		; groups, and then 0

	.gpu
	.org	$F03000

eye_x		.equr	r2
eye_y		.equr	r3
eye_z		.equr	r4
plane_x		.equr	r5
plane_y		.equr	r6
plane_z		.equr	r7
distance	.equr	r8
side		.equr	r9
node		.equr	r10
record		.equr	r11
group		.equr	r12
part		.equr	r13
left		.equr	r16
table		.equr	r17
stack		.equr	r18
queue		.equr	r19
nodes		.equr	r20
to_visit	.equr	r21
to_return	.equr	r22

	.macro	push	rn
	subqt	#4,stack
	store	\rn,(stack)
	.endm

	.macro	pop	rn
	load	(stack),\rn
	addqt	#4,stack
	.endm

	movei	#EYE,r14
	load	(r14),eye_x
	load	(r14+1),eye_y
	load	(r14+2),eye_z
	movei	#PLANES,r14
	movei	#SIDES,table
	movei	#PLANE_COUNT,left
	movei	#classify,to_visit
classify:
	load	(r14),plane_x
	load	(r14+1),plane_y
	load	(r14+2),plane_z
	load	(r14+3),distance
	addq	#16,r14
	imultn	eye_x,plane_x
	imacn	eye_y,plane_y
	imacn	eye_z,plane_z
	resmac	side
	sub	distance,side
	shrq	#31,side
	shlq	#2,side
	store	side,(table)
	addq	#4,table
	subq	#1,left
	jump	ne,(to_visit)
	nop

	movei	#VISIBLE,r14
	movei	#SIDES,r15
	movei	#STACK,stack
	movei	#QUEUE,queue
	movei	#NODES,nodes
	movei	#visit,to_visit
	movei	#return,to_return
	moveq	#ROOT,node
	moveq	#0,left			; the nodes on the stack

; Go down the far side, and keep each node's group and near child for later.
visit:	move	node,part
	shrq	#5,part
	shlq	#2,part
	load	(r14+part),part
	ror	node,part		; rotates by the low five bits
	btst	#0,part
	jump	eq,(to_return)
	nop
	move	node,record
	shlq	#5,record
	add	nodes,record
	load	(record),side
	load	(r15+side),side
	add	side,record
	addq	#CHILDREN,record
	load	(record),node		; on the eye's side
	addq	#GROUPS-CHILDREN,record
	load	(record),group		; facing the eye
	push	node
	push	group
	addq	#1,left
	subq	#GROUPS-CHILDREN-4,record
	sub	side,record		; from the one child to the other
	sub	side,record
	load	(record),node
	jump	(to_visit)
	nop

return:	subq	#1,left
	jr	mi,.done
	nop
	pop	group
	pop	node
	cmpq	#0,group
	jump	eq,(to_visit)
	nop
	store	group,(queue)
	addq	#4,queue
	jump	(to_visit)
	nop

.done:	moveq	#0,group
	store	group,(queue)

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
