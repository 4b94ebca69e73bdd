/* A shader or a work graph on the command line. Its reflection and the line's words become a job,
 * which then runs as one from a file does. */
#ifndef CLI_LINE_H
#define CLI_LINE_H

#include "common/options.h"
#include "job/job.h"
#include "shader/dxc_flags.h"

/** Such as 640x480. The numbers past `count` are 1, and `count` is 0 if there are none. */
struct extent {
    uint32_t count;
    uint32_t sizes[3];
};

/** One NAME=FILE[:SIZE[:FORMAT]] or the like. `name` is NULL if there is no such word. */
struct word {
    const char *name;
    const char *text;   /* all after the "=" */
    const char *file;   /* NULL for numbers, null, a sampler, or an output that is printed */
    const char *values; /* numbers with commas between them, or NULL */
    struct extent size;
    const char *format;
    bool is_null, is_sampler;
};

/** All that the line says of one name. */
struct slot {
    const char *name;
    struct word input, sampler, output, expect;
};

struct line {
    /* As typed. */
    struct dxc_flags dxc;
    struct words assignments, outputs, expects, entries;
    const char *threads_text, *groups_text;
    const char *absolute, *relative, *ulp;
    const char *memory;
    uint32_t frames;
    /* From line_parse(). The outputs' slots come first. */
    struct slot *slots;
    size_t slot_count;
    struct extent threads, groups;
};

/** Checks all that needs no shader. A failure is wrong usage. */
bool line_parse(const char *command, struct line *line);

/** As job_read(), for a job that has its `program`. */
bool line_make_job(const struct line *line, struct job *job);

/* Within this folder */

/** "1,2.5,true" as an array. What is no number stays a string, for the job's reader to refuse. */
json_object *line_values(const char *text);
json_object *line_value(const char *text);
bool line_starts_with_number(const char *text);

/** A job's "sampler" from "sampler:linear,clamp". NULL after reporting at `place`. */
json_object *line_sampler(const char *place, const char *text);

/** A slot whose name is one of the shader's resources. */
struct bound {
    struct slot slot;
    const drx_resource_info *declared;
    const struct resource *resource; /* NULL until it is made, and for null */
    struct extent extent;            /* in threads: texels and layers, or elements */
    struct extent shape;             /* of a buffer's elements, for a .npy file */
    const struct resource *like;     /* the input that gave an output its size */
    const char *view_format;         /* a typed buffer's */
};

/** Adds `json`, which it takes over, to the job's resources. NULL after reporting. */
struct resource *line_add_resource(struct job *job, const char *name, json_object *json,
                                   const drx_resource_info *declared);

/** Adds the dispatch's "records", and a resource for each file of them. */
bool line_add_records(const struct line *line, struct job *job, json_object *dispatch);

/** Adds zeros to `constants` for the members of a constant buffer that it leaves out. */
void line_zero_constants(const drx_resource_info *declared, json_object *constants);

/** Makes the resource. One with no input or size of its own gets `size`, which `like` may have. */
bool line_make_resource(struct job *job, struct bound *bound, struct extent size,
                        const struct resource *like);

/** Adds the keys that say how much of the resource a command takes, and in what shape. */
void line_describe_contents(const struct bound *bound, json_object *command, bool is_written);

#endif
