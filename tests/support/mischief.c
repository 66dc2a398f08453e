/* Wrong values for every place in a call. Pointers are wrong in ways that can be known: they lead
 * to memory that faults, never into memory that something else uses. */
#include "support/world.h"

static const uint64_t numbers[] = {
    0,          1,          2,          3,          8,          17,
    257,        4096,       4097,       65536,      INT32_MAX,  1ULL << 31,
    UINT32_MAX, 1ULL << 32, 1ULL << 62, 1ULL << 63, UINT64_MAX, UINT64_MAX - 63};
enum { NEARBY = 4, WILD = 5, BAD_POINTERS = WILD + 4, LIST_WORDS = 8 };

static bool is(const struct parameter *parameter, const char *text)
{
    return strstr(parameter->type, text) != NULL;
}

static size_t words_of(const struct parameter *parameter, const struct block *block,
                       struct place *places)
{
    struct place word = {parameter, A_WORD, block->start, sizeof(void *)};
    if (is(parameter, "**"))
        word.holds = A_POINTER;
    else if (type_kind(parameter->type) != NOT_A_HANDLE)
        word.holds = A_HANDLE;
    else if (is(parameter, "size_t"))
        word.holds = A_NUMBER;
    else if (is(parameter, "cl_image_format"))
        word = (struct place){parameter, A_NUMBER, block->start, sizeof(cl_uint)};
    else if (is(parameter, "char")) /* the terminator */
        word = (struct place){parameter, A_NUMBER, block->start + block->size - 1, 1};

    /* Of a long run of bytes, which is only data, the first word is enough. */
    const size_t most = is(parameter, "void *") && block->size > 32 ? 1 : sizeof(cl_image_desc);
    size_t count = 0;
    for (; count < most && (char *)word.at + word.size <= block->start + block->size; count++) {
        places[count] = word;
        word.at = (char *)word.at + word.size;
    }
    return count;
}

size_t places_of(struct specimen *specimen, struct place places[MOST_PLACES])
{
    size_t count = 0;
    for (const struct parameter *p = specimen->function->parameters; p->name; p++) {
        struct place *place = &places[count++];
        *place = (struct place){p, A_NUMBER, (char *)&specimen->args + p->offset, p->size};
        if (is(p, "*"))
            place->holds = A_POINTER;
        else if (is(p, "_fn"))
            place->holds = A_CALLBACK;
        else if (type_kind(p->type) != NOT_A_HANDLE)
            place->holds = A_HANDLE;
        if (place->holds != A_POINTER || (type_passing(p->type) == AS_OUTPUT && !is(p, "**")))
            continue;
        const struct block *block = specimen_block(specimen, slot_get(place->at, 0));
        if (block && block->start == slot_get(place->at, 0))
            count += words_of(p, block, &places[count]);
    }
    assert_true(count <= MOST_PLACES);
    return count;
}

size_t harmful_values(const struct world *world, const struct place *place)
{
    const size_t counts[] = {[A_NUMBER] = COUNT(numbers) + NEARBY,
                             [A_HANDLE] = WILD + world->held_count,
                             [A_WORD] = COUNT(numbers) + NEARBY + WILD + world->held_count,
                             [A_POINTER] = BAD_POINTERS,
                             [A_CALLBACK] = 2};
    return counts[place->holds];
}

static char *page_with(enum protection protection)
{
    static char *pages[UNMAPPED];
    if (!pages[protection]) {
        pages[protection] = sys_fenced(sys_page_size());
        sys_protect(pages[protection], sys_page_size(), protection);
    }
    return pages[protection];
}

static uint64_t wild(size_t number)
{
    const uint64_t values[WILD] = {0, 8, 0x400, 0xDEADBEEFDEADBEE0,
                                   (uintptr_t)page_with(NO_ACCESS)};
    return values[number];
}

/* Past the harmful ones: every flag in turn, and the enumerated values around the right one. */
static uint64_t wrong_number(uint64_t right, size_t number)
{
    if (number < COUNT(numbers))
        return numbers[number];
    number -= COUNT(numbers);
    const uint64_t nearby[NEARBY] = {right + 1, right - 1, right * 2, right | 1U << 20};
    if (number < NEARBY)
        return nearby[number];
    number = (number - NEARBY) % 256;
    return number < 64 ? right ^ 1ULL << number : right + number - 64 - 64;
}

static uint64_t wrong_handle(const struct world *world, size_t number)
{
    number %= WILD + world->held_count;
    return number < WILD ? wild(number) : (uintptr_t)world->held[number - WILD].handle;
}

static uint64_t wrong_pointer(const struct world *world, const struct specimen *specimen,
                              const struct place *place, size_t number)
{
    static void **cell;
    char *right = slot_get(place->at, 0);
    const struct block *block = specimen_block(specimen, right);
    if (number >= BAD_POINTERS && strcmp(place->parameter->name, "arg_value") == 0) {
        if (!cell)
            cell = sys_fenced(sizeof *cell);
        slot_set(cell, 0, world->held[number % world->held_count].handle);
        return (uintptr_t)cell;
    }
    number %= BAD_POINTERS;
    if (number < WILD)
        return wild(number);
    if (number == WILD)
        return (uintptr_t)page_with(READ_ONLY);
    if (number == WILD + 1)
        return UINT64_MAX - 7;
    if (!block)
        return (uintptr_t)right + 8;
    /* Too short by a word, or by all but a word. */
    const size_t last_word = block->size > 8 ? (block->size - 1) / 8 * 8 : block->size;
    return (uintptr_t)right + (number == WILD + 2 && block->size > 8 ? 8 : last_word);
}

uint64_t spoil(const struct world *world, const struct specimen *specimen,
               const struct place *place, size_t number)
{
    const size_t first_numbers = COUNT(numbers) + NEARBY, handles = WILD + world->held_count;
    uint64_t value = 0;
    memcpy(&value, place->at, place->size);
    if (place->holds == A_POINTER)
        value = wrong_pointer(world, specimen, place, number);
    else if (place->holds == A_CALLBACK)
        value = wild(number % 2);
    else if (place->holds == A_HANDLE)
        value = wrong_handle(world, number);
    else if (place->holds == A_NUMBER || number < first_numbers)
        value = wrong_number(value, number);
    else if (number < first_numbers + handles)
        value = wrong_handle(world, number - first_numbers);
    else
        value = wrong_number(value, number - handles);
    memcpy(place->at, &value, place->size);
    return value;
}

cl_int mischief_call(struct world *world, struct specimen *specimen)
{
    world_set_awaited_user_events(world, specimen);
    const unsigned long reports = reports_so_far();
    const size_t alive = world->fake->alive();
    const cl_int status = world_call(world, specimen);
    if (reports_so_far() == reports)
        return status;

    const struct function *function = specimen->function;
    const clguard_report *report = last_report();
    /* A warning may precede a refusal. */
    const bool is_warning = report->severity == CLGUARD_SEVERITY_WARNING;
    assert_in_range(reports_so_far(), reports + 1, reports + (is_warning ? 1 : 2));
    assert_string_equal(report->call, function->name);
    assert_true(strlen(report->message) > 0);
    assert_lacks(report->message, "(null)");
    if (function->form == RETURNS_STATUS || function->form == RETURNS_CREATE)
        assert_int_equal(status, report->code);
    if (is_warning && (report->code == CL_SUCCESS || report->code == CL_LINK_PROGRAM_FAILURE))
        return report->code;
    assert_int_not_equal(report->code, CL_SUCCESS);
    assert_null(specimen->args.made);
    assert_int_equal(world->fake->alive(), alive);
    return report->code;
}
