#include "parser/search.h"

#include "common/os.h"

#include <stdlib.h>
#include <string.h>

/* The folder "layout" beside this program holds clang/, headers/, include/ and mingw/. */
static const char *shipped(const char *path)
{
    static const char *folder;
    if (!folder)
        folder = path_join(program_folder(), "layout");
    return path_join(folder, path);
}

static bool is_in(const char *folder, const char *name)
{
    return path_exists(path_join(folder, name));
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool starts_cpp(const char *line)
{
    static const char *const openings[] = {"namespace ", "template ", "template<",   "class ",
                                           "using ",     "public:",   "enum class ", "constexpr "};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (starts_with(line, openings[i]))
            return true;
    }
    return false;
}

static bool includes_windows(const char *directive)
{
    char name[64];
    return sscanf(directive, "include <%63[^>]", name) == 1 &&
           !is_in(shipped("clang/include"), name) && is_in(shipped("mingw"), lower_case(name));
}

/*
 * Looks for C++, and for Windows' headers outside any test but the include guard. After an error,
 * the other choice is tried.
 */
static void skim(char *text, struct setting *setting)
{
    unsigned depth = 0;
    bool in_comment = false;
    for (char *line = strtok(text, "\r\n"); line; line = strtok(NULL, "\r\n")) {
        line += strspn(line, " \t");
        bool is_code = !in_comment;
        in_comment = (in_comment || starts_with(line, "/*")) && !strstr(line, "*/");
        if (!is_code || *line != '#') {
            setting->is_cpp |= is_code && !setting->is_language_known && starts_cpp(line);
            continue;
        }
        line += strspn(line, "# \t");
        if (starts_with(line, "if"))
            depth++;
        else if (starts_with(line, "endif"))
            depth -= depth > 0;
        else if (depth <= 1 && setting->base == BASE_NONE && includes_windows(line))
            setting->base = BASE_MINGW;
    }
}

static bool add_file(const char *path, struct setting *setting)
{
    uint64_t size = 0;
    FILE *file = input_open(NULL, path, &size);
    if (!file)
        return false;
    char *text = allocated(calloc(size + 1, 1));
    bool ok = input_read(NULL, path, file, text, size);
    fclose(file);

    const char *folder = path_folder(path);
    if (setting->base == BASE_NONE && is_in(folder, "d3d12.h") && is_in(folder, "d3dcommon.h"))
        setting->base = BASE_DIRECTX;
    if (!setting->is_language_known && !path_has_extension(path, ".h") &&
        !path_has_extension(path, ".c"))
        setting->is_cpp = true;
    skim(text, setting);
    free(text);
    words_add(&setting->paths, path);
    return ok;
}

/* Most of Windows' headers take windows.h as read, but Winsock 2 must come before it. */
static void add_windows_header(const char *name, struct setting *setting)
{
    if (!setting->windows_only && !starts_with(name, "winsock2") && !starts_with(name, "ws2"))
        words_add(&setting->paths, shipped("mingw/windows.h"));
    words_add(&setting->paths, path_join(shipped("mingw"), name));
    setting->windows_only = setting->windows_only ? setting->windows_only : name;
    setting->base = BASE_MINGW;
}

static const char *find_by_flags(const char *name, const struct words *flags)
{
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (!starts_with(flag, "-I") && !starts_with(flag, "-isystem"))
            continue;
        const char *folder = flag + (flag[1] == 'I' ? strlen("-I") : strlen("-isystem"));
        if (!*folder && i + 1 < flags->count)
            folder = flags->items[++i];
        if (is_in(folder, name))
            return path_join(folder, name);
    }
    return NULL;
}

static bool add_header(const char *name, struct setting *setting)
{
    if (path_exists(name) || name[0] == '/' || name[0] == '.')
        return add_file(name, setting);
    const char *path = find_by_flags(name, &setting->flags);
    if (path)
        return add_file(path, setting);

    path = path_join(shipped("include/directrix"), skip_prefix(name, "directrix/"));
    if (path_exists(path))
        return add_file(path, setting);
    if (is_in(shipped("mingw"), name) || is_in(shipped("mingw"), lower_case(name))) {
        add_windows_header(is_in(shipped("mingw"), name) ? name : lower_case(name), setting);
        return true;
    }
    return fail(NULL, "there is no header '%s' here, in a folder of -I, or among Directrix's%s",
                name,
                is_in(shipped("mingw"), "windows.h")
                    ? " and mingw-w64's"
                    : "; mingw-w64's headers were not installed when this was built");
}

static void read_language(struct setting *setting)
{
    const struct words *flags = &setting->flags;
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (strcmp(flag, "-x") == 0 && i + 1 < flags->count)
            flag = flags->items[++i];
        else if (!starts_with(flag, "-x") && !starts_with(flag, "-std="))
            continue;
        setting->is_language_known = true;
        setting->is_cpp = strstr(flag, "++") != NULL;
    }
}

bool setting_choose(const struct words *headers, const struct words *flags, struct setting *setting)
{
    *setting = (struct setting){.flags = *flags};
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (starts_with(flag, "--target") || strcmp(flag, "-target") == 0 ||
            strcmp(flag, "-m32") == 0 || strcmp(flag, "-m64") == 0)
            return fail(NULL, "clang's '%s' would mislabel the figures; put --target before '--'",
                        flag);
    }
    read_language(setting);
    for (size_t i = 0; i < headers->count; i++) {
        if (!add_header(headers->items[i], setting))
            return false;
    }
    return true;
}

bool setting_respell(struct setting *setting, const char *name)
{
    for (size_t i = 0; i < setting->spellings.count; i++) {
        if (strcmp(setting->spellings.items[i], name) == 0)
            return false;
    }
    if (is_in(shipped("mingw"), name) || !is_in(shipped("mingw"), lower_case(name)))
        return false;
    words_add(&setting->spellings, name);
    return true;
}

const char *spelling_path(const char *name)
{
    return path_join(shipped("headers/last"), name);
}

static void add_flags(struct words *arguments, const char *flags)
{
    for (char *flag = strtok(pool_format("%s", flags), " "); flag; flag = strtok(NULL, " "))
        words_add(arguments, flag);
}

static void add_pair(struct words *arguments, const char *flag, const char *value)
{
    words_add(arguments, flag);
    words_add(arguments, value);
}

static void add_windows_flags(struct words *arguments, enum base base, enum cpu cpu)
{
    add_flags(arguments, "-nostdlibinc");
    if (base == BASE_DIRECTX)
        add_pair(arguments, "-idirafter", shipped("headers/directx"));
    if (base != BASE_MINGW)
        return;
    /* mingw-w64's headers need GCC's dialect, which leaves MSVC's layout rules in force. */
    add_flags(arguments, "-fgnuc-version=4.2.1 -fno-ms-compatibility -U_MSC_VER -D__MINGW32__ "
                         "-D__declspec(x)=__declspec(x)");
    /* What Microsoft's DirectX headers ask of them, where the two are used together. */
    add_flags(arguments, "-D_Maybenull_= -D__REQUIRED_RPCNDR_H_VERSION__=475");
    add_flags(arguments, cpu == CPU_X86 ? "-D_X86_" : "-D__MINGW64__");
    add_pair(arguments, "-idirafter", shipped("mingw"));
}

struct words setting_arguments(const struct setting *setting, enum target target)
{
    static const char *const cpus[] = {
        [CPU_X64] = "x86_64", [CPU_X86] = "i686", [CPU_ARM64] = "aarch64"};
    const struct target_info *info = &target_infos[target];
    struct words arguments = {0};
    words_add(&arguments, pool_format("--target=%s-%s", cpus[info->cpu],
                                      info->is_windows ? "pc-windows-msvc" : "linux-gnu"));
    add_flags(&arguments, setting->is_cpp ? "-x c++ -std=gnu++20" : "-x c -std=gnu17");
    add_flags(&arguments, "--no-default-config -ffreestanding -fparse-all-comments -w "
                          "-fno-spell-checking -DDML_TARGET_VERSION_USE_LATEST");
    add_pair(&arguments, "-resource-dir", shipped("clang"));
    add_pair(&arguments, "-isystem", shipped("headers/first"));
    for (size_t i = 0; i < setting->flags.count; i++)
        words_add(&arguments, setting->flags.items[i]);

    add_pair(&arguments, "-I", shipped("include"));
    if (info->is_windows)
        add_windows_flags(&arguments, setting->base, info->cpu);
    else
        add_pair(&arguments, "-idirafter", shipped("headers/directx"));
    add_pair(&arguments, "-idirafter", shipped("headers/last"));

    /* On Linux, Microsoft's DirectX headers are included after the base types. */
    if (setting->base == BASE_DIRECTX)
        add_pair(&arguments, "-include", shipped("headers/directx/windows.h"));
    for (size_t i = 0; i < setting->paths.count; i++)
        add_pair(&arguments, "-include", setting->paths.items[i]);
    return arguments;
}

bool is_support_header(const char *path)
{
    return starts_with(path, shipped("clang/")) || starts_with(path, shipped("headers/"));
}
