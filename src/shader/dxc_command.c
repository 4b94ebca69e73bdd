/* DXC's command line for a request. */
#include "shader/dxc.h"

#include "base/error.h"
#include "shader/reflect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const spirv_flags[] = {
    "-spirv",        DRX_DXC_TARGET_FLAG, "-fspv-preserve-bindings",
    "-fspv-reflect", /* for semantics and the element types of typed resources */
    "-Vd",           /* we validate after our passes */
};

void drx_dxc_add_word(drx_dxc_command *line, const char *word)
{
    if (line->status != DRX_OK)
        return;
    size_t capacity = strlen(word) + 1;
    wchar_t *wide = drx_arena_alloc(&line->arena, capacity, sizeof *wide);
    if (!wide || !DRX_PUSH(line->words, wide))
        line->status = drx_fail_memory();
    else if (mbstowcs(wide, word, capacity) == (size_t)-1)
        line->status = drx_fail(DRX_INVALID_ARGUMENT, "'%s' is not UTF-8", word);
}

static void add_option(drx_dxc_command *line, const char *flag, const char *value)
{
    drx_dxc_add_word(line, flag);
    drx_dxc_add_word(line, value);
}

/* DXC 1.8.2405 skips an include folder whose name has two or more bytes beyond one for each letter.
 * So each byte past ASCII in such a name is given as this mark and two digits. */
#define BYTE_MARK "%~"

static void add_include_folder(drx_dxc_command *line, const char *folder)
{
    size_t extra_bytes = 0;
    for (const char *at = folder; *at; at++)
        extra_bytes += (*at & 0xc0) == 0x80;
    drx_text ascii = {0};
    for (const char *at = folder; *at; at++)
        if (*at & 0x80 && extra_bytes > 1)
            drx_text_printf(&ascii, "%s%02X", BYTE_MARK, (unsigned char)*at);
        else
            drx_text_append(&ascii, at, 1);
    if (ascii.failed)
        line->status = drx_fail_memory();
    add_option(line, "-I", drx_text_string(&ascii));
    drx_text_free(&ascii);
}

size_t drx_dxc_restore_paths(char *text)
{
    if (!text)
        return 0;
    char *to = text;
    for (const char *from = text; *from;) {
        const char *digits = from + (drx_starts_with(from, BYTE_MARK) ? strlen(BYTE_MARK) : 0);
        if (digits != from && strspn(digits, "89ABCDEF") &&
            strspn(digits + 1, "0123456789ABCDEF")) {
            *to++ = (char)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
            from = digits + 2;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    return (size_t)(to - text);
}

static void add_register_shifts(drx_dxc_command *line)
{
    for (unsigned i = 0; DRX_REGISTER_CLASSES[i]; i++) {
        char flag[16], shift[16];
        snprintf(flag, sizeof flag, "-fvk-%c-shift", DRX_REGISTER_CLASSES[i]);
        snprintf(shift, sizeof shift, "%u", (i + 1) << DRX_REGISTER_BITS);
        add_option(line, flag, shift);
        drx_dxc_add_word(line, "all");
    }
}

/* DXC would read "-a.hlsl" and "/Data/a.hlsl" as flags. */
static void add_file_name(drx_dxc_command *line, const char *name)
{
    drx_text safe = {0};
    if (name[0] == '-' || name[0] == '/')
        drx_text_puts(&safe, name[0] == '-' ? "./" : "/.");
    drx_text_puts(&safe, name);
    if (safe.failed)
        line->status = drx_fail_memory();
    drx_dxc_add_word(line, drx_text_string(&safe));
    drx_text_free(&safe);
}

/* -fspv-use-unknown-image-format (from 1.9.2602) is left out: it would also take the format from
 * images that atomics use, and our pass does the job for every release. */
static void add_spirv_flags(const drx_dxc *dxc, const drx_request *request, drx_dxc_command *line)
{
    static const char *const packings[] = {[DRX_PACKING_D3D] = "-fvk-use-dx-layout",
                                           [DRX_PACKING_GL] = "-fvk-use-gl-layout",
                                           [DRX_PACKING_SCALAR] = "-fvk-use-scalar-layout"};
    for (size_t i = 0; i < DRX_COUNT(spirv_flags); i++)
        drx_dxc_add_word(line, spirv_flags[i]);
    drx_dxc_add_word(line, packings[request->options.packing]);
    if (dxc->needs_arrays_flag)
        drx_dxc_add_word(line, DRX_DXC_ARRAYS_FLAG);
    if (!drx_request_places_bindings(request))
        add_register_shifts(line);
    if (drx_request_has_argument(request, "fspv-extension=")) { /* naming any forbids the rest */
        drx_dxc_add_word(line, "-fspv-extension=SPV_GOOGLE_hlsl_functionality1");
        drx_dxc_add_word(line, "-fspv-extension=SPV_GOOGLE_user_type");
    }
    if (request->options.flags & DRX_SHADER_DEBUG &&
        !drx_request_has_argument(request, "fspv-debug="))
        drx_dxc_add_word(line, "-Zi");
}

static void add_dxil_flags(const drx_dxc *dxc, const drx_request *request, drx_dxc_command *line)
{
    /* Otherwise DXC warns that it cannot sign, which -WX would make an error. */
    if (dxc->lacks_signer)
        add_option(line, DRX_DXC_VALIDATOR_FLAG, "internal");
    if (!(request->options.flags & DRX_SHADER_DEBUG) || drx_request_has_argument(request, "Zs"))
        return;
    drx_dxc_add_word(line, "-Zi");
    if (!drx_request_has_argument(request, "Qembed_debug"))
        drx_dxc_add_word(line, "-Qstrip_debug");
}

static void add_language_flags(const drx_options *options, drx_dxc_command *line)
{
    static const char *const levels[] = {NULL, "-Od", "-O1", "-O2", "-O3"};
    char year[16];
    snprintf(year, sizeof year, "%" PRIu32, options->language_version);
    if (options->language_version)
        add_option(line, "-HV", options->language_version == DRX_HLSL_NEXT ? "202x" : year);
    if (options->optimization)
        drx_dxc_add_word(line, levels[options->optimization]);
    if (options->flags & DRX_SHADER_16BIT_TYPES)
        drx_dxc_add_word(line, "-enable-16bit-types");
    if (options->flags & DRX_SHADER_PREPROCESS) {
        drx_dxc_add_word(line, "-P");
        add_option(line, "-Fi", "preprocessed.hlsl"); /* only a name: nothing is written */
    }
}

drx_status drx_dxc_command_make(const drx_dxc *dxc, const drx_request *request,
                                drx_dxc_command *line)
{
    add_file_name(line, request->name);
    add_option(line, "-T", request->profile);
    if (request->entry)
        add_option(line, "-E", request->entry);
    for (size_t i = 0; i < request->defines.count; i++)
        add_option(line, "-D", request->defines.items[i]);
    for (size_t i = 0; i < request->include_dirs.count; i++)
        add_include_folder(line, request->include_dirs.items[i]);
    add_language_flags(&request->options, line);
    if (request->options.target == DRX_TARGET_DXIL)
        add_dxil_flags(dxc, request, line);
    else
        add_spirv_flags(dxc, request, line);

    /* The user's go last, where a flag that lacks its value cannot swallow one of ours. */
    for (size_t i = 0; i < request->arguments.count; i++)
        if (strcmp(request->arguments.items[i], DRX_DXC_ARRAYS_FLAG) != 0)
            drx_dxc_add_word(line, request->arguments.items[i]);
    return line->status;
}

void drx_dxc_command_free(drx_dxc_command *line)
{
    drx_free((void *)line->words.items);
    drx_arena_free(&line->arena);
}
