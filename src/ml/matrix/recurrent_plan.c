#include "ml/matrix/recurrent_plan.h"

#include "base/error.h"
#include "ml/matrix/matrix_plan.h"

extern const char drx_glsl_recurrent_cell[];

enum { THREADS = 128, READ_WRITE = DRX_ACCESS_READ | DRX_ACCESS_WRITE };

/* One operator being planned. kernels/recurrent_cell.glsl gives the temporaries' layouts. */
typedef struct layer {
    drx_planner *planner;
    const drx_operator *op;
    drx_recurrent net;
    bool has_cell;     /* an LSTM */
    bool resets_first; /* a GRU whose hidden gate multiplies the state after it is reset */
    drx_tensor from_input, from_hidden, hidden, cell, reset_hidden;
} layer;

drx_recurrent drx_recurrent_read(const drx_operator *op)
{
    const drx_tensor *input = drx_operator_tensor(op, "InputTensor");
    bool both = drx_operator_uint(op, "Direction") == DML_RECURRENT_NETWORK_DIRECTION_BIDIRECTIONAL;
    return (drx_recurrent){
        .cell = *(const drx_recurrent_cell *)op->row->detail,
        .directions = both ? 2 : 1,
        .times = input->sizes[1],
        .sequences = input->sizes[2],
        .inputs = input->sizes[3],
        .units = drx_operator_tensor(op, "RecurrenceTensor")->sizes[3],
    };
}

static drx_tensor take_floats(const layer *self, uint32_t times, uint32_t gates)
{
    const drx_recurrent *net = &self->net;
    const uint32_t sizes[] = {net->directions, times, net->sequences, gates * net->units};
    return drx_planner_tensor(self->planner, DML_TENSOR_DATA_TYPE_FLOAT32, 4, sizes);
}

/* y[direction, time] = a[direction, time] times the transpose of the weights' rows from `first`. */
static drx_status multiply(const layer *self, const drx_tensor *a, const char *weights_name,
                           uint32_t first, const drx_tensor *y)
{
    const drx_tensor *weights = drx_operator_tensor(self->op, weights_name);
    const uint32_t *strides = weights->strides;
    const drx_tensor b =
        drx_tensor_view(weights, first * strides[2], 4,
                        (const uint32_t[]){y->sizes[0], y->sizes[1], a->sizes[3], y->sizes[3]},
                        (const uint32_t[]){strides[1], 0, strides[3], strides[2]});
    const drx_matrix_operands operands = {.a.values = a, .b.values = &b, .y.values = y, .alpha = 1};
    return drx_product_plan(self->planner, &operands);
}

static drx_status multiply_inputs(const layer *self)
{
    drx_tensor a = *drx_operator_tensor(self->op, "InputTensor"), y = self->from_input;
    a.sizes[0] = self->net.directions;
    a.strides[0] = 0;
    /* Where times and sequences are evenly spaced, they are the rows of one matrix. */
    if (a.sizes[2] == 1)
        a.strides[2] = a.strides[1];
    if (a.strides[1] == (uint64_t)a.sizes[2] * a.strides[2]) {
        a.sizes[2] = y.sizes[2] = a.sizes[1] * a.sizes[2];
        a.sizes[1] = y.sizes[1] = 1;
    }
    return multiply(self, &a, "WeightTensor", 0, &y);
}

static drx_status multiply_state(const layer *self, const drx_tensor *state, uint32_t first_gate,
                                 uint32_t gates)
{
    const drx_tensor *all = &self->from_hidden;
    uint32_t first = first_gate * self->net.units;
    const uint32_t sizes[] = {all->sizes[0], 1, all->sizes[2], gates * self->net.units};
    const drx_tensor y = drx_tensor_view(all, first, 4, sizes, all->strides);
    return multiply(self, state, "RecurrenceTensor", first, &y);
}

static void declare_field(drx_glsl *glsl, const layer *self, const char *name, const char *field,
                          uint32_t access)
{
    drx_glsl_tensor(glsl, name, drx_operator_tensor(self->op, field), access);
}

static drx_status dispatch_cell(drx_glsl *glsl, const layer *self, const char *phase,
                                const char *name)
{
    drx_text *text = &glsl->text;
    drx_text_printf(text, "#define %s\n#define GATES %" PRIu32 "\n", phase, self->net.cell.gates);
    drx_glsl_define(text, "THREADS", THREADS);
    drx_glsl_define(text, "DIRECTIONS", self->net.directions);
    drx_glsl_define(text, "TIMES", self->net.times);
    drx_glsl_define(text, "SEQUENCES", self->net.sequences);
    drx_glsl_define(text, "UNITS", self->net.units);
    drx_text_puts(text, drx_glsl_recurrent_cell);
    uint32_t groups = (uint32_t)drx_ceil_div(drx_tensor_count(&self->hidden), THREADS);
    return drx_glsl_dispatch(glsl, name, groups, 0);
}

static drx_status plan_start(const layer *self)
{
    drx_glsl glsl = {.planner = self->planner};
    declare_field(&glsl, self, "hidden_init", "HiddenInitTensor", DRX_ACCESS_READ);
    declare_field(&glsl, self, "cell_init", "CellMemInitTensor", DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "hidden", &self->hidden, DRX_ACCESS_WRITE);
    drx_glsl_tensor(&glsl, "cell", self->has_cell ? &self->cell : NULL, DRX_ACCESS_WRITE);
    return dispatch_cell(&glsl, self, "START", "recurrent_start");
}

static void declare_gates(drx_glsl *glsl, const layer *self)
{
    static const char *const names[2][3] = {{"f0", "g0", "h0"}, {"f1", "g1", "h1"}};
    const drx_operator *op = self->op;
    const drx_operator *activations = drx_operator_attribute(op, "ActivationDescs").activation;
    uint32_t each = self->net.cell.activations;
    for (uint32_t direction = 0; direction < 2; direction++)
        for (uint32_t i = 0; i < 3; i++) {
            bool given = direction < self->net.directions && i < each;
            drx_glsl_activation(glsl, names[direction][i],
                                given ? &activations[direction * each + i] : NULL);
        }
    drx_glsl_parameter(glsl, "turn", 0);
    drx_glsl_tensor(glsl, "from_input", &self->from_input, DRX_ACCESS_READ);
    drx_glsl_tensor(glsl, "from_hidden", &self->from_hidden, DRX_ACCESS_READ);
    declare_field(glsl, self, "bias", "BiasTensor", DRX_ACCESS_READ);
    declare_field(glsl, self, "lengths", "SequenceLengthsTensor", DRX_ACCESS_READ);
    drx_text_printf(&glsl->text,
                    "#define BACKWARD %d\n#define CLIPS %d\n#define COUPLED %d\n"
                    "#define LINEAR_BEFORE_RESET %d\n",
                    drx_operator_uint(op, "Direction") == DML_RECURRENT_NETWORK_DIRECTION_BACKWARD,
                    drx_operator_uint(op, "UseClipThreshold") != 0,
                    drx_operator_uint(op, "CoupleInputForget") != 0, !self->resets_first);
    drx_glsl_float(&glsl->text, "CLIP", drx_operator_attribute(op, "ClipThreshold").bits);
}

static drx_status plan_reset(const layer *self)
{
    drx_glsl glsl = {.planner = self->planner};
    declare_gates(&glsl, self);
    drx_glsl_tensor(&glsl, "hidden", &self->hidden, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "reset_hidden", &self->reset_hidden, DRX_ACCESS_WRITE);
    return dispatch_cell(&glsl, self, "RESET", "recurrent_reset");
}

static drx_status plan_advance(const layer *self)
{
    drx_glsl glsl = {.planner = self->planner};
    declare_gates(&glsl, self);
    drx_glsl_tensor(&glsl, "hidden", &self->hidden, READ_WRITE);
    drx_glsl_tensor(&glsl, "cell", self->has_cell ? &self->cell : NULL, READ_WRITE);
    declare_field(&glsl, self, "peephole", "PeepholeTensor", DRX_ACCESS_READ);
    declare_field(&glsl, self, "every_hidden", "OutputSequenceTensor", DRX_ACCESS_WRITE);
    declare_field(&glsl, self, "last_hidden", "OutputSingleTensor", DRX_ACCESS_WRITE);
    declare_field(&glsl, self, "last_cell", "OutputCellSingleTensor", DRX_ACCESS_WRITE);
    return dispatch_cell(&glsl, self, "ADVANCE", "recurrent_advance");
}

static drx_status plan_first_turn(const layer *self)
{
    DRX_TRY(multiply_state(self, &self->hidden, 0, self->resets_first ? 2 : self->net.cell.gates));
    if (self->resets_first) {
        DRX_TRY(plan_reset(self));
        DRX_TRY(multiply_state(self, &self->reset_hidden, 2, 1));
    }
    return plan_advance(self);
}

/* The later turns are the steps from `first` on again, with their parameter counting up. */
static drx_status repeat_turn(drx_plan *plan, size_t first, uint32_t turns)
{
    size_t end = plan->steps.count;
    for (uint32_t turn = 1; turn < turns && !plan->failed; turn++)
        for (size_t i = first; i < end; i++) {
            const drx_plan_step step = plan->steps.items[i];
            drx_plan_range ranges[DRX_PLAN_MAX_RANGES];
            for (uint32_t r = 0; r < step.range_count; r++) {
                ranges[r] = step.ranges[r];
                if (ranges[r].slot == DRX_PLAN_PARAMETER)
                    ranges[r].offset = turn;
            }
            drx_plan_dispatch(plan, step.kernel, step.groups, ranges, step.range_count);
        }
    return drx_plan_status(plan);
}

drx_status drx_recurrent_plan(drx_planner *planner, const drx_operator *op)
{
    layer self = {
        .planner = planner,
        .op = op,
        .net = drx_recurrent_read(op),
        .has_cell = op->row->info.type == DML_OPERATOR_LSTM,
        .resets_first =
            op->row->info.type == DML_OPERATOR_GRU && !drx_operator_uint(op, "LinearBeforeReset"),
    };
    const drx_recurrent *net = &self.net;
    uint64_t rows = (uint64_t)net->directions * net->times * net->sequences;
    if (rows * net->cell.gates * net->units > UINT32_MAX)
        return drx_fail(DRX_UNSUPPORTED,
                        "InputTensor: %" PRIu32 " steps of %" PRIu32
                        " sequences have more than 2^32 - 1 gate values",
                        net->times, net->sequences);
    self.from_input = take_floats(&self, net->times, net->cell.gates);
    self.from_hidden = take_floats(&self, 1, net->cell.gates);
    self.hidden = take_floats(&self, 1, 1);
    if (self.has_cell)
        self.cell = take_floats(&self, 1, 1);
    if (self.resets_first)
        self.reset_hidden = take_floats(&self, 1, 1);

    DRX_TRY(multiply_inputs(&self));
    DRX_TRY(plan_start(&self));
    size_t first = planner->plan.steps.count;
    DRX_TRY(plan_first_turn(&self));
    return repeat_turn(&planner->plan, first, net->times);
}
