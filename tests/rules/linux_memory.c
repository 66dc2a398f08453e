/* File mappings, userfaultfd, LLVM's handler, and the side effects of a check. The mapping tests
 * also run under a seccomp filter that fails the system calls that old kernels lack. */
#include "rules/objects.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_PAGE_COUNT = 600 };
/* On both sides of the size at which the probe changes its method. */
static const size_t page_counts[] = {4, 31, 40, MAX_PAGE_COUNT};
static size_t page_size;

static char *map_pages(size_t page_count, void *address, int flags, int descriptor)
{
    char *pages =
        mmap(address, page_count * page_size, PROT_READ | PROT_WRITE, flags, descriptor, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    return pages;
}

static char *map_anonymous_pages(size_t page_count)
{
    char *pages = map_pages(page_count, NULL, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    madvise(pages, page_count * page_size, MADV_NOHUGEPAGE);
    return pages;
}

static size_t count_resident_pages(void *pages, size_t page_count)
{
    unsigned char flags[MAX_PAGE_COUNT];
    assert_int_equal(mincore(pages, page_count * page_size, flags), 0);
    size_t resident_count = 0;
    for (size_t i = 0; i < page_count; i++)
        resident_count += flags[i] & 1;
    return resident_count;
}

static cl_mem create_large_buffer(void)
{
    return made(clCreateBuffer(f.context, 0, MAX_PAGE_COUNT * page_size, NULL, ERRCODE));
}

static cl_int read_pages(cl_mem buffer, void *pages, size_t page_count)
{
    return clEnqueueReadBuffer(f.queue, buffer, CL_TRUE, 0, page_count * page_size, pages,
                               NO_EVENTS);
}

static cl_int write_pages(cl_mem buffer, const void *pages, size_t page_count)
{
    return clEnqueueWriteBuffer(f.queue, buffer, CL_TRUE, 0, page_count * page_size, pages,
                                NO_EVENTS);
}

static cl_int skip_transfer([[maybe_unused]] void *args)
{
    return CL_SUCCESS;
}

/* Resident memory whose page at `index` is past the end of a file. */
static char *map_past_end_of_file(size_t page_count, size_t index)
{
    char *pages = memset(map_anonymous_pages(page_count), 1, page_count * page_size);
    const int file = open(scratch_path("truncated"), O_RDWR | O_CREAT | O_TRUNC, 0600);
    assert_int_equal(ftruncate(file, (off_t)page_size), 0);
    map_pages(2, pages + (index - 1) * page_size, MAP_SHARED | MAP_FIXED, file);
    close(file);
    return pages;
}

static void upload_past_end_of_file(void)
{
    f = fixture_open("Fake A");
    write_pages(create_large_buffer(), map_past_end_of_file(4, 1), 4);
}

static void past_end_of_file_crashes_without_clguard(void **)
{
    assert_child_crashed(RUN_CHILD(upload_past_end_of_file, DOOR_NONE, ON_FAKE));
}

TEST(past_end_of_file_is_rejected_even_with_handler)
{
    cl_mem buffer = create_large_buffer();
    sys_install_fault_handler();
    for (const size_t *count = page_counts; count < page_counts + COUNT(page_counts); count++) {
        const size_t indexes[] = {1, *count / 2 + 1, *count - 1};
        for (size_t i = 0; i < COUNT(indexes); i++) {
            char *pages = map_past_end_of_file(*count, indexes[i]);
            assert_accepted(write_pages(buffer, pages, indexes[i]));
            assert_stopped(write_pages(buffer, pages, *count), CL_INVALID_VALUE, "host-memory");
            assert_stopped(read_pages(buffer, pages, *count), CL_INVALID_VALUE, "host-memory");
        }
    }
    sys_remove_fault_handler();
}

TEST(unmapped_page_is_rejected_even_with_handler_or_user_event)
{
    cl_mem buffer = create_large_buffer();
    cl_event user_event = made(clCreateUserEvent(f.context, ERRCODE));
    sys_install_fault_handler();
    for (int is_deferred = 0; is_deferred < 2; is_deferred++) {
        for (const size_t *count = page_counts; count < page_counts + COUNT(page_counts); count++) {
            char *pages = map_anonymous_pages(*count);
            sys_protect(pages, page_size, NO_ACCESS);
            assert_accepted(read_pages(buffer, pages, *count));
            sys_protect(pages, page_size, NO_ACCESS);
            sys_protect(pages + 2 * page_size, page_size, UNMAPPED);
            assert_stopped(read_pages(buffer, pages, *count), CL_INVALID_VALUE, "host-memory");
        }
        assert_accepted(clEnqueueBarrierWithWaitList(f.queue, 1, &user_event, NULL));
    }
    sys_remove_fault_handler();
}

TEST(check_faults_in_no_unused_page)
{
    cl_mem buffer = create_large_buffer();
    cl_event user_event = made(clCreateUserEvent(f.context, ERRCODE));
    cl_command_queue queue = made(clCreateCommandQueue(f.context, f.device, 0, ERRCODE));
    fake_a()->replace("clEnqueueReadBuffer", skip_transfer);
    for (const size_t *count = page_counts; count < page_counts + COUNT(page_counts); count++) {
        const size_t size = *count * page_size;
        char *pages = map_anonymous_pages(*count);
        assert_accepted(
            clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, size, pages, 1, &user_event, NULL));
        assert_int_equal(count_resident_pages(pages, *count), 0);

        assert_accepted(clGetDeviceInfo(f.device, CL_DEVICE_NAME, size, pages, NULL));
        assert_int_equal(count_resident_pages(pages, *count), 1);

        assert_accepted(clEnqueueReadBufferRect(f.queue, buffer, CL_TRUE, ORIGIN, ORIGIN,
                                                SIZES(8, 2, 1), 0, 0, size - page_size, 0, pages,
                                                NO_EVENTS));
        assert_int_equal(count_resident_pages(pages, *count), 2);
    }
}

/* Fails PROCMAP_QUERY (Linux 6.11) and MADV_POPULATE_* (5.14). False if seccomp is unavailable. */
static bool simulate_old_kernel(void)
{
    enum { QUERY_REQUEST_SIZE = 104, FIRST_POPULATE_ADVICE = 22 };
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, _IOWR('f', 17, char[QUERY_REQUEST_SIZE]), 0, 5),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOTTY),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_POPULATE_ADVICE, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {COUNT(filter), filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

/* Returns -1 if this kernel or this user may not use `flags` and `mode`. */
static int register_userfaultfd(void *pages, size_t page_count, int flags, uint64_t mode)
{
    const int descriptor = (int)syscall(SYS_userfaultfd, flags | O_CLOEXEC);
    struct uffdio_register request = {{(uintptr_t)pages, page_count * page_size}, mode, 0};
    if (ioctl(descriptor, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}) == 0 &&
        ioctl(descriptor, UFFDIO_REGISTER, &request) == 0)
        return descriptor;
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

/* Closing the descriptor unregisters the range, and so resolves this fault and all later ones. */
static void resolve_first_fault(void *data)
{
    const int descriptor = *(const int *)data;
    struct uffd_msg message;
    if (read(descriptor, &message, sizeof message) != sizeof message)
        abort();
    close(descriptor);
}

/* Returns false if the mode is unavailable. */
static bool read_into_userfaultfd_range(size_t page_count, int flags, uint64_t mode)
{
    char *pages = map_anonymous_pages(page_count);
    if (mode == UFFDIO_REGISTER_MODE_WP)
        memset(pages, 1, page_count * page_size);
    int descriptor = register_userfaultfd(pages, page_count, flags, mode);
    if (descriptor < 0)
        return false;
    struct uffdio_writeprotect protection = {{(uintptr_t)pages, page_count * page_size},
                                             UFFDIO_WRITEPROTECT_MODE_WP};
    if (mode == UFFDIO_REGISTER_MODE_WP)
        assert_int_equal(ioctl(descriptor, UFFDIO_WRITEPROTECT, &protection), 0);
    cl_mem buffer = create_large_buffer();
    assert_accepted(
        clEnqueueFillBuffer(f.queue, buffer, "x", 1, 0, page_count * page_size, NO_EVENTS));
    struct thread *server = sys_thread_start(resolve_first_fault, &descriptor);
    assert_accepted(read_pages(buffer, pages, page_count));
    sys_thread_join(server);
    assert_int_equal(pages[page_count * page_size - 1], 'x');
    return true;
}

static bool read_in_every_userfaultfd_mode(void)
{
    bool is_available = false;
    for (const size_t *count = page_counts; count < page_counts + COUNT(page_counts); count++) {
        for (int flags = 0; flags <= UFFD_USER_MODE_ONLY; flags++) {
            is_available |=
                read_into_userfaultfd_range(*count, flags, UFFDIO_REGISTER_MODE_MISSING);
            is_available |= read_into_userfaultfd_range(*count, flags, UFFDIO_REGISTER_MODE_WP);
        }
    }
    return is_available;
}

TEST(userfaultfd_resolves_transfers)
{
    if (!read_in_every_userfaultfd_mode())
        skip();
}

/* No thread serves the descriptor, so a check that caused a fault would never return. */
TEST(userfaultfd_does_not_block_calls_that_access_no_memory)
{
    char *pages = map_anonymous_pages(4);
    const int descriptor = register_userfaultfd(pages, 4, 0, UFFDIO_REGISTER_MODE_MISSING);
    if (descriptor < 0)
        skip();
    cl_event user_event = made(clCreateUserEvent(f.context, ERRCODE));
    fake_a()->replace("clEnqueueWriteBuffer", skip_transfer);
    assert_accepted(
        clEnqueueWriteBuffer(f.queue, f.buffer, CL_FALSE, 0, 64, pages, 1, &user_event, NULL));
    fake_a()->script("clCreateBuffer=-5");
    assert_not_created(
        clCreateBuffer(f.context, CL_MEM_USE_HOST_PTR, 4 * page_size, pages, ERRCODE),
        CL_OUT_OF_RESOURCES, NULL);
    close(descriptor);
}

CHILD_TEST(old_kernel_gives_the_same_results, ON_FAKE)
{
    if (!simulate_old_kernel())
        return;
    past_end_of_file_is_rejected_even_with_handler(NULL);
    check_faults_in_no_unused_page(NULL);
    fake_a()->reset();
    read_in_every_userfaultfd_mode();
    unmapped_page_is_rejected_even_with_handler_or_user_event(NULL);
}

static void read_protected_page_on_pocl(bool has_handler)
{
    /* PoCL's LLVM replaces this handler when the devices are listed. */
    cl_uint platform_count = 0;
    assert_accepted(clGetPlatformIDs(0, NULL, &platform_count));
    if (has_handler)
        sys_install_fault_handler();
    f = fixture_open("Portable");
    assert_accepted(clEnqueueFillBuffer(f.queue, f.buffer, "x", 1, 0, 1, NO_EVENTS));
    char *page = sys_fenced(0);
    assert_refused(clEnqueueReadBuffer(f.queue, f.buffer, CL_TRUE, 0, 1, page, NO_EVENTS),
                   has_handler ? CL_SUCCESS : CL_INVALID_VALUE, has_handler ? NULL : "host-memory");
    if (has_handler)
        assert_int_equal(*page, 'x');
}

static void read_with_llvm_handler_only(void)
{
    read_protected_page_on_pocl(false);
}

static void read_with_replaced_application_handler(void)
{
    read_protected_page_on_pocl(true);
}

static void llvm_handler_counts_only_if_it_replaced_another(void **)
{
    FOR_EACH_DOOR(door)
        assert_child_passed(RUN_CHILD(read_with_llvm_handler_only, door, ON_POCL));
    assert_child_passed(RUN_CHILD(read_with_replaced_application_handler, DOOR_LINKED, ON_POCL));
}

int main(int argc, char **argv)
{
    page_size = sys_page_size();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(past_end_of_file_crashes_without_clguard),
        RULE_TEST(past_end_of_file_is_rejected_even_with_handler),
        RULE_TEST(unmapped_page_is_rejected_even_with_handler_or_user_event),
        RULE_TEST(check_faults_in_no_unused_page),
        RULE_TEST(userfaultfd_resolves_transfers),
        RULE_TEST(userfaultfd_does_not_block_calls_that_access_no_memory),
        cmocka_unit_test(old_kernel_gives_the_same_results),
        cmocka_unit_test(llvm_handler_counts_only_if_it_replaced_another),
    };
    return RUN_RULE_TESTS(argc, argv, tests);
}
