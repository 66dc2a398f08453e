#include "os/posix/binary.h"

#include "os/os.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

struct mapped_file map_file(const char *path)
{
    FILE *file = os_open_file(path);
    if (!file)
        return (struct mapped_file){};
    struct stat status;
    const size_t size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    const char *bytes =
        size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file), 0) : MAP_FAILED;
    fclose(file);
    return bytes == MAP_FAILED ? (struct mapped_file){} : (struct mapped_file){bytes, size};
}

void unmap_file(struct mapped_file file)
{
    if (file.size)
        munmap((void *)file.bytes, file.size);
}

const char *find_string(struct mapped_file file, const char *text)
{
    const char *start = file.size ? memmem(file.bytes, file.size, text, strlen(text)) : NULL;
    if (!start || !memchr(start, '\0', file.size - (size_t)(start - file.bytes)))
        return NULL;
    while (start > file.bytes && start[-1])
        start--;
    return start;
}

bool is_foreign_elf(struct mapped_file file)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file.bytes;
    Dl_info self;
    if (file.size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        !dladdr(&os_vendor_folder, &self))
        return false;
    const ElfW(Ehdr) *native = self.dli_fbase;
    return header->e_ident[EI_CLASS] != native->e_ident[EI_CLASS] ||
           header->e_machine != native->e_machine;
}
