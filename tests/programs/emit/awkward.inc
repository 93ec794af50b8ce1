	OR	R1,count
	MOVEI	#.limit,R12
	.if 1
	NEG	R12
	.end
	.endif
