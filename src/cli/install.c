#include "cli/cli.h"

#include "driver/driver.h"

#include <stdlib.h>
#include <string.h>

void options_uninstall(void)
{
    print_option("--root DIR", "Work in DIR instead of /etc/OpenCL, and so on DIR/vendors.");
    print_option("--dry-run", "Print the steps, and change nothing.");
}

void options_install(void)
{
    print_option("--icd",
                 "Put the guard between the loader and each registered driver. Repeat this "
                 "after adding a driver.");
    print_option("--layer", "Register as a system layer, if the loader has those.");
    options_uninstall();
}

static void read_options(struct arguments *arguments, bool installing,
                         struct os_registration *request)
{
    while (next_option(arguments)) {
        if (installing && is_switch(arguments, "icd"))
            request->icd = true;
        else if (installing && is_switch(arguments, "layer"))
            request->layer = true;
        else if (is_switch(arguments, "dry-run"))
            request->dry_run = true;
        else if (strcmp(arguments->option, "root") == 0)
            request->root = option_value(arguments);
        else
            unknown_option(arguments);
    }
    expect_no_more(arguments);
}

struct progress {
    bool dry_run;
    unsigned steps;
};

static void say(const char *step, void *data)
{
    struct progress *progress = data;
    progress->steps++;
    printf("%s%s\n", progress->dry_run ? "would " : "", printable(step));
    fflush(stdout);
}

static int carry_out(struct os_registration request, const char *result)
{
    struct progress progress = {.dry_run = request.dry_run};
    request.say = say;
    request.data = &progress;
    const char *problem = os_register(&request);
    if (problem) {
        complain("%s", problem);
        return EXIT_FAILURE;
    }
    if (!progress.steps)
        printf("nothing to do: %s\n", result);
    else if (!request.dry_run)
        printf("%s %s\n", coloured(stdout, GREEN, "done:"), result);
    return EXIT_SUCCESS;
}

static bool layers_are_loaded(void)
{
    const char *loader = system_loader();
    if (loader && os_loader_has_system_layers(loader))
        return true;
    complain("%s, so nothing was changed\nuse `clguard install --icd` instead",
             loader ? formatted("the loader %s has no system layers", loader)
                    : "there is no OpenCL loader to load a layer");
    return false;
}

/* A library that does not load would guard nothing. */
static bool loads(const char *guard)
{
    void *library = os_library_open(guard);
    if (library && library_is_guard(library))
        return true;
    complain("%s does not load: %s\nnothing was changed", guard,
             library ? "it is not clguard" : os_library_error());
    return false;
}

int command_install(struct arguments *arguments)
{
    struct os_registration request = {};
    read_options(arguments, true, &request);
    if (!request.icd && !request.layer)
        usage_error(arguments, "choose --icd or --layer");
    request.guard = guard_path();
    /* The loader comes first: once the guard is loaded, it answers to the loader's name. */
    if (!request.guard || (request.layer && !layers_are_loaded()) || !loads(request.guard))
        return EXIT_FAILURE;
    return carry_out(request, "clguard is registered; `clguard uninstall` undoes that");
}

int command_uninstall(struct arguments *arguments)
{
    struct os_registration request = {};
    read_options(arguments, false, &request);
    /* Uninstalling must work when the library has gone. */
    request.guard = expected_guard_path();
    return carry_out(request, "clguard is not registered");
}
