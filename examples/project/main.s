; The 68000's part: loads the GPU, sleeps until it has finished, and turns the
; screen green if the last root is right, or else red.
;
; A 68000 that polls takes the bus from the GPU at every turn of its loop. One
; that is stopped takes none.

	.include "project.inc"
	.extern	roots_code,roots_end

STACK		.equ	$200000
STOP_LIST	.equ	$1000		; an object list that shows nothing
RGB_MODE	.equ	$6C7		; 16-bit RGB, with the background colour
GREEN		.equ	$003F
RED		.equ	$F800
LAST_ROOT	.equ	4087		; the root of 255, in 8.8

	.68000
	.text

start::	move.w	#$2700,sr		; no interrupt may come before the stop
	move.l	#$00070007,G_END	; big-endian
	lea	STACK,sp

	clr.l	STOP_LIST		; the video timing is the boot ROM's
	move.l	#4,STOP_LIST+4
	move.l	#STOP_LIST<<16,OLP	; OLP has its halves exchanged
	move.w	#RGB_MODE,VMODE

	moveq	#0,d0
	move.l	d0,G_FLAGS
	lea	roots_code,a0
	lea	G_RAM,a1
.copy:	move.l	(a0)+,(a1)+
	cmpa.l	#roots_end,a0
	bcs.s	.copy

	move.l	#gpu_done,LEVEL0.w
	move.w	#C_GPUCLR|C_GPUENA,INT1
	move.l	#G_RAM,G_PC
	move.l	#GPUGO,G_CTRL
	stop	#$2000

	move.w	#GREEN,d0
	cmpi.w	#LAST_ROOT,TABLE+((ROOTS-1)*2)
	beq.s	.show
	move.w	#RED,d0
.show:	move.w	d0,BG
.rest:	stop	#$2700
	bra.s	.rest

gpu_done:
	move.w	#C_GPUCLR,INT1		; acknowledge it, and take no more
	move.w	#0,INT2			; give the GPU and the blitter their priority back
	rte
