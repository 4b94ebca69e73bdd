/* DXC's flags as a user gives them. */
#include "shader/request_parts.h"

#include "base/error.h"
#include "shader/dxc.h"

#include <stdlib.h>
#include <string.h>

static drx_status add(drx_string_list *list, const char *string)
{
    return DRX_PUSH(*list, string) ? DRX_OK : drx_fail_memory();
}

static drx_status set_once(const char **field, const char *value, const char *what)
{
    if (*field && strcmp(*field, value) != 0)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s '%s' conflicts with '%s'", what, value, *field);
    *field = value;
    return DRX_OK;
}

static drx_status fail_conflict(const char *flag, const char *what)
{
    return drx_fail(DRX_INVALID_ARGUMENT, "argument '%s' conflicts with the %s already chosen",
                    flag, what);
}

static drx_status take_version(drx_request *request, const char *value)
{
    char *end = NULL;
    unsigned long year = strtoul(value, &end, 10);
    uint32_t *version = &request->options.language_version;
    if (strcmp(value, "202x") == 0)
        year = DRX_HLSL_NEXT;
    else if (*end || year == 0 || year > UINT32_MAX)
        return drx_fail(DRX_INVALID_ARGUMENT, "argument '-HV' takes a year, not '%s'", value);
    if (*version && *version != year)
        return fail_conflict("-HV", "language version");
    *version = (uint32_t)year;
    return DRX_OK;
}

static drx_status take_value(drx_request *request, char letter, const char *value)
{
    switch (letter) {
    case 'T':
        return set_once(&request->profile, value, "profile");
    case 'E':
        return set_once(&request->entry, value, "entry point");
    case 'D':
        return drx_request_define(request, value);
    case 'H':
        return take_version(request, value);
    default:
        return add(&request->include_dirs, value);
    }
}

static drx_status check_passed(const drx_options *options, const char *flag)
{
    static const char output[] = "the shader holds every output";
    static const struct {
        const char *prefix, *reason;
    } refused[] = {
        {"fspv-target-env", "the target is Vulkan 1.3"},
        {"fspv-entrypoint-name", "the entry point keeps its name"},
        {"F", output},
        {"M", output},
    };
    bool dxil = options->target == DRX_TARGET_DXIL;
    if (dxil && strcmp(flag + 1, "spirv") == 0)
        return fail_conflict(flag, "target");
    /* -Fd also sets the PDB's name in the object. */
    if (strcmp(flag, DRX_DXC_TARGET_FLAG) == 0 || (dxil && drx_starts_with(flag + 1, "Fd")))
        return DRX_OK;
    for (size_t i = 0; i < DRX_COUNT(refused); i++)
        if (drx_starts_with(flag + 1, refused[i].prefix))
            return drx_fail(DRX_INVALID_ARGUMENT, "argument '%s' cannot be used: %s", flag,
                            refused[i].reason);
    return DRX_OK;
}

/* The place of `name` in a list, or -1. */
static int find(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && strcmp(names[i], name) == 0)
            return (int)i;
    return -1;
}

static drx_status take_switch(drx_request *request, const char *flag)
{
    static const char *const levels[] = {NULL, "Od", "O1", "O2", "O3"};
    static const char *const packings[] = {NULL, "fvk-use-dx-layout", "fvk-use-gl-layout",
                                           "fvk-use-scalar-layout"};
    drx_options *options = &request->options;
    int level = find(levels, DRX_COUNT(levels), flag + 1);
    int packing = find(packings, DRX_COUNT(packings), flag + 1);
    if (level >= 0) {
        if (options->optimization && (int)options->optimization != level)
            return fail_conflict(flag, "optimization");
        options->optimization = (drx_optimization)level;
    } else if (packing >= 0) {
        if (options->packing && (int)options->packing != packing)
            return fail_conflict(flag, "packing");
        options->packing = (drx_packing)packing;
    } else if (strcmp(flag + 1, "Zi") == 0) {
        options->flags |= DRX_SHADER_DEBUG;
    } else if (strcmp(flag + 1, "P") == 0) {
        options->flags |= DRX_SHADER_PREPROCESS;
    } else {
        DRX_TRY(check_passed(options, flag));
        return add(&request->arguments, flag);
    }
    return DRX_OK;
}

/* Such a path may start with '/', as a flag does. */
static bool is_followed_by_path(const char *flag)
{
    static const char *const names[] = {"Fd", "setrootsignature", "setprivate",
                                        "import-binding-table"};
    return find(names, DRX_COUNT(names), flag + 1) >= 0;
}

const char *drx_flag_name(const char *word)
{
    return word[0] == '-' || word[0] == '/' ? word + 1 : "";
}

bool drx_is_flag(const char *word, const char *name)
{
    return strcmp(drx_flag_name(word), name) == 0;
}

/* DXC takes a flag after '-' or '/', and -T, -E, -D and -I with their value joined or apart. */
drx_status drx_request_take_arguments(drx_request *request, const char *const *arguments)
{
    bool passed_on = false; /* the previous word, so this one may be its value */
    for (; arguments && *arguments; arguments++) {
        const char *word = *arguments;
        bool is_flag = *drx_flag_name(word) != '\0';
        bool is_version = drx_is_flag(word, "HV");
        size_t passed = request->arguments.count;
        if (!is_flag && !passed_on)
            return drx_fail(DRX_INVALID_ARGUMENT, "argument '%s' is not a flag or a flag's value",
                            word);
        if (!is_flag) {
            DRX_TRY(add(&request->arguments, word));
        } else if (is_version || strchr("TEDI", word[1])) {
            const char *value = word[2] && !is_version ? word + 2 : *++arguments;
            if (!value)
                return drx_fail(DRX_INVALID_ARGUMENT, "argument '%s' needs a value after it", word);
            DRX_TRY(take_value(request, word[1], value));
        } else {
            DRX_TRY(take_switch(request, word));
            if (is_followed_by_path(word) && arguments[1])
                DRX_TRY(add(&request->arguments, *++arguments));
        }
        passed_on = request->arguments.count > passed;
    }
    return DRX_OK;
}

bool drx_request_has_argument(const drx_request *request, const char *prefix)
{
    for (size_t i = 0; i < request->arguments.count; i++)
        if (drx_starts_with(drx_flag_name(request->arguments.items[i]), prefix))
            return true;
    return false;
}

bool drx_request_places_bindings(const drx_request *request)
{
    static const char *const flags[] = {"fvk-b-shift",    "fvk-t-shift",       "fvk-u-shift",
                                        "fvk-s-shift",    "fvk-bind-register", "vkbr",
                                        "fvk-auto-shift", "fvk-bind-globals"};
    for (size_t i = 0; i < DRX_COUNT(flags); i++)
        if (drx_request_has_argument(request, flags[i]))
            return true;
    return false;
}

drx_status drx_keep_dxil_arguments(const drx_string_list *given, drx_string_list *kept)
{
    *kept = (drx_string_list){0};
    bool dropping = false;
    for (size_t i = 0; i < given->count; i++) {
        const char *word = given->items[i];
        const char *flag = drx_flag_name(word);
        if (*flag)
            dropping = drx_starts_with(flag, "fvk-") || drx_starts_with(flag, "fspv-") ||
                       drx_starts_with(flag, "Oconfig") || drx_is_flag(word, "spirv") ||
                       drx_is_flag(word, "vkbr");
        if (!dropping && !DRX_PUSH(*kept, word))
            return drx_fail_memory();
    }
    return DRX_OK;
}

void drx_request_remove_debug(drx_request *request)
{
    static const char *const flags[] = {"Zi", "Zs", "Zss", "Zsb", "Qembed_debug"};
    drx_string_list *list = &request->arguments;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        bool debug = false;
        for (size_t f = 0; f < DRX_COUNT(flags); f++)
            debug |= drx_is_flag(list->items[i], flags[f]);
        if (!debug)
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    request->options.flags &= ~(uint32_t)DRX_SHADER_DEBUG;
}

bool drx_request_gives_text(const drx_request *request)
{
    return request->options.flags & DRX_SHADER_PREPROCESS ||
           drx_request_has_argument(request, "ast-dump");
}
