/* What a compiled shader declares, in one form for SPIR-V and DXIL.
 *
 * Everything here is valid as long as the shader. No string is NULL, and a call that takes an index
 * answers NULL past the end. docs/reflection.md lists what only one of the targets can tell. */
#ifndef DIRECTRIX_REFLECTION_H
#define DIRECTRIX_REFLECTION_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct drx_shader drx_shader;

typedef enum drx_stage {
    DRX_STAGE_AUTO = 0, /* in a desc; in drx_shader_info, where there is no object to tell */
    DRX_STAGE_COMPUTE = 1,
    DRX_STAGE_VERTEX = 2,
    DRX_STAGE_PIXEL = 3, /* GLSL's fragment */
    DRX_STAGE_GEOMETRY = 4,
    DRX_STAGE_HULL = 5,   /* tessellation control */
    DRX_STAGE_DOMAIN = 6, /* tessellation evaluation */
    DRX_STAGE_MESH = 7,
    DRX_STAGE_AMPLIFICATION = 8, /* task */
    DRX_STAGE_LIBRARY = 9,       /* any number of entry points */
    DRX_STAGE_RAY_GENERATION = 10,
    DRX_STAGE_INTERSECTION = 11,
    DRX_STAGE_ANY_HIT = 12,
    DRX_STAGE_CLOSEST_HIT = 13,
    DRX_STAGE_MISS = 14,
    DRX_STAGE_CALLABLE = 15,
    DRX_STAGE_NODE = 16 /* of a work graph, in a library */
} drx_stage;

/** In words, such as "pixel" or "closest hit". */
DRX_API const char *drx_stage_name(drx_stage stage);

/* A library has no `entry`, and leaves the group and wave figures to its entry points. */
typedef struct drx_shader_info {
    const char *name; /* the path, or "<source>" */
    const char *entry;
    uint32_t group_size[3];
    uint32_t groupshared_bytes;
    uint32_t resource_count;
    uint32_t push_constant_bytes;
    drx_stage stage;
    /* [WaveSize]: the first two are equal for a single size. Each is 0 where none is given. */
    uint32_t wave_size_min, wave_size_max, wave_size_preferred;
    uint32_t entry_count;                         /* 1, or a library's number */
    const struct drx_member_info *push_constants; /* their structure, or NULL */
    uint32_t constant_count;                      /* of specialisation constants */
} drx_shader_info;

/** The shader's stage, entry point, group size and counts. */
DRX_API const drx_shader_info *drx_shader_get_info(const drx_shader *shader);

typedef enum drx_resource_kind {
    DRX_RESOURCE_CONSTANT_BUFFER = 1,   /* cbuffer, ConstantBuffer, $Globals; a uniform block */
    DRX_RESOURCE_STRUCTURED_BUFFER = 2, /* a GLSL buffer block too */
    DRX_RESOURCE_RAW_BUFFER = 3,        /* ByteAddressBuffer */
    DRX_RESOURCE_TYPED_BUFFER = 4,      /* Buffer<T> */
    DRX_RESOURCE_TEXTURE = 5,
    DRX_RESOURCE_SAMPLER = 6,
    DRX_RESOURCE_COUNTER = 7, /* a structured buffer's, named "counter.var.BUFFER"; only if used */
    DRX_RESOURCE_ACCELERATION_STRUCTURE = 8
} drx_resource_kind;

/** In words, such as "constant buffer". */
DRX_API const char *drx_resource_kind_name(drx_resource_kind kind);

typedef enum drx_scalar_kind {
    DRX_SCALAR_NONE = 0,
    DRX_SCALAR_FLOAT = 1,
    DRX_SCALAR_INT = 2,
    DRX_SCALAR_UINT = 3,
    DRX_SCALAR_BOOL = 4 /* 4 bytes; SPIR-V's buffers hold it as DRX_SCALAR_UINT */
} drx_scalar_kind;

typedef enum drx_shape {
    DRX_SHAPE_SCALAR = 1,
    DRX_SHAPE_VECTOR = 2,
    DRX_SHAPE_MATRIX = 3,
    DRX_SHAPE_STRUCT = 4
} drx_shape;

/* A value in a buffer. Of an array, all but `offset`, `size` and `array_*` describe one element. */
typedef struct drx_member_info {
    const char *name;
    const char *type_name; /* a structure's own, or as in HLSL: "float2x3", "uint16_t" */
    uint32_t offset;       /* bytes from the start of the structure that holds it */
    uint32_t size;         /* bytes to the end of its last scalar; 0 for an unsized array */
    drx_shape shape;
    drx_scalar_kind scalar; /* DRX_SCALAR_NONE for a structure */
    uint32_t scalar_bytes;
    uint32_t rows, columns; /* a vector is one row; 0 for a structure */
    bool row_major;         /* in the source language's sense, for any target */
    uint32_t matrix_stride; /* bytes between a matrix's rows if `row_major`, else its columns */
    uint32_t member_count;
    uint32_t array_rank;         /* 0 unless it is an array */
    uint32_t array_stride;       /* bytes between neighbours in the last dimension */
    const uint32_t *array_sizes; /* `array_rank` of them, outermost first; 0 means unsized */
} drx_member_info;

/** A structure's members, in the order of the source. A base class is the first. */
DRX_API const drx_member_info *drx_member_child(const drx_member_info *structure, uint32_t index);

/** The member of that name, or NULL. */
DRX_API const drx_member_info *drx_member_find(const drx_member_info *structure, const char *name);

typedef enum drx_dimension {
    DRX_DIMENSION_NONE = 0, /* not a texture */
    DRX_DIMENSION_1D = 1,
    DRX_DIMENSION_2D = 2,
    DRX_DIMENSION_3D = 3,
    DRX_DIMENSION_CUBE = 4
} drx_dimension;

enum { DRX_ACCESS_READ = 1 << 0, DRX_ACCESS_WRITE = 1 << 1 };

typedef struct drx_resource_info {
    const char *name;
    drx_resource_kind kind;
    bool writable;       /* declared RW, or as a GLSL buffer or image */
    char register_class; /* 'b', 't', 'u' or 's'; 0 where the source gives no register */
    /* Without a class, the binding and set that the source or its compiler chose. */
    uint32_t register_index, register_space;
    uint32_t set, binding; /* in SPIR-V from drx_shader_code() */
    uint32_t array_size;   /* 1 for a single resource, 0 for an unbounded array */
    uint32_t access;       /* DRX_ACCESS_*: what the entry point does with it; 0 if unused */
    uint32_t size;   /* bytes to the end of the last member, or to the start of an unsized array */
    uint32_t stride; /* bytes in a structured buffer's element; 4 for a raw buffer */
    /* A typed buffer's or texture's element: uint2 is DRX_SCALAR_UINT, 2. */
    drx_scalar_kind scalar;
    uint32_t components; /* 0 where the code does not say */
    drx_dimension dimension;
    bool layered;      /* Texture2DArray and the like */
    bool multisampled; /* Texture2DMS */
    bool has_sampler;  /* a texture combined with its sampler, such as GLSL's sampler2D */
    bool has_counter;  /* a structured buffer whose counter is used */
    /* A constant buffer's or GLSL block's structure, or a structured buffer's element; or NULL. */
    const drx_member_info *layout;
} drx_resource_info;

/** The resources that the source declares. DXIL keeps only those that are used. */
DRX_API const drx_resource_info *drx_shader_resource(const drx_shader *shader, uint32_t index);

/* A specialisation constant: [[vk::constant_id]], or GLSL's constant_id and local_size_x_id. */
typedef struct drx_constant_info {
    const char *name; /* "" if it has none */
    uint32_t id;
    drx_scalar_kind scalar;
    uint32_t scalar_bytes;
} drx_constant_info;

/** Those that the code keeps; DXIL has none. drx_kernel_desc sets them. */
DRX_API const drx_constant_info *drx_shader_constant(const drx_shader *shader, uint32_t index);

typedef struct drx_entry_info {
    const char *name;
    drx_stage stage;
    uint32_t group_size[3]; /* 0 in a stage that has no groups */
    uint32_t groupshared_bytes;
    uint32_t wave_size_min, wave_size_max, wave_size_preferred;
    uint32_t input_count, output_count;
} drx_entry_info;

/** The entry point, at index 0, or each of a library's. */
DRX_API const drx_entry_info *drx_shader_entry(const drx_shader *shader, uint32_t index);

#define DRX_NO_LOCATION UINT32_MAX

/* A stage's input or output. As in D3D, an array or a matrix is listed one vector at a time. */
typedef struct drx_parameter_info {
    const char *name;     /* GLSL's variable; empty for HLSL */
    const char *semantic; /* without its index, in capitals if it is SV_*; empty for GLSL */
    uint32_t semantic_index;
    uint32_t location; /* SPIR-V's location or DXIL's register; or DRX_NO_LOCATION */
    drx_scalar_kind scalar;
    uint32_t scalar_bytes;
    uint32_t components;
    uint32_t stream;    /* of a geometry shader's output */
    bool system_value;  /* SV_*, or a GLSL built-in */
    bool per_primitive; /* a patch constant, or a mesh shader's output for each primitive */
} drx_parameter_info;

/** What passes between stages. Thread and group numbers are not listed. */
DRX_API const drx_parameter_info *drx_entry_input(const drx_entry_info *entry, uint32_t index);

/** The same as drx_entry_input(), for what the stage passes on. */
DRX_API const drx_parameter_info *drx_entry_output(const drx_entry_info *entry, uint32_t index);

/** All of the above as one JSON object, without a line end after it. */
DRX_API drx_status drx_shader_reflection_json(const drx_shader *shader, const char **out);

#ifdef __cplusplus
}
#endif

#endif
