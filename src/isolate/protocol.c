#include "isolate/protocol.h"

#include "isolate/digest.h"
#include "os/process.h"

#include <stdlib.h>
#include <string.h>

static uint64_t own_version(void)
{
    return digest_text(sizeof(void *), CLGUARD_VERSION);
}

static size_t item_span(size_t size)
{
    return sizeof(struct item) + size / 8 * 8 + 8;
}

struct request request_begin(enum request_kind kind, uint64_t id, uint64_t devices)
{
    struct request request = {malloc(sizeof *request.head), sizeof *request.head,
                              sizeof *request.head};
    if (request.head)
        *request.head = (struct request_head){own_version(), kind, id, devices, 0, false};
    return request;
}

static bool make_room(struct request *request, size_t size)
{
    if (size > OS_REQUEST_LIMIT || request->size + item_span(size) > OS_REQUEST_LIMIT)
        return false;
    if (request->size + item_span(size) <= request->capacity)
        return true;
    /* A request lasts as long as its program, so one large item gets no slack. */
    const size_t capacity = request->size * 2 + item_span(size);
    struct request_head *grown = realloc(request->head, capacity);
    if (grown)
        *request = (struct request){grown, request->size, capacity};
    return grown != NULL;
}

void request_add(struct request *request, enum item_role role, uint64_t tag, const void *bytes,
                 size_t size)
{
    if (!request->head || !make_room(request, size)) {
        free(request->head);
        request->head = NULL;
        return;
    }
    char *start = (char *)request->head + request->size;
    memset(start + item_span(size) - 8, 0, 8);
    memcpy(start, &(struct item){role, tag, size}, sizeof(struct item));
    if (size)
        memcpy(start + sizeof(struct item), bytes, size);
    request->size += item_span(size);
}

const char *item_bytes(const struct item *item)
{
    return (const char *)(item + 1);
}

static const struct item *item_at(const void *start, size_t offset)
{
    return (const void *)((const char *)start + offset);
}

bool request_is_valid(const void *bytes, size_t size)
{
    const struct request_head *head = bytes;
    if (size < sizeof *head || size > OS_REQUEST_LIMIT || head->version != own_version() ||
        head->kind >= REQUEST_KINDS || head->stack > OS_REQUEST_LIMIT)
        return false;
    for (size_t offset = sizeof *head; offset < size;) {
        const struct item *item = item_at(bytes, offset);
        const size_t left = size - offset;
        if (left < sizeof *item || item->role >= ITEM_ROLES || item->size > left ||
            item_span((size_t)item->size) > left || item_bytes(item)[item->size] != '\0')
            return false;
        offset += item_span((size_t)item->size);
    }
    return true;
}

const struct item *request_next(const struct request_head *head, size_t size, enum item_role role,
                                const struct item *after)
{
    const struct item *item =
        after ? item_at(after, item_span((size_t)after->size)) : item_at(head, sizeof *head);
    for (; item < item_at(head, size); item = item_at(item, item_span((size_t)item->size)))
        if (item->role == role)
            return item;
    return NULL;
}
