/* What LLVM IR's instructions do. */
#include "isa/il/llvm.h"

const Description llvm_descriptions[] = {
    /* Control */
    {"br", "Jumps to a block; with a condition, to the first if it is true and else the second."},
    {"switch", "Jumps to the block of the case that equals an integer, or to the default block."},
    {"indirectbr", "Jumps to the block at an address, which must be among those listed."},
    {"ret", "Returns from the function."},
    {"unreachable", "Marks a place that control never reaches; reaching it is undefined."},
    {"call", "Calls a function, or an intrinsic if its name starts with `llvm.`."},
    {"invoke", "Calls a function; goes to the first block if it returns, the second if it throws."},
    {"callbr", "Runs inline assembly that may jump to one of the listed blocks: `asm goto`."},
    {"phi", "Takes the value that is listed for the block that control came from."},
    {"select", "Takes the first value if the condition is true and else the second; no branch."},

    /* Exceptions */
    {"landingpad", "Receives an exception from an `invoke`, and says which types it catches."},
    {"resume", "Goes on unwinding with an exception that was not handled here."},
    {"catchswitch", "Lists the handlers that an exception is offered to."},
    {"catchpad", "Starts a handler, and says what it catches."},
    {"catchret", "Ends a handler, and goes on normally at a block."},
    {"cleanuppad", "Starts code that runs during unwinding, such as destructors."},
    {"cleanupret", "Ends a cleanup, and goes on unwinding."},

    /* Memory */
    {"alloca", "Reserves memory in the stack frame, and gives its address."},
    {"load", "Reads a value from memory."},
    {"store", "Writes the first operand to the address in the second."},
    {"getelementptr", "Computes the address of an element or a member. It reads no memory."},
    {"atomicrmw", "Updates memory atomically, and gives the old value."},
    {"cmpxchg", "Atomically stores a value if memory holds the expected one; gives the old value "
                "and whether it did."},
    {"fence", "Orders memory accesses between threads."},
    {"va_arg", "Takes the next of a function's variable arguments."},

    /* Arithmetic */
    {"add", "Adds integers. With nsw or nuw, signed or unsigned overflow gives poison."},
    {"sub", "Subtracts integers. With nsw or nuw, signed or unsigned overflow gives poison."},
    {"mul", "Multiplies integers. With nsw or nuw, signed or unsigned overflow gives poison."},
    {"sdiv", "Divides signed integers, rounding towards zero."},
    {"udiv", "Divides unsigned integers."},
    {"srem", "Takes the remainder of a signed division, with the sign of the dividend."},
    {"urem", "Takes the remainder of an unsigned division."},
    {"fadd", "Adds floating-point numbers."},
    {"fsub", "Subtracts floating-point numbers."},
    {"fmul", "Multiplies floating-point numbers."},
    {"fdiv", "Divides floating-point numbers."},
    {"frem", "Takes the remainder of a floating-point division, as fmod does."},
    {"fneg", "Flips the sign of a floating-point number."},
    {"shl", "Shifts left, filling with zeroes."},
    {"lshr", "Shifts right, filling with zeroes."},
    {"ashr", "Shifts right, keeping the sign."},
    {"and", "Keeps the bits that are set in both values."},
    {"or", "Keeps the bits that are set in either value. With disjoint, it is also their sum."},
    {"xor", "Keeps the bits that differ. With -1 or true, it is a `not`."},
    {"icmp", "Compares integers or pointers, as signed (slt, sgt, …) or unsigned (ult, ugt, …)."},
    {"fcmp", "Compares floating-point numbers. With a NaN, olt and its like are false, and ult "
             "and its like true."},
    {"freeze", "Turns poison or undef into some fixed value, and leaves any other as it is."},

    /* Conversions */
    {"trunc", "Keeps an integer's low bits."},
    {"zext", "Widens an integer, filling with zeroes."},
    {"sext", "Widens an integer, keeping its sign."},
    {"fptrunc", "Rounds to a narrower floating-point type."},
    {"fpext", "Converts to a wider floating-point type."},
    {"fptosi", "Converts floating point to a signed integer, towards zero."},
    {"fptoui", "Converts floating point to an unsigned integer, towards zero."},
    {"sitofp", "Converts a signed integer to floating point."},
    {"uitofp", "Converts an unsigned integer to floating point."},
    {"ptrtoint", "Converts a pointer to an integer."},
    {"ptrtoaddr", "Gives a pointer's address, without the right to reach what it points to."},
    {"inttoptr", "Converts an integer to a pointer."},
    {"bitcast", "Takes the same bits as another type."},
    {"addrspacecast", "Converts a pointer to another address space."},

    /* Vectors and aggregates */
    {"extractelement", "Takes one element of a vector."},
    {"insertelement", "Gives a vector with one element replaced."},
    {"shufflevector", "Picks elements from two vectors, as a constant mask says."},
    {"extractvalue", "Takes a member of a struct or array that is a value, not in memory."},
    {"insertvalue", "Gives a struct or array with one member replaced."},
    {0},
};
