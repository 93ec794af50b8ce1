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

	moveq	#0,r1
	moveq	#1,left
	shlq	#6,left
	movei	#project,again
	movei	#POINTS,point
	move	point,result
	.assert	RESULTS = $F03C00	; the code is optimized for this value
	bset	#10,result
	.assert	COUNT = 64	; the code is optimized for this value
project:
	load	(point),x
	addq	#4,point
	shlq	#8,x			; the screen is 256 units from the eye
	load	(point),depth
	abs	x			; sets C if x was negative
	addqt	#4,point

	div	depth,x
	jr	cc,.signed
	load	(point),shade
	neg	x
.signed:
	shrq	#4,depth
	addq	#4,point
	sub	depth,shade
	sat8	shade

	store	x,(result)
	addq	#4,result
	subq	#1,left
	store	shade,(result)
	jump	ne,(again)
	addqt	#4,result

	movei	#G_CTRL,r0		; stop
	store	r1,(r0)
	nop
	nop
	dc.w	$E400,$E400,$E400,$E400	; padding
