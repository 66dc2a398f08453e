/* Imitates an LLVM library that the application loads. */
#include "os/compiler.h"

EXPORT void *LLVMContextCreate(void);

void *LLVMContextCreate(void)
{
    return (void *)0;
}
