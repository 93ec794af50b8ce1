; What the 68000 and the GPU agree on, and the hardware that they use.

TABLE		.equ	$100000		; a word for each root
ROOTS		.equ	256

LEVEL0		.equ	$100		; the vector of Tom's interrupts
OLP		.equ	$F00020
VMODE		.equ	$F00028
BG		.equ	$F00058
INT1		.equ	$F000E0
INT2		.equ	$F000E2
G_FLAGS		.equ	$F02100
G_END		.equ	$F0210C
G_PC		.equ	$F02110
G_CTRL		.equ	$F02114
G_RAM		.equ	$F03000

C_GPUENA	.equ	$0002		; INT1
C_GPUCLR	.equ	$0200
GPUGO		.equ	1		; G_CTRL
CPUINT		.equ	2
