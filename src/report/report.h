#ifndef CLGUARD_REPORT_REPORT_H
#define CLGUARD_REPORT_REPORT_H

#include "report/call.h"

/* Notes in the tally that this process uses OpenCL. */
void report_start(void);

/* Delivers the report of one of the call's findings to the output, the application's callback and,
 * unless it is NULL, a context's pfn_notify. `code` is what the call returns. */
void report_deliver(const struct call *call, const struct finding *finding, cl_int code,
                    context_notify_fn notify, void *notify_data);

#endif
