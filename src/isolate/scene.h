/* The one mechanism behind every rehearsal: ask the cache, and failing that the helper. */
#ifndef CLGUARD_ISOLATE_SCENE_H
#define CLGUARD_ISOLATE_SCENE_H

#include "isolate/rehearsal.h"

/* The libraries that the program has loaded, and that the helper therefore loads too. They are
 * named before other threads can look. */
void scene_add_library(const char *name);
/* Adds the application's own LLVM libraries. Call it before the first scene_add_library. */
void scene_add_llvm_libraries(void);
bool scene_has_llvm_libraries(void);
bool scene_has_libraries(void);
/* A recipe that loads them, and makes a context if there are devices. */
struct recipe *scene_opening(uint64_t platform, uint64_t devices);

struct scene {
    uint64_t platform; /* with `devices`, what is open before the step; both may be 0 */
    uint64_t devices;
    struct recipe *step;
    unsigned seconds;
    const char *limit_name;  /* the setting that `seconds` is from */
    unsigned remember_hang;  /* for this many seconds */
    unsigned remember_death; /* likewise */
    struct backoff *backoff;
    /* NULL unless the application passes a pfn_notify; see struct stage. */
    atomic_uint *asynchronous_kinds;
};

/* Gives VERDICT_SURVIVED, VERDICT_FAILED or VERDICT_NONE. */
enum verdict_state scene_rehearse(const struct scene *scene, struct rehearsal *rehearsal);

#endif
