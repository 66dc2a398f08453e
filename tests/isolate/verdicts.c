/* The parts of rehearsal that need no process: keys, requests and the cache. */
#include "support/support.h"

#include "isolate/digest.h"
#include "isolate/includes.h"
#include "isolate/protocol.h"
#include "isolate/verdict.h"

#include <time.h>

static void every_bit_and_the_length_change_a_digest(void **)
{
    enum { SIZE = 100 };
    static uint64_t seen[SIZE * 9];
    unsigned char bytes[SIZE] = {};
    for (size_t i = 0; i < COUNT(seen); i++) {
        const size_t place = i / 9, bit = i % 9;
        bytes[place] = (unsigned char)(1U << bit);
        seen[i] = digest_bytes(0, bytes, bit < 8 ? SIZE : place);
        bytes[place] = 0;
        for (size_t j = 0; j < i; j++)
            assert_true(seen[i] != seen[j]);
    }
}

static bool reads_files(const char *source)
{
    static const char *const headers[] = {"given.h"};
    const size_t size = strlen(source);
    return source_reads_files(memcpy(sys_fenced(size), source, size), size, headers, 1);
}

static void every_spelling_of_an_include_is_found(void **)
{
    static const char *const yes[] = {"#include <a>",        "x\n\t# include \"a\"",
                                      "x\r#include A",       "#inc\\\nlude <a>",
                                      "#/**/include <a>",    "/* */ #include <a>",
                                      "%:include <a>",       "?\?=include <a>",
                                      "#include_next <a>",   "#import <a>",
                                      "#embed \"a\"",        "\xEF\xBB\xBF#include A",
                                      "#include <given.hh>", "x\n#",
                                      "#include \"given.h",  "#incl"};
    static const char *const no[] = {"",
                                     "/* shall be included in all copies */",
                                     "// #include <a>\n",
                                     "#define A(x) #x\n#if A\n#else// no\n#endif",
                                     "#pragma unroll\nx = a % b ? c : d;",
                                     "#include \"given.h\"\n#include <given.h>"};
    for (size_t i = 0; i < COUNT(yes); i++)
        if (!reads_files(yes[i]))
            fail_msg("missed %s", yes[i]);
    for (size_t i = 0; i < COUNT(no); i++)
        if (reads_files(no[i]))
            fail_msg("mistook %s", no[i]);
    assert_true(options_read_files("-DA -include a.h"));
    assert_true(options_read_files("@options"));
    assert_false(options_read_files("-I /opt/my-includes -I /home/a@b"));
}

static void a_request_comes_back_whole_or_not_at_all(void **)
{
    struct request request = request_begin(REQUEST_BUILD, 7, 1);
    request_add(&request, ITEM_CODE, 1, "12345678", 8);
    request_add(&request, ITEM_OPTIONS, 0, NULL, 0);
    request_add(&request, ITEM_CODE, 2, "a\0b", 3);
    size_t whole = 0;
    for (size_t size = 0; size <= request.size; size += 8)
        whole += request_is_valid(memcpy(sys_fenced(size), request.head, size), size);
    assert_int_equal(whole, 4);

    const struct item *item = request_next(request.head, request.size, ITEM_CODE, NULL);
    assert_string_equal(item_bytes(item), "12345678");
    item = request_next(request.head, request.size, ITEM_CODE, item);
    assert_true(item->tag == 2 && item->size == 3);
    assert_memory_equal(item_bytes(item), "a\0b", 4);
    assert_null(request_next(request.head, request.size, ITEM_CODE, item));

    ((struct item *)item)->size = UINT64_MAX - 7;
    assert_false(request_is_valid(request.head, request.size));
    request_add(&request, ITEM_CODE, 0, "", SIZE_MAX - 8);
    assert_null(request.head);
}

static enum verdict_state state_of(uint64_t key)
{
    struct verdict verdict;
    const enum verdict_state state = verdict_open(&verdict, key);
    verdict_close(&verdict);
    return state;
}

static void survive(uint64_t key)
{
    struct verdict verdict;
    verdict_open(&verdict, key);
    verdict_enter(&verdict);
    verdict_close(&verdict);
}

static void a_verdict_stands_while_its_step_runs_and_falls_with_it(void **)
{
    struct verdict running;
    assert_int_equal(verdict_open(&running, 1), VERDICT_NONE);
    verdict_enter(&running);
    assert_int_equal(state_of(1), VERDICT_SURVIVED);
    os_store_close(running.store); /* as the end of its process would */
    assert_int_equal(state_of(1), VERDICT_NONE);
    survive(1);
    assert_int_equal(state_of(1), VERDICT_SURVIVED);
}

static void a_failure_expires(void **)
{
    struct verdict verdict;
    struct verdict_record bucket[VERDICT_BUCKET] = {{0}};
    verdict_open(&verdict, 2);
    verdict_fail(&verdict, 600);
    os_store_read(verdict.store, verdict.offset, bucket, sizeof *bucket);
    verdict_close(&verdict);
    assert_int_equal(state_of(2), VERDICT_FAILED);
    enum verdict_state later = VERDICT_FAILED;
    verdict_find(bucket, 2, (uint32_t)time(NULL) + 601, &later);
    assert_int_equal(later, VERDICT_NONE);
}

static void a_full_bucket_makes_room(void **)
{
    size_t kept = 0;
    for (uint64_t i = 0; i < 100; i++) {
        survive(3 + i * VERDICT_BUCKETS);
        assert_int_equal(state_of(3 + i * VERDICT_BUCKETS), VERDICT_SURVIVED);
    }
    for (uint64_t i = 0; i < 100; i++)
        kept += state_of(3 + i * VERDICT_BUCKETS) == VERDICT_SURVIVED;
    assert_int_equal(kept, VERDICT_BUCKET);
}

static void windows_device_paths_are_found(void **)
{
    const char *const devices[] = {"#include \"\\\\.\\pipe\\a\"", "-I//./pipe",
                                   "-include \\\\host\\pipe\\a"};
    for (size_t i = 0; i < COUNT(devices); i++)
        assert_true(text_names_device(devices[i], strlen(devices[i])));
    const char *file = "#include \"./pipe/a.h\" // .\\";
    assert_false(text_names_device(file, strlen(file)));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_device_paths_are_found),
        cmocka_unit_test(every_bit_and_the_length_change_a_digest),
        cmocka_unit_test(every_spelling_of_an_include_is_found),
        cmocka_unit_test(a_request_comes_back_whole_or_not_at_all),
        cmocka_unit_test(a_verdict_stands_while_its_step_runs_and_falls_with_it),
        cmocka_unit_test(a_failure_expires),
        cmocka_unit_test(a_full_bucket_makes_room),
    };
    return RUN_TESTS(argc, argv, tests, ON_FAKE);
}
