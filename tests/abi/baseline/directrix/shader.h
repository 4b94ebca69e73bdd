/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_SHADER_H
#define DIRECTRIX_SHADER_H
#include "core.h"
#include "reflection.h"
#ifdef __cplusplus
extern "C" {
#endif
typedef enum drx_language {
    DRX_LANGUAGE_AUTO = 0,
    DRX_LANGUAGE_HLSL = 1,
    DRX_LANGUAGE_GLSL = 2,
    DRX_LANGUAGE_SPIRV = 3,
    DRX_LANGUAGE_UNITY = 4
} drx_language;
typedef enum drx_target {
    DRX_TARGET_SPIRV = 0,
    DRX_TARGET_DXIL = 1
} drx_target;
typedef enum drx_optimization {
    DRX_OPTIMIZATION_DEFAULT = 0,
    DRX_OPTIMIZATION_NONE = 1,
    DRX_OPTIMIZATION_1 = 2,
    DRX_OPTIMIZATION_2 = 3,
    DRX_OPTIMIZATION_3 = 4
} drx_optimization;
typedef enum drx_packing {
    DRX_PACKING_DEFAULT = 0,
    DRX_PACKING_D3D = 1,
    DRX_PACKING_GL = 2,
    DRX_PACKING_SCALAR = 3
} drx_packing;
enum {
    DRX_SHADER_DEBUG = 1 << 0,
    DRX_SHADER_16BIT_TYPES = 1 << 1,
    DRX_SHADER_PREPROCESS = 1 << 2,
    DRX_SHADER_DISASSEMBLE = 1 << 3,
    DRX_SHADER_KEEP_FAILED = 1 << 4,
    DRX_SHADER_ISOLATE = 1 << 5,
    DRX_SHADER_NO_CACHE = 1 << 6
};
typedef drx_status drx_include_fn(void *user, const char *path, const void **data, uint64_t *size);
typedef struct drx_shader_desc {
    uint32_t struct_size;
    drx_language language;
    const char *path;
    const void *source;
    uint64_t source_size;
    const char *entry;
    const char *profile;
    const char *const *defines;
    const char *const *include_dirs;
    const char *const *arguments;
    const char *dxc_path;
    drx_include_fn *include;
    void *include_user;
    drx_target target;
    drx_stage stage;
    uint32_t flags;
    uint32_t language_version;
    drx_optimization optimization;
    drx_packing packing;
    uint32_t time_limit_ms;
    uint32_t reserved;
} drx_shader_desc;
DRX_API drx_status drx_shader_compile(const drx_shader_desc *desc, drx_shader **out);
DRX_API void drx_shader_release(drx_shader *shader);
DRX_API const void *drx_shader_code(const drx_shader *shader, uint64_t *size);
typedef struct drx_compile_info {
    drx_target target;
    uint32_t diagnostic_count;
    uint32_t include_count;
    bool cached;
    bool is_signed;
    const char *messages;
    const char *hash;
    const char *disassembly;
    const char *debug_name;
    const void *debug_data;
    uint64_t debug_size;
} drx_compile_info;
DRX_API const drx_compile_info *drx_shader_get_compile_info(const drx_shader *shader);
typedef enum drx_severity {
    DRX_SEVERITY_ERROR = 1,
    DRX_SEVERITY_WARNING = 2,
    DRX_SEVERITY_NOTE = 3
} drx_severity;
typedef struct drx_diagnostic_info {
    const char *file;
    uint32_t line, column;
    drx_severity severity;
    const char *message;
} drx_diagnostic_info;
DRX_API const drx_diagnostic_info *drx_shader_diagnostic(const drx_shader *shader, uint32_t index);
DRX_API const char *drx_shader_include(const drx_shader *shader, uint32_t index);
DRX_API uint64_t drx_shader_depfile(const drx_shader *shader, const char *target, char *buffer,
                                    uint64_t capacity);
typedef struct drx_dxc_info {
    const char *path;
    const char *version;
} drx_dxc_info;
DRX_API drx_status drx_dxc_find(const char *path, const drx_dxc_info **out);
#ifdef __cplusplus
}
#endif
#endif
