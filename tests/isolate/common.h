/* What the suites of rehearsal share. */
#ifndef TESTS_ISOLATE_COMMON_H
#define TESTS_ISOLATE_COMMON_H

#include "support/support.h"

#define ON_MOODY "OCL_ICD_VENDORS=" MOODY_PATH
#define ON_STATEFUL_DRIVER "OCL_ICD_VENDORS=" STATEFUL_DRIVER_PATH

/* The first platform's first device, in a context. */
struct fixture open_context(void);
cl_program from_source(cl_context context, const char *source);
/* A scenario: makes a context and builds a healthy program with the options in TEST_OPTIONS. */
void build_something(void);
/* Builds a source on which the compiler crashes, and expects an error code. */
void assert_crash_is_contained(cl_context context);

/* A setting that gives children a cache that nothing has used. */
const char *fresh_cache(void);
/* Makes the moody driver crash in that call, or recover. */
void set_sick(const char *call, bool sick);

/* A setting that has Fake A or B log its calls, and an empty log. */
const char *logged(const char *variable, const char *script);
/* How often the call is in the log. */
size_t times_logged(const char *call);
/* The process that was the first to load the driver: the helper's worker, in a cold run. */
long get_first_worker_id(void);
void wait_for_process_exit(long process_id);

#endif
