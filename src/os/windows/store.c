/* A file of this user's alone, that processes read and write in place. */
#include "os/process.h"
#include "os/windows/win.h"

#include <aclapi.h>

/* Windows enforces its locks, so tokens are bytes far past the data. */
#define FIRST_TOKEN (1ULL << 40)
enum { HOLD_ATTEMPTS = 16 };

struct os_store {
    HANDLE file;
};

char *os_cache_folder(void)
{
    wchar_t *parent = win_widen(os_getenv_trusted("LOCALAPPDATA"));
    wchar_t *wide = win_concat(parent, L"\\", L"clguard");
    char *folder = win_narrow(wide);
    free(wide);
    free(parent);
    return folder;
}

static void make_parents(wchar_t *path)
{
    for (wchar_t *slash = path; (slash = wcschr(slash + 1, L'\\'));) {
        *slash = L'\0';
        CreateDirectoryW(path, NULL);
        *slash = L'\\';
    }
}

static HANDLE open_for(PSID user, const wchar_t *path)
{
    union {
        ACL list;
        char room[sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE];
        DWORD alignment;
    } access;
    SECURITY_DESCRIPTOR descriptor;
    if (!InitializeAcl(&access.list, sizeof access, ACL_REVISION) ||
        !AddAccessAllowedAce(&access.list, ACL_REVISION, FILE_ALL_ACCESS, user) ||
        !InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION) ||
        !SetSecurityDescriptorDacl(&descriptor, TRUE, &access.list, FALSE) ||
        !SetSecurityDescriptorControl(&descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED))
        return INVALID_HANDLE_VALUE;
    SECURITY_ATTRIBUTES security = {sizeof security, &descriptor, FALSE};
    return CreateFileW(path, GENERIC_READ | GENERIC_WRITE,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, &security,
                       OPEN_ALWAYS, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
}

/* The system and its administrators can change any file. */
static bool is_trusted(PSID someone, PSID user)
{
    return someone && (EqualSid(someone, user) || IsWellKnownSid(someone, WinLocalSystemSid) ||
                       IsWellKnownSid(someone, WinBuiltinAdministratorsSid));
}

static bool is_private(HANDLE file, PSID user)
{
    const DWORD changes =
        FILE_WRITE_DATA | FILE_APPEND_DATA | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
    PSID owner;
    ACL *list;
    PSECURITY_DESCRIPTOR descriptor;
    if (GetSecurityInfo(file, SE_FILE_OBJECT,
                        OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL, &list,
                        NULL, &descriptor) != ERROR_SUCCESS)
        return false;
    bool private = list && is_trusted(owner, user);
    void *entry;
    for (DWORD i = 0; private && GetAce(list, i, &entry); i++) {
        ACCESS_ALLOWED_ACE *grant = entry;
        if (grant->Header.AceType == ACCESS_ALLOWED_ACE_TYPE && grant->Mask & changes)
            private = is_trusted(&grant->SidStart, user);
    }
    LocalFree(descriptor);
    return private;
}

static bool is_regular(HANDLE file)
{
    BY_HANDLE_FILE_INFORMATION facts;
    return GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts) &&
           !(facts.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) && facts.nNumberOfLinks == 1;
}

static struct os_store *open_store(wchar_t *path, PSID user)
{
    HANDLE file = open_for(user, path);
    if (file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_PATH_NOT_FOUND) {
        make_parents(path);
        file = open_for(user, path);
    }
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    struct os_store *store =
        is_regular(file) && is_private(file, user) ? malloc(sizeof *store) : NULL;
    if (store)
        store->file = file;
    else
        CloseHandle(file);
    return store;
}

struct os_store *os_store_open(const char *folder, const char *name)
{
    const size_t size = strlen(folder) + strlen(name) + 2;
    char *joined = malloc(size);
    if (!joined)
        return NULL;
    snprintf(joined, size, "%s\\%s", folder, name);
    wchar_t *path = win_path(joined);
    TOKEN_USER *user = win_token_information(TokenUser);
    struct os_store *store = path && user ? open_store(path, user->User.Sid) : NULL;
    free(user);
    free(path);
    free(joined);
    return store;
}

void os_store_close(struct os_store *store)
{
    CloseHandle(store->file);
    free(store);
}

static OVERLAPPED position(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

void os_store_read(struct os_store *store, size_t offset, void *bytes, size_t size)
{
    OVERLAPPED at = position(offset);
    DWORD got;
    if (!ReadFile(store->file, bytes, (DWORD)size, &got, &at))
        got = 0;
    memset((char *)bytes + got, 0, size - got);
}

bool os_store_write(struct os_store *store, size_t offset, const void *bytes, size_t size)
{
    OVERLAPPED at = position(offset);
    DWORD written;
    return WriteFile(store->file, bytes, (DWORD)size, &written, &at) && written == size;
}

static bool lock(const struct os_store *store, size_t token, DWORD flags)
{
    OVERLAPPED at = position(FIRST_TOKEN + token);
    return LockFileEx(store->file, flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &at);
}

static bool unlock(const struct os_store *store, size_t token)
{
    OVERLAPPED at = position(FIRST_TOKEN + token);
    return UnlockFileEx(store->file, 0, 1, 0, &at);
}

/* It fails only during the moment in which another opener asks about the token. */
void os_store_hold(struct os_store *store, size_t token)
{
    for (int attempt = 0; attempt < HOLD_ATTEMPTS && !lock(store, token, 0); attempt++)
        SwitchToThread();
}

/* The only way to ask is to try for the lock alone, which our own holds would also prevent. */
bool os_store_is_held(struct os_store *store, size_t token)
{
    bool ours = false;
    while (unlock(store, token))
        ours = true;
    const bool alone = lock(store, token, LOCKFILE_EXCLUSIVE_LOCK);
    if (alone)
        unlock(store, token);
    if (ours)
        os_store_hold(store, token);
    return !alone;
}
