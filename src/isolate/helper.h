/* The helper processes: one for each thread that is rehearsing, kept until they fall idle. */
#ifndef CLGUARD_ISOLATE_HELPER_H
#define CLGUARD_ISOLATE_HELPER_H

#include "isolate/recipe.h"
#include "os/process.h"

/* Where the helper is, if not beside the module that holds this code. Keeps the pointer. */
void helper_set_folder(const char *folder);

struct performance {
    const struct request *before; /* what the program has survived already */
    const struct recipe *step;
    const struct request *after;    /* may be NULL; its fate does not count, but its payload does */
    unsigned seconds;               /* for the step, and for each of its inputs */
    struct os_helper_budget budget; /* its `max_count` is not 0 */
};

enum fate {
    FATE_SURVIVED,
    FATE_DIED,
    FATE_NO_INPUT, /* the helper could not make a program that the step starts from */
    FATE_NO_STAGE, /* nor get as far as the program has */
    FATE_NO_HELPER,
    FATE_EXHAUSTED,    /* the helper reached a resource limit */
    FATE_ASYNCHRONOUS, /* the driver compiles in the background, so the step was abandoned */
};

/* Hashes what a helper inherits when it starts: directory, environment, privileges and limits. */
uint64_t helper_hash_inherited_state(void);

/* If the step ran, the reply is the step's. The caller frees its payload. */
enum fate helper_perform(const struct performance *performance, struct os_reply *reply);

#endif
