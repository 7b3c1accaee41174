#include "textflag.h"

// VECTOR is a constant of 32 bytes, whose halves are alike.
#define VECTOR(NAME, LOW, HIGH) \
	DATA  NAME<>+0(SB)/8, LOW; \
	DATA  NAME<>+8(SB)/8, HIGH; \
	DATA  NAME<>+16(SB)/8, LOW; \
	DATA  NAME<>+24(SB)/8, HIGH; \
	GLOBL NAME<>(SB), RODATA|NOPTR, $32

VECTOR(backslash, $0x5c5c5c5c5c5c5c5c, $0x5c5c5c5c5c5c5c5c)
VECTOR(quote, $0x2222222222222222, $0x2222222222222222)
VECTOR(lastControl, $0x1f1f1f1f1f1f1f1f, $0x1f1f1f1f1f1f1f1f)

// letters has r, t, a backslash and n, each at the position that its low four bits give.
VECTOR(letters, $0x8080807480728080, $0x806e805c80808080)

// MASK gathers the results of two comparisons, in Y2 and Y3, as 64 bits.
#define MASK(INTO) \
	VPMOVMSKB Y2, INTO; \
	VPMOVMSKB Y3, CX;   \
	SHLQ      $32, CX;  \
	ORQ       CX, INTO

// func runVectors(data []byte) (length, escapes int)
TEXT ·runVectors(SB), NOSPLIT, $0-40
	MOVQ    data_base+0(FP), SI
	MOVQ    data_len+8(FP), DI
	SUBQ    $64, DI
	XORL    AX, AX                   // the block's offset
	XORL    R8, R8                   // escapes that were begun
	XORL    R9, R9                   // 1 if the block's first byte is escaped
	MOVQ    $0xaaaaaaaaaaaaaaaa, R13
	VMOVDQU letters<>(SB), Y4

block:
	CMPQ     AX, DI
	JGT      done
	VMOVDQU  (SI)(AX*1), Y0
	VMOVDQU  32(SI)(AX*1), Y1
	VPCMPEQB backslash<>(SB), Y0, Y2
	VPCMPEQB backslash<>(SB), Y1, Y3
	MASK(BX)                            // backslashes
	VPCMPEQB quote<>(SB), Y0, Y5
	VPCMPEQB quote<>(SB), Y1, Y6
	VPMINUB  lastControl<>(SB), Y0, Y2
	VPMINUB  lastControl<>(SB), Y1, Y3
	VPCMPEQB Y2, Y0, Y2
	VPCMPEQB Y3, Y1, Y3
	VPOR     Y5, Y2, Y2
	VPOR     Y6, Y3, Y3
	MASK(R10)                           // quotes and control characters
	VPSHUFB  Y0, Y4, Y2
	VPSHUFB  Y1, Y4, Y3
	VPCMPEQB Y2, Y0, Y2
	VPCMPEQB Y3, Y1, Y3
	VPOR     Y5, Y2, Y2
	VPOR     Y6, Y3, Y3
	MASK(R12)                           // bytes that may follow a backslash here

	// In a row of backslashes every other one escapes. The borrow of a subtraction runs through each
	// row, and leaves in DX the backslashes that escape and the byte after a row of odd length.
	ANDNQ BX, R9, CX
	LEAQ  (CX)(CX*1), DX
	ORQ   R13, DX
	SUBQ  CX, DX
	XORQ  R13, DX
	ORQ   BX, R9
	XORQ  DX, R9         // bytes that are escaped
	ANDQ  BX, DX         // backslashes that escape

	ANDNQ R10, R9, R11
	ANDNQ R9, R12, R12
	ORQ   R12, R11     // where the run has to stop
	JNZ   stop

	POPCNTQ DX, CX
	ADDQ    CX, R8
	MOVQ    DX, R9
	SHRQ    $63, R9
	ADDQ    $64, AX
	JMP     block

stop:
	TZCNTQ  R11, CX
	BZHIQ   CX, DX, DX
	POPCNTQ DX, DX
	ADDQ    DX, R8
	ADDQ    CX, AX
	SHRQ    CX, R9
	ANDL    $1, R9

done:
	// An escape that was begun and not finished is left to the caller.
	SUBQ R9, AX
	SUBQ R9, R8
	MOVQ AX, length+24(FP)
	MOVQ R8, escapes+32(FP)
	VZEROUPPER
	RET
