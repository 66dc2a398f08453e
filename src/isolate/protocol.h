/* What the program asks of the helper. A request is a head and then items, each of them a head, its
 * bytes, and zeros up to a multiple of 8. The answer is an OpenCL status or one of those below. */
#ifndef CLGUARD_ISOLATE_PROTOCOL_H
#define CLGUARD_ISOLATE_PROTOCOL_H

#include "os/compiler.h"

#include <stddef.h>
#include <stdint.h>

enum request_kind {
    /* Loads those of the libraries that are new. Then holds a context on the devices, or none. */
    REQUEST_OPEN,
    REQUEST_HAVE, /* succeeds if the helper still has the program `id` */
    /* Follows a build, compilation or link of the program `id`. The payload is a request with its
     * logs. Releases the program unless a later request is likely to need it. */
    REQUEST_FINISH,
    /* These make the program `id`. */
    REQUEST_SOURCE,
    REQUEST_BINARY,
    REQUEST_IL,
    REQUEST_BUILD,   /* out of the first input, which is used up */
    REQUEST_COMPILE, /* likewise; the other inputs are headers */
    REQUEST_LINK,
    REQUEST_PROBE,   /* sets each argument of a scratch kernel to NULL */
    REQUEST_INSPECT, /* makes the queries of api/signature.c, for every kernel */
    REQUEST_KINDS
};

enum item_role {
    ITEM_LIBRARY,
    ITEM_LLVM_LIBRARY, /* one of the application's, to be loaded globally */
    ITEM_EXIT,        /* run the exit handlers after loading; the helper takes no further request */
    ITEM_DEVICE_TYPE, /* the tag: the context is made from this type */
    ITEM_CODE,        /* a string of source, IL, or the binary for the device in the tag */
    ITEM_OPTIONS,
    ITEM_INPUT,    /* the tag is a program's id; the bytes name a header or a kernel */
    ITEM_CONSTANT, /* the value of the specialization constant that the tag names */
    ITEM_LOG,      /* the build log of the device whose index is the tag */
    ITEM_ROLES
};

enum {
    ANSWER_MALFORMED = 1, /* also from the helper of another version */
    ANSWER_NOT_FOUND,     /* the platform, a device, the context or an input */
    ANSWER_SPECIAL_FILE,  /* the compiler was kept from reading a pipe or a device */
    ANSWER_ASYNCHRONOUS,  /* the driver has returned, and is still compiling */
};

/* A driver reads on past the end of a truncated binary, and whether that kills it depends on what
 * lies there. So a binary or IL is followed by this many zeros in the program, and in the helper by
 * no more than that and then a fault. */
enum { CODE_SLACK = 16 };

struct request_head {
    uint64_t version;
    uint64_t kind;
    uint64_t id;           /* a program; for REQUEST_OPEN a platform's identity, or 0 */
    uint64_t devices;      /* a bit for each of the platform's devices; 0 leaves it to the driver */
    uint64_t stack;        /* bytes to run with; 0 if it does not matter */
    uint64_t has_callback; /* whether to pass a pfn_notify */
};

struct item {
    uint64_t role;
    uint64_t tag;
    uint64_t size;
};

/* A request being written. Out of memory, or past the helper's limit, `head` becomes NULL. */
struct request {
    struct request_head *head; /* to be freed */
    size_t size;
    size_t capacity;
};

struct request request_begin(enum request_kind kind, uint64_t id, uint64_t devices);
void request_add(struct request *request, enum item_role role, uint64_t tag, const void *bytes,
                 size_t size);

/* Whether any bytes, aligned as malloc's are, hold a whole request. What follows is safe only on
 * those that do. */
bool request_is_valid(const void *bytes, size_t size);
/* The next item with this role, starting from NULL; NULL after the last. */
const struct item *request_next(const struct request_head *head, size_t size, enum item_role role,
                                const struct item *after);
/* A zero follows them. */
const char *item_bytes(const struct item *item);

#endif
