/* Samplers. */
#include "api/guards.h"
#include "api/handle.h"
#include "api/properties.h"
#include "api/query.h"

#include <inttypes.h>

static cl_int check_modes(struct call *call, uint64_t normalized, uint64_t addressing,
                          uint64_t filter)
{
    TRY(check_feature(call, context_limits(call->context), FEATURE_IMAGES));
    CHECK_WARNING(normalized <= CL_TRUE, VALUE_UNKNOWN, CL_INVALID_VALUE,
                  "normalized_coords is %" PRIu64 ", which is neither CL_TRUE nor CL_FALSE",
                  normalized);
    CHECK_WARNING((addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT) ||
                      enum_is_extension(addressing),
                  VALUE_UNKNOWN, CL_INVALID_VALUE,
                  "addressing_mode is 0x%" PRIx64 ", which is not a CL_ADDRESS_ constant",
                  addressing);
    CHECK_ERROR_IF(context_has_quirk(call, QUIRK_MISREADS_UNKNOWN_FILTER_MODE),
                   filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR ||
                       enum_is_extension(filter),
                   VALUE_UNKNOWN, CL_INVALID_VALUE,
                   "filter_mode is 0x%" PRIx64 ", which is not a CL_FILTER_ constant", filter);
    return CL_SUCCESS;
}

cl_int guard_clCreateSampler(struct call *call, cl_context context, cl_bool normalized_coords,
                             cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                             cl_sampler *out)
{
    RESOLVE(CONTEXT, context);
    TRY(check_modes(call, normalized_coords, addressing_mode, filter_mode));
    if (!object_new(call, KIND_SAMPLER, context))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = CL_SUCCESS;
    cl_sampler real = DRIVER(context)->cl.clCreateSampler(REAL(context), normalized_coords,
                                                          addressing_mode, filter_mode, &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clCreateSamplerWithProperties(struct call *call, cl_context context,
                                           const cl_sampler_properties *sampler_properties,
                                           cl_sampler *out)
{
    static const cl_uint names[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                    CL_SAMPLER_ADDRESSING_MODE,
                                    CL_SAMPLER_FILTER_MODE,
                                    CL_SAMPLER_MIP_FILTER_MODE_KHR,
                                    CL_SAMPLER_LOD_MIN_KHR,
                                    CL_SAMPLER_LOD_MAX_KHR,
                                    0};
    struct properties list;
    RESOLVE(CONTEXT, context);
    PROPERTIES_READ(sampler_properties, CL_INVALID_VALUE, names, &list);
    TRY(check_modes(call, properties_get(&list, CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                    properties_get(&list, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                    properties_get(&list, CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST)));
    cl_sampler sampler = object_new(call, KIND_SAMPLER, context);
    if (!sampler)
        return CL_OUT_OF_HOST_MEMORY;
    TRY(properties_keep(&list, &sampler->properties));
    cl_int status = CL_SUCCESS;
    cl_sampler real =
        DRIVER(context)->cl.clCreateSamplerWithProperties(REAL(context), list.real, &status);
    return object_publish(call, real, status, out);
}

cl_int guard_clGetSamplerInfo(struct call *call, cl_sampler sampler, cl_sampler_info param_name,
                              size_t param_value_size, void *param_value,
                              size_t *param_value_size_ret)
{
    struct query *query = THIS_QUERY;
    RESOLVE(SAMPLER, sampler);
    query_check_name(call, query, CL_SAMPLER_REFERENCE_COUNT, CL_SAMPLER_PROPERTIES);
    const struct dispatch *cl = &DRIVER(sampler)->cl;
    switch (param_name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        RETURN_REFERENCES(query, cl->clGetSamplerInfo, sampler);
    case CL_SAMPLER_CONTEXT:
        return query_answer_handle(call, query, call->context);
    case CL_SAMPLER_PROPERTIES:
        return query_answer_properties(call, query, sampler->properties);
    default:
        QUERY_FORWARD(query, cl->clGetSamplerInfo, REAL(sampler));
        return CL_SUCCESS;
    }
}
