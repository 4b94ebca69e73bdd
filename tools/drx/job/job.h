/* A job: DxDispatch's JSON of resources, dispatchables and commands.
 *
 * It goes through three stages, so that a mistake anywhere stops it before a command runs:
 * job_read() checks all that needs no device, job_prepare() compiles and records, and job_run()
 * executes. Every function here that gives false or NULL has reported why.
 */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "formats/texel.h"
#include "job/timing.h"
#include "job/values.h"

struct job_options {
    const char *input_folder; /* default: the job file's */
    const char *output_folder;
    bool print_commands;
    bool print_plan;
    bool print_stats;
    struct timing_options timing;
};

/** What declares resources and constants: a shader or a work graph. The other is NULL. */
struct program {
    const drx_shader *shader;
    drx_work_graph *graph;
    const struct declared_name *names; /* sorted, in the pool */
    size_t name_count;
};

struct job {
    struct job_options options;
    const char *path;  /* NULL where a command line stands for the file */
    json_object *json; /* owns the names below */
    drx_device *device;
    struct program program; /* borrowed; where set, it stands for a dispatchable's source */
    struct resource *resources;
    struct dispatchable *dispatchables;
    struct command *commands;
    size_t resource_count, dispatchable_count, command_count;
    json_object *resource_indices, *dispatchable_indices; /* by name; NULL while there are none */
};

/** `job` starts zeroed but for its options, and needs job_release() whatever the outcome. */
bool job_read(struct job *job, const char *path);
bool job_prepare(struct job *job, drx_device *device);
bool job_run(const struct job *job);
void job_release(struct job *job);

/** For a job that is put together in memory: these read the next item, for which there is room. */
struct resource *job_add_resource(struct job *job, const struct node *node,
                                  const drx_resource_info *declared);
bool job_add_dispatchable(struct job *job, const struct node *node);
bool job_add_command(struct job *job, const struct node *node);

/** The file that a node names: in the input folder, or else in the working folder. */
bool job_find_input(const struct job *job, const struct node *node, const char **path);

/** Refuses the kinds of file whose bytes are not the values. */
bool job_check_data_file(const struct node *node, const char *path);

/** The resource or dispatchable that a node names. */
const struct resource *job_find_resource(const struct job *job, const struct node *node);
const struct dispatchable *job_find_dispatchable(const struct job *job, const struct node *node);

/* Resources */

struct resource {
    const char *name, *place;
    enum { RESOURCE_BUFFER, RESOURCE_TEXTURE, RESOURCE_SAMPLER } kind;
    struct values values;          /* a texture may have none, and then their size is 0 */
    uint64_t size;                 /* of the buffer, in bytes */
    uint64_t stated_size;          /* the same without the padding that rounds it up to 4 */
    drx_texture_desc texture_desc; /* no size or count in it is 0 */
    bool layered;                  /* its arrays have an axis for slices, even if there is one */
    drx_sampler_desc sampler_desc;
    drx_buffer *buffer;
    drx_texture *texture;
    drx_sampler *sampler;
};

/** `declared`, if given, is the shader's view of the resource, and guides a texture's defaults. */
bool resource_read(const struct job *job, const struct node *node,
                   const drx_resource_info *declared, struct resource *resource);
bool resource_create(drx_device *device, struct resource *resource);

/** Checks that the resource is a buffer, which `node` needs. */
bool resource_need_buffer(const struct resource *resource, const struct node *node);

/** A texture's axes, without that of its layers or a cube's faces. */
static inline uint32_t dimension_axes(drx_dimension dimension)
{
    if (dimension == DRX_DIMENSION_1D)
        return 1;
    return dimension == DRX_DIMENSION_3D ? 3 : 2;
}

/* These take the resource's whole object. */
bool texture_read(const struct job *job, const struct node *node, const drx_resource_info *declared,
                  struct resource *resource);
bool sampler_read(const struct node *node, drx_sampler_desc *desc);
bool texture_create(drx_device *device, struct resource *resource);

/* Contents: what a command takes from a resource, which is a buffer's values or a texture's mip. */

enum { MAX_TEXTURE_RANK = 5 };

struct contents {
    const struct resource *resource;
    const struct scalar_type *type; /* NULL for a buffer of typed fields */
    uint64_t size;                  /* bytes; of a buffer, those of its initial values */
    /* The rest is for textures. */
    uint32_t mip;
    uint32_t extent[3]; /* texels, or blocks */
    uint64_t texel_count;
    struct texel texel; /* the format's, less any channels that the command leaves out */
    uint32_t rank;
    uint64_t
        shape[MAX_TEXTURE_RANK]; /* as an array: slices, Z, Y, X, channels, where it has them */
};

/** Reads a command's "resource", and for a texture its "mip" and "channels". */
bool contents_read(const struct job *job, const struct node *command, struct contents *out);
struct contents contents_of_mip(const struct resource *texture, uint32_t mip, uint32_t channels);

/** Checks that all of the values are of one type, which the command needs. */
bool contents_need_type(const struct contents *contents, const struct node *command);

/** Checks that the contents can be read from or written to the image file that `path` names. */
bool contents_need_image(const struct contents *contents, const struct node *path);

/** A texture's texels, converted for an image of `pixel`s if that is given. The caller frees them.
 */
void *contents_load(const struct contents *contents, const struct texel *pixel);

/** Reads back the first `size` bytes. */
bool contents_stream(const struct contents *contents, uint64_t size, chunk_sink *sink, void *user);

/* Bindings */

/** Zero means that the job does not say. */
struct binding {
    const char *name, *place;
    /* One of several resources listed under a key has the name "KEY[INDEX]". */
    const char *key, *list_place;
    size_t listed;
    const struct resource *resource; /* NULL binds null */
    uint64_t element_offset, element_count, element_size;
    drx_format format;
    const struct resource *counter;
    uint64_t counter_offset;
    const struct resource *sampler; /* for a texture that comes with one */
    uint32_t mip, mip_count, slice, slice_count;
};

struct bindings {
    struct binding *items;
    uint32_t count;
};

/** Reads an object of bindings. One that is absent has none. */
bool bindings_read(const struct job *job, const struct node *node, struct bindings *out);

/** Gives `count` elements of `size` bytes from the binding's offset on, if the resource has them.
 */
bool binding_range(const struct binding *binding, uint64_t size, uint64_t count, drx_binding *out);

/* What a program declares */

/** With an index of its names. */
struct program program_of(const drx_shader *shader, drx_work_graph *graph);

const char *program_name(struct program program);
uint32_t program_resource_count(struct program program);

/** NULL past the end. */
const drx_resource_info *program_resource(struct program program, uint32_t index);

/** The resource that a binding's name, such as "Maps[2]", stands for; or NULL. */
const drx_resource_info *program_find_resource(struct program program, const char *name);

/** The constant that a path, such as "Lights[1].color", leads to; or NULL. */
const drx_member_info *program_find_constant(struct program program, const char *name);

/** Says what the program declares, and the name nearest to one that it does not. */
const char *program_names_hint(struct program program, const char *name);

/** A member's type and one of its values. SPIR-V holds a bool as a uint. */
const struct scalar_type *member_scalar_type(drx_scalar_kind kind, uint32_t bytes);
bool node_member_value(const struct node *node, const struct scalar_type *type, uint64_t *bits);

/** The scalars in the part of a member, not a structure, that a path such as "Taps[1]" names. */
size_t member_value_count(const drx_member_info *member, const char *path);

/** Packs the value of the constant that the node's key names, as a binding. */
bool constant_pack(struct program program, const struct node *node, uint32_t frame,
                   drx_binding *out);

/** The specialisation constant of that name, or of that id in decimal; or NULL. */
const drx_constant_info *program_find_specialization(struct program program, const char *name);

/** As constant_pack(), for a specialisation constant. */
bool specialization_pack(struct program program, const struct node *node, drx_constant *out);

/* Dispatchables. A new type is a file that defines one of these, and a row in job.c. */

struct dispatchable {
    const char *name, *place;
    const struct dispatchable_type *type;
    void *state; /* the type's: `state_size` bytes, zeroed at first */
    double compile_ms;
};

/** One dispatch command's use of a dispatchable. */
struct call {
    const char *place;
    struct bindings bindings;
    struct node constants; /* these two are a program's */
    uint32_t frames;
    void *state; /* the type's */
};

/** Keeps an object of values, to be read once the program can tell their types. */
bool node_keep_object(const struct node *parent, const char *key, struct node *out);

/** Reads the keys that every program's dispatch takes. */
bool call_read(const struct node *command, struct call *call);

/** The call's resources and constants in one frame. NULL after reporting. */
const drx_binding *call_bind(struct program program, const struct call *call, uint32_t frame,
                             uint32_t *count);

struct dispatchable_type {
    size_t state_size;
    bool (*read)(const struct job *job, const struct node *node, struct dispatchable *self);
    /* Reads the keys of a dispatch command that are this type's own, and checks its bindings. */
    bool (*read_call)(const struct job *job, const struct dispatchable *self,
                      const struct node *command, struct call *call);
    bool (*compile)(drx_device *device, struct dispatchable *self);
    bool (*record)(const struct dispatchable *self, const struct call *call, uint32_t times,
                   drx_list *list);
    const char *(*plan)(const struct dispatchable *self); /* optional */
    /* Optional: prints what the list's latest submission did. */
    bool (*print_stats)(const struct dispatchable *self, drx_list *list);
    void (*release)(struct dispatchable *self);
};

extern const struct dispatchable_type hlsl_dispatchable, glsl_dispatchable, graph_dispatchable,
    operator_dispatchable, operator_graph_dispatchable;

/** A dispatchable's "compilerArgs" as a NULL-terminated list. */
const char **arguments_read(const struct node *node);

/** These compile in the helper process, and have --watch follow the files. */
drx_shader *shader_compile_watched(const char *place, drx_shader_desc desc);
drx_work_graph *graph_compile_watched(const char *place, drx_device *device, drx_shader_desc desc);

/* Commands. A new type is a file that defines one of these, and a row in job.c. */

struct command {
    const char *place;
    json_object *json;
    const struct command_type *type;
    void *state; /* the type's: `state_size` bytes, zeroed at first */
};

struct command_type {
    const char *name;
    size_t state_size;
    bool (*read)(const struct job *job, const struct node *node, struct command *self);
    bool (*prepare)(const struct job *job, struct command *self); /* optional */
    bool (*run)(const struct job *job, const struct command *self);
    void (*release)(struct command *self); /* optional */
};

extern const struct command_type dispatch_command, expect_command, print_command,
    write_file_command;

#endif
