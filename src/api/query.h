/* What the clGet*Info calls have in common. */
#ifndef CLGUARD_API_QUERY_H
#define CLGUARD_API_QUERY_H

#include "object/records.h"

struct query {
    cl_uint name;
    size_t size;
    void *value;
    size_t *size_ret;
};
/* The query in a guard's own parameters. */
#define THIS_QUERY                                                                                 \
    (&(struct query){param_name, param_value_size, param_value, param_value_size_ret})

/* If the driver fails the query, this reports a name that is neither from `first` to `last` nor an
 * extension's. Vendors also answer names outside the registry. */
void query_check_name(struct call *call, const struct query *query, cl_uint first, cl_uint last);

#define QUERY_UNMEASURED SIZE_MAX
/* Checks the outputs for an answer of `needed` bytes. Lowers a size that is overstated. */
cl_int query_check(struct call *call, struct query *query, size_t needed);

/* Answers from our own records. `answer` may be NULL if the size is 0. */
cl_int query_answer(struct call *call, struct query *query, const void *answer, size_t size);
cl_int query_answer_handle(struct call *call, struct query *query, const void *handle);
cl_int query_answer_devices(struct call *call, struct query *query, const struct device_list *list);
cl_int query_answer_properties(struct call *call, struct query *query,
                               const struct property_copy *properties);

/* A reference count: the program's references in place of the one that we have in the driver. */
cl_int query_answer_references(struct call *call, struct query *query, const void *handle,
                               cl_uint count);
#define RETURN_REFERENCES(query, function, handle)                                                 \
    do {                                                                                           \
        cl_uint in_driver = 0;                                                                     \
        TRY((function)(REAL(handle), (query)->name, sizeof in_driver, &in_driver, NULL));          \
        return query_answer_references(call, query, handle, in_driver);                            \
    } while (0)

/* Passes the query to a driver's function, after the arguments given, and returns from the guard
 * if that fails. Drivers differ on an output that is too small, so the size is asked first. */
#define QUERY_FORWARD(query, function, ...)                                                        \
    do {                                                                                           \
        size_t needed = QUERY_UNMEASURED;                                                          \
        if ((query)->value && (function)(__VA_ARGS__, (query)->name, 0, NULL, &needed))            \
            needed = QUERY_UNMEASURED;                                                             \
        TRY(query_check(call, query, needed));                                                     \
        TRY((function)(__VA_ARGS__, (query)->name, (query)->size, (query)->value,                  \
                       (query)->size_ret));                                                        \
    } while (0)

#endif
