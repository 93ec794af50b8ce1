; Projects points onto the screen, and dims them with distance.
;
; div is unsigned, so the usual idiom divides the magnitude and then negates
; the quotient once or twice. Both paths then wait for the divider, although a
; positive quotient needs no negation and the shading needs no quotient. See
; what jagas makes of it:
;
;	jagas --diff divide.s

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
	movei	#COUNT,left
	movei	#project,again
project:
	load	(point),x
	addq	#4,point
	load	(point),depth
	addq	#4,point
	shlq	#8,x			; the screen is 256 units from the eye

	abs	x			; sets C if x was negative
	div	depth,x
	jr	cs,.signed
	neg	x
	neg	x
.signed:
	load	(point),shade
	addq	#4,point
	shrq	#4,depth
	sub	depth,shade
	sat8	shade

	store	x,(result)
	addq	#4,result
	store	shade,(result)
	addq	#4,result
	subq	#1,left
	jump	ne,(again)
	nop

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
