/* The words that say what the driver is and how it fails. */
#include "fake/internal.h"

struct script script;

NORETURN static void misunderstood(const char *word)
{
    fprintf(stderr, "fake %s: the script's word `%s` means nothing\n", vendor_letter, word);
    abort();
}

static unsigned choose(const char *word, const char *const *choices)
{
    for (unsigned i = 0; choices[i]; i++)
        if (strcmp(word, choices[i]) == 0)
            return i;
    misunderstood(word);
}
#define CHOOSE(word, ...) choose(word, (const char *const[]){__VA_ARGS__, NULL})

/* Cuts the text at the first of the separators, and steps past it. NULL at the end. */
static char *take(char **text, const char *separators)
{
    char *word = *text + strspn(*text, separators);
    *text = word + strcspn(word, separators);
    if (**text)
        *(*text)++ = '\0';
    return *word ? word : NULL;
}

static size_t index_of(const char *name)
{
    const struct function *function = function_named(name);
    if (!function)
        misunderstood(name);
    return (size_t)(function - functions);
}

struct fault fault_parse(const char *text)
{
    char word[32] = "";
    const char *at = strchr(text, '@');
    struct fault fault = {RETURN_CODE, (cl_int)strtol(text, NULL, 10),
                          at ? strtoul(at + 1, NULL, 10) : 0, at != NULL};
    if (sscanf(text, "%31[a-z]", word) == 1)
        fault.action = (enum action)CHOOSE(word, "ok", "crash", "abort", "exit", "hang");
    return fault;
}

cl_int fault_strike(struct fault *fault, const char *where)
{
    enum action action = fault->action;
    if (action == PROCEED || (fault->countdown && --fault->countdown))
        return CL_SUCCESS;
    if (fault->once)
        fault->action = PROCEED;
    if (action == RETURN_CODE)
        return fault->code;
    fprintf(stderr, "fake %s: failing in %s\n", vendor_letter, where);
    fflush(stderr);
    if (action == CRASH)
        sys_crash();
    if (action == ABORT)
        abort();
    if (action == EXIT)
        exit(3);
    for (;;)
        sys_sleep(100);
}

static void founding_fault(const char *name)
{
    switch (CHOOSE(name, "F1", "F2", "F3", "F4", "F5")) {
    case 0:
        script.f1 = true;
        break;
    case 1:
        script.f2 = true;
        break;
    case 2:
        script.faults[INDEX_clCreateContext].action = CRASH;
        script.faults[INDEX_clCreateContextFromType].action = CRASH;
        break;
    case 3:
        script.faults[INDEX_clBuildProgram].action = CRASH;
        break;
    default:
        script.version = 11;
    }
}

static void set_devices(char *list)
{
    script.device_count = 0;
    for (const char *type; script.device_count < MOST_DEVICES && (type = take(&list, ","));)
        script.devices[script.device_count++] = (cl_device_type)CL_DEVICE_TYPE_CPU << CHOOSE(
                                                    type, "cpu", "gpu", "accelerator", "custom");
}

static void set_list(char words[MOST_WORDS], const char *list)
{
    snprintf(words, MOST_WORDS, "%s", list);
    for (char *comma; (comma = strchr(words, ','));)
        *comma = ' ';
}

static void apply(const char *name, char *value)
{
    if (strcmp(name, "version") == 0) {
        script.version = (unsigned)((value[0] - '0') * 10 + value[2] - '0');
    } else if (strcmp(name, "icd") == 0) {
        script.icd = 1 + CHOOSE(value, "1", "2");
    } else if (strcmp(name, "devices") == 0) {
        set_devices(value);
    } else if (strcmp(name, "extensions") == 0) {
        set_list(script.extensions, value);
    } else if (strcmp(name, "without") == 0) {
        set_list(script.without, value);
    } else if (strcmp(name, "null") == 0) {
        for (const char *function; (function = take(&value, ","));)
            script.absent[index_of(function)] = true;
    } else if (strcmp(name, "arg_info") == 0) {
        script.arg_info = (enum arg_info)CHOOSE(value, "option", "always", "source", "never");
    } else if (strcmp(name, "callbacks") == 0) {
        script.callbacks = (enum callback_mode)CHOOSE(value, "inline", "thread", "held");
    } else if (strcmp(name, "fault") == 0) {
        founding_fault(value);
    } else if (strcmp(name, "log") == 0) {
        snprintf(script.log, sizeof script.log, "%s", value);
    } else if (strcmp(name, "device_name") == 0) {
        snprintf(script.device_name, sizeof script.device_name, "%s", value);
    } else if (strcmp(name, "idle") == 0) {
        script.idle = true;
    } else if (strcmp(name, "early") == 0) {
        script.early = true;
    } else if (strcmp(name, "profile") == 0) {
        script.profile = (enum profile)CHOOSE(value, "none", "nvidia", "amd", "intel-gpu",
                                              "intel-cpu", "pocl3", "pocl7", "rusticl", "oclgrind");
    } else if (strcmp(name, "lenient") == 0) {
        script.lenient = true;
    } else if (strcmp(name, "fault_handler") == 0) {
        sys_install_fault_handler();
    } else if (strcmp(name, "load") == 0) {
        script.load = fault_parse(value);
    } else if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) {
        script.discovery = fault_parse(value);
    } else if (name[0] == '0' && script.override_count < MOST_OVERRIDES) {
        script.overrides[script.override_count].name = (cl_uint)strtoul(name, NULL, 0);
        script.overrides[script.override_count++].value = strtoull(value, NULL, 0);
    } else {
        script.faults[index_of(name)] = fault_parse(value);
    }
}

void script_apply(const char *words)
{
    char *copy = duplicate(words, strlen(words) + 1);
    char *rest = copy;
    for (char *word; (word = take(&rest, " "));) {
        const char *name = take(&word, "=");
        apply(name ? name : "=", word);
    }
    free(copy);
}

void script_reset(void)
{
    char variable[16];
    snprintf(variable, sizeof variable, "FAKE_%s", vendor_letter);
    const char *words = getenv(variable);
    script = (struct script){.version = 31,
                             .icd = 1,
                             .device_count = 2,
                             .devices = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU}};
    script_apply(words ? words : "");
}

bool has_feature(const char *feature)
{
    return !list_has_word(script.without, feature);
}

[[gnu::constructor]] static void load(void)
{
    script_reset();
    fault_strike(&script.load, "load");
}
