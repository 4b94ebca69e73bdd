/* The operators that pool regions of interest, and the gradient of ROI_ALIGN. */
#include "base/error.h"
#include "ml/move/launch.h"
#include "ml/move/rules.h"

extern const char drx_glsl_move_regions[], drx_glsl_move_region_align[],
    drx_glsl_move_region_image_gradient[], drx_glsl_move_region_box_gradient[],
    drx_glsl_move_region_pool[];

/* Of bins, and of a bin's samples, along one side: their products then fit 32 bits. */
enum { MOST_ALONG_A_SIDE = UINT16_MAX };
/* Of ROI_POOLING's image: FAR in kernels/move_region_pool.glsl. */
enum { LONGEST_POOLED_SIDE = 1 << 29 };
enum { TILE_WIDTH = 16 };

static uint32_t region_count(const drx_operator *op)
{
    const drx_tensor *boxes = drx_operator_tensor(op, "ROITensor");
    return boxes->sizes[boxes->rank - 2];
}

/* Matches a tensor of leading 1s, then `rows` by `columns`. */
static drx_status check_list(const drx_operand *list, uint32_t rows, uint32_t columns,
                             const char *whose)
{
    drx_tensor_shape shape = {.rank = list->tensor.rank, .sizes = {1, 1, 1, 1}};
    shape.sizes[shape.rank - 1] = columns;
    if (shape.rank > 1)
        shape.sizes[shape.rank - 2] = rows;
    return drx_operand_match_sizes(list, &shape, whose);
}

/* Checks the boxes, and completes a shape that has its bins: {regions, channels, bins, bins}. */
static drx_status binned_shape(const drx_operator *op, const drx_operand *like, uint32_t columns,
                               drx_tensor_shape *shape)
{
    const drx_operand *boxes = drx_operator_operand(op, "ROITensor");
    DRX_TRY(drx_operand_match_type(boxes, like->tensor.data_type, like->name));
    DRX_TRY(check_list(boxes, region_count(op), columns, "a list of regions"));
    shape->data_type = like->tensor.data_type;
    shape->sizes[0] = region_count(op);
    shape->sizes[1] = like->tensor.sizes[1];
    if (DRX_MAX(shape->sizes[2], shape->sizes[3]) > MOST_ALONG_A_SIDE)
        return drx_fail(DRX_UNSUPPORTED,
                        "a region is pooled to %" PRIu32 " by %" PRIu32 "; the limit is %d a side",
                        shape->sizes[2], shape->sizes[3], MOST_ALONG_A_SIDE);
    return DRX_OK;
}

static bool takes_maximum(const drx_operator *op)
{
    return drx_operator_uint(op, "ReductionFunction") == DML_REDUCE_FUNCTION_MAX;
}

static drx_status check_sampling(const drx_operator *op)
{
    uint32_t function = drx_operator_uint(op, "ReductionFunction");
    if (function != DML_REDUCE_FUNCTION_AVERAGE && !takes_maximum(op))
        return drx_fail(DRX_INVALID_ARGUMENT, "ReductionFunction is %s; it must be AVERAGE or MAX",
                        drx_enum_name(&drx_enum_reduce_function.info, function));
    uint32_t least = drx_operator_uint(op, "MinimumSamplesPerOutput");
    DRX_TRY(drx_move_check_range(op, "MinimumSamplesPerOutput", 0, MOST_ALONG_A_SIDE,
                                 "the limit along one side"));
    DRX_TRY(drx_move_check_range(op, "MaximumSamplesPerOutput", DRX_MAX(least, 1), UINT32_MAX,
                                 "to allow a sample and MinimumSamplesPerOutput"));
    return check_list(drx_operator_operand(op, "BatchIndicesTensor"), 1, region_count(op),
                      "ROITensor's regions");
}

drx_status drx_align_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DRX_TRY(drx_move_check_chosen(drx_move_output(op), &outputs[0], 4));
    DRX_TRY(binned_shape(op, &op->operands[0], 4, &outputs[0]));
    return check_sampling(op);
}

drx_status drx_align_gradient_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_operand *image = drx_operator_operand(op, "InputTensor");
    const drx_operand *gradient = drx_operator_operand(op, "InputGradientTensor");
    bool wants_boxes = drx_operator_operand(op, "OutputROIGradientTensor") != NULL;
    if (!op->inferring && !wants_boxes && !drx_operand_present(drx_move_output(op)))
        return drx_fail(DRX_INVALID_ARGUMENT, "OutputGradientTensor and OutputROIGradientTensor "
                                              "are both NULL; at least one must be given");
    if (!image && (wants_boxes || takes_maximum(op)))
        return drx_fail(DRX_INVALID_ARGUMENT, "InputTensor is NULL; it is needed for %s",
                        wants_boxes ? "OutputROIGradientTensor" : "the ReductionFunction MAX");
    drx_tensor_shape binned = drx_operand_shape(gradient);
    DRX_TRY(binned_shape(op, image ? image : gradient, 4, &binned));
    DRX_TRY(drx_operand_match(gradient, &binned, "the regions of InputTensor"));
    if (image)
        outputs[0] = drx_operand_shape(image);
    outputs[0].data_type = binned.data_type;
    outputs[0].sizes[1] = binned.sizes[1];
    outputs[1] = drx_operand_shape(drx_operator_operand(op, "ROITensor"));
    return check_sampling(op);
}

drx_status drx_region_pooling_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DML_SIZE_2D bins = drx_operator_attribute(op, "PooledSize").size_2d;
    DRX_TRY(drx_move_check_area(op, "PooledSize"));
    const uint32_t *sizes = op->operands[0].tensor.sizes;
    if (DRX_MAX(sizes[2], sizes[3]) > LONGEST_POOLED_SIDE)
        return drx_fail(DRX_UNSUPPORTED,
                        "InputTensor: its images are %" PRIu32 " by %" PRIu32
                        "; the limit is 2^29 a side",
                        sizes[2], sizes[3]);
    outputs[0] = (drx_tensor_shape){.rank = 4, .sizes = {0, 0, bins.Height, bins.Width}};
    return binned_shape(op, &op->operands[0], 5, &outputs[0]);
}

static void define_float(drx_text *text, const char *name, const drx_operator *op,
                         const char *field, float otherwise)
{
    const drx_attribute value = drx_operator_has(op, field) ? drx_operator_attribute(op, field)
                                                            : (drx_attribute){.real = otherwise};
    drx_text_printf(text, "#define %s uintBitsToFloat(0x%08" PRIx32 "u)\n", name, value.bits);
}

/* What the kernels of ROI_ALIGN and its gradient have in common. */
typedef struct alignment {
    const drx_operator *op;
    const drx_tensor *image, *binned; /* for their sizes */
} alignment;

/* Follows the frame, whose groups it takes, and dispatches the kernel. */
static drx_status finish(drx_glsl *glsl, const alignment *job, uint32_t groups, const char *name,
                         const char *kernel)
{
    const drx_operator *op = job->op;
    drx_text *text = &glsl->text;
    drx_glsl_tensor(glsl, "boxes", drx_operator_tensor(op, "ROITensor"), DRX_ACCESS_READ);
    drx_glsl_tensor(glsl, "batches", drx_operator_tensor(op, "BatchIndicesTensor"),
                    DRX_ACCESS_READ | DRX_GLSL_BITS);
    define_float(text, "SCALE_X", op, "SpatialScaleX", 1);
    define_float(text, "SCALE_Y", op, "SpatialScaleY", 1);
    define_float(text, "INPUT_OFFSET", op, "InputPixelOffset", 0.5F);
    define_float(text, "OUTPUT_OFFSET", op, "OutputPixelOffset", -0.5F);
    define_float(text, "OUTSIDE", op, "OutOfBoundsInputValue", 0);
    drx_move_print_array(text, "IMAGE_SIZES", job->image->sizes, 4);
    drx_move_print_array(text, "BINNED_SIZES", job->binned->sizes, 4);
    drx_glsl_define(text, "LEAST", DRX_MAX(drx_operator_uint(op, "MinimumSamplesPerOutput"), 1));
    drx_glsl_define(text, "MOST",
                    DRX_MIN(drx_operator_uint(op, "MaximumSamplesPerOutput"), MOST_ALONG_A_SIDE));
    drx_move_flag(text, "CORNERS", drx_operator_uint(op, "AlignRegionsToCorners"));
    drx_move_flag(text, "MAXIMUM", takes_maximum(op));
    drx_move_flag(text, "LINEAR",
                  drx_operator_uint(op, "InterpolationMode") == DML_INTERPOLATION_MODE_LINEAR);
    drx_text_puts(text, drx_glsl_move_regions);
    drx_text_puts(text, kernel);
    return drx_glsl_dispatch(glsl, name, groups, 0);
}

/* Writes each bin's value, or else the number of its greatest sample. */
static drx_status align(drx_planner *planner, const alignment *job, const drx_tensor *values,
                        const drx_tensor *winners)
{
    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "x", &job->op->operands[0].tensor, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "y", values ? values : winners, DRX_ACCESS_WRITE);
    uint32_t groups = drx_move_frame(&glsl, drx_tensor_count(job->binned), 1, 1);
    drx_move_print_place(&glsl.text, values ? values : winners);
    return finish(&glsl, job, groups, "region_align", drx_glsl_move_region_align);
}

drx_status drx_align_plan(drx_planner *planner, const drx_operator *op)
{
    const alignment job = {op, &op->operands[0].tensor, &drx_move_output(op)->tensor};
    return align(planner, &job, job.binned, NULL);
}

static drx_status image_gradient(drx_planner *planner, const alignment *job, const drx_tensor *out)
{
    drx_tensor winners = {0};
    if (takes_maximum(job->op)) {
        winners = drx_planner_tensor(planner, DML_TENSOR_DATA_TYPE_UINT32, 4, job->binned->sizes);
        DRX_TRY(align(planner, job, NULL, &winners));
    }
    uint32_t threads = drx_move_threads(planner);
    const uint32_t sizes[] = {out->sizes[0], out->sizes[1],
                              (uint32_t)drx_ceil_div(out->sizes[2], threads / TILE_WIDTH),
                              (uint32_t)drx_ceil_div(out->sizes[3], TILE_WIDTH)};
    const drx_tensor tiles = drx_tensor_view(out, 0, 4, sizes, NULL);

    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "x", NULL, 0);
    drx_glsl_tensor(&glsl, "gradient", job->binned, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "winners", winners.rank ? &winners : NULL, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "y", out, DRX_ACCESS_WRITE);
    uint32_t groups = drx_move_frame(&glsl, drx_tensor_count(&tiles), threads, 1);
    drx_move_print_place(&glsl.text, &tiles);
    drx_glsl_define(&glsl.text, "TILE_WIDTH", TILE_WIDTH);
    return finish(&glsl, job, groups, "region_image_gradient", drx_glsl_move_region_image_gradient);
}

static drx_status box_gradient(drx_planner *planner, const alignment *job, const drx_tensor *out)
{
    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "x", job->image, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "gradient", job->binned, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "y", out, DRX_ACCESS_WRITE);
    uint32_t groups = drx_move_frame(&glsl, region_count(job->op), drx_move_threads(planner), 1);
    return finish(&glsl, job, groups, "region_box_gradient", drx_glsl_move_region_box_gradient);
}

drx_status drx_align_gradient_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *image = drx_operator_tensor(op, "InputTensor");
    const drx_tensor *of_image = drx_operator_tensor(op, "OutputGradientTensor");
    const drx_tensor *of_boxes = drx_operator_tensor(op, "OutputROIGradientTensor");
    const alignment job = {op, image ? image : of_image, &op->operands[1].tensor};
    if (of_image)
        DRX_TRY(image_gradient(planner, &job, of_image));
    return of_boxes ? box_gradient(planner, &job, of_boxes) : DRX_OK;
}

drx_status drx_region_pooling_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *output = &drx_move_output(op)->tensor;
    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "x", &op->operands[0].tensor, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "boxes", &op->operands[1].tensor, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "y", output, DRX_ACCESS_WRITE);
    uint32_t groups = drx_move_frame(&glsl, drx_tensor_count(output), 1, 1);
    drx_move_print_place(&glsl.text, output);
    define_float(&glsl.text, "SCALE", op, "SpatialScale", 1);
    drx_text_puts(&glsl.text, drx_glsl_move_region_pool);
    return drx_glsl_dispatch(&glsl, "region_pool", groups, 0);
}
