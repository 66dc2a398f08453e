#include "api/query.h"

#include "api/pointer.h"

#include <string.h>

void query_check_name(struct call *call, const struct query *query, cl_uint first, cl_uint last)
{
    if ((query->name < first || query->name > last) && !enum_is_extension(query->name))
        call_warn_on_failure(call, RULE_QUERY_UNKNOWN, CL_INVALID_VALUE,
                             "param_name is 0x%x, but this call's names are 0x%x to 0x%x",
                             query->name, first, last);
}

cl_int query_check(struct call *call, struct query *query, size_t needed)
{
    if (query->size_ret)
        TRY(check_pointer(call, "param_value_size_ret", query->size_ret, sizeof(size_t), OS_WRITE,
                          CL_INVALID_VALUE));
    if (!query->value)
        return CL_SUCCESS;
    const bool measured = needed != QUERY_UNMEASURED;
    REQUIRE(!measured || needed <= query->size, OUTPUT_TOO_SMALL, CL_INVALID_VALUE,
            "param_value_size is %zu, but the answer to 0x%x has %zu bytes", query->size,
            query->name, needed);
    /* Only the pages that the answer fills may be dirtied. */
    if (measured && !pointer_learn(query->value, needed, OS_WRITE))
        return check_pointer(call, "param_value", query->value, needed, OS_WRITE, CL_INVALID_VALUE);
    if (LIKELY(needed == query->size && measured) ||
        pointer_has_capacity(query->value, query->size))
        return CL_SUCCESS;
    if (!measured) {
        refuse_pointer(call, "param_value", query->value, query->size, OS_WRITE);
        return CL_INVALID_VALUE;
    }
    CHECK_TOLERATED(false, QUERY_SIZE_OVERSTATED, CL_INVALID_VALUE,
                    "param_value_size is %zu, but param_value (%p) has fewer writable bytes",
                    query->size, query->value);
    query->size = needed;
    return CL_SUCCESS;
}

cl_int query_answer(struct call *call, struct query *query, const void *answer, size_t size)
{
    TRY(query_check(call, query, size));
    if (query->value && size)
        memcpy(query->value, answer, size);
    if (query->size_ret)
        memcpy(query->size_ret, &size, sizeof size);
    return CL_SUCCESS;
}

cl_int query_answer_handle(struct call *call, struct query *query, const void *handle)
{
    return query_answer(call, query, &handle, sizeof handle);
}

cl_int query_answer_devices(struct call *call, struct query *query, const struct device_list *list)
{
    return query_answer(call, query, list->items, list->count * sizeof(cl_device_id));
}

cl_int query_answer_properties(struct call *call, struct query *query,
                               const struct property_copy *properties)
{
    return properties ? query_answer(call, query, properties->bytes, properties->size)
                      : query_answer(call, query, NULL, 0);
}

cl_int query_answer_references(struct call *call, struct query *query, const void *handle,
                               cl_uint count)
{
    count = (count ? count - 1 : 0) + object_references(handle);
    /* An object that we keep alive for a child must not look dead. */
    if (!count)
        count = 1;
    return query_answer(call, query, &count, sizeof count);
}
