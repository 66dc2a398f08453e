#include "driver/sources.h"

#include "report/settings.h"

#include <stdlib.h>
#include <string.h>

enum { ENTRY_LIMIT = 8192, CONDA_DEPTH = 3 };

struct search {
    struct source **end;
    const char *origin; /* a variable, or the folder being listed */
    const char *ending;
    bool is_extra;
    unsigned depth; /* how many levels of subfolders to search */
};

char *sources_parse_entry(const char *text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    static const char blanks[] = " \t\r\n";
    if (strncmp(text, mark, sizeof mark - 1) == 0)
        text += sizeof mark - 1;
    text += strspn(text, blanks);
    size_t length = strcspn(text, "\r\n");
    while (length && strchr(blanks, text[length - 1]))
        length--;
    char *library = length ? calloc(length + 1, 1) : NULL;
    return library ? memcpy(library, text, length) : NULL;
}

char *sources_read_entry(const char *path)
{
    FILE *file = os_open_file(path);
    if (!file)
        return NULL;
    char text[ENTRY_LIMIT];
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return sources_parse_entry(text);
}

const char *get_loader_variable(enum loader_feature feature)
{
#define FEATURE(name, variable) [name] = (variable),
    static const char *const variables[] = {LOADER_FEATURES(FEATURE)};
#undef FEATURE
    return os_displaced_loader()->has[feature] ? os_getenv_trusted(variables[feature]) : NULL;
}

/* Replaces a shim by the driver that the original entry names. */
static void resolve_shim(struct source *source)
{
    char entry_path[SHIM_PATH_SIZE], saved_path[SHIM_PATH_SIZE];
    if (!source->library || !os_get_shim_entry(source->library, entry_path))
        return;
    free(source->library);
    source->library =
        os_find_saved_entry(entry_path, saved_path) ? sources_read_entry(saved_path) : NULL;
    source->shim_entry = strdup(entry_path);
}

/* Takes over `library`. */
static void add(struct search *search, char *library, const char *origin)
{
    struct source *source = malloc(sizeof *source);
    char *copy = strdup(origin);
    if (!source || !copy) {
        free(source);
        free(copy);
        free(library);
        return;
    }
    *source = (struct source){.library = library, .origin = copy, .is_extra = search->is_extra};
    source->lists_duplicate = !search->is_extra && os_displaced_loader()->lists_duplicates;
    resolve_shim(source);
    *search->end = source;
    search->end = &source->next;
}

static void add_library(const char *library, void *data)
{
    struct search *search = data;
    add(search, strdup(library), search->origin);
}

static bool ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text);
    return length > strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

static void add_vendor_folder(struct search *search, const char *folder);

static void add_folder_entry(const char *name, void *data)
{
    struct search *search = data;
    struct text path = {};
    text_add(&path, "%s/%s", search->origin, name);
    if (ends_with(name, search->ending)) {
        add(search, sources_read_entry(text_string(&path)), text_string(&path));
    } else if (search->depth && os_is_folder(text_string(&path))) {
        struct search inside = {search->end, NULL, ".icd", false, search->depth - 1};
        add_vendor_folder(&inside, path.data);
        search->end = inside.end;
    }
    text_free(&path);
}

static void add_folder(struct search *search, const char *folder)
{
    const char *origin = search->origin;
    search->origin = folder;
    if (folder)
        os_list_folder(folder, add_folder_entry, search);
    search->origin = origin;
}

static void add_vendor_folder(struct search *search, const char *folder)
{
    if (!folder)
        return;
    struct text aside = {};
    text_add(&aside, "%s/" ASIDE_FOLDER, folder);
    add_folder(search, folder);
    search->ending = ".icd" ASIDE_ENDING;
    add_folder(search, aside.data);
    search->ending = ".icd";
    text_free(&aside);
}

static const char *vendor_folder(void)
{
    const char *folder = get_loader_variable(LOADER_VENDOR_PATH);
    if (!folder)
        folder = os_displaced_loader()->vendor_folder;
    return folder ? folder : os_vendor_folder;
}

/* conda's loader searches subfolders, which is how an environment gets the system's drivers. */
static unsigned displaced_depth(void)
{
    const char *folder = os_displaced_loader()->vendor_folder;
    if (!folder)
        return 0;
    struct text marker = {};
    text_add(&marker, "%s/../../../conda-meta", folder);
    const bool conda = os_is_folder(text_string(&marker));
    text_free(&marker);
    return conda ? CONDA_DEPTH : 0;
}

/* The loader in PyOpenCL's wheel also has the entries in its own folder, where the libraries that
 * they name are looked for first. */
static void add_pyopencl(struct search *search)
{
    const char *home = get_loader_variable(LOADER_PYOPENCL_HOME);
    if (!home)
        return;
    struct source **first = search->end;
    struct text folder = {};
    text_add(&folder, "%s/.libs", home);
    add_folder(search, folder.data);
    for (struct source *source = *first; source; source = source->next) {
        struct text beside = {};
        text_add(&beside, "%s/%s", folder.data, source->library ? source->library : "");
        FILE *file = os_open_file(text_string(&beside));
        if (file) {
            fclose(file);
            free(source->library);
            source->library = beside.data;
        } else {
            text_free(&beside);
        }
    }
    text_free(&folder);
}

/* A bare file name means the vendors folder first, and then the current one. */
static bool add_named_entry(struct search *search, const char *name, bool aside)
{
    if (strchr(name, '/') || !vendor_folder())
        return false;
    struct text path = {};
    text_add(&path, aside ? "%s/" ASIDE_FOLDER "/%s" ASIDE_ENDING : "%s/%s", vendor_folder(), name);
    char *library = sources_read_entry(text_string(&path));
    const bool found = library != NULL;
    if (found)
        add(search, library, text_string(&path));
    text_free(&path);
    return found;
}

static void add_vendors(const char *item, void *data)
{
    struct search *search = data;
    if (os_is_folder(item))
        add_vendor_folder(search, item);
    else if (!ends_with(item, ".icd"))
        add_library(item, search);
    else if (!add_named_entry(search, item, false) && !add_named_entry(search, item, true))
        add(search, sources_read_entry(item), item);
}

static void add_system(struct search *search)
{
    search->origin = "the registry";
    os_list_registered_drivers(add_library, search);
    add_vendor_folder(search, vendor_folder());
}

struct source *sources_of_system(void)
{
    struct source *list = NULL;
    add_system(&(struct search){&list, NULL, ".icd", false, 0});
    return list;
}

static void add_filenames(struct search *search)
{
    search->origin = "OCL_ICD_FILENAMES";
    text_split(os_getenv_trusted(search->origin), OS_LIST_SEPARATOR, add_library, search);
}

struct source *sources_of_drivers(void)
{
    struct source *list = NULL;
    struct search search = {&list, NULL, ".icd", false, displaced_depth()};
    const bool loader_has_filenames = os_displaced_loader()->has[LOADER_FILENAMES];
    if (loader_has_filenames)
        add_filenames(&search);

    const char *vendors = get_loader_variable(LOADER_VENDORS);
    search.origin = settings.vendors ? "CLGUARD_VENDORS" : "OCL_ICD_VENDORS";
    if (settings.vendors)
        text_split(settings.vendors, OS_LIST_SEPARATOR, add_vendors, &search);
    else if (vendors)
        add_vendors(vendors, &search);
    else
        add_system(&search);
    if (!settings.vendors && (!vendors || os_is_folder(vendors)))
        add_pyopencl(&search);

    /* Last, so that the loader's platforms keep their indices. */
    search.is_extra = true;
    if (!loader_has_filenames)
        add_filenames(&search);
    return list;
}

static struct source *sorted_by_origin(struct source *list)
{
    struct source *sorted = NULL;
    while (list) {
        struct source *source = list;
        list = source->next;
        struct source **place = &sorted;
        while (*place && strcoll((*place)->origin, source->origin) < 0)
            place = &(*place)->next;
        source->next = *place;
        *place = source;
    }
    return sorted;
}

struct source *sources_of_layers(void)
{
    struct source *list = NULL;
    struct search search = {&list, "the registry", ".lay", false, 0};
    const char *folder = os_getenv_trusted("OPENCL_LAYER_PATH");
    add_folder(&search, folder ? folder : os_layer_folder);
    list = sorted_by_origin(list);
    for (search.end = &list; *search.end;)
        search.end = &(*search.end)->next;
    os_list_registered_layers(add_library, &search);
    search.origin = "OPENCL_LAYERS";
    text_split(os_getenv_trusted(search.origin), OS_LIST_SEPARATOR, add_library, &search);
    return list;
}

void sources_free(struct source *list)
{
    while (list) {
        struct source *next = list->next;
        free(list->library);
        free(list->origin);
        free(list->shim_entry);
        free(list);
        list = next;
    }
}
