/* The settings in which Intel's GPU driver runs without hardware. It validates calls and compiles
 * kernels as usual, but writes its commands to a file instead of executing them. */
#ifndef TESTS_DRIVERS_INTEL_GPU_H
#define TESTS_DRIVERS_INTEL_GPU_H

#define ON_INTEL_GPU                                                                               \
    "OCL_ICD_VENDORS=" VENDORS_FOLDER "/intel-gpu", "NEOReadDebugKeys=1",                          \
        "SetCommandStreamReceiver=1", "UseAubStream=0", "AUBDumpCaptureFileName=/dev/null",        \
        "ProductFamilyOverride=tgllp"

#endif
