// Package machine executes the machine code of sm_20, sm_21 and sm_30.
//
// [Load] decodes each word once and lowers it to steps on slots. A slot is a
// register, an immediate or a word of a constant bank, across the 32 lanes of a
// warp. Only the low half of a register's lane counts. A predicate is a mask.
//
// As on the chip, lanes that part at a branch meet again only where the code
// says so: SSY, PBK, PCNT and CAL each open a token, and .S, BRK, CONT and RET
// wait at it for the other lanes. Unlike the chip, a barrier counts threads
// and not warps, so that one which a thread never reaches can be reported.
package machine
