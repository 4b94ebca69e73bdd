#include "ml/record.h"

#include "base/error.h"
#include "gpu/handles.h"

static drx_status check_range(const drx_operand *operand, const drx_bound *bound)
{
    uint64_t buffer_size = drx_buffer_size(bound->buffer);
    if (!drx_range_fits(bound->offset, bound->size, buffer_size))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%" PRIu64 " bytes at offset %" PRIu64
                        " pass the end of buffer '%s', which has %" PRIu64,
                        bound->size, bound->offset, drx_buffer_label(bound->buffer), buffer_size);
    if (bound->offset % operand->alignment)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "the offset is %" PRIu64 "; it must be a multiple of %" PRIu32,
                        bound->offset, operand->alignment);
    if (bound->size < operand->total_bytes)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%" PRIu64 " bytes of buffer '%s' are bound; %s is %" PRIu64, bound->size,
                        drx_buffer_label(bound->buffer),
                        drx_operand_present(operand) ? "TotalTensorSizeInBytes"
                                                     : "the size in DML_BINDING_PROPERTIES",
                        operand->total_bytes);
    return DRX_OK;
}

drx_status drx_bound_check(const drx_dispatchable *dispatchable, uint32_t port,
                           const drx_bound *bound)
{
    const drx_port *wanted = &dispatchable->ports[port];
    if (!bound->buffer)
        return DRX_OK;
    drx_status status;
    if (wanted->closed)
        status = drx_fail(DRX_INVALID_ARGUMENT, "a buffer is bound, but %s", wanted->closed);
    else if (drx_buffer_device(bound->buffer) != dispatchable->device)
        status = drx_fail(DRX_INVALID_ARGUMENT, "buffer '%s' belongs to another device",
                          drx_buffer_label(bound->buffer));
    else
        status = check_range(&wanted->operand, bound);
    if (status != DRX_OK)
        drx_error_prefix("%s: %s", dispatchable->name, wanted->operand.name);
    return status;
}

static bool is_used(const drx_port *port)
{
    return !port->closed && port->operand.total_bytes;
}

static bool is_written(const drx_dispatchable *self, uint32_t port)
{
    return port >= self->input_count && port != drx_persistent_port(self);
}

/* Whether each element of one tensor has the address of the same element of the other. */
static bool same_layout(const drx_tensor *a, const drx_tensor *b)
{
    if (a->rank != b->rank ||
        drx_data_type_get(a->data_type)->bits != drx_data_type_get(b->data_type)->bits)
        return false;
    for (uint32_t d = 0; d < a->rank; d++)
        if (a->sizes[d] != b->sizes[d] || (a->sizes[d] > 1 && a->strides[d] != b->strides[d]))
            return false;
    return true;
}

/* The rule that ports a < b break by what they have of one buffer; NULL if none. */
static const char *broken_rule(const drx_dispatchable *self, const drx_bound *bound, uint32_t a,
                               uint32_t b)
{
    bool a_is_input = a < self->input_count;
    if (!is_written(self, a) && !is_written(self, b))
        return NULL;
    if (self->is_initializer && a_is_input && b < drx_temporary_port(self))
        return "an initializer's input and output may not share a buffer";
    if (bound[a].offset >= bound[b].offset + bound[b].size ||
        bound[b].offset >= bound[a].offset + bound[a].size)
        return NULL;
    if (a == drx_temporary_port(self) || b == drx_temporary_port(self))
        return "the temporary buffer may overlap nothing";
    if (!a_is_input)
        return "an output may overlap neither another output nor the persistent buffer";
    if (!self->in_place)
        return "they overlap, and this operator does not run in place";
    if (bound[a].offset != bound[b].offset || bound[a].size != bound[b].size)
        return "an input and an output may overlap only if their ranges are identical";
    if (!same_layout(&self->ports[a].operand.tensor, &self->ports[b].operand.tensor))
        return "to run in place, an input and an output need the same sizes and strides";
    return NULL;
}

static drx_status check_together(const drx_dispatchable *self, const drx_bound *bound)
{
    for (uint32_t b = 0; b < drx_port_count(self); b++) {
        if (!is_used(&self->ports[b]))
            continue;
        if (!bound[b].buffer)
            return drx_fail(DRX_INVALID_ARGUMENT, "%s: %s is not bound; it needs %" PRIu64 " bytes",
                            self->name, self->ports[b].operand.name,
                            self->ports[b].operand.total_bytes);
        for (uint32_t a = 0; b >= self->input_count && a < b; a++) { /* inputs may overlap */
            bool shared = is_used(&self->ports[a]) && bound[a].buffer == bound[b].buffer;
            const char *rule = shared ? broken_rule(self, bound, a, b) : NULL;
            if (rule)
                return drx_fail(DRX_INVALID_ARGUMENT,
                                "%s: %s is bytes [%" PRIu64 ":%" PRIu64
                                "] of buffer '%s' and %s is [%" PRIu64 ":%" PRIu64 "]; %s",
                                self->name, self->ports[a].operand.name, bound[a].offset,
                                bound[a].offset + bound[a].size, drx_buffer_label(bound[a].buffer),
                                self->ports[b].operand.name, bound[b].offset,
                                bound[b].offset + bound[b].size, rule);
        }
    }
    return DRX_OK;
}

drx_status drx_dispatchable_record(drx_dispatchable *dispatchable, drx_list *list,
                                   const drx_bound *bound)
{
    DRX_TRY(check_together(dispatchable, bound));
    uint32_t count = drx_slot_count(dispatchable), ports = drx_port_count(dispatchable);
    drx_slot *slots = drx_alloc(count, sizeof *slots);
    if (!slots)
        return drx_fail_memory();
    for (uint32_t i = 0; i < ports; i++)
        slots[i] = (drx_slot){bound[i].buffer, bound[i].offset};
    for (uint32_t i = ports; i < count; i++)
        slots[i].buffer = dispatchable->is_initializer
                              ? dispatchable->operators[i - ports]->constants
                              : dispatchable->constants;
    drx_status status =
        drx_program_record(dispatchable->program, list, slots, count, dispatchable->latches.items,
                           dispatchable->latches.count);
    drx_free(slots);
    return status == DRX_OK ? DRX_OK : drx_annotate(status, "%s", dispatchable->name);
}
