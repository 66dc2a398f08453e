/* clguard's own API. Link the library and call these functions, or look them up by name with
 * clGetExtensionFunctionAddressForPlatform, which returns NULL when clguard is not there:
 *
 *     clguard_last_report_fn last_report = (clguard_last_report_fn)
 *         clGetExtensionFunctionAddressForPlatform(platform, "clguard_last_report");
 *
 * SPDX-License-Identifier: Apache-2.0 */
#ifndef CLGUARD_H
#define CLGUARD_H

#include <CL/cl_platform.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How unsafe the reported condition is. Strict mode rejects a call for any of them. */
typedef cl_uint clguard_severity;
#define CLGUARD_SEVERITY_FATAL 1     /* the call cannot be forwarded */
#define CLGUARD_SEVERITY_ERROR 2     /* it could crash, hang or corrupt, and was rejected */
#define CLGUARD_SEVERITY_WARNING 3   /* it is safe to forward, so the driver decides */
#define CLGUARD_SEVERITY_TOLERATED 4 /* it is harmless, and reported only in strict mode */

/* A mistake in a call. Later releases may add members at the end. */
typedef struct clguard_report {
    const char *call;    /* "clSetKernelArg" */
    cl_int code;         /* what the call returned: CL_SUCCESS if the driver accepted it */
    const char *rule;    /* a permanent ID, such as "arg-not-a-buffer" */
    const char *message; /* the argument, its value and the limit; hints follow on further lines */
    const char *caller;  /* "./app (run+0x5c)" */
    clguard_severity severity; /* since version 0.2.0 */
} clguard_report;

/* Runs on the thread that made the call, before the call returns. The report lasts until the
 * callback returns. Reports of calls that the callback itself makes are not sent to it. */
typedef void(CL_CALLBACK *clguard_report_callback)(const clguard_report *report, void *user_data);

/* The library's version, as "MAJOR.MINOR.PATCH". */
extern const char *CL_API_CALL clguard_version(void);
typedef const char *(CL_API_CALL *clguard_version_fn)(void);

/* This thread's most recent report, valid until its next one; NULL if it has had none. */
extern const clguard_report *CL_API_CALL clguard_last_report(void);
typedef const clguard_report *(CL_API_CALL *clguard_last_report_fn)(void);

/* Sends every later report, from any thread, to the callback as well. NULL removes it. */
extern void CL_API_CALL clguard_set_report_callback(clguard_report_callback callback,
                                                    void *user_data);
typedef void(CL_API_CALL *clguard_set_report_callback_fn)(clguard_report_callback callback,
                                                          void *user_data);

#ifdef __cplusplus
}
#endif

#endif
