/* What a kernel's parameters are, as far as the driver tells. */
#ifndef CLGUARD_API_SIGNATURE_H
#define CLGUARD_API_SIGNATURE_H

#include "object/records.h"

/* `real` is a new kernel of the program, with no argument set. The program keeps the result. */
cl_int signature_find(cl_program program, cl_kernel real, const char *name,
                      const struct signature **out);

/* Whether clguard may make queries of its own about the kernels of `program`, which is built.
 * Unless it was built from source with argument information, they are rehearsed once for each
 * build. */
bool signature_may_query(cl_program program);

/* Discards what is known about the kernels of `program`, before it is built again. */
void signature_reset_program(cl_program program);

#endif
