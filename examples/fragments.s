; Draws horizontal lines of 8-bit pixels with code that patches itself.
;
; A row has one fragment of code for each of its longs, all of one size, so the
; fragment for any pixel is found by arithmetic. A line enters the run after its
; first long. The fragment of its last long is overwritten with a jump to a
; trampoline, which writes that long under a mask and repairs the fragment. No
; count is kept, and no jump is taken in between.
;
; The optimizer must leave the fragments as they are, and says why:
;
;	jagas --diff fragments.s

G_CTRL		.equ	$F02114

LINES		.equ	$F03800		; first x, last x, and the colour in all four
COUNT		.equ	32		; bytes; one line for each row
SCREEN		.equ	$100000
WIDTH		.equ	128

	.gpu
	.org	$F03000

first		.equr	r2
last		.equr	r3
colour		.equr	r4
pixels		.equr	r5		; the address of the next long
head_mask	.equr	r6
tail_mask	.equr	r7
part		.equr	r8
old		.equr	r9
patch		.equr	r10		; the address of the patched fragment
saved		.equr	r11		; and what it held
exit		.equr	r12		; what it holds now
run		.equr	r13
trampoline	.equr	r16
line		.equr	r17
row		.equr	r18
left		.equr	r19
again		.equr	r20

; Keeps the pixels of the long that are not under the mask.
	.macro	blend	mask
	load	(pixels),old
	move	colour,part
	xor	old,part
	and	\mask,part
	xor	part,old
	store	old,(pixels)
	.endm

; Shifts `mask` right by the place of pixel x in its long, and leaves in x the
; offset of that long, which is also the offset of its fragment.
	.macro	locate	x,mask
	moveq	#3,part
	and	\x,part
	sub	part,\x
	shlq	#3,part
	sh	part,\mask
	.endm

	movei	#exit_fragment,part
	load	(part),exit
	movei	#fragments,run
	movei	#finish,trampoline
	movei	#LINES,line
	movei	#SCREEN,row
	movei	#COUNT,left
	movei	#draw,again
draw:
	load	(line),first
	addq	#4,line
	load	(line),last
	addq	#4,line
	load	(line),colour
	addq	#4,line
	movei	#$FFFFFFFF,head_mask
	locate	first,head_mask
	movei	#$00FFFFFF,tail_mask
	locate	last,tail_mask
	not	tail_mask

	move	run,patch
	add	last,patch
	load	(patch),saved
	store	exit,(patch)
	move	row,pixels
	add	first,pixels
	cmp	first,last
	jr	ne,.several
	nop
	and	head_mask,tail_mask	; the line lies within one long
	jump	(trampoline)
	nop
.several:
	blend	head_mask
	addq	#4,pixels
	add	run,first
	addq	#4,first
	jump	(first)
	nop

finish:	blend	tail_mask
	store	saved,(patch)
	movei	#WIDTH,part
	add	part,row
	subq	#1,left
	jump	ne,(again)
	nop

	movei	#G_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop

; Local RAM is written a long at a time, so that is the size of a fragment.
	.long
fragments:
	.rept	WIDTH/4
	store	colour,(pixels)
	addqt	#4,pixels
	.endr
exit_fragment:
	jump	(trampoline)
	nop
