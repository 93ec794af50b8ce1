; Mixes four looping voices on the DSP, while an interrupt plays the result.
;
; The mixer runs in bank 1 and fills a ring of samples. The I2S interrupt, in
; bank 0, takes one sample from the ring to the DACs. Each side writes only its
; own count, and reads the other's across the banks, so neither needs a lock.
; The caller has set up the serial clock. At about 44 kHz:
;
;	jagas --run --interrupt=1:600 --log-devices mixer.s

D_FLAGS		.equ	$F1A100
D_CTRL		.equ	$F1A114
L_I2S		.equ	$F1A148
R_I2S		.equ	$F1A14C
D_I2SENA	.equ	$0020		; D_FLAGS
REGPAGE		.equ	$4000
IMASK_BIT	.equ	3
I2SCLR_BIT	.equ	10

; A voice: the address of 256 signed samples, a long each; its phase and its
; step, in 8.24; its volume, where 256 is full.
VOICES		.equ	$F1B800
VOICE_COUNT	.equ	4
RING		.equ	$F1B900		; 256 samples
STACK		.equ	$F1BE00
	.if	!(^^defined SAMPLES)
SAMPLES		.equ	200		; how many to play
	.endif

	.dsp
	.org	$F1B000

mixed		.equr	r2		; bank 1
sum		.equr	r3
wave		.equr	r4
phase		.equr	r5
step		.equr	r6
volume		.equr	r7
sample		.equr	r8
voices		.equr	r9
part		.equr	r10
ring		.equr	r11
total		.equr	r12
next_sample	.equr	r16
next_voice	.equr	r17
played		.equr	r24		; bank 0
output		.equr	r25
place		.equr	r26
saved_flags	.equr	r27
resume		.equr	r28

; Turns a count of samples into an offset in the ring.
	.macro	wrap	rn
	shlq	#24,\rn
	shrq	#22,\rn
	.endm

	movei	#start,r0		; vector 0, where the 68000 starts the DSP
	jump	(r0)
	nop
	.rept	3
	nop
	.endr

	movei	#play,r30		; vector 1: I2S
	jump	(r30)
	nop
	.rept	3
	nop
	.endr

play:	movei	#D_FLAGS,r30
	load	(r30),saved_flags
	movefa	mixed,place
	cmp	played,place
	jr	ne,.ready
	nop
	movei	#.leave,place		; the ring is empty: hold the last sample
	jump	(place)
	nop
.ready:	move	played,output
	wrap	output
	movei	#RING,place
	add	output,place
	load	(place),output
	addq	#1,played
	movei	#L_I2S,place
	store	output,(place)
	addq	#R_I2S-L_I2S,place
	store	output,(place)
.leave:	bclr	#IMASK_BIT,saved_flags
	bset	#I2SCLR_BIT,saved_flags
	load	(r31),resume
	addq	#4,r31
	addq	#2,resume
	jump	(resume)
	store	saved_flags,(r30)

start:	movei	#STACK,r31
	moveq	#0,played
	moveta	played,mixed
	movei	#D_FLAGS,r0
	movei	#REGPAGE|D_I2SENA,r1
	store	r1,(r0)
	nop
	nop
	movei	#RING,ring
	movei	#SAMPLES,total
	movei	#mix,next_sample
	movei	#voice,next_voice

mix:	movei	#VOICES,r14
	moveq	#VOICE_COUNT,voices
	moveq	#0,sum
voice:	load	(r14),wave
	load	(r14+1),phase
	load	(r14+2),step
	load	(r14+3),volume
	move	phase,part
	shrq	#24,part
	shlq	#2,part
	add	part,wave
	load	(wave),sample
	imult	volume,sample
	add	sample,sum
	add	step,phase
	store	phase,(r14+1)
	addq	#16,r14
	subq	#1,voices
	jump	ne,(next_voice)
	nop
	sharq	#8,sum
	sat16s	sum

.full:	movefa	played,part		; wait while 256 samples are unplayed
	neg	part
	add	mixed,part
	btst	#8,part
	jr	ne,.full
	nop
	move	mixed,part
	wrap	part
	add	ring,part
	store	sum,(part)
	addq	#1,mixed		; only now may the interrupt take it
	cmp	mixed,total
	jump	ne,(next_sample)
	nop

drain::	movefa	played,part
	cmp	part,total
	jr	ne,drain
	nop

	movei	#D_CTRL,r0		; stop
	moveq	#0,r1
	store	r1,(r0)
	nop
	nop
