/* Where drivers and layers are registered, by the rules of ocl-icd and the Khronos loader. */
#ifndef CLGUARD_DRIVER_SOURCES_H
#define CLGUARD_DRIVER_SOURCES_H

#include "os/displaced.h"
#include "os/os.h"
#include "os/shim_paths.h"

/* Inside a vendors folder: the entries that an installation of format 1 hides from the loaders. */
#define ASIDE_FOLDER SHIM_DIRECTORY
/* Added to their names, because some loaders search subfolders. */
#define ASIDE_ENDING ".moved"

struct source {
    char *library;    /* what to load; NULL if the file is unreadable or names nothing */
    char *origin;     /* the file, variable or registry that lists it */
    char *shim_entry; /* if the entry names a shim, the entry that was redirected to that shim */
    bool is_extra;    /* named by OCL_ICD_FILENAMES, which the application's loader ignores */
    bool lists_duplicate; /* its platforms are listed again if an earlier source has them */
    struct source *next;
};

/* The lists are in loading order, and may hold a library twice, or clguard itself. */
struct source *sources_of_drivers(void);
struct source *sources_of_layers(void);
/* The drivers that count when no variable names any. */
struct source *sources_of_system(void);
void sources_free(struct source *list);

/* The value of the variable for `feature`; NULL if it is unset, or if the application's loader
 * ignores it. */
const char *get_loader_variable(enum loader_feature feature);

/* The library that the text of an .icd or .lay file names, to be freed; NULL if it names none. */
char *sources_parse_entry(const char *text);
/* The same, given the file's path. */
char *sources_read_entry(const char *path);

#endif
