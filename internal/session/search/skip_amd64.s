#include "textflag.h"

// BROADCAST fills a vector with the byte in AX.
#define BROADCAST(V) \
	IMULL  $0x01010101, AX; \
	MOVD   AX, V; \
	PSHUFD $0, V, V

// PAIRS sets a bit of BITS for each of the 16 positions from AX+OFFSET that has both bytes.
#define PAIRS(OFFSET, BITS) \
	MOVOU    OFFSET(SI)(AX*1), X3; \
	MOVOU    OFFSET(DI)(AX*1), X4; \
	POR      X2, X3; \
	POR      X2, X4; \
	PCMPEQB  X0, X3; \
	PCMPEQB  X1, X4; \
	PAND     X4, X3; \
	PMOVMSKB X3, BITS

// func skipVectors(firsts, lasts []byte, first, last, fold byte) int
TEXT ·skipVectors(SB), NOSPLIT, $0-64
	MOVBLZX first+48(FP), AX
	BROADCAST(X0)
	MOVBLZX last+49(FP), AX
	BROADCAST(X1)
	MOVBLZX fold+50(FP), AX
	BROADCAST(X2)
	MOVQ    firsts_base+0(FP), SI
	MOVQ    lasts_base+24(FP), DI
	MOVQ    firsts_len+8(FP), CX
	SUBQ    $32, CX
	MOVQ    $-32, AX

next:
	ADDQ $32, AX
	CMPQ AX, CX
	JGT  done
	PAIRS(0, BX)
	PAIRS(16, DX)
	SHLL $16, DX
	ORL  DX, BX
	JZ   next
	BSFL BX, BX
	ADDQ BX, AX

done:
	MOVQ AX, ret+56(FP)
	RET
