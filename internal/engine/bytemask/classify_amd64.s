#include "textflag.h"

// column gives the bit that stands for the high four bits of an ASCII character, and none for any other byte.
DATA  column<>+0(SB)/8, $0x8040201008040201
DATA  column<>+8(SB)/8, $0
GLOBL column<>(SB), RODATA|NOPTR, $16

DATA  lowBits<>+0(SB)/1, $0x0f
GLOBL lowBits<>(SB), RODATA|NOPTR, $1

// HALF sets a bit in INTO for each of 32 bytes whose row, in Y6, lacks its column.
#define HALF(BYTES, COLUMNS, INTO) \
	VPSHUFB   BYTES, Y6, Y7;   \
	VPAND     COLUMNS, Y7, Y7; \
	VPCMPEQB  Y7, Y5, Y7;      \
	VPMOVMSKB Y7, INTO

// SET stores the mask of the Nth set.
#define SET(N) \
	VBROADCASTI128 (N*16)(BX), Y6; \
	HALF(Y0, Y2, AX);              \
	HALF(Y1, Y3, CX);              \
	SHLQ           $32, CX;        \
	ORQ            CX, AX;         \
	NOTQ           AX;             \
	MOVQ           AX, (N*8)(DI)

// func classifyVectors(block *[Block]byte, rows *[Sets][16]byte, masks *Masks)
TEXT ·classifyVectors(SB), NOSPLIT, $0-24
	MOVQ           block+0(FP), SI
	MOVQ           rows+8(FP), BX
	MOVQ           masks+16(FP), DI
	VMOVDQU        (SI), Y0
	VMOVDQU        32(SI), Y1
	VPBROADCASTB   lowBits<>(SB), Y4
	VBROADCASTI128 column<>(SB), Y6
	VPSRLW         $4, Y0, Y2
	VPSRLW         $4, Y1, Y3
	VPAND          Y4, Y2, Y2
	VPAND          Y4, Y3, Y3
	VPSHUFB        Y2, Y6, Y2
	VPSHUFB        Y3, Y6, Y3
	VPXOR          Y5, Y5, Y5
	SET(0)
	SET(1)
	SET(2)
	SET(3)
	VZEROUPPER
	RET
