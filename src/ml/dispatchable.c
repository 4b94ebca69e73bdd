#include "ml/dispatchable.h"

#include "base/desc.h"
#include "base/error.h"
#include "base/log.h"
#include "base/os.h"
#include "gpu/handles.h"
#include "ml/matrix/weights.h"
#include "ml/tune/store.h"
#include "ml/tuning.h"

static drx_port scratch_port(const char *name, uint32_t alignment)
{
    return (drx_port){.operand = {.name = name, .alignment = alignment}};
}

drx_dispatchable *drx_dispatchable_new(drx_device *device, const char *name, uint32_t inputs,
                                       uint32_t outputs)
{
    drx_dispatchable *self = DRX_NEW(drx_dispatchable);
    if (!self)
        return NULL;
    atomic_init(&self->references, 1);
    self->device = drx_device_share(device);
    self->name = name;
    self->input_count = inputs;
    self->output_count = outputs;
    self->ports = drx_arena_alloc(&self->arena, drx_port_count(self), sizeof *self->ports);
    if (!self->ports) {
        drx_dispatchable_release(self);
        return NULL;
    }
    self->ports[drx_temporary_port(self)] =
        scratch_port("temporary", DML_TEMPORARY_BUFFER_ALIGNMENT);
    self->ports[drx_persistent_port(self)] =
        scratch_port("persistent", DML_PERSISTENT_BUFFER_ALIGNMENT);
    return self;
}

drx_dispatchable *drx_dispatchable_share(drx_dispatchable *dispatchable)
{
    atomic_fetch_add(&dispatchable->references, 1);
    return dispatchable;
}

void drx_dispatchable_release(drx_dispatchable *dispatchable)
{
    if (!dispatchable || atomic_fetch_sub(&dispatchable->references, 1) != 1)
        return;
    for (uint32_t i = 0; dispatchable->operators && i < dispatchable->output_count; i++)
        drx_dispatchable_release(dispatchable->operators[i]);
    if (!dispatchable->is_initializer && dispatchable->latches.count)
        drx_latch_release(dispatchable->latches.items[0].latch);
    drx_free(dispatchable->latches.items);
    drx_plan_free(&dispatchable->setup);
    drx_buffer_release(dispatchable->constants);
    drx_program_release(dispatchable->program);
    drx_device_release(dispatchable->device);
    drx_text_free(&dispatchable->plan_text);
    drx_arena_free(&dispatchable->arena);
    drx_free(dispatchable);
}

drx_status drx_dispatchable_print(drx_dispatchable *self, const drx_plan *plan)
{
    DRX_TRY(drx_plan_status(plan));
    const char **names = drx_arena_alloc(&self->arena, drx_slot_count(self), sizeof *names);
    if (!names)
        return drx_fail_memory();
    for (uint32_t i = 0; i < drx_slot_count(self); i++)
        names[i] = i < drx_port_count(self) ? self->ports[i].operand.name : "constants";
    drx_plan_print(plan, names, &self->plan_text);
    return drx_text_status(&self->plan_text);
}

static drx_status await_initializer(drx_dispatchable *self)
{
    drx_latch *latch;
    if (!DRX_RESERVE(self->latches, 1))
        return drx_fail_memory();
    const char *rule = "it has folded constants, so an initializer must be submitted for it first";
    for (uint32_t i = 0; i < self->input_count; i++)
        if (self->ports[i].operand.owned)
            rule = "it has OWNED_BY_DML tensors, so an initializer must be submitted for it first";
    DRX_TRY(drx_latch_create(self->device, self->name, rule, &latch));
    self->latches.items[self->latches.count++] = (drx_latch_use){.latch = latch};
    return DRX_OK;
}

drx_status drx_dispatchable_build(drx_dispatchable *self, drx_plan *plan)
{
    DRX_TRY(drx_plan_status(&self->setup));
    if (self->ports[drx_persistent_port(self)].operand.total_bytes)
        DRX_TRY(await_initializer(self));
    DRX_TRY(drx_dispatchable_print(self, plan));
    if (self->plan_text.size)
        drx_log(DRX_LOG_DEBUG, "plan of %s:\n%.*s", self->name, (int)self->plan_text.size - 1,
                self->plan_text.data);
    return drx_program_create(self->device, plan, &self->program);
}

drx_status drx_dispatchable_finish(drx_dispatchable *self, drx_status status,
                                   drx_dispatchable **out)
{
    if (status == DRX_OK) {
        *out = self;
        return DRX_OK;
    }
    drx_error_prefix("%s", self->name);
    drx_dispatchable_release(self);
    return status;
}

drx_status drx_dispatchable_set_ports(drx_dispatchable *self, const drx_operand *operands)
{
    for (uint32_t i = 0; i < drx_temporary_port(self); i++) {
        drx_port *port = &self->ports[i];
        port->operand = operands[i];
        port->operand.name = drx_arena_strdup(&self->arena, port->operand.name);
        if (!port->operand.name)
            return drx_fail_memory();
        if (!drx_operand_present(&port->operand))
            port->closed = "the operator was created without it";
        else if (port->operand.owned)
            port->closed = "it is OWNED_BY_DML, so it is bound only at initialisation";
    }
    return DRX_OK;
}

drx_status drx_compile_desc_read(const drx_operator_compile_desc *desc, uint32_t flags,
                                 drx_operator_compile_desc *out)
{
    DRX_TRY(DRX_DESC_READ(drx_operator_compile_desc, out, desc));
    DRX_TRY(drx_check_flags("flags", out->flags, flags));
    DRX_TRY(
        drx_enum_check(&drx_enum_execution_flags.info, "execution_flags", out->execution_flags));
    return drx_check_flags("reserved", out->reserved, 0);
}

drx_status drx_dispatchable_start(drx_dispatchable *self, const drx_operator_compile_desc *options,
                                  drx_planner *planner)
{
    self->is_volatile = options->execution_flags & DML_EXECUTION_FLAG_DESCRIPTORS_VOLATILE;
    *planner = (drx_planner){
        .device = drx_device_get_info(self->device),
        .matrices = *drx_device_matrices(self->device),
        .flags = options->flags,
        .allows_halves =
            options->execution_flags & DML_EXECUTION_FLAG_ALLOW_HALF_PRECISION_COMPUTATION,
        .tuning = drx_os_env("DRX_TUNE"),
        .temporary_slot = drx_temporary_port(self),
    };
    DRX_TRY(drx_device_costs(self->device, &planner->costs));
    return drx_tuning_check(planner->tuning);
}

/* Moves an owned input into the persistent buffer, in the layout that its kernel wants. */
static drx_status keep_input(drx_dispatchable *self, const drx_operator *op, uint32_t input,
                             drx_planner *setup)
{
    drx_tensor *tensor = &op->operands[input].tensor;
    drx_repacking copy;
    bool repacked = drx_weights_repack(setup, op, input, &copy);
    if (!repacked)
        copy.from = copy.to = *tensor;
    uint64_t *kept = &self->ports[drx_persistent_port(self)].operand.total_bytes;
    copy.to.slot = drx_persistent_port(self);
    copy.to.offset = *kept;
    *kept += drx_round_up(copy.to.bytes, DML_PERSISTENT_BUFFER_ALIGNMENT);
    if (!repacked) {
        *tensor = copy.to;
        drx_plan_copy(&setup->plan, drx_tensor_range(&copy.to, 0), drx_tensor_range(&copy.from, 0));
        return DRX_OK;
    }
    *tensor = drx_tensor_broadcast(&copy.to, tensor->sizes);
    drx_text_printf(&self->plan_text, "repacked: %s\n", op->operands[input].name);
    const DML_ELEMENT_WISE_IDENTITY_OPERATOR_DESC identity = {0};
    return drx_plan_inner(
        setup, &(drx_inner_operator){.desc = {DML_OPERATOR_ELEMENT_WISE_IDENTITY, &identity},
                                     .tensors = (const drx_tensor *[]){&copy.from, &copy.to}});
}

/* `op` is a copy, and gets operands of its own. `setup` is an empty planner. */
static drx_status keep_owned(drx_dispatchable *self, drx_operator *op, drx_planner setup)
{
    op->operands = drx_arena_copy(&self->arena, op->operands,
                                  (op->input_count + op->output_count) * sizeof *op->operands);
    drx_status status = op->operands ? DRX_OK : drx_fail_memory();
    for (uint32_t i = 0; status == DRX_OK && i < op->input_count; i++)
        if (op->operands[i].owned)
            status = keep_input(self, op, i, &setup);
    self->setup = setup.plan;
    self->setup_temporary_bytes = setup.temporary_bytes;
    return status;
}

static drx_status plan_operator(drx_dispatchable *self, drx_operator op,
                                const drx_operator_compile_desc *options)
{
    drx_planner planner;
    DRX_TRY(drx_dispatchable_start(self, options, &planner));
    DRX_TRY(drx_dispatchable_set_ports(self, op.operands));
    self->in_place = op.row->info.in_place;
    DRX_TRY(keep_owned(self, &op, planner));
    drx_status status = op.row->plan(&planner, &op);
    if (status == DRX_OK)
        status = drx_dispatchable_build(self, &planner.plan);
    self->ports[drx_temporary_port(self)].operand.total_bytes = planner.temporary_bytes;
    drx_plan_free(&planner.plan);
    return status;
}

drx_status drx_operator_compile(drx_device *device, const drx_operator *op,
                                const drx_operator_compile_desc *desc, drx_dispatchable **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    DRX_REQUIRE(op);
    DRX_TRY(drx_device_check(device));
    drx_operator_compile_desc options;
    DRX_TRY(drx_compile_desc_read(desc, DRX_OPERATOR_DETERMINISTIC, &options));

    drx_dispatchable *self =
        drx_dispatchable_new(device, op->row->info.name, op->input_count, op->output_count);
    if (!self)
        return drx_fail_memory();
    return drx_dispatchable_finish(self, plan_operator(self, *op, &options), out);
}

/* A port of an initialiser, from one of operator number `index`. */
static drx_status borrow_port(drx_dispatchable *self, uint32_t index, uint32_t from, uint32_t to)
{
    const drx_dispatchable *op = self->operators[index];
    drx_operand *operand = &self->ports[to].operand;
    *operand = op->ports[from].operand;
    drx_text name = {0};
    drx_text_printf(&name, "operator %" PRIu32 " (%s) %s", index, op->name, operand->name);
    operand->name = name.failed ? NULL : drx_arena_strdup(&self->arena, name.data);
    drx_text_free(&name);
    return operand->name ? DRX_OK : drx_fail_memory();
}

/* Adds the set-up of operator number `index`, whose inputs start at `first_input`. */
static drx_status borrow_setup(drx_dispatchable *self, uint32_t index, uint32_t first_input,
                               drx_plan *plan)
{
    const drx_dispatchable *op = self->operators[index];
    drx_plan_place *places = drx_arena_alloc(&self->arena, drx_slot_count(op), sizeof *places);
    if (!places)
        return drx_fail_memory();
    for (uint32_t i = 0; i < op->input_count; i++)
        places[i].slot = first_input + i;
    places[drx_temporary_port(op)].slot = drx_temporary_port(self);
    places[drx_persistent_port(op)].slot = self->input_count + index;
    places[drx_constants_slot(op)].slot = drx_constants_slot(self) + index;
    drx_plan_append(plan, &op->setup, places);
    uint64_t *temporary = &self->ports[drx_temporary_port(self)].operand.total_bytes;
    *temporary = DRX_MAX(*temporary, op->setup_temporary_bytes);
    return DRX_OK;
}

static drx_status plan_initializer(drx_dispatchable *self, drx_dispatchable *const *operators,
                                   drx_plan *plan)
{
    self->operators = drx_arena_alloc(&self->arena, self->output_count, sizeof(drx_dispatchable *));
    if (!self->operators)
        return drx_fail_memory();
    uint32_t input = 0;
    for (uint32_t i = 0; i < self->output_count; i++) {
        const drx_dispatchable *op = self->operators[i] = drx_dispatchable_share(operators[i]);
        if (op->latches.count &&
            !DRX_PUSH(self->latches, (drx_latch_use){op->latches.items[0].latch, .opens = true}))
            return drx_fail_memory();
        uint32_t output = self->input_count + i;
        DRX_TRY(borrow_port(self, i, drx_persistent_port(op), output));
        DRX_TRY(borrow_setup(self, i, input, plan));
        for (uint32_t from = 0; from < op->input_count; from++, input++) {
            DRX_TRY(borrow_port(self, i, from, input));
            if (!self->ports[input].operand.owned)
                self->ports[input].closed = "only OWNED_BY_DML tensors are bound at initialisation";
        }
    }
    return drx_dispatchable_build(self, plan);
}

drx_status drx_initializer_create(drx_device *device, uint32_t count,
                                  drx_dispatchable *const *operators, drx_dispatchable **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    DRX_TRY(drx_device_check(device));
    if (count)
        DRX_REQUIRE(operators);
    uint32_t inputs = 0;
    for (uint32_t i = 0; i < count; i++) {
        const drx_dispatchable *op = operators[i];
        if (!op || op->is_initializer || op->device != device)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "initializer: operators[%" PRIu32
                            "] is not an operator compiled for this device",
                            i);
        inputs += op->input_count;
    }

    drx_dispatchable *self = drx_dispatchable_new(device, "initializer", inputs, count);
    if (!self)
        return drx_fail_memory();
    self->is_initializer = true;
    drx_plan plan = {0};
    drx_status status = plan_initializer(self, operators, &plan);
    drx_plan_free(&plan);
    return drx_dispatchable_finish(self, status, out);
}

drx_status drx_dispatchable_binding_properties(const drx_dispatchable *dispatchable,
                                               DML_BINDING_PROPERTIES *out)
{
    DRX_REQUIRE(dispatchable);
    DRX_REQUIRE(out);
    *out = (DML_BINDING_PROPERTIES){
        .TemporaryResourceSize =
            dispatchable->ports[drx_temporary_port(dispatchable)].operand.total_bytes,
        .PersistentResourceSize =
            dispatchable->ports[drx_persistent_port(dispatchable)].operand.total_bytes,
    };
    return DRX_OK;
}

const char *drx_dispatchable_plan(const drx_dispatchable *dispatchable)
{
    return dispatchable ? drx_text_string(&dispatchable->plan_text) : NULL;
}
