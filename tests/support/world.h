/* A right call of every entry point, and the objects that those calls need, on a fake driver. */
#ifndef TESTS_SUPPORT_WORLD_H
#define TESTS_SUPPORT_WORLD_H

#include "support/support.h"

/* world.c */

enum { WORLD_BYTES = 4096, WORLD_SIDE = 16, MOST_HELD = 512 };

/* A handle that the program has had, and how many references it has now. */
struct held {
    enum handle_kind kind;
    void *handle;
    void *in_driver;
    unsigned references;
    bool is_root; /* a platform or root device, which no release ends */
};

/* A mapping of a memory object, or shared memory of a context. */
struct loan {
    void *owner, *pointer;
};

struct world {
    const struct fake *fake;
    cl_platform_id platform;
    cl_device_id device, other_device, sub_device;
    cl_context context; /* of both devices */
    cl_command_queue queue, device_queue;
    cl_mem buffer, other_buffer, mapped_buffer, image, other_image, pipe, gl_texture;
    cl_sampler sampler;
    cl_program built, unbuilt, compiled, from_il;
    cl_kernel kernel; /* ready to launch */
    cl_event event, other_event, user_event;
    void *mapping, *svm, *other_svm;

    size_t held_count, mapping_count, svm_count;
    struct held held[MOST_HELD];
    struct loan mappings[MOST_HELD], svms[MOST_HELD];
};
extern const char world_source[];

void world_open(struct world *world, const char *platform_name, const struct fake *fake);
/* Adds objects that have no part in the right calls: of another context, of Fake B, and dead. */
void world_add_strangers(struct world *world);
/* Gives back all that the world holds, and insists that the guard counted as the world did. */
void world_close(struct world *world);
/* NULL if the world never had the handle. */
struct held *world_find(struct world *world, const void *handle);

/* specimen.c */

/* Memory that an argument points to. It ends where an inaccessible page begins. */
struct block {
    char *start;
    size_t size;
};

enum { MOST_BLOCKS = 12 };
struct specimen {
    const struct function *function;
    union args args;
    size_t block_count;
    struct block blocks[MOST_BLOCKS];
};

/* A call that succeeds, with arguments that differ from each other wherever they can. There is
 * one specimen at a time: making one ends the last. */
struct specimen *specimen_of(struct world *world, const struct function *function);
/* The block that the pointer leads into, or NULL. */
const struct block *specimen_block(const struct specimen *specimen, const void *pointer);

/* What the specimens' callbacks were last called with. */
struct callback_record {
    unsigned calls;
    void *subject, *user_data;
};
extern struct callback_record specimen_callback;
extern char specimen_user_data;

/* world.c: makes the call through the current door, and notes what it makes, retains or releases.
 */
cl_int world_call(struct world *world, struct specimen *specimen);
/* Completes the user events in the call's wait list. clguard forwards protected memory behind an
 * unset one, and the fake driver would access it at once. */
void world_set_awaited_user_events(struct world *world, const struct specimen *specimen);

/* mischief.c */

/* An argument, or a word of what one points to. */
struct place {
    const struct parameter *parameter;
    enum { A_NUMBER, A_HANDLE, A_WORD, A_POINTER, A_CALLBACK } holds;
    void *at;
    size_t size;
};
enum { MOST_PLACES = 64 };
size_t places_of(struct specimen *specimen, struct place places[MOST_PLACES]);

/* The values to try in a place are numbered from 0. The likeliest to do harm come first, and this
 * is how many of those there are; any number at all may be given to `spoil`. */
size_t harmful_values(const struct world *world, const struct place *place);
uint64_t spoil(const struct world *world, const struct specimen *specimen,
               const struct place *place, size_t number);
/* world_call, insisting that a refusal is reported truly and leaves nothing behind. */
cl_int mischief_call(struct world *world, struct specimen *specimen);

#endif
