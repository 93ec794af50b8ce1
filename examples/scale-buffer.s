; Shrinks an image of 8-bit intensities to half its width and height.
;
; Each output pixel is the mean of four. The sums of the upper row wait in a
; buffer in GPU RAM, so that main RAM is read straight through and not two rows
; by turns. The result is written in phrases, eight pixels to a store.

G_CTRL		.equ	$F02114
G_HIDATA	.equ	$F02118

SOURCE		.equ	$100000
TARGET		.equ	$180000
BUFFER		.equ	$F03800
WIDTH		.equ	128		; of the source; a multiple of 16
HEIGHT		.equ	32

	.gpu
	.org	$F03000

part		.equr	r2
sums		.equr	r3
first		.equr	r4		; the two longs of a phrase
second		.equr	r5
mask		.equr	r6
source		.equr	r7
buffer		.equr	r8
target		.equr	r9
hidata		.equr	r10
left		.equr	r11
rows		.equr	r12
next_phrase	.equr	r13
next_row	.equr	r16

; Reads four pixels, and leaves the sum of each pair in one half of `rn`.
	.macro	pairs	rn
	load	(source),part
	addq	#4,source
	move	part,\rn
	and	mask,\rn
	shrq	#8,part
	and	mask,part
	add	part,\rn
	.endm

; Adds the sums from the row above, and leaves two pixels in the top half.
	.macro	means	rn
	pairs	\rn
	load	(buffer),part
	addq	#4,buffer
	add	part,\rn
	shrq	#2,\rn
	and	mask,\rn
	move	\rn,part		; 00AA00BB becomes AABB0000
	shrq	#8,part
	or	part,\rn
	shlq	#16,\rn
	.endm

	.macro	four	rn
	means	\rn
	means	sums
	shrq	#16,sums
	or	sums,\rn
	.endm

	movei	#$00FF00FF,mask
	movei	#G_HIDATA,hidata
	movei	#SOURCE,source
	movei	#TARGET,target
	movei	#HEIGHT/2,rows
	movei	#shrink,next_row
	movei	#lower_row,next_phrase
shrink:
	movei	#BUFFER,buffer
	movei	#WIDTH/4,left
upper_row:
	pairs	sums
	store	sums,(buffer)
	addq	#4,buffer
	subq	#1,left
	jr	ne,upper_row
	nop

	movei	#BUFFER,buffer
	movei	#WIDTH/16,left
lower_row:
	four	first
	four	second
; The loads above have waited for the last storep, so HIDATA is free. None may
; come between these two, since any load from main RAM overwrites it.
	store	first,(hidata)
	storep	second,(target)
	addq	#8,target
	subq	#1,left
	jump	ne,(next_phrase)
	nop

	subq	#1,rows
	jump	ne,(next_row)
	nop

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
