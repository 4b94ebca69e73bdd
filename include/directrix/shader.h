/* Compiling shaders: one call and one result. Nothing here needs a device. */
#ifndef DIRECTRIX_SHADER_H
#define DIRECTRIX_SHADER_H

#include "core.h"
#include "reflection.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum drx_language {
    /* By the path: .spv is SPIR-V; .glsl and glslang's stage names (.comp, .vert, .frag and so on)
     * are GLSL; .compute is Unity's; anything else is HLSL. */
    DRX_LANGUAGE_AUTO = 0,
    DRX_LANGUAGE_HLSL = 1,
    DRX_LANGUAGE_GLSL = 2,
    DRX_LANGUAGE_SPIRV = 3,
    DRX_LANGUAGE_UNITY = 4 /* HLSL with Unity's #pragma kernel, macros and package paths */
} drx_language;

typedef enum drx_target {
    DRX_TARGET_SPIRV = 0, /* for Vulkan 1.3 */
    DRX_TARGET_DXIL = 1   /* from HLSL only */
} drx_target;

typedef enum drx_optimization {
    DRX_OPTIMIZATION_DEFAULT = 0, /* level 3 for HLSL, none for GLSL */
    DRX_OPTIMIZATION_NONE = 1,
    DRX_OPTIMIZATION_1 = 2,
    DRX_OPTIMIZATION_2 = 3,
    DRX_OPTIMIZATION_3 = 4
} drx_optimization;

/* How HLSL's buffers are laid out in SPIR-V. DXIL has only D3D's way, and GLSL states its own. */
typedef enum drx_packing {
    DRX_PACKING_DEFAULT = 0, /* D3D's, unless a flag in `arguments` chooses */
    DRX_PACKING_D3D = 1,
    DRX_PACKING_GL = 2, /* std140 and std430 */
    DRX_PACKING_SCALAR = 3
} drx_packing;

enum {
    DRX_SHADER_DEBUG = 1 << 0,       /* a PDB for DXIL; source and lines inside SPIR-V */
    DRX_SHADER_16BIT_TYPES = 1 << 1, /* HLSL: half has 16 bits, and int16_t exists */
    DRX_SHADER_PREPROCESS = 1 << 2,  /* the code is the preprocessed text, with no reflection */
    DRX_SHADER_DISASSEMBLE = 1 << 3, /* fills drx_compile_info's `disassembly` */
    /* On DRX_COMPILE_ERROR, `*out` is a shader without code, to read the diagnostics and includes
     * from and then release. */
    DRX_SHADER_KEEP_FAILED = 1 << 4,
    /* Compiles in a helper process: a compiler's crash or hang is then an error, and threads
     * compile in parallel. */
    DRX_SHADER_ISOLATE = 1 << 5,
    DRX_SHADER_NO_CACHE = 1 << 6 /* neither reads nor writes the disk cache */
};

/**
 * Stands in for the file system. It is asked for each path that an #include may mean, in the order
 * of the search, and answers DRX_NOT_FOUND to be asked for the next. Any other failure ends the
 * compile with that status. The bytes are copied before it is asked again.
 *
 * It runs on the compiling thread, also to check a cache entry, and must not compile.
 */
typedef drx_status drx_include_fn(void *user, const char *path, const void **data, uint64_t *size);

typedef struct drx_shader_desc {
    uint32_t struct_size;
    drx_language language;
    const char *path;     /* the file to compile; with `source`, its name in messages */
    const void *source;   /* compiled instead of the file */
    uint64_t source_size; /* bytes; default: up to a NUL */
    /* Default: "main", Unity's first kernel, or SPIR-V's only one. A library has none. */
    const char *entry;
    /* HLSL; default: the stage's 6_6, such as "cs_6_6". One below 6_0, such as "cs_5_0", is
     * compiled as 6_0 under the language rules of its day. */
    const char *profile;
    /* NULL-terminated lists; see DRX_STRINGS. */
    const char *const *defines;      /* "NAME" or "NAME=VALUE" */
    const char *const *include_dirs; /* searched after the including file's folder */
    const char *const *arguments;    /* HLSL: DXC's own flags, -T, -E, -D and -I among them */
    const char *dxc_path;            /* default: see drx_dxc_find() */
    drx_include_fn *include;         /* default: the file system; it reads `path` too */
    void *include_user;
    drx_target target;
    drx_stage stage; /* default: by the profile, GLSL's path or SPIR-V's entry point; or compute */
    uint32_t flags;  /* DRX_SHADER_* */
    /* HLSL: 2016, 2017, 2018 or 2021, the default. GLSL without a #version line: default 460. */
    uint32_t language_version;
    drx_optimization optimization;
    drx_packing packing;
    uint32_t time_limit_ms; /* needs DRX_SHADER_ISOLATE; default: 60 seconds */
    uint32_t reserved;      /* 0 */
} drx_shader_desc;

/**
 * Compiles a shader, or takes it from the disk cache. Compiler warnings are also logged.
 *
 * DXC before 1.9.2602 switches the process's locale briefly. Without DRX_SHADER_ISOLATE, HLSL
 * compiles therefore run one at a time, and other threads should keep off locale-dependent calls
 * meanwhile.
 */
DRX_API drx_status drx_shader_compile(const drx_shader_desc *desc, drx_shader **out);

/** Releases the handle, and with it the code and reflection. Kernels made from it stay usable. */
DRX_API void drx_shader_release(drx_shader *shader);

/**
 * The SPIR-V, DXIL container or preprocessed text, and its size in bytes. Valid, like all that
 * follows, as long as the shader.
 */
DRX_API const void *drx_shader_code(const drx_shader *shader, uint64_t *size);

/* No string is NULL; one that does not apply is empty. */
typedef struct drx_compile_info {
    drx_target target;
    uint32_t diagnostic_count;
    uint32_t include_count;
    bool cached;          /* it came from the disk cache */
    bool is_signed;       /* DXIL only; D3D12 refuses it unsigned */
    const char *messages; /* the diagnostics as the compiler wrote them */
    /* 32 hexadecimal digits, the same for the same code: DXIL's own shader hash, or ours. */
    const char *hash;
    const char *disassembly;
    /* With DRX_SHADER_DEBUG, for DXIL: the PDB, and the name that debuggers look for it under. */
    const char *debug_name;
    const void *debug_data;
    uint64_t debug_size;
} drx_compile_info;

/** How the compile went: its messages, hash, disassembly and debug data. */
DRX_API const drx_compile_info *drx_shader_get_compile_info(const drx_shader *shader);

typedef enum drx_severity {
    DRX_SEVERITY_ERROR = 1,
    DRX_SEVERITY_WARNING = 2,
    DRX_SEVERITY_NOTE = 3 /* more about the diagnostic before it */
} drx_severity;

typedef struct drx_diagnostic_info {
    const char *file;      /* the shader's name where the compiler gave no place */
    uint32_t line, column; /* from 1; 0 where unknown */
    drx_severity severity;
    const char *message;
} drx_diagnostic_info;

/** NULL past the end. */
DRX_API const drx_diagnostic_info *drx_shader_diagnostic(const drx_shader *shader, uint32_t index);

/** The paths of the files included, each once, in order of first use. NULL past the end. */
DRX_API const char *drx_shader_include(const drx_shader *shader, uint32_t index);

/**
 * Writes a make rule by which the file `target` depends on the source file and its includes.
 * Like snprintf(), it returns the whole length and writes at most `capacity` bytes, NUL included.
 */
DRX_API uint64_t drx_shader_depfile(const drx_shader *shader, const char *target, char *buffer,
                                    uint64_t capacity);

typedef struct drx_dxc_info {
    const char *path;
    const char *version; /* such as "1.8 (fd7e54bc)" */
} drx_dxc_info;

/**
 * Loads the DXC that HLSL would be compiled with. `*out` is valid for the life of the process.
 *
 * The order is `path` (which may be NULL), $DRX_DXC, the copy beside the library, $VULKAN_SDK, and
 * the system's. Where `path` or $DRX_DXC is set, nothing after it is tried.
 */
DRX_API drx_status drx_dxc_find(const char *path, const drx_dxc_info **out);

#ifdef __cplusplus
}
#endif

#endif
