/* The functions through which a loader or a shim uses clguard as a driver. */
#ifndef CLGUARD_ENTRY_ICD_H
#define CLGUARD_ENTRY_ICD_H

/* The answer to clGetExtensionFunctionAddress(`name`) from a loader that is looking for drivers;
 * NULL for any other name. Loads no driver. */
void *get_icd_function(const char *name);

#endif
