; What jagas --emit-source makes of ../divide.s.

G_CTRL		.equ	$F02114

POINTS		.equ	$F03800		; x, depth (above 0), brightness
RESULTS		.equ	$F03C00		; screen x, shade
COUNT		.equ	64

	.gpu
	.org	$F03000

x		.equr	r17
depth		.equr	r18
shade		.equr	r19
point		.equr	r20
result		.equr	r21
left		.equr	r22
again		.equr	r23

	movei	#POINTS,point
	movei	#RESULTS,result
	moveq	#1,left
	shlq	#6,left
	movei	#project,again
project:
	load	(point),x
	addq	#4,point
	shlq	#8,x			; the screen is 256 units from the eye
	load	(point),depth
	abs	x			; sets C if x was negative
	addqt	#4,point

	div	depth,x
	load	(point),shade
	addqt	#4,point
	jr	cc,.signed
	shrq	#4,depth
	neg	x
.signed:
	sub	depth,shade

	store	x,(result)
	addq	#4,result
	sat8	shade
	subq	#1,left
	store	shade,(result)
	jump	ne,(again)
	addqt	#4,result

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
